//! A plugin as the objects of its chart.

use super::Context;
use crate::api::definition::Chart;
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::plugin::Resolved;
use crate::value::Value;

pub trait Helm: Send + Sync {}

pub fn objects(_: &Context<'_>, _: &Resolved<'_>, _: &Chart, problems: &mut Diagnostics) -> Vec<Value> {
    problems.push(Diagnostic::error("target-cannot-say", "this version has no `manifests` target"));
    Vec::new()
}
