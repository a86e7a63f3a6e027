//! Keeps Flux's `postBuild` substitution away from what we generate.

use super::encode::Format;
use super::{Object, Owner};
use crate::diagnostic::Diagnostics;
use crate::target::metadata::without_substitution;
use crate::value::Value;

impl Object {
    /// The object as Flux may get it, and its text. Both have its secrets in the clear.
    /// What passed through is left as it is: its author may want its variables replaced.
    pub fn for_flux(&self, format: Format, problems: &mut Diagnostics) -> Option<(Value, String)> {
        let value = problems.ok(self.revealed())?;
        let text = format.text(self, &value, problems);
        if matches!(self.owner, Owner::Fleet) || !text.contains('$') {
            return Some((value, text));
        }
        let value = without_substitution(&value);
        let text = format.text(self, &value, problems);
        Some((value, text))
    }
}
