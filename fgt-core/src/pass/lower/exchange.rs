//! Adds to gradients with a compare-exchange loop, for devices that cannot add floats atomically.
//!
//! Only integers can be exchanged, so the buffer becomes an array of words, and its
//! bytes stay as they are.

use super::words::{is_made_of_words, rewrite, word, words_for};
use super::{Rewrite, add_global, rewrite_of};
use crate::analysis::{Usage, Uses};
use crate::base::diagnostic::Fallible;
use crate::ir::{BinaryOp, Control, Flags, FunctionId, Inst, Module, Op, Value};
use crate::pass::edit::Editor;
use crate::types::{Scalar, Type};

fn is_addition(inst: &Inst) -> bool {
    matches!(inst.op, Op::Builtin(form) if form.builtin.name() == "atomic_add")
        && inst.ty == Type::F32
        && inst.operand_count == 2
}

pub fn add_by_exchange(module: &mut Module) -> Fallible<()> {
    if !module.globals.iter().any(|global| global.qualifiers.flags.has(Flags::GRADIENT)) {
        return Ok(());
    }
    // For each global: whether all its atomic operations are additions of `f32`, if it has any.
    let (uses, mut only_adds) = (Uses::new(module)?, vec![None; module.globals.len()]);
    for (function, uses) in module.functions.iter().zip(&uses.functions) {
        for touch in uses.touches.iter().filter(|touch| touch.usage.has(Usage::ATOMIC)) {
            *only_adds[touch.global.0 as usize].get_or_insert(true) &=
                is_addition(function.inst(touch.inst));
        }
    }
    let mut plan = vec![Rewrite::None; module.globals.len()];
    for (id, only_adds) in only_adds.into_iter().enumerate() {
        let global = module.globals[id].clone();
        if only_adds == Some(true)
            && global.qualifiers.flags.has(Flags::GRADIENT)
            && module.types.as_array(global.ty).is_none()
            && is_made_of_words(&module.types, global.ty)
        {
            let words = words_for(&mut module.types, &global, 0)?;
            plan[id] = Rewrite::Words(add_global(module, words));
        }
    }
    plan.resize(module.globals.len(), Rewrite::None);
    for (id, uses) in uses.functions.iter().enumerate() {
        if uses.touches.iter().all(|touch| plan[touch.global.0 as usize] == Rewrite::None) {
            continue;
        }
        let mut editor = Editor::new(module, FunctionId(id as u32));
        editor.each(&mut |editor, id, inst| {
            if let (true, &[place, value]) = (is_addition(&inst), editor.function.operands(&inst))
                && let Rewrite::Words(words) = rewrite_of(editor, &plan, place)
            {
                let word = word(editor, place, Value::Global(words));
                exchange(editor, word, value);
                editor.take_over(id);
            }
            true
        });
        rewrite(&mut editor, &plan, "a device without float atomics")?;
        editor.finish();
    }
    Ok(())
}

/// The last instruction added is the float that was there before.
fn exchange(editor: &mut Editor, word: Value, value: Value) {
    let (outside, bits) = (editor.region, editor.local(Type::U32));
    let first = editor.call("atomic_load", &[word]);
    editor.store(bits, first);
    let regions = vec![editor.function.add_region(), editor.function.add_region()];
    editor.region = regions[0];
    let expected = editor.load(bits);
    let before = editor.cast(Op::Bitcast, expected, Scalar::F32);
    let sum = editor.binary(BinaryOp::Add, before, value);
    let sum = editor.cast(Op::Bitcast, sum, Scalar::U32);
    let found = editor.call("atomic_comp_swap", &[word, expected, sum]);
    editor.store(bits, found);
    let is_done = editor.binary(BinaryOp::Equal, found, expected);
    editor.exit_if(is_done, Op::Break);
    editor.add(Op::Continue, Type::VOID, &[]);
    editor.region = regions[1];
    editor.add(Op::Repeat, Type::VOID, &[]);
    editor.region = outside;
    let control = editor.function.add_control(Control { regions, ..Control::default() });
    editor.add(Op::Loop(control), Type::VOID, &[]);
    let before = editor.load(bits);
    editor.cast(Op::Bitcast, before, Scalar::F32);
}
