//! A kill or a full disk loses nothing that was stored, and readers go on beside a writer.
#![cfg(unix)]

use std::collections::BTreeSet;
use std::process::{Command, Output, Stdio};
use std::time::Instant;

use ontopic::KnowledgeBase;

use crate::common::Sandbox;
use crate::common::tiles::{self, found, ranked};

fn command(sandbox: &Sandbox, script: &str, arguments: &[&str]) -> Command {
    let mut command = Command::new("sh");
    command.args(["-c", &format!("{script} exec \"$0\" \"$@\""), env!("CARGO_BIN_EXE_ontopic")]).args(arguments);
    command.current_dir(sandbox.path("")).env("ONTOPIC_HOME", sandbox.path("home"));
    command
}

/// Runs a command that can write no file beyond a length. A write then fails, as on a full disk.
fn with_room(sandbox: &Sandbox, bytes: u64, arguments: &[&str]) -> Output {
    command(sandbox, &format!("trap '' XFSZ; ulimit -f {};", bytes / 512), arguments).output().unwrap()
}

/// Kills a command after a while or, every other time, as soon as it then writes to `database`.
fn kill(sandbox: &Sandbox, arguments: &[&str], seconds: f64, database: Option<&str>) {
    let mut child = command(sandbox, "", arguments).stdout(Stdio::null()).spawn().unwrap();
    std::thread::sleep(std::time::Duration::from_secs_f64(seconds));
    let journal = database.map(|database| sandbox.path(format!("{database}-journal")));
    while journal.as_ref().is_some_and(|journal| !journal.exists()) && child.try_wait().unwrap().is_none() {
        std::thread::yield_now();
    }
    child.kill().unwrap();
    child.wait().unwrap();
}

fn seconds(sandbox: &Sandbox, arguments: &[&str]) -> f64 {
    let start = Instant::now();
    sandbox.run(arguments);
    start.elapsed().as_secs_f64()
}

fn assert_sound(sandbox: &Sandbox, database: &str) {
    let connection = rusqlite::Connection::open(sandbox.path(database)).unwrap();
    assert_eq!(connection.query_row("PRAGMA integrity_check", [], |row| row.get::<_, String>(0)).unwrap(), "ok");
}

fn photos(sandbox: &Sandbox) -> BTreeSet<String> {
    ranked(sandbox, &["photo"]).into_iter().collect()
}

fn examples(sandbox: &Sandbox) -> BTreeSet<i64> {
    KnowledgeBase::at(sandbox.path("home/kb")).inventory().unwrap().examples.iter().map(|example| example.id).collect()
}

fn assert_as_if_indexed_at_once(sandbox: &Sandbox) {
    sandbox.run(&["index", "photos"]);
    sandbox.run(&["index", "photos", "--library", "whole.db"]);
    for query in ["photo", "beach scene", "snow above water"] {
        let mut whole = ranked(sandbox, &[query, "--library", "whole.db"]);
        whole.sort();
        assert_eq!(found(sandbox, query), whole.join(" "));
    }
}

#[test]
fn killing_index_loses_nothing() {
    let sandbox = tiles::world(&[]);
    let mut random = fastrand::Rng::with_seed(3);
    tiles::scatter(&sandbox, "photos/0", 15, 0);
    let took = seconds(&sandbox, &["index", "photos"]);
    for round in 1..=12 {
        let before = sandbox.run(&["search", "photo"]);
        tiles::scatter(&sandbox, &format!("photos/{round}"), 15, round);
        kill(&sandbox, &["index", "photos"], 1.5 * took * random.f64(), (round % 2 == 0).then_some("home/library.db"));
        let after = sandbox.run(&["search", "photo"]);
        assert!(before.lines().all(|line| after.contains(line)));
        assert_sound(&sandbox, "home/library.db");
    }
    assert_as_if_indexed_at_once(&sandbox);
}

#[test]
fn killing_teach_or_the_relabelling_after_it_loses_nothing() {
    let sandbox = tiles::world(&[]);
    let mut random = fastrand::Rng::with_seed(4);
    tiles::scatter(&sandbox, "photos", 13, 5);
    sandbox.run(&["index", "photos"]);
    let took = seconds(&sandbox, &["teach", "Reef", "photos/0.png", "--at", "5,5"]);
    for round in 1..=12 {
        let before = examples(&sandbox);
        let photo = format!("photos/{round}.png");
        let waits = round % 2 == 0;
        let delay = 1.2 * took * random.f64();
        kill(&sandbox, &["teach", "Reef", &photo, "--at", "5,5"], delay, waits.then_some("home/kb/knowledge.db"));
        kill(&sandbox, &["search", "reef"], delay, waits.then_some("home/library.db"));
        assert!(found(&sandbox, "reef").split(' ').any(|name| name == "0"));
        assert!(examples(&sandbox).is_superset(&before) && photos(&sandbox).len() == 13);
        assert_sound(&sandbox, "home/kb/knowledge.db");
    }
    assert_as_if_indexed_at_once(&sandbox);
}

#[test]
fn a_full_disk_stops_index_and_teach_with_a_message_and_loses_nothing() {
    let sandbox = tiles::world(&[("beach", "s/w/d")]);
    let assert_stopped = |output: Output| {
        let error = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && error.contains("disk is not full"), "{error}");
    };
    let length = |file| sandbox.path(file).metadata().unwrap().len();
    assert_stopped(with_room(&sandbox, 20_000, &["index", "photos"]));
    sandbox.run(&["index", "photos"]);
    tiles::scatter(&sandbox, "photos", 60, 6);
    for room in [0, length("home/library.db") / 2, length("home/library.db") + 8192] {
        assert_stopped(with_room(&sandbox, room, &["index", "photos"]));
        assert!(photos(&sandbox).contains("beach"));
        assert_sound(&sandbox, "home/library.db");
    }
    assert!(with_room(&sandbox, 0, &["search", "beach scene"]).status.success(), "searching needs no room");

    let before = examples(&sandbox);
    let lesson = ["teach", "Reef", &crate::common::repository("examples/photos/field.jpg"), "--at", "50,50"];
    for room in [0, length("home/kb/knowledge.db") / 2, length("home/kb/knowledge.db")] {
        assert_stopped(with_room(&sandbox, room, &lesson));
        assert_eq!(examples(&sandbox), before);
        assert_sound(&sandbox, "home/kb/knowledge.db");
    }
    sandbox.run(&lesson);
    assert_as_if_indexed_at_once(&sandbox);
}

#[test]
fn searching_works_while_two_runs_index() {
    let sandbox = tiles::world(&[("beach", "s/w/d")]);
    sandbox.run(&["index", "photos"]);
    tiles::scatter(&sandbox, "photos", 300, 7);
    let mut runs = [(); 2].map(|()| command(&sandbox, "", &["index", "photos"]).stdout(Stdio::null()).spawn().unwrap());
    let mut before = BTreeSet::from(["beach".to_owned()]);
    while runs.iter_mut().any(|run| run.try_wait().unwrap().is_none()) {
        let now = photos(&sandbox);
        assert!(now.is_superset(&before));
        before = now;
    }
    assert!(runs.iter_mut().all(|run| run.wait().unwrap().success()));
    assert_eq!(photos(&sandbox).len(), 301);
}

#[test]
fn killing_a_migration_loses_nothing() {
    let mut random = fastrand::Rng::with_seed(3);
    let lesson = ["teach", "Dune", "photos/beach.png", "--at", "60,55"];
    let released = |formats: &str| {
        let sandbox = Sandbox::new();
        let files =
            ["home/kb/knowledge.db", "home/kb/domain.ofn", "home/library.db", "photos/beach.png", "photos/alps.png"];
        for file in files {
            let frozen = format!("tests/fixtures/formats/{formats}/{}", file.split_once('/').unwrap().1);
            sandbox.write(file, std::fs::read(crate::common::repository(&frozen)).unwrap());
        }
        sandbox
    };
    let whole = seconds(&released("kb1-library1"), &lesson);
    for (round, database) in ["home/kb/knowledge.db", "home/library.db"].repeat(8).into_iter().enumerate() {
        let formats = ["kb1-library1", "kb2-library2"][round / 2 % 2];
        let before = examples(&released(formats));
        let sandbox = released(formats);
        kill(&sandbox, &lesson, whole * random.f64().powi(3), random.bool().then_some(database));
        assert_sound(&sandbox, database);
        assert!(examples(&sandbox).is_superset(&before));
        let library = ontopic::Library::open(sandbox.path("home/library.db")).unwrap();
        assert_eq!((library.photos().unwrap(), library.saved_searches().unwrap().len()), (2, 1));
        std::fs::remove_dir_all(sandbox.path("photos")).unwrap();
        assert_eq!([found(&sandbox, "glacier above forest"), found(&sandbox, "in 2024-06")], ["alps", "beach"]);
    }
}
