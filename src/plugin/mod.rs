//! The only resolver: which plugins exist, and what their values are.
//!
//! Work is done on demand. A [`Plugin`] is little more than a name. Its draft is its values with a stand-in for
//! each computed option, and an option is evaluated when something reads it. So one cluster costs one cluster.

mod blueprint;
mod draft;
mod evaluate;
mod history;
mod instance;
mod listing;
mod order;
mod reference;
mod roster;
mod seen;
mod trail;
mod validate;

use std::sync::Arc;

use crate::diagnostic::Diagnostics;
use crate::layer::{Files, Keys};
use crate::load::Fleet;
use crate::value::Value;
pub use blueprint::{Blueprint, Maker};
use draft::Draft;
pub use history::History;
pub use instance::Plugin;
pub use listing::Listing;
pub use roster::{Roster, Site};

pub struct Resolver {
    pub fleet: Arc<Fleet>,
    pub files: Files,
    pub roster: Roster,
}

/// A plugin with every option evaluated and checked.
pub struct Resolved<'a> {
    pub plugin: &'a Arc<Plugin>,
    /// The Helm values. Secrets are among the leaves.
    pub values: Value,
    /// The plugins that it waits for.
    pub waits: Vec<Arc<Plugin>>,
    /// Its depth in the order of `waitFor`.
    pub wave: u32,
    draft: Arc<Draft>,
}

impl Resolver {
    /// Warns of the names in the fleet that mean nothing.
    pub fn new(fleet: Arc<Fleet>, keys: Option<Arc<dyn Keys>>, problems: &mut Diagnostics) -> Self {
        Self { files: Files::new(fleet.clone(), keys), roster: Roster::new(fleet.clone(), problems), fleet }
    }

    /// `None` once an error is among the problems, which get no cluster and no subject here.
    pub fn resolve<'a>(&self, plugin: &'a Arc<Plugin>, problems: &mut Diagnostics) -> Option<Resolved<'a>> {
        // Only a reference keeps a draft. Keeping all would hold the whole fleet's trees.
        let draft = plugin.draft.get().cloned().unwrap_or_else(|| Arc::new(Draft::new(self, plugin)));
        let mut found = draft.problems.clone();
        let values = self.force(plugin, &draft, &draft.tree, &mut found).unwrap_or_else(Value::empty_map);
        validate::values(plugin, &values, found.has_errors(), &self.fleet.sources, &mut found);
        validate::names(plugin, &self.roster, &mut found);
        let waits = order::waits(&self.roster, plugin, &mut found);
        let wave = found.ok(order::wave(&self.roster, plugin));
        let failed = found.has_errors();
        problems.extend(found);
        Some(Resolved { plugin, values, waits, wave: wave?, draft }).filter(|_| !failed)
    }
}
