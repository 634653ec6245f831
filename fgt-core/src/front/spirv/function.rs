//! Functions and calls.
//!
//! The IR passes only whole, distinct local variables by pointer. For any other pointer, and for a
//! resource, the callee is read again with that place built in, and is passed only its indices.

use std::mem::take;

use spirv::Op as Opcode;

use super::binary::Instruction;
use super::place::{Place, Root};

use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::base::hash::{HashIndex, mix};
use crate::ir::{Function, FunctionId, InstId, Op, Value};
use crate::types::{Space, Type};

/// The functions of the entry point being read.
#[derive(Default)]
pub struct Instances {
    list: Vec<Instance>,
    index: HashIndex,
}

struct Instance {
    id: FunctionId,
    /// The position of its `OpFunction`, then numbers that stand for the places built into it.
    key: Vec<u64>,
    /// What each `OpFunctionParameter` stands for.
    parameters: Vec<Id>,
    /// Those of the first call, which give the IR's parameters.
    arguments: Vec<Argument>,
}

/// A value, its type, and the position of the `OpFunctionParameter` that names it, if one does.
type Argument = (Value, Type, Option<u32>);

/// A call, and the `Instance::key` of the callee that it needs.
struct Call {
    arguments: Vec<Argument>,
    key: Vec<u64>,
}

impl Call {
    /// Passes `argument`, and gives the parameter that it becomes. Those are a function's first values.
    fn pass(&mut self, argument: Value, ty: Type) -> Value {
        // A variable that is passed twice is one parameter.
        let known = self.arguments.iter().position(|other| ty.is_pointer() && other.0 == argument);
        let position = known.unwrap_or(self.arguments.len());
        if known.is_none() {
            self.arguments.push((argument, ty, None));
        }
        self.key.extend([(position as u64) << 2, ty.0]);
        Value::Inst(InstId(position as u32))
    }
}

impl<'a> Reader<'a> {
    /// Reads the function of an entry point, which first stores `initialized`, and all it calls.
    pub(super) fn functions(&mut self, main: u32, mut initialized: &[(u32, u32)]) -> Fallible<()> {
        self.instances = Instances::default();
        let mut call = self.begin_call(main)?;
        call.key.push(u64::MAX);
        self.instance(call, Vec::new());

        let mut next = 0;
        while let Some(instance) = self.instances.list.get_mut(next) {
            let (id, start) = (instance.id.0 as usize, instance.key[0] as usize);
            let (parameters, arguments) =
                (take(&mut instance.parameters), take(&mut instance.arguments));
            self.span = self.instructions[start].span;
            let end = self.find_blocks(start)?;
            self.open_function(start, end, &arguments)?;
            self.initialize(take(&mut initialized))?;
            if self.parameters(start).count() != parameters.len() {
                return Err(self.malformed("the function of an entry point has no parameters"));
            }
            for (parameter, meaning) in self.parameters(start).zip(parameters) {
                self.define(parameter, meaning);
            }
            self.find_edges()?;
            self.control_flow()?;
            self.meanings[start..end].fill(Id::Undefined);
            self.module.functions[id] = self.body.finish();
            next += 1;
        }
        Ok(())
    }

    /// Starts on the function between these positions, with a parameter for each argument.
    fn open_function(&mut self, start: usize, end: usize, arguments: &[Argument]) -> Fallible<()> {
        let declared = &self.instructions[start];
        let (name, result) = (self.name_or(declared, "function"), self.ty(declared.ty)?);
        self.body.open(Function::new(name, result, declared.span), end - start);
        let function = &mut self.body.function;
        function.parameters.reserve(arguments.len());
        for &(_, ty, position) in arguments {
            let id = function.add_inst(Op::Parameter, ty, &[], declared.span);
            function.parameters.push(id);
            if let Some(position) = position {
                self.decorations
                    .apply(&self.instructions[position as usize], function.inst_mut(id));
            }
        }
        Ok(())
    }

    /// The parameters of the function at this position.
    fn parameters(&self, start: usize) -> impl Iterator<Item = &'a Instruction<'a>> + use<'a> {
        let head = self.instructions[start..].iter();
        let head =
            head.take_while(|next| !matches!(next.opcode, Opcode::Label | Opcode::FunctionEnd));
        head.filter(|next| next.opcode == Opcode::FunctionParameter)
    }

    fn begin_call(&mut self, id: u32) -> Fallible<Call> {
        let function = self.definition(id)?;
        if function.opcode != Opcode::Function {
            return Err(self.expected(id, "a function"));
        }
        let mut key = Vec::with_capacity(24);
        key.push(function.position as u64);
        Ok(Call { arguments: Vec::new(), key })
    }

    /// The function for a call. A new one is read later.
    fn instance(&mut self, Call { arguments, key }: Call, parameters: Vec<Id>) -> FunctionId {
        let hash = key.iter().fold(13, |hash, &word| mix(hash, word));
        let Instances { list, index } = &mut self.instances;
        if let Some(known) = index.find(hash, |at| list[at as usize].key == key) {
            return list[known as usize].id;
        }
        let id = FunctionId(self.module.functions.len() as u32);
        self.module.functions.push(Function::ABSENT);
        index.insert(hash, list.len() as u32);
        list.push(Instance { id, key, parameters, arguments });
        id
    }

    pub(super) fn call(&mut self, instruction: &Instruction) -> Fallible<()> {
        let (mut call, arguments) =
            (self.begin_call(instruction.operands[0])?, &instruction.operands[1..]);
        let (start, count) = (call.key[0] as usize, arguments.len());
        if self.parameters(start).count() != count || count > crate::base::limit::PARAMETERS {
            return Err(self.malformed("the function does not take this many arguments"));
        }
        // Lines may stand between parameters.
        let head = self.instructions[start..]
            .iter()
            .position(|it| matches!(it.opcode, Opcode::Label | Opcode::FunctionEnd));
        self.spend(head.unwrap_or(0))?;
        let mut parameters = Vec::with_capacity(count);
        call.arguments.reserve(count);
        for (parameter, &id) in self.parameters(start).zip(arguments) {
            let first = call.arguments.len();
            parameters.push(match self.id(id)? {
                Id::Pointer(place) if !self.is_physical(parameter.ty) => {
                    Id::Pointer(self.pass_place(&mut call, place)?)
                }
                holder @ Id::Holder(part) => {
                    call.key.extend([u64::MAX - 1, part.into()]);
                    holder
                }
                Id::Resource(place) => {
                    call.key.push(u64::MAX);
                    Id::Resource(self.pass_place(&mut call, place)?)
                }
                _ => {
                    let ty = self.ty(parameter.ty)?;
                    Id::Value(call.pass(self.value_as(id, ty)?, ty))
                }
            });
            if let Some(argument) = call.arguments.get_mut(first) {
                argument.2 = Some(parameter.position);
            }
        }
        let result = self.ty(self.instructions[start].ty)?;
        let arguments: Vec<Value> = call.arguments.iter().map(|argument| argument.0).collect();
        let callee = self.instance(call, parameters);
        let value = self.emit(Op::Call(callee), result, &arguments)?;
        if result == Type::VOID { Ok(()) } else { self.result(instruction, value) }
    }

    /// The place as the callee has it.
    fn pass_place(&mut self, call: &mut Call, place: Place) -> Fallible<Place> {
        let root = match place.root {
            Root::Pointer(local @ Value::Inst(_)) => {
                Root::Pointer(call.pass(local, self.type_of(local)))
            }
            Root::Pointer(global) => {
                call.key.push(global.key());
                place.root
            }
            Root::Interface(position) => {
                call.key.push((position as u64) << 2 | 3);
                place.root
            }
            Root::Address(_) => return Err(self.malformed("the parameter is not a buffer address")),
        };
        call.key.push((place.count as u64) << 1 | place.is_non_uniform as u64);
        let mut passed = Place { root, count: 0, ..place };
        for at in place.first..place.first + place.count {
            let mut index = self.reach(self.indices[at as usize])?;
            match index {
                Value::Inst(_) => index = call.pass(index, self.type_of(index)),
                _ => call.key.push(index.key()),
            }
            passed = self.extend(passed, index, place.ty);
        }
        Ok(passed)
    }

    pub(super) fn local(&mut self, instruction: &Instruction) -> Fallible<()> {
        let (ty, function) = (self.pointee(instruction.ty)?.1, &mut self.body.function);
        let id = function.add_inst(Op::Variable, ty.pointer(Space::Function), &[], self.span);
        self.decorations.apply(instruction, function.inst_mut(id));
        if function.locals.is_empty() {
            function.locals.reserve(16);
        }
        function.locals.push(id);
        self.define(instruction, Id::Pointer(Place::whole(Root::Pointer(Value::Inst(id)), ty)));
        match instruction.operands {
            &[_, value] => self.initialize(&[(instruction.id, value)]),
            _ => Ok(()),
        }
    }
}
