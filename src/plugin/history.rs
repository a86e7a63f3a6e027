//! The edits behind a set of values, for `explain`. Rendering keeps no such record.

use super::Resolved;
use super::draft::Slot;
use crate::api::option::Setting;
use crate::diagnostic::Origin;
use crate::layer::Change;
use crate::value::{Edit, Text, Value};

#[derive(Default)]
pub struct History {
    pub values: Value,
    /// Earliest first. An option that was replaced before it was evaluated stands as the text of its expression.
    pub edits: Vec<Edit>,
    /// What each computed option read, by the origin of its values.
    pub reads: Vec<(Origin, Vec<Text>)>,
}

impl Resolved<'_> {
    pub fn history(&self) -> History {
        let draft = &self.draft;
        let computed = |slot: &Slot| slot.result.get().cloned()?.ok();
        let results: foldhash::HashMap<Origin, _> =
            draft.slots.iter().filter_map(|slot| Some((slot.setting.origin, computed(slot)?))).collect();
        let set = |setting: &Setting| {
            let text = setting.reference.as_ref().map(|it| &it.expression).or(setting.expression.as_ref());
            let value = match (results.get(&setting.origin), text) {
                (Some(result), Some(_)) => result.value.clone()?,
                (None, Some(text)) => Value::from(text.trim()).at(setting.origin),
                (_, None) => setting.fixed.clone()?,
            };
            Some(Edit::Set(setting.path.clone(), value))
        };
        let layered = draft.changes.iter().filter_map(|change| match change {
            Change::Edit(edit) => Some(edit.clone()),
            Change::Option(setting) => set(setting),
        });
        History {
            values: self.values.clone(),
            edits: draft
                .base
                .replaced
                .iter()
                .chain(&draft.base.settings)
                .filter_map(|it| set(it))
                .chain(layered)
                .collect(),
            reads: draft
                .slots
                .iter()
                .filter_map(|slot| Some((slot.setting.origin, computed(slot)?.reads.clone())))
                .collect(),
        }
    }
}
