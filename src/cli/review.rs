//! The commands that show a fleet, and what a change does to it.

mod check;

use super::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    Check(check::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Check(args) => check::run(args),
        }
    }
}

/// A reader that closes the pipe early must not turn a failed check into a success.
fn after(printed: std::io::Result<()>, verdict: Exit) -> anyhow::Result<Exit> {
    if verdict == Exit::Done {
        printed?;
    }
    Ok(verdict)
}
