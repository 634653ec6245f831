//! Reads files, items, stage blocks and types.

use super::builder::{Builder, Pair};
use super::generated::Rule;
use super::token::*;
use crate::base::intern::Symbol;
use crate::error;
use crate::sema::ast::*;

impl Builder<'_> {
    /// Reads a whole file, and adds the paths that it imports to `imports`.
    pub fn file(&mut self, file: &mut File, imports: &mut Vec<Name>) {
        let (mut count, mut next) = (0, 0);
        while next + 1 < self.pairs.len() {
            (count, next) = (count + 1, self.pairs[next].after as usize);
        }
        file.items.reserve(count);
        while self.next_pair + 1 < self.pairs.len() && !self.report.is_full() {
            let pair = self.enter();
            self.start_statement(true);
            self.in_function = self.peek() == FN;
            if pair.broken && !self.starts_foreign_members() {
                self.recover(pair);
                continue;
            }
            match self.peek() {
                IN..=STRUCT => file.items.push(self.item()),
                STAGE => file.stages.push(self.stage()),
                IMPORT => {
                    self.at += 1;
                    imports.push(self.name());
                }
                _ => {
                    self.statement_outside_blocks(pair);
                    self.skip(pair);
                }
            }
            debug_assert!(self.at == pair.end as usize);
        }
    }

    /// Reads the value of a define.
    pub fn define(&mut self) -> Option<ExprId> {
        self.at_file_level = false;
        if self.pairs.len() == 1 {
            return Some(self.expression());
        }
        let pair = self.enter();
        let error = match pair.rule {
            Rule::stray => self.expected(self.at, "an operator"),
            _ => self.explain(pair),
        };
        self.report.add(error);
        None
    }

    fn stage(&mut self) -> StageBlock {
        let (doc, first) = (self.doc(), self.exprs.len() as u32);
        let keyword = self.name();
        let stage = stage_keyword(self.names.text(keyword.symbol)).expect("the lexer saw a stage");
        let name = if self.peek() == STRING { Some(self.name()) } else { None };
        let modes = self.modifiers();
        let mut items = Vec::new();
        let body = self.block(Some(&mut items));
        let exprs = first..self.exprs.len() as u32;
        StageBlock { stage, keyword_span: keyword.span, name, doc, modes, items, body, exprs }
    }

    pub fn item(&mut self) -> Item {
        let (doc, first, letter) = (self.doc(), self.exprs.len() as u32, self.peek());
        let keyword = self.name();
        let name = self.name();
        let kind = match letter {
            FN => ItemKind::Function(self.function()),
            STRUCT => ItemKind::Struct(self.fields()),
            _ => ItemKind::Declaration(self.declaration(keyword)),
        };
        Item { name, doc, exprs: first..self.exprs.len() as u32, kind }
    }

    fn function(&mut self) -> Function {
        let mut parameters = Vec::new();
        self.at += 1;
        while !self.eat(b')') {
            let inout = self.eat(INOUT);
            let name = self.name();
            self.at += 1;
            parameters.push(Parameter { name, inout, ty: self.type_expr() });
            self.eat(b',');
        }
        parameters.shrink_to_fit();
        let result = if self.eat(ARROW) { Some(self.type_expr()) } else { None };
        Function { parameters, result, modifiers: self.modifiers(), body: self.block(None) }
    }

    fn fields(&mut self) -> Vec<Field> {
        let mut fields = Vec::new();
        self.at += 1;
        while !self.eat(b'}') {
            let (doc, name, modifiers) = (self.doc(), self.name(), self.modifiers());
            self.at += 1;
            fields.push(Field { name, doc, modifiers, ty: self.type_expr() });
            self.eat(b',');
        }
        fields.shrink_to_fit();
        fields
    }

    fn declaration(&mut self, word: Name) -> Declaration {
        let keyword = declaration_keyword(self.names.text(word.symbol).as_bytes())
            .expect("the lexer saw a declaration");
        let (first, mut descriptors) = (self.at, None);
        if self.eat(b'[') {
            let count = if self.peek() == b']' { None } else { Some(self.expression()) };
            self.at += 1;
            descriptors = Some((count, self.span_from(first)));
        }
        let modifiers = self.modifiers();
        let ty = if self.eat(b':') { Some(self.type_expr()) } else { None };
        let equals = self.at;
        let value = if self.eat(b'=') { Some(self.expression()) } else { None };
        if value.is_some() && !matches!(keyword, Keyword::Const | Keyword::Private) {
            let (span, keyword) = (self.span_from(equals), self.text(word.span));
            let error = error!(Syntax, span, "`{keyword}` declarations cannot have a value")
                .label("only `const` and `private` take one");
            self.complain(equals, error);
        }
        Declaration { keyword, keyword_span: word.span, descriptors, modifiers, ty, value }
    }

    pub fn modifiers(&mut self) -> Vec<Modifier> {
        let mut modifiers = Vec::new();
        while let Pair { rule: Rule::modifier, start, .. } = self.pairs[self.next_pair]
            && start as usize == self.at
        {
            self.next_pair += 1;
            let name = self.name();
            let mut arguments = Vec::new();
            if self.eat(b'(') {
                while !self.eat(b')') {
                    let Argument { label, value } = self.argument(&mut 0);
                    if let Some(label) = label {
                        let error =
                            error!(Syntax, label.span, "a modifier's values have no labels");
                        self.complain(self.at, error.label("remove this and its `:`"));
                    }
                    arguments.push(value);
                }
            }
            modifiers.push(Modifier { name, arguments, span: self.span_from(start as usize) });
        }
        modifiers
    }

    pub fn type_expr(&mut self) -> TypeExpr {
        let first = self.at;
        self.at += 1;
        let kind = match self.letters[first] {
            b'[' => {
                let element = Box::new(self.type_expr());
                let length = if self.eat(b';') { Some(self.expression()) } else { None };
                self.at += 1;
                TypeExprKind::Array(element, length)
            }
            POINTER => {
                let target = Box::new(self.type_expr());
                let mut modifiers = Vec::new();
                while self.eat(b',') && self.peek() != POINTER_END {
                    modifiers.push(self.name());
                }
                self.at += 1;
                TypeExprKind::Pointer(target, modifiers)
            }
            _ => TypeExprKind::Named(Symbol(self.tokens[first].value)),
        };
        TypeExpr { kind, span: self.span_from(first) }
    }
}
