//! Entry points. Each is a function that reads the inputs, calls the user's, and writes the outputs.

use super::alias::Alias;
use super::ast::{Declaration, Function, HlslExpr, Unit, word};
use super::function::Bound;
use super::port::Side;
use super::types::Class;
use super::{Object, Term, unsupported};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{Argument, Entry, Flags, Mode, Operator, Rvalue};
use crate::sema::ast::ExprKind;
use crate::sema::c::ast::CExpr;
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Number, Space, Type};

/// As `[shader]` names them, in the order of `Stage`.
const STAGES: [&str; 14] = [
    "vertex",
    "hull",
    "domain",
    "geometry",
    "amplification",
    "mesh",
    "pixel",
    "compute",
    "raygeneration",
    "intersection",
    "anyhit",
    "closesthit",
    "miss",
    "callable",
];

const PRIMITIVES: [(u32, Mode, u32); 5] = [
    (word::POINT, Mode::InputPoints, 1),
    (word::LINE, Mode::InputLines, 2),
    (word::TRIANGLE, Mode::InputTriangles, 3),
    (word::LINE_ADJACENCY, Mode::InputLinesAdjacency, 4),
    (word::TRIANGLE_ADJACENCY, Mode::InputTrianglesAdjacency, 6),
];

/// How a parameter gets its value, and where that goes afterwards. The numbers are first ports.
#[derive(Clone, Copy)]
enum Route {
    Plain { input: Option<usize>, output: Option<usize> },
    Vertices(usize),
    Object(u32),
}

/// The routes of a function's parameters, and the first port of its result.
struct Plan {
    overload: u32,
    routes: Vec<(Type, Route)>,
    result: usize,
}

impl<'a> Checker<'a> {
    /// The function that `unit` names; or else each that has a `[shader]`; or else `main`.
    pub(super) fn entry_points(&mut self, unit: &Unit) {
        let (wanted, mut found) = (unit.entry.as_deref(), Vec::new());
        for (position, overload) in self.hlsl.functions.iter().enumerate() {
            let Some(function) =
                overload.definition.filter(|_| !overload.is_template() && overload.this.is_none())
            else {
                continue;
            };
            let (name, is_marked) = (
                self.text(function.head.declarators[0].name.symbol),
                self.attribute(&function.head.prefix, "shader").is_some(),
            );
            if wanted.map_or(is_marked || name == "main", |wanted| name == wanted) {
                found.push((position as u32, function));
            }
        }
        for (position, function) in found {
            let made = self.stage_of(function, unit).and_then(|stage| {
                stage.map_or(Ok(()), |stage| self.entry_point(position, function, stage))
            });
            if self.recover(made).is_none() && self.builder.is_in_function() {
                self.builder.abandon_function();
            }
        }
        if self.builder.module.entry_points.is_empty()
            && self.report.errors == 0
            && (unit.stage.is_some() || wanted.is_some())
        {
            let stage = unit
                .stage
                .map_or(String::new(), |stage| format!(" for the {} stage", stage.name()));
            let error = error!(
                UnknownName,
                unit.span,
                "this shader has no function `{}`{stage}",
                wanted.unwrap_or("main")
            );
            self.report.add(error.help(
                "name the entry point with the option `entry`, or mark it with `[shader(\"...\")]`",
            ));
        }
    }

    /// `None` if the function is for another stage than the one asked for.
    fn stage_of(&self, function: &'a Function, unit: &Unit) -> Outcome<Option<Stage>> {
        let (prefix, name) = (&function.head.prefix, function.head.declarators[0].name);
        let Some((text, span)) = self.attribute_text(prefix, "shader")? else {
            let has = |name| self.attribute(prefix, name).is_some();
            let result = function.head.declarators[0]
                .semantic
                .map(|semantic| self.text(semantic.symbol).to_ascii_uppercase());
            let implied = match has("numthreads") {
                true if has("outputtopology") => Some(Stage::Mesh),
                true if let Some(dispatch) = self.builder.module.names.find("DispatchMesh") => {
                    let body =
                        &self.exprs[function.exprs.start as usize..function.exprs.end as usize];
                    let is_called = body.iter().any(
                        |it| matches!(it.kind, ExprKind::Call(name, _) if name.symbol == dispatch),
                    );
                    if is_called { Some(Stage::Task) } else { unit.likely_stage }
                }
                true => Some(Stage::Compute),
                _ if has("patchconstantfunc") => Some(Stage::TessControl),
                _ if has("domain") => Some(Stage::TessEvaluation),
                _ if has("maxvertexcount") => Some(Stage::Geometry),
                _ if result.is_some_and(|text| text.starts_with("SV_TARGET")) => {
                    Some(Stage::Fragment)
                }
                _ => unit.likely_stage,
            };
            let error = || {
                error!(
                    MissingModifier,
                    name.span,
                    "the stage of `{}` is not known",
                    self.text(name.symbol)
                )
                .help("mark it with `[shader(\"...\")]`, or name the file as in `sky.frag.hlsl`")
                .into()
            };
            return unit.stage.or(implied).map(Some).ok_or_else(error);
        };
        if text == "node" {
            return fail(unsupported("a node of a work graph", span));
        }
        let Some(position) = STAGES.iter().position(|&known| known == text) else {
            return fail(
                error!(InvalidModifier, span, "there is no stage `{text}`")
                    .note(&format!("the stages are `{}`", STAGES.join("`, `"))),
            );
        };
        Ok(Some(Stage::ALL[position])
            .filter(|&stage| unit.stage.is_none_or(|wanted| wanted == stage)))
    }

    fn entry_point(&mut self, overload: u32, function: &'a Function, stage: Stage) -> Outcome<()> {
        let (name, prefix, start) =
            (function.head.declarators[0].name, &function.head.prefix, self.hlsl.ports.len());
        let (text, span) = (self.text(name.symbol).to_owned(), name.span);
        self.hlsl.scope = self.hlsl.functions[overload as usize].scope;
        let (entry, callee) =
            self.builder.entry_point(stage, Some(&*text).filter(|&text| text != "main"), span)?;
        self.entry_modes(entry, stage, prefix, span)?;
        let plan = self.plan(overload, entry, stage, None)?;
        let mut constants = None;
        if stage == Stage::TessControl {
            let (wanted, at) = self.required_text(prefix, "patchconstantfunc", span)?;
            let Some(Term::Functions(overload)) =
                self.builder.module.names.find(&wanted).and_then(|symbol| self.outer_named(symbol))
            else {
                return fail(error!(UnknownName, at, "there is no function `{wanted}`"));
            };
            constants = Some(self.plan(overload, entry, stage, Some(&plan))?);
        }
        self.declare_ports(start, entry)?;
        for position in start..self.hlsl.ports.len() {
            match &*self.hlsl.ports[position].semantic.0 {
                "SV_DEPTHGREATEREQUAL" => {
                    self.builder.add_mode(entry, Mode::DepthGreater, None, span)?
                }
                "SV_DEPTHLESSEQUAL" => self.builder.add_mode(entry, Mode::DepthLess, None, span)?,
                _ => {}
            }
        }
        self.builder.begin_function(callee)?;
        for first in self.hlsl.first_calls.clone() {
            self.builder.call(first, &[], span)?;
        }
        let vertex =
            constants.as_ref().map(|_| self.system_value("gl_invocation_id", span)).transpose()?;
        let is_ordered = self.hlsl.is_ordered && stage == Stage::Fragment;
        if is_ordered {
            let is_per_sample =
                self.hlsl.ports[start..].iter().any(|port| port.semantic.0 == "SV_SAMPLEINDEX");
            self.builder.add_mode(
                entry,
                if is_per_sample {
                    Mode::SampleInterlockOrdered
                } else {
                    Mode::PixelInterlockOrdered
                },
                None,
                span,
            )?;
            self.call_row("beginInvocationInterlockARB", &[], span)?;
        }
        self.follow(&plan, vertex, span)?;
        if is_ordered {
            self.call_row("endInvocationInterlockARB", &[], span)?;
        }
        if let (Some(constants), Some(vertex)) = (constants, vertex) {
            self.call_row("barrier", &[], span)?;
            let is_first =
                self.calculate(vertex, Operator::Equal, Term::Literal(Number::Int(0)), span)?;
            self.builder.begin_if(is_first, span)?;
            self.follow(&constants, None, span)?;
            self.builder.end_if(span)?;
        }
        Ok(self.builder.end_function(span)?)
    }

    /// Finds the ports of a function. `points` is the hull shader's plan, if this is its patch constant function.
    fn plan(
        &mut self,
        overload: u32,
        entry: Entry,
        stage: Stage,
        points: Option<&Plan>,
    ) -> Outcome<Plan> {
        let known = &self.hlsl.functions[overload as usize];
        let (function, (types, result)) = (
            known.definition.unwrap_or(known.declaration),
            known.signature.clone().ok_or(REPORTED)?,
        );
        let is_hull = stage == Stage::TessControl && points.is_none();
        let output = Side {
            stage,
            space: Space::Output,
            is_arrayed: is_hull,
            flags: if points.is_some() { Flags::PATCH } else { Flags::NONE },
            stream: None,
        };
        let (mut routes, start) = (Vec::new(), self.hlsl.ports.len());
        if result != Type::VOID {
            self.add_ports(
                &function.head.prefix,
                &function.head.declarators[0],
                result,
                output,
                &mut None,
            )?;
        }
        let is_stream = |ty: Type| matches!(self.class_of(ty), Some((Class::Stream(_), _)));
        let streams: Vec<usize> =
            (0..types.len()).filter(|&position| is_stream(types[position])).collect();
        for (position, (parameter, ty)) in function.parameters.iter().zip(types).enumerate() {
            let route = match (stage, position) {
                (Stage::AnyHit | Stage::ClosestHit | Stage::Miss, 0) => {
                    self.aliased(Space::RayPayloadIn, ty, parameter)?
                }
                (Stage::AnyHit | Stage::ClosestHit, 1) => {
                    self.aliased(Space::HitAttribute, ty, parameter)?
                }
                (Stage::Callable, 0) => self.aliased(Space::CallableDataIn, ty, parameter)?,
                (Stage::Mesh, _) if parameter.prefix.has(word::PAYLOAD) => {
                    self.aliased(Space::TaskPayload, ty, parameter)?
                }
                _ => {
                    let stream = streams
                        .iter()
                        .position(|&other| other == position && streams.len() > 1)
                        .map(|stream| stream as u32);
                    self.route(parameter, ty, entry, Side { stream, ..output }, points)?
                }
            };
            routes.push((ty, route));
        }
        Ok(Plan { overload, routes, result: start })
    }

    fn route_to(&mut self, object: Object) -> Route {
        self.add_object(object);
        Route::Object(self.hlsl.objects.len() as u32 - 1)
    }

    fn aliased(&mut self, space: Space, ty: Type, parameter: &Declaration) -> Outcome<Route> {
        let place = self.carrier(space, ty, parameter.declarators[0].name.span)?;
        Ok(self.route_to(Object::Alias(Alias::of(place))))
    }

    fn route(
        &mut self,
        parameter: &'a Declaration,
        ty: Type,
        entry: Entry,
        output: Side,
        points: Option<&Plan>,
    ) -> Outcome<Route> {
        let (prefix, declarator, start, stage) =
            (&parameter.prefix, &parameter.declarators[0], self.hlsl.ports.len(), output.stage);
        let (span, types) = (declarator.name.span, &self.builder.module.types);
        let array = types.as_array(ty).map(|array| array.element).zip(types.part_count(ty));
        let mut input = Side {
            stage,
            space: Space::Input,
            is_arrayed: false,
            flags: if stage == Stage::TessEvaluation { Flags::PATCH } else { Flags::NONE },
            stream: None,
        };
        let patch = match &self.expr(parameter.ty).kind {
            ExprKind::C(CExpr::Hlsl(HlslExpr::Path(path, _))) => {
                Some(self.text(path[0].name.symbol))
                    .filter(|name| name.ends_with("putPatch"))
                    .map(|name| name == "OutputPatch")
            }
            _ => None,
        };
        let primitive =
            PRIMITIVES.iter().find(|primitive| prefix.has(primitive.0) && stage == Stage::Geometry);
        if prefix.has(word::UNIFORM) {
            return fail(
                unsupported("a `uniform` parameter of an entry point", span)
                    .help("declare it outside the function"),
            );
        }
        match (array, self.class_of(ty), points) {
            (None, Some((Class::Stream(mode), vertex)), _) => {
                if output.stream.is_some() && mode != Mode::OutputPoints {
                    return fail(error!(
                        InvalidType,
                        span, "where there are several streams, each is a `PointStream`"
                    ));
                }
                if output.stream.is_none_or(|stream| stream == 0) {
                    self.builder.add_mode(entry, mode, None, span)?;
                }
                self.add_ports(prefix, declarator, vertex, output, &mut None)?;
                Ok(self.route_to(Object::Ports(start..self.hlsl.ports.len(), ty)))
            }
            (Some((element, count)), None, _)
                if stage == Stage::Mesh && prefix.has(word::INDICES) =>
            {
                self.builder.add_mode(entry, Mode::MaxPrimitives, Some(count), span)?;
                let name = ["point", "line", "triangle", "triangle"][element.rows() as usize - 1];
                let place = self.builder.builtin_variable(
                    &format!("gl_primitive_{name}_indices"),
                    Space::Output,
                    0,
                    span,
                )?;
                Ok(self.route_to(Object::Alias(Alias::of(place))))
            }
            (Some((element, count)), None, _)
                if stage == Stage::Mesh && prefix.has(word::VERTICES | word::PRIMITIVES) =>
            {
                if prefix.has(word::VERTICES) {
                    self.builder.add_mode(entry, Mode::MaxVertices, Some(count), span)?;
                }
                let flags =
                    if prefix.has(word::VERTICES) { Flags::NONE } else { Flags::PER_PRIMITIVE };
                self.add_ports(
                    prefix,
                    declarator,
                    element,
                    Side { is_arrayed: true, flags, ..output },
                    &mut None,
                )?;
                Ok(self.route_to(Object::Ports(start..self.hlsl.ports.len(), ty)))
            }
            (Some((element, _)), None, Some(points)) if patch == Some(true) => {
                if self.hlsl.functions[points.overload as usize]
                    .signature
                    .as_ref()
                    .map(|signature| signature.1)
                    != Some(element)
                {
                    return fail(error!(
                        TypeMismatch,
                        span, "this patch must hold what the hull shader returns"
                    ));
                }
                Ok(Route::Vertices(points.result))
            }
            (Some(_), None, Some(points))
                if patch.is_some()
                    && let Some(shared) = points
                        .routes
                        .iter()
                        .find(|route| route.0 == ty && matches!(route.1, Route::Vertices(_))) =>
            {
                Ok(shared.1)
            }
            (Some((element, count)), None, _) if patch.is_some() || primitive.is_some() => {
                if let Some(&(_, mode, vertices)) = primitive {
                    if vertices != count {
                        return fail(error!(
                            InvalidType,
                            span, "this primitive has {vertices} vertices, not {count}"
                        ));
                    }
                    self.builder.add_mode(entry, mode, None, span)?;
                }
                (input.is_arrayed, input.flags) = (true, Flags::NONE);
                self.add_ports(prefix, declarator, element, input, &mut None)
                    .map(|()| Route::Vertices(start))
            }
            _ => {
                let is_read = prefix.has(word::IN) || !prefix.has(word::OUT);
                if is_read {
                    self.add_ports(prefix, declarator, ty, input, &mut None)?;
                }
                let middle = self.hlsl.ports.len();
                if prefix.has(word::OUT) {
                    self.add_ports(prefix, declarator, ty, output, &mut None)?;
                }
                Ok(Route::Plain {
                    input: is_read.then_some(start),
                    output: prefix.has(word::OUT).then_some(middle),
                })
            }
        }
    }

    /// Calls a function as planned. `vertex` is the element of the outputs that it writes.
    fn follow(&mut self, plan: &Plan, vertex: Option<Rvalue>, span: Span) -> Outcome<()> {
        let (mut passed, mut bound, mut outputs) = (Vec::new(), Bound::new(), Vec::new());
        for &(ty, route) in &plan.routes {
            bound.push(if let Route::Object(object) = route {
                Some((object, false))
            } else {
                None
            });
            match route {
                Route::Object(_) => {}
                Route::Vertices(start) => {
                    passed.push(Argument::Value(self.read_vertices(start, ty, span)?))
                }
                Route::Plain { input, output } => {
                    let value = match input {
                        Some(mut start) => self.read_ports(&mut start, ty, None, span)?,
                        None => self.builder.zero(ty, span)?,
                    };
                    passed.push(if output.is_some() {
                        self.builder.local(value, span)?.into()
                    } else {
                        value.into()
                    });
                    outputs.extend(output.zip(passed.last().copied()));
                }
            }
        }
        let callee = self.instance(plan.overload, bound, span)?;
        outputs.extend(
            self.builder.call(callee, &passed, span)?.map(|result| (plan.result, result.into())),
        );
        for (mut start, output) in outputs {
            let value = self.builder.value_of(output, span)?;
            self.write_ports(&mut start, value, vertex, span)?;
        }
        Ok(())
    }
}
