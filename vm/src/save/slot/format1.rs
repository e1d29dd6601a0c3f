//! Building an index for a slot or an autosave of format 1, which has the whole log but only its
//! latest prompts.

use std::collections::BTreeMap;

use rustc_hash::FxHashMap;
use xxhash_rust::xxh3::xxh3_64_with_seed;

use super::index_decoder::{LogTable, StoredHistory};
use super::segment_decoder::get_numbered;
use crate::console::Answer;
use crate::history::{Digest, Edge, Event, Location, Log, Node, PromptId};
use crate::inspect::EVAL_COMMAND;
use crate::machine::Vm;
use crate::save::container::{File, SaveError};
use crate::save::reader::contents_without_values;
use crate::save::schema::history::Format1Index;
use crate::save::schema::log::decode_turn;

/// Format 1 keeps this many line prompts, or this many of any kind. A file with fewer starts where
/// its game's history did.
const MAX_LINE_PROMPTS: usize = 101;
const MAX_PROMPTS: usize = 1000;

pub fn decode_format1(
    vm: &mut Vm,
    file: &File,
    mut log_table: LogTable,
) -> Result<StoredHistory, SaveError> {
    let mut history = StoredHistory {
        bodies: file.decompress_bodies()?,
        has_current_state: true,
        ..StoredHistory::default()
    };
    let (mut logs, mut prompts, mut current) = (vec![Log::default()], BTreeMap::new(), 0);
    for body in &history.bodies {
        let record: Format1Index = contents_without_values(body)?;
        for (earlier, turn) in record.log {
            let turn = turn.upgrade(&mut vm.history.attachments);
            logs.push(log_table.extend_log(get_numbered(&logs, earlier)?, turn));
        }
        prompts.extend(record.prompts.into_iter().map(|prompt| (prompt.id, prompt)));
        (current, history.rollback_disabled) = (record.current, record.rollback_disabled);
    }
    let line_count = prompts
        .values()
        .filter(|prompt| prompt.machine.request.is_line())
        .count();
    let is_truncated = line_count >= MAX_LINE_PROMPTS || prompts.len() >= MAX_PROMPTS;

    let (mut new_ids, mut format1_ids) = (FxHashMap::default(), FxHashMap::default());
    for (format1_id, prompt) in prompts {
        let log = get_numbered(&logs, prompt.log)?;
        let mut parent = prompt
            .parent
            .and_then(|parent| new_ids.get(&parent).copied());
        if is_truncated && new_ids.is_empty() && prompt.edge.answer.is_some() {
            parent = add_logged_prompts(&mut history, &log, prompt.fixed)?;
        }
        let console = &prompt.machine.globals.console;
        let digest = Digest::describe_console(console, prompt.machine.request.is_line());
        history
            .format1_results
            .insert(log.get_hash(), (digest, console.turn().clone()));
        let edge = Edge {
            answer: prompt.edge.answer,
            data: None,
            choice: prompt.edge.choice,
        };
        let (id, node) = add_prompt(&mut history, parent, edge, log);
        (node.turn, node.fixed, node.location) = (prompt.turn, prompt.fixed, Location::Open);
        node.is_line = prompt.machine.request.is_line();
        format1_ids.insert(node.key, format1_id.into());
        new_ids.insert(format1_id, id);
    }
    history.current = new_ids.get(&current).copied().unwrap_or_default();
    history.format1_ids = Some(format1_ids);
    Ok(history)
}

/// Adds the prompts that precede the one at the end of `log`, and returns the last of them.
fn add_logged_prompts(
    history: &mut StoredHistory,
    log: &Log,
    fixed: bool,
) -> Result<Option<PromptId>, SaveError> {
    let mut prefixes = Vec::from_iter(log.iter_prefixes());
    let (mut latest, mut turn_count) = (None, 0);
    while let Some(prefix) = prefixes.pop() {
        let answer = match decode_turn(prefix.get_last_turn(), None)?
            .events
            .into_iter()
            .next()
        {
            Some(Event::Answer(answer)) => Some(answer),
            Some(Event::Evaluated(source)) => Some(Answer::Line(format!("{EVAL_COMMAND}{source}"))),
            _ => None,
        };
        if let Some(node) = latest.and_then(|id| history.prompts.get_mut(&id)) {
            match answer {
                Some(Answer::Line(_)) => (node.is_line, turn_count) = (true, turn_count + 1),
                Some(Answer::Key(_) | Answer::Link(_)) => {}
                // After a timeout, the story waits at the same prompt.
                _ => {
                    node.log = prefix.clone();
                    continue;
                }
            }
        }
        if !prefixes.is_empty() {
            let edge = Edge {
                answer,
                ..Edge::default()
            };
            let (id, node) = add_prompt(history, latest, edge, prefix.clone());
            (node.turn, node.fixed, latest) = (turn_count, fixed, Some(id));
        }
    }
    Ok(latest)
}

/// The key depends only on the path, so that the files of one game merge into one tree.
fn add_prompt(
    history: &mut StoredHistory,
    parent: Option<PromptId>,
    edge: Edge,
    log: Log,
) -> (PromptId, &mut Node) {
    let parent_key = parent.map_or(0, |parent| history.prompts[&parent].key);
    let node = Node {
        key: xxh3_64_with_seed(&log.get_hash().to_le_bytes(), parent_key),
        parent,
        children: Vec::new(),
        next: None,
        fixed: false,
        is_line: false,
        turn: 0,
        edge,
        log,
        location: Location::Nowhere,
        resident: None,
    };
    let id = history.prompts.len() as PromptId + 1;
    (id, history.prompts.entry(id).or_insert(Box::new(node)))
}
