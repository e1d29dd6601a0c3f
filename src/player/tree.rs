//! Draws the history as a tree that fits a screen or two, however long it is.

use std::collections::VecDeque;

use clew_vm::console::Answer;
use clew_vm::{PromptId, PromptSummary};

use super::notes::{counted, shortened};

/// How many steps around the focus are shown, and how many ends of branches.
const NEIGHBOURS: usize = 16;
const TIPS: usize = 6;

/// Deeper branches are not indented any further.
const DEEPEST: usize = 12;

pub struct Step {
    id: PromptId,
    parent: Option<PromptId>,
    /// The child that continues this step's own line.
    next: Option<PromptId>,
    label: String,
}

impl From<PromptSummary<'_>> for Step {
    fn from(prompt: PromptSummary<'_>) -> Self {
        let label = match prompt.answer.map(|answer| (answer, answer.to_event())) {
            None => "(start)".to_owned(),
            Some((Answer::Line(line), _)) if !line.trim().is_empty() => shortened(line, 32),
            Some((Answer::Line(_), _) | (_, None)) => "(empty line)".to_owned(),
            Some((_, Some((kind, text)))) => {
                format!("({})", shortened(&format!("{kind} {text}"), 30))
            }
        };
        Self {
            id: prompt.id,
            parent: prompt.parent,
            next: prompt.next,
            label,
        }
    }
}

/// Steps by their index. A parent comes before its children.
struct Tree {
    parents: Vec<Option<usize>>,
    children: Vec<Vec<usize>>,
}

/// Gives the rows, and whether they show every step. `steps` are in order of id.
pub fn draw(steps: &[Step], here: PromptId, focus: Option<PromptId>) -> (Vec<String>, bool) {
    let index = |id| steps.binary_search_by_key(&id, |step| step.id).ok();
    let mut tree = Tree {
        parents: steps.iter().map(|step| index(step.parent?)).collect(),
        children: vec![Vec::new(); steps.len()],
    };
    for (child, parent) in tree.parents.iter().enumerate() {
        parent
            .iter()
            .for_each(|&parent| tree.children[parent].push(child));
    }
    let mut shown = vec![focus.is_none(); steps.len()];
    if let Some(focus) = focus.and_then(index) {
        tree.mark_landmarks(focus, &mut shown);
        index(here).iter().for_each(|&here| shown[here] = true);
    }
    tree.prune(&mut shown);

    let width = steps.last().map_or(0, |step| step.id.to_string().len());
    let mut rows = Vec::new();
    let roots = (0..steps.len()).filter(|&step| tree.parents[step].is_none() && shown[step]);
    let mut pending: Vec<_> = roots.rev().map(|root| (root, 0, false)).collect();
    while let Some((mut at, depth, mut forks_off)) = pending.pop() {
        let mut add_row = |number: &str, text: &str| {
            let mut lines = vec!["│ "; DEEPEST.min(depth)];
            if let (true, Some(last)) = (std::mem::take(&mut forks_off), lines.last_mut()) {
                *last = "├ ";
            }
            rows.push(format!("{number:>width$}  {}{text}", lines.concat()));
        };
        if tree.parents[at].is_none() && at > 0 {
            add_row("", "── another game ──");
        }
        let mut skipped = 0;
        while !shown[at] {
            (at, skipped) = (tree.children[at][0], skipped + 1);
        }
        if skipped > 0 {
            add_row("", &format!("… {skipped} more"));
        }
        let step = &steps[at];
        let mark = if step.id == here {
            "  ← you are here"
        } else {
            ""
        };
        add_row(&step.id.to_string(), &format!("{}{mark}", step.label));

        let children = &tree.children[at];
        let trunk = children
            .iter()
            .find(|&&child| Some(steps[child].id) == step.next);
        let trunk = trunk.or(children.last());
        pending.extend(trunk.map(|&child| (child, depth, false)));
        let branches = children.iter().rev().filter(|&child| Some(child) != trunk);
        pending.extend(branches.map(|&child| (child, depth + 1, true)));
    }
    let hidden = shown.iter().filter(|&&shown| !shown).count();
    if hidden > 0 {
        rows.push(format!(
            "{:width$}  ({} not shown)",
            "",
            counted(hidden, "command")
        ));
    }
    (rows, hidden == 0)
}

impl Tree {
    /// Marks the steps nearest to `focus`, and the ends of the newest branches.
    fn mark_landmarks(&self, focus: usize, shown: &mut [bool]) {
        let mut queue = VecDeque::from([focus]);
        for _ in 0..NEIGHBOURS {
            let Some(step) = queue.pop_front() else { break };
            shown[step] = true;
            let around = self.parents[step]
                .iter()
                .chain(self.children[step].iter().rev());
            queue.extend(around.filter(|&&other| !shown[other]));
        }
        let tips = (0..shown.len())
            .rev()
            .filter(|&step| self.children[step].is_empty());
        tips.take(TIPS).for_each(|tip| shown[tip] = true);
    }

    /// Drops the branches that show nothing, and shows the roots and forks of those that remain.
    fn prune(&mut self, shown: &mut [bool]) {
        let mut leads_somewhere = shown.to_vec();
        for step in (0..shown.len()).rev() {
            self.children[step].retain(|&child| leads_somewhere[child]);
            let branches = self.children[step].len();
            leads_somewhere[step] |= branches > 0;
            shown[step] |= branches > usize::from(self.parents[step].is_some());
        }
        // A gap of one step would take as much room as the step.
        for step in 0..shown.len() {
            if let (Some(parent), [child]) = (self.parents[step], &self.children[step][..]) {
                shown[step] |= shown[parent] && shown[*child];
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn steps(count: PromptId, parent: fn(PromptId) -> PromptId) -> Vec<Step> {
        let step = |id| Step {
            id,
            parent: (id > 1).then(|| parent(id)),
            next: None,
            label: format!("c{id}"),
        };
        (1..=count).map(step).collect()
    }

    #[test]
    fn a_branch_hangs_from_its_fork() {
        let (rows, complete) = draw(&steps(5, |id| if id == 5 { 2 } else { id - 1 }), 5, Some(5));
        assert_eq!(
            rows,
            [
                "1  c1",
                "2  c2",
                "3  ├ c3",
                "4  │ c4",
                "5  c5  ← you are here"
            ]
        );
        assert!(complete);
    }

    #[test]
    fn any_shape_stays_short() {
        for parent in [|id| id - 1, |_| 1, |id| id / 2, |id| id - 1 - id % 2] {
            let steps = steps(20_000, parent);
            assert!(draw(&steps, 9000, Some(9000)).0.len() < 60);
            assert_eq!(draw(&steps, 9000, None).0.len(), steps.len());
        }
    }
}
