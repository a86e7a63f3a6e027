//! Diagnostics as they are reported: placed, one for each cause, and in a stable order.

use std::collections::{BTreeMap, BTreeSet};

use super::{Diagnostic, Diagnostics, Severity, Sources};

/// Users' text is quoted in messages, and may be of any length.
const LONGEST_TEXT: usize = 900;

#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Place {
    pub file: String,
    /// Counted from 1; 0 where only the file is known.
    pub line: usize,
    pub column: usize,
    /// The source line and the index of the character meant, unless the line may hold a secret.
    pub excerpt: Option<(String, usize)>,
}

#[derive(Clone, Debug)]
pub struct Finding {
    pub severity: Severity,
    pub code: &'static str,
    pub message: String,
    pub label: Option<String>,
    pub place: Option<Place>,
    pub related: Vec<(Place, String)>,
    pub clusters: Vec<String>,
    pub help: Option<String>,
}

impl Finding {
    /// The message and its label, as one sentence.
    pub fn sentence(&self) -> String {
        sentence(&self.message, self.label.as_deref())
    }
}

pub(super) fn sentence(message: &str, label: Option<&str>) -> String {
    shortened(&label.map_or_else(|| message.into(), |label| format!("{message}: {label}")))
}

fn shortened(text: &str) -> String {
    if text.len() <= LONGEST_TEXT {
        return text.into();
    }
    let head = text.floor_char_boundary(LONGEST_TEXT * 2 / 3);
    let tail = text.ceil_char_boundary(text.len() - LONGEST_TEXT / 3);
    format!("{}…{}", &text[..head], &text[tail..])
}

impl Diagnostics {
    /// Errors first, each by its place. `strict` makes errors of warnings.
    pub fn findings(&self, sources: &Sources, strict: bool) -> Vec<Finding> {
        let mut causes = BTreeMap::new();
        for it in self.iter() {
            let file = sources.path(it.origin).or(it.file.as_deref());
            let cause = it.cause.as_deref().map_or((&*it.message, it.label.as_deref()), |cause| (cause, None));
            let key = (it.severity, file, it.origin.offset(), it.code, cause);
            let (first, clusters) = causes.entry(key).or_insert((it, BTreeSet::new()));
            if (&it.clusters, &it.message, &it.label) < (&first.clusters, &first.message, &first.label) {
                *first = it;
            }
            clusters.extend(&it.clusters);
        }
        let finding = |(it, clusters): (&Diagnostic, BTreeSet<&String>)| Finding {
            severity: if strict { Severity::Error } else { it.severity },
            code: it.code,
            message: shortened(&it.message),
            label: it.label.as_deref().map(shortened),
            place: place_of(it, sources),
            related: it
                .related
                .iter()
                .filter_map(|(at, note)| Some((sources.place(*at, None)?, shortened(note))))
                .collect(),
            clusters: clusters.into_iter().cloned().collect(),
            help: it.help.as_deref().map(shortened),
        };
        causes.into_values().map(finding).collect()
    }
}

fn place_of(diagnostic: &Diagnostic, sources: &Sources) -> Option<Place> {
    let whole_file = || diagnostic.file.clone().map(|file| Place { file, line: 0, column: 0, excerpt: None });
    sources.place(diagnostic.origin, diagnostic.needle.as_deref()).or_else(whole_file)
}
