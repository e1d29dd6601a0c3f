//! Threads with stacks fit for syntax trees, which even dropping one recurses over.

use std::num::NonZero;
use std::panic::resume_unwind;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::{LazyLock, Mutex, mpsc};
use std::thread;

/// Room to recurse over the deepest tree that the parser allows. Only what is used is ever touched.
const STACK_SIZE: usize = 256 << 20;

fn deep_thread() -> thread::Builder {
    thread::Builder::new().stack_size(STACK_SIZE)
}

/// Maps `work` over the inputs on as many threads as there are cores, keeping their order.
pub fn in_parallel<I: Sync, T: Send>(inputs: &[I], work: impl Fn(&I) -> T + Sync) -> Vec<T> {
    let next = AtomicUsize::new(0);
    let take_turns = || {
        let indices = std::iter::repeat_with(|| next.fetch_add(1, Ordering::Relaxed));
        indices
            .map_while(|index| Some((index, work(inputs.get(index)?))))
            .collect::<Vec<_>>()
    };
    static CORES: LazyLock<usize> =
        LazyLock::new(|| thread::available_parallelism().map_or(1, NonZero::get));
    let thread_count = inputs.len().min(*CORES);
    let results: Vec<(usize, T)> = thread::scope(|scope| {
        let start = |_| deep_thread().spawn_scoped(scope, take_turns).ok();
        let threads: Vec<_> = (0..thread_count).filter_map(start).collect();
        if threads.is_empty() {
            return take_turns();
        }
        let joined = threads.into_iter().map(thread::ScopedJoinHandle::join);
        joined
            .flat_map(|result| result.unwrap_or_else(|panic| resume_unwind(panic)))
            .collect()
    });
    in_order(results)
}

/// As `in_parallel`, but it starts with the largest. So the threads end together, and each input
/// can use the memory that a larger one has freed.
pub fn largest_first<I: Sync, T: Send>(
    inputs: &[I],
    size: impl Fn(&I) -> u64,
    work: impl Fn(&I) -> T + Sync,
) -> Vec<T> {
    let mut order: Vec<usize> = (0..inputs.len()).collect();
    order.sort_by_cached_key(|&index| std::cmp::Reverse(size(&inputs[index])));
    in_order(in_parallel(&order, |&index| (index, work(&inputs[index]))))
}

fn in_order<T>(mut numbered: Vec<(usize, T)>) -> Vec<T> {
    numbered.sort_unstable_by_key(|&(index, _)| index);
    numbered.into_iter().map(|(_, result)| result).collect()
}

/// Does the second on a thread of its own.
pub fn side_by_side<A, B: Send>(
    first: impl FnOnce() -> A,
    second: impl Fn() -> B + Sync,
) -> (A, B) {
    thread::scope(|scope| {
        let thread = deep_thread().spawn_scoped(scope, &second);
        let first = first();
        match thread {
            Ok(thread) => (
                first,
                thread.join().unwrap_or_else(|panic| resume_unwind(panic)),
            ),
            Err(_) => (first, second()),
        }
    })
}

pub fn with_deep_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    let work = Mutex::new(Some(work));
    in_parallel(&[()], |()| Some(work.lock().ok()?.take()?())).pop()?
}

/// What a piece of work has used. Its thread frees that once this is dropped, so a process that
/// ends first need not wait for it.
pub struct Leftovers {
    _release: mpsc::Sender<()>,
}

/// Returns what `work` hands over. That call does not return while the leftovers are kept.
pub fn with_leftovers<T: Send + 'static>(
    work: impl FnOnce(&dyn Fn(T)) + Send + 'static,
) -> std::io::Result<(T, Leftovers)> {
    let (sender, receiver) = mpsc::channel();
    let (_release, released) = mpsc::channel();
    let thread = deep_thread().spawn(move || {
        work(&|result| {
            _ = sender.send(result);
            _ = released.recv();
        })
    })?;
    match receiver.recv() {
        Ok(result) => Ok((result, Leftovers { _release })),
        Err(error) => match thread.join() {
            Ok(()) => Err(std::io::Error::other(error)),
            Err(panic) => resume_unwind(panic),
        },
    }
}
