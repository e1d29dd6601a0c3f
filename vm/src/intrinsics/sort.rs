//! `sort`. Transcripts depend on how it orders equal elements, so the algorithm is fixed: a
//! quicksort that takes the last element as its pivot and sorts the left part first.

use std::cmp::Ordering;

use super::list::{elements, replace_all};
use crate::error::{Result, Stop};
use crate::heap::Heap;
use crate::machine::{Callback, Resume, Step, Vm};
use crate::native::{Args, Native, native};
use crate::value::Value;

pub const METHODS: &[Native] = &[native("sort", 0, 2, sort)];

#[derive(Clone)]
pub struct Sort {
    pub(crate) sequence: Value,
    pub(crate) function: Value,
    pub(crate) descending: bool,
    pub(crate) values: Vec<Value>,
    /// Inclusive ranges still to sort. The last is being partitioned.
    pub(crate) ranges: Vec<(usize, usize)>,
    pub(crate) rightward: usize,
    pub(crate) leftward: usize,
    /// The cursor whose element is being compared with the pivot.
    pub(crate) moving: Option<Moving>,
}

#[derive(Clone, Copy)]
pub(crate) enum Moving {
    Rightward,
    Leftward,
}

fn sort(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (descending, function) = (!args.get(vm, 0).is_nil(), args.get(vm, 1));
    let mut values = elements(vm, this)?.to_vec();
    if values.len() < 2 {
        return Ok(this);
    }
    if function.is_nil() {
        // Values that are equal by the default order cannot be told apart, so any sort will do.
        values
            .iter()
            .try_for_each(|&value| vm.heap.compare(values[0], value).map(drop))?;
        values.sort_by(|&left, &right| vm.heap.compare(left, right).unwrap_or(Ordering::Equal));
        if descending {
            values.reverse();
        }
        return replace_all(vm, this, values);
    }
    let ranges = vec![(0, values.len() - 1)];
    Err(Stop::begin(Sort {
        sequence: this,
        function,
        descending,
        values,
        ranges,
        rightward: 0,
        leftward: 0,
        moving: None,
    }))
}

impl Sort {
    /// Once this gives `None`, it always does.
    #[inline]
    pub fn next_callback(&mut self, heap: &Heap, answer: Value) -> Result<Option<Callback>> {
        let outcome = self.moving.map(|_| heap.to_int(answer)).transpose()?;
        let outcome = outcome.map(|sign| {
            if self.descending {
                0.cmp(&sign)
            } else {
                sign.cmp(&0)
            }
        });
        Ok(self
            .next_comparison(outcome)
            .map(|(element, pivot)| Callback {
                function: self.function,
                arguments: [self.values[element], self.values[pivot]],
                count: 2,
            }))
    }

    /// Takes the last comparison's outcome, and gives the positions to compare next.
    #[inline]
    fn next_comparison(&mut self, mut outcome: Option<Ordering>) -> Option<(usize, usize)> {
        loop {
            let &(start, pivot) = self
                .ranges
                .last()
                .filter(|&&(start, pivot)| start < pivot && pivot < self.values.len())?;
            match (self.moving, outcome.take()) {
                (None, _) => {
                    (self.rightward, self.leftward, self.moving) =
                        (start, pivot - 1, Some(Moving::Rightward))
                }
                (Some(Moving::Rightward), Some(Ordering::Less)) => self.rightward += 1,
                (Some(Moving::Rightward), None) if self.rightward < pivot => {
                    return Some((self.rightward, pivot));
                }
                (Some(Moving::Rightward), _) => self.moving = Some(Moving::Leftward),
                (Some(Moving::Leftward), Some(Ordering::Greater)) if self.leftward > start => {
                    self.leftward -= 1
                }
                (Some(Moving::Leftward), None) if (start + 1..pivot).contains(&self.leftward) => {
                    return Some((self.leftward, pivot));
                }
                (Some(Moving::Leftward), _)
                    if self.rightward < self.leftward && self.leftward < pivot =>
                {
                    self.values.swap(self.rightward, self.leftward);
                    (self.rightward, self.leftward, self.moving) = (
                        self.rightward + 1,
                        self.leftward - 1,
                        Some(Moving::Rightward),
                    );
                }
                (Some(Moving::Leftward), _) => {
                    let middle = self.rightward.min(pivot);
                    self.values.swap(middle, pivot);
                    self.ranges.pop();
                    let parts = [(middle + 1, pivot), (start, middle.saturating_sub(1))];
                    self.ranges
                        .extend(parts.into_iter().filter(|(start, end)| start < end));
                    self.moving = None;
                }
            }
        }
    }
}

impl Resume for Sort {
    fn resume(&mut self, vm: &mut Vm, answer: Value) -> Result<Step> {
        match self.next_callback(&vm.heap, answer)? {
            Some(callback) => Ok(callback.into()),
            None => {
                replace_all(vm, self.sequence, std::mem::take(&mut self.values)).map(Step::Done)
            }
        }
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        self.values
            .iter()
            .chain(&[self.sequence, self.function])
            .for_each(|&value| visit(value));
    }
}
