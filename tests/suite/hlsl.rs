//! HLSL's entry points and bindings, and HLSL as people save it and as nobody should write it.

use fgt_core::reflect::ResourceKind;
use fgt_core::{Code, Compilation, Failure, Options, Source, Stage};
use fgt_tests::{Result, Trial, on_small_stack, trial};

use super::glsl::nested;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("hlsl::entry_points_are_chosen_by_name", entry_points_are_chosen_by_name),
        trial("hlsl::bindings_follow_registers", bindings_follow_registers),
        trial("hlsl::heaps_take_the_last_bindings", heaps_take_the_last_bindings),
        trial(
            "hlsl::stored_resources_are_used_only_where_they_reach",
            stored_resources_are_used_only_where_they_reach,
        ),
        trial("hlsl::thousands_of_instances_compile", thousands_of_instances_compile),
        trial("hlsl::files_as_people_save_them", files_as_people_save_them),
        trial("hlsl::deep_inputs_compile_or_are_refused", deep_inputs_compile_or_are_refused),
    ]
}

/// Compiles on a stack of 1 MiB.
fn compile(text: &[u8]) -> std::result::Result<Compilation, Failure> {
    on_small_stack(|| fgt_core::compile(Source::text("a.hlsl", text), &Options::default()))
}

fn in_main(before: &str, body: &str) -> String {
    format!(
        "RWStructuredBuffer<int> b;\n{before}\n[numthreads(1, 1, 1)]\nvoid main() {{ {body} }}\n"
    )
}

fn entry_points_are_chosen_by_name() -> Result {
    let text =
        "float4 first() : SV_Position { return 1; } float4 second() : SV_Target { return 2; }";
    let (source, options) = (Source::text("a.hlsl", text), Options::default());
    assert!(fgt_core::compile(source.clone(), &options)?.shaders.is_empty());
    let shaders =
        fgt_core::compile(source.clone().stage(Stage::Fragment).entry("second"), &options)?.shaders;
    assert_eq!(
        (shaders.len(), shaders[0].stage, shaders[0].name.as_deref()),
        (1, Stage::Fragment, Some("second"))
    );
    let failure =
        fgt_core::compile(source.stage(Stage::Vertex), &options).err().ok_or("it has no `main`")?;
    assert_eq!(failure.diagnostics.list[0].code, Code::UnknownName);
    Ok(())
}

fn bindings_follow_registers() -> Result {
    let before = "SamplerState how : register(s0); Texture2D color : register(t0); float loose;
        [[vk::binding(2)]] AppendStructuredBuffer<int> list : register(u9, space3);
        cbuffer Far : register(b5, space1) { int far; }
        cbuffer Bare : register(b7, space1) { Buffer<int> inside; }";
    let text = in_main(before, "list.Append(far); b[0] = loose * color.SampleLevel(how, 0, 0).r;");
    let resources = compile(text.as_bytes())?.reflection.resources;
    let mut found: Vec<_> = resources.iter().map(|it| (it.set, it.binding, &*it.name)).collect();
    found.sort();
    assert_eq!(
        found,
        [
            (0, 0, "color"),
            (0, 1, "b"),
            (0, 2, "list"),
            (0, 3, "globals"),
            (0, 4, "list_counter"),
            (1, 5, "Far"),
            (1, 7, "inside")
        ]
    );
    assert!(resources.iter().any(|it| it.kind == ResourceKind::CombinedImageSampler));
    Ok(())
}

fn heaps_take_the_last_bindings() -> Result {
    let before = "struct Gain { int by; }; Buffer<int> fixed : register(t2); void unused() { Texture3D t = ResourceDescriptorHeap[0]; }";
    let body =
        "SamplerState how = SamplerDescriptorHeap[0]; Texture2D image = ResourceDescriptorHeap[1];
        ConstantBuffer<Gain> gain = ResourceDescriptorHeap[2];
        AppendStructuredBuffer<int> list = ResourceDescriptorHeap[3];
        list.Append(b[0] + fixed[0] + gain.by * image.SampleLevel(how, 0, 0).r);";
    let compilation = compile(in_main(before, body).as_bytes())?;
    let mut found: Vec<_> =
        compilation.reflection.resources.iter().map(|it| (it.binding, &*it.name)).collect();
    found.sort();
    let heap = [(1, "resource_heap_1"), (1, "resource_heap_2"), (1, "resource_heap_3")];
    assert_eq!(
        found,
        [
            &[(0, "b")],
            &heap[..],
            &[(2, "fixed"), (3, "sampler_heap_0"), (4, "resource_heap_3_counter")]
        ]
        .concat()
    );
    Ok(())
}

/// `text` for each number below `count`, with that in place of `#`.
fn numbered(count: u32, text: &str) -> String {
    (0..count).map(|at| text.replace('#', &at.to_string())).collect()
}

fn stored_resources_are_used_only_where_they_reach() -> Result {
    let before = numbered(300, "Texture2D image#; SamplerState how#;")
        + "
        struct Map { Texture2D image; SamplerState how; };
        Map map(Texture2D image, SamplerState how) { Map made = { image, how }; return made; }
        int at(Map map) { return map.image.SampleLevel(map.how, 0, 0).r; }
        static Map maps[2];
        static struct { Map read, unread; } both = { image297, how297, image298, how298 };";
    let body = numbered(297, "b[0] += at(map(image#, how#));")
        + "maps[b[0]] = map(image299, how299); b[0] = at(both.read);";
    let (text, mut options) = (in_main(&before, &body), Options::default());
    options.optimize = false;
    let compilation = fgt_core::compile(Source::text("a.hlsl", &text), &options)?;
    let resources = compilation.reflection.resources.iter();
    let unused: Vec<_> =
        resources.filter(|it| !it.stages.contains(Stage::Compute)).map(|it| &*it.name).collect();
    assert_eq!(unused, ["image298", "how298", "image299", "how299"]);
    // Each texture is sampled with its own sampler, and with no other.
    let module = rspirv::dr::load_words(&compilation.shaders[0].words)?;
    let is_sample = |it: &&rspirv::dr::Instruction| it.class.opname == "ImageSampleExplicitLod";
    assert_eq!(module.all_inst_iter().filter(is_sample).count(), 298);
    Ok(())
}

fn thousands_of_instances_compile() -> Result {
    let shared = "void bump(inout int x) { x++; } template <int N> struct Box { int a; }; template <int N> int open(Box<N> box) { return box.a + N; }";
    for (each, body) in [
        ("groupshared int shared#;", "bump(shared#);"),
        ("", "b[0] += open((Box<#>)1);"),
        (
            "struct S# { int a; };",
            "b[0] += ((StructuredBuffer<S#>)ResourceDescriptorHeap[#])[0].a;",
        ),
    ] {
        compile(in_main(&(numbered(1800, each) + shared), &numbered(1800, body)).as_bytes())?;
    }
    Ok(())
}

fn files_as_people_save_them() -> Result {
    let clean = in_main("// A comment.\n#define NEXT(a) \\\n    (a + 1)", "b[0] = NEXT(b[0]);");
    let expected = compile(clean.as_bytes())?.shaders.remove(0).words;
    for variant in [
        ["\u{FEFF}", &clean].concat().into_bytes(),
        clean.replace('\n', "\r\n").into_bytes(),
        clean.replace('\n', "\r").into_bytes(),
        [b"// Caf\xE9\n", clean.as_bytes()].concat(),
    ] {
        assert_eq!(compile(&variant)?.shaders[0].words, expected);
    }
    Ok(())
}

fn deep_inputs_compile_or_are_refused() -> Result {
    let code = |text: String| {
        compile(text.as_bytes()).err().map(|failure| failure.diagnostics.list[0].code)
    };
    let before = "int f(int x) { return x; } template <typename T> struct Box { int a; };";
    for (open, close) in [
        ("(", ")"),
        ("f(", ")"),
        ("::f(", ")"),
        ("b[", "]"),
        ("b.Load(", ")"),
        ("(int)", ""),
        ("sizeof(", ")"),
    ] {
        let text =
            |depth| in_main(before, &format!("b[0] = {};", nested(open, "b[1]", close, depth)));
        assert_eq!(
            [120, 10_000].map(|depth| code(text(depth))),
            [None, Some(Code::NestingTooDeep)],
            "{open}"
        );
    }
    assert_eq!(code(in_main("", &format!("b[0] = 0{};", " + b[1]".repeat(5000)))), None);
    let tests = |count| in_main("", &("if (int x = b[0]) b[1] = x; else ".repeat(count) + ";"));
    assert_eq!([60, 10_000].map(|count| code(tests(count))), [None, Some(Code::NestingTooDeep)]);
    let boxes = |depth| in_main(before, &(nested("Box<", "int", ">", depth) + " boxed;"));
    assert_eq!([28, 10_000].map(|depth| code(boxes(depth))), [None, Some(Code::NestingTooDeep)]);
    for depth in [0, 1, 3, 100] {
        let value = nested("abs(", "Endless<N + 1>::value", ")", depth);
        let template =
            format!("template <int N> struct Endless {{ static const int value = {value}; }};");
        assert_eq!(
            code(in_main(&template, "b[0] = Endless<0>::value;")),
            Some(Code::NestingTooDeep)
        );
    }
    let bases: String = (0..10_000).map(|at| format!("struct S{} : S{at} {{}};", at + 1)).collect();
    assert!(code(in_main(&format!("struct S0 {{}}; {bases}"), "")).is_some());
    assert_eq!(
        code(in_main("int g(int x = g()) { return x; }", "g();")),
        Some(Code::NestingTooDeep)
    );
    Ok(())
}
