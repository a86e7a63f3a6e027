//! Names in messages: the one that was probably meant, and long lists cut short.

const MOST_LISTED: usize = 8;
const LONGEST_NAME: usize = 300;

/// The candidate that `name` is most likely a slip of.
pub fn closest<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    if name.len() > LONGEST_NAME {
        return None;
    }
    let lower = name.to_lowercase();
    let tolerance = (name.len() / 3).clamp(1, 3);
    candidates
        .into_iter()
        .filter(|candidate| *candidate != name && candidate.len().abs_diff(name.len()) <= tolerance)
        .map(|candidate| (strsim::osa_distance(&lower, &candidate.to_lowercase()), candidate))
        .filter(|(distance, _)| *distance <= tolerance && *distance < name.len())
        .min()
        .map(|(_, candidate)| candidate)
}

pub fn did_you_mean<'a>(name: &str, candidates: impl IntoIterator<Item = &'a str>) -> Option<String> {
    closest(name, candidates).map(|meant| format!("did you mean `{meant}`?"))
}

pub fn listed(names: &[impl AsRef<str>]) -> String {
    let mut shown: Vec<&str> = names.iter().take(MOST_LISTED).map(AsRef::as_ref).collect();
    if names.len() > MOST_LISTED {
        shown.push("…");
    }
    shown.join(", ")
}
