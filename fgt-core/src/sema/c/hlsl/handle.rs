//! Resources that are kept in variables, structs and results, and those of the descriptor heaps.
//!
//! SPIR-V cannot store a resource. So a stored one is a *handle*: which resource it is, and which
//! element. Using a handle is a `switch` over every resource of its type that the shader stores, which
//! the optimiser folds wherever it can follow the handle. Those are known only once all the code has
//! been checked, so a shader that needs such a `switch` is checked twice.

use super::ast::Prefix;
use super::call::Call;
use super::resource::Slot;
use super::types::Class;
use super::{Given, Object, Term, unsupported};
use crate::base::source::Span;
use crate::error;
use crate::ir::{Lvalue, Rvalue};
use crate::sema::ast::Name;
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::Type;

/// In the order in which they get bindings. The first two are also what handles call them.
#[derive(Clone, Copy, PartialEq)]
pub enum Heap {
    Resources,
    Samplers,
    Counters,
}

/// What handles call the first declared resource.
pub const FIRST_DECLARED: u32 = 2;

#[derive(Default)]
pub struct Handles {
    /// The object of each declared resource.
    pub declared: Vec<u32>,
    /// What handles have been made of, in this pass or in the one before.
    pub stored: Vec<u32>,
    pub is_second_pass: bool,
    /// Whether code that can run uses a handle that is not a constant.
    pub is_dispatched: bool,
    /// For each type that is taken from a heap, that heap as an array of it.
    views: Vec<(Type, Term)>,
}

/// One of several terms of one type: the one whose number is `which`, or else the last.
#[derive(Clone)]
pub(super) struct Choice {
    pub which: Rvalue,
    pub cases: Vec<(u32, Term)>,
}

type CaseWork<'w, 'a> = &'w mut dyn FnMut(&mut Checker<'a>, Term) -> Outcome<Term>;

static NO_PREFIX: Prefix = Prefix { attributes: Vec::new(), words: 0 };

fn heap_of(class: Class) -> Heap {
    if let Class::Sampler { .. } = class { Heap::Samplers } else { Heap::Resources }
}

impl<'a> Checker<'a> {
    pub(super) fn holds_resources(&self, ty: Type) -> bool {
        !ty.is_numeric()
            && self
                .description(self.innermost(ty))
                .is_some_and(|described| described.has_resources || described.object.is_some())
    }

    /// The type of `what`, which is declared as a `ty`. A constant buffer never changes, so its
    /// contents can stand for it.
    pub(super) fn stored_type(&mut self, ty: Type, what: &str, span: Span) -> Outcome<Type> {
        match self.class_of(ty) {
            Some((Class::Constants | Class::TextureBuffer, contents))
                if self.innermost(ty) == ty =>
            {
                Ok(contents)
            }
            Some((
                Class::Constants | Class::TextureBuffer | Class::Query(_) | Class::Stream(_),
                _,
            )) => {
                fail(unsupported(&format!("{what} of the type {}", self.builder.quote(ty)), span))
            }
            _ => Ok(self.builder.data_type(ty, what, span)?),
        }
    }

    /// The handle of a resource, or the handles of an array of them.
    pub(super) fn handle_of(
        &mut self,
        object: u32,
        index: Option<Rvalue>,
        span: Span,
    ) -> Outcome<Rvalue> {
        let ty = self.type_of(Term::Object(object, index));
        let Object::Resource(_, _, Some(number)) = self.hlsl.objects[object as usize] else {
            return fail(error!(InvalidType, span, "{} cannot be copied", self.builder.quote(ty)));
        };
        if self.innermost(ty) != ty {
            let (ty, mut handles) = (self.builder.data_type(ty, "a value", span)?, Vec::new());
            for position in 0..self.builder.module.types.part_count(ty).unwrap_or(0) {
                self.spend(4, span)?;
                let index = self.builder.u32(position);
                handles.push(self.handle_of(object, Some(index), span)?);
            }
            return Ok(self.builder.construct(ty, &handles, span)?);
        }
        let stored = &mut self.hlsl.handles.stored;
        if let (Err(position), false) = (stored.binary_search(&number), self.hlsl.is_unreached) {
            stored.insert(position, number);
        }
        let index = index.unwrap_or(self.builder.u32(0));
        let parts = [self.builder.u32(number), self.builder.convert(index, Type::U32, span)?];
        Ok(self.builder.construct(ty, &parts, span)?)
    }

    /// The resource of type `ty` that handles call `number`, if there is one.
    fn numbered(
        &mut self,
        number: u32,
        index: Rvalue,
        ty: Type,
        span: Span,
    ) -> Outcome<Option<Term>> {
        let Some(position) = number.checked_sub(FIRST_DECLARED) else {
            let heap = heap_of(self.class_of(ty).ok_or(REPORTED)?.0);
            return (heap as u32 == number)
                .then(|| self.heap_element(heap, index, ty, span))
                .transpose();
        };
        let object = self.hlsl.handles.declared[position as usize];
        let declared = self.type_of(Term::Object(object, None));
        Ok((self.innermost(declared) == ty)
            .then(|| Term::Object(object, (declared != ty).then_some(index))))
    }

    fn is_handle_term(&self, term: Term) -> bool {
        matches!(term, Term::Value(_) | Term::Place(_))
            && self
                .description(self.type_of(term))
                .is_some_and(|described| described.object.is_some())
    }

    /// The resource that a handle stands for, or a `Choice` of them. Any other term stays as it is.
    pub(super) fn opened(&mut self, term: Term, span: Span) -> Outcome<Term> {
        if !self.is_handle_term(term) {
            return Ok(term);
        }
        let (handle, mut cases) = (self.fetch(term, span)?, Vec::new());
        let (which, index) =
            (self.builder.extract(handle, 0, span)?, self.builder.extract(handle, 1, span)?);
        if let Some(number) = self.builder.number(which)
            && let Some(known) = self.numbered(number.as_int() as u32, index, handle.ty, span)?
        {
            return Ok(known);
        }
        self.hlsl.handles.is_dispatched |= !self.hlsl.is_unreached;
        self.spend(self.hlsl.handles.stored.len() / 16, span)?;
        for number in self.hlsl.handles.stored.clone() {
            cases.extend(self.numbered(number, index, handle.ty, span)?.map(|case| (number, case)));
        }
        match cases[..] {
            [] if self.hlsl.handles.is_second_pass && !self.hlsl.is_unreached => fail(
                error!(
                    InvalidArgument,
                    span,
                    "this {} is never given a resource",
                    self.builder.quote(handle.ty)
                )
                .help("assign it one that is declared outside the functions"),
            ),
            // Such code is only checked, and any resource will do for that.
            [] => self.heap_element(
                heap_of(self.class_of(handle.ty).ok_or(REPORTED)?.0),
                index,
                handle.ty,
                span,
            ),
            [(_, only)] => Ok(only),
            _ => Ok(Term::Choice(self.add_choice(Choice { which, cases }))),
        }
    }

    pub(super) fn add_choice(&mut self, choice: Choice) -> u32 {
        self.hlsl.choices.push(choice);
        self.hlsl.choices.len() as u32 - 1
    }

    /// The choice among what `work`, which has no effect, makes of each case.
    pub(super) fn map_choice(
        &mut self,
        choice: u32,
        span: Span,
        work: CaseWork<'_, 'a>,
    ) -> Outcome<Term> {
        let mut choice = self.hlsl.choices[choice as usize].clone();
        self.spend(choice.cases.len(), span)?;
        for case in &mut choice.cases {
            case.1 = work(self, case.1)?;
        }
        Ok(Term::Choice(self.add_choice(choice)))
    }

    /// Does `work` on the case that is chosen, and gives its value if it has one.
    pub(super) fn with_chosen(
        &mut self,
        choice: u32,
        span: Span,
        work: CaseWork<'_, 'a>,
    ) -> Outcome<Term> {
        let (Choice { which, cases }, mut result) =
            (self.hlsl.choices[choice as usize].clone(), None::<Lvalue>);
        self.spend(4 * cases.len(), span)?;
        self.builder.begin_switch(which, span)?;
        let done = cases.iter().enumerate().try_for_each(|(position, &(number, case))| {
            self.builder
                .begin_case(&[number.into()][..usize::from(position + 1 < cases.len())], span)?;
            let value = match work(self, case)? {
                Term::Void => return Outcome::Ok(()),
                term => self.fetch(term, span)?,
            };
            if result.is_none() {
                result = Some(self.builder.function_variable(value.ty, span)?);
            }
            Ok(self.builder.store(result.ok_or(REPORTED)?, value, span)?)
        });
        self.builder.end_switch(span)?;
        done?;
        result.map_or(Ok(Term::Void), |place| self.settled(Term::Place(place), span))
    }

    /// Does `work` on the call with the resources themselves in place of any handles.
    pub(super) fn with_resources(
        &mut self,
        call: &Call,
        work: fn(&mut Self, &Call) -> Outcome<Term>,
    ) -> Outcome<Term> {
        let is_closed = |term: Term| matches!(term, Term::Heap(..)) || self.is_handle_term(term);
        // No call takes a resource but as its receiver or first argument.
        let (term, is_receiver) = match (call.receiver, call.arguments.first()) {
            (Some(receiver), _) if is_closed(receiver) => (receiver, true),
            (_, Some(first)) if is_closed(first.term) => (first.term, false),
            _ => return work(self, call),
        };
        let replaced = &mut |this: &mut Self, resource: Term| {
            if is_receiver {
                return this.with_resources(&Call { receiver: Some(resource), ..*call }, work);
            }
            let arguments =
                &[&[Given::new(resource, call.arguments[0].span)], &call.arguments[1..]].concat();
            work(this, &Call { arguments, ..*call })
        };
        let opened = match term {
            Term::Heap(heap, index) => {
                let (class, name) = match heap {
                    Heap::Samplers => (Class::Sampler { comparison: false }, "SamplerState"),
                    _ => (Class::Scene, "RaytracingAccelerationStructure"),
                };
                let name = Name { symbol: self.builder.module.names.intern(name), span: call.span };
                let ty = self.object_type(name, class, Type::VOID)?;
                self.heap_element(heap, index, ty, call.span)?
            }
            _ => self.opened(term, call.span)?,
        };
        match opened {
            Term::Choice(choice) => self.with_chosen(choice, call.span, replaced),
            resource => replaced(self, resource),
        }
    }

    /// An element of a heap as a `ty`, where a struct stands for its `ConstantBuffer`.
    pub(super) fn heap_element(
        &mut self,
        heap: Heap,
        index: Rvalue,
        mut ty: Type,
        span: Span,
    ) -> Outcome<Term> {
        let is_sampler = heap == Heap::Samplers;
        if self.description(ty).is_some_and(|described| described.scope.is_some()) {
            let symbol = self.builder.module.names.intern("ConstantBuffer");
            ty = self.object_type(Name { symbol, span }, Class::Constants, ty)?;
        }
        if self
            .description(ty)
            .and_then(|described| described.object)
            .is_none_or(|object| heap_of(object.0) != heap)
        {
            let (wanted, found) = (
                self.builder.quote(ty),
                if is_sampler { "a sampler" } else { "a texture or a buffer" },
            );
            return fail(crate::ir::builder::mismatch(&wanted, found, span));
        }
        let views = &self.hlsl.handles.views;
        let view = match views.iter().find(|view| view.0 == ty) {
            Some(view) => view.1,
            None => {
                let text = format!(
                    "{}_heap_{}",
                    if is_sampler { "sampler" } else { "resource" },
                    views.len()
                );
                let name = Name { symbol: self.builder.module.names.intern(&text), span };
                let array = self.builder.unsized_array_type(ty, span)?;
                let view = self.resource_variable(&NO_PREFIX, name, Slot::Heap(heap), array)?;
                self.hlsl.handles.views.push((ty, view));
                view
            }
        };
        self.element_of(view, Term::Value(index), span, span)
    }

    /// The constant that a uniform struct of resources is. Each resource in it takes the next binding.
    pub(super) fn struct_of_resources(
        &mut self,
        prefix: &'a Prefix,
        name: Name,
        slot: &mut Slot,
        ty: Type,
    ) -> Outcome<Rvalue> {
        self.spend(64, name.span)?;
        if self.class_of(ty).is_some() {
            let resource = self.resource_variable(prefix, name, *slot, ty)?;
            if let Slot::Declared(_, skipped) = slot {
                *skipped += 1;
            }
            return self.fetch(resource, name.span);
        }
        let Some(described) = self.description(ty).filter(|described| described.scope.is_some())
        else {
            return fail(
                unsupported(
                    "a uniform that holds resources beside data, or in an array of structs,",
                    name.span,
                )
                .help("declare the resources by themselves"),
            );
        };
        let mut parts = Vec::new();
        for field in described.fields.clone() {
            let text =
                format!("{}_{}", self.text(name.symbol), self.text(field.declarator.name.symbol));
            let name = Name { symbol: self.builder.module.names.intern(&text), ..name };
            parts.push(self.struct_of_resources(prefix, name, slot, field.ty)?);
        }
        self.of_parts(ty, &parts, name.span)
    }
}
