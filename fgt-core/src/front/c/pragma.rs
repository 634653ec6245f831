//! The pragmas that GLSL and HLSL share.

use super::token::{Kind, Token};
use crate::base::diagnostic::Fallible;
use crate::base::intern::Interner;
use crate::base::stage::Stage;
use crate::error;

/// The stage that a line `pragma shader_stage(...)` names.
pub fn declared_stage(line: &[Token], names: &Interner) -> Fallible<Stage> {
    let [_, _, Token { kind: Kind::OpenParen, .. }, name, Token { kind: Kind::CloseParen, .. }] =
        line
    else {
        return Err(error!(
            Directive,
            line[1].span, "this is written `#pragma shader_stage(vertex)`"
        ));
    };
    Ok(match name.text(names) {
        "tesscontrol" => Stage::TessControl,
        "tesseval" => Stage::TessEvaluation,
        "anyhit" => Stage::AnyHit,
        "closest" | "closesthit" => Stage::ClosestHit,
        "intersect" => Stage::Intersection,
        other => Stage::from_name(other)
            .ok_or_else(|| error!(Directive, name.span, "there is no stage `{other}`"))?,
    })
}
