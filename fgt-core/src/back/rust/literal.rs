//! A value as the Rust expression that a twin's `new` takes.

use crate::analysis::reflect::{DataType, Numeric, Struct};
use crate::types::{Number, Scalar};

/// Takes the scalars of a `ty` from `numbers`, with zeros once those run out. `names` has the Rust
/// name of each of `structs`.
pub fn of(
    ty: &DataType,
    numbers: &mut std::slice::Iter<Number>,
    structs: &[Struct],
    names: &[String],
) -> String {
    match ty {
        &DataType::Numeric(Numeric { scalar, columns, rows, .. }) => {
            let list = |parts: Vec<String>| {
                if let [only] = &parts[..] {
                    only.clone()
                } else {
                    format!("[{}]", parts.join(", "))
                }
            };
            let mut column = || list((0..rows).map(|_| number(scalar, numbers.next())).collect());
            list((0..columns).map(|_| column()).collect())
        }
        DataType::Array { element, length, .. } if numbers.len() == 0 => {
            format!("[{}; {}]", of(element, numbers, structs, names), length.unwrap_or(0))
        }
        DataType::Array { element, length, .. } => {
            let elements = (0..length.unwrap_or(0)).map(|_| of(element, numbers, structs, names));
            format!("[{}]", elements.collect::<Vec<_>>().join(", "))
        }
        &DataType::Struct(at) if numbers.len() == 0 => format!("{}::ZERO", names[at]),
        &DataType::Struct(at) => {
            let fields =
                structs[at].fields.iter().map(|field| of(&field.ty, numbers, structs, names));
            format!("{}::new({})", names[at], fields.collect::<Vec<_>>().join(", "))
        }
        DataType::Address(_) => number(Scalar::U64, numbers.next()),
    }
}

/// Floats go by their bits, which is exact and gives clippy no constant to recognise.
fn number(scalar: Scalar, number: Option<&Number>) -> String {
    let bits = number.map_or(0, |&number| scalar.encode(number));
    match scalar {
        Scalar::Bool => (bits != 0).to_string(),
        Scalar::F16 => bits.to_string(),
        Scalar::F32 | Scalar::F64 => format!("{}::from_bits({bits})", scalar.name()),
        _ => scalar.decode(bits).as_int().to_string(),
    }
}
