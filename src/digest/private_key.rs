//! Hiding private keys as they pass, since one line of a key cannot be recognised later.

use memchr::memmem::{self, Finder};

use crate::text::secrets::MASK;

/// How long a key with no END line is looked for. Other output may be mixed in with its lines.
const PATIENCE_LINES: u32 = 1000;
/// Base64 this long is neither a word nor, as a rule, a path.
const LONG_RUN: usize = 32;
/// The widths at which OpenSSL, OpenSSH and MIME wrap.
const WRAP_WIDTHS: [usize; 3] = [64, 70, 76];

pub struct KeyHider {
    marker: Finder<'static>,
    lines_left: u32,
    /// Where the key stood in the previous line, which tells its short last line from a word.
    column: Option<usize>,
    hidden: Vec<u8>,
}

impl Default for KeyHider {
    fn default() -> Self {
        Self { marker: Finder::new("PRIVATE KEY"), lines_left: 0, column: None, hidden: Vec::new() }
    }
}

impl KeyHider {
    pub fn hide<'a>(&'a mut self, line: &'a [u8]) -> &'a [u8] {
        if let Some(marker) = self.marker.find(line)
            && memmem::find(line, b"----").is_some()
        {
            self.hide_beside_marker(line, marker);
        } else if self.lines_left > 0 {
            self.lines_left -= 1;
            self.hide_inside(line);
        } else if is_wrapped_base64(line) {
            // The input may begin in the middle of a key, as the output of `tail` does.
            (self.lines_left, self.column) = (1, Some(0));
            return MASK.as_bytes();
        } else {
            return line;
        }
        &self.hidden
    }

    /// A whole key can stand on one line, as it does in JSON.
    fn hide_beside_marker(&mut self, line: &[u8], marker: usize) {
        let begin = memmem::rfind(line, b"BEGIN ");
        let end = memmem::rfind(line, b"END ").filter(|end| Some(*end) > begin);
        self.lines_left = if end.is_none() { PATIENCE_LINES } else { 0 };
        self.column = Some(0);
        let is_label = |byte: &&u8| byte.is_ascii_uppercase() || **byte == b' ';
        let label_end = marker + line[marker..].iter().take_while(is_label).count();
        let dashes = line[label_end..].iter().take_while(|byte| **byte == b'-').count();
        let from =
            if memmem::find(&line[..marker], b"BEGIN ").is_some() { label_end + dashes } else { 0 };
        let to = end.map_or(line.len(), |end| super::bits::trim_end(&line[..end], *b"-").len());
        self.hidden = match line.get(from..to) {
            Some(key) if key.iter().any(u8::is_ascii_alphanumeric) => {
                [&line[..from], MASK.as_bytes(), &line[to..]].concat()
            }
            _ => line.to_vec(),
        };
    }

    fn hide_inside(&mut self, line: &[u8]) {
        let column = self.column.take();
        let is_alone = line.trim_ascii().iter().all(|byte| is_base64(*byte));
        self.hidden = mask_runs(line, |at, run| {
            let is_long = run.len() >= LONG_RUN;
            if is_long {
                self.column = Some(at);
            }
            let ends_text = matches!(line.get(at + run.len()), None | Some(b'\\' | b'"'));
            let may_end_key = column == Some(at) || (column.is_some() && run.len() % 4 == 0);
            is_long || is_alone || (ends_text && (may_end_key || run.ends_with(b"=")))
        });
    }
}

fn is_base64(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'+' | b'/' | b'=')
}

fn is_wrapped_base64(line: &[u8]) -> bool {
    WRAP_WIDTHS.contains(&line.len())
        && line.iter().all(|byte| is_base64(*byte))
        && line.iter().filter(|byte| byte.is_ascii_uppercase()).count() > line.len() / 6
        && line.iter().any(u8::is_ascii_lowercase)
}

/// For text whose beginning was never read, and so may have opened a key.
pub fn mask_long_runs(text: &[u8]) -> Vec<u8> {
    mask_runs(text, |_, run| run.len() >= LONG_RUN)
}

fn mask_runs(text: &[u8], mut is_key: impl FnMut(usize, &[u8]) -> bool) -> Vec<u8> {
    let (mut masked, mut at) = (Vec::with_capacity(text.len()), 0);
    for run in text.chunk_by(|left, right| is_base64(*left) == is_base64(*right)) {
        let hides = is_base64(run[0]) && is_key(at, run);
        masked.extend_from_slice(if hides { MASK.as_bytes() } else { run });
        at += run.len();
    }
    masked
}
