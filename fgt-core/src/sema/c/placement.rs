//! Where each qualifier may stand. Those that reach the IR are checked again there, by `analysis`.

use super::ast::{Qualifiers, Word};
use crate::error;
use crate::ir::Mode;
use crate::sema::ast::Modifier;
use crate::sema::{Checker, Outcome, fail};
use crate::types::Space;

/// What a list of qualifiers belongs to.
#[derive(Clone, Copy)]
pub enum Subject {
    Variable,
    /// A built-in variable that is declared again.
    Builtin,
    Constant,
    Parameter,
    Block,
    Member,
    /// Nothing, as in `layout(std430) buffer;`
    Default,
}

/// A set of the places where qualifiers stand.
pub type Sites = u16;

pub const VARYING: Sites = 1;
pub const VARYING_BLOCK: Sites = 1 << 1;
pub const VARYING_MEMBER: Sites = 1 << 2;
pub const INPUTS: Sites = 1 << 3;
pub const OUTPUTS: Sites = 1 << 4;
pub const UNIFORM: Sites = 1 << 5;
pub const BUFFER_BLOCK: Sites = 1 << 6;
pub const BUFFER_MEMBER: Sites = 1 << 7;
pub const BUFFERS: Sites = 1 << 8;
pub const CONSTANT: Sites = 1 << 9;
pub const BUILTIN: Sites = 1 << 10;
pub const PAYLOAD: Sites = 1 << 11;
pub const PARAMETER: Sites = 1 << 12;
pub const PLAIN: Sites = 1 << 13;
pub const STANDALONE: Sites = 1 << 14;

/// What each bit of `Sites` is called.
const NOUNS: [&str; 15] = [
    "an input or output",
    "a block of inputs or outputs",
    "a member of such a block",
    "`in;` alone",
    "`out;` alone",
    "a uniform",
    "a block in memory",
    "a member of a block in memory",
    "`uniform;` or `buffer;` alone",
    "a constant",
    "a built-in variable",
    "a payload",
    "a parameter",
    "a plain variable",
    "qualifiers with no storage",
];

pub fn site(subject: Subject, space: Option<Space>) -> Sites {
    use Space::*;
    match (subject, space) {
        (Subject::Builtin, _) => BUILTIN,
        (Subject::Constant, _) => CONSTANT,
        (Subject::Parameter, _) => PARAMETER,
        (Subject::Default, Some(Input)) => INPUTS,
        (Subject::Default, Some(Output)) => OUTPUTS,
        (Subject::Default, Some(Uniform | Storage | Workgroup)) => BUFFERS,
        (Subject::Default, _) => STANDALONE,
        (Subject::Variable, Some(Input | Output)) => VARYING,
        (Subject::Block, Some(Input | Output)) => VARYING_BLOCK,
        (Subject::Member, Some(Input | Output)) => VARYING_MEMBER,
        (_, Some(RayPayload | RayPayloadIn | CallableData | CallableDataIn | HitAttribute)) => {
            PAYLOAD
        }
        (Subject::Variable, Some(Uniform | Storage)) => UNIFORM,
        (Subject::Variable, _) => PLAIN,
        (Subject::Block, _) => BUFFER_BLOCK,
        (Subject::Member, _) => BUFFER_MEMBER,
    }
}

pub fn mode_sites(mode: Mode) -> Sites {
    let row = mode.row();
    match row.group {
        "depth range" => BUILTIN | INPUTS,
        "output primitive" | "vertex count" | "primitive count" => OUTPUTS,
        _ => INPUTS,
    }
}

impl Checker<'_> {
    /// The error for a layout qualifier that is only for the `allowed` sites.
    pub(super) fn misplaced(&self, entry: &Modifier, site: Sites, allowed: Sites) -> Outcome<()> {
        let (name, here) = (self.text(entry.name.symbol), NOUNS[site.trailing_zeros() as usize]);
        let mut others = Vec::new();
        for (bit, &noun) in NOUNS.iter().enumerate() {
            if allowed >> bit & 1 != 0 {
                others.push(noun);
            }
        }
        let error = error!(InvalidModifier, entry.span, "`{name}` does not apply to {here}");
        fail(error.note(&format!("it is for {}", others.join(", or "))))
    }

    pub(super) fn check_words(&self, qualifiers: &Qualifiers, site: Sites) -> Outcome<()> {
        let message = match site {
            BUFFER_BLOCK | BUFFER_MEMBER if qualifiers.has_any(Word::Centroid, Word::Invariant) => {
                "these qualifiers are for inputs and outputs, not for a block in memory"
            }
            INPUTS | OUTPUTS | BUFFERS if qualifiers.has_any(Word::Const, Word::Moot) => {
                "only a layout can be made the default"
            }
            _ if qualifiers.has(Word::Attribute) && self.unit_stage() != crate::Stage::Vertex => {
                "only a vertex shader has an `attribute`"
            }
            _ => return Ok(()),
        };
        fail(error!(InvalidModifier, qualifiers.span, "{message}"))
    }
}
