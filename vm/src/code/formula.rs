//! Short functions such as `{x: x.location == room}`, which a search can apply without calling.

use smallvec::SmallVec;

use super::{ContextPart, Op, Register, SELF};
use crate::heap::Heap;
use crate::value::{PropId, Value};

/// A function of one argument that reads at most one property, and changes nothing.
#[derive(Clone)]
pub struct Formula<T = Outside> {
    prop: Option<PropId>,
    test: Test<T>,
}

#[derive(Clone)]
enum Test<T> {
    None,
    Not,
    /// Whether the result is true for equal values, and what to compare with.
    Equal(bool, T),
}

/// A value that does not depend on the argument.
#[derive(Clone)]
pub enum Outside {
    Const(Value),
    /// The indexes that lead to it from the closure.
    Captured(SmallVec<i32, 3>),
}

/// What a register is known to hold.
#[derive(Clone)]
enum Known {
    Outside(Outside),
    Formula(Formula),
}

impl Known {
    /// A closure holds contexts, and those hold variables. Deeper indexes are the author's, and may fail.
    fn indexed(self, index: i32, deepest: usize) -> Option<Known> {
        let Known::Outside(Outside::Captured(mut path)) = self else {
            return None;
        };
        path.push(index);
        (path.len() <= deepest).then_some(Known::Outside(Outside::Captured(path)))
    }

    fn untested(self) -> Option<Option<PropId>> {
        match self {
            Known::Formula(Formula {
                prop,
                test: Test::None,
            }) => Some(prop),
            _ => None,
        }
    }
}

impl Formula {
    /// `ops` are those of a function with one parameter, before any are fused.
    pub fn of(ops: &[Op]) -> Option<Formula> {
        let formula = |prop, test| Known::Formula(Formula { prop, test });
        let mut known = SmallVec::<(Register, Known), 8>::new();
        known.push((SELF - 1, formula(None, Test::None)));
        // Each of these might fail or run a method, so the result must make use of it.
        let (mut reads, mut tests) = (0u8, 0u8);
        for &op in ops.iter().take(12) {
            let read = |register| {
                Some(
                    known
                        .iter()
                        .rfind(|(other, _)| *other == register)?
                        .1
                        .clone(),
                )
            };
            let (dst, result) = match op {
                Op::Const { dst, value } => (dst, Known::Outside(Outside::Const(value))),
                Op::Move { dst, src } => (dst, read(src)?),
                Op::Context {
                    dst,
                    part: ContextPart::Invokee,
                } => (dst, Known::Outside(Outside::Captured(SmallVec::new()))),
                Op::IndexInt {
                    dst,
                    container,
                    index,
                } => (dst, read(container)?.indexed(index, 2)?),
                Op::LoadContext { src } => (SELF, read(src)?.indexed(1, 3)?),
                Op::Get {
                    dst,
                    receiver,
                    prop,
                    ..
                } if read(receiver)?.untested()?.is_none() => {
                    reads += 1;
                    (dst, formula(Some(prop), Test::None))
                }
                Op::Not { dst, src } => {
                    tests += 1;
                    (dst, formula(read(src)?.untested()?, Test::Not))
                }
                Op::Equal {
                    wanted,
                    dst,
                    left,
                    right,
                } => {
                    tests += 1;
                    match (read(left)?, read(right)?) {
                        (Known::Outside(other), own) | (own, Known::Outside(other)) => {
                            (dst, formula(own.untested()?, Test::Equal(wanted, other)))
                        }
                        _ => return None,
                    }
                }
                Op::Return { src } => {
                    let Known::Formula(result) = read(src)? else {
                        return None;
                    };
                    let uses = (
                        result.prop.is_some().into(),
                        (!matches!(result.test, Test::None)).into(),
                    );
                    return ((reads, tests) == uses).then_some(result);
                }
                _ => return None,
            };
            known.push((dst, result));
        }
        None
    }

    /// Fetches what this closure has captured.
    pub fn bind(&self, heap: &Heap, closure: Value) -> Option<Formula<Value>> {
        let test = match &self.test {
            Test::None => Test::None,
            Test::Not => Test::Not,
            &Test::Equal(wanted, Outside::Const(value)) => Test::Equal(wanted, value),
            Test::Equal(wanted, Outside::Captured(path)) => {
                let step =
                    |within, &index: &i32| heap.element(within, (index as usize).wrapping_sub(1));
                Test::Equal(*wanted, path.iter().try_fold(closure, step)?)
            }
        };
        Some(Formula {
            prop: self.prop,
            test,
        })
    }
}

impl Formula<Value> {
    /// `None` if it takes a real call, as when the property is a method.
    #[inline(always)]
    pub fn apply(&self, heap: &mut Heap, argument: Value) -> Option<Value> {
        let value = match self.prop {
            Some(prop) => heap.plain_data(argument, prop)?,
            None => argument,
        };
        Some(match self.test {
            Test::None => value,
            Test::Not => (!value.is_true()).into(),
            Test::Equal(wanted, other) => (heap.equal(value, other).ok()? == wanted).into(),
        })
    }
}
