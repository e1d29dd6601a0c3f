//! Running an author's expression between turns.

use super::describe::{Describer, Description};
use crate::console::Answer;
use crate::error::Result;
use crate::history::Event;
use crate::intrinsics::compile_with_symbols;
use crate::machine::{Call, Failure, Resume, Step, Vm};
use crate::markup::htmlify;
use crate::value::Value;

/// What the history shows before an expression that changed the game.
pub const EVAL_COMMAND: &str = "/eval ";

pub struct Evaluation {
    /// What the expression printed, then its value.
    pub text: String,
    /// If so, the story now waits at a new prompt, from which undo leads back.
    pub changed: bool,
}

impl Vm {
    /// An expression that fails, or that changes no object, leaves no trace. One that does change
    /// something joins the log, so that a replay evaluates it again.
    pub fn evaluate_source(&mut self, source: &str) -> Result<Evaluation, Failure> {
        let request = self.latest_prompt().map(|prompt| prompt.request.clone());
        let prompt = self.globals.console.prompt();
        let mut text = String::new();
        let changed = self.experiment(|vm| {
            let before = vm.history.current.clone();
            let events = &mut vm.timeline.so_far.turn.events;
            events.push(Event::Evaluated(source.to_owned()));
            vm.log_exempt_objects();
            let (value, printed) = vm.run_source(source, Vec::new())?;
            text = printed.trim().to_owned();
            if text.is_empty() || !value.is_nil() {
                text += if text.is_empty() { "= " } else { "\n= " };
                text += &Describer::new(vm).value(value);
            }
            vm.freeze(vm.top_while_waiting());
            Ok(!vm.changes_between(&before, &vm.history.current).is_empty())
        })?;
        if changed && let Some(request) = request {
            let markup = htmlify(&format!("\n{text}\u{b}{prompt}"), 0);
            self.globals.console.begin_aside();
            self.globals.console.say(&markup, &mut ());
            let timeline = &mut self.timeline;
            (timeline.standing, timeline.so_far.resumes) = (false, false);
            timeline.so_far.edge.answer = Some(Answer::Line(format!("{EVAL_COMMAND}{source}")));
            self.reach_prompt(&request);
            self.suspend_logs();
        }
        Ok(Evaluation { text, changed })
    }

    /// The value of an expression, in detail. What the expression changes is taken back.
    pub fn inspect(&mut self, source: &str) -> Result<Description, Failure> {
        let mut description = Description::default();
        self.experiment(|vm| {
            let (value, _) = vm.run_source(source, Vec::new())?;
            description = Describer::new(vm).in_detail(value);
            Ok(false)
        })?;
        Ok(description)
    }

    /// Puts the machine back as it was, unless `work` gives true.
    pub(super) fn experiment(
        &mut self,
        work: impl FnOnce(&mut Vm) -> Result<bool, Failure>,
    ) -> Result<bool, Failure> {
        if !self.timeline.standing {
            return Err(refusal("the story is not waiting for a command"));
        }
        let outcome = self.or_as_it_was(self.top_while_waiting(), |vm| match work(vm) {
            Ok(true) => Ok(()),
            Ok(false) => Err(None),
            Err(failure) => Err(Some(failure)),
        });
        match outcome {
            Ok(()) => Ok(true),
            Err(failure) => failure.map_or(Ok(false), Err),
        }
    }

    /// Calls an expression or a whole function, and gives its value and what it printed.
    pub(super) fn run_source(
        &mut self,
        source: &str,
        arguments: Vec<Value>,
    ) -> Result<(Value, String), Failure> {
        let symbols = self.host.symbols();
        let symbols = symbols.ok_or_else(|| refusal("the story's source is not at hand"))?;
        let function = compile_with_symbols(self, source, &symbols)
            .map_err(|stop| refusal(&stop.describe()))?;
        self.mute();
        let outcome = self.run_aside(Evaluate {
            call: Some((function, arguments)),
            exception: Value::NIL,
        });
        let printed = self.unmute().unwrap_or_default();
        outcome
            .map(|value| (value, printed))
            .map_err(|mut failure| {
                // From the expression down, the stack is that of the waiting story.
                let named = failure.stack.iter();
                let count = named.take_while(|place| place.function.is_some()).count();
                failure.stack.truncate(count);
                failure
            })
    }
}

fn refusal(message: &str) -> Failure {
    Failure {
        message: message.to_owned(),
        ..Failure::default()
    }
}

/// Makes one call. Its result is the list of the value and the exception.
#[derive(Clone)]
pub struct Evaluate {
    pub(crate) call: Option<(Value, Vec<Value>)>,
    pub(crate) exception: Value,
}

impl Resume for Evaluate {
    fn resume(&mut self, vm: &mut Vm, value: Value) -> Result<Step> {
        Ok(match self.call.take() {
            Some((function, arguments)) => Step::Call(Call::function(function, &arguments)),
            None => Step::Done(vm.heap.new_list([value, self.exception])),
        })
    }

    fn trace(&self, visit: &mut dyn FnMut(Value)) {
        visit(self.exception);
        if let Some((function, arguments)) = &self.call {
            visit(*function);
            arguments.iter().for_each(|&argument| visit(argument));
        }
    }

    fn catch(&mut self, exception: Value) -> bool {
        self.exception = exception;
        true
    }
}
