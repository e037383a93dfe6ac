//! Text of any length, in blocks of whole lines. Where they are cut depends on the text alone.

use std::io::{self, Read};

use memchr::memrchr;

const BLOCK: usize = 256 << 10;

pub struct Blocks<R> {
    source: R,
    rest: Vec<u8>,
    /// It comes after what was read before it.
    failure: Option<io::Error>,
}

impl<R: Read> Blocks<R> {
    pub fn new(source: R) -> Self {
        Self { source, rest: Vec::new(), failure: None }
    }
}

impl<R: Read> Iterator for Blocks<R> {
    type Item = io::Result<Vec<u8>>;

    fn next(&mut self) -> Option<Self::Item> {
        if let Some(error) = self.failure.take() {
            return Some(Err(error));
        }
        let mut block = Vec::with_capacity(BLOCK);
        block.append(&mut self.rest);
        let room = (BLOCK - block.len()) as u64;
        if let Err(error) = self.source.by_ref().take(room).read_to_end(&mut block) {
            self.failure = Some(error);
            return Some(Ok(block));
        }
        if block.len() == BLOCK {
            // A line that is longer than a block is cut between words, or else between characters.
            let last = |byte| memrchr(byte, &block[..BLOCK - 1]).map(|at| at + 1);
            let character =
                || block.iter().rposition(|byte| byte & 0xc0 != 0x80).filter(|at| *at > 0);
            let end = [b'\n', b'\r', b' '].into_iter().find_map(last).or_else(character);
            self.rest = block.split_off(end.unwrap_or(BLOCK));
        }
        (!block.is_empty()).then_some(Ok(block))
    }
}
