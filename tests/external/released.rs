//! What release 0.2 stored with appearance, before the pooling was learned: `tests/fixtures/appearance2`.

use std::fs;

use crate::common::{Sandbox, repository, shared};

fn with_photos() -> Sandbox {
    let sandbox = Sandbox::new();
    for name in ["tulips.jpg", "rocky-shore.jpg"] {
        let photo = fs::read(repository(&format!("training/photos/images/{name}"))).unwrap();
        sandbox.write(format!("photos/{name}"), photo);
    }
    sandbox
}

#[test]
fn a_library_keeps_answering_and_gains_the_outlines_at_the_next_index() {
    let sandbox = with_photos();
    for file in ["kb/knowledge.db", "kb/domain.ofn", "library.db"] {
        let bytes = fs::read(repository(&format!("tests/fixtures/appearance2/{file}"))).unwrap();
        sandbox.write(format!("home/{file}"), bytes);
    }
    let finds = |query: &str, name: &str| {
        let found = sandbox.run(&["search", query, "--no-words"]);
        assert!(found.lines().next().is_some_and(|first| first.ends_with(name)), "{query}: {found}");
    };
    finds("tulip", "tulips.jpg");
    finds("rock", "rocky-shore.jpg");
    assert!(sandbox.run(&["index", "photos", "--no-words"]).starts_with("2 analysed"));
    finds("tulip", "photos/tulips.jpg");
}

#[test]
fn a_backup_of_format_1_is_read_whole() {
    let sandbox = with_photos();
    sandbox.run(&["train", &repository("tests/fixtures/backup1")]);
    let examples = ontopic::KnowledgeBase::at(sandbox.path("home/kb")).inventory().unwrap().examples;
    let roles: Vec<_> = examples.iter().map(|example| example.role).collect();
    assert_eq!(roles, [ontopic::Role::Taught, ontopic::Role::Rejected]);
    let tulips = sandbox.json(&["annotate", "photos/tulips.jpg", "--json"]).remove(0);
    assert!(tulips["cover"]["Tulip"].as_f64() > Some(0.1), "{tulips}");
    assert!(tulips["totals"]["Flower"].as_f64() >= tulips["cover"]["Tulip"].as_f64());
}

#[test]
fn descriptions_that_were_stored_as_weights_still_find_their_things() {
    let sandbox = with_photos();
    sandbox.run(&["train", &repository("tests/fixtures/backup1-words")]);
    let cover = |photo: &str, concept: &str| {
        sandbox.json(&["annotate", photo, "--json"])[0]["cover"][concept].as_f64().unwrap_or(0.0)
    };
    let canopy = shared("data/series/dukehw_2015_07_02_120109.jpg");
    assert!(cover(&canopy, "Greenwood") > 0.6 && cover("photos/tulips.jpg", "Blooms") > 0.6);
    assert_eq!([cover(&canopy, "Blooms"), cover("photos/tulips.jpg", "Greenwood")], [0.0; 2]);
}
