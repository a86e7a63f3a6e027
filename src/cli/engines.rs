//! The commands that set up Argo CD, Flux and editors, and the adapters that they call.

use super::Exit;

#[derive(clap::Subcommand)]
pub enum Command {}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {}
    }
}
