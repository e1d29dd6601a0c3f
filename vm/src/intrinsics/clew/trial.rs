//! `tentatively`: a call whose effects are all taken back.

use std::any::Any;
use std::rc::Rc;

use crate::console::{Features, Layout, Piece, Screen, Sink};
use crate::error::{Error, Result, Stop};
use crate::heap::{Change, Trial};
use crate::history::Keep;
use crate::host::{Environment, Files, Host, RunTimeCompiler, Storage};
use crate::intrinsics::Task;
use crate::machine::{Call, Globals, Resume, Step, Vm};
use crate::native::{Native, native};
use crate::value::{ObjectId, PropId, Value};

pub const FUNCTIONS: &[Native] = &[native("tentatively", 2, 2, |vm, _, args| {
    let (function, everything) = args.parse(vm)?;
    Err(Stop::begin(Tentatively::new(function, everything)))
})];

/// The bytes of output that are kept, by all the trials under way together.
const MOST_OUTPUT: usize = 16 << 20;

/// Its result is the list of the value, the exception, the output and the changes.
#[derive(Clone)]
pub struct Tentatively {
    pub(crate) function: Value,
    pub(crate) everything: bool,
    pub(crate) exception: Value,
    /// Nothing can be saved while a trial is under way.
    pub(crate) before: Option<Rc<(Trial, Globals)>>,
}

impl Tentatively {
    pub fn new(function: Value, everything: bool) -> Tentatively {
        Tentatively {
            function,
            everything,
            exception: Value::NIL,
            before: None,
        }
    }
}

impl Resume for Tentatively {
    fn resume(&mut self, vm: &mut Vm, value: Value) -> Result<Step> {
        let Some(before) = self.before.take() else {
            self.before = Some(Rc::new((vm.heap.begin_trial(), vm.globals.clone())));
            vm.mute();
            return Ok(Step::Call(Call::function(self.function, &[])));
        };
        let (trial, globals) = Rc::unwrap_or_clone(before);
        let changes = vm.heap.trial_changes(trial);
        let private = vm.program.exports.value("Clew.Private");
        let private = private.and_then(Value::as_object);
        let mut listed: Vec<_> = changes.iter().collect();
        listed.retain(|change| {
            private.is_none_or(|class| !vm.heap.is_kind_of(change.id.into(), class))
        });
        let written: Vec<_> = listed
            .into_iter()
            .flat_map(|change| written_props(vm, change))
            .collect();
        let afters: Vec<_> = written
            .iter()
            .map(|&(id, prop, _)| {
                let own = vm.heap.own_value(id, prop);
                own.unwrap_or_else(|| vm.heap.inherited_value(id, prop))
            })
            .collect();
        let kept = if self.everything {
            Default::default()
        } else {
            vm.kept_among(changes.iter().map(|change| change.id), Keep::NoRollback)
        };
        vm.heap.end_trial(
            trial,
            changes
                .into_iter()
                .filter(|change| !kept.contains(&change.id))
                .collect(),
        );
        vm.globals = globals;
        let output = vm.unmute().unwrap_or_default();

        let mut differences = Vec::new();
        for ((id, prop, before), after) in written.into_iter().zip(afters) {
            let before = before.unwrap_or_else(|| vm.heap.inherited_value(id, prop));
            if vm.heap.differs(before, after) {
                differences.push(vm.heap.new_list([
                    id.into(),
                    prop.into(),
                    before.inert(),
                    after.inert(),
                ]));
            }
        }
        let result = [
            value,
            self.exception,
            vm.heap.new_text(&output),
            vm.heap.new_list(differences),
        ];
        Ok(Step::Done(vm.heap.new_list(result)))
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.function);
        visit(self.exception);
        self.before.iter().for_each(|before| before.1.trace(visit));
    }

    fn catch(&mut self, exception: Value) -> bool {
        self.exception = exception;
        self.before.is_some()
    }
}

/// The own properties that differ, each with what it held before if it was there.
fn written_props(vm: &Vm, change: &Change) -> Vec<(ObjectId, PropId, Option<Value>)> {
    let (heap, Some((before, after))) = (
        &vm.heap,
        change.before.as_plain().zip(change.after.as_plain()),
    ) else {
        return Vec::new();
    };
    let differing = heap.differing_props(before, after).into_iter();
    differing
        .map(|(prop, [before, _])| (change.id, prop, before))
        .collect()
}

impl Vm {
    /// For the intrinsics whose effects could not be taken back.
    pub(crate) fn forbid_in_trial(&self, what: &str) -> Result<()> {
        if self.heap.in_trial() {
            Err(Error::Intrinsic.saying(format!("{what} is not allowed inside tentatively()")))
        } else {
            Ok(())
        }
    }

    /// Takes back every trial that is under way, for a story that cannot go on.
    pub(crate) fn abandon_trials(&mut self) {
        for index in (0..self.tasks.len()).rev() {
            if let Task::Tentatively(task) = &mut self.tasks[index].task
                && let Some(before) = task.before.take()
            {
                let (trial, globals) = Rc::unwrap_or_clone(before);
                self.heap.end_trial(trial, self.heap.trial_changes(trial));
                self.globals = globals;
                self.unmute();
            }
        }
    }

    pub(crate) fn mute(&mut self) {
        self.globals.console.begin_aside();
        let outer = self.host_mut::<Muted>();
        let page = Page {
            room: outer.map_or(MOST_OUTPUT, |outer| outer.page.room),
            text: Layout::unwrapped(String::new()),
            features: self.host.screen().features(),
        };
        let real = std::mem::replace(&mut self.host, Box::new(Muted { real: None, page }));
        if let Some(muted) = self.host_mut::<Muted>() {
            muted.real = Some(real);
        }
    }

    /// Gives the text that was held back.
    pub(crate) fn unmute(&mut self) -> Option<String> {
        let real = self.host_mut::<Muted>()?.real.take()?;
        let muted = std::mem::replace(&mut self.host, real) as Box<dyn Any>;
        let mut text = muted.downcast::<Muted>().ok()?.page.text;
        text.flush_for_input();
        Some(text.finish())
    }
}

/// The host, with a page in place of its screen and logs.
struct Muted {
    real: Option<Box<dyn Host>>,
    page: Page,
}

struct Page {
    text: Layout<String>,
    room: usize,
    features: Features,
}

impl Sink for Page {
    fn put(&mut self, piece: &Piece<'_>) {
        if self.room > 0 {
            let before = self.text.page.len();
            self.text.put(piece);
            // The layout holds a word back until it has ended, and adds spaces of its own.
            let given = match piece {
                Piece::Text(text, _) => text.len(),
                _ => self.text.page.len().saturating_sub(before),
            };
            self.room = self.room.saturating_sub(given);
        }
    }
}

impl Screen for Page {
    fn features(&self) -> Features {
        self.features
    }
}

impl Host for Muted {
    fn screen(&mut self) -> &mut dyn Screen {
        &mut self.page
    }

    fn files(&mut self) -> Option<&mut dyn Files> {
        self.real.as_mut()?.files()
    }

    fn environment(&mut self) -> Option<&mut dyn Environment> {
        self.real.as_mut()?.environment()
    }

    fn storage(&mut self) -> Option<&mut dyn Storage> {
        self.real.as_mut()?.storage()
    }

    fn compiler(&self) -> Option<&'static dyn RunTimeCompiler> {
        self.real.as_ref()?.compiler()
    }
}
