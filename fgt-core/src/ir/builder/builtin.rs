//! Calls of built-in functions.

use super::{Argument, Builder, Operator, Rvalue};
use crate::base::code::Code;
use crate::base::diagnostic::Fallible;
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::base::spelling::nearest;
use crate::builtin::{self, Builtin, Core, Effect, Form, Lowering, MOST_ARGUMENTS, Resolved, Slot};
use crate::error;
use crate::ir::eval::Bits;
use crate::ir::{ConstId, Module, Op, check_builtin};
use crate::types::{Number, Type};

/// The greatest exponent that `pow` turns into products. Each doubles the rounding error.
const MOST_MULTIPLIED: f64 = 16.0;

impl Builder {
    /// Calls the built-in function that `.fgt` calls `name`, and gives its value if it has one. An
    /// argument that it writes, or whose address it needs, is a place.
    pub fn builtin(
        &mut self,
        name: &str,
        arguments: &[Argument],
        at: Span,
    ) -> Fallible<Option<Rvalue>> {
        let Some(builtin) = Builtin::find(name) else {
            let error = error!(UnknownName, at, "no built-in function is called `{name}`");
            return Err(match nearest(name, &mut Builtin::all().map(Builtin::name)) {
                Some(known) => error.help(&format!("there is one called `{known}`")),
                None => error,
            });
        };
        self.call_builtin(builtin, arguments, &[], at)
    }

    /// `spans` has the place of each argument, or is empty. A place given where a value is needed is
    /// loaded.
    pub(crate) fn call_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &[Argument],
        spans: &[Span],
        at: Span,
    ) -> Fallible<Option<Rvalue>> {
        let resolved = self.resolve(builtin, arguments, spans, at)?;
        self.call_resolved(&resolved, arguments, spans, at)
    }

    /// The same, where the form has been found for exactly these arguments.
    pub(crate) fn call_resolved(
        &mut self,
        resolved: &Resolved,
        arguments: &[Argument],
        spans: &[Span],
        at: Span,
    ) -> Fallible<Option<Rvalue>> {
        let (form, slots, builtin) = (resolved.form, resolved.form.slots(), resolved.form.builtin);
        let (mut operands, mut position) = (Vec::with_capacity(arguments.len()), 0);
        // Whether every argument is a number that may have any value.
        let mut is_plain = matches!(form.effect(), Effect::Pure);
        while position < arguments.len() {
            let slot = if position < slots.len() { slots[position] } else { Slot::Values };
            let span = if position < spans.len() { spans[position] } else { at };
            match (slot, &arguments[position]) {
                (Slot::T | Slot::Is(_) | Slot::Part, &Argument::Value(value)) => {
                    operands.push(value);
                }
                (Slot::Splat | Slot::Condition, argument) => {
                    let value = self.value_of(*argument, span)?;
                    operands.push(self.splat(value, resolved.splatted(position).rows(), span)?);
                }
                (_, argument) => {
                    is_plain = false;
                    if let Some(operand) = self.operand(builtin, slot, argument, span)? {
                        operands.push(operand);
                    }
                }
            }
            position += 1;
        }
        let value = match form.lowering() {
            Lowering::Core(core) => self.core(core, builtin, resolved.result, &operands, at)?,
            Lowering::Glsl(spirv::GlslStd450Op::Pow)
                if let Some(exponent) = self.whole_exponent(operands[1]) =>
            {
                self.whole_power(operands[0], exponent, at)?
            }
            _ if is_plain => self.compute(Op::Builtin(form), resolved.result, &operands, at)?,
            _ => {
                self.check_rules(form, &operands, spans, at)?;
                return self.instruction(resolved, arguments, &operands, at);
            }
        };
        Ok(Some(value))
    }

    fn resolve(
        &self,
        builtin: Builtin,
        arguments: &[Argument],
        spans: &[Span],
        at: Span,
    ) -> Fallible<Resolved> {
        let (mut given, mut rest) = (Vec::with_capacity(arguments.len()), arguments);
        while let [argument, after @ ..] = rest {
            let (scope, ty) = match argument {
                Argument::Value(value) => (value.scope, value.ty),
                Argument::Place(place) => (place.scope(), place.ty),
            };
            self.check_scope(scope, at)?;
            given.push(builtin::Argument::Typed(ty));
            rest = after;
        }
        let Module { types, names, .. } = &self.module;
        match builtin::resolve(types, builtin, &given) {
            Some(resolved) => Ok(resolved),
            None => Err(builtin::no_match(types, names, builtin, &given, spans, at)),
        }
    }

    /// What an argument is in the instruction: a value, a pointer, or nothing if it is only written.
    fn operand(
        &mut self,
        builtin: Builtin,
        slot: Slot,
        argument: &Argument,
        at: Span,
    ) -> Fallible<Option<Rvalue>> {
        let name = builtin.name();
        match argument {
            #[cfg(feature = "c-family")]
            &Argument::Value(value)
                if slot.may_be_specialized()
                    && self.module.language != crate::config::Language::Fgt =>
            {
                Ok(Some(Rvalue {
                    value: self.module.as_constant(&self.function, value.value),
                    ..value
                }))
            }
            _ if !slot.takes_place() => self.value_of(*argument, at).map(Some),
            Argument::Place(place) if slot.is_out() => {
                self.check_writable(place, at).map(|()| None)
            }
            // The whole input is interpolated, and the components are picked afterwards.
            Argument::Place(place) if place.swizzle.is_none() || matches!(slot, Slot::Input) => {
                self.pointer(place, at).map(Some)
            }
            _ if slot.is_out() => Err(error!(NotAssignable, at, "`{name}` writes this argument")
                .label("expected a variable, found a value")),
            _ => Err(crate::ir::builtin_rules::wrong_place(builtin, slot, at)),
        }
    }

    fn check_rules(
        &self,
        form: Form,
        operands: &[Rvalue],
        spans: &[Span],
        at: Span,
    ) -> Fallible<()> {
        let (mut values, mut count) = ([crate::ir::Value::Const(ConstId(0)); MOST_ARGUMENTS], 0);
        while count < operands.len() {
            values[count] = operands[count].value;
            count += 1;
        }
        match check_builtin(&self.module, &self.function, form, &values[..count], spans, at) {
            Err(error) if self.is_reachable() || error.code == Code::NotConstant => Err(error),
            _ => Ok(()),
        }
    }

    /// Writes the `Op::Builtin`, then stores the arguments that it writes.
    fn instruction(
        &mut self,
        resolved: &Resolved,
        arguments: &[Argument],
        operands: &[Rvalue],
        at: Span,
    ) -> Fallible<Option<Rvalue>> {
        let (form, mut ty) = (resolved.form, resolved.result);
        let (mut parts, mut written, mut swizzle) = (Vec::new(), Vec::new(), None);
        if operands.len() < arguments.len() {
            if form.has_result() {
                parts.push(ty);
            }
            for (slot, argument) in form.slots().paired(arguments) {
                if let (true, Argument::Place(place)) = (slot.is_out(), argument) {
                    written.push((*place, parts.len() as u32));
                    parts.push(place.ty);
                }
            }
            ty = self.module.types.tuple(&parts)?;
        } else if let ([Slot::Input, ..], [Argument::Place(input), ..]) = (form.slots(), arguments)
        {
            (ty, swizzle) = (operands[0].ty.pointee(), input.swizzle);
        }
        let mut value = match form.effect() {
            Effect::Pure => self.compute(Op::Builtin(form), ty, operands, at)?,
            Effect::Terminates => {
                self.perform(Op::Builtin(form), ty, operands, at)?;
                let left = self.leave_function(Op::Unreachable, &[], at);
                if left.is_err() {
                    self.function.region_mut(self.cursor.region).body.pop();
                }
                return left.map(|()| None);
            }
            _ => self.perform(Op::Builtin(form), ty, operands, at)?,
        };
        for &(place, position) in &written {
            let part = self.extract(value, position, at)?;
            self.store(place, part, at)?;
        }
        if let Some(swizzle) = swizzle {
            value = self.perform(Op::Shuffle(swizzle), resolved.result, &[value, value], at)?;
        } else if !written.is_empty() && form.has_result() {
            value = self.extract(value, 0, at)?;
        }
        Ok(if form.has_result() { Some(value) } else { None })
    }

    /// A function that is other instructions of the IR.
    fn core(
        &mut self,
        core: Core,
        builtin: Builtin,
        ty: Type,
        operands: &[Rvalue],
        at: Span,
    ) -> Fallible<Rvalue> {
        let x = operands[0];
        let operator = match core {
            Core::Identity => return Ok(x),
            Core::Select => return self.select(x, operands[1], operands[2], at),
            Core::Mix => return self.select(operands[2], operands[1], x, at),
            // A constant is the same for all, whatever the shader says.
            Core::NonUniform if matches!(x.value, crate::ir::Value::Const(_)) => return Ok(x),
            Core::NonUniform => return self.perform(Op::NonUniform, ty, operands, at),
            Core::Bitcast => return self.bitcast(x, ty, at),
            Core::Not => return self.not(x, at),
            Core::Widen => return self.at_other_width(builtin, operands, at),
            Core::Multiply if ty.is_matrix() => {
                return self.by_columns(Operator::Multiply, x, operands[1], at);
            }
            Core::Multiply => Operator::Multiply,
            Core::Equal => Operator::Equal,
            Core::NotEqual => Operator::NotEqual,
            Core::Less => Operator::Less,
            Core::LessEqual => Operator::LessEqual,
            Core::Greater => Operator::Greater,
            Core::GreaterEqual => Operator::GreaterEqual,
        };
        self.binary(operator, x, operands[1], at)
    }

    /// The small whole number that every component of `exponent` is known to be.
    fn whole_exponent(&self, exponent: Rvalue) -> Option<i32> {
        let mut lanes = Bits::EMPTY;
        lanes.append(&self.module.constants, self.known(exponent)?)?;
        let value = exponent.ty.scalar()?.decode(lanes.bits[0]).as_float();
        let is_splat = lanes.bits[..lanes.len].iter().all(|&bits| bits == lanes.bits[0]);
        (is_splat && value.abs() <= MOST_MULTIPLIED && value.fract() == 0.0).then_some(value as i32)
    }

    /// Unlike a device's `pow`, this is defined for a negative base.
    fn whole_power(&mut self, base: Rvalue, exponent: i32, at: Span) -> Fallible<Rvalue> {
        let (count, mut power) = (exponent.unsigned_abs(), base);
        for bit in (0..count.max(1).ilog2()).rev() {
            power = self.binary(Operator::Multiply, power, power, at)?;
            if count >> bit & 1 != 0 {
                power = self.binary(Operator::Multiply, power, base, at)?;
            }
        }
        if exponent > 0 {
            return Ok(power);
        }
        let one = self.filled(base.ty, Number::Int(1));
        if exponent == 0 { Ok(one) } else { self.binary(Operator::Divide, one, power, at) }
    }
}

/// The `Op::Builtin` case of `eval::fold`.
pub(crate) fn fold_builtin(
    module: &mut Module,
    form: Form,
    ty: Type,
    operands: &[ConstId],
) -> Option<ConstId> {
    let Module { types, constants, .. } = module;
    let mut inputs = Vec::new();
    for &operand in operands {
        let (scalar, mut lanes) = (constants.get(operand).ty.scalar()?, Bits::EMPTY);
        lanes.append(constants, operand)?;
        inputs.push(lanes.bits[..lanes.len].mapped(|&bits| scalar.decode(bits)));
    }
    let result = builtin::fold(form, constants.get(*operands.first()?).ty, &inputs)?;
    let (mut lanes, mut parts) = (Bits::EMPTY, Vec::new());
    while lanes.len < result.len() {
        let part = if ty.is_numeric() { ty } else { types.part(ty, parts.len() as u32)? };
        let first = lanes.len;
        for _ in 0..part.rows() * part.columns() {
            lanes.push(part.scalar()?.encode(result[lanes.len]));
        }
        parts.push(lanes.constant(constants, part, first));
    }
    Some(if ty.is_numeric() { parts[0] } else { constants.composite(ty, &parts) })
}
