//! YAML in and out, with the meaning that kubectl and Helm give it. JSON is read as YAML.

mod errors;
mod read;
pub mod scalar;
mod write;

pub use read::{parse, parse_rendered, parse_text, parse_typed_by};
pub use write::{to_document, to_string};
