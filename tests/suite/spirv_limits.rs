//! Input past SPIR-V's universal limits gets a located error, and input near them a valid module.

use fgt_core::{Code, DebugInfo};
use fgt_tests::{Program, Result, Runner, Trial, Variant, trial};

use super::passes::lines;

pub fn trials() -> Vec<Trial> {
    vec![
        trial("spirv_limits::long_name", || {
            let name = "a".repeat(70_000);
            refused(&format!("private {name} : u32"), &format!("sum = {name}"), "bytes in a name")
        }),
        trial("spirv_limits::many_variables", || {
            let items = lines(66_000, |n| format!("private p{n} : u32"));
            refused(&items, &lines(66_000, |n| format!("sum += p{n}")), "global variables")
        }),
        trial("spirv_limits::long_instruction", || {
            refused("private all : [Ptr<u32>; 100000]", "sum = all[sum][0]", "words in one")
        }),
        trial("spirv_limits::long_source", || {
            let mut program = program(&format!("// {}\r\n", "é".repeat(100_000)), "sum = 1");
            program.options.debug = DebugInfo::Full;
            let bytes = program.compile(&Variant::PLAIN, &Runner::VULKAN)?[0].to_bytes();
            assert!(bytes.len() > 200_000 && !bytes.windows(2).any(|pair| pair == b"\r\n"));
            Ok(())
        }),
        trial("spirv_limits::chain_of_addresses", || {
            let items = lines(5_000, |n| format!("struct S{n} {{ next: Ptr<S{}> }}", n + 1));
            let items = items + "struct S5000 { x: u32 } push_constant first : Ptr<S0>";
            program(&items, "sum = u32(u64(first.next))")
                .compile(&Variant::PLAIN, &Runner::VULKAN)?;
            Ok(())
        }),
        trial("spirv_limits::copy_of_a_million_fields", || {
            let items = lines(20, |n| format!("struct S{} {{ a: S{n}, b: S{n} }}", n + 1));
            let items = items
                + "struct S0 { a: bool } buffer to binding(1) : S20 uniform from binding(2) : S20";
            let modules = program(&items, "to = from").compile(&Variant::PLAIN, &Runner::VULKAN)?;
            assert!(modules[0].words.len() < 10_000);
            Ok(())
        }),
    ]
}

fn program(items: &str, body: &str) -> Program {
    Program::new(format!(
        "{items}\nbuffer sum binding(0) : u32\ncompute_shader workgroup_size(1) {{ {body} }}"
    ))
}

fn refused(items: &str, body: &str, limit: &str) -> Result {
    let program = program(items, body);
    let failure = program.try_compile(&Variant::PLAIN, program.options.clone()).err();
    let errors = failure.ok_or("it compiles")?.diagnostics.list;
    let error =
        errors.iter().find(|it| it.code == Code::InputTooLarge).ok_or("no limit is named")?;
    assert!(!error.primary.span.is_none() && error.notes[0].contains(limit), "{error:?}");
    Ok(())
}
