//! Writes statements, but for loops.

use super::Writer;
use super::expression::Level;
use super::names::Scope;
use super::plan::{Exits, NONE, has_outputs, home};
use crate::base::sort::sort;
use crate::config::glsl_feature::ARRAY_VALUES;
use crate::ir::{BinaryOp, ConstantKind, Control, Inst, InstId, Op, RegionId, Value};
use crate::types::{Type, TypeKind};

/// What surrounds a block of statements.
#[derive(Clone, Copy)]
pub struct Context<'a> {
    pub exits: Exits<'a>,
    /// The jump that the end of the block's text stands for, which need not be written there.
    pub implied: Op,
    /// The innermost loop's continuing region, if it is written where the body continues.
    pub continuing: Option<RegionId>,
}

impl<'a> Writer<'a> {
    /// Starts a line.
    pub(super) fn indent(&mut self) {
        const SPACES: &str = "                                                                ";
        self.out.push_str(SPACES.split_at(SPACES.len().min(self.depth * 4)).0);
    }

    pub(super) fn line(&mut self, text: &str) {
        self.indent();
        self.put(text);
    }

    /// Writes the right side of an assignment. A constant needs no name of its own there.
    pub(super) fn assigned(&mut self, value: Value) {
        let ty = self.type_of(value);
        if !ty.is_numeric() && self.module.types.as_array(ty).is_some() {
            self.need(&ARRAY_VALUES);
            if self.version.is_vulkan() && self.module.types.facts(ty).is_uncounted {
                self.refuse("a way to copy this array of specialized length");
            }
        }
        match value {
            Value::Const(id)
                if self.module.types.facts(ty).scalars <= 32
                    && matches!(
                        self.module.constants.get(id).kind,
                        ConstantKind::Composite(_) | ConstantKind::Zero
                    ) =>
            {
                self.composite(id)
            }
            _ => self.value(value, Level::Argument),
        }
    }

    /// Writes the statements of a region between braces, of which the first is written already.
    pub(super) fn block(&mut self, region: RegionId, context: &Context<'a>) {
        let names = self.names.count(Scope::Block);
        self.depth += 1;
        self.statements(&self.function.region(region).body, context);
        self.depth -= 1;
        self.names.release(Scope::Block, names);
    }

    pub(super) fn statements(&mut self, mut body: &'a [InstId], context: &Context<'a>) {
        let function = self.function;
        while let [id, rest @ ..] = body {
            body = rest;
            if self.facts.as_slice()[id.0 as usize].is_inline {
                continue;
            }
            let inst = function.inst(*id);
            if !inst.span.is_none() {
                self.span = inst.span;
            }
            match inst.op {
                Op::If(control) => {
                    self.branch(*id, function.control(control), &self.before(rest, context))
                }
                Op::Switch(control) => self.switch(inst, function.control(control), context),
                Op::Loop(_) => self.repetition(*id, None, context),
                Op::Store if self.starts_loop(*id, rest) => {
                    self.repetition(rest[0], Some(*id), context);
                    body = &rest[1..];
                }
                op if op.is_terminator() => self.jump(*id, inst, context),
                _ => self.simple(*id, inst),
            }
        }
    }

    /// The context of a statement that `rest` follows.
    pub(super) fn before(&self, rest: &[InstId], context: &Context<'a>) -> Context<'a> {
        if self.is_blank(rest, context) {
            *context
        } else {
            Context { implied: Op::Yield, ..*context }
        }
    }

    /// Whether the end of a region has no text.
    pub(super) fn is_blank(&self, mut body: &[InstId], context: &Context) -> bool {
        while let [id, rest @ ..] = body
            && self.facts[id.0 as usize].is_inline
        {
            body = rest;
        }
        let &[last] = body else { return false };
        let inst = self.function.inst(last);
        let is_silent = match inst.op {
            Op::Yield | Op::Repeat | Op::Unreachable => true,
            Op::Return => inst.operand_count == 0 && context.implied == Op::Return,
            Op::Continue => context.implied == Op::Continue && context.continuing.is_none(),
            _ => false,
        };
        let mut pairs = self.function.operands(inst).iter().zip(context.exits.of(inst.op));
        is_silent && pairs.all(|(&value, &target)| self.is_held(value, target))
    }

    /// Whether the variable of `target` holds `value` already.
    pub(super) fn is_held(&self, value: Value, target: InstId) -> bool {
        matches!(value, Value::Inst(id) if home(&self.facts, id) == home(&self.facts, target))
    }

    fn simple(&mut self, id: InstId, inst: &Inst) {
        match inst.op {
            Op::Insert(position) => {
                if self.facts[id.0 as usize].home == NONE {
                    self.indent();
                    self.initialize(id, self.function.operand(inst, 0));
                    self.put(";\n");
                }
                self.indent();
                self.variable(id);
                self.part(inst.ty, position);
                self.put(" = ");
                self.assigned(self.function.operand(inst, 1));
            }
            Op::Builtin(form) if has_outputs(form) => {
                let first = self.declare_outputs(id, inst.ty);
                self.indent();
                self.builtin(form, inst, first, Level::Argument);
            }
            _ => {
                self.indent();
                self.clause(id, inst);
            }
        }
        self.put(";\n");
    }

    /// Declares a variable for each result of a call, and says where their names start in `parts`.
    fn declare_outputs(&mut self, id: InstId, ty: Type) -> u32 {
        let mut names = Vec::new();
        if let TypeKind::Struct(tuple) = self.module.types.kind(ty) {
            for member in &tuple.members {
                self.indent();
                names.push(self.temporary(member.ty));
                self.put(";\n");
            }
            self.facts[id.0 as usize].name = self.parts.len() as u32;
        } else {
            self.declare(id);
            names.push(self.facts[id.0 as usize].name);
        }
        self.parts.extend(&names);
        (self.parts.len() - names.len()) as u32
    }

    /// Writes a store, a call or the declaration of a value, without the `;`.
    pub(super) fn clause(&mut self, id: InstId, inst: &Inst) {
        if let Op::Store = inst.op {
            return self.store(id, self.function.operand(inst, 0), self.function.operand(inst, 1));
        }
        if self.facts[id.0 as usize].uses > 0 || matches!(inst.op, Op::Load) {
            self.declarator(id);
            self.put(" = ");
            if !inst.ty.is_numeric() && self.module.types.as_array(inst.ty).is_some() {
                self.need(&ARRAY_VALUES);
            }
        }
        self.expression(id, Level::Argument);
    }

    /// The variable that a store declares.
    pub(super) fn declared_by(&self, store: InstId) -> Option<InstId> {
        match self.function.operand(self.function.inst(store), 0) {
            Value::Inst(variable) if self.facts[variable.0 as usize].source == store.0 => {
                Some(variable)
            }
            _ => None,
        }
    }

    fn store(&mut self, id: InstId, place: Value, value: Value) {
        if let Some(variable) = self.declared_by(id) {
            return self.initialize(variable, value);
        }
        self.value(place, Level::Postfix);
        let Some(inst @ Inst { op: Op::Binary(_) | Op::Shuffle(_), .. }) = self.inlined(value)
        else {
            return self.assignment(value, None);
        };
        let is_update = self.inlined(self.function.operand(inst, 0)).is_some_and(|old| {
            matches!(old.op, Op::Load) && self.is_same(self.function.operand(old, 0), place)
        });
        if let (Op::Shuffle(swizzle), true) = (inst.op, is_update) {
            // It replaces some components, and leaves the others where they are.
            let (rows, new) = (inst.ty.rows() as u8, self.function.operand(inst, 1));
            let mut moves: Vec<(u8, u8)> = (0..rows).map(|at| (swizzle[at as usize], at)).collect();
            moves.retain(|(source, target)| source != target);
            sort(&mut moves);
            let (sources, changed): (Vec<u8>, Vec<u8>) = moves.into_iter().unzip();
            if sources.first().is_some_and(|&first| first >= rows) {
                self.components(&changed, 0);
                self.put(" = ");
                return self.swizzle(new, &sources, rows, Level::Argument);
            }
        }
        self.assignment(value, is_update.then_some(inst));
    }

    /// Whether two paths in one statement lead to the same place or value.
    fn is_same(&self, first: Value, second: Value) -> bool {
        let (Some(left), Some(right), false) =
            (self.inlined(first), self.inlined(second), first == second)
        else {
            return first == second;
        };
        let mut operands = self.function.operands(left).iter().zip(self.function.operands(right));
        matches!(left.op, Op::Access | Op::Load | Op::Extract(_))
            && left.op == right.op
            && operands.all(|(&left, &right)| self.is_same(left, right))
    }

    /// Writes what follows the target of an assignment. `update` is the instruction of `value`, if
    /// its first operand is the target.
    fn assignment(&mut self, value: Value, update: Option<&Inst>) {
        if let Some(inst @ &Inst { op: Op::Binary(binary), ty, .. }) = update
            && !ty.is_bool()
            && binary != BinaryOp::MatrixProduct
        {
            let right = self.function.operand(inst, 1);
            if matches!(binary, BinaryOp::Add | BinaryOp::Subtract)
                && self.module.integer(right) == Some(1)
            {
                return self.put(if binary == BinaryOp::Add { "++" } else { "--" });
            }
            let symbol = self.symbol(binary, ty).0;
            self.put(symbol.trim_end());
            self.put("= ");
            return self.value(self.splat(right).unwrap_or(right), Level::Argument);
        }
        self.put(" = ");
        self.assigned(value);
    }

    /// Writes the assignment of a jump's value to its target, without the `;`.
    pub(super) fn pass(&mut self, value: Value, target: InstId) {
        self.variable(target);
        let update = self.inlined(value).filter(|inst| {
            matches!(inst.op, Op::Binary(_)) && self.is_held(self.function.operand(inst, 0), target)
        });
        self.assignment(value, update);
    }

    fn jump(&mut self, id: InstId, inst: &Inst, context: &Context<'a>) {
        let (values, targets) = (self.function.operands(inst), context.exits.of(inst.op));
        // All are assigned at once, so a target that is also a later value is copied first.
        let mut copies =
            vec![NONE; if self.facts[id.0 as usize].is_special { values.len() } else { 0 }];
        for (position, &value) in values.iter().enumerate().take(copies.len()) {
            if targets[..position].iter().any(|&earlier| self.is_held(value, earlier)) {
                self.indent();
                copies[position] = self.temporary(self.type_of(value));
                self.put(" = ");
                self.assigned(value);
                self.put(";\n");
            }
        }
        for (position, (&value, &target)) in values.iter().zip(targets).enumerate() {
            if self.is_held(value, target) {
                continue;
            }
            self.indent();
            if let Some(&copy) = copies.get(position).filter(|&&copy| copy != NONE) {
                self.variable(target);
                self.put(" = ");
                self.local(copy);
            } else {
                self.pass(value, target);
            }
            self.put(";\n");
        }
        if let (Op::Continue, Some(continuing)) = (inst.op, context.continuing) {
            let inner = Context { implied: Op::Yield, continuing: None, ..*context };
            self.statements(&self.function.region(continuing).body, &inner);
        }
        match (inst.op, values) {
            (Op::Return, &[value]) => {
                self.line("return ");
                self.value(value, Level::Argument);
                self.put(";\n");
                self.has_returned = true;
            }
            _ if inst.op == context.implied => {}
            (Op::Return, _) => self.line("return;\n"),
            (Op::Continue, _) => self.line("continue;\n"),
            (Op::Break | Op::BreakSwitch, _) => self.line("break;\n"),
            (Op::Discard, _) => self.line("discard;\n"),
            _ => {}
        }
    }

    fn branch(&mut self, id: InstId, mut control: &'a Control, outer: &Context<'a>) {
        let function = self.function;
        let (mut inst, mut context) = (function.inst(id), *outer);
        if let &[result] = control.results.as_slice()
            && self.facts[result.0 as usize].source == id.0
        {
            return self.simple(result, function.inst(result));
        }
        control.results.iter().for_each(|&result| self.declare(result));
        self.indent();
        loop {
            context.exits = context.exits.inside(function, inst.op, control);
            let (condition, mut arms) = (function.operand(inst, 0), control.regions.as_slice());
            self.put("if (");
            if self.is_blank(&function.region(arms[0]).body, &context) {
                self.negation(condition, Level::Argument);
                arms = &arms[1..];
            } else {
                self.value(condition, Level::Argument);
            }
            self.put(") {\n");
            self.block(arms[0], &context);
            let otherwise = arms.get(1).map_or(&[][..], |&arm| &function.region(arm).body);
            if otherwise.is_empty() || self.is_blank(otherwise, &context) {
                break;
            }
            self.line("} else ");
            let first =
                otherwise.iter().position(|id| !self.facts[id.0 as usize].is_inline).unwrap_or(0);
            inst = function.inst(otherwise[first]);
            if let Op::If(inner) = inst.op
                && let inner = function.control(inner)
                && inner.results.iter().all(|result| self.facts[result.0 as usize].home != NONE)
                && self.is_blank(&otherwise[first + 1..], &context)
            {
                control = inner;
                continue;
            }
            self.put("{\n");
            self.block(arms[1], &context);
            break;
        }
        self.line("}\n");
    }

    fn switch(&mut self, inst: &Inst, control: &'a Control, outer: &Context<'a>) {
        let (function, selector) = (self.function, self.function.operand(inst, 0));
        let exits = outer.exits.inside(function, inst.op, control);
        let context = Context { exits, implied: Op::Yield, ..*outer };
        control.results.iter().for_each(|&result| self.declare(result));
        self.line("switch (");
        self.value(selector, Level::Argument);
        self.put(") {\n");
        let mut cases: Vec<(u32, u32)> =
            control.cases.iter().map(|&(value, arm)| (arm, value)).collect();
        sort(&mut cases);
        let mut cases = cases.as_slice();
        self.depth += 1;
        for (position, &arm) in control.regions.iter().enumerate() {
            let (body, start) = (&function.region(arm).body, self.out.len());
            let is_default = position + 1 == control.regions.len();
            if is_default && position > 0 && self.is_blank(body, &context) {
                break;
            }
            while let [(own, value), rest @ ..] = cases
                && *own as usize == position
            {
                self.line("case ");
                self.literal(self.type_of(selector), (*value).into(), Level::Argument);
                self.put(":\n");
                cases = rest;
            }
            if is_default {
                self.line("default:\n");
            }
            if self.out.len() == start {
                continue;
            }
            self.out.pop();
            self.put(" {\n");
            self.block(arm, &context);
            if matches!(function.inst(body[body.len() - 1]).op, Op::Yield | Op::Unreachable) {
                self.line("    break;\n");
            }
            self.line("}\n");
        }
        self.depth -= 1;
        self.line("}\n");
    }
}
