//! Places: a variable or a word of the buffer, then fields, indices and swizzles.

use super::generator::{Generator, Variable, WORDS};
use super::machine::{Code, Expression, Place, Type, UINT};

/// Text that follows a value, and the positions of the scalars that it picks from that value.
pub type Path = Code<Vec<usize>>;

impl Generator {
    /// A variable that holds a `wanted`, if there is one. Recent ones are likelier.
    pub fn holder(
        &mut self,
        wanted: &Type,
        usable: impl Fn(&Variable) -> bool,
    ) -> Option<Variable> {
        let mut found: Vec<Variable> =
            self.variables.iter().skip(self.sees_globals().into()).cloned().collect();
        if self.sees_globals() && *wanted == UINT {
            let at = self.below(found.len() + 1);
            found.insert(at, self.word());
        }
        found.retain(|variable| variable.ty.holds(wanted) && usable(variable));
        let count = found.len();
        (count > 0).then(|| found[self.below(count).max(self.below(count))].clone())
    }

    /// A word of the buffer, by either of its names.
    pub fn word(&mut self) -> Variable {
        let (name, word) = (self.pick(&["words", "same_words"]), self.below(WORDS - 1));
        let place =
            Code::new(format!("{name}[{} + {word}u]", self.first_word()), move |_| vec![word]);
        Variable { place, ty: UINT, address: 0, is_global: true, is_mutable: true }
    }

    /// Runs `make` while no call may change `variable`.
    pub fn reserving<T>(&mut self, variable: &Variable, make: impl FnOnce(&mut Self) -> T) -> T {
        self.reserved.push(variable.address);
        self.globals_reserved += u32::from(variable.is_global);
        let made = make(self);
        self.globals_reserved -= u32::from(variable.is_global);
        self.reserved.pop();
        made
    }

    pub fn place(&mut self, variable: &Variable, wanted: &Type, depth: u32) -> Place {
        let (whole, path) = (variable.place.clone(), self.path(&variable.ty, wanted, depth));
        Code::new(format!("{whole}{path}"), move |machine| {
            let addresses = whole.run(machine);
            path.run(machine).into_iter().map(|at| addresses[at]).collect()
        })
    }

    /// `ty` must hold a `wanted`.
    pub fn path(&mut self, ty: &Type, wanted: &Type, depth: u32) -> Path {
        let count = ty.scalars();
        match (ty, wanted) {
            (Type::Vector(_, 2..), Type::Vector(_, picked))
                if *picked > 1 && (ty != wanted || self.one_in(4)) =>
            {
                return self.swizzle(count, *picked, false);
            }
            (Type::Vector(_, 2..), Type::Vector(_, 1)) if !self.one_in(6) => {
                return self.swizzle(count, 1, false);
            }
            _ if ty == wanted => return Code::new(String::new(), move |_| (0..count).collect()),
            _ => {}
        }
        let parts = ty.parts();
        let fitting: Vec<usize> = (0..parts.len()).filter(|&at| parts[at].holds(wanted)).collect();
        let at = self.pick(&fitting);
        let offset: usize = parts[..at].iter().map(Type::scalars).sum();
        let step = match ty {
            Type::Struct(..) => Code::new(format!(".m{at}"), move |_| offset),
            _ if depth == 0 || !self.one_in(3) => Code::new(format!("[{at}]"), move |_| offset),
            _ => {
                let (index, stride) = (self.bounded(parts.len(), depth - 1), parts[0].scalars());
                Code::new(format!("[{index}]"), move |machine| {
                    index.run(machine)[0] as usize * stride
                })
            }
        };
        let rest = self.path(&parts[at], wanted, depth);
        Code::new(format!("{step}{rest}"), move |machine| {
            let offset = step.run(machine);
            rest.run(machine).into_iter().map(|at| offset + at).collect()
        })
    }

    pub fn swizzle(&mut self, count: usize, picked: usize, may_repeat: bool) -> Path {
        let (mut left, mut positions): (Vec<usize>, Vec<usize>) =
            ((0..count).collect(), Vec::new());
        for _ in 0..picked {
            let at = self.below(left.len());
            positions.push(if may_repeat { left[at] } else { left.remove(at) });
        }
        let letters: String = positions.iter().map(|&at| ['x', 'y', 'z', 'w'][at]).collect();
        Code::new(format!(".{letters}"), move |_| positions.clone())
    }

    /// A `u32` less than `end`.
    pub fn bounded(&mut self, end: usize, depth: u32) -> Expression {
        let number = self.expression(&UINT, depth);
        Code::new(format!("({number} % {end}u)"), move |machine| {
            vec![number.run(machine)[0] % end as i64]
        })
    }
}
