//! A knowledge base and a library of every released format still open.
//!
//! When a format changes, run `cargo test --release --test product freeze -- --ignored`, which adds a folder to
//! `tests/fixtures/formats`. Never change the folders that are there.

use std::path::Path;

use ontopic::library::Library;
use ontopic::{KnowledgeBase, Role};

use crate::common::tiles::{self, found};
use crate::common::{Sandbox, repository};

const FILES: [&str; 3] = ["kb/knowledge.db", "kb/domain.ofn", "library.db"];
const PHOTOS: [&str; 2] = ["beach.png", "alps.png"];

fn number(database: &Path, sql: &str) -> u32 {
    rusqlite::Connection::open(database).unwrap().query_row(sql, [], |row| row.get(0)).unwrap()
}

#[test]
#[ignore = "writes a fixture"]
fn freeze_the_present_formats() {
    let sandbox = tiles::world(&[("alps", "s/n/f")]);
    sandbox.write("photos/beach.png", tiles::dated_picture("s/w/d", Some("2024:06:30")));
    sandbox.run(&["teach", "Glacier", "photos/alps.png", "--at", "60,30", "--parent", "Snow"]);
    sandbox.run(&["index", "photos"]);
    Library::open(sandbox.path("home/library.db")).unwrap().save_search("Dry", "not water").unwrap();

    let [base, library] =
        [FILES[0], FILES[2]].map(|file| number(&sandbox.path("home").join(file), "PRAGMA user_version"));
    let folder = std::path::PathBuf::from(repository(&format!("tests/fixtures/formats/kb{base}-library{library}")));
    assert!(!folder.exists(), "these formats are frozen already");
    std::fs::create_dir_all(folder.join("kb")).unwrap();
    for (from, file) in FILES.map(|file| ("home", file)).into_iter().chain(PHOTOS.map(|photo| ("photos", photo))) {
        std::fs::copy(sandbox.path(from).join(file), folder.join(file)).unwrap();
    }
}

#[test]
fn every_frozen_format_opens_with_all_that_its_user_made() {
    let folders: Vec<_> = std::fs::read_dir(repository("tests/fixtures/formats")).unwrap().flatten().collect();
    assert!(!folders.is_empty());
    for folder in folders {
        let sandbox = Sandbox::new();
        for (to, file) in FILES.map(|file| ("home", file)).into_iter().chain(PHOTOS.map(|photo| ("photos", photo))) {
            sandbox.write(Path::new(to).join(file), std::fs::read(folder.path().join(file)).unwrap());
        }
        let examples = KnowledgeBase::at(sandbox.path("home/kb")).inventory().unwrap().examples;
        assert_eq!((examples.len(), examples[40].role), (41, Role::Taught));
        let library = Library::open(sandbox.path("home/library.db")).unwrap();
        assert_eq!((library.photos().unwrap(), &*library.saved_searches().unwrap()[0].query), (2, "not water"));

        assert_eq!(found(&sandbox, "glacier above forest"), "alps", "it answers before the photos are read again");
        assert!(sandbox.run(&["index", "photos"]).ends_with("The library has 2 photos.\n"));
        assert!(found(&sandbox, "glacier above forest").starts_with("alps"));
        assert!(found(&sandbox, "beach scene in 2024-06").starts_with("beach"));
    }
}
