//! Swizzles and composites: parts are traced back to where they were made, so that taking values
//! apart and putting them together again costs one instruction or none.

use super::Rebuilder;
use crate::ir::{Op, Value};
use crate::types::Type;

/// How many instructions a part is traced through, which keeps the time linear.
const STEPS: u32 = 16;

/// Where a part comes from.
#[derive(Clone, Copy)]
enum Origin {
    Value(Value),
    Part(Value, u32),
}

impl Rebuilder<'_> {
    pub(super) fn extract(&mut self, ty: Type, composite: Value, position: u32) -> Option<Value> {
        match self.trace(Origin::Part(composite, position)) {
            Origin::Value(value) => Some(value),
            Origin::Part(source, at) if source != composite => {
                Some(self.number(Op::Extract(at), ty, &[source]))
            }
            Origin::Part(..) => {
                // A part that has no layout need not wait for the whole to be converted.
                let (Op::Relayout, [source, ..]) = self.definition(composite) else { return None };
                let is_same = self.part(self.type_of(source), position) == ty;
                is_same.then(|| self.emit(Op::Extract(position), ty, &[source]))
            }
        }
    }

    fn trace(&mut self, mut origin: Origin) -> Origin {
        let mut steps = 0;
        while steps < STEPS
            && let Origin::Part(whole, position) = origin
        {
            steps += 1;
            origin = match whole {
                Value::Inst(id) => match self.out.inst(id) {
                    inst if is_rearrangement(inst.op) => {
                        self.origin(inst.op, inst.ty, self.out.operands(inst), position)
                    }
                    _ => break,
                },
                Value::Const(id) => {
                    let part = self.module.constants.part(&self.module.types, id, position);
                    let Some(part) = part else { break };
                    Origin::Value(Value::Const(part))
                }
                Value::Global(_) => break,
            };
        }
        origin
    }

    /// Which operand, or part of one, a rearrangement puts at `position`.
    fn origin(&self, op: Op, ty: Type, operands: &[Value], mut position: u32) -> Origin {
        match op {
            Op::Insert(at) if at == position => return Origin::Value(operands[1]),
            Op::Insert(_) => return Origin::Part(operands[0], position),
            Op::Shuffle(swizzle) => position = swizzle[position as usize] as u32,
            _ if !ty.is_vector() => return Origin::Value(operands[position as usize]),
            _ => {}
        }
        let mut at = 0;
        loop {
            match self.type_of(operands[at]).rows() {
                1 if position == 0 => return Origin::Value(operands[at]),
                rows if position < rows => return Origin::Part(operands[at], position),
                rows => (at, position) = (at + 1, position - rows),
            }
        }
    }

    /// A vector as one `Shuffle`, or one `Construct` from scalars, if that replaces several steps.
    pub(super) fn rearrange(&mut self, op: Op, ty: Type, operands: &[Value]) -> Option<Value> {
        let count = ty.rows() as usize;
        let (mut scalars, mut are_scalars) = ([operands[0]; 4], true);
        let (mut sources, mut source_count, mut swizzle) = ([operands[0]; 2], 0, [0; 4]);
        let (mut is_identity, mut is_shorter, mut at) = (true, false, 0);
        while at < count {
            let direct = self.origin(op, ty, operands, at as u32);
            let mut origin = self.trace(direct);
            match origin {
                Origin::Part(..) => are_scalars = false,
                Origin::Value(scalar) => {
                    scalars[at] = scalar;
                    if let (Op::Extract(position), [source, ..]) = self.definition(scalar) {
                        origin = Origin::Part(source, position);
                    }
                }
            }
            match origin {
                Origin::Part(source, position) if self.type_of(source).is_vector() => {
                    is_shorter |= !matches!(direct, Origin::Part(operand, _) if operand == source);
                    if source_count == 0 || source != sources[0] && source_count == 1 {
                        (sources[source_count], sources[1]) = (source, source);
                        source_count += 1;
                    } else if source != sources[0] && source != sources[1] {
                        source_count = 3;
                    }
                    let skipped =
                        if source == sources[0] { 0 } else { self.type_of(sources[0]).rows() };
                    swizzle[at] = (skipped + position) as u8;
                    is_identity &= swizzle[at] as usize == at;
                }
                _ => source_count = 3,
            }
            at += 1;
        }
        if source_count == 1 && is_identity && self.type_of(sources[0]) == ty {
            return Some(sources[0]);
        }
        // A splat stays one, so that a product can find its scalar.
        let is_splat = are_scalars && scalars[..count].iter().all(|&part| part == scalars[0]);
        if source_count < 3 && !is_splat && (is_shorter || matches!(op, Op::Shuffle(_))) {
            return Some(self.number(Op::Shuffle(swizzle), ty, &sources));
        }
        let is_plain = matches!(op, Op::Construct) && operands.len() == count;
        (are_scalars && !is_plain).then(|| self.emit(Op::Construct, ty, &scalars[..count]))
    }

    /// The matrix, array or struct whose parts these are, in order.
    pub(super) fn reassembled(&mut self, ty: Type, parts: &[Value]) -> Option<Value> {
        let (Op::Extract(0), [whole, ..]) = self.definition(parts[0]) else { return None };
        for (position, &part) in parts.iter().enumerate() {
            let (op, [source, ..]) = self.definition(part);
            if op != Op::Extract(position as u32) || source != whole {
                return None;
            }
        }
        (self.type_of(whole) == ty).then_some(whole)
    }
}

#[inline(always)]
fn is_rearrangement(op: Op) -> bool {
    matches!(op, Op::Construct | Op::Insert(_) | Op::Shuffle(_))
}
