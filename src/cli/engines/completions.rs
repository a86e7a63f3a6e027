//! `completions`

use std::io::Write;

use clap::CommandFactory;
use clap_complete::Shell;

use crate::cli::{Cli, Exit, output};

/// Print the completion script for a shell
#[derive(clap::Args)]
#[command(after_help = "Examples:
  source <(fleetloom completions bash)
  fleetloom completions fish > ~/.config/fish/completions/fleetloom.fish")]
pub struct Args {
    /// The shell
    shell: Shell,
}

pub fn run(Args { shell }: Args) -> anyhow::Result<Exit> {
    // The generator panics on a closed pipe, so it does not get stdout.
    let mut script = Vec::new();
    clap_complete::generate(shell, &mut Cli::command(), "fleetloom", &mut script);
    output::to_stdout(|out| out.write_all(&script))?;
    Ok(Exit::Done)
}
