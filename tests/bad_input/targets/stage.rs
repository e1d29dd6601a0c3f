//! Plays a story under tight limits, looking at all that a player would be shown.

use std::cell::RefCell;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, Once, Weak};
use std::thread;
use std::time::{Duration, Instant};

use clew_image::Image;
use clew_vm::console::{Answer, Area, Request};
use clew_vm::{Halt, Options, Story, Vm};

use super::host::World;

pub struct Stage {
    pub vm: Vm,
    /// `None` once the story has ended or failed.
    pub request: Option<Request>,
}

impl Stage {
    /// Nothing runs until `run` is called.
    pub fn new(bytes: &[u8], world: World) -> Option<Stage> {
        let image = Image::read(bytes).ok()?;
        let options = Options {
            story: Story::identify(bytes, &image, "story"),
            memory_limit: 32 << 20,
            history_budget: 8 << 20,
            step_limit: Some(10_000),
            ..Options::default()
        };
        let vm = Vm::new(image, Box::new(world), options).ok()?;
        Some(Stage { vm, request: None })
    }

    pub fn world(&mut self) -> &mut World {
        self.vm.host_mut().unwrap()
    }

    pub fn run(&mut self) {
        interrupt_if_slow(&self.vm);
        self.request = None;
        for _ in 0..10 {
            match self.vm.run() {
                Halt::Waiting(request) => self.request = Some(request),
                Halt::Moved(_) => continue,
                Halt::Finished => {}
                Halt::Failed(failure) => drop(failure.to_string()),
            }
            break;
        }
        self.show();
    }

    fn show(&mut self) {
        let console = self.vm.console().clone();
        console.turn().replay(self.world());
        clew_vm::console::Screen::flush(self.world());
        let (left, right) = console.status_line().halves();
        let mut rows = vec![left, right, console.place()];
        let arrangement = console.banners().arrange(Area::new(40, 20));
        for (id, banner) in console.banners().iter() {
            let area = arrangement.area(id);
            let visible = banner.visible_rows(area.width, area.height);
            rows.extend(visible.iter().map(|row| row.text()));
        }
        assert!(!rows.concat().contains(char::is_control), "{rows:?}");
    }

    /// Gives whatever answer is asked for, or takes back the turn that failed.
    pub fn enter(&mut self, line: &str) {
        let answer = match &self.request {
            Some(Request::Line | Request::TimedLine { .. }) => Answer::Line(line.into()),
            Some(Request::Key | Request::Event { .. }) => Answer::Key("k".into()),
            Some(Request::Dialog(_)) => Answer::Button(1),
            Some(Request::File(_)) => Answer::File("game".into()),
            Some(Request::More | Request::Delay(_)) => Answer::Done,
            None if self.vm.recover() => return self.run(),
            None => return,
        };
        if self.vm.answer(answer).is_ok() {
            self.run();
        }
    }

    /// Goes back and forth, and stores the game in each way.
    pub fn wander(&mut self) {
        if self.vm.undo(2).is_ok() {
            self.run();
            self.enter("back");
        }
        let _ = self.vm.autosave();
        if let Ok(slot) = self.vm.save_slot(None)
            && self.vm.load_slot(&slot).is_ok()
        {
            self.run();
            self.enter("again");
        }
    }
}

/// Presses Ctrl-C on a long turn, so that only work that ignores it shows as a hang.
pub fn interrupt_if_slow(vm: &Vm) {
    const PATIENCE: Duration = Duration::from_secs(2);
    static TURNS: Mutex<Vec<(Instant, Weak<AtomicBool>)>> = Mutex::new(Vec::new());
    static WATCHER: Once = Once::new();
    let watch = || {
        loop {
            thread::sleep(PATIENCE / 4);
            let turns = TURNS.lock().unwrap();
            let slow = turns.iter().filter(|(start, _)| start.elapsed() > PATIENCE);
            for flag in slow.filter_map(|(_, flag)| flag.upgrade()) {
                flag.store(true, Ordering::Relaxed);
            }
        }
    };
    WATCHER.call_once(|| drop(thread::spawn(watch)));
    let flag = Arc::downgrade(&vm.interrupt_flag());
    let mut turns = TURNS.lock().unwrap();
    turns.retain(|(_, other)| other.strong_count() > 0 && !other.ptr_eq(&flag));
    turns.push((Instant::now(), flag));
    vm.interrupt_flag().store(false, Ordering::Relaxed);
}

/// Types a line into a story that lasts from input to input, and then takes the turn back.
pub fn ask(story: &[u8], line: &str) {
    thread_local! {
        static RESIDENT: RefCell<Option<(u32, u64, Stage)>> = const { RefCell::new(None) };
    }
    let (address, resident) = (story.as_ptr() as u64, RESIDENT.take());
    // A new machine now and then keeps the history small.
    let resident = resident.filter(|&(uses, own, _)| uses < 200 && own == address);
    let (uses, _, mut stage) = resident.unwrap_or_else(|| {
        let mut stage = Stage::new(story, World::default()).unwrap();
        stage.run();
        (0, address, stage)
    });
    let first = stage.vm.latest_prompt().map(|prompt| prompt.id);
    *stage.world() = World::default();
    stage.enter(line);
    if first.is_some_and(|first| stage.vm.go_to(first).is_ok()) {
        stage.run();
        RESIDENT.set(Some((uses + 1, address, stage)));
    }
}
