//! Hot reload on real files, saved as editors save them.

use std::fs;
use std::path::{Path, PathBuf};
use std::time::Duration;

use fgt_core::{Change, FileId, FileSystem, HotReload, Options, Source};

/// Only a failing test waits this long.
const PATIENCE: Duration = Duration::from_secs(60);

struct Editor {
    root: PathBuf,
    shaders: HotReload,
}

fn shader(import: &str, binding: u32) -> String {
    format!(
        "import \"{import}\"
        buffer data binding({binding}) : [u32]
        compute_shader workgroup_size(1) {{ data[0] = K }}"
    )
}

impl Editor {
    fn new(name: &str) -> Editor {
        let root = Path::new(env!("CARGO_TARGET_TMPDIR")).join("hot reload").join(name);
        let _ = fs::remove_dir_all(&root);
        fs::create_dir_all(&root).unwrap();
        Editor { shaders: HotReload::new(&root).unwrap(), root }
    }

    fn write(&self, path: &str, text: &str) {
        fs::create_dir_all(self.root.join(path).parent().unwrap()).unwrap();
        fs::write(self.root.join(path), text).unwrap();
    }

    fn save_by_renaming(&self, path: &str, text: &str) {
        self.write("draft", text);
        fs::rename(self.root.join("draft"), self.root.join(path)).unwrap();
    }

    /// Lets the watches be set, so that what follows is seen through them.
    fn rest(&mut self) {
        assert!(self.shaders.wait(Duration::from_millis(200)).unwrap().is_empty());
    }

    #[track_caller]
    fn change(&mut self, id: FileId) -> Change {
        let mut changes = self.shaders.wait(PATIENCE).unwrap();
        assert!(matches!(changes[..], [(changed, _)] if changed == id), "{changes:?}");
        self.rest();
        changes.remove(0).1
    }

    fn words(&self, id: FileId) -> Vec<u32> {
        self.shaders.get(id).unwrap().shaders[0].words.clone()
    }

    /// The change must fit, and give what the files give now.
    #[track_caller]
    fn reloads(&mut self, id: FileId, path: &str, options: &Options) {
        let old = self.words(id);
        let change = self.change(id);
        assert!(matches!(change, Change::Fits), "{change:?}");
        let disk = FileSystem::new(&self.root);
        let now = fgt_core::compile(Source::file(path).loader(&disk), options).unwrap();
        assert_eq!(self.words(id), now.shaders[0].words);
        assert_ne!(self.words(id), old);
    }
}

#[test]
fn follows_every_way_of_saving_and_imports_that_change() {
    let (mut editor, options) = (Editor::new("saving"), Options::default());
    editor.write("s/a.fgt", &shader("k.fgt", 0));
    editor.write("s/k.fgt", "const K = 1");
    editor.write("s/other.fgt", "compute_shader workgroup_size(1) {}");
    let id = editor.shaders.add("s/a.fgt", &options);
    editor.shaders.add("s/other.fgt", &options);
    // Before the first poll, and so before any watch.
    editor.write("s/k.fgt", "const K = 2");
    editor.reloads(id, "s/a.fgt", &options);
    editor.write("s/k.fgt", "const K = 3");
    editor.reloads(id, "s/a.fgt", &options);
    for text in ["const K = 4", "const K = 5"] {
        editor.save_by_renaming("s/k.fgt", text);
        editor.reloads(id, "s/a.fgt", &options);
    }

    editor.write("lib/deep/k.fgt", "const K = 6");
    editor.write("s/a.fgt", &shader("../lib/deep/k.fgt", 0));
    editor.reloads(id, "s/a.fgt", &options);
    editor.write("s/k.fgt", "no longer imported");
    editor.save_by_renaming("lib/deep/k.fgt", "const K = 6");
    editor.rest();

    // As a checkout of another branch may do.
    editor.write("new/deep/k.fgt", "const K = 7");
    fs::rename(editor.root.join("lib"), editor.root.join("old")).unwrap();
    fs::rename(editor.root.join("new"), editor.root.join("lib")).unwrap();
    editor.reloads(id, "s/a.fgt", &options);
    editor.write("lib/deep/k.fgt", "const K = 8");
    editor.reloads(id, "s/a.fgt", &options);
}

#[test]
fn keeps_the_last_good_modules() {
    let (mut editor, mut options) = (Editor::new("errors"), Options::default());
    options.include.push("not/yet".into());
    editor.write("a.fgt", &shader("k.fgt", 0));
    let id = editor.shaders.add("a.fgt", &options);
    assert!(editor.shaders.get(id).unwrap_err().to_string().contains("cannot find `k.fgt`"));
    editor.rest();
    editor.write("not/yet/k.fgt", "const K = 1");
    assert!(matches!(editor.change(id), Change::First));

    let good = editor.words(id);
    for text in [Some("compute_shader {"), Some(""), None] {
        match text {
            Some(text) => editor.save_by_renaming("a.fgt", text),
            None => fs::remove_file(editor.root.join("a.fgt")).unwrap(),
        }
        assert!(matches!(editor.change(id), Change::Failed(_)));
        assert_eq!(editor.words(id), good);
    }
    editor.write("k.fgt", "const K = 2");
    editor.write("a.fgt", &shader("k.fgt", 0));
    editor.reloads(id, "a.fgt", &options);
}

#[test]
fn a_new_interface_is_new_until_it_is_accepted() {
    let (mut editor, options) = (Editor::new("interface"), Options::default());
    editor.write("a.fgt", &shader("k.fgt", 0));
    editor.write("k.fgt", "const K = 1");
    let id = editor.shaders.add("a.fgt", &options);
    for (path, text) in [("a.fgt", shader("k.fgt", 1)), ("k.fgt", "const K = 2".to_owned())] {
        editor.save_by_renaming(path, &text);
        let change = editor.change(id);
        assert!(
            matches!(&change, Change::NewInterface(misfit) if misfit.to_string().contains("`data`"))
        );
    }
    editor.shaders.accept_interface(id);
    editor.save_by_renaming("k.fgt", "const K = 3");
    editor.reloads(id, "a.fgt", &options);
}

#[cfg(unix)]
#[test]
fn follows_links() {
    let (mut editor, options) = (Editor::new("links"), Options::default());
    editor.write("s/a.fgt", &shader("k.fgt", 0));
    editor.write("far/one.fgt", "const K = 1");
    editor.write("far/two.fgt", "const K = 2");
    std::os::unix::fs::symlink("../far/one.fgt", editor.root.join("s/k.fgt")).unwrap();
    let id = editor.shaders.add("s/a.fgt", &options);
    editor.rest();
    editor.save_by_renaming("far/one.fgt", "const K = 3");
    editor.reloads(id, "s/a.fgt", &options);
    std::os::unix::fs::symlink("../far/two.fgt", editor.root.join("s/link")).unwrap();
    fs::rename(editor.root.join("s/link"), editor.root.join("s/k.fgt")).unwrap();
    editor.reloads(id, "s/a.fgt", &options);
}
