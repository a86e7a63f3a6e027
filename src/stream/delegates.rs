//! The hub stream cannot hold another cluster's objects, so something else has to deliver them.

use super::locks::Locks;
use super::{Compiler, Object, Request};
use crate::api::config::{Config, Delivery};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::umbrella;

/// Whether each cluster's part of the hub stream is left to an Application.
pub fn shards(_: &Request, _: &Config) -> bool {
    false
}

/// The Applications that call fleetloom for other streams.
pub fn objects(compiler: &Compiler, request: &Request, problems: &mut Diagnostics) -> Vec<Object> {
    let fleet = compiler.fleet();
    if !request.keeps_own_objects() {
        return Vec::new();
    }
    let mut warning = Diagnostic::warning("needs-own-stream", "the hub stream lacks what belongs on these clusters")
        .help("apply `fleetloom render --cluster NAME` on each");
    for (site, cluster) in fleet.inventory.clusters.iter().enumerate() {
        let has_plugins =
            fleet.config.delivery == Delivery::Cluster && !compiler.resolver.roster.plugins(Some(site)).is_empty();
        if has_plugins
            || fleet.umbrellas.iter().any(|it| umbrella::belongs(it, Some(cluster)))
            || !Locks::of(fleet, Some(cluster)).is_empty()
        {
            warning.clusters.push(cluster.name.clone());
        }
    }
    problems.extend((!warning.clusters.is_empty()).then_some(warning));
    Vec::new()
}
