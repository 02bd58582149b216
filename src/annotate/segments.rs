//! A photo's segments as individuals of an ABox, and the scores that their types give.

use std::sync::Arc;

use nalgebra::DMatrix;

use super::analysed::Analysed;
use super::corrections::{Corrected, Corrections};
use super::drawing::Drawing;
use super::error::Error;
use super::plot::Plot;
use crate::analysis::{Analysis, similarity};
use crate::features::{self, Condition};
use crate::knowledge::{ConceptId, GradedFacts, Knowledge};
use crate::logic::{ABox, ClassId, IndividualId};
use crate::segment::{self, Neighbours};
use crate::words::{Description, PhraseMatch};

/// What stays the same while labels are chosen.
pub(super) struct Segments {
    pub knowledge: Arc<Knowledge>,
    /// The photo's analysis, split along the user's corrections and the plot.
    pub analysis: Analysis,
    pub description: Option<Description>,
    /// How well the photo matches each phrase of the ontology.
    pub phrase_matches: Vec<(ClassId, PhraseMatch)>,
    pub conditions: Vec<Condition>,
    /// Whether the photo has no colour at all.
    pub is_grey: bool,
    /// The classes of its month and its season.
    pub times: Vec<ClassId>,
    /// The classes that every part of the photo is in: Region, and those for when and in what light it was taken.
    pub common_types: Vec<ClassId>,
    pub neighbours: Neighbours,
    pub areas: Vec<u32>,
    /// Whether each segment counts: it has content, and lies in the plot if there is one.
    pub in_plot: Vec<bool>,
    pub corrected: Vec<Corrected>,
    /// The masks of the user's corrections, oldest first.
    pub drawings: Vec<Arc<Drawing>>,
    /// The concept names that the photo must not match as phrases, because a correction denies them.
    pub denied_names: Vec<String>,
    /// The weight of each segment's vote on each other's label, if degrees are probabilities.
    pub votes: Option<nalgebra::DMatrix<f32>>,
    /// Empty without appearance.
    pub graded_facts: Vec<GradedFacts>,
    pub individuals: Vec<IndividualId>,
    /// All facts and no labels, saturated.
    facts: ABox,
    /// What the facts alone give each segment for each label.
    pub first_scores: Vec<Vec<f32>>,
}

/// The segments with one choice of labels.
pub(super) struct Labelled {
    /// Positions in [`Knowledge::labels`].
    pub labels: Vec<usize>,
    pub abox: ABox,
    /// For each segment and label, the sum of the weights of its entailed types.
    pub scores: Vec<Vec<f32>>,
}

fn add_weights(knowledge: &Knowledge, scores: &mut [f32], types: impl Iterator<Item = ClassId>) {
    for (label, weight) in types.filter_map(|class| knowledge.weight(class)) {
        scores[label] += weight;
    }
}

impl Segments {
    pub fn new(
        knowledge: &Arc<Knowledge>,
        photo: &Analysed,
        plot: Option<&Plot>,
        mut phrase_matches: Vec<(ClassId, PhraseMatch)>,
    ) -> Result<Self, Error> {
        if knowledge.space().is_some_and(|space| photo.analysis.space != Some(space)) {
            return Err(Error::OtherSpace(photo.path.clone()));
        }
        let close_up = plot.and_then(|plot| plot.close_up.as_ref());
        let (mut analysis, mut description) = match close_up {
            Some(close) => {
                (close.analysis.clone(), photo.description.as_ref().map(|whole| whole.of_parts(&close.parents)))
            }
            None => (photo.analysis.clone(), photo.description.clone()),
        };
        let corrections = Corrections::of(photo, &analysis.map, knowledge);
        let marked = plot.map(|plot| plot.marked(photo, &analysis.map)).transpose()?;
        for values in corrections.drawings.iter().map(|drawing| &drawing.reduced.values).chain(&marked) {
            let (cut, parents) = analysis.cut(values);
            analysis = cut;
            description = description.map(|whole| whole.of_parts(&parents));
        }
        let pixels = close_up.map(|close| &close.pixels).or(photo.pixels.as_deref());
        if let Some(pixels) = pixels.filter(|_| plot.is_some()) {
            // A plot's greenness is that of its own pixels.
            let pixels = crate::photo::resize(pixels, analysis.map.width() as u32, analysis.map.height() as u32);
            for (segment, colour) in analysis.segments.iter_mut().zip(features::mean_colours(&pixels, &analysis.map)) {
                segment.colour = colour;
            }
        }
        let map = &analysis.map;
        let areas = map.areas();
        let swatches = photo.analysis.swatches();
        let conditions = swatches.conditions();

        let mut corrected = corrections.over(map);
        let denied_names = corrections.denied_names(&analysis, &corrected);
        phrase_matches.retain(|&(class, _)| !knowledge.is_among_names(class, &denied_names));

        let times = features::times_of(photo.taken.as_deref(), photo.latitude);
        let times: Vec<ClassId> = times.iter().map(|name| knowledge.core_class(name)).collect();
        let light = conditions.iter().map(|condition| knowledge.core_class(&condition.region_name()));
        let common_types =
            Vec::from_iter([knowledge.signature.region].into_iter().chain(light).chain(times.iter().copied()));

        let mut abox = knowledge.reasoner().abox();
        let mut individuals = Vec::with_capacity(analysis.segments.len());
        for segment in &analysis.segments {
            let individual = abox.individual();
            knowledge.signature.assert_facts(&mut abox, individual, &common_types, &segment.facts.0);
            individuals.push(individual);
        }
        let graded_facts = knowledge.graded_facts(&analysis, &corrections.all);
        for (&individual, of_segment) in individuals.iter().zip(&graded_facts) {
            for &fact in &of_segment.facts {
                abox.assert_type(individual, fact);
            }
        }
        for (&individual, &zone) in individuals.iter().zip(description.iter().flat_map(Description::zone_of)) {
            for (class, _) in phrase_matches.iter().filter(|(_, phrase_match)| phrase_match.shows_in(zone)) {
                abox.assert_type(individual, *class);
            }
        }
        for (segment, &individual) in individuals.iter().enumerate() {
            if analysis.segments[segment].transparent {
                corrected[segment] = Corrected { facts: vec![knowledge.candidates[0].taught], ..Corrected::default() };
            }
            for &fact in &corrected[segment].facts {
                abox.assert_type(individual, fact);
            }
        }
        let neighbours = segment::neighbours(map);
        knowledge.signature.assert_links(&mut abox, &individuals, features::links(map, &neighbours));
        abox.saturate();

        let mut first_scores = vec![vec![0.0; knowledge.candidates.len()]; map.count()];
        for (scores, &individual) in first_scores.iter_mut().zip(&individuals) {
            add_weights(knowledge, scores, abox.types(individual));
        }
        let in_plot = counting_segments(&analysis, marked.as_deref());
        let is_corrected = Vec::from_iter(corrected.iter().map(|segment| segment.is_marked));
        let votes = knowledge.is_calibrated().then(|| votes(&analysis, &areas, &is_corrected)).flatten();
        Ok(Self {
            knowledge: knowledge.clone(),
            description,
            phrase_matches,
            conditions,
            is_grey: swatches.is_grey(),
            times,
            common_types,
            corrected,
            drawings: corrections.drawings,
            denied_names,
            votes,
            neighbours,
            areas,
            in_plot,
            graded_facts,
            individuals,
            facts: abox,
            first_scores,
            analysis,
        })
    }

    /// Asserts the labels, and reasons.
    pub fn labelled(&self, labels: Vec<usize>) -> Labelled {
        let mut abox = self.facts.clone();
        for (&individual, &label) in self.individuals.iter().zip(&labels) {
            abox.assert_type(individual, self.knowledge.class(self.concept(label)));
        }
        abox.saturate();
        let mut scores = self.first_scores.clone();
        for (scores, &individual) in scores.iter_mut().zip(&self.individuals) {
            add_weights(&self.knowledge, scores, abox.types_since(individual, &self.facts));
        }
        Labelled { labels, abox, scores }
    }

    pub fn concept(&self, label: usize) -> ConceptId {
        self.knowledge.candidates[label].concept
    }

    /// Whether a segment that has the label `current`, and gives up `class`, loses `label` with it.
    pub fn is_lost(&self, label: usize, current: usize, class: ConceptId) -> bool {
        label != 0 && (label == current || self.knowledge.domain().is_a(self.concept(label), class))
    }

    /// A segment's degree for each label.
    pub fn degrees(&self, state: &Labelled, segment: usize) -> Vec<f32> {
        let mut degrees = state.scores[segment].clone();
        self.knowledge.degrees(&mut degrees);
        degrees
    }

    /// The sum of those of some degrees whose labels are in a class.
    pub fn degree_within(&self, degrees: &[f32], class: ConceptId) -> f32 {
        let within =
            self.knowledge.labels().zip(degrees).filter(|(label, _)| self.knowledge.domain().is_a(*label, class));
        within.map(|(_, degree)| degree).sum()
    }

    /// A segment's degree for the label that it has.
    pub fn degree(&self, state: &Labelled, segment: usize) -> f32 {
        self.degrees(state, segment)[state.labels[segment]]
    }
}

/// Whether each segment has content and is `marked`. Where none has any, all that are marked count, as Unknown.
fn counting_segments(analysis: &Analysis, marked: Option<&[u16]>) -> Vec<bool> {
    let marks = marked.map_or_else(|| vec![1; analysis.map.count()], |marked| analysis.map.sample(marked));
    let segments = || analysis.segments.iter().zip(&marks);
    let has_content = segments().any(|(segment, &mark)| mark != 0 && !segment.transparent);
    segments().map(|(segment, &mark)| mark != 0 && !(has_content && segment.transparent)).collect()
}

/// Segments look alike from this cosine on. Chosen on held-out training photos.
const ALIKE_COSINE: f32 = 0.7;

/// For each segment, a row with the weight of each segment's vote on its label. Corrected segments do not vote.
pub(super) fn votes(analysis: &Analysis, areas: &[u32], is_corrected: &[bool]) -> Option<DMatrix<f32>> {
    let embeddings: Vec<_> = analysis.segments.iter().filter_map(|segment| segment.embedding.as_ref()).collect();
    let rows = similarity::unit_rows(&embeddings, analysis.space?.width);
    let voting = areas.iter().zip(is_corrected).map(|(&area, &is_corrected)| if is_corrected { 0 } else { area });
    Some(similarity::averaging(&rows, &Vec::from_iter(voting), ALIKE_COSINE))
}
