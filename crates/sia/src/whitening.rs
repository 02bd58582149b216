//! Plays down the directions in which a descriptor varies within a class, such as those of pose and background.

use super::descriptors::unit;
use super::{Descriptor, Descriptors};
use crate::vit::vector::dot;

/// A covariance is shrunk towards a round one as if that had been seen in so many photos, so a few change little.
const PRIOR_PHOTOS: f32 = 300.0;
const EMBEDDING_PRIOR_PHOTOS: f32 = 900.0;

/// A subject, as a gallery compares it.
#[derive(Clone, Debug)]
pub struct Point {
    /// For the distance to a reference: the paper's descriptors as they are, and the embedding whitened.
    pub paper: Descriptors,
    /// For the cosine to a class's mean: each descriptor whitened, and of unit length.
    pub white: Descriptors,
}

/// For each descriptor, its centre and then the rows of the Cholesky factor of its within-class covariance.
#[derive(Clone, Debug)]
pub struct Whitening(Vec<f32>);

/// The values that one descriptor has in a [`Whitening`].
fn size(descriptor: Descriptor) -> usize {
    descriptor.length() * (descriptor.length() + 1)
}

impl Whitening {
    /// Learns from the photos of each class.
    pub fn learn(classes: &[Vec<&Descriptors>]) -> Self {
        let centre = Descriptors::mean(classes.iter().flatten().copied());
        let means: Vec<_> = classes.iter().map(|class| Descriptors::mean(class.iter().copied())).collect();
        let freedom = classes.iter().map(|class| class.len() - 1).sum::<usize>().max(1);
        let mut values = Vec::new();
        for (descriptor, centre) in centre.iter() {
            let width = descriptor.length();
            let mut scatter = vec![0.0; width * width];
            for (member, mean) in
                classes.iter().zip(&means).flat_map(|(class, mean)| class.iter().map(move |member| (member, mean)))
            {
                let offset = difference(member.get(descriptor), mean.get(descriptor));
                for (row, scale) in scatter.chunks_mut(width).zip(&offset) {
                    for (sum, value) in row.iter_mut().zip(&offset) {
                        *sum += scale * value;
                    }
                }
            }
            // Embeddings are compared by their angle as it is, which also means something in a gallery of one class.
            let is_embedding = descriptor == Descriptor::Embedding;
            let prior = if is_embedding { EMBEDDING_PRIOR_PHOTOS } else { PRIOR_PHOTOS };
            let variance = scatter.iter().step_by(width + 1).sum::<f32>() / (width * freedom) as f32;
            for diagonal in scatter.iter_mut().step_by(width + 1) {
                *diagonal += prior * variance.max(1e-6);
            }
            values.extend(centre.iter().map(|&value| if is_embedding { 0.0 } else { value }));
            values.extend(cholesky(scatter, width));
        }
        Self(values)
    }

    pub fn point(&self, descriptors: &Descriptors) -> Point {
        let mut start = 0;
        let white = descriptors.map(|descriptor, values| {
            let (centre, factor) = self.0[start..][..size(descriptor)].split_at(values.len());
            start += size(descriptor);
            let mut solved = Vec::with_capacity(values.len());
            for (row, value) in factor.chunks(values.len()).zip(difference(values, centre)) {
                solved.push((value - dot(&row[..solved.len()], &solved)) / row[solved.len()]);
            }
            unit(solved)
        });
        let paper = descriptors.map(|descriptor, values| match descriptor {
            Descriptor::Embedding => white.get(descriptor).to_vec(),
            _ => values.to_vec(),
        });
        Point { paper, white }
    }

    pub fn values(&self) -> &[f32] {
        &self.0
    }

    /// `None` unless there are the values of exactly `count` descriptors.
    pub fn from_values(values: Vec<f32>, count: usize) -> Option<Self> {
        (values.len() == Descriptor::ALL.into_iter().take(count).map(size).sum::<usize>()).then_some(Self(values))
    }
}

fn difference(a: &[f32], b: &[f32]) -> Vec<f32> {
    a.iter().zip(b).map(|(a, b)| a - b).collect()
}

/// Overwrites the lower triangle with the factor.
fn cholesky(mut matrix: Vec<f32>, width: usize) -> Vec<f32> {
    for (row, column) in (0..width).flat_map(|row| (0..=row).map(move |column| (row, column))) {
        let rest =
            matrix[row * width + column] - dot(&matrix[row * width..][..column], &matrix[column * width..][..column]);
        matrix[row * width + column] = if row == column { rest.sqrt() } else { rest / matrix[column * (width + 1)] };
    }
    matrix
}
