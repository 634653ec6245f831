use super::{parse, print};
use crate::base::source::SourceMap;

/// A file of version 1 with every form in it. Never edit it: people have stored files like it.
const VERSION_1: &str = include_str!("version-1.ir");

/// The text printed again, or the error and the text that it underlines.
fn reprint(text: &[u8]) -> Result<String, (String, String)> {
    let mut sources = SourceMap::default();
    match parse(sources.add("a.ir".into(), text), false) {
        Ok(module) => Ok(print(&module)),
        Err(error) => {
            assert!(!error.primary.span.is_none(), "`{}` has no place", error.message);
            Err((error.message, sources.text(error.primary.span).to_owned()))
        }
    }
}

#[track_caller]
fn refuses(declarations: &str, message: &str, place: &str) {
    let (found, text) = reprint(format!("fgt_ir 1\n{declarations}").as_bytes()).unwrap_err();
    assert!(found.contains(message) && text.contains(place), "{found}\nat `{text}`");
}

/// `|` stands for a line break.
#[track_caller]
fn refuses_body(body: &str, message: &str, place: &str) {
    let parameters = "%b: bool, %i: i32, %f: f32, %v: vec3, %p: *function vec3, %t: sampler2D";
    let function = format!("fn @f({parameters}) {{\n{}\nreturn\n}}", body.replace('|', "\n"));
    refuses(&function, message, place);
}

#[test]
fn version_1_opens_and_prints_as_itself() {
    assert_eq!(reprint(VERSION_1.as_bytes()).unwrap(), VERSION_1);
}

#[test]
fn a_file_as_people_save_it_is_the_same_module() {
    let saved = VERSION_1.replace('\n', " // caf@\r\n").replace("    ", "\t");
    let mut bytes = ["\u{FEFF}// Before the version.\r\n", &saved].concat().into_bytes();
    for at in 3..bytes.len() {
        if bytes[at - 3..=at] == *b"caf@" {
            bytes[at] = 0xE9;
        }
    }
    assert_eq!(reprint(&bytes).unwrap(), VERSION_1);
}

#[test]
fn every_half_and_many_floats_keep_their_bits() {
    let halves = (0..=u16::MAX).step_by(7).map(|bits| ("f16", u64::from(bits)));
    let mixed = |seed| crate::base::hash::mix(1, seed);
    let wide = (0..2000).flat_map(|seed| [("f32", mixed(seed) >> 32), ("f64", mixed(seed))]);
    let (mut text, values) = (String::from("fgt_ir 1\n"), halves.chain(wide).collect::<Vec<_>>());
    for (at, (ty, bits)) in values.iter().enumerate() {
        text += &format!("variable @v{at} storage_class(private): {ty} = {ty}({bits:#x})\n");
    }
    let (printed, mut sources) = (reprint(text.as_bytes()).unwrap(), SourceMap::default());
    let module = parse(sources.add("a.ir".into(), printed.as_bytes()), false).unwrap();
    for (global, (ty, bits)) in module.globals.iter().zip(values) {
        let kind = &module.constants.get(global.initializer.unwrap()).kind;
        assert!(*kind == crate::ir::ConstantKind::Scalar(bits), "{ty}({bits:#x})");
    }
}

#[test]
fn the_version_comes_first() {
    assert!(reprint(b"").unwrap_err().0.contains("expected `fgt_ir 1`, found the end"));
    assert!(reprint(b"vertex_shader { }").unwrap_err().0.contains("found `vertex_shader`"));
    assert!(reprint(b"fgt_ir 2").unwrap_err().0.contains("version 2"));
}

#[test]
fn malformed_text_is_refused_where_it_goes_wrong() {
    refuses("doc \"open\nfn", "does not end", "\"");
    refuses("doc \"\\q\" input", "unknown escape", "\\q");
    refuses("fn @f() { return }\nfn @f() { return }", "defined twice", "@f");
    refuses("input @a location(0) location(1): f32", "given twice", "location");
    refuses("input @a entry(0): f32", "no such entry point", "entry(0)");
    refuses("input @a storage_class(private): f32", "expected `variable`", "input");
    refuses("constant @c: u8 = 256u8", "does not fit", "256u8");
    refuses("constant @c: f32 = 1e39", "does not fit", "1e39");
    refuses("constant @c: f32 = 1", "expected `f32`", "1");
    refuses("constant @c: u8 = u8(0x100)", "not a constant of type", "u8(0x100)");
    refuses("constant @c: vec3 = [1.0, 2.0]", "not a constant of type", "[1.0, 2.0]");
    refuses("constant @c: u32 = add 1u32, 2u32", "not known", "add");
    refuses("constant @c constant_id(0): vec2 = zero", "is a scalar", "@c");
    refuses("input @a builtin(gl_frag_coord): vec3", "of `vec4`", "@a");
    refuses("resource_binding @u storage_class(uniform) binding(0): vec4", "cannot hold", "@u");
    refuses("variable @v storage_class(workgroup): f32 = 1.0", "first value", "@v");
    refuses(
        "shader_entry execution_model(vertex): @f\nfn @f() -> i32 { return 1 }",
        "no result",
        "shader_entry",
    );
    refuses_body("%x: f32 = add %f %f", "end of the line", "%f");
    refuses_body("%x: f32 = add %f, %y", "not defined", "%y");
    refuses_body("%x: f32 = plus %f, %f", "an operation", "plus");
}

#[test]
fn layouts_are_checked() {
    let block = |fields: &str| format!("struct $S block std140 {{ {fields} }}");
    refuses(&block("a offset(0): vec4 b offset(8): f32"), "overlaps", "b");
    refuses(&block("a offset(4): vec4"), "not a multiple of 16", "a");
    refuses(&block("a offset(0): [f32; 2 stride(4)]"), "stride of 4", "a");
    refuses(&block("a offset(0): [f32; 2]"), "laid-out type", "a");
    refuses(&block("a offset(0): bool"), "laid-out type", "a");
    refuses(&block("a offset(0) matrix_stride(8): mat2"), "matrix_stride(16)", "a");
    refuses("struct $A { a: f32 } struct $B std430 of($A) { a offset(0): i32 }", "`of`", "$B");
    refuses("struct $A { a: f32 } address $P std430: $A", "is not a block", "$A");
}

#[test]
fn types_are_checked() {
    for line in [
        "%x: f32 = add %f, %i",
        "%x: i32 = remainder %i, %i",
        "%x: bool = less %b, %b",
        "%x: bool = equal %v, %v",
        "%x: f32 = convert %f",
        "%x: f64 = bitcast %f",
        "%x: vec3 = select %b, %v, %v",
        "%x: vec4 = construct %v",
        "%x: vec3 = construct %v",
        "%x: f32 = extract(3) %v",
        "%x: vec2 = shuffle(0, 6) %v, %v",
        "%x: vec3 = matrix_product %v, %v",
        "%x: vec4 = load %p",
        "%x: *private f32 = access %p, %i",
        "%x: *function f32 = access %p, %f",
        "%x: i32 = builtin(sin) %i",
        "store %p, %f",
        "call(@f) %b",
    ] {
        refuses_body(line, "cannot give", line);
    }
    refuses_body("if %i { yield } else { yield }", "cannot give", "if %i");
    refuses_body("%x: f32 = if %b { yield %f } else { yield }", "cannot give", "yield");
    refuses_body("%x: sampler2D = if %b { yield %t } else { yield %t }", "only data", "%x");
    refuses_body("%x: *function bool32 = variable", "without a layout", "%x");
    refuses("input @a: f32 fn @f() { store @a, 1.0\nreturn }", "cannot give", "store");
    let callee = "fn @g(%a: *function f32, %b: *function f32) { return }";
    let caller = |call| {
        format!("{callee} fn @f(%p: *function vec2) {{\n%x: *function f32 = {call}\nreturn }}")
    };
    refuses(&caller("variable\ncall(@g) %x, %x"), "passed twice", "call");
    refuses(&caller("access %p, 0\ncall(@g) %x, %x"), "whole variable", "call");
}

#[test]
fn scopes_and_exits_are_checked() {
    let repeat = "continuing { repeat }";
    refuses_body("%x: f32 = add %x, %f", "not in scope", "add");
    refuses_body(
        "if %b {|%x: f32 = negate %f|yield } else { yield }|%y: f32 = negate %x",
        "not in scope",
        "%y",
    );
    refuses_body("%x: f32 = if %b { yield %x } else { yield %f }", "not in scope", "yield %x");
    refuses_body(
        "loop {|%x: f32 = negate %f|continue } continuing {|%y: f32 = negate %x|repeat }",
        "not in scope",
        "%y",
    );
    refuses_body("break", "cannot stand here", "break");
    refuses_body(&format!("loop {{ yield }} {repeat}"), "cannot stand here", "yield");
    refuses_body(
        &format!("switch %i default {{ loop {{ break_switch }} {repeat}|yield }}"),
        "cannot stand",
        "break_switch",
    );
    for exit in ["break", "continue", "return", "discard", "unreachable", "repeat"] {
        let body =
            format!("loop {{ break }} continuing {{ if %b {{ {exit} }} else {{ yield }}|repeat }}");
        refuses_body(&body, "cannot stand here", exit);
    }
    refuses_body("return", "nothing can follow", "return");
    refuses_body("if %b { } else { yield }", "without saying", "if %b");
    refuses_body("switch %i case 1 { yield } default 1 { yield }", "two cases for 1", "switch");
    refuses_body("builtin(terminate_ray)", "must follow", "terminate_ray");
}

#[test]
fn nesting_is_bounded_on_a_small_stack() {
    let nested = |depth: usize| {
        let (open, close) = ("if true {\n".repeat(depth), "yield } else { yield }\n".repeat(depth));
        format!("fgt_ir 1\nfn @f() {{\n{open}{close}return }}")
    };
    let run = move || {
        assert!(reprint(nested(crate::base::limit::REGION_DEPTH).as_bytes()).is_ok());
        assert!(reprint(nested(100_000).as_bytes()).unwrap_err().0.contains("nested"));
        refuses(&format!("input @a: {}", "[".repeat(100_000)), "nested", "[");
    };
    std::thread::Builder::new().stack_size(1 << 20).spawn(run).unwrap().join().unwrap();
}

#[test]
fn damaged_text_gives_a_module_or_a_located_error() {
    let words: Vec<&str> = VERSION_1.split_inclusive([' ', '\n', '(', ')', ',', ':']).collect();
    let mut accepted = 0;
    for seed in 0..1500 {
        let pick = |salt| crate::base::hash::mix(seed, salt) as usize % words.len();
        let mut damaged = words.clone();
        match seed % 4 {
            0 => damaged.truncate(pick(1)),
            1 => damaged[pick(1)] = "",
            _ => damaged[pick(1)] = words[pick(2)],
        }
        if let Ok(printed) = reprint(damaged.concat().as_bytes()) {
            assert_eq!(reprint(printed.as_bytes()).unwrap(), printed);
            accepted += 1;
        }
    }
    assert!((100..1000).contains(&accepted), "{accepted}");
}
