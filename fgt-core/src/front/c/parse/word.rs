//! The names that mean something to the parser.

use super::Parser;
use crate::front::c::token::{Kind, Token};
use crate::sema::c::ast::Word;

#[derive(Clone, Copy)]
pub enum Keyword {
    None,
    If,
    Else,
    For,
    While,
    Do,
    Switch,
    Case,
    Default,
    Break,
    Continue,
    Return,
    Discard,
    Struct,
    True,
    False,
    Precision,
    Layout,
    /// A statement of one word, which calls the built-in function of that name.
    Call,
    /// A qualifier only where another name follows, since older versions let programs use the word.
    Qualifier(Word),
}

impl Keyword {
    #[inline(always)]
    pub fn is_reserved(self) -> bool {
        use Word::*;
        !matches!(
            self,
            Keyword::None
                | Keyword::Call
                | Keyword::Qualifier(
                    Buffer | Shared | Sample | Patch | Precise | Coherent | DeviceCoherent
                )
        )
    }
}

fn keyword(name: &[u8]) -> Keyword {
    use Word::*;
    Keyword::Qualifier(match name {
        b"if" => return Keyword::If,
        b"else" => return Keyword::Else,
        b"for" => return Keyword::For,
        b"while" => return Keyword::While,
        b"do" => return Keyword::Do,
        b"switch" => return Keyword::Switch,
        b"case" => return Keyword::Case,
        b"default" => return Keyword::Default,
        b"break" => return Keyword::Break,
        b"continue" => return Keyword::Continue,
        b"return" => return Keyword::Return,
        b"discard" | b"terminateInvocation" => return Keyword::Discard,
        b"struct" => return Keyword::Struct,
        b"true" => return Keyword::True,
        b"false" => return Keyword::False,
        b"precision" => return Keyword::Precision,
        b"layout" => return Keyword::Layout,
        b"demote" | b"ignoreIntersectionEXT" | b"terminateRayEXT" => return Keyword::Call,
        b"in" => In,
        b"out" => Out,
        b"inout" => Inout,
        b"attribute" => Attribute,
        b"varying" => Varying,
        b"uniform" => Uniform,
        b"buffer" => Buffer,
        b"shared" => Shared,
        b"rayPayloadEXT" => RayPayload,
        b"rayPayloadInEXT" => RayPayloadIn,
        b"hitAttributeEXT" => HitAttribute,
        b"callableDataEXT" => CallableData,
        b"callableDataInEXT" => CallableDataIn,
        b"taskPayloadSharedEXT" => TaskPayload,
        b"const" => Const,
        b"centroid" => Centroid,
        b"sample" => Sample,
        b"patch" => Patch,
        b"flat" => Flat,
        b"noperspective" => NoPerspective,
        b"perprimitiveEXT" => PerPrimitive,
        b"pervertexEXT" => PerVertex,
        b"invariant" => Invariant,
        b"precise" => Precise,
        // Plain `coherent` promises all that the narrower ones do.
        b"devicecoherent" => DeviceCoherent,
        b"coherent" | b"queuefamilycoherent" | b"workgroupcoherent" => Coherent,
        b"subgroupcoherent" | b"shadercallcoherent" | b"nonprivate" => Coherent,
        b"volatile" => Volatile,
        b"restrict" => Restrict,
        b"readonly" => ReadOnly,
        b"writeonly" => WriteOnly,
        b"lowp" => LowPrecision,
        b"mediump" => MediumPrecision,
        b"highp" => HighPrecision,
        b"smooth" => Smooth,
        b"nonuniformEXT" => Moot,
        _ => return Keyword::None,
    })
}

impl Parser<'_> {
    /// What the next token is as a keyword.
    #[inline(always)]
    pub(super) fn keyword(&mut self) -> Keyword {
        let &Token { kind: Kind::Name, symbol, .. } = self.peek() else { return Keyword::None };
        match &mut self.keywords.as_mut_slice()[symbol.0 as usize] {
            Some(known) => *known,
            #[cfg(feature = "hlsl")]
            slot if self.hlsl.is_on => {
                let text = self.names.text(symbol).as_bytes();
                *slot.insert(super::hlsl::keyword(text, keyword(text)))
            }
            slot => *slot.insert(keyword(self.names.text(symbol).as_bytes())),
        }
    }
}
