//! Reads the formulas of `rules`, and writes them forwards or transposed.
//!
//! They have numbers, one-letter names, `+ - * / & == < <= !`, `if(c, a, b)`, `cofactors(m)` and the
//! built-in functions; a scalar beside a vector is splatted. `d` stands only in these, each of which
//! has a transpose: `-d`, sums, `d * a` and `d / a` of `d`'s type, `scale(a, d)` for a scalar `d`,
//! `dot(d, a)`, `cross(d, a)`, `ldexp(d, a)`, `keep(c, d)`, `transpose(d)`, and `product` and `outer`
//! on either side.

use super::rules::Rule;
use super::writer::Writer;
use crate::ir::{BinaryOp, Value};
use crate::types::{Number, Type};

enum Term {
    Name(u8),
    Number(f64),
    Apply(&'static str, Vec<Term>),
}

impl Term {
    fn has_change(&self) -> bool {
        match self {
            Term::Name(name) => *name == b'd',
            Term::Number(_) => false,
            Term::Apply(_, parts) => parts.iter().any(Term::has_change),
        }
    }
}

/// Each binary operator with its precedence.
const OPERATORS: [(&str, u8, BinaryOp); 8] = [
    ("*", 4, BinaryOp::Multiply),
    ("+", 3, BinaryOp::Add),
    ("-", 3, BinaryOp::Subtract),
    ("/", 4, BinaryOp::Divide),
    ("==", 2, BinaryOp::Equal),
    ("<=", 2, BinaryOp::LessEqual),
    ("<", 2, BinaryOp::Less),
    ("&", 1, BinaryOp::And),
];

/// Reads operands joined by operators whose precedence is above `floor`.
fn parse(text: &mut &'static str, floor: u8) -> Term {
    let bytes = text.as_bytes();
    let mut length = 0;
    while let Some(b'a'..=b'z' | b'0'..=b'9' | b'.') = bytes.get(length) {
        length += 1;
    }
    let word;
    (word, *text) = text.split_at(length.max(1));
    let mut term = match bytes[0] {
        b'-' | b'!' => Term::Apply(word, vec![parse(text, u8::MAX)]),
        b'0'..=b'9' => Term::Number(word.parse().expect("the rules have well-formed numbers")),
        b'(' => {
            let inner = parse(text, 0);
            *text = &text[1..];
            inner
        }
        name if length == 1 => Term::Name(name),
        _ => {
            let mut parts = Vec::new();
            while let Some(rest) = text.strip_prefix("(").or(text.strip_prefix(", ")) {
                *text = rest;
                parts.push(parse(text, 0));
            }
            *text = &text[1..];
            Term::Apply(word, parts)
        }
    };
    while let Some(rest) = text.strip_prefix(" ")
        && let Some(&(sign, precedence, _)) = OPERATORS.iter().find(|row| rest.starts_with(row.0))
        && precedence > floor
    {
        *text = &rest[sign.len() + 1..];
        term = Term::Apply(sign, vec![term, parse(text, precedence)]);
    }
    term
}

/// A rule, applied to one instruction.
pub struct Formulas {
    rule: Rule,
    /// By letter.
    names: [Option<Value>; 26],
    scalar: Type,
    /// Whether a change of zero must give zero even beside a NaN or an infinity.
    is_guarded: bool,
    /// Whether a factor of zero must give zero even beside an infinite change.
    is_steep: bool,
}

impl Formulas {
    pub fn new(
        out: &mut Writer,
        rule: Rule,
        operands: &[Value],
        result: Value,
        is_guarded: bool,
        is_steep: bool,
    ) -> Formulas {
        let mut names = [None; 26];
        for (position, &operand) in operands.iter().enumerate() {
            names[(b'x' - b'a') as usize + position] = Some(operand);
        }
        names[(b'r' - b'a') as usize] = Some(result);
        let scalar = out.type_of(result).component();
        let mut formulas = Formulas { rule, names, scalar, is_guarded, is_steep };
        for definition in rule.definitions {
            let value = formulas.value(out, &parse(&mut &definition[3..], 0));
            formulas.names[(definition.as_bytes()[0] - b'a') as usize] = Some(value);
        }
        formulas
    }

    /// Whether the result changes with the operand at `position`.
    pub fn uses(&self, position: usize) -> bool {
        self.rule.formulas[position] != "_"
    }

    /// What a change in the operand at `position` does to the result.
    pub fn push(&self, out: &mut Writer, position: usize, change: Value) -> Value {
        self.linear(out, &parse(&mut { self.rule.formulas[position] }, 0), change, false)
    }

    /// What the operand at `position` gets of the result's adjoint.
    pub fn pull(&self, out: &mut Writer, position: usize, adjoint: Value) -> Value {
        self.linear(out, &parse(&mut { self.rule.formulas[position] }, 0), adjoint, true)
    }

    fn value(&self, out: &mut Writer, term: &Term) -> Value {
        let (name, parts) = match term {
            Term::Name(name) => {
                return self.names[(name - b'a') as usize].expect("the rules define their names");
            }
            Term::Number(number) => {
                return Value::Const(
                    out.module.constants.filled(self.scalar, Number::Float(*number)),
                );
            }
            Term::Apply(name, parts) => (*name, parts),
        };
        let mut values = Vec::new();
        for part in parts {
            values.push(self.value(out, part));
        }
        out.broadcast(&mut values);
        match (name, &values[..]) {
            ("-", &[value]) => out.negate(value),
            ("!", &[value]) => out.not(value),
            ("if", &[condition, if_true, if_false]) => out.select(condition, if_true, if_false),
            ("dot", &[left, right]) => out.dot(left, right),
            ("cofactors", &[matrix]) => out.cofactors(matrix),
            _ => match OPERATORS.iter().find(|row| row.0 == name) {
                Some(row) => out.binary(row.2, values[0], values[1]),
                None => out.call(name, &values),
            },
        }
    }

    /// Applies the linear map that `term` is, or its transpose, to `change`.
    fn linear(&self, out: &mut Writer, term: &Term, change: Value, is_transposed: bool) -> Value {
        let Term::Apply(name, parts) = term else { return change };
        if let ("+" | "-", [left, right]) = (*name, &parts[..]) {
            let left = self.linear(out, left, change, is_transposed);
            let right = self.linear(out, right, change, is_transposed);
            let operator = if *name == "+" { BinaryOp::Add } else { BinaryOp::Subtract };
            return out.by_columns(operator, left, right);
        }
        let is_left = parts[0].has_change();
        let (inner, other) =
            if is_left { (&parts[0], parts.get(1)) } else { (&parts[1], parts.first()) };
        let factor = other.map(|other| self.value(out, other));
        if is_transposed {
            let change = self.step(out, name, is_left, factor, change, true);
            return self.linear(out, inner, change, true);
        }
        let change = self.linear(out, inner, change, false);
        self.step(out, name, is_left, factor, change, false)
    }

    /// One linear operation, whose operand that changes is on the left or the right of `factor`.
    fn step(
        &self,
        out: &mut Writer,
        name: &str,
        is_left: bool,
        factor: Option<Value>,
        mut change: Value,
        is_transposed: bool,
    ) -> Value {
        let Some(mut factor) = factor else {
            return if name == "-" { out.negate(change) } else { out.call(name, &[change]) };
        };
        let is_guarded = self.is_guarded && !out.is_finite(factor, name == "/");
        // Dividing by what overflowed: reverse mode would meet the zero first, and stop there.
        let meets_overflow = is_guarded && self.rule.has_pole && name == "*" && !is_transposed;
        let is_steep =
            meets_overflow || self.is_steep && name != "/" && !out.is_finite(factor, true);
        let is_matrix = out.type_of(factor).is_matrix();
        let sides = |change, factor| if is_left { [change, factor] } else { [factor, change] };
        let mut value = match (name, is_transposed) {
            ("keep", _) => return out.keep(factor, change),
            ("ldexp", _) => return out.call(name, &[change, factor]),
            ("dot", false) | ("scale", true) => {
                if is_guarded {
                    factor = out.drop_unless(change, factor, true);
                }
                if is_steep {
                    change = out.drop_unless(factor, change, true);
                }
                return out.dot(change, factor);
            }
            ("*", _) => out.times(change, factor),
            ("/", _) => {
                let mut both = [change, factor];
                out.broadcast(&mut both);
                out.binary(BinaryOp::Divide, both[0], both[1])
            }
            ("scale" | "dot", _) => out.times(factor, change),
            ("cross", false) => out.call(name, &[change, factor]),
            ("cross", true) => out.call(name, &[factor, change]),
            ("product", true) if is_matrix => {
                let transposed = out.call("transpose", &[factor]);
                out.product(sides(change, transposed))
            }
            ("product", false) | ("outer", true) => out.product(sides(change, factor)),
            _ => out.call("outer_product", &sides(change, factor)),
        };
        if is_steep {
            value = out.drop_unless(factor, value, matches!(name, "*" | "dot" | "scale"));
        }
        if is_guarded { out.drop_unless(change, value, matches!(name, "*" | "/")) } else { value }
    }
}
