//! Splits combined samplers, and spells out the operands of image functions that naga drops.

use spirv::Op as Opcode;

use crate::base::diagnostic::Fallible;
use crate::builtin::{Form, Lowering, Slot};
use crate::error;
use crate::ir::{BinaryOp, Global, Inst, InstId, Module, Op, Qualifiers, Value};
use crate::pass::edit::Editor;
use crate::pass::lower::{Rewrite, add_global, arrayed_as, element_kind, rewrite_of};
use crate::types::{Dimension, Image, Type, TypeKind};

pub fn split_samplers(module: &mut Module, globals: &[u32], plan: &mut [Rewrite]) -> Fallible<()> {
    for &id in globals {
        let global = module.globals[id as usize].clone();
        let &TypeKind::SampledImage(image) = element_kind(&module.types, global.ty) else {
            continue;
        };
        let (name, span) = (module.names.text(global.name), global.span);
        let binding @ Some(_) = global.qualifiers.sampler_binding else {
            return Err(error!(
                UnsupportedByTarget,
                span, "on `wgpu`, `{name}` takes two bindings"
            )
            .note("wgpu binds a texture and its sampler apart")
            .help("add `sampler_binding(N)`, with a free binding of the same set"));
        };
        let name = module.names.intern(&format!("{name}_sampler"));
        let texture = module.types.opaque(TypeKind::Image(Image { shadow: false, ..image }));
        let sampler = module.types.opaque(TypeKind::Sampler { comparison: image.shadow });
        let ty = arrayed_as(&mut module.types, global.ty, sampler, span)?;
        let qualifiers = Qualifiers { sampler_binding: None, ..global.qualifiers };
        let texture = arrayed_as(&mut module.types, global.ty, texture, span)?;
        module.globals[id as usize] = Global { ty: texture, qualifiers, ..global };
        let sampler =
            Global { name, ty, qualifiers: Qualifiers { binding, ..qualifiers }, ..global };
        plan[id as usize] = Rewrite::Sampler(add_global(module, sampler));
    }
    Ok(())
}

pub fn rewrite(editor: &mut Editor, plan: &[Rewrite]) {
    editor.each(&mut |editor, id, inst| {
        if let Op::Builtin(form) = inst.op
            && let Lowering::Texture(opcode) = form.lowering()
        {
            operands(editor, id, inst, form, opcode);
        } else if let Op::Access | Op::Load = inst.op
            && let pointer = editor.function.operand(&inst, 0)
            && let Rewrite::Sampler(sampler) = rewrite_of(editor, plan, pointer)
        {
            if inst.op == Op::Access {
                return false;
            }
            let halves = [editor.function.root(pointer), Value::Global(sampler)].map(|mut half| {
                if let Value::Inst(access) = pointer {
                    let index = editor.function.operand(editor.function.inst(access), 1);
                    half = editor.access(half, 0, index);
                }
                editor.load(half)
            });
            editor.add(Op::Construct, inst.ty, &halves);
            editor.take_over(id);
        }
        true
    });
}

fn operands(editor: &mut Editor, id: InstId, inst: Inst, form: Form, opcode: Opcode) {
    let mut operands = editor.function.operands(&inst).to_vec();
    let (&TypeKind::Image(image) | &TypeKind::SampledImage(image), [_, coordinate, rest @ ..]) =
        (editor.module.types.kind(editor.type_of(operands[0])), operands.as_mut_slice())
    else {
        return;
    };
    let (ty, layer) =
        (editor.type_of(*coordinate), 2 + (image.dimension == Dimension::Cube) as u32);
    let has_offset = opcode == Opcode::ImageFetch && matches!(form.slots(), [.., Slot::Offset]);
    if let (true, &mut [_, mut offset]) = (has_offset, &mut *rest) {
        if image.arrayed {
            let zero = editor.filled(Type::I32, 0);
            offset = editor.add(Op::Construct, ty, &[offset, zero]);
        }
        *coordinate = editor.binary(BinaryOp::Add, *coordinate, offset);
    }
    match form.operand_slot(1) {
        // SPIR-V takes the nearest layer, and naga truncates.
        Slot::Coordinate | Slot::Position if image.arrayed => {
            let exact = editor.extract(*coordinate, layer);
            let nearest = editor.call("round_even", &[exact]);
            *coordinate = editor.add(Op::Insert(layer), ty, &[*coordinate, nearest]);
        }
        // naga panics unless the module declares the type of the position alone.
        Slot::Address if image.arrayed => {
            let both = [*coordinate; 2];
            let position = editor.add(Op::Shuffle([0, 1, 0, 0]), ty.with_rows(2), &both);
            let layer = editor.extract(*coordinate, layer);
            *coordinate = editor.add(Op::Construct, ty, &[position, layer]);
        }
        _ => {}
    }
    if has_offset {
        editor.call("texel_fetch", &operands[..3]);
    } else {
        editor.add(inst.op, inst.ty, &operands);
    }
    editor.take_over(id);
}
