//! Choosing among overloads, and deducing the arguments of function templates.

use super::Term;
use super::ast::{Declaration, HlslExpr, Segment, TemplateParameter, word};
use super::call::Call;

use crate::error;
use crate::sema::ast::{ExprId, ExprKind};
use crate::sema::c::ast::CExpr;
use crate::sema::call::Ranking;
use crate::sema::scope::NONE;
use crate::sema::{Checker, Outcome, REPORTED};
use crate::types::{Number, Type};

impl Checker<'_> {
    /// The overload that is nearest to the arguments, and how near.
    pub(super) fn best_overload(&mut self, last: u32, call: &Call) -> Outcome<Option<(u32, u32)>> {
        let (mut next, mut ranking, mut failure) = (Some(last), Ranking::EMPTY, None);
        while let Some(mut position) = next {
            let overload = &self.hlsl.functions[position as usize];
            next = overload.previous;
            let (parameters, is_template) =
                (&overload.declaration.parameters, overload.is_template());
            let has_defaults = parameters.get(call.arguments.len()..).is_some_and(|rest| {
                rest.iter().all(|parameter| parameter.declarators[0].value.is_some())
            });
            let suits = is_template || call.template.is_empty() && !overload.is_explicit();
            if !has_defaults || !suits || !self.has_seen(overload.positions.0) {
                continue;
            }
            let mut looseness = 0;
            if is_template {
                let (arguments, is_stretched) = self.deduce(position, call);
                let rank =
                    1 + self.bare_parameters(position) + if is_stretched { 1 << 12 } else { 0 };
                // Of two that differ only in `half` and `float`, that for `float` serves.
                let widened = parameters.iter().filter(|it| self.is_widened(it.ty)).count();
                looseness = rank << 17 | self.bulk(&arguments) << 8 | widened.min(255) as u64;
                match self.specialize_function(position, arguments, call.name.span) {
                    Ok(made) => position = made,
                    Err(error) => {
                        failure = Some(error);
                        continue;
                    }
                }
            } else if overload.signature.is_none() {
                failure = Some(REPORTED);
            }
            if let Some(cost) = self.overload_cost(position, call) {
                ranking.offer(position, u64::from(cost) << 32 | looseness);
            }
        }
        let name = |at: u32| self.hlsl.functions[at as usize].declaration.head.declarators[0].name;
        match (ranking.best, ranking.rival) {
            (NONE, _) => failure.map_or(Ok(None), Err),
            (best, NONE) => {
                self.adopt_explicit(best, last);
                Ok(Some(((ranking.least >> 32) as u32, best)))
            }
            (best, rival) => Err(self.ambiguous(call.name, [name(best), name(rival)])),
        }
    }

    /// How many parameters of a function template take any type. Of two that fit, that with fewer serves.
    fn bare_parameters(&self, position: u32) -> u64 {
        let function = self.hlsl.functions[position as usize].declaration;
        let is_bare = |written: &&Declaration| {
            written.declarators[0].dimensions.is_empty()
                && self.names_a_parameter(written.ty, function.template.as_deref().unwrap_or(&[]))
        };
        function.parameters.iter().filter(is_bare).count() as u64
    }

    pub(super) fn names_a_parameter(&self, id: ExprId, parameters: &[TemplateParameter]) -> bool {
        matches!(self.expr(id).kind, ExprKind::Name(name) if parameters.iter().any(|it| it.name.symbol == name.symbol))
    }

    /// The last overload of the call's name in each scope that counts: the nearest that has it, with
    /// those that it opens, and the namespace of each argument's struct.
    pub(super) fn overloads_in_view(&self, call: &Call) -> Vec<u32> {
        let (scopes, symbol) = (&self.hlsl.scopes, call.name.symbol);
        let outwards = |first| {
            std::iter::successors(Some(first), |&scope: &u32| scopes[scope as usize].parent)
        };
        let mut found: Vec<u32> = outwards(self.hlsl.scope)
            .find(|&scope| self.member_named(scope, symbol).is_some())
            .into_iter()
            .collect();
        if let [nearest] = found[..]
            && scopes[nearest as usize].ty.is_none()
        {
            found.extend(&scopes[nearest as usize].opened);
            // What `using namespace` brings into a function stands beside what is outside that.
            if self.definition(nearest, symbol).is_none() {
                found.extend(
                    outwards(nearest)
                        .skip(1)
                        .find(|&scope| self.member_named(scope, symbol).is_some()),
                );
            }
        }
        if found.first().is_none_or(|&nearest| scopes[nearest as usize].ty.is_none()) {
            let records = call
                .arguments
                .iter()
                .filter_map(|given| self.description(self.type_of(given.term))?.scope);
            found.extend(records.filter_map(|own| {
                outwards(own).find(|&scope| {
                    scopes[scope as usize].ty.is_none() && !scopes[scope as usize].sees_all
                })
            }));
        }
        let functions = |scope| {
            if let Some(Term::Functions(last)) = self.member_named(scope, symbol) {
                Some(last)
            } else {
                None
            }
        };
        found.into_iter().filter_map(functions).collect()
    }

    fn overload_cost(&self, position: u32, call: &Call) -> Option<u32> {
        let (overload, mut cost) = (&self.hlsl.functions[position as usize], 0);
        for ((given, &ty), written) in call
            .arguments
            .iter()
            .zip(&overload.signature.as_ref()?.0)
            .zip(&overload.declaration.parameters)
        {
            let from = self.type_of(given.term);
            let is_any_array = self.class_of(ty).is_some()
                && from != self.innermost(from)
                && ty != self.innermost(ty)
                && self.innermost(from) == self.innermost(ty);
            cost += if is_any_array {
                0
            } else if written.prefix.has(word::OUT) {
                self.base_distance(from, ty).or(self.distance(ty, from))?
            } else {
                self.distance_of(given.term, ty)?
            };
        }
        Some(cost)
    }

    /// The arguments of a function template: those written, and those that the call's arguments show.
    /// Also what `match_pattern` says of any.
    fn deduce(&mut self, position: u32, call: &Call) -> (Vec<Term>, bool) {
        let function = self.hlsl.functions[position as usize].declaration;
        let (parameters, mut arguments) =
            (function.template.as_deref().unwrap_or(&[]), call.template.to_vec());
        arguments.resize(parameters.len().max(arguments.len()), Term::Void);
        let mut is_stretched = false;
        // A literal decides only what nothing else does, and the widest comes first.
        for turn in [Type::VOID, Type::F32, Type::U64, Type::I64, Type::U32, Type::I32] {
            for (written, given) in function.parameters.iter().zip(call.arguments) {
                let mut ty = self.type_of(given.term);
                if turn != if given.term.is_literal() { ty } else { Type::VOID } {
                    continue;
                }
                for dimension in &written.declarators[0].dimensions {
                    let types = &self.builder.module.types;
                    if let (Some(length), Some(count)) = (dimension.length, types.part_count(ty)) {
                        self.match_pattern(
                            length,
                            Term::Literal(Number::Int(count.into())),
                            parameters,
                            &mut arguments,
                        );
                    }
                    ty = types.as_array(ty).map_or(ty, |array| array.element);
                }
                is_stretched |=
                    self.match_pattern(written.ty, Term::Type(ty), parameters, &mut arguments);
            }
        }
        (arguments, is_stretched)
    }

    /// What a type has in its angle or square brackets.
    fn inner_arguments(&self, ty: Type) -> Vec<Term> {
        let (types, element) = (&self.builder.module.types, Term::Type(ty.component()));
        match (types.as_array(ty), self.description(ty)) {
            (Some(array), _) => vec![
                Term::Type(array.element),
                types.part_count(ty).map_or(Term::Void, Term::number),
            ],
            (_, Some(described)) => described.arguments.clone(),
            _ if ty.is_matrix() => {
                vec![element, Term::number(ty.columns()), Term::number(ty.rows())]
            }
            _ if ty.is_vector() => vec![element, Term::number(ty.rows())],
            _ => Vec::new(),
        }
    }

    /// How many types and numbers these are made of, up to a bound. Of two patterns that fit, the more
    /// special leaves less to its parameters.
    pub(super) fn bulk(&self, arguments: &[Term]) -> u64 {
        let (mut pending, mut count) = (arguments.to_vec(), 0);
        while count < 256
            && let Some(next) = pending.pop()
        {
            count += 1;
            if let Term::Type(ty) = next {
                pending.append(&mut self.inner_arguments(ty));
            }
        }
        count
    }

    /// Fills in the `arguments` that `pattern` names. Says whether that takes a scalar for a vector of one,
    /// which is a last resort: the two are one type here, but not in HLSL.
    pub(super) fn match_pattern(
        &self,
        pattern: ExprId,
        actual: Term,
        parameters: &[TemplateParameter],
        arguments: &mut [Term],
    ) -> bool {
        let (patterns, ty) = match (&self.expr(pattern).kind, actual) {
            (ExprKind::Name(name), _) => {
                if let Some(at) =
                    parameters.iter().position(|parameter| parameter.name.symbol == name.symbol)
                    && let Term::Void = arguments[at]
                {
                    arguments[at] = actual;
                }
                return false;
            }
            (&ExprKind::Index(element, count), Term::Type(ty)) => (&[element, count][..], ty),
            (ExprKind::C(CExpr::Hlsl(HlslExpr::Path(segments, _))), Term::Type(ty))
                if let Some(Segment { arguments: Some(patterns), .. }) = segments.last() =>
            {
                (&patterns[..], ty)
            }
            _ => return false,
        };
        let mut is_stretched = ty.is_scalar();
        let inner =
            if is_stretched { vec![actual, Term::number(1)] } else { self.inner_arguments(ty) };
        for (&pattern, actual) in patterns.iter().zip(inner) {
            is_stretched |= self.match_pattern(pattern, actual, parameters, arguments);
        }
        is_stretched
    }

    pub(super) fn no_such_overload(&self, last: u32, call: &Call) -> crate::sema::Failed {
        let mut error = self.no_such_form(call);
        let overloads =
            std::iter::successors(Some(last), |&at| self.hlsl.functions[at as usize].previous);
        for position in overloads.take(4) {
            error = error.related(
                self.hlsl.functions[position as usize].declaration.head.declarators[0].name.span,
                "one is declared here",
            );
        }
        error.into()
    }

    pub(super) fn no_such_form(&self, call: &Call) -> Box<crate::Diagnostic> {
        let types: Vec<String> = call
            .arguments
            .iter()
            .take(16)
            .map(|given| self.builder.module.type_name(self.type_of(given.term)))
            .collect();
        error!(
            NoMatchingCall,
            call.span,
            "no form of `{}` takes `({})`",
            self.text(call.name.symbol),
            types.join(", ")
        )
    }
}
