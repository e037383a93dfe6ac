//! End-to-end tests: the real binary and real shells, against a scripted server on loopback.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod analyze;
mod ask;
mod capture;
mod check;
mod choices;
mod cmd;
mod command_line;
mod config;
mod durability;
mod explain;
mod file_chat;
mod fix;
mod hooks;
mod leaks;
mod markdown;
mod notebook;
mod preview;
mod private;
mod providers;
mod proxy;
mod real_model;
mod repl;
mod results;
mod sandbox;
mod sessions;
mod setup;
mod slash;
mod snapshots;
mod support;
mod sync;
mod tools;
mod trust;
mod undo;
mod widget;
mod wire;
