//! What the benchmarks time. Each contender's output is checked before it is handed out.

pub mod kernels;
mod pictures;
pub mod presents;
#[cfg(feature = "rivals")]
mod rivals;

use std::time::{Duration, Instant};

/// One way to do a job.
pub struct Contender {
    /// Whose way it is.
    pub name: String,
    /// Does the job once.
    pub run: Box<dyn FnMut()>,
}

impl Contender {
    fn new(name: impl Into<String>, run: impl FnMut() + 'static) -> Self {
        Self { name: name.into(), run: Box::new(run) }
    }

    /// The mean time of a run, over at least `duration`.
    fn time(&mut self, duration: Duration) -> Duration {
        let (start, mut runs) = (Instant::now(), 0);
        while start.elapsed() < duration {
            // Doubling keeps the clock's own cost out of short runs.
            let batch = runs / 2 + 1;
            (0..batch).for_each(|_| (self.run)());
            runs += batch;
        }
        start.elapsed() / runs
    }
}

/// The time of each contender, at the lower decile of short turns: other work on the machine only adds time.
pub fn race(contenders: &mut [Contender]) -> Vec<Duration> {
    const ROUNDS: usize = 31;
    let mut times = vec![Vec::new(); contenders.len()];
    for _ in 0..ROUNDS {
        for (contender, times) in contenders.iter_mut().zip(&mut times) {
            // The first runs win back the caches from the contender before.
            contender.time(Duration::from_millis(1));
            times.push(contender.time(Duration::from_micros(500)));
        }
    }
    times.iter_mut().map(|times| *times.select_nth_unstable(ROUNDS / 10).1).collect()
}
