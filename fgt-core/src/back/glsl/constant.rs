//! Writes constants, each with exactly its bits. Arrays and nested structs are declared once, by name.

use std::fmt::Write;

use super::expression::{Level, operator};
use super::names::Scope;
use super::{Declared, Section, Writer};
use crate::base::intern::Symbol;
use crate::config::glsl_feature::{ADDRESS_HALVES, FLOAT_BITS};
use crate::ir::{ConstId, ConstantKind, Op};
use crate::types::{Number, Scalar, Type, TypeKind};

impl Writer<'_> {
    pub(super) fn constant(&mut self, id: ConstId, outer: Level) {
        let constant = self.module.constants.get(id);
        let ty = constant.ty;
        match &constant.kind {
            &ConstantKind::Scalar(bits) => self.literal(ty, bits, outer),
            &ConstantKind::Specialized(_) => {
                let name = self.specialized(id);
                self.put_name(name);
            }
            ConstantKind::Derived(..) => {
                self.declare_derived(id);
                self.put_name(self.constants[id.0 as usize].name);
            }
            &ConstantKind::Text(text) => self.string(self.module.names.text(text)),
            _ if ty.is_numeric() || !self.is_table(ty) => self.composite(id),
            _ => {
                if self.constants[id.0 as usize].stage != self.stage {
                    self.declare_table(id, ty);
                }
                self.put_name(self.constants[id.0 as usize].name);
            }
        }
    }

    fn is_table(&self, ty: Type) -> bool {
        let (types, facts) = (&self.module.types, self.module.types.facts(ty));
        !facts.has_address
            && !facts.is_uncounted
            && (facts.depth > 1 || types.as_array(ty).is_some())
    }

    fn declare_table(&mut self, id: ConstId, ty: Type) {
        let name = self.names.take_text("table", Scope::Stage);
        self.constants[id.0 as usize] = Declared { name, stage: self.stage };
        self.aside(Section::Tables, &mut |writer| {
            writer.put("const ");
            writer.declared_type(ty, false);
            writer.put_name(name);
            writer.lengths(ty, false);
            writer.put(" = ");
            writer.composite(id);
            writer.put(";\n");
        });
    }

    /// The component of a vector constant that has only one.
    pub(super) fn splat_constant(&self, id: ConstId) -> Option<ConstId> {
        let constant = self.module.constants.get(id);
        let ConstantKind::Composite(parts) = &constant.kind else { return None };
        (constant.ty.is_vector() && parts.iter().all(|&part| part == parts[0])).then(|| parts[0])
    }

    /// Writes a composite or zero constant as a constructor.
    pub(super) fn composite(&mut self, id: ConstId) {
        let constant = self.module.constants.get(id);
        let ConstantKind::Composite(parts) = &constant.kind else { return self.zero(constant.ty) };
        self.ty(constant.ty);
        self.put("(");
        let count = if self.splat_constant(id).is_some() { 1 } else { parts.len() };
        for (position, &part) in parts[..count].iter().enumerate() {
            self.put(if position > 0 { ", " } else { "" });
            self.constant(part, Level::Argument);
        }
        self.put(")");
    }

    pub(super) fn zero(&mut self, ty: Type) {
        if ty.is_scalar() {
            return self.literal(ty, 0, Level::Argument);
        }
        let types = &self.module.types;
        self.ty(ty);
        self.put("(");
        match types.kind(ty) {
            TypeKind::Address(_) => {
                self.need(&ADDRESS_HALVES);
                self.put("uvec2(0u)");
            }
            TypeKind::Cooperative(matrix) => self.zero(matrix.component),
            TypeKind::Plain => self.zero(ty.component()),
            _ => {
                for position in 0..types.part_count(ty).unwrap_or(0) {
                    self.put(if position > 0 { ", " } else { "" });
                    self.zero(types.part(ty, position).unwrap_or(Type::F32));
                }
            }
        }
        self.put(")");
    }

    pub(super) fn literal(&mut self, ty: Type, bits: u64, outer: Level) {
        let scalar = ty.scalar().unwrap_or(Scalar::U32);
        if scalar.bits() < 32 {
            let wide = if scalar.is_float() { Scalar::F32 } else { Scalar::I32 };
            self.ty(ty);
            self.put("(");
            self.literal(Type::of(wide), wide.encode(scalar.decode(bits)), Level::Argument);
            return self.put(")");
        }
        self.need_type(ty);
        let is_negative =
            (scalar.is_signed() || scalar.is_float()) && bits >> (scalar.bits() - 1) != 0;
        let is_enclosed = is_negative && outer as u8 > Level::Unary as u8;
        if is_enclosed {
            self.put("(");
        }
        match scalar.decode(bits) {
            Number::Bool(value) => self.put(if value { "true" } else { "false" }),
            Number::Float(value) => self.float(value, bits, scalar),
            Number::Int(value) => {
                // The least number has no literal, since its negation does not fit.
                let is_least = is_negative && value == scalar.range().0;
                self.put(if is_least {
                    "(-"
                } else if is_negative {
                    "-"
                } else {
                    ""
                });
                self.put_number(if is_least { !value } else { value.abs() } as u64);
                self.put(match scalar {
                    Scalar::U32 => "u",
                    Scalar::I64 => "l",
                    Scalar::U64 => "ul",
                    _ => "",
                });
                self.put(if is_least { " - 1)" } else { "" });
            }
        }
        if is_enclosed {
            self.put(")");
        }
    }

    fn float(&mut self, value: f64, bits: u64, scalar: Scalar) {
        let single = value as f32;
        let is_ordinary = value == 0.0
            || if scalar == Scalar::F32 { single.is_normal() } else { value.is_normal() };
        // Writing to a `String` cannot fail.
        _ = match scalar {
            Scalar::F64 if is_ordinary => write!(self.out, "{value:?}lf"),
            Scalar::F64 => {
                write!(self.out, "packDouble2x32(uvec2({:#x}u, {:#x}u))", bits as u32, bits >> 32)
            }
            _ if !is_ordinary && self.version.has(&FLOAT_BITS) => {
                write!(self.out, "uintBitsToFloat({bits:#x}u)")
            }
            _ if value.is_nan() => write!(self.out, "(0.0 / 0.0)"),
            _ if value.is_infinite() => write!(self.out, "({:?} / 0.0)", value.signum()),
            _ if value.abs() < 1e6 && value == value as i32 as f64 => {
                self.put(if value.is_sign_negative() { "-" } else { "" });
                self.put_number(value.abs() as u64);
                return self.put(".0");
            }
            _ if let Some((digits, places)) = short_decimal(single.abs()) => {
                self.put(if single < 0.0 { "-" } else { "" });
                let mut scale = 10u64.pow(places);
                self.put_number(digits / scale);
                self.put(".");
                while scale > 1 {
                    scale /= 10;
                    self.put_number(digits / scale % 10);
                }
                return;
            }
            _ => {
                let start = self.out.len();
                _ = write!(self.out, "{single:?}");
                // Compilers read a literal as a double first, which may round a second time.
                if self.out[start..].parse::<f64>().is_ok_and(|read| read as f32 == single) {
                    return;
                }
                self.out.truncate(start);
                write!(self.out, "{value:?}")
            }
        };
    }

    fn string(&mut self, text: &str) {
        self.put("\"");
        for byte in text.bytes() {
            match byte {
                b'\n' => self.put("\\n"),
                b' '..=b'~' if !matches!(byte, b'"' | b'\\') => self.out.push(byte as char),
                _ => _ = write!(self.out, "\\{byte:03o}"),
            }
        }
        self.put("\"");
    }

    /// A length or size without the conversion that made it unsigned.
    pub(super) fn unconverted(&self, id: ConstId) -> ConstId {
        let constants = &self.module.constants;
        match &constants.get(id).kind {
            ConstantKind::Derived(Op::Convert | Op::Bitcast, parts)
                if constants.get(parts[0]).ty == Type::I32 =>
            {
                parts[0]
            }
            _ => id,
        }
    }

    /// Writes a length or size.
    pub(super) fn size(&mut self, id: ConstId) {
        match self.module.constants.number(id) {
            Some(number) => self.put_number(number.as_int() as u64),
            None => self.constant(self.unconverted(id), Level::Argument),
        }
    }

    /// Each step is a constant of its own, since steps can share their operands and be many.
    fn declare_derived(&mut self, last: ConstId) {
        let mut pending = vec![last];
        while let Some(&id) = pending.last() {
            let constant = self.module.constants.get(id);
            let (ConstantKind::Derived(op, parts), true) =
                (&constant.kind, self.constants[id.0 as usize].stage != self.stage)
            else {
                pending.pop();
                continue;
            };
            let is_waiting = |part: &&ConstId| {
                matches!(self.module.constants.get(**part).kind, ConstantKind::Derived(..))
                    && self.constants[part.0 as usize].stage != self.stage
            };
            if let Some(&part) = parts.iter().find(is_waiting) {
                pending.push(part);
                continue;
            }
            let name = self.names.take_text("size", Scope::Stage);
            self.constants[id.0 as usize] = Declared { name, stage: self.stage };
            self.aside(Section::Constants, &mut |writer| {
                writer.derived(name, *op, constant.ty, parts)
            });
        }
    }

    fn derived(&mut self, name: Symbol, op: Op, ty: Type, parts: &[ConstId]) {
        self.put("const ");
        self.declared_type(ty, false);
        self.put_name(name);
        self.put(" = ");
        let symbols = match op {
            Op::Negate => ["-", "", ""],
            Op::Not => [if ty.is_bool() { "!" } else { "~" }, "", ""],
            Op::Select => ["", " ? ", " : "],
            Op::Binary(binary) => ["", operator(binary, ty).0, ""],
            _ => {
                self.ty(ty);
                ["(", ", ", ", "]
            }
        };
        for (symbol, &part) in symbols.into_iter().chain([", "]).zip(parts) {
            self.put(symbol);
            self.constant(part, Level::Postfix);
        }
        self.put(if symbols[0] == "(" { ");\n" } else { ";\n" });
    }
}

/// The digits of a positive float, and how many come after the point, if up to six give it exactly.
/// People write most so, and this is much quicker than formatting one and reading it back.
fn short_decimal(value: f32) -> Option<(u64, u32)> {
    let (mut scale, mut places) = (10.0, 1);
    while places <= 9 && value >= 1e-4 {
        let digits = (value as f64 * scale + 0.5) as u64;
        if digits >= 1_000_000 {
            break;
        }
        // Both are exact, so the quotient is the double that a compiler reads.
        if (digits as f64 / scale) as f32 == value {
            return Some((digits, places));
        }
        (scale, places) = (scale * 10.0, places + 1);
    }
    None
}
