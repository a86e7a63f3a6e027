//! Carries out the locks of one stream on its objects, and collects what is left for a cluster.

use std::collections::BTreeSet;
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::compile::{Lock, Resource};
use super::excluded::{self, EXCLUDED_PATHS, expand};
use super::fold::{Fold, Overwrite};
use super::instructions::Instruction;
use super::kinds::Kinds;
use super::program::Program;
use super::subresource::requested;
use super::view::{Entry, View};
use super::way::{Reason, Way};
use crate::diagnostic::Diagnostics;
use crate::kubernetes::field::Field;
use crate::kubernetes::jsonpath::JsonPath;
use crate::value::Value;

/// What became of one lock.
pub struct Settled {
    pub lock: Arc<Lock>,
    /// By the id of each patch and resource. One that has subresources is here a second time for them.
    pub ways: Vec<(String, Way)>,
    /// What an enforcer must do, in order.
    pub live: Vec<Arc<Program>>,
    /// What the engine keeps in place for it.
    pub kept: Vec<Kept>,
}

/// An object of the stream, and those of its fields that a lock stands for.
pub struct Kept {
    pub object: Json,
    pub fields: Fields,
    /// It is a Secret, or a patch has written to it what it may have read from one.
    pub is_confidential: bool,
}

pub enum Fields {
    /// A locked resource, less its excluded paths.
    AllBut(Vec<Field>),
    /// What folded patches wrote to another object.
    Only(BTreeSet<Field>),
}

/// `objects` are the locked resources, and every other object that a patch may read or change.
pub fn settle<'a>(
    locks: &[Arc<Lock>],
    objects: impl IntoIterator<Item = &'a mut Value>,
    kinds: &'a Kinds,
    problems: &mut Diagnostics,
) -> Vec<Settled> {
    let mut view = View::new(objects, kinds);
    let mut overwrites = Vec::new();
    let mut all: Vec<Settled> =
        locks.iter().map(|lock| fold_patches(lock, &mut view, &mut overwrites, problems)).collect();

    for settled in &mut all {
        for resource in &settled.lock.resources {
            let identity = view.identity_of(&resource.object);
            let entry = view.entry_mut(&identity);
            let excluded = exclude(resource, entry);
            overwrites.retain(|it| it.target != identity || !excluded.iter().any(|field| field.covers(&it.field)));
            entry.folded.clear();
            settled.ways.push((resource.id.clone(), Way::Folded));
            settled.kept.push(Kept {
                object: entry.json.clone(),
                fields: Fields::AllBut(excluded),
                is_confidential: entry.is_confidential,
            });
        }
        let lock = &settled.lock;
        let subresources =
            lock.resources.iter().map(|it| &it.subresources).chain(lock.patches.iter().map(|it| &it.subresources));
        for instruction in subresources.flatten() {
            settled.ways.push((instruction.id.clone(), Way::Live(Reason::Subresources)));
            settled.live.extend(Program::parse(with_request(instruction, &view)).map(Arc::new));
        }
    }
    for (_, entry) in view.entries() {
        for written in entry.folded.chunk_by(|(_, one), (_, other)| one == other) {
            let fields = written.iter().map(|(field, _)| field.clone()).collect();
            let kept = Kept {
                object: entry.json.clone(),
                fields: Fields::Only(fields),
                is_confidential: entry.is_confidential,
            };
            if let Some(settled) = all.iter_mut().find(|settled| settled.lock.name == written[0].1) {
                settled.kept.push(kept);
            }
        }
    }
    problems.extend(overwrites.into_iter().map(|overwrite| overwrite.warning));
    all
}

fn fold_patches(
    lock: &Arc<Lock>,
    view: &mut View,
    overwrites: &mut Vec<Overwrite>,
    problems: &mut Diagnostics,
) -> Settled {
    let mut settled = Settled { lock: lock.clone(), ways: Vec::new(), live: Vec::new(), kept: Vec::new() };
    let mut found = Diagnostics::default();
    for (program, written) in lock.templates() {
        let way = Fold { lock, program, written }.run(view, overwrites, &mut found);
        settled.live.extend(matches!(way, Way::Live(_)).then(|| program.clone()));
        settled.ways.push((program.instruction.id.clone(), way));
    }
    problems.extend_about(found, None, || lock.input.subject());
    settled
}

/// Lists the resource's excluded fields in its annotation.
fn exclude(resource: &Resource, entry: &mut Entry) -> Vec<Field> {
    let fields = |paths: &[JsonPath]| paths.iter().flat_map(|path| expand(path, &entry.json)).collect::<Vec<_>>();
    let mut locked = fields(&resource.locked);
    locked.extend(entry.folded.iter().map(|(field, _)| field.clone()));
    locked.extend(resource.inherited.iter().map(|key| Field::of(&["metadata", "annotations", key])));
    let excluded = excluded::settle(&entry.json, fields(&resource.excluded), locked);

    let mut object = entry.json.clone();
    Field::of(&["metadata", "annotations", EXCLUDED_PATHS]).set(&mut object, json!(excluded).to_string().into());
    entry.replace(object, entry.origin());
    excluded
}

/// Ties an approval to the certificate request that the stream holds, if it holds it.
fn with_request(instruction: &Instruction, view: &View) -> Instruction {
    let mut instruction = instruction.clone();
    if let Some(target) = view.find(&instruction.targets(), &instruction.lock.namespace) {
        let approvals = instruction.subresources.iter_mut().filter(|subresource| subresource.is_approval());
        approvals.for_each(|approval| approval.request = Some(requested(&view.entry(&target).json)));
    }
    instruction
}
