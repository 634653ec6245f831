//! Declares derivatives. Their bodies are written when the module is compiled.

use super::{Builder, Callee, Field, FunctionType, Lvalue, Parameter, Rvalue, misuse};
use crate::base::diagnostic::Fallible;
use crate::base::source::Span;
use crate::error;
use crate::ir::derivative::{Declared, Derivative, Request};
use crate::ir::{Flags, Function, FunctionId, Op, Value};
use crate::types::{Space, Type};

/// How to work with the derivatives of a type, for [`Builder::set_differential`].
#[derive(Clone, Copy)]
pub struct Differential {
    /// Their type.
    pub ty: Type,
    /// Takes nothing, and gives the derivative of what does not change.
    pub zero: Callee,
    /// Takes two, and gives their sum.
    pub add: Callee,
}

impl Builder {
    /// Declares a derivative of `function`. It can be called at once, and differentiated in turn.
    ///
    /// ```
    /// use fgt_core::Span;
    /// use fgt_core::ir::{Builder, Derivative, FunctionType, Operator, Parameter, Type};
    ///
    /// let (mut builder, at) = (Builder::new(), Span::NONE);
    /// let signature = FunctionType { parameters: vec![Parameter::Value(Type::F32)], result: Type::F32 };
    /// let square = builder.declare_function("square", signature.clone(), at)?;
    /// let x = builder.begin_function(square)?[0];
    /// let x = builder.value_of(x, at)?;
    /// let product = builder.binary(Operator::Multiply, x, x, at)?;
    /// builder.return_with(Some(product), at)?;
    /// builder.end_function(at)?;
    ///
    /// let slope = builder.derivative(Derivative::Grad, square, at)?;
    /// let curvature = builder.derivative(Derivative::Grad, slope, at)?;
    /// assert_eq!(builder.function_type(curvature)?, &signature);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn derivative(&mut self, kind: Derivative, function: Callee, at: Span) -> Fallible<Callee> {
        let signature = self.derivative_type(kind, function, at)?;
        let name = self.module.names.text(self.outline(function).name);
        let stub = self.declare_function(&format!("{name}_{}", kind.name()), signature, at)?;
        self.give_body(stub.id, Op::Unreachable, at);
        self.module.derivatives.requests.push(Request { kind, target: function.id, stub: stub.id });
        Ok(stub)
    }

    /// Gives a function a body of one instruction. If that is `Return`, it returns its parameter.
    fn give_body(&mut self, id: FunctionId, only: Op, at: Span) {
        let (declared, function) =
            (&mut self.functions[id.0 as usize], &mut self.module.functions[id.0 as usize]);
        declared.has_body = true;
        for parameter in &declared.signature.parameters {
            let ty = match *parameter {
                Parameter::Value(ty) => ty,
                place => place.ty().pointer(Space::Function),
            };
            let parameter = function.add_inst(Op::Parameter, ty, &[], at);
            function.parameters.push(parameter);
        }
        let result = (only == Op::Return).then(|| Value::Inst(function.parameters[0]));
        function.append(Function::BODY, only, Type::VOID, result.as_slice(), at);
    }

    /// The function, for its name and place, also while it is being written.
    fn outline(&self, function: Callee) -> &Function {
        match self.current {
            Some(current) if current.id == function.id => &self.function,
            _ => self.module.function(function.id),
        }
    }

    fn derivative_type(
        &mut self,
        kind: Derivative,
        of: Callee,
        at: Span,
    ) -> Fallible<FunctionType> {
        let FunctionType { mut parameters, result } = self.function_type(of)?.clone();
        let (name, word) = (self.module.names.text(self.outline(of).name), kind.name());
        let refuse = |words: &str| {
            error!(NotDifferentiable, at, "`{word}` cannot be applied to `{name}`")
                .related(self.outline(of).span, words)
        };
        if !self.module.has_floats(result) {
            return Err(refuse("it returns no floats").note("only floats have derivatives"));
        }
        if !matches!(kind, Derivative::Jvp | Derivative::Vjp) && !result.is_scalar() {
            return Err(refuse(&format!("it returns {}, not one float", self.quote(result)))
                .help("reduce the result to one number, or use `jvp` or `vjp`"));
        }
        let x = match parameters.first() {
            _ if kind == Derivative::Backward => return Ok(FunctionType { parameters, result }),
            Some(&Parameter::Value(ty)) if self.module.has_floats(ty) => ty,
            first => {
                return Err(refuse(match first {
                    None => "it has no parameters",
                    Some(Parameter::Value(_)) => "its first parameter holds no floats",
                    Some(_) => "its first parameter is `inout`",
                })
                .note("a derivative is with respect to the value of the first parameter"));
            }
        };
        let (dx, dy) = (self.module.tangent(x)?, self.module.tangent(result)?);
        let (seed, result) = match kind {
            Derivative::Jvp => (Some(dx), dy),
            Derivative::Vjp => (Some(dy), dx),
            Derivative::ValueAndGrad => (None, self.value_and_grad_type([result, dx], at)?),
            _ => (None, dx),
        };
        if let Some(seed) = seed {
            parameters.insert(1, Parameter::Value(seed));
        }
        Ok(FunctionType { parameters, result })
    }

    fn value_and_grad_type(&mut self, parts: [Type; 2], at: Span) -> Fallible<Type> {
        if let Some(known) = self.module.derivatives.pairs.iter().find(|pair| pair.0 == parts) {
            return Ok(known.1);
        }
        let fields = [Field::new("value", parts[0]), Field::new("grad", parts[1])];
        let ty = self.struct_type("ValueAndGrad", &fields, at)?;
        self.module.derivatives.pairs.push((parts, ty));
        Ok(ty)
    }

    /// `value`, which derivatives take for a constant.
    pub fn stop_gradient(&mut self, value: Rvalue, at: Span) -> Fallible<Rvalue> {
        self.check_scope(value.scope, at)?;
        let ty = self.data_type(value.ty, "the argument of `stop_gradient`", at)?;
        if let Value::Const(_) = value.value {
            return Ok(value);
        }
        if let Some(known) = self.module.derivatives.stops.iter().find(|stop| stop.0 == ty) {
            return self.perform(Op::Call(known.1), ty, &[value], at);
        }
        let signature = FunctionType { parameters: vec![Parameter::Value(ty)], result: ty };
        let id = self.declare_function("stop_gradient", signature, at)?.id;
        self.give_body(id, Op::Return, at);
        let derivatives = &mut self.module.derivatives;
        derivatives.stops.push((ty, id));
        derivatives.own.resize(self.functions.len(), None);
        derivatives.own[id.0 as usize].get_or_insert_default();
        self.perform(Op::Call(id), ty, &[value], at)
    }

    /// Gives `function` a `Jvp` or a `Vjp` of its own, which serves wherever it is differentiated.
    /// `rule` has that derivative's type. One of the two is enough for both modes.
    pub fn set_derivative(
        &mut self,
        kind: Derivative,
        function: Callee,
        rule: Callee,
        at: Span,
    ) -> Fallible<()> {
        if !matches!(kind, Derivative::Jvp | Derivative::Vjp) {
            return Err(misuse("a function's own derivative is a `Jvp` or a `Vjp`", at));
        }
        let wanted = self.derivative_type(kind, function, at)?;
        if wanted.parameters.iter().any(|parameter| !matches!(parameter, Parameter::Value(_))) {
            return Err(error!(
                NotDifferentiable,
                at, "a function with an `inout` parameter cannot have its own derivative"
            )
            .help("return the new value instead"));
        }
        if *self.function_type(rule)? != wanted {
            let mut list = Vec::new();
            for parameter in &wanted.parameters {
                list.push(self.module.type_name(parameter.ty()));
            }
            let (list, result) = (list.join(", "), self.module.type_name(wanted.result));
            return Err(error!(TypeMismatch, at, "this function cannot be the `{}`", kind.name())
                .label(&format!("expected a function `({list}) -> {result}`"))
                .related(self.outline(rule).span, "declared here"));
        }
        self.module.derivatives.own.resize(self.functions.len(), None);
        let own = self.module.derivatives.own[function.id.0 as usize].get_or_insert_default();
        *(if kind == Derivative::Jvp { &mut own.jvp } else { &mut own.vjp }) = Some(rule.id);
        Ok(())
    }

    /// Makes a storage buffer a parameter buffer: `Backward` adds to the same places in `gradient`,
    /// a storage buffer of the same type.
    pub fn set_gradient(&mut self, parameters: Lvalue, gradient: Lvalue, at: Span) -> Fallible<()> {
        let mut ids = Vec::new();
        for place in [parameters, gradient] {
            self.check_scope(place.scope(), at)?;
            match place.pointer.value {
                Value::Global(id) if place.space == Space::Storage && place.swizzle.is_none() => {
                    ids.push(id)
                }
                _ => return Err(error!(InvalidModifier, at, "`gradient` needs a whole `buffer`")),
            }
        }
        let declared = self.module.global(ids[1]).span;
        let [expected, found] = [parameters.ty, gradient.ty].map(|ty| self.quote(ty));
        // An array of descriptors has a type of its own for each buffer.
        let is_arrayed = self.module.types.as_array(parameters.pointer.ty.pointee()).is_some();
        if parameters.ty != gradient.ty && !(is_arrayed && expected == found) {
            return Err(error!(TypeMismatch, at, "a gradient has the type of its parameters")
                .label(&format!("expected {expected}, found {found}"))
                .related(declared, "declared here"));
        }
        if ids[0] == ids[1] || !gradient.readable || !gradient.writable {
            return Err(error!(InvalidModifier, at, "this buffer cannot take the gradient")
                .related(declared, "declared here")
                .note("it must be another buffer, and neither `readonly` nor `writeonly`"));
        }
        let flags = &mut self.module.globals[ids[1].0 as usize].qualifiers.flags;
        *flags = flags.with(Flags::GRADIENT);
        self.module.derivatives.gradients.resize(self.module.globals.len(), None);
        self.module.derivatives.gradients[ids[0].0 as usize] = Some(ids[1]);
        Ok(())
    }

    /// Gives a struct of floats another type for its derivatives, as a rotation has an axis. Only
    /// functions with their own derivatives can then make one, or take it apart, where it is
    /// differentiated. This comes before any derivative is declared.
    pub fn set_differential(&mut self, ty: Type, given: Differential, at: Span) -> Fallible<()> {
        let primal = self.data_type(ty, "what has a differential", at)?;
        let tangent = self.data_type(given.ty, "a differential", at)?;
        let (module, known) = (&self.module, &self.module.derivatives);
        let has_rules = known.own.iter().flatten().any(|own| own.jvp.or(own.vjp).is_some());
        let takes = |count| FunctionType {
            parameters: vec![Parameter::Value(tangent); count],
            result: tangent,
        };
        let problem = if module.types.as_struct(primal).is_none() || !module.has_floats(primal) {
            "only a struct that holds floats can be given a differential type"
        } else if !module.has_floats(tangent) {
            "a differential type must hold floats"
        } else if has_rules || !known.requests.is_empty() || known.declared(primal).is_some() {
            "a differential type is set once, before any derivative is declared"
        } else if *self.function_type(given.zero)? != takes(0) {
            "`zero` must take nothing and give the differential type"
        } else if *self.function_type(given.add)? != takes(2) {
            "`add` must take two values of the differential type and give one"
        } else {
            let declared = Declared { primal, tangent, zero: given.zero.id, add: given.add.id };
            self.module.derivatives.declared.push(declared);
            return Ok(());
        };
        Err(misuse(problem, at))
    }
}
