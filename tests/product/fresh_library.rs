//! Whatever has happened to the photos and the ontology, a library answers as a fresh one does.

use std::fs;
use std::path::{Path, PathBuf};

use ontopic::{Edition, KnowledgeBase, Library, Query, Setup, Watch};

use crate::common::Sandbox;
use crate::common::tiles::{self, dated_picture, random_layout, sidecar};

const FOLDERS: [&str; 4] = ["a", "a/deep", "b", "c"];
const QUERIES: [&str; 14] = [
    "photo",
    "sky",
    "water > 20% and not boat",
    "beach scene",
    "Wild",
    "Holiday",
    "sky above water",
    "rating >= 3",
    "forest or rating = 1",
    "keyword:red and not folder:deep",
    "folder:a",
    "in 2021",
    "not in 2020-06",
    "hasRegion min 2 Sand",
];
const AXIOMS: [&str; 5] = [
    "EquivalentClasses(:Pasture ObjectIntersectionOf(core:Photo ObjectSomeValuesFrom(core:hasRegion :Forest)))",
    "SubClassOf(:Snow :Water)",
    "SubClassOf(ObjectIntersectionOf(core:Photo ObjectSomeValuesFrom(core:hasRegion :Beach)) :Wild)",
    "SubClassOf(ObjectIntersectionOf(:Sand ObjectSomeValuesFrom(core:touches :River)) :Beach)",
    "AnnotationAssertion(core:leastCover :Boat \"0.2\")",
];
const SCENES: &str = "EquivalentClasses(:Holiday ObjectIntersectionOf(core:Photo core:TakenInJune))
    SubClassOf(:Wild core:Photo)
    SubClassOf(ObjectIntersectionOf(core:Photo
        ObjectSomeValuesFrom(core:hasRegion ObjectIntersectionOf(:Forest ObjectSomeValuesFrom(core:touches :Water)))) :Wild)";

fn sidecar_of(photo: &Path) -> PathBuf {
    photo.with_extension("png.xmp")
}

/// Does one thing that a user might, and tells what.
fn act(sandbox: &Sandbox, layouts: &[String], random: &mut fastrand::Rng) -> String {
    let photos = ontopic::photo::find(&[sandbox.path("photos")]).photos;
    let old = random.choice(&photos).map(|photo| photo.path.clone());
    let [folder, other] = [(); 2].map(|()| sandbox.path("photos").join(random.choice(FOLDERS).unwrap()));
    let new = folder.join(format!("{}.png", random.u8(..6)));
    let action = random.u8(..12);
    match (action, old.clone()) {
        (0, Some(old)) if old != new => drop(sandbox.write(&new, fs::read(old).unwrap())),
        (1, Some(old)) if folder.exists() => {
            fs::rename(&old, &new).unwrap();
            _ = fs::rename(sidecar_of(&old), sidecar_of(&new));
        }
        (2 | 3, Some(old)) => {
            sandbox.write(sidecar_of(&old), sidecar(random.i8(0..=5), random.choice(["red", "tan"]).unwrap()));
        }
        (4, Some(old)) => _ = fs::remove_file(sidecar_of(&old)),
        (5, Some(old)) => fs::remove_file(old).unwrap(),
        (6, _) if random.bool() => _ = fs::remove_dir_all(&folder),
        (6, _) => _ = fs::rename(&folder, &other),
        (7, _) => {
            let axioms: String = AXIOMS.into_iter().filter(|_| random.bool()).collect();
            sandbox.write("home/kb/domain.ofn", tiles::domain(&format!("{SCENES} {axioms}")));
        }
        _ => {
            let day = random.choice([None, Some("2020:06:01"), Some("2021:02:01"), Some("2019:06:07")]).unwrap();
            sandbox.write(&new, dated_picture(random.choice(layouts).unwrap(), day));
        }
    }
    format!("action {action} with {old:?}, {new:?} and {other:?}")
}

/// Indexes the photos, and gives each query's files with their scores.
fn answers(library: &Library, sandbox: &Sandbox, edition: &Edition) -> Vec<Vec<(PathBuf, f32)>> {
    library.index(&[sandbox.path("photos")], edition, &Watch::default()).unwrap();
    let answer = |text| {
        let found = library.search_files(&Query::parse(text, edition).unwrap(), usize::MAX, &Watch::default()).unwrap();
        found.files.into_iter().map(|(hit, path)| (path, hit.score)).collect()
    };
    QUERIES.map(answer).into()
}

#[test]
fn a_library_equals_a_fresh_one_after_every_step() {
    let mut has_matched = [false; QUERIES.len()];
    for seed in 0..4 {
        let mut random = fastrand::Rng::with_seed(seed);
        let mut layouts: Vec<String> = (0..4).map(|_| random_layout(&mut random)).collect();
        layouts.extend(["s/wf/d", "s/dwd"].map(String::from));
        let sandbox = tiles::world(&[("first", "s/w/d")]);
        sandbox.write("home/kb/domain.ofn", tiles::domain(SCENES));
        let kept = Library::create(sandbox.path("kept.db")).unwrap();
        for step in 0..30 {
            let done: Vec<String> = (0..random.u8(1..4)).map(|_| act(&sandbox, &layouts, &mut random)).collect();
            let edition = Edition::load(&KnowledgeBase::at(sandbox.path("home/kb")), &Setup::default()).unwrap();
            let fresh = Library::create(sandbox.path(format!("{step}.db"))).unwrap();
            let [ours, expected] = [&kept, &fresh].map(|library| answers(library, &sandbox, &edition));
            for (index, query) in QUERIES.iter().enumerate() {
                assert_eq!(ours[index], expected[index], "seed {seed}, step {step}, `{query}` after {done:#?}");
                has_matched[index] |= !expected[index].is_empty();
            }
        }
    }
    assert_eq!(has_matched, [true; QUERIES.len()]);
}
