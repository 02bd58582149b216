//! A linear support vector machine with a squared hinge and no bias, by dual coordinate descent (Hsieh et al., 2008).
//!
//! Without a bias, what is unlike every example scores about 0. So a threshold above 0 marks out a cap of the sphere,
//! and not half of it.

use crate::vector::{self, dot};

const MOST_PASSES: usize = 25;
const TOLERANCE: f32 = 4e-3;

/// A unit vector, and what it costs to score it on the wrong side of its target.
#[derive(Clone, Copy)]
pub struct Case<'a> {
    pub unit: &'a [f32],
    pub cost: f32,
}

/// The cases that score highest. As negatives, the others would hardly matter.
fn nearest<'a>(cases: impl Iterator<Item = Case<'a>>, weights: &[f32], count: usize) -> Vec<Case<'a>> {
    let mut scored: Vec<(f32, Case)> = cases.map(|case| (dot(case.unit, weights), case)).collect();
    scored.sort_by(|a, b| b.0.total_cmp(&a.0));
    scored.into_iter().take(count).map(|(_, case)| case).collect()
}

/// The mean score of some cases, by their costs.
fn level<'a>(cases: impl IntoIterator<Item = Case<'a>>, weights: &[f32]) -> f32 {
    let add = |(sum, total), case: Case| (sum + case.cost * dot(case.unit, weights), total + case.cost);
    let (sum, total) = cases.into_iter().fold((0.0, 1e-9), add);
    sum / total
}

/// The least change to `weights` that takes the positives towards 1 or more, and the negatives towards 0 or less.
pub fn adjusted(mut weights: Vec<f32>, positives: &[Case], negatives: &[Case]) -> Vec<f32> {
    let sides = positives.iter().map(|case| (case, 1.0f32)).chain(negatives.iter().map(|case| (case, -1.0)));
    let mut duals: Vec<(&Case, f32, f32)> = sides.map(|(case, sign)| (case, sign, 0.0)).collect();
    for _ in 0..MOST_PASSES {
        let mut greatest = 0.0f32;
        for (case, sign, dual) in &mut duals {
            let shortfall = *sign * (sign.max(0.0) - dot(&weights, case.unit));
            let step = ((case.cost * shortfall - *dual) / (case.cost + 1.0)).max(-*dual);
            if step != 0.0 {
                vector::add_scaled(&mut weights, *sign * step, case.unit);
                (*dual, greatest) = (*dual + step, greatest.max(step.abs()));
            }
        }
        if greatest < TOLERANCE {
            break;
        }
    }
    weights
}

/// Weights by which the positives score 1 on average, fitted against the `count` nearest negatives. There must be a
/// positive.
pub fn separate<'a>(positives: &[Case], negatives: impl Iterator<Item = Case<'a>>, count: usize) -> Vec<f32> {
    let mut sum = vec![0.0; positives[0].unit.len()];
    for case in positives {
        vector::add_scaled(&mut sum, case.cost, case.unit);
    }
    let negatives = nearest(negatives, &sum, count);
    let mut weights = adjusted(vec![0.0; sum.len()], positives, &negatives);
    // Where negatives lie on the positives, little is left, and that must not be blown up.
    let level = level(positives.iter().copied(), &weights).max(0.2);
    vector::scale(&mut weights, level.recip());
    weights
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn it_finds_the_optimum_of_a_case_that_can_be_solved_by_hand() {
        // Only the positive is short of its target, so w = (a, 0) minimises a^2 / 2 + 3 (1 - a)^2 / 2.
        let case = |unit| Case { unit, cost: 3.0 };
        let weights = adjusted(vec![0.0; 2], &[case(&[1.0, 0.0])], &[case(&[-0.6, 0.8])]);
        assert!((weights[0] - 0.75).abs() < 1e-3 && weights[1] == 0.0, "{weights:?}");
        // Here both are, and the duals solve 4a - 1.8b = 3 and 4b - 1.8a = 0.
        let weights = adjusted(vec![0.0; 2], &[case(&[1.0, 0.0])], &[case(&[0.6, 0.8])]);
        assert!((weights[0] - 0.686).abs() < 5e-3 && (weights[1] + 0.339).abs() < 5e-3, "{weights:?}");
    }
}
