//! From an analysis to an annotation: degrees, constraints, merged regions, logical concepts and scenes.
//!
//! Who does what: measurement and the appearance scorer supply facts, and the reasoner derives types from them.
//! Choosing a winner and withdrawing one are not deductions, so they happen here, between calls to the reasoner.

mod annotation;
mod explain;
mod merge;
mod report;
mod resolve;
mod segments;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub use annotation::{Annotation, Region, Segment, Withdrawal};
pub use explain::{Derived, Explanation, Piece, Standing, Withdrawn};
pub use report::{RegionReport, Report};
pub use resolve::Reasoned;

use crate::analysis::{Analyser, Analysis};
use crate::dataset::LabelMask;
use crate::knowledge::{self, Knowledge, KnowledgeBase, Recogniser, Setup};
use crate::photo::{self, ContentId, Metadata, Photo};

/// The longer side at which a large photo guides the edges of its masks. Most cameras' JPEGs then decode at a quarter.
pub const GUIDE_SIDE: u32 = 1000;

/// Why a photo cannot be annotated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error(transparent)]
    Photo(#[from] photo::Error),
    #[error(transparent)]
    Network(#[from] crate::vit::Error),
    #[error(transparent)]
    Knowledge(#[from] knowledge::Error),
    #[error(
        "{}: its labels contradict the ontology. Let a constraint end in a non-concept, so that a label can be \
         withdrawn, and not in owl:Nothing or disjointness:\n  {}", photo.display(), causes.join("\n  ")
    )]
    Inconsistent { photo: PathBuf, causes: Vec<String> },
    #[error("{}: it is {} x {} pixels, and the mask of the plot {} x {}. Paint the mask on a photo from the same camera", photo.display(), size.0, size.1, mask.0, mask.1)]
    PlotShape { photo: PathBuf, size: (u32, u32), mask: (u32, u32) },
    #[error("{}: the mask of the plot marks nothing of it. Paint the plot white on black", .0.display())]
    EmptyPlot(PathBuf),
    #[error("{}: the point {},{} is outside the photo, which is {} x {} pixels when upright", photo.display(), point.0, point.1, size.0, size.1)]
    Outside { photo: PathBuf, point: (u32, u32), size: (u32, u32) },
    #[error("{}: it was analysed in another feature space than the knowledge base's. Analyse it again", .0.display())]
    OtherSpace(PathBuf),
}

/// A photo that has been measured.
#[derive(Clone, Debug)]
pub struct Analysed {
    /// Its file.
    pub path: PathBuf,
    /// Its content, by which the user's corrections find it.
    pub id: ContentId,
    /// The ids by which corrections of earlier versions may know it.
    pub aliases: Vec<ContentId>,
    /// When it was taken, as `YYYY-MM-DDTHH:MM:SS`.
    pub taken: Option<String>,
    pub(crate) analysis: Analysis,
}

/// Labels photos with one state of a knowledge base. Clones share that state.
#[derive(Clone)]
pub struct Annotator {
    knowledge: Arc<Knowledge>,
    recogniser: Arc<Recogniser>,
    setup: Setup,
}

impl Annotator {
    /// Loads a knowledge base. The network is loaded by [`Annotator::warm_up`], or by the first photo that needs it.
    pub fn new(base: &KnowledgeBase, setup: &Setup) -> Result<Self, Error> {
        Ok(Self { knowledge: base.load(setup)?.into(), recogniser: base.recogniser()?.into(), setup: setup.clone() })
    }

    /// Loads the network if it will be needed. Call it before many photos, so that a missing model is one error.
    pub fn warm_up(&self) -> Result<(), Error> {
        self.analyser().map(drop)
    }

    pub(crate) fn analyser(&self) -> Result<Analyser, Error> {
        Ok(self.setup.analyser(self.knowledge.space(), self.setup.quality)?)
    }

    /// The loaded knowledge base.
    pub fn knowledge(&self) -> &Knowledge {
        &self.knowledge
    }

    /// The choices that it works with.
    pub fn setup(&self) -> &Setup {
        &self.setup
    }

    /// Decodes and measures a photo's bytes. `name` stands for its file in results and messages.
    pub fn analyse_bytes(&self, name: impl AsRef<Path>, bytes: &[u8]) -> Result<Analysed, Error> {
        self.analyse_known(name.as_ref(), ContentId::of(bytes), bytes)
    }

    pub(crate) fn analyse_known(&self, path: &Path, id: ContentId, bytes: &[u8]) -> Result<Analysed, Error> {
        let photo = Photo::decode(bytes, path, self.setup.quality.side())?;
        let aliases = self.recogniser.aliases(path, bytes, &photo)?;
        Ok(Analysed {
            path: path.to_owned(),
            id,
            aliases,
            analysis: self.analyser()?.analyse(&photo),
            taken: Metadata::read(path, bytes).taken,
        })
    }

    /// What [`Analysed::aliases`] would be, without measuring the photo.
    pub fn aliases(&self, path: &Path, bytes: &[u8]) -> Result<Vec<ContentId>, Error> {
        Ok(self.recogniser.aliases(path, bytes, &Photo::decode(bytes, path, crate::analysis::WORKING_SIDE)?)?)
    }

    /// Reads and measures a photo.
    pub fn analyse_file(&self, path: impl AsRef<Path>) -> Result<Analysed, Error> {
        self.analyse_bytes(&path, &photo::read(&path)?)
    }

    /// Labels a measured photo. With a `plot`, only the pixels that it marks count.
    pub fn reason(&self, photo: &Analysed, plot: Option<&LabelMask>) -> Result<Reasoned, Error> {
        resolve::resolve(&self.knowledge, photo, plot)
    }

    /// Reads, measures and labels a photo.
    pub fn annotate(&self, path: impl AsRef<Path>) -> Result<Annotation, Error> {
        Ok(self.reason(&self.analyse_file(path)?, None)?.annotation)
    }
}
