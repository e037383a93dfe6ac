//! End-to-end tests: the real binary and real shells, against a scripted server on loopback.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod analyze;
mod ask;
mod capture;
mod check;
mod cmd;
mod command_line;
mod config;
mod durability;
mod explain;
mod file_chat;
mod fix;
mod hooks;
mod notebook;
mod preview;
mod proxy;
mod real_model;
mod sandbox;
mod support;
mod tools;
mod trust;
mod undo;
mod widget;
