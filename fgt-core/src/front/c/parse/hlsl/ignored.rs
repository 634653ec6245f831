//! What HLSL files hold beside their shaders: Direct3D's pipelines, and the parts of effects.

use super::{Parser, TYPE};
use crate::base::diagnostic::Fallible;
use crate::error;
use crate::front::c::token::Kind;

impl Parser<'_> {
    /// Passes such an item if one comes next, and says whether it has.
    pub(super) fn pass_foreign_item(&mut self) -> Fallible<bool> {
        if !self.is(Kind::Name) || self.role(0).0 & TYPE != 0 || self.look(2).is(Kind::OpenParen) {
            return Ok(false);
        }
        let first = self.peek().span;
        let (what, last) = match self.peek().text(self.names).as_bytes() {
            b"GlobalRootSignature"
            | b"LocalRootSignature"
            | b"TriangleHitGroup"
            | b"ProceduralPrimitiveHitGroup"
            | b"SubobjectToExportsAssociation"
            | b"RaytracingShaderConfig"
            | b"RaytracingPipelineConfig"
            | b"RaytracingPipelineConfig1"
            | b"StateObjectConfig" => (None, Kind::Semicolon),
            b"technique" | b"Technique" | b"technique10" | b"technique11" => {
                (Some("technique"), Kind::OpenBrace)
            }
            b"BlendState" | b"DepthStencilState" | b"RasterizerState" | b"VertexShader"
            | b"PixelShader" | b"GeometryShader" | b"HullShader" | b"DomainShader"
            | b"ComputeShader" | b"RenderTargetView" | b"DepthStencilView" | b"texture"
            | b"Texture" | b"sampler1D" | b"sampler2D" | b"sampler3D" | b"samplerCUBE"
            | b"string"
                if self.look(1).is(Kind::Name) =>
            {
                (Some("object"), Kind::Semicolon)
            }
            _ => return Ok(false),
        };
        while !self.is(last) {
            match self.peek().kind {
                Kind::Less => self.pass_between(Kind::Less, Kind::Greater)?,
                Kind::OpenBrace => self.pass_between(Kind::OpenBrace, Kind::CloseBrace)?,
                Kind::End | Kind::Semicolon | Kind::CloseBrace => return Err(self.missing(last)),
                _ => self.at += 1,
            }
        }
        if !self.eat(Kind::Semicolon) {
            self.pass_between(Kind::OpenBrace, Kind::CloseBrace)?;
        }
        if let Some(what) = what {
            let warning = error!(UnsupportedHlsl, first, "an effect's {what} is ignored");
            self.report
                .add(warning.note("only the effects framework gives it a meaning").warning());
        }
        Ok(true)
    }

    /// Passes `open`, which must come next, and all up to its `close`.
    pub(super) fn pass_between(&mut self, open: Kind, close: Kind) -> Fallible<()> {
        let mut depth = self.expect(open).map(|()| 1)?;
        while depth > 0 && !self.is(Kind::End) {
            depth += i32::from(self.is(open)) - i32::from(self.is(close));
            self.at += 1;
        }
        if depth == 0 { Ok(()) } else { self.expect(close) }
    }
}
