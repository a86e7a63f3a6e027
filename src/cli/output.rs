//! Results to stdout, everything else to stderr.

use std::io::{self, BufWriter, StdoutLock, Write};

use serde::Serialize;

use crate::diagnostic::{Diagnostics, Severity, Sources};
use crate::stream::encode::Format;
use crate::value::{Value, yaml};

pub fn to_stdout(write: impl FnOnce(&mut BufWriter<StdoutLock<'_>>) -> io::Result<()>) -> io::Result<()> {
    let mut out = BufWriter::with_capacity(1 << 18, io::stdout().lock());
    write(&mut out)?;
    out.flush()
}

pub fn print(text: &str) -> io::Result<()> {
    to_stdout(|out| out.write_all(text.as_bytes()))
}

pub fn print_json(data: &impl Serialize) -> io::Result<()> {
    to_stdout(|out| serde_json::to_writer_pretty(&mut *out, data).map_err(io::Error::from).and_then(|()| writeln!(out)))
}

pub fn print_value(value: &Value, format: Format) -> io::Result<()> {
    if format == Format::Json { print_json(value) } else { print(&yaml::to_string(value)) }
}

/// Colours stay only on a terminal, and not under `NO_COLOR`. With stderr gone there is nobody left to tell.
pub fn to_stderr(text: &str) {
    let _ = anstream::stderr().write_all(text.as_bytes());
}

/// Shows the findings, and says whether a result may be printed.
pub fn report(problems: &Diagnostics, sources: &Sources, strict: bool) -> bool {
    let findings = problems.findings(sources, strict);
    to_stderr(&findings.iter().map(|finding| format!("{finding}\n")).collect::<String>());
    findings.iter().all(|finding| finding.severity == Severity::Warning)
}
