//! Fits detectors: where a few examples say that the probe, or Unknown, is wrong.
//!
//! Each is fitted against all else that is known. The constants were chosen on training photos of SIFT Flow, and on
//! dogs that are not among the queries.

use std::collections::{BTreeMap, BTreeSet};

use rayon::prelude::*;

use super::cluster::{self, Point};
use super::hints::Hints;
use super::layer::Exemplar;
use super::samples::Samples;
use super::scorer::{Detector, Effect, Linear, Round, Scorer};
use super::study::{Effort, POINTS, Segment, Studied};
use super::svm::{self, Case};
use crate::knowledge::example::Role;
use crate::vector::{self, dot};

/// What it costs to get one example wrong, and one point that merely has another label or none.
const EXAMPLE_COST: f32 = 3.0;
const BYSTANDER_COST: f32 = 0.1;
/// How firmly the examples hold on while counter-examples push.
const HOLDING_COST: f32 = 10.0;
/// A new concept's threshold with two examples and with many. The examples themselves score 1 on average, and new
/// photos come nearer to that the more there are.
const THRESHOLDS: (f32, f32) = (0.45, 0.55);
/// The threshold of a description alone.
const DESCRIBED: f32 = 0.5;
/// That for a concept that is known already, so that a correction moves only what is clearly like it.
const CORRECTING: f32 = 0.6;
/// That at which something is no longer unknown.
const RECOGNISING: f32 = 0.3;
/// With no probe, Unknown is all that this many detectors or more have to beat, and their thresholds fall.
const FEW_DETECTORS: f32 = 2.0;
/// A dataset's photos teach the probe too. It needs no help once there are about half this many.
const PROBE_PHOTOS: f32 = 300.0;
/// Where all is unknown, no exemplar bounds a detector, and a counter-example stands for many unseen kinds. So there
/// the threshold rises by the first with counter-examples, and by the second with a name, which knows those kinds.
const WARINESS: (f32, f32) = (0.25, 0.17);
/// The name's part in a detector of two examples, among familiar things and among strange ones.
const NAME_SHARES: (f32, f32) = (0.5, 0.9);
/// An unmarked part of a photo with this cosine to the marked part may be more of the same.
const SAME: f32 = 0.7;
/// The most examples of one label that a dataset gives its detectors.
const MOST_MARKS: usize = 100;

/// What one example says with one label.
struct Mark<'a> {
    role: Role,
    concepts: &'a [usize],
    /// Their weights sum to 1. A description has none.
    points: Vec<Point>,
    mean: Vec<f32>,
    /// The unlabelled parts of its photo that are unlike it.
    rest: Vec<Point>,
    /// Unknown's share of it, before this round of learning.
    strangeness: f32,
    named: Option<Vec<f32>>,
    kin: Vec<Point>,
}

impl Mark<'_> {
    fn cases(&self, cost: f32) -> impl Iterator<Item = Case<'_>> {
        svm::cases(&self.points, cost)
    }
}

/// The marks of one example, whose terms mean `meanings`.
fn marks<'a>(scorer: &Scorer, studied: &Studied, meanings: &'a [Vec<usize>], count: usize) -> Vec<Mark<'a>> {
    let (Studied { example, study }, (embeddings, areas)) = (studied, studied.study.embeddings());
    let (shares, hints) = (scorer.shares(&embeddings, &areas, count, &[]), Hints::within(example, &scorer.space));
    let unlabelled = study.segments.iter().filter(|segment| segment.pixels.is_empty());
    let rest = cluster::summary(&unlabelled.map(Segment::point).collect::<Vec<_>>(), POINTS);
    let mark = |(term, concepts): (usize, &'a Vec<usize>)| {
        let (mut parts, mut unknown) = (Vec::new(), 0.0);
        for (segment, shares) in study.segments.iter().zip(&shares) {
            let Some(&pixels) = segment.pixels.get(&term) else { continue };
            // A segment counts for less the more of it is something else.
            let weight = (pixels as f32).sqrt() * (pixels as f32 / segment.area as f32).powi(2);
            parts.push(Point { weight, ..segment.point() });
            unknown += weight * shares[0];
        }
        let (points, mean) = (cluster::summary(&parts, POINTS), cluster::mean(&parts));
        let is_unlike = |other: &&Point| points.iter().all(|point| dot(&point.unit, &other.unit) < SAME);
        Mark {
            role: example.role,
            concepts,
            rest: rest.iter().filter(is_unlike).cloned().collect(),
            points,
            strangeness: unknown / mean.weight.max(1e-9),
            mean: mean.unit,
            named: hints.named.clone(),
            kin: hints
                .kin
                .iter()
                .map(|(embedding, weight)| Point { unit: embedding.unit(), weight: *weight })
                .collect(),
        }
    };
    let says_something =
        |mark: &Mark| !mark.concepts.is_empty() && (!mark.points.is_empty() || mark.role == Role::Described);
    meanings.iter().enumerate().map(mark).filter(says_something).collect()
}

fn bound(weights: Vec<f32>, threshold: f32) -> Linear {
    Linear { weights, bias: -threshold }
}

/// 0 up to `from`, and 1 from `to` on.
fn ramp(value: f32, from: f32, to: f32) -> f32 {
    ((value - from) / (to - from)).clamp(0.0, 1.0)
}

fn mean_of(values: impl Iterator<Item = f32>) -> f32 {
    let (sum, count) = values.fold((0.0, 0.0f32), |(sum, count), value| (sum + value, count + 1.0));
    sum / count.max(1.0)
}

/// All that one round of learning knows.
struct Knowns<'a> {
    /// Oldest first.
    marks: Vec<Mark<'a>>,
    /// The earlier layers' exemplars.
    exemplars: Vec<(usize, Vec<f32>)>,
    lineages: &'a [Vec<usize>],
    effort: Effort,
}

impl<'a> Knowns<'a> {
    fn is_within(&self, concept: usize, concepts: &[usize]) -> bool {
        self.lineages[concept].iter().any(|above| concepts.contains(above))
    }

    /// The marks that show, or describe, some of these concepts or their subclasses.
    fn showing(&self, concepts: &[usize]) -> impl Iterator<Item = &Mark<'a>> {
        let shows = move |mark: &&Mark| mark.concepts.iter().all(|&own| self.is_within(own, concepts));
        self.marks.iter().filter(|mark| mark.role != Role::Rejected).filter(shows)
    }

    fn shows_another(&self, mark: &Mark, concepts: &[usize]) -> bool {
        mark.role != Role::Rejected && !mark.concepts.iter().any(|&own| self.is_within(own, concepts))
    }

    /// Weights that tell `own` from what has another label. A superclass is another label: a subclass divides it.
    fn separate<'s>(&'s self, own: &[&'s Mark], concepts: &[usize]) -> (Vec<f32>, Vec<Case<'s>>) {
        let positives: Vec<Case> = own.iter().flat_map(|mark| mark.cases(EXAMPLE_COST)).collect();
        let others = self.marks.iter().filter(|mark| self.shows_another(mark, concepts)).flat_map(|mark| &mark.points);
        let points = others.chain(own.iter().flat_map(|mark| &mark.rest)).map(|point| &point.unit);
        let exemplars = self.exemplars.iter().filter(|(concept, _)| !self.is_within(*concept, concepts));
        let negatives = points.chain(exemplars.map(|(_, unit)| unit)).map(|unit| Case { unit, cost: BYSTANDER_COST });
        svm::separate(&positives, negatives, (150 + 20 * own.len()).min(500))
    }

    /// What the user said is not these concepts: by rejecting them, or by teaching another. A superclass counts only
    /// once they have an example, for until then it was the best name there was.
    fn counter_examples(&self, concepts: &[usize]) -> impl Iterator<Item = &Mark<'a>> {
        let first = self.marks.iter().position(|mark| mark.concepts == concepts).unwrap_or(0);
        let counts = move |(index, mark): &(usize, &Mark)| {
            let is_above = concepts.iter().all(|&concept| self.is_within(concept, mark.concepts));
            match mark.role {
                Role::Rejected => is_above,
                Role::Taught => self.shows_another(mark, concepts) && (*index > first || !is_above),
                Role::Trained | Role::Described => false,
            }
        };
        self.marks.iter().enumerate().filter(counts).map(|(_, mark)| mark)
    }

    /// The detector that claims what `marks` show. `threshold` gives its threshold from that of a new concept.
    fn claim(&self, concepts: &[usize], marks: &[&Mark], threshold: impl Fn(f32) -> f32) -> Option<Detector> {
        let own: Vec<&Mark> = marks.iter().copied().filter(|mark| !mark.points.is_empty()).collect();
        let holding: Vec<Case> = own.iter().flat_map(|mark| mark.cases(HOLDING_COST)).collect();
        let naming = marks.iter().filter(|mark| mark.concepts == concepts && mark.named.is_some());
        let naming = naming.max_by_key(|mark| mark.role == Role::Described);
        let (named, examples) = (naming.and_then(|mark| mark.named.as_ref()), own.len() as f32);
        let mut share = 0.0;
        let (weights, mut negatives, least) = if own.is_empty() {
            (named?.clone(), Vec::new(), DESCRIBED)
        } else {
            let (mut weights, mut negatives) = self.separate(&own, concepts);
            let mut least = THRESHOLDS.1 - (THRESHOLDS.1 - THRESHOLDS.0) * (2.0 / examples).min(1.0);
            if let Some(named) = named {
                // A name counts as far as it fits the examples, for it may be anything. A description is meant.
                let is_meant = naming.is_some_and(|mark| mark.role == Role::Described);
                let fit = ramp(svm::level(holding.iter().copied(), named), 0.05, 0.3).max(f32::from(is_meant));
                let strangeness = mean_of(own.iter().map(|mark| mark.strangeness));
                share = NAME_SHARES.0 + (NAME_SHARES.1 - NAME_SHARES.0) * strangeness;
                share *= fit * (8.0 / (6.0 + examples)).min(1.0);
                vector::scale(&mut weights, 1.0 - share);
                vector::add_scaled(&mut weights, share, named);
                least += WARINESS.1 * share * strangeness;
                // Where the name overrules a bystander, a counter-example must not bring that back.
                negatives.retain(|case| share == 0.0 || dot(case.unit, &weights) < least / 2.0);
            }
            (weights, negatives, least)
        };
        let least = threshold(least);

        // Counter-examples get a bound of their own, so that they can only take away.
        let nearness = |mark: &Mark| ramp(svm::level(mark.cases(1.0), &weights), 0.1, 0.45);
        // Another concept's lesson is a correction only where this detector would all but claim it.
        let matters = |mark: &&Mark| nearness(mark) > if mark.role == Role::Rejected { 0.0 } else { 0.75 };
        let against: Vec<&Mark> = self.counter_examples(concepts).filter(matters).collect();
        let mut bounds = Vec::new();
        if !against.is_empty() {
            for mark in &against {
                let is_nearer = |kin: &Case| own.iter().all(|own| dot(kin.unit, &own.mean) < dot(kin.unit, &mark.mean));
                negatives.extend(mark.cases(EXAMPLE_COST));
                // The name has told the library's look-alikes apart already.
                negatives.extend(
                    svm::cases(&mark.kin, EXAMPLE_COST.powi(2) * (1.0 - share))
                        .filter(|_| !own.is_empty())
                        .filter(is_nearer),
                );
            }
            let unseen = mean_of(against.iter().map(|mark| mark.strangeness * nearness(mark)));
            let wariness = WARINESS.0 * (1.0 - share) * unseen * (2.0 / against.len() as f32).sqrt().min(1.0);
            bounds.push(bound(svm::adjusted(weights.clone(), &holding, &negatives), least + wariness));
        }
        bounds.push(bound(weights, least));
        let is_below = |other: &usize| !concepts.contains(other) && self.is_within(*other, concepts);
        Some(Detector {
            concepts: concepts.to_vec(),
            bounds,
            below: (0..self.lineages.len()).filter(is_below).collect(),
        })
    }

    /// The detector that takes what is like the strange examples of these concepts away from Unknown.
    fn recogniser(&self, concepts: &[usize]) -> Option<Detector> {
        let strange: Vec<&Mark> = self.showing(concepts).filter(|mark| mark.strangeness > 0.2).collect();
        let strange: Vec<&Mark> = cluster::thinned(strange, MOST_MARKS).collect();
        let (weights, _) = (!strange.is_empty()).then(|| self.separate(&strange, concepts))?;
        let threshold = if self.effort == Effort::Train { RECOGNISING } else { THRESHOLDS.0 };
        Some(Detector { concepts: concepts.to_vec(), bounds: vec![bound(weights, threshold)], below: Vec::new() })
    }

    /// The detector that takes known concepts away from what is like their rejections, and unlike their examples.
    fn veto(&self, concepts: &[usize], rejections: &[&Mark]) -> Detector {
        let positives: Vec<Case> = rejections.iter().flat_map(|mark| mark.cases(EXAMPLE_COST)).collect();
        let exemplars = self.exemplars.iter().filter(|(concept, _)| self.is_within(*concept, concepts));
        let exemplars = exemplars.map(|(_, unit)| Case { unit, cost: BYSTANDER_COST });
        let negatives = self.showing(concepts).flat_map(|mark| mark.cases(EXAMPLE_COST)).chain(exemplars);
        let (weights, _) = svm::separate(&positives, negatives, 300);
        Detector { concepts: concepts.to_vec(), bounds: vec![bound(weights, CORRECTING)], below: Vec::new() }
    }
}

/// The rounds that the examples add to `scorer`, which was `earlier` before its probe saw them. `meanings` are as for
/// [`Samples::new`].
pub fn fit(
    scorer: &Scorer,
    earlier: &Scorer,
    samples: &Samples,
    meanings: &[Vec<Vec<usize>>],
    exemplars: &[Exemplar],
    effort: Effort,
) -> Vec<Round> {
    let (lineages, photos) = (samples.lineages, samples.studied.len() as f32);
    let examples = samples.studied.par_iter().zip(meanings);
    let knowns = Knowns {
        marks: examples.flat_map_iter(|(studied, meanings)| marks(scorer, studied, meanings, lineages.len())).collect(),
        exemplars: exemplars.iter().filter_map(|own| Some((own.concept, own.embedding.as_ref()?.unit()))).collect(),
        lineages,
        effort,
    };
    let is_known = |concepts: &[usize]| concepts.iter().any(|&concept| earlier.knows(concept));
    let (mut shown, mut rejected) = (BTreeMap::<_, Vec<&Mark>>::new(), BTreeMap::<_, Vec<&Mark>>::new());
    for mark in &knowns.marks {
        (if mark.role == Role::Rejected { &mut rejected } else { &mut shown })
            .entry(mark.concepts)
            .or_default()
            .push(mark);
    }

    // A dataset's concepts are the probe's to tell apart. A lesson also shows what its superclass looks like.
    let recognised: BTreeSet<Vec<usize>> = match effort {
        Effort::Train => [Vec::from_iter(shown.keys().copied().flatten().copied().collect::<BTreeSet<_>>())].into(),
        Effort::Teach => (shown.keys().flat_map(|concepts| &lineages[concepts[0]][1..]))
            .filter(|&&above| earlier.knows(above))
            .map(|&above| vec![above])
            .collect(),
    };
    let crowding = if scorer.probe.is_empty() { (FEW_DETECTORS / shown.len() as f32).min(1.0) } else { 1.0 };
    let claim = |(&concepts, marks): (&&[usize], &Vec<&Mark>)| match (effort, is_known(concepts)) {
        (Effort::Teach, true) => knowns.claim(concepts, marks, |least| least.max(CORRECTING)),
        (Effort::Teach, false) => {
            knowns.claim(concepts, &Vec::from_iter(knowns.showing(concepts)), |least| least * crowding)
        }
        (Effort::Train, false) if concepts.len() == 1 && photos < PROBE_PHOTOS / 2.0 => {
            knowns.claim(concepts, marks, |least| least + photos / PROBE_PHOTOS)
        }
        (Effort::Train, _) => None,
    };
    let round = |effect, detectors| Round { effect, detectors };
    let mut rounds = vec![
        round(Effect::Recognise, recognised.par_iter().filter_map(|concepts| knowns.recogniser(concepts)).collect()),
        round(Effect::Claim, shown.par_iter().filter_map(claim).collect()),
    ];
    let vetoed = rejected.iter().filter(|(concepts, _)| is_known(concepts));
    rounds.extend(vetoed.map(|(concepts, marks)| round(Effect::Veto, vec![knowns.veto(concepts, marks)])));
    rounds.retain(|round| !round.detectors.is_empty());
    rounds
}
