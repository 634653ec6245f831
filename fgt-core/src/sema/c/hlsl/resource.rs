//! Variables outside functions: resources, shared memory, and the bindings of all that has one.

use super::ast::{Declaration, Declarator, Prefix, Register, word};
use super::handle::{FIRST_DECLARED, Heap};

use super::types::Class;
use super::{Object, Term, unsupported};
use crate::base::source::Span;
use crate::builtin::Variable;
use crate::config::HlslLayout;
use crate::error;
use crate::ir::{self, Descriptors, Flags, Lvalue, Value};
use crate::sema::ast::{ExprKind, Name};
use crate::sema::c::numbers::Sets;
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Format, Layout, Length, Scalar, Space, Type, TypeKind};

/// What takes a binding, in the order in which those that name none get one.
pub struct Resource {
    /// The block of the loose uniforms has none until all are known.
    pub place: Option<Lvalue>,
    counter: Option<Lvalue>,
    counter_binding: Option<u32>,
    /// The heap that it is a view of.
    heap: Option<Heap>,
}

/// What says where a resource is bound, besides its attributes.
#[derive(Clone, Copy)]
pub enum Slot {
    /// With how many resources of the same declaration come before it.
    Declared(Option<Register>, u32),
    Heap(Heap),
}

/// The format that DXC gives a storage image of this element type.
fn format_of(element: Type) -> Option<Format> {
    let (scalar, channels) =
        (element.scalar()?, ["r", "rg", "", "rgba"][element.rows() as usize - 1]);
    let kind = if scalar.is_float() {
        "f"
    } else if scalar.is_signed() {
        "i"
    } else {
        "ui"
    };
    Format::from_name(&format!("{channels}{}{kind}", scalar.bits()))
}

impl<'a> Checker<'a> {
    pub(super) fn add_object(&mut self, object: Object) -> Term {
        self.hlsl.objects.push(object);
        Term::Object(self.hlsl.objects.len() as u32 - 1, None)
    }

    pub(super) fn find_task_payloads(&mut self) {
        let Some(dispatch) = self.builder.module.names.find("DispatchMesh") else { return };
        for expr in self.exprs {
            if let ExprKind::Call(name, arguments) = &expr.kind
                && let (true, [_, _, _, payload]) = (name.symbol == dispatch, &arguments[..])
                && let ExprKind::Name(payload) = self.expr(payload.value).kind
            {
                self.hlsl.task_payloads.push(payload.symbol);
            }
        }
    }

    pub(super) fn outer_variable(
        &mut self,
        declaration: &'a Declaration,
        declarator: &'a Declarator,
        base: Type,
    ) -> Outcome<Term> {
        let (prefix, name) = (&declaration.prefix, declarator.name);
        if let Some(id) = self.attribute_number(prefix, "vk::constant_id", 0)? {
            let default = self.constant_initial(declarator, base)?.ok_or_else(|| {
                error!(
                    NotConstant,
                    name.span, "a specialization constant needs a constant as its default"
                )
            })?;
            return self.specialization_constant(name, id, default).map(Term::Value);
        }
        if let Some(number) = self.attribute_number(prefix, "vk::ext_builtin_input", 0)? {
            let stage = self.program.hlsl.as_ref().and_then(|unit| unit.stage);
            let suits = |variable: &Variable| {
                variable.spirv(crate::Stage::Fragment, false) as u32 == number
                    && stage.is_none_or(|stage| variable.input_stages().contains(stage))
            };
            let variable = Variable::all()
                .find(suits)
                .ok_or_else(|| unsupported(&format!("the built-in input {number}"), name.span))?;
            return Ok(Term::Place(self.builder.builtin_global(
                variable,
                Space::Input,
                0,
                name.span,
            )));
        }
        let class = self.class_of(base);
        if prefix.has(word::STATIC) && !prefix.has(word::SHARED) {
            return if class.is_some() {
                self.object_variable(prefix, declarator, base)
            } else {
                self.static_global(prefix, declarator, base)
            };
        }
        let mut slot = Slot::Declared(declarator.register, 0);
        let space = match class {
            _ if self.attribute(prefix, "vk::push_constant").is_some() => Space::PushConstant,
            _ if self.attribute(prefix, "vk::shader_record_ext").is_some() => Space::ShaderRecord,
            _ if self.holds_resources(base) => {
                let ty = self.array_of_dimensions(base, &declarator.dimensions)?;
                if class.is_some() {
                    return self.resource_variable([prefix; 2], name, slot, ty);
                }
                return self.struct_of_resources([prefix; 2], name, &mut slot, ty).map(Term::Value);
            }
            _ if prefix.has(word::SHARED) && self.hlsl.task_payloads.contains(&name.symbol) => {
                Space::TaskPayload
            }
            _ if prefix.has(word::SHARED) => Space::Workgroup,
            _ => {
                let (mut member, ty) = self.uniform_member(declaration, declarator)?;
                member.follows_empty = std::mem::take(&mut self.hlsl.loose_follows_empty);
                if self.is_empty_struct(ty) {
                    self.hlsl.loose_follows_empty = true;
                    return Ok(Term::Value(self.builder.zero(ty, name.span)?));
                }
                if self.hlsl.loose.is_empty() {
                    self.hlsl.resources.push(Resource {
                        place: None,
                        counter: None,
                        counter_binding: None,
                        heap: None,
                    });
                }
                let term =
                    self.uniform_term(Term::Loose(self.hlsl.loose.len() as u32), &member, ty);
                self.hlsl.loose.push(member);
                return Ok(term);
            }
        };
        if let Some(value) = declarator.value {
            let warning =
                error!(InvalidModifier, self.span(value), "this initial value is ignored");
            self.report
                .add(warning.note("only a local or `static` variable can have one").warning());
        }
        let ty =
            self.array_of_dimensions(class.map_or(base, |class| class.1), &declarator.dimensions)?;
        self.check_contents(ty, prefix, space.is_laid_out(), name.span)?;
        let declaration = self.laid_out(space, ty, prefix);
        Ok(Term::Place(self.builder.global_named(name.symbol, &declaration, name.span)?))
    }

    /// Whether a `ty` that is declared with this prefix holds a grid that is column-major.
    pub(super) fn holds_column_grid(&self, ty: Type, prefix: &Prefix) -> bool {
        self.description(self.innermost(ty)).is_some_and(|described| {
            described.has_column_grid
                || described.grid.is_some_and(|grid| !grid.is_line())
                    && !prefix.has(word::ROW_MAJOR)
        })
    }

    /// Checks that memory outside the invocation can hold a `ty`.
    pub(super) fn check_contents(
        &self,
        ty: Type,
        prefix: &Prefix,
        is_laid_out: bool,
        span: Span,
    ) -> Outcome<()> {
        if self.holds_resources(ty) {
            return fail(error!(
                InvalidType,
                span,
                "{} holds a resource, so it cannot be in shared memory or a buffer",
                self.builder.quote(ty)
            ));
        }
        if is_laid_out && self.holds_column_grid(ty, prefix) {
            return fail(
                unsupported("a column-major matrix of integers or of `bool` in a buffer", span)
                    .help("declare it `row_major`, as DXC also asks"),
            );
        }
        Ok(())
    }

    pub(super) fn laid_out(&self, space: Space, ty: Type, prefix: &Prefix) -> ir::Declaration {
        let mut declaration = ir::Declaration::new(space, ty);
        declaration.row_major = self.innermost(ty).is_matrix() && !prefix.has(word::ROW_MAJOR);
        declaration.layout = match self.hlsl.options.hlsl_layout {
            HlslLayout::Scalar => Some(Layout::Scalar),
            HlslLayout::DirectX if space != Space::Uniform => Some(Layout::Scalar),
            _ => None,
        };
        declaration
    }

    /// The order of its matrices is that of `order`, which is another prefix for a field.
    pub(super) fn resource_variable(
        &mut self,
        [prefix, order]: [&'a Prefix; 2],
        name: Name,
        slot: Slot,
        ty: Type,
    ) -> Outcome<Term> {
        let span = name.span;
        let (class, element) = self.class_of(ty).ok_or(REPORTED)?;
        self.check_contents(element, order, true, span)?;
        let types = &mut self.builder.module.types;
        let (space, contents, is_read_only) = match class {
            Class::Texture(image) => (Space::Uniform, types.opaque(TypeKind::Image(image)), false),
            Class::Sampler { comparison } => {
                (Space::Uniform, types.opaque(TypeKind::Sampler { comparison }), false)
            }
            Class::Scene => (Space::Uniform, types.opaque(TypeKind::AccelerationStructure), false),
            Class::Constants => (Space::Uniform, element, false),
            Class::TextureBuffer => (Space::Storage, element, true),
            Class::Structured { is_writable, .. } => {
                (Space::Storage, self.builder.unsized_array_type(element, span)?, !is_writable)
            }
            Class::Bytes { is_writable } => {
                (Space::Storage, self.builder.unsized_array_type(Type::U32, span)?, !is_writable)
            }
            Class::Query(_) | Class::Stream(_) => {
                return fail(error!(
                    InvalidType,
                    span,
                    "a uniform cannot have the type {}",
                    self.builder.quote(ty)
                ));
            }
        };
        let mut declaration = self.laid_out(space, contents, order);
        declaration.descriptors = match self.builder.module.types.as_array(ty) {
            Some(array) if array.element != self.innermost(ty) => {
                return fail(unsupported("an array of resources with several dimensions", span));
            }
            Some(array) if let Length::Fixed(count) = array.length => {
                Some(Descriptors::Fixed(count))
            }
            Some(array) if array.length == Length::Runtime => Some(Descriptors::Unbounded),
            Some(_) => {
                return fail(unsupported(
                    "an array of resources whose length is a specialization constant",
                    span,
                ));
            }
            None => None,
        };
        let is_ordered = self.hlsl.is_ordered
            && (space == Space::Storage || matches!(class, Class::Texture(image) if image.storage));
        let qualifiers = &mut declaration.qualifiers;
        qualifiers.flags = if is_read_only {
            Flags::READONLY
        } else if prefix.has(word::COHERENT) || is_ordered {
            Flags::COHERENT
        } else {
            Flags::NONE
        };
        qualifiers.input_attachment_index =
            self.attribute_number(prefix, "vk::input_attachment_index", 0)?;
        if let Class::Texture(crate::types::Image { storage: true, .. }) = class {
            qualifiers.format = match self.attribute_text(prefix, "vk::image_format")? {
                Some((name, _)) if name == "unknown" => None,
                Some((name, span)) => {
                    let spelled = name
                        .replace("snorm", "_snorm")
                        .replace("r11g11b10f", "r11f_g11f_b10f")
                        .replace("rgb10a2", "rgb10_a2");
                    Some(Format::from_name(&spelled).ok_or_else(|| {
                        error!(InvalidModifier, span, "there is no format `{name}`")
                    })?)
                }
                None => format_of(if element.is_bool() {
                    element.with_scalar(Scalar::U32)
                } else {
                    element
                }),
            };
        }
        let place = self.add_resource(prefix, name, slot, declaration)?;
        if let Class::Structured { is_counted: true, .. } = class {
            self.counter(place, span)?;
        }
        if let Class::Constants | Class::TextureBuffer = class {
            return Ok(Term::Place(place));
        }
        let declared = &mut self.hlsl.handles.declared;
        let number = match slot {
            Slot::Heap(heap) => heap as u32,
            Slot::Declared(..) => {
                declared.push(self.hlsl.objects.len() as u32);
                FIRST_DECLARED + declared.len() as u32 - 1
            }
        };
        Ok(self.add_object(Object::Resource(place, ty, Some(number))))
    }

    fn shifted(&self, Register { slot, space }: Register) -> Option<u32> {
        let (class, number) = slot?;
        let shift = self
            .hlsl
            .options
            .hlsl_shift
            .iter()
            .rfind(|shift| shift.class == class && shift.space.is_none_or(|own| own == space));
        Some(number.saturating_add(shift.map_or(0, |shift| shift.amount)))
    }

    /// A `cbuffer` that holds no data leaves its register to its resources, which start at `first`.
    pub(super) fn share_register(&mut self, first: usize, register: Option<Register>) {
        let Some((register, mut next)) = register.and_then(|it| Some((it, self.shifted(it)?)))
        else {
            return;
        };
        for resource in &self.hlsl.resources[first..] {
            if let Some(Value::Global(id)) = resource.place.map(|place| place.root)
                && let qualifiers @ ir::Qualifiers { binding: None, .. } =
                    &mut self.builder.module.globals[id.0 as usize].qualifiers
            {
                (qualifiers.set, qualifiers.binding) = (register.space, Some(next));
                next = next.saturating_add(1);
            }
        }
    }

    pub(super) fn add_resource(
        &mut self,
        prefix: &'a Prefix,
        name: Name,
        slot: Slot,
        mut declaration: ir::Declaration,
    ) -> Outcome<Lvalue> {
        let (register, skipped, heap) = match slot {
            Slot::Declared(register, skipped) => (register.unwrap_or_default(), skipped, None),
            Slot::Heap(heap) => {
                declaration = declaration.flags(Flags::ALIASED);
                (Register::default(), 0, Some(heap))
            }
        };
        let (set, binding) = match self.attribute_number(prefix, "vk::binding", 0)? {
            Some(binding) => {
                (self.attribute_number(prefix, "vk::binding", 1)?.unwrap_or(0), Some(binding))
            }
            None => {
                let is_combined = self.attribute(prefix, "vk::combinedImageSampler").is_some();
                let slot = register
                    .slot
                    .map(|(class, number)| (if is_combined { 't' } else { class }, number));
                (register.space, self.shifted(Register { slot, ..register }))
            }
        };
        (declaration.qualifiers.set, declaration.qualifiers.binding) =
            (set, binding.map(|first| first.saturating_add(skipped)));
        let place = self.builder.global_named(name.symbol, &declaration, name.span)?;
        let counter_binding = self.attribute_number(prefix, "vk::counter_binding", 0)?;
        self.hlsl.resources.push(Resource {
            place: Some(place),
            counter: None,
            counter_binding,
            heap,
        });
        Ok(place)
    }

    /// The variable that counts a structured buffer's elements, made when it is first needed.
    pub(super) fn counter(&mut self, buffer: Lvalue, span: Span) -> Outcome<Lvalue> {
        let position =
            self.hlsl.resources.iter().rposition(|resource| {
                resource.place.is_some_and(|place| place.root == buffer.root)
            });
        let (Some(position), Value::Global(id)) = (position, buffer.root) else {
            return Err(REPORTED);
        };
        if let Some(known) = self.hlsl.resources[position].counter {
            return Ok(known);
        }
        let (global, mut declaration) =
            (self.builder.module.global(id), ir::Declaration::new(Space::Storage, Type::I32));
        (declaration.qualifiers.set, declaration.qualifiers.binding) =
            (global.qualifiers.set, self.hlsl.resources[position].counter_binding);
        let (count, name) = (
            self.builder.module.types.as_array(global.ty).map(|array| array.length),
            format!("{}_counter", self.text(global.name)),
        );
        let name = self.builder.module.names.intern(&name);
        let heap = self.hlsl.resources[position].heap.map(|_| Heap::Counters);
        if heap.is_some() {
            declaration = declaration.flags(Flags::ALIASED);
        }
        let counter = self.builder.global_array(name, &declaration, count, span)?;
        self.hlsl.resources[position].counter = Some(counter);
        self.hlsl.resources.push(Resource {
            place: Some(counter),
            counter: None,
            counter_binding: None,
            heap,
        });
        Ok(counter)
    }

    /// Gives each resource that names no binding the lowest free one of its set. The heaps come last.
    pub(super) fn bind_resources(&mut self) {
        let (globals, mut sets) = (&mut self.builder.module.globals, Sets::default());
        for (global, id) in globals.iter().zip(0..) {
            if let Some(binding) = global.qualifiers.binding {
                sets.get(global.qualifiers.set).take(id, binding, 1);
            }
        }
        for heap in [None, Some(Heap::Resources), Some(Heap::Samplers), Some(Heap::Counters)] {
            for resource in self.hlsl.resources.iter().filter(|resource| resource.heap == heap) {
                let Some(Value::Global(id)) = resource.place.map(|place| place.root) else {
                    continue;
                };
                // The views of a heap go by one name, and so share a binding.
                let name = heap.map_or(id.0, |heap| u32::MAX - heap as u32);
                let qualifiers = &mut globals[id.0 as usize].qualifiers;
                qualifiers.binding = Some(sets.get(qualifiers.set).number_for(name, 1));
            }
        }
    }
}
