//! `fgt_shader!` gives the very words that the library gives for the same source as text.

use fgt_core::{FileSystem, Options, Source};
use fgt_macro::fgt_shader;

fn compile(source: Source, options: &[(&str, &str)]) -> Vec<Vec<u32>> {
    let mut all = Options::default();
    options.iter().for_each(|(name, value)| all.set(name, value).unwrap());
    let disk = FileSystem::new(env!("CARGO_MANIFEST_DIR"));
    let shaders = fgt_core::compile(source.loader(&disk), &all).unwrap().shaders;
    shaders.into_iter().map(|shader| shader.words).collect()
}

/// A compute shader with this body, and `data`, `a` and `b` to use in it.
fn kernel(body: &str) -> Vec<u32> {
    let text = format!(
        "buffer data binding(0) : [i32]
        compute_shader workgroup_size(1) {{ let a = data[0] let b = data[1] {body} data[2] = a + b }}"
    );
    compile(text.as_str().into(), &[("optimize", "off")]).remove(0)
}

macro_rules! kernel {
    ($($body:tt)*) => {
        fgt_shader! {
            #![optimize = false]
            buffer data binding(0) : [i32]
            compute_shader workgroup_size(1) { let a = data[0] let b = data[1] $($body)* data[2] = a + b }
        }
    };
}

#[test]
fn inline_tokens_mean_what_the_text_means() {
    const WORDS: &[u32] = fgt_shader! {
        //! Ignored.
        #![target = "vulkan1.1"]
        #![define(SCALE = -1.5)]
        import "macros/my shaders/lib/scale.fgt"
        /// A "quoted" comment */ with oddities.
        /** Two
        lines. */
        struct Größe { /** One. */ breite: f32, r#type: [u32; 2] }
        uniform größe binding(0) : Größe
        fragment_shader {
            out color location(0) // No type.
            let n = 0x10u32 >> 1; n <<= größe.r#type[1]
            for i in 0..=2 { n += u32(i) } for i in 1..3 { n -= u32(i) }
            color = vec4(1., 1e-3 - -größe.breite, f32(n), SCALE).wzyx
        }
    };
    let text = "const SCALE = -1.5
        struct Größe { breite: f32, r#type: [u32; 2] }
        uniform größe binding(0) : Größe
        fragment_shader {
            out color location(0)
            let n = 0x10u32 >> 1; n <<= größe.r#type[1]
            for i in 0..=2 { n += u32(i) } for i in 1..3 { n -= u32(i) }
            color = vec4(1., 1e-3 - -größe.breite, f32(n), SCALE).wzyx
        }";
    assert_eq!(WORDS, compile(text.into(), &[("target", "vulkan1.1")])[0]);
}

#[test]
fn a_file_takes_every_option() {
    let file = || Source::file("macros/my shaders/pass.fgt");
    let include = ("include", "macros/my shaders/lib");
    let second = fgt_shader!(
        "macros/my shaders/pass.fgt",
        entry = "second",
        include("macros/my shaders/lib"),
    );
    assert_eq!(second, compile(file(), &[include])[2]);

    let vertex = fgt_shader!(
        "macros/my shaders/pass.fgt",
        stage = vertex,
        include = "macros/my shaders/lib",
        target = vulkan1.3,
        spirv = 1.4,
        define(SCALE = "3.0", TINT = vec3(0.25, 0.5, -1.0), BRIGHT),
        optimize = off,
        debug = full,
        limits = vulkan - minimum,
        limits(max_workgroup_size_x = 2),
        relaxed_offsets,
        storage_buffer_class = true,
        deny_warnings,
        spirv_val = false,
    );
    let options = [
        include,
        ("target", "vulkan1.3"),
        ("spirv", "1.4"),
        ("define", "SCALE=3.0"),
        ("define", "TINT=vec3(0.25, 0.5, - 1.0)"),
        ("define", "BRIGHT=true"),
        ("optimize", "off"),
        ("debug", "full"),
    ];
    assert_eq!(vertex, compile(file(), &options)[0]);
    assert_eq!(vertex[1], 0x0001_0400);
}

#[test]
fn expressions_keep_their_precedence() {
    macro_rules! doubled {
        ($value:expr) => {
            kernel! { a = $value * 2 - $value }
        };
    }
    macro_rules! passed_on {
        ($value:expr) => {
            doubled!($value + 1)
        };
    }
    macro_rules! negated {
        ($condition:expr) => {
            kernel! { if !$condition { a = 0 } }
        };
    }
    macro_rules! tight {
        ($value:expr) => {
            kernel! { a = b-$value }
        };
    }
    assert_eq!(tight!(-a), kernel("a = b - (-a)"));
    assert_eq!(doubled!(a + b), kernel("a = (a + b) * 2 - (a + b)"));
    assert_ne!(doubled!(a + b), kernel("a = a + b * 2 - a + b"));
    assert_eq!(doubled!(-a), kernel("a = (-a) * 2 - (-a)"));
    assert_eq!(doubled!(-a - b), kernel("a = (-a - b) * 2 - (-a - b)"));
    assert_eq!(passed_on!(a << b), kernel("a = ((a << b) + 1) * 2 - ((a << b) + 1)"));
    let choice = "(if a < b { a } else { b } + 1)";
    assert_eq!(
        doubled!(if a < b { a } else { b } + 1),
        kernel(&format!("a = {choice} * 2 - {choice}"))
    );
    let choice = "(if a < b { a } else { b })";
    assert_eq!(
        doubled!(if a < b { a } else { b }),
        kernel(&format!("a = {choice} * 2 - {choice}"))
    );
    assert_eq!(negated!(a == b), kernel("if !(a == b) { a = 0 }"));
    assert_eq!(negated!(a <= -b), kernel("if !(a <= -b) { a = 0 }"));
}

#[test]
fn other_fragments_take_no_brackets() {
    macro_rules! fragments {
        ($place:expr, $ty:ty, $block:block, $($statement:stmt);*, $range:expr, $pattern:pat, $number:literal) => {
            kernel! {
                $place = $number
                let c: $ty
                if a > c[0] $block
                $($statement)*
                for i in $range { match i { $pattern => { a += 1 } } }
            }
        };
    }
    let words = fragments!(
        data[a + 1], [i32; 1 + 1], { b = a - 1; },
        let d = a + b; a += d * 2; b = -a; if a < b { a = 1 } else if a > b { a = 2 }; while a < 3 { a += 1 },
        a + 1..b, 1 | 2, -3
    );
    let text = "data[a + 1] = -3 let c: [i32; 2] if a > c[0] { b = a - 1 }
        let d = a + b a += d * 2 b = -a if a < b { a = 1 } else if a > b { a = 2 } while a < 3 { a += 1 }
        for i in a + 1..b { match i { 1 | 2 => { a += 1 } } }";
    assert_eq!(words, kernel(text));
}

#[test]
fn paths_options_and_items_pass_through_macro_rules() {
    macro_rules! variant {
        ($path:literal, $stage:ident, $folder:expr, $scale:expr) => {
            fgt_shader!($path, stage = $stage, include($folder), define(SCALE = $scale * 2.0))
        };
    }
    let words = variant!("macros/my shaders/pass.fgt", vertex, "macros/my shaders/lib", 1.0 + 2.0);
    let options = [("include", "macros/my shaders/lib"), ("define", "SCALE=6.0")];
    assert_eq!(words, compile(Source::file("macros/my shaders/pass.fgt"), &options)[0]);

    macro_rules! with_items {
        ($(#[$doc:meta])* $name:ident, $($item:item)*) => {
            fgt_shader! { $($item)* $(#[$doc])* const $name = 2 compute_shader workgroup_size(N + M) { f() } }
        };
    }
    let words =
        with_items!(/** Docs. */ M, /** Docs. */ const N: u32 = 1 + 2; fn f() { barrier() });
    let text = "fn f() { barrier() } compute_shader workgroup_size(5) { f() }";
    assert_eq!(words, compile(text.into(), &[])[0]);
}
