//! Ways to look at a fleet before it is applied.

pub mod check;
pub mod explain;
pub mod lookup;
mod streams;
mod wording;
