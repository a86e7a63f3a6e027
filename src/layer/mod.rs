//! Overrides and values files, as lists of edits.

mod files;
mod sops;
mod values_file;
mod variables;

use std::sync::Arc;

use crate::api::option::Setting;
use crate::api::overrides::Overrides;
use crate::diagnostic::Diagnostics;
use crate::value::Edit;
pub use files::Files;
pub use sops::{Cipher, Keys};
pub use values_file::{Secrecy, parse_values};
pub use variables::Variables;

/// One step of a layer. An option becomes an edit only in the resolver, which may have to compute it.
#[derive(Clone, Debug)]
pub enum Change {
    Edit(Edit),
    Option(Arc<Setting>),
}

/// Adds what a layer does to one plugin, in the order in which it applies.
pub fn add_changes(
    layer: &Overrides,
    files: &Files,
    variables: &Variables<'_>,
    changes: &mut Vec<Change>,
    problems: &mut Diagnostics,
) {
    let merge = |values| Change::Edit(Edit::Merge(values));
    changes.extend(files.documents(&layer.values_files, variables, problems).into_iter().map(merge));
    changes.extend(layer.values.clone().map(merge));
    changes.extend(layer.options.iter().cloned().map(Change::Option));
    changes.extend(layer.appends.iter().cloned().map(Change::Edit));
    changes.extend(files.documents(&layer.secret_files, variables, problems).into_iter().map(merge));
    changes.extend(layer.unsets.iter().cloned().map(Change::Edit));
}
