//! The flags that several subcommands take. What their values mean is `Options::set`'s to say.

use std::path::PathBuf;

use clap::{Arg, ArgAction, ArgMatches, value_parser};
use fgt_core::host::Selection;
use fgt_core::{DebugInfo, Language, Options, SpirvVersion, Target, UnknownValue};

use crate::console::Stop;

/// A flag for each of [`Options`]. Its id is the option's name.
pub fn compile_options() -> Vec<Arg> {
    let value = |id: &'static str, name| Arg::new(id).long(id).value_name(name);
    let switch = |id: &'static str, long| {
        let flag = Arg::new(id).long(long).value_name("on|off");
        flag.num_args(0..=1).require_equals(true).default_missing_value("on")
    };
    let flags = [
        value("target", "TARGET")
            .value_parser(Target::ALL.iter().map(|it| it.name()).collect::<Vec<_>>())
            .help("The API that will load the modules [default: vulkan1.2]"),
        value("spirv", "VERSION")
            .value_parser(SpirvVersion::ALL.iter().map(|it| it.name()).collect::<Vec<_>>())
            .help("An exact SPIR-V version [default: the lowest that each module needs]"),
        value("define", "NAME=VALUE")
            .short('D')
            .action(ArgAction::Append)
            .help("Replaces the value of a constant, or defines a macro"),
        value("include", "DIR")
            .short('I')
            .action(ArgAction::Append)
            .value_parser(value_parser!(PathBuf))
            .help("Adds a folder to search for imports"),
        Arg::new("level")
            .short('O')
            .value_name("LEVEL")
            .value_parser(["0", "1"])
            .overrides_with_all(["optimize", "level"])
            .help("-O0 turns the optimiser off"),
        switch("optimize", "optimize").help("Whether to optimise [default: on]"),
        value("debug", "LEVEL")
            .value_parser(DebugInfo::ALL.iter().map(|it| it.name()).collect::<Vec<_>>())
            .help("What to keep for debuggers [default: names]"),
        value("limits", "PRESET")
            .help("What the device can do: desktop (default) or vulkan-minimum"),
        value("limit", "NAME=N").action(ArgAction::Append).help("Changes one of those limits"),
        switch("relaxed_offsets", "relaxed-offsets")
            .help("Lets an explicit offset align a vector as its scalar"),
        switch("storage_buffer_class", "storage-buffer-class")
            .help("Uses the StorageBuffer class [default: from SPIR-V 1.3 on]"),
        Arg::new("hlsl_layout")
            .long("hlsl-layout")
            .value_name("RULES")
            .help("HLSL's buffers: relaxed (default), directx, opengl or scalar"),
        Arg::new("hlsl_shift")
            .long("hlsl-shift")
            .value_name("CLASS=N")
            .action(ArgAction::Append)
            .help("Adds N to HLSL's b, t, u or s registers; t1=N only in space 1"),
        switch("hlsl_16bit_types", "hlsl-16bit-types")
            .help("Gives HLSL's half and min16 types 16 bits"),
        switch("hlsl_invert_y", "hlsl-invert-y")
            .help("Negates the y of the SV_Position that HLSL writes"),
        switch("hlsl_dx_position_w", "hlsl-dx-position-w")
            .help("Gives HLSL's pixel shaders Direct3D's SV_Position.w"),
        switch("deny_warnings", "deny-warnings").help("Turns warnings into errors"),
        switch("spirv_val", "spirv-val").help("Also runs Khronos' spirv-val, found on PATH"),
    ];
    flags.map(|flag| flag.help_heading("Compile options")).into()
}

/// Reads those flags of [`compile_options`] that the subcommand has.
pub fn read_options(matches: &ArgMatches) -> Result<Options, Stop> {
    let mut options = Options::default();
    // A path need not be text.
    options.include.extend(
        matches.try_get_many::<PathBuf>("include").into_iter().flatten().flatten().cloned(),
    );
    let values = |id| matches.try_get_many::<String>(id).into_iter().flatten().flatten();
    for &name in Options::NAMES.iter().filter(|&&name| name != "include") {
        for value in values(name) {
            options.set(name, value)?;
        }
    }
    for limit in values("limit") {
        if !limit.contains('=') {
            return Err(Stop::WrongCall(format!("`--limit` takes NAME=N, not `{limit}`")));
        }
        options.set("limits", limit)?;
    }
    options.optimize &= values("level").all(|level| level != "0");
    Ok(options)
}

/// The flags that pick stage blocks.
pub fn selection() -> [Arg; 3] {
    [
        Arg::new("force-stage")
            .long("force-stage")
            .value_name("STAGE")
            .conflicts_with("stage")
            .hide(true),
        Arg::new("stage")
            .long("stage")
            .value_name("STAGE")
            .help("Only this stage, such as vertex; and that of a file whose name gives none"),
        Arg::new("entry")
            .long("entry")
            .value_name("NAME")
            .help("Only the stage block or the entry point with this name"),
    ]
}

/// The same and [`language`], for a subcommand that takes all of a file, and so picks nothing.
pub fn source() -> [Arg; 4] {
    let [forced, stage, entry] = selection();
    [
        language(),
        forced,
        stage.help("The stage of a file whose name gives none"),
        entry.help("The entry point of an HLSL file [default: main]"),
    ]
}

/// The flag that names a language.
pub fn language() -> Arg {
    Arg::new("lang")
        .long("lang")
        .value_name("LANGUAGE")
        .value_parser(Language::ALL.iter().map(|it| it.name()).collect::<Vec<_>>())
        .help("The language of the files named, whatever their extension")
}

/// Reads those flags of [`selection`] and [`language`] that the subcommand has.
pub fn read_selection(matches: &ArgMatches) -> Result<Selection, Stop> {
    let mut selection = Selection::default();
    let value = |id| matches.try_get_one::<String>(id).ok().flatten();
    selection.language = value("lang").map(|name| name.parse()).transpose()?;
    selection.forces_stage = value("force-stage").is_some();
    if let Some(stage) = value("stage").or(value("force-stage")) {
        selection.set_stage(stage)?;
    }
    if let Some(entry) = value("entry") {
        selection.set_entry(entry);
    }
    Ok(selection)
}

impl From<UnknownValue> for Stop {
    fn from(unknown: UnknownValue) -> Stop {
        Stop::WrongCall(unknown.to_string())
    }
}
