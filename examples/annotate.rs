//! Labels a photo, and explains its largest region: `cargo run --release --example annotate`

use ontopic::{Annotator, KnowledgeBase, Setup};

fn main() -> anyhow::Result<()> {
    // A folder with nothing in it stands for the shipped knowledge base.
    let folder = tempfile::tempdir()?;
    let annotator = Annotator::new(&KnowledgeBase::at(folder.path()), &Setup::default())?;

    let photo = annotator.analyse_file("examples/photos/field.jpg")?;
    let reasoned = annotator.reason(&photo, None)?;
    print!("{}", reasoned.annotation.report(annotator.knowledge().domain()));
    print!("{}", reasoned.explain(reasoned.telling_segments()[0]));
    Ok(())
}
