//! A call whose words have been expanded, and so are names of files that need not be UTF-8.

use std::ffi::{OsStr, OsString};
use std::ops::Deref;
use std::os::unix::ffi::OsStrExt;

use crate::programs::{Argument, Call, Kind, Role};

pub struct Expanded<'a> {
    call: Call,
    pub words: &'a [OsString],
}

impl Deref for Expanded<'_> {
    type Target = Call;

    fn deref(&self) -> &Call {
        &self.call
    }
}

impl<'a> Expanded<'a> {
    pub fn read(words: &'a [OsString]) -> Self {
        let texts = words.iter().map(|word| word.to_string_lossy().into_owned());
        Self { call: Call::read(texts.collect()), words }
    }

    pub fn bytes(&self, argument: &Argument) -> &'a OsStr {
        OsStr::from_bytes(
            self.words[argument.word].as_bytes().get(argument.start..).unwrap_or_default(),
        )
    }

    pub fn files(&self, roles: &[Role]) -> Vec<&'a OsStr> {
        self.in_roles(roles).map(|argument| self.bytes(argument)).collect()
    }

    pub fn all_operands(&self) -> Vec<&'a OsStr> {
        self.of_kind(Kind::Operand).map(|operand| self.bytes(operand)).collect()
    }

    pub fn value(&self, names: &str) -> Option<&'a OsStr> {
        self.values(names).last().map(|value| self.bytes(value))
    }
}
