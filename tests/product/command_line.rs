//! What holds for every command.

use std::process::{Command, Stdio};

use crate::common::{Sandbox, repository};

/// The names under "Commands:" in a help text.
fn commands(help: &str) -> Vec<String> {
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    let names = listed.filter(|line| !line.starts_with("   ")).filter_map(|line| line.split_whitespace().next());
    names.filter(|&name| name != "help").map(String::from).collect()
}

#[test]
fn every_help_has_an_example() {
    let sandbox = Sandbox::new();
    let mut open = vec![Vec::<String>::new()];
    let mut seen = 0;
    while let Some(words) = open.pop() {
        let help = sandbox.run(&words.iter().map(String::as_str).chain(["--help"]).collect::<Vec<_>>());
        assert!(help.contains("Example"), "{words:?}");
        open.extend(commands(&help).into_iter().map(|name| [words.clone(), vec![name]].concat()));
        seen += 1;
    }
    assert!(seen >= 19, "{seen}");
}

#[test]
fn completions_and_man_pages_cover_the_commands() {
    let sandbox = Sandbox::new();
    assert!(sandbox.run(&["completions", "bash"]).contains("--regions-per-concept"));
    sandbox.run(&["man", "--out", "man1"]);
    assert!(std::fs::read_to_string(sandbox.path("man1/ontopic-teach.1")).unwrap().contains("Heather"));
}

#[test]
fn a_closed_pipe_ends_quietly() {
    let sandbox = Sandbox::new();
    let photos = repository("examples/photos");
    let ontology = repository("tbox/landscape.ofn");
    let photo = format!("{photos}/field.jpg");
    sandbox.run(&["index", &photos, "--classic"]);
    let runs: [&[&str]; 7] = [
        &["annotate", &photos, "--json"],
        &["explain", &photo],
        &["search", "sky"],
        &["reason", &ontology],
        &["concepts"],
        &["completions", "zsh"],
        &["man"],
    ];
    for arguments in runs {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_ontopic"));
        command.args(arguments).arg("--classic").env("ONTOPIC_HOME", sandbox.path("home"));
        let output = command.stdout(writer).stderr(Stdio::piped()).output().unwrap();
        let is_quiet = String::from_utf8_lossy(&output.stderr).lines().all(|line| line.starts_with("Read as: "));
        assert!(output.status.success() && is_quiet, "{arguments:?}: {output:?}");
    }
}

#[test]
fn a_closed_standard_error_changes_neither_the_work_nor_the_status() {
    let sandbox = crate::common::drinks::sandbox();
    sandbox.write("in/broken.jpg", "no photo");
    for (arguments, status) in [
        ("index in", 2),
        ("search beer and not beer", 1),
        ("search nonsense", 2),
        ("annotate in --export csv --out out", 2),
    ] {
        let (reader, writer) = std::io::pipe().unwrap();
        drop(reader);
        let mut command = Command::new(env!("CARGO_BIN_EXE_ontopic"));
        command.args(arguments.split(' ')).current_dir(sandbox.path("")).env("ONTOPIC_HOME", sandbox.path("home"));
        assert_eq!(command.stderr(writer).output().unwrap().status.code(), Some(status), "{arguments}");
    }
    assert!(sandbox.path("out/cover.csv").exists());
}
