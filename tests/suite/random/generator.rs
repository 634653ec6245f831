//! A whole program: its types, variables and functions, and what it must leave in the buffer.

use std::rc::Rc;

use fgt_tests::Random;

use super::machine::{Code, Kind, Machine, Place, Statement, Type, UINT};

pub const INVOCATIONS: usize = 4;
/// Words of the buffer that one invocation of one program has. The last takes its hash.
pub const WORDS: usize = 8;
pub const SPECIALIZED: u32 = 5;

/// `words` and `same_words` are one buffer. No program samples `picture`: passing it forces inlining.
pub const PRELUDE: &str = "\
struct Inner { m0: bool, m1: mat2x2 }
struct Record { m0: vec3, m1: [i32; 2], m2: Inner }
buffer words binding(0) aliased : [u32]
buffer same_words binding(1) aliased : [u32]
buffer records binding(2) : [Record]
uniform picture binding(3) : sampler2D
const SPECIALIZED constant_id(0) : u32 = 1
";

/// The most statements that one invocation runs.
const STEPS: u32 = 4000;

pub struct Generated {
    pub text: String,
    pub main: String,
    /// Its part of the buffer.
    pub before: Vec<u32>,
    pub after: Vec<u32>,
}

#[derive(Clone)]
pub struct Variable {
    pub place: Place,
    pub ty: Type,
    pub address: usize,
    pub is_global: bool,
    pub is_mutable: bool,
}

#[derive(Clone)]
pub struct Function {
    pub name: String,
    /// Each with whether it is `inout`.
    pub parameters: Vec<(Variable, bool)>,
    pub takes_picture: bool,
    pub result: Option<Type>,
    pub uses_globals: bool,
    pub body: Statement,
}

#[derive(Default)]
pub struct Generator {
    random: Random,
    /// It makes names differ from those of the other programs in a shader.
    slot: usize,
    names: usize,
    memory: usize,
    /// The types that this program prefers, so that its variables fit one another.
    pub types: Vec<Type>,
    pub variables: Vec<Variable>,
    pub functions: Vec<Function>,
    /// The addresses of variables that a call may not change here: the language does not say
    /// whether that would come before or after their use.
    pub reserved: Vec<usize>,
    pub globals_reserved: u32,
    /// Of the function being made.
    pub result: Option<Type>,
    pub has_picture: bool,
    pub is_in_main: bool,
    pub loops: u32,
    /// How many more statements it may have.
    pub room: u32,
    pub indent: usize,
}

/// The first program of this seed whose runs stay within the limits. `slot` is its place in a shader.
pub fn generate(seed: u64, slot: usize) -> Generated {
    let attempt = |attempt: u64| {
        let random = Random::new(seed << 16 | attempt);
        Generator { random, slot, memory: WORDS, ..Generator::default() }.program()
    };
    (0..1000).find_map(attempt).expect("most programs stay within the limits")
}

impl Generator {
    pub fn below(&mut self, end: usize) -> usize {
        self.random.below(end)
    }

    pub fn one_in(&mut self, count: usize) -> bool {
        self.below(count) == 0
    }

    pub fn pick<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len())].clone()
    }

    pub fn any_type(&mut self) -> Type {
        self.pick(&self.types.clone())
    }

    pub fn any_kind(&mut self) -> Kind {
        self.pick(&[
            Kind::Bool,
            Kind::Int,
            Kind::Int,
            Kind::Uint,
            Kind::Uint,
            Kind::Float,
            Kind::Float,
        ])
    }

    fn name(&mut self, prefix: &str) -> String {
        self.names += 1;
        format!("{prefix}{}_{}", self.names, self.slot)
    }

    /// A new variable, which is not visible yet.
    pub fn variable(&mut self, ty: &Type, is_mutable: bool) -> Variable {
        let (name, address) = (self.name("v"), self.memory);
        self.memory += ty.scalars();
        let end = self.memory;
        let place = Code::new(name, move |_| (address..end).collect());
        Variable { place, ty: ty.clone(), address, is_global: false, is_mutable }
    }

    fn global(&mut self, ty: &Type, text: Option<String>) -> Variable {
        let mut variable = Variable { is_global: true, ..self.variable(ty, true) };
        variable.place.text = text.unwrap_or(variable.place.text);
        self.variables.push(variable.clone());
        variable
    }

    /// The index of this invocation's word 0.
    pub fn first_word(&self) -> String {
        format!("(gl_local_invocation_index + {}u) * {WORDS}u", self.slot * INVOCATIONS)
    }

    fn declare_types(&mut self) -> String {
        let (kind, count) = (self.any_kind(), 2 + self.below(3));
        self.types = [Kind::Bool, Kind::Int, Kind::Uint, Kind::Float, kind]
            .map(|kind| Type::Vector(kind, 1))
            .into();
        self.types.push(Type::Vector(kind, count));
        let mut text = String::new();
        for _ in 0..self.below(5) {
            let ty = match self.below(5) {
                0 => Type::Vector(self.any_kind(), 2 + self.below(3)),
                1 => Type::Matrix(2 + self.below(2), 2 + self.below(2)),
                2 => Type::Array(Rc::new(self.any_type()), 1 + self.below(4)),
                _ => {
                    let fields: Vec<Type> = (0..=self.below(3)).map(|_| self.any_type()).collect();
                    let field = |(at, ty): (usize, &Type)| format!("m{at}: {}", ty.name());
                    let list: Vec<String> = fields.iter().enumerate().map(field).collect();
                    let name = self.name("S");
                    text += &format!("struct {name} {{ {} }}\n", list.join(", "));
                    Type::Struct(name, fields)
                }
            };
            if ty.scalars() <= 24 {
                self.types.push(ty);
            }
        }
        text
    }

    fn program(mut self) -> Option<Generated> {
        let mut text = self.declare_types();
        let mut start = String::new();
        // The hash is the first variable.
        for at in 0..=self.below(3) {
            let ty = if at == 0 { UINT } else { self.any_type() };
            text += &format!("private {} : {}\n", self.global(&ty, None).place, ty.name());
        }
        if self.one_in(4) {
            let (name, ty) = (self.name("tile"), self.any_type());
            text += &format!("shared {name} : [{}; {INVOCATIONS}]\n", ty.name());
            let place = self.global(&ty, Some(format!("{name}[gl_local_invocation_index]"))).place;
            start = format!("    let zero: {}\n    {place} = zero\n", ty.name());
        }
        if self.one_in(4) {
            let inner =
                Type::Struct("Inner".into(), vec![Type::Vector(Kind::Bool, 1), Type::Matrix(2, 2)]);
            let list = Type::Array(Rc::new(Type::Vector(Kind::Int, 1)), 2);
            let fields = vec![Type::Vector(Kind::Float, 3), list, inner.clone()];
            let record = Type::Struct("Record".into(), fields);
            let first = self.slot * INVOCATIONS;
            self.global(&record, Some(format!("records[gl_local_invocation_index + {first}u]")));
            self.types.extend([inner, record]);
        }
        for _ in 0..self.below(5) {
            text += &self.function();
        }
        let (main, body) = (self.name("main"), self.main());
        text += &format!("fn {main}() {{\n{start}{body}}}\n");

        let (mut before, mut after) = (Vec::new(), Vec::new());
        for _ in 0..INVOCATIONS {
            let mut machine = Machine { memory: vec![0; self.memory], ..Machine::default() };
            for word in &mut machine.memory[..WORDS] {
                let end = self.pick(&[2, 8, 100, 1 << 32]);
                *word = self.below(end) as i64;
            }
            before.extend(machine.memory[..WORDS].iter().map(|&word| word as u32));
            body.run(&mut machine);
            if machine.is_given_up || machine.steps > STEPS {
                return None;
            }
            after.extend(machine.memory[..WORDS].iter().map(|&word| word as u32));
        }
        Some(Generated { text, main, before, after })
    }

    fn function(&mut self) -> String {
        let (name, globals) = (self.name("f"), self.variables.clone());
        let uses_globals = !self.one_in(3);
        if !uses_globals {
            self.variables.clear();
        }
        let (mut parameters, mut list) = (Vec::new(), Vec::new());
        for _ in 0..self.below(4) {
            let (ty, is_inout) = (self.any_type(), self.one_in(3));
            let variable = self.variable(&ty, true);
            let mode = if is_inout { "inout " } else { "" };
            list.push(format!("{mode}{}: {}", variable.place, ty.name()));
            self.variables.push(variable.clone());
            parameters.push((variable, is_inout));
        }
        self.has_picture = self.one_in(5);
        list.extend(self.has_picture.then(|| "passed: sampler2D".to_owned()));
        self.result = (!self.one_in(4)).then(|| self.any_type());
        self.room = self.pick(&[0, 2, 5, 8, 14]);
        let body = self.function_body();
        let (result, takes_picture) = (self.result.take(), std::mem::take(&mut self.has_picture));
        let arrow = result.as_ref().map_or(String::new(), |ty| format!(" -> {}", ty.name()));
        let text = format!("fn {name}({}){arrow} {{\n{body}}}\n", list.join(", "));
        self.variables = globals;
        self.functions.push(Function {
            name,
            parameters,
            takes_picture,
            result,
            uses_globals,
            body,
        });
        text
    }

    /// Whether the function being made can see the buffer and the other globals.
    pub fn sees_globals(&self) -> bool {
        self.variables.first().is_some_and(|hash| hash.is_global)
    }
}
