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
            let bare = |count, text: String| if count == 1 { text } else { format!("[{text}]") };
            let column = &mut |_| bare(rows, list(rows, &mut |_| number(scalar, numbers.next())));
            bare(columns, list(columns, column))
        }
        DataType::Array { element, length, .. } if numbers.len() == 0 => {
            format!("[{}; {}]", of(element, numbers, structs, names), length.unwrap_or(0))
        }
        DataType::Array { element, length, .. } => {
            format!(
                "[{}]",
                list(length.unwrap_or(0), &mut |_| of(element, numbers, structs, names))
            )
        }
        &DataType::Struct(at) if numbers.len() == 0 => format!("{}::ZERO", names[at]),
        &DataType::Struct(at) => {
            let fields = &structs[at].fields;
            let field = &mut |at: usize| of(&fields[at].ty, numbers, structs, names);
            format!("{}::new({})", names[at], list(fields.len() as u32, field))
        }
        DataType::Address(_) => number(Scalar::U64, numbers.next()),
    }
}

/// `count` parts, with commas between them.
fn list(count: u32, part: &mut dyn FnMut(usize) -> String) -> String {
    let mut text = String::new();
    for at in 0..count as usize {
        text += if at == 0 { "" } else { ", " };
        text += &part(at);
    }
    text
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
