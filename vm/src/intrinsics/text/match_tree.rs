//! `GrammarProd.parseTokens`: from a story's tokens to its match objects.

use std::ops::ControlFlow;
use std::rc::Rc;

use rustc_hash::{FxHashMap, FxHashSet};

use super::dictionary::{Dictionary, Rules};
use crate::error::{Error, Result, Stop};
use crate::lexicon::{self, Parse, Part, Production, Token};
use crate::list::List;
use crate::machine::{Call, Resume, Step, Vm};
use crate::native::{Args, FromValue, Native, native};
use crate::text::Text;
use crate::value::{ObjectId, PropId, Value};

pub const METHODS: &[Native] = &[native("parseTokens", 2, 2, parse_tokens)];

/// The arguments of `parseTokens`.
#[derive(Clone, Copy)]
pub(crate) struct Request {
    pub(crate) root: ObjectId,
    pub(crate) tokens: Value,
    pub(crate) dictionary: Value,
}

struct Input {
    dictionary: Option<Rc<Dictionary>>,
    tokens: Vec<Token>,
    /// Each token's first element, and that as text.
    values: Vec<(Value, Option<Text>)>,
}

fn parse_tokens(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let request = Request {
        root: ObjectId::from_value(vm, this)?,
        tokens: args.get(vm, 0),
        dictionary: args.get(vm, 1),
    };
    let input = request.read(vm)?;
    let rules = input
        .dictionary
        .as_ref()
        .map_or(&Rules::Exact, |dictionary| &dictionary.rules);
    if let Rules::Story { .. } = rules {
        let mut words = literals_from(vm, request.root);
        let literal_count = words.len();
        words.extend(
            input
                .values
                .iter()
                .map(|(_, text)| text.as_deref().unwrap_or_default().into()),
        );
        return Err(Stop::begin(StoryParse {
            request,
            words,
            literal_count,
            hashes: None,
        }));
    }
    request.answer(vm, &input, |at, literal| {
        input.values[at]
            .1
            .as_ref()
            .and_then(|word| rules.compare(word, literal))
            .into()
    })
}

impl Request {
    fn read(&self, vm: &mut Vm) -> Result<Input> {
        let dictionary = (!self.dictionary.is_nil())
            .then(|| Dictionary::ready(vm, self.dictionary))
            .transpose()?;
        let list = List::from_value(vm, self.tokens)?;
        let (mut tokens, mut values) = (
            Vec::with_capacity(list.len()),
            Vec::with_capacity(list.len()),
        );
        for &token in list.iter() {
            let [value, kind, ..] = *vm.list_like(token)?.ok_or(Error::BadArgumentType)? else {
                return Err(Error::IndexOutOfRange.into());
            };
            let (text, mut token) = (
                vm.heap.as_text(value).cloned(),
                Token {
                    kind,
                    parts_of_speech: Default::default(),
                    filing: 0,
                },
            );
            if let (Some(dictionary), Some(text)) = (&dictionary, &text) {
                token.filing = dictionary.rules.filing(text).unwrap_or_default().check;
                dictionary.visit_matches(vm, text, |_, word, _| {
                    token
                        .parts_of_speech
                        .extend(word.associations.iter().map(|&(_, prop)| prop));
                    token.parts_of_speech.dedup();
                    Ok(ControlFlow::Continue(()))
                })?;
            }
            tokens.push(token);
            values.push((value, text));
        }
        Ok(Input {
            dictionary,
            tokens,
            values,
        })
    }

    fn answer(
        &self,
        vm: &mut Vm,
        input: &Input,
        match_literal: impl Fn(usize, &str) -> Value,
    ) -> Result<Value> {
        let production = |id: ObjectId| {
            vm.heap
                .try_get::<Production>(id.into())
                .map(|production| &**production)
        };
        let comparator = match input
            .dictionary
            .as_ref()
            .map(|dictionary| &dictionary.rules)
        {
            Some(Rules::Native(comparator)) => Some(comparator),
            _ => None,
        };
        let parses = lexicon::parse_tokens(
            self.root,
            &input.tokens,
            comparator,
            production,
            match_literal,
            &vm.interrupt,
        )?;
        if parses.is_empty() {
            return Ok(vm.heap.new_list([]));
        }
        let exported = [
            "GrammarProd.firstTokenIndex",
            "GrammarProd.lastTokenIndex",
            "GrammarProd.tokenList",
            "GrammarProd.tokenMatchList",
        ];
        let exported = exported.map(|name| vm.program.exports.prop(name));
        let mut assembly = Assembly::default();
        let roots = parses
            .iter()
            .map(|parse| self.plant(vm, &mut assembly, parse, input, exported));
        let roots = roots.collect::<Result<Vec<_>>>()?;
        assembly.finish(vm.heap.new_list(roots))
    }

    /// Makes one match tree. Constructors run parents first, each before its object is filled in.
    fn plant(
        &self,
        vm: &mut Vm,
        assembly: &mut Assembly,
        parse: &Parse,
        input: &Input,
        exported: [Option<PropId>; 4],
    ) -> Result<Value> {
        let token_matches = vm.heap.new_list(parse.token_matches.as_slice());
        let mut pending = Vec::new();
        let mut root = Value::NIL;
        pending.extend(parse.nodes.last().map(|node| (node, None)));
        while let Some((node, link)) = pending.pop() {
            let object = assembly.create(vm, node.class.into(), &[])?;
            match link {
                Some((parent, target)) => assembly.set(vm, parent, target, object.into())?,
                None => root = object.into(),
            }
            // The reference places an empty match one token further on.
            let shift = usize::from(node.tokens.is_empty());
            let (first, last) = (
                Value::count(node.tokens.start + 1 + shift),
                Value::count(node.tokens.end + shift),
            );
            for (prop, value) in exported
                .into_iter()
                .zip([first, last, self.tokens, token_matches])
            {
                assembly.set(vm, object, prop, value)?;
            }
            let first_child = pending.len();
            for &(target, part) in &parse.parts[node.parts.clone()] {
                match part {
                    Part::Token(at) => assembly.set(vm, object, target, input.values[at].0)?,
                    Part::Node(child) => {
                        pending.push((&parse.nodes[child], Some((object, target))))
                    }
                }
            }
            pending[first_child..].reverse();
        }
        Ok(root)
    }
}

fn literals_from(vm: &Vm, root: ObjectId) -> Vec<Box<str>> {
    let (mut pending, mut seen) = (vec![root], FxHashSet::from_iter([root]));
    let mut literals = Vec::new();
    while let Some(id) = pending.pop() {
        for rule in vm
            .heap
            .try_get::<Production>(id.into())
            .iter()
            .flat_map(|production| production.alternatives())
        {
            literals.extend(rule.literals());
            pending.extend(rule.subproductions().filter(|&inner| seen.insert(inner)));
        }
    }
    literals.sort_unstable();
    literals.dedup();
    literals.into_iter().map(Box::from).collect()
}

/// A parse whose comparator is story code. The search cannot stop to call it, so each literal is
/// compared beforehand with the tokens that have the same hash.
#[derive(Clone)]
pub struct StoryParse {
    pub(crate) request: Request,
    /// The literals, then the tokens.
    pub(crate) words: Vec<Box<str>>,
    pub(crate) literal_count: usize,
    pub(crate) hashes: Option<Vec<Option<i32>>>,
}

impl Resume for StoryParse {
    fn resume(&mut self, vm: &mut Vm, answer: Value) -> Result<Step> {
        if let Some(hashes) = self
            .hashes
            .as_mut()
            .filter(|hashes| hashes.len() < self.words.len())
        {
            hashes.push(answer.as_int());
        }
        let hashes = self.hashes.get_or_insert_default();
        let dictionary = vm.heap.get::<Dictionary>(self.request.dictionary)?.clone();
        if let Some(word) = self.words.get(hashes.len()) {
            return Ok(Step::Call(dictionary.hash_call(vm, word)?));
        }
        let input = self.request.read(vm)?;
        let mut results = FxHashMap::default();
        let mut hashed = self.words.iter().zip(&*hashes);
        let literals: Vec<_> = hashed.by_ref().take(self.literal_count).collect();
        for (at, (word, hash)) in hashed.enumerate() {
            for (literal, _) in literals.iter().filter(|(_, other)| *other == hash) {
                results.insert((at, &***literal), dictionary.compare(vm, word, literal)?);
            }
        }
        self.request
            .answer(vm, &input, |at, literal| {
                results.get(&(at, literal)).copied().into()
            })
            .map(Step::Done)
    }

    /// The request is the frame's receiver and arguments.
    fn trace(&self, _: &mut dyn FnMut(Value)) {}
}

/// Makes objects and fills them in. From the first constructor on, the work waits to be a task.
#[derive(Clone, Default)]
pub struct Assembly {
    /// Once it is a task, the last comes next.
    pub(crate) jobs: Vec<Job>,
    pub(crate) result: Value,
}

#[derive(Clone)]
pub(crate) enum Job {
    Construct(ObjectId, Vec<Value>),
    Set(ObjectId, PropId, Value),
}

impl Assembly {
    pub(super) fn create(
        &mut self,
        vm: &mut Vm,
        class: Value,
        arguments: &[Value],
    ) -> Result<ObjectId> {
        let object = vm.bare_instance(class, false)?;
        let id = ObjectId::from_value(vm, object)?;
        if vm.heap.defines(object, vm.program.exports.constructor) {
            self.jobs.push(Job::Construct(id, arguments.to_vec()));
        }
        Ok(id)
    }

    #[inline]
    fn set(
        &mut self,
        vm: &mut Vm,
        object: ObjectId,
        prop: Option<PropId>,
        value: Value,
    ) -> Result<()> {
        match prop {
            Some(prop) if self.jobs.is_empty() => vm.heap.set_prop(object, prop, value)?,
            Some(prop) => self.jobs.push(Job::Set(object, prop, value)),
            None => {}
        }
        Ok(())
    }

    pub(super) fn finish(mut self, result: Value) -> Result<Value> {
        self.jobs.reverse();
        if self.jobs.is_empty() {
            Ok(result)
        } else {
            Err(Stop::begin(Assembly { result, ..self }))
        }
    }
}

impl Resume for Assembly {
    fn resume(&mut self, vm: &mut Vm, _: Value) -> Result<Step> {
        while let Some(job) = self.jobs.pop() {
            match job {
                Job::Set(object, prop, value) => vm.heap.set_prop(object, prop, value)?,
                Job::Construct(object, arguments) => {
                    return Ok(Step::Call(Call::method(
                        object.into(),
                        vm.program.exports.constructor,
                        &arguments,
                    )));
                }
            }
        }
        Ok(Step::Done(self.result))
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.result);
        for job in &self.jobs {
            let (object, values) = match job {
                Job::Construct(object, arguments) => (object, arguments.as_slice()),
                Job::Set(object, _, value) => (object, std::slice::from_ref(value)),
            };
            values
                .iter()
                .copied()
                .chain([(*object).into()])
                .for_each(&mut *visit);
        }
    }
}
