//! `fgt strip` and `fgt build --emit asm`.

use std::io::Write;
use std::process::{Command, Output, Stdio};

const SHADER: &str = "struct Light { color: vec4 }
buffer light binding(0) : Light
compute_shader workgroup_size(1) {
    light.color *= 2.0
    if PRINTS { debug_printf(\"doubled\") }
}
const PRINTS = false";

/// Runs `fgt` from stdin to stdout.
fn run(line: &str, input: &[u8]) -> Output {
    let mut command = Command::new(env!("CARGO_BIN_EXE_fgt"));
    command.args(line.split(' ')).args(["-", "-o", "-", "--color", "never"]);
    let piped = Stdio::piped;
    let mut child = command.stdin(piped()).stdout(piped()).stderr(piped()).spawn().unwrap();
    // It stops reading what is plainly not SPIR-V.
    _ = child.stdin.take().unwrap().write_all(input);
    child.wait_with_output().unwrap()
}

fn output(line: &str, input: &[u8]) -> Vec<u8> {
    let output = run(line, input);
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    output.stdout
}

fn opcodes(bytes: &[u8]) -> Vec<&'static str> {
    let module = rspirv::dr::load_bytes(bytes).unwrap();
    module.all_inst_iter().map(|instruction| instruction.class.opname).collect()
}

fn swapped(bytes: &[u8]) -> Vec<u8> {
    bytes.chunks(4).flat_map(|word| word.iter().rev().copied()).collect()
}

#[test]
fn strip_leaves_what_debug_none_writes() {
    let bare = output("build --debug none", SHADER.as_bytes());
    let full = output("build --debug full -D PRINTS=true", SHADER.as_bytes());
    for debug in ["Name", "MemberName", "Source", "String", "Line", "ExtInst", "Extension"] {
        assert!(opcodes(&full).contains(&debug), "{debug}");
    }
    let stripped = output("strip", &full);
    assert_eq!(opcodes(&stripped), opcodes(&bare));
    assert_eq!(output("strip", &bare), bare);
    assert_eq!(output("strip", &swapped(&full)), swapped(&stripped));
}

#[test]
fn strip_keeps_instructions_that_it_does_not_know() {
    let mut module = output("build --debug none", SHADER.as_bytes());
    module.splice(20..20, [0xFE, 0xFF, 2, 0, 7, 0, 0, 0]);
    assert_eq!(output("strip", &module), module);
}

#[test]
fn strip_refuses_what_is_not_a_whole_module() {
    let module = output("build", SHADER.as_bytes());
    let zero_length = [&module[..20], &[0; 4]].concat();
    let cut = |count: usize| &module[..module.len() - count];
    let mut printed = String::new();
    for bad in [b"", SHADER.as_bytes(), cut(1), cut(4), &module[..8], &module[..24], &zero_length] {
        let output = run("strip", bad);
        assert_eq!((output.status.code(), output.stdout.len()), (Some(1), 0));
        printed += &String::from_utf8(output.stderr).unwrap();
    }
    let length = (module.len() - 1).to_string();
    assert_eq!(printed.replace(&length, "N"), include_str!("../../tests/errors/not_spirv.stderr"));
}

#[test]
fn build_writes_assembly() {
    let text = String::from_utf8(output("build --emit asm", SHADER.as_bytes())).unwrap();
    for line in ["OpEntryPoint GLCompute", "OpMemberName", "\"color\"", "OpFunctionEnd\n"] {
        assert!(text.contains(line), "{text}");
    }
}
