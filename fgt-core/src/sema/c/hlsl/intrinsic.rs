//! The intrinsic functions, as rows of the table of built-in functions or as short formulas.

use super::call::Call;
use super::operator::promoted;
use super::{Term, unsupported};
use crate::base::source::Span;
use crate::builtin::Builtin;
use crate::config::Target;
use crate::ir::Operator::*;
use crate::ir::{Argument, Rvalue};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Number, Scalar, Space, Type};

/// What the arguments of a function are all converted to.
#[derive(Clone, Copy, PartialEq)]
enum Takes {
    Floats,
    Numbers,
    Integers,
    Bools,
    /// The type that they meet in, which may be `bool`.
    Any,
}
use Takes::*;

/// Each function whose arguments have one type: its name, how many it takes, and its row. One with
/// no row is in `formula`.
macro_rules! alike {
    ($($takes:ident $count:literal { $($name:literal $(= $row:literal)?)+ })+) => {
        const ALIKE: &[&str] = &[$($($name,)+)+];

        fn alike(name: &str) -> Option<(Takes, usize, &'static str)> {
            Some(match name {
                $($($name => ($takes, $count, ($($row,)? $name,).0),)+)+
                _ => return None,
            })
        }
    };
}

alike! {
    Floats 1 {
        "normalize" "length" "saturate" "sqrt" "sin" "cos" "tan" "floor" "ceil" "frac" = "fract" "exp" "exp2"
        "log" "log2" "log10" "rsqrt" = "inversesqrt" "rcp" "asin" "acos" "atan" "sinh" "cosh" "tanh" "trunc"
        "round" = "round_even" "degrees" "radians" "isnan" "isinf" "isfinite" "ddx" = "dfdx" "ddy" = "dfdy"
        "ddx_fine" = "dfdx_fine" "ddy_fine" = "dfdy_fine" "ddx_coarse" = "dfdx_coarse" "ddy_coarse" = "dfdy_coarse"
        "fwidth" "clip" "f32tof16" "D3DCOLORtoUBYTE4" "determinant" "isnormal"
    }
    Floats 2 { "pow" "reflect" "cross" "distance" "step" "atan2" = "atan" "fmod" "ldexp" "dst" }
    Floats 3 { "lerp" = "mix" "smoothstep" "fma" "faceforward" "lit" }
    Numbers 1 {
        "abs" "sign" "WaveActiveSum" = "subgroup_add" "WaveActiveProduct" = "subgroup_mul" "WaveActiveMin" = "subgroup_min"
        "WaveActiveMax" = "subgroup_max" "WavePrefixSum" = "subgroup_exclusive_add" "WavePrefixProduct" = "subgroup_exclusive_mul"
    }
    Numbers 2 { "dot" "min" "max" }
    Numbers 3 { "clamp" "mad" }
    Integers 1 {
        "countbits" = "bit_count" "firstbitlow" = "find_lsb" "firstbithigh" = "find_msb" "reversebits" = "bitfield_reverse"
        "f16tof32" "WaveActiveBitAnd" = "subgroup_and" "WaveActiveBitOr" = "subgroup_or" "WaveActiveBitXor" = "subgroup_xor"
    }
    Bools 1 {
        "all" "any" "WaveActiveAllTrue" = "subgroup_all" "WaveActiveAnyTrue" = "subgroup_any" "WaveActiveBallot" = "subgroup_ballot"
        "WaveActiveCountBits" "WavePrefixCountBits"
    }
    Bools 2 { "and" "or" }
    Any 1 {
        "WaveReadLaneFirst" = "subgroup_broadcast_first" "WaveActiveAllEqual" "QuadReadAcrossX" = "subgroup_quad_swap_horizontal"
        "QuadReadAcrossY" = "subgroup_quad_swap_vertical" "QuadReadAcrossDiagonal" = "subgroup_quad_swap_diagonal"
    }
}

/// The functions of `irregular` that a program may also declare, or misspell.
const OTHERS: [&str; 14] = [
    "mul",
    "transpose",
    "select",
    "refract",
    "sincos",
    "modf",
    "frexp",
    "asfloat",
    "asint",
    "asuint",
    "asdouble",
    "asfloat16",
    "asint16",
    "asuint16",
];

/// The rest that a message can suggest, or can tell from an unknown name.
const LONG_NAMES: &str = "GroupMemoryBarrier GroupMemoryBarrierWithGroupSync DeviceMemoryBarrier \
    DeviceMemoryBarrierWithGroupSync AllMemoryBarrier AllMemoryBarrierWithGroupSync InterlockedAdd \
    InterlockedMin InterlockedMax InterlockedAnd InterlockedOr InterlockedXor InterlockedExchange \
    InterlockedCompareExchange InterlockedCompareStore NonUniformResourceIndex WaveReadLaneAt WaveIsFirstLane WaveGetLaneCount \
    WaveGetLaneIndex QuadReadLaneAt SetMeshOutputCounts DispatchMesh TraceRay ReportHit DispatchRaysIndex";

const NOT_FOR_DOUBLES: &str = "sin cos tan asin acos atan atan2 sinh cosh tanh exp exp2 log log2 log10 pow ldexp degrees radians";

const NOT_SUPPORTED: &str = "abort errorf noise tex1D tex2D tex3D texCUBE tex2Dlod tex2Dproj tex2Dbias tex2Dgrad \
    GetRenderTargetSampleCount GetRenderTargetSamplePosition Barrier";

pub fn exists(name: &str) -> bool {
    alike(name).is_some() || OTHERS.contains(&name)
}

pub fn arity(name: &str) -> Option<usize> {
    Some(alike(name)?.1)
}

/// Whether the intrinsic function or method of this name may write an argument.
pub fn writes(name: &str) -> bool {
    matches!(
        name.as_bytes(),
        b"sincos"
            | b"modf"
            | b"frexp"
            | b"asuint"
            | b"TraceRay"
            | b"CallShader"
            | b"DispatchMesh"
            | [b'I', b'n', b't', b'e', b'r', b'l', ..]
    )
}

fn float(value: f64) -> Term {
    Term::Literal(Number::Float(value))
}

impl Checker<'_> {
    /// Calls a row of the table of built-in functions.
    pub(super) fn call_row(
        &mut self,
        row: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Outcome<Term> {
        self.hlsl.has_derivatives |= super::mode::takes_derivatives(row);
        let builtin =
            Builtin::find_any(row).ok_or_else(|| unsupported("this form of the call", span))?;
        Ok(self
            .builder
            .call_builtin(builtin, arguments, &[], span)?
            .map_or(Term::Void, Term::Value))
    }

    pub(super) fn row_value(
        &mut self,
        row: &str,
        arguments: &[Argument],
        span: Span,
    ) -> Outcome<Rvalue> {
        let result = self.call_row(row, arguments, span)?;
        self.fetch(result, span)
    }

    /// The value of a built-in input, with integers unsigned as HLSL has them.
    pub(super) fn system_value(&mut self, name: &str, span: Span) -> Outcome<Rvalue> {
        let place = self.builder.builtin_variable(name, Space::Input, 0, span)?;
        self.implicit(
            Term::Place(place),
            if place.ty == Type::I32 { Type::U32 } else { place.ty },
            span,
        )
    }

    pub(super) fn intrinsic(&mut self, call: &Call) -> Outcome<Term> {
        let name = self.text(call.name.symbol).to_owned();
        let result = match alike(&name) {
            Some((takes, count, row)) if count == call.arguments.len() => {
                self.alike_call(&name, takes, row, call)
            }
            Some(_) => Ok(None),
            None => self.irregular(&name, call),
        };
        match result {
            Ok(Some(term)) => Ok(term),
            // The table's own message would have the names of another language.
            Err(crate::sema::Failed(Some(error))) if error.code == crate::Code::NoMatchingCall => {
                fail(self.no_such_form(call))
            }
            Err(failure) => Err(failure),
            Ok(None)
                if exists(&name)
                    || LONG_NAMES.split(' ').any(|known| known == name)
                    || writes(&name) && !name.starts_with("Interl") =>
            {
                fail(self.no_such_form(call))
            }
            Ok(None)
                if NOT_SUPPORTED.split(' ').any(|known| known == name)
                    || name.starts_with("Process") && name.contains("TessFactors") =>
            {
                fail(unsupported(&format!("`{name}`"), call.name.span))
            }
            Ok(None) => Err(self.undeclared(
                call.name,
                &[ALIKE, &OTHERS, &Vec::from_iter(LONG_NAMES.split(' '))].concat(),
            )),
        }
    }

    fn alike_call(
        &mut self,
        name: &str,
        takes: Takes,
        row: &str,
        call: &Call,
    ) -> Outcome<Option<Term>> {
        let (mut terms, count, span) = ([Term::Void; 3], call.arguments.len(), call.span);
        for (term, given) in terms.iter_mut().zip(call.arguments) {
            *term = given.term;
        }
        if !terms[..count].iter().all(|&term| self.type_of(term).is_scalar_or_vector()) {
            return self.alike_on_matrices(name, takes, row, &terms[..count], span);
        }
        Ok(Some(match self.alike_on_vectors(name, takes, row, &terms[..count], span)? {
            // `sqrt(2.0)` is as open as `2.0`, so it leaves a `half` a `half`.
            Term::Value(value)
                if value.ty == Type::F32
                    && terms[..count].iter().all(|term| term.is_literal())
                    && let Some(number) = self.builder.number(value) =>
            {
                Term::Literal(number)
            }
            result => result,
        }))
    }

    fn alike_on_matrices(
        &mut self,
        name: &str,
        takes: Takes,
        row: &str,
        terms: &[Term],
        span: Span,
    ) -> Outcome<Option<Term>> {
        let Some(shape) = self.meeting_shape(terms) else { return Ok(None) };
        if name == "determinant" {
            let scalar = if shape.scalar.is_float() { shape.scalar } else { Scalar::F32 };
            let ty = self.matrix_type(scalar, shape.rows, shape.columns, span)?;
            let matrix = self.implicit(terms[0], ty, span)?;
            return self.call_row(row, &[matrix.into()], span).map(Some);
        }
        if shape.rows > 1
            && matches!(
                name,
                "dot"
                    | "length"
                    | "distance"
                    | "normalize"
                    | "cross"
                    | "reflect"
                    | "faceforward"
                    | "lit"
                    | "dst"
            )
        {
            return Ok(None);
        }
        let result = self.by_rows(terms, span, &mut |this, rows| {
            this.alike_on_vectors(name, takes, row, rows, span)
        })?;
        let (Some(column), "all" | "any") = (result, name) else { return Ok(result) };
        let column = self.implicit(column, Type::BOOL.with_rows(shape.rows), span)?;
        self.call_row(row, &[column.into()], span).map(Some)
    }

    fn alike_on_vectors(
        &mut self,
        name: &str,
        takes: Takes,
        row: &str,
        terms: &[Term],
        span: Span,
    ) -> Outcome<Term> {
        let ty = self.meeting_type(terms).ok_or(crate::sema::REPORTED)?;
        let ty = match takes {
            Floats if name == "cross" && ty.rows() != 2 => {
                if ty.is_float() {
                    ty.with_rows(3)
                } else {
                    Type::VEC3
                }
            }
            // SPIR-V has these only for `half` and `float`.
            Floats
                if ty.component() == Type::F64
                    && NOT_FOR_DOUBLES.split(' ').any(|other| other == name) =>
            {
                ty.with_scalar(Scalar::F32)
            }
            Floats if !ty.is_float() => ty.with_scalar(Scalar::F32),
            Integers if ty.is_float() => ty.with_scalar(Scalar::U32),
            Numbers | Integers => promoted(ty),
            Bools => ty.with_scalar(Scalar::Bool),
            _ => ty,
        };
        if terms[0].is_literal()
            && matches!(takes, Floats | Numbers)
            && name != "clip"
            && !NOT_FOR_DOUBLES.split(' ').any(|other| other == name)
            && ty.is_scalar()
            && let Some(result) = self.call_on_literals(name, row, terms, ty, span)
        {
            return Ok(result);
        }
        let mut values = Vec::with_capacity(terms.len());
        while values.len() < terms.len() {
            values.push(self.implicit(terms[values.len()], ty, span)?);
        }
        self.formula(name, row, &values, span)
    }

    /// A function of scalars or vectors of one type.
    pub(super) fn formula(
        &mut self,
        name: &str,
        row: &str,
        values: &[Rvalue],
        span: Span,
    ) -> Outcome<Term> {
        let (x, y, ty) = (values[0], values[values.len().min(2) - 1], values[0].ty);
        let passed: Vec<Argument> = values.iter().map(|&value| value.into()).collect();
        let is_unsigned = ty.is_integer() && !ty.is_signed();
        Ok(Term::Value(match name.as_bytes() {
            b"saturate" => {
                let [zero, one] = [0, 1].map(|end| self.builder.filled(ty, Number::Int(end)));
                self.row_value("clamp", &[x.into(), zero.into(), one.into()], span)?
            }
            b"rcp" => return self.operate(Divide, float(1.0), Term::Value(x), span),
            // As in DXC, and unlike SPIR-V's `Pow`, a square is defined for negative numbers.
            b"pow" if y.value == self.builder.filled(ty, Number::Int(2)).value => {
                self.builder.binary(Multiply, x, x, span)?
            }
            b"fmod" => self.builder.binary(Remainder, x, y, span)?,
            b"and" => self.builder.binary(BitAnd, x, y, span)?,
            b"or" => self.builder.binary(BitOr, x, y, span)?,
            b"abs" if is_unsigned => x,
            b"sign" if is_unsigned => {
                let is_positive = self.builder.convert(x, ty.with_scalar(Scalar::Bool), span)?;
                self.builder.convert(is_positive, ty.with_scalar(Scalar::I32), span)?
            }
            b"sign" | b"countbits" | b"firstbitlow" | b"firstbithigh" => {
                let result = self.call_row(row, &passed, span)?;
                self.implicit(
                    result,
                    ty.with_scalar(if name == "sign" || name != "countbits" && ty.is_signed() {
                        Scalar::I32
                    } else {
                        Scalar::U32
                    }),
                    span,
                )?
            }
            b"dot" if ty.is_integer() => {
                let products = self.builder.binary(Multiply, x, y, span)?;
                let products = self.scalars_of(products, span)?;
                products[1..]
                    .iter()
                    .try_fold(products[0], |sum, &next| self.builder.binary(Add, sum, next, span))?
            }
            b"mad" => {
                let product = self.builder.binary(Multiply, x, y, span)?;
                self.builder.binary(Add, product, values[2], span)?
            }
            b"log10"
            | b"ldexp"
            | b"isfinite"
            | b"isnormal"
            | b"clip"
            | b"f32tof16"
            | b"f16tof32"
            | b"dst"
            | b"lit"
            | [b'D', b'3', ..]
            | b"WaveActiveCountBits"
            | b"WavePrefixCountBits"
            | b"WaveActiveAllEqual" => return self.rare_formula(name, values, span),
            _ => return self.call_row(row, &passed, span),
        }))
    }

    fn rare_formula(&mut self, name: &str, values: &[Rvalue], span: Span) -> Outcome<Term> {
        let (x, ty, zero, one) = (values[0], values[0].ty, float(0.0), float(1.0));
        let mut parts = Vec::new();
        let ty = match (name, values) {
            ("log10", _) => {
                let logarithm = self.call_row("log2", &[x.into()], span)?;
                return self.operate(Multiply, logarithm, float(std::f64::consts::LOG10_2), span);
            }
            ("ldexp", &[_, exponent]) => {
                let scale = self.call_row("exp2", &[exponent.into()], span)?;
                return self.operate(Multiply, Term::Value(x), scale, span);
            }
            ("isfinite", _) => {
                let (infinite, invalid) = (
                    self.row_value("isinf", &[x.into()], span)?,
                    self.call_row("isnan", &[x.into()], span)?,
                );
                let either = self.calculate(infinite, BitOr, invalid, span)?;
                return Ok(Term::Value(self.builder.not(either, span)?));
            }
            ("isnormal", _) => {
                let least = match ty.scalar() {
                    Some(Scalar::F16) => 1.0 / 16384.0,
                    Some(Scalar::F64) => f64::MIN_POSITIVE,
                    _ => f32::MIN_POSITIVE.into(),
                };
                let size = self.row_value("abs", &[x.into()], span)?;
                let (is_large, is_finite) = (
                    self.calculate(size, GreaterEqual, float(least), span)?,
                    self.rare_formula("isfinite", values, span)?,
                );
                return self.operate(BitAnd, Term::Value(is_large), is_finite, span);
            }
            ("clip", _) => {
                let negative = self.calculate(x, Less, zero, span)?;
                let any = self.row_value("any", &[negative.into()], span)?;
                self.builder.begin_if(any, span)?;
                let dropped = self.drop_fragment(span);
                self.builder.end_if(span)?;
                return dropped;
            }
            ("WaveActiveCountBits" | "WavePrefixCountBits", _) => {
                let ballot = self.row_value("subgroup_ballot", &[x.into()], span)?;
                return self.call_row(
                    if name.contains("Prefix") {
                        "subgroup_ballot_exclusive_bit_count"
                    } else {
                        "subgroup_ballot_bit_count"
                    },
                    &[ballot.into()],
                    span,
                );
            }
            ("D3DCOLORtoUBYTE4", _) => {
                let swapped = self.builder.swizzle(x, &[2, 1, 0, 3], span)?;
                parts.push(Term::Value(self.calculate(
                    swapped,
                    Multiply,
                    float(255.001953),
                    span,
                )?));
                Type::I32.with_rows(4)
            }
            ("dst", &[_, y]) => {
                let product = self.builder.binary(Multiply, x, y, span)?;
                parts.push(one);
                for (position, from) in [(1, product), (2, x), (3, y)] {
                    parts.push(Term::Value(self.builder.extract(from, position, span)?));
                }
                ty
            }
            ("lit", &[_, half, power]) => {
                let (least, specular) = (
                    self.row_value("min", &[x.into(), half.into()], span)?,
                    self.call_row("pow", &[half.into(), power.into()], span)?,
                );
                let (is_dark, is_away) = (
                    self.calculate(least, Less, zero, span)?,
                    self.calculate(x, Less, zero, span)?,
                );
                parts = vec![
                    one,
                    self.pick(Term::Value(is_away), zero, Term::Value(x), span)?,
                    self.pick(Term::Value(is_dark), zero, specular, span)?,
                    one,
                ];
                ty.with_rows(4)
            }
            _ => {
                for scalar in self.scalars_of(x, span)? {
                    parts.push(match name {
                        "f32tof16" => {
                            let pair =
                                self.assembled(Type::VEC2, vec![Term::Value(scalar), zero], span)?;
                            self.call_row("pack_half2x16", &[pair.into()], span)?
                        }
                        "f16tof32" => {
                            let bits = self.builder.convert(scalar, Type::U32, span)?;
                            let pair = self.row_value("unpack_half2x16", &[bits.into()], span)?;
                            Term::Value(self.builder.extract(pair, 0, span)?)
                        }
                        _ => self.call_row("subgroup_all_equal", &[scalar.into()], span)?,
                    });
                }
                self.type_of(parts[0]).with_rows(ty.rows())
            }
        };
        self.assembled(ty, parts, span).map(Term::Value)
    }

    /// HLSL's `discard` leaves a helper behind, which Vulkan has from 1.3 on.
    pub(super) fn drop_fragment(&mut self, span: Span) -> Outcome<Term> {
        if matches!(self.hlsl.options.target, Target::Vulkan13 | Target::Vulkan14) {
            return self.call_row("demote", &[], span);
        }
        Ok(self.builder.discard(span).map(|()| Term::Void)?)
    }
}
