//! Functions, calls and entry points.

use super::{Builder, Cursor, Lvalue, Rvalue, foreign, misuse};
use crate::base::diagnostic::Fallible;
use crate::base::intern::Symbol;
use crate::base::limit;
use crate::base::source::Span;
use crate::base::stage::Stage;
use crate::error;
use crate::ir::{EntryPoint, Flags, Function, FunctionId, Mode, Module, Op, Value};
use crate::types::{Space, Type, TypeKind};

/// A function that has been declared.
#[derive(Clone, Copy)]
pub struct Callee {
    pub(crate) id: FunctionId,
    owner: u32,
}

/// An entry point.
#[derive(Clone, Copy)]
pub struct Entry {
    pub(crate) position: u32,
    owner: u32,
}

/// What a function takes and gives.
#[derive(Clone, Debug, PartialEq)]
pub struct FunctionType {
    /// The parameters.
    pub parameters: Vec<Parameter>,
    /// [`Type::VOID`] if it has no value.
    pub result: Type,
}

/// How a function takes one argument.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Parameter {
    /// A value. It may be a texture or a sampler.
    Value(Type),
    /// A place that is copied in before the call and out after it. An array of textures, images or
    /// samplers is passed so too, and never copied.
    Inout(Type),
    /// A place that is only copied out. It starts as zero.
    Out(Type),
}

impl Parameter {
    /// The type of the value or place.
    pub fn ty(self) -> Type {
        let (Parameter::Value(ty) | Parameter::Inout(ty) | Parameter::Out(ty)) = self;
        ty
    }
}

/// A value or a place, as a call passes it.
#[derive(Clone, Copy)]
pub enum Argument {
    /// A value.
    Value(Rvalue),
    /// A place. Where a value is needed, it is loaded at the call.
    Place(Lvalue),
}

impl Argument {
    /// The type of the value or place.
    pub fn ty(&self) -> Type {
        match self {
            Argument::Value(value) => value.ty,
            Argument::Place(place) => place.ty,
        }
    }
}

impl From<Rvalue> for Argument {
    fn from(value: Rvalue) -> Argument {
        Argument::Value(value)
    }
}

impl From<Lvalue> for Argument {
    fn from(place: Lvalue) -> Argument {
        Argument::Place(place)
    }
}

pub(super) struct Declared {
    pub(super) signature: FunctionType,
    pub(super) has_body: bool,
    is_entry: bool,
}

impl Builder {
    /// Declares a function, which can be called at once and needs a body before the end.
    pub fn declare_function(
        &mut self,
        name: &str,
        signature: FunctionType,
        at: Span,
    ) -> Fallible<Callee> {
        let name = self.module.names.intern(name);
        self.declare_named(name, signature, at)
    }

    pub(crate) fn declare_named(
        &mut self,
        name: Symbol,
        mut signature: FunctionType,
        at: Span,
    ) -> Fallible<Callee> {
        if signature.parameters.len() > limit::PARAMETERS {
            return Err(error!(
                InputTooLarge,
                at,
                "this function has more than {} parameters",
                limit::PARAMETERS
            ));
        }
        if signature.result != Type::VOID {
            signature.result = self.data_type(signature.result, "the result of a function", at)?;
        }
        for parameter in &mut signature.parameters {
            *parameter = self.check_parameter(*parameter, at)?;
        }
        let id = FunctionId(self.functions.len() as u32);
        self.module.functions.push(Function::new(name, signature.result, at));
        self.functions.push(Declared { signature, has_body: false, is_entry: false });
        Ok(Callee { id, owner: self.owner })
    }

    pub(crate) fn check_parameter(&self, parameter: Parameter, at: Span) -> Fallible<Parameter> {
        use TypeKind::RayQuery;
        self.check_type(parameter.ty(), at)?;
        match (parameter, self.module.types.kind(parameter.ty())) {
            (Parameter::Inout(_), RayQuery) => Ok(parameter),
            (Parameter::Inout(ty), _) if self.module.types.is_handle_array(ty) => Ok(parameter),
            (Parameter::Out(ty), _) => {
                Ok(Parameter::Out(self.data_type(ty, "an `out` parameter", at)?))
            }
            (Parameter::Value(_), RayQuery) => {
                Err(error!(InvalidType, at, "a `rayQuery` parameter must be `inout`"))
            }
            (Parameter::Value(ty), _) if self.module.types.is_handle(ty) => Ok(parameter),
            (Parameter::Value(ty), _) => {
                Ok(Parameter::Value(self.data_type(ty, "a parameter", at)?))
            }
            (Parameter::Inout(ty), _) => {
                Ok(Parameter::Inout(self.data_type(ty, "an `inout` parameter", at)?))
            }
        }
    }

    /// The type of a function.
    pub fn function_type(&self, callee: Callee) -> Fallible<&FunctionType> {
        if callee.owner != self.owner {
            return Err(foreign(Span::NONE));
        }
        Ok(&self.functions[callee.id.0 as usize].signature)
    }

    /// Opens the body of a function, and returns its parameters.
    pub fn begin_function(&mut self, callee: Callee) -> Fallible<Vec<Argument>> {
        let count = self.function_type(callee)?.parameters.len();
        let position = callee.id.0 as usize;
        let at = self.module.functions[position].span;
        if self.current.is_some() || !self.frames.is_empty() {
            return Err(misuse("this function begins before the last one has ended", at));
        }
        if std::mem::replace(&mut self.functions[position].has_body, true) {
            return Err(misuse("this function already has a body", at));
        }
        std::mem::swap(&mut self.function, &mut self.module.functions[position]);
        if self.function.insts.is_empty() {
            (self.function.insts, self.function.operands) = std::mem::take(&mut self.room);
            self.function.region_mut(Function::BODY).body.reserve(32);
        }
        self.current = Some(callee);
        self.constants_only = false;
        self.cursor = Cursor { region: Function::BODY, block: 0, reachable: true };
        self.open_block();
        self.body_block = self.cursor.block;
        let mut parameters = Vec::with_capacity(count);
        for index in 0..count {
            let ty = match self.functions[position].signature.parameters[index] {
                Parameter::Value(ty) => ty,
                Parameter::Inout(ty) if self.module.types.is_handle_array(ty) => {
                    ty.pointer(Space::Handle)
                }
                Parameter::Inout(ty) | Parameter::Out(ty) => ty.pointer(Space::Function),
            };
            let id = self.function.add_inst(Op::Parameter, ty, &[], at);
            self.function.parameters.push(id);
            let value = self.rvalue(Value::Inst(id), ty);
            parameters.push(if ty.is_pointer() {
                Argument::Place(self.place(value, Flags::NONE))
            } else {
                Argument::Value(value)
            });
        }
        Ok(parameters)
    }

    pub(crate) fn expect_expressions(&mut self, count: usize) {
        self.function.make_room(2 * count);
    }

    /// Closes the body. One that has a value must have returned it on every path; if it has not, the
    /// body stays open.
    pub fn end_function(&mut self, at: Span) -> Fallible<()> {
        if self.current.is_none() || !self.frames.is_empty() {
            return Err(misuse(
                "`end_function` needs an open function with nothing open inside it",
                at,
            ));
        }
        if self.cursor.reachable {
            if self.function.result != Type::VOID {
                let (name, result) =
                    (self.module.names.text(self.function.name), self.quote(self.function.result));
                return Err(error!(
                    MissingReturn,
                    at, "`{name}` can end without returning a value"
                )
                .label("this is reached with no `return`")
                .related(self.function.span, &format!("this function returns {result}")));
            }
            self.perform(Op::Return, Type::VOID, &[], at)?;
        }
        if !self.prologue.is_empty() {
            let body = &mut self.function.region_mut(Function::BODY).body;
            self.prologue.append(body);
            std::mem::swap(body, &mut self.prologue);
        }
        if self.function.insts.len() < Function::LONG {
            // The next function grows in the same room, which leaves the heap with no gaps.
            let (insts, operands) = (self.function.insts.clone(), self.function.operands.clone());
            self.room.0 = std::mem::replace(&mut self.function.insts, insts);
            self.room.1 = std::mem::replace(&mut self.function.operands, operands);
            self.room.0.clear();
            self.room.1.clear();
        }
        self.function.shrink();
        self.abandon_function();
        Ok(())
    }

    /// Leaves the open function as it is, so that a checker can go on to the next after an error.
    pub(crate) fn abandon_function(&mut self) {
        self.open[self.cursor.block as usize] = false;
        self.frames.clear();
        self.branches.clear();
        self.prologue.clear();
        if let Some(callee) = self.current.take() {
            std::mem::swap(&mut self.function, &mut self.module.functions[callee.id.0 as usize]);
        }
        self.cursor = Cursor { region: Function::BODY, block: 0, reachable: true };
        self.constants_only = true;
    }

    /// Returns from the function, with its value if it has one.
    pub fn return_with(&mut self, value: Option<Rvalue>, at: Span) -> Fallible<()> {
        self.check_in_function(at)?;
        let result = self.function.result;
        match value {
            Some(value) => self.expect(value, result, at)?,
            None if result == Type::VOID => {}
            None => return Err(super::mismatch(&self.quote(result), "no value", at)),
        }
        self.leave_function(Op::Return, value.as_slice(), at)
    }

    /// Calls a function, and gives its value if it has one. The value may be dropped.
    pub fn call(
        &mut self,
        callee: Callee,
        arguments: &[Argument],
        at: Span,
    ) -> Fallible<Option<Rvalue>> {
        let signature = self.function_type(callee)?;
        let (count, result) = (signature.parameters.len(), signature.result);
        if arguments.len() != count {
            return Err(error!(
                NoMatchingCall,
                at,
                "this function takes {count} arguments, not {}",
                arguments.len()
            ));
        }
        if self.functions[callee.id.0 as usize].is_entry {
            return Err(misuse("an entry point cannot be called", at));
        }
        let mut operands = Vec::with_capacity(count);
        // Each `inout` place, with the local variable that stands for it during the call.
        let mut places: Vec<(Lvalue, Lvalue)> = Vec::new();
        for (position, argument) in arguments.iter().enumerate() {
            operands.push(
                match (
                    self.functions[callee.id.0 as usize].signature.parameters[position],
                    *argument,
                ) {
                    (Parameter::Value(ty), argument) => {
                        let value = self.value_of(argument, at)?;
                        self.expect(value, ty, at)?;
                        value
                    }
                    (parameter, Argument::Place(place)) => {
                        let local = self.stand_in(parameter, place, &places, at)?;
                        places.push((place, local));
                        local.pointer
                    }
                    (_, Argument::Value(_)) => {
                        return Err(error!(
                            NotAssignable,
                            at, "an `inout` parameter needs a place, not a value"
                        ));
                    }
                },
            );
        }
        let value = self.perform(Op::Call(callee.id), result, &operands, at)?;
        for (place, local) in places {
            if place.root != local.root {
                let changed = self.load(local, at)?;
                let changed = if place.ty.is_numeric() {
                    self.convert(changed, place.ty, at)?
                } else {
                    changed
                };
                self.store(place, changed, at)?;
            }
        }
        Ok(if result == Type::VOID { None } else { Some(value) })
    }

    /// The local variable that a callee gets in place of `place`. `earlier` are the places before it.
    fn stand_in(
        &mut self,
        parameter: Parameter,
        place: Lvalue,
        earlier: &[(Lvalue, Lvalue)],
        at: Span,
    ) -> Fallible<Lvalue> {
        let types = &self.module.types;
        // Neither can be copied, and a function that takes one is always inlined.
        if place.space == Space::Handle && types.is_handle_array(place.ty)
            || place.space == Space::Private && types.holds_queries(place.ty)
        {
            return self
                .expect(Rvalue { ty: place.ty, ..place.pointer }, parameter.ty(), at)
                .map(|()| place);
        }
        self.check_writable(&place, at)?;
        // The C family converts what is copied out, and lets two places overlap: the last copy wins.
        let (ty, is_strict) =
            (parameter.ty(), self.module.language == crate::config::Language::Fgt);
        if is_strict || matches!(parameter, Parameter::Inout(_)) {
            self.expect(Rvalue { ty: place.ty, ..place.pointer }, ty, at)?;
        }
        let overlaps = earlier.iter().any(|earlier| self.overlap(&earlier.0, &place));
        if overlaps && is_strict {
            return Err(super::aliased_inout(at));
        }
        if place.is_whole_local()
            && place.ty == ty
            && !overlaps
            && (!is_strict || matches!(parameter, Parameter::Inout(_)))
        {
            return Ok(place);
        }
        let value = if let Parameter::Out(_) = parameter {
            self.zero(ty, at)?
        } else {
            self.load(place, at)?
        };
        self.local(value, at)
    }

    /// Whether a function has begun and not ended.
    #[cfg(feature = "c-family")]
    pub(crate) fn is_in_function(&self) -> bool {
        self.current.is_some()
    }

    /// The position of that function.
    #[cfg(feature = "hlsl")]
    pub(crate) fn open_function(&self) -> Option<u32> {
        self.current.map(|callee| callee.id.0)
    }

    /// Makes a finished function start by calling these, which take and give nothing.
    #[cfg(feature = "c-family")]
    pub(crate) fn call_first(&mut self, caller: Callee, callees: &[Callee]) {
        let mut calls = Vec::new();
        for callee in callees {
            let at = self.module.function(callee.id).span;
            calls.push(self.module.functions[caller.id.0 as usize].add_inst(
                Op::Call(callee.id),
                Type::VOID,
                &[],
                at,
            ));
        }
        let body = &mut self.module.functions[caller.id.0 as usize].region_mut(Function::BODY).body;
        *body = [calls.as_slice(), body].concat();
    }

    /// A value as it is, or what a place holds now.
    pub fn value_of(&mut self, argument: Argument, at: Span) -> Fallible<Rvalue> {
        match argument {
            Argument::Value(value) => Ok(value),
            Argument::Place(place) => self.load(place, at),
        }
    }

    /// Declares an entry point, and its function, which takes and gives nothing and needs a body. A
    /// name tells it from others of its stage.
    pub fn entry_point(
        &mut self,
        stage: Stage,
        name: Option<&str>,
        at: Span,
    ) -> Fallible<(Entry, Callee)> {
        let name = name.map(|name| self.module.names.intern(name));
        let callee = self.declare_function(
            "main",
            FunctionType { parameters: Vec::new(), result: Type::VOID },
            at,
        )?;
        self.functions[callee.id.0 as usize].is_entry = true;
        let (function, modes) = (callee.id, Vec::new());
        let entry = Entry { position: self.module.entry_points.len() as u32, owner: self.owner };
        self.module.entry_points.push(EntryPoint {
            stage,
            name,
            span: at,
            doc: None,
            function,
            workgroup_size: None,
            modes,
        });
        Ok((entry, callee))
    }

    /// Sets the workgroup size of a compute, task or mesh stage to three `u32` constants, which may be
    /// specialization constants or derived from them.
    pub fn set_workgroup_size(
        &mut self,
        entry: Entry,
        size: [Rvalue; 3],
        at: Span,
    ) -> Fallible<()> {
        let mut ids = [crate::ir::ConstId(0); 3];
        for (id, extent) in ids.iter_mut().zip(size) {
            *id = self.size_constant(extent, at)?;
        }
        self.entry_mut(entry, at)?.workgroup_size = Some((ids, at));
        Ok(())
    }

    /// Gives an entry point an execution mode. `count` is for the modes that take one.
    pub fn add_mode(
        &mut self,
        entry: Entry,
        mode: Mode,
        count: Option<u32>,
        at: Span,
    ) -> Fallible<()> {
        if mode.takes_count() != count.is_some() {
            return Err(error!(
                InvalidModifier,
                at,
                "this mode is written `{}`",
                mode.row().spelling
            ));
        }
        self.entry_mut(entry, at)?.modes.push((mode, count.unwrap_or(0), at));
        Ok(())
    }

    pub(crate) fn entry_mut(&mut self, entry: Entry, at: Span) -> Fallible<&mut EntryPoint> {
        if entry.owner != self.owner {
            return Err(foreign(at));
        }
        Ok(&mut self.module.entry_points[entry.position as usize])
    }

    /// The module, if nothing is left unfinished.
    pub(crate) fn finished_module(&self) -> Fallible<&Module> {
        if self.current.is_some() {
            return Err(misuse("this function has not ended", self.function.span));
        }
        if let Some(position) = self.functions.iter().position(|function| !function.has_body) {
            let function = &self.module.functions[position];
            return Err(error!(
                InvalidIr,
                function.span,
                "`{}` has no body",
                self.module.names.text(function.name)
            ));
        }
        Ok(&self.module)
    }
}
