//! glslang and spirv-opt, as `glslc -O` runs them, through the libshaderc that scripts/with-tools
//! installs. It is loaded at run time, so nothing here needs a C++ compiler.

#![expect(unsafe_code, reason = "libshaderc is a C library")]

use std::ffi::{CStr, c_char, c_int, c_void};
use std::path::Path;

use fgt_core::Stage;
use libloading::{Library, Symbol};

type Handle = *mut c_void;
type Text = *const c_char;

/// `shaderc_optimization_level_performance`, which also strips names.
const PERFORMANCE: c_int = 2;

/// The compiler and its options last as long as the process.
pub struct Shaderc {
    library: Library,
    compiler: Handle,
    options: Handle,
}

/// # Safety
///
/// `F` must be the type that shaderc.h gives the function.
unsafe fn function<'a, F>(library: &'a Library, name: &str) -> Symbol<'a, F> {
    unsafe { library.get(format!("shaderc_{name}").as_bytes()) }.expect("a function of libshaderc")
}

impl Shaderc {
    pub fn new(optimize: bool) -> Shaderc {
        type Initialize = unsafe extern "C" fn() -> Handle;
        type SetLevel = unsafe extern "C" fn(Handle, c_int);
        let tools = std::env::var_os("FGT_TOOLS").expect("this runs under scripts/with-tools");
        // SAFETY: the types are the header's, and the handle is the library's own.
        unsafe {
            let library = Library::new(Path::new(&tools).join("lib/libshaderc.so"));
            let library = library.expect("libshaderc loads");
            let compiler = function::<Initialize>(&library, "compiler_initialize")();
            let options = function::<Initialize>(&library, "compile_options_initialize")();
            if optimize {
                function::<SetLevel>(&library, "compile_options_set_optimization_level")(
                    options,
                    PERFORMANCE,
                );
            }
            Shaderc { library, compiler, options }
        }
    }

    pub fn compile(&self, glsl: &str, stage: Stage) -> Vec<u32> {
        type Compile =
            unsafe extern "C" fn(Handle, Text, usize, c_int, Text, Text, Handle) -> Handle;
        type Get<T> = unsafe extern "C" fn(Handle) -> T;
        let kinds = [Stage::Vertex, Stage::Fragment, Stage::Compute];
        let kind = kinds.iter().position(|&known| known == stage).expect("a common stage") as c_int;
        let Shaderc { library, compiler, options } = self;
        let (text, file, entry) = (glsl.as_ptr().cast(), c"shader".as_ptr(), c"main".as_ptr());
        // SAFETY: the types are the header's, and the result is read before it is released.
        unsafe {
            let compile = function::<Compile>(library, "compile_into_spv");
            let result = compile(*compiler, text, glsl.len(), kind, file, entry, *options);
            if function::<Get<c_int>>(library, "result_get_compilation_status")(result) != 0 {
                let message = function::<Get<Text>>(library, "result_get_error_message")(result);
                panic!("{:?}", CStr::from_ptr(message));
            }
            let length = function::<Get<usize>>(library, "result_get_length")(result);
            let start = function::<Get<*const u32>>(library, "result_get_bytes")(result);
            let words = std::slice::from_raw_parts(start, length / 4).to_vec();
            function::<Get<()>>(library, "result_release")(result);
            words
        }
    }
}
