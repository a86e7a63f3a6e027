//! What the plugins of one preset share. A written or observed Plugin has a blueprint of its own.

use std::sync::{Arc, OnceLock};

use super::draft::Base;
use crate::api::definition::Definition;
use crate::api::option::Setting;
use crate::api::plugin::{DefinitionKind, DeletionPolicy, Template};
use crate::api::preset::Preset;
use crate::api::{Input, Kind, label};
use crate::diagnostic::Origin;
use crate::kubernetes::Labels;
use crate::load::Fleet;
use crate::value::Value;

const PROPAGATE_LABELS: &str = "greenhouse.sap/propagate-labels";
const PROPAGATE_ANNOTATIONS: &str = "greenhouse.sap/propagate-annotations";
/// It describes the object that `kubectl get` printed, and may repeat its secrets.
const LAST_APPLIED: &str = "kubectl.kubernetes.io/last-applied-configuration";

pub enum Maker {
    Preset(Arc<Input<Preset>>),
    Written(Arc<Input<Template>>),
    /// Managed elsewhere. It is only read, as it is.
    Observed(Arc<Input<Template>>),
}

pub struct Blueprint {
    pub maker: Maker,
    pub definition: Option<Arc<Input<Definition>>>,
    pub definition_kind: Kind,
    /// Those of its plugins, except that a preset's lack the cluster's.
    pub labels: Labels,
    pub annotations: Labels,
    /// For clusters without overrides: with the definition's defaults, and without.
    pub(super) bases: [OnceLock<Arc<Base>>; 2],
}

macro_rules! of_input {
    ($(pub fn $name:ident -> $type:ty = $input:ident => $value:expr;)+) => {
        $(pub fn $name(&self) -> $type {
            match self {
                Self::Preset($input) => $value,
                Self::Written($input) | Self::Observed($input) => $value,
            }
        })+
    };
}

impl Maker {
    of_input! {
        pub fn name -> &str = it => &it.name;
        pub fn namespace -> &str = it => &it.namespace;
        pub fn labels -> &Labels = it => &it.labels;
        pub fn annotations -> &Labels = it => &it.annotations;
        pub fn origin -> Origin = it => it.origin;
        pub fn document -> &Value = it => &it.document;
    }

    pub fn template(&self) -> &Template {
        match self {
            Self::Preset(it) => &it.spec.template,
            Self::Written(it) | Self::Observed(it) => &it.spec,
        }
    }

    pub fn preset(&self) -> Option<&Preset> {
        if let Self::Preset(it) = self { Some(&it.spec) } else { None }
    }

    /// Every option that it has on any cluster.
    pub fn settings(&self) -> impl Iterator<Item = &Arc<Setting>> {
        self.template()
            .options
            .iter()
            .chain(self.preset().into_iter().flat_map(|it| it.overrides.values()).flat_map(|it| &it.it))
    }
}

impl Blueprint {
    pub fn new(maker: Maker, fleet: &Fleet) -> Self {
        let wanted = &maker.template().definition;
        let is_ours = !matches!(maker, Maker::Observed(_));
        let definition = fleet.definition(maker.namespace(), wanted).filter(|_| is_ours).cloned();
        let definition_kind = match wanted.kind {
            Some(DefinitionKind::PluginDefinition) => Kind::PluginDefinition,
            Some(DefinitionKind::ClusterPluginDefinition) => Kind::ClusterPluginDefinition,
            None => definition.as_ref().map_or(Kind::PluginDefinition, |it| it.kind),
        };

        let (mut labels, mut annotations) = (maker.labels().clone(), maker.annotations().clone());
        annotations.remove(LAST_APPLIED);
        if maker.preset().is_some() {
            let is_named = |list: &str, key: &str| {
                maker
                    .annotations()
                    .get(list)
                    .is_some_and(|names| names.split(',').any(|name| names_key(name.trim(), key)))
            };
            labels.retain(|key, _| is_named(PROPAGATE_LABELS, key) && key != label::CLUSTER);
            annotations.retain(|key, _| is_named(PROPAGATE_ANNOTATIONS, key));
            labels.insert(label::PRESET.into(), maker.name().into());
        }
        if is_ours {
            let key =
                if definition_kind == Kind::PluginDefinition { label::DEFINITION } else { label::CLUSTER_DEFINITION };
            labels.insert(key.into(), wanted.name.clone());
        }
        labels
            .extend(maker.template().cluster_name.as_ref().map(|cluster| (label::CLUSTER.into(), cluster.it.clone())));

        Self { maker, definition, definition_kind, labels, annotations, bases: Default::default() }
    }

    /// Whether its release stays when the plugin goes.
    pub fn retains(&self) -> bool {
        self.maker.template().deletion_policy == Some(DeletionPolicy::Retain)
            || self.maker.preset().is_some_and(|it| it.retains)
    }
}

/// `prefix/*` names every key with that prefix.
fn names_key(name: &str, key: &str) -> bool {
    name == key || name.strip_suffix('*').is_some_and(|prefix| prefix.ends_with('/') && key.starts_with(prefix))
}
