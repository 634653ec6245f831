//! The items of a program: structs, constants and the signatures of functions.

use super::ast::{self, Declaration, Item, ItemKind, Keyword};
use super::literal::Literal;
use super::order::Waiting;
use super::scope::{Meaning, NONE, Origin, Predefined};
use super::{Checker, Failed, Operand, Outcome, REPORTED, fail};
use crate::base::code::Code;
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::error;
use crate::ir::{Callee, ConstId, FunctionType, Parameter, SpecConstant};
use crate::types::{Member, Struct, Type};

/// Functions of one name. Each call is compared with all of them.
const MOST_OVERLOADS: usize = 256;

pub struct Overload {
    pub name: ast::Name,
    /// For each parameter, whether it takes a place, and where its type is written.
    pub parameters: Vec<(bool, Span)>,
    pub file: usize,
    /// `None` if its signature had an error.
    pub callee: Option<Callee>,
    /// The overload of the same name before it.
    pub previous: u32,
}

impl<'a> Checker<'a> {
    pub(super) fn program(&mut self) {
        // Room that stays untouched costs no memory, whereas doubling leaves old copies behind.
        let (program, mut names) = (self.program, 0);
        for file in &program.files {
            names += file.items.len();
            for stage in &file.stages {
                names += stage.items.len() + stage.body.statements.len();
            }
        }
        self.bindings.reserve(names);
        self.builder.module.constants.reserve(program.exprs.len());
        for (position, define) in program.defines.iter().enumerate() {
            self.facts(define.name).define = position as u32;
        }
        let mut waiting = Vec::new();
        for (position, file) in program.files.iter().enumerate() {
            self.file = position;
            self.declare_items(&file.items, 0, &mut waiting);
        }
        self.check_in_order(&waiting, 0);
        self.complete_pointers();
        let functions = std::mem::take(&mut self.functions);
        for (position, &(item, function)) in functions.iter().enumerate() {
            self.file = self.overloads[position].file;
            let callee = self.signature(item, function);
            self.overloads[position].callee = self.recover(callee);
        }
        for (position, &(item, function)) in functions.iter().enumerate() {
            self.file = self.overloads[position].file;
            if let Some(callee) = self.overloads[position].callee {
                let own = self.own_derivatives(callee, &function.modifiers);
                self.recover(own);
                self.function_body(callee, function, &item.exprs);
            }
        }
        self.file = program.files.len() - 1;
        self.stages(&program.files[self.file].stages);
    }

    /// Binds the names of items that share the scope which starts at `scope`.
    pub(super) fn declare_items(
        &mut self,
        items: &'a [Item],
        scope: usize,
        waiting: &mut Vec<Waiting<'a>>,
    ) {
        for item in items {
            let origin = match &item.kind {
                ItemKind::Struct(_) => Origin::Struct,
                ItemKind::Function(_) => Origin::Function,
                ItemKind::Declaration(declaration) if declaration.keyword == Keyword::Const => {
                    Origin::Const
                }
                ItemKind::Declaration(declaration)
                    if self.redeclares_builtin(item.name, declaration) =>
                {
                    waiting.push(Waiting { item, binding: NONE, file: self.file });
                    continue;
                }
                ItemKind::Declaration(_) => Origin::Global,
            };
            let binding = self.declare_item(item, origin, scope);
            if let Some(binding) = self.recover(binding)
                && origin != Origin::Function
            {
                waiting.push(Waiting { item, binding, file: self.file });
            }
        }
    }

    fn declare_item(&mut self, item: &'a Item, origin: Origin, scope: usize) -> Outcome<u32> {
        let name = item.name;
        if matches!(origin, Origin::Struct | Origin::Function)
            && matches!(self.predefined(name.symbol), Predefined::Type(_))
        {
            return fail(error!(
                ReservedName,
                name.span,
                "`{}` is a built-in type",
                self.text(name.symbol)
            ));
        }
        let ItemKind::Function(function) = &item.kind else {
            return self.bind_unique(name, Meaning::Waiting, origin, scope);
        };
        let parameters =
            function.parameters.mapped(|parameter| (parameter.inout, parameter.ty.span));
        let binding = self.add_overload(Overload {
            name,
            parameters,
            file: self.file,
            callee: None,
            previous: NONE,
        })?;
        self.functions.push((item, function));
        Ok(binding)
    }

    /// Adds a function to those of its name, and returns their binding.
    pub(super) fn add_overload(&mut self, mut overload: Overload) -> Outcome<u32> {
        let (name, meaning) = (overload.name, Meaning::Function(self.overloads.len() as u32));
        let binding = match self.find_item(name.symbol) {
            Some(binding) if let Meaning::Function(previous) = self.binding(binding).meaning => {
                if self.overloads_from(previous).count() >= MOST_OVERLOADS {
                    return fail(error!(
                        InputTooLarge,
                        name.span, "more than {MOST_OVERLOADS} functions have this name"
                    ));
                }
                overload.previous = previous;
                binding
            }
            _ => self.bind_unique(name, meaning, Origin::Function, 0)?,
        };
        self.binding(binding).meaning = meaning;
        for &(takes_place, _) in &overload.parameters {
            self.facts(name.symbol).has_inout |= takes_place;
        }
        self.overloads.push(overload);
        Ok(binding)
    }

    /// The position of the overload of this name whose parameters have these types.
    pub(super) fn same_overload(&self, name: ast::Name, parameters: &[Parameter]) -> Option<usize> {
        let Meaning::Function(mut position) =
            self.bindings[self.find_item(name.symbol)? as usize].meaning
        else {
            return None;
        };
        loop {
            let overload = self.overloads.get(position as usize)?;
            if let Some(Ok(other)) =
                overload.callee.map(|callee| self.builder.function_type(callee))
                && other.parameters.len() == parameters.len()
                && other.parameters.paired(parameters).all(|(a, b)| a.ty() == b.ty())
            {
                return Some(position as usize);
            }
            position = overload.previous;
        }
    }

    /// The overload at `last`, and those before it.
    pub(super) fn overloads_from(&self, last: u32) -> impl Iterator<Item = &Overload> {
        std::iter::successors(self.overloads.get(last as usize), |overload| {
            self.overloads.get(overload.previous as usize)
        })
    }

    /// Checks a struct, constant or declaration whose needs have been met.
    pub(super) fn item(&mut self, Waiting { item, binding, .. }: Waiting<'a>) {
        let meaning = match &item.kind {
            ItemKind::Struct(fields) => self.struct_type(item, fields).map(Meaning::Type),
            ItemKind::Declaration(declaration) if declaration.keyword == Keyword::Const => {
                self.const_item(item, declaration).map(Meaning::Operand)
            }
            ItemKind::Declaration(declaration) if binding == NONE => {
                self.builtin_declaration(item, declaration).map(|()| Meaning::Poisoned)
            }
            ItemKind::Declaration(declaration) => self.declaration(item, declaration),
            ItemKind::Function(_) => return,
        };
        let meaning = self.recover(meaning).unwrap_or(Meaning::Poisoned);
        if binding != NONE {
            self.binding(binding).meaning = meaning;
        }
    }

    fn struct_type(&mut self, item: &Item, fields: &[ast::Field]) -> Outcome<Type> {
        let mut members = Vec::with_capacity(fields.len());
        for field in fields {
            let member = self.member(field);
            if let Some(member) = self.recover(member) {
                members.push(member);
            }
        }
        if members.len() < fields.len() {
            return Err(REPORTED);
        }
        let ty = self.builder.add_struct(Struct {
            doc: item.doc,
            ..Struct::new(Some(item.name.symbol), members, item.name.span)
        })?;
        self.index_fields(ty);
        Ok(ty)
    }

    fn member(&mut self, field: &ast::Field) -> Outcome<Member> {
        let ty = self.resolve_type(&field.ty)?;
        let mut member =
            Member { doc: field.doc, ..Member::new(Some(field.name.symbol), ty, field.name.span) };
        for modifier in &field.modifiers {
            self.check_repeats(modifier, &field.modifiers)?;
            match self.text(modifier.name.symbol) {
                "offset" => member.offset = Some(self.modifier_number(modifier)?),
                order @ ("row_major" | "column_major") => {
                    member.row_major = order == "row_major";
                    self.no_arguments(modifier)?;
                }
                _ => {
                    return Err(self.unknown_modifier(
                        modifier,
                        "a field",
                        &["offset", "row_major", "column_major"],
                    ));
                }
            }
        }
        Ok(member)
    }

    pub(super) fn const_item(
        &mut self,
        item: &Item,
        declaration: &Declaration,
    ) -> Outcome<Operand> {
        let Some(value) = declaration.value else { return Err(REPORTED) };
        let define = self.facts(item.name.symbol).define as usize;
        if let Some(used) = self.used_defines.get_mut(define) {
            *used = true;
        }
        if let Some((_, span)) = declaration.descriptors {
            return fail(
                error!(InvalidModifier, span, "a constant is not an array of descriptors")
                    .help("for an array of values, write the type as `[T; N]`"),
            );
        }
        let ty = match &declaration.ty {
            Some(ty) => Some(self.resolve_type(ty)?),
            None => None,
        };
        let mut constant = self.constant(value, ty)?;
        if let Some(define) = self.program.defines.get(define) {
            constant = self
                .defined(define.value, constant)
                .map_err(|failure| self.blame_define(failure, item))?;
        }
        for modifier in &declaration.modifiers {
            self.check_repeats(modifier, &declaration.modifiers)?;
            if self.text(modifier.name.symbol) != "constant_id" {
                return Err(self.unknown_modifier(modifier, "`const`", &["constant_id"]));
            }
            let (id, default) =
                (self.modifier_number(modifier)?, self.value_of(constant, self.span(value))?);
            let (name, span, entry) = (
                item.name.symbol,
                item.name.span,
                self.stage.as_ref().map(|stage| stage.entry.position),
            );
            let specialized =
                SpecConstant { id, name, default: ConstId(0), span, doc: item.doc, entry };
            constant = Operand::Value(self.builder.specialize(specialized, default)?);
        }
        // Only a division written where a float is needed is an error.
        Ok(if let Operand::Literal(literal) = constant {
            Operand::Literal(self.exact(literal))
        } else {
            constant
        })
    }

    /// The host's value for a constant, with the type or the kind of literal that `original` has.
    fn defined(&mut self, value: ast::ExprId, original: Operand) -> Outcome<Operand> {
        let Operand::Literal(original) = original else {
            return self.constant(value, original.ty());
        };
        let (given, span) = (self.constant(value, None)?, self.span(value));
        let literal = match given {
            Operand::Value(typed) => self.builder.number(typed).and_then(Literal::from_number),
            Operand::Literal(literal) => Some(literal),
            Operand::Place(_) => None,
        };
        match literal {
            Some(literal)
                if self.shape(literal) == self.shape(original)
                    && self.is_float(literal) == self.is_float(original) =>
            {
                Ok(Operand::Literal(literal))
            }
            Some(literal @ Literal::Int(..)) if matches!(original, Literal::Float(_)) => {
                Ok(Operand::Literal(Literal::Float(self.float_value(literal)?)))
            }
            _ if self.shape(original).is_some() => {
                let ty = self.default_type(original, span)?;
                self.constant(value, Some(ty))
            }
            _ => fail(crate::ir::builder::mismatch(
                self.describe_literal(original),
                &self.describe(&given),
                span,
            )),
        }
    }

    fn blame_define(&self, failure: Failed, item: &Item) -> Failed {
        let Some(mut error) = failure.0 else { return REPORTED };
        let problem = std::mem::replace(
            &mut error.message,
            format!("the define does not suit `{}`", self.text(item.name.symbol)),
        );
        if error.primary.message.is_empty() {
            error.primary.message = problem;
        }
        error.code = Code::InvalidDefine;
        error
            .related(item.name.span, "declared here")
            .note("a define keeps its constant's type, or its kind of literal")
            .into()
    }

    fn signature(&mut self, item: &Item, function: &ast::Function) -> Outcome<Callee> {
        let mut parameters = Vec::with_capacity(function.parameters.len());
        for parameter in &function.parameters {
            let checked = self.resolve_type(&parameter.ty).and_then(|ty| {
                let passing =
                    if parameter.inout { Parameter::Inout(ty) } else { Parameter::Value(ty) };
                Ok(self.builder.check_parameter(passing, parameter.ty.span)?)
            });
            if let Some(parameter) = self.recover(checked) {
                parameters.push(parameter);
            }
        }
        let result = match &function.result {
            Some(written) => {
                let ty = self.resolve_type(written)?;
                self.builder.data_type(ty, "the result of a function", written.span)?
            }
            None => Type::VOID,
        };
        if parameters.len() < function.parameters.len() {
            return Err(REPORTED);
        }
        if let Some(earlier) = self.same_overload(item.name, &parameters) {
            return fail(
                error!(
                    DuplicateName,
                    item.name.span,
                    "`{}` is declared twice",
                    self.text(item.name.symbol)
                )
                .label("declared again here")
                .related(self.overloads[earlier].name.span, "first declared here")
                .note("functions of one name must differ in the types of their parameters"),
            );
        }
        Ok(self.builder.declare_named(
            item.name.symbol,
            FunctionType { parameters, result },
            item.name.span,
        )?)
    }
}
