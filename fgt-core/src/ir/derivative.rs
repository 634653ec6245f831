//! What a module says about derivatives, until `autodiff` has written them out.

use super::{FunctionId, GlobalId, Module};
use crate::base::diagnostic::Fallible;
use crate::base::source::Span;
use crate::types::{Array, Scalar, Type};

/// A function that can be derived from a function `f(x, ...)`. All but `Backward` are with respect
/// to `x`, and take the other arguments as `f` does.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Derivative {
    /// `(x, dx, ...)`: the derivative along `dx`, in forward mode.
    Jvp,
    /// `(x, dy, ...)`: `dy` pulled back through `f`, in reverse mode.
    Vjp,
    /// `(x, ...)`: the gradient of a scalar `f`.
    Grad,
    /// `(x, ...)`: a struct with the fields `value` and `grad`.
    ValueAndGrad,
    /// `(...)`: the value of a scalar `f`. It adds the gradient for each parameter buffer.
    Backward,
}

impl Derivative {
    /// What `.fgt` calls it.
    pub fn name(self) -> &'static str {
        ["jvp", "vjp", "grad", "value_and_grad", "backward"][self as usize]
    }
}

/// A function that has been declared as a derivative, and does nothing yet.
#[derive(Clone, Copy)]
pub struct Request {
    pub kind: Derivative,
    pub target: FunctionId,
    pub stub: FunctionId,
}

/// The functions that stand for a function's `jvp` and `vjp`. With neither, its value is constant.
#[derive(Clone, Copy, Default)]
pub struct Own {
    pub jvp: Option<FunctionId>,
    pub vjp: Option<FunctionId>,
}

/// A type whose derivatives have a type of the user's choice.
#[derive(Clone, Copy)]
pub struct Declared {
    pub primal: Type,
    pub tangent: Type,
    pub zero: FunctionId,
    pub add: FunctionId,
}

#[derive(Clone, Default)]
pub struct Derivatives {
    pub requests: Vec<Request>,
    /// By `FunctionId`. It may be shorter than the list of functions.
    pub own: Vec<Option<Own>>,
    /// By `GlobalId`, and as short: where the gradient of a parameter buffer goes.
    pub gradients: Vec<Option<GlobalId>>,
    pub declared: Vec<Declared>,
    /// The function that is `stop_gradient` for each type.
    pub stops: Vec<(Type, FunctionId)>,
    /// The function that adds derivatives of each wide struct, within one round.
    pub adders: Vec<(Type, FunctionId)>,
    /// The struct of `value_and_grad` for each pair of types.
    pub pairs: Vec<([Type; 2], Type)>,
}

impl Derivatives {
    pub fn own(&self, function: FunctionId) -> Option<Own> {
        *self.own.get(function.0 as usize)?
    }

    pub fn gradient(&self, parameters: GlobalId) -> Option<GlobalId> {
        *self.gradients.get(parameters.0 as usize)?
    }

    pub fn declared(&self, primal: Type) -> Option<Declared> {
        self.declared.iter().find(|declared| declared.primal == primal).copied()
    }
}

impl Module {
    /// Whether values of this type, or those that it points to, have derivatives.
    pub fn has_floats(&self, ty: Type) -> bool {
        self.types.facts(ty).scalar_set >> Scalar::F16 as u16 != 0
    }

    /// Whether it is, or holds, a type whose differential type has been declared.
    pub fn has_declared(&self, ty: Type) -> bool {
        let ty = self.types.logical(ty);
        if self.derivatives.declared.is_empty() || ty.is_numeric() {
            return false;
        }
        self.derivatives.declared(ty).is_some()
            || match self.types.as_struct(ty) {
                Some(definition) => definition.members.iter().any(|it| self.has_declared(it.ty)),
                None => self.types.as_array(ty).is_some_and(|it| self.has_declared(it.element)),
            }
    }

    /// The type of the derivatives of `ty`: itself, unless one has been declared for it or a part.
    pub fn tangent(&mut self, ty: Type) -> Fallible<Type> {
        let ty = self.types.logical(ty);
        if !self.has_declared(ty) {
            return Ok(ty);
        }
        if let Some(declared) = self.derivatives.declared(ty) {
            return Ok(declared.tangent);
        }
        if let Some(array) = self.types.as_array(ty) {
            let element = self.tangent(array.element)?;
            return self.types.array(Array { element, ..array }, Span::NONE);
        }
        let mut parts = Vec::new();
        while let Some(part) = self.types.part(ty, parts.len() as u32) {
            parts.push(self.tangent(part)?);
        }
        self.types.tuple(&parts)
    }
}
