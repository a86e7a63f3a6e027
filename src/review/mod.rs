//! Ways to look at a fleet before it is applied.

pub mod explain;
pub mod lookup;
