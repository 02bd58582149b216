//! Minimises smooth convex functions by L-BFGS (Nocedal, 1980), the same way on any number of threads.

use std::collections::VecDeque;

use rayon::prelude::*;

use crate::vector::{add_scaled, dot, scale};

const MEMORY: usize = 12;
/// A step that lowers the value by less than this part of it is the last.
const TOLERANCE: f64 = 5e-6;

/// A function's value and gradient at one point.
pub struct Loss {
    pub value: f64,
    pub gradient: Vec<f32>,
}

/// Adds up the losses of `items`' chunks. They are fixed and added in order, so rounding never depends on threads.
pub fn sum_over<T: Sync>(items: &[T], length: usize, loss: impl Fn(usize, &[T]) -> Loss + Sync) -> Loss {
    let chunk = items.len().div_ceil(32).max(512);
    let parts: Vec<Loss> =
        items.par_chunks(chunk).enumerate().map(|(index, items)| loss(index * chunk, items)).collect();
    let mut sum = Loss { value: 0.0, gradient: vec![0.0; length] };
    for part in parts {
        sum.value += part.value;
        add_scaled(&mut sum.gradient, 1.0, &part.gradient);
    }
    sum
}

/// Descends from zero for at most `steps` steps. The function should be scaled so that its curvature is near 1.
pub fn minimise(length: usize, steps: usize, function: impl Fn(&[f32]) -> Loss) -> Vec<f32> {
    let mut point = vec![0.0; length];
    let mut loss = function(&point);
    let mut history: VecDeque<(Vec<f32>, Vec<f32>)> = VecDeque::new();

    for _ in 0..steps {
        let direction = descent(&loss.gradient, &history);
        let promised = f64::from(dot(&direction, &loss.gradient));
        let attempt = |halvings: i32| {
            let (mut next, size) = (point.clone(), 0.5f32.powi(halvings));
            add_scaled(&mut next, size, &direction);
            let there = function(&next);
            (there.value < loss.value + 1e-4 * f64::from(size) * promised).then_some((next, there))
        };
        let Some((next, there)) = (0..12).find_map(attempt) else { break };
        let difference = |new: &[f32], old: &[f32]| new.iter().zip(old).map(|(new, old)| new - old).collect::<Vec<_>>();
        let (moved, turned) = (difference(&next, &point), difference(&there.gradient, &loss.gradient));
        if dot(&moved, &turned) > 1e-12 {
            history.truncate(MEMORY - 1);
            history.push_front((moved, turned));
        }
        let settled = loss.value - there.value < TOLERANCE * there.value.abs();
        (point, loss) = (next, there);
        if settled {
            break;
        }
    }

    point
}

/// The two-loop recursion, with the newest step first in `history`.
fn descent(gradient: &[f32], history: &VecDeque<(Vec<f32>, Vec<f32>)>) -> Vec<f32> {
    let mut direction = gradient.to_vec();
    let mut factors = Vec::new();
    for (moved, turned) in history {
        let factor = dot(moved, &direction) / dot(moved, turned);
        add_scaled(&mut direction, -factor, turned);
        factors.push(factor);
    }
    if let Some((moved, turned)) = history.front() {
        scale(&mut direction, dot(moved, turned) / dot(turned, turned));
    }
    for ((moved, turned), factor) in history.iter().zip(factors).rev() {
        let correction = dot(turned, &direction) / dot(moved, turned);
        add_scaled(&mut direction, factor - correction, moved);
    }
    scale(&mut direction, -1.0);
    direction
}
