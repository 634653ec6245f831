//! Variables outside functions, other than blocks.

use super::ast::{CExpr, Declaration, Declarator, Dimension, Word};
use super::layout::Settings;
use super::placement::Subject;
use super::types::dimensions;
use crate::base::code::Code;
use crate::base::intern::Symbol;
use crate::base::source::Span;

use crate::error;
use crate::ir::{self, Flags, Lvalue, Rvalue, Value};
use crate::sema::ast::{ExprId, ExprKind, Name};
use crate::sema::scope::{Meaning, Origin};
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Length, Space, Type};

impl<'a> Checker<'a> {
    pub(super) fn global_declaration(&mut self, declaration: &'a Declaration) -> Outcome<()> {
        let (head, is_const) =
            (self.global_head(declaration), declaration.qualifiers.has(Word::Const));
        let mut head = self.recover(head);
        for declarator in &declaration.declarators {
            let (name, dimensions) =
                (declarator.name, dimensions(&declarator.dimensions, &declaration.ty));
            let meaning = match &mut head {
                &mut Some((settings, Some(base))) if self.is_builtin(name) && !is_const => {
                    let redeclared = self
                        .array_of_dimensions(base, &dimensions)
                        .and_then(|ty| self.redeclare_builtin(name, ty, settings));
                    self.recover(redeclared);
                    continue;
                }
                &mut Some((settings, Some(base))) if is_const => {
                    self.any_constant(declarator, base, &dimensions, settings)
                }
                &mut Some((settings, Some(base))) => {
                    self.global_variable(declarator, base, &dimensions, settings)
                }
                // An offset is that of the first counter, and the others follow it.
                Some((settings, None)) => {
                    let first = *settings;
                    settings.offset = None;
                    self.declare_counter(declarator, &dimensions, first)
                }
                None if self.is_builtin(name) => continue,
                None => Err(REPORTED),
            };
            self.bind_global(name, meaning, if is_const { Origin::Const } else { Origin::Global });
        }
        Ok(())
    }

    #[inline(always)]
    pub(super) fn is_builtin(&self, name: Name) -> bool {
        matches!(self.text(name.symbol).as_bytes(), [b'g', b'l', b'_', ..])
    }

    /// What stands before the names. Atomic counters have no type.
    fn global_head(&mut self, declaration: &Declaration) -> Outcome<(Settings, Option<Type>)> {
        let qualifiers = &declaration.qualifiers;
        let subject = match declaration.declarators.first() {
            _ if qualifiers.has(Word::Const) => Subject::Constant,
            Some(first) if self.is_builtin(first.name) => Subject::Builtin,
            _ => Subject::Variable,
        };
        let mut settings = self.settings(qualifiers, subject, Settings::default())?;
        if self.text(declaration.ty.name.symbol) == "atomic_uint" {
            return Ok((settings, None));
        } else if settings.offset.is_some() {
            return fail(error!(
                InvalidModifier,
                qualifiers.span,
                "`offset` is only for the members of a block, and for atomic counters"
            ));
        }
        let base = self.base_type(&declaration.ty)?;
        if self.is_relaxed(qualifiers, base) {
            settings.qualifiers.flags = settings.qualifiers.flags.with(Flags::RELAXED);
        }
        Ok((settings, Some(base)))
    }

    /// Binds the name even if its declaration had an error.
    pub(super) fn bind_global(&mut self, name: Name, meaning: Outcome<Meaning>, origin: Origin) {
        let meaning = self.recover(meaning).unwrap_or(Meaning::Poisoned);
        let bound =
            self.check_not_a_type(name).and_then(|()| self.bind_unique(name, meaning, origin, 0));
        self.recover(bound);
    }

    /// A constant whose value GLSL leaves to the device, such as `-log(0.0)`, is computed there.
    fn any_constant(
        &mut self,
        declarator: &'a Declarator,
        base: Type,
        dimensions: &[Dimension],
        settings: Settings,
    ) -> Outcome<Meaning> {
        if !self.needs_code(declarator, base) {
            let (listed, errors) = (self.report.list.len(), self.report.errors);
            let constant = self.global_constant(declarator, base, dimensions, settings);
            if let Some(constant) = self.recover(constant) {
                return Ok(constant);
            }
            let new = &self.report.list[listed..];
            if settings.constant_id.is_some()
                || new.is_empty()
                || new.iter().any(|error| error.code != Code::UndefinedArithmetic)
            {
                return Err(REPORTED);
            }
            self.report.list.truncate(listed);
            self.report.errors = errors;
        }
        Ok(match self.global_variable(declarator, base, dimensions, settings)? {
            Meaning::Operand(variable) => {
                Meaning::Operand(super::variable::protected(variable, true))
            }
            other => other,
        })
    }

    /// Whether a constant is made with what only a function can compute: a cooperative matrix, or
    /// another constant that is computed there.
    fn needs_code(&self, declarator: &Declarator, base: Type) -> bool {
        let exprs = &self.exprs[declarator.exprs.start as usize..declarator.exprs.end as usize];
        !exprs.is_empty() && self.builder.module.types.facts(base).has_cooperative
            || exprs.iter().any(|expr| match expr.kind {
                ExprKind::Name(name) if let Some(position) = self.find(name.symbol) => {
                    let named = &self.bindings[position as usize];
                    named.origin == Origin::Const
                        && matches!(named.meaning, Meaning::Operand(Operand::Place(_)))
                }
                _ => false,
            })
    }

    fn global_constant(
        &mut self,
        declarator: &Declarator,
        base: Type,
        dimensions: &[Dimension],
        settings: Settings,
    ) -> Outcome<Meaning> {
        let name = declarator.name;
        let Some(expr) = declarator.value else {
            return fail(error!(
                MissingModifier,
                name.span,
                "the constant `{}` needs a value",
                self.text(name.symbol)
            ));
        };
        let mut value = self.initial_value(expr, base, dimensions)?;
        self.keep_digits(value, expr);
        if let Some(id) = settings.constant_id {
            value = self.specialized(name, id, value)?;
        }
        self.note_constant(name, settings.qualifiers.flags.has(Flags::RELAXED));
        Ok(Meaning::Operand(Operand::Value(value)))
    }

    /// A specialization constant. In the other stages of the program it is just its default.
    pub(super) fn specialized(&mut self, name: Name, id: u32, default: Rvalue) -> Outcome<Rvalue> {
        let (Name { span, .. }, Some(_)) = (name, self.c.entry) else { return Ok(default) };
        match self.c.constant_ids.binary_search(&id) {
            Ok(_) => {
                return fail(error!(
                    DuplicateName,
                    span, "another constant has `constant_id = {id}`"
                ));
            }
            Err(position) => self.c.constant_ids.insert(position, id),
        }
        self.specialization_constant(name, id, default)
    }

    fn global_variable(
        &mut self,
        declarator: &'a Declarator,
        base: Type,
        dimensions: &[Dimension],
        settings: Settings,
    ) -> Outcome<Meaning> {
        let (name, space) = (declarator.name, settings.space.unwrap_or(Space::Private));
        let is_opaque = self.builder.module.types.facts(base).is_opaque;
        if let Some(value) = declarator.value {
            let is_allowed = match space {
                Space::Uniform => !is_opaque && self.handles_of(base).is_empty(),
                Space::Workgroup => {
                    matches!(&self.expr(value).kind, ExprKind::C(CExpr::List(parts)) if parts.is_empty())
                }
                _ => space == Space::Private,
            };
            if !is_allowed {
                let error = error!(
                    InvalidModifier,
                    self.span(value),
                    "this variable cannot have an initial value"
                );
                return fail(error.note(
                    "only a plain global or a uniform can, and a `shared` one can start as `{}`",
                ));
            }
        }
        let place = match space {
            Space::Uniform if is_opaque => return self.resource(name, base, dimensions, settings),
            Space::Uniform => return self.loose_uniform(declarator, base, dimensions, settings),
            Space::Storage | Space::PushConstant | Space::ShaderRecord => {
                return fail(
                    error!(InvalidModifier, name.span, "this variable must stand in a block")
                        .help("write `buffer Name { ... };` around it"),
                );
            }
            Space::Input | Space::Output => {
                self.varying(name.symbol, base, dimensions, name, settings)?
            }
            _ => {
                let ty = match declarator.value {
                    Some(value) => self.initial_type(value, base, dimensions)?,
                    _ => self
                        .array_of_dimensions(base, dimensions)
                        .and_then(|ty| self.implicitly_sized(ty, name))?,
                };
                // `traceRayEXT` names a payload by its location, which means nothing beyond that.
                let mut kept = Settings { space: Some(space), ..Settings::default() };
                // These are coherent anyway, or private.
                kept.qualifiers.flags = settings.qualifiers.flags.without(
                    Flags::COHERENT.with(Flags::VOLATILE).with(Flags::DEVICE).with(Flags::RESTRICT),
                );
                let place = self.add_global(name.symbol, name.span, ty, kept, None)?;
                if let Some(location) = settings.qualifiers.location {
                    self.c.payloads.push((space, location, place));
                }
                if let (Some(_), Space::Workgroup, Value::Global(id)) =
                    (declarator.value, space, place.root)
                {
                    self.builder.module.globals[id.0 as usize].initializer =
                        Some(self.builder.module.constants.zero(ty));
                } else if declarator.value.is_some() {
                    self.c.initializers.push((self.file, declarator, place));
                }
                place
            }
        };
        Ok(Meaning::Operand(Operand::Place(place)))
    }

    /// The type of a global with this initial value, which need not be a constant and is checked later.
    fn initial_type(
        &mut self,
        value: ExprId,
        base: Type,
        dimensions: &[Dimension],
    ) -> Outcome<Type> {
        let ([outer, inner @ ..], true) =
            (dimensions, dimensions.iter().any(|it| it.length.is_none()))
        else {
            return self.array_of_dimensions(base, dimensions);
        };
        let (count, first) = match &self.expr(value).kind {
            ExprKind::C(CExpr::List(parts)) if let [first, ..] = **parts => {
                (parts.len() as u32, first)
            }
            ExprKind::C(CExpr::Construct(_, parts)) if let [first, ..] = &parts[..] => {
                (parts.len() as u32, first.value)
            }
            ExprKind::Name(name)
                if inner.is_empty()
                    && let Some(at) = self.find(name.symbol)
                    && let Meaning::Operand(Operand::Place(place)) =
                        self.bindings[at as usize].meaning
                    && let Some(count) = self.builder.module.types.part_count(place.ty) =>
            {
                (count, value)
            }
            _ => return Ok(self.initial_value(value, base, dimensions)?.ty),
        };
        let element = self.initial_type(first, base, inner)?;
        let count = match outer.length {
            Some(length) => self.known_size(length)?,
            None => count,
        };
        Ok(self.builder.array_type(element, count, outer.span)?)
    }

    pub(super) fn add_global(
        &mut self,
        name: Symbol,
        span: Span,
        ty: Type,
        settings: Settings,
        count: Option<Length>,
    ) -> Outcome<Lvalue> {
        let mut declaration = ir::Declaration::new(settings.space.unwrap_or(Space::Private), ty);
        declaration.qualifiers = settings.qualifiers;
        (declaration.layout, declaration.row_major) =
            (settings.layout, settings.row_major == Some(true));
        match declaration.space {
            Space::Input | Space::Output => declaration.entry = self.c.entry.map(|entry| entry.0),
            // OpenGL finds uniforms by location, but SPIR-V for it still needs bindings.
            Space::Uniform => declaration.qualifiers.location = None,
            _ => {}
        }
        Ok(self.builder.global_array(name, &declaration, count, span)?)
    }

    /// `outer.inner`
    pub(super) fn joined(&mut self, outer: Symbol, inner: Symbol) -> Symbol {
        let text = format!("{}.{}", self.text(outer), self.text(inner));
        self.builder.module.names.intern(&text)
    }
}
