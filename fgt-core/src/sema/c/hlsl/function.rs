//! Functions: their overloads and their instances.

use super::ast::{Function, word};
use super::body::Pending;
use super::types::{Class, key_of, same_arguments};
use super::{Keyed, Object, Term, key, unsupported};
use crate::base::source::Span;

use crate::ir::{Callee, FunctionType, Parameter};
use crate::sema::ast::{ExprId, ExprKind};
use crate::sema::scope::{Origin, SymbolFacts};
use crate::sema::{Checker, Outcome, REPORTED, fail};
use crate::types::Type;

/// For any `this` and each parameter, the object that it stands for, and whether an index into that is passed.
pub type Bound = Vec<Option<(u32, bool)>>;

pub struct Overload<'a> {
    /// The declaration that has the default arguments, or else the first.
    pub declaration: &'a Function,
    pub definition: Option<&'a Function>,
    pub scope: u32,
    /// The `Checker::file` of the declaration, and of the definition.
    pub positions: (usize, usize),
    pub previous: Option<u32>,
    /// The struct that it is a method of.
    pub this: Option<Type>,
    /// The parameters and the result. A template has none, nor has a function with an error in them.
    pub signature: Option<(Vec<Type>, Type)>,
    /// The template arguments of a specialization or an instance.
    pub(super) arguments: Vec<Term>,
    /// The template that it has been made from.
    template: Option<u32>,
    /// The instance that an explicit specialization is the code of, once a call has asked.
    replaced: Option<u32>,
    pub instances: Vec<(Bound, Callee)>,
}

impl Overload<'_> {
    pub fn is_template(&self) -> bool {
        self.arguments.is_empty()
            && self.declaration.template.as_ref().is_some_and(|parameters| !parameters.is_empty())
    }

    /// Whether it is written `template <>`. No call chooses it: it is the code of a template's instance.
    pub fn is_explicit(&self) -> bool {
        self.declaration.template.as_ref().is_some_and(Vec::is_empty)
    }
}

impl<'a> Checker<'a> {
    pub(super) fn declare_overload(&mut self, function: &'a Function) -> Outcome<()> {
        let (name, Some((last, owners))) =
            (function.head.declarators[0].name, function.path.split_last())
        else {
            return Ok(());
        };
        if function.body.is_none() && self.names_an_announced_struct(function) {
            self.hlsl.early_prototypes.push((self.hlsl.scope, function));
            return Ok(());
        }
        let mut scope = self.hlsl.scope;
        if let Some(owner) = owners.last() {
            if function.template.as_ref().is_some_and(|parameters| !parameters.is_empty())
                && owner.arguments.is_some()
            {
                return self.declare_outside(function, owner.name);
            }
            let term = self.path_term(owners, false)?;
            scope = self.scope_of(term, owner.name)?;
        }
        self.symbols.resize(self.builder.module.names.count(), SymbolFacts::UNKNOWN);
        self.facts(name.symbol).has_inout |=
            function.parameters.iter().any(|parameter| parameter.prefix.has(word::OUT));
        let arguments = self.template_arguments(last.arguments.as_deref().unwrap_or(&[]))?;
        let slot = self.definition(scope, name.symbol);
        let previous = match slot.map(|slot| self.hlsl.definitions[slot].term) {
            Some(Term::Functions(previous)) => Some(previous),
            _ => None,
        };
        let this =
            self.hlsl.scopes[scope as usize].ty.filter(|_| !function.head.prefix.has(word::STATIC));
        let (definition, positions) =
            (function.body.as_ref().map(|_| function), (self.file, self.file));
        let mut overload = Overload {
            declaration: function,
            definition,
            scope,
            positions,
            previous,
            this,
            signature: None,
            arguments,
            template: None,
            replaced: None,
            instances: Vec::new(),
        };
        if !overload.is_template() {
            let signature = self.signature_in(scope, function);
            overload.signature = self.recover(signature);
        }
        if self.completes_prototype(&overload)? {
            return Ok(());
        }
        self.hlsl.functions.push(overload);
        let term = Term::Functions(self.hlsl.functions.len() as u32 - 1);
        if let (Some(slot), Some(_)) = (slot, previous) {
            self.hlsl.definitions[slot].term = term;
            return Ok(());
        }
        let outer = self.enter_scope(scope);
        let defined = self.define_name(name, term, Origin::Function);
        self.return_to(outer);
        defined
    }

    fn names_an_announced_struct(&self, function: &Function) -> bool {
        function.template.is_none() && function.parameters.iter().chain([&function.head]).any(|it| matches!(self.expr(it.ty).kind, ExprKind::Name(name) if matches!(self.declared(name.symbol), Some(Term::Announced(_)))))
    }

    /// Tries the prototypes again that have waited for a struct to be complete.
    pub(super) fn declare_early_prototypes(&mut self) -> Outcome<()> {
        for (scope, function) in std::mem::take(&mut self.hlsl.early_prototypes) {
            self.spend(1, function.head.declarators[0].name.span)?;
            let outer = self.enter_scope(scope);
            let declared = self.declare_overload(function);
            self.return_to(outer);
            self.recover(declared);
        }
        Ok(())
    }

    /// Whether the function has been declared before. If so, that overload gets any definition.
    fn completes_prototype(&mut self, new: &Overload<'a>) -> Outcome<bool> {
        let (mut next, name) = (new.previous, new.declaration.head.declarators[0].name);
        let directions = |function: &Function| {
            function
                .parameters
                .iter()
                .map(|parameter| parameter.prefix.has(word::OUT))
                .collect::<Vec<_>>()
        };
        let defaults = |function: &Function| {
            function.parameters.iter().filter(|it| it.declarators[0].value.is_some()).count()
        };
        while let Some(position) = next {
            self.spend(1, name.span)?;
            let known = &self.hlsl.functions[position as usize];
            next = known.previous;
            let is_same = match (&known.signature, &new.signature) {
                (Some(first), Some(second)) => {
                    first.0 == second.0
                        && same_arguments(&known.arguments, &new.arguments)
                        && self.names_widened(known.declaration)
                            == self.names_widened(new.declaration)
                }
                _ => known.is_template() && new.is_template() && known.definition.is_none(),
            };
            if !is_same
                || known.is_explicit() != new.is_explicit() && new.declaration.path.len() == 1
                || directions(known.declaration) != directions(new.declaration)
            {
                continue;
            }
            // `template <>` replaces the method of one instance of a struct template.
            let replaces = new.is_explicit() && !known.is_explicit();
            if known.signature != new.signature
                || !replaces && known.definition.and(new.definition).is_some()
            {
                // Types that HLSL tells apart can be one here. Of `half` and `float`, the overload for `float` serves.
                let pairs = known.declaration.parameters.iter().zip(&new.declaration.parameters);
                // What one macro makes has one span, whatever its names.
                let spelled = |ty: ExprId| {
                    let name = if let ExprKind::Name(name) = self.expr(ty).kind {
                        Some(name.symbol)
                    } else {
                        None
                    };
                    (name, self.is_widened(ty), self.sources.text(self.span(ty)))
                };
                if let Some((first, second)) = pairs
                    .map(|(first, second)| (first.ty, second.ty))
                    .find(|pair| spelled(pair.0) != spelled(pair.1))
                {
                    if [first, second]
                        .into_iter()
                        .any(|ty| matches!(self.term(ty), Ok(Term::Scope(_))))
                    {
                        return fail(unsupported(
                            "overloading a function for an enum and for another integer type",
                            name.span,
                        ));
                    }
                    if self.is_widened(first) && !self.is_widened(second) {
                        let known = &mut self.hlsl.functions[position as usize];
                        (known.declaration, known.definition, known.positions.1) =
                            (new.declaration, new.definition, self.file);
                        known.signature.clone_from(&new.signature);
                    }
                    return Ok(true);
                }
                let first = known.definition.unwrap_or(known.declaration);
                return fail(self.defined_twice(name, first.head.declarators[0].name.span));
            }
            let known = &mut self.hlsl.functions[position as usize];
            if defaults(new.declaration) > defaults(known.declaration) {
                known.declaration = new.declaration;
            }
            if new.definition.is_some() {
                (known.definition, known.positions.1) = (new.definition, self.file);
            }
            return Ok(true);
        }
        Ok(false)
    }

    /// Gives the prototype in an instance of a struct template the definition that stands outside it.
    pub(super) fn define_outside(&mut self, function: &'a Function, ty: Type) -> Outcome<()> {
        let (name, described) =
            (function.head.declarators[0].name, self.description(ty).ok_or(REPORTED)?);
        let (own, mut arguments) = (described.scope.ok_or(REPORTED)?, described.arguments.clone());
        let Some(Term::Functions(last)) = self.member_named(own, name.symbol) else {
            return Ok(());
        };
        let scope = self.template_scope(
            own,
            function.template.as_deref().unwrap_or(&[]),
            &mut arguments,
            name.span,
        )?;
        let (signature, mut next) = (Some(self.signature_in(scope, function)?), Some(last));
        while let Some(position) = next {
            let known = &mut self.hlsl.functions[position as usize];
            next = known.previous;
            if known.definition.is_none() && known.signature == signature {
                (known.definition, known.scope) = (Some(function), scope);
            }
        }
        Ok(())
    }

    fn signature_in(&mut self, scope: u32, function: &'a Function) -> Outcome<(Vec<Type>, Type)> {
        let outer = self.enter_scope(scope);
        let signature = self.hlsl_signature(function);
        self.return_to(outer);
        signature
    }

    fn hlsl_signature(&mut self, function: &'a Function) -> Outcome<(Vec<Type>, Type)> {
        self.check_attributes(&function.head.prefix)?;
        let (mut parameters, mut result) = (
            Vec::new(),
            self.declared_as(function.head.ty, &function.head.declarators[0].dimensions)?,
        );
        for parameter in &function.parameters {
            self.check_attributes(&parameter.prefix)?;
            let ty = self.declared_as(parameter.ty, &parameter.declarators[0].dimensions)?;
            parameters.push(match self.class_of(ty) {
                Some((Class::Constants, contents)) if self.innermost(ty) == ty => contents,
                Some(_) => ty,
                None => self.builder.data_type(ty, "a parameter", self.span(parameter.ty))?,
            });
        }
        if result != Type::VOID {
            result =
                self.stored_type(result, "the result of a function", self.span(function.head.ty))?;
        }
        Ok((parameters, result))
    }

    /// The overload that a template is with these arguments, of which those not known are `Void`.
    pub(super) fn specialize_function(
        &mut self,
        position: u32,
        mut arguments: Vec<Term>,
        span: Span,
    ) -> Outcome<u32> {
        let Overload { declaration, definition, scope, positions, this, .. } =
            self.hlsl.functions[position as usize];
        self.spend(16, span)?;
        let written = definition.unwrap_or(declaration);
        let scope = self.template_scope(
            scope,
            written.template.as_deref().unwrap_or(&[]),
            &mut arguments,
            span,
        )?;
        let key = key_of(Keyed::Specialization, position, &arguments);
        let is_it = |it: &Overload| {
            it.template == Some(position) && same_arguments(&it.arguments, &arguments)
        };
        if let Some(known) =
            self.hlsl.index.find(key, |at| self.hlsl.functions.get(at as usize).is_some_and(is_it))
        {
            return Ok(known);
        }
        self.deeper(span)?;
        let signature = self.signature_in(scope, written);
        self.hlsl.template_depth -= 1;
        let (made, signature) = (self.hlsl.functions.len() as u32, Some(signature?));
        self.hlsl.functions.push(Overload {
            declaration,
            definition,
            scope,
            positions,
            previous: None,
            this,
            signature,
            arguments,
            template: Some(position),
            replaced: None,
            instances: Vec::new(),
        });
        self.hlsl.index.insert(key, made);
        Ok(made)
    }

    /// Gives an instance of a template the code that is written for just that one, if any overload from
    /// `last` back has it.
    pub(super) fn adopt_explicit(&mut self, made: u32, last: u32) {
        let mut next = Some(last);
        while let (Some(position), own @ Overload { template: Some(_), .. }) =
            (next, &self.hlsl.functions[made as usize])
        {
            let other = &self.hlsl.functions[position as usize];
            let code = (other.definition, other.scope, other.positions.1);
            next = other.previous;
            if !other.is_explicit() || other.signature != own.signature {
                continue;
            }
            // One for `half` is a last resort, or it would take over `float`.
            let is_widened = self.specializes_widened(other.declaration, own.declaration);
            if (!is_widened || own.definition.is_none())
                && other.replaced.or_else(|| self.find_replaced(position, made)) == Some(made)
            {
                let own = &mut self.hlsl.functions[made as usize];
                (own.definition, own.scope, own.positions.1) = code;
                if !is_widened {
                    return;
                }
            }
        }
    }

    /// Whether a template argument after its name is `half` or its like.
    fn names_widened(&self, function: &Function) -> bool {
        function.path.last().is_some_and(|name| self.has_widened(name))
    }

    /// Whether one that is written or deduced is.
    fn specializes_widened(&self, explicit: &Function, template: &Function) -> bool {
        let open = template.template.as_deref().unwrap_or(&[]);
        let mut pairs = explicit.parameters.iter().zip(&template.parameters);
        self.names_widened(explicit)
            || pairs
                .any(|(own, any)| self.is_widened(own.ty) && self.names_a_parameter(any.ty, open))
    }

    /// The instance that an explicit specialization is written for, given a `sibling` of it with the same
    /// signature. An argument that is neither written nor fixed by the signature has its default.
    fn find_replaced(&mut self, explicit: u32, sibling: u32) -> Option<u32> {
        let [own, sibling] = [explicit, sibling].map(|at| &self.hlsl.functions[at as usize]);
        let (template, written, span) =
            (sibling.template?, own.arguments.len(), own.declaration.head.declarators[0].name.span);
        let mut arguments = [&own.arguments, sibling.arguments.get(written..)?].concat();
        let mut instance_for = |arguments: &[Term]| {
            let made = self.specialize_function(template, arguments.to_vec(), span).ok()?;
            let [own, instance] = [explicit, made].map(|at| &self.hlsl.functions[at as usize]);
            (instance.signature == own.signature).then_some(made)
        };
        let mut found = instance_for(&arguments)?;
        for position in written..arguments.len() {
            let given = std::mem::replace(&mut arguments[position], Term::Void);
            match instance_for(&arguments) {
                Some(defaulted) => found = defaulted,
                None => arguments[position] = given,
            }
        }
        self.hlsl.functions[explicit as usize].replaced = Some(found);
        Some(found)
    }

    /// The IR's function for an overload and these objects. Its body comes later.
    pub(super) fn instance(&mut self, position: u32, bound: Bound, span: Span) -> Outcome<Callee> {
        let overload = &self.hlsl.functions[position as usize];
        let key = key(Keyed::Instance, position, &mut bound.iter().flatten().map(|it| it.0.into()));
        let is_it = |at: u32| overload.instances.get(at as usize).is_some_and(|it| it.0 == bound);
        if let Some(known) = self.hlsl.index.find(key, is_it) {
            return Ok(overload.instances[known as usize].1);
        }
        let indices = |object: u32| {
            Parameter::Value(match &self.hlsl.objects[object as usize] {
                Object::Alias(alias) => alias.indices(),
                _ => Type::U32,
            })
        };
        let (function, (types, result)) = (
            overload.definition.unwrap_or(overload.declaration),
            overload.signature.as_ref().ok_or(REPORTED)?,
        );
        let (this, objects) = bound.split_at(usize::from(overload.this.is_some()));
        let mut signature = FunctionType {
            parameters: match (this, overload.this) {
                ([None], Some(ty)) => vec![Parameter::Inout(ty)],
                (&[Some((object, true))], _) => vec![indices(object)],
                _ => Vec::new(),
            },
            result: *result,
        };
        for ((&ty, written), object) in types.iter().zip(&function.parameters).zip(objects) {
            signature.parameters.push(match object {
                &Some((object, true)) => indices(object),
                Some(_) => continue,
                // As in DXC, an `out` parameter that is not written leaves its variable as it was.
                None if written.prefix.has(word::OUT) => Parameter::Inout(ty),
                None => Parameter::Value(ty),
            });
        }
        let (count, name) = (overload.instances.len(), function.head.declarators[0].name);
        if count > 0 || self.hlsl.scopes[overload.scope as usize].sees_all {
            self.spend(256 + function.exprs.len(), span)?;
        }
        let mut types =
            signature.parameters.iter().map(|parameter| parameter.ty()).chain([signature.result]);
        let has_handles = types.any(|ty| self.holds_resources(ty));
        let callee = self.builder.declare_named(name.symbol, signature, name.span)?;
        self.builder.module.functions[callee.id.0 as usize].prefers_inlining = has_handles;
        self.hlsl.functions[position as usize].instances.push((bound, callee));
        self.hlsl.index.insert(key, count as u32);
        self.hlsl.pending.push(Pending(position, count, span));
        Ok(callee)
    }
}
