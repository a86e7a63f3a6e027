//! A file a command: flags in, one call, print.

mod compose;
mod engines;
mod explain;
mod live;
mod output;
mod render;
mod review;
mod session;
mod values;

use std::io::ErrorKind;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

/// Enough for values nested to the limit, also in a debug build. Chains of references grow their own.
const WORKER_STACK: usize = 4 << 20;

/// Compiles a Git repo that describes a fleet of Kubernetes clusters into the manifests that Argo CD or Flux enforce
#[derive(Parser)]
#[command(
    name = "fleetloom",
    version,
    after_help = "Examples:\n  fleetloom init my-fleet\n  fleetloom check my-fleet\n  fleetloom render my-fleet --target flux"
)]
struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    Render(render::Args),
    Values(values::Args),
    Explain(explain::Args),
    Compose(compose::Args),
    #[command(flatten)]
    Review(review::Command),
    #[command(flatten)]
    Live(live::Command),
    #[command(flatten)]
    Engines(engines::Command),
}

/// How a command ended. Wrong usage, which is 2, ends in clap.
#[derive(Clone, Copy, PartialEq)]
enum Exit {
    Done = 0,
    /// The errors have been reported.
    Failed = 1,
    Differences = 3,
}

/// Runs the command that the process's arguments name.
pub fn main() -> ExitCode {
    let command = Cli::parse().command;
    // It fails only where the pool runs already.
    let _ = rayon::ThreadPoolBuilder::new().stack_size(WORKER_STACK).build_global();
    let result = match command {
        Command::Render(args) => render::run(args),
        Command::Values(args) => values::run(args),
        Command::Explain(args) => explain::run(args),
        Command::Compose(args) => compose::run(args),
        Command::Review(command) => command.run(),
        Command::Live(command) => command.run(),
        Command::Engines(command) => command.run(),
    };
    let exit = result.unwrap_or_else(|error| {
        if error.downcast_ref::<std::io::Error>().is_some_and(|it| it.kind() == ErrorKind::BrokenPipe) {
            return Exit::Done;
        }
        output::to_stderr(&format!("error: {error:#}\n"));
        Exit::Failed
    });
    ExitCode::from(exit as u8)
}
