//! Plays down the directions in which embeddings vary within a class, such as pose and background.

use super::descriptors::{dot, unit};
use super::{Descriptor, Descriptors};
use crate::appearance::WIDTH;

/// The covariance is shrunk towards a round one as if that had been seen in so many photos, so a few change little.
const PRIOR_PHOTOS: f32 = 900.0;

/// The Cholesky factor of the within-class covariance, as a square of rows.
#[derive(Clone, Debug)]
pub struct Whitening(Vec<f32>);

impl Whitening {
    /// Learns from the photos of each class.
    pub fn learn(classes: &[Vec<&Descriptors>]) -> Self {
        let mut matrix = vec![0.0; WIDTH * WIDTH];
        let mut freedom = 0;
        for class in classes.iter().filter(|class| class.len() > 1) {
            let mean = Descriptors::mean(class.iter().copied());
            freedom += class.len() - 1;
            for member in class {
                let embeddings = member.get(Descriptor::Embedding).iter().zip(mean.get(Descriptor::Embedding));
                let offset: Vec<f32> = embeddings.map(|(value, mean)| value - mean).collect();
                for (row, scale) in matrix.chunks_mut(WIDTH).zip(&offset) {
                    row.iter_mut().zip(&offset).for_each(|(sum, value)| *sum += scale * value);
                }
            }
        }
        let variance = matrix.iter().step_by(WIDTH + 1).sum::<f32>() / (WIDTH * freedom.max(1)) as f32;
        matrix.iter_mut().step_by(WIDTH + 1).for_each(|diagonal| *diagonal += PRIOR_PHOTOS * variance.max(1e-6));

        for (row, column) in (0..WIDTH).flat_map(|row| (0..=row).map(move |column| (row, column))) {
            let rest = matrix[row * WIDTH + column]
                - dot(&matrix[row * WIDTH..][..column], &matrix[column * WIDTH..][..column]);
            matrix[row * WIDTH + column] =
                if row == column { rest.sqrt() } else { rest / matrix[column * (WIDTH + 1)] };
        }
        Self(matrix)
    }

    /// The same descriptors with the embedding whitened.
    pub fn apply(&self, descriptors: &Descriptors) -> Descriptors {
        let mut solved = Vec::with_capacity(WIDTH);
        for (row, value) in self.0.chunks(WIDTH).zip(descriptors.get(Descriptor::Embedding)) {
            solved.push((value - dot(&row[..solved.len()], &solved)) / row[solved.len()]);
        }
        descriptors.with_embedding(&unit(solved))
    }

    pub fn values(&self) -> &[f32] {
        &self.0
    }

    pub fn from_values(values: Vec<f32>) -> Option<Self> {
        (values.len() == WIDTH * WIDTH).then_some(Self(values))
    }
}
