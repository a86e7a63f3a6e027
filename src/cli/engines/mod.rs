//! The commands that set up Argo CD, Flux and editors, and the adapters that they call.

mod argocd;
mod bootstrap;
mod completions;
mod function;
mod init;
mod parameters;
mod schema;

use super::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    Init(init::Args),
    Bootstrap(bootstrap::Args),
    Schema(schema::Args),
    Completions(completions::Args),
    Argocd(argocd::Args),
    Fn(function::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Init(args) => init::run(args),
            Self::Bootstrap(args) => bootstrap::run(args),
            Self::Schema(args) => schema::run(args),
            Self::Completions(args) => completions::run(args),
            Self::Argocd(args) => argocd::run(args),
            Self::Fn(args) => function::run(args),
        }
    }
}
