//! Random play of `model.t`, beside a model that takes a deep copy whenever it must remember.

use std::collections::{BTreeSet, HashMap};
use std::fmt::Write;

use clew_vm::console::Answer;
use clew_vm::{Options, PromptId};
use fastrand::Rng;

use crate::game::{Disk, Game, build, repository};

const ORDINARY: usize = 0;
const TRANSIENT: usize = 1;
const NO_ROLLBACK: usize = 2;
const PERSISTENT: usize = 3;

#[derive(Clone, Copy, Default)]
enum Held {
    #[default]
    Nothing,
    Number(u32),
    Text(u32),
    Cell(usize),
}

#[derive(Clone, Default)]
struct Object {
    props: [Held; 3],
    snapshots: Vec<[Held; 3]>,
}

/// The objects of one kind, with the cells that only they hold.
#[derive(Clone, Default)]
struct Group {
    objects: [Object; 2],
    cells: Vec<Vec<u32>>,
    /// A thread counts these. They are used in the ordinary group.
    ticks: u32,
}

#[derive(Clone, Default)]
struct Model {
    groups: [Group; 4],
    savepoints: Vec<Group>,
    /// The number of the latest line, which the story keeps in a local variable.
    line: u32,
}

impl Model {
    fn take_from(&mut self, other: &Model, groups: &[usize]) {
        for &group in groups {
            self.groups[group] = other.groups[group].clone();
        }
    }

    /// What a rollback and a slot have in common.
    fn resume_at(&mut self, other: &Model) {
        self.take_from(other, &[ORDINARY, TRANSIENT]);
        (self.savepoints, self.line) = (other.savepoints.clone(), other.line);
    }

    fn describe(&self) -> String {
        let mut text = format!("{} {}", self.line, self.groups[ORDINARY].ticks);
        for group in &self.groups {
            let show = |held: Held| match held {
                Held::Nothing => "-".into(),
                Held::Number(number) => number.to_string(),
                Held::Text(number) => format!("text{number}"),
                Held::Cell(cell) => {
                    let numbers: Vec<_> = group.cells[cell].iter().map(u32::to_string).collect();
                    format!("({})", numbers.join("."))
                }
            };
            for object in &group.objects {
                write!(text, " /{}", object.snapshots.len()).unwrap();
                let saved = object.snapshots.last().copied().unwrap_or_default();
                for (now, saved) in object.props.into_iter().zip(saved) {
                    write!(text, " {},{}", show(now), show(saved)).unwrap();
                }
            }
        }
        text
    }

    /// Makes a few random changes, and gives the words that ask the story for the same.
    fn change(&mut self, random: &mut Rng, in_trial: bool) -> String {
        let words = (0..random.usize(1..5)).map(|_| match random.u8(0..20) {
            0 => "collect".into(),
            1 => "litter".into(),
            2 => {
                self.groups[ORDINARY].ticks += 1;
                "tick".into()
            }
            3 | 4 if !in_trial => {
                self.savepoints.push(self.groups[ORDINARY].clone());
                "mark".into()
            }
            5 | 6 => {
                let mut trial = self.clone();
                let words = trial.change(random, true);
                if random.bool() {
                    return format!("try-all {words} end");
                }
                self.take_from(&trial, &[NO_ROLLBACK]);
                format!("try {words} end")
            }
            _ => self.write(random),
        });
        words.collect::<Vec<String>>().join(" ")
    }

    fn write(&mut self, random: &mut Rng) -> String {
        let kind = random.usize(0..6).saturating_sub(2);
        let (index, prop, number) = (random.usize(0..2), random.usize(0..3), random.u32(0..5));
        let Group { objects, cells, .. } = &mut self.groups[kind];
        let (other, other_prop) = (random.usize(0..2), random.usize(0..3));
        let aliased = objects[other].props[other_prop];
        let Object { props, snapshots } = &mut objects[index];
        let place = format!("{kind} {index} {prop}");
        match random.u8(0..13) {
            0 => {
                props[prop] = Held::Text(number);
                format!("text {place} {number}")
            }
            // A cell is an ordinary object even where a transient one holds it.
            1..=3 if kind != TRANSIENT => {
                props[prop] = Held::Cell(cells.len());
                cells.push(Vec::new());
                format!("cell {place} {number}")
            }
            4 => {
                props[prop] = aliased;
                format!("alias {place} {other} {other_prop}")
            }
            5..=8 => {
                if let Held::Cell(cell) = props[prop] {
                    cells[cell].push(number);
                }
                format!("add {place} {number}")
            }
            9 => {
                snapshots.push(*props);
                format!("push {place}")
            }
            10 if random.bool() => {
                *props = snapshots.pop().unwrap_or(*props);
                format!("pop {place}")
            }
            10 => {
                snapshots.pop();
                format!("drop {place}")
            }
            _ => {
                props[prop] = Held::Number(number);
                format!("set {place} {number}")
            }
        }
    }
}

struct Play<'a> {
    image: &'a [u8],
    options: Options,
    game: Game,
    model: Model,
    /// By the number of the line that led there, each with the number of its parent.
    prompts: HashMap<u32, (Option<u32>, Model)>,
    saved_game: Option<Model>,
    /// With the lines whose prompts it has.
    slot: Option<(Vec<u8>, Model, BTreeSet<u32>)>,
    /// The lines whose prompts the history must have.
    reachable_lines: BTreeSet<u32>,
    /// Whether each new process finds some of the stored history missing or damaged.
    damages_storage: bool,
    /// Every step so far, to show with a failure.
    steps: Vec<String>,
    seed: u64,
    random: Rng,
}

impl Play<'_> {
    fn step(&mut self) {
        match self.random.u8(0..30) {
            0..=2 => self.go_back(),
            3 => {
                self.steps.push("/redo".into());
                if self.game.vm.redo(self.random.usize(1..4)).is_ok() {
                    self.arrive();
                }
            }
            4 | 5 => {
                let ids: Vec<_> = self.game.vm.prompts().map(|prompt| prompt.id).collect();
                let id = self.random.choice(ids).unwrap();
                self.steps.push(format!("/goto {id}"));
                self.game
                    .vm
                    .go_to(id)
                    .unwrap_or_else(|error| panic!("{error}: {:#?}", self.steps));
                self.arrive();
            }
            6 => {
                self.steps.push("/save".into());
                let file = self.game.vm.save_slot(None).unwrap();
                self.slot = Some((file, self.model.clone(), self.reachable_lines.clone()));
            }
            7 | 8 => self.load_slot(),
            9 | 14 => self.continue_in_new_process(),
            10..=13 => self.repeat_line(),
            _ => self.enter_line(self.steps.len() as u32 + 1),
        }
        self.game.autosave();
        let lines = self
            .game
            .vm
            .prompts()
            .map(|prompt| line_number(prompt.answer));
        let mut lines = Vec::from_iter(lines);
        lines.sort();
        // A line that restores a game is never taken for an earlier one, and so can occur twice.
        lines.dedup();
        assert_eq!(
            lines,
            Vec::from_iter(self.reachable_lines.clone()),
            "{:#?}",
            self.steps
        );
    }

    /// Each prompt's id, parent, next prompt and line.
    fn list_prompts(&self) -> Vec<(PromptId, Option<PromptId>, Option<PromptId>, u32)> {
        let prompts = self.game.vm.prompts();
        Vec::from_iter(prompts.map(|it| (it.id, it.parent, it.next, line_number(it.answer))))
    }

    fn continue_in_new_process(&mut self) {
        let expected = self.list_prompts();
        self.start_new_process();
        let mut journal = self.game.disk().journal.clone();
        if self.damages_storage {
            let segments = &mut self.game.disk().storage.segments;
            segments.retain(|_, _| self.random.bool());
            let offset = self.random.usize(11..journal.len());
            journal[offset] ^= 1;
        }
        self.game.load(&journal);
        assert_eq!(self.list_prompts(), expected, "{:#?}", self.steps);
    }

    /// Goes to every prompt in a random order, and checks its state by playing a turn there.
    fn visit_every_prompt(&mut self) {
        self.continue_in_new_process();
        let mut prompts = self.list_prompts();
        self.random.shuffle(&mut prompts);
        for (id, .., line) in prompts {
            self.steps.push(format!("/goto {id}"));
            self.game.vm.go_to(id).unwrap();
            self.arrive();
            assert_eq!(self.model.line, line);
            self.enter_line(self.steps.len() as u32 + 1);
        }
    }

    fn go_back(&mut self) {
        let count = self.random.usize(1..6);
        self.steps.push(format!("/undo {count}"));
        let path = std::iter::successors(Some(self.model.line), |line| self.prompts[line].0);
        let path: Vec<_> = path.take(count + 1).collect();
        let steps = self.game.vm.undo(count).unwrap_or(0);
        assert_eq!(steps, path.len() - 1, "{:#?}", self.steps);
        if steps > 0 {
            self.arrive();
        }
        assert_eq!(self.model.line, path[steps], "{:#?}", self.steps);
    }

    fn arrive(&mut self) {
        self.game.run();
        let line = line_number(self.game.vm.latest_prompt().unwrap().answer);
        self.model.resume_at(&self.prompts[&line].1);
    }

    fn start_new_process(&mut self) {
        self.steps.push("new process".into());
        self.game = Game::new(self.image, self.game.disk().clone(), &self.options);
    }

    fn load_slot(&mut self) {
        let Some((file, saved, lines)) = self.slot.clone() else {
            return;
        };
        if self.random.bool() {
            self.start_new_process();
            self.reachable_lines.clear();
        }
        self.reachable_lines.extend(lines);
        self.steps.push("/restore".into());
        self.game.load(&file);
        self.model.resume_at(&saved);
        self.model.take_from(&saved, &[NO_ROLLBACK]);
    }

    /// Enters again the line that `/redo` would follow, which must lead to the same prompt.
    fn repeat_line(&mut self) {
        let vm = &self.game.vm;
        let Some(next) = vm
            .latest_prompt()
            .unwrap()
            .next
            .and_then(|id| vm.prompt(id))
        else {
            return;
        };
        // These depend on what is outside the story.
        let varies = |line: &str| line.ends_with("restore") || line.ends_with("undo");
        if matches!(next.answer, Some(Answer::Line(line)) if !varies(line)) {
            let id = next.id;
            self.enter_line(line_number(next.answer));
            assert_eq!(self.game.vm.latest_prompt().unwrap().id, id);
        }
    }

    /// The number decides what the line says.
    fn enter_line(&mut self, number: u32) {
        let (before, mut random) = (
            self.model.clone(),
            Rng::with_seed(self.seed << 16 | u64::from(number)),
        );
        self.model.line = number;
        let changes = self.model.change(&mut random, false);
        let last = match random.u8(0..24) {
            // The story's undo needs the segments that have its savepoints.
            0..=3 if !self.damages_storage => "undo",
            4 | 5 => "save",
            // A replay of a restored game has the saving turn's stack, which the model does not.
            6 | 7 if !self.damages_storage => "restore",
            8 => "restart",
            9 => "fail",
            _ => "",
        };
        let line = format!("{number} {changes} {last}");
        let printed = self.game.enter(&line);
        self.steps.push(line);

        let (model, mut said) = (&mut self.model, "");
        match last {
            "undo" => {
                said = "stuck ";
                if let Some(group) = model.savepoints.pop() {
                    (model.groups[ORDINARY], said) = (group, "undone ");
                }
            }
            "save" => self.saved_game = Some(model.clone()),
            "fail" | "restore" if last == "fail" || self.saved_game.is_none() => {
                assert!(
                    printed.contains("failed:") && self.game.vm.recover(),
                    "{printed}"
                );
                self.game.run();
                return model.resume_at(&before);
            }
            "restore" | "restart" => {
                let saved = self.saved_game.clone().filter(|_| last == "restore");
                model.take_from(&saved.unwrap_or_default(), &[ORDINARY, NO_ROLLBACK]);
                model.savepoints.clear();
            }
            _ => {}
        }
        let expected = format!("{} | {said}{}", before.describe(), model.describe());
        assert_eq!(printed, expected, "{:#?}", self.steps);
        self.reachable_lines.insert(number);
        self.prompts
            .insert(number, (Some(before.line), model.clone()));
    }
}

fn line_number(answer: Option<&Answer>) -> u32 {
    match answer {
        Some(Answer::Line(line)) => line.split(' ').next().unwrap().parse().unwrap(),
        _ => 0,
    }
}

fn play_at_random(options: &Options, damages_storage: bool, seeds: std::ops::Range<u64>) {
    let image = build(&repository("tests/state/model.t"));
    let mut persistent_cells = 0;
    for seed in seeds {
        let mut play = Play {
            image: &image,
            options: options.clone(),
            game: Game::new(&image, Disk::default(), options),
            model: Model::default(),
            prompts: [(0, (None, Model::default()))].into(),
            saved_game: None,
            slot: None,
            reachable_lines: [0].into(),
            damages_storage,
            steps: vec![format!("seed {seed}")],
            seed,
            random: Rng::with_seed(seed),
        };
        play.game.run();
        play.game.autosave();
        (0..120).for_each(|_| play.step());
        play.visit_every_prompt();
        persistent_cells += play.model.groups[PERSISTENT].cells.len();
    }
    assert!(persistent_cells > 0);
}

fn rounds() -> u64 {
    std::env::var("CLEW_TEST_ROUNDS").map_or(8, |rounds| rounds.parse().unwrap())
}

#[test]
fn random_play_matches_deep_copies() {
    play_at_random(&Options::default(), false, 0..rounds());
}

#[test]
fn and_with_a_tiny_history_budget() {
    let options = Options {
        history_budget: 20_000,
        ..Options::default()
    };
    play_at_random(&options, false, 1000..1000 + rounds());
}

#[test]
fn and_with_a_collection_at_every_chance() {
    let options = Options {
        collect_always: true,
        ..Options::default()
    };
    play_at_random(&options, false, 2000..2000 + rounds() / 4);
}

#[test]
fn random_play_matches_model_with_damaged_storage() {
    play_at_random(&Options::default(), true, 3000..3000 + rounds());
}
