//! Makes outputs start as zero, with stores at the top of each entry point.
//!
//! Where invocations share outputs, no zero may land on top of another invocation's value. So a
//! tessellation control invocation zeroes only its own vertex, and a barrier follows any other store.

mod assigned;
mod mesh;

use crate::analysis::{Usage, Uses};
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::builtin::{Builtin, Form, Variable};
use crate::ir::{Function, FunctionId, Global, GlobalId, InstId, Module, Op, Value};
use crate::types::{Array, Length, Space, Type, TypeKind};

/// Afterwards `uses` is out of date.
pub fn zero_outputs(module: &mut Module, uses: &Uses) {
    let (mut lane, mut vertex) = (None, None);
    for (position, reached) in uses.entries.iter().enumerate() {
        let mut outputs = Vec::new();
        let mut globals = reached.globals.as_slice();
        while let [used, rest @ ..] = globals {
            if let Space::Output = module.global(used.global).space
                && used.usage.has(Usage::READ.with(Usage::WRITE))
            {
                outputs.push(used.global);
            }
            globals = rest;
        }
        let stage = module.entry_points[position].stage;
        if stage != Stage::Mesh && !outputs.is_empty() {
            outputs = assigned::maybe_unassigned(module, uses, position, &outputs);
        }
        match stage {
            _ if outputs.is_empty() => {}
            Stage::Mesh => {
                let own = *lane.get_or_insert_with(|| input(module, "gl_local_invocation_index"));
                mesh::zero(module, uses, position, &outputs, own);
            }
            Stage::TessControl => {
                let own = *vertex.get_or_insert_with(|| input(module, "gl_invocation_id"));
                zero_at_start(module, position, &outputs, Some(own));
            }
            _ => zero_at_start(module, position, &outputs, None),
        }
    }
}

/// In a tessellation control stage, `vertex` says which vertex is the invocation's own.
fn zero_at_start(
    module: &mut Module,
    position: usize,
    outputs: &[GlobalId],
    vertex: Option<GlobalId>,
) {
    let entry = module.entry_points[position].clone();
    let mut code = Code { module, function: entry.function, span: entry.span, body: Vec::new() };
    let mut is_shared = false;
    for &output in outputs {
        if let Some(vertex) = vertex
            && entry.is_arrayed(code.module.global(output))
        {
            let own = code.load(vertex);
            code.zero(output, Some(own));
        } else {
            code.zero(output, None);
            is_shared = vertex.is_some();
        }
    }
    if is_shared {
        code.barrier();
    }
    code.insert(Function::BODY.0 as usize, 0);
}

/// The built-in input with this name. One that no stage reads costs nothing.
fn input(module: &mut Module, name: &str) -> GlobalId {
    let builtin = Variable::find(name);
    if let Some(known) = module.globals.iter().position(|global| global.builtin == builtin) {
        return GlobalId(known as u32);
    }
    let ty = builtin.expect("the table has the variable").ty(&mut module.types);
    let global = Global::new(module.names.intern(name), Space::Input, ty, Span::NONE);
    module.globals.push(Global { builtin, ..global });
    GlobalId(module.globals.len() as u32 - 1)
}

/// New instructions of a function, which stand nowhere yet.
struct Code<'a> {
    module: &'a mut Module,
    function: FunctionId,
    span: Span,
    body: Vec<InstId>,
}

impl Code<'_> {
    fn function(&mut self) -> &mut Function {
        &mut self.module.functions[self.function.0 as usize]
    }

    fn add(&mut self, op: Op, ty: Type, operands: &[Value]) -> Value {
        let span = self.span;
        let id = self.function().add_inst(op, ty, operands, span);
        self.body.push(id);
        Value::Inst(id)
    }

    fn load(&mut self, input: GlobalId) -> Value {
        self.add(Op::Load, self.module.global(input).ty, &[Value::Global(input)])
    }

    /// Stores zero in an output, or in one element of it.
    fn zero(&mut self, output: GlobalId, element: Option<Value>) {
        let &Global { mut ty, implicit_length, .. } = self.module.global(output);
        let mut pointer = Value::Global(output);
        if let (Some(index), Some(array)) = (element, self.module.types.as_array(ty)) {
            ty = array.element;
            pointer = self.add(Op::Access, ty.pointer(Space::Output), &[pointer, index]);
        }
        let &TypeKind::Array(Array { element, length: Length::Runtime, .. }) =
            self.module.types.kind(ty)
        else {
            return self.store_zero(pointer, ty);
        };
        for index in 0..implicit_length {
            let index = Value::Const(self.module.constants.u32(index));
            let part = self.add(Op::Access, element.pointer(Space::Output), &[pointer, index]);
            self.store_zero(part, element);
        }
    }

    fn store_zero(&mut self, pointer: Value, ty: Type) {
        let zero = Value::Const(self.module.constants.zero(ty));
        self.add(Op::Store, Type::VOID, &[pointer, zero]);
    }

    fn barrier(&mut self) {
        let builtin = Builtin::find("barrier").expect("the table has `barrier`");
        self.add(Op::Builtin(Form { builtin, signature: 0 }), Type::VOID, &[]);
    }

    /// Moves the instructions so far to this position in a region.
    fn insert(&mut self, region: usize, position: usize) {
        let mut new = std::mem::take(&mut self.body);
        let body = &mut self.function().regions[region].body;
        new.append(&mut body.split_off(position));
        body.append(&mut new);
    }
}
