//! Signatures in words, for error messages and for the reference.

use super::resolve::Misfit;
use super::signature::family::{self, ANY, OBLONG, SAMPLER, SQUARE, STORAGE, TEXTURE, VECTOR};
use super::{Argument, Builtin, Form, MOST_ARGUMENTS, Slot};
use crate::base::diagnostic::Diagnostic;
use crate::base::intern::Interner;
use crate::base::source::Span;
use crate::error;
use crate::types::{Scalar, Type, TypeKind, Types};

/// The error for a call that `resolve` finds no form for. `spans` has the place of each argument,
/// or is empty.
pub fn no_match(
    types: &Types,
    names: &Interner,
    builtin: Builtin,
    arguments: &[Argument],
    spans: &[Span],
    at: Span,
) -> Box<Diagnostic> {
    let (name, count) = (builtin.name(), arguments.len());
    if count > MOST_ARGUMENTS {
        return error!(NoMatchingCall, at, "`{name}` cannot take {count} arguments");
    }
    let mut given = Vec::new();
    for argument in arguments {
        given.push(match *argument {
            Argument::Typed(ty) => types.name(ty, names),
            Argument::Int => "{integer}".into(),
            Argument::Float => "{float}".into(),
        });
    }
    let mut error = error!(NoMatchingCall, at, "`{name}` cannot take `({})`", given.join(", "));
    let first = if let [Argument::Typed(ty), ..] = *arguments { ty } else { Type::VOID };
    // The form that fits the most arguments is the one that was meant.
    let (mut nearest, mut general) = (None, Vec::new());
    for form in builtin.forms() {
        if let Err(Misfit::Argument(position, wanted)) = form.fit(types, arguments)
            && nearest.is_none_or(|(best, _, _)| position > best)
        {
            nearest = Some((position, wanted, form));
        }
        match form.describe(types, first) {
            Some(signature) => error.notes.push(format!("it takes `{name}{signature}`")),
            None => {
                let signature = form.describe(types, Type::VOID).unwrap_or_default();
                general.push(format!("it takes `{name}{signature}`{}", form.describe_family()));
            }
        }
    }
    if error.notes.is_empty() {
        error.notes = general;
    }
    if let Some((position, wanted, form)) = nearest {
        let slot = form.slots().get(position).unwrap_or(&Slot::Values);
        let (wanted, found) = (slot.describe(types, wanted), &given[position]);
        error.primary.span = spans.get(position).copied().unwrap_or(at);
        error.primary.message = match arguments[position] {
            Argument::Int | Argument::Float if slot.takes_place() => "expected a variable".into(),
            _ if matches!(slot, Slot::Values) => format!("expected {wanted}, found `{found}`"),
            _ => format!("expected `{wanted}`, found `{found}`"),
        };
    } else if builtin.forms().all(|form| form.slots().len() != count) {
        error = error.label("wrong number of arguments");
    } else if builtin.forms().all(|form| form.describe(types, first).is_none()) {
        error = error.label("it is not defined for these types");
    }
    if let TypeKind::Image(image) = types.kind(first)
        && builtin.entry().signatures[0].family & (SAMPLER | TEXTURE) == SAMPLER
        && !image.storage
        && let Some((prefix, shape)) = given[0].split_once("texture")
    {
        let combined = format!("{prefix}sampler{shape}(texture, sampler)");
        return error.help(&format!("combine the texture with a sampler: `{combined}`"));
    }
    error
}

impl Form {
    /// Such as `(x: T, y: T) -> T`. With an `image` that is not `VOID`, the types are those for
    /// that image, if the form takes it.
    pub(super) fn describe(self, types: &Types, image: Type) -> Option<String> {
        let signature = self.definition();
        let (mut generic, mut found) = (Type::VOID, None);
        if image != Type::VOID {
            let kind = types.kind(image);
            let (TypeKind::Image(given) | TypeKind::SampledImage(given)) = kind else {
                return None;
            };
            let needed = family::of_image(given, matches!(kind, TypeKind::SampledImage(_)));
            if needed & !signature.family != 0 {
                return None;
            }
            (generic, found) = (Type::of(given.texel), Some(*given));
        }
        let describe = |slot: Slot| match slot {
            Slot::Image => slot.describe(types, image),
            _ if found.is_some() => slot.describe(types, slot.ty(generic, &found)),
            _ => slot.describe(types, Type::VOID),
        };
        let mut parameters = Vec::new();
        for (name, &slot) in signature.names.split_whitespace().zip(signature.slots) {
            let mode = match slot {
                _ if slot.is_out() => "out ",
                _ if slot.is_constant() => "const ",
                Slot::Place | Slot::Query | Slot::Payload | Slot::Callee => "inout ",
                _ => "",
            };
            parameters.push(format!("{mode}{name}: {}", describe(slot)));
        }
        let result = self.has_result().then(|| format!(" -> {}", describe(signature.result)));
        Some(format!("({}){}", parameters.join(", "), result.unwrap_or_default()))
    }

    /// What the variable can be, as a clause that starts with a comma; or nothing.
    pub(super) fn describe_family(self) -> String {
        let bits = self.definition().family;
        let mut scalars = Vec::new();
        for scalar in Scalar::ALL {
            if bits >> scalar as u64 & 1 != 0 {
                scalars.push(scalar.name());
            }
        }
        let scalars = if bits & family::NUMBER == family::NUMBER {
            if bits & family::BOOL == 0 { "numbers" } else { "numbers or bool" }.into()
        } else {
            scalars.join(", ")
        };
        let kind = match bits & (SAMPLER | TEXTURE | STORAGE) {
            _ if bits == 0 => return String::new(),
            0 => {
                let shape = match bits & (ANY | SQUARE | OBLONG) {
                    ANY => "scalar or vector",
                    VECTOR => "vector",
                    family::SCALAR => "scalar",
                    family::VEC2 => "2-vector",
                    family::VEC3 => "3-vector",
                    family::VEC4 => "4-vector",
                    SQUARE => "square matrix",
                    _ => "matrix",
                };
                return format!(", where T is a {shape} of {scalars}");
            }
            SAMPLER => "a sampler",
            STORAGE => "an image",
            TEXTURE => "an input",
            _ => "a sampler or texture",
        };
        let mut shapes = Vec::new();
        for bit in 0..35 {
            let dimension = ["1D", "2D", "3D", "Cube", "2DRect", "Buffer", "subpassInput"][bit / 5];
            let variant = ["", "Array", "Shadow", "ArrayShadow", "MS"][bit % 5];
            match bits & family::D1 << bit {
                0 => {}
                shape if shape == family::D3 << 1 => shapes.push("2DMSArray".into()),
                _ => shapes.push([dimension, variant].concat()),
            }
        }
        format!(", where I is {kind} of {scalars}: {}", shapes.join(", "))
    }
}

impl Slot {
    /// `known` is its type, or `VOID` for the pattern.
    pub(super) fn describe(self, types: &Types, mut known: Type) -> String {
        use Slot::*;
        let pattern = match self {
            _ if known != Type::VOID => "",
            T | OutT | Place | Input => "T",
            Splat => "T | Scalar",
            Part => "Scalar",
            Like(scalar) => return format!("T<{}>", scalar.name()),
            Condition => "T<bool> | bool",
            OutExponent => "T<i32>",
            Regrouped(bits) => return format!("Bits{bits}"),
            Transposed | Outer => "Matrix",
            RowVector => "Vector",
            OutCorners => "[vec3; 3]",
            Offsets => "[ivec2; 4]",
            Query => "rayQuery",
            Scene => "accelerationStructure",
            Payload => "ray_payload",
            Callee => "callable_data",
            Image => "I",
            Coordinate => "Coordinate",
            Position => "Position",
            Unlayered | Gradient => "Axes",
            Projected => "Projected",
            Address => "Address",
            Size => "Size",
            Texel | OutTexel => "Texel",
            Sampled | OutSampled => "Sampled",
            Offset | AnyOffset => "Offset",
            Text => "str",
            Values => "scalars and vectors",
            _ => {
                known = self.ty(Type::VOID, &None);
                ""
            }
        };
        if pattern.is_empty() { types.name(known, &Interner::default()) } else { pattern.into() }
    }
}
