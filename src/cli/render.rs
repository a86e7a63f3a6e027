//! `render`

use std::path::{Path, PathBuf};

use super::session::{self, FleetFlags, Opening, Session};
use super::{Exit, output};
use crate::api::config::Target;
use crate::stream::encode::Format;
use crate::stream::{Only, Request, Scope};

/// Print one stream of manifests
#[derive(Default, clap::Args)]
#[command(after_help = "Examples:
  fleetloom render --target flux           the hub stream
  fleetloom render --cluster eu-1          the stream to apply on eu-1
  fleetloom render --for eu-1 -o json      eu-1's part of the hub stream
  kustomize build . | fleetloom render -   documents from stdin")]
pub struct Args {
    /// The fleet's folder, or - for stdin
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// What a plugin becomes [default: the Fleet's]
    #[arg(long, value_enum)]
    pub target: Option<Target>,
    /// Print the stream to apply on this cluster
    #[arg(long, value_name = "NAME")]
    pub cluster: Option<String>,
    /// Print this cluster's part of the hub stream
    #[arg(long = "for", value_name = "NAME", conflicts_with = "cluster")]
    pub part: Option<String>,
    /// Print only the plugins, or only the other objects
    #[arg(long, value_enum)]
    pub only: Option<Only>,
    /// Print only this plugin
    #[arg(long, value_name = "NAME")]
    pub plugin: Option<String>,
    /// Let a stream be empty, which deletes everything where pruning is on
    #[arg(long)]
    pub allow_empty: bool,
    /// YAML documents, or one v1 List in JSON
    #[arg(short, long, value_enum, default_value_t)]
    pub output: Format,
    #[command(flatten)]
    pub fleet: FleetFlags,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let mut opening = Opening { decrypts: true, ..Opening::default() };
    let from_stdin = args.path == Path::new("-");
    opening.documents = from_stdin.then(|| session::documents_of(&args.path, &opening.sources));
    let repo = session::folder(if from_stdin { Path::new(".") } else { &args.path })?;
    print(args.fleet.open_repo(repo, opening), args)
}

fn print(mut session: Session, args: Args) -> anyhow::Result<Exit> {
    let request = Request {
        target: session.target(args.target),
        scope: args.cluster.map(Scope::Cluster).or(args.part.map(Scope::For)).unwrap_or_default(),
        only: args.only,
        plugin: args.plugin,
        allow_empty: args.allow_empty,
        whole: false,
    };
    let stream = session.compiler.stream(
        &request,
        |object, problems| args.output.revealed(object, problems),
        &mut session.problems,
    );
    if !session.report() {
        return Ok(Exit::Failed);
    }
    output::to_stdout(|out| args.output.write(&stream.entries, out))?;
    // The process ends now, and freeing a large fleet piece by piece would take a tenth of its time.
    std::mem::forget((session, stream));
    Ok(Exit::Done)
}
