//! `diff`

use std::io::Write;
use std::path::PathBuf;
use std::sync::Arc;

use crate::api::config::Target;
use crate::cli::session::{self, FleetFlags, Opening, Session};
use crate::cli::{Exit, output};
use crate::diagnostic::{Diagnostic, Diagnostics, Sources};
use crate::repo::Repo;
use crate::review::diff::{Diff, Side};

/// Show what a change does to the fleet
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fleetloom diff HEAD                                   what is not committed yet
  fleetloom diff origin/main HEAD -o markdown           a comment for a pull request
  fleetloom diff origin/main -C fleet --max-removals 5")]
pub struct Args {
    /// The Git revision to compare with
    base: String,
    /// The Git revision with the change [default: the working tree]
    head: Option<String>,
    /// The fleet's folder
    #[arg(short = 'C', value_name = "PATH", default_value = ".")]
    path: PathBuf,
    /// What a plugin becomes [default: the Fleet's, in each revision]
    #[arg(long, value_enum)]
    target: Option<Target>,
    /// Exit 3 if anything differs
    #[arg(long)]
    exit_code: bool,
    /// Exit 3 if more plugins and objects than this are removed
    #[arg(long, value_name = "N")]
    max_removals: Option<usize>,
    /// The format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
    #[command(flatten)]
    fleet: FleetFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Text,
    Json,
    /// At most 65,000 characters, for a pull request comment
    Markdown,
}

pub fn run(args: Args) -> anyhow::Result<Exit> {
    let base = session::at_revision(&args.path, &args.base)?;
    let head =
        args.head.as_ref().map_or_else(|| session::folder(&args.path), |it| session::at_revision(&args.path, it))?;
    let open = |repo: Arc<dyn Repo>| args.fleet.open_repo(repo, Opening::default());
    let (mut base, mut head) = rayon::join(|| open(base), || open(head));
    let diff = compare(&mut base, &mut head, args.target).ok();
    report_base(&base, &args.base);
    let (true, Some(diff)) = (head.report(), diff) else { return Ok(Exit::Failed) };

    let printed = match args.output {
        Format::Text => anstream::stdout().write_all(diff.to_string().as_bytes()),
        Format::Json => output::print_json(&diff),
        Format::Markdown => output::print(&diff.markdown()),
    };
    let exceeded = args.max_removals.filter(|most| diff.removals() > *most);
    if let Some(most) = exceeded {
        let message = format!("{} removed, and --max-removals allows {most}", diff.removals());
        output::report(&Diagnostic::error("too-many-removals", message).into(), &Sources::default(), false);
    }
    let differs = exceeded.is_some() || args.exit_code && !diff.is_empty();
    // As in `compare`.
    std::mem::forget((base, head, diff));
    super::after(printed, if differs { Exit::Differences } else { Exit::Done })
}

/// A side with an error is not compared, as whatever failed would look removed.
pub fn compare(base: &mut Session, head: &mut Session, target: Option<Target>) -> Result<Diff, &'static str> {
    let before = Side::render(&base.compiler, base.target(target), None, &mut base.problems);
    let after = Side::render(&head.compiler, head.target(target), Some(&before), &mut head.problems);
    if base.problems.has_errors() {
        return Err("The base does not render, so there is nothing to compare with.");
    }
    if head.problems.has_errors() {
        return Err("The working tree does not render, so there is nothing to compare.");
    }
    let diff = Diff::new(&before, &after);
    // The process ends soon, and freeing every object of two fleets would only delay that.
    std::mem::forget((before, after));
    Ok(diff)
}

/// Shows the errors of the base, and says whose they are. Its warnings are nothing that a change could mend.
pub fn report_base(base: &Session, revision: &str) {
    if base.problems.has_errors() {
        let sources = &base.compiler.fleet().sources;
        let message = format!("the base `{revision}` does not render, so there is nothing to compare with");
        let error =
            Diagnostic::error("base-failed", message).help("its errors follow; compare with a revision that renders");
        output::report(&error.into(), sources, false);
        let errors = base.problems.iter().filter(|it| it.is_error());
        let marked = errors.cloned().map(|mut it| {
            it.message = format!("at `{revision}`: {}", it.message);
            it
        });
        output::report(&Diagnostics::from_iter(marked), sources, false);
    }
}
