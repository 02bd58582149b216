//! The mean and the deviation by which distances are normalised.

use serde::{Deserialize, Serialize};

/// A mean and a standard deviation.
#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub(super) struct Spread {
    pub mean: f32,
    pub deviation: f32,
}

impl Spread {
    pub fn of(values: impl Iterator<Item = f32> + Clone) -> Self {
        let count = values.clone().count().max(1) as f32;
        let mean = values.clone().sum::<f32>() / count;
        Self { mean, deviation: (values.map(|value| (value - mean).powi(2)).sum::<f32>() / count).sqrt() }
    }

    /// Equation 2, not clipped: the nearest references lie beyond three deviations, and must stay in order.
    pub(crate) fn normalise(self, distance: f32) -> f32 {
        // A few references may be all equally far apart, or all alike.
        let deviation = if self.mean > 1e-6 { self.deviation.max(self.mean / 20.0) } else { 1.0 };
        0.5 * (1.0 + (distance - self.mean) / (3.0 * deviation))
    }
}
