//! `ontopic teach`

use std::io::Write;
use std::path::PathBuf;

use crate::dataset;
use crate::knowledge::{KnowledgeBase, Lesson, Selection};
use crate::library::{self, Library};

use super::options::numbers;
use super::outcome::Outcome;
use super::{Options, counted};

#[derive(clap::Args)]
#[group(required = true, multiple = false)]
struct Part {
    /// The region at this pixel of the upright photo
    #[arg(long, value_name = "X,Y", value_parser = numbers::<2>)]
    at: Option<[u32; 2]>,
    /// What lies in this box
    #[arg(long = "box", value_name = "X,Y,W,H", value_parser = numbers::<4>)]
    within: Option<[u32; 4]>,
    /// The white pixels of a picture of the photo's size
    #[arg(long, value_name = "FILE")]
    mask: Option<PathBuf>,
    /// No region, but what it looks like, in any words
    #[arg(long, value_name = "TEXT", conflicts_with_all = ["photo", "not"])]
    describe: Option<String>,
}

/// Show one region of a concept, old or new, or describe it
///
/// Two regions from different photos are usually enough for a new concept. On this photo, the label always holds.
#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  ontopic teach Heather moor.jpg --at 1200,1500 --parent Vegetation\n  ontopic teach Boat bay.jpg --box 410,620,180,90\n  ontopic teach Heather bog.jpg --at 300,900 --not\n  ontopic teach Reeds --describe \"reed bed\" --parent Vegetation"
)]
pub struct Arguments {
    /// Any name; letter case does not matter
    concept: String,
    /// The photo, which may later be moved or deleted
    #[arg(required_unless_present = "describe")]
    photo: Option<PathBuf>,
    #[command(flatten)]
    part: Part,
    /// Put a new concept under this one
    #[arg(long, value_name = "CONCEPT")]
    parent: Option<String>,
    /// Say that the region is not this concept
    #[arg(long)]
    not: bool,
}

pub fn run(arguments: Arguments, options: &Options) -> anyhow::Result<Outcome> {
    let Arguments { concept, photo, part, parent, not: rejected } = arguments;
    let base = KnowledgeBase::at(options.kb());
    let setup = options.setup();
    let mut out = std::io::stdout();
    let library = match Library::open(options.library()) {
        Err(library::Error::Missing(_)) => None,
        opened => opened.inspect_err(|error| tell!("warning: learning without the library: {error}")).ok(),
    };
    if let Some(text) = &part.describe {
        let taught = base.describe_with(library.as_ref(), &concept, text, parent.as_deref(), &setup)?;
        let concept = taught.concept;
        let examples = counted(taught.examples, "example");
        if taught.new_concept {
            writeln!(out, "Learned {concept} from its description. Regions, with or without --not, refine it.")?;
        } else if taught.new_example {
            writeln!(
                out,
                "{concept} is a concept already, and this description was added to it. You have given it {examples}. `ontopic undo` takes that back."
            )?;
        } else {
            writeln!(out, "Had already learned {concept} from this description.")?;
        }
        return Ok(Outcome::Done);
    }
    let selection = match (part.at, part.within) {
        (Some([x, y]), _) => Selection::At(x, y),
        (_, Some([x, y, width, height])) => Selection::Box(x, y, width, height),
        _ => Selection::Mask(dataset::read_binary_mask(part.mask.unwrap_or_default())?),
    };
    let lesson = Lesson { concept, parent, photo: photo.unwrap_or_default(), selection, rejected };
    let taught = base.teach_with(library.as_ref(), &lesson, &setup)?;
    let done = match (taught.new_concept, taught.new_example) {
        (_, true) if rejected => "Learned what is not",
        (true, _) => "Learned the new concept",
        (_, true) => "Learned",
        _ => "Had already learned",
    };
    let cover = 100.0 * taught.cover;
    let photo = lesson.photo.display();
    let examples = counted(taught.examples, "example");
    writeln!(out, "{done} {} from {cover:.1} % of {photo}. You have given it {examples}.", taught.concept)?;
    Ok(Outcome::Done)
}
