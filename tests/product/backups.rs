//! A backup brings back all that the user made, into any knowledge base.

use std::fs;

use crate::common::Sandbox;
use crate::common::bands::{GRASS, PURPLE, RED, SKY};

const DOMAIN: &str = "home/kb/domain.ofn";

fn run(sandbox: &Sandbox, kb: &str, arguments: &[&str]) -> String {
    sandbox.run(&[arguments, &["--classic", "--kb", kb]].concat())
}

fn warnings(sandbox: &Sandbox, arguments: &[&str]) -> String {
    let output = sandbox.command(arguments).arg("--classic").assert().success().get_output().clone();
    String::from_utf8(output.stderr).unwrap()
}

fn read(sandbox: &Sandbox, name: &str) -> Vec<u8> {
    fs::read(sandbox.path(name)).unwrap()
}

/// A knowledge base with each kind of change, and its `backup`.
fn backed_up() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.bands("moor.png", &[SKY, PURPLE, GRASS]);
    sandbox.bands("field.png", &[SKY, RED, GRASS]);
    for change in [
        &["teach", "Heather", "moor.png", "--at", "40,30"][..],
        &["rename", "Heather", "Ling"],
        &["move", "Ling", "Shrub"],
        &["move", "Sand", "Rock"],
        &["forget", "Boat"],
    ] {
        run(&sandbox, "home/kb", change);
    }
    sandbox.add_axioms("# A remark of mine.\r");
    sandbox.run(&["examples", "--out", "backup"]);
    sandbox
}

#[test]
fn an_existing_knowledge_base_gets_renames_moves_and_hidden_concepts_in_one_step() {
    let sandbox = backed_up();
    for kb in ["home/kb", "other"] {
        run(&sandbox, kb, &["teach", "Poppy", "field.png", "--at", "40,30"]);
        run(&sandbox, kb, &["rename", "Sea", "Brine"]);
    }
    let before = run(&sandbox, "other", &["concepts"]);
    let ontology = read(&sandbox, "other/domain.ofn");
    assert!(warnings(&sandbox, &["train", "backup", "--kb", "other"]).contains("domain.ofn was left out"));
    assert_eq!(run(&sandbox, "other", &["concepts"]), sandbox.run(&["concepts"]));
    assert_eq!(read(&sandbox, "other/domain.ofn"), ontology);
    run(&sandbox, "other", &["undo"]);
    assert_eq!(run(&sandbox, "other", &["concepts"]), before);
}

#[test]
fn a_name_that_is_taken_and_a_move_in_a_circle_are_named_and_left_out() {
    let sandbox = backed_up();
    run(&sandbox, "other", &["teach", "Ling", "field.png", "--at", "40,30"]);
    run(&sandbox, "other", &["move", "Rock", "Sand"]);
    let told = warnings(&sandbox, &["train", "backup", "--kb", "other"]);
    assert!(told.contains("\"Ling\" was left out") && told.contains("Sand was not put under Rock"), "{told}");
    let examples = run(&sandbox, "other", &["examples"]);
    assert_eq!(examples, "    1  Ling: taught on field.png\n    2  Heather: taught on moor.png\n");
}

#[test]
fn a_merge_is_named_where_the_concept_still_has_examples() {
    let sandbox = backed_up();
    run(&sandbox, "other", &["train", "backup"]);
    run(&sandbox, "home/kb", &["merge", "Ling", "Grass"]);
    sandbox.run(&["examples", "--out", "later"]);
    let told = warnings(&sandbox, &["train", "later", "--kb", "other"]);
    assert!(told.contains("\"Ling\" means Grass in the backup"), "{told}");
}

#[test]
fn one_bad_backup_among_several_changes_nothing() {
    let sandbox = backed_up();
    sandbox.run(&["examples", "--out", "spoiled"]);
    sandbox.write("spoiled/masks/1.png", "no picture");
    run(&sandbox, "other", &["init"]);
    let before = run(&sandbox, "other", &["concepts"]);
    for kb in ["other", "new"] {
        assert!(sandbox.fail(&["train", "backup", "spoiled", "--classic", "--kb", kb]).contains("1.png"));
        assert_eq!(run(&sandbox, kb, &["concepts"]), before);
    }
    assert!(!sandbox.path("new/domain.ofn").exists());
}

#[test]
fn the_ontology_and_its_imports_go_there_and_back_byte_for_byte() {
    let sandbox = backed_up();
    assert_eq!(read(&sandbox, "backup/domain.ofn"), read(&sandbox, DOMAIN));
    let ontology = |axiom: &str| format!("# Mine.\nPrefix(:=<https://mine.example/#>) Ontology({axiom})");
    sandbox.write("outside.ofn", ontology("Declaration(Class(:Tarn))"));
    sandbox.write("home/kb/parts/inside.ofn", ontology("Declaration(Class(:Tarn))"));
    for (kb, import) in [("whole", "parts/inside.ofn"), ("merged", "../../outside.ofn")] {
        let backup = format!("{kb}-backup");
        sandbox.write(DOMAIN, ontology(&format!("Import(<file:{import}>)")));
        sandbox.run(&["examples", "--out", &backup]);
        assert_eq!(read(&sandbox, &format!("{backup}/domain.ofn")), read(&sandbox, DOMAIN));
        assert_eq!(warnings(&sandbox, &["train", &backup, "--kb", kb]), "");
        assert!(run(&sandbox, kb, &["concepts"]).contains("Tarn"));
    }
    assert_eq!(read(&sandbox, "whole/domain.ofn"), read(&sandbox, "whole-backup/domain.ofn"));
}

#[test]
fn a_missing_ontology_is_named_until_a_backup_or_init_brings_one() {
    let sandbox = backed_up();
    for remedy in [&["train", "backup"][..], &["init"]] {
        fs::remove_file(sandbox.path(DOMAIN)).unwrap();
        for command in [&["concepts"][..], &["teach", "Poppy", "field.png", "--at", "40,30"], &["annotate", "moor.png"]]
        {
            assert!(warnings(&sandbox, command).contains("domain.ofn is missing"), "{command:?}");
        }
        warnings(&sandbox, remedy);
        assert_eq!(warnings(&sandbox, &["concepts"]), "");
        assert_eq!(read(&sandbox, DOMAIN) == read(&sandbox, "backup/domain.ofn"), remedy != ["init"]);
    }
}

#[test]
fn an_ontology_that_was_committed_but_not_written_is_written_by_the_next_command() {
    let sandbox = backed_up();
    let whole = read(&sandbox, DOMAIN);
    fs::remove_file(sandbox.path(DOMAIN)).unwrap();
    let database = rusqlite::Connection::open(sandbox.path("home/kb/knowledge.db")).unwrap();
    database.execute("INSERT INTO promised_files VALUES ('domain.ofn', ?)", [&whole]).unwrap();
    assert_eq!(warnings(&sandbox, &["concepts"]), "");
    assert_eq!(read(&sandbox, DOMAIN), whole);
}
