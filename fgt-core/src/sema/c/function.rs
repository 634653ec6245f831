//! Functions, `main`, and the initial values of global variables.

use super::Special;
use super::ast::{Declaration, Function, Unit, Word};
use super::layout::Settings;
use super::placement::{self, Subject};
use super::types::dimensions;
use super::variable::protected;
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::error;
use crate::ir::{Argument, Callee, FunctionType, Op, Parameter, Value};
use crate::sema::ast::{ExprId, Name};
use crate::sema::item::Overload;
use crate::sema::scope::{Meaning, NONE, Origin};
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Type, TypeKind};

/// What the C family knows of the overload at the same position.
pub struct Declared<'a> {
    /// The definition, with its external. A prototype alone has none.
    pub definition: Option<(usize, &'a Function)>,
}

impl<'a> Checker<'a> {
    pub(super) fn declare_function(&mut self, function: &'a Function) -> Outcome<()> {
        let (name, signature) = (function.name, self.function_type(function));
        let signature = self.recover(signature);
        let definition = function.body.as_ref().map(|_| (self.file, function));
        if let Some(signature) = &signature
            && let Some(position) = self.same_overload(name, &signature.parameters)
        {
            let (earlier, text) = (&self.overloads[position], self.text(name.symbol));
            if earlier.callee.and_then(|callee| self.builder.function_type(callee).ok())
                != Some(signature)
            {
                return fail(
                    error!(
                        DuplicateName,
                        name.span,
                        "`{text}` is declared again with another result or other qualifiers"
                    )
                    .related(earlier.name.span, "first declared here"),
                );
            }
            if let (Some((_, first)), Some(_)) = (self.c.functions[position].definition, definition)
            {
                return fail(self.defined_twice(name, first.name.span));
            }
            self.c.functions[position].definition =
                self.c.functions[position].definition.or(definition);
            return Ok(());
        }
        let callee = match (signature, self.c.entry) {
            (Some(signature), Some((entry, main))) if self.text(name.symbol) == "main" => {
                if signature.result != Type::VOID || !signature.parameters.is_empty() {
                    return fail(error!(
                        InvalidType,
                        name.span, "`main` must be declared as `void main()`"
                    ));
                }
                self.builder.entry_mut(entry, name.span)?.span = name.span;
                self.builder.module.functions[main.id.0 as usize].span = name.span;
                Some(main)
            }
            (Some(signature), _) => {
                Some(self.builder.declare_named(name.symbol, signature, name.span)?)
            }
            (None, _) => None,
        };
        if let Some(callee) = callee {
            self.note_result(callee, &function.qualifiers);
        }
        self.check_not_a_type(name)?;
        let passing = callee
            .and_then(|callee| self.builder.function_type(callee).ok())
            .map_or(&[][..], |signature| &signature.parameters);
        let mut parameters = Vec::new();
        for (written, passing) in function.parameters.paired(passing) {
            parameters.push((!matches!(passing, Parameter::Value(_)), written.ty.name.span));
        }
        self.add_overload(Overload { name, parameters, file: self.file, callee, previous: NONE })?;
        if let Some(callee) = callee
            && callee.id.0 as usize >= self.c.overload_of.len()
        {
            self.c.overload_of.resize(callee.id.0 as usize, usize::MAX);
            self.c.overload_of.push(self.c.functions.len());
        }
        self.c.functions.push(Declared { definition });
        Ok(())
    }

    fn function_type(&mut self, function: &Function) -> Outcome<FunctionType> {
        let mut parameters = Vec::with_capacity(function.parameters.len());
        for parameter in &function.parameters {
            let checked = self.parameter(parameter);
            if let Some(parameter) = self.recover(checked) {
                parameters.push(parameter);
            }
        }
        let result = self.whole_type(&function.result)?;
        if parameters.len() < function.parameters.len() {
            return Err(REPORTED);
        }
        if function.qualifiers.is_global() {
            return fail(error!(
                InvalidModifier,
                function.qualifiers.span, "the result of a function can only have a precision"
            ));
        }
        // The textures and samplers in a struct follow as parameters of their own.
        for position in 0..parameters.len() {
            for handle in self.handles_of(parameters[position].ty()) {
                let ty = self.handle_type(&handle)?;
                parameters.push(if self.builder.module.types.is_handle(ty) {
                    Parameter::Value(ty)
                } else {
                    Parameter::Inout(ty)
                });
            }
        }
        Ok(FunctionType { parameters, result })
    }

    fn parameter(&mut self, parameter: &Declaration) -> Outcome<Parameter> {
        let (qualifiers, span, declarator) =
            (&parameter.qualifiers, parameter.ty.name.span, parameter.declarators.first());
        if let Some(value) = declarator.and_then(|declarator| declarator.value) {
            return fail(error!(
                Syntax,
                self.span(value),
                "a parameter cannot have a default value"
            ));
        }
        self.c.has_guarded_images |= qualifiers.has_any(Word::ReadOnly, Word::WriteOnly);
        let is_out = qualifiers.has_any(Word::Out, Word::Inout);
        if is_out && qualifiers.has(Word::Const) {
            return fail(error!(
                InvalidModifier,
                qualifiers.span, "an `out` parameter cannot be `const`"
            ));
        }
        if qualifiers.has_any(Word::Attribute, Word::TaskPayload)
            || qualifiers.has_any(Word::Centroid, Word::Invariant)
        {
            return fail(error!(
                InvalidModifier,
                qualifiers.span, "a parameter can only be `in`, `out` or `inout`"
            ));
        }
        for entry in &qualifiers.layout {
            self.layout_entry(
                entry,
                placement::site(Subject::Parameter, None),
                &mut Settings::default(),
            )?;
        }
        let base = self.base_type(&parameter.ty)?;
        let ty = self.array_of_dimensions(
            base,
            &dimensions(declarator.map_or(&[], |declarator| &declarator.dimensions), &parameter.ty),
        )?;
        let passing = match self.builder.module.types.kind(ty) {
            // It cannot be copied, so GLSL passes it by reference without being told.
            TypeKind::RayQuery => Parameter::Inout(ty),
            _ if !is_out && self.builder.module.types.is_handle_array(ty) => Parameter::Inout(ty),
            _ if qualifiers.has(Word::Inout)
                || qualifiers.has(Word::In) && qualifiers.has(Word::Out) =>
            {
                Parameter::Inout(ty)
            }
            _ if qualifiers.has(Word::Out) => Parameter::Out(ty),
            _ => Parameter::Value(ty),
        };
        Ok(self.builder.check_parameter(passing, span)?)
    }

    /// The second pass: initial values, then the bodies of functions.
    pub(super) fn code(&mut self, unit: &Unit) {
        let Some((_, main)) = self.c.entry else { return };
        let mut first_calls = Vec::new();
        for (external, declarator, place) in std::mem::take(&mut self.c.initializers) {
            self.file = external;
            let initializer = self.initializer_function(declarator, place);
            if let Some(Some(callee)) = self.recover(initializer) {
                first_calls.push(callee);
            }
        }
        let (mut undefined, mut has_main) = (Vec::new(), false);
        for position in 0..self.overloads.len() {
            match (self.overloads[position].callee, self.c.functions[position].definition) {
                (Some(callee), Some((external, function))) => {
                    (self.file, has_main) = (external, has_main || callee.id == main.id);
                    self.c.is_early_in_main = callee.id == main.id;
                    self.define_function(callee, function);
                }
                (Some(callee), None) => undefined.push(callee),
                (None, _) => {}
            }
        }
        if !has_main && self.report.errors == 0 {
            self.report.add(
                error!(UnknownName, unit.span, "this shader has no function `main`")
                    .help("add `void main() { ... }`"),
            );
        }
        if self.report.errors == 0 {
            self.builder.call_first(main, &first_calls);
            self.check_undefined(main, &undefined);
        }
    }

    /// Gives a global its initial value. If that is not a constant, returns the function that stores it.
    fn initializer_function(
        &mut self,
        declarator: &super::Declarator,
        place: crate::ir::Lvalue,
    ) -> Outcome<Option<Callee>> {
        let (Some(expr), Value::Global(id), span) =
            (declarator.value, place.root, declarator.name.span)
        else {
            return Ok(None);
        };
        let callee = self.begin_initializer(declarator.name.symbol, span)?;
        let known = self.initializer(expr, place.ty).and_then(|value| {
            // `float a = b = 0.0;` has a known value, and must still be run.
            let known = self
                .builder
                .known(value)
                .filter(|_| !declarator.exprs.clone().any(|part| self.has_effect(ExprId(part))));
            if known.is_none() {
                self.builder.store(place, value, span)?;
            }
            Ok(known)
        });
        self.end_initializer(span);
        let Some(known) = known? else { return Ok(Some(callee)) };
        self.builder.module.globals[id.0 as usize].initializer = Some(known);
        Ok(None)
    }

    fn define_function(&mut self, callee: Callee, function: &'a Function) {
        self.c.parameters = &function.parameters;
        let Some(body) = &function.body else { return };
        let Some(arguments) = self.begin_body(callee, None, &function.exprs) else { return };
        let result = self.builder.module.types.logical(
            self.builder.function_type(callee).map_or(Type::VOID, |signature| signature.result),
        );
        self.body.result = (result != Type::VOID).then_some((result, function.result.name.span));
        // `precise` reaches back to whatever feeds the variable, so all of the function gets it.
        self.builder.set_precise(function.has_precise || self.c.has_precise_global);

        let mut handles = arguments.iter().skip(function.parameters.len());
        for (parameter, &argument) in function.parameters.paired(&arguments) {
            let bound = self.c_parameter(parameter, argument, &mut handles);
            self.recover(bound);
        }
        self.statements(&body.statements);
        self.finish_c_body(body, result, function.has_return);
    }

    /// `handles` has the parameters that stand for the textures and samplers in structs.
    fn c_parameter(
        &mut self,
        parameter: &Declaration,
        argument: Argument,
        handles: &mut dyn Iterator<Item = &Argument>,
    ) -> Outcome<()> {
        let as_operand = |argument| match argument {
            Argument::Value(value) => Operand::Value(value),
            Argument::Place(place) => Operand::Place(place),
        };
        let fields = self.handles_of(argument.ty()).into_iter().zip(handles);
        let parts: Vec<_> = fields.map(|(field, &handle)| (field, as_operand(handle))).collect();
        let ([declarator], is_const) =
            (&parameter.declarators[..], parameter.qualifiers.has(Word::Const))
        else {
            return Ok(());
        };
        let operand = match argument {
            Argument::Value(value) => self.local(declarator.name, value)?,
            Argument::Place(place) => {
                self.builder.name_value(place.root, declarator.name.symbol);
                Operand::Place(place)
            }
        };
        let is_relaxed = self.is_relaxed(&parameter.qualifiers, argument.ty());
        for operand in [as_operand(argument), operand] {
            match operand {
                Operand::Value(value) if is_relaxed => self.builder.relax(value.value),
                Operand::Place(place) if is_relaxed => self.builder.relax(place.root),
                _ => {}
            }
        }
        let mut meaning = Meaning::Operand(protected(operand, is_const));
        if !parts.is_empty() {
            let rest = self.add_special(Special::Rest(protected(operand, is_const)));
            meaning = self.holder(Some(rest), parts);
        }
        self.check_not_a_type(declarator.name)?;
        self.bind_unique(declarator.name, meaning, Origin::Parameter, self.body.scope).map(drop)
    }

    /// Reports the calls of functions that have only a prototype where `main` leads to them, and gives those an empty body.
    fn check_undefined(&mut self, main: Callee, undefined: &[Callee]) {
        if undefined.is_empty() {
            return;
        }
        let module = &self.builder.module;
        let (mut pending, mut is_reached) = (vec![main.id], vec![false; module.functions.len()]);
        while let Some(caller) = pending.pop() {
            for inst in &module.function(caller).insts {
                let Op::Call(id) = inst.op else { continue };
                let callee = module.function(id);
                if callee.region(crate::ir::Function::BODY).body.is_empty() {
                    self.report.add(
                        self.never_defined(
                            Name { symbol: callee.name, span: callee.span },
                            inst.span,
                        ),
                    );
                } else if !std::mem::replace(&mut is_reached[id.0 as usize], true) {
                    pending.push(id);
                }
            }
        }
        for &callee in undefined {
            let emptied = self.builder.begin_function(callee).and_then(|_| {
                self.builder.leave_function(Op::Unreachable, &[], Span::NONE)?;
                self.builder.end_function(Span::NONE)
            });
            self.recover(emptied.map_err(Into::into));
        }
    }
}
