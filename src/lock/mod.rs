//! Locks: resources that are kept in place, and patches to objects, folded or live.
//!
//! | Step | Modules |
//! |---|---|
//! | Once for a repo | `compile` parses paths and templates into a `program` for each patch |
//! | Once for a stream | `settle` runs `fold` over a `view` of the objects; `enforcer` emits the `instructions` that are left |
//! | On a cluster | `change`, `repeat`, `clash` and `subresource` work out what to send; `compare` finds drift |
//! | For `rbac` | `rights` and `rbac` |

mod change;
mod clash;
mod compare;
mod compile;
mod enforcer;
mod excluded;
mod failure;
mod fold;
mod graft;
pub mod instructions;
mod kinds;
mod overwrite;
mod program;
pub mod rbac;
mod reader;
mod repeat;
pub mod rights;
mod settle;
mod subresource;
mod template;
mod view;
mod way;
pub mod yaml;

use sha2::{Digest, Sha256};

pub use self::change::{Change, Request};
pub use self::clash::{Clash, ROUNDS, clashes};
pub use self::compare::drift;
pub use self::compile::Lock;
pub use self::enforcer::{PORT, enforcers};
pub use self::excluded::{EXCLUDED_PATHS, excluded_fields};
pub use self::failure::{Failure, WITHHELD};
use self::graft::graft;
pub use self::kinds::Kinds;
pub use self::program::{MANAGER_PREFIX, Program};
pub use self::rbac::MOST_NAMES;
pub use self::reader::{Answer, Query, Reader};
pub use self::settle::{Kept, Settled, settle};
pub use self::subresource::Subresource;
pub use self::way::Way;

/// Twelve hexadecimal digits that stand for the text. They are stored, so they must never change.
fn digest(text: &str) -> String {
    data_encoding::HEXLOWER.encode(&Sha256::digest(text)[..6])
}
