//! A language of formulas in `x`, compiled straight to fgt's IR as it is parsed.
//!
//! ```text
//! sum     = product (("+" | "-") product)*
//! product = atom (("*" | "/") atom)*
//! atom    = number | "x" | "-" atom | "(" sum ")" | function "(" sum ("," sum)* ")"
//! ```

use fgt_core::ir::{Argument, Builder, Declaration, Fallible, Operator, Rvalue, Space, Type};
use fgt_core::{Code, Diagnostic, Span, Stage};

const FILE: &str = "formula";

/// Builds a compute shader that replaces each `x` in the buffer at binding 0 with the formula's value.
pub fn build(builder: &mut Builder, formula: &str) -> Fallible<()> {
    builder.add_source(FILE, formula)?;
    let at = builder.location(FILE, 1, 1);
    let floats = builder.unsized_array_type(Type::F32, at)?;
    let data =
        builder.global("data", Declaration::new(Space::Storage, floats).binding(0, 0), at)?;
    let id = builder.builtin_variable("gl_global_invocation_id", Space::Input, 0, at)?;
    let (entry, main) = builder.entry_point(Stage::Compute, None, at)?;
    let one = builder.u32(1);
    builder.set_workgroup_size(entry, [one; 3], at)?;

    builder.begin_function(main)?;
    let id = builder.load(id, at)?;
    let index = builder.extract(id, 0, at)?;
    let element = builder.element(data, index, at)?;
    let x = builder.load(element, at)?;
    let mut parser = Parser { builder, formula, rest: formula, x };
    let value = parser.sum()?;
    if !parser.rest.trim().is_empty() {
        return Err(parser.expected("an operator"));
    }
    builder.store(element, value, at)?;
    builder.end_function(at)
}

struct Parser<'a> {
    builder: &'a mut Builder,
    formula: &'a str,
    rest: &'a str,
    x: Rvalue,
}

impl Parser<'_> {
    fn sum(&mut self) -> Fallible<Rvalue> {
        self.chain([('+', Operator::Add), ('-', Operator::Subtract)], Self::product)
    }

    fn product(&mut self) -> Fallible<Rvalue> {
        self.chain([('*', Operator::Multiply), ('/', Operator::Divide)], Self::atom)
    }

    fn chain(
        &mut self,
        operators: [(char, Operator); 2],
        operand: fn(&mut Self) -> Fallible<Rvalue>,
    ) -> Fallible<Rvalue> {
        let mut left = operand(self)?;
        loop {
            let at = self.here();
            let Some((_, operator)) = operators.into_iter().find(|pair| self.eat(pair.0)) else {
                return Ok(left);
            };
            let right = operand(self)?;
            left = self.builder.binary(operator, left, right, at)?;
        }
    }

    fn atom(&mut self) -> Fallible<Rvalue> {
        let at = self.here();
        if self.eat('-') {
            let operand = self.atom()?;
            return self.builder.negate(operand, at);
        }
        let length = self.rest.find(|letter: char| !letter.is_alphanumeric() && letter != '.');
        let (word, rest) = self.rest.split_at(length.unwrap_or(self.rest.len()));
        self.rest = rest;
        if word == "x" {
            return Ok(self.x);
        }
        if let Ok(number) = word.parse() {
            return Ok(self.builder.f32(number));
        }
        if !self.eat('(') {
            return Err(self.expected("a number, `x` or `(`"));
        }
        let mut arguments = vec![Argument::Value(self.sum()?)];
        while !word.is_empty() && self.eat(',') {
            arguments.push(self.sum()?.into());
        }
        if !self.eat(')') {
            return Err(self.expected("`)`"));
        }
        if word.is_empty() {
            return self.builder.value_of(arguments[0], at);
        }
        let value = self.builder.builtin(word, &arguments, at)?;
        value.ok_or_else(|| {
            Diagnostic::error(Code::TypeMismatch, at, format!("`{word}` has no value"))
        })
    }

    fn eat(&mut self, symbol: char) -> bool {
        self.rest.trim_start().strip_prefix(symbol).map(|rest| self.rest = rest).is_some()
    }

    /// The place of the next token.
    fn here(&mut self) -> Span {
        self.rest = self.rest.trim_start();
        let column = self.formula[..self.formula.len() - self.rest.len()].chars().count() + 1;
        self.builder.location(FILE, 1, column as u32)
    }

    fn expected(&mut self, what: &str) -> Box<Diagnostic> {
        Diagnostic::error(Code::Syntax, self.here(), format!("expected {what}"))
    }
}
