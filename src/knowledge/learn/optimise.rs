//! Minimises smooth convex functions by L-BFGS (Nocedal, 1980), the same way on any number of threads.

use std::cell::{Ref, RefCell};

use argmin::core::{CostFunction, Error, Executor, Gradient};
use argmin::solver::linesearch::MoreThuenteLineSearch;
use argmin::solver::quasinewton::LBFGS;
use rayon::prelude::*;

use crate::vector::add_scaled;

const MEMORY: usize = 12;
/// A step that lowers the value by less than this part of its first value is the last.
const TOLERANCE: f64 = 1e-6;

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
    let start = vec![0.0; length];
    let loss = function(&start);
    let solver = LBFGS::new(MoreThuenteLineSearch::new(), MEMORY)
        .with_tolerance_cost((TOLERANCE * loss.value.abs()) as f32)
        .expect("the tolerance is not negative");
    let problem = Problem { function, latest: RefCell::new((start.clone(), loss)) };
    let run =
        Executor::new(problem, solver).configure(|state| state.param(start.clone()).max_iters(steps as u64)).run();
    run.expect("the function cannot fail").state.best_param.unwrap_or(start)
}

/// argmin asks for the value and the gradient in turn, and one pass over the cases gives both.
struct Problem<F> {
    function: F,
    latest: RefCell<(Vec<f32>, Loss)>,
}

impl<F: Fn(&[f32]) -> Loss> Problem<F> {
    fn at(&self, point: &[f32]) -> Ref<'_, Loss> {
        if self.latest.borrow().0 != point {
            self.latest.replace((point.to_vec(), (self.function)(point)));
        }
        Ref::map(self.latest.borrow(), |(_, loss)| loss)
    }
}

impl<F: Fn(&[f32]) -> Loss> CostFunction for Problem<F> {
    type Param = Vec<f32>;
    type Output = f32;

    fn cost(&self, point: &Vec<f32>) -> Result<f32, Error> {
        Ok(self.at(point).value as f32)
    }
}

impl<F: Fn(&[f32]) -> Loss> Gradient for Problem<F> {
    type Param = Vec<f32>;
    type Gradient = Vec<f32>;

    fn gradient(&self, point: &Vec<f32>) -> Result<Vec<f32>, Error> {
        Ok(self.at(point).gradient.clone())
    }
}
