//! Inputs and outputs as GLSL has them, and the changes to them that the options ask for.

use spirv::{BuiltIn, Op as Opcode};

use crate::analysis::{Usage, Uses};
use crate::base::diagnostic::Fallible;
use crate::base::sort::sort;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::builtin::Lowering;
use crate::config::glsl_feature::{DRAW_PARAMETERS, MODERN, PIXEL_LOCAL, VARYING_BLOCKS};
use crate::config::{GlslOptions, GlslVersion};
use crate::error;
use crate::ir::{BinaryOp, Flags, FunctionId, Global, GlobalId, Module, Op, Qualifiers, Value};
use crate::pass::edit::{Editor, may_have};
use crate::pass::lower::{Rewrite, add_global, builtin_input, varyings};
use crate::types::{Dimension, Format, Layout, Space, Type, TypeKind};

/// The formats of `GL_EXT_shader_pixel_local_storage`, with how many components each has.
const PIXEL_FORMATS: [(&str, u32); 12] = [
    ("r11f_g11f_b10f", 3),
    ("r32f", 1),
    ("rg16f", 2),
    ("rgb10_a2", 4),
    ("rgba8", 4),
    ("rg16", 2),
    ("rgba8i", 4),
    ("rg16i", 2),
    ("rgb10_a2ui", 4),
    ("rgba8ui", 4),
    ("rg16ui", 2),
    ("r32ui", 1),
];

/// Splits what no vertex input or fragment output can be, and interpolates alike in all stages. An
/// output that is indexed on ES, or read back from pixel local storage, is copied in the same way.
pub fn adapt(module: &mut Module, uses: &Uses, version: GlslVersion, plan: &mut [Rewrite]) {
    let mut split = Vec::new();
    for (entry, used) in module.entry_points.iter().zip(&uses.entries) {
        let functions = &used.functions;
        for used in &used.globals {
            let global = module.global(used.global);
            if global.qualifiers.location.is_none() || global.builtin.is_some() {
                continue;
            }
            let array = module.types.as_array(global.ty);
            let has_arrays = match (entry.stage, global.space) {
                (Stage::Vertex, Space::Input) => version.has(&VARYING_BLOCKS),
                (Stage::Fragment, Space::Output) => version.has(&MODERN) && !version.is_es(),
                _ => continue,
            };
            let element = array.filter(|_| has_arrays).map_or(global.ty, |array| array.element);
            let is_output = global.space == Space::Output;
            if !element.is_numeric()
                || element.is_matrix() && is_output
                || is_output && version.is_es() && is_indexed(module, functions, used.global)
                || is_output && global.qualifiers.format.is_some() && used.usage.has(Usage::READ)
            {
                split.push(used.global.0);
            }
        }
    }
    if !version.is_vulkan() {
        varyings::match_interpolation(module, uses);
    }
    sort(&mut split);
    split.dedup();
    varyings::split(module, &split, plan);
}

/// Whether a variable picks a part of this global, which ES forbids for a fragment output.
fn is_indexed(module: &Module, functions: &[FunctionId], global: GlobalId) -> bool {
    functions.iter().map(|&id| module.function(id)).any(|function| {
        function.insts.iter().any(|inst| {
            inst.op == Op::Access
                && function.operand(inst, 0) == Value::Global(global)
                && matches!(function.operand(inst, 1), Value::Inst(_))
        })
    })
}

/// Marks the variables that live in pixel local storage, by giving each its format.
pub fn pixel_local(
    module: &mut Module,
    globals: &[u32],
    options: &GlslOptions,
    version: GlslVersion,
) -> Fallible<()> {
    // The other stages of a program are compiled with the same options.
    let Some(fragment) = module.entry_points.iter().position(|it| it.stage == Stage::Fragment)
    else {
        return Ok(());
    };
    for (order, (name, format)) in options.pixel_local.iter().enumerate() {
        let mut span = module.entry_points[fragment].span;
        version.way_to(&PIXEL_LOCAL).ok_or_else(|| version.lacks(&PIXEL_LOCAL, span))?;
        let (Some(&(_, rows)), Some(known)) =
            (PIXEL_FORMATS.iter().find(|row| row.0 == format), Format::from_name(format))
        else {
            let error = error!(InvalidOption, span, "pixel local storage has no format `{format}`");
            return Err(error.note(&format!("it has {}", PIXEL_FORMATS.map(|it| it.0).join(", "))));
        };
        let (ty, mut is_found) = (Type::of(known.texel()).with_rows(rows), false);
        for &id in globals {
            let global = &mut module.globals[id as usize];
            let is_elsewhere = global
                .entry
                .is_some_and(|entry| module.entry_points[entry as usize].stage != Stage::Fragment);
            if module.names.text(global.name) != name || is_elsewhere {
                continue;
            }
            if matches!(module.types.kind(global.ty), TypeKind::Image(image)
                if image.dimension == Dimension::Subpass && image.texel == known.texel())
            {
                (global.space, global.ty) = (Space::Input, ty);
            }
            span = global.span;
            if global.ty == ty && matches!(global.space, Space::Input | Space::Output) {
                let (format, location) = (Some(known), Some(order as u32));
                let flags = global.qualifiers.flags.without(Flags::ALL.without(Flags::RELAXED));
                (global.qualifiers, is_found) =
                    (Qualifiers { format, location, flags, ..Qualifiers::default() }, true);
            }
        }
        if !is_found {
            let ty = module.type_name(ty);
            return Err(error!(InvalidOption, span, "`{name}` cannot be in pixel local storage")
                .note(&format!(
                    "`{format}` needs an input or output of that name, of type `{ty}`"
                )));
        }
    }
    Ok(())
}

/// Changes `gl_Position` wherever the last stage before the rasteriser hands it on.
pub fn fix_clip_space(module: &mut Module, uses: &Uses, options: &GlslOptions) {
    if !options.flip_y && !options.remap_depth {
        return;
    }
    let has = |stage| module.entry_points.iter().any(|entry| entry.stage == stage);
    let last = [Stage::Geometry, Stage::TessEvaluation].into_iter().find(|&stage| has(stage));
    let mut is_done = vec![false; module.functions.len()];
    for (entry, used) in module.entry_points.clone().iter().zip(&uses.entries) {
        let position = used.globals.iter().map(|used| used.global).find(|&id| {
            let global = module.global(id);
            global.space == Space::Output && global.spirv_builtin() == Some(BuiltIn::Position)
        });
        let (Some(position), true) = (position, entry.stage == last.unwrap_or(Stage::Vertex))
        else {
            continue;
        };
        for &id in &used.functions {
            let is_final = id == entry.function && entry.stage != Stage::Geometry;
            if std::mem::replace(&mut is_done[id.0 as usize], true) {
                continue;
            }
            let mut editor = Editor::new(module, id);
            editor.each(&mut |editor, _, inst| {
                let emits = matches!(inst.op, Op::Builtin(form) if matches!(form.lowering(),
                    Lowering::Spirv(Opcode::EmitVertex | Opcode::EmitStreamVertex)));
                if emits || is_final && inst.op == Op::Return {
                    fix_position(editor, Value::Global(position), options);
                }
                true
            });
            editor.finish();
        }
    }
}

fn fix_position(editor: &mut Editor, position: Value, options: &GlslOptions) {
    let [y, z, w] = [1, 2, 3].map(|row| {
        let index = editor.u32(row);
        editor.access(position, row, index)
    });
    if options.remap_depth {
        let depth = editor.load(z);
        let (twice, w) = (editor.with(BinaryOp::Multiply, depth, 2), editor.load(w));
        let depth = editor.binary(BinaryOp::Subtract, twice, w);
        editor.store(z, depth);
    }
    if options.flip_y {
        let old = editor.load(y);
        let flipped = editor.add(Op::Negate, Type::F32, &[old]);
        editor.store(y, flipped);
    }
}

/// GLSL wants a control stage's own vertex picked by `gl_InvocationID` itself, not by a copy of it.
pub fn index_own_vertex(editor: &mut Editor) {
    editor.each(&mut |editor, _, inst| {
        if inst.op == Op::Access
            && inst.ty.space() == Some(Space::Output)
            && editor.module.is_builtin(
                &editor.function,
                editor.function.operand(&inst, 1),
                BuiltIn::InvocationId,
            )
        {
            let own = builtin_input(editor.module, "gl_invocation_id");
            editor.function.operands[inst.first_operand as usize + 1] =
                editor.load(Value::Global(own));
        }
        true
    });
}

/// Makes the instance's number mean what its name says: Vulkan's counts the draw's first instance
/// and OpenGL's does not. Where no built-in has the first instance or the base vertex, a uniform does.
#[derive(Default)]
pub struct Bases {
    pub instance: Option<GlobalId>,
    pub vertex: Option<GlobalId>,
}

impl Bases {
    pub fn rewrite(&mut self, editor: &mut Editor, version: GlslVersion) {
        let (is_opengl, has_base) = (!version.is_vulkan(), version.has(&DRAW_PARAMETERS));
        if !may_have(&editor.function, |inst| matches!((inst.op, inst.ty), (Op::Load, Type::I32))) {
            return;
        }
        editor.each(&mut |editor, id, inst| {
            let (Op::Load, Type::I32) = (inst.op, inst.ty) else { return true };
            let Value::Global(global) = editor.function.operand(&inst, 0) else { return true };
            let Some(variable) = editor.module.global(global).builtin else { return true };
            let operator = match variable.base_instances(Stage::Vertex, is_opengl) {
                1 => BinaryOp::Add,
                -1 => BinaryOp::Subtract,
                _ if is_opengl && !has_base && variable.name() == "gl_base_vertex" => {
                    load_uniform(editor, &mut self.vertex, "fgt_base_vertex");
                    editor.take_over(id);
                    return true;
                }
                _ if is_opengl && variable.name() == "gl_base_instance" => {
                    self.load_base(editor, has_base);
                    editor.take_over(id);
                    return true;
                }
                _ => return true,
            };
            let name = if is_opengl { "gl_instance_id" } else { "gl_instance_index" };
            let number = builtin_input(editor.module, name);
            let number = editor.load(Value::Global(number));
            let base = self.load_base(editor, has_base || !is_opengl);
            editor.binary(operator, number, base);
            editor.take_over(id);
            true
        });
    }

    fn load_base(&mut self, editor: &mut Editor, is_built_in: bool) -> Value {
        if is_built_in {
            let base = builtin_input(editor.module, "gl_base_instance");
            return editor.load(Value::Global(base));
        }
        load_uniform(editor, &mut self.instance, "fgt_base_instance")
    }
}

/// Reads an `i32` that the host sets, and declares it if that is still to do.
fn load_uniform(editor: &mut Editor, global: &mut Option<GlobalId>, name: &str) -> Value {
    let global = *global.get_or_insert_with(|| {
        let module = &mut *editor.module;
        let block = module.types.block(Type::I32, Layout::Std430, false, 0, Span::NONE);
        let (name, ty) = (module.names.intern(name), block.expect("it is small"));
        add_global(module, Global::new(name, Space::PushConstant, ty, Span::NONE))
    });
    let zero = editor.u32(0);
    let member = editor.access(Value::Global(global), 0, zero);
    editor.load(member)
}
