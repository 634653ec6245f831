//! The rows of the built-in functions.
//!
//! A *section* gives an effect, the stages, a capability and the suffix of GLSL's names. It holds
//! *groups*: signatures, then in braces the rows that share them. A row is a line of documentation,
//! a name, GLSL's name if it is not that name in camel case with the suffix, and a `Lowering`.

macro_rules! sections {
    ($(
        $(#[doc = $title:literal])? $effect:ident $stages:ident $capability:ident $($suffix:ident)? {$(
            $(($($parameter:ident: $slot:expr),*) -> $result:ident $(($width:expr))? $(where $($family:ident)|+)?;)+
            { $(#[doc = $doc:literal] $name:literal $(as $glsl:literal)? $lowering:expr,)+ }
        )+}
    )+) => {
        pub static SECTIONS: &[super::Section] = &[$(super::Section {
            #[cfg(test)]
            title: concat!($($title)?),
            effect: crate::builtin::Effect::$effect,
            stages: super::$stages,
            capability: spirv::Capability::$capability,
            suffix: stringify!($($suffix)?),
            groups: &[$((
                &[$(super::Signature {
                    slots: &[$($slot),*],
                    names: stringify!($($parameter)*),
                    result: $result $(($width))?,
                    family: 0 $($(| $family)+)?,
                }),+],
                &[$(super::Row {
                    #[cfg(test)]
                    doc: $doc,
                    name: $name,
                    glsl: concat!($($glsl)?),
                    lowering: $lowering,
                }),+],
            )),+],
        }),+];
    };
}

mod bits;
#[cfg(feature = "ir-extensions")]
mod extension;
mod image;
mod maths;
mod memory;
mod stage;
mod subgroup;

use spirv::Capability;

use super::signature::Signature;
use super::{Effect, Lowering};
use crate::base::hash::NameIndex;
use crate::base::stage::Stage::*;
use crate::base::stage::Stages;

pub struct Section {
    /// Empty if the section goes on under the title before.
    #[cfg(test)]
    pub title: &'static str,
    pub effect: Effect,
    pub stages: Stages,
    pub capability: Capability,
    pub suffix: &'static str,
    pub groups: &'static [(&'static [Signature], &'static [Row])],
}

pub struct Row {
    #[cfg(test)]
    pub doc: &'static str,
    pub name: &'static str,
    pub glsl: &'static str,
    pub lowering: Lowering,
}

/// A row with what it shares.
#[derive(Clone, Copy)]
pub struct Entry {
    pub section: &'static Section,
    pub signatures: &'static [Signature],
    pub row: &'static Row,
}

pub const ALL: Stages = Stages::ALL;
pub const FRAGMENT: Stages = Stages::of(&[Fragment]);
pub const GEOMETRY: Stages = Stages::of(&[Geometry]);
pub const TASK: Stages = Stages::of(&[Task]);
pub const MESH: Stages = Stages::of(&[Mesh]);
pub const WORKGROUP: Stages = Stages::of(&[Compute, Task, Mesh]);
const WORKGROUP_OR_PATCH: Stages = Stages::of(&[Compute, Task, Mesh, TessControl]);
const TRACING: Stages = Stages::of(&[RayGeneration, ClosestHit, Miss]);
const CALLING: Stages = Stages::of(&[RayGeneration, ClosestHit, Miss, Callable]);
const INTERSECTION: Stages = Stages::of(&[Intersection]);
const ANY_HIT: Stages = Stages::of(&[AnyHit]);

pub const FILES: [&[Section]; 6] = [
    maths::SECTIONS,
    bits::SECTIONS,
    image::SECTIONS,
    memory::SECTIONS,
    subgroup::SECTIONS,
    stage::SECTIONS,
];

/// The rows that `.fgt` lacks. They come after those of `FILES`.
const EXTENSIONS: &[Section] = cfg_select! {
    feature = "ir-extensions" => extension::SECTIONS,
    _ => &[],
};

const ROOM: usize = 512;

static FLATTENED: ([Entry; ROOM], usize, NameIndex<{ 2 * ROOM }>, usize) = {
    let first = &FILES[0][0];
    let (signatures, rows) = first.groups[0];
    let mut entries = [Entry { section: first, signatures, row: &rows[0] }; ROOM];
    let (mut count, mut index, mut file, mut own) = (0, NameIndex::EMPTY, 0, 0);
    while file <= FILES.len() {
        own = count;
        let mut sections = if file < FILES.len() { FILES[file] } else { EXTENSIONS };
        while let [section, later @ ..] = sections {
            let mut groups = section.groups;
            while let &[(signatures, mut rows), ref later @ ..] = groups {
                while let [row, later @ ..] = rows {
                    entries[count] = Entry { section, signatures, row };
                    index.insert(row.name, count);
                    count += 1;
                    rows = later;
                }
                groups = later;
            }
            sections = later;
        }
        file += 1;
    }
    (entries, count, index, own)
};

pub static ENTRIES: &[Entry] = FLATTENED.0.split_at(FLATTENED.1).0;
pub static OWN_ROWS: u16 = FLATTENED.3 as u16;
pub static INDEX: &NameIndex<{ 2 * ROOM }> = &FLATTENED.2;

/// What rows are written with.
#[allow(non_upper_case_globals, reason = "the names are the language's")]
mod words {
    pub use crate::builtin::Core as Ir;
    pub use crate::builtin::Lowering::*;
    pub use crate::builtin::Slot::{self, *};
    pub use crate::builtin::signature::family::*;
    pub use crate::types::Scalar;
    use crate::types::Type;
    pub use spirv::{GlslStd450Op as Std, Op};

    pub const void: Slot = Is(Type::VOID);
    pub const bool: Slot = Is(Type::BOOL);
    pub const i32: Slot = Is(Type::I32);
    pub const i64: Slot = Is(Type::I64);
    pub const u32: Slot = Is(Type::U32);
    pub const u64: Slot = Is(Type::U64);
    pub const f32: Slot = Is(Type::F32);
    pub const f64: Slot = Is(Type::F64);
    pub const vec2: Slot = Is(Type::VEC2);
    pub const vec3: Slot = Is(Type::VEC3);
    pub const vec4: Slot = Is(Type::VEC4);
    pub const ivec2: Slot = Is(Type::I32.with_rows(2));
    pub const uvec2: Slot = Is(Type::U32.with_rows(2));
    pub const uvec4: Slot = Is(Type::U32.with_rows(4));
    pub const f16vec2: Slot = Is(Type::F16.with_rows(2));
    pub const i16vec2: Slot = Is(Type::I16.with_rows(2));
    pub const i16vec4: Slot = Is(Type::I16.with_rows(4));
    pub const u16vec2: Slot = Is(Type::U16.with_rows(2));
    pub const u16vec4: Slot = Is(Type::U16.with_rows(4));
    pub const mat4x3: Slot = Is(Type::numeric(Scalar::F32, 4, 3));
    pub const Bools: Slot = Like(Scalar::Bool);
    pub const Ints: Slot = Like(Scalar::I32);
}
