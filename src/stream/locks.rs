//! The locks of one stream: their resources, the patches that fold into it, and the enforcers for the rest.

use foldhash::HashSet;

use super::Object;
use crate::api::inventory::Cluster;
use crate::diagnostic::{Diagnostics, Subject};
use crate::kubernetes::Identity;
use crate::load::Fleet;

/// How one patch or subresource of a lock is carried out.
pub struct Way {
    pub lock: Subject,
    /// The patch's id.
    pub id: String,
    /// Why it is live. `None` where it is folded.
    pub live_because: Option<String>,
}

pub struct Locks;

impl Locks {
    /// Those of a cluster, or with `None` of the hub.
    pub fn of(_: &Fleet, _: Option<&Cluster>) -> Self {
        Self
    }

    pub fn is_empty(&self) -> bool {
        true
    }

    /// The objects that patches read or change. The stream keeps their trees, and makes them in spite of a filter.
    pub fn wanted(&self) -> HashSet<Identity> {
        HashSet::default()
    }

    /// Adds the locks' objects to those of the stream, and folds patches into them.
    pub fn apply(&self, _: &mut Vec<Object>, _: &mut Diagnostics) -> Vec<Way> {
        Vec::new()
    }
}
