//! `values`

use std::path::PathBuf;

use super::session::{self, FleetFlags, Opening, Session};
use super::{Exit, output};
use crate::plugin::History;
use crate::review::lookup;
use crate::stream::encode::Format;

/// Print the final values of a plugin or umbrella
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fleetloom values thanos-eu-1
  fleetloom values bigbang --cluster eu-1 --show-secrets")]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// The format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

/// Whose values are meant.
#[derive(clap::Args)]
pub struct Subject {
    /// A plugin or umbrella; NAMESPACE/NAME where several have the name
    name: String,
    /// The fleet's folder
    #[arg(short = 'C', value_name = "PATH", default_value = ".")]
    path: PathBuf,
    /// The cluster, for an umbrella that is on several, or to name a plugin by its preset
    #[arg(long, value_name = "NAME")]
    cluster: Option<String>,
    /// Print the values from secret files in the clear
    #[arg(long)]
    pub show_secrets: bool,
    #[command(flatten)]
    fleet: FleetFlags,
}

impl Subject {
    pub fn resolve(&self) -> anyhow::Result<(Session, Option<History>)> {
        let opening = Opening { decrypts: self.show_secrets, ..Opening::default() };
        let mut session = self.fleet.open_repo(session::folder(&self.path)?, opening);
        let history =
            lookup::history(&session.compiler.resolver, &self.name, self.cluster.as_deref(), &mut session.problems);
        Ok((session, history))
    }
}

pub fn run(Args { subject, output }: Args) -> anyhow::Result<Exit> {
    let (mut session, history) = subject.resolve()?;
    let values = history
        .and_then(|it| if subject.show_secrets { session.problems.ok(it.values.revealed()) } else { Some(it.values) });
    let (true, Some(values)) = (session.report(), values) else { return Ok(Exit::Failed) };
    output::print_value(&values, output)?;
    Ok(Exit::Done)
}
