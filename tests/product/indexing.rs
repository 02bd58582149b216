//! `ontopic index`: what is analysed, kept and forgotten.

use std::fs;

use ontopic::library::{Edition, Library, Stage, Watch};
use ontopic::{KnowledgeBase, Setup};

use crate::common::tiles::{self, found, picture};
use crate::common::{Sandbox, repository};

fn indexed() -> Sandbox {
    let sandbox = tiles::world(&[("beach", "s/w/d"), ("trip/alps", "s/n/f"), ("trip/valley", "f/r")]);
    assert_eq!(sandbox.run(&["index", "photos"]), "3 analysed. The library has 3 photos.\n");
    sandbox
}

fn sql(sandbox: &Sandbox, statements: &str) {
    rusqlite::Connection::open(sandbox.path("home/library.db")).unwrap().execute_batch(statements).unwrap();
}

/// Standard error of a command that must succeed.
fn warnings(sandbox: &Sandbox, arguments: &[&str]) -> String {
    String::from_utf8_lossy(&sandbox.command(arguments).assert().success().get_output().stderr).into_owned()
}

#[test]
fn only_new_content_is_analysed() {
    let sandbox = indexed();
    assert_eq!(sandbox.run(&["index", "photos/", "./photos/trip/../trip"]), "3 unchanged. The library has 3 photos.\n");
    fs::rename(sandbox.path("photos/beach.png"), sandbox.path("photos/trip/bay.png")).unwrap();
    fs::copy(sandbox.path("photos/trip/alps.png"), sandbox.path("photos/copy.png")).unwrap();
    sandbox.write("photos/trip/valley.png", picture("o/d/d"));
    assert_eq!(
        sandbox.run(&["index", "photos"]),
        "1 analysed, 2 moved or copied, 1 unchanged. The library has 3 photos.\n"
    );
    assert_eq!(
        [found(&sandbox, "sand"), found(&sandbox, "snow"), found(&sandbox, "river")],
        ["bay valley", "alps copy", ""]
    );
    fs::remove_file(sandbox.path("photos/copy.png")).unwrap();
    assert!(sandbox.run(&["index", "photos"]).contains("1 removed") && found(&sandbox, "snow") == "alps");
    assert_eq!(walkdir::WalkDir::new(sandbox.path("photos")).into_iter().count(), 5, "nothing else was written");
}

#[test]
fn a_photo_keeps_its_analysis_and_correction_when_it_moves_to_another_folder() {
    let sandbox = indexed();
    sandbox.run(&["teach", "Boat", "photos/trip/alps.png", "--at", "60,30"]);
    fs::rename(sandbox.path("photos/trip"), sandbox.path("tour")).unwrap();
    assert!(sandbox.run(&["index", "photos"]).starts_with("1 unchanged"));
    assert!(sandbox.run(&["index", "tour"]).starts_with("2 moved or copied"));
    assert_eq!(found(&sandbox, "boat above forest"), "alps");

    fs::rename(sandbox.path("tour"), sandbox.path("journey")).unwrap();
    sandbox.run(&["index", "journey"]);
    assert_eq!(found(&sandbox, "photo"), "alps beach valley", "the old paths are gone");
}

#[test]
fn a_folder_does_not_reach_into_one_whose_name_starts_alike() {
    let sandbox = indexed();
    sandbox.write("photos 2/desert.png", picture("o/d"));
    sandbox.run(&["index", "photos 2"]);
    fs::remove_dir_all(sandbox.path("photos 2")).unwrap();
    sandbox.run(&["index", "photos", "--prune"]);
    assert_eq!(found(&sandbox, "orange sky"), "desert");
}

#[test]
fn an_unplugged_drive_keeps_its_photos_until_they_are_pruned() {
    let sandbox = indexed();
    sandbox.as_if_mounted("photos");
    fs::rename(sandbox.path("photos"), sandbox.path("drive")).unwrap();
    assert!(sandbox.fail(&["index", "photos"]).contains("unplugged"));
    fs::create_dir(sandbox.path("photos")).unwrap();
    assert!(sandbox.fail(&["index", "photos"]).contains("--prune"));
    assert_eq!(found(&sandbox, "photo"), "alps beach valley");
    assert_eq!(sandbox.run(&["index", "photos", "--prune"]), "3 removed. The library has 0 photos.\n");
    assert!(sandbox.run(&["index", "drive"]).starts_with("3 analysed"), "nothing was left of them");
    assert!(sandbox.fail(&["index", "fotos"]).contains("fotos"));
}

#[test]
fn a_drive_that_was_mounted_below_the_folder_keeps_its_photos() {
    let sandbox = indexed();
    sandbox.as_if_mounted("photos/trip");
    fs::remove_dir_all(sandbox.path("photos/trip")).unwrap();
    sandbox.run(&["index", "photos"]);
    assert_eq!(found(&sandbox, "photo"), "alps beach valley");
}

#[cfg(target_os = "linux")]
#[test]
fn odd_entries_are_passed_over_or_listed() {
    use std::os::unix::{ffi::OsStrExt, fs::symlink};
    let sandbox = tiles::world(&[(".hidden", "s/w"), ("._beach", "s/d"), (".cache/small", "s/f"), ("good", "n/f")]);
    sandbox.write(std::ffi::OsStr::from_bytes(b"photos/caf\xe9.png"), picture("w/b"));
    sandbox.write("photos/broken.png", &picture("s/n")[..100]);
    sandbox.write("disk/far.png", picture("o/d"));
    symlink(sandbox.path("photos"), sandbox.path("photos/loop")).unwrap();
    symlink(sandbox.path("disk"), sandbox.path("photos/linked")).unwrap();
    let error = sandbox.fail(&["index", "photos"]);
    assert!(error.lines().count() == 1 && error.contains("broken.png"), "{error}");
    assert!(sandbox.command(&["search", "boat"]).output().unwrap().stdout.ends_with(b"/photos/caf\xe9.png\n"));

    fs::remove_dir_all(sandbox.path("disk")).unwrap();
    sandbox.write("photos/good.png", "no longer a photo");
    assert!(sandbox.fail(&["index", "photos"]).contains("broken.png"));
    assert_eq!(found(&sandbox, "not boat"), "far", "a dangling link may be an unplugged drive");
}

#[test]
fn a_stopped_run_resumes_across_blocks() {
    let sandbox = tiles::world(&[]);
    tiles::scatter(&sandbox, "photos", 600, 2);
    let edition = Edition::load(&KnowledgeBase::at(sandbox.path("home/kb")), &Setup::default()).unwrap();
    let library = Library::create(sandbox.path("home/library.db")).unwrap();
    let stopper = Watch::default();
    let watch = stopper.clone().on_progress(move |stage, done, _| {
        if stage == Stage::Analysing && done >= 20 {
            stopper.stop();
        }
    });
    let first = library.index(&[sandbox.path("photos")], &edition, &watch).unwrap();
    assert!((20..600).contains(&first.analysed) && library.photos().unwrap() == first.analysed);
    let second = library.index(&[sandbox.path("photos")], &edition, &Watch::default()).unwrap();
    assert_eq!((second.unchanged, second.analysed + second.recognised), (first.analysed, 600 - first.analysed));
    assert_eq!(tiles::ranked(&sandbox, &["in 2024-03"]).len(), 50);
    for number in 0..599 {
        fs::remove_file(sandbox.path(format!("photos/{number}.png"))).unwrap();
    }
    sandbox.run(&["index", "photos"]);
    assert_eq!(found(&sandbox, "photo"), "599");
}

#[test]
fn classic_and_quality_need_not_be_repeated() {
    let sandbox = Sandbox::new();
    let photo = repository("examples/photos/field.jpg");
    assert!(sandbox.run(&["index", &photo, "--classic"]).starts_with("1 analysed"));
    assert!(sandbox.run(&["index", &photo, "--classic", "--quality", "best"]).starts_with("1 analysed"));
    assert!(sandbox.run(&["index", &photo, "--classic"]).starts_with("1 unchanged"));
    // Without its model, a run with appearance changes nothing.
    assert!(sandbox.fail(&["index", &photo, "--model", "absent.safetensors"]).contains("absent.safetensors"));
    assert_eq!(found(&sandbox, "photo"), "field");

    sql(&sandbox, "UPDATE settings SET classic = 0");
    assert!(warnings(&sandbox, &["search", "photo"]).contains("the labels of 1 photo are outdated"));
    assert_eq!(found(&sandbox, "photo"), "field");
    assert_eq!(tiles::ranked(&sandbox, &["photo", "--classic"]), ["field"]);
}

#[test]
fn an_analysis_that_is_old_or_damaged_keeps_answering_and_is_made_again() {
    for damage in ["version = 0", "bytes = x'00'"] {
        let sandbox = indexed();
        sql(&sandbox, &format!("UPDATE analyses SET {damage} WHERE photo = 1; UPDATE labels SET stamp = 'old'"));
        sandbox.write("home/kb/domain.ofn", tiles::domain("SubClassOf(:Snow :Water)"));
        let warning = warnings(&sandbox, &["search", "sky"]);
        assert!(warning.contains("1 photo are outdated") && warning.contains("ontopic index"), "{warning}");
        assert_eq!([found(&sandbox, "beach scene"), found(&sandbox, "water")], ["beach", "alps beach valley"]);
        assert!(sandbox.run(&["index", "photos"]).starts_with("1 analysed, 2 unchanged"));
        assert_eq!(found(&sandbox, "sky"), "alps beach");
    }
}

#[test]
fn photos_that_contradict_the_ontology_are_named_and_left_out() {
    let sandbox = indexed();
    let forbidden = "DisjointClasses(:Snow ObjectSomeValuesFrom(core:isAbove :Forest))";
    sandbox.write("home/kb/domain.ofn", tiles::domain(forbidden));
    let output = sandbox.command(&["search", "sky"]).assert().code(2).get_output().clone();
    assert!(String::from_utf8_lossy(&output.stderr).contains("alps.png: its labels contradict"));
    assert!(!String::from_utf8_lossy(&output.stdout).contains("alps"));
}

#[test]
fn a_file_that_is_no_usable_library_is_refused_and_left_alone() {
    let sandbox = indexed();
    sandbox.write("notes.txt", "Not a library, though long enough to have a header. ".repeat(4));
    for file in ["notes.txt", "home/kb/knowledge.db"] {
        let before = fs::read(sandbox.path(file)).unwrap();
        assert!(sandbox.fail(&["index", "photos", "--library", file]).contains("is not a photo library"));
        assert_eq!(fs::read(sandbox.path(file)).unwrap(), before);
    }
    assert!(sandbox.fail(&["search", "sky", "--library", "typo.db"]).contains("there is no library at typo.db"));
    assert!(!sandbox.path("typo.db").exists());
    sql(&sandbox, "UPDATE columns SET bytes = x'ffffffff00000000'");
    assert_eq!(found(&sandbox, "sky"), "alps beach", "what is derived is made again");
    sql(&sandbox, "PRAGMA user_version = 1000");
    assert!(sandbox.fail(&["search", "sky"]).contains("Upgrade ontopic"));
}
