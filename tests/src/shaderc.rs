//! glslang and spirv-opt, as glslc runs them, through the libshaderc that scripts/with-tools
//! installs. It is loaded at run time, so nothing here needs a C++ compiler.

#![expect(unsafe_code, reason = "libshaderc is a C library")]

use std::cell::RefCell;
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use fgt_core::{Stage, Target};
use libloading::{Library, Symbol};

use crate::{Missing, Result};

type Handle = *mut c_void;
type Text = *const c_char;

/// `shaderc_shader_kind`, in the order of [`Stage::ALL`].
const KINDS: [c_int; 14] = [0, 4, 5, 3, 26, 27, 1, 2, 14, 18, 15, 16, 17, 19];
/// `shaderc_optimization_level_performance`, which also strips names.
const PERFORMANCE: c_int = 2;

static LIBRARY: LazyLock<Option<Library>> = LazyLock::new(|| {
    let tools = std::env::var_os("FGT_TOOLS")?;
    // SAFETY: its initialisers touch only its own state.
    unsafe { Library::new(Path::new(&tools).join("lib/libshaderc.so")) }.ok()
});

/// A compiler and its options, which last as long as the process.
pub struct Shaderc {
    compiler: Handle,
    options: Handle,
    /// Folders to search for includes, after the including file's own.
    pub include: Vec<PathBuf>,
}

/// `shaderc_include_result`. One with no name is an error.
#[repr(C)]
struct Included {
    name: *const u8,
    name_length: usize,
    text: *const u8,
    text_length: usize,
    user_data: Handle,
}

/// An answer, with the name and the text that it points to.
type Kept = (Box<Included>, String, Vec<u8>);

/// Owns all that one compile includes.
struct Includer<'a> {
    folders: &'a [PathBuf],
    files: RefCell<Vec<Kept>>,
}

/// # Safety
///
/// `F` must be the type that shaderc.h gives the function.
unsafe fn function<F>(name: &str) -> Symbol<'static, F> {
    let library = LIBRARY.as_ref().expect("`new` has loaded it");
    unsafe { library.get(format!("shaderc_{name}").as_bytes()) }.expect("a function of libshaderc")
}

unsafe extern "C" fn include(
    includer: &Includer,
    name: Text,
    _: c_int,
    from: Text,
    depth: usize,
) -> *const Included {
    // SAFETY: both are C strings that outlast the call.
    let [name, from] = [name, from].map(|text| unsafe { CStr::from_ptr(text) }.to_string_lossy());
    let own = Path::new(&*from).parent().map(Path::to_owned);
    let found = own.iter().chain(includer.folders).filter(|_| depth < 100).find_map(|folder| {
        let path = folder.join(&*name);
        Some((path.to_string_lossy().into_owned(), std::fs::read(path).ok()?))
    });
    let (name, text) = found.unwrap_or((String::new(), b"not found".into()));
    let included = Box::new(Included {
        name: name.as_ptr(),
        name_length: name.len(),
        text: text.as_ptr(),
        text_length: text.len(),
        user_data: std::ptr::null_mut(),
    });
    &raw const *includer.files.borrow_mut().push_mut((included, name, text)).0
}

extern "C" fn release(_: Handle, _: Handle) {}

impl Shaderc {
    /// A compiler for a version of Vulkan.
    pub fn new(target: Target, optimize: bool) -> Result<Shaderc> {
        type Initialize = unsafe extern "C" fn() -> Handle;
        type Set = unsafe extern "C" fn(Handle, c_int);
        type SetTarget = unsafe extern "C" fn(Handle, c_int, u32);
        LIBRARY.as_ref().ok_or(Missing("libshaderc, which scripts/with-tools installs".into()))?;
        let minor: u32 =
            target.name().strip_prefix("vulkan1.").ok_or("the target is not Vulkan")?.parse()?;
        // SAFETY: the types are the header's, and the handle is the library's own.
        unsafe {
            let compiler = function::<Initialize>("compiler_initialize")();
            let options = function::<Initialize>("compile_options_initialize")();
            function::<SetTarget>("compile_options_set_target_env")(
                options,
                0,
                1 << 22 | minor << 12,
            );
            if optimize {
                function::<Set>("compile_options_set_optimization_level")(options, PERFORMANCE);
            }
            Ok(Shaderc { compiler, options, include: Vec::new() })
        }
    }

    /// Has it take sources written for OpenGL: loose uniforms, and no locations or bindings.
    pub fn relaxed(self) -> Shaderc {
        type Set = unsafe extern "C" fn(Handle, bool);
        for option in ["auto_bind_uniforms", "auto_map_locations", "vulkan_rules_relaxed"] {
            // SAFETY: the type is the header's.
            unsafe {
                function::<Set>(&format!("compile_options_set_{option}"))(self.options, true)
            };
        }
        self
    }

    /// Has it read HLSL in place of GLSL.
    pub fn hlsl(self) -> Shaderc {
        type Set = unsafe extern "C" fn(Handle, c_int);
        // SAFETY: the type is the header's.
        unsafe { function::<Set>("compile_options_set_source_language")(self.options, 1) };
        self
    }

    /// Compiles GLSL that stands at `path`. The error is glslang's messages.
    pub fn compile(&self, glsl: &[u8], path: &Path, stage: Stage) -> Result<Vec<u32>> {
        type Compile =
            unsafe extern "C" fn(Handle, Text, usize, c_int, Text, Text, Handle) -> Handle;
        type Get<T> = unsafe extern "C" fn(Handle) -> T;
        type Include = unsafe extern "C" fn(&Includer, Text, c_int, Text, usize) -> *const Included;
        type SetIncluder =
            unsafe extern "C" fn(Handle, Include, extern "C" fn(Handle, Handle), &Includer);
        let Shaderc { compiler, options, .. } = *self;
        let includer = Includer { folders: &self.include, files: RefCell::default() };
        let (file, kind) =
            (CString::new(path.as_os_str().as_encoded_bytes())?, KINDS[stage as usize]);
        // SAFETY: the types are the header's, `includer` outlives the one compile that uses it, and
        // the result is read before it is released.
        unsafe {
            function::<SetIncluder>("compile_options_set_include_callbacks")(
                options, include, release, &includer,
            );
            let compile = function::<Compile>("compile_into_spv");
            let result = compile(
                compiler,
                glsl.as_ptr().cast(),
                glsl.len(),
                kind,
                file.as_ptr(),
                c"main".as_ptr(),
                options,
            );
            let words = if function::<Get<c_int>>("result_get_compilation_status")(result) == 0 {
                let length = function::<Get<usize>>("result_get_length")(result);
                let start = function::<Get<*const u32>>("result_get_bytes")(result);
                Ok(std::slice::from_raw_parts(start, length / 4).to_vec())
            } else {
                let message = function::<Get<Text>>("result_get_error_message")(result);
                Err(CStr::from_ptr(message).to_string_lossy().into())
            };
            function::<Get<()>>("result_release")(result);
            words
        }
    }
}
