//! The build helper takes a file's stamp for its bytes. No change may slip past that.

use std::fs;
use std::path::Path;
use std::time::Duration;

use crate::project::{Project, importing, storing};

/// Changes a file in place, and gives it back its size and its time of modification.
fn edit_quietly(path: &Path, edit: impl FnOnce(&mut [u8])) {
    let (mut bytes, file) = (fs::read(path).unwrap(), path.metadata().unwrap());
    edit(&mut bytes);
    fs::write(path, bytes).unwrap();
    let written = fs::File::options().write(true).open(path).unwrap();
    written.set_modified(file.modified().unwrap()).unwrap();
}

#[test]
fn nothing_goes_stale_once_the_files_have_rested() {
    let project = Project::new("stamps");
    project
        .script("compile_dir(\"shaders\")")
        .write("shaders/a.fgt", importing("k.fgt", "K"))
        .write("shaders/b.fgt", storing("2"))
        .write("shaders/k.fgt", "const K = 1")
        .printing(
            "fgt_macro::include_shaders!();",
            &["shaders::a::COMPUTE", "shaders::b::COMPUTE"],
        );
    let step = || {
        // Only then has a source a stamp. The note makes Cargo run the script.
        std::thread::sleep(Duration::from_millis(150));
        let run = project.write("shaders/note.txt", "").run();
        for (name, printed) in ["a", "b"].iter().zip(&run.printed) {
            assert_eq!(*printed, project.expected(&format!("shaders/{name}.fgt"), &[]));
            let module = run.out_dir.join(format!("shaders/{name}.comp.spv"));
            assert_eq!(*printed, format!("{:?}", fgt_tests::khronos::read_words(&module).unwrap()));
        }
        run
    };
    let (first, constant) = (step(), project.root.join("shaders/k.fgt"));
    let (rust, state) = (first.out_dir.join("shaders.rs"), first.out_dir.join("fgt-state/shaders"));
    let time_of_rust = || rust.metadata().unwrap().modified().unwrap();
    let (text, time) = (fs::read(&rust).unwrap(), time_of_rust());

    // Enough edits that the store starts again.
    for digit in b'2'..b'6' {
        edit_quietly(&constant, |bytes| bytes[10] = digit);
        assert_ne!(step().printed[0], first.printed[0]);
    }
    assert_eq!(time_of_rust(), time);

    // Elsewhere a tool can give an output its old stamp back.
    if cfg!(unix) {
        edit_quietly(&first.out_dir.join("shaders/a.comp.spv"), |bytes| bytes[30] ^= 1);
        edit_quietly(&state.join("words/b.comp.rs"), |bytes| bytes[3] ^= 1);
        edit_quietly(&rust, |bytes| bytes[0] = b'?');
        step();
        assert_eq!(fs::read(&rust).unwrap(), text);
    }
    fs::remove_dir_all(state.join("words")).unwrap();
    fs::remove_dir_all(first.out_dir.join("shaders")).unwrap();
    step();
    fs::write(state.join("store"), "junk").unwrap();
    fs::remove_file(&rust).unwrap();
    step();

    project.write("shaders/b.fgt", storing("2").replace("binding(0)", "binding(7)"));
    step();
    assert!(fs::read_to_string(&rust).unwrap().contains("binding: 7"));
}

#[cfg(unix)]
#[test]
fn a_link_that_moves_to_a_copy_is_noticed() {
    let project = Project::new("moved_link");
    let source = format!("import \"../one.fgt\"\n{}", importing("../link.fgt", "K"));
    project
        .script("compile_dir(\"shaders\")")
        .write("shaders/a.fgt", source)
        .write("one.fgt", "const K = 1")
        .write("two.fgt", "const K = 1")
        .printing("fgt_macro::include_shaders!();", &[]);
    let link = |to| std::os::unix::fs::symlink(to, project.root.join("link.fgt")).unwrap();
    link("one.fgt");
    project.run();
    project.remove("link.fgt").write("shaders/note.txt", "");
    link("two.fgt");
    assert!(project.fail().rendered().contains("`K`"));
}

#[cfg(unix)]
#[test]
fn any_file_name_can_hold_words() {
    let project = Project::new("odd_names");
    let files = ["shaders/a \"$x#.fgt", "shaders/b\\\n.fgt"];
    project
        .script("compile_dir(\"shaders\")")
        .write(files[0], storing("1"))
        .write(files[1], storing("2"))
        .printing(
            "fgt_macro::include_shaders!();",
            &["shaders::a___x_::COMPUTE", "shaders::b__::COMPUTE"],
        );
    assert_eq!(project.run().printed, files.map(|file| project.expected(file, &[])));
    assert!(project.run().was_fresh);
}
