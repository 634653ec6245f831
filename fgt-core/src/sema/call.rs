//! Calls: which function a name and its arguments mean, and how they are passed.

use super::ast::{Argument as Written, ExprId, ExprKind, Name};
use super::item::Overload;
use super::scope::{Meaning, NONE, Origin, Predefined};
use super::{Checker, Failed, Operand, Outcome, REPORTED, fail};
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::error;
use crate::ir::{Argument, Callee, Parameter, Rvalue};
use crate::types::Scalar;

/// A call's arguments, evaluated from left to right.
pub struct Arguments<'a> {
    pub written: &'a [Written],
    /// A place only where some function of the name needs one.
    pub operands: Vec<Operand>,
    /// For each of those places that an overload may take by value, what it held at its turn.
    pub snapshots: Vec<(usize, Rvalue)>,
}

/// Of the overloads that fit a call, the position of the cheapest, and of any that is as cheap.
pub struct Ranking {
    pub least: u64,
    pub best: u32,
    pub rival: u32,
}

impl Ranking {
    pub const EMPTY: Ranking = Ranking { least: u64::MAX, best: NONE, rival: NONE };

    pub fn offer(&mut self, position: u32, cost: u64) {
        if cost < self.least {
            *self = Ranking { least: cost, best: position, rival: NONE };
        } else if cost == self.least {
            self.rival = position;
        }
    }
}

impl<'a> Checker<'a> {
    pub(super) fn call_value(&mut self, id: ExprId) -> Outcome<Operand> {
        match self.call(id) {
            Ok(Some(operand)) => Ok(operand),
            Ok(None) => fail(error!(TypeMismatch, self.span(id), "this call has no value")
                .note(if self.is_c() { "the function returns `void`" } else { "line breaks mean nothing, so a call on the line after `return` or `=` belongs to it" })),
            Err(failure) => Err(failure),
        }
    }

    pub(super) fn call_statement(&mut self, id: ExprId) -> Outcome<()> {
        in_c_family!(self => self.effects(id));
        let may_have_effect = match self.expr(id).kind {
            ExprKind::Call(name, _) if let Some(item) = self.find_item(name.symbol) => {
                self.binding(item).origin == Origin::Function
            }
            ExprKind::Call(name, _) => {
                matches!(self.predefined(name.symbol), Predefined::Function(builtin) if builtin.has_effect())
            }
            ExprKind::Apply(..) => true,
            _ => false,
        };
        if self.call(id)?.is_some() && !may_have_effect {
            let warning = error!(UnusedResult, self.span(id), "the value of this call is not used");
            self.report.add(warning.label("it has no other effect").warning());
        }
        Ok(())
    }

    pub(super) fn call(&mut self, id: ExprId) -> Outcome<Option<Operand>> {
        let expr = self.expr(id);
        match &expr.kind {
            ExprKind::Call(name, arguments) => self.named_call(*name, arguments, expr.span),
            ExprKind::Apply(head, arguments) => {
                self.call_result(*head, arguments, expr.span).map(Some)
            }
            ExprKind::Method(receiver, name, arguments) => {
                self.method(*receiver, *name, arguments, expr.span).map(Some)
            }
            ExprKind::Construct(ty, arguments) => {
                let ty = self.resolve_type(ty)?;
                self.construct(ty, arguments, expr.span).map(Some)
            }
            _ => self.operand(id).map(Some),
        }
    }

    fn named_call(
        &mut self,
        name: Name,
        written: &'a [Written],
        span: Span,
    ) -> Outcome<Option<Operand>> {
        let item = self
            .find_item(name.symbol)
            .map(|binding| (self.binding(binding).meaning, self.binding(binding).origin));
        let predefined = self.predefined(name.symbol);
        #[cfg(feature = "c-family")]
        if let (true, None) = (self.is_c(), item)
            && let Some(result) = self.special_call(name, predefined, written, span)
        {
            return result;
        }
        let last_overload = match (item, predefined) {
            (Some((Meaning::Type(ty), _)), _) | (None, Predefined::Type(ty)) => {
                return self.construct(ty, written, span).map(Some);
            }
            (Some((Meaning::Function(last), _)), _) => Some(last),
            (Some((_, Origin::Struct)), _) => {
                return self.arguments(None, written, true).and(Err(REPORTED));
            }
            (None, Predefined::Nothing) if self.is_derivative_word(name) => {
                return self.derivative_word(name, written, span).map(Some);
            }
            (_, Predefined::Precise) if let [only] = written => {
                let before = self.builder.set_precise(true);
                let operand = self.loaded(only.value);
                self.builder.set_precise(before);
                return operand.map(Some);
            }
            _ => None,
        };
        let arguments = self.arguments(Some(name), written, false);
        self.dispatch(name, last_overload, predefined, arguments, span)
    }

    /// The user's functions come first, and a built-in one serves where none of them fits.
    fn dispatch(
        &mut self,
        name: Name,
        last: Option<u32>,
        predefined: Predefined,
        arguments: Outcome<Arguments>,
        span: Span,
    ) -> Outcome<Option<Operand>> {
        let last = last.filter(|&last| {
            self.sees(self.overloads[last as usize].file)
                || self.overloads_from(last).any(|overload| self.sees(overload.file))
        });
        if let (None, Predefined::Nothing) = (last, predefined) {
            self.recover(arguments);
            return Err(self.unknown_function(name));
        }
        let arguments = arguments?;
        if let Some(last) = last {
            match self.choose_overload(name, last, &arguments)? {
                // A built-in function that needs no conversions is nearer than one of the user's that does.
                Some((1.., _))
                    if self.is_c()
                        && matches!(predefined, Predefined::Function(builtin) if self.resolve(builtin, &arguments.operands).is_some()) =>
                    {}
                Some((_, callee)) => return self.call_function(callee, &arguments, span),
                None if matches!(predefined, Predefined::Function(builtin) if self.can_call(builtin, &arguments.operands)) =>
                    {}
                None => return Err(self.no_overload(name, last, &arguments, span)),
            }
        }
        match (predefined, &arguments.operands[..]) {
            (Predefined::Function(builtin), _) => self.call_builtin(builtin, &arguments, span),
            (_, &[only]) => Ok(Some(only)),
            _ => fail(error!(
                NoMatchingCall,
                span,
                "`{}` takes one argument",
                self.text(name.symbol)
            )),
        }
    }

    /// Evaluates every argument, also after an error in one.
    pub(super) fn arguments(
        &mut self,
        callee: Option<Name>,
        written: &'a [Written],
        allows_labels: bool,
    ) -> Outcome<Arguments<'a>> {
        let (mut operands, mut snapshots, mut position) =
            (Vec::with_capacity(written.len()), Vec::new(), 0);
        #[cfg(feature = "c-family")]
        let last_effect = self.last_effect(callee, written);
        #[cfg(not(feature = "c-family"))]
        let last_effect = 0;
        while position < written.len() {
            let Written { label, value } = written[position];
            if let (Some(label), false) = (label, allows_labels) {
                self.report.add(error!(
                    NoMatchingCall,
                    label.span, "only the fields of a struct can be given by name"
                ));
            }
            let operand = match (&self.expr(value).kind, callee) {
                (&ExprKind::String(text), Some(_)) => {
                    let text = self.text(text).to_owned();
                    Ok(Operand::Value(self.builder.text(&text)))
                }
                _ => self.operand(value),
            };
            let operand = match (operand, callee) {
                (Ok(Operand::Place(place)), Some(callee))
                    if self.may_take_place(callee, position)
                        || position < last_effect && place.writable =>
                {
                    if self.may_take_value(callee, position)
                        && let Ok(value) = self.builder.load(place, self.span(value))
                    {
                        snapshots.push((position, value));
                    }
                    Ok(Operand::Place(place))
                }
                #[cfg(feature = "c-family")]
                (Ok(Operand::Place(place)), Some(callee))
                    if !place.readable
                        && self.is_c()
                        && self.find_item(callee.symbol).is_none() =>
                {
                    self.read_write_only(place, self.span(value))
                }
                (operand, _) => self.read(operand, self.span(value)),
            };
            match operand {
                Ok(operand) => operands.push(operand),
                Err(failure) => self.report(failure),
            }
            position += 1;
        }
        if operands.len() < written.len() {
            Err(REPORTED)
        } else {
            Ok(Arguments { written, operands, snapshots })
        }
    }

    fn may_take_value(&self, callee: Name, position: usize) -> bool {
        let Some(Meaning::Function(last)) =
            self.find_item(callee.symbol).map(|at| self.bindings[at as usize].meaning)
        else {
            return false;
        };
        self.overloads_from(last)
            .any(|overload| matches!(overload.parameters.get(position), Some((false, _))))
    }

    pub(super) fn choose_overload(
        &self,
        name: Name,
        mut position: u32,
        arguments: &Arguments,
    ) -> Outcome<Option<(u32, Callee)>> {
        let (mut ranking, mut has_poisoned) = (Ranking::EMPTY, false);
        while let Some(overload) = self.overloads.get(position as usize) {
            has_poisoned |= overload.callee.is_none();
            if let Some(cost) = self.cost(overload, &arguments.operands) {
                ranking.offer(position, cost as u64);
            }
            position = overload.previous;
        }
        let overloads = self.overloads.as_slice();
        match (overloads.get(ranking.best as usize), overloads.get(ranking.rival as usize)) {
            (Some(first), Some(second)) => Err(self.ambiguous(name, [first.name, second.name])),
            (Some(&Overload { callee: Some(callee), .. }), _) => {
                Ok(Some((ranking.least as u32, callee)))
            }
            _ if has_poisoned => Err(REPORTED),
            _ => Ok(None),
        }
    }

    pub(super) fn ambiguous(&self, call: Name, [best, rival]: [Name; 2]) -> Failed {
        error!(AmbiguousCall, call.span, "this call of `{}` is ambiguous", self.text(call.symbol))
            .related(rival.span, "it could be this one")
            .related(best.span, "or this one")
            .help(if self.is_c() {
                "convert an argument to the type that you mean"
            } else {
                "give a literal its type, as in `1u32` or `1.0f64`"
            })
            .into()
    }

    /// How far literals must stray from their default types, if the overload fits at all.
    fn cost(&self, overload: &Overload, operands: &[Operand]) -> Option<u32> {
        let parameters = self.builder.function_type(overload.callee?).ok()?.parameters.as_slice();
        if overload.parameters.len() != operands.len() || !self.sees(overload.file) {
            return None;
        }
        let (mut cost, mut position) = (0, 0);
        while position < operands.len() {
            let ty = parameters[position].ty();
            match operands[position] {
                Operand::Literal(literal) if self.suits(literal, ty) => {
                    let scalars = self.builder.module.types.facts(ty).scalar_set;
                    let is_default =
                        scalars & (1 << Scalar::I32 as u16 | 1 << Scalar::F32 as u16) != 0;
                    let changes_kind =
                        scalars >> Scalar::F16 as u16 != 0 && !self.is_float(literal);
                    cost += u32::from(!is_default) + 2 * u32::from(changes_kind);
                }
                ref typed if typed.ty()?.0 == ty.0 => {}
                #[cfg(feature = "c-family")]
                ref typed if self.is_c() => {
                    cost += match parameters[position] {
                        Parameter::Value(_) => super::c::distance(typed.ty()?, ty)?,
                        Parameter::Out(_) => super::c::distance(ty, typed.ty()?)?,
                        Parameter::Inout(_) => return None,
                    }
                }
                _ => return None,
            }
            position += 1;
        }
        Some(cost)
    }

    pub(super) fn call_function(
        &mut self,
        callee: Callee,
        arguments: &Arguments,
        span: Span,
    ) -> Outcome<Option<Operand>> {
        if self.builder.constants_only {
            return fail(
                error!(NotConstant, span, "a constant is needed here")
                    .label("only built-in functions can be called in a constant"),
            );
        }
        let mut passed = Vec::with_capacity(arguments.operands.len());
        for (position, &operand) in arguments.operands.iter().enumerate() {
            let expr = arguments.written[position].value;
            passed.push(
                match (self.builder.function_type(callee)?.parameters[position], operand) {
                    (Parameter::Value(ty), Operand::Value(value)) if value.ty.0 == ty.0 => {
                        Argument::Value(value)
                    }
                    #[cfg(feature = "c-family")]
                    (Parameter::Value(ty), Operand::Place(place))
                        if place.ty == ty && self.is_read_late(callee, position) =>
                    {
                        Argument::Value(self.value_of(operand, self.span(expr))?)
                    }
                    (Parameter::Value(ty), _) => Argument::Value(
                        match arguments.snapshots.iter().find(|taken| taken.0 == position) {
                            Some(taken) => {
                                self.coerce(Operand::Value(taken.1), ty, self.span(expr))?
                            }
                            None => {
                                #[cfg(feature = "c-family")]
                                let operand = self.widened(operand, expr, Some(ty));
                                self.coerce(operand, ty, self.span(expr))?
                            }
                        },
                    ),
                    (_, Operand::Place(place)) => {
                        if place.space != crate::types::Space::Handle {
                            self.builder.check_writable(&place, self.span(expr))?;
                            self.check_unrepeated(callee, arguments.written, position)?;
                        }
                        Argument::Place(place)
                    }
                    _ => {
                        return Err(Failed(self.not_a_place(expr).0.map(|error| {
                            error.note("it is passed to a parameter that the function writes")
                        })));
                    }
                },
            );
        }
        #[cfg(feature = "c-family")]
        {
            self.check_images(callee, arguments.written)?;
            self.pass_handles(callee, arguments.written, &mut passed)?;
        }
        Ok(self.builder.call(callee, &passed, span)?.map(Operand::Value))
    }

    /// The builder cannot tell that `a[i]` is `a[i]`, since it sees `i` read twice. The same text is
    /// the same place, unless a call on the way may change what it names.
    fn check_unrepeated(
        &self,
        callee: Callee,
        written: &[Written],
        position: usize,
    ) -> Outcome<()> {
        in_c_family!(self => Ok(()));
        let (parameters, this) =
            (&self.builder.function_type(callee)?.parameters, written[position].value);
        for (earlier, parameter) in written[..position].paired(parameters) {
            let (first, second) = (self.span(earlier.value), self.span(this));
            if matches!(parameter, Parameter::Inout(ty) if self.builder.module.types.is_data(*ty))
                && self.sources.text(first) == self.sources.text(second)
                && !self.sources.text(first.to(second)).contains('(')
            {
                return fail(
                    crate::ir::builder::aliased_inout(second).related(first, "first passed here"),
                );
            }
        }
        Ok(())
    }

    fn method(
        &mut self,
        receiver: ExprId,
        name: Name,
        arguments: &[Written],
        span: Span,
    ) -> Outcome<Operand> {
        in_c_family!(self => self.c_method(receiver, name, !arguments.is_empty(), span));
        let operand = match self.builtin_block_array(receiver) {
            Some(array) => array?,
            None => self.operand(receiver)?,
        };
        if self.text(name.symbol) != "len" {
            return Err(self.unknown_method(&operand, receiver, name, arguments, span));
        }
        if !arguments.is_empty() {
            return fail(error!(NoMatchingCall, span, "`len` takes no arguments"));
        }
        let types = &self.builder.module.types;
        let count = match operand {
            Operand::Place(place) if types.as_array(place.ty).is_some() => {
                return Ok(Operand::Value(self.builder.length(place, span)?));
            }
            Operand::Literal(literal) => self.shape(literal),
            _ => operand
                .ty()
                .and_then(|ty| types.part_count(ty).filter(|_| types.as_array(ty).is_some())),
        };
        match count {
            Some(count) => Ok(Operand::Value(self.builder.u32(count))),
            None => fail(
                error!(UnknownField, name.span, "{} has no method `len`", self.describe(&operand))
                    .note("`len` counts the elements of an array; `length(v)` measures a vector"),
            ),
        }
    }
}
