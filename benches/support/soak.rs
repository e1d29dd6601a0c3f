//! A long game of random commands, undos, jumps, saves and loads. The tests play a short one.

use std::time::{Duration, Instant};

use clew_image::Image;
use clew_vm::console::{Answer, Request, Screen};
use clew_vm::host::{MemoryStorage, Storage};
use clew_vm::{Halt, Host, Options, Vm};
use fastrand::Rng;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Act {
    Turn,
    Autosave,
    Undo,
    Jump,
    Save,
    Load,
}

pub struct Soak {
    pub vm: Vm,
    /// Each thing done, and how long it took.
    pub acts: Vec<(Act, Duration)>,
    commands: Vec<String>,
    random: Rng,
    /// With the text that its prompt showed.
    slot: Option<(Vec<u8>, String)>,
}

struct HeadlessHost((), MemoryStorage);

impl Host for HeadlessHost {
    fn screen(&mut self) -> &mut dyn Screen {
        &mut self.0
    }

    fn storage(&mut self) -> Option<&mut dyn Storage> {
        Some(&mut self.1)
    }
}

impl Soak {
    /// The commands are the lines of `script` that start with `>`.
    pub fn new(image: &[u8], script: &str, history_budget: usize) -> Soak {
        let options = Options {
            history_budget,
            ..Options::default()
        };
        let image = Image::read(image).expect("an image");
        let commands = script.lines().filter_map(|line| line.strip_prefix('>'));
        let mut soak = Soak {
            vm: Vm::new(
                image,
                Box::new(HeadlessHost((), MemoryStorage::default())),
                options,
            )
            .expect("a story that loads"),
            acts: Vec::new(),
            commands: commands.map(|line| line.trim().to_owned()).collect(),
            random: Rng::with_seed(1),
            slot: None,
        };
        soak.run_to_line();
        soak
    }

    /// Plays one command, and about one time in twenty does something else too.
    pub fn step(&mut self) {
        let command = self
            .random
            .choice(&self.commands)
            .expect("a command")
            .clone();
        self.timed(Act::Turn, |soak| {
            // A fixed prompt refuses the command, which is one more thing that players meet.
            let _ = soak.vm.answer(Answer::Line(command));
            soak.run_to_line();
        });
        self.timed(Act::Autosave, |soak| {
            drop(soak.vm.autosave().expect("a journal entry"))
        });
        match self.random.u32(..1000) {
            0..40 => self.undo(),
            40..45 => self.visit_the_past(),
            45..50 => self.timed(Act::Save, |soak| {
                soak.slot = Some((soak.vm.save_slot(None).expect("a slot"), soak.text()));
            }),
            50..52 => self.load(),
            _ => {}
        }
    }

    fn undo(&mut self) {
        let (back, forward) = (self.random.usize(1..10), self.random.usize(..5));
        self.timed(Act::Undo, |soak| {
            let _ = soak.vm.undo(back);
            soak.run_to_line();
        });
        if self.vm.redo(forward).is_ok() {
            self.run_to_line();
        }
    }

    /// Comes back afterwards, so that the game keeps growing longer.
    fn visit_the_past(&mut self) {
        let prompts: Vec<_> = self.vm.prompts().map(|prompt| prompt.id).collect();
        let (here, text) = (self.vm.latest_prompt().expect("a prompt").id, self.text());
        for id in [self.random.choice(prompts).expect("a prompt"), here] {
            self.timed(Act::Jump, |soak| {
                soak.vm.go_to(id).expect("a prompt that is kept");
                soak.run_to_line();
            });
        }
        assert_eq!(self.text(), text);
    }

    fn load(&mut self) {
        let Some((slot, text)) = self.slot.clone() else {
            return;
        };
        self.timed(Act::Load, |soak| {
            soak.vm.load_slot(&slot).expect("a slot that loads");
            soak.run_to_line();
        });
        assert_eq!(self.text(), text);
    }

    fn text(&self) -> String {
        self.vm.latest_prompt().expect("a prompt").text.plain_text()
    }

    fn timed(&mut self, act: Act, work: impl FnOnce(&mut Soak)) {
        let start = Instant::now();
        work(self);
        self.acts.push((act, start.elapsed()));
    }

    fn run_to_line(&mut self) {
        loop {
            let answer = match self.vm.run() {
                Halt::Waiting(request) if request.is_line() => return,
                Halt::Waiting(Request::Key | Request::Event { .. }) => Answer::Key(" ".into()),
                Halt::Waiting(Request::More | Request::Delay(_)) => Answer::Done,
                Halt::Waiting(_) => Answer::Cancelled,
                Halt::Moved(_) => continue,
                Halt::Finished if self.vm.recover() => continue,
                halt => panic!("the story stopped: {halt:?}"),
            };
            self.vm.answer(answer).expect("an open prompt");
        }
    }
}
