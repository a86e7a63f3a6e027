//! The crate's YAML reader and writer, for code that works on `serde_json`'s tree.

use serde_json::Value as Json;

use crate::diagnostic::Origin;
use crate::value::{Value, yaml};

/// The one document of a text, or null if it has none.
pub fn read(text: &str) -> Result<Json, String> {
    match yaml::parse_text(text).map_err(|error| error.sentence())?.as_slice() {
        [] => Ok(Json::Null),
        [document] => Ok(document.to_json()),
        _ => Err("it holds more than one document".to_owned()),
    }
}

pub fn write(value: &Json) -> String {
    yaml::to_string(&Value::from_json(value, Origin::NONE))
}
