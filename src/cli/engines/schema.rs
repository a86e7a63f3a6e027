//! `schema`

use clap::builder::{PossibleValuesParser, TypedValueParser};
use schemars::generate::SchemaSettings;
use schemars::transform::{RecursiveTransform, Transform};
use schemars::{JsonSchema, Schema, SchemaGenerator};
use serde_json::json;

use crate::api::config::Config;
use crate::api::definition::DefinitionSpec;
use crate::api::inventory::{GreenhouseClusterSpec, InventorySpec};
use crate::api::lock::{Lock, PatchSpec};
use crate::api::overrides::OverridesSpec;
use crate::api::plugin::PluginSpec;
use crate::api::preset::PresetSpec;
use crate::api::umbrella::UmbrellaSpec;
use crate::api::{Kind, Metadata};
use crate::cli::{Exit, output};
use crate::stream::encode::Format;
use crate::value::Value;
use crate::value::decode::Unknown;

/// Print the JSON Schema of an input kind, for editors
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fleetloom schema Overrides > .schemas/overrides.json
  fleetloom schema PluginPreset -o yaml")]
pub struct Args {
    /// The kind
    #[arg(ignore_case = true, value_parser = kinds())]
    kind: Kind,
    /// The format
    #[arg(short, long, value_enum, default_value = "json")]
    output: Format,
}

fn kinds() -> impl TypedValueParser<Value = Kind> {
    let find =
        |name: String| Kind::ALL.into_iter().find(|it| it.name().eq_ignore_ascii_case(&name)).ok_or("no such kind");
    PossibleValuesParser::new(Kind::ALL.map(Kind::name)).try_map(find)
}

pub fn run(Args { kind, output }: Args) -> anyhow::Result<Exit> {
    let schema = match kind {
        Kind::Fleet => of::<Config>,
        Kind::ClusterInventory => of::<InventorySpec>,
        Kind::Overrides => of::<OverridesSpec>,
        Kind::Umbrella => of::<UmbrellaSpec>,
        Kind::PluginPreset => of::<PresetSpec>,
        Kind::Plugin => of::<PluginSpec>,
        Kind::PluginDefinition | Kind::ClusterPluginDefinition => of::<DefinitionSpec>,
        Kind::Cluster => of::<GreenhouseClusterSpec>,
        Kind::ResourceLocker => of::<Lock>,
        Kind::Patch => of::<PatchSpec>,
    }(kind);
    output::print_value(&Value::from_json(schema.as_value(), Default::default()), output)?;
    Ok(Exit::Done)
}

/// Draft 7 is the newest that every editor reads.
fn of<Spec: JsonSchema>(kind: Kind) -> Schema {
    let settings = SchemaSettings::draft07().with(|it| it.inline_subschemas = true);
    let mut generator = SchemaGenerator::new(settings.clone());
    let needs_name = !matches!(kind, Kind::Fleet | Kind::ClusterInventory);
    let mut metadata = generator.subschema_for::<Metadata>();
    metadata.remove("description");
    metadata.insert("required".into(), json!(Vec::from_iter(needs_name.then_some("name"))));
    let required: Vec<_> = ["apiVersion", "kind"].into_iter().chain(needs_name.then_some("metadata")).collect();
    let mut schema = schemars::json_schema!({
        "$schema": settings.meta_schema,
        "title": kind.name(),
        "type": "object",
        "required": required,
        "properties": {
            "apiVersion": {"const": kind.api_version()},
            "kind": {"const": kind.name()},
            "metadata": metadata,
            "spec": generator.subschema_for::<Spec>(),
            "status": {},
        },
        "definitions": generator.take_definitions(true),
    });
    if kind.unknown_fields() == Unknown::Error {
        RecursiveTransform(refuse_unknown_fields).transform(&mut schema);
    }
    schema
}

fn refuse_unknown_fields(schema: &mut Schema) {
    if schema.get("properties").is_some() {
        schema.insert("additionalProperties".into(), false.into());
    }
}
