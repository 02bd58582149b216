//! Tells apart taught concepts that the network sees as nearly one, such as a green canopy and an autumn one.
//!
//! The network's features of a segment also reflect the rest of its photo, so on their own they give a whole canopy
//! to one twin. The segment's colour is its own.

use serde::{Deserialize, Serialize};

use crate::vector::dot;

/// Two claims are twins from this cosine between their examples on.
const TWIN_COSINE: f32 = 0.6;
/// Added to each channel, so that the noise of a dark segment has no hue.
const DARK_LEVEL: f32 = 8.0;
/// The least standard deviation on each axis of [`chromaticity`]. A few examples show too little of the changing light.
const LEAST_DEVIATIONS: [f32; 2] = [0.012, 0.024];

/// What a claim needs to be told from its twins.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Twin {
    /// Equal for the twins of one stage.
    pub group: usize,
    /// A normal distribution of its examples' chromaticities.
    means: [f32; 2],
    variances: [f32; 2],
}

/// Red against green, and yellow against blue, whatever the brightness.
fn chromaticity(colour: [u8; 3]) -> [f32; 2] {
    let [red, green, blue] = colour.map(|channel| f32::from(channel) + DARK_LEVEL);
    let sum = red + green + blue;
    [(red - green) / sum, (red.midpoint(green) - blue) / sum]
}

impl Twin {
    /// From the colours of its examples' segments, each with a weight.
    pub fn new(group: usize, colours: &[([u8; 3], f32)]) -> Self {
        let total: f32 = colours.iter().map(|(_, weight)| weight).sum();
        let mean_of = |value: &dyn Fn([f32; 2]) -> f32| {
            colours.iter().map(|&(colour, weight)| weight * value(chromaticity(colour))).sum::<f32>() / total
        };
        let means = [0, 1].map(|axis| mean_of(&|point| point[axis]));
        let variances =
            [0, 1].map(|axis| mean_of(&|point| (point[axis] - means[axis]).powi(2)) + LEAST_DEVIATIONS[axis].powi(2));
        Self { group, means, variances }
    }

    /// Of a segment's colour, but for a constant.
    pub fn log_likelihood(&self, colour: [u8; 3]) -> f32 {
        let point = chromaticity(colour);
        let of_axis = |axis: usize| {
            -0.5 * ((point[axis] - self.means[axis]).powi(2) / self.variances[axis] + self.variances[axis].ln())
        };
        of_axis(0) + of_axis(1)
    }
}

/// The group of each claim that has a twin, given the direction of its examples. One without examples has an empty one.
pub fn groups(directions: &[Vec<f32>]) -> Vec<Option<usize>> {
    let mut sets = petgraph::unionfind::UnionFind::new(directions.len());
    let mut has_twin = vec![false; directions.len()];
    for (one, first) in directions.iter().enumerate() {
        for (other, second) in directions[..one].iter().enumerate() {
            if !first.is_empty() && !second.is_empty() && dot(first, second) >= TWIN_COSINE {
                sets.union(one, other);
                has_twin[one] = true;
                has_twin[other] = true;
            }
        }
    }
    sets.into_labeling().into_iter().zip(has_twin).map(|(group, has_twin)| has_twin.then_some(group)).collect()
}
