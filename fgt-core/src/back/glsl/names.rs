//! Turns users' names into identifiers that mean nothing else to GLSL, and keeps them apart.
//!
//! Names that start with `fgt_`, and those like `_12`, are the writer's own.

use std::borrow::Cow;

use super::plan::NONE;
use crate::base::hash::{NameIndex, hash_bytes};
use crate::base::intern::{Interner, Symbol};
use crate::builtin::Builtin;
use crate::types::{Type, opaque_named};

/// The keywords and reserved words of every version and extension, but for the names of numeric and
/// opaque types. After `main` come the functions that the table lacks.
const WORDS: &str = "active asm atomic_uint attribute bool break buffer case cast centroid class \
    coherent common const continue coopmat default defined demote devicecoherent discard do double \
    else enum extern external false filter fixed flat float for goto half highp if in inline inout \
    input int interface invariant layout length long lowp mediump namespace noinline nonprivate \
    noperspective out output packed partition patch precise precision public queuefamilycoherent \
    readonly resource restrict return row_major sample shadercallcoherent shared short sizeof smooth \
    static struct subgroupcoherent subroutine superp switch template this true typedef uint uniform \
    union unsigned using varying void volatile while workgroupcoherent writeonly hvec2 hvec3 hvec4 \
    fvec2 fvec3 fvec4 sampler3DRect samplerExternalOES yuvCscStandardEXT VULKAN float16_t float32_t \
    float64_t bfloat16_t int8_t int16_t int32_t int64_t uint8_t uint16_t uint32_t uint64_t \
    spirv_instruction spirv_execution_mode spirv_decorate spirv_type spirv_literal main ftransform \
    noise1 noise2 noise3 noise4 atomicCounter atomicCounterIncrement atomicCounterDecrement \
    memoryBarrierAtomicCounter min3 max3 mid3 addSaturate subtractSaturate absoluteDifference \
    average averageRounded multiply32x16 countLeadingZeros countTrailingZeros ";

/// Where each word starts, and an index of those.
static KEYWORDS: ([u16; 256], NameIndex<512>) = {
    let (text, mut starts, mut index) = (WORDS.as_bytes(), [0; 256], NameIndex::EMPTY);
    let (mut count, mut at) = (0, 0);
    while at < text.len() {
        if text[at] == b' ' {
            let word = text.split_at(at).0.split_at(starts[count] as usize).1;
            index.insert_hashed(hash_bytes(word), count);
            count += 1;
            starts[count] = at as u16 + 1;
        }
        at += 1;
    }
    (starts, index)
};

/// WebGL allows 256 characters, and a suffix needs room.
const LONGEST: usize = 200;

fn is_keyword(name: &str) -> bool {
    let word = |row: usize| &WORDS[KEYWORDS.0[row] as usize..KEYWORDS.0[row + 1] as usize - 1];
    let is_extension = |suffix| {
        let stem = name.strip_suffix(suffix).unwrap_or("");
        stem.starts_with(char::is_lowercase) && !stem.ends_with('_')
    };
    KEYWORDS.1.find(name, word).is_some()
        || Type::from_name(name).is_some_and(|ty| !ty.is_scalar())
        || opaque_named(name.strip_prefix("f16").unwrap_or(name)).is_some()
        || name.ends_with(char::is_uppercase)
            && ["EXT", "ARB", "NV", "AMD", "KHR", "OES", "QCOM"].into_iter().any(is_extension)
}

fn is_function(name: &str) -> bool {
    // No function of GLSL has an underscore, and many variables do.
    if name.len() < 3 || name.as_bytes().contains(&b'_') {
        return false;
    }
    let legacy = name.strip_prefix("texture").or(name.strip_prefix("shadow"));
    Builtin::find_glsl(name).is_some()
        || legacy.is_some_and(|rest| {
            matches!(rest.as_bytes(), [b'1'..=b'3', b'D', ..] | [b'C', b'u', b'b', b'e', ..])
        })
}

/// `name` as an identifier, which is borrowed if it is `name` itself. A member can have the name of a function.
fn identifier(name: &str, is_member: bool) -> Cow<'_, str> {
    let text = plain(name);
    let (before, after) = match text.as_bytes() {
        [] | [b'_'] => return Cow::Owned("unnamed".into()),
        [b'0'..=b'9', ..] | [b'_', b'0'..=b'9', ..] => ("n", ""),
        [b'g', b'l', b'_', ..]
        | [b'G', b'L', b'_', ..]
        | [b'f', b'g', b't', b'_', ..]
        | [b'F', b'G', b'T', b'_', ..]
        | [b'w', b'e', b'b', b'g', b'l', b'_', ..] => ("my_", ""),
        [b'_', b'w', b'e', b'b', b'g', b'l', b'_', ..] => ("my", ""),
        // These would be reserved once they had a suffix.
        b"gl" | b"GL" | b"fgt" | b"FGT" | b"webgl" | b"_webgl" => ("my", ""),
        [_] => return text,
        _ if is_keyword(&text) || !is_member && is_function(&text) => ("", "_"),
        _ => return text,
    };
    [before, &text, after].concat().into()
}

/// `name` with one underscore for each run of what is no letter or digit.
fn plain(name: &str) -> Cow<'_, str> {
    let mut rest = name.as_bytes();
    while let [b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', after @ ..]
    | [b'_', b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9', after @ ..] = rest
    {
        rest = after;
    }
    if matches!(rest, [] | [b'_']) && name.len() <= LONGEST {
        return name.into();
    }
    let mut text = String::new();
    // glslang puts a function's signature after its name.
    for byte in name.bytes().take_while(|&byte| byte != b'(').take(LONGEST) {
        if byte.is_ascii_alphanumeric() {
            text.push(byte as char);
        } else if !text.ends_with('_') {
            text.push('_');
        }
    }
    text.into()
}

/// How long a name is taken for.
#[derive(Clone, Copy)]
pub enum Scope {
    Module,
    Stage,
    Block,
}

/// Texts by their symbols. Most names are written as they are, so the module's symbols come first.
pub struct Table<'a> {
    module: &'a Interner,
    own: Interner,
    first_own: u32,
}

impl Table<'_> {
    pub fn intern(&mut self, text: &str) -> Symbol {
        let known = self.module.find(text);
        known.unwrap_or_else(|| Symbol(self.first_own + self.own.intern(text).0))
    }

    #[inline(always)]
    pub fn text(&self, name: Symbol) -> &str {
        if name.0 < self.first_own {
            self.module.text(name)
        } else {
            self.own.text(Symbol(name.0 - self.first_own))
        }
    }

    fn numbered(&mut self, base: Symbol, number: u32) -> Symbol {
        self.intern(&format!("{}_{number}", self.text(base).trim_end_matches('_')))
    }

    fn count(&self) -> usize {
        self.first_own as usize + self.own.count()
    }

    /// The identifier for one of the module's names.
    pub fn identifier(&mut self, name: Symbol, is_member: bool) -> Symbol {
        match identifier(self.module.text(name), is_member) {
            Cow::Borrowed(_) => name,
            text => self.intern(&text),
        }
    }
}

pub struct Names<'a> {
    pub table: Table<'a>,
    /// By symbol: whether it is taken, and the last number tried after it.
    state: Vec<(bool, u32)>,
    /// By the module's symbol: its identifier, or `NONE`.
    identifiers: Vec<u32>,
    taken: [Vec<Symbol>; 3],
    /// By symbol: the last struct that has it as a member, and the last number tried there.
    owners: Vec<(u32, u32)>,
}

impl<'a> Names<'a> {
    pub fn new(module: &'a Interner) -> Names<'a> {
        let (count, own, (taken, owners)) =
            (module.count(), Interner::with_room(32), Default::default());
        let table = Table { module, own, first_own: count as u32 };
        let (state, identifiers) = (vec![(false, 0); count + 32], vec![NONE; count]);
        Names { table, state, identifiers, taken, owners }
    }

    /// The identifier for one of the module's names.
    pub fn identifier(&mut self, name: Symbol) -> Symbol {
        let known = &mut self.identifiers.as_mut_slice()[name.0 as usize];
        if *known == NONE {
            *known = self.table.identifier(name, false).0;
        }
        Symbol(*known)
    }

    /// Takes `base`, or it with a number if it is taken.
    pub fn take(&mut self, base: Symbol, scope: Scope) -> Symbol {
        let mut name = base;
        loop {
            if self.state.len() <= name.0 as usize {
                self.state.resize(self.table.count() * 2, (false, 0));
            }
            if !std::mem::replace(&mut self.state[name.0 as usize].0, true) {
                let taken = &mut self.taken[scope as usize];
                if taken.capacity() == 0 {
                    taken.reserve(32);
                }
                taken.push(name);
                return name;
            }
            let number = &mut self.state[base.0 as usize].1;
            *number += 1;
            let number = *number;
            name = self.table.numbered(base, number);
        }
    }

    /// The same for text that is an identifier already.
    pub fn take_text(&mut self, text: &str, scope: Scope) -> Symbol {
        let base = self.table.intern(text);
        self.take(base, scope)
    }

    /// A name for a member of the struct with this number, which no other member of it has.
    pub fn take_member(&mut self, base: Symbol, owner: u32) -> Symbol {
        let mut name = base;
        loop {
            if self.owners.len() <= name.0 as usize {
                self.owners.resize(self.table.count() + 32, (0, 0));
            }
            if self.owners[name.0 as usize].0 != owner {
                self.owners[name.0 as usize] = (owner, 0);
                return name;
            }
            let number = &mut self.owners[base.0 as usize].1;
            *number += 1;
            let number = *number;
            name = self.table.numbered(base, number);
        }
    }

    /// How many names a scope has, for `release`.
    pub fn count(&self, scope: Scope) -> usize {
        self.taken[scope as usize].len()
    }

    /// Frees all but the first `kept` names of a scope.
    pub fn release(&mut self, scope: Scope, kept: usize) {
        while self.count(scope) > kept
            && let Some(name) = self.taken[scope as usize].pop()
        {
            self.state[name.0 as usize] = (false, 0);
        }
    }
}
