//! The derivative of each operator and built-in function, stated once for both modes.
//!
//! A rule has a formula for each operand: what a change `d` in that operand does to the result.
//! Forward mode evaluates it, and reverse mode its transpose. `x`, `y` and `z` are the operands, `r`
//! is the result, and `_` is a derivative of zero. `formula` has the syntax.

use crate::builtin::Form;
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
    ("sinh", &["d * cosh(x)"]),
    ("cosh", &["d * sinh(x)"]),
    ("tanh", &["d * (1 - r * r)"]),
    ("asinh", &["d * inversesqrt(x * x + 1)"]),
    ("exp", &["d * r"]),
    ("exp2", &["d * (r * 0.6931471805599453)"]),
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

/// These have one where only the formula is not. A change of zero must still give zero there.
const SINGULAR: &[Row] = &[
    ("asin", &["d * inversesqrt(1 - x * x)"]),
    ("acos", &["d * -inversesqrt(1 - x * x)"]),
    ("atan", &["t: x * x + y * y", "d * (y / t)", "d * -(x / t)"]),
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

#[derive(Clone, Copy)]
pub struct Rule {
    /// Values that the formulas share, each as `name: formula`.
    pub definitions: &'static [&'static str],
    pub formulas: &'static [&'static str],
    pub has_pole: bool,
    pub is_singular: bool,
}

impl Rule {
    /// Whether it can drop an operand, as a branch does.
    pub fn chooses(&self) -> bool {
        self.formulas[0].starts_with("keep")
    }
}

pub fn is_stepped(form: Form) -> bool {
    STEPPED.contains(&form.builtin.name())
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
                return Some(Rule { definitions, formulas, has_pole, is_singular });
            }
        }
    }
    None
}

#[cfg(test)]
mod tests {
    use super::{POLES, REGULAR, SINGULAR, STEPPED, find, is_stepped};
    use crate::builtin::{Argument, Builtin, Effect, Lowering, resolve};
    use crate::ir::Op;
    use crate::types::{Scalar, Type, Types};

    /// The rows that take floats and give floats, with the number of arguments that they read.
    fn rows_on_floats() -> Vec<(Op, &'static str, usize)> {
        let (types, mut rows) = (Types::default(), Vec::new());
        let shapes = [Type::F32, Type::VEC3, Type::numeric(Scalar::F32, 3, 3), Type::I32];
        for builtin in Builtin::all() {
            for count in 1..=3 {
                for choice in 0..shapes.len().pow(count) {
                    let pick =
                        |at| Argument::Typed(shapes[choice / shapes.len().pow(at) % shapes.len()]);
                    let arguments: Vec<_> = (0..count).map(pick).collect();
                    let Some(found) = resolve(&types, builtin, &arguments) else { continue };
                    let is_pure = found.form.effect() == Effect::Pure;
                    if is_pure
                        && found.result.is_float()
                        && found.parameter(0).is_float()
                        && !matches!(found.form.lowering(), Lowering::Core(_))
                    {
                        let read = found.form.slots().iter().filter(|slot| !slot.is_out()).count();
                        rows.push((Op::Builtin(found.form), builtin.name(), read));
                    }
                }
            }
        }
        rows
    }

    #[test]
    fn every_function_of_floats_has_a_rule() {
        let rows = rows_on_floats();
        assert!(rows.len() > 100);
        for (op, name, count) in rows {
            let is_stepped = matches!(op, Op::Builtin(form) if is_stepped(form));
            assert!(is_stepped || find(op, count).is_some(), "`{name}` of {count} arguments");
        }
    }

    #[test]
    fn every_rule_has_a_test() {
        let tests = include_str!("../../../tests/suite/derivatives/rules.rs");
        for name in REGULAR.iter().chain(POLES).chain(SINGULAR).map(|row| row.0).chain(STEPPED) {
            assert!(tests.contains(&format!("(\"{name}\",")), "`{name}` is not tested");
        }
    }
}
