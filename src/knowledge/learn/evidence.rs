//! The paper's way to evidence: what was seen with a concept speaks for it. It serves where no regression is fitted.

use std::collections::{BTreeMap, BTreeSet};

use super::layer::{Token, Weight};
use super::samples::Samples;
use crate::features::{Evidence, Feature};

/// The share of an example that a value must cover, unless it is the commonest.
const LEAST_SHARE: f32 = 0.25;
/// The weights of the kinds of evidence.
const SAME_CONCEPT_NEIGHBOUR_WEIGHT: f32 = 0.2;
const COLOUR_WEIGHT: f32 = 0.2;
const TEXTURE_WEIGHT: f32 = 0.1;
const BACKGROUND_WEIGHT: f32 = 0.05;
const OTHER_WEIGHT: f32 = 0.02;

/// The paper's axioms: the colour, texture, background flag and neighbours that each example of a concept shows.
/// An example may span several segments, so a value must cover a quarter of it, or be its commonest.
///
/// The weights are slight, for they only break ties between appearances. With fixed weights they are not used.
pub fn observed(samples: &Samples, concept: usize) -> Vec<Weight> {
    let mut tokens = BTreeSet::new();
    for segments in (0..samples.measured.len()).map(|example| samples.of(example)) {
        let mut masses = BTreeMap::new();
        let mut total = 0.0;
        for sample in segments.iter().filter(|sample| sample.weight_of(concept) > 0.0) {
            // Squared, a sample's weight is its area again.
            let area = sample.weight_of(concept).powi(2);
            let values = [Feature::Colour, Feature::Texture, Feature::Background]
                .map(|feature| Token::Value(sample.facts.get(feature)));
            let touching =
                sample.near.iter().filter(|token| matches!(token, Token::Near(relation, _) if relation.is_touching()));
            for token in values.into_iter().chain(touching.copied()) {
                *masses.entry(token).or_insert(0.0) += area;
            }
            total += area;
        }
        let commonest = |kind| {
            masses.iter().filter(|(token, _)| evidence_of(**token) == kind).map(|(_, &mass)| mass).fold(0.0, f32::max)
        };
        tokens.extend(
            masses
                .iter()
                .filter(|&(&token, &mass)| mass >= f32::min(LEAST_SHARE * total, commonest(evidence_of(token))))
                .map(|(&token, _)| token),
        );
    }
    let weight = |token| match (token, evidence_of(token)) {
        (Token::Near(_, other), _) if other == concept => SAME_CONCEPT_NEIGHBOUR_WEIGHT,
        (_, Evidence::C) => COLOUR_WEIGHT,
        (_, Evidence::T) => TEXTURE_WEIGHT,
        (_, Evidence::B) => BACKGROUND_WEIGHT,
        _ => OTHER_WEIGHT,
    };
    tokens.into_iter().map(|token| Weight { concept, token, weight: weight(token) }).collect()
}

fn evidence_of(token: Token) -> Evidence {
    match token {
        Token::Value(value) => value.feature().evidence(),
        _ => Evidence::S,
    }
}
