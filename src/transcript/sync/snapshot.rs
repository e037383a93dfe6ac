//! A session's bytes at one moment, as a remote holds them: `FAMILY.HASH.xml`.
//!
//! The name follows from the content, so no upload can overwrite anything but a torn copy of itself.

use sha2::{Digest, Sha256};

const HASH_DIGITS: usize = 32;
const END: &[u8] = b"</chat>\n";

/// Joins the id of a session that was continued twice to the mark of its second continuation.
pub const BRANCH: char = '+';

#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Snapshot {
    /// The id that all continuations of the session share.
    pub family: String,
    pub hash: String,
    pub size: u64,
}

pub fn family_of(id: &str) -> &str {
    id.split(BRANCH).next().unwrap_or(id)
}

fn hash(parts: &[&[u8]]) -> String {
    let digest =
        parts.iter().fold(Sha256::new(), |hasher, part| hasher.chain_update(part)).finalize();
    digest.iter().take(HASH_DIGITS / 2).map(|byte| format!("{byte:02x}")).collect()
}

impl Snapshot {
    pub fn of(id: &str, bytes: &[u8]) -> Self {
        Self { family: family_of(id).to_owned(), hash: hash(&[bytes]), size: bytes.len() as u64 }
    }

    /// `None` for a file that is not ours. A remote's names must not lead out of the store.
    pub fn named(name: &str, size: u64) -> Option<Self> {
        let (family, hash) = name.strip_suffix(".xml")?.rsplit_once('.')?;
        let is_sound = hash.len() == HASH_DIGITS
            && hash.bytes().all(|byte| byte.is_ascii_hexdigit())
            && family.chars().next().is_some_and(|first| first != '.')
            && !family.contains(|c: char| c.is_control() || c == '/' || c == BRANCH);
        is_sound.then(|| Self { family: family.to_owned(), hash: hash.to_owned(), size })
    }

    pub fn name(&self) -> String {
        format!("{}.{}.xml", self.family, self.hash)
    }

    /// Whether `later` is this very snapshot with more at its end, which proves that it is needed no more.
    pub fn is_extended_by(&self, later: &[u8]) -> bool {
        let shared = usize::try_from(self.size)
            .ok()
            .filter(|size| *size < later.len())
            .and_then(|size| size.checked_sub(END.len()));
        shared.is_some_and(|shared| hash(&[&later[..shared], END]) == self.hash)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_true_extension_replaces_a_snapshot() {
        let old = Snapshot::of("s+1", b"<chat>\n  <a/>\n</chat>\n");
        assert!(old.is_extended_by(b"<chat>\n  <a/>\n  <b/>\n</chat>\n"));
        assert!(!old.is_extended_by(b"<chat>\n  <x/>\n  <b/>\n</chat>\n"));
        assert!(!old.is_extended_by(b"<chat>\n  <a/>\n</chat>\n"));
        assert_eq!(Snapshot::named(&old.name(), old.size).as_ref(), Some(&old));
        for family in ["../up", "", ".hidden", "a\nb"] {
            assert_eq!(Snapshot::named(&format!("{family}.{}.xml", old.hash), 1), None);
        }
    }
}
