//! Writes loops as `for` and `while` wherever their parts fit those.

use super::Writer;
use super::expression::Level;
use super::names::Scope;
use super::plan::loop_test;
use super::statement::Context;
use crate::config::glsl_feature::LOOP_HINTS;
use crate::ir::{Control, Hint, InstId, Op, RegionId, Value};

/// Where a loop's continuing region is written.
#[derive(Clone, Copy, PartialEq)]
enum Step {
    /// It has no text.
    Nowhere,
    /// It is a list of expressions, for the header of a `for`.
    Header,
    /// Only one place continues the loop.
    AtContinue,
    /// At the top of the body, in every pass but the first.
    Guarded,
}

/// A test at the top of a loop's body, which its header can hold.
struct Test<'a> {
    condition: Value,
    /// Whether the loop goes on if the condition holds, and the statements of that arm.
    stays_if: bool,
    stay: &'a [InstId],
    /// The statements after the test.
    rest: &'a [InstId],
    /// The results of the loop if the test ends it.
    results: &'a [Value],
}

impl<'a> Writer<'a> {
    fn control_of(&self, id: InstId) -> Option<&'a Control> {
        Some(self.function.control(self.function.inst(id).op.control()?))
    }

    /// Whether a store declares a variable that only the `for` loop after it uses.
    pub(super) fn starts_loop(&self, store: InstId, rest: &[InstId]) -> bool {
        let next = self.function.inst(rest[0]);
        matches!(next.op, Op::Loop(_))
            && next.operand_count == 0
            && self.declared_by(store).is_some_and(|variable| {
                self.facts[variable.0 as usize].end >= self.facts[rest[0].0 as usize].end
            })
            && self.control_of(rest[0]).is_some_and(|it| self.step(rest[0], it) == Step::Header)
    }

    fn step(&self, id: InstId, control: &Control) -> Step {
        let function = self.function;
        let carried = &function.region(control.regions[0]).parameters;
        let mut step = Step::Nowhere;
        for &part in &function.region(control.regions[1]).body {
            let (inst, facts) = (function.inst(part), &self.facts[part.0 as usize]);
            let mut pairs = function.operands(inst).iter().zip(carried);
            match inst.op {
                _ if facts.is_inline => {}
                Op::Repeat if pairs.all(|(&value, &target)| self.is_held(value, target)) => {}
                Op::Repeat if !facts.is_special => step = Step::Header,
                Op::Store if self.declared_by(part).is_none() => step = Step::Header,
                Op::Call(_) if facts.uses == 0 => step = Step::Header,
                _ if self.facts[id.0 as usize].continues <= 1 => return Step::AtContinue,
                _ => return Step::Guarded,
            }
        }
        step
    }

    fn test(&self, id: InstId, control: &Control) -> Option<Test<'a>> {
        let function = self.function;
        let (position, leaving) = loop_test(function, control.regions[0])?;
        let (before, rest) = function.region(control.regions[0]).body.split_at(position);
        let arms = &self.control_of(rest[0])?.regions;
        let results = function.operands(function.inst(function.region(arms[leaving]).body[0]));
        let start = self.facts[id.0 as usize].time;
        // A result can start as what the test would give it, if that is known before the loop.
        let is_ready = |(&value, &result): (&Value, &InstId)| match value {
            Value::Inst(used) if !self.is_held(value, result) => {
                (1..start).contains(&self.facts[used.0 as usize].time)
            }
            _ => true,
        };
        let fits = before.iter().all(|id| self.facts[id.0 as usize].is_inline)
            && results.iter().zip(&control.results).all(is_ready);
        fits.then(|| Test {
            condition: function.operand(function.inst(rest[0]), 0),
            stays_if: leaving == 1,
            stay: &function.region(arms[1 - leaving]).body,
            rest: &rest[1..],
            results,
        })
    }

    /// `start` is a store that the header holds.
    pub(super) fn repetition(&mut self, id: InstId, start: Option<InstId>, outer: &Context<'a>) {
        let (function, Some(control)) = (self.function, self.control_of(id)) else { return };
        let (body, continuing) = (control.regions[0], control.regions[1]);
        let step = self.step(id, control);
        let test = self.test(id, control).filter(|_| step != Step::Guarded);
        let context = Context {
            exits: outer.exits.inside(function, function.inst(id).op, control),
            implied: Op::Continue,
            continuing: Some(continuing).filter(|_| step == Step::AtContinue),
        };
        let counter = self.before_loop(id, &context, test.as_ref(), step);
        let names = self.names.count(Scope::Block);
        self.indent();
        if let (Some(hint), true) = (control.hint, self.version.is_vulkan()) {
            self.need(&LOOP_HINTS);
            self.put(if hint == Hint::Unroll { "[[unroll]] " } else { "[[dont_unroll]] " });
        }
        if step == Step::Guarded {
            self.guarded_header(continuing, &context);
        } else {
            self.put(if step == Step::Header { "for (" } else { "while (" });
            if let Some(store) = start {
                self.clause(store, function.inst(store));
            } else if let Some((parameter, value)) = counter {
                self.initialize(parameter, value);
            }
            self.put(if step == Step::Header { "; " } else { "" });
            match &test {
                Some(test) if test.stays_if => self.value(test.condition, Level::Argument),
                Some(test) => self.negation(test.condition, Level::Argument),
                None => self.put(if step == Step::Header { "" } else { "true" }),
            }
            if step == Step::Header {
                self.header_step(continuing, &context);
            }
            self.put(") {\n");
        }
        self.depth += 1;
        let mut rest = function.region(body).body.as_slice();
        if let Some(test) = test {
            let mut inner = self.before(test.rest, &context);
            inner.exits.yielded = &[];
            self.statements(test.stay, &inner);
            rest = test.rest;
        }
        self.statements(rest, &context);
        self.depth -= 1;
        self.line("}\n");
        self.names.release(Scope::Block, names);
    }

    /// Declares a loop's variables, but for one that its header can, with that one's first value.
    fn before_loop(
        &mut self,
        id: InstId,
        context: &Context,
        test: Option<&Test>,
        step: Step,
    ) -> Option<(InstId, Value)> {
        let (first_values, mut counter) = (self.function.operands(self.function.inst(id)), None);
        for (&parameter, &value) in context.exits.repeated.iter().zip(first_values) {
            if step == Step::Header
                && counter.is_none()
                && !self.facts[parameter.0 as usize].is_special
            {
                counter = Some((parameter, value));
                continue;
            }
            self.indent();
            self.initialize(parameter, value);
            self.put(";\n");
        }
        for (position, &result) in context.exits.broken.iter().enumerate() {
            match test.map(|test| test.results[position]) {
                Some(value) if !self.is_held(value, result) => {
                    self.indent();
                    self.initialize(result, value);
                    self.put(";\n");
                }
                _ => self.declare(result),
            }
        }
        context.exits.continued.iter().for_each(|&parameter| self.declare(parameter));
        counter
    }

    fn header_step(&mut self, continuing: RegionId, context: &Context) {
        let (function, mut separator) = (self.function, "; ");
        for &id in &function.region(continuing).body {
            let inst = function.inst(id);
            if inst.op == Op::Repeat {
                for (&value, &target) in function.operands(inst).iter().zip(context.exits.repeated)
                {
                    if !self.is_held(value, target) {
                        self.put(std::mem::replace(&mut separator, ", "));
                        self.pass(value, target);
                    }
                }
            } else if !self.facts[id.0 as usize].is_inline {
                self.put(std::mem::replace(&mut separator, ", "));
                self.clause(id, inst);
            }
        }
    }

    fn guarded_header(&mut self, continuing: RegionId, context: &Context<'a>) {
        let again = self.names.take_text("again", Scope::Block);
        let again = self.text(again).to_owned();
        self.put(&format!("for (bool {again} = false; ; {again} = true) {{\n"));
        self.depth += 1;
        self.line(&format!("if ({again}) {{\n"));
        self.block(continuing, &Context { implied: Op::Yield, ..*context });
        self.line("}\n");
        self.depth -= 1;
    }
}
