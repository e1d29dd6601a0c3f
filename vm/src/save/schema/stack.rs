//! Call stacks. Program counters in translated code are stored as T3 bytecode locations.

use serde::{Deserialize, Serialize};

use crate::code::{CodePlace, FINISHED_PC, FIRST_LOCAL, R0, SELF, TASK};
use crate::machine::frame::{CONSTRUCTOR, Context, Frame, HIGHEST_ORIGIN, WATCHED};
use crate::machine::{Running, Suspended};
use crate::value::{FunctionId, PropId, Value};

// Register numbers are stored in code locations and frame descriptions, and give the layout of
// `StoredStack::values`.
const _: () = assert!(SELF == 512 && R0 == 513 && FIRST_LOCAL == 514);
// The bits of a frame's flags.
const _: () = assert!(CONSTRUCTOR == 1 && WATCHED == 2);

#[derive(Serialize, Deserialize)]
struct StoredStack {
    #[serde(rename = "values")]
    values: Box<[Value]>,
    #[serde(rename = "frames")]
    frames: Vec<StoredFrame>,
    #[serde(rename = "tasks")]
    tasks: Box<[Running]>,
    #[serde(rename = "origin")]
    frame_base: u32,
    #[serde(rename = "next")]
    resume_point: CodePlace,
    #[serde(rename = "watchers", default, skip_serializing_if = "Vec::is_empty")]
    watchers: Vec<(usize, Value)>,
}

/// The function, its return point, the caller's frame base, the argument count, the property, the
/// flags, and the target, definer and invokee.
#[derive(Serialize, Deserialize)]
struct StoredFrame(FunctionId, CodePlace, u32, u16, PropId, u8, [Value; 3]);

convert!(Suspended as StoredStack, encode_stack, decode_stack);

fn encode_stack(stack: &Suspended) -> StoredStack {
    let Suspended {
        values,
        frames,
        tasks,
        origin,
        pc,
        watchers,
    } = stack;
    let mut caller = TASK;
    let frames = frames.iter().map(|frame| {
        let Frame {
            context:
                Context {
                    target,
                    definer,
                    invokee,
                },
            function,
            return_pc,
            caller_origin,
            dst,
            argument_count,
            prop,
            flags,
        } = *frame;
        let return_point = CodePlace {
            function: std::mem::replace(&mut caller, function),
            pc: return_pc,
            dst,
        };
        let context = [target, definer, invokee];
        StoredFrame(
            function,
            return_point,
            caller_origin,
            argument_count,
            prop,
            flags,
            context,
        )
    });
    StoredStack {
        values: values.clone(),
        frames: frames.collect(),
        tasks: tasks.clone(),
        frame_base: *origin,
        watchers: watchers.clone(),
        resume_point: CodePlace {
            function: caller,
            pc: *pc,
            dst: R0,
        },
    }
}

fn decode_frame(frame: &StoredFrame) -> Frame {
    let StoredFrame(function, return_point, caller_origin, argument_count, prop, flags, context) =
        *frame;
    let [target, definer, invokee] = context;
    Frame {
        context: Context {
            target,
            definer,
            invokee,
        },
        function,
        return_pc: return_point.pc,
        caller_origin,
        dst: return_point.dst,
        argument_count,
        prop,
        flags,
    }
}

fn decode_stack(stored: StoredStack) -> Result<Suspended, &'static str> {
    let frames: Box<[Frame]> = stored.frames.iter().map(decode_frame).collect();
    let bases = frames
        .iter()
        .map(|frame| frame.caller_origin)
        .chain([stored.frame_base]);
    let resume_points = stored
        .frames
        .iter()
        .map(|frame| frame.1)
        .chain([stored.resume_point]);
    let callers = std::iter::once(TASK).chain(frames.iter().map(|frame| frame.function));
    let is_consistent = bases.clone().is_sorted()
        && stored.frame_base <= HIGHEST_ORIGIN
        && stored.values.len() == (stored.frame_base + u32::from(FIRST_LOCAL - SELF)) as usize
        && std::iter::zip(&frames, bases.skip(1))
            .all(|(frame, base)| u32::from(frame.argument_count) <= base)
        && resume_points
            .zip(callers)
            .enumerate()
            .all(|(depth, (point, caller))| {
                point.function == caller && (point.pc == FINISHED_PC) == (depth == 0)
            })
        && frames.iter().filter(|frame| frame.function == TASK).count() == stored.tasks.len();
    let has_watched_frames = stored.watchers.iter().all(|entry| entry.0 < frames.len());
    if !is_consistent || !has_watched_frames {
        return Err("its call stack is inconsistent");
    }
    Ok(Suspended {
        values: stored.values,
        frames,
        tasks: stored.tasks,
        origin: stored.frame_base,
        pc: stored.resume_point.pc,
        watchers: stored.watchers,
    })
}
