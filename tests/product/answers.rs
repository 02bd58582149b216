//! What the server has accepted with `later` is never lost.

use std::fs::{self, File};
use std::path::PathBuf;

use serde_json::{Value, json};

use crate::common::Sandbox;
use crate::common::bands::{PURPLE, RED, SKY};
use crate::common::server::Server;

const DOMAIN: &str = "home/kb/domain.ofn";

fn serving() -> (Sandbox, Server) {
    let sandbox = Sandbox::new();
    sandbox.bands("photos/moor.png", &[SKY, PURPLE, RED]);
    sandbox.run(&["init", "--classic"]);
    let server = Server::start(&sandbox, &["photos", "--classic"]);
    (sandbox, server)
}

/// Says that one of the photo's three bands is a concept.
fn answer(server: &Server, concept: &str, band: u64) {
    let photo = server.get("/api/search")["photos"][0]["id"].clone();
    let map = server.get(&format!("/api/photos/{}", photo.as_str().unwrap()))["region_map"].clone();
    let area = map["width"].as_u64().unwrap() * map["height"].as_u64().unwrap();
    let runs = [[0, band * (area / 3)], [1, area / 3], [0, area - (band + 1) * (area / 3)]];
    let mask = json!({ "width": map["width"], "height": map["height"], "runs": runs });
    let lesson = json!({ "photo": photo, "concept": concept, "mask": mask, "later": true });
    assert_eq!(server.call("POST", "/api/examples", &lesson).0, 202);
}

/// Keeps anything from being learned, as a long `train` would.
fn occupy(sandbox: &Sandbox) -> File {
    let lock = File::create(sandbox.path("home/kb/.lock")).unwrap();
    lock.lock().unwrap();
    lock
}

/// A home whose server was killed while these answers waited.
fn killed_with(concepts: &[&str]) -> Sandbox {
    let (sandbox, server) = serving();
    let _busy = occupy(&sandbox);
    for (band, concept) in (0..).zip(concepts) {
        answer(&server, concept, band);
    }
    assert_eq!(server.get("/api/status")["pending"], concepts.len());
    drop(server);
    sandbox
}

fn waiting(sandbox: &Sandbox) -> Vec<PathBuf> {
    let files = fs::read_dir(sandbox.path("home/kb/answers")).unwrap().map(|entry| entry.unwrap().path());
    let mut files: Vec<_> = files.filter(|path| path.extension().is_some_and(|end| end == "answer")).collect();
    files.sort();
    files
}

fn warnings(sandbox: &Sandbox, arguments: &[&str]) -> String {
    String::from_utf8(sandbox.command(arguments).output().unwrap().stderr).unwrap()
}

#[test]
fn the_next_command_learns_them_in_order_though_the_photo_is_gone() {
    let sandbox = killed_with(&["Mist", "Heather", "Poppy"]);
    fs::remove_dir_all(sandbox.path("photos")).unwrap();
    assert_eq!(sandbox.run(&["undo", "--classic"]), "Undid teaching Poppy.\n");
    assert_eq!(sandbox.run(&["examples"]), "    1  Mist: taught on moor.png\n    2  Heather: taught on moor.png\n");
    assert!(waiting(&sandbox).is_empty());
}

#[test]
fn the_next_server_learns_them() {
    let sandbox = killed_with(&["Mist", "Heather"]);
    let status = Server::start(&sandbox, &["--classic"]).settle();
    assert_eq!([&status["undo"], &status["problem"]], [&json!("teaching Heather"), &Value::Null]);
}

#[test]
fn commands_that_run_at_once_learn_each_once() {
    let sandbox = killed_with(&["Mist", "Heather", "Poppy"]);
    std::thread::scope(|scope| {
        for _ in 0..3 {
            scope.spawn(|| assert_eq!(sandbox.run(&["examples"]).lines().count(), 3));
        }
    });
    assert_eq!(sandbox.run(&["undo", "--list"]), "teaching Poppy\nteaching Heather\nteaching Mist\n");
}

#[test]
fn one_whose_file_outlasts_its_learning_is_not_learned_again() {
    let sandbox = killed_with(&["Mist"]);
    let file = waiting(&sandbox).remove(0);
    let bytes = fs::read(&file).unwrap();
    sandbox.run(&["undo", "--classic"]);
    fs::write(file, bytes).unwrap();
    assert_eq!(sandbox.run(&["examples"]), "");
}

#[test]
fn they_wait_while_the_ontology_is_broken_or_missing() {
    let (sandbox, server) = serving();
    let whole = fs::read(sandbox.path(DOMAIN)).unwrap();
    for (band, concept) in [(0, "Mist"), (1, "Heather")] {
        match band {
            0 => fs::write(sandbox.path(DOMAIN), &whole[..whole.len() / 2]).unwrap(),
            _ => fs::remove_file(sandbox.path(DOMAIN)).unwrap(),
        }
        answer(&server, concept, band);
        assert_eq!(server.call("POST", "/api/history/undo", &Value::Null).0, 400, "it must not overtake the answer");
        let status = server.get("/api/status");
        assert!(status["pending"] == 1 && status["problem"].as_str().unwrap().contains("domain.ofn"), "{status}");
        assert!(warnings(&sandbox, &["examples"]).contains("cannot be learned yet"));
        sandbox.write(DOMAIN, &whole);
        let status = server.settle();
        assert_eq!([&status["undo"], &status["problem"]], [&json!(format!("teaching {concept}")), &Value::Null]);
    }
}

#[test]
fn those_that_can_never_be_learned_are_named_once_and_hold_up_no_others() {
    let sandbox = killed_with(&["beach scene", "Mist", "Heather"]);
    fs::write(&waiting(&sandbox)[1], "spoiled").unwrap();
    let told = warnings(&sandbox, &["concepts"]);
    assert!(told.contains("teaching beach scene on") && told.contains("a scene") && told.contains("damaged"), "{told}");
    assert_eq!(warnings(&sandbox, &["concepts"]), "");
    assert_eq!(sandbox.run(&["examples"]), "    1  Heather: taught on moor.png\n");
}

#[test]
fn a_refusal_outlasts_the_server_unless_the_user_has_gone_on() {
    let (sandbox, server) = serving();
    answer(&server, "beach scene", 0);
    assert!(server.settle()["problem"].as_str().unwrap().contains("teaching beach scene"));
    answer(&server, "Mist", 0);
    assert_eq!(server.settle()["problem"], Value::Null);
    answer(&server, "Unknown", 1);
    server.settle();
    drop(server);
    let told = warnings(&sandbox, &["examples"]);
    assert!(told.contains("teaching Unknown") && !told.contains("beach scene"), "{told}");
}
