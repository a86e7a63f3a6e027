//! `report`

use super::check::Subject;
use super::diff::{compare, report_base};
use crate::cli::session::{self, Opening};
use crate::cli::{Exit, output};
use crate::review::report::{Comparison, Report};

/// Print one HTML page of the fleet that needs no network
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fleetloom report > fleet.html
  fleetloom report fleet --base origin/main > change.html")]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// Also show the diff from this Git revision to the working tree
    #[arg(long, value_name = "REV")]
    base: Option<String>,
    /// The format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    #[default]
    Html,
    /// What `check`, `graph` and `diff` print, in one object
    Json,
}

pub fn run(Args { subject, base, output }: Args) -> anyhow::Result<Exit> {
    let repo = base.as_ref().map(|revision| session::at_revision(&subject.path, revision)).transpose()?;
    let (mut head, checked) = subject.check()?;
    let comparison = base.zip(repo).map(|(revision, repo)| {
        let mut base = subject.fleet.open_repo(repo, Opening::default());
        let diff = compare(&mut base, &mut head, subject.target);
        report_base(&base, &revision);
        Comparison { revision, diff }
    });
    let succeeded = head.report() && comparison.as_ref().is_none_or(|it| it.diff.is_ok());
    let report = Report::new(&head.compiler.resolver, checked, comparison);
    let printed = match output {
        Format::Html => output::print(&report.html()?),
        Format::Json => output::print_json(&report),
    };
    super::after(printed, if succeeded { Exit::Done } else { Exit::Failed })
}
