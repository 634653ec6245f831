//! Finds built-ins by GLSL's names for them.
//!
//! Those differ from ours only in case, in underscores and in a vendor's suffix, so rustc indexes our
//! names by what is left without these.

use super::Builtin;
use super::table::ENTRIES;
#[cfg(feature = "c-family")]
use super::{Variable, constant, constant_names, variable};
use crate::base::hash::{NameIndex, mix};
#[cfg(feature = "c-family")]
use crate::{base::spelling::without_style, types::Scalar};

const fn plain_hash(name: &str) -> u64 {
    let (mut hash, mut rest) = (0, name.as_bytes());
    loop {
        rest = match rest {
            [] => return hash,
            [b'E', b'X', b'T', after @ ..]
            | [b'A', b'R', b'B', after @ ..]
            | [b'_', after @ ..] => after,
            [b'N', b'V'] => return hash,
            [letter, after @ ..] => {
                hash = mix(hash, (*letter | 0x20) as u64);
                after
            }
        };
    }
}

static FUNCTIONS: NameIndex<1024> = {
    let (mut index, mut row) = (NameIndex::EMPTY, 0);
    while row < ENTRIES.len() {
        index.insert_hashed(plain_hash(ENTRIES[row].row.name), row);
        row += 1;
    }
    index
};

#[cfg(feature = "c-family")]
static VARIABLES: NameIndex<512> = {
    let (mut index, mut row) = (NameIndex::EMPTY, 0);
    while row < variable::ROWS.len() {
        index.insert_hashed(plain_hash(variable::ROWS[row].name), row);
        row += 1;
    }
    index
};

#[cfg(feature = "c-family")]
fn without_vendor(name: &str) -> &str {
    name.strip_suffix("EXT").or(name.strip_suffix("ARB")).unwrap_or(name)
}

impl Builtin {
    /// The function that gives the bits of a `from` as a `to`. Later rows are in more versions.
    #[cfg(feature = "glsl-out")]
    pub fn for_bitcast(
        types: &crate::types::Types,
        from: crate::types::Type,
        to: crate::types::Type,
    ) -> Option<Builtin> {
        use super::{Argument, Core, Lowering, resolve};
        (0..ENTRIES.len() as u16).rev().map(Builtin).find(|&builtin| {
            matches!(builtin.entry().row.lowering, Lowering::Core(Core::Bitcast))
                && resolve(types, builtin, &[Argument::Typed(from)])
                    .is_some_and(|it| it.result == to)
        })
    }

    pub fn find_glsl(name: &str) -> Option<Builtin> {
        let hash = plain_hash(name);
        let is_it = |row: usize| {
            let own = ENTRIES[row].row.name;
            matches!((own.as_bytes(), name.as_bytes()), ([a, ..], [b, ..]) if a | 0x20 == b | 0x20)
                && plain_hash(own) == hash
                && Builtin(row as u16).glsl_name() == name
        };
        let builtin = Builtin(FUNCTIONS.find_hashed(hash, &is_it)? as u16);
        // These have no name in GLSL.
        (name != "select" && !(builtin.is_extension() && builtin.name() != name)).then_some(builtin)
    }
}

#[cfg(feature = "c-family")]
impl Variable {
    /// Several variables have had a name both with and without a suffix, so either will do.
    pub fn find_glsl(name: &str) -> Option<Variable> {
        let hash = plain_hash(name);
        let is_it = |row: usize| {
            plain_hash(variable::ROWS[row].name) == hash
                && without_vendor(&Variable(row as u16).glsl_name()) == without_vendor(name)
        };
        Some(Variable(VARIABLES.find_hashed(hash, &is_it)? as u16))
    }
}

/// The type and value of the built-in constant that GLSL calls `name`.
#[cfg(feature = "c-family")]
pub fn glsl_constant(name: &str) -> Option<(Scalar, i128)> {
    let (hash, name) = (plain_hash(name), without_vendor(name));
    let is_it =
        |ours: &&str| plain_hash(ours) == hash && without_style(ours) == without_style(name);
    constant(constant_names().find(is_it)?)
}
