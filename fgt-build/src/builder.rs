//! What a build script calls.

use std::fmt;
use std::path::{Path, PathBuf};

use fgt_core::host::RustOptions;
use fgt_core::{
    DebugInfo, GlslOptions, GlslVersion, Limits, Message, Options, SpirvVersion, Style, Target,
};

use crate::run::run;

/// A set of shaders, and how to compile them. Paths are relative to the crate's `Cargo.toml`.
///
/// A clone under another [name](Build::name) is a variant of the same shaders:
///
/// ```no_run
/// use fgt_build::{Build, Target};
///
/// let build = Build::new().dir("shaders").define("STEPS", 4);
/// build.compile();
/// build.clone().name("gl").target(Target::OpenGl45).compile();
/// ```
#[derive(Clone, Debug)]
#[must_use = "nothing is built until `compile` is called"]
pub struct Build {
    pub(crate) name: String,
    pub(crate) folders: Vec<PathBuf>,
    pub(crate) files: Vec<PathBuf>,
    pub(crate) options: Options,
    pub(crate) rust: RustOptions,
}

/// What a build made.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct Output {
    /// Every `.spv` file of the build.
    pub modules: Vec<PathBuf>,
    /// The sources that were compiled in this run. The results of the others were still current.
    pub compiled: Vec<PathBuf>,
    /// The warnings of all the sources.
    pub warnings: Vec<Message>,
}

/// Why a build failed. Both `Display` and `Debug` print the messages as rustc would.
#[derive(Clone)]
pub struct Error {
    /// The errors, and any warnings.
    pub messages: Vec<Message>,
    /// Whether `OUT_DIR` now holds the failure, so that the crate cannot be built from it.
    pub(crate) is_recorded: bool,
}

impl Default for Build {
    fn default() -> Build {
        Build::new()
    }
}

macro_rules! setters {
    ($field:ident: $($(#[$doc:meta])+ $name:ident: $type:ty;)+) => {$(
        $(#[$doc])+
        pub fn $name(mut self, $name: $type) -> Build {
            self.$field.$name = $name.into();
            self
        }
    )+};
}

impl Build {
    /// A build named `shaders`, with no sources and the default options.
    pub fn new() -> Build {
        let (name, options) = ("shaders".to_owned(), Options::default());
        Build {
            name,
            folders: Vec::new(),
            files: Vec::new(),
            options,
            rust: RustOptions::default(),
        }
    }

    /// Names the build: it writes `NAME.rs` and `NAME/` in `OUT_DIR`, for `include_shaders!(NAME)`.
    pub fn name(mut self, name: &str) -> Build {
        self.name = name.to_owned();
        self
    }

    /// Adds the shaders in a folder and in the folders below it. Hidden ones are left out.
    pub fn dir(mut self, folder: impl AsRef<Path>) -> Build {
        self.folders.push(folder.as_ref().to_owned());
        self
    }

    /// Adds one file. Its module is named for its stem.
    pub fn file(mut self, file: impl AsRef<Path>) -> Build {
        self.files.push(file.as_ref().to_owned());
        self
    }

    /// Replaces the value of the constant `name` with `value`, which is source text. In GLSL
    /// and HLSL it defines a macro.
    pub fn define(mut self, name: &str, value: impl fmt::Display) -> Build {
        self.options.define.push((name.to_owned(), value.to_string()));
        self
    }

    /// Adds `amount` to the numbers of HLSL's registers of a class (`b`, `t`, `u` or `s`), in one
    /// space or in all.
    pub fn hlsl_shift(mut self, class: char, space: Option<u32>, amount: u32) -> Build {
        self.options.hlsl_shift.push(fgt_core::Shift { class, space, amount });
        self
    }

    /// Adds a folder to search for imports, after the importing file's own.
    pub fn include(mut self, folder: impl AsRef<Path>) -> Build {
        self.options.include.push(folder.as_ref().to_owned());
        self
    }

    setters! {
        options:
        /// The API that will load the modules. The default is Vulkan 1.2.
        target: Target;
        /// An exact SPIR-V version. By default each module has the lowest that it needs.
        spirv: SpirvVersion;
        /// Whether to optimise. The default is to do so.
        optimize: bool;
        /// What to keep for debuggers. The default is names.
        debug: DebugInfo;
        /// What the device can do.
        limits: Limits;
        /// Lets an explicit offset align a vector as its scalar.
        relaxed_offsets: bool;
        /// Whether storage buffers use the `StorageBuffer` class. By default, from SPIR-V 1.3 on.
        storage_buffer_class: bool;
        /// The rules that place data in HLSL's buffers.
        hlsl_layout: fgt_core::HlslLayout;
        /// Whether HLSL's `half` and `min16` types have 16 bits, and not 32.
        hlsl_16bit_types: bool;
        /// Whether the `y` of an `SV_Position` that is written is negated.
        hlsl_invert_y: bool;
        /// Whether the `w` of a pixel shader's `SV_Position` is Direct3D's, and not its reciprocal.
        hlsl_dx_position_w: bool;
        /// Turns warnings into errors.
        deny_warnings: bool;
        /// Also runs Khronos' `spirv-val`, found on `PATH`, on every module.
        spirv_val: bool;
    }

    setters! {
        rust:
        /// Whether the modules hold more than their SPIR-V. By default they do.
        bindings: bool;
        /// Has the structs derive `Pod` and `Zeroable`. The crate then needs `bytemuck`, with its
        /// features `derive` and `min_const_generics`.
        bytemuck: bool;
        /// Gives the structs a constructor `from_glam`. The crate then needs `glam`.
        glam: bool;
        /// Gives the structs a constructor `from_mint`. The crate then needs `mint`.
        mint: bool;
    }

    /// Gives each stage its GLSL too, as `VERTEX_GLSL` and the like. It needs the feature `glsl-out`.
    pub fn glsl(mut self, version: GlslVersion) -> Build {
        (self.options.glsl.version, self.options.glsl.only) = (Some(version), false);
        self
    }

    /// The same in place of the SPIR-V.
    pub fn glsl_only(mut self, version: GlslVersion) -> Build {
        (self.options.glsl.version, self.options.glsl.only) = (Some(version), true);
        self
    }

    /// Replaces all that says how GLSL is written, its version too.
    pub fn glsl_options(mut self, glsl: GlslOptions) -> Build {
        self.options.glsl = glsl;
        self
    }

    /// Replaces all the options, defines and include folders too.
    pub fn options(mut self, options: Options) -> Build {
        self.options = options;
        self
    }

    /// Brings `OUT_DIR` up to date, and tells Cargo when to run the script again.
    ///
    /// An error in a shader does not fail the script, since its messages could then never reach
    /// an editor. The build's `.spv` files are removed, its Rust file holds `compile_error!`, and
    /// `include_shaders!` reports each error in the file that has it.
    ///
    /// # Panics
    ///
    /// If it is not called from a build script, the name cannot be used, or `OUT_DIR` cannot be
    /// written.
    pub fn compile(&self) {
        let messages = match self.try_compile() {
            Ok(output) => output.warnings,
            Err(error) if error.is_recorded => error.messages,
            Err(error) => panic!("{error}"),
        };
        for message in &messages {
            println!("cargo::warning={}", message.render(Style::SHORT).replace(['\n', '\r'], " "));
        }
    }

    /// Does what [`compile`](Build::compile) does, but returns the messages and prints none.
    ///
    /// # Errors
    ///
    /// If a shader has an error, or where `compile` would panic.
    pub fn try_compile(&self) -> Result<Output, Error> {
        run(self)
    }
}

impl fmt::Display for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        out.write_str(&Message::render_all(&self.messages, Style::PLAIN))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        write!(out, "\n{self}")
    }
}

impl std::error::Error for Error {}
