//! Indexes a folder and searches it: `cargo run --release --example search`

use ontopic::library::Watch;
use ontopic::{Edition, KnowledgeBase, Library, Query, Setup};

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let edition = Edition::load(&KnowledgeBase::at(folder.path()), &Setup::default())?;
    let library = Library::create(folder.path().join("library.db"))?;
    library.index(&["examples/photos".into()], &edition, &Watch::default())?;

    for hit in library.search(&Query::parse("mountain above grass", &edition)?)?.hits {
        library.paths(hit.photo)?.iter().for_each(|path| println!("{:.2} {}", hit.score, path.display()));
    }
    Ok(())
}
