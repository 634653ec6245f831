//! Built-in functions on constants.
//!
//! Floats are computed in `f64`, and the caller rounds once to the result's type, so the bytes are
//! the same on any machine. Where GLSL leaves a result undefined, nothing is folded.

use spirv::{GlslStd450Op as Std, Op};

use super::{Form, Lowering};
use crate::types::Number::{self, Bool, Float, Int};
use crate::types::{Scalar, Type};

/// The scalars of the result, given those of each operand and the type of the first. A matrix goes
/// column by column, and a tuple part by part. `Scalar::encode` rounds or wraps them to their type.
pub fn fold(form: Form, first: Type, operands: &[Vec<Number>]) -> Option<Vec<Number>> {
    let scalar = first.scalar()?;
    let (std, op) = match form.lowering() {
        Lowering::Glsl(std) | Lowering::GlslBy(std, ..) => (Some(std), Op::Nop),
        Lowering::Spirv(op) | Lowering::SpirvBy(op, _) => (None, op),
        _ => return None,
    };
    let mut result = Vec::new();
    let (x, count) = (&operands[0], operands[0].len());
    match op {
        Op::Any => return Some(vec![Bool(x.contains(&Bool(true)))]),
        Op::All => return Some(vec![Bool(!x.contains(&Bool(false)))]),
        Op::IsNan | Op::IsInf => {
            for lane in x {
                let x = lane.as_float();
                result.push(Bool(if op == Op::IsNan { x.is_nan() } else { x.is_infinite() }));
            }
            return Some(result);
        }
        _ => {}
    }
    if scalar.is_float() {
        let mut lanes = [[0.0; 16]; 3];
        for (to, from) in lanes.iter_mut().zip(operands) {
            for at in 0..from.len() {
                to[at] = from[at].as_float();
                if to[at].is_nan() {
                    return None;
                }
            }
        }
        if let Some(packed) = std.and_then(|std| pack(std, &lanes[0][..count])) {
            return Some(vec![Int(packed)]);
        }
        let second = operands.get(1).map_or(0, Vec::len);
        for value in floats(std, op, first, second, &lanes)? {
            // Drivers need not keep a NaN or an infinity, so the constant would differ from theirs.
            if !scalar.decode(scalar.encode(Float(value))).as_float().is_finite() {
                return None;
            }
            result.push(Float(value));
        }
        return Some(result);
    }
    if let Some(unpacked) = std.and_then(|std| unpack(std, x[0].as_int() as u64)) {
        return Some(unpacked);
    }
    let mut second_part = Vec::new();
    for at in 0..count {
        let mut lanes = [0; 4];
        for (to, from) in lanes.iter_mut().zip(operands) {
            *to = from[at.min(from.len() - 1)].as_int();
        }
        let (value, other) = integer(std, op, scalar.is_signed(), lanes)?;
        result.push(Int(value));
        if let Some(other) = other {
            second_part.push(Int(other));
        }
    }
    result.append(&mut second_part);
    Some(result)
}

/// One component of each part of the result. The bit instructions are all of 32 bits.
fn integer(
    std: Option<Std>,
    op: Op,
    signed: bool,
    lanes: [i128; 4],
) -> Option<(i128, Option<i128>)> {
    let [x, y, z, w] = lanes;
    let mask = |offset: i128, count: i128| {
        (offset >= 0 && count >= 0 && offset + count <= 32).then(|| ((1 << count) - 1) << offset)
    };
    let value: i128 = match (std, op) {
        (Some(Std::FAbs), _) => x.abs(),
        (Some(Std::FSign), _) => x.signum(),
        (Some(Std::FMin), _) => x.min(y),
        (Some(Std::FMax), _) => x.max(y),
        (Some(Std::FClamp), _) if y <= z => x.clamp(y, z),
        (Some(Std::FindILsb), _) if x == 0 => -1,
        (Some(Std::FindILsb), _) => x.trailing_zeros() as i128,
        (Some(Std::FindSMsb), _) => 127 - (if x < 0 { !x } else { x }).leading_zeros() as i128,
        (_, Op::BitCount) => (x as u32).count_ones() as i128,
        (_, Op::BitReverse) => (x as u32).reverse_bits() as i128,
        (_, Op::BitFieldSExtract) => {
            let field = (x & mask(y, z)?) >> y;
            if signed && z > 0 { field << (128 - z) >> (128 - z) } else { field }
        }
        (_, Op::BitFieldInsert) => x & !mask(z, w)? | y << z & mask(z, w)?,
        (_, Op::IAddCarry) => return Some((x + y, Some((x + y) >> 32))),
        (_, Op::ISubBorrow) => return Some((x - y, Some((x < y) as i128))),
        (_, Op::UMulExtended | Op::SMulExtended) => return Some(((x * y) >> 32, Some(x * y))),
        _ => return None,
    };
    Some((value, None))
}

fn floats(
    std: Option<Std>,
    op: Op,
    first: Type,
    second_count: usize,
    [x, y, z]: &[[f64; 16]; 3],
) -> Option<Vec<f64>> {
    let (rows, columns) = (first.rows() as usize, first.columns() as usize);
    let dot = |a: &[f64; 16], b: &[f64; 16]| (0..rows).fold(0.0, |sum, at| sum + a[at] * b[at]);
    let count = match (std, op) {
        (Some(Std::Length | Std::Distance | Std::Determinant), _) | (_, Op::Dot) => 1,
        (Some(Std::ModfStruct | Std::FrexpStruct), _) => 2 * rows,
        (_, Op::OuterProduct) => rows * second_count,
        _ => rows * columns,
    };
    let mut result = Vec::new();
    for at in 0..count {
        let (column, row) = (at / rows, at % rows);
        result.push(match (std, op) {
            (_, Op::Dot) => dot(x, y),
            (_, Op::FMod) => x[at] - y[at] * (x[at] / y[at]).floor(),
            (_, Op::OuterProduct) => x[row] * y[column],
            (_, Op::Transpose) => x[at % columns * rows + at / columns],
            (Some(Std::Length), _) => dot(x, x).sqrt(),
            (Some(Std::Distance), _) => {
                let difference = std::array::from_fn(|at| x[at] - y[at]);
                dot(&difference, &difference).sqrt()
            }
            (Some(Std::Normalize), _) => x[at] / dot(x, x).sqrt(),
            (Some(Std::Cross), _) => {
                let (next, last) = ((at + 1) % 3, (at + 2) % 3);
                x[next] * y[last] - x[last] * y[next]
            }
            (Some(Std::FaceForward), _) => x[at] * if dot(z, y) < 0.0 { 1.0 } else { -1.0 },
            (Some(Std::Reflect), _) => x[at] - 2.0 * dot(x, y) * y[at],
            (Some(Std::Refract), _) => {
                let (eta, cosine) = (z[0], dot(x, y));
                let k = 1.0 - eta * eta * (1.0 - cosine * cosine);
                if k < 0.0 { 0.0 } else { eta * x[at] - (eta * cosine + k.sqrt()) * y[at] }
            }
            (Some(Std::Determinant), _) => minor(x, rows, 0, 0),
            (Some(Std::MatrixInverse), _) => {
                let sign = if (row + column) % 2 == 0 { 1.0 } else { -1.0 };
                sign * minor(x, rows, 1 << row, 1 << column) / minor(x, rows, 0, 0)
            }
            (Some(Std::ModfStruct), _) if column == 0 => x[row].fract().copysign(x[row]),
            (Some(Std::ModfStruct), _) => x[row].trunc(),
            (Some(Std::FrexpStruct), _) if x[row] == 0.0 => x[row],
            (Some(Std::FrexpStruct), _) if x[row].is_normal() => {
                let (bits, exponent) = (x[row].to_bits(), 0x7FF << 52);
                let significand = f64::from_bits(bits & !exponent | 1022 << 52);
                if column == 0 { significand } else { ((bits & exponent) >> 52) as f64 - 1022.0 }
            }
            (Some(std), _) => component(std, x[at], y[at], z[at])?,
            _ => return None,
        });
    }
    Some(result)
}

/// The determinant of a square matrix without the columns and rows whose bits are set.
fn minor(matrix: &[f64; 16], size: usize, columns: u32, rows: u32) -> f64 {
    let column = columns.trailing_ones() as usize;
    if column >= size {
        return 1.0;
    }
    let (mut sum, mut sign) = (0.0, 1.0);
    for row in 0..size {
        if rows >> row & 1 == 0 {
            let rest = minor(matrix, size, columns | 1 << column, rows | 1 << row);
            sum += sign * matrix[column * size + row] * rest;
            sign = -sign;
        }
    }
    sum
}

/// A function that goes component by component. Outside its domain it gives nothing, or no finite
/// number.
fn component(std: Std, x: f64, y: f64, z: f64) -> Option<f64> {
    Some(match std {
        Std::Radians => x.to_radians(),
        Std::Degrees => x.to_degrees(),
        Std::Sin => x.sin(),
        Std::Cos => x.cos(),
        Std::Tan => x.tan(),
        Std::Asin => x.asin(),
        Std::Acos => x.acos(),
        Std::Atan => x.atan(),
        Std::Atan2 if x != 0.0 || y != 0.0 => x.atan2(y),
        Std::Sinh => x.sinh(),
        Std::Cosh => x.cosh(),
        Std::Tanh => x.tanh(),
        Std::Asinh => x.asinh(),
        Std::Acosh => x.acosh(),
        Std::Atanh => x.atanh(),
        Std::Pow if x > 0.0 || x == 0.0 && y > 0.0 => x.powf(y),
        Std::Exp => x.exp(),
        Std::Log => x.ln(),
        Std::Exp2 => x.exp2(),
        Std::Log2 => x.log2(),
        Std::Sqrt => x.sqrt(),
        Std::InverseSqrt => 1.0 / x.sqrt(),
        Std::FAbs => x.abs(),
        Std::FSign if x == 0.0 => x,
        Std::FSign => x.signum(),
        Std::Floor => x.floor(),
        Std::Ceil => x.ceil(),
        Std::Trunc => x.trunc(),
        Std::Round | Std::RoundEven => x.round_ties_even(),
        Std::Fract => x - x.floor(),
        // Not `f64::min`, which may give either zero.
        Std::FMin if y < x => y,
        Std::FMax if x < y => y,
        Std::FMin | Std::FMax => x,
        Std::FClamp if y <= z => x.clamp(y, z),
        Std::FMix => x * (1.0 - z) + y * z,
        Std::Step => (y >= x) as u8 as f64,
        Std::SmoothStep if x < y => {
            let t = ((z - x) / (y - x)).clamp(0.0, 1.0);
            t * t * (3.0 - 2.0 * t)
        }
        Std::Fma => x.mul_add(y, z),
        Std::Ldexp if y.abs() <= 1022.0 => x * f64::from_bits(((y as i64 + 1023) as u64) << 52),
        _ => return None,
    })
}

/// The type of one field, and for a normalised one the number that stands for 1.
fn packing(std: Std) -> Option<(Scalar, f64)> {
    Some(match std {
        Std::PackUnorm4x8 | Std::UnpackUnorm4x8 => (Scalar::U8, 255.0),
        Std::PackSnorm4x8 | Std::UnpackSnorm4x8 => (Scalar::I8, 127.0),
        Std::PackUnorm2x16 | Std::UnpackUnorm2x16 => (Scalar::U16, 65535.0),
        Std::PackSnorm2x16 | Std::UnpackSnorm2x16 => (Scalar::I16, 32767.0),
        Std::PackHalf2x16 | Std::UnpackHalf2x16 => (Scalar::F16, 1.0),
        _ => return None,
    })
}

fn pack(std: Std, values: &[f64]) -> Option<i128> {
    let (field, one) = packing(std)?;
    let mut bits = 0;
    for &value in values.iter().rev() {
        let least = if field.is_signed() { -1.0 } else { 0.0 };
        let scaled = (value.clamp(least, 1.0) * one).round_ties_even();
        let number = Float(if field.is_float() { value } else { scaled });
        bits = bits << field.bits() | field.encode(number) as i128;
    }
    Some(bits)
}

fn unpack(std: Std, bits: u64) -> Option<Vec<Number>> {
    let (field, one) = packing(std)?;
    let mut values = Vec::new();
    for at in 0..32 / field.bits() {
        let field_bits = bits >> (at * field.bits()) & ((1 << field.bits()) - 1);
        let value = field.decode(field_bits).as_float() / one;
        values.push(Float(if field.is_float() { value } else { value.max(-1.0) }));
    }
    Some(values)
}
