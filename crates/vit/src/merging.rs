//! Token merging (Bolya et al., 2023). Much of a photo repeats itself, so neighbouring tokens that have become alike go
//! on as one, and the later layers spend their time where the photo has detail.

use crate::{vector, ward};

/// Tokens that each stand for some patches of a square grid.
pub struct Tokens {
    /// One after another.
    pub rows: Vec<f32>,
    /// How many patches each has.
    pub sizes: Vec<u32>,
    /// Each patch's token.
    owners: Vec<usize>,
}

impl Tokens {
    /// A token for each patch.
    pub fn new(rows: Vec<f32>, patches: usize) -> Self {
        Self { rows, sizes: vec![1; patches], owners: (0..patches).collect() }
    }

    fn width(&self) -> usize {
        self.rows.len() / self.sizes.len()
    }

    /// Joins neighbours until `count` tokens are left. Each has the mean direction and the mean length of its parts.
    pub fn merged(self, count: usize) -> Self {
        let (width, side, owners) = (self.width(), self.owners.len().isqrt(), &self.owners);
        let mut units = self.rows.clone();
        units.chunks_mut(width).for_each(vector::normalise);
        let neighbours =
            |patch: usize| [patch.checked_sub(1).filter(|_| !patch.is_multiple_of(side)), patch.checked_sub(side)];
        let pairs = (0..owners.len())
            .flat_map(|patch| neighbours(patch).into_iter().flatten().map(move |other| (owners[other], owners[patch])));
        let groups = ward::join(&units, &self.sizes, pairs, count, |size| size);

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
        Self { rows, sizes, owners: owners.iter().map(|&owner| groups[owner]).collect() }
    }

    /// Each patch's token, one after another.
    pub fn spread(&self) -> Vec<f32> {
        Vec::from_iter(self.owners.iter().map(|&owner| &self.rows[owner * self.width()..][..self.width()])).concat()
    }
}
