//! The methods of lists, vectors and tables that call a function for each element.

use std::cmp::Ordering;

use super::ClassId;
use super::iterator::entry_from;
use super::list::{check_length, length, like, vector_mut};
use crate::code::Formula;
use crate::error::{Error, Result, Stop};
use crate::heap::Heap;
use crate::machine::{Callback, Resume, Step, Vm};
use crate::native::{Args, Native, native};
use crate::object::State;
use crate::table::Table;
use crate::value::Value;

pub const METHODS: &[Native] = &[
    native("forEach", 1, 1, |vm, this, args| {
        begin(vm, this, args, Goal::Visit)
    }),
    native("forEachAssoc", 1, 1, |vm, this, args| {
        begin(vm, this, args, Goal::VisitPairs)
    }),
    native("subset", 1, 1, |vm, this, args| {
        begin(vm, this, args, Goal::Subset)
    }),
    native("mapAll", 1, 1, |vm, this, args| {
        begin(vm, this, args, Goal::Map)
    }),
    native("applyAll", 1, 1, |vm, this, args| {
        begin(vm, this, args, Goal::Apply)
    }),
    native("countWhich", 1, 1, |vm, this, args| {
        begin(vm, this, args, Goal::Count(0))
    }),
    native("indexWhich", 1, 1, |vm, this, args| {
        begin(vm, this, args, Goal::First(Part::Index))
    }),
    native("valWhich", 1, 1, |vm, this, args| {
        begin(vm, this, args, Goal::First(Part::Value))
    }),
    native("lastIndexWhich", 1, 1, |vm, this, args| {
        begin(vm, this, args, Goal::Last(Part::Index))
    }),
    native("lastValWhich", 1, 1, |vm, this, args| {
        begin(vm, this, args, Goal::Last(Part::Value))
    }),
    native("indexOfMin", 0, 1, |vm, this, args| {
        extreme(vm, this, args, Goal::Least(Part::Index))
    }),
    native("minVal", 0, 1, |vm, this, args| {
        extreme(vm, this, args, Goal::Least(Part::Value))
    }),
    native("indexOfMax", 0, 1, |vm, this, args| {
        extreme(vm, this, args, Goal::Greatest(Part::Index))
    }),
    native("maxVal", 0, 1, |vm, this, args| {
        extreme(vm, this, args, Goal::Greatest(Part::Value))
    }),
    native("generate", 2, 2, generate),
];

#[derive(Clone, Copy)]
pub(crate) enum Goal {
    Visit,
    VisitPairs,
    Subset,
    Map,
    Apply,
    Count(i32),
    First(Part),
    Last(Part),
    /// Lasts only until the task's result is given, so it is never traced.
    Found(Value),
    Least(Part),
    Greatest(Part),
    Generate {
        count: usize,
        pass_index: bool,
    },
}

impl Goal {
    /// Whether a false answer only means going forward.
    #[inline(always)]
    fn ignores_false(self) -> bool {
        matches!(self, Goal::First(_) | Goal::Subset | Goal::Count(_))
    }
}

#[derive(Clone, Copy)]
pub(crate) enum Part {
    Index,
    Value,
}

/// The collection is read as it goes, so the function sees its own changes to it.
#[derive(Clone)]
pub struct Scan {
    pub(crate) goal: Goal,
    /// For `generate`, an empty sequence of the class to make.
    pub(crate) collection: Value,
    pub(crate) function: Value,
    /// The next position to visit; going backward, the last one visited.
    pub(crate) position: usize,
    /// The key or index, and the value, that the function has been called with.
    pub(crate) current: Option<(Value, Value)>,
    /// The results so far. For a least or greatest, the best measure and the answer that it gives.
    pub(crate) results: Vec<Value>,
}

fn begin(vm: &mut Vm, this: Value, args: Args, goal: Goal) -> Result<Value> {
    let mut scan = Scan {
        goal,
        collection: this,
        function: args.get(vm, 0),
        position: 0,
        current: None,
        results: Vec::new(),
    };
    match goal {
        Goal::Last(_) => scan.position = length(&vm.heap, this)?,
        Goal::Subset | Goal::Map => scan.results.reserve(length(&vm.heap, this)?),
        _ => {}
    }
    if entry_from(&vm.heap, this, 0).is_none() {
        return scan.finish(vm);
    }
    if !matches!(goal, Goal::VisitPairs | Goal::Apply)
        && let Some(formula) = vm.formula_of(scan.function)
        && scan.apply(&mut vm.heap, &formula)?
    {
        return scan.finish(vm);
    }
    Err(Stop::begin(scan))
}

fn extreme(vm: &mut Vm, this: Value, args: Args, goal: Goal) -> Result<Value> {
    if !args.get(vm, 0).is_nil() {
        return begin(vm, this, args, goal);
    }
    let mut scan = Scan {
        goal,
        collection: this,
        function: Value::NIL,
        position: 0,
        current: None,
        results: Vec::new(),
    };
    while let Some(current) = scan.advance(&vm.heap) {
        scan.take(&mut vm.heap, current, current.1)?;
    }
    scan.finish(vm)
}

fn generate(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let (function, count): (Value, i32) = args.parse(vm)?;
    let count = check_length(usize::try_from(count).map_err(|_| Error::BadArgumentValue)?)?;
    let (_, most) = vm.arity(function).ok_or(Error::BadArgumentType)?;
    let wants_list = this.as_list().is_some()
        || matches!(vm.heap.state_of(this), State::Class(ClassId::List, _));
    let collection = if wants_list {
        vm.heap.new_list([])
    } else {
        Value::NIL
    };
    let goal = Goal::Generate {
        count,
        pass_index: most > 0,
    };
    Err(Stop::begin(Scan {
        goal,
        collection,
        function,
        position: 0,
        current: None,
        results: Vec::new(),
    }))
}

impl Scan {
    #[inline(always)]
    fn advance(&mut self, heap: &Heap) -> Option<(Value, Value)> {
        match self.goal {
            Goal::Found(_) => None,
            Goal::Last(_) => {
                self.position = self
                    .position
                    .min(length(heap, self.collection).ok()?)
                    .checked_sub(1)?;
                Some((
                    Value::count(self.position + 1),
                    heap.element(self.collection, self.position)?,
                ))
            }
            Goal::Generate { count, .. } => {
                self.position += 1;
                (self.position <= count).then_some((Value::NIL, Value::count(self.position)))
            }
            _ => self.forward(heap),
        }
    }

    #[inline(always)]
    fn forward(&mut self, heap: &Heap) -> Option<(Value, Value)> {
        let (position, key, value) = entry_from(heap, self.collection, self.position)?;
        self.position = position + 1;
        Some((key, value))
    }

    /// Uses the function's answer for one element. Gives the result, if that settles it.
    #[inline(always)]
    fn take(
        &mut self,
        heap: &mut Heap,
        (key, value): (Value, Value),
        answer: Value,
    ) -> Result<Option<Value>> {
        let pick = |part| if let Part::Index = part { key } else { value };
        match &mut self.goal {
            Goal::Visit | Goal::VisitPairs | Goal::Found(_) => {}
            Goal::Subset => self.results.extend(answer.is_true().then_some(value)),
            Goal::Map | Goal::Generate { .. } => self.results.push(answer),
            Goal::Count(count) => *count += i32::from(answer.is_true()),
            Goal::First(part) | Goal::Last(part) => {
                return Ok(answer.is_true().then(|| pick(*part)));
            }
            &mut (Goal::Least(part) | Goal::Greatest(part)) => {
                let better = if let Goal::Least(_) = self.goal {
                    Ordering::Less
                } else {
                    Ordering::Greater
                };
                if self.results.is_empty() || heap.compare(answer, self.results[0])? == better {
                    let result = if let Part::Index = part { key } else { answer };
                    self.results.splice(.., [answer, result]);
                }
            }
            Goal::Apply => self.store(heap, key, answer)?,
        }
        Ok(None)
    }

    /// Goes as far as the formula can stand in for calls, and tells whether that is to the end.
    fn apply(&mut self, heap: &mut Heap, formula: &Formula<Value>) -> Result<bool> {
        let is_search = self.goal.ignores_false();
        loop {
            let position = self.position;
            let next = if is_search {
                self.forward(heap)
            } else {
                self.advance(heap)
            };
            let Some(current) = next else {
                return Ok(true);
            };
            match formula.apply(heap, current.1) {
                Some(answer) if is_search && !answer.is_true() => {}
                Some(answer) => {
                    if let Some(result) = self.take(heap, current, answer)? {
                        self.goal = Goal::Found(result);
                        return Ok(true);
                    }
                }
                None => {
                    self.position = position;
                    return Ok(false);
                }
            }
        }
    }

    fn store(&self, heap: &mut Heap, key: Value, value: Value) -> Result<()> {
        let position = self.position.wrapping_sub(1);
        if entry_from(heap, self.collection, position)
            .is_none_or(|(found, other, _)| (found, other) != (position, key))
        {
            return Ok(());
        }
        match heap.state_of(self.collection) {
            State::Table(_) => heap
                .get_mut::<Table>(self.collection)?
                .set_value_at(position, value),
            _ => *vector_mut(heap, self.collection)?.at_mut(position) = value,
        }
        Ok(())
    }

    /// Uses the answer for the current element. Once this gives `None`, it always does.
    #[inline(always)]
    pub fn next_callback(&mut self, heap: &mut Heap, answer: Value) -> Result<Option<Callback>> {
        // Separate tests for the usual case are quicker than the two general matches.
        if matches!(self.goal, Goal::Visit) || self.goal.ignores_false() && !answer.is_true() {
            self.current = self.forward(heap);
            let function = self.function;
            return Ok(self.current.map(|(_, value)| Callback {
                function,
                arguments: [value; 2],
                count: 1,
            }));
        }
        if let Some(current) = self.current.take()
            && let Some(result) = self.take(heap, current, answer)?
        {
            self.goal = Goal::Found(result);
        }
        self.current = self.advance(heap);
        Ok(self.current.map(|(key, value)| {
            let (arguments, count) = match self.goal {
                Goal::VisitPairs => ([key, value], 2),
                Goal::Apply if heap.try_get::<Table>(self.collection).is_some() => {
                    ([key, value], 2)
                }
                Goal::Generate { pass_index, .. } => ([value; 2], pass_index.into()),
                _ => ([value; 2], 1),
            };
            Callback {
                function: self.function,
                arguments,
                count,
            }
        }))
    }

    fn finish(&mut self, vm: &mut Vm) -> Result<Value> {
        Ok(match self.goal {
            Goal::Subset | Goal::Map | Goal::Generate { .. } => {
                like(vm, self.collection, self.results.as_slice())
            }
            Goal::Count(count) => count.into(),
            Goal::Found(result) => result,
            Goal::Least(_) | Goal::Greatest(_) => {
                *self.results.get(1).ok_or(Error::BadArgumentValue)?
            }
            Goal::Apply if vm.heap.try_get::<Table>(self.collection).is_none() => self.collection,
            _ => Value::NIL,
        })
    }
}

impl Resume for Scan {
    #[inline]
    fn resume(&mut self, vm: &mut Vm, answer: Value) -> Result<Step> {
        match self.next_callback(&mut vm.heap, answer)? {
            Some(callback) => Ok(callback.into()),
            None => self.finish(vm).map(Step::Done),
        }
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        let (key, value) = self.current.unwrap_or_default();
        self.results
            .iter()
            .chain(&[self.collection, self.function, key, value])
            .for_each(|&value| visit(value));
    }
}
