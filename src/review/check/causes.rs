//! The errors of a fleet, by the input or Plugin that each one stops.

use std::collections::BTreeMap;
use std::sync::Arc;

use rayon::prelude::*;

use super::{Condition, Settings};
use crate::diagnostic::{Diagnostic, Diagnostics, Finding, Sources, Subject};
use crate::plugin::Plugin;
use crate::stream::Compiler;
use crate::target::{self, Context};

pub struct Causes<'a> {
    by_subject: BTreeMap<Subject, Vec<Diagnostic>>,
    sources: &'a Sources,
}

impl<'a> Causes<'a> {
    pub fn new(compiler: &'a Compiler, settings: &Settings, problems: &Diagnostics, plugins: &[&Arc<Plugin>]) -> Self {
        let errors = problems.iter().filter(|it| it.is_error() || settings.strict).cloned();
        let mut by_subject: BTreeMap<_, Vec<_>> = BTreeMap::new();
        for error in errors.chain(withheld(compiler, settings, plugins)) {
            if let Some(subject) = error.subject.clone() {
                by_subject.entry(subject).or_default().push(error);
            }
        }
        Self { by_subject, sources: &compiler.fleet().sources }
    }

    pub fn subjects(&self) -> impl Iterator<Item = &Subject> {
        self.by_subject.keys()
    }

    pub fn of(&self, subject: &Subject) -> &[Diagnostic] {
        self.by_subject.get(subject).map_or(&[], Vec::as_slice)
    }

    /// One for each cause.
    pub fn findings<'d>(&self, errors: impl IntoIterator<Item = &'d Diagnostic>) -> Vec<Finding> {
        Diagnostics::from_iter(errors.into_iter().cloned()).findings(self.sources, true)
    }

    pub fn ready(&self, subject: &Subject) -> Condition {
        self.ready_or(subject, Condition::rendered("it renders"))
    }

    pub fn ready_or(&self, subject: &Subject, without_errors: Condition) -> Condition {
        Condition::not_ready(&self.findings(self.of(subject))).unwrap_or(without_errors)
    }
}

/// While an input is unreadable, the errors that say that something is missing go unreported. They still stop a Plugin.
fn withheld(compiler: &Compiler, settings: &Settings, plugins: &[&Arc<Plugin>]) -> Vec<Diagnostic> {
    let fleet = compiler.fleet();
    if fleet.complete {
        return Vec::new();
    }
    let context = Context { fleet, target: settings.target, is_local: false, helm: None };
    let errors = |plugin: &&Arc<Plugin>| {
        let mut found = Diagnostics::from_iter(target::missing_definition(&context, plugin));
        compiler.resolver.resolve(plugin, &mut found);
        let withheld = found.into_iter().filter(|it| it.is_error() && it.about_absence);
        let help = "first fix the inputs that cannot be read, as it may be one of them";
        withheld.map(|it| it.help(help).on_cluster(plugin.cluster_name()).about(plugin.subject())).collect::<Vec<_>>()
    };
    plugins.par_iter().flat_map_iter(errors).collect()
}
