//! The derivative of each operator and built-in function, stated once for both modes.
//!
//! A rule has a formula for each operand: what a change `d` in that operand does to the result.
//! Forward mode evaluates it, and reverse mode its transpose. `x`, `y` and `z` are the operands, `r`
//! is the result, and `_` is a derivative of zero. `formula` has the syntax.

use crate::builtin::{Effect, Form, Lowering};
use crate::ir::{BinaryOp, Op};

type Row = (&'static str, &'static [&'static str]);

/// These are finite, as are their formulas, unless they overflow.
const REGULAR: &[Row] = &[
    ("negate", &["-d"]),
    ("add", &["d", "d"]),
    ("subtract", &["d", "-d"]),
    ("multiply", &["d * y", "d * x"]),
    ("scale", &["d * y", "scale(x, d)"]),
    ("matrix_product", &["product(d, y)", "product(x, d)"]),
    ("radians", &["d * 0.017453292519943295"]),
    ("degrees", &["d * 57.29577951308232"]),
    ("sin", &["d * cos(x)"]),
    ("cos", &["d * -sin(x)"]),
    ("tan", &["d * (1 + r * r)"]),
    ("atan", &["d / (1 + x * x)"]),
    ("tanh", &["d * (1 - r * r)"]),
    ("asinh", &["d * inversesqrt(x * x + 1)"]),
    ("abs", &["d * sign(x)"]),
    ("fract", &["d"]),
    ("modf", &["d"]),
    // For these two, `y` is what they write.
    ("frexp", &["ldexp(d, -y)"]),
    ("ldexp", &["ldexp(d, y)", "_"]),
    ("min", &["t: x <= y", "keep(t, d)", "keep(!t, d)"]),
    ("max", &["t: y <= x", "keep(t, d)", "keep(!t, d)"]),
    (
        "clamp",
        &["t: y <= x", "u: max(x, y) <= z", "keep(t & u, d)", "keep(!t & u, d)", "keep(!u, d)"],
    ),
    ("mix", &["d * (1 - z)", "d * z", "d * (y - x)"]),
    ("fma", &["d * y", "d * x", "d"]),
    ("length", &["dot(d, x / if(r == 0, 1, r))"]),
    ("distance", &["t: (x - y) / if(r == 0, 1, r)", "dot(d, t)", "-dot(d, t)"]),
    ("dot", &["dot(d, y)", "dot(d, x)"]),
    ("cross", &["cross(d, y)", "-cross(d, x)"]),
    ("faceforward", &["d * if(dot(z, y) < 0, 1, -1)", "_", "_"]),
    ("reflect", &["d - scale(y, dot(d, y) * 2)", "(scale(y, dot(d, x)) + d * dot(x, y)) * -2"]),
    (
        "refract",
        &[
            "c: dot(x, y)",
            "k: 1 - z * z * (1 - c * c)",
            "s: sqrt(if(0 < k, k, 1))",
            "t: z + z * z * c / s",
            "keep(0 < k, d * z - scale(y, dot(d, y) * t))",
            "keep(0 < k, -(d * (z * c + s) + scale(y, dot(d, x) * t)))",
            "keep(0 < k, scale(x - y * (c - z * (1 - c * c) / s), d))",
        ],
    ),
    ("outer_product", &["outer(d, y)", "outer(x, d)"]),
    ("transpose", &["transpose(d)"]),
    ("determinant", &["dot(d, cofactors(x))"]),
];

/// These have a point where neither the result nor the formula is finite.
const POLES: &[Row] = &[
    ("divide", &["d / y", "d * -(r / y)"]),
    ("remainder", &["d", "d * -trunc(x / y)"]),
    ("mod", &["d", "d * -floor(x / y)"]),
    ("atanh", &["d / (1 - x * x)"]),
    ("log", &["d / x"]),
    ("log2", &["d / (x * 0.6931471805599453)"]),
    ("inversesqrt", &["d * (-0.5 * r / x)"]),
    ("normalize", &["(d - scale(r, dot(d, r))) / length(x)"]),
    ("inverse", &["-product(r, product(d, r))"]),
];

/// A change of zero must give zero even where the formula is not finite: for the first few, where
/// they overflow, as in a sigmoid; for the rest, at a point where the result is finite.
const SINGULAR: &[Row] = &[
    ("sinh", &["d * cosh(x)"]),
    ("cosh", &["d * sinh(x)"]),
    ("exp", &["d * r"]),
    ("exp2", &["d * (r * 0.6931471805599453)"]),
    ("asin", &["d * inversesqrt(1 - x * x)"]),
    ("acos", &["d * -inversesqrt(1 - x * x)"]),
    // Scaled, since the squares leave the range of `f16` at 256.
    (
        "atan",
        &[
            "s: max(abs(x), abs(y))",
            "t: x / s * x + y / s * y",
            "d * (y / s / t)",
            "d * -(x / s / t)",
        ],
    ),
    ("acosh", &["d * inversesqrt(x * x - 1)"]),
    (
        "pow",
        &["d * (y * pow(if(x == 0 & y * y == y, 1, x), y - 1))", "d * (r * log(if(x == 0, 1, x)))"],
    ),
    ("sqrt", &["d / (r + r)"]),
    (
        "smoothstep",
        &[
            "t: clamp((z - x) / (y - x), 0, 1)",
            "s: 6 * t * (1 - t) / (y - x)",
            "d * (s * (t - 1))",
            "d * -(s * t)",
            "d * s",
        ],
    ),
];

/// They are constant between their steps.
const STEPPED: [&str; 7] = ["sign", "floor", "ceil", "trunc", "round", "round_even", "step"];

/// They can drop an operand, as a branch does.
const CHOOSERS: [&str; 6] = ["min", "max", "clamp", "smoothstep", "faceforward", "refract"];

#[derive(Clone, Copy)]
pub struct Rule {
    /// Values that the formulas share, each as `name: formula`.
    pub definitions: &'static [&'static str],
    pub formulas: &'static [&'static str],
    pub has_pole: bool,
    pub is_singular: bool,
    pub chooses: bool,
}

pub fn is_stepped(form: Form) -> bool {
    STEPPED.contains(&form.builtin.name())
}

/// The function in its rule that shares most of its work, if the two stand side by side.
pub fn twin(op: Op) -> Option<&'static str> {
    let Op::Builtin(form) = op else { return None };
    match form.builtin.name() {
        "sin" => Some("cos"),
        "cos" => Some("sin"),
        _ => None,
    }
}

/// Whether the operation turns floats into their bits, or back.
pub fn reinterprets(op: Op) -> bool {
    match op {
        Op::Builtin(form) => form.builtin.name().contains("pack"),
        _ => op == Op::Bitcast,
    }
}

/// Why a built-in function has no rule, as the label of an error.
pub fn why_none(form: Form) -> Option<&'static str> {
    let reads_input = form.slots().iter().any(|slot| slot.is_pointer());
    Some(match (form.lowering(), form.effect()) {
        (Lowering::Texture(_), _) | (_, Effect::Reads) => "where it reads depends on what varies",
        _ if reads_input => "where it reads depends on what varies",
        (_, Effect::Convergent) => "it mixes what varies with the values of other invocations",
        _ if reinterprets(Op::Builtin(form)) => "the bits that it reads depend on what varies",
        _ => return None,
    })
}

/// The rule for `op` on this many operands. Operations that only move values about have none.
pub fn find(op: Op, operands: usize) -> Option<Rule> {
    let name = match op {
        Op::Builtin(form) => form.builtin.name(),
        Op::Binary(BinaryOp::Modulo) => return None,
        Op::Negate | Op::Binary(_) => op.name(),
        _ => return None,
    };
    for (mut rows, has_pole, is_singular) in
        [(REGULAR, false, false), (POLES, true, false), (SINGULAR, false, true)]
    {
        while let [(row, lines), rest @ ..] = rows {
            rows = rest;
            if row.len() != name.len() || *row != name {
                continue;
            }
            let (definitions, formulas) =
                lines.split_at(lines.partition_point(|it| it.contains(':')));
            if formulas.len() == operands {
                let chooses = matches!(op, Op::Builtin(_)) && CHOOSERS.contains(&name);
                return Some(Rule { definitions, formulas, has_pole, is_singular, chooses });
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::{POLES, REGULAR, SINGULAR, STEPPED, find, is_stepped, why_none};
    use crate::builtin::{Argument, Builtin, Effect, Form, Lowering, resolve};
    use crate::ir::Op;
    use crate::types::{Scalar, Type, Types};

    /// Whether it can give floats, or `None` if no arguments that are tried here fit it.
    fn gives_floats(form: Form) -> Option<bool> {
        let (matrix, flags) = (Type::numeric(Scalar::F32, 3, 3), Type::BOOL.with_rows(3));
        let shapes = [Type::F32, Type::VEC3, matrix, Type::I32, Type::U32, flags];
        let (types, count, mut found) = (Types::default(), form.slots().len() as u32, None);
        for choice in 0..shapes.len().pow(count) {
            let pick = |at| Argument::Typed(shapes[choice / shapes.len().pow(at) % shapes.len()]);
            let arguments: Vec<_> = (0..count).map(pick).collect();
            if let Some(call) =
                resolve(&types, form.builtin, &arguments).filter(|it| it.form == form)
            {
                let writes_floats = (0..count as usize)
                    .any(|at| form.slots()[at].is_out() && call.parameter(at).is_float());
                *found.get_or_insert(false) |= call.result.is_float() || writes_floats;
            }
        }
        found
    }

    #[test]
    fn every_function_of_floats_has_a_rule_or_a_reason() {
        let (mut missing, mut ruled) = (Vec::new(), 0);
        for form in Builtin::all().flat_map(Builtin::forms) {
            let operands = form.slots().iter().filter(|slot| !slot.is_out()).count();
            // The builder writes other instructions for the first kind, and `reach` refuses the second.
            let is_never_seen = matches!(form.lowering(), Lowering::Core(_))
                || form.effect() as u8 > Effect::Reads as u8;
            if find(Op::Builtin(form), operands).is_some() || is_stepped(form) {
                ruled += 1;
            } else if !is_never_seen
                && why_none(form).is_none()
                && gives_floats(form) != Some(false)
            {
                missing.push(form.builtin.name());
            }
        }
        assert!(ruled > 40 && missing.is_empty(), "{missing:?}");
    }

    #[test]
    fn every_rule_has_a_test() {
        let tests = include_str!("../../../tests/suite/derivatives/rules.rs");
        for name in REGULAR.iter().chain(POLES).chain(SINGULAR).map(|row| row.0).chain(STEPPED) {
            assert!(tests.contains(&format!("(\"{name}\",")), "`{name}` is not tested");
        }
    }
}
