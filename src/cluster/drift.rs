//! Compares locks with a live cluster.

use std::sync::Arc;

use futures::StreamExt;
use serde::Serialize;
use serde_json::Value as Json;

use super::connection::Connection;
use super::patches::Patches;
use super::visit::Mode;
use super::{CONCURRENCY, once, problems};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::kubernetes::field::Difference;
use crate::lock::instructions::LockName;
use crate::lock::{self, Kept, Program, Query, Settled};
use crate::value::MASK;

/// One object that is not as one lock says.
#[derive(Serialize)]
pub struct Drift {
    #[serde(flatten)]
    pub object: Query,
    pub lock: LockName,
    /// The id of a live patch.
    pub patch: Option<String>,
    pub missing: bool,
    pub changes: Vec<Change>,
}

/// A value is null where the field is not set.
#[derive(Serialize)]
pub struct Change {
    pub path: String,
    pub live: Option<Json>,
    pub locked: Option<Json>,
}

impl Drift {
    fn missing(object: &Query, lock: &LockName, program: Option<&Program>) -> Self {
        let patch = program.map(|program| program.instruction.id.clone());
        Self { object: object.clone(), lock: lock.clone(), patch, missing: true, changes: Vec::new() }
    }

    fn changed(
        object: &Query,
        lock: &LockName,
        program: Option<&Program>,
        differences: Vec<Difference>,
        is_secret: bool,
    ) -> Self {
        let shown = |value: Option<Json>| value.map(|value| if is_secret { MASK.into() } else { value });
        let change = |Difference { field, before, after }| Change {
            path: field.to_string(),
            live: shown(before),
            locked: shown(after),
        };
        Self {
            missing: false,
            changes: differences.into_iter().map(change).collect(),
            ..Self::missing(object, lock, program)
        }
    }
}

pub async fn find(connection: &Connection, locks: &[Arc<Settled>], found: &mut Diagnostics) -> Vec<Drift> {
    let kept = locks.iter().flat_map(|settled| settled.kept.iter().map(move |kept| compare(connection, settled, kept)));
    let compared: Vec<_> = futures::stream::iter(kept).buffered(CONCURRENCY).collect().await;
    let mut drifts: Vec<Drift> = compared.into_iter().filter_map(|result| found.ok(result)?).collect();

    let programs: Vec<&Program> = locks.iter().flat_map(|settled| &settled.live).map(AsRef::as_ref).collect();
    let patches = Patches::new(&programs);
    let (targets, failures) = once::targets(connection, &patches).await;
    found.extend(failures);
    for outcome in once::visit_all(connection, &patches, targets, Mode::Compare).await {
        let waiting = patches
            .candidates(&outcome.target)
            .into_iter()
            .filter(|it| outcome.is_missing && it.instruction.target.name.is_some());
        drifts.extend(waiting.map(|program| Drift::missing(&outcome.target, &program.instruction.lock, Some(program))));
        for made in outcome.made {
            drifts.push(Drift::changed(
                &outcome.target,
                &made.program.instruction.lock,
                Some(made.program),
                made.differences,
                made.program.is_confidential(),
            ));
        }
        found.extend(outcome.problems);
    }
    drifts
}

async fn compare(connection: &Connection, settled: &Settled, kept: &Kept) -> Result<Option<Drift>, Diagnostic> {
    let lock = &settled.lock.name;
    let written = Query::of(&kept.object);
    let query = Query { namespace: written.namespace.clone().or_else(|| Some(lock.namespace.clone())), ..written };
    let live = connection.get(&query).await.map_err(|error| problems::unreadable(&query, &error))?;
    let object = connection.scoped(&query);
    let Some(live) = live else { return Ok(Some(Drift::missing(&object, lock, None))) };
    let differences = lock::drift(kept, &live);
    Ok((!differences.is_empty()).then(|| Drift::changed(&object, lock, None, differences, kept.is_confidential)))
}
