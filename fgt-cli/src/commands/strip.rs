//! `fgt strip`: takes the debug information out of any SPIR-V file.
//!
//! It reads instructions only as far as their lengths and opcodes, so it keeps those that are newer
//! than it is.

use std::collections::HashSet;
use std::io::Read;
use std::path::{Path, PathBuf};

use clap::{Arg, ArgMatches, Command, value_parser};
use fgt_build::batch::message;
use fgt_core::{Span, error};
use rspirv::spirv::{MAGIC_NUMBER, Op};

use crate::console::{Console, Stop};
use crate::tips::cannot_read;

const HEADER_WORDS: usize = 5;
/// Far more than any module that SPIR-V's limits allow, so that a stream with no end is refused.
const MOST_BYTES: u64 = 1 << 30;

const EXAMPLES: &str = "\
Examples:
  fgt strip sky.spv -o small.spv
  fgt strip sky.spv -o sky.spv
  glslc -g sky.frag -o - | fgt strip - -o sky.spv";

pub fn define() -> Command {
    let path = |id| Arg::new(id).required(true).value_parser(value_parser!(PathBuf));
    let output = path("output").short('o').long("output").value_name("OUT");
    Command::new("strip")
        .about("Removes names, lines, source and non-semantic instructions from SPIR-V")
        .after_help(EXAMPLES)
        .arg(path("input").value_name("FILE").help("A module from any compiler, or `-` for stdin"))
        .arg(output.help("The file to write, which may be FILE, or `-` for stdout"))
}

pub fn run(matches: &ArgMatches, console: &Console) -> Result<(), Stop> {
    let path = |id| matches.get_one::<PathBuf>(id).expect("it is required");
    let name = path("input").display();
    let bytes = read(path("input")).map_err(|reason| cannot_read(path("input"), &reason))?;
    match strip(&bytes) {
        Ok(stripped) => console.write_output(path("output"), &stripped),
        Err(reason) => {
            let error = error!(NotSpirv, Span::NONE, "`{name}` is not a SPIR-V module");
            console.report(&[message(&error.note(&reason))])
        }
    }
}

fn read(path: &Path) -> std::io::Result<Vec<u8>> {
    let mut input: Box<dyn Read> =
        if path == "-" { Box::new(std::io::stdin()) } else { Box::new(std::fs::File::open(path)?) };
    let mut bytes = Vec::new();
    input.by_ref().take(4).read_to_end(&mut bytes)?;
    if bytes == MAGIC_NUMBER.to_le_bytes() || bytes == MAGIC_NUMBER.to_be_bytes() {
        input.take(MOST_BYTES).read_to_end(&mut bytes)?;
    }
    Ok(bytes)
}

/// The result has the byte order of the input.
fn strip(bytes: &[u8]) -> Result<Vec<u8>, String> {
    let is_big_endian = bytes.starts_with(&MAGIC_NUMBER.to_be_bytes());
    let in_order = |word: u32| if is_big_endian { word.swap_bytes() } else { word };
    let (whole, rest) = bytes.as_chunks();
    let words: Vec<u32> = whole.iter().map(|&word| in_order(u32::from_le_bytes(word))).collect();
    if words.first() != Some(&MAGIC_NUMBER) {
        return Err("it does not start with SPIR-V's magic number".to_owned());
    }
    if bytes.len() as u64 > MOST_BYTES {
        return Err(format!("it is longer than {MOST_BYTES} bytes"));
    }
    if !rest.is_empty() {
        return Err(format!("its length, {} bytes, is not a multiple of 4", bytes.len()));
    }
    let kept = without_debug_info(instructions(&words)?);
    let kept = words[..HEADER_WORDS].iter().chain(kept.into_iter().flatten());
    Ok(kept.flat_map(|&word| in_order(word).to_le_bytes()).collect())
}

fn opcode(instruction: &[u32]) -> Option<Op> {
    Op::from_u32(instruction[0] & 0xFFFF)
}

fn instructions(words: &[u32]) -> Result<Vec<&[u32]>, String> {
    let (mut list, mut at) = (Vec::new(), HEADER_WORDS);
    while let Some(first) = words.get(at) {
        let (length, byte) = ((first >> 16) as usize, at * 4);
        match words.get(at..at + length) {
            Some([]) => return Err(format!("the instruction at byte {byte} has a length of 0")),
            Some(instruction) => list.push(instruction),
            None => return Err(format!("it ends inside the instruction at byte {byte}")),
        }
        at += length;
    }
    let count = |op| list.iter().filter(|it| opcode(it) == Some(op)).count();
    let functions = count(Op::Function);
    let lacks_code = functions == 0 && count(Op::EntryPoint) > 0;
    if count(Op::MemoryModel) == 0 || functions != count(Op::FunctionEnd) || lacks_code {
        return Err("it ends before the module does".to_owned());
    }
    Ok(list)
}

fn starts_with(words: &[u32], text: &str) -> bool {
    words.iter().flat_map(|word| word.to_le_bytes()).take(text.len()).eq(text.bytes())
}

fn without_debug_info(mut list: Vec<&[u32]>) -> Vec<&[u32]> {
    let (mut removed, mut still_used) = (HashSet::new(), HashSet::<u32>::new());
    list.retain(|&instruction| match (opcode(instruction), &instruction[1..]) {
        (Some(Op::Source | Op::SourceContinued | Op::SourceExtension), _)
        | (Some(Op::Name | Op::MemberName | Op::ModuleProcessed | Op::Line | Op::NoLine), _) => {
            false
        }
        (Some(Op::Extension), name) => {
            let only_for_debuggers =
                ["SPV_KHR_non_semantic_info\0", "SPV_KHR_relaxed_extended_instruction\0"];
            !only_for_debuggers.iter().any(|it| starts_with(name, it))
        }
        (Some(Op::ExtInstImport), [id, name @ ..]) => {
            let is_debug = ["NonSemantic.", "OpenCL.DebugInfo.", "DebugInfo\0"];
            !(is_debug.iter().any(|it| starts_with(name, it)) && removed.insert(*id))
        }
        (Some(Op::ExtInst | Op::ExtInstWithForwardRefsKHR), [_, id, set, _, operands @ ..]) => {
            if removed.contains(set) {
                removed.insert(*id);
                return false;
            }
            still_used.extend(operands);
            true
        }
        _ => true,
    });
    list.retain(|&instruction| match (opcode(instruction), instruction.get(1)) {
        (Some(Op::String), Some(id)) => still_used.contains(id),
        (Some(Op::Decorate | Op::DecorateId | Op::DecorateString), Some(id)) => {
            !removed.contains(id)
        }
        _ => true,
    });
    list
}
