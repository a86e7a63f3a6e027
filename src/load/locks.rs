//! Reads a `ResourceLocker` or a `Patch`.

use crate::api::lock::Lock;
use crate::api::{Decoder, Input};
use crate::diagnostic::Diagnostic;
use crate::value::Value;

pub fn read(document: &Value, decoder: &mut Decoder<'_>) -> Option<Input<Lock>> {
    let message = format!("this version cannot compile a {}", decoder.kind.name());
    decoder.problems.push(Diagnostic::error("unknown-kind", message).at(document.origin));
    None
}
