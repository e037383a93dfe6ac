//! End-to-end tests: the real binary and real shells, against a scripted server on loopback.
#![allow(clippy::unwrap_used, reason = "a panic is how a test fails")]

mod ask;
mod cmd;
mod command_line;
mod config;
mod durability;
mod file_chat;
mod hooks;
mod real_model;
mod sandbox;
mod support;
mod tools;
mod trust;
mod widget;
