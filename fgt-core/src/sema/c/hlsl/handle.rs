//! Resources that are kept in variables, structs and results, and those of the descriptor heaps.
//!
//! SPIR-V cannot store a resource. So a stored one is a *handle*: which resource it is, and which
//! element. Using a handle is a `switch` over the resources that can reach that place, which the optimiser
//! folds wherever it can follow the handle. Those are known only once all the code has been checked,
//! so a shader that uses a handle that is not a constant is checked twice.

use super::ast::Prefix;
use super::call::Call;
use super::choice::Choice;
use super::flow::{self, Reaches, Site};
use super::resource::Slot;
use super::types::Class;
use super::{Given, Keyed, Object, Term, unsupported};
use crate::base::source::Span;
use crate::error;
use crate::ir::{Rvalue, Value};
use crate::sema::ast::Name;
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::{Dimension, Type};

/// In the order in which they get bindings. The first two are also what handles call them.
#[derive(Clone, Copy, PartialEq)]
pub enum Heap {
    Resources = 1,
    Samplers,
    Counters,
}

/// What handles call the first declared resource. One that has been given none has 0.
pub const FIRST_DECLARED: u32 = 3;

#[derive(Default)]
pub struct Handles {
    /// The object of each declared resource.
    pub declared: Vec<u32>,
    /// The uses that the first pass finds.
    sites: Vec<Site>,
    /// What reaches them. Only the second pass has it.
    reaches: Option<Reaches>,
    /// By position in `State::described`, the number of a resource of that type that is stored, or 0.
    /// It serves code that no resource reaches.
    examples: Vec<u32>,
    /// For each type that is taken from a heap, that heap as an array of it.
    views: Vec<(Type, Term, bool)>,
}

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
        if self.hlsl.handles.reaches.is_none() && !self.hlsl.is_unreached {
            let described = self.hlsl.descriptions[ty.index()] as usize;
            let examples = &mut self.hlsl.handles.examples;
            examples.resize(examples.len().max(described + 1), 0);
            examples[described] = number;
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

    /// What a second pass starts with, if the first has found that one is needed.
    pub(super) fn handles_for_second_pass(&mut self) -> Option<Handles> {
        let first = self.hlsl.handles.sites.first().filter(|_| self.report.errors == 0)?;
        let size: usize = self.builder.module.functions.iter().map(|it| it.insts.len()).sum();
        let most = 4 * crate::base::limit::INSTANTIATED + 64 * size;
        let Some(reaches) = flow::reaches(self, &self.hlsl.handles.sites, most) else {
            let span = self.exprs[first.expr as usize].span;
            let error = error!(InputTooLarge, span, "the stored resources take too many paths");
            self.report.add(error.help("pass resources as arguments of their own"));
            return None;
        };
        let mut examples = std::mem::take(&mut self.hlsl.handles.examples);
        examples.retain(|&number| number > 0);
        Some(Handles { reaches: Some(reaches), examples, ..Handles::default() })
    }

    /// The resource that a handle stands for, or a `Choice` of them. Any other term stays as it is.
    /// `receiver` is what a sampler is used on.
    pub(super) fn opened(
        &mut self,
        term: Term,
        receiver: Option<Term>,
        span: Span,
    ) -> Outcome<Term> {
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
        let expr = self.hlsl.expr;
        let (Some(reaches), false) = (&self.hlsl.handles.reaches, self.hlsl.is_unreached) else {
            if let (Value::Inst(handle), Some(function)) =
                (handle.value, self.builder.open_function())
            {
                self.hlsl.handles.sites.push(Site { expr, function, handle, texture: None });
            } else if !self.hlsl.is_unreached {
                return Err(self.never_given(handle.ty, span));
            }
            // This code is only checked, and any resource will do for that.
            let heap = heap_of(self.class_of(handle.ty).ok_or(REPORTED)?.0);
            return self.heap_element(heap, index, handle.ty, span);
        };
        let texture = match receiver {
            Some(Term::Object(at, _))
                if let Object::Resource(.., number) = self.hlsl.objects[at as usize] =>
            {
                number
            }
            _ => None,
        };
        let (reaches, mut numbers) = (&reaches.resources, Vec::new());
        for texture in texture.into_iter().chain([0]) {
            let rest = reaches[reaches.partition_point(|&it| it < (expr, texture, 0))..].iter();
            numbers.extend(rest.take_while(|it| (it.0, it.1) == (expr, texture)).map(|it| it.2));
        }
        crate::base::sort::sort(&mut numbers);
        numbers.dedup();
        self.spend(numbers.len(), span)?;
        for number in numbers {
            cases.extend(self.numbered(number, index, handle.ty, span)?.map(|case| (number, case)));
        }
        match cases[..] {
            [] => self.example(index, handle.ty, span),
            [(_, only)] => Ok(only),
            _ => Ok(Term::Choice(self.add_choice(Choice { which, cases }))),
        }
    }

    /// Any stored resource of type `ty`.
    fn example(&mut self, index: Rvalue, ty: Type, span: Span) -> Outcome<Term> {
        self.spend(self.hlsl.handles.examples.len(), span)?;
        for number in self.hlsl.handles.examples.clone() {
            if let Some(example) = self.numbered(number, index, ty, span)? {
                return Ok(example);
            }
        }
        Err(self.never_given(ty, span))
    }

    fn never_given(&self, ty: Type, span: Span) -> crate::sema::Failed {
        error!(InvalidArgument, span, "this {} is never given a resource", self.builder.quote(ty))
            .help("assign it one that is declared outside the functions")
            .into()
    }

    /// Whether a call takes derivatives, on a resource that may differ between the pixels of a quad.
    fn needs_whole_quad(&self, call: &Call) -> bool {
        let operands = match self.text(call.name.symbol) {
            "Sample" | "CalculateLevelOfDetail" | "CalculateLevelOfDetailUnclamped" => 2,
            "SampleBias" | "SampleCmp" => 3,
            "SampleCmpBias" => 4,
            _ => return false,
        };
        let class = call.receiver.and_then(|it| self.class_of(self.type_of(it)));
        let has_offset = !matches!(class, Some((Class::Texture(image), _)) if image.dimension == Dimension::Cube);
        // After the offset come a clamp and a status, which only the chosen sample may write.
        call.arguments.len() <= operands + usize::from(has_offset) + 1
            && self
                .hlsl
                .handles
                .reaches
                .as_ref()
                .is_some_and(|it| it.varying.binary_search(&self.hlsl.expr).is_ok())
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
        let sites = self.hlsl.handles.sites.len();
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
            _ => self.opened(term, call.receiver.filter(|_| !is_receiver), call.span)?,
        };
        let result = match opened {
            Term::Choice(choice) if self.needs_whole_quad(call) => {
                self.with_each(choice, call.span, replaced)
            }
            Term::Choice(choice) => self.with_chosen(choice, call.span, replaced),
            resource => replaced(self, resource),
        };
        if let [texture, sampler] = &mut self.hlsl.handles.sites[sites..] {
            sampler.texture = Some(texture.handle);
        }
        result
    }

    /// An element of a heap as a `ty`, where a struct stands for its `ConstantBuffer`.
    pub(super) fn heap_element(
        &mut self,
        heap: Heap,
        index: Rvalue,
        ty: Type,
        span: Span,
    ) -> Outcome<Term> {
        self.ordered_heap_element(heap, index, ty, false, span)
    }

    /// The same where a declaration can say that a buffer of matrices is row-major.
    pub(super) fn ordered_heap_element(
        &mut self,
        heap: Heap,
        index: Rvalue,
        mut ty: Type,
        is_row_major: bool,
        span: Span,
    ) -> Outcome<Term> {
        static ROW_MAJOR: Prefix =
            Prefix { attributes: Vec::new(), words: super::ast::word::ROW_MAJOR };
        let is_row_major = is_row_major
            && self.class_of(ty).is_some_and(|class| self.is_any_matrix(self.innermost(class.1)));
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
        let key = super::key(Keyed::View, 0, &mut [ty.0].into_iter());
        let known = self.hlsl.index.find(key, |at| {
            views.get(at as usize).is_some_and(|it| it.0 == ty && it.2 == is_row_major)
        });
        let view = match known {
            Some(at) => views[at as usize].1,
            None => {
                let text = format!(
                    "{}_heap_{}",
                    if is_sampler { "sampler" } else { "resource" },
                    views.len()
                );
                let name = Name { symbol: self.builder.module.names.intern(&text), span };
                let array = self.builder.unsized_array_type(ty, span)?;
                let order = if is_row_major { &ROW_MAJOR } else { &NO_PREFIX };
                let view =
                    self.resource_variable([&NO_PREFIX, order], name, Slot::Heap(heap), array)?;
                self.hlsl.index.insert(key, self.hlsl.handles.views.len() as u32);
                self.hlsl.handles.views.push((ty, view, is_row_major));
                view
            }
        };
        self.element_of(view, Term::Value(index), span, span)
    }

    /// The constant that a uniform struct of resources is. Each resource in it takes the next binding.
    pub(super) fn struct_of_resources(
        &mut self,
        prefixes: [&'a Prefix; 2],
        name: Name,
        slot: &mut Slot,
        ty: Type,
    ) -> Outcome<Rvalue> {
        self.spend(64, name.span)?;
        if self.class_of(ty).is_some() {
            let resource = self.resource_variable(prefixes, name, *slot, ty)?;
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
            parts.push(self.struct_of_resources(
                [prefixes[0], &field.declaration.prefix],
                name,
                slot,
                field.ty,
            )?);
        }
        self.of_parts(ty, &parts, name.span)
    }
}
