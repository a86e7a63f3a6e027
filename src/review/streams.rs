//! Renders all streams of a fleet, which together hold every object once.

use rayon::prelude::*;

use crate::api::config::Target;
use crate::diagnostic::Diagnostics;
use crate::plugin::Site;
use crate::stream::{Compiler, Encode, Stream};

/// Each stream with the site where it is applied: the hub's first, then by cluster.
pub fn render<T: Send>(
    compiler: &Compiler,
    target: Target,
    encode: impl Encode<T>,
    problems: &mut Diagnostics,
) -> Vec<(Site, Stream<T>)> {
    let (streams, found): (Vec<_>, Vec<_>) = (compiler.requests(target).par_iter())
        .map(|request| {
            let mut found = Diagnostics::default();
            (compiler.stream(request, &encode, &mut found), found)
        })
        .unzip();
    problems.extend(found.into_iter().flatten());
    compiler.resolver.roster.sites().zip(streams).collect()
}
