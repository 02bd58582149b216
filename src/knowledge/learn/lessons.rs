//! Learns what a few examples change in the earlier shares, by the regression that `train` uses.
//!
//! Its outcomes are [`Transfer`]s and "none of these". Each example weighs 1, and so does the rest of its photo, against
//! it. Words are an example too: the zones that fit them, against those that do not. The earlier layers' exemplars and
//! samples of the library stand for everything else.
//!
//! The numbers were chosen on MSRC's training photos, on a part of SIFT Flow's, and on other breeds than are reported.

use std::collections::{BTreeMap, BTreeSet};

use nalgebra::DMatrix;

use super::cluster::{self, Point, thinned};
use super::hints::{Contrast, Hints};
use super::layer::Exemplar;
use super::linear::Linear;
use super::measurements::{MeasuredExample, TrainingMode};
use super::regression::{Case, Design, FitOptions, Model};
use super::samples::Target;
use super::scorer::{Claim, Scorer, Transfer};
use super::twins::{self, Twin};
use crate::analysis::Embedding;
use crate::knowledge::ontology::domain::{ConceptId, Domain};
use crate::knowledge::storage::example::Role;
use crate::vector::{self, dot};

/// The L2 penalties on the weights and on the bias.
const PENALTY: f32 = 0.003;
const BIAS_PENALTY: f32 = 0.001;
const STEPS: usize = 30;
/// What all exemplars weigh together, where one example weighs 1.
const EXEMPLARS_WEIGHT: f32 = 10.0;
/// What the whole library weighs.
const LIBRARY_WEIGHT: f32 = 15.0;
/// What the zones weigh that do not fit some words.
const NEGATIVES_WEIGHT: f32 = 10.0;
/// What the zero vector weighs. It stands for whatever looks like nothing known.
const BLANK_WEIGHT: f32 = 3.0;
/// A few examples show little of their concept, and the exemplars much of all else. So a fit draws the line too near the
/// examples, and this many logits are added to the bias. They are divided by one more than the number of rejections.
const NEW_CONCEPT_PRIOR: f32 = 2.25;
/// Words show more of a concept, so with words the bias gets this many logits less.
const PRIOR_CUT_WITH_WORDS: f32 = 0.6;
/// A taught concept may take probability from each family that the earlier scorer gave this share of its examples.
const MISTAKEN_SHARE: f32 = 0.1;
/// An unmarked segment of an example's photo may be more of the same concept from this cosine on.
const SAME_IN_PHOTO: f32 = 0.7;
/// The same for a zone of another photo.
const SAME_ELSEWHERE: f32 = 0.5;
/// A concept's name may mean anything to the text model. It is used only if its positives have this cosine to the
/// examples.
const NAME_COSINE: f32 = 0.4;
/// That cosine may fall at most this far below that of its negatives.
const NAME_SHORTFALL: f32 = 0.1;
/// Both cosines are means over this many of the nearest zones.
const NEAREST: usize = 3;
/// The most photos of a dataset, and the most exemplars, that are learned from.
const MOST_PHOTOS: usize = 200;
const MOST_EXEMPLARS: usize = 2500;

/// Segments with their weights.
type Weighted<'a> = Vec<(&'a Embedding, f32)>;

/// What one example says with one label.
struct Region<'a> {
    role: Role,
    concepts: &'a [usize],
    /// Empty for a description.
    marked: Weighted<'a>,
    /// The colour of each of those segments.
    colours: Vec<[u8; 3]>,
    /// The unlabelled parts of its photo.
    rest: Weighted<'a>,
    /// Each concept's share of it, before this learning.
    earlier_shares: Vec<f32>,
    /// What it borrowed from other photos, unless that is from another space.
    hints: Option<&'a Hints>,
}

/// All that is known before the examples.
pub struct Earlier<'a> {
    pub scorer: &'a Scorer,
    pub exemplars: &'a [Exemplar],
    pub domain: &'a Domain,
    /// Each concept of the layer, in the domain.
    pub concepts: &'a [ConceptId],
}

fn normalised(mut segments: Weighted) -> Weighted {
    let total: f32 = segments.iter().map(|(_, weight)| weight).sum();
    for (_, weight) in &mut segments {
        *weight /= total;
    }
    segments
}

/// Embeddings that share a weight equally.
fn evenly(embeddings: &[Embedding], weight: f32) -> Weighted<'_> {
    embeddings.iter().map(|embedding| (embedding, weight / embeddings.len() as f32)).collect()
}

/// The direction of some segments' weighted sum. It is empty if there are none.
fn direction<'a>(segments: impl IntoIterator<Item = &'a (&'a Embedding, f32)>) -> Vec<f32> {
    let points = segments.into_iter().map(|&(embedding, weight)| Point { unit: embedding.unit(), weight });
    cluster::mean(&Vec::from_iter(points)).unit
}

/// The words that some examples of one claim are learned with: their descriptions, or else their name, if that fits.
fn words_of<'a>(regions: &[&Region<'a>]) -> Vec<&'a Contrast> {
    let words = |role: Role| {
        regions.iter().filter(move |region| region.role == role).filter_map(|region| region.hints?.words.as_ref())
    };
    let descriptions: Vec<&Contrast> = words(Role::Described).collect();
    if !descriptions.is_empty() {
        return descriptions;
    }
    let examples = direction(regions.iter().flat_map(|region| &region.marked));
    let nearness = |zones: &[Embedding]| {
        let mut cosines: Vec<f32> = zones.iter().map(|zone| dot(&zone.unit(), &examples)).collect();
        cosines.sort_by(|a, b| b.total_cmp(a));
        cosines.truncate(NEAREST);
        cosines.iter().sum::<f32>() / cosines.len().max(1) as f32
    };
    let fits =
        |name: &&Contrast| nearness(&name.positives) >= NAME_COSINE.max(nearness(&name.negatives) - NAME_SHORTFALL);
    words(Role::Taught).next().filter(fits).into_iter().collect()
}

impl Earlier<'_> {
    /// The transfers that some examples call for. `term_concepts[example][term]` are the concepts that a term stands
    /// for.
    pub fn learn(
        &self,
        measured: &[MeasuredExample],
        term_concepts: &[Vec<Vec<usize>>],
        mode: TrainingMode,
    ) -> Vec<Transfer> {
        let most = if mode == TrainingMode::Train { MOST_PHOTOS } else { usize::MAX };
        let examples = thinned(Vec::from_iter(measured.iter().zip(term_concepts)), most);
        let regions: Vec<Region> =
            examples.flat_map(|(measured, term_concepts)| self.regions(measured, term_concepts)).collect();

        let mut by_claim: BTreeMap<Claim, Vec<&Region>> = BTreeMap::new();
        for region in &regions {
            if let Some(claim) = self.claim_of(region, mode) {
                by_claim.entry(claim).or_default().push(region);
            }
        }
        if by_claim.is_empty() {
            return Vec::new();
        }
        let claims: Vec<(Claim, Vec<&Region>)> = by_claim.into_iter().collect();
        let scores = self.fit(&claims, &regions);
        let twins = self.twins(&claims);
        let mut transfers = Vec::new();
        for (((claim, regions), score), twin) in claims.into_iter().zip(scores).zip(twins) {
            let from = match &claim {
                Claim::Is(concepts) => self.sources(concepts, &regions),
                Claim::IsNot(concepts) => concepts.clone(),
                Claim::IsFamiliar => vec![0],
            };
            transfers.push(Transfer { claim, from, score, twin });
        }
        transfers
    }

    /// For each claim, what tells it from its near twins, if it has any.
    fn twins(&self, claims: &[(Claim, Vec<&Region>)]) -> Vec<Option<Twin>> {
        let direction_of = |(claim, regions): &(Claim, Vec<&Region>)| match claim {
            Claim::Is(_) => direction(regions.iter().flat_map(|region| &region.marked)),
            Claim::IsNot(_) | Claim::IsFamiliar => Vec::new(),
        };
        let groups = twins::groups(&Vec::from_iter(claims.iter().map(direction_of)));
        let twin = |(group, (_, regions)): (Option<usize>, &(Claim, Vec<&Region>))| {
            let segments = regions.iter().flat_map(|region| region.colours.iter().zip(&region.marked));
            Some(Twin::new(group?, &Vec::from_iter(segments.map(|(&colour, &(_, weight))| (colour, weight)))))
        };
        groups.into_iter().zip(claims).map(twin).collect()
    }

    /// The regions of one example, whose terms mean `term_concepts`.
    fn regions<'a>(&self, measured: &'a MeasuredExample<'a>, term_concepts: &'a [Vec<usize>]) -> Vec<Region<'a>> {
        let appearances = measured.measurements.appearances();
        let shares = self.scorer.shares(&appearances, self.concepts.len(), &|_| false);
        let segments = || measured.measurements.segments.iter().zip(&appearances.embeddings);
        let region = |(term, concepts): (usize, &'a Vec<usize>)| {
            let mut marked = Vec::new();
            let mut colours = Vec::new();
            let mut earlier_shares = vec![0.0; self.concepts.len()];
            for ((segment, &embedding), shares) in segments().zip(&shares) {
                let Some(&pixels) = segment.pixels.get(&term) else { continue };
                // A segment counts for less the more of it is something else.
                let weight = pixels as f32 * (pixels as f32 / segment.area as f32).powi(2);
                marked.push((embedding, weight));
                colours.push(segment.colour);
                vector::add_scaled(&mut earlier_shares, weight, shares);
            }
            let total = earlier_shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            vector::scale(&mut earlier_shares, total.recip());
            let is_more_of_it = |other: &Embedding| {
                !measured.hints.is_outline
                    && marked.iter().any(|(segment, _)| dot(&segment.unit(), &other.unit()) >= SAME_IN_PHOTO)
            };
            let rest = segments().filter(|(segment, embedding)| segment.pixels.is_empty() && !is_more_of_it(embedding));
            Region {
                role: measured.example.role,
                concepts,
                rest: normalised(rest.map(|(segment, &embedding)| (embedding, (segment.area as f32).sqrt())).collect()),
                marked: normalised(marked),
                colours,
                earlier_shares,
                hints: Some(&measured.hints).filter(|hints| hints.space == self.scorer.space),
            }
        };
        let says_something = |region: &Region| {
            !region.concepts.is_empty() && (!region.marked.is_empty() || region.role == Role::Described)
        };
        term_concepts.iter().enumerate().map(region).filter(says_something).collect()
    }

    /// The outcome that a region is an example of, if it needs one.
    fn claim_of(&self, region: &Region, mode: TrainingMode) -> Option<Claim> {
        let is_known = region.concepts.iter().any(|&concept| self.scorer.knows(concept));
        match region.role {
            // Of a concept that only these lessons know, a rejection is just no example.
            Role::Rejected => is_known.then(|| Claim::IsNot(region.concepts.to_vec())),
            // The probe has learned a dataset's concepts. It only must not lose them to Unknown.
            _ if mode == TrainingMode::Train && is_known => {
                (region.earlier_shares[0] > MISTAKEN_SHARE).then_some(Claim::IsFamiliar)
            }
            _ => Some(Claim::Is(region.concepts.to_vec())),
        }
    }

    /// The concepts that a claim takes from: Unknown, all below its parents, and the families that its examples were
    /// mistaken for. Words without a parent or an example may take from any.
    fn sources(&self, claimed: &[usize], regions: &[&Region]) -> Vec<usize> {
        let family = |concept: usize| self.domain.families(self.concepts[concept])[0];
        let shown: Vec<&&Region> = regions.iter().filter(|region| !region.marked.is_empty()).collect();
        let mut shares: BTreeMap<ConceptId, f32> = BTreeMap::new();
        for region in &shown {
            for (concept, share) in region.earlier_shares.iter().enumerate() {
                *shares.entry(family(concept)).or_default() += share / shown.len() as f32;
            }
        }
        let parents = &self.domain.concept(self.concepts[claimed[0]]).parents;
        let is_source = |&concept: &usize| {
            concept == 0
                || parents.iter().any(|&parent| self.domain.is_a(self.concepts[concept], parent))
                || shares.get(&family(concept)).map_or(parents.is_empty(), |&share| share >= MISTAKEN_SHARE)
        };
        (0..self.concepts.len()).filter(is_source).collect()
    }

    /// Each claim's logit, against that of "none of these". The outcomes are the claims, and last that one.
    fn fit(&self, claims: &[(Claim, Vec<&Region>)], regions: &[Region]) -> Vec<Linear> {
        let none = claims.len();
        let outcomes_where = |allows: &dyn Fn(&Claim) -> bool| -> Vec<usize> {
            (0..none).filter(|&outcome| allows(&claims[outcome].0)).chain([none]).collect()
        };
        let is_within = |concept: usize, others: &[usize]| {
            others.iter().any(|&other| self.domain.is_a(self.concepts[concept], self.concepts[other]))
        };
        // What a segment of each concept may be, and what one that is not of some concepts may be.
        let if_it_is = |concept: usize| {
            outcomes_where(&|claim| match claim {
                Claim::Is(claimed) => is_within(concept, claimed),
                Claim::IsNot(rejected) => !rejected.contains(&concept),
                Claim::IsFamiliar => false,
            })
        };
        let if_it_is_not = |concepts: &[usize]| {
            outcomes_where(&|claim| !matches!(claim, Claim::Is(claimed) if is_within(claimed[0], concepts)))
        };

        let words: Vec<Vec<&Contrast>> = claims.iter().map(|(_, regions)| words_of(regions)).collect();
        let mut groups: Vec<(Weighted, Vec<usize>)> = Vec::new();
        for (outcome, ((_, regions), words)) in claims.iter().zip(&words).enumerate() {
            groups.extend(regions.iter().map(|region| (region.marked.clone(), vec![outcome])));
            for Contrast { positives, negatives } in words {
                groups.push((evenly(positives, 1.0), vec![outcome]));
                groups.push((evenly(negatives, NEGATIVES_WEIGHT), if_it_is_not(regions[0].concepts)));
            }
        }
        let shown: Vec<(&[usize], Vec<f32>)> = (regions.iter())
            .filter(|region| region.role != Role::Rejected && !region.marked.is_empty())
            .map(|region| (region.concepts, direction(&region.marked)))
            .collect();
        for region in regions {
            let against = if region.role == Role::Rejected { &region.marked } else { &region.rest };
            groups.push((against.clone(), if_it_is_not(region.concepts)));
            // The library may hold the concept too.
            let is_other = |zone: &Embedding| {
                let unit = zone.unit();
                !shown
                    .iter()
                    .any(|(concepts, example)| *concepts == region.concepts && dot(example, &unit) >= SAME_ELSEWHERE)
            };
            let others = region.hints.into_iter().flat_map(|hints| &hints.library).filter(|(zone, _)| is_other(zone));
            let others = others.map(|(zone, share)| (zone, LIBRARY_WEIGHT * share));
            groups.push((others.collect(), if_it_is_not(region.concepts)));
        }
        let exemplars: Vec<&Exemplar> = thinned(self.exemplars.iter().collect(), MOST_EXEMPLARS).collect();
        let weight = EXEMPLARS_WEIGHT / exemplars.len() as f32;
        for concept in BTreeSet::from_iter(exemplars.iter().map(|exemplar| exemplar.concept)) {
            let of_concept = exemplars.iter().filter(|exemplar| exemplar.concept == concept);
            let embeddings = of_concept.filter_map(|exemplar| exemplar.embedding.as_ref());
            groups.push((embeddings.map(|embedding| (embedding, weight)).collect(), if_it_is(concept)));
        }
        let blank = Embedding::of(&vec![0.0; self.scorer.width]);
        groups.push((vec![(&blank, BLANK_WEIGHT)], vec![none]));

        let mut scores = self.regress(&groups, claims.len());
        for ((score, (claim, _)), words) in scores.iter_mut().zip(claims).zip(&words) {
            if let Claim::Is(concepts) = claim
                && !concepts.iter().any(|&concept| self.scorer.knows(concept))
            {
                let is_rejection = |region: &&Region| region.role == Role::Rejected && region.concepts == concepts;
                score.bias += NEW_CONCEPT_PRIOR / (1 + regions.iter().filter(is_rejection).count()) as f32;
                if !words.is_empty() {
                    score.bias -= PRIOR_CUT_WITH_WORDS;
                }
            }
        }
        scores
    }

    /// Fits the logits of so many claims to groups of segments, each of which is one of some outcomes.
    fn regress(&self, groups: &[(Weighted, Vec<usize>)], claims: usize) -> Vec<Linear> {
        let mut embeddings = Vec::new();
        let mut cases = Vec::new();
        for (segments, outcomes) in groups {
            for &(embedding, weight) in segments {
                embeddings.push(Some(embedding));
                cases.push(Case { tokens: vec![0], targets: vec![Target { concepts: outcomes, weight }] });
            }
        }
        let zero = Model {
            embedding: DMatrix::zeros(claims + 1, self.scorer.width),
            facts: DMatrix::zeros(claims + 1, 1),
            competes: vec![true; claims + 1],
        };
        let is_free: Vec<bool> = (0..=claims).map(|outcome| outcome < claims).collect();
        let options =
            FitOptions { is_free: &is_free, embedding_penalty: PENALTY, penalties: &[BIAS_PENALTY], steps: STEPS };
        let (model, _) = zero.fit(&zero, &Design::new(&embeddings, self.scorer.width), &cases, &options);
        (0..claims).map(|claim| model.row(claim)).collect()
    }
}
