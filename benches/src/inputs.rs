//! The shaders. In a generated one everything reaches the output, so no compiler can skip a part.

pub const TINY: [&str; 2] =
    [include_str!("../shaders/tiny.fgt"), include_str!("../shaders/tiny.wgsl")];
pub const PBR: [&str; 2] =
    [include_str!("../shaders/pbr.fgt"), include_str!("../shaders/pbr.wgsl")];

/// Paths with their text.
pub type Files = Vec<(String, String)>;

fn lines(count: usize, line: impl Fn(usize) -> String) -> String {
    (0..count).map(|index| line(index) + "\n").collect()
}

/// The PBR shader, in either language, with 100 sets of lighting functions that differ in their
/// constants.
pub fn large(pbr: &str) -> String {
    const COPIES: usize = 100;
    const FUNCTIONS: [&str; 6] = [
        "distribution_ggx",
        "geometry_smith",
        "fresnel_schlick",
        "attenuation",
        "shadow_factor",
        "shade",
    ];
    let (head, rest) = pbr.split_once("//BEGIN").expect("a marker");
    let (lighting, tail) = rest.split_once("//END").expect("a marker");
    let copy = |text: &str, index: usize| {
        let text = text.replace("0.00", &format!("0.00{index}"));
        FUNCTIONS
            .iter()
            .fold(text, |text, name| text.replace(&format!("{name}("), &format!("{name}_{index}(")))
    };
    let call = tail.lines().find(|line| line.contains("shade(")).expect("a call");
    let tail = tail.replace(call, &lines(COPIES, |index| copy(call, index)));
    let tail = tail.replace("fresnel_schlick(", "fresnel_schlick_0(");
    format!("{head}{}{tail}", lines(COPIES, |index| copy(lighting, index)))
}

/// A way in which input can grow: its name, the smaller size, and the files for a size. The shader
/// is main.fgt.
pub type Direction = (&'static str, usize, fn(usize) -> Files);

pub const DIRECTIONS: [Direction; 7] = [
    ("functions", 1000, |count| {
        shader(&lines(count, function), &lines(count, |index| format!("x = g{index}(x)")))
    }),
    ("statements in one function", 2000, |count| {
        let statement = |index| match index % 4 {
            0 => format!("let v{index} = x * {index}.5 + x.yzwx"),
            1 => format!("if x.x > {index}.0 {{ x += v{} }} else {{ x.y = 1.0 }}", index - 1),
            2 => format!("for i in 0..i32(x.z) {{ x *= v{} }}", index - 2),
            _ => format!("x = mix(x, v{}, 0.25)", index - 3),
        };
        shader("", &lines(count, statement))
    }),
    ("nesting", 10, |depth| {
        let level = |index| match index % 2 {
            0 => format!("if x.x > {index}.0 {{ x += x.yzwx"),
            _ => format!("for i in 0..i32(x.z) {{ x.y *= {index}.5"),
        };
        let nest = lines(depth, level) + &"}".repeat(depth);
        shader("", &lines(100, |_| nest.clone()))
    }),
    ("types", 1000, |count| {
        let declare = |index| format!("struct S{index} {{ a: vec4, b: [f32; 2] }}");
        let apply = |index| {
            format!("let s{index} = S{index}(x, [x.y, x.z]) x += s{index}.a * s{index}.b[i32(x.w)]")
        };
        shader(&lines(count, declare), &lines(count, apply))
    }),
    ("constants", 2000, |count| {
        let declare = |index| format!("const C{} = C{index} + vec4({index}.5)", index + 1);
        let items = "const C0 = vec4(1.0)\n".to_owned() + &lines(count, declare);
        shader(&items, &lines(count, |index| format!("x = x * C{index} + x")))
    }),
    ("resources", 1000, |count| {
        let declare = |index| match index % 2 {
            0 => format!("uniform r{index} binding({index}) : sampler2D"),
            _ => format!("buffer r{index} binding({index}) readonly : [vec4]"),
        };
        let read = |index| match index % 2 {
            0 => format!("x += texture(r{index}, x.xy)"),
            _ => format!("x += r{index}[{index}]"),
        };
        shader(&lines(count, declare), &lines(count, read))
    }),
    ("imports", 400, |count| {
        let imports = lines(count, |index| format!("import \"lib/{index}.fgt\""));
        let mut files = shader(&imports, &lines(count, |index| format!("x = g{index}(x)")));
        files.push(("lib/common.fgt".into(), "const SCALE = 2.0".into()));
        files.extend((0..count).map(|index| {
            let text = function(index).replace("0.5", "SCALE");
            (format!("lib/{index}.fgt"), format!("import \"common.fgt\"\n{text}"))
        }));
        files
    }),
];

fn function(index: usize) -> String {
    format!("fn g{index}(a: vec4) -> vec4 {{ let b = sin(a) * 0.5 return b * {index}.0 + a }}")
}

fn shader(items: &str, body: &str) -> Files {
    let stage = "fragment_shader { in value location(0) : vec4 out color location(0) : vec4";
    vec![("main.fgt".into(), format!("{items}{stage}\nlet x = value\n{body}color = x }}\n"))]
}

/// The PBR shader with a constant that makes it differ from the others.
pub fn variant(index: usize) -> String {
    PBR[0].replace("0.045", &format!("0.045{index}1"))
}

/// A folder for a build script.
pub fn folder(count: usize) -> Files {
    (0..count)
        .map(|index| (format!("shaders/d{}/s{index}.fgt", index / 25), variant(index)))
        .collect()
}
