//! The lengths of arrays declared with `[]`, which follow from how the whole unit indexes them.

use super::ast::{CExpr, CStatement, Declaration, External, Unit, Word};
use crate::error;
use crate::ir::eval;
use crate::sema::ast::{Expr, ExprId, ExprKind, Name, Statement, StatementKind};
use crate::sema::{Checker, Outcome, fail};
use crate::types::{Length, Number, Type};

/// How the arrays of one name are indexed.
#[derive(Clone, Copy, Default)]
pub struct Indexing {
    /// One more than the greatest constant index.
    pub length: u32,
    /// Whether any index is not known to be a constant.
    pub is_computed: bool,
}

impl Checker<'_> {
    /// `ty`, or if it is a run-time array, one long enough for how `name` is indexed.
    pub(super) fn implicitly_sized(&mut self, ty: Type, name: Name) -> Outcome<Type> {
        let Some(array) =
            self.builder.module.types.as_array(ty).filter(|array| array.length == Length::Runtime)
        else {
            return Ok(ty);
        };
        match self.indexing(name) {
            Indexing { is_computed: false, length } => {
                Ok(self.builder.array_type(array.element, length.max(1), name.span)?)
            }
            _ => fail(
                error!(InvalidType, name.span, "`{}` needs a length", self.text(name.symbol))
                    .note("only an array whose indices are all constants can go without one"),
            ),
        }
    }

    pub(super) fn indexing(&mut self, name: Name) -> Indexing {
        if let (Some(unit), true) = (self.c.unit, self.c.indexing.is_empty()) {
            self.c.indexing = survey(unit, self.exprs, self.symbols.len());
        }
        self.c.indexing.get(name.symbol.0 as usize).copied().unwrap_or_default()
    }
}

/// How `unit` indexes each of this many symbols.
fn survey(unit: &Unit, exprs: &[Expr], symbols: usize) -> Vec<Indexing> {
    let mut constants = Constants { exprs, values: vec![None; symbols] };
    for external in &unit.externals {
        match external {
            External::Declaration(declaration) => constants.declaration(declaration),
            External::Interface(block) => {
                block.members.iter().for_each(|it| constants.declaration(it))
            }
            External::Function(function) => {
                function.parameters.iter().for_each(|it| constants.declaration(it));
                function.body.iter().for_each(|body| constants.statements(&body.statements));
            }
            _ => {}
        }
    }
    let mut all = vec![Indexing::default(); symbols];
    for expr in &exprs[unit.exprs.start as usize..unit.exprs.end as usize] {
        if let ExprKind::Index(base, index) = expr.kind
            && let ExprKind::Name(array) | ExprKind::Field(_, array) = exprs[base.0 as usize].kind
        {
            let indexing = &mut all[array.symbol.0 as usize];
            match constants.value(index, DEEPEST) {
                Some(index) => indexing.length = indexing.length.max(u32::from(index) + 1),
                None => indexing.is_computed = true,
            }
        }
    }
    all
}

/// A deeper index counts as computed.
const DEEPEST: u32 = 16;

/// The names that stand for one small number wherever they are declared. Scopes do not exist yet.
struct Constants<'a> {
    exprs: &'a [Expr],
    /// By `Symbol`: nothing until it is declared, and then its number if it has one.
    values: Vec<Option<Option<u16>>>,
}

impl Constants<'_> {
    fn declaration(&mut self, declaration: &Declaration) {
        let qualifiers = &declaration.qualifiers;
        let is_fixed = qualifiers.has(Word::Const) && qualifiers.layout.is_empty();
        for declarator in &declaration.declarators {
            let value =
                declarator.value.filter(|_| is_fixed).and_then(|it| self.value(it, DEEPEST));
            let known = &mut self.values[declarator.name.symbol.0 as usize];
            *known = Some(value.filter(|_| known.is_none_or(|before| before == value)));
        }
    }

    fn statements(&mut self, statements: &[Statement]) {
        for statement in statements {
            match &statement.kind {
                StatementKind::Block(block) => self.statements(&block.statements),
                StatementKind::If { arms, otherwise } => {
                    for body in arms.iter().map(|arm| &arm.1).chain(otherwise) {
                        self.statements(&body.statements);
                    }
                }
                StatementKind::C(inner) => match &**inner {
                    CStatement::Declaration(declaration) => self.declaration(declaration),
                    CStatement::Loop(header) => self.statements(&header.body.statements),
                    CStatement::Switch { cases, .. } => {
                        cases.iter().for_each(|case| self.statements(&case.statements))
                    }
                    _ => {}
                },
                _ => {}
            }
        }
    }

    fn value(&self, expr: ExprId, depth: u32) -> Option<u16> {
        let number = match self.exprs[expr.0 as usize].kind {
            ExprKind::Name(name) => return self.values[name.symbol.0 as usize]?,
            ExprKind::C(CExpr::Number(scalar, digits)) => digits.value(scalar),
            ExprKind::Binary(operator, left, right) => {
                let part =
                    |expr| Some(Number::Int(self.value(expr, depth.checked_sub(1)?)?.into()));
                eval::binary(operator.on_scalars(), part(left)?, part(right)?)?
            }
            _ => return None,
        };
        if let Number::Int(value) = number { value.try_into().ok() } else { None }
    }
}
