//! Built-in functions, variables and constants under GLSL's names.

use super::convert::scalar_distance;

use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::builtin::{self, Builtin, Form, Misfit, Resolved, Slot, Variable};
use crate::error;
use crate::ir::{Argument, ConstantKind, Flags, Lvalue, Rvalue, Value, printf};
use crate::sema::ast::{ExprId, Name};
use crate::sema::call::Arguments;
use crate::sema::scope::Predefined;
use crate::sema::{Checker, Operand, Outcome, fail};
use crate::types::{Number, Scalar, Space, Type};

/// The least values that GLSL 4.60 allows for the limits that shaders size their arrays by.
const LIMITS: &str = "VertexAttribs 16 VertexUniformComponents 1024 VertexUniformVectors 256 \
    VertexOutputComponents 64 VertexOutputVectors 16 VaryingComponents 60 VaryingFloats 60 \
    VaryingVectors 15 FragmentInputComponents 128 FragmentInputVectors 15 \
    FragmentUniformComponents 1024 FragmentUniformVectors 256 TextureImageUnits 16 \
    VertexTextureImageUnits 16 CombinedTextureImageUnits 96 ImageUnits 8 ImageSamples 0 DrawBuffers 8 \
    ClipDistances 8 CullDistances 8 CombinedClipAndCullDistances 8 PatchVertices 32 TessGenLevel 64 \
    TessPatchComponents 120 TessControlInputComponents 128 TessControlOutputComponents 128 \
    TessControlTotalOutputComponents 4096 TessControlUniformComponents 1024 \
    TessControlTextureImageUnits 16 TessEvaluationInputComponents 128 \
    TessEvaluationOutputComponents 128 TessEvaluationUniformComponents 1024 \
    TessEvaluationTextureImageUnits 16 GeometryOutputVertices 256 GeometryInputComponents 64 \
    GeometryOutputComponents 128 GeometryTotalOutputComponents 1024 GeometryUniformComponents 1024 \
    GeometryTextureImageUnits 16 GeometryVaryingComponents 64 ComputeUniformComponents 1024 \
    ComputeTextureImageUnits 16 ComputeImageUniforms 8 ComputeAtomicCounters 8 \
    ComputeAtomicCounterBuffers 8 VertexImageUniforms 0 FragmentImageUniforms 8 CombinedImageUniforms 48 \
    CombinedShaderOutputResources 16 TransformFeedbackBuffers 4 \
    TransformFeedbackInterleavedComponents 64 Viewports 16 Samples 4 ProgramTexelOffset 7 \
    DualSourceDrawBuffersEXT 1";

impl Checker<'_> {
    pub(in crate::sema) fn c_predefined(
        &mut self,
        symbol: crate::base::intern::Symbol,
    ) -> Predefined {
        let module = &mut self.builder.module;
        let name = module.names.text(symbol);
        match super::types::named(&mut module.types, name) {
            Some(ty) => Predefined::Type(ty),
            None => Builtin::find_glsl(name).map_or(Predefined::Nothing, Predefined::Function),
        }
    }

    /// A name that is neither declared nor a row of the table of variables.
    pub(in crate::sema) fn c_builtin_name(&mut self, name: Name) -> Outcome<Operand> {
        let (text, span) = (self.text(name.symbol), name.span);
        let limit = text.strip_prefix("gl_Max").and_then(|rest| {
            LIMITS.split(' ').skip_while(|&word| word != rest).nth(1)?.parse().ok()
        });
        let value = match (text, limit) {
            (_, Some(limit)) => {
                match self.c.specialized_limits.iter().find(|it| it.0 == name.symbol) {
                    Some(specialized) => specialized.1,
                    None => self.builder.i32(limit),
                }
            }
            ("gl_FragColor" | "gl_FragData", _) if self.unit_stage() == Stage::Fragment => {
                return self.legacy_output(name).map(Operand::Place);
            }
            ("gl_MatrixUseA" | "gl_CooperativeMatrixLayoutRowMajor", _) => self.builder.i32(0),
            ("gl_MatrixUseB" | "gl_CooperativeMatrixLayoutColumnMajor", _) => self.builder.i32(1),
            ("gl_ClusterIDNoneNV", _) => self.builder.i32(-1),
            ("gl_MatrixUseAccumulator", _) => self.builder.i32(2),
            ("gl_MatrixOperandsSaturatingAccumulation", _) => self.builder.i32(16),
            ("gl_MinProgramTexelOffset", _) => self.builder.i32(-8),
            ("gl_MaxComputeWorkGroupCount", _) => {
                self.builder.filled(Type::I32.with_rows(3), Number::Int(65535))
            }
            ("gl_MaxComputeWorkGroupSize", _) => {
                let extents = [1024, 1024, 64].map(|extent| self.builder.i32(extent));
                self.builder.construct(Type::I32.with_rows(3), &extents, span)?
            }
            ("gl_WorkGroupSize", _) => self.workgroup_size_constant(span)?,
            ("gl_ObjectToWorld3x4EXT" | "gl_WorldToObject3x4EXT", _)
                if let Some(variable) = Variable::find_glsl(&text.replace("3x4", "")) =>
            {
                let matrix = self.builder.builtin_global(variable, Space::Input, 0, span);
                let matrix = self.builder.load(matrix, span)?;
                self.call_named("transpose", &[matrix], span)?
            }
            _ if let Some((scalar, value)) = builtin::glsl_constant(text) => {
                self.builder.filled(Type::of(scalar), Number::Int(value))
            }
            _ => return Err(self.unknown_value(name)),
        };
        Ok(Operand::Value(value))
    }

    /// glslang lets a built-in function, or `+=` and its like, read a `writeonly` buffer. The module must then not say so.
    pub(in crate::sema) fn read_write_only(
        &mut self,
        mut place: Lvalue,
        span: Span,
    ) -> Outcome<Operand> {
        if let Value::Global(id) = place.root {
            let global = &mut self.builder.module.globals[id.0 as usize];
            global.qualifiers.flags = global.qualifiers.flags.without(Flags::WRITEONLY);
            let warning = error!(NotReadable, span, "this reads a `writeonly` buffer")
                .related(global.span, "declared here");
            self.report.add(warning.help("remove `writeonly`").warning());
            place.readable = true;
        }
        self.value_of(Operand::Place(place), span).map(Operand::Value)
    }

    /// glslang also lets an assignment write through a `readonly` reference.
    pub(in crate::sema) fn write_read_only(&mut self, place: Lvalue, span: Span) -> Lvalue {
        let warning = error!(NotAssignable, span, "this writes through a `readonly` reference");
        self.report.add(warning.help("remove `readonly`").warning());
        self.builder.make_writable(place)
    }

    /// The nearest form that takes the arguments, and the types that they must be converted to or from.
    pub(in crate::sema) fn converted_form(
        &self,
        builtin: Builtin,
        operands: &[Operand],
    ) -> Option<(Form, Vec<Type>)> {
        use Scalar::*;
        let given: Vec<Type> = operands.mapped(|operand| operand.ty().unwrap_or(Type::VOID));
        // `abs(1u)` is a `float`: 64 bits would ask more of the device.
        for promoted in
            [None, Some(I32), Some(U32), Some(F16), Some(F32), Some(I64), Some(U64), Some(F64)]
        {
            for form in builtin.forms() {
                if let Some(types) = self.fit_by_converting(form, &given, promoted) {
                    return Some((form, types));
                }
            }
        }
        None
    }

    /// `promoted` is the scalar that the form's generic arguments are given first.
    fn fit_by_converting(
        &self,
        form: Form,
        given: &[Type],
        promoted: Option<Scalar>,
    ) -> Option<Vec<Type>> {
        let (slots, mut types) = (form.slots(), given.to_vec());
        let convert = |position: usize, to: Scalar| {
            let from = given[position].scalar()?;
            let distance = match slots.get(position) {
                Some(slot) if slot.is_out() => scalar_distance(to, from),
                Some(slot) if slot.takes_place() && from != to => None,
                _ => scalar_distance(from, to),
            };
            distance.map(|_| given[position].with_scalar(to))
        };
        for (position, slot) in slots.iter().enumerate().take(given.len()) {
            if let (Slot::T | Slot::Splat | Slot::Part | Slot::RowVector, Some(to)) =
                (slot, promoted)
            {
                types[position] = convert(position, to)?;
            }
        }
        for _ in 0..=types.len().min(builtin::MOST_ARGUMENTS) {
            let arguments: Vec<_> = types.mapped(|&ty| builtin::Argument::Typed(ty));
            match form.fit(&self.builder.module.types, &arguments) {
                Ok(_) => return Some(types),
                Err(Misfit::Argument(position, wanted)) => {
                    // Where no one type is wanted, as for a projected coordinate, a float is.
                    let converted = convert(position, wanted.scalar().unwrap_or(Scalar::F32))?;
                    if std::mem::replace(&mut types[position], converted) == converted {
                        return None;
                    }
                }
                Err(_) => return None,
            }
        }
        None
    }

    pub(in crate::sema) fn c_call_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &Arguments,
        span: Span,
    ) -> Outcome<Option<Operand>> {
        let (mut operands, count) = (arguments.operands.as_slice(), arguments.operands.len());
        if let (true, [image, ..]) = (self.c.has_guarded_images, arguments.written) {
            self.check_image_parameter(builtin, image.value)?;
        }
        let with_payload;
        if let ([.., slot @ (Slot::Payload | Slot::Callee)], [others @ .., last]) =
            (Form { builtin, signature: 0 }.slots(), operands)
        {
            let at = self.span(arguments.written[count - 1].value);
            with_payload =
                [others, &[self.payload(*last, matches!(slot, Slot::Payload), at)?]].concat();
            operands = &with_payload;
        }
        let exact = self.resolve(builtin, operands);
        let converted = if exact.is_some() { None } else { self.converted_form(builtin, operands) };
        let (mut spans, mut passed) = (Vec::with_capacity(count), Vec::with_capacity(count));
        // Each argument that is written as another type, with the variable that stands in for it.
        let mut stand_ins = Vec::new();
        while passed.len() < count {
            let (operand, at) =
                (operands[passed.len()], self.span(arguments.written[passed.len()].value));
            spans.push(at);
            passed.push(match (operand, &converted) {
                (Operand::Value(value), None) => Argument::Value(value),
                (Operand::Place(place), None) => Argument::Place(place),
                (Operand::Place(place), Some((_, types))) if place.ty == types[passed.len()] => {
                    Argument::Place(place)
                }
                (Operand::Place(place), Some((form, types)))
                    if form.slots().get(passed.len()).is_some_and(|slot| slot.is_out()) =>
                {
                    let stand_in = self.builder.variable(types[passed.len()], at)?;
                    stand_ins.push((place, stand_in, at));
                    Argument::Place(stand_in)
                }
                (_, Some((_, types))) => {
                    let (expr, ty) = (arguments.written[passed.len()].value, types[passed.len()]);
                    let operand = self.widened(operand, expr, Some(ty));
                    Argument::Value(self.coerce(operand, ty, at)?)
                }
                _ => Argument::Value(self.value_of(operand, at)?),
            });
        }
        if let [Argument::Value(Rvalue { value: Value::Const(_), ty: Type::F32, .. }), ..] =
            passed[..]
            && let (Some(Resolved { form, .. }), _) | (_, Some((form, _))) = (&exact, &converted)
            && let Some(folded) = self.folded_call(*form, arguments)
        {
            return Ok(Some(folded));
        }
        let result = match &exact {
            Some(resolved) => self.builder.call_resolved(resolved, &passed, &spans, span)?,
            None => self.builder.call_builtin(builtin, &passed, &spans, span)?,
        };
        for (place, stand_in, at) in stand_ins {
            let value = self.coerce(Operand::Place(stand_in), place.ty, at)?;
            self.builder.store(place, value, at)?;
        }
        if result.is_none() {
            self.check_statement(builtin, &passed, &spans, span)?;
        }
        // A count of the bits of a small integer is as small.
        if let (Some(count), [only]) = (result, &passed[..])
            && count.ty.is_integer()
            && let Some(bits @ (8 | 16)) = only.ty().scalar().map(Scalar::bits)
            && matches!(builtin.name(), "bit_count" | "find_lsb" | "find_msb")
        {
            let ty = count.ty.with_scalar(if bits == 8 { Scalar::I8 } else { Scalar::I16 });
            return Ok(Some(Operand::Value(self.builder.convert(count, ty, span)?)));
        }
        Ok(result.map(Operand::Value))
    }

    /// What GLSL asks of the calls of `barrier` and `debugPrintfEXT`.
    fn check_statement(
        &mut self,
        builtin: Builtin,
        passed: &[Argument],
        spans: &[Span],
        span: Span,
    ) -> Outcome<()> {
        let module = &self.builder.module;
        match (builtin.name(), passed) {
            ("barrier", _)
                if self.unit_stage() == Stage::TessControl
                    && (!self.c.is_early_in_main || self.builder.depth() > 0) =>
            {
                let error = error!(InvalidArgument, span, "`barrier` cannot stand here");
                return fail(
                    error.note("in this stage it must be in `main`, outside any branch or loop, and before any `return`"),
                );
            }
            (
                "debug_printf",
                [Argument::Value(Rvalue { value: Value::Const(format), .. }), values @ ..],
            ) if let ConstantKind::Text(format) = module.constants.get(*format).kind => {
                let types: Vec<_> = values.mapped(|value| value.ty());
                // glslang takes any format.
                if let Err(error) =
                    printf::check(module, self.text(format), &types, spans[0], &spans[1..])
                {
                    self.report.add(error.warning());
                }
            }
            _ => {}
        }
        Ok(())
    }

    /// `nonuniformEXT(expr)`. It marks only an index: the compiler works out itself which
    /// descriptors are not uniform.
    pub(super) fn non_uniform(
        &mut self,
        builtin: Builtin,
        expr: ExprId,
        span: Span,
    ) -> Outcome<Option<Operand>> {
        let operand = self.operand(expr)?;
        if !operand.ty().is_some_and(Type::is_integer) {
            return Ok(Some(operand));
        }
        let index = Argument::Value(self.value_of(operand, span)?);
        Ok(self.builder.call_builtin(builtin, &[index], &[], span)?.map(Operand::Value))
    }

    /// The variable that `traceRayEXT` or `executeCallableEXT` names by its location.
    fn payload(&self, location: Operand, is_ray: bool, span: Span) -> Outcome<Operand> {
        let location = match location {
            Operand::Value(value)
                if let Some(Number::Int(location)) = self.builder.number(value) =>
            {
                location
            }
            _ => {
                return fail(error!(
                    NotConstant,
                    span, "this must be the location of a variable, as a constant"
                ));
            }
        };
        let (spaces, keyword) = match is_ray {
            true => ([Space::RayPayload, Space::RayPayloadIn], "rayPayloadEXT"),
            false => ([Space::CallableData, Space::CallableDataIn], "callableDataEXT"),
        };
        match self
            .c
            .payloads
            .iter()
            .find(|known| spaces.contains(&known.0) && known.1 as i128 == location)
        {
            Some(known) => Ok(Operand::Place(known.2)),
            None => {
                fail(error!(UnknownName, span, "no `{keyword}` variable has location {location}"))
            }
        }
    }
}
