//! `check`

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use anyhow::Context;
use jiff::Timestamp;

use crate::api::config::Target;
use crate::cli::session::{self, FleetFlags, Session};
use crate::cli::{Exit, output};
use crate::diagnostic::Origin;
use crate::repo::Checkout;
use crate::review::check::{self, Checked, Previous, Settings};
use crate::value::{Value, yaml};

/// Render every stream, and report conditions and diagnostics
#[derive(clap::Args)]
#[command(after_help = "Examples:
  fleetloom check --strict
  fleetloom check fleet -o github                    annotations for a pull request
  fleetloom check -o json --previous last.json       keep the times of unchanged conditions")]
pub struct Args {
    #[command(flatten)]
    subject: Subject,
    /// The format
    #[arg(short, long, value_enum, default_value_t)]
    output: Format,
}

/// The fleet to check.
#[derive(clap::Args)]
pub struct Subject {
    /// The fleet's folder
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// What a plugin becomes [default: the Fleet's]
    #[arg(long, value_enum)]
    pub target: Option<Target>,
    /// An earlier output of `check`, as JSON or YAML. A condition whose status is the same keeps its time
    #[arg(long, value_name = "FILE")]
    previous: Option<PathBuf>,
    #[command(flatten)]
    pub fleet: FleetFlags,
}

#[derive(Clone, Copy, Default, clap::ValueEnum)]
enum Format {
    /// A summary, and a row for each input
    #[default]
    Table,
    Json,
    Yaml,
    /// Annotations for GitHub Actions
    Github,
    /// SARIF 2.1.0, for code scanning
    Sarif,
    /// Prometheus' text format
    Prometheus,
}

impl Subject {
    pub fn check(&self) -> anyhow::Result<(Session, Checked)> {
        let mut session = self.fleet.open(&self.path)?;
        let previous = self.previous.as_ref().and_then(|path| {
            let documents = session::documents_of(path, &session.compiler.fleet().sources);
            session.problems.ok(documents.and_then(|it| Previous::new(&it, &path.display().to_string())))
        });
        let settings = Settings {
            target: session.target(self.target),
            strict: session.strict,
            now: now(&self.path)?,
            previous: previous.unwrap_or_default(),
        };
        let checked = check::check(&session.compiler, &settings, &mut session.problems);
        Ok((session, checked))
    }
}

pub fn run(Args { subject, output }: Args) -> anyhow::Result<Exit> {
    let (session, checked) = subject.check()?;
    let exit = if session.report() { Exit::Done } else { Exit::Failed };
    let folder = || Checkout::around(&subject.path).map(|it| it.folder).unwrap_or_default();
    let printed = match output {
        Format::Table => output::print(&checked.table()),
        Format::Json => output::print_json(&checked),
        Format::Yaml => {
            output::print(&yaml::to_string(&Value::from_json(&serde_json::to_value(&checked)?, Origin::NONE)))
        }
        Format::Github => output::print(&checked.github(&folder())),
        Format::Sarif => output::print_json(&checked.sarif(&folder())),
        Format::Prometheus => output::print(&checked.prometheus()),
    };
    super::after(printed, exit)
}

fn now(path: &Path) -> anyhow::Result<Timestamp> {
    if let Some(given) = std::env::var_os("SOURCE_DATE_EPOCH").filter(|it| !it.is_empty()) {
        let time =
            given.to_str().and_then(|it| Timestamp::from_second(it.trim().parse::<u64>().ok()?.try_into().ok()?).ok());
        return time.context("SOURCE_DATE_EPOCH must be a number of seconds since 1970");
    }
    let committed = Checkout::around(path).ok().and_then(|it| it.commit_time());
    Ok(Timestamp::from_second(committed.unwrap_or(Timestamp::try_from(SystemTime::now())?.as_second()))?)
}
