//! Values as JSON. A secret is masked unless it was revealed first.

use serde::ser::{Error, Serialize, Serializer};
use serde_json::Value as Json;
use serde_json::value::RawValue;

use super::{Data, MASK, Map, Value};
use crate::diagnostic::Origin;

impl Serialize for Value {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match &self.data {
            Data::Null | Data::Pending(_) => out.serialize_unit(),
            Data::Bool(it) => out.serialize_bool(*it),
            Data::Int(it) => out.serialize_i64(*it),
            Data::BigInt(digits) => RawValue::from_string(digits.to_string()).map_err(Error::custom)?.serialize(out),
            Data::Float(it) => out.serialize_f64(*it),
            Data::Str(it) => out.serialize_str(it),
            Data::List(items) => out.collect_seq(items.iter()),
            Data::Map(entries) => out.collect_map(entries.iter()),
            Data::Secret(_) => out.serialize_str(MASK),
        }
    }
}

impl Value {
    /// For crates that work on `serde_json`'s tree, where an integer past 64 bits is rounded.
    pub fn to_json(&self) -> Json {
        serde_json::to_value(self).unwrap_or_default()
    }

    /// JSON on one line.
    pub fn to_json_text(&self) -> String {
        serde_json::to_string(self).unwrap_or_default()
    }

    pub fn from_json(json: &Json, origin: Origin) -> Self {
        let value: Value = match json {
            Json::Null => Value::default(),
            Json::Bool(it) => (*it).into(),
            Json::Number(number) => match (number.as_i64(), number.as_u64()) {
                (Some(it), _) => it.into(),
                (_, Some(it)) => Value::new(Data::BigInt(it.to_string().into()), origin),
                _ => Value::new(number.as_f64().map_or(Data::Null, Data::Float), origin),
            },
            Json::String(it) => it.into(),
            Json::Array(items) => items.iter().map(|it| Self::from_json(it, origin)).collect(),
            Json::Object(map) => {
                map.iter().map(|(key, it)| (key.into(), Self::from_json(it, origin))).collect::<Map>().into()
            }
        };
        value.at(origin)
    }
}
