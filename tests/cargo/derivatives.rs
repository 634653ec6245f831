//! Derivatives in a crate that has not asked for them.

use crate::project::Project;

#[test]
fn each_word_names_the_feature() {
    let shader = "buffer a binding(0) gradient(b) : f32
        buffer b binding(1) : f32
        fn f(x: f32) -> f32 jvp(g) { return stop_gradient(x) }
        fn g(x: f32, dx: f32) -> f32 { return dx }
        compute_shader workgroup_size(1) { a = grad(f)(a) }";
    let project = Project::new("derivatives_off");
    project
        .script("compile_dir(\"s\")")
        .write("s/a.fgt", shader)
        .printing("fgt_macro::include_shaders!();", &[]);
    let said = project.fail().rendered();
    for word in ["gradient", "jvp", "stop_gradient", "grad"] {
        let error = format!("`{word}` needs the Cargo feature `autodiff`");
        assert!(said.contains(&error), "{said}");
    }
}
