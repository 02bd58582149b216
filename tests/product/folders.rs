//! What the user excludes from a library, or removes from it.

use std::fs;

use crate::common::Sandbox;
use crate::common::tiles::{self, found};

fn world() -> Sandbox {
    tiles::world(&[("in/a", "s/w/d"), ("in/private/b", "s/n/f"), ("in/drafts/c", "f/r"), ("d", "o/d")])
}

#[test]
fn exclusions_add_up_until_an_empty_one_ends_them() {
    let sandbox = world();
    for (globs, files) in
        [(&["private"][..], "a c d"), (&["drafts"], "a d"), (&["", "d.png"], "a b c"), (&[""], "a b c d")]
    {
        let options = globs.iter().flat_map(|glob| ["--exclude", glob]);
        sandbox.run(&Vec::from_iter(["index", "photos"].into_iter().chain(options)));
        assert_eq!(found(&sandbox, "photo"), files, "{globs:?}");
    }
}

#[test]
fn exclusions_follow_a_renamed_folder() {
    for (from, to, indexed, files) in [
        ("photos/in", "out", "out", "a"),
        ("photos/in", "out", "out/private", "a"),
        ("photos/in", "photos/on", "photos", "a d"),
        ("photos", "pictures", "pictures", "a d"),
    ] {
        let sandbox = world();
        sandbox.run(&["index", "photos/in", "--exclude", "drafts", "--exclude", "photos/in/private"]);
        fs::rename(sandbox.path(from), sandbox.path(to)).unwrap();
        sandbox.run(&["index", indexed]);
        assert_eq!(found(&sandbox, "photo"), files, "{indexed}");
    }
}

#[test]
fn a_removed_folder_stays_out() {
    let sandbox = world();
    sandbox.run(&["index", "photos"]);
    assert_eq!(sandbox.run(&["index", "--remove", "photos/in"]), "3 removed. The library has 1 photo.\n");
    sandbox.run(&["index", "photos"]);
    assert_eq!(found(&sandbox, "photo"), "d");
    assert!(sandbox.fail(&["index", "--remove", "fotos"]).contains("has nothing at fotos"));
    sandbox.run(&["index", "--remove", "photos"]);
    assert!(ontopic::Library::open(sandbox.path("home/library.db")).unwrap().folders().unwrap().is_empty());
    assert!(sandbox.run(&["index", "photos"]).starts_with("4 moved or copied"));
}
