//! Spells out the operators and functions that a version lacks, in terms of those it has.

use super::bits;
use crate::builtin::{Builtin, Effect, Lowering, Slot};
use crate::config::GlslVersion;
use crate::config::glsl_feature::*;
use crate::ir::BinaryOp::*;
use crate::ir::{Flags, Inst, InstId, Module, Op, Value};
use crate::pass::edit::{Editor, may_have};
use crate::pass::lower::functions::spell_out;
use crate::types::{Number, Scalar, Type};

/// `has_relaxed` is whether any global or any member of a struct is.
pub fn rewrite(editor: &mut Editor, version: GlslVersion, has_relaxed: bool) {
    // In the newest versions, only some operators need anything.
    let is_wanted = |inst: &Inst| match inst.op {
        Op::Binary(Remainder) => inst.ty.is_float(),
        Op::Binary(And | Or) => inst.ty.is_bool() && inst.ty.is_vector(),
        Op::Binary(ShiftLeft | ShiftRight) | Op::Bitcast => true,
        Op::Builtin(form) => {
            matches!(form.effect(), Effect::Convergent)
                && !matches!(form.lowering(), Lowering::Texture(_))
        }
        _ => false,
    };
    let mut goes_on =
        !version.has(&INTEGER_MIX) || !version.has(&FMA) || may_have(&editor.function, is_wanted);
    if version.is_es() {
        widen_results(editor);
    }
    if (version.is_es() || version.is_vulkan())
        && (has_relaxed || may_have(&editor.function, |inst| inst.flags.relaxed))
    {
        widen_operands(editor);
    }
    // A replacement may use something else that the version lacks.
    while std::mem::take(&mut goes_on) {
        editor.each(&mut |editor, id, inst| {
            if replace(editor, &inst, version).is_some() {
                editor.take_over(id);
                goes_on = true;
            }
            true
        });
    }
}

pub fn has_relaxed(module: &Module) -> bool {
    let types = &module.types;
    let mut structs =
        (Type::FIRST_IN_TABLE..types.index_bound()).filter_map(|at| types.as_struct(types.at(at)));
    module.globals.iter().any(|global| global.qualifiers.flags.has(Flags::RELAXED))
        || structs.any(|definition| definition.members.iter().any(|member| member.relaxed))
}

/// GLSL computes at the precision of the operands, so a full operation on relaxed values and literals
/// alone gets a full copy of one.
fn widen_operands(editor: &mut Editor) {
    editor.each(&mut |editor, _, inst| {
        if inst.flags.relaxed
            || inst.ty.is_bool()
            || !matches!(inst.op, Op::Binary(_) | Op::Builtin(_) | Op::Convert)
        {
            return true;
        }
        let mut relaxed = None;
        for position in 0..inst.operand_count {
            match editor.function.operand(&inst, position) {
                Value::Const(_) => {}
                Value::Inst(id)
                    if is_relaxed(editor, id) && editor.function.inst(id).ty.is_numeric() =>
                {
                    relaxed = Some(position)
                        .filter(|_| !editor.function.inst(id).ty.is_matrix())
                        .or(relaxed);
                }
                _ => return true,
            }
        }
        if let Some(position) = relaxed {
            // This is the one instruction that gives its operand unchanged.
            let value = editor.function.operand(&inst, position);
            let copy = editor.add(Op::NonUniform, editor.type_of(value), &[value]);
            if let Value::Inst(id) = copy {
                editor.function.inst_mut(id).name.offer(editor.module.names.intern("full"));
            }
            editor.function.operands[(inst.first_operand + position) as usize] = copy;
        }
        true
    });
}

/// Whether GLSL may give a value less than full precision. What only reads or picks from a relaxed
/// variable or value has its precision there, whatever the IR says.
fn is_relaxed(editor: &Editor, id: InstId) -> bool {
    let (function, types) = (&editor.function, &editor.module.types);
    let mut inst = function.inst(id);
    // A longer chain gets a variable, and so the default precision.
    for _ in 0..64 {
        if inst.flags.relaxed {
            return true;
        }
        let position = match inst.op {
            _ if inst.name.get().is_some() => return false,
            Op::Extract(position) => Some(position.into()),
            Op::Access => editor.module.integer(function.operand(inst, 1)),
            Op::Load
            | Op::Shuffle(_)
            | Op::ExtractDynamic
            | Op::Negate
            | Op::Not
            | Op::Relayout => None,
            Op::Construct if inst.ty.is_vector() => None,
            _ => return false,
        };
        let whole = function.operand(inst, 0);
        if let Some((position, definition)) =
            position.zip(types.as_struct(editor.type_of(whole).pointee()))
        {
            return definition.members[position as usize].relaxed;
        }
        match whole {
            Value::Inst(id) => inst = function.inst(id),
            Value::Global(id) => {
                return editor.module.global(id).qualifiers.flags.has(Flags::RELAXED);
            }
            Value::Const(_) => return false,
        }
    }
    false
}

/// On ES some functions give a low precision, which would spread to the expression around them. A
/// named value gets a variable, and so the default precision.
fn widen_results(editor: &mut Editor) {
    for inst in &mut editor.function.insts {
        let Op::Builtin(form) = inst.op else { continue };
        let name = match form.builtin.name() {
            "bit_count" | "find_lsb" | "find_msb" => "bits",
            "unpack_unorm4x8" | "unpack_snorm4x8" | "unpack_half2x16" => "unpacked",
            _ => continue,
        };
        inst.name.offer(editor.module.names.intern(name));
    }
}

/// Here and below, a replacement is the last instruction added.
fn replace(editor: &mut Editor, inst: &Inst, version: GlslVersion) -> Option<Value> {
    if !matches!(inst.op, Op::Binary(_) | Op::Select | Op::Bitcast | Op::Builtin(_)) {
        return None;
    }
    let (ty, last) = (inst.ty, inst.operand_count.checked_sub(1)?);
    let (x, y) = (editor.function.operand(inst, 0), editor.function.operand(inst, last.min(1)));
    Some(match inst.op {
        Op::Binary(Remainder) if ty.is_float() => {
            let quotient = editor.binary(Divide, x, y);
            let whole = editor.call("trunc", &[quotient]);
            let product = editor.binary(Multiply, y, whole);
            editor.binary(Subtract, x, product)
        }
        Op::Binary(Modulo) if !version.has(&BITWISE) => {
            let quotient = editor.binary(Divide, x, y);
            let product = editor.binary(Multiply, y, quotient);
            editor.binary(Subtract, x, product)
        }
        Op::Binary(And | Or) if ty.is_bool() && ty.is_vector() => by_component(editor, inst),
        Op::Binary(operator @ (ShiftLeft | ShiftRight))
            if editor.type_of(y).scalar()?.bits() != 32 =>
        {
            let amount = editor.cast(Op::Convert, y, Scalar::I32);
            editor.binary(operator, x, amount)
        }
        Op::Select
            if ty.is_vector()
                && !version.has(if ty.is_float() { &MODERN } else { &INTEGER_MIX })
                && editor.function.splatted(x).is_none() =>
        {
            by_component(editor, inst)
        }
        Op::Bitcast => bitcast(editor, x, ty)?,
        // Derivatives of these would need a vendor's extension.
        Op::Builtin(form)
            if ty.is_numeric()
                && ty.component() == Type::F16
                && form.effect() == Effect::Convergent
                && matches!(form.lowering(), Lowering::Spirv(_)) =>
        {
            let wide = editor.cast(Op::Convert, x, Scalar::F32);
            let derivative = editor.call(form.builtin.name(), &[wide]);
            editor.cast(Op::Convert, derivative, Scalar::F16)
        }
        // Only the newest versions can interpolate one component.
        Op::Builtin(form)
            if matches!(form.slots(), [Slot::Input, ..])
                && let Value::Inst(id) = x
                && let access @ Inst { op: Op::Access, .. } = *editor.function.inst(id)
                && editor.type_of(editor.function.operand(&access, 0)).pointee().is_vector() =>
        {
            let operands = [editor.function.operand(&access, 0), y];
            let whole = editor.call(form.builtin.name(), &operands[..=last as usize]);
            editor.add(Op::ExtractDynamic, ty, &[whole, editor.function.operand(&access, 1)])
        }
        Op::Builtin(form) if lacks(form.builtin.name(), editor.type_of(x), version) => {
            let (name, operands) = (form.builtin.name(), editor.function.operands(inst).to_vec());
            function(editor, name, inst, &operands)
                .or_else(|| bits::function(editor, name, inst, &operands))
                .or_else(|| spell_out(editor, name, inst, &operands))?
        }
        _ => return None,
    })
}

/// Whether the function with this name, on a first operand of this type, must be spelled out.
fn lacks(name: &str, ty: Type, version: GlslVersion) -> bool {
    !version.has(match name {
        "abs" | "sign" | "min" | "max" | "clamp" if ty.is_integer() => &MODERN,
        "trunc" | "round" | "round_even" | "modf" | "isnan" | "isinf" | "sinh" | "cosh"
        | "tanh" | "asinh" | "acosh" | "atanh" => &MODERN,
        "transpose" | "outer_product" => &OBLONG,
        "inverse" => &INVERSE,
        "determinant" => &DETERMINANT,
        "fma" => &FMA,
        "frexp" | "ldexp" if ty.component() == Type::F32 => &BIT_FUNCTIONS,
        "bit_count" | "find_lsb" | "find_msb" | "bitfield_reverse" | "bitfield_extract"
        | "bitfield_insert" | "uadd_carry" | "usub_borrow" | "umul_extended" | "imul_extended"
        | "pack_unorm4x8" | "pack_snorm4x8" | "unpack_unorm4x8" | "unpack_snorm4x8" => {
            &BIT_FUNCTIONS
        }
        "pack_unorm2x16" | "pack_snorm2x16" | "unpack_unorm2x16" | "unpack_snorm2x16" => &PACKING,
        "all_invocations" | "any_invocation" | "all_invocations_equal" => &GROUP_VOTE,
        _ => return false,
    })
}

fn by_component(editor: &mut Editor, inst: &Inst) -> Value {
    let mut components = Vec::new();
    for row in 0..inst.ty.rows() {
        let mut parts = editor.function.operands(inst).to_vec();
        for part in &mut parts {
            *part = editor.extract(*part, row);
        }
        components.push(editor.add(inst.op, inst.ty.component(), &parts));
    }
    editor.add(Op::Construct, inst.ty, &components)
}

/// A cast that GLSL has no function for, as several that it has.
fn bitcast(editor: &mut Editor, value: Value, to: Type) -> Option<Value> {
    let from = editor.type_of(value);
    let (old, new) = (from.scalar()?, to.scalar()?);
    if from.is_integer() && to.is_integer() && from.rows() == to.rows()
        || from == to
        || Builtin::for_bitcast(&editor.module.types, from, to).is_some()
    {
        return None;
    }
    let unsigned = [old, new].map(|it| Scalar::integer(it.bits(), false).unwrap_or(it));
    if old != unsigned[0] || new != unsigned[1] {
        let bits = editor.cast(Op::Bitcast, value, unsigned[0]);
        let regrouped = editor.add(Op::Bitcast, to.with_scalar(unsigned[1]), &[bits]);
        return Some(editor.cast(Op::Bitcast, regrouped, new));
    }
    // Both are vectors: each wide component is a cast of its own.
    let (count, mut parts) = (from.rows().min(to.rows()), Vec::new());
    for at in 0..count {
        let part = match from.rows() > count {
            true => {
                let pair = Op::Shuffle([2 * at as u8, 2 * at as u8 + 1, 0, 0]);
                editor.add(pair, from.with_rows(2), &[value; 2])
            }
            false => editor.extract(value, at),
        };
        parts.push(editor.add(Op::Bitcast, to.with_rows(to.rows() / count), &[part]));
    }
    Some(editor.add(Op::Construct, to, &parts))
}

pub fn float(editor: &mut Editor, ty: Type, value: f64) -> Value {
    Value::Const(editor.module.constants.filled(ty, Number::Float(value)))
}

fn function(editor: &mut Editor, name: &str, inst: &Inst, operands: &[Value]) -> Option<Value> {
    let (x, y) = (operands[0], operands[1.min(operands.len() - 1)]);
    let ty = editor.type_of(x);
    Some(match name {
        "min" | "max" => {
            let takes_y = editor.binary(if name == "min" { Less } else { Greater }, y, x);
            editor.select(takes_y, y, x)
        }
        "clamp" => {
            let raised = editor.call("max", &[x, y]);
            editor.call("min", &[raised, operands[2]])
        }
        "abs" => {
            let negated = editor.add(Op::Negate, ty, &[x]);
            editor.call("max", &[x, negated])
        }
        "sign" => {
            let bounds = [-1, 1].map(|bound| editor.filled(ty, bound));
            editor.call("clamp", &[x, bounds[0], bounds[1]])
        }
        "trunc" => {
            let (sign, size) = (editor.call("sign", &[x]), editor.call("abs", &[x]));
            let whole = editor.call("floor", &[size]);
            editor.binary(Multiply, sign, whole)
        }
        "round" | "round_even" => {
            let low = editor.call("floor", &[x]);
            let (rest, half) = (editor.binary(Subtract, x, low), float(editor, ty, 0.5));
            let [if_even, if_odd] = [Greater, GreaterEqual].map(|operator| {
                let rounds_up = editor.binary(operator, rest, half);
                editor.add(Op::Convert, ty, &[rounds_up])
            });
            let two = editor.filled(ty, 2);
            let is_odd = editor.call("mod", &[low, two]);
            let step = editor.call("mix", &[if_even, if_odd, is_odd]);
            editor.binary(Add, low, step)
        }
        "isnan" => editor.binary(NotEqual, x, x),
        "isinf" => {
            let (size, greatest) = (editor.call("abs", &[x]), float(editor, ty, f32::MAX.into()));
            editor.binary(Greater, size, greatest)
        }
        "sinh" | "cosh" => {
            let negated = editor.add(Op::Negate, ty, &[x]);
            let (rising, falling) = (editor.call("exp", &[x]), editor.call("exp", &[negated]));
            let twice = editor.binary(if name == "sinh" { Subtract } else { Add }, rising, falling);
            editor.with(Divide, twice, 2)
        }
        "tanh" => {
            // Past these bounds it is 1 to the last bit, and the quotient would overflow.
            let bounds = [-10, 10].map(|bound| editor.filled(ty, bound));
            let x = editor.call("clamp", &[x, bounds[0], bounds[1]]);
            let (sinh, cosh) = (editor.call("sinh", &[x]), editor.call("cosh", &[x]));
            editor.binary(Divide, sinh, cosh)
        }
        "asinh" | "acosh" => {
            let (size, square) = (editor.call("abs", &[x]), editor.binary(Multiply, x, x));
            let moved = editor.with(if name == "asinh" { Add } else { Subtract }, square, 1);
            let root = editor.call("sqrt", &[moved]);
            let sum = editor.binary(Add, size, root);
            let (sign, log) = (editor.call("sign", &[x]), editor.call("log", &[sum]));
            editor.binary(Multiply, sign, log)
        }
        "atanh" => {
            let one = editor.filled(ty, 1);
            let (above, below) = (editor.binary(Add, one, x), editor.binary(Subtract, one, x));
            let ratio = editor.binary(Divide, above, below);
            let twice = editor.call("log", &[ratio]);
            editor.with(Divide, twice, 2)
        }
        "fma" => {
            let product = editor.binary(Multiply, x, y);
            editor.binary(Add, product, operands[2])
        }
        "transpose" => {
            let columns = editor.parts(x);
            let mut rows = Vec::new();
            for row in 0..ty.rows() {
                let parts: Vec<Value> = columns.iter().map(|&it| editor.extract(it, row)).collect();
                rows.push(editor.add(Op::Construct, inst.ty.column(), &parts));
            }
            editor.add(Op::Construct, inst.ty, &rows)
        }
        "determinant" => {
            let columns = editor.parts(x);
            determinant(editor, &columns, (1 << ty.rows()) - 1)
        }
        "all_invocations" => editor.call("subgroup_all", operands),
        "any_invocation" => editor.call("subgroup_any", operands),
        "all_invocations_equal" => editor.call("subgroup_all_equal", operands),
        _ => return None,
    })
}

/// Of the rows whose bits are set, by expansion along the first column.
fn determinant(editor: &mut Editor, columns: &[Value], rows: u32) -> Value {
    let (mut sum, mut operator) = (None, Add);
    for row in (0..4).filter(|row| rows >> row & 1 != 0) {
        let mut term = editor.extract(columns[0], row);
        if columns.len() > 1 {
            let minor = determinant(editor, &columns[1..], rows & !(1 << row));
            term = editor.binary(Multiply, term, minor);
        }
        sum = Some(sum.map_or(term, |sum| editor.binary(operator, sum, term)));
        operator = if operator == Add { Subtract } else { Add };
    }
    sum.unwrap_or(columns[0])
}
