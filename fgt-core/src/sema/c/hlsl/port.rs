//! Inputs and outputs. Each scalar, vector, matrix or array that has a semantic is a port: a variable
//! with a location, or all or part of a built-in one.

use super::ast::{Declarator, Prefix, word};
use super::semantic::{system_variable, variable_on};
use super::{Object, Term, unsupported};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::builtin::Variable;
use crate::error;
use crate::ir::{self, Entry, Flags, Lvalue, Rvalue};
use crate::sema::ast::Name;
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Length, Number, Scalar, Space, Type};

/// Where the ports of one parameter or result are.
#[derive(Clone, Copy)]
pub struct Side {
    pub stage: Stage,
    pub space: Space,
    /// Whether there is one for each vertex or primitive.
    pub is_arrayed: bool,
    pub flags: Flags,
    /// Which stream of a geometry shader that has several.
    pub stream: Option<u32>,
}

#[derive(Clone)]
pub struct Port {
    pub side: Side,
    pub name: Name,
    ty: Type,
    /// In capitals, and its index.
    pub semantic: (String, u32),
    variable: Option<Variable>,
    location: Option<u32>,
    blend_index: Option<u32>,
    /// Its first element in a built-in array.
    first: u32,
    pub place: Option<Lvalue>,
}

impl<'a> Checker<'a> {
    /// Adds the ports of a parameter, a result or a field. The semantic of a struct, in `outer`,
    /// replaces those of its fields, with indices that count up.
    pub(super) fn add_ports(
        &mut self,
        prefix: &'a Prefix,
        declarator: &Declarator,
        ty: Type,
        mut side: Side,
        outer: &mut Option<(String, u32)>,
    ) -> Outcome<()> {
        for (word, flag) in [
            (word::FLAT, Flags::FLAT),
            (word::NO_PERSPECTIVE, Flags::NOPERSPECTIVE),
            (word::CENTROID, Flags::CENTROID),
            (word::SAMPLE, Flags::SAMPLE),
        ] {
            if prefix.has(word) && side.stage == Stage::Fragment && side.space == Space::Input {
                side.flags = side.flags.with(flag);
            }
        }
        if side.flags.has(Flags::FLAT)
            && self.hlsl.read_by_vertex.contains(&declarator.name.symbol)
            && self.description(ty).is_none()
        {
            (side.flags, side.is_arrayed) = (Flags::PER_VERTEX, true);
        }
        let mut own = declarator.semantic.map(|semantic| {
            let text = self.text(semantic.symbol).to_ascii_uppercase();
            let stem = text.trim_end_matches(|letter: char| letter.is_ascii_digit());
            (stem.to_owned(), text[stem.len()..].parse().unwrap_or(0))
        });
        let (semantic, name) = (if outer.is_some() { outer } else { &mut own }, declarator.name);
        let mut location = self.attribute_number(prefix, "vk::location", 0)?;
        if self.holds_resources(ty) || self.builder.module.types.facts(ty).scalars > 1024 {
            return fail(error!(
                InvalidType,
                name.span,
                "an input or output cannot have the type {}",
                self.builder.quote(ty)
            ));
        }
        if declarator.width.is_some() {
            return fail(unsupported("a bit-field as an input or output", name.span));
        }
        if let Some(rows) = self
            .description(ty)
            .and_then(|described| described.grid)
            .and(self.builder.module.types.part(ty, 0))
        {
            return self.add_ports(prefix, declarator, rows, side, semantic);
        }
        if let Some(described) = self.description(ty) {
            let start = self.hlsl.ports.len();
            for field in described.fields.clone() {
                let part = self.builder.module.types.part(ty, field.position).ok_or(REPORTED)?;
                self.add_ports(&field.declaration.prefix, field.declarator, part, side, semantic)?;
            }
            for port in self.hlsl.ports[start..].iter_mut().filter(|port| port.variable.is_none()) {
                port.location = port.location.or(location);
                location = location.map(|first| {
                    first.saturating_add(self.builder.module.types.locations(port.ty))
                });
            }
            return Ok(());
        }
        let builtin = self.attribute_text(prefix, "vk::builtin")?;
        let Some(text) = semantic.clone().or(builtin.as_ref().map(|_| Default::default())) else {
            return fail(
                error!(MissingModifier, name.span, "`{}` needs a semantic", self.text(name.symbol))
                    .help("write one after it, as in `: TEXCOORD0` or `: SV_Target`"),
            );
        };
        if let Some((_, index)) = semantic {
            *index = index.saturating_add(self.builder.module.types.locations(ty));
        }
        let (span, direction) = (
            declarator.semantic.unwrap_or(name).span,
            if side.space == Space::Input { "an input" } else { "an output" },
        );
        let spelled = match (builtin, system_variable(&text.0, side)) {
            (Some((builtin, span)), _) => match &*builtin {
                "PointSize" => "gl_point_size",
                "HelperInvocation" => "gl_helper_invocation",
                "BaseVertex" => "gl_base_vertex",
                "BaseInstance" => "gl_base_instance",
                "DrawIndex" => "gl_draw_id",
                "DeviceIndex" => "gl_device_index",
                _ => return fail(unsupported(&format!("the built-in `{builtin}`"), span)),
            },
            (_, Some(spelled)) => spelled,
            _ if text.0.starts_with("SV_") => "none",
            _ => "",
        };
        let variable = variable_on(spelled, side);
        // A struct that the vertex stage writes is often what the fragment stage reads.
        if variable.is_none() && !spelled.is_empty() && spelled != "gl_point_size" {
            return fail(error!(
                WrongStage,
                span,
                "`{}` is not {direction} of the {} stage",
                self.sources.text(span),
                side.stage.name()
            ));
        }
        if text.0 == "SV_TARGET" {
            location = location.or(Some(text.1));
        }
        let semantic =
            if variable.is_none() && !spelled.is_empty() { (String::new(), 0) } else { text };
        let blend_index = self.attribute_number(prefix, "vk::index", 0)?;
        self.hlsl.ports.push(Port {
            side,
            name,
            ty,
            semantic,
            variable,
            location,
            blend_index,
            first: 0,
            place: None,
        });
        Ok(())
    }

    /// Declares the variables of the ports from `start` on, which are all those of one entry point.
    pub(super) fn declare_ports(&mut self, start: usize, entry: Entry) -> Outcome<()> {
        for space in [Space::Input, Space::Output] {
            let ports = &self.hlsl.ports;
            let mut order: Vec<usize> =
                (start..ports.len()).filter(|&at| ports[at].side.space == space).collect();
            // As in DXC, a hull and a domain shader agree through the order of the alphabet.
            if order.first().is_some_and(|&at| {
                matches!(
                    (ports[at].side.stage, space),
                    (Stage::TessControl, Space::Output) | (Stage::TessEvaluation, Space::Input)
                )
            }) {
                order.sort_by(|&first, &second| ports[first].semantic.cmp(&ports[second].semantic));
            }
            let mut plain = order
                .iter()
                .map(|&at| &ports[at])
                .filter(|port| port.variable.is_none() && !port.semantic.0.is_empty());
            if let (Some(placed), Some(open)) = (
                plain.clone().find(|port| port.location.is_some()),
                plain.find(|port| port.location.is_none()),
            ) {
                return fail(
                    error!(
                        MissingModifier,
                        open.name.span,
                        "`{}` has no location",
                        self.text(open.name.symbol)
                    )
                    .related(placed.name.span, "but this has one")
                    .help("give `[[vk::location]]` to all or to none"),
                );
            }
            let mut next = 0;
            for at in order.iter().copied() {
                self.hlsl.ports[at].place = self.port_variable(at, &order, &mut next, entry)?;
            }
        }
        Ok(())
    }

    fn port_variable(
        &mut self,
        at: usize,
        all: &[usize],
        next: &mut u32,
        entry: Entry,
    ) -> Outcome<Option<Lvalue>> {
        let Port { side, name, mut ty, variable, location, blend_index, ref semantic, .. } =
            self.hlsl.ports[at];
        if let Some(variable) = variable {
            // Distances are packed into one array in the order of their indices.
            let (mut length, mut first) = (0, 0);
            for other in all.iter().map(|&at| &self.hlsl.ports[at]).filter(|other| {
                other.variable == Some(variable) && semantic.0.ends_with("DISTANCE")
            }) {
                let count = self.builder.module.types.facts(other.ty).scalars as u32;
                (length, first) =
                    (length + count, first + if other.semantic.1 < semantic.1 { count } else { 0 });
            }
            self.hlsl.ports[at].first = first;
            let place = self.builder.builtin_global(variable, side.space, length, name.span);
            if let (ir::Value::Global(id), Some(stream)) = (place.root, side.stream)
                && *self.builder.module.globals[id.0 as usize]
                    .qualifiers
                    .stream
                    .get_or_insert(stream)
                    != stream
            {
                return fail(unsupported("one system value in several streams", name.span));
            }
            return Ok(Some(place));
        }
        if semantic.0.is_empty() {
            return Ok(None);
        }
        let location = location.unwrap_or(*next);
        *next = next.saturating_add(self.builder.module.types.locations(ty));
        if ty.is_bool() {
            ty = ty.with_scalar(Scalar::U32);
        }
        if side.is_arrayed {
            ty = self.builder.unsized_array_type(ty, name.span)?;
        }
        let mut declaration =
            ir::Declaration::new(side.space, ty).location(location).flags(side.flags);
        if side.flags.has(Flags::FLAT) {
            declaration.qualifiers.flags = side.flags.without(Flags::NOPERSPECTIVE);
        }
        (declaration.entry, declaration.qualifiers.index) = (Some(entry), blend_index);
        declaration.qualifiers.stream = side.stream;
        Ok(Some(self.builder.global_named(name.symbol, &declaration, name.span)?))
    }

    /// The next port's place for this vertex, and the elements that it takes if that is a built-in array.
    fn next_port(
        &mut self,
        next: &mut usize,
        vertex: Option<Rvalue>,
        span: Span,
    ) -> Outcome<Option<(Lvalue, Vec<Lvalue>)>> {
        let Port { place, first, ty, variable, side, .. } = self.hlsl.ports[*next];
        *next += 1;
        let Some(mut place) = place else { return Ok(None) };
        // An input that is not interpolated has the value of the first vertex.
        if let Some(vertex) =
            vertex.or(side.flags.has(Flags::PER_VERTEX).then(|| self.builder.u32(0)))
        {
            place = self.builder.element(place, vertex, span)?;
        }
        let mut elements = Vec::new();
        if let (Some(_), Some(array)) = (variable, self.builder.module.types.as_array(place.ty)) {
            let count = self.builder.module.types.facts(ty).scalars as u32;
            let room = if let Length::Fixed(room) = array.length { room } else { count };
            for position in first..first + count.min(room) {
                let index = self.builder.u32(position);
                elements.push(self.builder.element(place, index, span)?);
            }
        }
        Ok(Some((place, elements)))
    }

    /// A `ty` from the ports from `next` on.
    pub(super) fn read_ports(
        &mut self,
        next: &mut usize,
        ty: Type,
        vertex: Option<Rvalue>,
        span: Span,
    ) -> Outcome<Rvalue> {
        let mut parts = Vec::new();
        if let Some(count) = self.port_parts(ty) {
            for position in 0..count {
                let part = self.builder.module.types.part(ty, position as u32).ok_or(REPORTED)?;
                parts.push(self.read_ports(next, part, vertex, span)?);
            }
            return Ok(if count == 0 {
                self.builder.zero(ty, span)?
            } else {
                self.builder.construct(ty, &parts, span)?
            });
        }
        let span = self.hlsl.ports[*next].name.span;
        match self.next_port(next, vertex, span)? {
            None => Ok(self.builder.zero(ty, span)?),
            Some((place, elements)) if elements.is_empty() => {
                let value = self.reoriented(*next - 1, Term::Place(place), span)?;
                self.implicit(value, ty, span)
            }
            Some((_, elements)) => {
                self.assembled(ty, elements.into_iter().map(Term::Place).collect(), span)
            }
        }
    }

    /// Writes a value to the ports from `next` on.
    pub(super) fn write_ports(
        &mut self,
        next: &mut usize,
        value: Rvalue,
        vertex: Option<Rvalue>,
        span: Span,
    ) -> Outcome<()> {
        if let Some(count) = self.port_parts(value.ty) {
            for position in 0..count {
                let part = self.builder.extract(value, position as u32, span)?;
                self.write_ports(next, part, vertex, span)?;
            }
            return Ok(());
        }
        let Some((place, elements)) = self.next_port(next, vertex, span)? else { return Ok(()) };
        if elements.is_empty() {
            let value = self.reoriented(*next - 1, Term::Value(value), span)?;
            return self.put(Term::Place(place), value, span).map(drop);
        }
        for (element, scalar) in elements.into_iter().zip(self.scalars_of(value, span)?) {
            self.put(Term::Place(element), Term::Value(scalar), span)?;
        }
        Ok(())
    }

    /// Writes one component of a mesh shader's output, whose others cannot be read.
    pub(super) fn write_port_component(
        &mut self,
        output: Term,
        at: Rvalue,
        value: Rvalue,
        span: Span,
    ) -> Outcome<()> {
        let Term::Object(object, vertex) = output else { return Err(REPORTED) };
        let Object::Ports(ports, _) = self.hlsl.objects[object as usize].clone() else {
            return Err(REPORTED);
        };
        let Some((place, elements)) = self.next_port(&mut { ports.start }, vertex, span)? else {
            return Ok(());
        };
        let mut value = Term::Value(value);
        if self.changed_component(ports.start).is_some() {
            let all = self.reoriented(ports.start, value, span)?;
            value = self.element_of(all, Term::Value(at), span, span)?;
        }
        let first = if elements.is_empty() { 0 } else { self.hlsl.ports[ports.start].first };
        let at = self.calculate(at, ir::Operator::Add, Term::number(first), span)?;
        let component = self.builder.element(place, at, span)?;
        self.put(Term::Place(component), value, span).map(drop)
    }

    /// How many members of a struct have ports of their own.
    fn port_parts(&self, ty: Type) -> Option<usize> {
        self.description(ty).map(|described| described.grid.map_or(described.fields.len(), |_| 1))
    }

    fn port_count(&self, ty: Type) -> usize {
        let parts =
            |count| (0..count as u32).filter_map(|at| self.builder.module.types.part(ty, at));
        self.port_parts(ty).map_or(1, |count| parts(count).map(|part| self.port_count(part)).sum())
    }

    /// A field of a mesh shader's vertex or primitive, whose type is `ty`.
    pub(super) fn port_member(
        &mut self,
        object: u32,
        vertex: Rvalue,
        ty: Type,
        position: u32,
        span: Span,
    ) -> Outcome<Term> {
        let (Object::Ports(ports, _), types) =
            (&self.hlsl.objects[object as usize], &self.builder.module.types)
        else {
            return Err(REPORTED);
        };
        let start = ports.start
            + (0..position)
                .filter_map(|at| types.part(ty, at))
                .map(|part| self.port_count(part))
                .sum::<usize>();
        let part = types.part(ty, position).ok_or(REPORTED)?;
        if self.description(part).is_none()
            && self.changed_component(start).is_none()
            && let Some((place, _)) = self.next_port(&mut { start }, Some(vertex), span)?
            && place.ty == part
        {
            return Ok(Term::Place(place));
        }
        let array = self.builder.unsized_array_type(part, span)?;
        self.add_object(Object::Ports(start..start + self.port_count(part), array));
        Ok(Term::Object(self.hlsl.objects.len() as u32 - 1, Some(vertex)))
    }

    /// An array with the value of each vertex.
    pub(super) fn read_vertices(&mut self, start: usize, ty: Type, span: Span) -> Outcome<Rvalue> {
        let (types, mut vertices) = (&self.builder.module.types, Vec::new());
        let (Some(count), Some(element)) = (types.part_count(ty), types.part(ty, 0)) else {
            return Err(REPORTED);
        };
        for vertex in 0..count {
            let vertex = self.builder.filled(Type::U32, Number::Int(vertex.into()));
            vertices.push(self.read_ports(&mut { start }, element, Some(vertex), span)?);
        }
        Ok(self.builder.construct(ty, &vertices, span)?)
    }
}
