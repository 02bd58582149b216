//! What can go wrong with a knowledge base.

use std::io;
use std::path::PathBuf;

use crate::{dataset, logic, photo, vit};

/// The result of reading or changing a knowledge base.
pub type Result<T> = std::result::Result<T, Error>;

/// Why a knowledge base cannot be read or changed. After an error it is as it was.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error("no class is named. Give --classes some names with commas between them, or a file with one a line")]
    NoClasses,
    #[error("{0} is no kind of region, so no pixel can have it. Leave it out of the classes")]
    NotAClass(String),
    #[error("no pixel of these results can be {0}. Name a kind of region, and list it if you choose classes")]
    NotInResults(String),
    #[error(transparent)]
    Logic(#[from] logic::Error),
    #[error(transparent)]
    Photo(#[from] photo::Error),
    #[error(transparent)]
    Dataset(#[from] dataset::Error),
    #[error(transparent)]
    Network(#[from] vit::Error),
    #[error("cannot write {}: {source}. Check that the folder is writable and the disk is not full", path.display())]
    Write { path: PathBuf, source: io::Error },
    #[error("cannot read {}: {source}. Check its permissions", path.display())]
    Read { path: PathBuf, source: io::Error },
    #[error(transparent)]
    File(#[from] crate::sqlite::Error),
    #[error("{} is already a knowledge base, and nothing was changed. Leave out --from-scratch to add to it, or name another folder with --kb", .0.display())]
    Exists(PathBuf),
    #[error("there is no knowledge base in {}. Check the path, or create one there with `ontopic init --kb`", .0.display())]
    Missing(PathBuf),
    #[error("{} is missing, and the ontology that this knowledge base began with stands in for it. Put it back, restore it from a backup with `ontopic train`, or run `ontopic init` to write that first one", .0.display())]
    MissingDomain(PathBuf),
    #[error("{} and {} are both domain ontologies. Keep the one that you mean, and move the other away", .0.display(), .1.display())]
    TwoDomains(PathBuf, PathBuf),
    #[error(
        "the domain ontology uses core:{word}, which ontopic does not define. {}Words of your own go in your own namespace",
        nearest.as_ref().map_or(String::new(), |word| format!("Did you mean core:{word}? "))
    )]
    Misspelt { word: String, nearest: Option<String> },
    #[error("the domain ontology uses the property <{0}>, which no photo ever has. Write core:{name} in its place", name = logic::local_name(.0))]
    StrayProperty(String),
    #[error(
        "fixed weights would replace all that the shipped knowledge base has learned. Add --from-scratch, with --ontology if you want its constraints and scenes"
    )]
    FixedOnShipped,
    #[error("the domain ontology gives <{class}> the {property} \"{value}\". It must be {expected}")]
    Annotation { class: String, property: &'static str, value: String, expected: &'static str },
    #[error("there is no concept \"{name}\". {}`ontopic concepts` lists them", nearest.as_ref().map_or(String::new(), |name| format!("Did you mean {name}? ")))]
    UnknownConcept { name: String, nearest: Option<String> },
    #[error("\"{name}\" cannot label a region, for it is {what}. Choose another name")]
    NotALabel { name: String, what: &'static str },
    #[error("there is already a concept or scene \"{0}\". Choose another name")]
    NameTaken(String),
    #[error("{name} cannot be removed, for {why}")]
    SceneStays { name: String, why: &'static str },
    #[error("{parent} cannot be the parent of {concept}, for {why}. Choose another parent")]
    Parent { concept: String, parent: String, why: &'static str },
    #[error(
        "\"{name}\" already means the concept {concept}, which is no kind of {parent}, and nothing was changed. Choose another name for a new concept, leave the parent out to teach {concept}, or move it with `ontopic move`"
    )]
    Elsewhere { name: String, concept: String, parent: String },
    #[error(
        "{concept} cannot be moved, for the ontology's axioms make it a kind of {parent}. Change them in domain.ofn"
    )]
    Defined { concept: String, parent: String },
    #[error("{} has no labelled region to learn from. Check its masks and labels", .0.display())]
    NoLabels(PathBuf),
    #[error("{}: {what} is outside the photo, which is {width} x {height} pixels when upright", photo.display())]
    Outside { photo: PathBuf, what: String, width: u32, height: u32 },
    #[error("{}: the mask is {} x {} pixels and the upright photo {} x {}. Paint the mask at the photo's size", photo.display(), mask.0, mask.1, size.0, size.1)]
    MaskSize { photo: PathBuf, mask: (u32, u32), size: (u32, u32) },
    #[error("{}: the marked region is empty, or too small to learn from. Mark a larger one", .0.display())]
    EmptySelection(PathBuf),
    #[error("there is no example of {concept}{}, so there is nothing to forget. `ontopic concepts` counts the examples. A scene or a logical concept goes by an edit of domain.ofn", photo.as_ref().map_or(String::new(), |photo| format!(" on {}", photo.display())))]
    NothingToForget { concept: String, photo: Option<PathBuf> },
    #[error("{0} is hidden already, so there is nothing to forget. Teaching it brings it back")]
    AlreadyHidden(String),
    #[error("several photos with examples were named {}. Give the path of the photo itself", .0.display())]
    AmbiguousPhoto(PathBuf),
    #[error("{} is not the photo of an example, though one had that file name, and nothing was forgotten. To remove that one, find its number with `ontopic examples`, and give it to `ontopic forget --example`", .0.display())]
    Namesake(PathBuf),
    #[error("example {0} is damaged. Run `ontopic repair`")]
    DamagedExample(i64),
    #[error("{} is empty, though this knowledge base has been in use: its examples are gone. Restore it from a backup, or run `ontopic repair` to go on without them", .0.display())]
    Emptied(PathBuf),
    #[error("{} is not empty, and nothing was written. Name a new folder", .0.display())]
    NotEmpty(PathBuf),
    #[error("{} cannot be read ({cause}), and nothing was changed. Write the examples again with `ontopic examples --out`", path.display())]
    Archive { path: PathBuf, cause: String },
    #[error("a description needs the models. Leave out --classic and --no-words, or mark a region")]
    NoWords,
    #[error(
        "nothing that ontopic has seen looks like \"{0}\". Index photos that show it, describe it in other words, or mark a region"
    )]
    Unseen(String),
    #[error("{concept} cannot be merged into {other}, for {why}")]
    Merge { concept: String, other: String, why: &'static str },
    #[error("there is no example number {0}. It may have been removed already")]
    NoSuchExample(i64),
}
