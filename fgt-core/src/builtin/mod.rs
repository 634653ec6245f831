//! The table of built-in functions, variables and constants.
//!
//! Everything here is static data, indexed by rustc. Adding a function means adding a row to a file
//! of `table`; the checker, the validator, the back ends and docs/builtins.md all read that row.

mod constant;
mod describe;
#[cfg(feature = "ir-extensions")]
pub mod extension;
mod fold;
#[cfg(any(feature = "c-family", feature = "glsl-out"))]
mod glsl;
mod lowering;
#[cfg(test)]
mod reference;
mod resolve;
mod signature;
mod table;
#[cfg(test)]
mod tests;
mod variable;

pub use constant::{constant, constant_names};
pub use describe::no_match;
pub use fold::fold;
#[cfg(feature = "c-family")]
pub use glsl::glsl_constant;
pub use lowering::{Core, Lowering};
#[cfg(any(feature = "c-family", feature = "spirv-in"))]
pub use resolve::Misfit;
pub use resolve::{Argument, MOST_ARGUMENTS, Resolved, check, resolve};
pub use signature::{Access, Slot};
pub use variable::{Uniformity, Variable};

use spirv::Capability;

use crate::base::stage::Stages;
use crate::types::Type;
use signature::Signature;
use table::{ENTRIES, Entry, FRAGMENT};

/// A built-in function: a row of the table.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Builtin(pub u16);

/// One signature of a built-in function.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Form {
    pub builtin: Builtin,
    pub signature: u8,
}

/// What a call does besides giving its result. Up to `Reads`, an unused call can be dropped.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    /// The result follows from the operands. No shader writes a texture, so reading one is pure.
    Pure,
    /// The result depends on which other invocations make the call, so it cannot cross control flow.
    Convergent,
    /// It reads what a `Writes` or a `Barrier` may change: an image, a ray query, the helper state.
    Reads,
    /// It may read and write what its pointers reach, and any memory but local and private variables.
    Writes,
    /// As `Writes`, and it waits for the other invocations of its workgroup, patch or subgroup.
    Barrier,
    /// As `Writes`, and it ends the invocation.
    Terminates,
}

impl Builtin {
    /// The function that `.fgt` calls `name`.
    pub fn find(name: &str) -> Option<Builtin> {
        Builtin::find_any(name).filter(|builtin| !builtin.is_extension())
    }

    /// As `find`, or one of an extension by its name in GLSL.
    pub fn find_any(name: &str) -> Option<Builtin> {
        let row = table::INDEX.find(name, |row| ENTRIES[row].row.name)?;
        Some(Builtin(row as u16))
    }

    /// Those that `.fgt` has.
    pub fn all() -> impl Iterator<Item = Builtin> {
        (0..table::OWN_ROWS).map(Builtin)
    }

    /// Every row.
    #[cfg(feature = "spirv-in")]
    pub fn with_extensions() -> impl Iterator<Item = Builtin> {
        (0..ENTRIES.len() as u16).map(Builtin)
    }

    /// Whether only other languages have it.
    #[inline(always)]
    pub fn is_extension(self) -> bool {
        self.0 >= table::OWN_ROWS
    }

    #[inline(always)]
    fn entry(self) -> &'static Entry {
        &ENTRIES[self.0 as usize]
    }

    pub fn name(self) -> &'static str {
        self.entry().row.name
    }

    pub fn glsl_name(self) -> String {
        let Entry { section, row, .. } = self.entry();
        if row.glsl.is_empty() { camel_case(row.name) + section.suffix } else { row.glsl.into() }
    }

    pub fn forms(self) -> impl Iterator<Item = Form> {
        (0..self.entry().signatures.len() as u8)
            .map(move |signature| Form { builtin: self, signature })
    }

    /// Whether a call can do anything besides give its result.
    pub fn has_effect(self) -> bool {
        self.forms().any(|form| {
            form.effect() as u8 > Effect::Reads as u8
                || form.slots().iter().any(|slot| slot.is_out())
        })
    }

    /// Whether some signature writes the argument at `position`, or needs its address.
    pub fn takes_place(self, position: usize) -> bool {
        let mut signatures = self.entry().signatures;
        while let [signature, rest @ ..] = signatures {
            if position < signature.slots.len() && signature.slots[position].takes_place() {
                return true;
            }
            signatures = rest;
        }
        false
    }
}

impl Form {
    #[inline(always)]
    fn definition(self) -> &'static Signature {
        &self.builtin.entry().signatures[self.signature as usize]
    }

    /// Its parameters, with those that it writes. A last `Slot::Values` stands for any number.
    #[inline(always)]
    pub fn slots(self) -> &'static [Slot] {
        self.definition().slots
    }

    /// Whether it has a result of its own, besides the arguments that it writes.
    #[inline(always)]
    pub fn has_result(self) -> bool {
        !matches!(self.definition().result, Slot::Is(Type(0)))
    }

    /// The parameter that the operand at `position` of an `Op::Builtin` stands for.
    pub fn operand_slot(self, mut position: usize) -> Slot {
        let mut slots = self.slots();
        while let [slot, rest @ ..] = slots {
            if !slot.is_out() {
                if position == 0 {
                    return *slot;
                }
                position -= 1;
            }
            slots = rest;
        }
        Slot::Values
    }

    #[inline(always)]
    pub fn effect(self) -> Effect {
        self.builtin.entry().section.effect
    }

    /// Sampling without a level is allowed everywhere: outside the fragment stage it reads level 0.
    pub fn stages(self) -> Stages {
        match self.slots() {
            [.., Slot::Bias] => FRAGMENT,
            _ => self.builtin.entry().section.stages,
        }
    }

    /// What every use needs; `Shader` if nothing. Operands may need more, such as `Int64Atomics`.
    #[inline(always)]
    pub fn capability(self) -> Capability {
        self.builtin.entry().section.capability
    }

    #[inline(always)]
    pub fn lowering(self) -> Lowering {
        match self.builtin.entry().row.lowering {
            Lowering::Each(lowerings) => lowerings[self.signature as usize],
            lowering => lowering,
        }
    }

    /// What it does to the memory behind the pointer or storage image at this operand position.
    pub fn access(self, position: usize) -> Access {
        use spirv::Op::{AtomicLoad, AtomicStore, ImageWrite};
        match (self.operand_slot(position), self.lowering(), self.effect()) {
            (Slot::Place | Slot::Image, Lowering::Atomic(AtomicLoad, ..), _) => Access::Read,
            (Slot::Place | Slot::Image, Lowering::Atomic(AtomicStore, ..), _) => Access::Write,
            (Slot::Image, Lowering::Texture(ImageWrite), _) => Access::Write,
            (Slot::Place, Lowering::Extension(_), Effect::Reads) => Access::Read,
            (Slot::Place, Lowering::Extension(_), _) => Access::Write,
            (Slot::Image | Slot::Query, _, Effect::Reads) | (Slot::Input, ..) => Access::Read,
            (Slot::Image, _, Effect::Writes) => Access::ReadWrite,
            (Slot::Place | Slot::Query | Slot::Payload | Slot::Callee, ..) => Access::ReadWrite,
            _ => Access::None,
        }
    }

    /// Whether its first operand is a place or an image that it accesses atomically.
    #[inline(always)]
    pub fn is_atomic(self) -> bool {
        matches!(self.lowering(), Lowering::Atomic(..))
    }
}

/// GLSL's mechanical spelling: `texel_fetch` is `texelFetch`, and `gl_sample_id` is `gl_SampleID`.
pub fn camel_case(name: &str) -> String {
    let (mut text, mut rest) = (String::with_capacity(name.len() + 3), name.as_bytes());
    if let [b'g', b'l', b'_', ..] = rest {
        text += "gl_";
        rest = &rest[2..];
    }
    while let [first, after @ ..] = rest {
        rest = match (first, after) {
            (b'_', [b'i', b'd'] | [b'i', b'd', b'_', ..]) => {
                text += "ID";
                &after[2..]
            }
            (b'_', [letter, more @ ..]) => {
                text.push(letter.to_ascii_uppercase() as char);
                more
            }
            _ => {
                text.push(*first as char);
                after
            }
        };
    }
    text
}
