//! The body of `grad(f)` and its kin: a call of a variant of `f`.

use super::variant::{Key, Variants};
use super::writer::Writer;
use crate::base::diagnostic::Fallible;
use crate::error;
use crate::ir::derivative::Request;
use crate::ir::{Derivative, Function, FunctionId, Module, Op, Value};
use crate::types::Type;

/// Gives the variant that it calls.
pub fn write(
    module: &mut Module,
    variants: &mut Variants,
    request: &Request,
) -> Fallible<FunctionId> {
    let Request { kind, target, stub } = *request;
    let (reach, at) = (variants.reach, target.0 as usize);
    let copy = reach.copies[at].unwrap_or(target);
    let is_backward = kind == Derivative::Backward;
    let (function, is_reverse) = (module.function(target), kind != Derivative::Jvp);
    let types: Vec<Type> = function.parameters.iter().map(|&id| function.inst(id).ty).collect();
    let result = function.result;
    let mut varied = vec![false; module.function(copy).parameters.len()];
    if !is_backward {
        varied[0] = true;
    }
    let mut key = Key {
        function: copy,
        is_reverse,
        is_backward,
        may_drop: false,
        is_sure: true,
        is_steep: false,
        varied,
        with_bits: Vec::new(),
    };
    let variant = variants.get(module, &mut key);
    if is_backward && !key.is_backward {
        let (at, name) =
            (module.function(stub).span, module.names.text(module.function(target).name));
        return Err(error!(NotDifferentiable, at, "`{name}` reads no parameter buffer")
            .label("so this would add no gradient")
            .help("declare one: `buffer weights binding(0) gradient(slopes) : [f32]`"));
    }

    let &Function { name, result: answer_type, span, .. } = module.function(stub);
    module.functions[stub.0 as usize] = Function::new(name, answer_type, span);
    let mut out = Writer::new(module, stub, variants.is_nested);
    let (mut given, mut seed) = (Vec::new(), None);
    for &ty in &types {
        given.push(out.add_parameter(ty));
        if seed.is_none() && matches!(kind, Derivative::Jvp | Derivative::Vjp) {
            let ty = out.module.tangent(if is_reverse { result } else { ty })?;
            seed = Some(out.add_parameter(ty));
        }
    }
    let mut arguments = given.clone();
    arguments.extend(reach.privates[at].iter().map(|&global| Value::Global(global)));
    let mut changed = Vec::new();
    for argument in &mut arguments {
        let ty = out.type_of(*argument);
        if ty.is_pointer() && out.module.types.is_data(ty.pointee()) {
            let value = out.load(*argument);
            let own = out.variable(value);
            changed.push((std::mem::replace(argument, own), own));
        }
    }
    // The function itself does the printing. Even if it never runs, its call keeps what it uses in
    // the reflection, and under the rules of the stage.
    let (prints, outside) = (out.filled(Type::BOOL, reach.prints[at] as i128), out.enter());
    out.call_function(target, &given);
    out.leave_if(outside, prints);

    let mut found = None;
    for position in 0..key.varied.len() {
        let ty = out.type_of(arguments[position]);
        if !key.varied[position] || !out.module.has_floats(ty) {
            continue;
        }
        let zero = out.zero(ty.pointee())?;
        let change = seed.filter(|_| position == 0 && !is_reverse).unwrap_or(zero);
        arguments.push(if is_reverse || ty.is_pointer() { out.variable(change) } else { change });
        found = found.or(arguments.last().copied());
    }
    if is_reverse {
        arguments.push(seed.unwrap_or_else(|| out.filled(result, 1)));
    } else {
        let zero = out.zero(result)?;
        found = Some(out.variable(zero));
        arguments.extend(found);
    }
    let value = out.call_function(variant, &arguments);
    for (place, own) in changed.into_iter().filter(|_| !reach.prints[at]) {
        let value = out.load(own);
        out.store(place, value);
    }
    let mut answer = found.filter(|_| !is_backward).map_or(value, |found| out.load(found));
    if kind == Derivative::ValueAndGrad {
        answer = out.add(Op::Construct, answer_type, &[value, answer]);
    }
    out.finish(Some(answer));
    Ok(variant)
}
