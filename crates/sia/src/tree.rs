//! A C4.5 decision tree (Quinlan, 1993) that tells similar pairs from dissimilar ones by their distances.

/// The normal deviate of the paper's pruning confidence, 0.1.
const DEVIATE: f64 = 1.281_551_6;
const CONFIDENCE: f64 = 0.1;
const LEAST_LEAF: usize = 2;
/// Pruning removes nodes long before this depth; it bounds the time that noise can take.
const DEEPEST: usize = 40;
const FOLDS: usize = 10;

/// Two photos, as their distance by each descriptor.
#[derive(Clone, Debug)]
pub struct Pair {
    /// The distances, in the same order for all pairs.
    pub distances: Vec<f32>,
    /// Whether both show the same class.
    pub is_similar: bool,
}

/// A pruned decision tree.
#[derive(Debug)]
pub enum Tree {
    /// The answer: whether a pair is similar.
    Leaf(bool),
    /// A test of one distance.
    Split {
        /// Which distance.
        feature: usize,
        /// The most that goes to the first branch.
        threshold: f32,
        /// For pairs up to the threshold, and for those above.
        branches: Box<[Tree; 2]>,
    },
}

impl Tree {
    /// Grows a tree by gain ratio, and replaces each subtree that a leaf is expected to match.
    pub fn learn<'a>(pairs: impl IntoIterator<Item = &'a Pair>) -> Self {
        grow(&mut pairs.into_iter().collect::<Vec<_>>(), 0).0
    }

    /// Whether the tree takes a pair with these distances as similar.
    pub fn is_similar(&self, distances: &[f32]) -> bool {
        match self {
            Self::Leaf(answer) => *answer,
            Self::Split { feature, threshold, branches } => {
                branches[usize::from(distances[*feature] > *threshold)].is_similar(distances)
            }
        }
    }

    /// The paper's equation 3: each test counts `maxdepth + 1 - depth` for its feature. `None` if there is no test.
    pub fn weights(&self, features: usize) -> Option<Vec<f32>> {
        let mut tests = Vec::new();
        let mut open = vec![(self, 0)];
        while let Some((tree, depth)) = open.pop() {
            if let Self::Split { feature, branches, .. } = tree {
                tests.push((*feature, depth));
                open.extend(branches.iter().map(|branch| (branch, depth + 1)));
            }
        }
        let deepest: u32 = tests.iter().map(|&(_, depth)| depth).max()?;
        let mut weights = vec![0.0; features];
        for &(feature, depth) in &tests {
            weights[feature] += (deepest + 1 - depth) as f32;
        }
        let total: f32 = weights.iter().sum();
        Some(weights.iter().map(|weight| weight / total).collect())
    }

    /// The share of pairs told rightly in stratified ten-fold cross-validation.
    pub fn cross_validate(pairs: &[Pair]) -> f32 {
        use rayon::prelude::*;
        let mut dealt: Vec<_> = pairs.iter().collect();
        fastrand::Rng::with_seed(0).shuffle(&mut dealt);
        dealt.sort_by_key(|pair| pair.is_similar);
        let right = |fold: usize| {
            let tree =
                Self::learn(dealt.iter().enumerate().filter(|(at, _)| at % FOLDS != fold).map(|(_, &pair)| pair));
            dealt
                .iter()
                .skip(fold)
                .step_by(FOLDS)
                .filter(|pair| tree.is_similar(&pair.distances) == pair.is_similar)
                .count()
        };
        (0..FOLDS).into_par_iter().map(right).sum::<usize>() as f32 / pairs.len().max(1) as f32
    }
}

/// The pruned tree, and the errors expected of it.
fn grow(pairs: &mut [&Pair], depth: usize) -> (Tree, f64) {
    let similar = pairs.iter().filter(|pair| pair.is_similar).count();
    let wrong = similar.min(pairs.len() - similar);
    let leaf = (Tree::Leaf(2 * similar > pairs.len()), expected_errors(wrong as f64, pairs.len() as f64));
    if wrong == 0 || depth == DEEPEST {
        return leaf;
    }
    let candidates: Vec<_> =
        (0..pairs[0].distances.len()).filter_map(|feature| best_test(pairs, feature, similar)).collect();
    // The ratio alone favours lopsided tests, so only those of at least average gain compete.
    let average = candidates.iter().map(|test| test.gain).sum::<f32>() / candidates.len() as f32;
    let best = candidates.iter().filter(|test| test.gain >= average - 1e-3).max_by(|a, b| a.ratio.total_cmp(&b.ratio));
    let Some(&Test { feature, threshold, .. }) = best else { return leaf };

    pairs.sort_by_key(|pair| pair.distances[feature] > threshold);
    let (low, high) = pairs.split_at_mut(pairs.partition_point(|pair| pair.distances[feature] <= threshold));
    let (low, high) = (grow(low, depth + 1), grow(high, depth + 1));
    match low.1 + high.1 {
        errors if leaf.1 <= errors + 0.1 => leaf,
        errors => (Tree::Split { feature, threshold, branches: Box::new([low.0, high.0]) }, errors),
    }
}

struct Test {
    feature: usize,
    threshold: f32,
    gain: f32,
    ratio: f32,
}

fn best_test(pairs: &[&Pair], feature: usize, similar: usize) -> Option<Test> {
    let mut values: Vec<_> = pairs.iter().map(|pair| (pair.distances[feature], pair.is_similar)).collect();
    values.sort_unstable_by(|a, b| a.0.total_cmp(&b.0));
    let total = values.len();
    let least = (total / 20).clamp(LEAST_LEAF, 25);
    let mut similar_below = 0;
    let mut choices = 0.0_f32;
    let mut best = (f32::INFINITY, 0);
    for below in 1..total {
        similar_below += usize::from(values[below - 1].1);
        if below >= least && total - below >= least && values[below - 1].0 < values[below].0 {
            choices += 1.0;
            let left = bits(similar_below, below) + bits(similar - similar_below, total - below);
            best = if left < best.0 { (left, below) } else { best };
        }
    }
    // Choosing one threshold of many is paid for in bits (Quinlan, 1996).
    let gain = bits(similar, total) - best.0 - choices.max(1.0).log2();
    (gain > 0.0).then(|| Test { feature, threshold: values[best.1 - 1].0, gain, ratio: gain / bits(best.1, total) })
}

/// The information in `total` answers of which `part` are alike.
fn bits(part: usize, total: usize) -> f32 {
    let term = |count: usize| count as f32 * (count.max(1) as f32).log2();
    term(total) - term(part) - term(total - part)
}

/// The upper confidence limit of the errors at a leaf that gets `wrong` of `total` wrong.
fn expected_errors(wrong: f64, total: f64) -> f64 {
    if wrong == 0.0 {
        return total * (1.0 - CONFIDENCE.powf(1.0 / total));
    }
    let rate = (wrong + 0.5) / total;
    let square = DEVIATE * DEVIATE;
    let margin = DEVIATE * (rate * (1.0 - rate) / total + square / (4.0 * total * total)).sqrt();
    total * (rate + square / (2.0 * total) + margin) / (1.0 + square / total)
}
