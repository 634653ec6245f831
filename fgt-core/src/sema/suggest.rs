//! The words of the errors that look for what the user meant.

use super::ast::{Argument, ExprId, Name, Operator};
use super::call::Arguments;
use super::foreign::{advice_on_name, respelled};
use super::scope::{Meaning, NONE, Origin, Predefined};
use super::{Checker, Failed, Operand};
use crate::base::diagnostic::Diagnostic;
use crate::base::mapped::Mapped;
use crate::base::source::Span;
use crate::base::spelling::nearest;
use crate::builtin::{self, Builtin, Variable};
use crate::error;
use crate::types::{Type, TypeKind};

/// How many of the innermost names a misspelling is compared with.
const MOST_CANDIDATES: usize = 2000;

/// The first five are `.fgt`'s alone, and the last four GLSL's.
const COMMON_TYPES: [&str; 26] = [
    "i32",
    "u32",
    "f32",
    "accelerationStructure",
    "rayQuery",
    "bool",
    "vec2",
    "vec3",
    "vec4",
    "ivec2",
    "uvec3",
    "mat3",
    "mat4",
    "sampler",
    "sampler2D",
    "sampler3D",
    "samplerCube",
    "sampler2DArray",
    "sampler2DShadow",
    "texture2D",
    "image2D",
    "subpassInput",
    "int",
    "uint",
    "float",
    "void",
];

impl Checker<'_> {
    pub(super) fn describe(&self, operand: &Operand) -> String {
        match operand {
            Operand::Literal(literal) => self.describe_literal(*literal).to_owned(),
            _ => self.builder.quote(operand.ty().unwrap_or(Type::VOID)),
        }
    }

    /// The names in scope whose origin `is_wanted`, innermost first.
    fn names_in_scope(&self, is_wanted: fn(Origin) -> bool) -> Vec<&str> {
        let mut visible = Vec::new();
        for binding in self.bindings.iter().rev().take(MOST_CANDIDATES) {
            if is_wanted(binding.origin) && self.find(binding.name.symbol).is_some() {
                visible.push(self.text(binding.name.symbol));
            }
        }
        visible
    }

    /// The error for a name that means nothing here. `predefined` are the language's own candidates.
    fn unknown(
        &self,
        name: Name,
        noun: &str,
        is_wanted: fn(Origin) -> bool,
        predefined: &[&str],
    ) -> Box<Diagnostic> {
        let text = self.text(name.symbol);
        let error = error!(UnknownName, name.span, "cannot find {noun} `{text}`")
            .label("not found in this scope");
        if self.report.is_full() {
            return error;
        }
        let elsewhere = self.symbols[name.symbol.0 as usize].binding;
        if elsewhere != NONE {
            return error.related(
                self.bindings[elsewhere as usize].name.span,
                if self.is_c() {
                    "declared here, which is too late"
                } else {
                    "declared here, in a file that this one does not import"
                },
            );
        }

        let bare = ["EXT", "KHR", "ARB", "NV"]
            .iter()
            .find_map(|vendor| text.strip_suffix(vendor))
            .unwrap_or(text);
        let style = crate::base::spelling::without_style;
        let foreign = predefined
            .iter()
            .find(|ours| style(ours) == style(bare))
            .map(|&ours| ours.to_owned())
            .or_else(|| respelled(text));
        if let (Some(ours), false) = (foreign, self.is_c()) {
            return error!(ForeignSpelling, name.span, "`{text}` is written `{ours}` in .fgt")
                .suggest("use that spelling", name.span, &ours);
        }
        if !self.is_c() && !advice_on_name(text).is_empty() {
            return error.help(advice_on_name(text));
        }
        let mut candidates = self.names_in_scope(is_wanted);
        candidates.extend_from_slice(predefined);
        match nearest(text, &mut candidates.iter().copied()) {
            Some(meant) => error.suggest("a similar name exists", name.span, meant),
            None => error,
        }
    }

    pub(super) fn unknown_value(&mut self, name: Name) -> Failed {
        let (predefined, text) = (self.predefined(name.symbol), self.text(name.symbol));
        if !matches!(predefined, Predefined::Nothing) && self.body.target != Some(name.span) {
            let noun = if let Predefined::Type(_) = predefined { "type" } else { "function" };
            return error!(
                WrongKindOfName,
                name.span, "`{text}` is a built-in {noun}, not a value"
            )
            .help(&format!("call it with arguments: `{text}(...)`"))
            .into();
        }
        if !self.members_of(text).is_empty() {
            return error!(
                WrongKindOfName,
                name.span, "`{text}` can only be used as `{text}[index].member`"
            )
            .into();
        }
        let mut spelled = Vec::new();
        if !self.report.is_full() {
            for variable in Variable::all() {
                spelled.push(self.variable_name(variable));
            }
        }
        let mut predefined = spelled.mapped(|name| name.split('.').next().unwrap_or(""));
        if !self.is_c() {
            predefined.push("gl_work_group_size");
            for constant in builtin::constant_names() {
                predefined.push(constant);
            }
        }
        let mut error = self.unknown(
            name,
            "the value",
            |origin| !matches!(origin, Origin::Struct | Origin::Function),
            &predefined,
        );
        match text {
            "gl_FragColor" | "gl_FragData" if self.is_c() => error
                .help("declare an output and assign that: `layout(location = 0) out vec4 color;`"),
            _ if self.is_c() => error,
            _ if error.help.is_some() || self.report.is_full() => error,
            _ if let Some(output) = self.earlier_output(name) => {
                error.suggestion = None;
                error
                    .related(output, "an earlier stage has an output of this name")
                    .help(&format!("to read it, write `in {text}` in this block"))
            }
            _ if let Some(owner) = self.global_with_field(name) => error.suggest(
                &format!("it is a field of `{owner}`"),
                name.span,
                &format!("{owner}.{text}"),
            ),
            _ if self.body.target == Some(name.span)
                && error.suggestion.is_none()
                && !text.starts_with("gl_") =>
            {
                error.help(&format!("create it first with `let {text} = ...`"))
            }
            _ => error,
        }
        .into()
    }

    /// A global in scope whose struct has a field of this name, as a block with no name has in GLSL.
    fn global_with_field(&self, field: Name) -> Option<&str> {
        let mut budget = MOST_CANDIDATES;
        for binding in &self.bindings[..self.bindings.len().min(MOST_CANDIDATES)] {
            if let (Origin::Global, Meaning::Operand(Operand::Place(place))) =
                (binding.origin, binding.meaning)
                && let Some(definition) = self.builder.module.types.as_struct(place.ty)
                && self.find(binding.name.symbol).is_some()
            {
                for member in &definition.members {
                    if member.name == Some(field.symbol) {
                        return Some(self.text(binding.name.symbol));
                    }
                    budget = budget.checked_sub(1)?;
                }
            }
        }
        None
    }

    fn common_types(&self) -> &'static [&'static str] {
        if self.is_c() { &COMMON_TYPES[5..] } else { &COMMON_TYPES[..COMMON_TYPES.len() - 4] }
    }

    pub(super) fn unknown_type(&self, name: Name) -> Failed {
        self.unknown(name, "the type", |origin| origin == Origin::Struct, self.common_types())
            .into()
    }

    pub(super) fn unknown_function(&self, name: Name) -> Failed {
        let text = self.text(name.symbol);
        if let Some(binding) = self.find(name.symbol).map(|at| &self.bindings[at as usize]) {
            return error!(
                WrongKindOfName,
                name.span,
                "`{text}` is {}, not a function",
                binding.origin.noun()
            )
            .related(binding.name.span, "declared here")
            .into();
        }
        let mut glsl = Vec::new();
        for builtin in Builtin::all().filter(|_| !self.report.is_full()) {
            glsl.push((builtin.name(), builtin.glsl_name()));
        }
        let mut predefined = self.common_types().to_vec();
        for (ours, theirs) in &glsl {
            if theirs == text && !self.is_c() {
                return error!(ForeignSpelling, name.span, "`{text}` is written `{ours}` in .fgt")
                    .suggest("use that spelling", name.span, ours)
                    .into();
            }
            predefined.push(if self.is_c() { theirs } else { ours });
        }
        self.unknown(
            name,
            "the function",
            |origin| matches!(origin, Origin::Struct | Origin::Function),
            &predefined,
        )
        .into()
    }

    pub(super) fn unknown_field(&self, ty: Type, name: Name) -> Failed {
        let (text, quoted) = (self.text(name.symbol), self.builder.quote(ty));
        let error = error!(UnknownField, name.span, "{quoted} has no field `{text}`");
        match self.builder.module.types.kind(ty) {
            TypeKind::Struct(definition) if !self.report.is_full() => {
                let mut fields = Vec::new();
                for member in &definition.members[..definition.members.len().min(MOST_CANDIDATES)] {
                    if let Some(name) = member.name {
                        fields.push(self.text(name));
                    }
                }
                match nearest(text, &mut fields.iter().copied()) {
                    Some(meant) => error.suggest("a field with a similar name exists", name.span, meant),
                    None if fields.len() <= 8 => error.note(&format!("its fields are `{}`", fields.join("`, `"))),
                    None => error.related(definition.span, "declared here"),
                }
            }
            TypeKind::Array(_) if matches!(text, "len" | "length") => error.suggest("call the method", name.span, "len()"),
            TypeKind::Array(_) => error.help("index the array first"),
            _ if ty.is_matrix() => error.help("index a column first, as in `m[0].x`"),
            _ if ty.is_numeric() => {
                let [xyzw, rgba, stpq] = ["xyzw", "rgba", "stpq"].map(|set| &set[..ty.rows() as usize]);
                error.note(&format!("a swizzle of it is one to four letters, all from `{xyzw}`, `{rgba}` or `{stpq}`"))
            }
            _ => error,
        }
        .into()
    }

    pub(super) fn unknown_method(
        &mut self,
        operand: &Operand,
        receiver: ExprId,
        name: Name,
        arguments: &[Argument],
        span: Span,
    ) -> Failed {
        let is_function = self.find_item(name.symbol).is_some()
            || matches!(self.predefined(name.symbol), Predefined::Function(_));
        let text = self.text(name.symbol);
        let error =
            error!(UnknownField, name.span, "{} has no method `{text}`", self.describe(operand));
        if text == "length" && !operand.ty().is_some_and(Type::is_numeric) {
            return error.suggest("an array has `len`", name.span, "len").into();
        }
        if !is_function
            && arguments.is_empty()
            && operand.ty().is_some_and(Type::is_vector)
            && text.trim_matches(['x', 'y', 'z', 'w']).is_empty()
        {
            let call = Span { start: name.span.start, end: span.end };
            return error.suggest("a swizzle takes no parentheses", call, text).into();
        }
        let ours = if self.is_c() || is_function { None } else { respelled(text) };
        if !is_function && ours.is_none() || span.end - span.start > 200 {
            let error = error.note("the only method is `len`, on arrays");
            let advice = if self.is_c() { "" } else { advice_on_name(text) };
            return if advice.is_empty() { error } else { error.help(advice) }.into();
        }
        let text = ours.as_deref().unwrap_or(text);
        let mut written = arguments.mapped(|argument| self.sources.text(self.span(argument.value)));
        written.insert(0, self.sources.text(self.span(receiver)));
        error
            .suggest("call it as a function", span, &format!("{text}({})", written.join(", ")))
            .into()
    }

    pub(super) fn no_overload(
        &mut self,
        name: Name,
        last: u32,
        arguments: &Arguments,
        span: Span,
    ) -> Failed {
        let text = self.text(name.symbol).to_owned();
        let (only, given) = (&self.overloads[last as usize], arguments.operands.len());
        if let (NONE, Some(Ok(signature))) =
            (only.previous, only.callee.map(|callee| self.builder.function_type(callee)))
        {
            let (parameters, written, declared) =
                (signature.parameters.clone(), only.parameters.clone(), only.name.span);
            if parameters.len() != given {
                let noun = if parameters.len() == 1 { "argument" } else { "arguments" };
                return error!(
                    NoMatchingCall,
                    span,
                    "`{text}` takes {} {noun}, not {given}",
                    parameters.len()
                )
                .related(declared, "declared here")
                .into();
            }
            let errors = self.report.errors;
            for (position, parameter) in parameters.iter().enumerate() {
                let (operand, expr) =
                    (arguments.operands[position], arguments.written[position].value);
                if operand.ty() != Some(parameter.ty())
                    && let Err(failure) = self.coerce(operand, parameter.ty(), self.span(expr))
                {
                    let failure = self.because(
                        failure,
                        expr,
                        written[position].1,
                        "the parameter is declared here",
                    );
                    self.report(failure);
                }
            }
            if self.report.errors > errors {
                return super::REPORTED;
            }
        }
        let shown = &arguments.operands[..arguments.operands.len().min(16)];
        let found = shown.mapped(|operand| self.describe(operand));
        let mut error = error!(NoMatchingCall, span, "no function `{text}` takes these arguments")
            .label(&format!("found {}", found.join(", ")));
        for overload in self.overloads_from(last).take(8) {
            error = error.related(overload.name.span, "one is declared here");
        }
        error.into()
    }

    /// Adds the conversion that would turn a `found` at `span` into a `wanted`, if there is one.
    pub(super) fn suggest_conversion(
        &self,
        error: Box<Diagnostic>,
        found: Type,
        wanted: Type,
        span: Span,
    ) -> Box<Diagnostic> {
        let text = self.sources.text(span);
        if !found.is_numeric() || !wanted.is_numeric() || text.len() > 200 {
            return error;
        }
        let name = self.builder.module.type_name(wanted);
        if wanted == Type::BOOL {
            return match (found.is_bool(), found.is_scalar()) {
                (true, _) => {
                    error.suggest("reduce it with `all` or `any`", span, &format!("all({text})"))
                }
                (false, true) => error.help("compare it with zero: `!= 0`"),
                _ => error,
            };
        }
        if found.is_scalar() || (found.rows(), found.columns()) == (wanted.rows(), wanted.columns())
        {
            return error.suggest("convert it", span, &format!("{name}({text})"));
        }
        match (found, wanted) {
            (Type::VEC3, Type::VEC4) => {
                error.suggest("add the fourth component", span, &format!("vec4({text}, 1.0)"))
            }
            _ if found.is_vector()
                && wanted.is_scalar_or_vector()
                && found.rows() > wanted.rows() =>
            {
                error.help(&format!(
                    "pick components with a swizzle, such as `.{}`",
                    &"xyz"[..wanted.rows() as usize]
                ))
            }
            _ => error,
        }
    }

    /// Labels both operands of an operator that does not take them.
    pub(super) fn explain_operands(
        &self,
        mut error: Box<Diagnostic>,
        operator: Operator,
        operands: [(Operand, Span); 2],
    ) -> Failed {
        let [(left, left_span), (right, right_span)] = operands;
        let (first, second) = (self.describe(&left), self.describe(&right));
        error.message = format!("cannot apply `{}` to {first} and {second}", operator.symbol());
        error = error.related(left_span, &first).related(right_span, &second);
        let [left, right] = [left, right].map(|operand| operand.ty().unwrap_or(Type::F32));
        if operator == Operator::BitXor && left.is_float() {
            return error.help("`^` is exclusive or; for a power, write `pow(x, y)`").into();
        }
        if operator == Operator::Multiply && left.columns() == 4 && right == Type::VEC3 {
            return self.suggest_conversion(error, right, Type::VEC4, right_span).into();
        }
        if left.is_scalar_or_vector()
            && right.is_scalar_or_vector()
            && left.component() != right.component()
            && !operator.is_shift()
        {
            let (found, other, span) = if right.is_float() && !left.is_float() {
                (left, right, left_span)
            } else {
                (right, left, right_span)
            };
            // In `sum += x` the left cannot be converted.
            let between = Span { start: left_span.end, end: right_span.start };
            if span == left_span
                && !self.is_c()
                && between.start < between.end
                && self.sources.text(between).contains(&format!("{}=", operator.symbol()))
            {
                error = error.help(
                    "declare it as a float, as in `let sum = 0.0`, or convert the right side",
                );
            } else if !other.is_bool() {
                error = self
                    .suggest_conversion(error, found, other.with_rows(found.rows()), span)
                    .note(if self.is_c() {
                        "neither converts to the other by itself"
                    } else {
                        "values never convert by themselves"
                    });
            }
        }
        error.into()
    }

    /// Reports the variable of a binding that nothing has read.
    pub(super) fn report_unread(&mut self, position: u32) {
        let binding = &self.bindings[position as usize];
        let (name, text) = (binding.name, self.text(binding.name.symbol));
        if text.starts_with('_') || matches!(binding.meaning, Meaning::Poisoned) {
            return;
        }
        let mut diagnostic = error!(UnusedVariable, name.span, "`{text}` is never read")
            .suggest(
                "if that is meant, start its name with an underscore",
                name.span,
                &format!("_{text}"),
            )
            .warning();
        if binding.origin == Origin::Assignment && self.spelling_budget > 0 {
            let mut variables = self.names_in_scope(|origin| {
                matches!(origin, Origin::Global | Origin::Let | Origin::Assignment)
            });
            variables.extend_from_slice(&["gl_position", "gl_frag_depth", "gl_point_size"]);
            if let Some(meant) = nearest(text, &mut variables.iter().copied()) {
                diagnostic = error!(
                    MisspelledAssignment,
                    name.span, "this creates a variable `{text}` that is never read"
                )
                .suggest(&format!("did you mean to assign `{meant}`?"), name.span, meant)
                .note("write `let` to create a variable of this name on purpose");
            }
            self.spelling_budget -= 1;
        }
        // An expression with an error may have kept a read from being seen.
        if diagnostic.severity == crate::Severity::Error
            || self.report.errors == self.body.errors_before
        {
            self.report.add(diagnostic);
        }
    }
}
