//! Compiles every signature of every row at every type, and every variable in every stage, from
//! source text that is made from the table. The package `fgt-tests` checks the values.

use std::collections::BTreeSet;

use spirv::Capability;

use super::signature::family;
use super::{Argument, Builtin, Effect, Form, Slot, Variable, resolve};
use crate::config::capability::CapabilityRow;
use crate::types::{Array, Dimension, Length, Scalar, Type, TypeKind, Types};
use crate::{Options, Source, Span, SpirvVersion, Stage, Target};

/// The source of one stage, as it grows.
#[derive(Default)]
struct Shader {
    types: Types,
    declared: BTreeSet<String>,
    declarations: String,
    body: String,
}

impl Shader {
    fn name(&self, ty: Type) -> String {
        self.types.name(ty, &Default::default())
    }

    /// A variable of this kind and type. In `modifiers`, `#` is a number that no other has.
    fn variable(&mut self, keyword: &str, modifiers: &str, ty: Type) -> String {
        let ty = self.name(ty);
        let name = format!("{keyword}_{}", ty.replace(['[', ']', ';', ' '], "_"));
        if self.declared.insert(name.clone()) {
            let alike = self.declared.iter().filter(|it| (keyword == "in") == it.starts_with("in"));
            let modifiers = modifiers.replace('#', &alike.count().to_string());
            self.declarations += &format!("{keyword} {name} {modifiers} : {ty}\n");
        }
        name
    }

    /// The text and the type of an argument.
    fn argument(&mut self, slot: Slot, subject: Type, splat: bool) -> (String, Type) {
        let (generic, image) = match self.types.kind(subject) {
            TypeKind::Image(it) | TypeKind::SampledImage(it) => (Type::of(it.texel), Some(*it)),
            _ => (subject, None),
        };
        let mut array = |element, count| {
            let array = Array { element, length: Length::Fixed(count), stride: None };
            self.types.array(array, Span::NONE).unwrap()
        };
        let ty = match slot {
            Slot::Offsets => array(Type::I32.with_rows(2), 4),
            Slot::OutCorners => array(Type::VEC3, 3),
            Slot::Image => subject,
            Slot::Splat if splat => generic.component(),
            Slot::Condition if splat => Type::BOOL,
            Slot::RowVector => generic.with_rows(if splat { 2 } else { 3 }),
            Slot::Projected if splat => Type::VEC4,
            Slot::Payload | Slot::Callee | Slot::Values => Type::VEC3,
            Slot::Query => self.types.opaque(TypeKind::RayQuery),
            Slot::Scene => self.types.opaque(TypeKind::AccelerationStructure),
            Slot::Text => self.types.opaque(TypeKind::Text),
            _ => slot.ty(generic, &image),
        };
        let text = match (slot, image) {
            (Slot::Image, Some(image)) => {
                let texel = image.texel;
                let suffix =
                    ["ui", "i", "f"][texel.is_signed() as usize + 2 * texel.is_float() as usize];
                let modifier = match image.dimension {
                    Dimension::Subpass => format!("input_attachment_index({})", ty.index() % 8),
                    _ if image.storage => format!("r{}{suffix}", texel.bits()),
                    _ => String::new(),
                };
                self.variable("uniform", &format!("binding(#) {modifier}"), ty)
            }
            (Slot::Scene, _) => self.variable("uniform", "binding(#)", ty),
            (Slot::Place, _) => self.variable("buffer", "binding(#)", ty),
            (Slot::Input, _) => self.variable("in", "location(#)", ty),
            (Slot::Payload, _) => self.variable("ray_payload", "", ty),
            (Slot::Callee, _) => self.variable("callable_data", "", ty),
            (Slot::Query, _) => "query".into(),
            (Slot::Text, _) => "\"%v3f\"".into(),
            (Slot::Offsets, _) => "[ivec2(1); 4]".into(),
            (Slot::Scope, _) => "gl_scope_subgroup".into(),
            (Slot::Storage, _) => "gl_storage_semantics_buffer | gl_storage_semantics_image".into(),
            (Slot::Semantics, _) => "ORDER".into(),
            (Slot::Stream, _) => "0".into(),
            _ if slot.is_constant() || splat && matches!(slot, Slot::AnyOffset) => {
                format!("{}(1)", self.name(ty))
            }
            _ => self.variable("private", "", ty),
        };
        (text, ty)
    }

    /// With `splat`, slots that take two types get the other one.
    fn call(&mut self, form: Form, subject: Type, splat: bool) {
        let (mut texts, mut arguments) = (Vec::new(), Vec::new());
        for (position, &slot) in form.slots().iter().enumerate() {
            // One argument must still say what `T` is.
            let is_last = position + 1 == form.slots().len();
            let has_t = form.slots().iter().any(|slot| matches!(slot, Slot::T | Slot::Image));
            let (text, ty) = self.argument(slot, subject, splat && (has_t || !is_last));
            texts.push(text);
            arguments.push(Argument::Typed(ty));
        }
        let name = form.builtin.name();
        let order = if name.ends_with("store") { "release" } else { "acquire" };
        let call = format!("{name}({})", texts.join(", "));
        let call = call.replace("ORDER", &format!("gl_semantics_{order}"));
        let resolved = resolve(&self.types, form.builtin, &arguments).expect(&call);
        assert!(resolved.form == form, "{call} takes another signature");
        let line = if form.has_result() {
            format!("{} = {call}\n", self.variable("private", "", resolved.result))
        } else if form.effect() == Effect::Terminates {
            format!("if {} {{ {call} }}\n", self.variable("private", "", Type::BOOL))
        } else {
            call + "\n"
        };
        self.body += &line;
    }

    /// Every type that the form's variable can be; `VOID` if it has none.
    fn subjects(&mut self, form: Form) -> Vec<Type> {
        let bits = form.definition().family;
        let mut found = if bits == 0 { vec![Type::VOID] } else { Vec::new() };
        for scalar in Scalar::ALL {
            for (columns, rows) in (0..16).map(|at| (at / 4 + 1, at % 4 + 1)) {
                let ty = Type::numeric(scalar, columns, rows);
                if (columns == 1 || rows > 1) && family::of_numeric(ty) & !bits == 0 {
                    found.push(ty);
                }
            }
        }
        let shapes = "1D 2D 3D Cube 2DRect Buffer 1DArray 2DArray CubeArray 2DMS 2DMSArray";
        let mut names = vec!["subpassInput".to_owned(), "subpassInputMS".into()];
        for shape in shapes.split(' ') {
            names.extend(["sampler", "texture", "image"].map(|kind| format!("{kind}{shape}")));
            names.push(format!("sampler{shape}Shadow"));
        }
        for (name, prefix) in
            names.iter().flat_map(|it| ["", "i", "u", "i64", "u64"].map(|p| (it, p)))
        {
            let Some(ty) = self.types.named(&format!("{prefix}{name}")) else { continue };
            let needed = match self.types.kind(ty) {
                TypeKind::Image(image) => family::of_image(image, false),
                TypeKind::SampledImage(image) => family::of_image(image, true),
                _ => continue,
            };
            if needed & !bits == 0 {
                found.push(ty);
            }
        }
        assert!(!found.is_empty(), "nothing fits a signature of `{}`", form.builtin.name());
        found
    }

    /// Whether `target` has this form at this type.
    fn is_in(&self, target: Target, form: Form, subject: Type) -> bool {
        let has = |capability| CapabilityRow::of(capability).unwrap().is_in(target);
        let uses = |wanted: fn(&Slot) -> bool| form.slots().iter().any(wanted);
        let (name, is_opengl) = (self.name(subject), target == Target::OpenGl45);
        let has_id = form.builtin.name().ends_with("broadcast");
        let is_vulkan_only = ["8", "16", "64", "texture"].iter().any(|part| name.contains(part))
            || form.builtin.name().contains("16") && !form.builtin.name().contains("m2x16")
            || form.builtin.name().contains("unpack8")
            || form.is_atomic() && (subject.is_float() || name.starts_with("image"))
            || uses(|slot| matches!(slot, Slot::Text));
        has(form.capability())
            && (has(Capability::GroupNonUniform) || !uses(|slot| matches!(slot, Slot::Scope)))
            && (!has_id || target.highest_spirv() >= SpirvVersion::V1_5)
            && if is_opengl { !is_vulkan_only } else { !name.contains("Rect") }
    }

    /// Compiles it, with spirv-val if that is there.
    fn compile(&self, stage: Stage, target: Target, primitive: &str) {
        let (modes, end) = match stage {
            Stage::TessControl => ("vertices(3)".into(), ""),
            Stage::TessEvaluation => ("input(triangles)".into(), ""),
            Stage::Geometry => ("input(points) output(points) max_vertices(1)".into(), ""),
            Stage::Compute => ("workgroup_size(1)".into(), ""),
            Stage::Task => ("workgroup_size(1)".into(), "emit_mesh_tasks(1, 1, 1)"),
            Stage::Mesh => (
                format!("workgroup_size(1) output({primitive}) max_vertices(3) max_primitives(1)"),
                "",
            ),
            _ => (String::new(), ""),
        };
        let Shader { declarations, body, .. } = self;
        let query = if body.contains("(query") { "let query: rayQuery" } else { "" };
        let text =
            format!("{declarations}{}_shader {modes} {{\n{query}\n{body}{end}\n}}", stage.name());
        let mut options = Options { target, optimize: false, ..Options::default() };
        let help = std::process::Command::new("spirv-val").arg("--help").output();
        options.spirv_val = std::env::var_os("FGT_REQUIRE_TOOLS").is_some()
            || help.is_ok_and(|it| String::from_utf8_lossy(&it.stdout).contains("vulkan1.4"));
        if !options.spirv_val {
            eprintln!("compiled without spirv-val, which is missing or old");
        }
        if target == Target::Vulkan14 {
            options.spirv = Some(SpirvVersion::V1_6);
        }
        if let Err(failure) = crate::compile(Source::text("table.fgt", &text), &options) {
            panic!("{stage:?} for {target}:\n{}", failure.diagnostics);
        }
    }
}

const TARGETS: [Target; 4] =
    [Target::Vulkan10, Target::Vulkan12, Target::Vulkan14, Target::OpenGl45];

fn stages_in(target: Target) -> impl Iterator<Item = Stage> {
    let has_all = target.highest_spirv() >= SpirvVersion::V1_4;
    let is_old =
        |stage| stage as u8 <= Stage::Compute as u8 && !matches!(stage, Stage::Task | Stage::Mesh);
    Stage::ALL.into_iter().filter(move |&stage| has_all || is_old(stage))
}

#[test]
fn every_signature_gives_a_valid_module() {
    let forms: Vec<Form> = Builtin::all().flat_map(Builtin::forms).collect();
    let mut missing = BTreeSet::new();
    let mut shader = Shader::default();
    let subjects: Vec<Vec<Type>> = forms.iter().map(|&form| shader.subjects(form)).collect();
    for (position, subjects) in subjects.iter().enumerate() {
        missing.extend(subjects.iter().map(|subject| (position, subject.0)));
    }
    for (target, stage) in
        TARGETS.iter().flat_map(|&it| stages_in(it).map(move |stage| (it, stage)))
    {
        shader = Shader { types: shader.types, ..Shader::default() };
        for (position, &form) in forms.iter().enumerate().filter(|it| it.1.stages().contains(stage))
        {
            let mut subjects = subjects[position].clone();
            subjects.retain(|&subject| shader.is_in(target, form, subject));
            // Types meet stages only in sampling, so elsewhere one stage takes them all.
            let samples =
                form.effect() == Effect::Convergent && matches!(form.slots(), [Slot::Image, ..]);
            if stage != Stage::Fragment && !(samples && stage == Stage::Compute) {
                subjects.truncate(1);
            }
            let has_choice = form.slots().iter().any(|slot| {
                use Slot::*;
                matches!(slot, Splat | Condition | RowVector | Projected | AnyOffset)
            });
            for subject in subjects {
                missing.remove(&(position, subject.0));
                shader.call(form, subject, false);
                if has_choice {
                    shader.call(form, subject, true);
                }
            }
        }
        shader.compile(stage, target, "points");
    }
    // No target has both rectangles, and what only Vulkan has.
    missing.retain(|&(_, subject)| !shader.name(Type(subject)).contains("Rect"));
    let names: Vec<_> = missing.iter().map(|&(at, _)| forms[at].builtin.name()).collect();
    assert!(names.is_empty(), "left out: {names:?}");
}

#[test]
fn every_variable_gives_a_valid_module() {
    let mut missing: BTreeSet<&str> = Variable::all().map(Variable::name).collect();
    for (target, stage) in
        TARGETS.iter().flat_map(|&it| stages_in(it).map(move |stage| (it, stage)))
    {
        let kinds: &[&str] =
            if stage == Stage::Mesh { &["point", "line", "triangle"] } else { &[""] };
        for kind in kinds {
            let mut shader = Shader::default();
            if stage == Stage::Mesh {
                shader.body += "set_mesh_outputs(1, 1)\n";
            }
            for variable in Variable::all() {
                let (name, is_input) = (variable.name(), variable.input_stages().contains(stage));
                if !is_input && !variable.output_stages().contains(stage)
                    || !CapabilityRow::of(variable.capability(stage)).unwrap().is_in(target)
                    || name.ends_with("_indices") && !name.contains(kind)
                {
                    continue;
                }
                missing.remove(name);
                let vertex = if stage == Stage::TessControl { "[gl_invocation_id]" } else { "[0]" };
                let mut place = match name.split_once('.') {
                    Some((block, member)) => format!("{block}{vertex}.{member}"),
                    None if variable.is_per_vertex() => format!("{name}{vertex}"),
                    None => name.into(),
                };
                place += variable.row().length.map_or("", |_| "[0]");
                let ty = Type::from_name(variable.row().element).unwrap();
                let other = shader.variable("private", "", ty);
                let (to, from) = if is_input { (other, place) } else { (place, other) };
                shader.body += &format!("{to} = {from}\n");
            }
            shader.compile(stage, target, &format!("{kind}s"));
        }
    }
    assert!(missing.is_empty(), "left out: {missing:?}");
}

#[test]
fn every_row_is_found_by_its_name() {
    assert!(Builtin::all().all(|builtin| Builtin::find(builtin.name()) == Some(builtin)));
    assert!(Variable::all().all(|variable| Variable::find(variable.name()) == Some(variable)));
    assert!(Builtin::find("texelFetch").is_none() && Variable::find("gl_in").is_none());
}

#[test]
fn glsl_names_follow_the_rule_or_their_exception() {
    let functions = "texelFetch dFdx findLSB packUnorm2x16 traceRayEXT rayQueryGetRayTMinEXT \
        sparseTextureLodARB atomicCompSwap float16BitsToInt16 inversesqrt";
    for name in functions.split_whitespace() {
        assert!(Builtin::all().any(|builtin| builtin.glsl_name() == name), "{name}");
    }
    let variables = "gl_FragCoord gl_WorkGroupID gl_PrimitiveIDIn gl_LaunchIDEXT gl_in.gl_Position \
        gl_MeshVerticesEXT.gl_Position gl_MeshPrimitivesEXT.gl_CullPrimitiveEXT gl_RayTminEXT";
    for name in variables.split_whitespace() {
        assert!(Variable::all().any(|variable| variable.glsl_name() == name), "{name}");
    }
}

#[test]
fn literals_take_the_type_that_the_signature_needs() {
    use Argument::{Float, Int, Typed};
    let half = Type::F16.with_rows(3);
    let cases: &[(&str, &[Argument], Option<Type>)] = &[
        ("max", &[Int, Int], Some(Type::I32)),
        ("max", &[Int, Float], Some(Type::F32)),
        ("max", &[Int, Typed(half)], Some(half)),
        ("max", &[Typed(Type::U32), Float], None),
        ("sqrt", &[Int], Some(Type::F32)),
        ("bit_count", &[Float], None),
        ("uint_bits_to_float", &[Int], Some(Type::F32)),
        ("double_bits_to_int64", &[Float], Some(Type::I64)),
        ("select", &[Typed(Type::BOOL.with_rows(2)), Float, Int], Some(Type::VEC2)),
        ("dot", &[Typed(half), Float], None),
        ("modf", &[Float, Float], None),
    ];
    for &(name, arguments, result) in cases {
        let resolved = resolve(&Types::default(), Builtin::find(name).unwrap(), arguments);
        assert_eq!(resolved.map(|it| it.result), result, "{name}");
    }
}
