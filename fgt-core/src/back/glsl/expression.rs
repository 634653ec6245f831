//! Writes values as expressions, with only the parentheses that they need.

use super::Writer;
use super::plan::{Facts, NONE, has_outputs, home};
use crate::base::intern::Symbol;
use crate::builtin::Builtin;
use crate::config::glsl_feature::*;
use crate::ir::{BinaryOp, Inst, InstId, Op, Value};
use crate::types::{Length, Space, Type, TypeKind};

/// How tightly an operator binds, from the loosest on.
#[derive(Clone, Copy)]
pub enum Level {
    Argument,
    Or,
    And,
    BitOr,
    BitXor,
    BitAnd,
    Equality,
    Order,
    Shift,
    Sum,
    Product,
    Unary,
    Postfix,
}

impl Level {
    /// What the right operand needs, since operators group from the left.
    fn next(self) -> Level {
        use Level::*;
        [Or, And, BitOr, BitXor, BitAnd, Equality, Order, Shift, Sum, Product, Unary, Postfix]
            [self as usize]
    }
}

/// The name of a temporary is this plus its number.
pub const NUMBERED: u32 = 1 << 31;

/// The symbol of an operator on scalars, with its spaces. `ty` is the result's.
pub fn operator(operator: BinaryOp, ty: Type) -> (&'static str, Level) {
    use BinaryOp::*;
    match operator {
        Add => (" + ", Level::Sum),
        Subtract => (" - ", Level::Sum),
        Multiply | Scale | MatrixProduct => (" * ", Level::Product),
        Divide => (" / ", Level::Product),
        Remainder | Modulo => (" % ", Level::Product),
        And if ty.is_bool() => (" && ", Level::And),
        Or if ty.is_bool() => (" || ", Level::Or),
        Xor if ty.is_bool() => (" != ", Level::Equality),
        And => (" & ", Level::BitAnd),
        Or => (" | ", Level::BitOr),
        Xor => (" ^ ", Level::BitXor),
        ShiftLeft => (" << ", Level::Shift),
        ShiftRight => (" >> ", Level::Shift),
        Equal => (" == ", Level::Equality),
        NotEqual => (" != ", Level::Equality),
        Less => (" < ", Level::Order),
        LessEqual => (" <= ", Level::Order),
        Greater => (" > ", Level::Order),
        GreaterEqual => (" >= ", Level::Order),
    }
}

impl<'a> Writer<'a> {
    /// The instruction of a value that is written where it is used.
    #[inline(always)]
    pub(super) fn inlined(&self, value: Value) -> Option<&'a Inst> {
        match value {
            Value::Inst(id) if self.facts.as_slice()[id.0 as usize].is_inline => {
                Some(self.function.inst(id))
            }
            _ => None,
        }
    }

    /// Writes a value for a place that binds as tightly as `outer`.
    pub(super) fn value(&mut self, value: Value, outer: Level) {
        match value {
            Value::Const(id) => self.constant(id, outer),
            Value::Global(id) => {
                let spelling = self.globals.as_slice()[id.0 as usize];
                self.put_name(spelling.name);
                if let Some((suffix, false)) = spelling.suffix {
                    self.put_name(suffix);
                }
            }
            Value::Inst(id) if self.facts.as_slice()[id.0 as usize].is_inline => {
                // The commonest expression is a variable's name.
                if let load @ Inst { op: Op::Load, .. } = self.function.inst(id)
                    && let Value::Inst(variable) = self.function.operand(load, 0)
                    && let Facts { is_inline: false, name, .. } =
                        self.facts.as_slice()[variable.0 as usize]
                {
                    return self.local(name);
                }
                self.expression(id, outer)
            }
            Value::Inst(id) => match self.outputs(id) {
                None => self.variable(id),
                Some(first) => {
                    let ty = self.function.inst(id).ty;
                    self.ty(ty);
                    for position in 0..self.module.types.part_count(ty).unwrap_or(0) {
                        self.put(if position > 0 { ", " } else { "(" });
                        self.local(self.parts[(first + position) as usize]);
                    }
                    self.put(")");
                }
            },
        }
    }

    /// For a call with several results: where the names of their variables start in `parts`.
    pub(super) fn outputs(&self, id: InstId) -> Option<u32> {
        let inst = self.function.inst(id);
        let is_tuple = !inst.ty.is_numeric()
            && matches!(inst.op, Op::Builtin(form) if has_outputs(form))
            && self.module.types.as_struct(inst.ty).is_some();
        if is_tuple { Some(self.facts[id.0 as usize].name) } else { None }
    }

    /// Writes the name of the variable that holds a value.
    pub(super) fn variable(&mut self, id: InstId) {
        self.local(self.facts.as_slice()[home(&self.facts, id).0 as usize].name);
    }

    pub(super) fn local(&mut self, name: u32) {
        if name < NUMBERED {
            return self.put_name(Symbol(name));
        }
        self.put("_");
        self.put_number((name - NUMBERED).into());
    }

    /// Opens a parenthesis if an operator of level `own` needs one, and tells whether it did.
    #[inline(always)]
    fn open(&mut self, own: Level, outer: Level) -> bool {
        let is_needed = (own as u8) < outer as u8;
        if is_needed {
            self.put("(");
        }
        is_needed
    }

    #[inline(always)]
    fn close(&mut self, is_open: bool) {
        if is_open {
            self.put(")");
        }
    }

    /// Writes what an instruction computes.
    pub(super) fn expression(&mut self, id: InstId, outer: Level) {
        let (function, span) = (self.function, self.span);
        let inst = function.inst(id);
        if !inst.span.is_none() {
            self.span = inst.span;
        }
        let first =
            if inst.operand_count > 0 { function.operand(inst, 0) } else { Value::Inst(id) };
        match inst.op {
            Op::Load | Op::Dereference | Op::Relayout => self.value(first, outer),
            Op::Access => self.access(inst, first, function.operand(inst, 1)),
            Op::Binary(binary) => self.binary(binary, inst, outer),
            Op::Builtin(form) => self.builtin(form, inst, NONE, outer),
            Op::Extract(position) => self.extract(first, position),
            Op::Shuffle(swizzle) => self.shuffle(inst, swizzle, outer),
            Op::Construct => self.construct(inst),
            Op::Convert | Op::Bitcast => self.convert(inst, first, outer),
            Op::Call(callee) => {
                self.put_name(self.functions[callee.0 as usize]);
                self.arguments(function.operands(inst));
            }
            Op::ExtractDynamic => {
                self.value(first, Level::Postfix);
                self.index(self.type_of(first), function.operand(inst, 1), false);
            }
            Op::Not if inst.ty.is_bool() => self.negation(first, outer),
            Op::Negate => self.unary("-", first, outer),
            Op::Not => {
                self.need(&BITWISE);
                self.unary("~", first, outer);
            }
            Op::NonUniform => self.value(first, outer),
            Op::Variable => {
                let store = function.inst(InstId(self.facts[id.0 as usize].source));
                self.assigned(function.operand(store, 1));
            }
            Op::Select => self.select(inst, outer),
            Op::ArrayLength => {
                self.ty(Type::U32);
                self.put("(");
                self.array_length(first);
                self.put(")");
            }
            _ => self.branches(function.inst(InstId(self.facts[id.0 as usize].source)), outer),
        }
        self.span = span;
    }

    pub(super) fn arguments(&mut self, mut values: &[Value]) {
        self.put("(");
        while let [value, rest @ ..] = values {
            self.value(*value, Level::Argument);
            if !rest.is_empty() {
                self.put(", ");
            }
            values = rest;
        }
        self.put(")");
    }

    pub(super) fn unary(&mut self, symbol: &str, operand: Value, outer: Level) {
        let is_open = self.open(Level::Unary, outer);
        self.put(symbol);
        let start = self.out.len();
        self.value(operand, Level::Unary);
        if self.out.as_bytes()[start] == b'-' {
            self.out.insert(start, '(');
            self.put(")");
        }
        self.close(is_open);
    }

    /// Writes the opposite of a condition.
    pub(super) fn negation(&mut self, condition: Value, outer: Level) {
        use BinaryOp::*;
        if let Some(inst) = self.inlined(condition) {
            // With a NaN, neither of two opposite orders holds.
            let is_ordered = || !self.type_of(self.function.operand(inst, 0)).is_float();
            let opposite = match inst.op {
                Op::Not => return self.value(self.function.operand(inst, 0), outer),
                Op::Binary(Equal) => Some(NotEqual),
                Op::Binary(NotEqual) => Some(Equal),
                Op::Binary(Less) if is_ordered() => Some(GreaterEqual),
                Op::Binary(LessEqual) if is_ordered() => Some(Greater),
                Op::Binary(Greater) if is_ordered() => Some(LessEqual),
                Op::Binary(GreaterEqual) if is_ordered() => Some(Less),
                _ => None,
            };
            if let Some(opposite) = opposite {
                return self.binary(opposite, inst, outer);
            }
        }
        if self.type_of(condition).is_vector() {
            self.put("not");
            return self.arguments(&[condition]);
        }
        self.unary("!", condition, outer);
    }

    /// The scalar that is in every component of a vector, if the vector need not be written.
    pub(super) fn splat(&self, value: Value) -> Option<Value> {
        match value {
            Value::Const(id) => self.splat_constant(id).map(Value::Const),
            _ => self.inlined(value).and_then(|_| self.function.splatted(value)),
        }
    }

    fn binary(&mut self, binary: BinaryOp, inst: &Inst, outer: Level) {
        use BinaryOp::*;
        let (mut left, mut right) =
            (self.function.operand(inst, 0), self.function.operand(inst, 1));
        if inst.ty.is_vector() && inst.ty.is_bool() {
            self.put(match binary {
                Equal => "equal",
                Less => "lessThan",
                LessEqual => "lessThanEqual",
                Greater => "greaterThan",
                GreaterEqual => "greaterThanEqual",
                _ => "notEqual",
            });
            return self.arguments(&[left, right]);
        }
        if inst.ty.is_vector() && !matches!(binary, Scale | MatrixProduct) {
            if let Some(scalar) = self.splat(right) {
                right = scalar;
            } else if !matches!(binary, ShiftLeft | ShiftRight) {
                left = self.splat(left).unwrap_or(left);
            }
        }
        let (symbol, level) = self.symbol(binary, inst.ty);
        self.infix(left, symbol, level, right, outer);
    }

    pub(super) fn symbol(&mut self, binary: BinaryOp, ty: Type) -> (&'static str, Level) {
        use BinaryOp::*;
        if matches!(binary, And | Or | Xor | ShiftLeft | ShiftRight) && ty.is_integer() {
            self.need(&BITWISE);
        }
        operator(binary, ty)
    }

    pub(super) fn infix(
        &mut self,
        left: Value,
        symbol: &str,
        own: Level,
        right: Value,
        outer: Level,
    ) {
        let is_open = self.open(own, outer);
        self.value(left, own);
        self.put(symbol);
        self.value(right, own.next());
        self.close(is_open);
    }

    fn select(&mut self, inst: &Inst, outer: Level) {
        let [condition, if_true, if_false] = [0, 1, 2].map(|at| self.function.operand(inst, at));
        let scalar = self.splat(condition).or(inst.ty.is_scalar().then_some(condition));
        if scalar.is_none() && self.function.splatted(condition).is_none() {
            self.put("mix");
            return self.arguments(&[if_false, if_true, condition]);
        }
        let is_open = self.open(Level::Argument, outer);
        match scalar {
            Some(scalar) => self.value(scalar, Level::Or),
            None => self.extract(condition, 0),
        }
        self.alternatives(if_true, if_false);
        self.close(is_open);
    }

    fn alternatives(&mut self, if_true: Value, if_false: Value) {
        self.put(" ? ");
        self.value(if_true, Level::Or);
        self.put(" : ");
        self.value(if_false, Level::Argument);
    }

    /// Writes an `If` whose arms only give values.
    fn branches(&mut self, inst: &Inst, outer: Level) {
        let (function, condition) = (self.function, self.function.operand(inst, 0));
        let Some(control) = inst.op.control() else { return };
        let [if_true, if_false] = [0, 1].map(|arm| {
            let body = &function.region(function.control(control).regions[arm]).body;
            function.operand(function.inst(body[body.len() - 1]), 0)
        });
        let known = |value| match value {
            Value::Const(id) if self.type_of(value) == Type::BOOL => {
                self.module.constants.number(id)
            }
            _ => None,
        };
        let (symbol, level, is_negated, right) = match (known(if_true), known(if_false)) {
            (_, Some(last)) if last.as_int() == 0 => (" && ", Level::And, false, if_true),
            (Some(first), _) if first.as_int() != 0 => (" || ", Level::Or, false, if_false),
            (_, Some(_)) => (" || ", Level::Or, true, if_true),
            (Some(_), _) => (" && ", Level::And, true, if_false),
            _ => {
                let is_open = self.open(Level::Argument, outer);
                self.value(condition, Level::Or);
                self.alternatives(if_true, if_false);
                return self.close(is_open);
            }
        };
        let is_open = self.open(level, outer);
        if is_negated {
            self.negation(condition, level)
        } else {
            self.value(condition, level)
        }
        self.put(symbol);
        self.value(right, level);
        self.close(is_open);
    }

    fn convert(&mut self, inst: &Inst, value: Value, outer: Level) {
        let (types, from, to) = (&self.module.types, self.type_of(value), inst.ty);
        if types.logical(from) == types.logical(to) {
            return self.value(value, outer);
        }
        if let (Some(length @ Inst { op: Op::ArrayLength, .. }), Type::I32) =
            (self.inlined(value), to)
        {
            // glslang gives a specialized length the type of its constant.
            let array = self.function.operand(length, 0);
            let is_specialized = types.facts(self.type_of(array)).is_uncounted;
            self.put(if is_specialized { "int(" } else { "" });
            self.array_length(array);
            return self.put(if is_specialized { ")" } else { "" });
        }
        let keeps_bits = from.is_integer() && to.is_integer() && from.rows() == to.rows();
        if inst.op == Op::Bitcast
            && !keeps_bits
            && let Some(function) = Builtin::for_bitcast(types, from, to)
        {
            self.need(&FLOAT_BITS);
            self.need_type(from);
            self.need_type(to);
            self.function_name(function);
        } else {
            if !from.is_numeric() && to.is_vector() || from.is_vector() && !to.is_numeric() {
                self.need(&ADDRESS_HALVES);
            }
            self.ty(to);
        }
        self.arguments(&[value]);
    }

    fn array_length(&mut self, array: Value) {
        if let Value::Global(id) = self.function.root(array)
            && let global = self.module.global(id)
            && matches!(global.space, Space::Input | Space::Output)
            && self.module.types.as_array(self.type_of(array).pointee()).map(|it| it.length)
                == Some(Length::Runtime)
        {
            let vertices = self.entry.vertex_count(global).filter(|_| array == Value::Global(id));
            return self.put_number(vertices.unwrap_or(global.implicit_length).max(1).into());
        }
        self.need(&ARRAY_VALUES);
        self.value(array, Level::Postfix);
        self.put(".length()");
    }

    fn construct(&mut self, inst: &Inst) {
        let operands = self.function.operands(inst);
        let is_varied = !inst.ty.is_numeric()
            && matches!(self.module.types.kind(inst.ty), TypeKind::SampledImage(_))
            && operands.iter().any(|&half| self.is_non_uniform(half));
        self.put(if is_varied { "nonuniformEXT(" } else { "" });
        self.ty(inst.ty);
        self.arguments(if self.function.is_splat(inst) { &operands[..1] } else { operands });
        self.put(if is_varied { ")" } else { "" });
    }

    fn is_non_uniform(&self, value: Value) -> bool {
        self.inlined(value).is_some_and(|inst| {
            inst.flags.non_uniform || self.is_non_uniform(self.function.operand(inst, 0))
        })
    }
}
