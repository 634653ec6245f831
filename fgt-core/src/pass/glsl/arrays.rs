//! Fills and copies arrays element by element: long runs of zeros in every version, since GLSL can
//! only list them, and every array where arrays are not values.

use crate::analysis::Uses;
use crate::base::diagnostic::Fallible;
use crate::config::GlslVersion;
use crate::config::glsl_feature::ARRAY_VALUES;
use crate::ir::{ConstId, ConstantKind, Function, FunctionId, Inst, InstId, Module, Op, Value};
use crate::pass::edit::Editor;
use crate::types::{Length, Scalar, Space, Type, TypeKind};

/// The longest array that is filled or copied without a loop.
const UNROLLED: u32 = 8;
/// The most scalars that a zero is written out with.
const LISTED: u64 = 32;
/// The most stores that one copy may become.
const MOST_STORES: u32 = 1 << 16;

struct Arrays {
    /// By `Type::index`: whether it holds an array, and how many stores a copy takes.
    types: Vec<(bool, u32)>,
    has_values: bool,
    /// Whether an array of specialized length can be assigned.
    has_specialized: bool,
    /// By `InstId`: the pointer to where an array value is kept.
    homes: Vec<Option<Value>>,
}

pub fn rewrite(
    module: &mut Module,
    uses: &Uses,
    functions: &[u32],
    version: GlslVersion,
) -> Fallible<()> {
    let has_values = version.has(&ARRAY_VALUES);
    let has_specialized = !version.is_vulkan();
    let is_zero = |id| module.constants.get(ConstId(id as u32)).kind == ConstantKind::Zero;
    let can_copy = has_values && (has_specialized || module.types.default_lengths.is_empty());
    if can_copy && !(0..module.constants.count()).any(is_zero) {
        return Ok(());
    }
    let types = vec![(false, 1); Type::FIRST_IN_TABLE];
    let mut arrays = Arrays { types, has_values, has_specialized, homes: Vec::new() };
    for index in Type::FIRST_IN_TABLE..module.types.index_bound() {
        let (ty, known) = (module.types.at(index), arrays.types.as_slice());
        arrays.types.push(match module.types.kind(ty) {
            TypeKind::Array(array) => {
                let count = module.types.part_count(ty).filter(|&count| count <= UNROLLED);
                (true, known[array.element.index()].1.saturating_mul(count.unwrap_or(1)))
            }
            TypeKind::Struct(whole) => whole.members.iter().fold((false, 0), |sum, member| {
                let part = known[member.ty.index()];
                (sum.0 || part.0, part.1.saturating_add(sum.1))
            }),
            _ => (false, 1),
        });
    }
    let is_wanted = |id| arrays.is_spelled_out(module, ConstId(id as u32));
    if can_copy && !(0..module.constants.count()).any(is_wanted) {
        return Ok(());
    }
    for (position, used) in uses.entries.iter().enumerate() {
        let mut editor = Editor::new(module, module.entry_points[position].function);
        let body = std::mem::take(&mut editor.function.region_mut(Function::BODY).body);
        for used in &used.globals {
            if let Some(first) = editor.module.global(used.global).initializer
                && arrays.is_spelled_out(editor.module, first)
                && editor.module.global(used.global).space == Space::Private
            {
                editor.store(Value::Global(used.global), Value::Const(first));
            }
        }
        editor.function.region_mut(Function::BODY).body.extend(body);
        editor.finish();
    }
    for id in 0..module.globals.len() {
        if module.globals[id].space == Space::Private
            && module.globals[id].initializer.is_some_and(|it| arrays.is_spelled_out(module, it))
        {
            module.globals[id].initializer = None;
        }
    }
    for &id in functions {
        let (mut editor, mut result) = (Editor::new(module, FunctionId(id)), Ok(()));
        arrays.homes = vec![None; editor.function.insts.len()];
        editor.each(&mut |editor, id, inst| {
            let mut types = editor.function.operands(&inst).iter().map(|&it| editor.type_of(it));
            let is_huge = |ty: Type| !ty.is_pointer() && arrays.types[ty.index()].1 > MOST_STORES;
            if is_huge(inst.ty) || types.any(is_huge) {
                result = Err(version.cannot_have("a way to copy this in one piece", inst.span));
                return true;
            }
            arrays.edit(editor, id, &inst)
        });
        editor.finish();
        result?;
    }
    Ok(())
}

impl Arrays {
    /// Whether a constant must be stored part by part.
    fn is_spelled_out(&self, module: &Module, id: ConstId) -> bool {
        let constant = module.constants.get(id);
        if constant.ty.is_numeric() {
            return false;
        }
        let facts = module.types.facts(constant.ty);
        let is_long = facts.scalars > LISTED || facts.is_uncounted;
        self.types[constant.ty.index()].0
            && (!self.has_values || is_long && constant.kind == ConstantKind::Zero)
    }

    /// Says whether the instruction stays.
    fn edit(&mut self, editor: &mut Editor, id: InstId, inst: &Inst) -> bool {
        let operands = editor.function.operands(inst).to_vec();
        let is_lacking = !self.has_values
            || !self.has_specialized && editor.module.types.facts(inst.ty).is_uncounted;
        let is_kept = is_lacking && !inst.ty.is_pointer() && self.types[inst.ty.index()].0;
        let home = match (inst.op, operands.as_slice()) {
            (Op::Builtin(_), _) => return true,
            (Op::Store, &[to, value]) => {
                self.fill(editor, to, value);
                return false;
            }
            (Op::Extract(position), &[whole]) if let Some(whole) = self.home(whole) => {
                let index = editor.u32(position);
                let part = editor.access(whole, position, index);
                if !is_kept {
                    editor.load(part);
                    editor.take_over(id);
                    return true;
                }
                part
            }
            (Op::Relayout, &[value]) if let Some(home) = self.home(value) => home,
            (Op::Load | Op::Construct | Op::Insert(_), _) if is_kept => {
                let home = editor.local(editor.module.types.logical(inst.ty));
                let (first, parts) = match inst.op {
                    Op::Load => {
                        self.copy(editor, operands[0], home);
                        (0, &[][..])
                    }
                    Op::Insert(position) => {
                        self.fill(editor, home, operands[0]);
                        (position, &operands[1..])
                    }
                    _ => (0, &operands[..]),
                };
                for (position, &part) in (first..).zip(parts) {
                    let index = editor.u32(position);
                    let to = editor.access(home, position, index);
                    self.fill(editor, to, part);
                }
                home
            }
            _ => {
                for (position, &operand) in operands.iter().enumerate() {
                    let mut home = self.home(operand);
                    if matches!(operand, Value::Const(it) if self.is_spelled_out(editor.module, it))
                    {
                        let variable = editor.local(editor.type_of(operand));
                        self.fill(editor, variable, operand);
                        home = Some(variable);
                    }
                    if let Some(home) = home {
                        let value = editor.load(home);
                        editor.function.operands[inst.first_operand as usize + position] =
                            editor.as_type(value, editor.type_of(operand));
                    }
                }
                return true;
            }
        };
        self.homes[id.0 as usize] = Some(home);
        false
    }

    fn home(&self, value: Value) -> Option<Value> {
        let Value::Inst(id) = value else { return None };
        *self.homes.get(id.0 as usize)?
    }

    /// Stores a value.
    fn fill(&self, editor: &mut Editor, to: Value, value: Value) {
        let ty = editor.type_of(to).pointee();
        if let Some(home) = self.home(value) {
            self.copy(editor, home, to);
            return;
        }
        let is_zero = match value {
            Value::Const(id) if self.is_spelled_out(editor.module, id) => {
                editor.module.constants.is_zero(id)
            }
            Value::Inst(_) if !self.has_values && self.types[ty.index()].0 => false,
            _ => {
                let value = editor.as_type(value, ty);
                return editor.store(to, value);
            }
        };
        each_part(editor, to, is_zero, &mut |editor, position, index| {
            let part = editor.extract(value, position);
            let to = editor.access(to, position, index);
            self.fill(editor, to, part);
        });
    }

    /// Copies between two pointers.
    fn copy(&self, editor: &mut Editor, from: Value, to: Value) {
        let ty = editor.type_of(to).pointee();
        if !self.types[ty.index()].0
            || self.has_values && !editor.module.types.facts(ty).is_uncounted
        {
            let value = editor.load(from);
            return self.fill(editor, to, value);
        }
        each_part(editor, to, true, &mut |editor, position, index| {
            let parts = [from, to].map(|whole| editor.access(whole, position, index));
            self.copy(editor, parts[0], parts[1]);
        });
    }
}

/// Calls `visit` with the position and index of each part, in a loop if they are many and `alike`.
fn each_part(
    editor: &mut Editor,
    whole: Value,
    alike: bool,
    visit: &mut dyn FnMut(&mut Editor, u32, Value),
) {
    let ty = editor.type_of(whole).pointee();
    let length = match editor.module.types.as_array(ty).map(|array| array.length) {
        Some(Length::Fixed(count)) if alike && count > UNROLLED => {
            editor.filled(Type::I32, count.into())
        }
        Some(Length::Specialized(_)) => {
            let length = editor.add(Op::ArrayLength, Type::U32, &[whole]);
            editor.cast(Op::Convert, length, Scalar::I32)
        }
        _ => {
            for position in 0..editor.module.types.part_count(ty).unwrap_or(0) {
                let index = editor.u32(position);
                visit(editor, position, index);
            }
            return;
        }
    };
    editor.repeat(length, &mut |editor, index| visit(editor, 0, index));
}
