//! Scalar types, and the bits of their values.

/// A scalar type.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[allow(missing_docs, reason = "the names are Rust's")]
pub enum Scalar {
    Bool = 1,
    /// A `bool` in a buffer: 32 bits, true when not zero. Only laid-out types hold it.
    StoredBool,
    I8,
    I16,
    I32,
    I64,
    U8,
    U16,
    U32,
    U64,
    F16,
    F32,
    F64,
}

/// The value of a scalar of any type.
#[derive(Clone, Copy, Debug, PartialEq)]
#[allow(missing_docs, reason = "the names say it")]
pub enum Number {
    Bool(bool),
    Int(i128),
    Float(f64),
}

impl Scalar {
    /// Every scalar type, in the order of their discriminants.
    pub const ALL: [Scalar; 13] = {
        use Scalar::*;
        [Bool, StoredBool, I8, I16, I32, I64, U8, U16, U32, U64, F16, F32, F64]
    };

    /// The integer type of 8, 16, 32 or 64 bits.
    pub const fn integer(bits: u32, signed: bool) -> Option<Scalar> {
        if !matches!(bits, 8 | 16 | 32 | 64) {
            return None;
        }
        let first = if signed { Scalar::I8 } else { Scalar::U8 };
        Some(Scalar::ALL[first as usize - 1 + (bits / 8).ilog2() as usize])
    }

    /// Whether this is `i8`, `i16`, `i32` or `i64`.
    #[inline(always)]
    pub const fn is_signed(self) -> bool {
        self as u8 >= Scalar::I8 as u8 && self as u8 <= Scalar::I64 as u8
    }

    /// Whether this is a signed or unsigned integer.
    #[inline(always)]
    pub const fn is_integer(self) -> bool {
        self as u8 >= Scalar::I8 as u8 && self as u8 <= Scalar::U64 as u8
    }

    /// Whether this is `f16`, `f32` or `f64`.
    #[inline(always)]
    pub const fn is_float(self) -> bool {
        self as u8 >= Scalar::F16 as u8
    }

    /// The width. A `bool` counts as 32 bits, which it takes in a buffer.
    #[inline(always)]
    pub const fn bits(self) -> u32 {
        match self {
            Scalar::I8 | Scalar::U8 => 8,
            Scalar::I16 | Scalar::U16 | Scalar::F16 => 16,
            Scalar::I64 | Scalar::U64 | Scalar::F64 => 64,
            _ => 32,
        }
    }

    /// The least and the greatest value of an integer type.
    pub const fn range(self) -> (i128, i128) {
        let half = 1 << (self.bits() - 1);
        if self.is_signed() { (-half, half - 1) } else { (0, 2 * half - 1) }
    }

    /// The bits of `number` as this type, with zeros above its width. Integers wrap, floats round to
    /// nearest, and a float becomes an integer by truncation.
    pub fn encode(self, number: Number) -> u64 {
        match (self, number) {
            (_, Number::Bool(value)) => self.encode(Number::Int(value as i128)),
            (Scalar::Bool | Scalar::StoredBool, Number::Int(value)) => (value != 0) as u64,
            (Scalar::Bool | Scalar::StoredBool, Number::Float(value)) => (value != 0.0) as u64,
            // Straight to f32: going through f64 would round twice.
            (Scalar::F32, Number::Int(value)) => (value as f32).to_bits() as u64,
            (Scalar::F16 | Scalar::F64, Number::Int(value)) => {
                self.encode(Number::Float(value as f64))
            }
            (Scalar::F16, Number::Float(value)) => half_from_f64(value),
            (Scalar::F32, Number::Float(value)) => (value as f32).to_bits() as u64,
            (Scalar::F64, Number::Float(value)) => value.to_bits(),
            (_, Number::Float(value)) => self.encode(Number::Int(value as i128)),
            (_, Number::Int(value)) => value as u64 & u64::MAX >> (64 - self.bits()),
        }
    }

    /// The value of `bits` as this type.
    pub fn decode(self, bits: u64) -> Number {
        let unused = 64 - self.bits();
        match self {
            Scalar::Bool | Scalar::StoredBool => Number::Bool(bits != 0),
            Scalar::F16 => Number::Float(half_to_f64(bits)),
            Scalar::F32 => Number::Float(f32::from_bits(bits as u32) as f64),
            Scalar::F64 => Number::Float(f64::from_bits(bits)),
            _ if self.is_signed() => Number::Int(((bits << unused) as i64 >> unused) as i128),
            _ => Number::Int(bits as i128),
        }
    }
}

impl Number {
    /// The nearest `f64`; a `bool` is 0 or 1.
    pub fn as_float(self) -> f64 {
        match self {
            Number::Float(value) => value,
            _ => self.as_int() as f64,
        }
    }

    /// The value without its fraction; a `bool` is 0 or 1.
    pub fn as_int(self) -> i128 {
        match self {
            Number::Bool(value) => value as i128,
            Number::Int(value) => value,
            Number::Float(value) => value as i128,
        }
    }
}

fn power_of_two(exponent: i64) -> f64 {
    f64::from_bits(((exponent + 1023) as u64) << 52)
}

fn half_from_f64(value: f64) -> u64 {
    let sign = value.to_bits() >> 63 << 15;
    if value.is_nan() {
        return 0x7E00;
    }
    let exponent = ((value.abs().to_bits() >> 52) as i64 - 1023).clamp(-14, 16);
    // The leading 1 of a normal number, and a carry out of the rounding, both add to the exponent.
    let significand = (value.abs() * power_of_two(10 - exponent)).round_ties_even().min(2048.0);
    sign | (((exponent + 14) as u64 * 1024) + significand as u64).min(0x7C00)
}

fn half_to_f64(bits: u64) -> f64 {
    let (exponent, fraction) = ((bits >> 10 & 31) as i64, (bits & 1023) as f64);
    let magnitude = match exponent {
        0 => fraction * power_of_two(-24),
        31 if fraction == 0.0 => f64::INFINITY,
        31 => f64::NAN,
        _ => (1024.0 + fraction) * power_of_two(exponent - 25),
    };
    if bits & 0x8000 == 0 { magnitude } else { -magnitude }
}

#[cfg(test)]
mod tests {
    use super::{Number::Float, Scalar::F16};

    #[test]
    fn every_half_survives_a_round_trip() {
        for bits in (0..=0xFFFF).filter(|bits| bits & 0x7FFF <= 0x7C00) {
            assert_eq!(F16.encode(F16.decode(bits)), bits);
        }
    }

    #[test]
    fn halves_round_to_nearest_even() {
        let cases = [(1.0, 0x3C00), (2049.0, 0x6800), (2051.0, 0x6802), (65519.0, 0x7BFF)];
        for (value, bits) in cases.into_iter().chain([(65520.0, 0x7C00), (-1e-9, 0x8000)]) {
            assert_eq!(F16.encode(Float(value)), bits, "{value}");
        }
    }
}
