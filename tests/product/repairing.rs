//! `repair` rescues what is intact, and names the rest.

use std::fs;

use rusqlite::Connection;

use crate::common::Sandbox;
use crate::common::bands::{GRASS, PURPLE, RED, SEA, SKY};

const DATABASE: &str = "home/kb/knowledge.db";
const PAGE: usize = 4096;

/// Three examples of Heather, which is then renamed, and a hidden concept.
fn used() -> Sandbox {
    let sandbox = Sandbox::new();
    for (name, colour) in [("a.png", GRASS), ("b.png", RED), ("c.png", SEA)] {
        sandbox.bands(name, &[SKY, PURPLE, colour]);
        sandbox.run(&["teach", "Heather", name, "--at", "40,30", "--classic"]);
    }
    sandbox.run(&["rename", "Heather", "Ling", "--classic"]);
    sandbox.run(&["forget", "Boat", "--classic"]);
    sandbox
}

fn root_page(sandbox: &Sandbox, table: &str) -> usize {
    let sql = "SELECT rootpage FROM sqlite_schema WHERE name = ?";
    Connection::open(sandbox.path(DATABASE))
        .unwrap()
        .query_row(sql, [table], |row| row.get::<_, u16>(0))
        .unwrap()
        .into()
}

fn zero(sandbox: &Sandbox, page: usize) {
    let mut bytes = fs::read(sandbox.path(DATABASE)).unwrap();
    bytes[(page - 1) * PAGE..][..PAGE].fill(0);
    sandbox.write(DATABASE, bytes);
}

fn state(sandbox: &Sandbox) -> [String; 3] {
    [&["examples"][..], &["concepts"], &["undo", "--list"]].map(|arguments| sandbox.run(arguments))
}

#[test]
fn an_intact_file_keeps_its_history_in_both_directions() {
    let sandbox = used();
    sandbox.run(&["forget", "Ling", "--classic"]);
    sandbox.run(&["forget", "Tree", "--classic"]);
    sandbox.run(&["undo", "--classic"]);
    let before = state(&sandbox);
    sandbox.command(&["repair", "--classic"]).assert().success().stderr("");
    assert_eq!(state(&sandbox), before);
    assert_eq!(sandbox.run(&["redo", "--classic"]), "Redid hiding Tree.\n");
    sandbox.run(&["teach", "Poppy", "b.png", "--at", "40,50", "--classic"]);
    assert_eq!(sandbox.run(&["examples"]), "    4  Poppy: taught on b.png\n");
    for _ in 0..3 {
        sandbox.run(&["undo", "--classic"]);
    }
    assert_eq!(sandbox.run(&["examples"]).matches("Ling").count(), 3);
}

#[test]
fn a_damaged_example_is_named_and_costs_nothing_else() {
    let sandbox = used();
    Connection::open(sandbox.path(DATABASE))
        .unwrap()
        .execute("UPDATE examples SET mask = x'00' WHERE id = 2", [])
        .unwrap();
    assert_eq!(
        sandbox.fail(&["repair", "--classic"]),
        "warning: example 2 of Heather on b.png is lost. Teach it again\n"
    );
    assert_eq!(sandbox.run(&["examples"]), "    1  Ling: taught on a.png\n    3  Ling: taught on c.png\n");
    assert_eq!(sandbox.run(&["undo", "--classic"]), "Undid hiding Boat.\n");
    assert!(sandbox.path("home/kb/knowledge.db.before-repair-1").exists());
}

#[test]
fn each_kind_of_loss_is_named() {
    let sandbox = used();
    let whole = fs::read(sandbox.path(DATABASE)).unwrap();
    for (tables, loss, examples) in [
        (&["examples"][..], "example 3 on c.png is lost", 0),
        (&["examples", "examples_by_photo"], "their number cannot be told", 0),
        (&["photos"], "example 1 of Heather is lost", 0),
        (&["settings"], "from the time of hiding Boat", 3),
        (&["settings", "changes"], "the settings are lost", 3),
        (&["versions"], "the history is lost", 3),
        (&["aliases"], "other ids", 3),
        (&["large_photos"], "large copies", 3),
        (&[], "nothing of the file can be read", 0),
    ] {
        sandbox.write(DATABASE, &whole);
        let pages: Vec<usize> = tables.iter().map(|table| root_page(&sandbox, table)).collect();
        for page in if pages.is_empty() { vec![1] } else { pages } {
            zero(&sandbox, page);
        }
        let told = sandbox.fail(&["repair", "--classic"]);
        assert!(told.contains(loss), "{tables:?}: {told}");
        let listed = sandbox.run(&["examples"]);
        assert_eq!(listed.lines().count(), examples, "{tables:?}");
        assert!(tables != ["settings"] || listed.contains("Ling"), "the history still has the new name");
    }
}

#[test]
fn whichever_page_is_damaged_status_0_means_that_nothing_is_lost() {
    let sandbox = used();
    let whole = fs::read(sandbox.path(DATABASE)).unwrap();
    let before = state(&sandbox);
    // The later pages hold only what is derived.
    for page in 1..=(whole.len() / PAGE).min(32) {
        sandbox.write(DATABASE, &whole);
        zero(&sandbox, page);
        let output = sandbox.command(&["repair", "--classic"]).output().unwrap();
        assert!(output.stdout.starts_with(b"Rescued"), "page {page}: {output:?}");
        assert_eq!(output.status.success(), output.stderr.is_empty(), "page {page}");
        assert!(!output.status.success() || state(&sandbox) == before, "page {page}");
    }
}
