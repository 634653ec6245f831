//! Variables outside functions, other than blocks.

use super::Special;
use super::ast::{Declaration, Declarator, Dimension, Word};
use super::layout::Settings;
use super::types::{Indexing, dimensions};
use crate::base::intern::Symbol;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{self, Descriptors, Flags, Lvalue, Value};
use crate::sema::ast::Name;
use crate::sema::scope::{Meaning, Origin};
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Length, Member, Space, Type};

impl<'a> Checker<'a> {
    pub(super) fn global_declaration(&mut self, declaration: &'a Declaration) -> Outcome<()> {
        let head = self
            .settings(&declaration.qualifiers, Settings::default())
            .and_then(|settings| Ok((settings, self.base_type(&declaration.ty)?)));
        let (head, is_const) = (self.recover(head), declaration.qualifiers.has(Word::Const));
        for declarator in &declaration.declarators {
            let (name, dimensions) =
                (declarator.name, dimensions(&declarator.dimensions, &declaration.ty));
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
                    self.global_constant(declarator, base, &dimensions, settings)
                }
                Some((settings, base)) => {
                    self.global_variable(declarator, base, &dimensions, settings)
                }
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
            value = self.builder.specialize(constant, value)?;
        }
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
        if let (Some(value), false) = (declarator.value, space == Space::Private) {
            return fail(
                error!(
                    InvalidModifier,
                    self.span(value),
                    "this variable cannot have an initial value"
                )
                .note(if space == Space::Uniform {
                    "a uniform lives in a buffer, which only the host can fill"
                } else {
                    "only a plain global variable can"
                }),
            );
        }
        let place = match space {
            Space::Uniform if self.builder.module.types.facts(base).is_opaque => {
                let descriptors = self.descriptors(name, dimensions)?;
                self.add_global(name.symbol, name.span, base, settings, descriptors)?
            }
            Space::Uniform => return self.loose_uniform(name, base, dimensions, settings),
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
                let place = self.add_global(
                    name.symbol,
                    name.span,
                    ty,
                    Settings { space: Some(space), ..Settings::default() },
                    None,
                )?;
                self.c
                    .payloads
                    .extend(settings.qualifiers.location.map(|location| (space, location, place)));
                if declarator.value.is_some() {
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
        descriptors: Option<Descriptors>,
    ) -> Outcome<Lvalue> {
        let mut declaration = ir::Declaration::new(settings.space.unwrap_or(Space::Private), ty);
        (declaration.qualifiers, declaration.descriptors) = (settings.qualifiers, descriptors);
        (declaration.layout, declaration.row_major) =
            (settings.layout, settings.row_major == Some(true));
        match declaration.space {
            Space::Input | Space::Output => declaration.entry = self.c.entry.map(|entry| entry.0),
            // OpenGL finds uniforms by location, but SPIR-V for it still needs bindings.
            Space::Uniform => declaration.qualifiers.location = None,
            _ => {}
        }
        Ok(self.builder.global_named(name, &declaration, span)?)
    }

    /// How many descriptors a resource with these brackets has.
    pub(super) fn descriptors(
        &mut self,
        name: Name,
        dimensions: &[Dimension],
    ) -> Outcome<Option<Descriptors>> {
        Ok(Some(match *dimensions {
            [] => return Ok(None),
            [Dimension { length: Some(length), .. }] => {
                Descriptors::Fixed(self.known_size(length)?)
            }
            [_] => match self.indexing(name) {
                Indexing { is_computed: false, length } => Descriptors::Fixed(length.max(1)),
                _ => Descriptors::Unbounded,
            },
            [_, second, ..] => {
                return fail(error!(
                    InvalidType,
                    second.span, "an array of descriptors has only one dimension"
                ));
            }
        }))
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

    /// A uniform outside a block. Its data joins the block that gathers all such, and each sampler
    /// in it becomes a resource of its own.
    fn loose_uniform(
        &mut self,
        name: Name,
        base: Type,
        dimensions: &[Dimension],
        settings: Settings,
    ) -> Outcome<Meaning> {
        let ty = self
            .array_of_dimensions(base, dimensions)
            .and_then(|ty| self.implicitly_sized(ty, name))?;
        self.builder.data_type(ty, "a uniform", name.span)?;
        let (mut parts, count) =
            (Vec::new(), self.builder.module.types.as_array(ty).map(|array| array.length));
        for Member { name: field, ty: handle, span, .. } in self.handles_of(base).to_vec() {
            let own = self.builder.module.types.as_array(handle);
            let descriptors = match (count, own.map(|array| array.length), dimensions.len()) {
                (None, None, _) => None,
                (Some(Length::Fixed(count)), None, 1) | (None, Some(Length::Fixed(count)), _) => {
                    Some(Descriptors::Fixed(count))
                }
                _ => {
                    return fail(error!(
                        InvalidType,
                        span, "an array of descriptors has only one dimension"
                    ));
                }
            };
            let field = field.unwrap_or(name.symbol);
            let (whole, handle) =
                (self.joined(name.symbol, field), own.map_or(handle, |array| array.element));
            parts.push((
                field,
                self.add_global(
                    whole,
                    span,
                    handle,
                    Settings { space: settings.space, ..Settings::default() },
                    descriptors,
                )?,
            ));
        }
        let has_data = self
            .builder
            .module
            .types
            .as_struct(base)
            .is_none_or(|definition| definition.members[0].name.is_some());
        let data = has_data.then(|| {
            self.c.loose.push(Member::new(Some(name.symbol), ty, name.span));
            self.add_special(Special::Loose(self.c.loose.len() as u32 - 1))
        });
        Ok(Meaning::Special(match data {
            Some(data) if parts.is_empty() => data,
            _ => self.add_special(Special::Group(parts, data)),
        }))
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
        if types.as_array(own).is_some_and(|array| array.length == Length::Runtime)
            && !variable.is_per_vertex()
        {
            self.declared_lengths.extend(types.part_count(ty).map(|length| (name.symbol, length)));
        }
        if settings.qualifiers.flags.has(Flags::INVARIANT) && settings.space == Some(Space::Output)
        {
            self.make_invariant(name)?;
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
