//! A picture is analysed once, and each of its files has its own folder, date, stars and keywords.

use std::fs;

use crate::common::Sandbox;
use crate::common::tiles::{self, dated_picture, found, sidecar};

fn with_two_copies() -> Sandbox {
    let sandbox = tiles::world(&[("other", "f/r")]);
    for (file, day, stars) in [("keep/good", "2020:06:01", 5), ("rejects/bad", "2023:01:01", 1)] {
        sandbox.write(format!("photos/{file}.png"), dated_picture("s/w/d", Some(day)));
        sandbox.write(format!("photos/{file}.png.xmp"), sidecar(stars, &format!("mark{stars}")));
    }
    assert!(sandbox.run(&["index", "photos"]).ends_with("The library has 2 photos.\n"));
    sandbox
}

#[test]
fn each_file_matches_by_itself() {
    let sandbox = with_two_copies();
    for (query, files) in [
        ("folder:rejects", "bad"),
        ("not folder:rejects", "good other"),
        ("sea and rating >= 4", "good"),
        ("rating >= 4 and folder:rejects", ""),
        ("in 2023 or forest", "bad other"),
        ("keyword:mark5", "good"),
        ("beach scene and not keyword:mark5", "bad"),
        ("beach scene", "bad good"),
    ] {
        assert_eq!(found(&sandbox, query), files, "{query}");
    }
    let line =
        sandbox.json(&["search", "sea and rating = 1", "--json", "--export", "xmp,csv", "--out", "out"]).remove(0);
    assert!(line["taken"] == "2023-01-01T12:00:00" && line["why"].as_array().unwrap().len() >= 2, "{line}");
    let table = fs::read_to_string(sandbox.path("out/cover.csv")).unwrap();
    assert!(table.contains("2023-01-01") && !table.contains("good"), "{table}");
    sandbox.run(&["search", "rating = 1", "--export", "xmp"]);
    assert_eq!(fs::read_to_string(sandbox.path("photos/keep/good.png.xmp")).unwrap(), sidecar(5, "mark5"));
}

#[test]
fn axioms_get_the_date_of_the_earliest_file() {
    let sandbox = with_two_copies();
    sandbox.write(
        "home/kb/domain.ofn",
        tiles::domain("EquivalentClasses(:Holiday ObjectIntersectionOf(core:Photo core:TakenInJune))"),
    );
    assert_eq!(found(&sandbox, "Holiday"), "bad good");
    fs::remove_file(sandbox.path("photos/keep/good.png")).unwrap();
    sandbox.run(&["index", "photos"]);
    assert_eq!(found(&sandbox, "Holiday"), "");
}

#[test]
fn metadata_that_changes_with_the_size_and_time_kept_is_read_again() {
    let sandbox = with_two_copies();
    let rewrites = [
        ("photos/keep/good.png", dated_picture("s/w/d", Some("2021:06:01"))),
        ("photos/rejects/bad.png.xmp", sidecar(3, "mark1").into_bytes()),
    ];
    for (file, content) in rewrites {
        let before = sandbox.path(file).metadata().unwrap();
        assert_eq!(before.len(), content.len() as u64);
        let path = sandbox.write(file, content);
        fs::File::options().write(true).open(path).unwrap().set_modified(before.modified().unwrap()).unwrap();
    }
    assert!(sandbox.run(&["index", "photos"]).starts_with("2 updated, 1 unchanged"));
    assert_eq!([found(&sandbox, "in 2021"), found(&sandbox, "rating = 3")], ["good", "bad"]);
}

#[test]
fn a_broken_sidecar_is_named_on_every_run_and_the_last_good_values_stay() {
    let sandbox = with_two_copies();
    sandbox.write("photos/keep/good.png.xmp", &sidecar(4, "mark5")[..200]);
    for folder in ["kept", "held"] {
        assert!(sandbox.fail(&["index", "photos"]).contains("good.png.xmp"));
        assert_eq!(found(&sandbox, "rating = 5 and keyword:mark5"), "good");
        let from =
            ["keep", "kept"].map(|name| sandbox.path("photos").join(name)).into_iter().find(|path| path.exists());
        fs::rename(from.unwrap(), sandbox.path("photos").join(folder)).unwrap();
    }
    sandbox.write("photos/held/good.png.xmp", sidecar(4, "mark5"));
    sandbox.run(&["index", "photos"]);
    assert_eq!(found(&sandbox, "rating = 4"), "good");
}
