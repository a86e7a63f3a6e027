//! What Kubernetes defines.

mod identity;
pub mod names;
mod selector;

pub use identity::{Identity, group_of};
pub use selector::{LabelIndex, Labels, Selector, labels_of};
