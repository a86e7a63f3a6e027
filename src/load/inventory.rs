//! The clusters of a fleet, in the order of their names.

use std::sync::Arc;

use crate::api::inventory::Cluster;
use crate::diagnostic::{Diagnostic, Diagnostics, did_you_mean};
use crate::kubernetes::{LabelIndex, Selector};

pub struct Inventory {
    pub clusters: Vec<Arc<Cluster>>,
    /// Whether any input declares clusters, be it an empty list.
    pub is_declared: bool,
    index: LabelIndex,
}

impl Inventory {
    pub fn new(declared: Option<Vec<Cluster>>, problems: &mut Diagnostics) -> Self {
        let (is_declared, mut clusters) = (declared.is_some(), declared.unwrap_or_default());
        clusters.sort_by(|a, b| a.name.cmp(&b.name));
        clusters.dedup_by(|second, first| {
            if second.name == first.name {
                let error =
                    Diagnostic::error("duplicate-input", format!("the cluster `{}` is declared twice", first.name));
                problems.push(error.at(second.origin).also(first.origin, "first here"));
            }
            second.name == first.name
        });
        let mut index = LabelIndex::default();
        clusters.iter().for_each(|cluster| index.push(&cluster.labels));
        Self { clusters: clusters.into_iter().map(Arc::new).collect(), is_declared, index }
    }

    pub fn position(&self, name: &str) -> Option<usize> {
        self.clusters.binary_search_by(|cluster| cluster.name.as_str().cmp(name)).ok()
    }

    /// The position of a cluster that the user asked for by name.
    pub fn require(&self, name: &str) -> Result<usize, Diagnostic> {
        let unknown = || {
            Diagnostic::error("unknown-cluster", format!("the inventory has no cluster `{name}`"))
                .help_if(self.suggest(name))
        };
        self.position(name).ok_or_else(|| unknown().of_absence())
    }

    pub fn suggest(&self, name: &str) -> Option<String> {
        did_you_mean(name, self.clusters.iter().map(|cluster| cluster.name.as_str()))
    }

    /// The positions of the clusters that match, and that serve the namespace if one is given.
    pub fn select(&self, selector: &Selector, namespace: Option<&str>) -> Vec<usize> {
        let mut positions = self.index.candidates(selector);
        positions.retain(|&position| {
            let cluster = &self.clusters[position];
            selector.matches(&cluster.labels) && namespace.is_none_or(|it| cluster.serves(it))
        });
        positions
    }
}
