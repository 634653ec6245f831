//! Random functions of floats. They stay bounded and smooth but for their branches, and use only
//! operations that devices have in `f64`, so that differences on the device are a reference.

use fgt_tests::Random;

const DECLARATIONS: &str = "struct Pair { a: f64, v: dvec2, n: i32 }
fn squash(x: f64) -> f64 { return x / (1.0 + 0.25 * x * x) }\n";

struct Generator {
    random: Random,
    /// The functions that can be called so far.
    callees: usize,
    /// The counters of the open loops.
    counters: Vec<String>,
    names: usize,
    /// How many more loops go straight inside one another.
    nest: u32,
}

/// Defines `fn f(p: dvec4) -> f64`, whose statements nest `depth` deep. It ends with `nest` short
/// loops inside one another.
pub fn generate(seed: u64, depth: u32, nest: u32) -> String {
    let mut generator = Generator {
        random: Random::new(seed),
        callees: 0,
        counters: Vec::new(),
        names: 0,
        nest: 0,
    };
    let mut text = DECLARATIONS.to_owned();
    let result = "return x + 0.3 * v.x - 0.6 * v.y + 0.2 * v.z + t[0] - 0.4 * t[3] + s.a * s.v.y";
    for number in 0..2 {
        let body = generator.block(depth / 2, 3);
        text += &format!(
            "fn g{number}(x: f64, inout s: Pair, inout t: [f64; 5]) -> f64 {{\n\
             let v = dvec3(s.v, x)\n{body}{result}\n}}\n"
        );
        generator.callees += 1;
    }
    let mut body = generator.block(depth, 4);
    if nest > 0 {
        generator.nest = nest - 1;
        body += &(generator.repeat(0) + "\n");
    }
    text + &format!(
        "fn f(p: dvec4) -> f64 {{\nlet x = p.x  let v = p.yzw  let s = Pair(p.w, p.xz, 1)\n\
         let t = [p.x, p.y, 0.37, p.z, p.w]\n{body}{result}\n}}\n"
    )
}

/// A function with `count` variables that change between as many exits of a loop.
pub fn many_exits(count: usize) -> String {
    let (mut variables, mut body, mut sum) = (String::new(), String::new(), "p.x".to_owned());
    for at in 0..count {
        variables += &format!("let v{at} = p[{}]\n", at % 4);
        body += &format!("v{at} += p.x * p.y * 0.4  if v{at} > 2.2 - 0.{at:02} {{ break }}\n");
        sum += &format!(" + v{at}");
    }
    format!("fn f(p: dvec4) -> f64 {{ {variables} for i in 0..3 {{ {body} }} return {sum} }}")
}

/// Two calls of a function with `count` parameters. Its derivatives have twice as many.
pub fn many_parameters(count: usize) -> String {
    let list = |separator, item: &dyn Fn(usize) -> String| {
        (0..count).map(item).collect::<Vec<_>>().join(separator)
    };
    let parameters = list(", ", &|at| format!("a{at}: f64"));
    let sum = list(" + ", &|at| format!("a{at} * a{}", at / 2));
    let [first, second] =
        [0, 1].map(|shift| list(", ", &|at| format!("p[{}] * 0.0{at}", (at + shift) % 4)));
    format!(
        "fn g({parameters}) -> f64 {{ return {sum} }}
        fn f(p: dvec4) -> f64 {{ return g({first}) * g({second}) }}"
    )
}

impl Generator {
    fn index(&mut self, count: usize) -> String {
        match self.random.below(3) {
            0 => self.random.below(count).to_string(),
            1 if !self.counters.is_empty() => {
                let counter = self.random.below(self.counters.len());
                format!("({} + 9) % {count}", self.counters[counter])
            }
            _ => format!("(s.n + i32(abs(x) * 2.3)) % {count}"),
        }
    }

    fn place(&mut self) -> String {
        match self.random.below(8) {
            0 | 1 => "x".into(),
            2 => format!("v[{}]", self.index(3)),
            3 | 4 => format!("t[{}]", self.index(5)),
            _ => self.random.pick(&["s.a", "s.v.x", "s.v.y", "v.y", "state"]).into(),
        }
    }

    fn scalar(&mut self, depth: u32) -> String {
        if depth == 0 {
            return self.place();
        }
        let (a, b) = (self.scalar(depth - 1), self.scalar(depth - 1));
        match self.random.below(10) {
            0 | 1 => format!("({a} * {b})"),
            2 => format!("({a} - 0.7 * {b})"),
            3 => format!("({a} / (1.5 + abs({b} + 0.013)))"),
            4 => format!("{}({a}, {b} + 0.017)", self.random.pick(&["min", "max"])),
            5 => format!("(if {} {{ {a} }} else {{ {b} }})", self.condition()),
            6 => format!("dot({}, dvec3({a}, {b}, 0.3))", self.vector()),
            7 => format!("length(dvec3({a}, 0.4, {b}))"),
            8 => format!("mix({a}, {b}, 0.3)"),
            _ => format!("({a} + {b})"),
        }
    }

    fn vector(&mut self) -> String {
        match self.random.below(4) {
            0 => format!("v.zxx * {}", self.place()),
            1 => "cross(v, dvec3(s.v, x))".into(),
            2 => format!("dvec3({}, s.v.yx)", self.place()),
            _ => "dmat3(v, v.yzx, dvec3(x)) * dvec3(s.a, s.v)".into(),
        }
    }

    fn condition(&mut self) -> String {
        match self.random.below(4) {
            0 if !self.counters.is_empty() => format!("{} == 1", self.index(3)),
            _ => format!("{} < {} + 0.0371", self.place(), self.place()),
        }
    }

    /// A condition that mostly holds, so that a loop that begins with it has some passes.
    fn lenient(&mut self) -> String {
        format!("{} < 0.871", self.scalar(1))
    }

    fn block(&mut self, depth: u32, length: usize) -> String {
        (0..length).map(|_| self.statement(depth) + "\n").collect()
    }

    fn repeat(&mut self, depth: u32) -> String {
        self.names += 1;
        let name = format!("i{}", self.names);
        let mut header = match self.random.below(6) {
            0 => format!("for {name} in -2..1 {{"),
            1 => format!("for {name} in 4..0 step(-2) {{"),
            2 => format!("for {name} in 0..{} + 1 {{", self.index(4)),
            3 if self.counters.is_empty() => {
                format!("for {name} in 0..8 + {} max_iterations(3) {{", self.index(5))
            }
            4 => format!("let {name} = 0\nwhile {name} < 3 && {} {{\n{name} += 1", self.lenient()),
            _ => format!("let {name} = 0\nloop {{\n{name} += 1\nif {name} > 2 {{ break }}"),
        };
        self.counters.push(name);
        for _ in 1..self.random.below(4) {
            header += &format!("\nif !({}) {{ break }}", self.lenient());
        }
        let body = match self.nest {
            0 => self.block(depth, 3),
            _ => {
                self.nest -= 1;
                format!("{}{}\n{}", self.block(0, 1), self.repeat(0), self.block(0, 1))
            }
        };
        self.counters.pop();
        format!("{header}\n{body}}}")
    }

    fn statement(&mut self, depth: u32) -> String {
        match self.random.below(if depth == 0 { 9 } else { 15 }) {
            0 => format!("v = normalize({} + dvec3(0.1, 2.0, 0.3))", self.vector()),
            1 => self
                .random
                .pick(&[
                    "v.zx = s.v",
                    "s.v = v.yx",
                    "s = Pair(s.v.x, v.zy, s.n + 1)",
                    "s.a = s.v.y",
                ])
                .into(),
            2 | 3 if !self.counters.is_empty() => {
                format!(
                    "if {} {{ {} }}",
                    self.condition(),
                    self.random.pick(&["break", "continue"])
                )
            }
            4 if self.callees > 0 => {
                format!("x = squash(g{}({}, s, t))", self.random.below(self.callees), self.place())
            }
            5 => format!("if {} > 0.93 {{ return x + {} }}", self.place(), self.scalar(1)),
            9 | 10 => {
                let (condition, first) = (self.condition(), self.block(depth - 1, 2));
                format!("if {condition} {{\n{first}}} else {{\n{}}}", self.block(depth - 1, 1))
            }
            11 => {
                let (selector, first) = (self.index(4), self.block(depth - 1, 1));
                format!(
                    "match {selector} {{\n0 | 2 => {{\n{first}}}\n1 => {{\n{}}}\n}}",
                    self.block(depth - 1, 2)
                )
            }
            12.. => self.repeat(depth - 1),
            _ => format!("{} = squash({})", self.place(), self.scalar(2)),
        }
    }
}
