//! From distances to classes.

use std::fmt;
use std::str::FromStr;

use serde::Serialize;

use super::{Class, Cutout, Descriptors, Error, Gallery, Reference, Roi, Subject};
use crate::photo::Photo;
use crate::vit::Network;

/// How many references count as the answer, as in the paper.
pub(super) const ANSWERS: usize = 15;

/// How the distances to the references decide between classes. Ties go to the class of the nearer reference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Method {
    /// The least angle to the mean of the class's references, once each descriptor is whitened.
    #[default]
    ClassMean,
    /// The nearest reference.
    BestMatch,
    /// The most references among the nearest 15.
    MaxOccurrence,
    /// The lowest average retrieval rank of the class's references.
    Avr,
}

impl Method {
    /// All four.
    pub const ALL: [Self; 4] = [Self::ClassMean, Self::BestMatch, Self::MaxOccurrence, Self::Avr];
    /// Their names, as they are read and printed.
    pub const NAMES: [&str; 4] = ["class-mean", "best-match", "max-occurrence", "avr"];
}

impl fmt::Display for Method {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(Self::NAMES[*self as usize])
    }
}

impl FromStr for Method {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        let position = Self::NAMES.iter().position(|known| known.eq_ignore_ascii_case(name));
        position.map(|at| Self::ALL[at]).ok_or_else(|| Error::NotAMethod(name.into()))
    }
}

/// What a gallery makes of a photo.
#[derive(Debug, Serialize)]
pub struct Ranking<'a> {
    /// The pixels that were described.
    #[serde(skip)]
    pub cutout: Cutout,
    /// What was measured of them.
    #[serde(skip)]
    pub descriptors: Descriptors,
    /// How the classes were ordered.
    pub method: Method,
    /// Whether any reference is about as near as references are to each other. If not, the order means little.
    #[serde(rename = "near")]
    pub is_near: bool,
    /// Every class, best first.
    pub classes: Vec<RankedClass<'a>>,
    /// The nearest 15 references, nearest first.
    pub references: Vec<RankedReference<'a>>,
}

/// A class's place in a [`Ranking`].
#[derive(Debug, Serialize)]
pub struct RankedClass<'a> {
    /// The class.
    #[serde(flatten)]
    pub class: &'a Class,
    /// What the method goes by: a distance, a count or a mean rank.
    pub score: f32,
    /// Its three nearest references, nearest first.
    pub nearest: Vec<RankedReference<'a>>,
}

/// A reference's place in a [`Ranking`].
#[derive(Clone, Copy, Debug, Serialize)]
pub struct RankedReference<'a> {
    /// The reference.
    #[serde(flatten)]
    pub reference: &'a Reference,
    /// The weighted distance: 0 for the same subject, and more by a sixth for each standard deviation.
    pub distance: f32,
}

/// A subject's distance by each descriptor, to each reference and to each class's mean.
pub(super) struct Comparison<'a> {
    gallery: &'a Gallery,
    references: Vec<Vec<f32>>,
    means: Vec<Vec<f32>>,
}

impl<'a> Comparison<'a> {
    pub fn new(gallery: &'a Gallery, descriptors: &Descriptors) -> Self {
        let point = gallery.whitening.point(descriptors);
        let references = gallery.points.iter().map(|reference| point.paper.distances(reference)).collect();
        let means = gallery.means.iter().map(|mean| point.white.angles(mean)).collect();
        Self { gallery, references, means }
    }

    /// All references, nearest first.
    pub fn references(&self, weights: &[f32]) -> Vec<RankedReference<'a>> {
        let mut ranked: Vec<_> = (self.gallery.references().iter().zip(&self.references))
            .map(|(reference, distances)| RankedReference {
                reference,
                distance: self.gallery.metric().combine(distances, weights),
            })
            .collect();
        ranked.sort_by(|a, b| a.distance.total_cmp(&b.distance));
        ranked
    }

    /// All classes, best first.
    pub fn classes(&self, weights: &[f32], method: Method) -> Vec<RankedClass<'a>> {
        let references = self.references(weights);
        let mut ranks = vec![Vec::new(); self.means.len()];
        for (rank, ranked) in references.iter().enumerate() {
            ranks[ranked.reference.class_index].push(rank);
        }
        let mut order: Vec<usize> = (0..ranks.len()).collect();
        order.sort_by_key(|&class| ranks[class][0]);

        let place = |class: usize| {
            let ranks = &ranks[class];
            let score = match method {
                Method::ClassMean => self.gallery.metric().combine_angles(&self.means[class], weights),
                Method::BestMatch => references[ranks[0]].distance,
                Method::MaxOccurrence => ranks.partition_point(|&rank| rank < ANSWERS) as f32,
                Method::Avr => 1.0 + ranks.iter().sum::<usize>() as f32 / ranks.len() as f32,
            };
            let nearest = ranks.iter().take(3).map(|&rank| references[rank]).collect();
            RankedClass { class: &self.gallery.classes()[class], score, nearest }
        };
        let mut classes: Vec<_> = order.into_iter().map(place).collect();
        let sign = if method == Method::MaxOccurrence { -1.0 } else { 1.0 };
        classes.sort_by(|a, b| (sign * a.score).total_cmp(&(sign * b.score)));
        classes
    }
}

/// Cuts a subject out and measures it.
pub(super) fn describe(
    photo: &Photo,
    roi: Option<Roi>,
    network: Option<&Network>,
) -> Result<(Cutout, Descriptors), Error> {
    let cutout = Cutout::new(photo, roi)?;
    let descriptors = Descriptors::new(&Subject::new(&photo.pixels, &cutout.mask), network);
    Ok((cutout, descriptors))
}

impl Gallery {
    /// Cuts out what `roi` holds, or takes the whole photo, and ranks it, on the calling thread.
    /// Decode the photo at [`photo_side`](super::photo_side). `network` is needed unless the gallery is classic.
    pub fn rank(
        &self,
        photo: &Photo,
        roi: Option<Roi>,
        method: Method,
        network: Option<&Network>,
    ) -> Result<Ranking<'_>, Error> {
        let (cutout, descriptors) = describe(photo, roi, self.needed(network)?)?;
        let comparison = Comparison::new(self, &descriptors);
        let metric = self.metric();
        let mut references = comparison.references(&metric.weights);
        references.truncate(ANSWERS);
        let classes = comparison.classes(&metric.weights, method);
        Ok(Ranking { is_near: self.is_near(&descriptors), cutout, descriptors, method, classes, references })
    }

    pub(super) fn is_near(&self, descriptors: &Descriptors) -> bool {
        self.references()
            .iter()
            .any(|reference| self.metric().gap(descriptors, &reference.descriptors) <= self.metric().reach)
    }
}
