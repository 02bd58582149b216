//! From an analysis to an annotation: degrees, constraints, merged regions, logical concepts and scenes.
//!
//! Who does what: measurement and the appearance scorer supply facts, and the reasoner derives types from them.
//! Choosing a winner and withdrawing one are not deductions, so they happen here, between calls to the reasoner.

mod annotation;
mod classes;
mod constraints;
mod corrections;
mod cover;
mod decide;
mod drawing;
mod explain;
mod merge;
mod mosaic;
mod plot;
mod proof;
mod report;
mod resolve;
mod segments;
mod select;
mod sure;
#[cfg(test)]
mod tests;
mod tiles;

use std::path::{Path, PathBuf};
use std::sync::Arc;

pub(crate) use annotation::GUIDE_SIDE;
pub use annotation::{Annotation, Region, Segment, Withdrawal};
pub use cover::{Greenness, Share};
pub use explain::{Derived, Explanation, Piece, Standing, Withdrawn};
pub(crate) use plot::PlotLabeller;
pub use report::{RegionReport, Report};
pub use resolve::Reasoned;
pub(crate) use tiles::LEAST_TILE_SIDE;

use crate::analysis::{Analyser, Analysis};
use crate::dataset::{LabelMask, Runs};
use crate::knowledge::{self, Knowledge, KnowledgeBase, Recogniser, Setup};
use crate::logic::ClassId;
use crate::photo::{self, ContentId, Metadata, Photo};
use crate::words::{Description, PhraseMatch};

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
    /// Where it was taken, in degrees north.
    pub(crate) latitude: Option<f64>,
    pub(crate) analysis: Analysis,
    pub(crate) description: Option<Description>,
    /// What was measured, unless it comes from a library.
    pub(crate) pixels: Option<Arc<image::RgbImage>>,
    /// Its bytes, if no file has them.
    pub(crate) content: Option<Arc<[u8]>>,
}

/// Decodes a photo with a longer side of at most `side`, from its `content` if no file has it.
fn decode_again(path: &Path, content: Option<&[u8]>, side: u32) -> Result<image::RgbImage, photo::Error> {
    let photo = match content {
        Some(bytes) => Photo::decode_at(bytes, path, side),
        None => Photo::open(path, side),
    };
    Ok(photo?.pixels)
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

    /// An annotator whose results have only these classes, and Unknown. Each gathers its subclasses. If `Other` is
    /// among the names, that is what all the rest is called.
    pub fn with_classes(&self, names: &[String]) -> Result<Self, Error> {
        Ok(Self { knowledge: self.knowledge.with_classes(names)?.into(), ..self.clone() })
    }

    /// Loads the network if it will be needed. Call it before many photos, so that a missing model is one error.
    pub fn warm_up(&self) -> Result<(), Error> {
        self.analyser()?;
        if self.needs_words() {
            self.setup.image_tower()?;
        }
        Ok(())
    }

    /// Whether the ontology has a phrase. A name counts too: a scene saved from `desert` holds of what looks like one.
    fn needs_words(&self) -> bool {
        !self.setup.no_words && self.knowledge.space().is_some() && !self.knowledge.phrases.is_empty()
    }

    /// How well a photo matches each phrase of the ontology. Without a description, none holds.
    pub(crate) fn phrase_matches(
        &self,
        description: Option<&Description>,
    ) -> Result<Vec<(ClassId, PhraseMatch)>, Error> {
        let (Some(description), mut phrase_matches) = (description, Vec::new()) else { return Ok(Vec::new()) };
        for (phrase, class) in &self.knowledge.phrases {
            phrase_matches.push((*class, description.match_phrase(phrase, &*self.setup.text_embedding(&phrase.text)?)));
        }
        Ok(phrase_matches)
    }

    pub(crate) fn without_words(&self) -> Self {
        let mut other = self.clone();
        other.setup.no_words = true;
        other
    }

    pub(crate) fn is_corrected(&self, photo: &Analysed) -> bool {
        !self.knowledge.corrections(photo.id, &photo.aliases).is_empty()
    }

    pub(crate) fn was_trained_on(&self, photo: &Analysed) -> bool {
        let corrections = self.knowledge.corrections(photo.id, &photo.aliases);
        corrections.iter().any(|correction| correction.example.role != knowledge::Role::Rejected)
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
        let analysed = self.analyse_known(name.as_ref(), ContentId::at(name.as_ref(), bytes), bytes, false)?;
        Ok(Analysed { content: Some(bytes.into()), ..analysed })
    }

    pub(crate) fn analyse_known(
        &self,
        path: &Path,
        id: ContentId,
        bytes: &[u8],
        describe: bool,
    ) -> Result<Analysed, Error> {
        let photo = self.setup.quality.decode(|side| Photo::decode_at(bytes, path, side), |photo| photo)?;
        let aliases = self.recogniser.aliases(path, bytes, &photo)?;
        let Metadata { taken, latitude, .. } = Metadata::read(path, bytes);
        Ok(Analysed { aliases, taken, latitude, ..self.analyse_pixels(path, id, &photo, describe)? })
    }

    pub(crate) fn analyse_pixels(
        &self,
        path: &Path,
        id: ContentId,
        photo: &Photo,
        describe: bool,
    ) -> Result<Analysed, Error> {
        let analysis = self.analyser()?.analyse(photo);
        Ok(Analysed {
            taken: photo.taken.clone(),
            ..self.described(path, id, analysis, photo.pixels.clone(), describe)?
        })
    }

    /// An analysis of `pixels`, with a description if that is asked for or the ontology needs one.
    fn described(
        &self,
        path: &Path,
        id: ContentId,
        analysis: Analysis,
        pixels: image::RgbImage,
        describe: bool,
    ) -> Result<Analysed, Error> {
        let tower = (describe || self.needs_words()).then(|| self.setup.image_tower()).transpose()?;
        let description = tower.map(|tower| Description::new(&tower, &pixels, &analysis));
        Ok(Analysed {
            path: path.to_owned(),
            id,
            aliases: Vec::new(),
            taken: None,
            latitude: None,
            analysis,
            description,
            pixels: Some(pixels.into()),
            content: None,
        })
    }

    /// Reads and measures a photo.
    pub fn analyse_file(&self, path: impl AsRef<Path>) -> Result<Analysed, Error> {
        let bytes = photo::read(&path)?;
        self.analyse_known(path.as_ref(), ContentId::at(path.as_ref(), &bytes), &bytes, false)
    }

    /// Labels a measured photo. With a `plot`, only the pixels that it marks count, and a small one is read again at its
    /// own resolution.
    pub fn reason(&self, photo: &Analysed, plot: Option<&LabelMask>) -> Result<Reasoned, Error> {
        match plot {
            Some(mask) => PlotLabeller::new(self, photo).label(&Runs::from(mask)),
            None => resolve::resolve(&self.knowledge, photo, None, self.phrase_matches(photo.description.as_ref())?),
        }
    }

    /// Reads, measures and labels a photo.
    pub fn annotate(&self, path: impl AsRef<Path>) -> Result<Annotation, Error> {
        Ok(self.reason(&self.analyse_file(path)?, None)?.annotation)
    }
}
