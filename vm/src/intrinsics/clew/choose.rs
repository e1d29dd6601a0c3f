//! `chooseFrom`: a numbered menu that knows what was chosen on other branches.

use std::fmt::Write;

use rustc_hash::FxHashSet;

use crate::console::{Answer, Request};
use crate::error::{Error, Result, Stop};
use crate::intrinsics::{Task, io};
use crate::list::List;
use crate::machine::{Resume, Step, Vm};
use crate::native::{Args, Native, native};
use crate::value::Value;

pub const FUNCTIONS: &[Native] = &[native("chooseFrom", 1, 1, choose_from)];

#[derive(Clone)]
pub struct Choose {
    pub(crate) labels: Vec<String>,
}

fn choose_from(vm: &mut Vm, _: Value, args: Args) -> Result<Value> {
    let labels: List = args.first(vm)?;
    let labels: Vec<_> = labels
        .iter()
        .map(|&label| Ok(vm.text_of(label)?.to_string()))
        .collect::<Result<_>>()?;
    Err(if labels.is_empty() {
        Error::BadArgumentValue.into()
    } else {
        Stop::begin(Choose { labels })
    })
}

impl Resume for Choose {
    fn resume(&mut self, vm: &mut Vm, _: Value) -> Result<Step> {
        let Answer::Line(line) = io::ask(vm, Request::Line)? else {
            return Ok(Step::Done(Value::NIL));
        };
        let line = line.trim().trim_end_matches('.');
        let by_label = || {
            self.labels
                .iter()
                .position(|label| label.trim_end_matches('.').to_lowercase() == line.to_lowercase())
        };
        let by_number = line
            .parse::<usize>()
            .ok()
            .and_then(|number| number.checked_sub(1))
            .filter(|&index| index < self.labels.len());
        let Some(index) = by_number.or_else(by_label) else {
            vm.globals.console.say(
                &format!("Type a number from 1 to {}.\n", self.labels.len()),
                vm.host.screen(),
            );
            vm.timeline.so_far.resumes = true;
            return Err(Stop::wait(Request::Line));
        };
        vm.timeline.so_far.edge.choice = Some(self.labels[index].clone());
        Ok(Step::Done(Value::count(index + 1)))
    }

    fn trace(&self, _: &mut dyn FnMut(Value)) {}
}

impl Vm {
    /// A menu is shown after its checkpoint is taken, because its marks change with each visit.
    pub(crate) fn show_menu(&mut self) {
        let Some(Task::Choose(Choose { labels })) = self.tasks.last().map(|running| &running.task)
        else {
            return;
        };
        let timeline = &self.timeline;
        let path: FxHashSet<_> = timeline.path_from(timeline.current).collect();
        let elsewhere = timeline.nodes.iter().filter(|(id, _)| !path.contains(id));
        let seen: FxHashSet<_> = elsewhere
            .filter_map(|(_, node)| node.edge.choice.as_ref())
            .chain(&timeline.dead_ends)
            .collect();
        let fixed = timeline.fixed_edge().and_then(|edge| edge.choice.as_ref());

        let mut menu = String::from("\n");
        for (number, label) in (1..).zip(labels) {
            let _ = match fixed {
                Some(chosen) if chosen == label => {
                    writeln!(menu, "<b>{number}. {label}</b> (chosen)")
                }
                Some(_) => writeln!(menu, "<font color=gray>{number}. {label}</font>"),
                None if seen.contains(label) => writeln!(menu, "{number}. {label} (seen)"),
                None => writeln!(menu, "{number}. {label}"),
            };
        }
        self.globals
            .console
            .say(&(menu + "&gt;"), self.host.screen());
    }
}
