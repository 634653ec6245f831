//! The IR as text. docs/ir.md describes the format.
//!
//! The text keeps everything but spans, and what no function, variable or entry point refers to.
//! Printing what was parsed from printed text gives that text again. People store these files, so
//! a change that an existing file would not survive needs a new `VERSION`.

mod lex;
mod parse;
mod parse_constant;
mod parse_function;
mod parse_type;
mod print;
mod print_function;
#[cfg(test)]
mod tests;

pub use parse::parse;
pub use print::print;

use super::Qualifiers;
use crate::types::Space;

/// The first word of a file. Its version follows.
const HEADER: &str = "fgt_ir";
const VERSION: u32 = 1;

/// The storage class of each `Space`, in their order.
const STORAGE_CLASSES: [&str; Space::ALL.len()] = [
    "function",
    "private",
    "workgroup",
    "input",
    "output",
    "uniform_constant",
    "uniform",
    "storage_buffer",
    "push_constant",
    "physical",
    "ray_payload",
    "ray_payload_in",
    "hit_attribute",
    "callable_data",
    "callable_data_in",
    "shader_record",
    "task_payload",
];

fn storage_class(space: Space) -> &'static str {
    STORAGE_CLASSES[space as usize - 1]
}

/// Whether the host supplies what is in `space`.
fn is_resource(space: Space) -> bool {
    space == Space::Handle || space.is_laid_out() && space != Space::Physical
}

/// The word that declares a variable in `space`.
fn declaration_keyword(space: Space) -> &'static str {
    match space {
        Space::Input | Space::Output => storage_class(space),
        _ if is_resource(space) => "resource_binding",
        _ => "variable",
    }
}

/// The qualifiers that are a number or absent, with their names.
fn optional_numbers(qualifiers: &mut Qualifiers) -> [(&'static str, &mut Option<u32>); 10] {
    [
        ("binding", &mut qualifiers.binding),
        ("sampler_binding", &mut qualifiers.sampler_binding),
        ("input_attachment_index", &mut qualifiers.input_attachment_index),
        ("location", &mut qualifiers.location),
        ("component", &mut qualifiers.component),
        ("index", &mut qualifiers.index),
        ("stream", &mut qualifiers.stream),
        ("xfb_buffer", &mut qualifiers.xfb_buffer),
        ("xfb_offset", &mut qualifiers.xfb_offset),
        ("xfb_stride", &mut qualifiers.xfb_stride),
    ]
}
