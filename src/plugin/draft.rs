//! A plugin's values with every edit applied, and a stand-in wherever an option has to be computed.

use std::sync::{Arc, OnceLock};

use indexmap::IndexMap;

use super::evaluate::Computed;
use super::listing::Listing;
use super::reference::Views;
use super::{Maker, Plugin, Resolver};
use crate::api::definition::Declared;
use crate::api::option::Setting;
use crate::diagnostic::{Diagnostic, Diagnostics, Origin};
use crate::layer::{self, Change};
use crate::value::{Data, Edit, Path, Pending, Step, Value, map};

/// An option to compute, and what stands in its place if an optional reference finds nothing.
#[derive(Clone)]
pub struct Slot {
    pub setting: Arc<Setting>,
    pub fallback: Option<Value>,
    pub result: OnceLock<Result<Arc<Computed>, Diagnostic>>,
}

/// The options of a definition, a preset and a cluster's overrides. Most clusters of a preset share one.
pub struct Base {
    /// In the order in which they become paths.
    pub settings: Vec<Arc<Setting>>,
    /// Those that lost to one of the same name, earliest first.
    pub replaced: Vec<Arc<Setting>>,
    tree: Value,
    slots: Vec<Slot>,
    problems: Diagnostics,
}

pub struct Draft {
    pub base: Arc<Base>,
    /// The globals, then the layers.
    pub changes: Vec<Change>,
    pub tree: Value,
    pub slots: Vec<Slot>,
    pub problems: Diagnostics,
    pub listing: OnceLock<Listing>,
    pub views: Views,
}

impl Base {
    fn new(declared: &[Declared], with_defaults: bool, written: &[&[Arc<Setting>]]) -> Self {
        let defaults: IndexMap<&str, &Arc<Setting>> = declared
            .iter()
            .filter(|_| with_defaults)
            .filter_map(|it| Some((&*it.name, it.default.as_ref()?)))
            .collect();
        let mut by_name = defaults.clone();
        let replaced =
            written.iter().copied().flatten().filter_map(|it| by_name.insert(&it.name, it)).cloned().collect();
        if !declared.is_empty() {
            by_name.sort_unstable_keys();
        }

        let is_default =
            |setting: &Arc<Setting>| defaults.get(&*setting.name).is_some_and(|it| Arc::ptr_eq(it, setting));
        let (mut tree, mut slots, mut problems) = (Value::empty_map(), Vec::new(), Diagnostics::default());
        for (position, (name, setting)) in by_name.iter().enumerate() {
            if let Some(lost) =
                tree.find(&setting.path).filter(|it| is_default(setting) && Some(*it) != setting.fixed.as_ref())
            {
                let above = by_name[..position].values().rev().find(|it| setting.path.starts_with(&it.path));
                problems.extend(above.filter(|it| !is_default(it)).map(|_| overwritten(setting, lost.origin)));
            }
            let fallback = || defaults.get(name).and_then(|it| it.fixed.clone());
            set(&mut tree, &mut slots, setting, |_| fallback(), &mut problems);
        }
        Self { settings: by_name.into_values().cloned().collect(), replaced, tree, slots, problems }
    }
}

/// A default that takes the place of something inside a value that the user set.
pub fn overwritten(default: &Setting, lost: Origin) -> Diagnostic {
    Diagnostic::warning(
        "default-wins",
        format!("this value has no effect: the definition's default for `{}` overwrites it", default.name),
    )
    .at(lost.key())
    .also(default.origin.key(), "this default")
    .help(format!("set it as an option of its own, named `{}`", default.name))
}

fn set(
    tree: &mut Value,
    slots: &mut Vec<Slot>,
    setting: &Arc<Setting>,
    fallback: impl FnOnce(&Value) -> Option<Value>,
    problems: &mut Diagnostics,
) {
    let value = setting.fixed.clone().filter(|_| !setting.is_computed()).unwrap_or_else(|| {
        slots.push(Slot { setting: setting.clone(), fallback: fallback(tree), result: OnceLock::new() });
        Value::new(Data::Pending(Arc::new(Pending { option: slots.len() - 1, then: Vec::new() })), setting.origin)
    });
    tree.apply(&Edit::Set(setting.path.clone(), value), problems);
}

impl Draft {
    pub fn new(resolver: &Resolver, plugin: &Plugin) -> Self {
        let base = base_of(plugin);
        let (mut tree, mut slots, mut problems) = (base.tree.clone(), base.slots.clone(), base.problems.clone());
        let variables = plugin.variables(&resolver.fleet);

        let mut changes = Vec::new();
        if resolver.fleet.config.inject_globals
            && !plugin.is_preset_view
            && !matches!(plugin.blueprint.maker, Maker::Observed(_))
        {
            let cluster = plugin.cluster.as_ref().map(|it| it.origin);
            let global = |(path, value): (Path, &Value)| {
                let is_the_clusters = matches!(&path[2], Step::Key(key) if key == "clusterName" || key == "metadata");
                let origin = cluster.filter(|_| is_the_clusters).unwrap_or(plugin.origin());
                Change::Option(Arc::new(Setting::fixed(path.to_string(), path, value.clone().at(origin))))
            };
            changes.extend(
                map! { "global" => map! { "greenhouse" => variables.greenhouse() } }.leaves().into_iter().map(global),
            );
        }
        for layer in &plugin.layers {
            layer::add_changes(&layer.spec, &resolver.files, &variables, &mut changes, &mut problems);
        }
        for change in &changes {
            match change {
                Change::Edit(edit) => tree.apply(edit, &mut problems),
                Change::Option(setting) => {
                    set(&mut tree, &mut slots, setting, |tree| tree.find(&setting.path).cloned(), &mut problems)
                }
            }
        }
        Self { base, changes, tree, slots, problems, listing: OnceLock::new(), views: Views::default() }
    }

    /// The draft that references share. A thread never waits for another's: it makes its own, and one of them stays.
    pub fn shared(resolver: &Resolver, plugin: &Plugin) -> Result<Arc<Self>, Diagnostic> {
        let draft = plugin.draft.get().unwrap_or_else(|| {
            let made = Arc::new(Self::new(resolver, plugin));
            plugin.draft.get_or_init(|| made)
        });
        draft
            .problems
            .iter()
            .find(|it| it.is_error())
            .map_or_else(|| Ok(draft.clone()), |error| Err(error.clone().on_cluster(plugin.cluster_name())))
    }

    /// The options that were written, after the definition's defaults and those of the preset.
    pub fn settings(&self) -> impl Iterator<Item = &Arc<Setting>> {
        self.base.settings.iter().chain(
            self.changes.iter().filter_map(|change| if let Change::Option(it) = change { Some(it) } else { None }),
        )
    }
}

fn base_of(plugin: &Plugin) -> Arc<Base> {
    let blueprint = &plugin.blueprint;
    let declared = blueprint.definition.as_ref().map_or(&[][..], |it| &it.spec.options);
    let make = |written: &[&[_]]| Arc::new(Base::new(declared, !plugin.is_preset_view, written));
    let options = &plugin.template().options;
    match blueprint
        .maker
        .preset()
        .zip(plugin.cluster_name())
        .and_then(|(preset, cluster)| preset.overrides.get(cluster))
    {
        Some(overrides) => make(&[options, overrides]),
        None => blueprint.bases[usize::from(plugin.is_preset_view)].get_or_init(|| make(&[options])).clone(),
    }
}
