//! Writes a tree as source, with its structure made explicit by parentheses and semicolons.

use crate::base::intern::Interner;
use crate::sema::ast::*;

const OPERATORS: [&str; 18] = [
    "+", "-", "*", "/", "%", "&", "|", "^", "<<", ">>", "==", "!=", "<", "<=", ">", ">=", "&&",
    "||",
];

pub struct Printer<'a> {
    pub program: &'a Program,
    pub names: &'a Interner,
}

fn join<T>(list: &[T], separator: &str, show: impl Fn(&T) -> String) -> String {
    list.iter().map(show).collect::<Vec<_>>().join(separator)
}

fn after<T>(prefix: &str, part: &Option<T>, show: impl Fn(&T) -> String) -> String {
    part.as_ref().map_or(String::new(), |part| prefix.to_owned() + &show(part))
}

impl Printer<'_> {
    pub fn program(&self) -> String {
        let mut parts = Vec::new();
        for file in &self.program.files {
            parts.extend(file.items.iter().map(|item| self.item(item)));
            for block in &file.stages {
                let name = after(" ", &block.name, |name| self.name(name));
                let items = join(&block.items, "", |item| format!("<{}> ", self.item(item)));
                let (modes, body) = (self.modifiers(&block.modes), self.block(&block.body));
                parts.push(format!("{}{name}{modes} {items}{body}", block.stage.name()));
            }
        }
        for define in &self.program.defines {
            parts.push(format!(
                "define {} {}",
                self.names.text(define.name),
                self.expr(&define.value)
            ));
        }
        parts.join("; ")
    }

    fn name(&self, name: &Name) -> String {
        self.names.text(name.symbol).to_owned()
    }

    fn modifiers(&self, modifiers: &[Modifier]) -> String {
        join(modifiers, "", |modifier| {
            let arguments = join(&modifier.arguments, ", ", |argument| self.expr(argument));
            format!(" {}({arguments})", self.name(&modifier.name))
        })
    }

    fn item(&self, item: &Item) -> String {
        let name = self.name(&item.name);
        match &item.kind {
            ItemKind::Struct(fields) => {
                let fields = join(fields, ", ", |field| {
                    let modifiers = self.modifiers(&field.modifiers);
                    format!("{}{modifiers}: {}", self.name(&field.name), self.ty(&field.ty))
                });
                format!("struct {name} {{{fields}}}")
            }
            ItemKind::Function(function) => {
                let parameters = join(&function.parameters, ", ", |parameter| {
                    let inout = if parameter.inout { "&" } else { "" };
                    format!("{inout}{}: {}", self.name(&parameter.name), self.ty(&parameter.ty))
                });
                let result = after(" -> ", &function.result, |ty| self.ty(ty));
                format!("fn {name}({parameters}){result} {}", self.block(&function.body))
            }
            ItemKind::Declaration(declaration) => format!(
                "{} {name}{}{}{}{}",
                declaration.keyword as u8,
                after("[", &declaration.descriptors, |(count, _)| {
                    after("", count, |count| self.expr(count)) + "]"
                }),
                self.modifiers(&declaration.modifiers),
                after(": ", &declaration.ty, |ty| self.ty(ty)),
                after(" = ", &declaration.value, |value| self.expr(value)),
            ),
        }
    }

    fn ty(&self, ty: &TypeExpr) -> String {
        match &ty.kind {
            TypeExprKind::Named(name) => self.names.text(*name).to_owned(),
            TypeExprKind::Array(element, length) => {
                format!("[{}{}]", self.ty(element), after("; ", length, |length| self.expr(length)))
            }
            TypeExprKind::Pointer(target, modifiers) => {
                let modifiers = join(modifiers, "", |name| format!(", {}", self.name(name)));
                format!("Ptr<{}{modifiers}>", self.ty(target))
            }
        }
    }

    fn block(&self, block: &Block) -> String {
        format!("{{{}}}", join(&block.statements, "; ", |statement| self.statement(statement)))
    }

    fn statement(&self, statement: &Statement) -> String {
        let expr = |id: &ExprId| self.expr(id);
        match &statement.kind {
            StatementKind::Let { name, ty, value } => {
                let ty = after(": ", ty, |ty| self.ty(ty));
                format!("let {}{ty}{}", self.name(name), after(" = ", value, expr))
            }
            StatementKind::Const(item) => self.item(item),
            StatementKind::Assign { target, operator, value } => {
                let operator = operator.map_or("", |operator| OPERATORS[operator as usize]);
                format!("{} {operator}= {}", expr(target), expr(value))
            }
            StatementKind::Call(call) => expr(call),
            StatementKind::If { arms, otherwise } => {
                join(arms, " else ", |(test, body)| {
                    format!("if {} {}", expr(test), self.block(body))
                }) + &after(" else ", otherwise, |body| self.block(body))
            }
            StatementKind::While { condition, modifiers, body } => {
                let condition = after(" ", condition, expr);
                format!("while{condition}{} {}", self.modifiers(modifiers), self.block(body))
            }
            StatementKind::For(each) => format!(
                "for {} in {}..{}{}{} {}",
                self.name(&each.variable),
                expr(&each.start),
                if each.inclusive { "=" } else { "" },
                expr(&each.end),
                self.modifiers(&each.modifiers),
                self.block(&each.body)
            ),
            StatementKind::Match { selector, arms } => {
                let arms = join(arms, " ", |arm| {
                    format!("{} => {}", join(&arm.patterns, "|", expr), self.block(&arm.body))
                });
                format!("match {} {{{arms}}}", expr(selector))
            }
            StatementKind::Block(block) => self.block(block),
            #[cfg(feature = "c-family")]
            StatementKind::C(_) => unreachable!("not part of .fgt"),
            StatementKind::Break => "break".into(),
            StatementKind::Continue => "continue".into(),
            StatementKind::Return(value) => "return".to_owned() + &after(" ", value, expr),
            StatementKind::Discard => "discard".into(),
        }
    }

    fn expr(&self, id: &ExprId) -> String {
        let expr = |id: &ExprId| self.expr(id);
        let arguments = |list: &[Argument]| {
            join(list, ", ", |argument| {
                after("", &argument.label, |label| self.name(label) + ": ") + &expr(&argument.value)
            })
        };
        let suffix = |suffix| after("", suffix, |scalar| format!("{scalar:?}"));
        match &self.program.exprs[id.0 as usize].kind {
            #[cfg(feature = "c-family")]
            ExprKind::C(_) => unreachable!("not part of .fgt"),
            ExprKind::Bool(value) => value.to_string(),
            ExprKind::Int(value, scalar) => format!("{value}{}", suffix(scalar)),
            ExprKind::Float(value, scalar) => format!("{value:?}{}", suffix(scalar)),
            ExprKind::String(text) => format!("{:?}", self.names.text(*text)),
            ExprKind::Name(name) => self.name(name),
            ExprKind::Negate(operand) => format!("(-{})", expr(operand)),
            ExprKind::Not(operand) => format!("(!{})", expr(operand)),
            ExprKind::Binary(operator, left, right) => {
                format!("({} {} {})", expr(left), OPERATORS[*operator as usize], expr(right))
            }
            ExprKind::Field(base, name) => format!("{}.{}", expr(base), self.name(name)),
            ExprKind::Index(base, index) => format!("{}[{}]", expr(base), expr(index)),
            ExprKind::Call(name, list) => format!("{}({})", self.name(name), arguments(list)),
            ExprKind::Apply(head, list) => format!("{}({})", expr(head), arguments(list)),
            ExprKind::Method(base, name, list) => {
                format!("{}.{}({})", expr(base), self.name(name), arguments(list))
            }
            ExprKind::Construct(ty, list) => format!("{}({})", self.ty(ty), arguments(list)),
            ExprKind::Array(elements) => format!("[{}]", join(elements, ", ", expr)),
            ExprKind::Repeat(value, count) => format!("[{}; {}]", expr(value), expr(count)),
            ExprKind::If(arms, otherwise) => {
                let arms =
                    join(arms, "", |(test, value)| format!("{} ? {} : ", expr(test), expr(value)));
                format!("({arms}{})", expr(otherwise))
            }
        }
    }
}
