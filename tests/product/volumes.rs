//! Cards and drives that come and go.

use std::fs;

use crate::common::Sandbox;
use crate::common::tiles::{self, found, picture};

/// The names of what a query finds, sorted, with `?` after those that are offline.
fn states(sandbox: &Sandbox, query: &str) -> String {
    let state = |line: serde_json::Value| {
        let name = std::path::Path::new(line["photo"].as_str().unwrap()).file_stem().unwrap().to_string_lossy();
        format!("{name}{}", if line["offline"].as_bool().unwrap() { "?" } else { "" })
    };
    let mut states: Vec<String> = sandbox.json(&["search", query, "--json"]).into_iter().map(state).collect();
    states.sort();
    states.join(" ")
}

fn swap(sandbox: &Sandbox, out: &str, back: &str) {
    fs::rename(sandbox.path("photos"), sandbox.path(out)).unwrap();
    fs::rename(sandbox.path(back), sandbox.path("photos")).unwrap();
}

fn sql(sandbox: &Sandbox, statements: &str) {
    rusqlite::Connection::open(sandbox.path("home/library.db")).unwrap().execute_batch(statements).unwrap();
}

#[test]
fn a_second_card_at_the_same_path_leaves_the_first_one_searchable() {
    let sandbox = tiles::world(&[("DCIM/1", "s/w/d"), ("DCIM/2", "s/n/f"), ("DCIM/3", "f/r")]);
    sandbox.write("second/DCIM/1.png", picture("w/b"));
    sandbox.write("second/DCIM/9.png", picture("o/d"));
    sandbox.run(&["index", "photos"]);
    swap(&sandbox, "first", "second");
    for _ in 0..2 {
        let output = sandbox.command(&["index", "photos"]).assert().success().get_output().clone();
        assert!(String::from_utf8_lossy(&output.stderr).contains("kept 3 photos as offline"));
        assert_eq!(states(&sandbox, "photo"), "1 1? 2? 3? 9");
        assert_eq!([states(&sandbox, "beach scene"), states(&sandbox, "boat")], ["1?", "1"]);
    }
    // Each card's own deletions count, also those made while it was away.
    fs::remove_file(sandbox.path("photos/DCIM/9.png")).unwrap();
    assert!(sandbox.run(&["index", "photos"]).starts_with("1 unchanged, 1 removed"));
    fs::remove_file(sandbox.path("first/DCIM/3.png")).unwrap();
    swap(&sandbox, "second", "first");
    assert!(sandbox.run(&["index", "photos"]).starts_with("2 unchanged, 1 removed"));
    assert_eq!([states(&sandbox, "sky"), states(&sandbox, "boat")], ["1 2", "1?"]);
    assert_eq!(sandbox.run(&["index", "photos", "--prune"]), "2 unchanged, 1 removed. The library has 2 photos.\n");
}

#[test]
fn a_deleted_folder_leaves_the_results_where_the_system_does_not_tell_the_volume() {
    // The second is what earlier formats have stored.
    for unknown in ["volume = NULL", "volume = NULL, above = x''"] {
        let sandbox = tiles::world(&[("home", "s/w/d"), ("old/a", "s/n/f"), ("old/deep/b", "f/r"), ("trip/c", "o/d")]);
        sandbox.run(&["index", "photos"]);
        sql(&sandbox, &format!("UPDATE files SET {unknown}"));
        fs::remove_dir_all(sandbox.path("photos/old")).unwrap();
        assert_eq!(states(&sandbox, "photo"), "a? b? c home", "a search tells before the next scan");
        let told = sandbox.command(&["search", "photo"]).output().unwrap().stderr;
        assert!(String::from_utf8_lossy(&told).contains("offline: 2 photos"));
        fs::rename(sandbox.path("photos/trip"), sandbox.path("photos/tour")).unwrap();
        sandbox.run(&["index", "photos"]);
        assert_eq!(states(&sandbox, "photo"), "c home");
    }
}

#[test]
fn a_named_folder_that_was_emptied_or_deleted_leaves_too() {
    for gone in ["photos/only", "photos"] {
        let sandbox = tiles::world(&[("only/a", "s/w/d")]);
        sandbox.run(&["index", "photos"]);
        fs::remove_dir_all(sandbox.path(gone)).unwrap();
        assert_eq!(sandbox.run(&["index", "photos"]), "1 removed. The library has 0 photos.\n");
    }
}

#[test]
fn a_drive_that_returns_under_another_name_is_listed_once() {
    let sandbox = tiles::world(&[("DCIM/a", "s/w/d"), ("b", "f/r")]);
    sandbox.run(&["index", "photos"]);
    sandbox.as_if_mounted("photos");
    fs::rename(sandbox.path("photos"), sandbox.path("photos 1")).unwrap();
    sandbox.run(&["index", "photos 1"]);
    assert_eq!(states(&sandbox, "photo"), "a b");
}

#[test]
fn the_files_of_another_volume_are_never_taken_for_deleted() {
    let sandbox = tiles::world(&[("same", "s/w/d"), ("missing", "s/n/f"), ("other", "f/r")]);
    sandbox.run(&["index", "photos"]);
    // A test may not mount. This is a partial copy of the drive, at its path.
    sql(&sandbox, "UPDATE files SET volume = 'ABCD-1234'");
    fs::remove_file(sandbox.path("photos/missing.png")).unwrap();
    sandbox.write("photos/other.png", picture("w/b"));
    sandbox.run(&["index", "photos"]);
    assert_eq!(states(&sandbox, "photo"), "missing? other other? same");
}

#[test]
fn the_only_photo_of_a_folder_can_be_edited() {
    let sandbox = tiles::world(&[("only", "s/w/d")]);
    sandbox.run(&["index", "photos"]);
    sandbox.write("photos/only.png", picture("s/n/f"));
    sandbox.run(&["index", "photos"]);
    assert_eq!([states(&sandbox, "photo"), found(&sandbox, "sand")], ["only", ""]);
}
