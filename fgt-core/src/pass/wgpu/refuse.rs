//! Refuses what wgpu lacks and no rewrite can give it. What a capability stands for is refused when
//! that is declared: see `config::capability`.

use spirv::{BuiltIn, GroupOperation, Op as Opcode};

use super::lacks;
use super::maths::{any, is_not_finite};
use crate::base::mapped::Mapped;

use crate::analysis::Uses;
use crate::base::diagnostic::{Fallible, Report};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::builtin::{Form, Lowering, Slot};
use crate::ir::{ConstantKind, EntryPoint, Flags, Function, Global, Inst, Module, Op, Value};
use crate::pass::lower::element_kind;
use crate::types::{Dimension, Image, Length, Scalar, Space, Type, TypeKind, Types};

/// What is lacking, and what to write instead.
type Refusal = Option<(&'static str, &'static str)>;

fn located(span: Span, refusal: Refusal) -> Fallible<()> {
    refusal.map_or(Ok(()), |(what, help)| Err(lacks(span, what, help)))
}

pub fn check(
    module: &Module,
    uses: &Uses,
    functions: &[u32],
    globals: &[u32],
    report: &mut Report,
) {
    let mut note = |outcome: Fallible<()>| outcome.unwrap_or_else(|refusal| report.add(refusal));
    for (entry, used) in module.entry_points.paired(&uses.entries) {
        if let refusal @ Err(_) = stage(module, entry) {
            note(refusal);
            continue;
        }
        let (mut has_position, mut aliased) = (false, Vec::<&Global>::new());
        for used in &used.globals {
            let global = module.global(used.global);
            if global.qualifiers.flags.has(Flags::ALIASED) {
                let place = |it: &Global| (it.qualifiers.set, it.qualifiers.binding);
                if let Some(other) = aliased.iter().find(|it| place(it) == place(global)) {
                    let help = "declare it once, and convert with `float_bits_to_uint` and its kin";
                    let error =
                        lacks(global.span, "two resources on one binding in one stage", help);
                    note(Err(error.related(other.span, "the other is declared here")));
                }
                aliased.push(global);
            }
            let Some(variable) = global.builtin else { continue };
            let builtin = variable.spirv(entry.stage, false);
            has_position |= builtin == BuiltIn::Position;
            let span = if global.span.is_none() { entry.span } else { global.span };
            if let Some(help) = builtin_variable(builtin, entry.stage, variable.name()) {
                note(Err(lacks(span, &format!("`{}`", variable.name()), help)));
            }
        }
        if entry.stage == Stage::Vertex && !has_position {
            note(Err(lacks(
                entry.span,
                "vertex shaders without a position",
                "assign `gl_position`",
            )));
        }
    }
    for &id in globals {
        let global = &module.globals[id as usize];
        note(located(global.span, variable(module, global)));
    }
    // By global: where a texture or sampler was first read, and whether that compared depths.
    let mut first_reads = vec![None; module.globals.len()];
    for &id in functions {
        let function = &module.functions[id as usize];
        for &call in &uses.functions[id as usize].builtins {
            if let inst @ &Inst { op: Op::Builtin(form), .. } = function.inst(call) {
                note(builtin(module, function, inst, form).and(depth_use(
                    module,
                    function,
                    inst,
                    form,
                    &mut first_reads,
                )));
            }
        }
        for operand in &function.operands {
            if let Value::Const(constant) = *operand
                && let ConstantKind::Specialized(at) = module.constants.get(constant).kind
            {
                let (declared, ty) =
                    (&module.constants.specialized[at as usize], module.constants.get(constant).ty);
                let is_wide = ty == Type::I64 || ty == Type::U64;
                let refusal = (
                    "this specialization constant",
                    "give it an id below 65536, a finite value, and `bool`, a float or a 32-bit integer as its type",
                );
                let is_refused = declared.id > 0xFFFF
                    || is_wide
                    || any(&module.constants, declared.default, &is_not_finite);
                note(located(declared.span, is_refused.then_some(refusal)));
            }
        }
    }
}

/// Only the languages that lay such an array out by its default length can have one as a value.
#[cfg(feature = "ir-extensions")]
pub fn specialized_lengths(module: &Module) -> Fallible<()> {
    let types = &module.types;
    let Some(entry) = module.entry_points.first().filter(|_| !types.default_lengths.is_empty())
    else {
        return Ok(());
    };
    for index in Type::FIRST_IN_TABLE..types.index_bound() {
        let ty = types.at(index);
        let is_shared = |global: &Global| global.ty == ty && global.space == Space::Workgroup;
        if types.facts(ty).is_uncounted && !module.globals.iter().any(is_shared) {
            let what = "specialized lengths outside shared memory";
            return Err(lacks(entry.span, what, "give the array a fixed length"));
        }
    }
    Ok(())
}

fn has_specialized_length(types: &Types, ty: Type) -> bool {
    types.as_array(ty).is_some_and(|array| {
        matches!(array.length, Length::Specialized(_))
            || has_specialized_length(types, array.element)
    })
}

fn stage(module: &Module, entry: &EntryPoint) -> Fallible<()> {
    if !matches!(entry.stage, Stage::Vertex | Stage::Fragment | Stage::Compute) {
        let what = format!("`{}_shader`", entry.stage.name());
        return Err(lacks(entry.span, &what, "it takes vertex, fragment and compute shaders"));
    }
    match entry.workgroup_size {
        Some((size, span)) if !size.iter().all(|&axis| module.constants.is_known(axis)) => {
            Err(lacks(
                span,
                "specialized workgroup sizes",
                "use a plain `const`, and set it with `define`",
            ))
        }
        _ => Ok(()),
    }
}

fn builtin_variable(builtin: BuiltIn, stage: Stage, name: &str) -> Option<&'static str> {
    use BuiltIn::*;
    Some(match builtin {
        InstanceIndex if name == "gl_instance_id" => {
            "use `gl_instance_index`, which counts the first instance"
        }
        ClipDistance if stage == Stage::Vertex => return None,
        Position
        | FragCoord
        | ViewIndex
        | InstanceIndex
        | VertexIndex
        | FragDepth
        | FrontFacing
        | PrimitiveId
        | BaryCoordKHR
        | BaryCoordNoPerspKHR
        | SampleId
        | GlobalInvocationId
        | LocalInvocationId
        | LocalInvocationIndex
        | WorkgroupId
        | NumWorkgroups
        | NumSubgroups
        | SubgroupId
        | SubgroupSize
        | SubgroupLocalInvocationId => return None,
        PointSize | PointCoord => {
            "its points are one pixel wide: draw larger ones as instanced quads"
        }
        BaseVertex | BaseInstance | DrawIndex => {
            "pass the number in a uniform buffer or a push constant"
        }
        ClipDistance | CullDistance => "pass the distance in an ordinary output, and `discard`",
        _ => "use a Vulkan target for this shader",
    })
}

fn variable(module: &Module, global: &Global) -> Refusal {
    let types = &module.types;
    let (facts, is_array) = (types.facts(global.ty), types.as_array(global.ty).is_some());
    let has = |scalar: Scalar| facts.scalar_set & 1 << scalar as u16 != 0;
    let is_interface = matches!(global.space, Space::Input | Space::Output);
    Some(match element_kind(types, global.ty) {
        _ if facts.has_address => {
            ("buffer addresses", "keep the data in one buffer, and use indices")
        }
        _ if has_specialized_length(types, global.ty) => {
            ("specialized array lengths", "use a plain `const`, and set it with `define`")
        }
        _ if has(Scalar::I16) || has(Scalar::U16) || has(Scalar::I8) || has(Scalar::U8) => {
            ("8- and 16-bit integers", "pack them into `u32`s, and use `bitfield_extract`")
        }
        _ if is_interface && (has(Scalar::F64) || has(Scalar::I64) || has(Scalar::U64)) => {
            ("64-bit inputs and outputs", "pass their bits as a `uvec2`")
        }
        _ if global.qualifiers.component.is_some_and(|first| first != 0) => {
            ("`component`", "give each input and output a location of its own")
        }
        _ if global.initializer.is_some_and(|it| any(&module.constants, it, &is_not_finite)) => {
            ("infinite first values", "assign the value at the start of the stage block")
        }
        _ if is_array && global.space.is_laid_out() => {
            ("arrays of buffers", "declare each buffer, or put the data in one buffer")
        }
        TypeKind::Array(_) if global.space == Space::Handle => {
            ("arrays of arrays of descriptors", "use one array, and work out the index")
        }
        TypeKind::Sampler { comparison: true }
        | TypeKind::SampledImage(Image { shadow: true, .. })
            if is_array =>
        {
            ("arrays of shadow samplers", "use one `sampler2DArrayShadow`, with a layer for each")
        }
        TypeKind::Image(image) | TypeKind::SampledImage(image) => match *image {
            Image { storage: true, .. } if is_array => {
                ("arrays of storage images", "use one `image2DArray`")
            }
            Image { storage: true, dimension: Dimension::Cube, .. } => {
                ("cube storage images", "use an `image2DArray` with six layers")
            }
            Image { storage: true, .. } if global.qualifiers.format.is_none() => {
                ("storage images without a format", "add the format, such as `rgba8`")
            }
            Image { dimension: Dimension::D1, arrayed, shadow, .. } if arrayed || shadow => {
                ("1D arrays and 1D shadow textures", "use a 2D texture that is one texel high")
            }
            Image { multisampled: true, arrayed: true, .. } => {
                ("multisampled arrays", "declare a texture for each layer")
            }
            _ => return None,
        },
        _ => return None,
    })
}

fn builtin(module: &Module, function: &Function, inst: &Inst, form: Form) -> Fallible<()> {
    let operands = function.operands(inst);
    let first = operands.first().map_or(Type::VOID, |&first| module.type_of(function, first));
    let (name, elsewhere) = (form.builtin.name(), "use a Vulkan target for this shader");
    let help = match (form.lowering(), module.types.kind(first)) {
        (Lowering::Atomic(..), TypeKind::Image(_)) => "keep the values in a storage buffer",
        (Lowering::Atomic(opcode, ..), _) => {
            return located(inst.span, atomic(module, function, operands[0], opcode));
        }
        (Lowering::Texture(Opcode::ImageQueryLod), _) => {
            "work the level out from `dfdx` and `dfdy`"
        }
        (Lowering::Texture(opcode), TypeKind::Image(image) | TypeKind::SampledImage(image)) => {
            return located(inst.span, texture(module, operands, form, opcode, image));
        }
        (Lowering::Subgroup(opcode), _) => match opcode {
            Opcode::GroupNonUniformElect => {
                "compare `gl_subgroup_invocation_id` with `subgroup_broadcast_first` of it"
            }
            Opcode::GroupNonUniformAllEqual => {
                "write `subgroup_all(x == subgroup_broadcast_first(x))`"
            }
            Opcode::GroupNonUniformInverseBallot | Opcode::GroupNonUniformBallotBitExtract => {
                "test the bit of the ballot with `>>` and `&`"
            }
            _ if first.is_bool()
                && !matches!(
                    opcode,
                    Opcode::GroupNonUniformAll
                        | Opcode::GroupNonUniformAny
                        | Opcode::GroupNonUniformBallot
                ) =>
            {
                return located(
                    inst.span,
                    Some(("this operation on `bool`", "convert it to `u32`")),
                );
            }
            _ => return Ok(()),
        },
        (Lowering::Reduce(_, [Opcode::GroupNonUniformBallotBitCount, ..]), _) => {
            "add up `bit_count` of the ballot's components"
        }
        (Lowering::Reduce(..), _) if first.is_bool() => {
            return located(inst.span, Some(("this operation on `bool`", "convert it to `u32`")));
        }
        (
            Lowering::Reduce(
                GroupOperation::InclusiveScan | GroupOperation::ExclusiveScan,
                opcodes,
            ),
            _,
        ) if !matches!(opcodes[1], Opcode::GroupNonUniformIAdd | Opcode::GroupNonUniformIMul) => {
            "it has scans that add and multiply; build others from `subgroup_shuffle_up`"
        }
        (Lowering::DebugPrintf, _) => "write the values to a storage buffer",
        _ if name == "frexp" && first.scalar() == Some(Scalar::F64) => elsewhere,
        _ => return Ok(()),
    };
    Err(lacks(inst.span, &format!("`{name}`"), help))
}

fn atomic(module: &Module, function: &Function, place: Value, for_floats: Opcode) -> Refusal {
    let ty = module.type_of(function, place);
    if let Value::Inst(access) = place
        && module
            .type_of(function, function.operand(function.inst(access), 0))
            .pointee()
            .is_numeric()
    {
        return Some(("atomic operations on a component of a vector", "use an array of scalars"));
    }
    let is_had = ty == Type::F32.pointer(Space::Storage)
        && !matches!(for_floats, Opcode::AtomicFMinEXT | Opcode::AtomicFMaxEXT);
    let refusal = (
        "this atomic operation on floats",
        "keep the bits in a `u32`, and loop on `atomic_comp_swap`",
    );
    (ty.pointee().is_float() && !is_had).then_some(refusal)
}

fn texture(
    module: &Module,
    operands: &[Value],
    form: Form,
    opcode: Opcode,
    image: &Image,
) -> Refusal {
    let picks_level = operands.iter().enumerate().any(|(position, operand)| {
        let is_zero = matches!(*operand, Value::Const(it) if module.constants.is_zero(it));
        match form.operand_slot(position) {
            Slot::Bias | Slot::Gradient => true,
            Slot::Lod => !is_zero,
            _ => false,
        }
    });
    Some(match opcode {
        Opcode::ImageQuerySize | Opcode::ImageQuerySizeLod if image.arrayed => {
            ("the size of an array texture", "pass the size in a uniform buffer")
        }
        Opcode::ImageSampleImplicitLod if image.texel != Scalar::F32 => {
            ("sampling of integer textures", "use `texel_fetch` or `texture_gather`")
        }
        Opcode::ImageSampleImplicitLod if image.shadow && picks_level => (
            "depth comparisons at a chosen level",
            "use `texture`, or `texture_lod` with level 0.0",
        ),
        _ => return None,
    })
}

/// To wgpu a depth texture and a comparing sampler are types of their own, which naga tells from use.
fn depth_use(
    module: &Module,
    function: &Function,
    inst: &Inst,
    form: Form,
    first_reads: &mut [Option<(Span, bool)>],
) -> Fallible<()> {
    let Lowering::Texture(
        opcode @ (Opcode::ImageSampleImplicitLod | Opcode::ImageGather | Opcode::ImageFetch),
    ) = form.lowering()
    else {
        return Ok(());
    };
    let Value::Inst(source) = function.operand(inst, 0) else { return Ok(()) };
    let (source, whole) = (function.inst(source), [Value::Inst(source)]);
    let compares =
        matches!(module.types.kind(source.ty), TypeKind::SampledImage(Image { shadow: true, .. }));
    for &half in if source.op == Op::Construct { function.operands(source) } else { &whole } {
        let Value::Inst(load) = half else { continue };
        let pointer = function.operand(function.inst(load), 0);
        let Value::Global(global) = function.root(pointer) else { continue };
        if compares && pointer != Value::Global(global) {
            return Err(lacks(inst.span, "arrays of depth textures", "use one `texture2DArray`"));
        }
        if opcode == Opcode::ImageFetch && pointer != Value::Global(global) {
            let help = "sample the texel's centre with `texture_lod` and a nearest sampler";
            return Err(lacks(inst.span, "`texel_fetch` from an array of textures", help));
        }
        let (first, compared) =
            *first_reads[global.0 as usize].get_or_insert((inst.span, compares));
        if compared != compares {
            let help = "declare it twice, with two bindings, and use one for comparisons alone";
            let error = lacks(
                inst.span,
                "one texture or sampler for comparisons and for plain reads",
                help,
            );
            return Err(error.related(first, "the other use is here"));
        }
    }
    Ok(())
}
