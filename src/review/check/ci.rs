//! Findings for machines: as JSON, as GitHub's annotations and as SARIF.

use std::collections::BTreeSet;

use percent_encoding::{AsciiSet, NON_ALPHANUMERIC, utf8_percent_encode};
use serde::Serializer;
use serde_json::{Value as Json, json};

use super::Checked;
use crate::diagnostic::{Finding, Place};
use crate::repo::child;
use crate::review::wording::on_clusters;

const ESCAPED_IN_A_PATH: &AsciiSet = &NON_ALPHANUMERIC.remove(b'/').remove(b'.').remove(b'-').remove(b'_').remove(b'~');

pub fn diagnostics<S: Serializer>(findings: &[Finding], out: S) -> Result<S::Ok, S::Error> {
    let line = |place: &Place| (place.line > 0).then_some((place.line, place.column)).unzip();
    let related = |(place, note): &(Place, String)| json!({"message": note, "file": place.file, "line": line(place).0, "column": line(place).1});
    out.collect_seq(findings.iter().map(|it| {
        let (line, column) = it.place.as_ref().map(line).unwrap_or_default();
        json!({
            "severity": it.severity,
            "code": it.code,
            "message": it.sentence(),
            "file": it.place.as_ref().map(|place| &place.file),
            "line": line,
            "column": column,
            "help": it.help,
            "clusters": it.clusters,
            "related": Json::from_iter(it.related.iter().map(related)),
        })
    }))
}

/// All that a finding says but its own place.
fn in_full(finding: &Finding) -> String {
    let related = finding.related.iter().map(|(place, note)| format!("{place}: {note}"));
    let help = finding.help.iter().map(|help| format!("help: {help}"));
    let lines = std::iter::once(finding.sentence()).chain(related).chain(on_clusters(&finding.clusters)).chain(help);
    lines.collect::<Vec<_>>().join("\n")
}

/// A forge knows a file by its path from the top of the Git repository, where the fleet lies in `folder`.
impl Checked {
    pub fn github(&self, folder: &str) -> String {
        let data = |text: &str| text.replace('%', "%25").replace('\r', "%0D").replace('\n', "%0A");
        let place = |place: &Place| {
            let file = data(&child(folder, &place.file)).replace(':', "%3A").replace(',', "%2C");
            match place.line {
                0 => format!("file={file},"),
                line => format!("file={file},line={line},col={},", place.column),
            }
        };
        let annotation = |it: &Finding| {
            let place = it.place.as_ref().map(place).unwrap_or_default();
            format!("::{} {place}title={}::{}\n", it.severity.as_str(), it.code, data(&in_full(it)))
        };
        self.findings.iter().map(annotation).collect()
    }

    pub fn sarif(&self, folder: &str) -> Json {
        let location = |place: &Place| {
            let uri = utf8_percent_encode(&child(folder, &place.file), ESCAPED_IN_A_PATH).to_string();
            let region = json!({"startLine": place.line.max(1), "startColumn": place.column.max(1)});
            json!({"physicalLocation": {"artifactLocation": {"uri": uri}, "region": region}})
        };
        let result = |it: &Finding| {
            json!({
                "ruleId": it.code,
                "level": it.severity,
                // Braces would be placeholders.
                "message": {"text": in_full(it).replace('{', "{{").replace('}', "}}")},
                "locations": Json::from_iter(it.place.iter().map(location)),
            })
        };
        let codes: BTreeSet<_> = self.findings.iter().map(|it| it.code).collect();
        let rules = Json::from_iter(codes.into_iter().map(|code| json!({"id": code})));
        json!({
            "$schema": "https://json.schemastore.org/sarif-2.1.0.json",
            "version": "2.1.0",
            "runs": [{
                "tool": {"driver": {"name": "fleetloom", "version": env!("CARGO_PKG_VERSION"), "rules": rules}},
                "columnKind": "unicodeCodePoints",
                "results": Json::from_iter(self.findings.iter().map(result)),
            }],
        })
    }
}
