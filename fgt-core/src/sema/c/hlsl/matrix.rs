//! Matrices, taken apart into their rows and put together again.
//!
//! The IR has only matrices of floats with several rows and columns. Any other is a *grid*: a struct
//! whose one member is an array of its rows or, if it has one row or one column, a vector.

use super::Term;
use super::operator::promoted;
use super::types::Described;
use crate::base::source::Span;
use crate::ir::{Operator, Rvalue};
use crate::sema::{Checker, Outcome, REPORTED};
use crate::types::{Member, Number, Scalar, Struct, Type};

/// A scalar, a vector or a matrix, as HLSL counts it. A vector has one row.
#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub scalar: Scalar,
    pub rows: u32,
    pub columns: u32,
    pub is_matrix: bool,
}

impl Shape {
    pub fn count(self) -> u32 {
        self.rows * self.columns
    }

    /// Whether it is a matrix of one row or one column.
    pub fn is_line(self) -> bool {
        self.is_matrix && self.rows.min(self.columns) == 1
    }

    pub fn row(self) -> Type {
        Type::numeric(self.scalar, 1, self.columns)
    }
}

type RowWork<'w, 'a> = &'w mut dyn FnMut(&mut Checker<'a>, &[Term]) -> Outcome<Term>;

impl<'a> Checker<'a> {
    pub(super) fn shape_of(&self, ty: Type) -> Option<Shape> {
        match ty.scalar() {
            Some(scalar) => {
                let (rows, columns) = (ty.columns(), ty.rows());
                Some(Shape { scalar, rows, columns, is_matrix: ty.is_matrix() })
            }
            None => self.description(ty)?.grid,
        }
    }

    #[inline(always)]
    pub(super) fn is_any_matrix(&self, ty: Type) -> bool {
        !ty.is_scalar_or_vector() && self.shape_of(ty).is_some()
    }

    /// A matrix of one row and one column is a scalar.
    pub(super) fn matrix_type(
        &mut self,
        scalar: Scalar,
        rows: u32,
        columns: u32,
        span: Span,
    ) -> Outcome<Type> {
        let shape = Shape { scalar, rows, columns, is_matrix: true };
        if shape.count() == 1 || scalar.is_float() && !shape.is_line() {
            return Ok(Type::numeric(scalar, rows, columns));
        }
        if let Some(&known) = self.hlsl.grids.iter().find(|&&ty| self.shape_of(ty) == Some(shape)) {
            return Ok(known);
        }
        let contents = match shape.is_line() {
            true => Type::numeric(scalar, 1, shape.count()),
            false => self.builder.array_type(shape.row(), rows, span)?,
        };
        let name = format!("{}{rows}x{columns}", self.builder.module.type_name(Type::of(scalar)));
        let [name, field] =
            [&*name, "rows"].map(|text| Some(self.builder.module.names.intern(text)));
        let ty = self.builder.add_struct(Struct::new(
            name,
            vec![Member::new(field, contents, span)],
            span,
        ))?;
        let arguments =
            vec![Term::Type(Type::of(scalar)), Term::number(rows), Term::number(columns)];
        self.describe_type(ty, Described { grid: Some(shape), arguments, ..Described::default() });
        self.hlsl.grids.push(ty);
        Ok(ty)
    }

    /// The top left corner of a term, row by row. A scalar is every row, and is not widened.
    fn rows_of(&mut self, term: Term, rows: u32, columns: u32, span: Span) -> Outcome<Vec<Term>> {
        let own = self.shape_of(self.type_of(term)).ok_or(REPORTED)?;
        if own.count() == 1 {
            return Ok(vec![self.settled(term, span)?; rows as usize]);
        }
        let (mut whole, mut parts) = (self.fetch(term, span)?, Vec::new());
        if !whole.ty.is_numeric() {
            whole = self.builder.extract(whole, 0, span)?;
        }
        for position in 0..rows {
            let is_whole = own.rows == 1 && rows == 1;
            let row = if is_whole { whole } else { self.builder.extract(whole, position, span)? };
            parts.push(Term::Value(self.implicit(
                Term::Value(row),
                row.ty.with_rows(columns),
                span,
            )?));
        }
        Ok(parts)
    }

    fn matrix_of(&mut self, rows: &[Rvalue], span: Span) -> Outcome<Rvalue> {
        let (row, count) = (rows[0].ty, rows.len() as u32);
        let ty = self.matrix_type(row.scalar().ok_or(REPORTED)?, count, row.rows(), span)?;
        let contents = match self.builder.module.types.as_struct(ty) {
            Some(grid) => self.builder.construct(grid.members[0].ty, rows, span)?,
            None => return Ok(self.builder.construct(ty, rows, span)?),
        };
        Ok(self.builder.construct(ty, &[contents], span)?)
    }

    /// A term as a `ty`, where one of the two is a matrix and the conversion exists.
    pub(super) fn reshaped(&mut self, term: Term, ty: Type, span: Span) -> Outcome<Rvalue> {
        let (from, to) =
            self.shape_of(self.type_of(term)).zip(self.shape_of(ty)).ok_or(REPORTED)?;
        if from.count() > 1 && !(from.is_matrix && to.is_matrix) {
            return self.fill(ty, &mut vec![term], span);
        }
        let mut rows = Vec::new();
        for row in self.rows_of(term, to.rows, to.columns, span)? {
            rows.push(self.implicit(row, to.row(), span)?);
        }
        self.matrix_of(&rows, span)
    }

    /// The shape in which these meet, if a matrix is among them.
    pub(super) fn meeting_shape(&mut self, terms: &[Term]) -> Option<Shape> {
        let (mut shapes, mut scalars) = (Vec::new(), Vec::new());
        for &term in terms {
            let shape = self.shape_of(self.type_of(term))?;
            shapes.push(shape);
            scalars.push(match term {
                Term::Literal(_) | Term::Either(_) => term,
                _ => Term::Value(self.builder.filled(Type::of(shape.scalar), Number::Int(0))),
            });
        }
        let mut met = *shapes.iter().find(|shape| shape.is_matrix)?;
        for shape in shapes.iter().filter(|shape| shape.is_matrix) {
            (met.rows, met.columns) = (met.rows.min(shape.rows), met.columns.min(shape.columns));
        }
        met.scalar = self.meeting_type(&scalars)?.scalar()?;
        let fits = |shape: &Shape| {
            shape.is_matrix || shape.count() == 1 || met.is_line() && shape.count() >= met.count()
        };
        shapes.iter().all(fits).then_some(met)
    }

    /// The matrix of what `work` makes of each row of these terms. `None` if none is a matrix, or
    /// they do not fit together.
    pub(super) fn by_rows(
        &mut self,
        terms: &[Term],
        span: Span,
        work: RowWork<'_, 'a>,
    ) -> Outcome<Option<Term>> {
        let has_matrix = terms.iter().any(|&term| self.is_any_matrix(self.type_of(term)));
        let Some(shape) = has_matrix.then(|| self.meeting_shape(terms)).flatten() else {
            return Ok(None);
        };
        let (mut operands, mut rows) = (Vec::new(), Vec::new());
        for &term in terms {
            operands.push(self.rows_of(term, shape.rows, shape.columns, span)?);
        }
        for position in 0..shape.rows as usize {
            let parts: Vec<Term> = operands.iter().map(|rows| rows[position]).collect();
            match work(self, &parts)? {
                Term::Void => {}
                row => rows.push(self.fetch(row, span)?),
            }
        }
        Ok(Some(if rows.is_empty() {
            Term::Void
        } else {
            Term::Value(self.matrix_of(&rows, span)?)
        }))
    }

    pub(super) fn transposed(&mut self, term: Term, span: Span) -> Outcome<Option<Term>> {
        let value = self.fetch(term, span)?;
        let Some(Shape { scalar, rows, columns, is_matrix: true }) = self.shape_of(value.ty) else {
            return Ok(value.ty.is_scalar().then_some(Term::Value(value)));
        };
        if value.ty.is_matrix() {
            return self.call_row("transpose", &[value.into()], span).map(Some);
        }
        let (scalars, ty) =
            (self.scalars_of(value, span)?, self.matrix_type(scalar, columns, rows, span)?);
        let source = |at: u32| Term::Value(scalars[(at % rows * columns + at / rows) as usize]);
        Ok(Some(Term::Value(self.assembled(
            ty,
            (0..rows * columns).map(source).collect(),
            span,
        )?)))
    }

    /// `mul`. The longer side is cut down to the shorter.
    pub(super) fn matrix_product(
        &mut self,
        left: Term,
        right: Term,
        span: Span,
    ) -> Outcome<Option<Term>> {
        let types = [self.type_of(left), self.type_of(right)];
        if types[0].is_scalar() || types[1].is_scalar() {
            return self.operate(Operator::Multiply, left, right, span).map(Some);
        }
        let Some((first, mut second)) = self.shape_of(types[0]).zip(self.shape_of(types[1])) else {
            return Ok(None);
        };
        if !second.is_matrix {
            (second.rows, second.columns) = (second.columns, 1);
        }
        let terms = first.columns.min(second.rows);
        if !types[0].is_numeric() || !types[1].is_numeric() {
            let product =
                self.grid_product([left, right], [first.rows, terms, second.columns], span)?;
            let vector =
                self.shape_of(product.ty).map(|shape| shape.row().with_rows(shape.count()));
            let ty =
                vector.filter(|_| !(first.is_matrix && second.is_matrix)).unwrap_or(product.ty);
            return Ok(Some(Term::Value(self.implicit(Term::Value(product), ty, span)?)));
        }
        let scalars =
            types.map(|ty| Term::Value(self.builder.filled(ty.component(), Number::Int(0))));
        let scalar =
            self.meeting_type(&scalars).and_then(|ty| promoted(ty).scalar()).ok_or(REPORTED)?;
        let left = self.implicit(left, Type::numeric(scalar, first.rows, terms), span)?;
        let wanted = match second.is_matrix {
            true => Type::numeric(scalar, terms, second.columns),
            false => Type::numeric(scalar, 1, terms),
        };
        let right = self.implicit(right, wanted, span)?;
        if !first.is_matrix && !second.is_matrix {
            return self.formula("dot", "dot", &[left, right], span).map(Some);
        }
        // The IR's matrices are the transposes of HLSL's, so the operands change places.
        Ok(Some(Term::Value(self.builder.binary(Operator::Multiply, right, left, span)?)))
    }

    /// Each row of the product is a weighted sum of the rows of `right`.
    fn grid_product(
        &mut self,
        [left, right]: [Term; 2],
        [rows, terms, columns]: [u32; 3],
        span: Span,
    ) -> Outcome<Rvalue> {
        let (others, mut sums) = (self.rows_of(right, terms, columns, span)?, Vec::new());
        for row in self.rows_of(left, rows, terms, span)? {
            let (row, mut sum) = (self.fetch(row, span)?, None);
            for (weight, &other) in self.scalars_of(row, span)?.into_iter().zip(&others) {
                let product = self.calculate(weight, Operator::Multiply, other, span)?;
                sum = Some(match sum {
                    Some(sum) => self.calculate(sum, Operator::Add, Term::Value(product), span)?,
                    None => product,
                });
            }
            sums.extend(sum);
        }
        self.matrix_of(&sums, span)
    }
}
