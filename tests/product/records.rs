//! Analysing in one place, and taking the records into a library in another.

use std::time::{Duration, SystemTime};

use ontopic::{Edition, KnowledgeBase, Library, Record, Setup, Watch};

use crate::common::Sandbox;
use crate::common::tiles::{self, found, picture};

const TIME: SystemTime = SystemTime::UNIX_EPOCH;

fn edition(sandbox: &Sandbox) -> Edition {
    Edition::load(&KnowledgeBase::at(sandbox.path("home/kb")), &Setup::default()).unwrap()
}

#[test]
fn records_give_the_library_that_indexing_gives() {
    let sandbox = tiles::world(&[]);
    tiles::scatter(&sandbox, "photos", 12, 1);
    sandbox.run(&["index", "photos", "--library", "indexed.db"]);
    let edition = edition(&sandbox);
    let library = Library::create(sandbox.path("home/library.db")).unwrap();
    let records = ontopic::photo::find(&[sandbox.path("photos")]).photos.into_iter().map(|file| {
        assert!(!library.has(&file.path, file.size, file.modified, &edition).unwrap());
        let record = Record::of(&file.path, file.modified, &std::fs::read(&file.path).unwrap(), &edition).unwrap();
        Record::from_bytes(&record.to_bytes()).unwrap()
    });
    assert_eq!(library.take_in(records, &edition, &Watch::default()).unwrap().analysed, 12);
    assert_eq!(library.outdated(&edition).unwrap(), 0, "the labels came with them");
    for query in ["photo", "sky above water", "in 2024-03"] {
        let search = |library| sandbox.run(&["search", query, "--json", "--library", library]);
        assert_eq!(search("home/library.db"), search("indexed.db"));
    }
    assert!(sandbox.run(&["index", "photos"]).starts_with("12 unchanged."));
}

#[test]
fn a_uri_is_kept_as_it_is_and_replaced_by_its_next_record() {
    let sandbox = tiles::world(&[("alps", "s/n/f")]);
    let edition = edition(&sandbox);
    let library = Library::create(sandbox.path("home/library.db")).unwrap();
    let take = |uri: &str, layout, time| {
        let record = Record::of(uri, time, &picture(layout), &edition).unwrap();
        library.take_in([record], &edition, &Watch::default()).unwrap();
    };
    take("s3://bucket/a.png", "s/w/d", TIME);
    take("s3://bucket/copy.png", "s/w/d", TIME);
    let has = |time| library.has("s3://bucket/a.png", picture("s/w/d").len() as u64, time, &edition).unwrap();
    assert!(has(TIME) && !has(TIME + Duration::from_secs(1)));
    sandbox.run(&["index", "photos", "--prune"]);
    assert_eq!(sandbox.run(&["search", "sand"]), "s3://bucket/a.png\ns3://bucket/copy.png\n");

    // This edition is behind the knowledge base now, so the search relabels what it made.
    sandbox.write("home/kb/domain.ofn", tiles::domain("SubClassOf(:Boat :Water)"));
    take("s3://bucket/a.png", "s/b", TIME + Duration::from_secs(1));
    assert_eq!([found(&sandbox, "sand"), found(&sandbox, "water")], ["copy", "a copy"]);
}

#[test]
fn a_record_that_is_damaged_or_of_another_space_is_refused() {
    let sandbox = tiles::world(&[]);
    let record = Record::of("a.png", TIME, &picture("s/w"), &edition(&sandbox)).unwrap();
    let bytes = record.to_bytes();
    for at in 0..bytes.len() {
        let mut flipped = bytes.clone();
        flipped[at] ^= 4;
        assert!(Record::from_bytes(&flipped).is_err() && Record::from_bytes(&bytes[..at]).is_err());
    }
    let shipped = Edition::load(&KnowledgeBase::at(sandbox.path("none")), &Setup::default()).unwrap();
    let library = Library::create(sandbox.path("library.db")).unwrap();
    let report = library.take_in([record], &shipped, &Watch::default()).unwrap();
    assert_eq!((report.skipped, library.photos().unwrap()), (1, 0));
}
