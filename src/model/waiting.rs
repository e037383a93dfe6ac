//! Asynchronous work behind a blocking call that Ctrl-C can end.

use std::pin::pin;

use tokio::runtime::{Builder, Runtime};

use crate::error::{Error, Result};
use crate::event::Observer;
use crate::os::interrupt::TICK;

/// Always `Some`, until it is dropped.
pub struct Waiter(Option<Runtime>);

impl Drop for Waiter {
    fn drop(&mut self) {
        // An ordinary drop would wait for a name look-up that hangs.
        if let Some(runtime) = self.0.take() {
            runtime.shutdown_background();
        }
    }
}

impl Waiter {
    pub fn new() -> Result<Self> {
        let runtime = Builder::new_current_thread().enable_all().build();
        runtime
            .map(|it| Self(Some(it)))
            .map_err(|error| Error::failed(format!("cannot start: {error}")))
    }

    /// Runs `work` to its end, unless a pulse says to stop.
    pub fn wait<T>(&self, work: impl Future<Output = T>, observer: &dyn Observer) -> Result<T> {
        let runtime = self.0.as_ref().ok_or_else(|| Error::failed("the client is closed"))?;
        runtime.block_on(async {
            let mut work = pin!(work);
            let mut ticks = tokio::time::interval(TICK);
            loop {
                tokio::select! {
                    biased;
                    _ = ticks.tick() => observer.pulse()?,
                    done = &mut work => return Ok(done),
                }
            }
        })
    }
}
