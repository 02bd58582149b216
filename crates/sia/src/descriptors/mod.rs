//! What is measured of a subject, and how far apart two measurements are.

mod blocks;
mod color;
mod color_layout;
mod color_structure;
mod composite;
mod edge_histogram;
mod scalable_color;
mod tamura;

use super::Subject;
use crate::vit::vector::{dot, sum_pairs};
use crate::vit::{self, Network};

/// The patches that the network sees of a subject.
const PATCHES: usize = 256;

/// The paper's seven descriptors, and the embedding.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Descriptor {
    /// MPEG-7's SCD.
    ScalableColor,
    /// MPEG-7's CSD.
    ColorStructure,
    /// MPEG-7's CLD.
    ColorLayout,
    /// MPEG-7's EHD.
    EdgeHistogram,
    /// Color and Edge Directivity Descriptor.
    Cedd,
    /// Fuzzy Color and Texture Histogram.
    Fcth,
    /// Tamura's six texture features.
    Tamura,
    /// DINOv2's class token, of unit length.
    Embedding,
}

impl Descriptor {
    /// All eight, in the order of [`Descriptors`].
    pub const ALL: [Self; 8] = [
        Self::ScalableColor,
        Self::ColorStructure,
        Self::ColorLayout,
        Self::EdgeHistogram,
        Self::Cedd,
        Self::Fcth,
        Self::Tamura,
        Self::Embedding,
    ];
    /// How many of them are the paper's.
    pub const CLASSIC: usize = 7;

    /// Its name in the ontology and in reports.
    pub fn name(self) -> &'static str {
        ["ScalableColor", "ColorStructure", "ColorLayout", "EdgeHistogram", "CEDD", "FCTH", "Tamura", "Embedding"]
            [self as usize]
    }

    /// The number of its values.
    pub fn length(self) -> usize {
        [256, 256, 192, 80, 144, 192, 6, vit::WIDTH][self as usize]
    }

    /// The paper's distance; for the embedding, one minus the cosine.
    pub fn distance(self, a: &[f32], b: &[f32]) -> f32 {
        match self {
            Self::ColorLayout => color_layout::distance(a, b),
            Self::Cedd | Self::Fcth => composite::distance(a, b),
            Self::Embedding => (1.0 - dot(a, b) / (dot(a, a) * dot(b, b)).sqrt().max(f32::MIN_POSITIVE)).max(0.0),
            _ => sum_pairs(a, b, |a, b| (a - b).abs()),
        }
    }
}

pub(super) fn unit(mut vector: Vec<f32>) -> Vec<f32> {
    let length = dot(&vector, &vector).sqrt().max(f32::MIN_POSITIVE);
    for value in &mut vector {
        *value /= length;
    }
    vector
}

/// A subject's seven descriptors, and its embedding if a network made one.
#[derive(Clone, Debug, PartialEq)]
pub struct Descriptors(Vec<f32>);

impl Descriptors {
    /// Measures a subject.
    pub fn new(subject: &Subject, network: Option<&Network>) -> Self {
        let classic = [
            scalable_color::describe,
            color_structure::describe,
            color_layout::describe,
            edge_histogram::describe,
            composite::cedd,
            composite::fcth,
            tamura::describe,
        ];
        let mut values: Vec<f32> = classic.iter().flat_map(|describe| describe(subject)).collect();
        if let Some(network) = network {
            values.extend(unit(network.encode(subject.in_context(), PATCHES).class));
        }
        Self(values)
    }

    /// Each descriptor that is present, with its values.
    pub fn iter(&self) -> impl Iterator<Item = (Descriptor, &[f32])> {
        let mut rest = self.0.as_slice();
        Descriptor::ALL
            .into_iter()
            .map_while(move |descriptor| Some((descriptor, rest.split_off(..descriptor.length())?)))
    }

    /// One descriptor's values. They are empty for a missing embedding.
    pub fn get(&self, wanted: Descriptor) -> &[f32] {
        self.iter().nth(wanted as usize).map_or(&[], |(_, values)| values)
    }

    /// The distance by each descriptor that both have.
    pub fn distances(&self, other: &Self) -> Vec<f32> {
        self.iter().zip(other.iter()).map(|((descriptor, a), (_, b))| descriptor.distance(a, b)).collect()
    }

    /// Without the embedding.
    pub(super) fn classic(&self) -> Self {
        Self(self.0[..self.0.len() - self.get(Descriptor::Embedding).len()].to_vec())
    }

    /// One minus the cosine, by each descriptor that both have.
    pub(super) fn angles(&self, other: &Self) -> Vec<f32> {
        self.iter().zip(other.iter()).map(|((_, a), (_, b))| Descriptor::Embedding.distance(a, b)).collect()
    }

    /// `change` must keep each length.
    pub(super) fn map(&self, mut change: impl FnMut(Descriptor, &[f32]) -> Vec<f32>) -> Self {
        Self(self.iter().flat_map(|(descriptor, values)| change(descriptor, values)).collect())
    }

    pub(super) fn mean<'a>(all: impl IntoIterator<Item = &'a Self>) -> Self {
        let mut sums = Vec::new();
        let mut count = 0.0;
        for Self(values) in all {
            sums.resize(values.len(), 0.0);
            for (sum, value) in sums.iter_mut().zip(values) {
                *sum += value;
            }
            count += 1.0;
        }
        Self(sums.iter().map(|sum| sum / count).collect())
    }

    pub(super) fn values(&self) -> &[f32] {
        &self.0
    }

    /// `None` unless there are the values of exactly `count` descriptors.
    pub(super) fn from_values(values: Vec<f32>, count: usize) -> Option<Self> {
        let length: usize = Descriptor::ALL.iter().take(count).map(|descriptor| descriptor.length()).sum();
        (values.len() == length).then_some(Self(values))
    }
}
