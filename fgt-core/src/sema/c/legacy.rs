//! What only OpenGL's GLSL has: the old texture functions, `gl_FragColor`, and atomic counters.

use super::Special;
use super::ast::{Declarator, Dimension};
use super::layout::Settings;
use crate::base::mapped::Mapped;
use crate::base::sort::sort_by_key;
use crate::base::source::Span;
use crate::builtin::Builtin;
use crate::error;
use crate::ir::{self, Flags, Lvalue, Operator, Rvalue};
use crate::sema::ast::{Argument, Name};
use crate::sema::scope::Meaning;
use crate::sema::{Checker, Operand, Outcome, REPORTED, fail};
use crate::types::{Member, Number, Space, Struct, Type};

/// More than any device has, which keeps the searches here short.
const MOST_COUNTER_BUFFERS: u32 = 64;

/// The atomic counters at one binding, which become a storage buffer.
#[derive(Default)]
pub struct Counters {
    /// Each with its position in `State::specials`.
    members: Vec<(Member, u32)>,
    /// The offset of the next that has none.
    next: u32,
}

/// Before version 130, a sampling function had the shape of its texture in its name.
pub fn modern_name(name: &str) -> &str {
    let shape = |rest: &str| {
        let shapes = ["1DArray", "2DArray", "2DRect", "1D", "2D", "3D", "Cube"];
        shapes.iter().find_map(|shape| rest.strip_prefix(shape).map(str::len))
    };
    let stem = name.strip_prefix("texture").or(name.strip_prefix("shadow"));
    let Some(length) = stem.and_then(shape) else {
        return if name == "memoryBarrierAtomicCounter" { "memoryBarrierBuffer" } else { name };
    };
    match name[name.len() - length..].trim_end_matches("EXT").trim_end_matches("ARB") {
        "" => "texture",
        "Lod" => "textureLod",
        "Grad" => "textureGrad",
        "Proj" => "textureProj",
        "ProjLod" => "textureProjLod",
        "ProjGrad" => "textureProjGrad",
        _ => name,
    }
}

impl<'a> Checker<'a> {
    /// A call of a name that has no row in the table. `None` if it is none of these either.
    pub(super) fn legacy_call(
        &mut self,
        name: Name,
        written: &'a [Argument],
        span: Span,
    ) -> Option<Outcome<Option<Operand>>> {
        let text = self.text(name.symbol);
        if let Some(operation) = text.strip_prefix("atomicCounter") {
            let (function, count) = match operation.trim_end_matches("ARB") {
                "" => ("", 1),
                "Increment" => ("++", 1),
                "Decrement" => ("--", 1),
                "Subtract" => ("-", 2),
                "Add" => ("atomic_add", 2),
                "Min" => ("atomic_min", 2),
                "Max" => ("atomic_max", 2),
                "And" => ("atomic_and", 2),
                "Or" => ("atomic_or", 2),
                "Xor" => ("atomic_xor", 2),
                "Exchange" => ("atomic_exchange", 2),
                "CompSwap" => ("atomic_comp_swap", 3),
                _ => return None,
            };
            if written.len() != count {
                return Some(fail(error!(
                    NoMatchingCall,
                    span,
                    "`{text}` cannot take {} arguments",
                    written.len()
                )));
            }
            return Some(
                self.counter_call(function, written, span).map(|it| Some(Operand::Value(it))),
            );
        }
        let (is_shadow, builtin) =
            (text.starts_with("shadow"), Builtin::find_glsl(modern_name(text))?);
        let result = self
            .arguments(None, written, false)
            .and_then(|arguments| self.c_call_builtin(builtin, &arguments, span));
        Some(match result {
            // A depth texture was read as a luminance.
            Ok(Some(Operand::Value(depth))) if is_shadow => {
                let parts = [depth, depth, depth, self.builder.f32(1.0)];
                let texel = self.builder.construct(Type::VEC4, &parts, span);
                texel.map(|it| Some(Operand::Value(it))).map_err(Into::into)
            }
            other => other,
        })
    }

    /// The output of a fragment shader that declares none.
    pub(super) fn legacy_output(&mut self, name: Name) -> Outcome<Lvalue> {
        match self.c.legacy_output {
            Some((symbol, place)) if symbol == name.symbol => return Ok(place),
            Some(_) => {
                return fail(error!(
                    LocationConflict,
                    name.span, "a shader cannot use both `gl_FragColor` and `gl_FragData`"
                ));
            }
            None => {}
        }
        let ty = match (self.text(name.symbol) == "gl_FragData", self.indexing(name)) {
            (true, indexing) => self.builder.array_type(
                Type::VEC4,
                if indexing.is_computed { 8 } else { indexing.length.max(1) },
                name.span,
            )?,
            _ => Type::VEC4,
        };
        let mut settings = Settings { space: Some(Space::Output), ..Settings::default() };
        settings.qualifiers.location = Some(0);
        let place = self.add_global(name.symbol, name.span, ty, settings, None)?;
        self.c.legacy_output = Some((name.symbol, place));
        Ok(place)
    }

    /// `gl_FragCoord` under `pixel_center_integer`, which Vulkan lacks.
    pub(in crate::sema) fn centred(&mut self, builtin: Lvalue, name: Name) -> Outcome<Operand> {
        if !self.c.has_integer_centres || self.text(name.symbol) != "gl_FragCoord" {
            return Ok(Operand::Place(builtin));
        }
        let parts = [0.5, 0.5, 0.0, 0.0].map(|part| self.builder.f32(part));
        let half = self.builder.construct(Type::VEC4, &parts, name.span)?;
        let position = self.builder.load(builtin, name.span)?;
        Ok(Operand::Value(self.builder.binary(Operator::Subtract, position, half, name.span)?))
    }

    /// The counters at the binding that `settings` give, with the next at any offset that they give.
    pub(super) fn counters(&mut self, settings: Settings, span: Span) -> Outcome<&mut Counters> {
        let binding = settings.qualifiers.binding.unwrap_or(0);
        if settings.space != Some(Space::Uniform) || settings.qualifiers.set != 0 {
            return fail(error!(
                InvalidModifier,
                span, "an `atomic_uint` is a `uniform` with no set"
            ));
        } else if binding >= MOST_COUNTER_BUFFERS {
            return fail(error!(
                LimitExceeded,
                span, "no device has an atomic counter buffer {binding}"
            ));
        }
        let all = &mut self.c.counters;
        all.resize_with(all.len().max(binding as usize + 1), Counters::default);
        let counters = &mut all[binding as usize];
        counters.next = settings.offset.unwrap_or(counters.next);
        Ok(counters)
    }

    pub(super) fn declare_counter(
        &mut self,
        declarator: &Declarator,
        dimensions: &[Dimension],
        settings: Settings,
    ) -> Outcome<Meaning> {
        let name = declarator.name;
        if declarator.value.is_some() {
            return fail(error!(
                InvalidModifier,
                name.span, "an atomic counter cannot have an initial value"
            ));
        }
        let ty = self.array_of_dimensions(Type::U32, dimensions)?;
        let ty = self.implicitly_sized(ty, name)?;
        let size = 4 * self.builder.module.types.facts(ty).scalars as u32;
        let (special, counters) =
            (self.add_special(Special::Counter(None)), self.counters(settings, name.span)?);
        let member =
            Member { offset: Some(counters.next), ..Member::new(Some(name.symbol), ty, name.span) };
        counters.next = counters.next.saturating_add(size);
        counters.members.push((member, special));
        Ok(Meaning::Special(special))
    }

    /// Declares a buffer for each binding that has counters.
    pub(super) fn gather_counters(&mut self) -> Outcome<()> {
        for (binding, mut counters) in std::mem::take(&mut self.c.counters).into_iter().enumerate()
        {
            sort_by_key(&mut counters.members, |member| member.0.offset.unwrap_or(0));
            let members = counters.members.mapped(|member| member.0.clone());
            let specials = counters.members.mapped(|member| member.1);
            let Some(span) = members.first().map(|first| first.span) else { continue };
            // OpenGL numbers counters apart from all else, so this is no view of the same resource.
            let rival = self.builder.module.globals.iter().find(|other| {
                (other.qualifiers.set, other.qualifiers.binding) == (0, Some(binding as u32))
                    && (other.space == Space::Storage || !self.c.is_for_opengl)
            });
            if let Some(rival) = rival {
                let error = error!(BindingConflict, span, "two resources have binding {binding}")
                    .label("atomic counters become a storage buffer")
                    .related(rival.span, "the other");
                return fail(error.help("give the counters a binding that nothing else has"));
            }
            let name = self.builder.module.names.intern(&format!("AtomicCounters{binding}"));
            let ty = self.builder.add_struct(Struct::new(Some(name), members, span))?;
            let declaration = ir::Declaration::new(Space::Storage, ty).binding(0, binding as u32);
            let name = format!("atomic_counters_{binding}");
            let block = self.builder.global(&name, declaration.flags(Flags::COHERENT), span)?;
            for (position, special) in specials.into_iter().enumerate() {
                self.c.specials[special as usize] =
                    Special::Counter(Some((block, position as u32)));
            }
        }
        Ok(())
    }

    /// `function` is an atomic function as `.fgt` calls it, an operator, or empty to read the counter.
    fn counter_call(
        &mut self,
        function: &str,
        written: &[Argument],
        span: Span,
    ) -> Outcome<Rvalue> {
        let root = self.root_name(written[0].value).and_then(|name| self.special_named(name));
        let is_counter = matches!(root, Some(Special::Counter(_)));
        let counter = match self.operand(written[0].value)? {
            Operand::Place(mut place) if is_counter && place.ty == Type::U32 => {
                place.writable = true;
                place
            }
            _ => {
                return fail(error!(
                    InvalidArgument,
                    self.span(written[0].value),
                    "this must be an `atomic_uint`"
                ));
            }
        };
        let (mut arguments, one) = (vec![ir::Argument::Place(counter)], self.builder.u32(1));
        for argument in &written[1..] {
            arguments.push(ir::Argument::Value(self.typed(argument.value, Type::U32)?));
        }
        let amount = match (function, &arguments[..]) {
            ("", _) => return Ok(self.builder.load(counter, span)?),
            ("++", _) => one,
            ("--", _) => self.builder.filled(Type::U32, Number::Int(-1)),
            ("-", &[_, ir::Argument::Value(amount)]) => self.builder.negate(amount, span)?,
            _ => return self.builder.builtin(function, &arguments, span)?.ok_or(REPORTED),
        };
        let arguments = [arguments[0], ir::Argument::Value(amount)];
        let before = self.builder.builtin("atomic_add", &arguments, span)?.ok_or(REPORTED)?;
        // Only a decrement gives the value that it leaves.
        Ok(if function == "--" {
            self.builder.binary(Operator::Subtract, before, one, span)?
        } else {
            before
        })
    }
}
