//! Phrases that the reviews share.

use crate::diagnostic::listed;

/// `1 cluster`, `2 clusters`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `on eu-1`, `on 2 clusters: eu-1, eu-2`, or nothing where there is none.
pub fn on_clusters(names: &[impl AsRef<str>]) -> Option<String> {
    match names {
        [] => None,
        [only] => Some(format!("on {}", only.as_ref())),
        all => Some(format!("on {} clusters: {}", all.len(), listed(all))),
    }
}

/// Users' text on one line of at most `longest` characters. It cannot move a cursor, nor start a line of its own.
pub fn one_line(text: &str, longest: usize) -> String {
    let mut characters = text.chars().map(|c| if c.is_control() { ' ' } else { c });
    let mut line: String = characters.by_ref().take(longest).collect();
    if characters.next().is_some() {
        line.pop();
        line.push('…');
    }
    line
}

/// What stands for a value that only the cluster has.
pub fn secret_key(name: &str, key: &str) -> String {
    format!("(the key `{key}` of the Secret `{name}`)")
}
