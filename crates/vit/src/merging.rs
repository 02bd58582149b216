//! Token merging (Bolya et al., 2023). Much of a photo repeats itself, so neighbouring tokens that have become alike go
//! on as one, and the later layers spend their time where the photo has detail.

use crate::tensors::Norm;
use crate::transformer::{Step, forward};
use crate::weights::Weights;
use crate::{vector, ward};

/// After so many layers, only so many tokens go on.
#[derive(Clone, Copy, Debug)]
pub struct Merge {
    /// The layers before it.
    pub after: usize,
    /// The tokens that it leaves.
    pub tokens: usize,
}

/// Tokens that each stand for some patches of a grid. A class token comes last, and never merges.
pub struct Tokens {
    /// One after another.
    pub rows: Vec<f32>,
    /// How many patches each has.
    sizes: Vec<u32>,
    /// Each patch's token.
    pub owners: Vec<usize>,
    /// The width of the grid.
    columns: usize,
}

impl Tokens {
    /// `rows` has a token of `width` for each of the `patches`, and perhaps a class token.
    pub fn new(rows: Vec<f32>, width: usize, patches: usize, columns: usize) -> Self {
        Self { sizes: vec![1; rows.len() / width], rows, owners: (0..patches).collect(), columns }
    }

    /// Takes the tokens through `embed`, all layers and `norm`, and merges them on the way.
    pub fn transformed(mut self, weights: &Weights, embed: Step, merges: &[Merge], norm: &Norm) -> Self {
        let mut steps = vec![embed];
        let mut done = 0;
        for merge in merges {
            steps.extend([Step::Layers(&weights.layers[done..merge.after]), Step::Read(None)]);
            self.rows = forward(weights, &self.rows, &steps);
            self = self.merged(merge.tokens);
            steps = vec![Step::Weigh(self.sizes.clone())];
            done = merge.after;
        }
        steps.extend([Step::Layers(&weights.layers[done..]), Step::Read(Some(norm))]);
        self.rows = forward(weights, &self.rows, &steps);
        self
    }

    fn width(&self) -> usize {
        self.rows.len() / self.sizes.len()
    }

    /// Joins neighbours until `count` tokens are left. Each has the mean direction and the mean length of its parts.
    fn merged(self, count: usize) -> Self {
        let (width, columns, owners) = (self.width(), self.columns, &self.owners);
        let mut units = self.rows.clone();
        units.chunks_mut(width).for_each(vector::normalise);
        let neighbours = |patch: usize| {
            [patch.checked_sub(1).filter(|_| !patch.is_multiple_of(columns)), patch.checked_sub(columns)]
        };
        let pairs = (0..owners.len())
            .flat_map(|patch| neighbours(patch).into_iter().flatten().map(move |other| (owners[other], owners[patch])));
        let groups = ward::join(&units, &self.sizes, pairs, count, |size| size);
        let count = groups.iter().max().map_or(0, |last| last + 1);

        let (mut rows, mut sizes, mut lengths) = (vec![0.0; count * width], vec![0; count], vec![0.0; count]);
        for ((row, &size), &group) in self.rows.chunks(width).zip(&self.sizes).zip(&groups) {
            vector::add_scaled(&mut rows[group * width..][..width], size as f32, row);
            lengths[group] += size as f32 * vector::dot(row, row).sqrt();
            sizes[group] += size;
        }
        for ((row, length), &size) in rows.chunks_mut(width).zip(lengths).zip(&sizes) {
            vector::normalise(row);
            vector::scale(row, length / size as f32);
        }
        Self { rows, sizes, owners: owners.iter().map(|&owner| groups[owner]).collect(), columns }
    }

    /// Each patch's token, one after another.
    pub fn spread(&self) -> Vec<f32> {
        Vec::from_iter(self.owners.iter().map(|&owner| &self.rows[owner * self.width()..][..self.width()])).concat()
    }
}
