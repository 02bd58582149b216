//! What the parts of a query are about. People speak of regions and mean photos: `sky` is a photo that has a sky.

use std::ops::Range;

use crate::knowledge::Domain;
use crate::knowledge::vocabulary::{class, core, some};
use crate::library::matching::plan::{Planner, property};
use crate::library::storage::block::Key;
use crate::library::storage::field::Field;
use crate::logic::model::*;
use crate::words::Phrase;

/// A part of a query as it was written.
pub enum Clause {
    Not(Box<Clause>),
    And(Vec<Clause>),
    Or(Vec<Clause>),
    /// Describes one region.
    Region(Expression),
    /// A restriction in Manchester syntax. What is joined to it by `and` describes the same region.
    Restriction(Expression),
    /// A restriction on a property of the user's, which may hold of a photo or of a region.
    Either(Expression),
    /// A concept or scene as it was typed, and the phrase by which that finds more.
    Named {
        clause: Box<Clause>,
        typed: String,
        gain: Option<Phrase>,
    },
    /// Describes a photo, or in a relation or a cover a region.
    Phrase(Phrase),
    /// Everyday words: their logic, and the phrase that they are as a whole, less what they deny.
    Sentence(Box<Clause>, Phrase),
    /// Describes the photo, at these bytes of the query.
    Photo(Filter, Range<usize>),
}

/// A condition on photos.
#[derive(Clone)]
pub enum Filter {
    Not(Box<Filter>),
    And(Vec<Filter>),
    Or(Vec<Filter>),
    Class(Expression),
    /// The regions of a class cover a share, and how that was written.
    Cover(Expression, Range<f32>, String),
    /// Its day, rating or shape lies within a range, and how that was written.
    Within(Key, Range<u32>, String),
    /// Its owner has written some words in a field.
    Metadata(Field, String),
    /// The photos that satisfy a sentence's logic, and then those that resemble its phrase.
    Sentence(Box<Filter>, Phrase),
    /// A bare word: what it names, or else the owner's keyword, or else what looks like it.
    Word {
        named: Expression,
        typed: String,
        gain: Option<Phrase>,
    },
}

/// The one part, or all of them joined.
pub fn joined<T>(parts: Vec<T>, join: fn(Vec<T>) -> T) -> T {
    <[T; 1]>::try_from(parts).map_or_else(join, |[only]| only)
}

impl Clause {
    /// The clause for a named class.
    pub fn class(class: Iri, span: Range<usize>, domain: &Domain) -> Self {
        if *class == core("Photo") || domain.by_iri(&class).is_some_and(|concept| domain.is_of_photos(concept)) {
            Self::Photo(Filter::Class(class.into()), span)
        } else {
            Self::Region(class.into())
        }
    }

    /// The clause for a restriction on `ope`.
    pub fn restriction(
        expression: Expression,
        ope: &ObjectPropertyExpression<ArcStr>,
        span: Range<usize>,
        domain: &Domain,
    ) -> Self {
        let planner = Planner::new(domain);
        let (property, inverse) = property(ope);
        match &planner.links(property)[..] {
            [Key::Parts] if !inverse => Self::Photo(Filter::Class(expression), span),
            [.., Key::Parts] if !inverse => Self::Either(expression),
            [] if planner.features(property).is_empty() => Self::Either(expression),
            _ => Self::Restriction(expression),
        }
    }

    fn any(&self, test: fn(&Self) -> bool) -> bool {
        match self {
            Self::Not(part) | Self::Sentence(part, _) => part.any(test),
            Self::And(parts) | Self::Or(parts) => parts.iter().any(|part| part.any(test)),
            _ => test(self),
        }
    }

    /// What it says of one region. The error is the place of a part that only a photo can have.
    pub fn of_region(&self) -> Result<Expression, Range<usize>> {
        let each = |parts: &[Self]| parts.iter().map(Self::of_region).collect::<Result<_, _>>();
        match self {
            Self::Not(part) => Ok(Expression::ObjectComplementOf(Box::new(part.of_region()?))),
            Self::And(parts) => each(parts).map(|parts| joined(parts, Expression::ObjectIntersectionOf)),
            Self::Or(parts) => each(parts).map(Expression::ObjectUnionOf),
            Self::Region(expression) | Self::Restriction(expression) | Self::Either(expression) => {
                Ok(expression.clone())
            }
            Self::Named { clause, .. } | Self::Sentence(clause, _) => clause.of_region(),
            Self::Phrase(phrase) => Ok(class(&phrase.iri())),
            Self::Photo(_, span) => Err(span.clone()),
        }
    }

    /// What it says of a photo.
    pub fn of_photo(self) -> Filter {
        let has = |region| Filter::Class(some("hasRegion", region));
        match self {
            Self::Not(part) => Filter::Not(Box::new(part.of_photo())),
            Self::Or(parts) => Filter::Or(parts.into_iter().map(Self::of_photo).collect()),
            Self::And(parts) => {
                let is_restriction = |clause: &Self| matches!(clause, Self::Restriction(_) | Self::Either(_));
                let is_regional = |part: &Self| part.of_region().is_ok();
                let is_one_region = parts.iter().any(|part| is_regional(part) && part.any(is_restriction));
                let (one, others): (Vec<_>, Vec<_>) =
                    parts.into_iter().partition(|part| is_one_region && is_regional(part));
                let is_either = one.iter().all(|part| matches!(part, Self::Either(_)));
                let region = (!one.is_empty()).then(|| Self::And(one).of_region().ok()).flatten();
                let region = region.map(if is_either { Self::Either } else { Self::Region });
                joined(region.into_iter().chain(others).map(Self::of_photo).collect(), Filter::And)
            }
            Self::Region(region) | Self::Restriction(region) => has(region),
            Self::Either(expression) => Filter::Or(vec![Filter::Class(expression.clone()), has(expression)]),
            Self::Named { clause, typed, gain } => match clause.of_photo() {
                Filter::Class(named) => Filter::Word { named, typed, gain },
                other => other,
            },
            Self::Phrase(phrase) => Filter::Word { named: class(&phrase.iri()), typed: phrase.text, gain: None },
            Self::Sentence(logic, phrase) => Filter::Sentence(Box::new(logic.of_photo()), phrase),
            Self::Photo(filter, _) => filter,
        }
    }
}
