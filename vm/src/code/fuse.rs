//! Lets an instruction do the work of those after it. They stay in place, for the jumps that lead
//! to them and for the cases that the fused one does not finish itself.

use super::{ContextPart, Op, SELF};
use crate::value::Value;

/// `first_pc` is the address of the first of `ops`, whose jumps must already be resolved.
pub fn fuse(ops: &mut [Op], first_pc: u32) {
    for index in 0..ops.len() {
        let at = |pc: u32| ops[(pc - first_pc) as usize];
        let fused = match ops[index..] {
            [get @ Op::Get { .. }, next, ..] => get_then_jump(get, next),
            [moves @ (Op::Move { .. } | Op::MovePair { .. }), next, ..] => {
                move_then_send(moves, next)
            }
            [
                Op::Iterate {
                    dst, iterator, to, ..
                },
                _,
                Op::Move { dst: copy, src },
                ..,
            ] if src == dst => Some(Op::Iterate {
                dst,
                iterator,
                to,
                copy,
                skip: 2,
            }),
            [
                Op::Context {
                    dst: closure,
                    part: ContextPart::Invokee,
                },
                Op::IndexInt {
                    dst,
                    container,
                    index,
                },
                ..,
            ] if container == closure => Some(Op::Captured {
                dst,
                closure,
                index,
            }),
            [Op::Loop { to, top }, ..] => match at(to) {
                Op::Iterate {
                    dst,
                    iterator,
                    copy,
                    skip,
                    ..
                } if dst == top => Some(Op::LoopThenIterate {
                    to,
                    top,
                    iterator,
                    copy,
                    skip,
                }),
                _ => None,
            },
            _ => None,
        };
        ops[index] = fused.unwrap_or(ops[index]);
    }
    for index in 0..ops.len() {
        if let Op::Jump { to } = ops[index]
            && let onward @ (Op::Jump { .. }
            | Op::Loop { .. }
            | Op::LoopThenIterate { .. }
            | Op::Return { .. }
            | Op::ReturnConst { .. }) = ops[(to - first_pc) as usize]
        {
            ops[index] = onward;
        }
    }
}

fn get_then_jump(get: Op, jump: Op) -> Option<Op> {
    let (src, wanted, highest_false, to) = match jump {
        Op::JumpIfTrue { src, to } => (src, true, 1, to),
        Op::JumpIfFalse { src, to } => (src, false, 1, to),
        Op::JumpUnlessIs {
            src,
            value: Value::NIL,
            to,
        } => (src, true, 0, to),
        Op::JumpIfIs {
            src,
            value: Value::NIL,
            to,
        } => (src, false, 0, to),
        _ => return None,
    };
    match get {
        Op::Get {
            dst,
            receiver,
            prop,
            shift,
        } if src == dst => Some(Op::GetThenJump {
            dst,
            receiver,
            prop,
            shift,
            wanted,
            highest_false,
            to,
        }),
        _ => None,
    }
}

fn move_then_send(moves: Op, send: Op) -> Option<Op> {
    let Op::Send {
        dst,
        receiver,
        prop,
        count,
        shift,
    } = send
    else {
        return None;
    };
    let below = SELF + shift - 2;
    let (second, first) = match moves {
        Op::Move { dst, src } if dst == below + 1 => (below, src),
        Op::MovePair { dst, first, second } if dst == below => (first, second),
        _ => return None,
    };
    Some(Op::MoveThenSend {
        second,
        first,
        dst,
        receiver,
        prop,
        count,
        shift,
    })
}
