//! Built-in functions, variables and constants, as the source names them.

use super::ast::{self, ExprId, ExprKind, Item, Keyword, Name};
use super::call::Arguments;
use super::literal::Literal;
use super::{Checker, Operand, Outcome, fail};
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::base::stage::Stages;
use crate::builtin::{self, Builtin, Core, Lowering, MOST_ARGUMENTS, Resolved, Variable};
use crate::error;
use crate::ir::builder::mismatch;
use crate::ir::{Argument, Declaration, Flags, Lvalue, Value};
use crate::types::{Length, Number, Space, Type};

impl Checker<'_> {
    /// A name that the program does not declare, used as a value.
    pub(super) fn builtin_name(&mut self, name: Name) -> Outcome<Operand> {
        if let Some(variable) = self.variable_named(self.text(name.symbol)) {
            let place = self.builtin_variable(variable, name, name.span);
            in_c_family!(self => self.centred(place, name));
            return Ok(Operand::Place(place));
        }
        in_c_family!(self => self.c_builtin_name(name));
        let text = self.text(name.symbol);
        if let Some((scalar, value)) = builtin::constant(text) {
            return Ok(Operand::Value(self.builder.filled(Type::of(scalar), Number::Int(value))));
        }
        if text != "gl_work_group_size" {
            return Err(self.unknown_value(name));
        }
        if self.stage.is_some() || self.builder.constants_only {
            return self.workgroup_size(name.span).map(Operand::Value);
        }
        self.workgroup_size_in_function(name)
    }

    pub(super) fn variable_named(&self, name: &str) -> Option<Variable> {
        in_c_family!(self => Variable::find_glsl(name));
        Variable::find(name)
    }

    /// As the source's language spells it.
    pub(super) fn variable_name(&self, variable: Variable) -> String {
        in_c_family!(self => variable.glsl_name());
        variable.name().to_owned()
    }

    /// The variables that stand for the members of `gl_in` or its like, with those members' names.
    pub(super) fn members_of(&self, block: &str) -> Vec<(Variable, String)> {
        let mut members = Vec::new();
        for variable in Variable::all().filter(|variable| variable.is_per_vertex()) {
            if let Some((own, member)) = self.variable_name(variable).split_once('.')
                && own == block
            {
                members.push((variable, member.to_owned()));
            }
        }
        members
    }

    fn workgroup_size_in_function(&mut self, name: Name) -> Outcome<Operand> {
        // Only stages with a workgroup have this one, so the others cannot call the function.
        let witness =
            self.builder.builtin_variable("gl_num_work_groups", Space::Input, 0, name.span)?;
        self.builder.load(witness, name.span)?;
        let variable = match self.workgroup_size_variable {
            Some(variable) => variable,
            None => self.builder.global(
                "workgroup_size",
                Declaration::new(Space::Private, witness.ty),
                name.span,
            )?,
        };
        self.workgroup_size_variable = Some(variable);
        Ok(Operand::Value(self.builder.load(variable, name.span)?))
    }

    /// The stage that the code being checked is for, if it is for just one.
    fn current_stage(&self) -> Option<crate::Stage> {
        in_c_family!(self => Some(self.unit_stage()));
        self.stage.as_ref().map(|stage| stage.block.stage)
    }

    /// `member` is the variable's name without any block, and `root` where the expression starts.
    fn builtin_variable(&mut self, variable: Variable, member: Name, root: Span) -> Lvalue {
        let (inputs, outputs) = (variable.input_stages(), variable.output_stages());
        // Some are outputs of one stage and inputs of another. A function shows which by its use.
        let is_output = match self.current_stage() {
            Some(stage) if outputs.contains(stage) || inputs.contains(stage) => {
                outputs.contains(stage)
            }
            _ => {
                inputs == Stages::NONE || outputs != Stages::NONE && self.body.target == Some(root)
            }
        };
        let declared = self.declared_lengths.iter().rfind(|declared| declared.0 == member.symbol);
        let space = if is_output { Space::Output } else { Space::Input };
        self.builder.builtin_global(
            variable,
            space,
            declared.map_or(0, |declared| declared.1),
            member.span,
        )
    }

    /// `gl_in[i].gl_position` and its like, which index an array for each member.
    pub(super) fn builtin_block_member(
        &mut self,
        base: ExprId,
        member: Name,
        span: Span,
    ) -> Option<Outcome<Operand>> {
        let ExprKind::Index(array, index) = self.expr(base).kind else { return None };
        let block = self.builtin_block(array)?;
        let Some(variable) = self.variable_named(&format!(
            "{}.{}",
            self.text(block.symbol),
            self.text(member.symbol)
        )) else {
            let (block, text) = (self.text(block.symbol), self.text(member.symbol));
            let members = self.members_of(block).mapped(|member| member.1.clone());
            let error = error!(UnknownField, member.span, "`{block}` has no member `{text}`");
            return Some(fail(error.note(&format!("its members are `{}`", members.join("`, `")))));
        };
        let array = self.builtin_variable(variable, member, block.span);
        Some(self.index(Ok(Operand::Place(array)), index, span))
    }

    /// An array as long as `gl_in` or its like, if that is what `expr` names.
    pub(super) fn builtin_block_array(&mut self, expr: ExprId) -> Option<Outcome<Operand>> {
        let block = self.builtin_block(expr)?;
        let variable = self.members_of(self.text(block.symbol)).first()?.0;
        Some(Ok(Operand::Place(self.builtin_variable(variable, block, block.span))))
    }

    fn builtin_block(&self, expr: ExprId) -> Option<Name> {
        let ExprKind::Name(name) = self.expr(expr).kind else { return None };
        let is_block =
            self.find(name.symbol).is_none() && !self.members_of(self.text(name.symbol)).is_empty();
        is_block.then_some(name)
    }

    pub(super) fn redeclares_builtin(&self, name: Name, declaration: &ast::Declaration) -> bool {
        matches!(declaration.keyword, Keyword::In | Keyword::Out)
            && Variable::find(self.text(name.symbol)).is_some()
    }

    /// `out gl_position location(0) : vec4`, as FunGT writes it: the location is ignored. Such a
    /// declaration can also add `invariant`, or give the clip distances their length.
    pub(super) fn builtin_declaration(
        &mut self,
        item: &Item,
        written: &ast::Declaration,
    ) -> Outcome<()> {
        let (name, mut declaration) = (item.name, Declaration::new(Space::Output, Type::VOID));
        let Some(variable) = Variable::find(self.text(name.symbol)) else { return Ok(()) };
        self.modifiers(written, &mut declaration)?;
        let is_output = written.keyword == Keyword::Out;
        if (if is_output { variable.output_stages() } else { variable.input_stages() })
            == Stages::NONE
        {
            let (is, keyword) = if is_output { ("an input", "in") } else { ("an output", "out") };
            return fail(
                error!(InvalidModifier, written.keyword_span, "`{}` is {is}", variable.name())
                    .suggest("declare it so, or not at all", written.keyword_span, keyword),
            );
        }
        let own = variable.ty(&mut self.builder.module.types);
        if let Some(ty) = &written.ty {
            let given = self.resolve_type(ty)?;
            let types = &self.builder.module.types;
            match (types.as_array(own), types.as_array(given), types.part_count(given)) {
                (Some(own), Some(given), Some(length))
                    if own.length == Length::Runtime && own.element == given.element =>
                {
                    self.declared_lengths.push((name.symbol, length));
                }
                _ if own == given => {}
                _ => {
                    return fail(mismatch(
                        &self.builder.quote(own),
                        &self.builder.quote(given),
                        ty.span,
                    ));
                }
            }
        }
        if is_output
            && declaration.qualifiers.flags.has(Flags::INVARIANT)
            && let Value::Global(id) =
                self.builder.builtin_global(variable, Space::Output, 0, name.span).root
        {
            let flags = &mut self.builder.module.globals[id.0 as usize].qualifiers.flags;
            *flags = flags.with(Flags::INVARIANT);
        }
        Ok(())
    }

    fn argument_kinds(&self, operands: &[Operand]) -> Vec<builtin::Argument> {
        let mut kinds = Vec::with_capacity(operands.len());
        while kinds.len() < operands.len() {
            kinds.push(match operands[kinds.len()] {
                Operand::Literal(literal) if self.is_float(literal) => builtin::Argument::Float,
                Operand::Literal(_) => builtin::Argument::Int,
                Operand::Value(value) => builtin::Argument::Typed(value.ty),
                Operand::Place(place) => builtin::Argument::Typed(place.ty),
            });
        }
        kinds
    }

    pub(super) fn resolve(&self, builtin: Builtin, operands: &[Operand]) -> Option<Resolved> {
        builtin::resolve(&self.builder.module.types, builtin, &self.argument_kinds(operands))
    }

    pub(super) fn can_call(&self, builtin: Builtin, operands: &[Operand]) -> bool {
        in_c_family!(self => self.converted_form(builtin, operands).is_some());
        self.resolve(builtin, operands).is_some()
    }

    pub(super) fn call_builtin(
        &mut self,
        builtin: Builtin,
        arguments: &Arguments,
        span: Span,
    ) -> Outcome<Option<Operand>> {
        in_c_family!(self => self.c_call_builtin(builtin, arguments, span));
        let (operands, count) = (arguments.operands.as_slice(), arguments.operands.len());
        let (mut spans, mut passed, mut literals) =
            (Vec::with_capacity(count), Vec::with_capacity(count), 0);
        while spans.len() < count {
            if let Operand::Literal(_) = operands[spans.len()] {
                literals += 1;
            }
            spans.push(self.span(arguments.written[spans.len()].value));
        }
        let resolved = if literals == 0 { None } else { self.resolve(builtin, operands) };
        match (&resolved, operands) {
            (None, _) if literals > 0 || count > MOST_ARGUMENTS => {
                let module = &self.builder.module;
                return fail(builtin::no_match(
                    &module.types,
                    &module.names,
                    builtin,
                    &self.argument_kinds(operands),
                    &spans,
                    span,
                ));
            }
            (Some(resolved), &[Operand::Value(condition), first, second])
                if literals == 2
                    && condition.ty == Type::BOOL
                    && matches!(resolved.form.lowering(), Lowering::Core(Core::Select)) =>
            {
                return self.choose(condition, first, second, span).map(Some);
            }
            (Some(resolved), _)
                if literals == count
                    && let Some(literal) = self.fold_literals(resolved, operands, span) =>
            {
                return Ok(Some(Operand::Literal(literal)));
            }
            _ => {}
        }
        while passed.len() < count {
            let position = passed.len();
            passed.push(match (operands[position], &resolved) {
                (Operand::Place(place), _) => Argument::Place(place),
                (Operand::Literal(literal), Some(resolved)) => Argument::Value(self.materialize(
                    literal,
                    resolved.parameter(position),
                    spans[position],
                )?),
                (other, _) => Argument::Value(self.value_of(other, spans[position])?),
            });
        }
        Ok(self.builder.call_builtin(builtin, &passed, &spans, span)?.map(Operand::Value))
    }

    /// A function from scalars to their own type, called on literals alone, gives a literal. Floats
    /// are computed as `f64` if the function has that form, and integers as `i64` unless their width
    /// shows in the result.
    fn fold_literals(
        &mut self,
        resolved: &Resolved,
        operands: &[Operand],
        span: Span,
    ) -> Option<Literal> {
        let ty = resolved.result;
        if !matches!(ty, Type::F32 | Type::I32)
            || (0..operands.len()).any(|position| resolved.parameter(position) != ty)
        {
            return None;
        }
        let before = std::mem::replace(&mut self.builder.constants_only, true);
        let mut fold_as = |ty: Type| {
            let mut passed = Vec::new();
            for &operand in operands {
                passed.push(Argument::Value(self.coerce(operand, ty, span).ok()?));
            }
            let result =
                self.builder.call_builtin(resolved.form.builtin, &passed, &[], span).ok()??;
            Literal::from_number(self.builder.number(result)?)
        };
        let wide = match resolved.form.builtin.name() {
            _ if ty == Type::F32 => Type::F64,
            "abs" | "sign" | "min" | "max" | "clamp" => Type::I64,
            _ => ty,
        };
        let mut literal = fold_as(wide).or_else(|| fold_as(ty));
        for &operand in operands {
            if let (Some(Literal::Int(_, division @ Span::NONE)), Operand::Literal(operand)) =
                (&mut literal, operand)
            {
                *division = self.division(operand);
            }
        }
        self.builder.constants_only = before;
        literal
    }
}
