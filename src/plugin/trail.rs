//! What this thread is in the middle of, so that a chain which comes back to itself is found.

use std::cell::RefCell;
use std::sync::{Arc, Mutex};

use indexmap::IndexMap;

use super::Plugin;
use crate::api::option::Setting;
use crate::diagnostic::Diagnostic;

/// The stack that one link may need before the next, and how much is added when less is left.
const STACK_NEEDED: usize = 512 << 10;
const STACK_ADDED: usize = 8 << 20;

/// Past this many links only one thread goes on. Else each would hold a stack for the same long chain.
const SHALLOW: usize = 16;
static DEEP_END: Mutex<()> = Mutex::new(());

#[derive(Clone)]
pub struct Link {
    pub plugin: Arc<Plugin>,
    /// The computed option, or `None` for the plugin's `waitFor`.
    pub option: Option<(usize, Arc<Setting>)>,
}

type Trail = IndexMap<(*const Plugin, Option<usize>), Link, foldhash::fast::RandomState>;

thread_local! {
    static TRAIL: RefCell<Trail> = RefCell::default();
}

/// Does the work, unless it is already under way further up.
pub fn follow<T>(link: Link, work: impl FnOnce() -> T) -> Result<T, Diagnostic> {
    let key = (Arc::as_ptr(&link.plugin), link.option.as_ref().map(|(index, _)| *index));
    let depth = TRAIL.with_borrow_mut(|trail| match trail.get_index_of(&key) {
        Some(start) => Err(cycle(trail[start..].values().cloned().collect())),
        None => Ok(trail.insert_full(key, link).0),
    })?;
    let _alone = (depth == SHALLOW).then(|| DEEP_END.lock());
    let result = stacker::maybe_grow(STACK_NEEDED, STACK_ADDED, work);
    TRAIL.with_borrow_mut(IndexMap::pop);
    Ok(result)
}

/// It starts at its first link by name, so that it reads the same wherever it was entered.
fn cycle(mut links: Vec<Link>) -> Diagnostic {
    let name = |link: &Link, plugin: &str| {
        link.option.as_ref().map_or_else(|| plugin.to_owned(), |(_, it)| format!("{plugin} `{}`", it.name))
    };
    let first = (0..links.len()).min_by_key(|&at| name(&links[at], &links[at].plugin.name)).unwrap_or(0);
    links.rotate_left(first);
    let chain = |of: fn(&Plugin) -> &str| {
        links.iter().chain(links.first()).map(|link| name(link, of(&link.plugin))).collect::<Vec<_>>().join(" → ")
    };
    let origin = |link: &Link| link.option.as_ref().map_or_else(|| link.plugin.origin(), |(_, it)| it.origin.key());

    let mut error = match links[0].option {
        Some(_) => Diagnostic::error(
            "ref-cycle",
            format!("these options need each other in a cycle: {}", chain(|it| &it.name)),
        ),
        None => Diagnostic::error(
            "wait-cycle",
            format!("these plugins wait for each other in a cycle: {}", chain(|it| &it.name)),
        ),
    };
    for link in links.iter().skip(1).take(4) {
        error = error.also(origin(link), name(link, &link.plugin.name));
    }
    error.at(origin(&links[0])).caused_by(chain(Plugin::preset_name))
}
