//! The methods of `Dictionary`.

use std::ops::ControlFlow;
use std::rc::Rc;

use super::{Dictionary, Refile, Rules};
use crate::error::{Error, Result, Stop};
use crate::intrinsics::text::string;
use crate::lexicon::{Association, Trie};
use crate::machine::{Call, Resume, Step, Vm};
use crate::native::{Args, Native, native};
use crate::text::Text;
use crate::value::{ObjectId, PropId, Value};

pub const METHODS: &[Native] = &[
    native("new", 0, 1, new),
    native("setComparator", 1, 1, set_comparator),
    native("findWord", 1, 2, find_word),
    native("isWordDefined", 1, 2, is_word_defined),
    native("addWord", 3, 3, |vm, this, args| {
        edit_words(vm, this, args, Edit::Add)
    }),
    native("removeWord", 3, 3, |vm, this, args| {
        edit_words(vm, this, args, Edit::Remove)
    }),
    native("forEachWord", 1, 1, for_each_word),
    native("correctSpelling", 2, 2, correct_spelling),
];

fn new(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let comparator = comparator(vm, args)?;
    let rules = Rules::of(&vm.heap, comparator);
    Ok(vm.heap.add(Dictionary {
        comparator,
        rules,
        ..Dictionary::default()
    }))
}

fn comparator(vm: &Vm, args: Args) -> Result<Value> {
    Ok(Some(args.get(vm, 0))
        .filter(|value| value.is_nil() || value.as_object().is_some())
        .ok_or(Error::BadArgumentType)?)
}

fn set_comparator(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let comparator = comparator(vm, args)?;
    // Filing the words again would change their order.
    if vm.heap.get::<Dictionary>(this)?.comparator == comparator {
        return Ok(Value::NIL);
    }
    let rules = Rules::of(&vm.heap, comparator);
    if let Rules::Story { .. } = rules {
        return Err(Stop::begin(Refile::new(
            this,
            vm.heap.get::<Dictionary>(this)?,
            comparator,
            false,
        )));
    }
    let dictionary = vm.heap.get_mut::<Dictionary>(this)?;
    dictionary.words = rules.file(dictionary.words.iter().cloned());
    (dictionary.comparator, dictionary.rules) = (comparator, rules);
    Ok(Value::NIL)
}

fn find_word(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let dictionary = Dictionary::ready(vm, this)?;
    let (input, wanted): (Text, Option<PropId>) = args.parse(vm)?;
    let mut found = Vec::new();
    dictionary.visit_matches(vm, &input, |_, word, result| {
        let associations = word
            .associations
            .iter()
            .filter(|&&(_, prop)| wanted.is_none_or(|wanted| prop == wanted));
        found.extend(associations.flat_map(|&(object, _)| [object.into(), result]));
        Ok(ControlFlow::Continue(()))
    })?;
    Ok(vm.heap.new_list(found))
}

fn is_word_defined(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let dictionary = Dictionary::ready(vm, this)?;
    let (input, filter): (Text, Value) = args.parse(vm)?;
    let defined = dictionary.visit_matches(vm, &input, |vm, _, result| {
        let accepted =
            filter.is_nil() || vm.ask_story(Call::function(filter, &[result]))?.is_true();
        Ok(if accepted {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        })
    })?;
    Ok(defined.into())
}

#[derive(Clone, Copy, PartialEq)]
pub enum Edit {
    Add,
    Remove,
}

fn edit_words(vm: &mut Vm, this: Value, args: Args, edit: Edit) -> Result<Value> {
    Dictionary::ready(vm, this)?;
    let (object, words, prop): (ObjectId, Value, PropId) = args.parse(vm)?;
    let words = match vm.list_like(words)? {
        Some(list) => list
            .iter()
            .map(|&word| string(vm, word))
            .collect::<Result<_>>()?,
        None => vec![string(vm, words)?],
    };
    associate(vm, this, &words, (object, prop), edit)?;
    Ok(Value::NIL)
}

/// May ask the story, but changes nothing until it has all the answers.
pub fn associate(
    vm: &mut Vm,
    this: Value,
    words: &[Text],
    association: Association,
    edit: Edit,
) -> Result<()> {
    let before = Dictionary::ready(vm, this)?;
    let mut filings = Vec::with_capacity(words.len());
    for word in words {
        let filing = before.filing(vm, word)?;
        // The reference hashes a new word twice, which a comparator that prints can show.
        let is_new = || {
            before
                .words
                .candidates(filing)
                .all(|known| *known.text != **word)
        };
        let asks_again =
            matches!(before.rules, Rules::Story { .. }) && edit == Edit::Add && is_new();
        filings.push(if asks_again {
            before.filing(vm, word)?
        } else {
            filing
        });
    }
    drop(before);
    for (word, filing) in words.iter().zip(filings) {
        if vm
            .heap
            .get::<Dictionary>(this)?
            .words
            .contains(word, filing, association)
            == (edit == Edit::Add)
        {
            continue;
        }
        vm.heap.charge(128);
        let dictionary = vm.heap.get_mut::<Dictionary>(this)?;
        let changes_spellings = match edit {
            Edit::Add => dictionary.words.add(word, filing, association),
            Edit::Remove => dictionary.words.remove(word, filing, association),
        };
        if changes_spellings {
            dictionary.spellings.take();
        }
    }
    Ok(())
}

fn for_each_word(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let dictionary = Dictionary::ready(vm, this)?;
    let mut entries = Vec::new();
    for word in dictionary.words.iter() {
        let text = vm.heap.new_text(&word.text);
        entries.extend(
            word.associations
                .iter()
                .map(|&(object, prop)| [object.into(), text, prop.into()]),
        );
    }
    entries.reverse();
    Err(Stop::begin(EachWord {
        function: args.get(vm, 0),
        entries,
    }))
}

/// Visits the words as they were at the start.
#[derive(Clone)]
pub struct EachWord {
    pub(crate) function: Value,
    /// The last comes next.
    pub(crate) entries: Vec<[Value; 3]>,
}

impl Resume for EachWord {
    fn resume(&mut self, _: &mut Vm, _: Value) -> Result<Step> {
        Ok(self.entries.pop().map_or(Step::Done(Value::NIL), |entry| {
            Step::Call(Call::function(self.function, &entry))
        }))
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        self.entries
            .iter()
            .flatten()
            .chain([&self.function])
            .for_each(|&value| visit(value));
    }
}

fn correct_spelling(vm: &mut Vm, this: Value, args: Args) -> Result<Value> {
    let dictionary = Dictionary::ready(vm, this)?;
    let (typed, most): (Text, i32) = args.parse(vm)?;
    let comparator = if let Rules::Native(comparator) = &dictionary.rules {
        Some(&**comparator)
    } else {
        None
    };
    let trie = dictionary
        .spellings
        .get_or_init(|| Rc::new(Trie::new(dictionary.words.iter().map(|word| &word.text))));
    let corrections = trie
        .corrections(
            &typed,
            most.try_into().unwrap_or(0),
            comparator,
            &vm.interrupt,
        )?
        .into_iter()
        .map(|correction| {
            let word = vm.heap.new_text(&correction.word);
            vm.heap.new_list([
                word,
                correction.distance.cast_signed().into(),
                correction.replacements.cast_signed().into(),
            ])
        });
    let corrections: Vec<Value> = corrections.collect();
    Ok(vm.heap.new_list(corrections))
}
