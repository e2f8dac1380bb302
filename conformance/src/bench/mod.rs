//! Timing presents on any target, and keeping a history of the times.

mod criterion;
mod history;
mod host;
mod machine;
mod measure;
mod plot;
mod results;
mod stage;
mod statistics;
mod workload;

pub use criterion::import_criterion;
pub use history::{History, Measurement, Run};
pub use host::serve;
pub use machine::{commit, machine};
pub use measure::{Comparison, Timing, measure};
pub use plot::plot;
pub use results::{Line, Results};
pub use stage::{Screen, Stage};
pub use statistics::{Estimate, duration};
pub use workload::{WINDOW, WORKLOADS, Workload};
