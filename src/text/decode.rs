//! Turning the bytes of a file that people save into text.

use std::path::Path;

use encoding_rs::Encoding;

use super::line_number;
use crate::error::{Error, Result};

/// Decodes by the byte order mark, or else as `encoding`, and makes every line end a line feed.
pub fn decode(path: &Path, bytes: &[u8], encoding: &'static Encoding) -> Result<String> {
    let (text, used, malformed) = encoding.decode(bytes);
    if let Some(at) = text.find('\u{fffd}').filter(|_| malformed) {
        let cause = format!("the text is not valid {}", used.name());
        return Err(Error::at_line(path, line_number(text.as_bytes(), at), cause)
            .hint("Save the file as UTF-8. From GBK: `iconv -f GBK -t UTF-8 FILE`."));
    }
    if text.contains('\r') {
        return Ok(text.replace("\r\n", "\n").replace('\r', "\n"));
    }
    Ok(text.into_owned())
}
