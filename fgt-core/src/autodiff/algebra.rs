//! Arithmetic on values of any shape, and on the derivatives of any type.

use super::writer::{OpenLoop, Writer};
use crate::base::diagnostic::Fallible;
use crate::base::limit;
use crate::ir::{BinaryOp, ConstantKind, Function, FunctionId, Op, Value};
use crate::types::{Number, Scalar, Type};

/// The most elements or fields that are added to without a loop or a function.
const UNROLLED: u32 = 16;
/// The most scalars in an array that is guarded without one.
const GUARDED_SCALARS: u64 = 256;

impl Writer<'_> {
    pub fn splat(&mut self, value: Value, rows: u32) -> Value {
        let ty = self.type_of(value);
        if rows == 1 || !ty.is_scalar() {
            return value;
        }
        self.add(Op::Construct, ty.with_rows(rows), &[value; 4][..rows as usize])
    }

    /// Splats the scalars among `values`, if a vector is among them too.
    pub fn broadcast(&mut self, values: &mut [Value]) {
        let rows = values.iter().map(|&value| self.type_of(value).rows()).max().unwrap_or(1);
        for value in values {
            *value = self.splat(*value, rows);
        }
    }

    pub fn not(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        self.add(Op::Not, ty, &[value])
    }

    pub fn negate(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        if !ty.is_matrix() {
            return self.add(Op::Negate, ty, &[value]);
        }
        let factor = self.filled(ty.component(), -1);
        self.times(value, factor)
    }

    /// `factor` has the type of `value`, or is its scalar.
    pub fn times(&mut self, value: Value, factor: Value) -> Value {
        let ty = self.type_of(value);
        let operator =
            if ty == self.type_of(factor) { BinaryOp::Multiply } else { BinaryOp::Scale };
        self.add(Op::Binary(operator), ty, &[value, factor])
    }

    fn columns(&mut self, value: Value) -> Vec<Value> {
        let ty = self.type_of(value);
        if !ty.is_matrix() {
            return vec![value];
        }
        (0..ty.columns()).map(|position| self.extract(value, position)).collect()
    }

    fn joined(&mut self, ty: Type, columns: &[Value]) -> Value {
        if ty.is_matrix() { self.add(Op::Construct, ty, columns) } else { columns[0] }
    }

    pub fn by_columns(&mut self, operator: BinaryOp, left: Value, right: Value) -> Value {
        let (ty, mut columns) = (self.type_of(left), self.columns(left));
        for (column, right) in columns.iter_mut().zip(self.columns(right)) {
            *column = self.binary(operator, *column, right);
            if let Value::Inst(id) = *column {
                self.function.inst_mut(id).flags.hinted = true;
            }
        }
        self.joined(ty, &columns)
    }

    /// The sum of the products of the components, also of matrices.
    pub fn dot(&mut self, left: Value, right: Value) -> Value {
        if self.type_of(left).is_scalar() {
            return self.times(left, right);
        }
        let mut sum = None;
        for (left, right) in self.columns(left).into_iter().zip(self.columns(right)) {
            let term = self.call("dot", &[left, right]);
            sum = Some(sum.map_or(term, |sum| self.binary(BinaryOp::Add, sum, term)));
        }
        sum.unwrap_or(left)
    }

    pub fn product(&mut self, operands: [Value; 2]) -> Value {
        let [left, right] = operands.map(|value| self.type_of(value));
        let scalar = left.scalar().unwrap_or(Scalar::F32);
        let ty = match left.is_matrix() {
            true => Type::numeric(scalar, right.columns(), left.rows()),
            false => left.with_rows(right.columns()),
        };
        self.add(Op::Binary(BinaryOp::MatrixProduct), ty, &operands)
    }

    /// The derivative of a determinant. Unlike the inverse, it exists for every matrix.
    pub fn cofactors(&mut self, matrix: Value) -> Value {
        let (ty, columns) = (self.type_of(matrix), self.columns(matrix));
        let (size, mut result) = (ty.rows(), Vec::new());
        let minor_type = Type::numeric(ty.scalar().unwrap_or(Scalar::F32), size - 1, size - 1);
        for column in 0..size {
            let mut entries = Vec::new();
            for row in 0..size {
                let (mut minor, mut rows) = (Vec::new(), [0; 4]);
                for position in 0..size - 1 {
                    rows[position as usize] = position as u8 + u8::from(position >= row);
                }
                for other in (0..size).filter(|&other| other != column) {
                    let other = columns[other as usize];
                    minor.push(match size {
                        2 => self.extract(other, rows[0] as u32),
                        _ => self.add(Op::Shuffle(rows), minor_type.column(), &[other, other]),
                    });
                }
                let minor = self.joined(minor_type, &minor);
                let entry = if size == 2 { minor } else { self.call("determinant", &[minor]) };
                entries.push(if (row + column) % 2 == 0 { entry } else { self.negate(entry) });
            }
            result.push(self.add(Op::Construct, ty.column(), &entries));
        }
        self.joined(ty, &result)
    }

    /// `value` where `condition` holds, and zero elsewhere.
    pub fn keep(&mut self, condition: Value, value: Value) -> Value {
        let ty = self.type_of(value);
        let (condition, zero) = (self.splat(condition, ty.rows()), self.filled(ty, 0));
        self.select(condition, value, zero)
    }

    /// Whether it is a constant that gives zero when it multiplies, or divides, zero.
    pub fn is_finite(&self, value: Value, divides: bool) -> bool {
        let Value::Const(id) = value else { return false };
        match (&self.module.constants.get(id).kind, self.module.constants.number(id)) {
            (ConstantKind::Composite(parts), _) => {
                parts.iter().all(|&part| self.is_finite(Value::Const(part), divides))
            }
            (_, Some(Number::Float(number))) => number.is_finite() && !(divides && number == 0.0),
            _ => false,
        }
    }

    /// The columns, elements or fields of a value.
    fn parts(&mut self, value: Value) -> Vec<Value> {
        let count = self.module.types.part_count(self.type_of(value)).unwrap_or(0);
        (0..count).map(|position| self.extract(value, position)).collect()
    }

    /// Begins a loop over the elements of an array, and gives a variable that holds that.
    fn begin_elements(&mut self, value: Value) -> (Value, OpenLoop) {
        let count = self.module.types.part_count(self.type_of(value)).unwrap_or(0);
        let (array, count) = (self.variable(value), self.u32(count));
        let open = self.begin_loop(Some(count));
        (array, open)
    }

    fn is_large_array(&self, ty: Type) -> bool {
        self.module.types.as_array(ty).is_some()
            && self.module.types.facts(ty).scalars > GUARDED_SCALARS
    }

    /// Whether a derivative of this type needs no work. Past the limit, the whole function is refused.
    fn skips(&self, ty: Type) -> bool {
        !self.module.has_floats(ty) || self.function.insts.len() > limit::DERIVED_INSTRUCTIONS
    }

    /// Whether any number in it is not zero.
    fn is_nonzero(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        let mut any = self.filled(Type::BOOL, 0);
        if self.function.insts.len() > limit::DERIVED_INSTRUCTIONS {
            return any;
        }
        if self.is_large_array(ty) {
            let found = self.variable(any);
            let (array, open) = self.begin_elements(value);
            let place = self.element(array, open.pass);
            let (element, before) = (self.load(place), self.load(found));
            let any = self.is_nonzero(element);
            let any = self.binary(BinaryOp::Or, before, any);
            self.store(found, any);
            self.end_loop(open, None, 0);
            return self.load(found);
        }
        if ty.is_scalar() || ty.is_vector() {
            let lanes = self.with(BinaryOp::NotEqual, value, 0);
            return if ty.is_vector() { self.call("any", &[lanes]) } else { lanes };
        }
        for part in self.parts(value) {
            let part = self.is_nonzero(part);
            any = self.binary(BinaryOp::Or, any, part);
        }
        any
    }

    /// Makes `value` zero where `change` is, so that what was computed and then dropped gives no NaN.
    /// `by_lanes` is whether each component of the one goes with that of the other.
    pub fn drop_unless(&mut self, change: Value, value: Value, by_lanes: bool) -> Value {
        let ty = self.type_of(value);
        if !by_lanes || ty != self.type_of(change) {
            let is_kept = self.is_nonzero(change);
            return self.drop_unless_kept(is_kept, value);
        }
        let mut columns = self.columns(value);
        for (column, change) in columns.iter_mut().zip(self.columns(change)) {
            let is_kept = self.with(BinaryOp::NotEqual, change, 0);
            *column = self.drop_unless_kept(is_kept, *column);
        }
        self.joined(ty, &columns)
    }

    fn drop_unless_kept(&mut self, is_kept: Value, value: Value) -> Value {
        let ty = self.type_of(value);
        if self.skips(ty) {
            return value;
        }
        if self.is_large_array(ty) {
            let (array, open) = self.begin_elements(value);
            let place = self.element(array, open.pass);
            let element = self.load(place);
            let element = self.drop_unless_kept(is_kept, element);
            self.store(place, element);
            self.end_loop(open, None, 0);
            return self.load(array);
        }
        if !ty.is_scalar() && !ty.is_vector() {
            let mut parts = self.parts(value);
            for part in &mut parts {
                *part = self.drop_unless_kept(is_kept, *part);
            }
            return self.add(Op::Construct, ty, &parts);
        }
        let mut is_kept = self.splat(is_kept, ty.rows());
        // A change that is zero here may have a derivative that is not, so finite values stay.
        if self.is_nested {
            let greatest = match ty.scalar() {
                Some(Scalar::F16) => 65504.0,
                Some(Scalar::F32) => f32::MAX as f64,
                _ => f64::MAX,
            };
            let greatest = self.module.constants.filled(ty, Number::Float(greatest));
            let size = self.call("abs", &[value]);
            let is_finite = self.binary(BinaryOp::LessEqual, size, Value::Const(greatest));
            is_kept = self.binary(BinaryOp::Or, is_kept, is_finite);
        }
        self.keep(is_kept, value)
    }

    /// `drop_unless` for what a user's rule made of `seed`. It drops nothing if a declared zero of
    /// either type is not all zeros.
    pub fn drop_unless_seeded(
        &mut self,
        seed: Value,
        value: Value,
        primals: [Type; 2],
    ) -> Fallible<Value> {
        let mut is_kept = self.is_nonzero(seed);
        for primal in primals {
            if self.module.has_declared(primal) {
                let zero = self.zero(primal)?;
                let differs = self.is_nonzero(zero);
                is_kept = self.binary(BinaryOp::Or, is_kept, differs);
            }
        }
        Ok(self.drop_unless_kept(is_kept, value))
    }

    /// The derivative of a constant of type `primal`.
    pub fn zero(&mut self, primal: Type) -> Fallible<Value> {
        let tangent = self.module.tangent(primal)?;
        if !self.module.has_declared(primal) {
            return Ok(self.filled(tangent, 0));
        }
        if let Some(declared) = self.module.derivatives.declared(self.module.types.logical(primal))
        {
            return Ok(self.call_function(declared.zero, &[]));
        }
        let mut parts = Vec::new();
        while let Some(part) = self.module.types.part(primal, parts.len() as u32) {
            parts.push(self.zero(part)?);
        }
        Ok(self.add(Op::Construct, tangent, &parts))
    }

    /// Adds a derivative of a value of type `primal` to the one at `place`. In a buffer, that is atomic.
    pub fn accumulate(&mut self, place: Value, primal: Type, change: Value) {
        let primal = self.module.types.logical(primal);
        if self.skips(primal) {
            return;
        }
        let is_shared = self.type_of(place).space().is_some_and(|space| space.is_laid_out());
        if is_shared && primal.is_scalar() {
            let (adds, outside) = (self.with(BinaryOp::NotEqual, change, 0), self.enter());
            self.call("atomic_add", &[place, change]);
            return self.leave_if(outside, adds);
        }

        let count = self.module.types.part_count(primal).unwrap_or(0);
        let array = self.module.types.as_array(primal);
        let add = match self.module.derivatives.declared(primal) {
            Some(declared) => Some(declared.add),
            None if count > UNROLLED && array.is_none() && !is_shared => {
                Some(self.adder(primal, self.type_of(change)))
            }
            None => None,
        };
        if add.is_some() || primal.is_numeric() && !is_shared {
            let before = self.load(place);
            let sum = match add {
                Some(add) => self.call_function(add, &[before, change]),
                None => self.by_columns(BinaryOp::Add, before, change),
            };
            return self.store(place, sum);
        }
        if let Some(array) = array.filter(|_| count > UNROLLED) {
            let (changes, open) = self.begin_elements(change);
            let (part, change) = (self.element(place, open.pass), self.element(changes, open.pass));
            let change = self.load(change);
            self.accumulate(part, array.element, change);
            return self.end_loop(open, None, 0);
        }
        self.accumulate_parts(place, primal, change);
    }

    fn accumulate_parts(&mut self, place: Value, primal: Type, change: Value) {
        for position in 0..self.module.types.part_count(primal).unwrap_or(0) {
            let index = self.u32(position);
            let (part, change) =
                (self.access(place, position, index), self.extract(change, position));
            self.accumulate(part, self.part(primal, position), change);
        }
    }

    /// The function that adds two derivatives of a wide struct, so that each sum is little code.
    fn adder(&mut self, primal: Type, tangent: Type) -> FunctionId {
        if let Some(known) = self.module.derivatives.adders.iter().find(|it| it.0 == primal) {
            return known.1;
        }
        let (id, name) =
            (FunctionId(self.module.functions.len() as u32), self.module.names.intern("add"));
        let (function, is_nested) = (Function::new(name, tangent, self.span), self.is_nested);
        self.module.functions.push(function);
        self.module.derivatives.adders.push((primal, id));
        let mut out = Writer::new(self.module, id, is_nested);
        let (first, second) = (out.add_parameter(tangent), out.add_parameter(tangent));
        let place = out.variable(first);
        out.accumulate_parts(place, primal, second);
        let sum = out.load(place);
        out.finish(Some(sum));
        id
    }
}
