//! The commands that show a fleet, and what a change does to it.

mod check;
mod diff;
mod graph;
mod report;

use super::Exit;

#[derive(clap::Subcommand)]
pub enum Command {
    Check(check::Args),
    Diff(diff::Args),
    Graph(graph::Args),
    Report(report::Args),
}

impl Command {
    pub fn run(self) -> anyhow::Result<Exit> {
        match self {
            Self::Check(args) => check::run(args),
            Self::Diff(args) => diff::run(args),
            Self::Graph(args) => graph::run(args),
            Self::Report(args) => report::run(args),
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
