//! The disk that the store is on. Whoever deletes on a full one wants the space, so the store gives way.

use std::os::unix::fs::MetadataExt;

use nix::sys::statvfs::statvfs;

use super::store;
use crate::error::Result;

/// A disk is nearly full with less than this free, if that is also less than a tenth of it.
const PLENTY: u64 = 1_000_000_000;

pub struct Room {
    pub device: u64,
    free: u64,
    least: u64,
}

impl Room {
    pub fn now() -> Result<Self> {
        let store = store::dir()?;
        let disk = store.ancestors().find(|dir| dir.exists()).unwrap_or(&store);
        #[allow(clippy::useless_conversion, reason = "the counts are narrower on some systems")]
        let [free, all] = statvfs(disk).map_or([0; 2], |it| {
            [it.blocks_available(), it.blocks()]
                .map(|n| u64::from(n) * u64::from(it.fragment_size()))
        });
        let device = disk.metadata().map_or(0, |found| found.dev());
        // Some file systems do not tell.
        Ok(Self {
            device,
            free: if all == 0 { u64::MAX } else { free },
            least: PLENTY.min(all / 10),
        })
    }

    /// Whether the store may hold a change of `bytes`, of which it has yet to write `copied`.
    pub fn takes(&self, bytes: u64, copied: u64) -> bool {
        self.free.saturating_sub(copied) >= self.least || bytes <= self.free / 100
    }

    /// Drops the oldest changes that are in the way on a nearly full disk, and returns their size.
    pub fn give_way() -> Result<u64> {
        let mut freed = 0;
        if !Self::now()?.takes(u64::MAX, 0) {
            for header in store::list()?.iter().rev().filter(|header| !header.is_undoing) {
                let goes = !Self::now()?.takes(header.bytes, 0);
                if goes && store::clear(Some(&header.id), |_| Ok(())).is_ok() {
                    freed += header.bytes;
                }
            }
        }
        Ok(freed)
    }
}
