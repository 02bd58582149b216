//! Undo and redo. Every change adds or removes one example, and each is the other's inverse.

use crate::knowledge::{self, KnowledgeBase, Removed, Setup};

/// How many changes can be undone.
const DEPTH: usize = 200;

/// What takes a change back, or makes it again.
pub enum Action {
    Remove(i64),
    Restore(i64, Box<Removed>),
}

#[derive(Clone, Copy, serde::Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Direction {
    Undo,
    Redo,
}

/// The changes since the server started, each with its description, such as "teaching Heather".
#[derive(Default)]
pub struct History([Vec<(String, Action)>; 2]);

impl History {
    /// Notes a change that `undo` takes back.
    pub fn record(&mut self, change: String, undo: Action) {
        let [done, undone] = &mut self.0;
        undone.clear();
        done.push((change, undo));
        done.drain(..done.len().saturating_sub(DEPTH));
    }

    /// The change that a step would undo, and the one that it would redo.
    pub fn next(&self) -> [Option<String>; 2] {
        self.0.each_ref().map(|stack| stack.last().map(|entry| entry.0.clone()))
    }

    /// Takes a step, if there is one, and returns the change's description. A step that fails can be tried again.
    pub fn step(&mut self, to: Direction, base: &KnowledgeBase, setup: &Setup) -> knowledge::Result<Option<String>> {
        let from = to as usize;
        let Some((change, action)) = self.0[from].last() else { return Ok(None) };
        let inverse = match action {
            Action::Restore(id, removed) => base.restore(removed, setup).map(|()| Some(Action::Remove(*id)))?,
            &Action::Remove(id) => match base.remove(id, setup) {
                // Another command has removed it, which must not block the steps behind it.
                Err(knowledge::Error::NoSuchExample(_)) => None,
                removed => Some(Action::Restore(id, Box::new(removed?))),
            },
        };
        let change = change.clone();
        self.0[from].pop();
        self.0[1 - from].extend(inverse.map(|inverse| (change.clone(), inverse)));
        Ok(Some(change))
    }
}
