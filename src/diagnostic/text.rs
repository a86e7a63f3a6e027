//! A finding as a terminal shows it. The colours are stripped where stderr is no terminal.

use std::fmt::{self, Display, Formatter};

use clap::builder::styling::{AnsiColor, Style};

use super::{Finding, Place, Severity, listed};

const BOLD: Style = Style::new().bold();
const FRAME: Style = AnsiColor::Blue.on_default().bold();

/// Users' text must not move the cursor, nor start a line that a CI runner takes for a command.
fn inert(text: &str) -> String {
    text.replace(char::is_control, " ")
}

impl Display for Place {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        match self.line {
            0 => write!(f, "{}", inert(&self.file)),
            line => write!(f, "{}:{line}:{}", inert(&self.file), self.column),
        }
    }
}

impl Display for Finding {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let colour = match self.severity {
            Severity::Error => AnsiColor::Red,
            Severity::Warning => AnsiColor::Yellow,
        };
        let accent = colour.on_default().bold();
        let places = self.place.iter().chain(self.related.iter().map(|(place, _)| place));
        let pad = " ".repeat(places.map(|place| place.line.to_string().len()).max().unwrap_or(1));
        let severity = self.severity.as_str();
        writeln!(f, "{accent}{severity}[{}]{accent:#}{BOLD}: {}{BOLD:#}", self.code, inert(&self.message))?;

        let label = self.label.as_deref();
        match &self.place {
            Some(place) => show(f, &pad, place, label, accent)?,
            None => label.map_or(Ok(()), |label| note(f, &pad, label))?,
        }
        for (place, label) in &self.related {
            show(f, &pad, place, Some(label), FRAME)?;
        }
        match self.clusters.as_slice() {
            [] => {}
            [only] => note(f, &pad, &format!("on cluster {only}"))?,
            all => note(f, &pad, &format!("on {} clusters: {}", all.len(), listed(all)))?,
        }
        self.help.as_ref().map_or(Ok(()), |help| note(f, &pad, &format!("help: {help}")))
    }
}

fn note(f: &mut Formatter<'_>, pad: &str, text: &str) -> fmt::Result {
    writeln!(f, "{pad} {FRAME}={FRAME:#} {}", inert(text))
}

fn show(f: &mut Formatter<'_>, pad: &str, place: &Place, label: Option<&str>, accent: Style) -> fmt::Result {
    writeln!(f, "{pad}{FRAME}-->{FRAME:#} {place}")?;
    let Some((line, column)) = &place.excerpt else {
        return label.map_or(Ok(()), |label| note(f, pad, label));
    };
    let marker = format!("^^^ {}", inert(label.unwrap_or_default()));
    writeln!(f, "{pad} {FRAME}|{FRAME:#}")?;
    writeln!(f, "{FRAME}{:>width$} |{FRAME:#} {}", place.line, inert(line), width = pad.len())?;
    writeln!(f, "{pad} {FRAME}|{FRAME:#} {}{accent}{}{accent:#}", " ".repeat(*column), marker.trim_end())
}
