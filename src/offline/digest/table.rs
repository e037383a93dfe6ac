//! Counting patterns in bounded memory.
//!
//! Each severity has a pool of its own, so no flood pushes out anything worse than itself. A full
//! pool drops its less useful half and notes their keys in a Bloom filter. A family that the filter
//! does not know has never been dropped, so its count is exact however late it came.

use std::collections::HashMap;
use std::hash::{BuildHasherDefault, Hasher};
use std::sync::Arc;

use super::lines::Line;
use super::pattern::{Family, Pattern, VARIANTS, Variant};
use super::severity::{self, Severity};
use super::template::VARIES;
use super::trace::Trace;
use super::{bits, family};

const POOL_FAMILIES: usize = 4096;
const POOL_BYTES: usize = 3 << 20;
/// The words of each severity's filter. Untouched pages cost nothing.
const FILTER_WORDS: [usize; 4] = [1 << 17, 1 << 17, 1 << 20, 1 << 17];
const RECENT_TEMPLATES: usize = 1 << 12;
const OUTLINES: usize = 1 << 12;

/// Where a line was counted. It goes stale when its family is dropped.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub severity: Severity,
    variant: u8,
    slot: u32,
    family: u64,
}

/// By severity: all the lines that were counted, and those whose patterns were dropped.
#[derive(Default)]
pub struct Totals {
    pub lines: [u64; 4],
    pub dropped: [u64; 4],
}

pub struct Table {
    pools: [Pool; 4],
    /// Saves judging a template again. A collision costs only time.
    recent: Vec<(u64, Place)>,
    words: Vec<(usize, usize)>,
    general: Vec<u8>,
}

impl Default for Table {
    fn default() -> Self {
        Self {
            pools: FILTER_WORDS.map(Pool::new),
            recent: vec![Default::default(); RECENT_TEMPLATES],
            words: Vec::new(),
            general: Vec::new(),
        }
    }
}

impl Table {
    /// Counts a line, as no milder than `least`.
    pub fn count(&mut self, template: &[u8], least: Severity, number: u64, text: &[u8]) -> Place {
        let hash = bits::hash(least as u64, template);
        let (known, place) = self.recent[hash as usize % RECENT_TEMPLATES];
        if known == hash
            && let Some(variant) = self.variant(place)
            && (variant.template_hash == hash || usize::from(place.variant) == VARIANTS)
        {
            variant.count += 1;
            variant.last = number;
            return place;
        }
        let place = self.find_or_add(template, hash, least, number, text);
        self.recent[hash as usize % RECENT_TEMPLATES] = (hash, place);
        place
    }

    fn find_or_add(
        &mut self,
        template: &[u8],
        template_hash: u64,
        least: Severity,
        number: u64,
        text: &[u8],
    ) -> Place {
        bits::find_words(template, &mut self.words);
        let severity = severity::judge(template, &self.words).max(least);
        let kinship = family::kinship(template, &self.words, &mut self.general);
        let pool = &mut self.pools[severity as usize];
        let slot = pool.slot(&kinship, severity);
        let family = &mut pool.families[slot];
        let mut apart = family.variants.iter().take(VARIANTS);
        let known = apart.position(|variant| variant.template_hash == template_hash);
        let index = known.unwrap_or(family.variants.len().min(VARIANTS));
        if let Some(variant) = family.variants.get_mut(index) {
            variant.count += 1;
            variant.last = number;
        } else {
            family.variants.reserve_exact(1);
            family.variants.push(Variant {
                template_hash,
                ids: memchr::memchr_iter(VARIES, template).count(),
                count: 1,
                last: number,
                example: Line { number, text: text.to_vec() },
                trace: None,
            });
            pool.charge(slot, size_of::<Variant>() + text.len());
        }
        Place { severity, variant: index as u8, slot: slot as u32, family: kinship.family }
    }

    fn variant(&mut self, place: Place) -> Option<&mut Variant> {
        let family = self.pools[place.severity as usize].families.get_mut(place.slot as usize)?;
        family.variants.get_mut(usize::from(place.variant)).filter(|_| family.key == place.family)
    }

    pub fn lacks_trace(&mut self, place: Place) -> bool {
        self.variant(place).is_some_and(|variant| variant.trace.is_none())
    }

    pub fn attach(&mut self, place: Place, trace: &Arc<Trace>) {
        if let Some(variant) = self.variant(place).filter(|variant| variant.trace.is_none()) {
            variant.trace = Some(Arc::clone(trace));
            let pool = &mut self.pools[place.severity as usize];
            pool.charge(place.slot as usize, trace.bytes());
            pool.make_room();
        }
    }

    pub fn finish(self) -> (Vec<Pattern>, Totals) {
        let (mut patterns, mut totals) = (Vec::new(), Totals::default());
        for (severity, mut pool) in self.pools.into_iter().enumerate() {
            pool.check_exactness();
            totals.dropped[severity] = pool.dropped_lines;
            totals.lines[severity] =
                pool.dropped_lines + pool.families.iter().map(Family::count).sum::<u64>();
            for family in pool.families {
                let crowd = pool.crowds[family.outline];
                patterns.extend(family.into_patterns(crowd));
            }
        }
        (patterns, totals)
    }
}

struct Pool {
    /// A family with no variants is a free slot.
    families: Vec<Family>,
    free: Vec<usize>,
    slots: HashMap<u64, usize, BuildHasherDefault<AlreadyHashed>>,
    bytes: usize,
    crowds: Vec<u32>,
    /// Families not yet looked up in the filter. In a batch, their cache misses overlap.
    unchecked: Vec<(u64, usize)>,
    dropped_keys: Vec<u64>,
    dropped_lines: u64,
}

impl Pool {
    fn new(filter_words: usize) -> Self {
        Self {
            families: Vec::new(),
            free: Vec::new(),
            slots: HashMap::default(),
            bytes: 0,
            crowds: vec![0; OUTLINES],
            unchecked: Vec::new(),
            dropped_keys: vec![0; filter_words],
            dropped_lines: 0,
        }
    }

    fn slot(&mut self, kinship: &family::Kinship, severity: Severity) -> usize {
        self.make_room();
        let key = kinship.family;
        if let Some(slot) = self.slots.get(&key) {
            return *slot;
        }
        let outline = kinship.outline as usize % OUTLINES;
        self.crowds[outline] = self.crowds[outline].saturating_add(1);
        let slot = self.free.pop().unwrap_or_else(|| {
            self.families.push(Family::default());
            self.families.len() - 1
        });
        self.families[slot] = Family { key, outline, severity, ..Family::default() };
        self.unchecked.push((key, slot));
        self.slots.insert(key, slot);
        slot
    }

    /// All of a key's bits are in one word, so that a look costs one cache miss.
    fn filter_bits(&self, key: u64) -> (usize, u64) {
        let mask = (0..5).fold(0, |mask, part| mask | 1 << (key >> (32 + 6 * part) & 63));
        (key as usize & (self.dropped_keys.len() - 1), mask)
    }

    fn check_exactness(&mut self) {
        for &(key, slot) in &self.unchecked {
            let (word, mask) = self.filter_bits(key);
            self.families[slot].is_exact = self.dropped_keys[word] & mask != mask;
        }
        self.unchecked.clear();
    }

    fn charge(&mut self, slot: usize, bytes: usize) {
        self.families[slot].bytes += bytes;
        self.bytes += bytes;
    }

    /// Keeps what is frequent, what is unlike the rest, and among equals what is recent.
    fn make_room(&mut self) {
        if self.slots.len() < POOL_FAMILIES && self.bytes < POOL_BYTES {
            return;
        }
        self.check_exactness();
        let rank = |(slot, family): (usize, &Family)| {
            let first = family.variants.first()?.example.number;
            let seen = family.count() + u64::from(!family.is_exact);
            let worth = seen as f32 / (self.crowds[family.outline] as f32).sqrt();
            // The bits of positive floats sort as the floats do.
            Some((u64::from(worth.to_bits()) << 32 | (first & u64::from(u32::MAX)), slot))
        };
        let mut ranked: Vec<_> = self.families.iter().enumerate().filter_map(rank).collect();
        let mut rest = &mut ranked[..];
        while self.slots.len() > POOL_FAMILIES / 2 || self.bytes > POOL_BYTES * 3 / 4 {
            rest.select_nth_unstable(rest.len() / 2);
            let (worse, better) = rest.split_at_mut(rest.len().div_ceil(2));
            worse.iter().for_each(|(_, slot)| self.drop_family(*slot));
            rest = better;
        }
    }

    fn drop_family(&mut self, slot: usize) {
        let family = std::mem::take(&mut self.families[slot]);
        let (word, mask) = self.filter_bits(family.key);
        self.dropped_keys[word] |= mask;
        self.dropped_lines += family.count();
        self.bytes -= family.bytes;
        self.slots.remove(&family.key);
        self.free.push(slot);
    }
}

#[derive(Default)]
struct AlreadyHashed(u64);

impl Hasher for AlreadyHashed {
    fn write(&mut self, bytes: &[u8]) {
        self.0 = bits::hash(self.0, bytes);
    }

    fn write_u64(&mut self, key: u64) {
        self.0 = key;
    }

    fn finish(&self) -> u64 {
        self.0
    }
}
