//! Functions and calls.
//!
//! The IR passes only whole, distinct local variables by pointer. For any other pointer, and for a
//! resource, the callee is read again with that place built in, and is passed only its indices.

use spirv::Op as Opcode;

use super::binary::Instruction;
use super::place::{Place, Root};
use super::value::Body;
use super::{Id, Reader};
use crate::base::diagnostic::Fallible;
use crate::base::hash::{HashIndex, mix};
use crate::ir::{Function, FunctionId, Op, Value};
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
}

/// A call, and the callee that it needs.
struct Call {
    callee: Function,
    arguments: Vec<Value>,
    key: Vec<u64>,
}

impl Call {
    /// Passes `argument`, and gives the parameter that it becomes.
    fn pass(&mut self, argument: Value, ty: Type) -> Value {
        // A variable that is passed twice is one parameter.
        let known = self.arguments.iter().position(|&other| ty.is_pointer() && other == argument);
        let position = known.unwrap_or(self.arguments.len());
        if known.is_none() {
            let parameter = self.callee.add_inst(Op::Parameter, ty, &[], self.callee.span);
            self.callee.parameters.push(parameter);
            self.arguments.push(argument);
        }
        self.key.extend([(position as u64) << 2, ty.0]);
        Value::Inst(self.callee.parameters[position])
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
            let parameters = std::mem::take(&mut instance.parameters);
            self.body = Body::of(self.module.functions[id].clone());
            self.span = self.instructions[start].span;
            self.initialize(std::mem::take(&mut initialized))?;
            let declared = self.parameters(start);
            if declared.len() != parameters.len() {
                return Err(self.malformed("the function of an entry point has no parameters"));
            }
            for (parameter, meaning) in declared.into_iter().zip(parameters) {
                self.define(parameter, meaning);
            }
            let end = self.find_blocks(start)?;
            self.control_flow()?;
            self.meanings[start..end].fill(Id::Undefined);
            self.module.functions[id] = std::mem::replace(&mut self.body, Body::none()).finish();
            next += 1;
        }
        Ok(())
    }

    /// The parameters of the function at this position.
    fn parameters(&self, start: usize) -> Vec<&'a Instruction<'a>> {
        let head = self.instructions[start..].iter();
        let head =
            head.take_while(|next| !matches!(next.opcode, Opcode::Label | Opcode::FunctionEnd));
        head.filter(|next| next.opcode == Opcode::FunctionParameter).collect()
    }

    fn begin_call(&mut self, id: u32) -> Fallible<Call> {
        let function = self.definition(id)?;
        if function.opcode != Opcode::Function {
            return Err(self.expected(id, "a function"));
        }
        let (name, result) = (self.name_or(function, "function"), self.ty(function.ty)?);
        let callee = Function::new(name, result, function.span);
        Ok(Call { callee, arguments: Vec::new(), key: vec![function.position as u64] })
    }

    /// The function for a call. A new one is read later.
    fn instance(&mut self, call: Call, parameters: Vec<Id>) -> FunctionId {
        let hash = call.key.iter().fold(13, |hash, &word| mix(hash, word));
        let Instances { list, index } = &mut self.instances;
        if let Some(known) = index.find(hash, |at| list[at as usize].key == call.key) {
            return list[known as usize].id;
        }
        let id = FunctionId(self.module.functions.len() as u32);
        self.module.functions.push(call.callee);
        index.insert(hash, list.len() as u32);
        list.push(Instance { id, key: call.key, parameters });
        id
    }

    pub(super) fn call(&mut self, instruction: &Instruction) -> Fallible<()> {
        let (mut call, arguments) =
            (self.begin_call(instruction.operands[0])?, &instruction.operands[1..]);
        let (declared, mut parameters) = (self.parameters(call.key[0] as usize), Vec::new());
        if declared.len() != arguments.len() || declared.len() > crate::base::limit::PARAMETERS {
            return Err(self.malformed("the function does not take this many arguments"));
        }
        let last = declared.last().map_or(call.key[0], |last| last.position as u64);
        self.spend((last - call.key[0]) as usize)?;
        for (parameter, &id) in declared.into_iter().zip(arguments) {
            let first = call.arguments.len();
            parameters.push(match self.id(id)? {
                Id::Pointer(place) if !self.is_physical(parameter.ty) => {
                    Id::Pointer(self.pass_place(&mut call, place)?)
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
            if let Some(&id) = call.callee.parameters.get(first) {
                self.decorations.of(parameter).apply(call.callee.inst_mut(id));
            }
        }
        let (result, arguments) = (call.callee.result, std::mem::take(&mut call.arguments));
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
        self.decorations.of(instruction).apply(function.inst_mut(id));
        function.locals.push(id);
        self.define(instruction, Id::Pointer(Place::whole(Root::Pointer(Value::Inst(id)), ty)));
        match instruction.operands {
            &[_, value] => self.initialize(&[(instruction.id, value)]),
            _ => Ok(()),
        }
    }
}
