//! Types and values as the evaluation in Rust has them. It shares nothing with the compiler.
//!
//! A value is its scalars in a row, each an `i64`. Floats only ever hold small whole numbers, so
//! that no rounding, fusing or regrouping by a driver can change them. A run in which one grows too
//! large is given up, with its program.

use std::rc::Rc;

#[derive(Clone, Copy, PartialEq)]
pub enum Kind {
    Bool,
    Int,
    Uint,
    Float,
}

#[derive(Clone, PartialEq)]
pub enum Type {
    /// A scalar is a vector of one.
    Vector(Kind, usize),
    /// Columns and rows.
    Matrix(usize, usize),
    Array(Rc<Type>, usize),
    /// Its fields are `m0`, `m1` and so on.
    Struct(String, Vec<Type>),
}

pub const BOOL: Type = Type::Vector(Kind::Bool, 1);
pub const INT: Type = Type::Vector(Kind::Int, 1);
pub const UINT: Type = Type::Vector(Kind::Uint, 1);

impl Type {
    pub fn name(&self) -> String {
        match self {
            Type::Vector(kind, 1) => ["bool", "i32", "u32", "f32"][*kind as usize].into(),
            Type::Vector(kind, count) => {
                format!("{}vec{count}", ["b", "i", "u", ""][*kind as usize])
            }
            Type::Matrix(columns, rows) => format!("mat{columns}x{rows}"),
            Type::Array(element, count) => format!("[{}; {count}]", element.name()),
            Type::Struct(name, _) => name.clone(),
        }
    }

    pub fn parts(&self) -> Vec<Type> {
        match self {
            Type::Vector(_, 1) => Vec::new(),
            Type::Vector(kind, count) => vec![Type::Vector(*kind, 1); *count],
            Type::Matrix(columns, rows) => vec![Type::Vector(Kind::Float, *rows); *columns],
            Type::Array(element, count) => vec![(**element).clone(); *count],
            Type::Struct(_, fields) => fields.clone(),
        }
    }

    pub fn scalars(&self) -> usize {
        self.parts().iter().map(Type::scalars).sum::<usize>().max(1)
    }

    /// Whether fields, indices and swizzles lead from this type to `wanted`.
    pub fn holds(&self, wanted: &Type) -> bool {
        match (self, wanted) {
            (Type::Vector(kind, count), Type::Vector(other, fewer)) => {
                kind == other && fewer <= count
            }
            _ => self == wanted || self.parts().iter().any(|part| part.holds(wanted)),
        }
    }
}

/// One invocation's memory. Nothing recurses, so every variable has a fixed address.
#[derive(Default)]
pub struct Machine {
    pub memory: Vec<i64>,
    pub steps: u32,
    pub is_given_up: bool,
}

impl Machine {
    const FLOAT_LIMIT: i64 = 1 << 11;

    /// `number` as a value of this kind.
    pub fn wrap(&mut self, kind: Kind, number: i64) -> i64 {
        match kind {
            Kind::Bool => i64::from(number != 0),
            Kind::Int => i64::from(number as i32),
            Kind::Uint => i64::from(number as u32),
            Kind::Float if number.abs() <= Self::FLOAT_LIMIT => number,
            Kind::Float => {
                self.is_given_up = true;
                0
            }
        }
    }

    pub fn read(&self, addresses: &[usize]) -> Vec<i64> {
        addresses.iter().map(|&address| self.memory[address]).collect()
    }

    pub fn write(&mut self, addresses: &[usize], value: &[i64]) {
        assert_eq!(addresses.len(), value.len());
        for (&address, &scalar) in addresses.iter().zip(value) {
            self.memory[address] = scalar;
        }
    }
}

/// Source text, and what running it gives.
pub struct Code<T> {
    pub text: String,
    run: Rc<dyn Fn(&mut Machine) -> T>,
}

impl<T> Code<T> {
    pub fn new(text: String, run: impl Fn(&mut Machine) -> T + 'static) -> Code<T> {
        Code { text, run: Rc::new(run) }
    }

    pub fn run(&self, machine: &mut Machine) -> T {
        (self.run)(machine)
    }
}

impl<T> Clone for Code<T> {
    fn clone(&self) -> Code<T> {
        Code { text: self.text.clone(), run: self.run.clone() }
    }
}

impl<T> std::fmt::Display for Code<T> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        out.write_str(&self.text)
    }
}

pub type Expression = Code<Vec<i64>>;
/// It gives the address of each scalar.
pub type Place = Code<Vec<usize>>;
pub type Statement = Code<Flow>;

pub enum Flow {
    Next,
    Break,
    Continue,
    Return(Vec<i64>),
}
