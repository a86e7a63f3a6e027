//! Carries out the locks of one stream on its objects, and collects what is left for a cluster.

use std::collections::{BTreeSet, HashMap};
use std::sync::Arc;

use serde_json::{Value as Json, json};

use super::compile::{Lock, Resource};
use super::excluded::{self, EXCLUDED_PATHS, expand};
use super::fold::Fold;

use super::kinds::Kinds;
use super::overwrite::LiveWrite;
use super::program::Program;
use super::subresource::requested;
use super::view::{Entry, View};
use super::way::{Reason, Way};
use crate::diagnostic::Diagnostics;
use crate::kubernetes::field::Field;
use crate::kubernetes::jsonpath::JsonPath;
use crate::kubernetes::patch::PatchType;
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

impl Kept {
    fn new(entry: &Entry, fields: Fields) -> Self {
        Self { object: entry.json.clone(), fields, is_confidential: entry.is_confidential }
    }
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
    let (mut all, mut writes): (Vec<_>, Vec<_>) =
        locks.iter().map(|lock| fold_patches(lock, &mut view, problems)).unzip();
    for (settled, writes) in all.iter_mut().zip(&mut writes) {
        keep_resources(settled, &mut view);
        add_subresources(settled, &view, writes);
    }
    let positions: HashMap<_, _> = locks.iter().enumerate().map(|(position, lock)| (&lock.name, position)).collect();
    for (_, entry) in view.entries() {
        for written in entry.folded.chunk_by(|(_, one), (_, other)| one == other) {
            let fields = Fields::Only(written.iter().map(|(field, _)| field.clone()).collect());
            all[positions[&written[0].1]].kept.push(Kept::new(entry, fields));
        }
    }
    for (lock, writes) in locks.iter().zip(writes) {
        problems.extend(writes.iter().filter_map(|write| write.warning(lock, &view)));
    }
    all
}

fn fold_patches(lock: &Arc<Lock>, view: &mut View, problems: &mut Diagnostics) -> (Settled, Vec<LiveWrite>) {
    let mut settled = Settled { lock: lock.clone(), ways: Vec::new(), live: Vec::new(), kept: Vec::new() };
    let (mut writes, mut found) = (Vec::new(), Diagnostics::default());
    for (program, written) in lock.templates() {
        let way = Fold { lock, program, written }.run(view, &mut writes, &mut found);
        settled.live.extend(matches!(way, Way::Live(_)).then(|| program.clone()));
        settled.ways.push((program.instruction.id.clone(), way));
    }
    problems.extend_about(found, None, || lock.input.subject());
    (settled, writes)
}

fn keep_resources(settled: &mut Settled, view: &mut View) {
    for resource in &settled.lock.resources {
        let entry = view.entry_mut(&view.identity_of(&resource.object));
        let excluded = exclude(resource, entry);
        // All of it is kept, and so what patches folded into it.
        entry.folded.clear();
        settled.ways.push((resource.id.clone(), Way::Folded));
        settled.kept.push(Kept::new(entry, Fields::AllBut(excluded)));
    }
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

fn add_subresources(settled: &mut Settled, view: &View, writes: &mut Vec<LiveWrite>) {
    let lock = &settled.lock;
    let all = lock.resources.iter().map(|it| &it.subresources).chain(lock.patches.iter().map(|it| &it.subresources));
    for mut instruction in all.flatten().cloned() {
        if let Some(target) = view.find(&instruction.targets(), &lock.name.namespace) {
            let (entry, mut fields) = (view.entry(&target), Vec::new());
            for subresource in &mut instruction.subresources {
                if subresource.is_approval() {
                    subresource.request = Some(requested(&entry.json));
                } else if let Ok(patched) = entry.patched(PatchType::Merge, &subresource.body) {
                    // A body mostly has the shape of its object, as that of `scale` does.
                    fields.extend(patched.changed);
                }
            }
            writes.push(LiveWrite { id: instruction.id.clone(), origin: lock.input.origin, target, fields });
        }
        settled.ways.push((instruction.id.clone(), Way::Live(Reason::Subresources)));
        settled.live.extend(Program::parse(instruction).map(Arc::new));
    }
}
