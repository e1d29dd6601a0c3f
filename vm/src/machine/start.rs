//! Starting a story, to play it or to run its preinit.

use clew_image::Image;

use super::{Call, Failure, Halt, Options, Resume, Step, Vm};
use crate::console::Answer;
use crate::error::{Result, Stop};
use crate::history::History;
use crate::host::Host;
use crate::value::{PropId, Value};

/// Runs a story's static initialisers and preinit, and returns the image with their results.
///
/// The image needs its symbols, if preinit is to read them. They are kept.
pub fn preinit(image: Image, host: Box<dyn Host>, options: Options) -> Result<Image, Failure> {
    let failure = |message| Failure {
        message,
        ..Failure::default()
    };
    let mut vm = Vm::new(
        image,
        host,
        Options {
            preinit: true,
            checkpoints: false,
            ..options
        },
    )
    .map_err(|error| failure(error.to_string()))?;
    loop {
        match vm.run() {
            Halt::Waiting(_) => vm.answer = Some(Answer::EndOfInput),
            Halt::Moved(_) => {}
            Halt::Failed(failure) => return Err(failure),
            Halt::Finished => break,
        }
    }
    vm.history = History::default();
    vm.globals.symbol_tables = [Value::NIL; 2];
    vm.collect(crate::heap::Scope::Full, crate::code::SELF.into());
    vm.into_image().map_err(|stop| failure(stop.describe()))
}

/// Runs the static initialisers, then the entry point.
#[derive(Clone, Default)]
pub struct Start {
    pub(crate) next: usize,
    /// The story is already running, and wants only the initialisers.
    pub(crate) restarting: bool,
}

impl Start {
    pub fn again() -> Start {
        Start {
            next: 0,
            restarting: true,
        }
    }
}

impl Resume for Start {
    fn resume(&mut self, vm: &mut Vm, _: Value) -> Result<Step> {
        let initializers = &vm.program.image.static_initializers;
        self.next += 1;
        if let Some(initializer) = initializers.get(self.next - 1) {
            let object = vm.program.object(initializer.object);
            return Ok(Step::Call(Call::method(
                object,
                PropId(initializer.property),
                &[],
            )));
        }
        if self.restarting || self.next > initializers.len() + 1 {
            return Ok(Step::Done(Value::NIL));
        }
        let arguments: Vec<Value> = vm
            .options
            .arguments
            .iter()
            .map(|argument| vm.heap.new_text(argument))
            .collect();
        let arguments = vm.heap.new_list(arguments);
        let Some(name) = vm.options.saved_game.take() else {
            return Ok(Step::Call(Call::function(
                vm.program.entry_point.into(),
                &[arguments],
            )));
        };
        let restore = vm
            .program
            .exports
            .value("mainRestore")
            .ok_or_else(|| Stop::fault("this story cannot start from a saved game"))?;
        Ok(Step::Call(Call::function(
            restore,
            &[arguments, vm.heap.new_text(&name)],
        )))
    }

    fn trace(&self, _: &mut dyn FnMut(Value)) {}
}
