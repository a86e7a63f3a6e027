//! The input kinds as types. They hold no logic beyond their own validity.

pub mod config;
pub mod definition;
pub mod files;
mod input;
pub mod inventory;
mod kind;
pub mod lock;
pub mod option;
pub mod overrides;
pub mod placeholder;
pub mod plugin;
pub mod preset;
pub mod umbrella;

pub use input::{Decoder, Input, Metadata};
pub use kind::{GREENHOUSE_API, Kind};

/// The labels that Greenhouse gives a meaning.
pub mod label {
    pub const CLUSTER: &str = "greenhouse.sap/cluster";
    pub const PRESET: &str = "greenhouse.sap/pluginpreset";
    pub const DEFINITION: &str = "greenhouse.sap/plugindefinition";
    pub const CLUSTER_DEFINITION: &str = "greenhouse.sap/clusterplugindefinition";
    pub const OWNED_BY: &str = "greenhouse.sap/owned-by";
    pub const METADATA_PREFIX: &str = "metadata.greenhouse.sap/";
}
