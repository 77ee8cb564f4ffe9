//! Each folder of `src/` uses only those below it in the architecture page's table, and the
//! linker script follows the code.

mod support;

use std::fs;

use regex::Regex;
use support::project;

/// The folders in the table, from the top down.
fn layers() -> Vec<String> {
    let page = fs::read_to_string(project("docs/architecture.md")).unwrap();
    let section = page.split("\n## ").find(|section| section.starts_with("Folders")).unwrap();
    let rows = section.lines().filter_map(|row| row.strip_prefix("| `")?.split_once("/`"));
    rows.map(|(folder, _)| folder.to_owned()).filter(|folder| folder != "src").collect()
}

/// The top modules that a file names, where `depth` times `super` leads to the crate's root.
fn modules_used(source: &str, depth: usize) -> Vec<String> {
    let path = format!(r"\b(?:crate::|(?:super::){{{depth}}})(\w+|\{{[^;]*)");
    let (path, in_braces) =
        (Regex::new(&path).unwrap(), Regex::new(r"(?:^|[{,])\s*(\w+)").unwrap());
    let code = Vec::from_iter(source.lines().map(|line| line.split("//").next().unwrap()));
    let code = code.join("\n");
    let rests = path.captures_iter(&code).map(|found| found.get(1).unwrap().as_str());
    rests.flat_map(|rest| in_braces.captures_iter(rest)).map(|found| found[1].to_owned()).collect()
}

#[test]
fn the_table_lists_every_folder() {
    let items = fs::read_dir(project("src")).unwrap().map(|item| item.unwrap());
    let folders = items.filter(|item| item.path().is_dir());
    let mut folders = Vec::from_iter(folders.map(|item| item.file_name().into_string().unwrap()));
    let mut listed = layers();
    folders.sort();
    listed.sort();
    assert_eq!(listed, folders);
}

#[test]
fn no_folder_uses_one_above_it() {
    let (layers, mut upward) = (layers(), Vec::new());
    for (level, layer) in layers.iter().enumerate() {
        for file in glob::glob(&project(&format!("src/{layer}/**/*.rs"))).unwrap().flatten() {
            let name = file.strip_prefix(project("src")).unwrap();
            let depth = name.iter().count() - usize::from(name.ends_with("mod.rs"));
            let used = modules_used(&fs::read_to_string(&file).unwrap(), depth);
            let above = used.iter().filter(|used| layers[..level].contains(used));
            upward.extend(above.map(|used| format!("{} uses {used}", name.display())));
        }
    }
    assert!(upward.is_empty(), "{upward:#?}");
}

#[test]
fn each_way_to_name_a_module_is_seen() {
    let source = "use crate::cli::x; use crate::{run, score::y};\n\
                  super::super::serve::z(); super::own(); // crate::report";
    assert_eq!(modules_used(source, 2), ["cli", "run", "score", "serve"]);
}

#[test]
fn the_linker_script_names_only_functions_that_exist() {
    let files = glob::glob(&project("src/**/*.rs")).unwrap().flatten();
    let source = String::from_iter(files.map(|file| fs::read_to_string(file).unwrap()));
    let script = fs::read_to_string(project("packaging/moves.ld")).unwrap();
    let pattern = Regex::new(r"(\d+)([a-z_]+)17h").unwrap();
    let names = Vec::from_iter(pattern.captures_iter(&script).map(|found| found.extract().1));
    assert!(names.len() > 40, "{names:?}");
    for [length, name] in names {
        let is_defined = ["(", "<"].iter().any(|next| source.contains(&format!("fn {name}{next}")));
        assert!(is_defined && length == name.len().to_string(), "{length}{name}");
    }
}
