//! Variables outside functions, other than blocks.

use super::ast::{CExpr, Declaration, Declarator, Dimension, External, Word};
use super::layout::Settings;
use super::types::dimensions;
use crate::base::code::Code;
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{self, Flags, Lvalue, Value};
use crate::sema::ast::{ExprKind, Name};
use crate::sema::scope::{Meaning, Origin};
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Length, Space, Type, TypeKind};

impl<'a> Checker<'a> {
    pub(super) fn global_declaration(&mut self, declaration: &'a Declaration) -> Outcome<()> {
        let head =
            self.settings(&declaration.qualifiers, Settings::default()).and_then(|mut settings| {
                let (base, qualifiers) =
                    (self.base_type(&declaration.ty)?, &declaration.qualifiers);
                let misplaced = match settings {
                    Settings { constant_id: Some(_), .. } if !qualifiers.has(Word::Const) => {
                        "`constant_id` is only for a constant"
                    }
                    Settings { offset: Some(_), .. } | Settings { align: Some(_), .. } => {
                        "`offset` and `align` are only for the members of a block"
                    }
                    Settings { reference: Some(_), .. } => "only a block can be a buffer reference",
                    _ => "",
                };
                if !misplaced.is_empty() {
                    return fail(error!(InvalidModifier, qualifiers.span, "{misplaced}"));
                }
                if self.is_relaxed(qualifiers, base) {
                    settings.qualifiers.flags = settings.qualifiers.flags.with(Flags::RELAXED);
                }
                Ok((settings, base))
            });
        let (head, is_const) = (self.recover(head), declaration.qualifiers.has(Word::Const));
        for declarator in &declaration.declarators {
            let Some(lengths) = self.final_dimensions(declaration, declarator) else { continue };
            let (name, dimensions) = (declarator.name, dimensions(lengths, &declaration.ty));
            let meaning = match head {
                Some((settings, base))
                    if self.text(name.symbol).starts_with("gl_") && !is_const =>
                {
                    let redeclared = self
                        .array_of_dimensions(base, &dimensions)
                        .and_then(|ty| self.redeclare_builtin(name, ty, settings));
                    self.recover(redeclared);
                    continue;
                }
                Some((settings, base)) if is_const => {
                    self.any_constant(declarator, base, &dimensions, settings)
                }
                Some((settings, base)) => {
                    self.global_variable(declarator, base, &dimensions, settings)
                }
                None if self.text(name.symbol).starts_with("gl_") => continue,
                None => Err(REPORTED),
            };
            self.bind_global(name, meaning, if is_const { Origin::Const } else { Origin::Global });
        }
        Ok(())
    }

    /// Binds the name even if its declaration had an error.
    pub(super) fn bind_global(&mut self, name: Name, meaning: Outcome<Meaning>, origin: Origin) {
        let meaning = self.recover(meaning).unwrap_or(Meaning::Poisoned);
        let bound =
            self.check_not_a_type(name).and_then(|()| self.bind_unique(name, meaning, origin, 0));
        self.recover(bound);
    }

    /// The brackets of a variable. One with `[]` takes those of a later declaration that gives it a
    /// length, and that one then has nothing to declare.
    fn final_dimensions(
        &mut self,
        declaration: &Declaration,
        declarator: &'a Declarator,
    ) -> Option<&'a [Dimension]> {
        let (own, name) = (&declarator.dimensions[..], declarator.name);
        if own.is_empty() || declarator.value.is_some() || self.text(name.symbol).starts_with("gl_")
        {
            return Some(own);
        }
        if own[0].length.is_some() {
            return (self.c.resized.binary_search(&(name.symbol.0, self.file)).is_err())
                .then_some(own);
        }
        let (Some((position, index)), Some(unit)) = (self.indexing(name).sized_by, self.c.unit)
        else {
            return Some(own);
        };
        let key = (name.symbol.0, position);
        match (&unit.externals[position], self.c.resized.binary_search(&key)) {
            (External::Declaration(later), Err(at))
                if position > self.file
                    && later.ty.name.symbol == declaration.ty.name.symbol
                    && later.qualifiers.words == declaration.qualifiers.words =>
            {
                self.c.resized.insert(at, key);
                Some(&later.declarators[index].dimensions)
            }
            _ => Some(own),
        }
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
                Meaning::Operand(super::statement::protected(variable, true))
            }
            other => other,
        })
    }

    /// Whether a constant is made with what only a function can compute: an address, a cooperative
    /// matrix, or another such constant.
    fn needs_code(&self, declarator: &Declarator, base: Type) -> bool {
        let types = &self.builder.module.types;
        let exprs = &self.exprs[declarator.exprs.start as usize..declarator.exprs.end as usize];
        let binding =
            |position: Option<u32>| position.map(|position| &self.bindings[position as usize]);
        !exprs.is_empty() && types.facts(base).has_cooperative
            || exprs.iter().any(|expr| match expr.kind {
                ExprKind::Call(name, _)
                    if let Some(item) = binding(self.find_item(name.symbol))
                        && let Meaning::Type(ty) = item.meaning =>
                {
                    matches!(types.kind(ty), TypeKind::Address(_))
                }
                ExprKind::Name(name) if let Some(named) = binding(self.find(name.symbol)) => {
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
        let Some(value) = declarator.value else {
            return fail(error!(
                MissingModifier,
                name.span,
                "the constant `{}` needs a value",
                self.text(name.symbol)
            ));
        };
        let mut value = self.initial_value(value, base, dimensions)?;
        if let (Some(id), Some(_)) = (settings.constant_id, self.c.entry) {
            let constant = ir::SpecConstant {
                id,
                name: name.symbol,
                default: ir::ConstId(0),
                span: name.span,
                doc: None,
                entry: None,
            };
            if let Value::Const(id) = value.value
                && let Some(default) = ir::eval::default(&mut self.builder.module, id)
            {
                value.value = Value::Const(default);
            }
            value = self.builder.specialize(constant, value)?;
        }
        self.note_constant(name, settings.qualifiers.flags.has(Flags::RELAXED));
        Ok(Meaning::Operand(Operand::Value(value)))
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
        match (declarator.value, space) {
 (None, _) | (_, Space::Private) => {}
 (_, Space::Uniform) if !is_opaque && self.handles_of(base).is_empty() => {}
 (Some(value), Space::Workgroup) if matches!(&self.expr(value).kind, ExprKind::C(CExpr::List(parts)) if parts.is_empty()) => {}
 (Some(value), _) => return fail(error!(InvalidModifier, self.span(value), "this variable cannot have an initial value").note("only a plain global variable or a uniform can, and a `shared` one can start as `{}`")),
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
                let ty = self.interface_type(base, dimensions, name, settings)?;
                self.add_global(name.symbol, name.span, ty, settings, None)?
            }
            _ => {
                let ty = match declarator.value {
                    Some(value)
                        if dimensions.iter().any(|dimension| dimension.length.is_none()) =>
                    {
                        self.initial_value(value, base, dimensions)?.ty
                    }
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
                (kept.qualifiers.binding, kept.qualifiers.location) = (
                    settings.qualifiers.binding,
                    settings
                        .qualifiers
                        .location
                        .filter(|_| matches!(space, Space::Private | Space::Workgroup)),
                );
                let place = self.add_global(name.symbol, name.span, ty, kept, None)?;
                self.c
                    .payloads
                    .extend(settings.qualifiers.location.map(|location| (space, location, place)));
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

    /// Whether an input or output has an element for each vertex or primitive.
    pub(super) fn is_per_vertex(&self, settings: Settings) -> bool {
        let flags = settings.qualifiers.flags;
        match (self.unit_stage(), settings.space) {
            (Stage::TessControl, _)
            | (Stage::TessEvaluation | Stage::Geometry, Some(Space::Input)) => {
                !flags.has(Flags::PATCH)
            }
            (Stage::Mesh, Some(Space::Output)) => true,
            _ => flags.has(Flags::PER_VERTEX),
        }
    }

    /// The stage decides how many vertices there are, whatever length is written for them.
    pub(super) fn interface_type(
        &mut self,
        base: Type,
        dimensions: &[Dimension],
        name: Name,
        settings: Settings,
    ) -> Outcome<Type> {
        if let ([vertices, inner @ ..], true) = (dimensions, self.is_per_vertex(settings)) {
            let element = self.array_of_dimensions(base, inner)?;
            return Ok(self.builder.unsized_array_type(element, vertices.span)?);
        }
        let ty = self.array_of_dimensions(base, dimensions)?;
        self.implicitly_sized(ty, name)
    }

    /// `outer.inner`
    pub(super) fn joined(&mut self, outer: Symbol, inner: Symbol) -> Symbol {
        let text = format!("{}.{}", self.text(outer), self.text(inner));
        self.builder.module.names.intern(&text)
    }

    /// Declaring a built-in variable again can give it a length or make it invariant.
    pub(super) fn redeclare_builtin(
        &mut self,
        name: Name,
        ty: Type,
        settings: Settings,
    ) -> Outcome<()> {
        if self.c.entry.is_none() {
            return Ok(());
        }
        let Some(variable) = self.variable_named(self.text(name.symbol)) else {
            return fail(
                error!(ReservedName, name.span, "names that start with `gl_` are reserved")
                    .label("no built-in variable has this name"),
            );
        };
        let own = variable.ty(&mut self.builder.module.types);
        let types = &self.builder.module.types;
        let element = |ty| types.as_array(ty).map(|array| array.element);
        if own != ty
            && !variable.is_per_vertex()
            && (element(own).is_none() || element(own) != element(ty))
        {
            return fail(ir::builder::mismatch(
                &self.builder.quote(own),
                &self.builder.quote(ty),
                name.span,
            ));
        }
        if types.as_array(own).is_some_and(|array| array.length == Length::Runtime)
            && !variable.is_per_vertex()
        {
            self.declared_lengths.extend(types.part_count(ty).map(|length| (name.symbol, length)));
        }
        let given = settings.qualifiers;
        let says_more = given.flags.has(Flags::INVARIANT)
            || given.xfb_offset.is_some()
            || given.stream.is_some();
        if says_more
            && settings.space == Some(Space::Output)
            && variable.output_stages().contains(self.unit_stage())
            && let Operand::Place(Lvalue { root: Value::Global(id), .. }) = self.name(name)?
        {
            let global = &mut self.builder.module.globals[id.0 as usize];
            let own = &mut global.qualifiers;
            (own.stream, own.xfb_buffer, own.xfb_offset) =
                (given.stream, given.xfb_buffer, given.xfb_offset);
            own.flags = own.flags.with(if given.flags.has(Flags::INVARIANT) {
                Flags::INVARIANT
            } else {
                Flags::NONE
            });
            // What is captured is an output even if nothing writes it.
            global.entry = given.xfb_offset.and(self.c.entry).map(|entry| entry.0.position);
        }
        Ok(())
    }

    pub(super) fn make_invariant(&mut self, name: Name) -> Outcome<()> {
        if let Operand::Place(Lvalue { root: Value::Global(id), space: Space::Output, .. }) =
            self.name(name)?
        {
            let flags = &mut self.builder.module.globals[id.0 as usize].qualifiers.flags;
            *flags = flags.with(Flags::INVARIANT);
        }
        Ok(())
    }
}
