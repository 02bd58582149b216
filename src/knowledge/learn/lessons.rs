//! Learns what a few examples change in the earlier shares, by the regression that `train` uses.
//!
//! Its outcomes are [`Transfer`]s and "none of these". Each example weighs 1, and so does the rest of its photo, against
//! it. The earlier layers' exemplars stand for everything else.
//!
//! The numbers were chosen on MSRC's training photos, and on other dogs and breeds than those that are reported.

use std::collections::{BTreeMap, BTreeSet};

use nalgebra::DMatrix;

use super::cluster::thinned;
use super::hints::Hints;
use super::layer::Exemplar;
use super::regression::{Case, Design, Freedom, Model};
use super::samples::Target;
use super::scorer::{Claim, Linear, Scorer, Transfer};
use super::study::{Effort, Studied};
use super::svm;
use crate::analysis::Embedding;
use crate::knowledge::domain::{ConceptId, Domain};
use crate::knowledge::example::Role;
use crate::vector::{self, dot};

/// The L2 penalties on the weights and on the bias.
const PENALTY: f32 = 0.01;
const BIAS_PENALTY: f32 = 0.001;
/// What the exemplars weigh together.
const EXEMPLARS_WEIGHT: f32 = 30.0;
/// What the library's look-alikes of one rejection weigh together.
const LOOK_ALIKES_WEIGHT: f32 = 3.0;
/// A few examples show little of their concept, and the exemplars much of all else. So a fit draws the line too near the
/// examples, and this many logits move it out. Each rejection says that it is far enough.
const LENIENCE: f32 = 2.5;
const STEPS: usize = 40;
/// A concept may take from the families that have this share of its examples.
const MISTAKEN_SHARE: f32 = 0.1;
/// An unmarked part of a photo with this cosine to the marked part may be more of the same.
const SAME: f32 = 0.7;
/// A text's weights score about 1 on what it describes, and about 0 elsewhere. This many logits lie between.
const TEXT_LOGITS: f32 = 12.0;
/// The score from which a text holds.
const TEXT_THRESHOLD: f32 = 0.4;
/// What it costs a text to score on one rejection.
const REJECTION_COST: f32 = 3.0;
/// A mere name may be anything, so it counts only if it scores this much on the examples.
const LEAST_NAME_SCORE: f32 = 0.2;
/// The most photos of a dataset that are learned from.
const MOST_PHOTOS: usize = 200;

/// Segments with weights that sum to 1.
type Weighted<'a> = Vec<(&'a Embedding, f32)>;

/// What one example says with one label.
struct Region<'a> {
    role: Role,
    concepts: &'a [usize],
    /// Empty for a description.
    marked: Weighted<'a>,
    /// The unlabelled parts of its photo.
    rest: Weighted<'a>,
    /// Each concept's share of it, before this learning.
    earlier_shares: Vec<f32>,
    text_weights: Option<Vec<f32>>,
    /// For a rejection, what the library held that looks like it.
    look_alikes: Vec<(Embedding, f32)>,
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

/// The least change to a text's weights that turns them from the rejections of its concepts. Words without an example
/// are not fitted, so they learn from rejections here.
fn without_rejected(weights: Vec<f32>, concepts: &[usize], regions: &[Region]) -> Vec<f32> {
    let rejections = regions.iter().filter(|region| region.role == Role::Rejected && region.concepts == concepts);
    let units: Vec<(Vec<f32>, f32)> =
        rejections.flat_map(|region| &region.marked).map(|(embedding, weight)| (embedding.unit(), *weight)).collect();
    let cases = units.iter().map(|(unit, weight)| svm::Case { unit, cost: REJECTION_COST * weight });
    svm::adjusted(weights, &[], &Vec::from_iter(cases))
}

impl Earlier<'_> {
    /// The transfers that some examples call for. `meanings[example][term]` are the concepts that a term stands for.
    pub fn learn(&self, studied: &[Studied], meanings: &[Vec<Vec<usize>>], effort: Effort) -> Vec<Transfer> {
        let most = if effort == Effort::Train { MOST_PHOTOS } else { usize::MAX };
        let examples = thinned(Vec::from_iter(studied.iter().zip(meanings)), most);
        let regions: Vec<Region> = examples.flat_map(|(studied, meanings)| self.regions(studied, meanings)).collect();

        let mut by_claim: BTreeMap<Claim, Vec<&Region>> = BTreeMap::new();
        for region in &regions {
            if let Some(claim) = self.claim_of(region, effort) {
                by_claim.entry(claim).or_default().push(region);
            }
        }
        if by_claim.is_empty() {
            return Vec::new();
        }
        let claims: Vec<(Claim, Vec<&Region>)> = by_claim.into_iter().collect();
        let scores = self.fit(&claims, &regions);
        let transfer = |((claim, regions), score): ((Claim, Vec<&Region>), Linear)| {
            let from = match &claim {
                Claim::Is(concepts) => self.sources(concepts, &regions),
                Claim::IsNot(concepts) => concepts.clone(),
                Claim::IsFamiliar => vec![0],
            };
            Transfer { claim, from, score }
        };
        claims.into_iter().zip(scores).map(transfer).collect()
    }

    /// The regions of one example, whose terms mean `meanings`.
    fn regions<'a>(&self, studied: &'a Studied, meanings: &'a [Vec<usize>]) -> Vec<Region<'a>> {
        let (embeddings, areas) = studied.study.embeddings();
        let shares = self.scorer.shares(&embeddings, &areas, self.concepts.len(), &|_| false);
        let hints = Hints::within(studied.example, &self.scorer.space);
        let segments = || studied.study.segments.iter().zip(&embeddings);
        let region = |(term, concepts): (usize, &'a Vec<usize>)| {
            let mut marked = Vec::new();
            let mut earlier_shares = vec![0.0; self.concepts.len()];
            for ((segment, &embedding), shares) in segments().zip(&shares) {
                let Some(&pixels) = segment.pixels.get(&term) else { continue };
                // A segment counts for less the more of it is something else.
                let weight = pixels as f32 * (pixels as f32 / segment.area as f32).powi(2);
                marked.push((embedding, weight));
                vector::add_scaled(&mut earlier_shares, weight, shares);
            }
            let total = earlier_shares.iter().sum::<f32>().max(f32::MIN_POSITIVE);
            vector::scale(&mut earlier_shares, total.recip());
            let is_more_of_it = |other: &Embedding| {
                !hints.is_outline && marked.iter().any(|(own, _)| dot(&own.unit(), &other.unit()) >= SAME)
            };
            let rest = segments().filter(|(segment, embedding)| segment.pixels.is_empty() && !is_more_of_it(embedding));
            Region {
                role: studied.example.role,
                concepts,
                rest: normalised(rest.map(|(segment, &embedding)| (embedding, (segment.area as f32).sqrt())).collect()),
                marked: normalised(marked),
                earlier_shares,
                text_weights: hints.named.clone(),
                look_alikes: hints.kin.clone(),
            }
        };
        let says_something = |region: &Region| {
            !region.concepts.is_empty() && (!region.marked.is_empty() || region.text_weights.is_some())
        };
        meanings.iter().enumerate().map(region).filter(says_something).collect()
    }

    /// The outcome that a region is an example of, if it needs one.
    fn claim_of(&self, region: &Region, effort: Effort) -> Option<Claim> {
        let is_known = region.concepts.iter().any(|&concept| self.scorer.knows(concept));
        match region.role {
            // Of a concept that only these lessons know, a rejection is just no example.
            Role::Rejected => is_known.then(|| Claim::IsNot(region.concepts.to_vec())),
            // The probe has learned a dataset's concepts. It only must not lose them to Unknown.
            _ if effort == Effort::Train && is_known => {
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

        let mut groups: Vec<(Weighted, Vec<usize>)> = Vec::new();
        for (outcome, (_, regions)) in claims.iter().enumerate() {
            groups.extend(regions.iter().map(|region| (region.marked.clone(), vec![outcome])));
        }
        for region in regions {
            let against = if region.role == Role::Rejected { &region.marked } else { &region.rest };
            groups.push((against.clone(), if_it_is_not(region.concepts)));
            let look_alikes =
                region.look_alikes.iter().map(|(embedding, weight)| (embedding, LOOK_ALIKES_WEIGHT * weight));
            groups.push((look_alikes.collect(), if_it_is_not(region.concepts)));
        }
        let weight = EXEMPLARS_WEIGHT / self.exemplars.len() as f32;
        for concept in BTreeSet::from_iter(self.exemplars.iter().map(|exemplar| exemplar.concept)) {
            let own = self.exemplars.iter().filter(|exemplar| exemplar.concept == concept);
            let embeddings = own.filter_map(|exemplar| exemplar.embedding.as_ref());
            groups.push((embeddings.map(|embedding| (embedding, weight)).collect(), if_it_is(concept)));
        }
        // What looks like nothing at all is none of them, even where there are no exemplars.
        let blank = Embedding::of(&vec![0.0; self.scorer.width]);
        groups.push((vec![(&blank, 1.0)], vec![none]));

        let mut embeddings = Vec::new();
        let mut cases = Vec::new();
        for (segments, outcomes) in &groups {
            for &(embedding, weight) in segments {
                embeddings.push(Some(embedding));
                cases.push(Case { tokens: vec![0], targets: vec![Target { concepts: outcomes, weight }] });
            }
        }
        let prior = self.prior(claims, regions);
        // Words without an example stay as they are, for nothing but the exemplars would pull at them.
        let has_example = |(_, regions): &(_, Vec<&Region>)| regions.iter().any(|region| !region.marked.is_empty());
        let is_free: Vec<bool> = claims.iter().map(has_example).chain([false]).collect();
        let freedom =
            Freedom { is_free: &is_free, embedding_penalty: PENALTY, penalties: &[BIAS_PENALTY], steps: STEPS };
        let (model, _) = prior.fit(&prior, &Design::new(&embeddings, self.scorer.width), &cases, &freedom);
        let mut scores: Vec<Linear> = (0..none).map(|outcome| model.row(outcome)).collect();
        for (outcome, (claim, _)) in claims.iter().enumerate() {
            let Claim::Is(concepts) = claim else { continue };
            if is_free[outcome] && !concepts.iter().any(|&concept| self.scorer.knows(concept)) {
                let is_rejection = |region: &&Region| region.role == Role::Rejected && region.concepts == concepts;
                scores[outcome].bias += LENIENCE / (1 + regions.iter().filter(is_rejection).count()) as f32;
            }
        }
        scores
    }

    /// The weights before any example: those of a claim's words, if it has any that fit.
    fn prior(&self, claims: &[(Claim, Vec<&Region>)], all_regions: &[Region]) -> Model {
        let outcomes = claims.len() + 1;
        let mut prior = Model {
            embedding: DMatrix::zeros(outcomes, self.scorer.width),
            facts: DMatrix::zeros(outcomes, 1),
            competes: vec![true; outcomes],
        };
        for (outcome, (_, regions)) in claims.iter().enumerate() {
            let fits = |weights: &&Vec<f32>| {
                let marked = regions.iter().flat_map(|region| &region.marked);
                let score: f32 = marked.map(|(embedding, weight)| weight * dot(&embedding.unit(), weights)).sum();
                score >= LEAST_NAME_SCORE * regions.len() as f32
            };
            let description = regions.iter().find(|region| region.role == Role::Described);
            let name = || regions.iter().filter_map(|region| region.text_weights.as_ref()).find(fits);
            if let Some(weights) = description.and_then(|region| region.text_weights.as_ref()).or_else(name) {
                let mut weights = weights.clone();
                if regions.iter().all(|region| region.marked.is_empty()) {
                    weights = without_rejected(weights, regions[0].concepts, all_regions);
                }
                prior.embedding.row_mut(outcome).copy_from_slice(&weights);
                prior.embedding.row_mut(outcome).scale_mut(TEXT_LOGITS);
                prior.facts[outcome] = -TEXT_LOGITS * TEXT_THRESHOLD;
            }
        }
        prior
    }
}
