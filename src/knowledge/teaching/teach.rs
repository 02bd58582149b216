//! `teach`: one marked region, or a description, becomes an example.

use std::cell::OnceCell;
use std::path::PathBuf;

use super::names::lesson_term;
use crate::analysis::{self, Analysis, Quality, WORKING_SIDE};
use crate::dataset::Runs;
use crate::knowledge::layers::derive::Sources;
use crate::knowledge::learn::{Contrast, Hints, LibraryPhoto, LibrarySampler, borrow};
use crate::knowledge::ontology::vocabulary::TAUGHT;
use crate::knowledge::storage::example::{self, Example, Role};
use crate::knowledge::storage::photos::StoredPhoto;
use crate::knowledge::storage::store::Store;
use crate::knowledge::{ConceptId, Domain, Error, Kind, KnowledgeBase, Result, Selection, Setup, Term};
use crate::photo::Photo;
use crate::vector;
use crate::vit::Space;
use crate::words::{self, Phrase, TextEmbedding};

/// What the user says of part of a photo.
#[derive(Clone, Debug)]
pub struct Lesson {
    /// The name of a concept, old or new.
    pub concept: String,
    /// The name of a concept to put it under. That never moves one which has a place already.
    pub parent: Option<String>,
    /// The photo's file.
    pub photo: PathBuf,
    /// The part.
    pub selection: Selection,
    /// Whether to say that the part is not this concept.
    pub rejected: bool,
}

/// What a lesson did.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Taught {
    /// The example's id.
    pub example: i64,
    /// The concept's name.
    pub concept: String,
    /// Whether the concept is new.
    pub new_concept: bool,
    /// Whether the example is new. The same lesson twice is one example.
    pub new_example: bool,
    /// The share of the photo that was marked.
    pub cover: f32,
    /// How many examples the concept now has from the user.
    pub examples: usize,
}

/// Samples of what some words describe, unless too little looks like them.
fn samples_for(
    words: &str,
    text_embedding: &TextEmbedding,
    term: &Term,
    domain: &Domain,
    library: &[LibraryPhoto],
) -> Option<Contrast> {
    let taught = domain.resolve(term);
    let is_rival = |&id: &ConceptId| {
        domain.concept(id).kind == Kind::Base && !taught.is_some_and(|taught| domain.is_a(id, taught))
    };
    let names = domain.ids().filter(is_rival).map(|id| words::spoken(domain.name(id))).filter(|name| name != words);
    let rivals: Vec<&TextEmbedding> = names.filter_map(|name| words::shipped(&name)).collect();
    borrow::for_words(library, text_embedding, &rivals, term.parent.is_some())
}

/// The mean appearance of what a mask marks.
fn appearance(analysis: &Analysis, mask: &Runs) -> Vec<f32> {
    let mask = mask.reduced(analysis.map.width() as u32, analysis.map.height() as u32);
    let mut sum = vec![0.0; analysis.space.map_or(0, |space| space.width)];
    for (segment, pixels) in analysis.segments.iter().zip(example::tally(&mask, &analysis.map)) {
        if let Some(embedding) = &segment.embedding {
            vector::add_scaled(&mut sum, pixels.values().sum::<u32>() as f32, &embedding.unit());
        }
    }
    vector::normalise(&mut sum);
    sum
}

fn empty_hints(space: Option<Space>) -> Hints {
    let space = space.map(|space| space.to_string()).unwrap_or_default();
    Hints { space, analysis_version: analysis::VERSION, ..Hints::default() }
}

impl Sources {
    fn lessons_of<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = &'a Example> {
        self.examples
            .iter()
            .filter(|other| other.role != Role::Rejected && other.terms.iter().any(|other| other.iri == term.iri))
    }

    /// Whether more than lessons tells what a concept looks like. A lesson then only corrects it, and borrows nothing.
    fn is_trained(&self, domain: &Domain, term: &Term) -> bool {
        let Some(concept) = domain.resolve(term) else { return false };
        let is_shipped = self.settings.scratch.is_none() && !term.iri.starts_with(TAUGHT);
        is_shipped
            || domain.concept(concept).kind == Kind::Logical
            || self.lessons_of(term).any(|other| other.role == Role::Trained)
    }

    /// Stores a lesson. The same one again is the same example, unless others on its photo came between: then it moves
    /// last.
    fn put_lesson(&mut self, store: &Store, domain: &Domain, mut example: Example) -> Result<Taught> {
        let same = self.examples.iter().find(|other| other.repeats(&example));
        if let Some(same) = same {
            let mut later = self.examples.iter().filter(|other| other.id > same.id && other.photo == same.photo);
            if same.photo.is_some() && later.any(|other| other.role == Role::Trained || other.overrules(same)) {
                store.remove_example(same.id)?;
            } else {
                example.id = same.id;
            }
        }
        let term = &example.terms[0];
        let is_rejection = example.role == Role::Rejected;
        let taught = Taught {
            example: store.put_example(&example)?,
            concept: term.name.clone(),
            new_concept: domain.resolve(term).is_none(),
            new_example: same.is_none(),
            cover: example
                .drawn()
                .map_or(0.0, |mask| mask.labelled() as f32 / (mask.width as f32 * mask.height as f32)),
            examples: self.lessons_of(term).count() + usize::from(same.is_none() && !is_rejection),
        };
        if !is_rejection {
            self.settings.hidden.remove(&term.iri);
        }
        Ok(taught)
    }
}

impl KnowledgeBase {
    /// Stores a lesson as an example and learns from it. A shipped concept that was forgotten comes back.
    pub fn teach(&self, lesson: &Lesson, setup: &Setup) -> Result<Taught> {
        self.teach_among(lesson, &|_| Vec::new(), false, setup)
    }

    /// Teaches a concept from some words alone. Regions then refine it, and further words add to it.
    pub fn describe(&self, concept: &str, text: &str, parent: Option<&str>, setup: &Setup) -> Result<Taught> {
        self.describe_among(concept, text, parent, &|_| Vec::new(), setup)
    }

    pub(crate) fn describe_among(
        &self,
        concept: &str,
        text: &str,
        parent: Option<&str>,
        library: LibrarySampler,
        setup: &Setup,
    ) -> Result<Taught> {
        self.change(setup, |store, sources| {
            let space = sources.space(setup).filter(|_| !setup.no_words).ok_or(Error::NoWords)?;
            let domain = sources.domain(&sources.base_concepts())?;
            let mut term = lesson_term(&domain, concept, parent)?;
            sources.put_under(store, &mut term)?;
            let unseen = || Error::Unseen(text.to_owned());
            let words = Some(Phrase::new(text).text).filter(|words| !words.is_empty()).ok_or_else(unseen)?;
            let text_embedding = setup.text_embedding(&words)?;
            let samples = samples_for(&words, &text_embedding, &term, &domain, &library(Some(&text_embedding)))
                .ok_or_else(unseen)?;
            let mut example = Example::described(term, text.trim().to_owned());
            example.context = Hints { words: Some(samples), ..empty_hints(Some(space)) }.to_bytes();
            sources.put_lesson(store, &domain, example)
        })
    }

    /// With `by_name`, a concept that is not shipped learns from its name too.
    pub(crate) fn teach_among(
        &self,
        lesson: &Lesson,
        library: LibrarySampler,
        by_name: bool,
        setup: &Setup,
    ) -> Result<Taught> {
        let file = self.photo_file(lesson)?;
        let (stored, small) = StoredPhoto::of_file(&file, &lesson.photo)?;
        self.change(setup, |store, sources| {
            let space = sources.space(setup);
            let domain = sources.domain(&sources.base_concepts())?;
            if lesson.rejected {
                domain.require(&lesson.concept)?;
            }
            let mut term = lesson_term(&domain, &lesson.concept, lesson.parent.as_deref())?;
            sources.put_under(store, &mut term)?;

            let analysed = OnceCell::new();
            let analysis = || {
                if let Some(analysis) = analysed.get() {
                    return Ok(analysis);
                }
                let decode = |side| {
                    if side == WORKING_SIDE { Ok(small.clone()) } else { Photo::decode(&file, &lesson.photo, side) }
                };
                let photo = Quality::Fast.decode(decode, |photo| photo)?;
                let analyser = setup.analyser(space, Quality::Fast)?;
                Ok(analysed.get_or_init(|| analyser.analyse(&photo)))
            };
            let mask = lesson.selection.mask(&lesson.photo, (stored.width, stored.height), analysis)?;
            let role = if lesson.rejected { Role::Rejected } else { Role::Taught };
            let mut example =
                Example::marked(role, store.add_photo(&stored)?, stored.name.clone(), vec![term.clone()], &mask);

            let mut hints = Hints { is_outline: matches!(lesson.selection, Selection::Mask(_)), ..empty_hints(space) };
            if space.is_some() && !lesson.rejected && !sources.is_trained(&domain, &term) {
                // Each lesson carries the samples of the name, so that forgetting one does not lose them.
                let name = Phrase::new(&words::spoken(&term.name)).text;
                let earlier = sources.lessons_of(&term).find(|other| other.role == Role::Taught && other.text == name);
                let text_embedding = (by_name && earlier.is_none()).then(|| setup.text_embedding(&name)).transpose()?;
                let photos = library(text_embedding.as_deref());
                hints.words = match text_embedding {
                    Some(text_embedding) => samples_for(&name, &text_embedding, &term, &domain, &photos),
                    None => earlier.filter(|_| by_name).and_then(|earlier| Hints::from_bytes(&earlier.context)?.words),
                };
                if hints.words.is_some() {
                    example.text = name;
                }
                if !photos.is_empty() {
                    hints.library = borrow::around(&photos, &appearance(analysis()?, &mask));
                }
            }
            example.context = hints.to_bytes();
            sources.put_lesson(store, &domain, example)
        })
    }
}
