//! Matching words against a dictionary, whose comparator may be story code.

use std::cell::OnceCell;
use std::ops::ControlFlow;
use std::rc::Rc;

use super::{Dictionary, Rules};
use crate::error::{Error, Result, Stop};
use crate::lexicon::{Filing, Word, Words};
use crate::machine::{Call, Rerun, Resume, Step, Vm};
use crate::value::{Unpacked, Value};

impl Dictionary {
    /// A dictionary whose words are filed. An intrinsic must get it before it asks the story anything.
    pub(crate) fn ready(vm: &mut Vm, value: Value) -> Result<Rc<Dictionary>> {
        let dictionary = vm.heap.get::<Dictionary>(value)?.clone();
        if let Rules::Story { filed: false } = dictionary.rules {
            return Err(Stop::begin(Refile::new(
                value,
                &dictionary,
                dictionary.comparator,
                true,
            )));
        }
        Ok(dictionary)
    }

    pub(super) fn filing(&self, vm: &mut Vm, word: &str) -> Result<Filing> {
        if let Some(filing) = self.rules.filing(word) {
            return Ok(filing);
        }
        let call = self.hash_call(vm, word)?;
        story_filing(vm.ask_story(call)?)
    }

    pub(crate) fn hash_call(&self, vm: &mut Vm, word: &str) -> Result<Call> {
        comparator_call(vm, self.comparator, CALC_HASH, &[word])
    }

    pub(crate) fn compare(&self, vm: &mut Vm, input: &str, word: &str) -> Result<Value> {
        if let Some(result) = self.rules.compare(input, word) {
            return Ok(result);
        }
        let call = comparator_call(
            vm,
            self.comparator,
            "IfcComparator.matchValues",
            &[input, word],
        )?;
        vm.ask_story(call)
    }

    /// Visits each word that `input` matches, with the comparator's result. Tells if it was stopped.
    pub(crate) fn visit_matches(
        &self,
        vm: &mut Vm,
        input: &str,
        mut visit: impl FnMut(&mut Vm, &Word, Value) -> Result<ControlFlow<()>>,
    ) -> Result<bool> {
        for word in self.words.candidates(self.filing(vm, input)?) {
            let result = self.compare(vm, input, &word.text)?;
            if result.is_true() && visit(vm, word, result)?.is_break() {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

const CALC_HASH: &str = "IfcComparator.calcHash";

fn comparator_call(vm: &mut Vm, comparator: Value, method: &str, words: &[&str]) -> Result<Call> {
    let prop = vm
        .program
        .exports
        .prop(method)
        .ok_or(Error::PropertyRequired)?;
    let arguments: Vec<Value> = words.iter().map(|word| vm.heap.new_text(word)).collect();
    Ok(Call::method(comparator, prop, &arguments))
}

fn story_filing(hash: Value) -> Result<Filing> {
    Ok(Filing {
        hash: hash.as_int().ok_or(Error::IntegerRequired)?.cast_unsigned(),
        check: 0,
    })
}

/// Installs a comparator that is story code, once it has hashed every word.
#[derive(Clone)]
pub struct Refile {
    pub(crate) dictionary: Value,
    pub(crate) comparator: Value,
    pub(crate) words: Vec<Word>,
    pub(crate) hashes: Option<Vec<u32>>,
    /// This interrupted another method, which is then run again.
    pub(crate) interrupts: bool,
}

impl Refile {
    pub(super) fn new(
        dictionary: Value,
        contents: &Dictionary,
        comparator: Value,
        interrupts: bool,
    ) -> Refile {
        Refile {
            dictionary,
            comparator,
            words: contents.words.iter().cloned().collect(),
            hashes: None,
            interrupts,
        }
    }
}

impl Resume for Refile {
    fn resume(&mut self, vm: &mut Vm, answer: Value) -> Result<Step> {
        if let Some(hashes) = &mut self.hashes {
            hashes.push(story_filing(answer)?.hash);
        }
        let hashes = self.hashes.get_or_insert_default();
        if let Some(word) = self.words.get(hashes.len()) {
            return Ok(Step::Call(comparator_call(
                vm,
                self.comparator,
                CALC_HASH,
                &[&word.text],
            )?));
        }
        let filings = hashes.iter().map(|&hash| Filing { hash, check: 0 });
        *vm.heap.get_mut(self.dictionary)? = Dictionary {
            comparator: self.comparator,
            rules: Rules::Story { filed: true },
            words: Words::filed(self.words.drain(..).zip(filings)),
            spellings: OnceCell::new(),
        };
        match vm.frame().context.invokee.unpack() {
            Unpacked::Builtin(method) if self.interrupts => Err(Stop::begin(Rerun(method))),
            _ => Ok(Step::Done(Value::NIL)),
        }
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        let objects = self
            .words
            .iter()
            .flat_map(|word| word.associations.iter())
            .map(|&(object, _)| object.into());
        objects
            .chain([self.dictionary, self.comparator])
            .for_each(visit);
    }
}
