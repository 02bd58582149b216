//! One distance from several: the paper's equations 1 to 3.

use rayon::prelude::*;
use serde::{Deserialize, Serialize};

use super::whitening::Point;
use super::{Descriptor, Descriptors, Pair, Tree};
use crate::spread::Spread;

/// The most similar pairs that the tree learns from. There are half as many again of dissimilar ones, as in the paper.
const SIMILAR_PAIRS: usize = 4000;
/// The most pairs that a mean and a deviation are taken over.
const SPREAD_PAIRS: usize = 20_000;
/// The most photos that are left out in turn, to choose between weights and to see how near is near.
const TRIALS: usize = 500;
/// The tree's share of the weights, unless its own rank clearly better.
const TREE_SHARE: f32 = 0.3;
/// With the embedding, the least and the most that [`Metric::reach`] may be, whatever the references are like.
const LEAST_EMBEDDING_REACH: f32 = 0.55;
const MOST_EMBEDDING_REACH: f32 = 0.75;

/// How the decision tree fared.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Training {
    /// The number of similar pairs.
    pub similar: usize,
    /// The number of dissimilar pairs.
    pub dissimilar: usize,
    /// The share told rightly in stratified ten-fold cross-validation.
    pub accuracy: f32,
    /// Equation 3, in the order of [`Descriptor::ALL`].
    pub weights: Vec<f32>,
}

/// How a gallery weighs its descriptors.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Metric {
    /// Of the paper's distances between references.
    spreads: Vec<Spread>,
    /// Of their angles once whitened.
    angle_spreads: Vec<Spread>,
    /// The weights in use, in the order of [`Descriptor::ALL`]. They sum to 1.
    pub weights: Vec<f32>,
    /// `None` if there were too few pairs for a tree with any test.
    pub training: Option<Training>,
    /// The greatest [`Metric::gap`] that counts as near.
    pub(super) reach: f32,
}

impl Metric {
    /// Learns from `references`, and from `classes`, which are those and any further photos by class.
    /// `plain` are the references before whitening.
    pub(super) fn learn(references: &[&Point], plain: &[&Descriptors], classes: &[Vec<&Point>]) -> Self {
        let features = plain[0].iter().count();
        let distances =
            |pairs: Vec<[&Point; 2]>| pairs.par_iter().map(|[a, b]| a.paper.distances(&b.paper)).collect::<Vec<_>>();
        let all = sample(pairs_within(references), SPREAD_PAIRS);
        let [angle_spreads, spreads] =
            [all.par_iter().map(|[a, b]| a.white.angles(&b.white)).collect(), distances(all)].map(|all| {
                (0..features).map(|feature| Spread::of(all.iter().map(|distances| distances[feature]))).collect()
            });
        let weights = vec![1.0 / features as f32; features];
        let mut metric = Self { spreads, angle_spreads, weights, training: None, reach: f32::MAX };

        let similar = sample(classes.iter().flat_map(|class| pairs_within(class)), SIMILAR_PAIRS);
        let dissimilar = sample(pairs_across(classes), similar.len() * 3 / 2);
        let counts = (similar.len(), dissimilar.len());
        let pairs: Vec<Pair> = [(similar, true), (dissimilar, false)]
            .into_iter()
            .flat_map(|(pairs, is_similar)| distances(pairs).into_iter().map(move |distances| (distances, is_similar)))
            .map(|(distances, is_similar)| Pair { distances: metric.normalise(&distances).collect(), is_similar })
            .collect();
        if let Some(weights) = Tree::learn(&pairs).weights(features) {
            metric.weights.clone_from(&weights);
            metric.training = Some(Training {
                similar: counts.0,
                dissimilar: counts.1,
                accuracy: Tree::cross_validate(&pairs),
                weights,
            });
        }

        // Equation 3 counts tests, not what they gain: it overrates weak descriptors beside the embedding, and among
        // equals it often keeps one alone. So it is drawn towards the embedding, or without one towards equal weights.
        let prior = |at: usize| match features {
            Descriptor::CLASSIC => 1.0 / features as f32,
            _ => f32::from(at == Descriptor::Embedding as usize),
        };
        let blend = |(at, weight): (usize, &f32)| TREE_SHARE * weight + (1.0 - TREE_SHARE) * prior(at);
        let blended: Vec<f32> = metric.weights.iter().enumerate().map(blend).collect();
        if !metric.ranks_clearly_better(classes, [&metric.weights, &blended]) {
            metric.weights = blended;
        }
        metric.reach = metric.learn_reach(plain);
        metric
    }

    fn normalise(&self, distances: &[f32]) -> impl Iterator<Item = f32> {
        self.spreads.iter().zip(distances).map(|(spread, &distance)| spread.normalise(distance))
    }

    /// The distance to a reference, from that by each descriptor.
    pub(super) fn combine(&self, distances: &[f32], weights: &[f32]) -> f32 {
        weighted_sum(&self.spreads, distances, weights)
    }

    /// The distance to a class's mean, from the angle by each descriptor.
    pub(super) fn combine_angles(&self, angles: &[f32], weights: &[f32]) -> f32 {
        weighted_sum(&self.angle_spreads, angles, weights)
    }

    /// How unlike two subjects are, for telling that nothing is near. Whitening draws the very photos that it learned
    /// from together, so this takes the embedding as the network gave it.
    pub(super) fn gap(&self, a: &Descriptors, b: &Descriptors) -> f32 {
        match a.get(Descriptor::Embedding) {
            [] => self.combine(&a.distances(b), &self.weights),
            embedding => Descriptor::Embedding.distance(embedding, b.get(Descriptor::Embedding)),
        }
    }

    /// Three deviations beyond the usual gap between a reference and the nearest other one.
    fn learn_reach(&self, references: &[&Descriptors]) -> f32 {
        let nearest =
            |&a: &&Descriptors| references.iter().filter(|&&b| a != b).map(|b| self.gap(a, b)).reduce(f32::min);
        let gaps: Vec<f32> = sample(references.iter().copied(), TRIALS).par_iter().filter_map(nearest).collect();
        let Spread { mean, deviation } = Spread::of(gaps.iter().copied());
        let reach = if gaps.is_empty() { f32::MAX } else { mean + 3.0 * deviation.max(mean / 6.0) };
        if self.weights.len() > Descriptor::CLASSIC {
            reach.clamp(LEAST_EMBEDDING_REACH, MOST_EMBEDDING_REACH)
        } else {
            reach
        }
    }

    /// Whether the first weights beat the second in a sign test at 5 %, on whether a photo is nearest to the mean of the
    /// rest of its class.
    fn ranks_clearly_better(&self, classes: &[Vec<&Point>], choices: [&[f32]; 2]) -> bool {
        let means: Vec<_> =
            classes.iter().map(|class| Descriptors::mean(class.iter().map(|point| &point.white))).collect();
        let members = classes.iter().enumerate().filter(|(_, members)| members.len() > 1);
        let trials =
            sample(members.flat_map(|(class, members)| (0..members.len()).map(move |member| (class, member))), TRIALS);
        let outcomes: Vec<[bool; 2]> = (trials.into_par_iter())
            .map(|(class, member)| {
                let photo = &classes[class][member].white;
                let members = &classes[class];
                let rest = members[..member].iter().chain(&members[member + 1..]).map(|point| &point.white);
                let to_own_class = photo.angles(&Descriptors::mean(rest));
                let others: Vec<_> =
                    (0..means.len()).filter(|&other| other != class).map(|other| photo.angles(&means[other])).collect();
                choices.map(|weights| {
                    others
                        .iter()
                        .all(|other| self.combine_angles(&to_own_class, weights) < self.combine_angles(other, weights))
                })
            })
            .collect();
        let only = |choice: usize| outcomes.iter().filter(|right| right[choice] && !right[1 - choice]).count() as f32;
        only(0) - only(1) > 1.645 * (only(0) + only(1)).sqrt()
    }
}

/// Equation 1, less the constant that puts a photo at 0 from itself.
fn weighted_sum(spreads: &[Spread], distances: &[f32], weights: &[f32]) -> f32 {
    let normalised =
        spreads.iter().zip(distances).map(|(spread, &distance)| spread.normalise(distance) - spread.normalise(0.0));
    normalised.zip(weights).map(|(distance, weight)| weight * distance).sum()
}

/// At most `count` of the items, the same ones each time.
fn sample<T>(items: impl Iterator<Item = T>, count: usize) -> Vec<T> {
    fastrand::Rng::with_seed(0).choose_multiple(items, count)
}

fn pairs_within<T: Copy>(items: &[T]) -> impl Iterator<Item = [T; 2]> {
    items.iter().enumerate().flat_map(|(at, &a)| items[..at].iter().map(move |&b| [a, b]))
}

fn pairs_across<T: Copy>(classes: &[Vec<T>]) -> impl Iterator<Item = [T; 2]> {
    classes.iter().enumerate().flat_map(move |(at, class)| {
        class.iter().flat_map(move |&a| classes[..at].iter().flatten().map(move |&b| [a, b]))
    })
}
