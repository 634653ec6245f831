//! Expands `Op::Relayout`, part by part.
//!
//! The output stays linear in the source. A small value is converted in place, and a larger one by
//! a function that each pair of types has once. A long array is copied by a loop, straight from or
//! to its buffer, since a laid-out value cannot stand in a variable to be indexed.

use super::edit::{Editor, may_have};
use crate::base::diagnostic::Fallible;
use crate::base::hash::{HashIndex, mix};
use crate::base::limit;
use crate::base::source::Span;
use crate::error;
use crate::ir::{Function, FunctionId, Inst, Module, Op, Value};
use crate::types::{Space, Type, TypeKind, Types};

/// The most parts, at all depths, that are converted in place.
const INLINE_PARTS: u32 = 48;
/// The longest array that is converted without a loop.
const UNROLLED: u32 = 16;
/// The most parts that a copy with loops may write out where it is used.
const COPY_PARTS: u32 = 1024;

/// What converting a type takes.
#[derive(Clone, Copy)]
struct Cost {
    /// Its parts at all depths.
    parts: u32,
    /// The parts that a copy with loops writes out, or 0 if it has no long array.
    copied: u32,
}

struct Relayout {
    /// By `Type::index`.
    costs: Vec<Cost>,
    /// The types that each function from `first_converter` on converts from and to.
    converters: Vec<(Type, Type)>,
    index: HashIndex,
    first_converter: usize,
    /// Where a value is converted whose parts cannot be listed, and that no loop copies.
    uncounted: Option<Span>,
}

pub fn relayout(module: &mut Module) -> Fallible<()> {
    let first_converter = module.functions.len();
    let (costs, converters, index) = Default::default();
    let mut pass = Relayout { costs, converters, index, first_converter, uncounted: None };
    for id in 0..first_converter {
        if may_have(&module.functions[id], |inst| matches!(inst.op, Op::Relayout)) {
            pass.measure(&module.types);
            let mut editor = Editor::new(module, FunctionId(id as u32));
            pass.expand(&mut editor);
            editor.finish();
        }
    }
    // Converters may ask for more converters.
    let mut next = 0;
    while let Some(&(from, to)) = pass.converters.get(next) {
        let mut editor = Editor::new(module, FunctionId((first_converter + next) as u32));
        if editor.module.types.part_count(to).unwrap_or(0) as usize > limit::COMPOSITE_PARTS {
            return Err(too_large(editor.span));
        }
        let parameter = editor.parameter(from);
        editor.function.parameters.push(parameter);
        let result = pass.by_parts(&mut editor, Value::Inst(parameter), to);
        editor.add(Op::Return, Type::VOID, &[result]);
        editor.finish();
        next += 1;
    }
    match pass.uncounted {
        Some(span) => Err(too_large(span)),
        None => Ok(()),
    }
}

fn too_large(span: Span) -> Box<crate::Diagnostic> {
    error!(InputTooLarge, span, "this is too large to copy in one piece")
        .help("copy its parts one by one")
}

impl Relayout {
    fn measure(&mut self, types: &Types) {
        const LEAF: Cost = Cost { parts: 1, copied: 0 };
        self.costs.resize(self.costs.len().max(Type::FIRST_IN_TABLE), LEAF);
        for index in self.costs.len()..types.index_bound() {
            let (ty, mut cost) = (types.at(index), LEAF);
            if let TypeKind::Array(array) = types.kind(ty) {
                let (element, count) =
                    (self.costs[array.element.index()], types.part_count(ty).unwrap_or(1));
                cost.parts = element.parts.saturating_mul(count).saturating_add(1);
                if count > UNROLLED || element.copied != 0 || types.facts(ty).is_uncounted {
                    cost.copied = element.copied.saturating_add(1);
                }
            } else if let TypeKind::Struct(definition) = types.kind(ty) {
                for member in &definition.members {
                    let member = self.costs[member.ty.index()];
                    cost.parts = cost.parts.saturating_add(member.parts);
                    cost.copied = cost.copied.saturating_add(member.copied);
                }
                if cost.copied != 0 {
                    cost.copied = cost.copied.saturating_add(definition.members.len() as u32);
                }
            }
            self.costs.push(cost);
        }
    }

    fn needs_loops(&self, ty: Type) -> bool {
        !ty.is_pointer() && matches!(self.costs[ty.index()].copied, 1..=COPY_PARTS)
    }

    fn expand(&mut self, editor: &mut Editor) {
        // For each instruction: how many uses it has, and what the last of those is.
        let mut uses = vec![(0, Op::Parameter); editor.function.insts.len()];
        for region in editor.function.tree() {
            for &user in &editor.function.region(region).body {
                let user = editor.function.inst(user);
                for operand in editor.function.operands(user) {
                    if let Value::Inst(id) = *operand {
                        uses[id.0 as usize] = (uses[id.0 as usize].0 + 1, user.op);
                    }
                }
            }
        }
        editor.each(&mut |editor, id, inst| {
            let is_only_for = |op| uses[id.0 as usize] == (1, op) && self.needs_loops(inst.ty);
            match inst.op {
                Op::Load if is_only_for(Op::Relayout) => {
                    // It is copied to a variable, which it then stands for.
                    let logical = editor.module.types.logical(inst.ty);
                    let variable = Inst { op: Op::Variable, operand_count: 0, ..inst };
                    *editor.function.inst_mut(id) =
                        Inst { ty: logical.pointer(Space::Function), ..variable };
                    editor.function.locals.push(id);
                    self.copy(editor, editor.function.operand(&inst, 0), Value::Inst(id));
                    false
                }
                // It is left for the store to find.
                Op::Relayout
                    if is_only_for(Op::Store)
                        && editor.module.types.logical(inst.ty) != inst.ty =>
                {
                    false
                }
                Op::Relayout => {
                    let mut value = editor.function.operand(&inst, 0);
                    if editor.type_of(value).is_pointer() {
                        value = editor.load(value);
                    }
                    self.convert(editor, value, inst.ty);
                    editor.take_over(id);
                    true
                }
                Op::Store => self.store(editor, &inst),
                _ => true,
            }
        });
    }

    /// Says whether the store stays.
    fn store(&mut self, editor: &mut Editor, store: &Inst) -> bool {
        let Value::Inst(stored) = editor.function.operand(store, 1) else { return true };
        let relayout @ Inst { op: Op::Relayout, .. } = *editor.function.inst(stored) else {
            return true;
        };
        let mut source = editor.function.operand(&relayout, 0);
        if !editor.type_of(source).is_pointer() {
            let logical = editor.module.types.logical(relayout.ty);
            let value = self.convert(editor, source, logical);
            source = editor.local(logical);
            editor.store(source, value);
        }
        self.copy(editor, source, editor.function.operand(store, 0));
        false
    }

    /// Copies between two pointers, with loops for the long arrays.
    fn copy(&mut self, editor: &mut Editor, from: Value, to: Value) {
        let ty = editor.type_of(to).pointee();
        if !self.needs_loops(ty) {
            let value = editor.load(from);
            let value = self.convert(editor, value, ty);
            return editor.store(to, value);
        }
        let count = editor.module.types.part_count(ty).unwrap_or(0);
        let mut copy_part = |editor: &mut Editor, position, index| {
            let (from, to) =
                (editor.access(from, position, index), editor.access(to, position, index));
            self.copy(editor, from, to);
        };
        if editor.module.types.as_array(ty).is_some() {
            let count = if count == 0 {
                editor.add(Op::ArrayLength, Type::U32, &[to])
            } else {
                editor.u32(count)
            };
            return editor.repeat(count, &mut |editor, index| copy_part(editor, 0, index));
        }
        for position in 0..count {
            let index = editor.u32(position);
            copy_part(editor, position, index);
        }
    }

    fn convert(&mut self, editor: &mut Editor, value: Value, to: Type) -> Value {
        let from = editor.type_of(value);
        if from == to {
            value
        } else if to.is_numeric() {
            editor.add(Op::Convert, to, &[value])
        } else if editor.module.types.facts(to).is_uncounted {
            self.uncounted = Some(editor.span);
            editor.add(Op::Relayout, to, &[value])
        } else if self.costs[to.index()].parts <= INLINE_PARTS {
            self.by_parts(editor, value, to)
        } else {
            let converter = self.converter(editor.module, from, to, editor.span);
            editor.add(Op::Call(converter), to, &[value])
        }
    }

    fn by_parts(&mut self, editor: &mut Editor, value: Value, to: Type) -> Value {
        let mut parts = Vec::new();
        for position in 0..editor.module.types.part_count(to).unwrap_or(0) {
            let part = editor.extract(value, position);
            parts.push(self.convert(editor, part, editor.part(to, position)));
        }
        editor.add(Op::Construct, to, &parts)
    }

    /// The function for a pair of types. Its body is written later.
    fn converter(&mut self, module: &mut Module, from: Type, to: Type, span: Span) -> FunctionId {
        let hash = mix(mix(6, from.index() as u64), to.index() as u64);
        let known = self.index.find(hash, |at| self.converters[at as usize] == (from, to));
        let position = known.unwrap_or_else(|| {
            self.index.insert(hash, self.converters.len() as u32);
            self.converters.push((from, to));
            module.functions.push(Function::new(module.names.intern("relayout"), to, span));
            self.converters.len() as u32 - 1
        });
        FunctionId(self.first_converter as u32 + position)
    }
}
