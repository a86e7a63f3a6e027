//! The functions that a template can call: Go's, Sprig's pure ones, and those that Helm added.

mod call;
mod dicts;
mod encoding;
mod go;
mod lists;
mod logic;
mod numbers;
mod paths;
mod patterns;
mod text;
mod versions;
mod words;

use std::collections::HashMap;
use std::ops::RangeInclusive;
use std::sync::LazyLock;

use self::call::Call;
pub(super) use self::call::Context;
use super::Fault;
use super::budget::{check_length, deeper};
use super::datum::{Datum, Stop};
use super::run::Absent;

type Outcome = Result<Datum, Stop>;

/// No upper limit on the number of arguments.
const MANY: usize = usize::MAX;

/// Sprig's functions whose result changes from run to run, which no reproducible patch can use.
const IMPURE: &[&str] = &[
    "now",
    "date",
    "ago",
    "htmlDate",
    "rand",
    "uuidv4",
    "shuffle",
    "env",
    "expandenv",
    "getHostByName",
    "gen",
    "bcrypt",
    "htpasswd",
    "encryptAES",
];

pub(super) struct Function {
    pub name: &'static str,
    pub arguments: RangeInclusive<usize>,
    manner: Manner,
    run: fn(&Call) -> Outcome,
}

/// How much of its arguments a function looks at.
#[derive(Clone, Copy, PartialEq)]
enum Manner {
    /// All of them, so it pays for them and for its result.
    Reads,
    /// One entry of a map or list, whatever their size.
    Picks,
    /// Only whether they are empty, which a key that the data lacks is.
    Tests,
}

const fn reads(name: &'static str, arguments: RangeInclusive<usize>, run: fn(&Call) -> Outcome) -> Function {
    Function { name, arguments, manner: Manner::Reads, run }
}

const fn picks(name: &'static str, arguments: RangeInclusive<usize>, run: fn(&Call) -> Outcome) -> Function {
    Function { name, arguments, manner: Manner::Picks, run }
}

const fn tests(name: &'static str, arguments: RangeInclusive<usize>, run: fn(&Call) -> Outcome) -> Function {
    Function { name, arguments, manner: Manner::Tests, run }
}

fn ok(value: impl Into<Datum>) -> Outcome {
    Ok(value.into())
}

pub(super) fn all() -> impl Iterator<Item = &'static Function> {
    [
        dicts::ALL,
        encoding::ALL,
        go::ALL,
        lists::ALL,
        logic::ALL,
        numbers::ALL,
        paths::ALL,
        patterns::ALL,
        text::ALL,
        versions::ALL,
        words::ALL,
    ]
    .into_iter()
    .flatten()
}

pub(super) fn find(name: &str) -> Result<&'static Function, Fault> {
    static BY_NAME: LazyLock<HashMap<&str, &Function>> =
        LazyLock::new(|| all().map(|function| (function.name, function)).collect());
    // `mustFirst` is `first` with an error for a panic, and `osBase` is `base` on Linux.
    let plain = || {
        let rest = name.strip_prefix("must").or_else(|| name.strip_prefix("os"))?;
        BY_NAME.get(words::with_first(rest, char::to_lowercase).as_str())
    };
    BY_NAME.get(name).or_else(plain).copied().ok_or_else(|| {
        let is_named =
            |prefix: &&str| name.strip_prefix(prefix).is_some_and(|rest| !rest.starts_with(char::is_lowercase));
        if IMPURE.iter().any(is_named) {
            Fault::Invalid(format!(
                "`{name}` depends on the clock, chance or the machine, so the patch would never settle"
            ))
        } else {
            Fault::NoFunction(name.to_owned())
        }
    })
}

/// Whether everything that feeds the function may take a key that the data lacks for empty.
pub(super) fn asks_if_empty(name: &str) -> bool {
    matches!(name, "default" | "empty" | "coalesce" | "required")
}

/// Whether the value is unknown, or is a map of which not even the keys are certain.
pub(super) fn shows_unknown(value: &Datum) -> bool {
    let is_unknown = |value: &Datum| matches!(value, Datum::Unknown);
    is_unknown(value) || matches!(value, Datum::Map(map) if map.borrow().values().any(is_unknown))
}

impl Function {
    pub fn call(&self, mut arguments: Vec<Datum>, absent: Absent, context: &Context) -> Outcome {
        for argument in &mut arguments {
            match argument {
                Datum::Unknown => return Err(Stop::Unknown),
                Datum::Missing { .. } if self.manner == Manner::Tests => {}
                Datum::Missing { .. } if absent == Absent::Empty => *argument = Datum::Nil,
                Datum::Missing { .. } => return Ok(argument.clone().present()?),
                _ if self.manner == Manner::Reads && shows_unknown(argument) => return Err(Stop::Unknown),
                _ if self.manner == Manner::Reads => context.budget.spend(argument.cost())?,
                _ => {}
            }
        }
        let result = (self.run)(&Call { name: self.name, arguments: &arguments, context })?;
        if self.manner == Manner::Reads {
            context.budget.spend(result.cost())?;
        }
        match &result {
            Datum::Text(text) => check_length(text.len())?,
            Datum::List { depth, .. } => drop(deeper(depth - 1)?),
            Datum::Map(map) => context.keep(map),
            _ => {}
        }
        Ok(result)
    }
}
