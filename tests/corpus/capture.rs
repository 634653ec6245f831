//! Wraps a module's entry point so that its outputs can be read, whatever their types.
//!
//! The new `main` zeroes the outputs and calls the old one. It then takes the next record of a
//! storage buffer, whose first word counts them, and stores each component there as 32 bits.

use fgt_tests::Result;
use rspirv::binary::Assemble;
use rspirv::dr::{Builder, Operand};
use rspirv::spirv::{Decoration, FunctionControl, Scope, StorageClass};

use crate::interface::Interface;
use crate::module::number;

/// The module, with its first entry point alone, as `main`. The buffer is at `binding` of set 0.
pub fn wrap(interface: &Interface, binding: u32) -> Result<Vec<u32>> {
    let outputs: Vec<_> = interface
        .varyings
        .iter()
        .filter(|it| it.is_output && interface.is_used(it.variable))
        .collect();
    let mut raw = interface.module.raw.clone();
    let old = number(&raw.entry_points[0].operands[1]);
    raw.entry_points.truncate(1);
    raw.entry_points[0].operands[2] = "main".into();
    raw.execution_modes.retain(|mode| number(&mode.operands[0]) == old);
    if outputs.is_empty() {
        return Ok(raw.assemble());
    }
    let mut code = Builder::new_from_module(raw);
    let version = code.version().unwrap_or((1, 0));
    let (class, block) = match version >= (1, 3) {
        true => (StorageClass::StorageBuffer, Decoration::Block),
        false => (StorageClass::Uniform, Decoration::BufferBlock),
    };
    let (void, word, float) = (code.type_void(), code.type_int(32, 0), code.type_float(32, None));
    let (words, record) = (code.id(), code.id());
    code.type_runtime_array_id(Some(words), word);
    code.type_struct_id(Some(record), [words]);
    let [to_record, to_word] = [record, word].map(|ty| code.type_pointer(None, class, ty));
    let buffer = code.variable(to_record, None, class, None);
    code.decorate(words, Decoration::ArrayStride, [4u32.into()]);
    code.decorate(record, block, []);
    code.member_decorate(record, 0, Decoration::Offset, [0u32.into()]);
    code.decorate(buffer, Decoration::DescriptorSet, [0u32.into()]);
    code.decorate(buffer, Decoration::Binding, [binding.into()]);
    let size: u32 = outputs.iter().map(|it| it.count).sum();
    let [zero, one, size, device] =
        [0, 1, size, Scope::Device as u32].map(|it| code.constant_bit32(word, it));

    let signature = code.type_function(void, []);
    let main = code.begin_function(void, None, FunctionControl::NONE, signature)?;
    code.begin_block(None)?;
    let mut places = Vec::new();
    for output in &outputs {
        let pointer = code.type_pointer(None, StorageClass::Output, output.ty);
        let path: Vec<_> =
            output.path.iter().map(|&index| code.constant_bit32(word, index)).collect();
        let place = code.access_chain(pointer, None, output.variable, path)?;
        let nothing = code.constant_null(output.ty);
        code.store(place, nothing, None, [])?;
        places.push(place);
    }
    code.function_call(void, None, old, [])?;
    let counter = code.access_chain(to_word, None, buffer, [zero, zero])?;
    let mut at = code.atomic_i_add(word, None, counter, device, zero, size)?;
    for (output, place) in outputs.iter().zip(places) {
        let whole = code.load(output.ty, None, place, None, [])?;
        for component in 0..output.count {
            let mut value = whole;
            if output.count > 1 {
                let element = number(&interface.module.global(output.ty).operands[0]);
                value = code.composite_extract(element, None, whole, [component])?;
            }
            value = match (output.scalar.kind, output.scalar.bits) {
                ('b', _) => code.select(word, None, value, one, zero)?,
                (_, 32) => value,
                ('f', _) => code.f_convert(float, None, value)?,
                _ => code.u_convert(word, None, value)?,
            };
            value = code.bitcast(word, None, value)?;
            at = code.i_add(word, None, at, one)?;
            let slot = code.access_chain(to_word, None, buffer, [zero, at])?;
            code.store(slot, value, None, [])?;
        }
    }
    code.ret()?;
    code.end_function()?;

    let mut raw = code.module();
    raw.entry_points[0].operands[1] = Operand::IdRef(main);
    raw.entry_points[0].operands.extend((version >= (1, 4)).then_some(Operand::IdRef(buffer)));
    raw.execution_modes.iter_mut().for_each(|mode| mode.operands[0] = Operand::IdRef(main));
    Ok(raw.assemble())
}
