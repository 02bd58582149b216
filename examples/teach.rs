//! Teaches a concept in one photo, and finds it in another: `cargo run --release --example teach`

use ontopic::{Annotator, KnowledgeBase, Lesson, Selection, Setup};

fn main() -> anyhow::Result<()> {
    let folder = tempfile::tempdir()?;
    let (base, setup) = (KnowledgeBase::at(folder.path()), Setup::default());
    let lesson = Lesson {
        concept: "Limestone".to_owned(),
        parent: Some("Rock".to_owned()),
        photo: "examples/photos/mountain-path.jpg".into(),
        selection: Selection::Box(700, 250, 400, 220),
        rejected: false,
    };
    base.teach(&lesson, &setup)?;

    let annotator = Annotator::new(&base, &setup)?;
    print!("{}", annotator.annotate("examples/photos/field.jpg")?.report(annotator.knowledge().domain()));
    Ok(())
}
