//! Writes a function's control flow, and carries values out of the regions that define them.

use std::ops::{Deref, DerefMut};

use crate::ir::{BinaryOp, Control, Function, FunctionId, Hint, Module, Op, RegionId, Value};
use crate::pass::Editor;
use crate::types::Type;

pub struct Writer<'a> {
    editor: Editor<'a>,
    /// Whether what is written may be differentiated again.
    pub is_nested: bool,
    /// By `RegionId`: its position in `scopes`, and whether it has ended.
    regions: Vec<(usize, bool)>,
    /// The function and each open pass of a source loop.
    scopes: Vec<Scope>,
}

struct Scope {
    /// Where it begins.
    region: RegionId,
    position: usize,
    /// Holds what will stand there: the first values of its variables.
    prologue: RegionId,
}

/// A value, which can be fetched after its region has ended, until its scope does.
#[derive(Clone, Copy)]
pub struct Held {
    pub value: Value,
    region: RegionId,
    stash: Option<Value>,
}

/// A loop that is being written.
pub struct OpenLoop {
    outside: RegionId,
    /// The `u32` number of the pass.
    pub pass: Value,
}

impl<'a> Deref for Writer<'a> {
    type Target = Editor<'a>;

    #[inline(always)]
    fn deref(&self) -> &Editor<'a> {
        &self.editor
    }
}

impl<'a> DerefMut for Writer<'a> {
    #[inline(always)]
    fn deref_mut(&mut self) -> &mut Editor<'a> {
        &mut self.editor
    }
}

impl<'a> Writer<'a> {
    pub fn new(module: &'a mut Module, id: FunctionId, is_nested: bool) -> Writer<'a> {
        let editor = Editor::new(module, id);
        let mut writer =
            Writer { editor, is_nested, regions: vec![(0, false)], scopes: Vec::new() };
        writer.begin_scope();
        writer
    }

    pub fn finish(mut self, result: Option<Value>) {
        self.add(Op::Return, Type::VOID, result.as_slice());
        self.end_scope();
        crate::pass::pin_costly_variables(&mut self.function);
        self.editor.finish();
    }

    pub fn add_parameter(&mut self, ty: Type) -> Value {
        let parameter = self.parameter(ty);
        self.function.parameters.push(parameter);
        Value::Inst(parameter)
    }

    pub fn call_function(&mut self, callee: FunctionId, arguments: &[Value]) -> Value {
        let result = self.module.function(callee).result;
        self.add(Op::Call(callee), result, arguments)
    }

    /// A new variable that starts as `value`.
    pub fn variable(&mut self, value: Value) -> Value {
        let ty = self.type_of(value);
        let variable = self.local(ty);
        self.store(variable, value);
        variable
    }

    /// A pointer to an element of an array.
    pub fn element(&mut self, array: Value, index: Value) -> Value {
        self.access(array, 0, index)
    }

    pub fn begin_scope(&mut self) {
        let (region, prologue) = (self.region, self.function.add_region());
        let position = self.function.region(region).body.len();
        self.regions[region.0 as usize].0 = self.scopes.len();
        self.scopes.push(Scope { region, position, prologue });
    }

    pub fn end_scope(&mut self) {
        let Some(Scope { region, position, prologue }) = self.scopes.pop() else { return };
        let prologue = std::mem::take(&mut self.function.region_mut(prologue).body);
        self.function.region_mut(region).body.splice(position..position, prologue);
    }

    /// The position of the innermost scope: the number of source loops around it.
    pub fn depth(&self) -> usize {
        self.scopes.len() - 1
    }

    /// A new variable that is all zeros whenever the scope at `depth` begins, so that no loop
    /// carries it.
    pub fn cleared(&mut self, ty: Type, depth: usize) -> Value {
        let zero = self.filled(ty, 0);
        self.in_prologue(depth, &mut |this| this.variable(zero))
    }

    pub fn in_prologue(
        &mut self,
        depth: usize,
        write: &mut dyn FnMut(&mut Writer) -> Value,
    ) -> Value {
        let here = std::mem::replace(&mut self.editor.region, self.scopes[depth].prologue);
        let value = write(self);
        self.region = here;
        value
    }

    /// `value`, which has been defined in the region being written.
    pub fn hold(&self, value: Value) -> Held {
        let region = if let Value::Inst(_) = value { self.region } else { Function::BODY };
        Held { value, region, stash: None }
    }

    pub fn fetch(&mut self, held: &mut Held) -> Value {
        let (scope, has_ended) = self.regions.as_slice()[held.region.0 as usize];
        if !has_ended {
            return held.value;
        }
        let stash = *held.stash.get_or_insert_with(|| {
            let stash = self.cleared(self.type_of(held.value), scope);
            let span = self.span;
            let store = self.function.add_inst(Op::Store, Type::VOID, &[stash, held.value], span);
            let body = &mut self.function.region_mut(held.region).body;
            body.insert(body.len() - 1, store);
            stash
        });
        self.load(stash)
    }

    /// Begins a region, and gives the one that was being written.
    pub fn enter(&mut self) -> RegionId {
        let region = self.function.add_region();
        self.regions.resize(region.0 as usize + 1, (self.depth(), false));
        std::mem::replace(&mut self.region, region)
    }

    /// Ends the region being written, and gives it.
    pub fn leave(&mut self, outside: RegionId, terminator: Op) -> RegionId {
        self.add(terminator, Type::VOID, &[]);
        self.regions[self.editor.region.0 as usize].1 = true;
        std::mem::replace(&mut self.region, outside)
    }

    /// Ends a region that runs only if `condition` holds.
    pub fn leave_if(&mut self, outside: RegionId, condition: Value) {
        let arm = self.leave(outside, Op::Yield);
        self.only_if(condition, arm);
    }

    /// Begins a loop of `count` passes, or with none an endless one.
    pub fn begin_loop(&mut self, count: Option<Value>) -> OpenLoop {
        let (outside, pass) = (self.enter(), self.parameter(Type::U32));
        let (region, value) = (self.region, Value::Inst(pass));
        self.function.region_mut(region).parameters.push(pass);
        if let Some(count) = count {
            let is_done = self.binary(BinaryOp::GreaterEqual, value, count);
            self.exit_if(is_done, Op::Break);
        }
        OpenLoop { outside, pass: value }
    }

    pub fn end_loop(&mut self, open: OpenLoop, hint: Option<Hint>, expected_passes: u32) {
        let body = self.leave(open.outside, Op::Continue);
        let continuing = self.function.add_region();
        self.region = continuing;
        let next = self.with(BinaryOp::Add, open.pass, 1);
        self.add(Op::Repeat, Type::VOID, &[next]);
        self.region = open.outside;
        let regions = vec![body, continuing];
        let control = Control { regions, hint, expected_passes, ..Control::default() };
        let (control, zero) = (self.function.add_control(control), self.u32(0));
        self.add(Op::Loop(control), Type::VOID, &[zero]);
    }
}
