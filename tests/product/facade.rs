//! The Rust library as a program uses it.

use ontopic::{Annotator, Edition, KnowledgeBase, Lesson, Library, Query, Reasoned, Selection, Setup, Watch};
use rayon::prelude::*;

use crate::common::{repository, tiles};

#[test]
fn the_released_examples_are_unchanged() {
    // Cargo builds them with the tests, and the external set runs them.
    for (name, hash) in [("annotate", 1486465800), ("teach", 1587639212), ("search", 1983922591)] {
        let source = std::fs::read(repository(&format!("examples/{name}.rs"))).unwrap();
        assert_eq!(crc32fast::hash(&source), hash, "{name}.rs is the released API; put a new use in a new example");
    }
}

#[test]
fn calls_from_within_a_thread_pool_do_not_deadlock() {
    fn handle<T: Clone + Send + Sync + 'static>(handle: T) -> T {
        handle.clone()
    }
    let sandbox = tiles::world(&[("alps", "s/n/f"), ("beach", "s/w/d")]);
    let base = handle(KnowledgeBase::at(sandbox.path("home/kb")));
    let setup = handle(Setup::default());
    let edition = handle(Edition::load(&base, &setup).unwrap());
    let library = handle(Library::create(sandbox.path("library.db")).unwrap());
    let photo = sandbox.path("photos/alps.png");
    edition.annotator().unwrap();
    rayon::ThreadPoolBuilder::new().num_threads(2).build().unwrap().install(|| {
        (0..6).into_par_iter().for_each(|number| {
            let concept = format!("Kind{number}");
            let selection = Selection::Box(10 * number, 30, 10, 10);
            base.teach(&Lesson { concept, parent: None, photo: photo.clone(), selection, rejected: false }, &setup)
                .unwrap();
            library.index(&[sandbox.path("photos")], &edition, &handle(Watch::default())).unwrap();
        });
    });
    assert_eq!(library.search(&handle(Query::parse("beach scene", &edition).unwrap())).unwrap().hits.len(), 1);
    let reasoned: Reasoned = {
        let annotator = handle(Annotator::new(&base, &setup).unwrap());
        annotator.reason(&annotator.analyse_file(&photo).unwrap(), None).unwrap()
    };
    let label = std::thread::spawn(move || reasoned.explain_at(55, 35).unwrap().label.concept).join().unwrap();
    assert_eq!(label, "Kind5");
}
