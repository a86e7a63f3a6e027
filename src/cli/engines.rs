//! The commands that set up Argo CD, Flux and editors, and the adapters that they call.

mod argocd;
mod parameters;

use super::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    Argocd(argocd::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Argocd(args) => argocd::run(args),
        }
    }
}
