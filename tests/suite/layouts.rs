//! Random nested structs under each layout. The Rust twin is filled and turned into bytes, and a
//! shader reads every field back on the device. The same shader in GLSL, compiled by glslang, must
//! read the same values from the same bytes, so its offsets and strides agree with ours.

use std::fmt::Write;
use std::path::Path;
use std::process::Command;

use fgt_core::host::{RustFile, RustOptions, rust_items};
use fgt_tests::{Job, Module, Program, Random, Result, Run, Runner, Trial, Variant};
use fgt_tests::{f16, khronos, trial, unless_missing};

/// Each scalar: its name here, in GLSL, and the prefix of its vectors in both.
const SCALARS: [[&str; 3]; 15] = [
    ["f32", "float", ""],
    ["f32", "float", ""],
    ["f32", "float", ""],
    ["f16", "float16_t", "f16"],
    ["f64", "double", "d"],
    ["bool", "bool", "b"],
    ["i8", "int8_t", "i8"],
    ["u8", "uint8_t", "u8"],
    ["i16", "int16_t", "i16"],
    ["u16", "uint16_t", "u16"],
    ["i32", "int", "i"],
    ["u32", "uint", "u"],
    ["u32", "uint", "u"],
    ["i64", "int64_t", "i64"],
    ["u64", "uint64_t", "u64"],
];
/// How many elements a last array with no length is given.
const TAIL: usize = 2;

enum Shape {
    Numeric { scalar: [&'static str; 3], columns: usize, rows: usize },
    Array(Box<Shape>, usize),
    Struct(usize),
}

struct Case {
    layout: &'static str,
    row_major: bool,
    /// The last is the whole buffer.
    structs: Vec<Vec<Shape>>,
    /// The elements of a last array with no length.
    tail: Option<Shape>,
    /// The place of each scalar in the shaders, and its value.
    leaves: Vec<(String, u32)>,
}

pub fn trials() -> Vec<Trial> {
    let each = |layout| trial(format!("layouts/{layout}"), move || check(layout));
    ["std140", "std430", "scalar"].map(each).into()
}

fn check(layout: &'static str) -> Result {
    let random = &mut Random::new(layout.bytes().map(u64::from).sum());
    let mut cases: Vec<_> = (0..Random::rounds(16)).map(|_| Case::new(layout, random)).collect();
    let (mut rust, mut main) = (RustFile::new(), String::new());
    let mut programs = Vec::new();
    for (number, case) in cases.iter_mut().enumerate() {
        let bytes = case.fill(random);
        writeln!(main, "{{ use case{number}::*; println!(\"{{:?}}\", {bytes}); }}")?;
        let mut program = Program::new(case.fgt(number % 2 == 0));
        program
            .validator_flags
            .extend((layout == "scalar").then(|| "--scalar-block-layout".into()));
        // OpenGL lacks the narrow types and the scalar layout.
        program.skip.push("opengl".into());
        let source = fgt_core::Source::text(format!("{number}.fgt"), &program.text);
        let items =
            rust_items(&fgt_core::compile(source, &program.options)?, RustOptions::default());
        rust.open(&format!("case{number}"));
        assert!(rust.add(&items.iter().collect::<Vec<_>>(), &str::to_owned).is_empty());
        rust.close();
        programs.push(program);
    }
    let folder = tempfile::tempdir()?;
    let printed = run_rust(folder.path(), &format!("{}fn main() {{ {main} }}", rust.finish()))?;
    assert_eq!(printed.lines().count(), cases.len());
    for ((case, program), line) in cases.iter().zip(programs).zip(printed.lines()) {
        let bytes = line.trim_matches(['[', ']']).split(", ").map(str::parse);
        let bytes = bytes.collect::<std::result::Result<Vec<u8>, _>>()?;
        let job = Job::compute(1).output(1, case.leaves.len() * 4);
        let job = if layout == "std140" { job.uniform(0, bytes) } else { job.input(0, bytes) };
        let mut runs = program.run_briefly(&[Variant::PLAIN, Variant::OPTIMIZED], &job)?;
        for runner in program.wgpu_runners() {
            let outputs = program.run(&Variant::OPTIMIZED, runner, &job)?;
            runs.push(Run { name: runner.name.into(), outputs });
        }
        if let Some(module) = unless_missing(glslang(folder.path(), &case.glsl()))? {
            runs.push(Run {
                name: "glslang".into(),
                outputs: Runner::VULKAN.run(&[module], &job)?,
            });
        }
        for Run { name, outputs } in runs {
            for (found, (place, value)) in outputs.get::<u32>(1).into_iter().zip(&case.leaves) {
                let source = String::from_utf8_lossy(&program.text);
                assert_eq!(found, *value, "{name} read {place} wrongly in\n{source}");
            }
        }
    }
    Ok(())
}

fn run_rust(folder: &Path, source: &str) -> Result<String> {
    let (file, program) = (folder.join("twins.rs"), folder.join("twins"));
    std::fs::write(&file, source)?;
    khronos::run(Command::new("rustc").args(["--edition=2024", "-o"]).args([&program, &file]))?;
    khronos::run(&mut Command::new(program))
}

fn glslang(folder: &Path, source: &str) -> Result<Module> {
    let file = folder.join("reader.comp");
    std::fs::write(&file, source)?;
    khronos::written_by(Command::new("glslc").arg("--target-env=vulkan1.2").arg(file))
}

impl Case {
    fn new(layout: &'static str, random: &mut Random) -> Case {
        let row_major = random.below(3) == 0;
        let mut case = Case { layout, row_major, structs: vec![], tail: None, leaves: vec![] };
        for _ in 0..1 + random.below(4) {
            let fields = (0..1 + random.below(4)).map(|_| case.shape(random, 2)).collect();
            case.structs.push(fields);
        }
        if layout != "std140" && random.below(2) == 0 {
            let whole = case.structs.pop();
            case.tail = Some(case.shape(random, 1));
            case.structs.extend(whole);
        }
        if case.count(&Shape::Struct(case.structs.len() - 1)) > 200 {
            return Case::new(layout, random);
        }
        case
    }

    fn shape(&self, random: &mut Random, arrays: usize) -> Shape {
        match random.below(10) {
            0..3 if arrays > 0 => {
                Shape::Array(self.shape(random, arrays - 1).into(), 1 + random.below(3))
            }
            3..6 if !self.structs.is_empty() => Shape::Struct(random.below(self.structs.len())),
            6 => {
                let (columns, rows) = (2 + random.below(3), 2 + random.below(3));
                Shape::Numeric { scalar: random.pick(&SCALARS[..5]), columns, rows }
            }
            _ => Shape::Numeric {
                scalar: random.pick(&SCALARS),
                columns: 1,
                rows: 1 + random.below(4),
            },
        }
    }

    fn count(&self, shape: &Shape) -> usize {
        match shape {
            Shape::Numeric { columns, rows, .. } => columns * rows,
            Shape::Array(element, length) => self.count(element) * length,
            Shape::Struct(at) => self.structs[*at].iter().map(|field| self.count(field)).sum(),
        }
    }

    /// Chooses the leaves, and gives the Rust expression for the bytes of the buffer.
    fn fill(&mut self, random: &mut Random) -> String {
        let (whole, mut leaves) = (self.structs.len() - 1, Vec::new());
        let header = self.value(&Shape::Struct(whole), "data", random, &mut leaves);
        let mut parts = format!("&{header}.to_bytes()[..]");
        for (at, element) in std::iter::repeat_n(&self.tail, TAIL).flatten().enumerate() {
            let value = self.value(element, &format!("data.tail[{at}]"), random, &mut leaves);
            parts += &format!(", &{}[..]", self.element_bytes(element, &value));
        }
        self.leaves = leaves;
        format!("[{parts}].concat()")
    }

    /// An element that needs neither padding nor conversion is a plain array, not a struct.
    fn element_bytes(&self, element: &Shape, value: &str) -> String {
        let name = format!("S{}Element", self.structs.len() - 1);
        let made =
            if self.is_plain(element) { value.into() } else { format!("{name}::new({value})") };
        format!(
            "{{ let mut bytes = [0; size_of::<{name}>()]; let element: {name} = {made}; \
            __fgt::Put::put(&element, &mut bytes, 0); bytes }}"
        )
    }

    fn is_plain(&self, shape: &Shape) -> bool {
        match shape {
            Shape::Numeric { columns: 2.., .. } if self.row_major => false,
            Shape::Numeric { scalar, rows, .. } => {
                scalar[0] != "bool" && (*rows != 3 || self.layout == "scalar")
            }
            Shape::Array(element, _) => self.is_plain(element),
            Shape::Struct(_) => true,
        }
    }

    /// The Rust expression that `new` takes for a value at `place`.
    fn value(
        &self,
        shape: &Shape,
        place: &str,
        random: &mut Random,
        leaves: &mut Vec<(String, u32)>,
    ) -> String {
        let mut list = |element: &Shape, length: usize| {
            let each = |at| self.value(element, &format!("{place}[{at}]"), random, leaves);
            format!("[{}]", (0..length).map(each).collect::<Vec<_>>().join(", "))
        };
        match *shape {
            Shape::Array(ref element, length) => list(element, length),
            Shape::Numeric { scalar, columns: columns @ 2.., rows } => {
                list(&Shape::Numeric { scalar, columns: 1, rows }, columns)
            }
            Shape::Numeric { scalar, rows: rows @ 2.., .. } => {
                list(&Shape::Numeric { scalar, columns: 1, rows: 1 }, rows)
            }
            Shape::Numeric { scalar: [name, ..], .. } => {
                let value = if name == "bool" { random.below(2) } else { 1 + random.below(127) };
                leaves.push((place.to_owned(), value as u32));
                match name {
                    "bool" => (value == 1).to_string(),
                    "f16" => f16::from_f32(value as f32).to_bits().to_string(),
                    _ => format!("{value}{name}"),
                }
            }
            Shape::Struct(number) => {
                let fields = self.structs[number].iter().enumerate();
                let each =
                    |(at, field)| self.value(field, &format!("{place}.m{at}"), random, leaves);
                format!("S{number}::new({})", fields.map(each).collect::<Vec<_>>().join(", "))
            }
        }
    }

    /// With `copies`, a buffer of fixed size is read whole before its fields are.
    fn fgt(&self, copies: bool) -> String {
        let (whole, mut text) = (self.structs.len() - 1, String::new());
        for (number, fields) in self.structs.iter().enumerate() {
            text += &format!("struct S{number} {{ ");
            for (at, field) in fields.iter().enumerate() {
                text += &format!("m{at}: {}, ", field.fgt());
            }
            if let Some(element) = self.tail.as_ref().filter(|_| number == whole) {
                text += &format!("tail: [{}] ", element.fgt());
            }
            text += "}\n";
        }
        let keyword = if self.layout == "std140" { "uniform" } else { "buffer" };
        let order = if self.row_major { "row_major" } else { "" };
        text += &format!("{keyword} data binding(0) {} {order} : S{whole}\n", self.layout);
        text += "buffer found binding(1) : [u32]\ncompute_shader workgroup_size(1) {\n";
        text += if copies && self.tail.is_none() { "let data = data\n" } else { "" };
        for (at, (place, _)) in self.leaves.iter().enumerate() {
            text += &format!("found[{at}] = u32({place})\n");
        }
        text + "}\n"
    }

    fn glsl(&self) -> String {
        let mut text = String::from(
            "#version 460\n#extension GL_EXT_scalar_block_layout : require\n\
             #extension GL_EXT_shader_explicit_arithmetic_types : require\n",
        );
        let members = |fields: &[Shape]| -> String {
            fields.iter().enumerate().map(|(at, field)| field.glsl(&format!("m{at}"))).collect()
        };
        let (whole, inner) = self.structs.split_last().expect("there is a struct");
        for (number, fields) in inner.iter().enumerate() {
            text += &format!("struct S{number} {{ {} }};\n", members(fields));
        }
        let keyword = if self.layout == "std140" { "uniform" } else { "buffer" };
        let order = if self.row_major { "row_major" } else { "column_major" };
        let tail = self.tail.as_ref().map(|element| element.glsl("tail[]")).unwrap_or_default();
        text += &format!("layout(binding = 0, {}, {order}) {keyword} ", self.layout);
        text += &format!("Data {{ {}{tail} }} data;\n", members(whole));
        text += "layout(binding = 1) buffer Found { uint found[]; };\nvoid main() {\n";
        for (at, (place, _)) in self.leaves.iter().enumerate() {
            text += &format!("found[{at}] = uint({place});\n");
        }
        text + "}\n"
    }
}

impl Shape {
    fn fgt(&self) -> String {
        match self {
            Shape::Numeric { scalar, rows: 1, .. } => scalar[0].into(),
            Shape::Numeric { scalar, columns: 1, rows } => format!("{}vec{rows}", scalar[2]),
            Shape::Numeric { scalar, columns, rows } => format!("{}mat{columns}x{rows}", scalar[2]),
            Shape::Array(element, length) => format!("[{}; {length}]", element.fgt()),
            Shape::Struct(number) => format!("S{number}"),
        }
    }

    fn glsl(&self, name: &str) -> String {
        match self {
            Shape::Numeric { scalar, rows: 1, .. } => format!("{} {name}; ", scalar[1]),
            Shape::Array(element, length) => element.glsl(&format!("{name}[{length}]")),
            _ => format!("{} {name}; ", self.fgt()),
        }
    }
}
