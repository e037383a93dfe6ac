//! Looking at many bytes at once, and small tests on bytes.

use wide::u8x16;

/// The bytes that one `u64` describes.
pub const BLOCK: usize = 64;
pub const LANES: usize = 16;

/// Sixteen bytes. Each test gives all ones in the lanes for which it holds.
#[derive(Clone, Copy)]
pub struct Lanes(u8x16);

impl Lanes {
    /// The bytes from `at`, with NULs beyond the end.
    #[inline(always)]
    pub fn at(bytes: &[u8], at: usize) -> Self {
        let rest = &bytes[at..];
        Self(u8x16::from_array(rest.first_chunk().copied().unwrap_or_else(|| {
            let mut padded = [0; LANES];
            padded[..rest.len()].copy_from_slice(rest);
            padded
        })))
    }

    #[inline(always)]
    pub fn equal(self, byte: u8) -> u8x16 {
        self.0.simd_eq(u8x16::splat(byte))
    }

    #[inline(always)]
    pub fn within(self, low: u8, high: u8) -> u8x16 {
        let offset = self.0 - u8x16::splat(low);
        offset.min(u8x16::splat(high - low)).simd_eq(offset)
    }

    #[inline(always)]
    pub fn lower_case(self) -> Self {
        Self(self.0 | u8x16::splat(0x20))
    }

    #[inline(always)]
    pub fn digits(self) -> u8x16 {
        self.within(b'0', b'9')
    }

    #[inline(always)]
    pub fn word_bytes(self) -> u8x16 {
        self.lower_case().within(b'a', b'z') | self.digits() | self.equal(b'_')
    }
}

/// One bit for each of the [`BLOCK`] bytes from `start`, for each of the tests. A test must fail
/// for NUL.
#[inline(always)]
pub fn classify<const N: usize>(
    text: &[u8],
    start: usize,
    tests: impl Fn(Lanes) -> [u8x16; N],
) -> [u64; N] {
    let mut bits = [0; N];
    let last = text.len().saturating_sub(LANES);
    for offset in (0..BLOCK).step_by(LANES) {
        // Near the end, reading some bytes twice is faster than padding.
        let at = (start + offset).min(last);
        let repeated = (start + offset - at).min(LANES);
        for (bits, lanes) in bits.iter_mut().zip(tests(Lanes::at(text, at))) {
            *bits |= u64::from(lanes.to_bitmask() >> repeated) << offset;
        }
    }
    bits
}

/// Where the words of `text` start and end. They are made of ASCII letters, digits and `_`.
pub fn find_words(text: &[u8], words: &mut Vec<(usize, usize)>) {
    words.clear();
    let (mut carried, mut closed) = (0, 0);
    for index in 0..=text.len() / BLOCK {
        let [inside] = classify(text, index * BLOCK, |bytes| [bytes.word_bytes()]);
        let follows = inside << 1 | carried;
        carried = inside >> (BLOCK - 1);
        words.extend(positions(inside & !follows).map(|at| (index * BLOCK + at, 0)));
        for (word, at) in words[closed..].iter_mut().zip(positions(!inside & follows)) {
            word.1 = index * BLOCK + at;
            closed += 1;
        }
    }
}

#[inline(always)]
pub fn positions(mut bits: u64) -> impl Iterator<Item = usize> {
    (0..bits.count_ones()).map(move |_| {
        let at = bits.trailing_zeros() as usize;
        bits &= bits - 1;
        at
    })
}

#[inline]
pub fn is_letter(byte: u8) -> bool {
    (byte | 0x20).wrapping_sub(b'a') < 26
}

#[inline]
pub fn mix(state: u64, value: u64) -> u64 {
    fold_product(state ^ value ^ 0x243f_6a88_85a3_08d3, 0x9e37_79b9_7f4a_7c15)
}

#[inline]
fn fold_product(left: u64, right: u64) -> u64 {
    let product = u128::from(left) * u128::from(right);
    product as u64 ^ (product >> 64) as u64
}

/// A hash with no random seed, so that the same input always gives the same digest.
#[inline]
pub fn hash(seed: u64, bytes: &[u8]) -> u64 {
    let start = mix(seed, (bytes.len() as u64) << 32);
    let Some(last) = bytes.last_chunk::<16>() else {
        let pack = |part: &[u8]| part.iter().fold(0, |all, byte| all << 8 | u64::from(*byte));
        return bytes.chunks(8).map(pack).fold(start, mix);
    };
    let step = |state: u64, sixteen: &[u8; 16]| {
        let both = u128::from_le_bytes(*sixteen);
        fold_product(state ^ both as u64, (both >> 64) as u64 ^ 0xa076_1d64_78bd_642f)
    };
    mix(step(bytes.as_chunks().0.iter().fold(start, step), last), 0)
}

/// The byte at `at`, or NUL beyond either end.
#[inline]
pub fn byte_at(text: &[u8], at: usize) -> u8 {
    text.get(at).copied().unwrap_or(0)
}

/// `text` without any of `bytes` at its end.
#[inline]
pub fn trim_end<const N: usize>(mut text: &[u8], bytes: [u8; N]) -> &[u8] {
    while let [rest @ .., last] = text
        && bytes.iter().any(|byte| byte == last)
    {
        text = rest;
    }
    text
}

/// Whether `text` ends, in any case, with one of `endings`, which are in lower case.
// Inlined, the loops unroll into comparisons with constants.
#[inline(always)]
pub fn ends_with_any(text: &[u8], endings: &[&str]) -> bool {
    let Some(last) = text.last().map(u8::to_ascii_lowercase) else { return false };
    for ending in endings {
        if ending.as_bytes().last() == Some(&last)
            && let Some(start) = text.len().checked_sub(ending.len())
            && text[start..].eq_ignore_ascii_case(ending.as_bytes())
        {
            return true;
        }
    }
    false
}

#[inline(always)]
pub fn starts_with_any(text: &[u8], starts: &[&str]) -> bool {
    for start in starts {
        if text.first() == start.as_bytes().first() && text.starts_with(start.as_bytes()) {
            return true;
        }
    }
    false
}
