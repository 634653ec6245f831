//! Calls of users' functions, methods and operators, and constructors.

use super::ast::{HlslExpr, word};
use super::types::Class;
use super::{Given, Term};
use crate::base::source::Span;
use crate::base::spelling::nearest;
use crate::error;
use crate::ir::{Argument, Lvalue};
use crate::sema::ast::{Argument as Written, ExprId, ExprKind, Name};
use crate::sema::c::ast::CExpr;
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Space, Type};

/// The methods of resources and streams that a message can suggest.
const METHODS: &str = "Load Load2 Load3 Load4 Store Store2 Store3 Store4 Sample SampleLevel SampleBias \
    SampleGrad SampleCmp SampleCmpLevel SampleCmpLevelZero Gather GatherRed GatherGreen GatherBlue \
    GatherAlpha GatherCmp GetDimensions CalculateLevelOfDetail Append Consume RestartStrip \
    IncrementCounter DecrementCounter";

/// A call whose arguments have been evaluated.
#[derive(Clone, Copy)]
pub(super) struct Call<'c> {
    pub name: Name,
    pub receiver: Option<Term>,
    pub template: &'c [Term],
    pub arguments: &'c [Given],
    pub span: Span,
}

impl Checker<'_> {
    /// Whether some function of this name writes an argument.
    pub(super) fn may_write(&mut self, name: Name) -> bool {
        self.facts(name.symbol).has_inout || super::intrinsic::writes(self.text(name.symbol))
    }

    /// Whether an expression itself may call a function or a method of the program.
    pub(in crate::sema::c) fn calls_the_program(&self, id: ExprId) -> bool {
        match self.expr(id).kind {
            ExprKind::Call(name, _) => self.declared(name.symbol).is_some(),
            ExprKind::Method(..)
            | ExprKind::C(CExpr::Hlsl(HlslExpr::Call(..) | HlslExpr::Method(..))) => true,
            _ => false,
        }
    }

    /// `sizeof(of)`, which does not evaluate it.
    fn size_of(&mut self, of: ExprId, span: Span) -> Outcome<Term> {
        let constants_only = self.builder.constants_only;
        self.builder.constants_only &= !self.builder.is_in_function();
        let term = self.unevaluated(span, &mut |this| this.term(of));
        self.builder.constants_only = constants_only;
        let term = term?;
        let ty = self.as_type(term).unwrap_or(self.type_of(term));
        let size = if self.is_empty_struct(ty) { 0 } else { self.scalar_offsets(ty, span)?.1 };
        Ok(Term::Value(self.builder.u32(size)))
    }

    /// Evaluates arguments from left to right.
    fn given(&mut self, written: &[Written], may_write: bool) -> Outcome<Vec<Given>> {
        let mut given = Vec::with_capacity(written.len());
        let last_writer =
            if may_write && written.len() > 1 { self.last_writer(written) } else { 0 };
        while given.len() < written.len() {
            let id = written[given.len()].value;
            let (target, span) = (self.term(id)?, self.span(id));
            let term = match target {
                // What may only be written is read, if at all, once the callee is known.
                Term::Texel(..) | Term::Object(..) if may_write => target,
                // A later argument may write it before the callee gets its copy.
                Term::Place(Lvalue { space: Space::Function | Space::Private, ty, .. })
                    if given.len() < last_writer && self.builder.module.types.is_data(ty) =>
                {
                    self.settled(target, span)?
                }
                Term::Place(place)
                    if may_write && (!place.ty.is_numeric() || place.space != Space::Function) =>
                {
                    target
                }
                _ => self.settled(target, span)?,
            };
            given.push(Given { term, target, span });
        }
        Ok(given)
    }

    pub(super) fn call_by_name(
        &mut self,
        name: Name,
        written: &[Written],
        span: Span,
    ) -> Outcome<Term> {
        if let ([of], b"sizeof") = (written, self.text(name.symbol).as_bytes()) {
            return self.size_of(of.value, span);
        }
        let may_write = self.may_write(name);
        let arguments = &self.given(written, may_write)?;
        let callee = match self.declared(name.symbol) {
            _ if self.hlsl.this.is_some_and(|this| self.declares_field(this.ty, name))
                && let field = self.named_term(name)?
                && self.has_methods(field) =>
            {
                Some(field)
            }
            // A variable may have the name of an intrinsic function, or of the function that it calls.
            Some(
                variable @ (Term::Value(_) | Term::Place(_) | Term::Member(..) | Term::Loose(_)),
            ) if !self.has_methods(variable) => self
                .outer_named(name.symbol)
                .filter(|term| matches!(term, Term::Functions(_) | Term::Type(_))),
            other => other,
        };
        let call = &Call { name, receiver: None, template: &[], arguments, span };
        if let (None, [input, ..], [b'E' | b'G', ..]) =
            (callee, written, self.text(name.symbol).as_bytes())
            && let Some(value) = self.evaluate_attribute(input.value, call)?
        {
            return Ok(value);
        }
        self.call_unqualified(callee, call)
    }

    /// Calls what a plain name means, or a better function of that name from another namespace in view.
    fn call_unqualified(&mut self, mut callee: Option<Term>, call: &Call) -> Outcome<Term> {
        if let (None | Some(Term::Functions(_)), true) = (callee, self.hlsl.has_namespaces) {
            let mut least = u32::MAX;
            for last in self.overloads_in_view(call) {
                if let Some((cost, _)) =
                    self.best_overload(last, call)?.filter(|best| best.0 < least)
                {
                    (least, callee) = (cost, Some(Term::Functions(last)));
                }
            }
        }
        self.dispatch_call(callee, call)
    }

    fn has_methods(&self, term: Term) -> bool {
        self.description(self.type_of(term)).is_some_and(|described| described.has_methods)
    }

    pub(super) fn call_by_path(
        &mut self,
        path: ExprId,
        written: &[Written],
        span: Span,
    ) -> Outcome<Term> {
        let (name, template, is_global, is_vulkan) = match &self.expr(path).kind {
            ExprKind::C(CExpr::Hlsl(HlslExpr::Path(segments, is_rooted)))
                if let Some(last) = segments.last() =>
            {
                let is_vulkan = matches!(&segments[..], [owner, _] if self.text(owner.name.symbol) == "vk" && self.declared(owner.name.symbol).is_none());
                (last.name, last.arguments.as_deref(), *is_rooted && segments.len() == 1, is_vulkan)
            }
            ExprKind::Name(name) => (*name, None, false, false),
            _ => return Err(REPORTED),
        };
        let callee = if is_vulkan || is_global && self.member_named(0, name.symbol).is_none() {
            None
        } else {
            Some(self.term(path)?)
        };
        let may_write = self.may_write(name);
        let (template, arguments) =
            (&self.template_arguments(template.unwrap_or(&[]))?, &self.given(written, may_write)?);
        let call = &Call { name, receiver: None, template, arguments, span };
        if is_vulkan { self.vulkan_intrinsic(call) } else { self.dispatch_call(callee, call) }
    }

    fn dispatch_call(&mut self, callee: Option<Term>, call: &Call) -> Outcome<Term> {
        let Call { name, arguments, span, .. } = *call;
        let ty = match callee {
            Some(Term::Functions(last)) => {
                let (best, is_intrinsic) = (
                    self.best_overload(last, call)?,
                    super::intrinsic::exists(self.text(name.symbol)),
                );
                return match best {
                    // An intrinsic function takes any shape as it is, so it is nearer than a splat.
                    Some((1.., _)) | None
                        if is_intrinsic && self.takes_as_they_are(call, best.is_none()) =>
                    {
                        self.intrinsic(call)
                    }
                    Some((_, best)) => self.invoke(best, call),
                    None => Err(self.no_such_overload(last, call)),
                };
            }
            Some(Term::Poisoned) => return Err(REPORTED),
            Some(term) if let Some(ty) = self.as_type(term) => ty,
            Some(term) => {
                let term = self.used(term, name)?;
                let result = self.overloaded("operator()", term, arguments, span)?;
                return result.ok_or_else(|| {
                    error!(
                        WrongKindOfName,
                        name.span,
                        "`{}` is not a function",
                        self.text(name.symbol)
                    )
                    .into()
                });
            }
            None if let Some(ty) = self.numeric_type(name)? => ty,
            None => return self.with_resources(call, Self::intrinsic),
        };
        if let [Given { term: term @ Term::Heap(..), .. }] = *arguments {
            return self.cast_term(term, ty, span);
        }
        Ok(Term::Value(match arguments {
            // `float3(0)` is an error in DXC, but `T(x)` is also a cast.
            [only]
                if self.type_of(only.term).is_scalar()
                    || ty.is_scalar()
                    || self.is_pointer(ty)
                    || self.is_pointer(self.type_of(only.term))
                    || self.type_of(only.term) == ty =>
            {
                self.cast(only.term, ty, span)?
            }
            _ if self.shape_of(ty).is_some() => {
                self.assembled(ty, arguments.iter().map(|argument| argument.term).collect(), span)?
            }
            _ => {
                return fail(
                    error!(
                        InvalidConstructor,
                        span,
                        "{} has no constructor",
                        self.builder.quote(ty)
                    )
                    .help("give a variable its fields in braces"),
                );
            }
        }))
    }

    /// Whether the intrinsic function should serve, though the program has one of the same name.
    fn takes_as_they_are(&self, call: &Call, is_last_resort: bool) -> bool {
        let terms: Vec<Term> = call.arguments.iter().map(|argument| argument.term).collect();
        let Some(ty) = self.meeting_type(&terms) else { return false };
        is_last_resort
            || super::intrinsic::arity(self.text(call.name.symbol)) == Some(terms.len())
                && terms.iter().all(|&term| self.type_of(term) == ty)
    }

    pub(super) fn call_method(
        &mut self,
        receiver: ExprId,
        name: Name,
        template: &[ExprId],
        written: &[Written],
        span: Span,
    ) -> Outcome<Term> {
        let (receiver, template) = (self.term(receiver)?, &self.template_arguments(template)?);
        let may_write =
            self.may_write(name) || written.len() > 3 || self.text(name.symbol).starts_with("Get");
        let arguments = &self.given(written, may_write)?;
        self.dispatch_method(&Call { name, receiver: Some(receiver), template, arguments, span })
    }

    pub(super) fn dispatch_method(&mut self, call: &Call) -> Outcome<Term> {
        let receiver = call.receiver.ok_or(REPORTED)?;
        let described = self.description(self.type_of(receiver));
        let Some(Term::Functions(last)) =
            described.and_then(|it| self.member_named(it.scope?, call.name.symbol))
        else {
            if self.declares_field(self.type_of(receiver), call.name) {
                let field = self.named_field(receiver, call.name, call.span)?;
                return self.dispatch_call(Some(field), &Call { receiver: None, ..*call });
            }
            return self.with_resources(call, Self::object_method);
        };
        match self.best_overload(last, call)? {
            Some((_, best)) => self.invoke(best, call),
            None => Err(self.no_such_overload(last, call)),
        }
    }

    fn object_method(&mut self, call: &Call) -> Outcome<Term> {
        let receiver = call.receiver.ok_or(REPORTED)?;
        let result = match self.description(self.type_of(receiver)).and_then(|it| it.object) {
            Some((Class::Texture(image), element)) => {
                self.texture_method(receiver, image, element, call)?
            }
            Some((Class::Query(flags), _)) => self.query_method(receiver, flags, call)?,
            Some((class, element)) => self.buffer_method(receiver, class, element, call)?,
            None if self.is_pointer(self.type_of(receiver))
                && call.arguments.is_empty()
                && self.text(call.name.symbol) == "Get" =>
            {
                Some(self.pointee_of(receiver, call.span)?)
            }
            None => None,
        };
        let (name, count) = (self.text(call.name.symbol), call.arguments.len());
        result.ok_or_else(|| {
            let error = error!(
                UnknownField,
                call.name.span,
                "{} has no method `{name}` that takes {count} argument{}",
                self.noun(receiver),
                if count == 1 { "" } else { "s" }
            );
            let is_known = METHODS.split(' ').any(|known| known == name);
            match nearest(name, &mut METHODS.split(' '))
                .filter(|_| !is_known && self.class_of(self.type_of(receiver)).is_some())
            {
                Some(meant) => error.suggest("a similar name exists", call.name.span, meant).into(),
                None => error.into(),
            }
        })
    }

    /// Calls the operator of `receiver`'s struct, or one that stands by itself, if there is one.
    pub(super) fn overloaded(
        &mut self,
        name: &str,
        receiver: Term,
        arguments: &[Given],
        span: Span,
    ) -> Outcome<Option<Term>> {
        let Some(symbol) = self.builder.module.names.find(name) else { return Ok(None) };
        let scope = self.description(self.type_of(receiver)).and_then(|described| described.scope);
        let call = Call {
            name: Name { symbol, span },
            receiver: Some(receiver),
            template: &[],
            arguments,
            span,
        };
        if scope.and_then(|scope| self.member_named(scope, symbol)).is_some() {
            return self.dispatch_method(&call).map(Some);
        }
        let arguments = &[&[Given::new(receiver, span)], arguments].concat();
        let call = &Call { receiver: None, arguments, ..call };
        let Some(&last) = self.overloads_in_view(call).first() else { return Ok(None) };
        self.call_unqualified(Some(Term::Functions(last)), call).map(Some)
    }

    fn default_argument(&mut self, scope: u32, value: ExprId, ty: Type) -> Outcome<Given> {
        self.deeper(self.span(value))?;
        let outer = self.enter_scope(scope);
        let result = self.spend(16, self.span(value)).and_then(|()| self.initial(value, ty, &[]));
        self.return_to(outer);
        self.hlsl.template_depth -= 1;
        Ok(Given::new(Term::Value(result?), self.span(value)))
    }

    /// Calls an overload that takes these arguments.
    fn invoke(&mut self, position: u32, call: &Call) -> Outcome<Term> {
        let (overload, span) = (&self.hlsl.functions[position as usize], call.span);
        let (function, scope, this) = (overload.declaration, overload.scope, overload.this);
        let types = overload.signature.as_ref().ok_or(REPORTED)?.0.clone();
        if self.builder.constants_only {
            return fail(
                error!(NotConstant, span, "a constant is needed here")
                    .label("only intrinsic functions can be called in a constant"),
            );
        }
        let (mut passed, mut bound, mut copies) =
            (Vec::with_capacity(types.len() + 1), Vec::with_capacity(types.len()), Vec::new());
        if let Some(ty) = this {
            let receiver = call.receiver.or(self.hlsl.this.map(Term::Place)).unwrap_or(Term::Void);
            let receiver = self.as_base(receiver, ty, span)?;
            if self.type_of(receiver) != ty {
                return fail(error!(
                    NoMatchingCall,
                    span,
                    "this method needs a {} to be called on",
                    self.builder.quote(ty)
                ));
            }
            let (is_writable, is_own) = match receiver {
                Term::Place(place) => {
                    (place.writable, matches!(place.space, Space::Function | Space::Private))
                }
                Term::Choice(at) => (
                    matches!(self.hlsl.choices[at as usize].cases[0].1, Term::Place(place) if place.writable),
                    false,
                ),
                _ => (matches!(receiver, Term::Object(..)), false),
            };
            // In memory that others share, a method that only reads must not write.
            let is_changed = is_writable && (is_own || self.may_change_this(position));
            match receiver {
                Term::Place(place) if self.alias(place, &mut bound, &mut passed, span)? => {}
                Term::Place(place) if is_changed => {
                    bound.push(None);
                    passed.push(Argument::Place(place));
                }
                _ => {
                    let value = self.fetch(receiver, span)?;
                    let copy = self.builder.local(value, span)?;
                    copies.extend(is_changed.then_some((receiver, copy, span)));
                    bound.push(None);
                    passed.push(Argument::Place(copy));
                }
            }
        }
        for (at, (&ty, written)) in types.iter().zip(&function.parameters).enumerate() {
            let given = match (call.arguments.get(at), written.declarators[0].value) {
                (Some(&given), _) => given,
                (_, value) => self.default_argument(scope, value.ok_or(REPORTED)?, ty)?,
            };
            let target = match given.target {
                Term::Heap(heap, index) => self.heap_element(heap, index, ty, given.span)?,
                target if written.prefix.has(word::OUT) => self.as_base(target, ty, given.span)?,
                target => target,
            };
            if let Term::Place(place) = target
                && written.prefix.has(word::OUT)
                && place.ty == ty
                && matches!(
                    place.space,
                    Space::Workgroup | Space::Storage | Space::TaskPayload | Space::RayPayloadIn
                )
                && self.alias(place, &mut bound, &mut passed, span)?
            {
                continue;
            }
            let at = bound.len();
            bound.push(None);
            passed.push(match target {
Term::Object(object, index) if index.is_none() || self.class_of(ty).is_some() => {
                    bound[at] = Some((object, index.is_some()));
                    let Some(index) = index else { continue };
                    Argument::Value(self.builder.convert(index, Type::U32, span)?)
                }
                _ if !written.prefix.has(word::OUT) => Argument::Value(self.implicit(given.term, ty, given.span)?),
                Term::Place(place) if place.ty == ty && (place.space == Space::Function || written.prefix.has(word::IN)) => {
                    self.builder.check_writable(&place, given.span)?;
                    Argument::Place(place)
                }
                target => {
                    let is_read = written.prefix.has(word::IN) || matches!(target, Term::Place(place) if place.ty == ty && place.space == Space::Private);
                    let value = if is_read { self.implicit(given.term, ty, given.span)? } else { self.builder.zero(ty, span)? };
                    let copy = self.builder.local(value, span)?;
                    copies.push((target, copy, given.span));
                    Argument::Place(copy)
                }
            });
        }
        let callee = self.instance(position, bound, span)?;
        let result = self.builder.call(callee, &passed, span)?;
        for (target, copy, span) in copies {
            self.put(target, Term::Place(copy), span)?;
        }
        Ok(result.map_or(Term::Void, Term::Value))
    }

    /// Whether a method names a field or `this` as what it writes, or calls anything that might.
    fn may_change_this(&mut self, position: u32) -> bool {
        let overload = &self.hlsl.functions[position as usize];
        let (Some(function), Some(ty), scope) =
            (overload.definition, overload.this, overload.scope)
        else {
            return true;
        };
        let is_own = |this: &Self, id: ExprId| {
            this.root_name(id).is_some_and(|name| {
                this.text(name.symbol) == "this" || this.has_field(ty, name.symbol)
            })
        };
        self.exprs[function.exprs.start as usize..function.exprs.end as usize].iter().any(|expr| {
            match &expr.kind {
                &ExprKind::C(CExpr::Assign(target, ..) | CExpr::Step(target, ..)) => {
                    is_own(self, target)
                }
                ExprKind::Call(name, arguments) => {
                    self.member_named(scope, name.symbol).is_some()
                        || self.may_write(*name)
                            && arguments.iter().any(|argument| is_own(self, argument.value))
                }
                ExprKind::Method(receiver, _, arguments)
                | ExprKind::C(CExpr::Hlsl(HlslExpr::Method(receiver, _, arguments))) => {
                    is_own(self, *receiver)
                        || arguments.iter().any(|argument| is_own(self, argument.value))
                }
                ExprKind::C(CExpr::Hlsl(HlslExpr::Call(..))) => true,
                _ => false,
            }
        })
    }
}
