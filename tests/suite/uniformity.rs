//! Where NonUniform goes, which indices need it, and which barriers draw a warning.
//!
//! No validator notices a missing decoration and lavapipe often hides it, so these read the
//! instructions.

use std::collections::BTreeSet;

use fgt_core::{Code, Options, Source};
use fgt_tests::{Job, Module, Place, Program, Random, Result, Trial, Variant, khronos, trial};

pub fn trials() -> Vec<Trial> {
    let kinds = KINDS.iter().map(|kind| {
        trial(format!("uniformity::kinds::{}", kind.name), move || decorates_every_access(kind))
    });
    kinds
        .chain([
            trial("uniformity::indices", indices),
            trial("uniformity::barriers", barriers),
            trial("uniformity::what_is_proved_holds", what_is_proved_holds),
        ])
        .collect()
}

/// An array of descriptors, called `all`.
struct Kind {
    name: &'static str,
    keyword: &'static str,
    modifiers: &'static str,
    ty: &'static str,
    /// What the names of its indexing capabilities start with.
    capability: &'static str,
    /// A statement that uses the element `IT`, the instruction that it becomes, and the instruction
    /// that makes the operand which must be decorated.
    accesses: &'static [(&'static str, &'static str, &'static str)],
}

const KINDS: &[Kind] = &[
    Kind {
        name: "uniform_buffer",
        keyword: "uniform",
        modifiers: "",
        ty: "Pair",
        capability: "UniformBuffer",
        accesses: &[
            ("color = IT.second", "OpLoad %v4float", "OpAccessChain"),
            ("color.x = IT.second[pushed]", "OpLoad %float", "OpAccessChain"),
        ],
    },
    Kind {
        name: "storage_buffer",
        keyword: "buffer",
        modifiers: "",
        ty: "List",
        capability: "StorageBuffer",
        accesses: &[
            ("color = IT.items[pushed]", "OpLoad %v4float", "OpAccessChain"),
            ("IT.items[1] = vec4(1.0)", "OpStore", "OpAccessChain"),
            ("atomic_add(IT.count, 1)", "OpAtomicIAdd", "OpAccessChain"),
            ("color.x = f32(IT.items.len())", "OpArrayLength", "OpAccessChain"),
        ],
    },
    Kind {
        name: "combined_sampler",
        keyword: "uniform",
        modifiers: "",
        ty: "sampler2D",
        capability: "SampledImage",
        accesses: &[
            ("color = texture(IT, vec2(0.5))", "OpImageSampleImplicitLod", "OpLoad"),
            ("color = texture_lod(IT, vec2(0.5), 1.0)", "OpImageSampleExplicitLod", "OpLoad"),
            ("color = texture_gather(IT, vec2(0.5))", "OpImageGather", "OpLoad"),
            ("color.xy = texture_query_lod(IT, vec2(0.5))", "OpImageQueryLod", "OpLoad"),
            ("color = texel_fetch(IT, ivec2(0), 0)", "OpImageFetch", "OpImage"),
            ("color.xy = vec2(texture_size(IT, 0))", "OpImageQuerySizeLod", "OpImage"),
            ("color.x = f32(texture_query_levels(IT))", "OpImageQueryLevels", "OpImage"),
        ],
    },
    Kind {
        name: "sampled_image",
        keyword: "uniform",
        modifiers: "",
        ty: "texture2D",
        capability: "SampledImage",
        accesses: &[
            (
                "color = texture(sampler2D(IT, one_sampler), vec2(0.5))",
                "OpImageSampleImplicitLod",
                "OpSampledImage",
            ),
            ("color = texel_fetch(IT, ivec2(0), 0)", "OpImageFetch", "OpLoad"),
            ("color.xy = vec2(texture_size(IT, 0))", "OpImageQuerySizeLod", "OpLoad"),
        ],
    },
    Kind {
        name: "sampler",
        keyword: "uniform",
        modifiers: "",
        ty: "sampler",
        capability: "SampledImage",
        accesses: &[(
            "color = texture(sampler2D(one_texture, IT), vec2(0.5))",
            "OpImageSampleImplicitLod",
            "OpSampledImage",
        )],
    },
    Kind {
        name: "storage_image",
        keyword: "uniform",
        modifiers: "r32ui",
        ty: "uimage2D",
        capability: "StorageImage",
        accesses: &[
            ("color = vec4(image_load(IT, ivec2(0)))", "OpImageRead", "OpLoad"),
            ("image_store(IT, ivec2(0), uvec4(1))", "OpImageWrite", "OpLoad"),
            ("color.xy = vec2(image_size(IT))", "OpImageQuerySize", "OpLoad"),
            ("image_atomic_add(IT, ivec2(0), 1)", "OpAtomicIAdd", "OpImageTexelPointer"),
        ],
    },
    Kind {
        name: "input_attachment",
        keyword: "uniform",
        modifiers: "input_attachment_index(0)",
        ty: "subpassInput",
        capability: "InputAttachment",
        accesses: &[("color = subpass_load(IT)", "OpImageRead", "OpLoad")],
    },
    Kind {
        name: "uniform_texel_buffer",
        keyword: "uniform",
        modifiers: "",
        ty: "textureBuffer",
        capability: "UniformTexelBuffer",
        accesses: &[
            ("color = texel_fetch(IT, 0)", "OpImageFetch", "OpLoad"),
            ("color.x = f32(texture_size(IT))", "OpImageQuerySize", "OpLoad"),
        ],
    },
    Kind {
        name: "storage_texel_buffer",
        keyword: "uniform",
        modifiers: "r32ui",
        ty: "uimageBuffer",
        capability: "StorageTexelBuffer",
        accesses: &[
            ("color = vec4(image_load(IT, 0))", "OpImageRead", "OpLoad"),
            ("image_store(IT, 0, uvec4(1))", "OpImageWrite", "OpLoad"),
            ("image_atomic_add(IT, 0, 1)", "OpAtomicIAdd", "OpImageTexelPointer"),
        ],
    },
];

fn decorates_every_access(kind: &Kind) -> Result {
    let Kind { keyword, modifiers, ty, capability, .. } = kind;
    let mut modules = Vec::new();
    for (access, consumer, producer) in kind.accesses {
        let using = |element| access.replace("IT", element);
        let mut routes = vec![
            (String::new(), using("all[INDEX]")),
            (format!("fn touch(i: u32) {{ {} }}", using("all[i]")), "touch(INDEX)".into()),
            ("fn pick() -> u32 { return INDEX }".into(), using("all[pick()]")),
        ];
        if !matches!(*ty, "Pair" | "List") {
            let function = format!("fn touch(it: {ty}) {{ {} }}", using("it"));
            routes.push((function, "touch(all[INDEX])".into()));
        }
        for (function, body) in &routes {
            for (length, index) in [("4", "varying"), ("", "varying"), ("4", "pushed"), ("", "2")] {
                let text = format!(
                    "struct Pair {{ first: vec4, second: vec4 }}
                    struct List {{ count: u32, items: [vec4] }}
                    {keyword} all[{length}] binding(0) {modifiers} : {ty}
                    uniform one_texture binding(1) : texture2D
                    uniform one_sampler binding(2) : sampler
                    push_constant pushed : u32
                    in varying location(0) : u32
                    out color location(0) : vec4
                    {function}
                    fragment_shader {{ color = vec4(0.0) {body} }}"
                )
                .replace("INDEX", index);
                let mut wanted = BTreeSet::new();
                if index == "varying" {
                    wanted.insert("ShaderNonUniform".into());
                    wanted.insert(format!("{capability}ArrayNonUniformIndexing"));
                }
                if length.is_empty() {
                    wanted.insert("RuntimeDescriptorArray".into());
                }
                let dynamic = format!("{capability}ArrayDynamicIndexing");
                if index != "2" {
                    wanted.insert(dynamic.clone());
                }
                for variant in [Variant::PLAIN, Variant::OPTIMIZED] {
                    let module = compile(&text, &variant)?;
                    let listing = khronos::disassemble(&module)?;
                    let mut declared = indexing_capabilities(&listing);
                    // Unless it is optimised, a constant that passes through a call is no constant.
                    if index == "2" && variant.name == "plain" && !function.is_empty() {
                        declared.remove(&dynamic);
                    }
                    assert_eq!(declared, wanted, "{text}\n{listing}");
                    let is_right = match index {
                        "varying" => consumes_decorated(&listing, consumer, producer),
                        _ => !listing.contains("NonUniform"),
                    };
                    assert!(is_right, "{}: {consumer} in\n{text}\n{listing}", variant.name);
                    modules.push(module);
                }
            }
        }
    }
    khronos::validate(&modules, Options::default().target, &[])
}

fn compile(text: &str, variant: &Variant) -> Result<Module> {
    Ok(Program::new(text).try_compile(variant, Options::default())?.remove(0))
}

fn indexing_capabilities(listing: &str) -> BTreeSet<String> {
    let names = listing.lines().filter_map(|line| line.trim().strip_prefix("OpCapability "));
    let matters =
        |name: &&str| ["Indexing", "NonUniform", "Descriptor"].iter().any(|it| name.contains(it));
    names.filter(matters).map(String::from).collect()
}

/// Whether some `consumer` takes, as its first operand, a decorated result of a `producer`.
fn consumes_decorated(listing: &str, consumer: &str, producer: &str) -> bool {
    listing.lines().any(|line| {
        let Some((result, operands)) = line.split_once(&format!("{consumer} ")) else {
            return false;
        };
        let has_type_first = result.contains('=') && !consumer.contains('%');
        let operand = operands.split(' ').nth(has_type_first.into()).unwrap_or("");
        listing.contains(&format!("OpDecorate {operand} NonUniform\n"))
            && listing.contains(&format!(" {operand} = {producer} "))
    })
}

const RESOURCES: &str = "
    buffer results[4] binding(0) : [u32]
    buffer table binding(1) readonly : [u32]
    buffer scratch binding(2) : [u32]
    uniform setting binding(3) : u32
    push_constant pushed : u32
    const CHOSEN constant_id(0) : u32 = 1
    shared common : u32
    private own : u32
    fn same(x: u32) -> u32 { return x }
    fn sign_of(x: u32) -> u32 { if x > 1 { return 1 } return 0 }
    fn set_if(inout x: u32, condition: bool) { if !condition { return } x = 1 }
    fn assign(inout x: u32, value: u32) { x = value }
    fn wait() { barrier() }
    fn wait_if(condition: bool) { if condition { barrier() } }
";

fn compute(size: &str, body: &str) -> String {
    format!(
        "{RESOURCES} compute_shader workgroup_size({size}) {{
            let lane = gl_local_invocation_index
            {body}
        }}"
    )
}

/// In each, `USE(index)` indexes an array of descriptors.
const UNIFORM: &[&str] = &[
    "USE(pushed)",
    "USE(setting + CHOSEN)",
    "USE(table[pushed])",
    "USE(table.len())",
    "USE(gl_work_group_id.x + gl_num_work_groups.y)",
    "USE(gl_global_invocation_id.y)",
    "if lane < 2 { USE(pushed) }",
    "if lane < 2 { return } USE(pushed)",
    "let i = 0u32 if pushed > 1 { i = setting } USE(i)",
    "if lane < 2 { let i = 0u32 if pushed > 1 { i = setting } USE(i) }",
    "for i in 0..pushed { USE(i) }",
    "for i in 0..pushed { if lane == i { continue } USE(i) }",
    "if lane < 2 { let i = 0u32 while i < pushed { USE(i) i += 1 } }",
    "scratch[lane] = same(lane) USE(same(pushed))",
    "USE(sign_of(pushed))",
    "let i = 0u32 set_if(i, pushed > 1) USE(i)",
    "let i = 0u32 match pushed { 0 => { i = 2 } _ => { i = setting } } USE(i)",
];

const NON_UNIFORM: &[&str] = &[
    "USE(lane)",
    "USE(gl_global_invocation_id.x)",
    "USE(gl_global_invocation_id.yx.y)",
    "USE(nonuniform(pushed))",
    "USE(table[lane])",
    "scratch[lane] = lane USE(scratch[0])",
    "USE(atomic_add(scratch[0], 1))",
    "common = lane USE(common)",
    "own = lane USE(own)",
    "USE(subgroup_broadcast_first(lane))",
    "USE(if lane < 2 { 0u32 } else { 1u32 })",
    "let i = 0u32 if lane < 2 { i = 1 } USE(i)",
    "let i = 0u32 if lane < 2 { if pushed > 1 { i = 1 } } USE(i)",
    "let i = 0u32 match lane { 0 => { i = 2 } _ => { } } USE(i)",
    "let i = 0u32 while i < lane { i += 1 } USE(i)",
    "let i = 0u32 loop { i += 1 if i > lane { break } } USE(i)",
    "let i = 0u32 for k in 0..pushed { if k == lane { continue } i += 1 } USE(i)",
    "let i = 0u32 for k in 0..pushed { USE(i) i = lane + k }",
    "let list = [0u32; 4] list[lane] = 1 USE(list[pushed])",
    "let list = [0u32, 1, 2, 3] USE(list[lane])",
    "USE(same(same(lane)))",
    "USE(sign_of(lane))",
    "let i = 0u32 set_if(i, lane > 1) USE(i)",
    "let i = 0u32 if lane > 1 { assign(i, 1) } USE(i)",
    "let i = 0u32 assign(i, lane) USE(i)",
    "USE(u32(lane > 1 && pushed > 1))",
];

/// A stage's block, with whether its index is uniform over a whole draw or launch.
const STAGES: &[(&str, bool)] = &[
    ("vertex_shader { USE(u32(gl_draw_id)) }", true),
    ("vertex_shader { USE(u32(gl_instance_index)) }", false),
    ("vertex_shader { USE(u32(gl_view_index)) }", false),
    ("fragment_shader { in i location(0) flat : u32 USE(i) }", false),
    ("fragment_shader { USE(u32(gl_primitive_id)) }", false),
    ("tess_control_shader vertices(1) { USE(u32(gl_primitive_id)) }", false),
    ("raygen_shader { USE(gl_launch_size.x) }", true),
    ("closest_hit_shader { USE(u32(gl_instance_custom_index)) }", false),
    ("closest_hit_shader { shader_record material : u32 USE(material) }", false),
];

fn is_proved(text: &str, variant: &Variant) -> Result<bool> {
    let text = text.replace("USE(", "touch(") + "fn touch(i: u32) { results[i][0] = 1 }";
    let listing = khronos::disassemble(&compile(&text, variant)?)?;
    Ok(!listing.contains("OpCapability ShaderNonUniform"))
}

fn indices() -> Result {
    let uniform = UNIFORM.iter().map(|body| (compute("4", body), true));
    let varying = NON_UNIFORM.iter().map(|body| (compute("4", body), false));
    let stages =
        STAGES.iter().map(|(block, is_uniform)| (format!("{RESOURCES}{block}"), *is_uniform));
    let mut wrong = String::new();
    for (text, is_uniform) in uniform.chain(varying).chain(stages) {
        for variant in [Variant::PLAIN, Variant::OPTIMIZED] {
            if is_proved(&text, &variant)? != is_uniform {
                wrong += &format!("{}: {}\n", variant.name, &text[RESOURCES.len()..]);
            }
        }
    }
    if wrong.is_empty() { Ok(()) } else { Err(wrong.into()) }
}

const SAFE_BARRIERS: &[&str] = &[
    "if lane == 0 { common = 1 } barrier()",
    "if gl_work_group_id.x >= pushed { return } barrier()",
    "if gl_global_invocation_id.y >= setting { return } barrier()",
    "let id = ivec2(gl_global_invocation_id.xy) if id.y > 3 { return } barrier()",
    "for i in 0..setting { if lane == i { common = i } barrier() }",
    "let step = 32u32 while step > 0 { if lane < step { common += 1 } barrier() step >>= 1 }",
    "loop { if lane == 0 { common = atomic_add(scratch[0], 1) } barrier() if common > 9 { break } }",
    "if scratch[gl_work_group_id.x] == 0 { return } scratch[lane] = 1 barrier()",
    "for i in 0..lane { common += i } barrier()",
    "for i in 0..pushed { barrier() if lane == i { continue } common = i }",
    "let i = 0u32 while i < pushed { i += 1 barrier() if lane == i { continue } common = i }",
    "for i in 0..pushed { for k in 0..4u32 { if k == lane { break } } barrier() }",
    "common = sign_of(lane) if sign_of(pushed) == 1 { wait() }",
    "wait_if(pushed > 1) barrier() if lane > 1 { return } common = 1",
    "if lane < 2 { memory_barrier_shared() subgroup_barrier() }",
    "if subgroup_broadcast_first(common) > 1 { barrier() }",
];

const DIVERGENT_BARRIERS: &[&str] = &[
    "if lane == 0 { barrier() }",
    "if gl_global_invocation_id.x >= pushed { return } barrier()",
    "for i in 0..lane { barrier() }",
    "for i in 0..pushed { if i == lane { continue } barrier() }",
    "for i in 0..pushed { barrier() if i == lane { break } }",
    "for i in 0..pushed { barrier() if i == lane { return } }",
    "for i in 0..pushed { if i == lane { return } } barrier()",
    "match lane { 0 => { } _ => { barrier() } }",
    "if scratch[lane] == 0 { wait() }",
    "wait_if(lane > 1)",
    "if atomic_add(common, 1) == 0 { barrier() }",
    "if subgroup_elect() { barrier() }",
    "let done = false if lane == 0 { done = true } if !done { barrier() }",
    "if lane == 0 { control_barrier(gl_scope_workgroup, gl_scope_workgroup, 0, 0) }",
];

fn barriers() -> Result {
    let safe = SAFE_BARRIERS.iter().map(|body| ("64", body, 0));
    let divergent = DIVERGENT_BARRIERS.iter().map(|body| ("64", body, 1));
    for (size, body, expected) in safe.chain(divergent) {
        let text = compute(size, body);
        let source = Source::text("shader.fgt", text.as_bytes());
        let warnings = fgt_core::compile(source, &Options::default())?.warnings;
        let count = warnings.list.iter().filter(|it| it.code == Code::DivergentBarrier).count();
        assert_eq!(count, expected, "{body}\n{warnings}");
    }
    Ok(())
}

/// Runs random control flow. Where the index at its end is not decorated, it must be one value.
fn what_is_proved_holds() -> Result {
    let (mut random, mut proved) = (Random::new(7), 0);
    for _ in 0..Random::rounds(200) {
        let mut flow = Flow { random: &mut random, loops: 0, exit: "return a" };
        let helper = flow.block(2);
        flow.exit = "return";
        let body = flow.block(2);
        let text = format!(
            "buffer results[2] binding(0) : [u32]
            buffer seen binding(1) : [u32]
            buffer table binding(2) readonly : [u32]
            fn inner(first: u32, inout b: u32) -> u32 {{ b += 1 return first }}
            fn outer(a: u32, inout b: u32) -> u32 {{
                let lane = gl_local_invocation_index let c = 1u32 {} return c
            }}
            compute_shader workgroup_size(4) {{
                let lane = gl_local_invocation_index
                let a = table[0] let b = table[1] let c = 2u32
                {body}
                seen[lane] = a + 1
                results[a % 2][lane] = 1
            }}",
            helper.replace("outer(", "inner(")
        );
        let mut program = Program::new(text.as_str());
        // OpenGL refuses the index in a variant that does not prove it.
        program.skip.push("opengl".into());
        let is_decorated = |variant| -> Result<bool> {
            Ok(khronos::disassemble(&compile(&text, variant)?)?.contains("NonUniform"))
        };
        if is_decorated(&Variant::PLAIN)? && is_decorated(&Variant::OPTIMIZED)? {
            continue;
        }
        let job = Job::compute(1).input(1, [0u32; 4]).input(2, [1u32, 2, 0, 3]);
        let job =
            (0..2).fold(job, |job, element| job.input(Place::Binding(0, 0, element), [0u32; 4]));
        for run in program.run_briefly(&[Variant::PLAIN], &job)? {
            // An invocation that returned early left its zero.
            let seen: BTreeSet<u32> =
                run.outputs.get::<u32>(1).into_iter().filter(|&it| it != 0).collect();
            assert!(seen.len() <= 1, "{}: {seen:?} from\n{text}", run.name);
        }
        proved += 1;
    }
    assert!(proved >= 20, "only {proved} programs had an index that was proved uniform");
    Ok(())
}

/// Writes random statements over the variables `a`, `b` and `c`.
struct Flow<'a> {
    random: &'a mut Random,
    loops: u32,
    exit: &'static str,
}

impl Flow<'_> {
    fn value(&mut self) -> &'static str {
        match self.random.below(30) {
            0 => "lane",
            _ => self.random.pick(&["a", "b", "a + 1", "a + c", "b + 1", "table[c % 4]", "3u32"]),
        }
    }

    fn block(&mut self, depth: u32) -> String {
        let count = 1 + self.random.below(3);
        (0..count).map(|_| self.statement(depth) + "\n").collect()
    }

    fn statement(&mut self, depth: u32) -> String {
        let (target, value) = (self.random.pick(&["a", "a", "b", "c"]), self.value());
        // Data that differs is easy to follow, so `lane` mostly steers.
        let steer = if self.random.below(3) == 0 { "lane" } else { value };
        let condition = format!("({steer}) % 2 == {}", self.random.below(2));
        match self.random.below(if depth == 0 { 6 } else { 11 }) {
            0 if self.loops > 0 => format!("if {condition} {{ break }}"),
            1 if self.loops > 0 => format!("if {condition} {{ continue }}"),
            2 if self.random.below(3) == 0 => format!("if {condition} {{ {} }}", self.exit),
            3 => format!("{target} = outer({value}, {})", self.random.pick(&["a", "b", "c"])),
            4 if self.random.below(2) == 0 => format!("let {target} = {value}"),
            0..=5 => format!("{target} = {value}"),
            6 | 7 => format!("if {condition} {{ {} }}", self.block(depth - 1)),
            8 => {
                let (first, other) = (self.block(depth - 1), self.block(depth - 1));
                format!("match ({steer}) % 3 {{ 0 => {{ {first} }} _ => {{ {other} }} }}")
            }
            _ => {
                self.loops += 1;
                let body = self.block(depth - 1);
                self.loops -= 1;
                format!("for _i in 0..({steer}) % 4 {{ {body} }}")
            }
        }
    }
}
