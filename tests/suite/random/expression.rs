//! Expressions of a given type. None is undefined, whatever its operands hold.

use super::generator::{Function, Generator, SPECIALIZED, Variable};
use super::machine::{BOOL, Code, Expression, Flow, Kind, Type, UINT};

type Operation = fn(&[i64]) -> i64;

pub const ARITHMETIC: &[(&str, Operation)] = &[
    ("+", |x| x[0] + x[1]),
    ("-", |x| x[0] - x[1]),
    ("*", |x| x[0].wrapping_mul(x[1])),
    ("&", |x| x[0] & x[1]),
    ("|", |x| x[0] | x[1]),
    ("^", |x| x[0] ^ x[1]),
];

const COMPARISONS: &[(&str, Operation)] = &[
    ("==", |x| i64::from(x[0] == x[1])),
    ("!=", |x| i64::from(x[0] != x[1])),
    ("<", |x| i64::from(x[0] < x[1])),
    ("<=", |x| i64::from(x[0] <= x[1])),
    (">", |x| i64::from(x[0] > x[1])),
    (">=", |x| i64::from(x[0] >= x[1])),
];

/// An operation on each component. `@` in `form` stands for each operand in turn, and a scalar
/// operand goes with every component.
pub fn map(form: &str, kind: Kind, operands: Vec<Expression>, operation: Operation) -> Expression {
    let text =
        operands.iter().fold(form.to_owned(), |text, operand| text.replacen('@', &operand.text, 1));
    Code::new(text, move |machine| {
        let values: Vec<Vec<i64>> = operands.iter().map(|operand| operand.run(machine)).collect();
        let component = |at: usize| {
            let inputs: Vec<i64> = values.iter().map(|value| value[at % value.len()]).collect();
            machine.wrap(kind, operation(&inputs))
        };
        (0..values.iter().map(Vec::len).max().unwrap_or(0)).map(component).collect()
    })
}

pub fn literal(kind: Kind, number: i64) -> Expression {
    let text = match kind {
        Kind::Bool => (number != 0).to_string(),
        Kind::Int => format!("({number}i32)"),
        Kind::Uint => format!("{number}u"),
        Kind::Float => format!("({number}.0f)"),
    };
    Code::new(text, move |_| vec![number])
}

/// The scalars of `parts`, in a row.
fn join(ty: &Type, parts: Vec<Expression>) -> Expression {
    let list = parts.iter().map(|part| part.text.as_str()).collect::<Vec<_>>().join(", ");
    let text = if let Type::Array(..) = ty {
        format!("[{list}]")
    } else {
        format!("{}({list})", ty.name())
    };
    Code::new(text, move |machine| parts.iter().flat_map(|part| part.run(machine)).collect())
}

/// A product of matrices with this many terms in each sum. A vector is one row or one column.
fn product(form: &str, left: Expression, right: Expression, terms: usize) -> Expression {
    let text = form.replacen('@', &left.text, 1).replacen('@', &right.text, 1);
    Code::new(text, move |machine| {
        let (left, right) = (left.run(machine), right.run(machine));
        let rows = left.len() / terms;
        let element = |at: usize| {
            let term = |k| {
                machine.wrap(Kind::Float, left[k * rows + at % rows] * right[at / rows * terms + k])
            };
            let sum = (0..terms).map(term).sum();
            machine.wrap(Kind::Float, sum)
        };
        (0..rows * right.len() / terms).map(element).collect()
    })
}

impl Generator {
    pub fn expression(&mut self, ty: &Type, depth: u32) -> Expression {
        let Some(depth) = depth.checked_sub(1) else { return self.leaf(ty) };
        let made = match (self.below(14), ty) {
            (0..=2, _) => self.read(ty, depth),
            (3..=5, _) => self.call(Some(ty), depth),
            (6, _) => Some(self.choice(ty, depth)),
            (7, _) => self.part_of_value(ty, depth),
            (8, _) | (_, Type::Array(..) | Type::Struct(..)) => self.construct(ty, depth),
            (_, &Type::Matrix(columns, rows)) => Some(self.matrix(columns, rows, depth)),
            (_, &Type::Vector(Kind::Bool, count)) => Some(self.logic(count, depth)),
            (_, &Type::Vector(kind, count)) => Some(self.arithmetic(kind, count, depth)),
        };
        made.unwrap_or_else(|| self.expression(ty, depth))
    }

    fn operands<const N: usize>(&mut self, types: [&Type; N], depth: u32) -> Vec<Expression> {
        let mut operands: Vec<Expression> = types.map(|ty| self.expression(ty, depth)).into();
        // Equal operands set off identities and value numbering.
        if N >= 2 && types[0] == types[1] && self.one_in(8) {
            operands[1] = operands[0].clone();
        }
        operands
    }

    fn leaf(&mut self, ty: &Type) -> Expression {
        if !self.one_in(4)
            && let Some(read) = self.read(ty, 0)
        {
            return read;
        }
        let &Type::Vector(kind, 1) = ty else {
            let parts = ty.parts().iter().map(|part| self.leaf(part)).collect();
            return join(ty, parts);
        };
        let number = match kind {
            Kind::Bool => self.pick(&[0, 1]),
            Kind::Int => self.pick(&[0, 1, -1, 2, 3, -7, 100, 0x7FFF_FFFF]),
            Kind::Uint if self.one_in(10) => {
                return Code::new("SPECIALIZED".into(), |_| vec![SPECIALIZED.into()]);
            }
            Kind::Uint => self.pick(&[0, 1, 2, 3, 7, 100, 0xFFFF_FFFF]),
            Kind::Float => self.pick(&[0, 1, -1, 2, 3, -5]),
        };
        literal(kind, number)
    }

    fn read(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let variable = self.holder(ty, |_| true)?;
        let place = self.reserving(&variable, |this| this.place(&variable, ty, depth));
        Some(Code::new(place.text.clone(), move |machine| {
            let addresses = place.run(machine);
            machine.read(&addresses)
        }))
    }

    /// A field, element or swizzle of something that is no place.
    fn part_of_value(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let (whole, path) = match *ty {
            Type::Vector(kind, picked) if self.one_in(2) => {
                let count = 2 + self.below(3);
                (Type::Vector(kind, count), self.swizzle(count, picked, true))
            }
            _ => {
                let whole = Some(self.any_type()).filter(|whole| whole.holds(ty))?;
                // The value may turn out to be a place, which its index must not change.
                let functions = std::mem::take(&mut self.functions);
                let path = self.path(&whole, ty, depth);
                self.functions = functions;
                (whole, path)
            }
        };
        let value = self.expression(&whole, depth);
        Some(Code::new(format!("({value}){path}"), move |machine| {
            let value = value.run(machine);
            path.run(machine).into_iter().map(|at| value[at]).collect()
        }))
    }

    fn construct(&mut self, ty: &Type, depth: u32) -> Option<Expression> {
        let mut parts = ty.parts();
        if let &Type::Vector(kind, count) = ty {
            let first = 1 + self.below(count);
            if count == 1 || first == count {
                let scalar = self.expression(&Type::Vector(kind, 1), depth);
                let text = format!("{}({scalar})", ty.name());
                return Some(Code::new(text, move |machine| vec![scalar.run(machine)[0]; count]));
            }
            if self.one_in(2) {
                parts = vec![Type::Vector(kind, first), Type::Vector(kind, count - first)];
            }
        }
        let depth = depth.min(u32::from(parts.len() < 3));
        Some(join(ty, parts.iter().map(|part| self.expression(part, depth)).collect()))
    }

    fn choice(&mut self, ty: &Type, depth: u32) -> Expression {
        if let &Type::Vector(kind, count) = ty
            && self.one_in(3)
        {
            let operands = self.operands([&Type::Vector(Kind::Bool, count), ty, ty], depth);
            return map("select(@, @, @)", kind, operands, |x| if x[0] != 0 { x[1] } else { x[2] });
        }
        let [condition, yes, no] = [&BOOL, ty, ty].map(|ty| self.expression(ty, depth));
        Code::new(format!("(if {condition} {{ {yes} }} else {{ {no} }})"), move |machine| {
            if condition.run(machine)[0] != 0 { yes.run(machine) } else { no.run(machine) }
        })
    }

    fn logic(&mut self, count: usize, depth: u32) -> Expression {
        let ty = Type::Vector(Kind::Bool, count);
        match self.below(if count == 1 { 8 } else { 5 }) {
            0 => map("(!@)", Kind::Bool, self.operands([&ty], depth), |x| 1 - x[0]),
            1..=4 => {
                let kind = self.any_kind();
                let (symbol, operation) =
                    self.pick(&COMPARISONS[..if kind == Kind::Bool { 2 } else { 6 }]);
                let operands = self.operands([&Type::Vector(kind, count); 2], depth);
                map(&format!("(@ {symbol} @)"), Kind::Bool, operands, operation)
            }
            5 => {
                let (is_any, ty) = (self.one_in(2), Type::Vector(Kind::Bool, 2 + self.below(3)));
                let vector = self.expression(&ty, depth);
                Code::new(
                    format!("{}({vector})", if is_any { "any" } else { "all" }),
                    move |machine| {
                        let value = vector.run(machine);
                        vec![i64::from(if is_any {
                            value.contains(&1)
                        } else {
                            !value.contains(&0)
                        })]
                    },
                )
            }
            _ => {
                let (symbol, decisive) = self.pick(&[("&&", 0), ("||", 1)]);
                let [left, right] = [&ty; 2].map(|ty| self.expression(ty, depth));
                Code::new(format!("({left} {symbol} {right})"), move |machine| {
                    if left.run(machine)[0] == decisive {
                        vec![decisive]
                    } else {
                        right.run(machine)
                    }
                })
            }
        }
    }

    fn arithmetic(&mut self, kind: Kind, count: usize, depth: u32) -> Expression {
        let (ty, scalar) = (Type::Vector(kind, count), Type::Vector(kind, 1));
        let is_float = kind == Kind::Float;
        match self.below(12) {
            0..=5 => {
                let (symbol, operation) = self.pick(&ARITHMETIC[..if is_float { 3 } else { 6 }]);
                let types = self.pick(&[[&ty, &ty], [&ty, &ty], [&ty, &scalar], [&scalar, &ty]]);
                map(&format!("(@ {symbol} @)"), kind, self.operands(types, depth), operation)
            }
            6 => {
                let (form, operation) = self.pick::<(_, Operation)>(&[
                    ("min(@, @)", |x| x[0].min(x[1])),
                    ("max(@, @)", |x| x[0].max(x[1])),
                ]);
                map(form, kind, self.operands([&ty, &ty], depth), operation)
            }
            7 if kind == Kind::Uint => map("(!@)", kind, self.operands([&ty], depth), |x| !x[0]),
            7 => map("(-@)", kind, self.operands([&ty], depth), |x| -x[0]),
            8 | 9 => self.conversion(kind, count, depth),
            _ if is_float => {
                let terms = 2 + self.below(2);
                let (vector, is_left) = (Type::Vector(kind, terms), self.one_in(2));
                let (form, types) = match count {
                    1 => ("dot(@, @)", [vector.clone(), vector]),
                    _ if is_left => ("(@ * @)", [vector, Type::Matrix(count, terms)]),
                    _ => ("(@ * @)", [Type::Matrix(terms, count), vector]),
                };
                let [left, right] = types.map(|ty| self.expression(&ty, depth));
                product(form, left, right, terms)
            }
            _ => {
                let (form, operation) = self.pick::<(_, Operation)>(&[
                    ("(@ / ((@ & 7) + 1))", |x| x[0] / ((x[1] & 7) + 1)),
                    ("(@ % ((@ & 7) + 1))", |x| x[0] % ((x[1] & 7) + 1)),
                    ("(@ << (@ & 31))", |x| x[0] << (x[1] & 31)),
                    ("(@ >> (@ & 31))", |x| x[0] >> (x[1] & 31)),
                ]);
                map(form, kind, self.operands([&ty, &ty], depth), operation)
            }
        }
    }

    fn conversion(&mut self, kind: Kind, count: usize, depth: u32) -> Expression {
        let from = self.any_kind();
        let operands = self.operands([&Type::Vector(from, count)], depth);
        let [name, signed] = [kind, Kind::Int].map(|kind| Type::Vector(kind, count).name());
        match (from, kind) {
            (Kind::Int | Kind::Uint, Kind::Float) => {
                map(&format!("{name}(@ & 7)"), kind, operands, |x| x[0] & 7)
            }
            (Kind::Float, Kind::Uint) => {
                map(&format!("{name}({signed}(@))"), kind, operands, |x| x[0])
            }
            _ => map(&format!("{name}(@)"), kind, operands, |x| x[0]),
        }
    }

    fn matrix(&mut self, columns: usize, rows: usize, depth: u32) -> Expression {
        let ty = Type::Matrix(columns, rows);
        match self.below(4) {
            0 => {
                let (symbol, operation) = self.pick(&ARITHMETIC[..2]);
                map(
                    &format!("(@ {symbol} @)"),
                    Kind::Float,
                    self.operands([&ty, &ty], depth),
                    operation,
                )
            }
            1 => {
                let operands = self.operands([&ty, &Type::Vector(Kind::Float, 1)], depth);
                map("(@ * @)", Kind::Float, operands, ARITHMETIC[2].1)
            }
            // lavapipe crashes on a product of two transposes of which one is not square.
            2 if columns == rows => {
                let matrix = self.expression(&Type::Matrix(rows, columns), depth);
                Code::new(format!("transpose({matrix})"), move |machine| {
                    let value = matrix.run(machine);
                    (0..value.len()).map(|at| value[at % rows * columns + at / rows]).collect()
                })
            }
            _ => {
                let types = [Type::Matrix(2, rows), Type::Matrix(columns, 2)];
                let [left, right] = types.map(|ty| self.expression(&ty, depth));
                product("(@ * @)", left, right, 2)
            }
        }
    }

    /// A call of a function with this result, or with any if it is `None`.
    pub fn call(&mut self, result: Option<&Type>, depth: u32) -> Option<Expression> {
        let may_use_globals = self.sees_globals() && self.globals_reserved == 0;
        let mut fitting: Vec<Function> = self.functions.clone();
        fitting.retain(|it| {
            (result.is_none() || it.result.as_ref() == result)
                && (may_use_globals || !it.uses_globals)
        });
        let function = (!fitting.is_empty()).then(|| self.pick(&fitting))?;
        let places = self.inout_variables(&function, may_use_globals && !function.uses_globals)?;
        let outer = (self.reserved.len(), self.globals_reserved);
        for variable in places.iter().flatten() {
            self.reserved.push(variable.address);
            self.globals_reserved += u32::from(variable.is_global);
        }
        // Each gives its value, and its addresses if it is `inout`.
        let mut arguments: Vec<Code<(Vec<i64>, Vec<usize>)>> = Vec::new();
        for ((parameter, _), variable) in function.parameters.iter().zip(places) {
            arguments.push(if let Some(variable) = variable {
                let place = self.place(&variable, &parameter.ty, depth);
                Code::new(place.text.clone(), move |machine| {
                    let addresses = place.run(machine);
                    (machine.read(&addresses), addresses)
                })
            } else {
                let value = self.expression(&parameter.ty, depth);
                Code::new(value.text.clone(), move |machine| (value.run(machine), Vec::new()))
            });
        }
        self.reserved.truncate(outer.0);
        self.globals_reserved = outer.1;
        let mut list: Vec<&str> = arguments.iter().map(|argument| argument.text.as_str()).collect();
        list.extend(function.takes_picture.then_some(if self.has_picture {
            "passed"
        } else {
            "picture"
        }));
        Some(Code::new(format!("{}({})", function.name, list.join(", ")), move |machine| {
            let passed: Vec<_> = arguments.iter().map(|argument| argument.run(machine)).collect();
            let inside: Vec<_> =
                function.parameters.iter().map(|it| it.0.place.run(machine)).collect();
            for (inside, (value, _)) in inside.iter().zip(&passed) {
                machine.write(inside, value);
            }
            let flow = function.body.run(machine);
            for (inside, (_, outside)) in inside.iter().zip(&passed).filter(|it| !it.1.1.is_empty())
            {
                machine.write(outside, &machine.read(inside));
            }
            if let Flow::Return(value) = flow { value } else { Vec::new() }
        }))
    }

    /// A different variable for each `inout` parameter, if there are enough.
    fn inout_variables(
        &mut self,
        function: &Function,
        may_be_global: bool,
    ) -> Option<Vec<Option<Variable>>> {
        let (mut taken, mut variables) = (self.reserved.clone(), Vec::new());
        for (parameter, is_inout) in &function.parameters {
            let is_free = |it: &Variable| {
                it.is_mutable && !taken.contains(&it.address) && (may_be_global || !it.is_global)
            };
            let variable =
                if *is_inout { Some(self.holder(&parameter.ty, is_free)?) } else { None };
            taken.extend(variable.as_ref().map(|variable| variable.address));
            variables.push(variable);
        }
        Some(variables)
    }

    /// A `u32` that depends on one scalar of `variable`.
    pub fn probe(&mut self, variable: &Variable) -> Expression {
        let mut ty = variable.ty.clone();
        while !ty.parts().is_empty() {
            ty = self.pick(&ty.parts());
        }
        let place = self.place(variable, &ty, 0);
        let text = if ty == UINT { place.text.clone() } else { format!("u32(i32({place}))") };
        Code::new(text, move |machine| {
            let address = place.run(machine)[0];
            vec![machine.wrap(Kind::Uint, machine.memory[address])]
        })
    }
}
