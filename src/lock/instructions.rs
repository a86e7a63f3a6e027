//! What an enforcer is told to do: the format of its ConfigMap.
//!
//! Clusters store this, and the image that reads it is upgraded apart from the program that
//! writes it. So fields are only ever added, and a reader refuses one that it does not know.

use std::fmt;

use serde::{Deserialize, Serialize};
use serde_json::Value as Json;

use super::program::Program;
use super::reader::Query;
use super::subresource::Subresource;
use super::yaml;
use crate::api::lock::LockKind;
use crate::diagnostic::{Diagnostic, Diagnostics, Sources};
use crate::kubernetes::Selector;
use crate::kubernetes::patch::PatchType;
use crate::value::Value;
use crate::value::decode::{Located, Unknown, decode};

const API_VERSION: &str = "fleetloom.dev/v1alpha1";
const KIND: &str = "EnforcerInstructions";

#[derive(Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
struct Document<T> {
    api_version: String,
    kind: String,
    /// In the order in which they apply.
    patches: Vec<T>,
}

/// One patch, or the subresources of one locked resource.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Instruction {
    pub lock: LockName,
    pub id: String,
    pub target: Target,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub sources: Vec<Source>,
    #[serde(default)]
    pub patch_type: PatchType,
    #[serde(default, skip_serializing_if = "String::is_empty")]
    pub template: String,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub subresources: Vec<Subresource>,
}

#[derive(Clone, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct LockName {
    pub kind: LockKind,
    pub namespace: String,
    pub name: String,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Target {
    pub api_version: String,
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub name: Option<String>,
    #[serde(default, skip_serializing_if = "Selector::is_empty")]
    pub label_selector: Selector,
    #[serde(default, skip_serializing_if = "Selector::is_empty")]
    pub annotation_selector: Selector,
}

/// Its namespace and name may be templates over the target.
#[derive(Clone, Debug, Serialize, Deserialize)]
#[serde(rename_all = "camelCase")]
pub struct Source {
    pub api_version: String,
    pub kind: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub namespace: Option<String>,
    pub name: String,
    #[serde(default, skip_serializing_if = "Option::is_none")]
    pub field_path: Option<String>,
}

impl Instruction {
    /// Where its targets are. Without a namespace, a `Patch` looks in all and a locker in its own.
    pub fn targets(&self) -> Query {
        let Target { api_version, kind, namespace, name, .. } = self.target.clone();
        let own = (self.lock.kind == LockKind::ResourceLocker).then(|| self.lock.namespace.clone());
        Query { api_version, kind, namespace: namespace.or(own), name }
    }

    /// Whether the object is one of its targets. A name beats the selectors.
    pub fn selects(&self, object: &Json) -> bool {
        let matches = |selector: &Selector, key: &str| {
            let texts = object["metadata"][key].as_object().into_iter().flatten();
            selector.is_empty()
                || selector
                    .matches(&texts.filter_map(|(key, text)| Some((key.clone(), text.as_str()?.to_owned()))).collect())
        };
        let Target { name, label_selector, annotation_selector, .. } = &self.target;
        self.targets().selects(&Query::of(object))
            && (name.is_some() || matches(label_selector, "labels") && matches(annotation_selector, "annotations"))
    }
}

impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "patch `{}` of {}", self.id.escape_debug(), self.lock)
    }
}

impl fmt::Display for LockName {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{} {}/{}", self.kind.as_str(), self.namespace, self.name.escape_debug())
    }
}

pub fn write<'a>(patches: impl IntoIterator<Item = &'a Instruction>) -> String {
    let document =
        Document { api_version: API_VERSION.to_owned(), kind: KIND.to_owned(), patches: patches.into_iter().collect() };
    yaml::write(&serde_json::json!(document))
}

/// The patches of a file's documents, ready to run.
pub fn read(documents: &[Value], sources: &Sources, problems: &mut Diagnostics) -> Vec<Program> {
    let invalid = |message: String, origin| Diagnostic::error("invalid-instructions", message).at(origin);
    let mut programs = Vec::new();
    for document in documents {
        // A template may spell out a Secret's data.
        sources.conceal_file(document.origin.file());
        if (document.text(&["apiVersion"]), document.text(&["kind"])) != (Some(API_VERSION), Some(KIND)) {
            let error = invalid(format!("this is no document of the kind {KIND} in {API_VERSION}"), document.origin);
            problems.push(
                error.help("pass the text that an enforcer's ConfigMap holds, or the folder of the repo without -f"),
            );
            continue;
        }
        let decoded: Option<Document<Located<Instruction>>> = decode(document, KIND, Unknown::Error, sources, problems);
        for Located { it, origin } in decoded.map(|document| document.patches).unwrap_or_default() {
            let name = it.to_string();
            match Program::parse(it) {
                Ok(program) => programs.push(program),
                Err(failures) => problems.extend(
                    failures.iter().map(|it| invalid(format!("{name} does not parse: {}", it.describe(true)), origin)),
                ),
            }
        }
    }
    programs
}
