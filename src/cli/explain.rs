//! `explain`

use super::values::Subject;
use super::{Exit, output};
use crate::diagnostic::{Diagnostic, did_you_mean};
use crate::plugin::History;
use crate::review::explain;
use crate::value::Path;

/// Show where each value of a plugin or umbrella came from
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fleetloom explain thanos-eu-1
  fleetloom explain thanos-eu-1 query.replicas -o json")]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Only the values at or under this path
    #[arg(value_parser = Path::parse)]
    key: Option<Path>,
    /// The format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Tree,
    Json,
}

pub fn run(Args { subject, key, output }: Args) -> anyhow::Result<Exit> {
    let (mut session, history) = subject.resolve()?;
    let (fleet, key) = (session.compiler.fleet().clone(), key.unwrap_or_default());
    let mut leaves = history.as_ref().map(|it| explain::leaves(it, &key, &fleet.sources)).unwrap_or_default();
    session.problems.extend(history.filter(|_| leaves.is_empty() && !key.is_empty()).map(|it| unknown_key(&key, &it)));
    if subject.show_secrets {
        session.problems.ok(explain::reveal(&mut leaves));
    }
    if !session.report() {
        return Ok(Exit::Failed);
    }
    match output {
        Format::Tree => output::print(&explain::tree(&leaves)),
        Format::Json => output::print_json(&leaves),
    }?;
    Ok(Exit::Done)
}

fn unknown_key(key: &Path, history: &History) -> Diagnostic {
    let as_deep: Vec<String> = history
        .values
        .leaves()
        .iter()
        .map(|(path, _)| Path::from(&path[..key.len().min(path.len())]).to_string())
        .collect();
    Diagnostic::error("unknown-key", format!("there is no value at `{key}`"))
        .help_if(did_you_mean(&key.to_string(), as_deep.iter().map(String::as_str)))
}
