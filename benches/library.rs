//! Times the library's calls on one thread: `cargo bench --bench library -- FOLDER`. `benches/run.py` runs it.

use std::path::PathBuf;
use std::time::Instant;

use anyhow::Context;
use ontopic::library::Watch;
use ontopic::photo::{self, Photo};
use ontopic::{Annotator, Edition, KnowledgeBase, Lesson, Library, Query, Selection, Setup};

/// Prints the milliseconds that each of `count` items takes.
fn timed<T, E>(name: &str, count: usize, work: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
    let start = Instant::now();
    let result = work();
    println!("{name}\t{:.3}", 1e3 * start.elapsed().as_secs_f64() / count as f64);
    result
}

fn main() -> anyhow::Result<()> {
    rayon::ThreadPoolBuilder::new().num_threads(1).build_global()?;
    let folder =
        PathBuf::from(std::env::args_os().nth(1).filter(|word| word != "--bench").unwrap_or("examples/photos".into()));
    let paths: Vec<PathBuf> =
        photo::find(std::slice::from_ref(&folder)).photos.into_iter().map(|photo| photo.path).collect();
    let scratch = tempfile::tempdir()?;
    let setup = Setup::default();
    let count = paths.len();
    let base = KnowledgeBase::at(scratch.path());

    let annotator = timed("load the knowledge base", 1, || Annotator::new(&base, &setup))?;
    timed("load the model", 1, || annotator.warm_up())?;
    timed("decode", count, || paths.iter().try_for_each(|path| Photo::open(path, setup.quality.side()).map(drop)))?;
    let photos = timed("decode and analyse", count, || {
        paths.iter().map(|path| annotator.analyse_file(path)).collect::<Result<Vec<_>, _>>()
    })?;
    timed("score, reason and merge", count, || {
        photos.iter().try_for_each(|photo| annotator.reason(photo, None).map(drop))
    })?;
    let first = photos.first().context("the folder has no photo")?;
    timed("explain", 1, || annotator.reason(first, None).map(|reasoned| reasoned.explain(0)))?;

    let edition = Edition::load(&base, &setup)?;
    let library = Library::create(scratch.path().join("library.db"))?;
    timed("index", count, || library.index(&[folder], &edition, &Watch::default()))?;
    let query = Query::parse("sky above tree and not water", &edition)?;
    timed("search", 1, || library.search(&query))?;
    let lesson = Lesson {
        concept: "New".into(),
        parent: None,
        photo: first.path.clone(),
        selection: Selection::At(0, 0),
        rejected: false,
    };
    timed("teach", 1, || base.teach(&lesson, &setup))?;
    Ok(())
}
