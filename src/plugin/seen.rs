//! A referenced Plugin or preset as an expression sees it. Nothing in it is evaluated until it is read.

use std::sync::{Arc, OnceLock};

use super::draft::Draft;

use super::{Maker, Plugin, Resolver};
use crate::api::option::Setting;
use crate::api::{GREENHOUSE_API, Kind};
use crate::diagnostic::{Diagnostic, Diagnostics};
use crate::expr::{Fields, Items, View};
use crate::value::{Data, Path, Secret, Step, Text, Value, map};

const OPTIONS: &str = "optionValues";

pub struct Seen<'a> {
    resolver: &'a Resolver,
    plugin: &'a Arc<Plugin>,
    reader: &'a Plugin,
    /// The reader's option.
    setting: &'a Setting,
    draft: OnceLock<Arc<Draft>>,
}

enum Part {
    Variables,
    Object,
    Spec,
    /// A preset's `spec.plugin`.
    Template,
    Options,
    Option(usize),
    /// A map or list of the values. Under `optionValues` its secrets are left out; under `values` reading one fails.
    Values {
        node: Value,
        omits_secrets: bool,
    },
}

pub struct Lazy<'a>(Arc<Seen<'a>>, Part);

impl<'a> Seen<'a> {
    pub fn new(resolver: &'a Resolver, plugin: &'a Arc<Plugin>, reader: &'a Plugin, setting: &'a Setting) -> Arc<Self> {
        Arc::new(Self { resolver, plugin, reader, setting, draft: OnceLock::new() })
    }

    pub fn variables(self: &Arc<Self>) -> Lazy<'a> {
        Lazy(self.clone(), Part::Variables)
    }

    /// The names of its options: all, or those that show no value.
    pub fn options(&self, all: bool) -> Vec<String> {
        let Ok(draft) = self.draft() else { return Vec::new() };
        let is_withheld = |path: &Path| match draft.tree.find(path).map(|it| &it.data) {
            Some(Data::Pending(pending)) => {
                self.plugin.is_preset_view && draft.slots[pending.option].setting.reference.is_some()
            }
            other => matches!(other, Some(Data::Secret(_))),
        };
        draft
            .listed(self.plugin)
            .iter()
            .filter(|(_, path)| all || is_withheld(path))
            .map(|(name, _)| name.to_string())
            .collect()
    }

    fn draft(&self) -> Result<&Draft, Diagnostic> {
        if let Some(draft) = self.draft.get() {
            return Ok(draft);
        }
        let draft = Draft::shared(self.resolver, self.plugin)?;
        Ok(self.draft.get_or_init(|| draft))
    }

    /// The node itself, or what it stands in for.
    fn settled(&self, node: Option<&Value>) -> Result<Option<Value>, Diagnostic> {
        let Some(Data::Pending(pending)) = node.map(|it| &it.data) else { return Ok(node.cloned()) };
        let mut problems = Diagnostics::default();
        let value = self.resolver.settle(self.plugin, self.draft()?, pending, &mut problems);
        problems.into_iter().find(Diagnostic::is_error).map_or_else(|| self.settled(value.as_ref()), Err)
    }

    fn value_at(&self, steps: &[Step]) -> Result<Option<Value>, Diagnostic> {
        steps.iter().try_fold(Some(self.draft()?.tree.clone()), |node, step| {
            self.settled(node.as_ref().and_then(|it| it.child(step)))
        })
    }

    fn view(self: &Arc<Self>, node: Option<Value>, omits_secrets: bool) -> Result<Option<View<'a>>, Diagnostic> {
        let Some(node) = node else { return Ok(None) };
        let lazy = |node| Arc::new(Lazy(self.clone(), Part::Values { node, omits_secrets }));
        match node.data {
            Data::Map(_) => Ok(Some(View::Map(lazy(node)))),
            Data::List(_) => Ok(Some(View::List(lazy(node)))),
            Data::Secret(_) if omits_secrets => Ok(None),
            Data::Secret(_) => {
                let message = format!(
                    "{} cannot read its option `{}` from {}",
                    self.reader.preset_name(),
                    self.setting.name,
                    self.plugin.preset_name()
                );
                Err(Diagnostic::error("ref-failed", message)
                    .label("it reads a secret, which no reference may")
                    .caused_by("secret")
                    .at(self.setting.origin.key()))
            }
            _ => Ok(Some(View::Value(node))),
        }
    }

    fn kind(&self) -> Kind {
        if self.plugin.is_preset_view { Kind::PluginPreset } else { Kind::Plugin }
    }

    /// One of our Plugins is seen finished. Presets and observed Plugins are seen as they are written.
    fn written(&self, keys: &[&str]) -> Value {
        let maker = &self.plugin.blueprint.maker;
        let as_written = || maker.document().dig(keys).cloned().unwrap_or_else(Value::empty_map);
        match keys {
            ["metadata"] if self.plugin.is_preset_view => map! {
                "name" => maker.name(),
                "namespace" => maker.namespace(),
                "labels" => Value::unless_empty(maker.labels()),
                "annotations" => Value::unless_empty(maker.annotations()),
            },
            _ if self.plugin.is_preset_view || matches!(maker, Maker::Observed(_)) => as_written(),
            ["metadata"] => self.plugin.metadata(),
            _ => self.plugin.spec(),
        }
    }
}

impl<'a> Lazy<'a> {
    fn part(&self, part: Part) -> Option<View<'a>> {
        let is_list = matches!(part, Part::Options);
        let lazy = Arc::new(Self(self.0.clone(), part));
        Some(if is_list { View::List(lazy) } else { View::Map(lazy) })
    }

    fn option(&self, index: usize, key: &str) -> Result<Option<View<'a>>, Diagnostic> {
        let seen = &self.0;
        let Some((name, path)) = seen.draft()?.listed(seen.plugin).get_index(index) else { return Ok(None) };
        Ok(match key {
            "name" => Some(View::Value(name.into())),
            "value" => seen.view(seen.value_at(path)?, true)?,
            "valueFrom" => match seen.draft()?.tree.find(path).and_then(Value::as_secret) {
                Some(Secret::Key { name, key }) => {
                    Some(View::Value(map! { "secret" => map! { "name" => name, "key" => key } }))
                }
                _ => None,
            },
            _ => None,
        })
    }
}

impl<'a> Fields<'a> for Lazy<'a> {
    fn keys(&self) -> Vec<Text> {
        let fixed = |keys: &[&str]| keys.iter().copied().map(Text::from).collect();
        let with_options = |written: Value| {
            written.entries().map(|(key, _)| key.clone()).filter(|key| key != OPTIONS).chain([OPTIONS.into()]).collect()
        };
        match &self.1 {
            Part::Variables => {
                fixed(&["object", "metadata", "spec", "status", "values", "global", "cluster", "plugin"])
            }
            Part::Object => fixed(&["apiVersion", "kind", "metadata", "spec", "status"]),
            Part::Spec => with_options(self.0.written(&["spec"])),
            Part::Template => with_options(self.0.written(&["spec", "plugin"])),
            Part::Option(_) => fixed(&["name", "value", "valueFrom"]),
            Part::Values { node, .. } => node.entries().map(|(key, _)| key.clone()).collect(),
            Part::Options => Vec::new(),
        }
    }

    fn get(&self, key: &str) -> Result<Option<View<'a>>, Diagnostic> {
        let seen = &self.0;
        let plain = |value: Value| Some(View::Value(value));
        Ok(match (&self.1, key) {
            (Part::Option(index), _) => self.option(*index, key)?,
            (Part::Values { node, omits_secrets }, _) => seen.view(seen.settled(node.get(key))?, *omits_secrets)?,
            (Part::Variables, "object") => self.part(Part::Object),
            (Part::Variables, "values") => seen.view(Some(seen.draft()?.tree.clone()), false)?,
            (Part::Variables | Part::Object, "metadata") => plain(seen.written(&["metadata"])),
            (Part::Variables | Part::Object, "spec") => self.part(Part::Spec),
            (Part::Variables | Part::Object, "status") => plain(
                seen.plugin.status().filter(|_| !seen.plugin.is_preset_view).cloned().unwrap_or_else(Value::empty_map),
            ),
            (Part::Variables, _) => seen.reader.variables(&seen.resolver.fleet).get(key)?,
            (Part::Object, "apiVersion") => plain(GREENHOUSE_API.into()),
            (Part::Object, "kind") => plain(seen.kind().name().into()),
            (Part::Spec, "plugin") if seen.plugin.is_preset_view => self.part(Part::Template),
            // Some of upstream's examples read a preset's options as `spec.optionValues`.
            (Part::Spec | Part::Template, OPTIONS) => seen.draft().map(|_| self.part(Part::Options))?,
            (Part::Spec, _) => seen.written(&["spec"]).get(key).cloned().and_then(plain),
            (Part::Template, _) => seen.written(&["spec", "plugin"]).get(key).cloned().and_then(plain),
            (Part::Object | Part::Options, _) => None,
        })
    }
}

impl<'a> Items<'a> for Lazy<'a> {
    fn count(&self) -> usize {
        match &self.1 {
            Part::Values { node, .. } => node.as_list().map_or(0, <[_]>::len),
            _ => self.0.draft().map_or(0, |draft| draft.listed(self.0.plugin).len()),
        }
    }

    fn position_of(&self, name: &str) -> Option<Option<usize>> {
        let options = self.0.draft().ok().filter(|_| matches!(self.1, Part::Options))?;
        Some(options.listed(self.0.plugin).get_index_of(name))
    }

    fn get(&self, index: usize) -> Result<View<'a>, Diagnostic> {
        let item = match &self.1 {
            Part::Values { node, omits_secrets } => {
                self.0.view(self.0.settled(node.child(&Step::Index(index)))?, *omits_secrets)?
            }
            _ => self.part(Part::Option(index)),
        };
        Ok(item.unwrap_or(View::Value(Value::default())))
    }
}
