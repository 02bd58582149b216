//! The way from a file to its labels.

use std::cell::OnceCell;
use std::path::Path;
use std::sync::Arc;

use image::RgbImage;

use super::GUIDE_SIDE;
use super::analysed::{Analysed, decode_again};
use super::annotation::Annotation;
use super::error::Error;
use super::plot::Plot;
use super::resolve::{self, Reasoned};
use crate::analysis::{Analyser, Analysis, Window};
use crate::dataset::{LabelMask, Runs};
use crate::knowledge::{self, Knowledge, KnowledgeBase, Recogniser, Setup};
use crate::logic::ClassId;
use crate::photo::{self, ContentId, Metadata, Photo};
use crate::words::{Description, PhraseMatch};

/// How far the shape of a plot's mask may be from the photo's, as the logarithm of the ratio of their aspects.
const ASPECT_TOLERANCE: f64 = 0.02;

/// Labels the plots of one photo. It is decoded again at most once.
pub(crate) struct PlotLabeller<'a> {
    annotator: &'a Annotator,
    photo: &'a Analysed,
    full_size: OnceCell<RgbImage>,
}

impl<'a> PlotLabeller<'a> {
    pub fn new(annotator: &'a Annotator, photo: &'a Analysed) -> Self {
        Self { annotator, photo, full_size: OnceCell::new() }
    }

    /// Counts only what a mask marks. It may be painted at any size, but on a picture of the photo's shape.
    pub fn label(&self, mask: &Runs) -> Result<Reasoned, Error> {
        let analysis = &self.photo.analysis;
        let size = (analysis.width, analysis.height);
        let aspect = |width: u32, height: u32| f64::from(width) / f64::from(height);
        if (aspect(size.0, size.1) / aspect(mask.width, mask.height)).ln().abs() > ASPECT_TOLERANCE {
            return Err(Error::PlotShape { photo: self.photo.path.clone(), size, mask: (mask.width, mask.height) });
        }
        let close_up = match Window::around(mask, size) {
            Some(window) => Some(self.annotator.analyser()?.close_up(analysis, self.full_size()?, &window)),
            None => None,
        };
        self.reason(Plot { mask, close_up })
    }

    /// The same without a closer look, so that the labels are those of the whole photo.
    pub fn count_within(&self, mask: &Runs) -> Result<Reasoned, Error> {
        self.reason(Plot { mask, close_up: None })
    }

    fn reason(&self, plot: Plot) -> Result<Reasoned, Error> {
        let phrase_matches = self.annotator.phrase_matches(self.photo.description.as_ref())?;
        resolve::resolve(&self.annotator.knowledge, self.photo, Some(&plot), phrase_matches)
    }

    fn full_size(&self) -> Result<&RgbImage, Error> {
        if let Some(pixels) = self.full_size.get() {
            return Ok(pixels);
        }
        let pixels = decode_again(&self.photo.path, self.photo.content.as_deref(), GUIDE_SIDE)?;
        Ok(self.full_size.get_or_init(|| pixels))
    }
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
        let Some(description) = description else { return Ok(Vec::new()) };
        let mut phrase_matches = Vec::new();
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
    pub(super) fn described(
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
