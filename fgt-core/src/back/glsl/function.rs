//! Writes functions, and the declarations of their variables.

use super::Writer;
use super::expression::NUMBERED;
use super::names::Scope;
use super::plan::{Exits, NONE, plan};
use super::statement::Context;
use crate::config::glsl_feature::PRECISE;
use crate::ir::{Function, FunctionId, InstId, Op, Value};
use crate::types::Type;

impl Writer<'_> {
    pub(super) fn function(&mut self, id: FunctionId) {
        let function = self.module.function(id);
        (self.function, self.span) = (function, function.span);
        (self.temporaries, self.has_returned) = (0, false);
        let summary = plan(self.module, function, &self.summaries, &mut self.facts);
        self.ty(function.result);
        self.put(" ");
        self.put_name(self.functions[id.0 as usize]);
        self.put("(");
        for (position, &parameter) in function.parameters.iter().enumerate() {
            self.put(if position > 0 { ", " } else { "" });
            self.put(if summary.written[position] { "inout " } else { "" });
            self.declarator(parameter);
        }
        self.put(")");
        if id == self.entry.function {
            self.main_attributes();
        }
        self.put(" {\n");
        self.summaries[id.0 as usize] = summary;
        self.depth = 1;
        for &local in &function.locals {
            if self.facts[local.0 as usize].uses > 0 && self.facts[local.0 as usize].source == NONE
            {
                self.declare(local);
            }
        }
        let context = Context { exits: Exits::default(), implied: Op::Return, continuing: None };
        self.statements(&function.region(Function::BODY).body, &context);
        // Compilers ask for a `return` even in a function that never ends.
        if function.result != Type::VOID && !self.has_returned {
            self.put("    return ");
            self.zero(function.result);
            self.put(";\n");
        }
        self.put("}\n\n");
        self.names.release(Scope::Block, 0);
    }

    /// Writes the type and a new name of a temporary, and gives the name.
    pub(super) fn temporary(&mut self, ty: Type) -> u32 {
        self.temporaries += 1;
        self.declared_type(ty, false);
        self.local(NUMBERED + self.temporaries);
        self.lengths(ty, false);
        NUMBERED + self.temporaries
    }

    /// Writes the type and a new name of the variable that holds a value.
    pub(super) fn declarator(&mut self, id: InstId) {
        let (inst, span) = (self.function.inst(id), self.span);
        let name = match inst.name.get() {
            Some(name) => self.take(name, Scope::Block).0,
            None => {
                self.temporaries += 1;
                NUMBERED + self.temporaries
            }
        };
        self.facts[id.0 as usize].name = name;
        if !inst.span.is_none() {
            self.span = inst.span;
        }
        if inst.flags.precise && inst.ty.is_float() {
            self.need(&PRECISE);
            self.put("precise ");
        }
        self.declared_type(inst.ty.pointee(), inst.flags.relaxed);
        self.local(name);
        if !inst.ty.pointee().is_numeric() {
            self.lengths(inst.ty.pointee(), false);
        }
        self.span = span;
    }

    /// Declares the variable of a value, unless another holds it.
    pub(super) fn declare(&mut self, id: InstId) {
        if self.facts[id.0 as usize].home == NONE {
            self.indent();
            self.declarator(id);
            self.put(";\n");
        }
    }

    /// Writes a declaration with its first value, without the `;`.
    pub(super) fn initialize(&mut self, id: InstId, value: Value) {
        self.declarator(id);
        self.put(" = ");
        self.assigned(value);
    }
}
