//! One thing that a script does, with what a rule may need to know around it.

use std::ops::Range;
use std::path::{Path, PathBuf};

use super::{Surroundings, paths};
use crate::syntax::{Invocation, Script};

/// How far back a rule looks, so that the time for a long script grows in step with its length.
const MAX_LOOKBACK: usize = 64;
/// A longer path is beyond what any system opens, and would make a chain of `cd` slow to follow.
const MAX_FOLDER_BYTES: usize = 4096;

#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub call: &'a Invocation,
    pub script: &'a Script,
    /// How many of the script's invocations come before it.
    pub position: usize,
    /// Where the last `cd` before it leads.
    pub folder: &'a Path,
    pub at: &'a Surroundings,
    /// How many programs in other languages lie between it and the line that was typed.
    pub depth: usize,
    walk: &'a Walk<'a>,
}

impl<'a> Step<'a> {
    fn nearest(self, range: &Range<usize>) -> impl Iterator<Item = &'a Invocation> + use<'a> {
        range.clone().rev().take(MAX_LOOKBACK).filter_map(move |at| self.script.invocations.get(at))
    }

    /// The invocations before it in its pipeline, the nearest first.
    pub fn upstream(self) -> impl Iterator<Item = &'a Invocation> {
        self.nearest(&self.call.upstream)
    }

    /// Those, and the ones whose output is substituted into it.
    pub fn feeders(self) -> impl Iterator<Item = &'a Invocation> {
        self.upstream().chain(self.nearest(&self.call.substituted))
    }

    pub fn earlier(self) -> impl Iterator<Item = &'a Invocation> {
        self.nearest(&(0..self.position))
    }

    /// Another command in its place.
    pub fn with<'b>(self, call: &'b Invocation) -> Step<'b>
    where
        'a: 'b,
    {
        Step { call, ..self }
    }

    pub fn resolve(self, path: &str) -> PathBuf {
        paths::resolve(path, self.folder, self.at)
    }

    /// The same, for a path that was written at another place in the script.
    pub fn resolve_at(self, position: usize, path: &str) -> PathBuf {
        paths::resolve(path, self.walk.folder(position), self.at)
    }
}

/// The way of a script through folders.
pub struct Walk<'a> {
    script: &'a Script,
    at: &'a Surroundings,
    depth: usize,
    /// Each `cd`, by its position, with the folder that it leads to.
    moves: Vec<(usize, PathBuf)>,
}

impl<'a> Walk<'a> {
    pub fn new(script: &'a Script, at: &'a Surroundings, depth: usize) -> Self {
        let mut walk = Self { script, at, depth, moves: Vec::new() };
        for (position, call) in script.invocations.iter().enumerate() {
            if call.is_among("cd pushd") {
                let to = call.operands().next().unwrap_or("~");
                let to = paths::resolve(to, walk.folder(position), at);
                walk.moves
                    .extend((to.as_os_str().len() <= MAX_FOLDER_BYTES).then_some((position, to)));
            }
        }
        walk
    }

    fn folder(&self, position: usize) -> &Path {
        let before = &self.moves[..self.moves.partition_point(|(at, _)| *at < position)];
        before.last().map_or(&self.at.working_dir, |(_, folder)| folder)
    }

    pub fn step<'b>(&'b self, position: usize, call: &'b Invocation) -> Step<'b> {
        let Self { script, at, depth, .. } = *self;
        Step { call, script, position, folder: self.folder(position), at, depth, walk: self }
    }

    pub fn steps(&self) -> impl Iterator<Item = Step<'_>> {
        self.script.invocations.iter().enumerate().map(|(position, call)| self.step(position, call))
    }
}
