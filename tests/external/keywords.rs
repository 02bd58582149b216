//! Subjects and phrases as keywords, on real photos.

use crate::common::sidecar::{delete, has, keywords};
use crate::common::{Sandbox, shared};

const DOG: &str = "photos/a.jpg";
const PIER: &str = "photos/b.jpg";

fn copy(sandbox: &Sandbox, original: &str, name: &str) {
    sandbox.write(name, std::fs::read(shared(original)).unwrap());
}

fn indexed() -> Sandbox {
    let sandbox = Sandbox::new();
    copy(&sandbox, "data/dogs/references/pug/n02110958_13002.jpg", DOG);
    copy(&sandbox, "data/photos/lake-pier.jpg", PIER);
    sandbox.run(&["index", "photos"]);
    sandbox
}

fn export(sandbox: &Sandbox, query: &str) {
    sandbox.run(&["search", query, "--export", "xmp"]);
}

#[test]
fn subjects_and_asked_phrases_stay_until_an_export_can_refute_them() {
    let sandbox = indexed();
    let without_models = ["search", "photo", "--export", "xmp"];
    sandbox.command(&without_models).env("HF_HUB_CACHE", "empty").env("HF_HUB_OFFLINE", "1").assert().success();
    assert!(has(&sandbox, PIER, "Pier") && !has(&sandbox, DOG, "Pier") && !has(&sandbox, DOG, "Pug"));

    let plain = keywords(&sandbox, DOG);
    export(&sandbox, "\"a photo of a pug dog\" and not giraffe");
    assert_eq!(keywords(&sandbox, DOG), plain);
    export(&sandbox, "pug or giraffe");
    assert!(has(&sandbox, DOG, "Pug") && !has(&sandbox, DOG, "Giraffe"));

    let before = [DOG, PIER].map(|photo| keywords(&sandbox, photo));
    sandbox.run(&["annotate", "photos", "--export", "xmp"]);
    export(&sandbox, "photo");
    assert_eq!([DOG, PIER].map(|photo| keywords(&sandbox, photo)), before);

    delete(&sandbox, DOG, "Pug");
    export(&sandbox, "pug");
    assert!(!has(&sandbox, DOG, "Pug"));

    copy(&sandbox, "data/photos/forest.jpg", PIER);
    sandbox.run(&["index", "photos"]);
    export(&sandbox, "photo");
    assert!(!has(&sandbox, PIER, "Pier"));
}

#[test]
fn a_list_takes_the_place_of_the_shipped_subjects_and_keeps_its_spelling() {
    let sandbox = indexed();
    sandbox.write("list.txt", "\u{feff}pug DOG\r\nPug dog\r\n\r\nGiraffe\r\n");
    sandbox.run(&["search", "photo", "--export", "xmp", "--keywords", "list.txt"]);
    assert!(has(&sandbox, DOG, "pug DOG") && !has(&sandbox, DOG, "Pug dog") && !has(&sandbox, DOG, "Giraffe"));
    assert!(!has(&sandbox, PIER, "Pier"));
    export(&sandbox, "photo");
    assert!(has(&sandbox, DOG, "pug DOG") && has(&sandbox, PIER, "Pier"));
}

#[test]
fn an_export_without_words_leaves_a_scene_that_rests_on_them() {
    let sandbox = indexed();
    sandbox.run(&["init"]);
    sandbox.add_axioms(
        "AnnotationAssertion(core:describedAs :Dock \"wooden pier\")
         EquivalentClasses(:Mooring ObjectIntersectionOf(core:Photo ObjectSomeValuesFrom(core:hasRegion :Dock)))",
    );
    sandbox.run(&["annotate", PIER, "--export", "xmp", "--least-degree", "0"]);
    assert!(has(&sandbox, PIER, "Mooring"));
    sandbox.run(&["annotate", PIER, "--export", "xmp", "--no-words"]);
    assert!(has(&sandbox, PIER, "Mooring"));
}

#[test]
fn a_scene_that_the_photo_does_not_look_like_is_withheld_unless_it_is_asked_for() {
    let sandbox = indexed();
    sandbox.run(&["init"]);
    sandbox.add_axioms(
        "SubClassOf(ObjectIntersectionOf(core:Photo ObjectSomeValuesFrom(core:hasRegion :Water)) :CityScene)",
    );
    let annotate = || sandbox.run(&["annotate", PIER, "--export", "xmp"]);
    annotate();
    assert!(has(&sandbox, PIER, "City"));
    export(&sandbox, "photo");
    annotate();
    assert!(!has(&sandbox, PIER, "City"));
    export(&sandbox, "city scene");
    export(&sandbox, "photo");
    assert!(has(&sandbox, PIER, "City"));
}
