//! The format that the data files share.
//!
//! A line is a key and its text, and `#` starts a line of comment. A line at the margin opens a
//! block, and the indented lines below it are its body. The build script compiles this file too.

#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub key: &'static str,
    pub text: &'static str,
    body: &'static str,
}

impl Block {
    pub fn entries(self) -> impl Iterator<Item = (&'static str, &'static str)> {
        entries(self.body)
    }

    /// The text of each line that has this key.
    pub fn all(self, key: &str) -> impl Iterator<Item = &'static str> {
        self.entries().filter(move |(own, _)| *own == key).map(|(_, text)| text)
    }

    /// The text of the first such line, or nothing.
    pub fn get(self, key: &str) -> &'static str {
        self.all(key).next().unwrap_or_default()
    }
}

pub fn blocks(mut rest: &'static str) -> impl Iterator<Item = Block> {
    let next = move || {
        let opens_a_block =
            |at: &usize| rest.as_bytes().get(at + 1).is_some_and(u8::is_ascii_alphabetic);
        let end = memchr::memchr_iter(b'\n', rest.as_bytes()).find(opens_a_block);
        let block;
        (block, rest) = rest.split_at(end.map_or(rest.len(), |at| at + 1));
        let (head, body) = block.split_once('\n')?;
        let (key, text) = first_word(head);
        Some(Block { key, text, body })
    };
    std::iter::from_fn(next).filter(|block| block.key != "#")
}

/// Each line as its key and its text, whatever block it is in.
pub fn entries(file: &'static str) -> impl Iterator<Item = (&'static str, &'static str)> {
    let (ends, mut start) = (memchr::memchr_iter(b'\n', file.as_bytes()).chain([file.len()]), 0);
    let lines = ends.map(move |end| file[std::mem::replace(&mut start, end)..end].trim_ascii());
    lines.filter(|line| !line.is_empty() && !line.starts_with('#')).map(first_word)
}

pub fn first_word(text: &str) -> (&str, &str) {
    let end = text.bytes().position(|byte| byte.is_ascii_whitespace());
    let (first, rest) = text.split_at(end.unwrap_or(text.len()));
    (first, rest.trim_ascii_start())
}

/// The files are built in, so it is a test that finds a key which no reader knows.
#[cfg(test)]
pub fn assert_keys(files: &[&'static str], at_the_margin: &str, indented: &str) {
    for file in files {
        for (number, line) in (1..).zip(file.lines()) {
            let known = if line.starts_with(' ') { indented } else { at_the_margin };
            for (key, _) in entries(line) {
                let title = file.lines().next().unwrap_or_default();
                assert!(super::lists(known, key), "line {number} below `{title}`: `{key}`");
            }
        }
    }
}
