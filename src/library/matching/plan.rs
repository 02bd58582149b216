//! Class expressions as operations on columns. A plan gives each node of a block a score, which is 0 where it fails.
//!
//! A whole query is about files. Its parts that are about pictures are each a [`Plan::OfPhoto`].

use std::ops::{Range, RangeInclusive};

use crate::features::{Feature, Relation, Value};
use crate::knowledge::Domain;
use crate::knowledge::vocabulary::core;
use crate::library::storage::block::{Block, Key};
use crate::logic::Reasoner;
use crate::logic::model::*;
use crate::rounding::rounded;
use crate::words::Phrase;

/// The least score of a match, so that none rounds to 0.
const FLOOR: f32 = 1e-18;
/// Around this margin, a thing goes from perhaps there, at the edge of a photo, to surely absent.
const SURELY_ABSENT: f32 = -5.0;
/// How many links `some` asks for.
const SOME: RangeInclusive<u32> = 1..=u32::MAX;

/// A phrase of a query.
#[derive(Clone)]
pub struct QueryPhrase {
    pub phrase: Phrase,
    /// Whether the query says it of regions, which costs reading the zones of the likely photos.
    pub of_regions: bool,
}

/// What to compute for each node.
#[derive(Clone, Debug)]
pub enum Plan {
    /// The files whose photo is in a plan.
    OfPhoto(Box<Plan>),
    /// The nodes in any of some columns.
    Listed(Vec<Key>),
    Not(Box<Plan>),
    /// The product of the scores.
    And(Vec<Plan>),
    /// The best of the scores.
    Or(Vec<Plan>),
    /// The nodes of the first plan, then those of the second, and so on.
    Tiers(Vec<Plan>),
    /// So many different nodes in `filler` are linked. The score sums theirs, each times its weight.
    Linked {
        links: Vec<Key>,
        inverse: bool,
        number: RangeInclusive<u32>,
        filler: Box<Plan>,
    },
    /// The photos of which the regions in a plan cover a share within a range. One that does not start at 0 needs a
    /// region that counts. With `in_part`, a region's score is the share of it that does the covering.
    Cover {
        regions: Box<Plan>,
        range: Range<f32>,
        in_part: bool,
    },
    /// The regions that look like a phrase, each scored by the share of it that does.
    Shown(String),
    /// The photos, or files, whose number in a column lies within a range.
    Within(Key, Range<u32>),
    /// Every photo, scored by how well it matches a phrase. With `false`, the worst match scores highest.
    RankedByPhrase(String, bool),
    /// The photos whose margin for some words is at least this.
    MarginAtLeast(String, f32),
    /// A column that holds the result of a plan.
    Stored(Key, Box<Plan>),
    /// A part of a query, with the words that explain a match.
    Explained {
        condition: String,
        axioms: Vec<String>,
        phrases: Vec<String>,
        plan: Box<Plan>,
    },
}

/// Turns expressions into plans.
pub struct Planner<'a> {
    reasoner: &'a Reasoner,
    /// The greatest parts that are in EL and speak of links. [`Key::Entailed`] adds what the reasoner knows of them.
    pub entailed: Vec<Expression>,
}

/// Whether the reasoner can recognise an expression.
pub fn is_el(expression: &Expression) -> bool {
    match expression {
        Expression::Class(_) => true,
        Expression::ObjectIntersectionOf(parts) => parts.iter().all(is_el),
        Expression::ObjectSomeValuesFrom { ope, bce } => ope.as_property().is_some() && is_el(bce),
        Expression::ObjectHasValue { ope, .. } | Expression::ObjectHasSelf(ope) => ope.as_property().is_some(),
        Expression::ObjectOneOf(members) => members.len() == 1,
        _ => false,
    }
}

/// Whether an expression is a class, or a conjunction of classes.
pub fn is_named(expression: &Expression) -> bool {
    match expression {
        Expression::ObjectIntersectionOf(parts) => parts.iter().all(is_named),
        _ => matches!(expression, Expression::Class(_)),
    }
}

/// The IRI of a property, and whether it is inverted.
pub fn property(expression: &ObjectPropertyExpression<ArcStr>) -> (&str, bool) {
    match expression {
        ObjectPropertyExpression::ObjectProperty(named) => (named.0.as_ref(), false),
        ObjectPropertyExpression::InverseObjectProperty(named) => (named.0.as_ref(), true),
    }
}

impl<'a> Planner<'a> {
    pub fn new(domain: &'a Domain) -> Self {
        Self { reasoner: domain.reasoner(), entailed: Vec::new() }
    }

    fn is_below(&self, word: &str, property: &str) -> bool {
        let roles = self.reasoner.role(&core(word)).zip(self.reasoner.role(property));
        roles.is_some_and(|(sub, sup)| self.reasoner.is_subrole(sub, sup))
    }

    /// The columns that hold the links of a property.
    pub fn links(&self, property: &str) -> Vec<Key> {
        let relations = Relation::ALL.into_iter().filter(|relation| self.is_below(relation.property(), property));
        relations.map(Key::Links).chain(self.is_below("hasRegion", property).then_some(Key::Parts)).collect()
    }

    /// The features whose values a property leads to.
    pub fn features(&self, property: &str) -> Vec<Feature> {
        Feature::ALL.into_iter().filter(|feature| self.is_below(feature.property(), property)).collect()
    }

    /// Whether a feature's value, which has classes and no links, is in an expression.
    pub fn holds_of(&self, value: Value, expression: &Expression) -> bool {
        match expression {
            Expression::Class(class) => {
                let classes = self.reasoner.class(class).zip(self.reasoner.class(&core(value.name())));
                &*class.0 == THING || classes.is_some_and(|(sup, sub)| self.reasoner.subsumes(sup, sub))
            }
            Expression::ObjectIntersectionOf(parts) => parts.iter().all(|part| self.holds_of(value, part)),
            Expression::ObjectUnionOf(parts) => parts.iter().any(|part| self.holds_of(value, part)),
            _ => false,
        }
    }

    /// The plan for an expression. `within_el` says that it is part of one that is left to the reasoner already.
    pub fn plan(&mut self, expression: &Expression, within_el: bool) -> Plan {
        if !within_el && is_el(expression) && !is_named(expression) {
            self.entailed.push(expression.clone());
            let entailed = Plan::Listed(vec![Key::Entailed(self.entailed.len() - 1)]);
            return Plan::Or(vec![self.plan(expression, true), entailed]);
        }
        let not = |plan| Plan::Not(Box::new(plan));
        match expression {
            Expression::Class(class) if &*class.0 == THING => Plan::And(Vec::new()),
            Expression::Class(class) if class.0.starts_with(crate::words::NAMESPACE) => {
                Plan::Or(vec![Plan::Shown(class.to_string()), Plan::Listed(vec![Key::Photos(class.to_string())])])
            }
            Expression::Class(class) => {
                Plan::Listed(vec![Key::Regions(class.to_string()), Key::Photos(class.to_string())])
            }
            Expression::ObjectIntersectionOf(parts) => {
                Plan::And(parts.iter().map(|part| self.plan(part, within_el)).collect())
            }
            Expression::ObjectUnionOf(parts) => Plan::Or(parts.iter().map(|part| self.plan(part, within_el)).collect()),
            Expression::ObjectComplementOf(part) => not(self.plan(part, within_el)),
            Expression::ObjectSomeValuesFrom { ope, bce } => match &**bce {
                // Each alternative by itself may be in EL.
                Expression::ObjectUnionOf(parts) => {
                    let some = |part: &Expression| Expression::ObjectSomeValuesFrom {
                        ope: ope.clone(),
                        bce: Box::new(part.clone()),
                    };
                    Plan::Or(parts.iter().map(|part| self.plan(&some(part), within_el)).collect())
                }
                _ => self.counted(SOME, ope, bce, within_el),
            },
            Expression::ObjectAllValuesFrom { ope, bce } => {
                not(self.counted(SOME, ope, &Expression::ObjectComplementOf(bce.clone()), false))
            }
            Expression::ObjectMinCardinality { n, ope, bce } => self.counted(*n..=u32::MAX, ope, bce, false),
            Expression::ObjectMaxCardinality { n, ope, bce } => self.counted(0..=*n, ope, bce, false),
            Expression::ObjectExactCardinality { n, ope, bce } => self.counted(*n..=*n, ope, bce, false),
            // No stored node is a named individual, or linked to one or to itself.
            _ => Plan::Listed(Vec::new()),
        }
    }

    fn counted(
        &mut self,
        number: RangeInclusive<u32>,
        ope: &ObjectPropertyExpression<ArcStr>,
        filler: &Expression,
        within_el: bool,
    ) -> Plan {
        let (property, inverse) = property(ope);
        if property == TOP_PROPERTY {
            return Plan::And(Vec::new());
        }
        let links = self.links(property);
        let features = self.features(property);
        let mut ways = Vec::new();
        if !features.is_empty() && !inverse {
            let fits = |value: &Value| features.contains(&value.feature()) && self.holds_of(*value, filler);
            // A region that has a value has its superclasses too.
            let widest = Value::all().filter(fits).filter(|value| !value.superclasses().iter().any(fits));
            ways.push(Plan::Listed(widest.map(Key::Value).collect()));
        }
        if !links.is_empty() || number != SOME {
            let is_showing = links == [Key::Parts] && !inverse && number == SOME;
            let linked = Plan::Linked { links, inverse, number, filler: Box::new(self.plan(filler, within_el)) };
            ways.push(match filler {
                Expression::Class(class) if is_showing && &*class.0 != THING => {
                    Plan::Stored(Key::Showing(class.to_string()), Box::new(linked))
                }
                _ => linked,
            });
        }
        Plan::Or(ways)
    }
}

impl Plan {
    /// Adds the columns that it reads.
    pub fn keys(&self, keys: &mut Vec<Key>) {
        match self {
            Self::Listed(listed) => keys.extend(listed.iter().filter(|key| !matches!(key, Key::Entailed(_))).cloned()),
            Self::Not(plan) | Self::OfPhoto(plan) | Self::Explained { plan, .. } => plan.keys(keys),
            Self::And(plans) | Self::Or(plans) | Self::Tiers(plans) => {
                for plan in plans {
                    plan.keys(keys);
                }
            }
            Self::Linked { links, filler, .. } => {
                keys.extend(links.iter().cloned().chain([Key::Size]));
                filler.keys(keys);
            }
            Self::Cover { regions: plan, .. } => {
                keys.extend([Key::Size, Key::Extents]);
                plan.keys(keys);
            }
            Self::Stored(key, _) | Self::Within(key, _) => keys.push(key.clone()),
            Self::RankedByPhrase(..) | Self::MarginAtLeast(..) | Self::Shown(_) => {}
        }
    }

    /// The scores of the first `count` nodes: all of them, or only the photos. For a query, those of so many files.
    pub fn scores(&self, block: &Block, count: usize) -> Vec<f32> {
        let fold = |plans: &[Plan], empty: f32, join: &dyn Fn(&mut [f32], &[f32])| {
            let all = plans.iter().map(|plan| plan.scores(block, count));
            let joined = all.reduce(|mut scores, others| {
                join(&mut scores, &others);
                scores
            });
            joined.unwrap_or_else(|| vec![empty; count])
        };
        match self {
            Self::OfPhoto(plan) => block.of_files(&plan.scores(block, block.photos())),
            Self::Listed(keys) => listed(block, keys, count),
            Self::Stored(key, _) => listed(block, std::slice::from_ref(key), count),
            Self::Explained { plan, .. } => plan.scores(block, count),
            Self::Not(plan) => plan.scores(block, count).into_iter().map(|score| f32::from(score == 0.0)).collect(),
            Self::And(plans) => fold(plans, 1.0, &|scores, others| {
                let both = |a: f32, b: f32| if a.min(b) > 0.0 { (a * b).max(FLOOR) } else { 0.0 };
                for (score, &other) in scores.iter_mut().zip(others) {
                    *score = both(*score, other);
                }
            }),
            Self::Or(plans) => fold(plans, 0.0, &|scores, others| {
                for (score, &other) in scores.iter_mut().zip(others) {
                    *score = score.max(other);
                }
            }),
            Self::Tiers(plans) => {
                let mut scores = vec![0.0; count];
                for (rank, plan) in plans.iter().rev().enumerate() {
                    for (score, tier_score) in
                        scores.iter_mut().zip(plan.scores(block, count)).filter(|(_, tier_score)| *tier_score > 0.0)
                    {
                        // The root keeps small scores apart once the rank is added.
                        *score = (rank as f32 + tier_score.min(1.0).sqrt().sqrt()) / plans.len() as f32;
                    }
                }
                scores
            }
            Self::MarginAtLeast(text, least) => {
                let mut scores = vec![0.0; count];
                for &[photo, margin] in block.rows(&Key::Margins(text.clone())) {
                    scores[photo as usize] = (f32::from_bits(margin) >= *least).into();
                }
                scores
            }
            Self::Linked { links, inverse, number, filler } => {
                let fillers = filler.scores(block, block.size());
                linked(pairs(block, links, *inverse).filter(|&(from, ..)| from < count), &fillers, number, count)
            }
            Self::Cover { regions, range, in_part } => {
                covered(block, &regions.scores(block, block.size()), range, *in_part, count)
            }
            Self::Shown(class) => listed(block, &[Key::Shares(class.clone())], count),
            Self::Within(key, range) => {
                let mut scores = vec![0.0; count];
                for [photo, value] in block.rows(key) {
                    scores[*photo as usize] = range.contains(value).into();
                }
                scores
            }
            Self::RankedByPhrase(text, towards) => {
                let rank = |margin: f32| {
                    crate::vector::sigmoid(if *towards { margin } else { SURELY_ABSENT - margin } / 2.0).powi(3)
                };
                let margins = block.rows(&Key::Margins(text.clone()));
                let mut scores = vec![if margins.is_empty() { 1.0 } else { rank(0.0) }; count];
                for &[photo, margin] in margins {
                    scores[photo as usize] = rank(f32::from_bits(margin)).max(FLOOR);
                }
                scores
            }
        }
    }
}

/// The links in some columns, as from, to and weight.
pub fn pairs(block: &Block, links: &[Key], inverse: bool) -> impl Iterator<Item = (usize, usize, f32)> {
    links.iter().flat_map(|key| block.rows(key)).map(move |&[from, to, weight]| {
        let (from, to) = if inverse { (to, from) } else { (from, to) };
        (from as usize, to as usize, f32::from_bits(weight))
    })
}

fn listed(block: &Block, keys: &[Key], count: usize) -> Vec<f32> {
    let mut scores = vec![0.0; count];
    let mut set = |node: u32, score: f32| {
        if let Some(slot) = scores.get_mut(node as usize) {
            *slot = score.max(FLOOR);
        }
    };
    for key in keys {
        match key {
            Key::Photos(_) | Key::Showing(_) | Key::Shares(_) => {
                for &[node, score] in block.rows(key) {
                    set(node, f32::from_bits(score));
                }
            }
            // Nothing is known of the size of what only the ontology implies.
            Key::Entailed(_) => {
                for &[node] in block.rows(key) {
                    set(node, 0.0);
                }
            }
            _ => {
                for &[node] in block.rows(key) {
                    set(node, 1.0);
                }
            }
        }
    }
    scores
}

fn linked(
    links: impl Iterator<Item = (usize, usize, f32)>,
    fillers: &[f32],
    number: &RangeInclusive<u32>,
    count: usize,
) -> Vec<f32> {
    let mut scores = vec![0.0; count];
    let mut found = Vec::new();
    let is_counted = *number != SOME;
    for (from, to, weight) in links.filter(|&(_, to, _)| fillers[to] > 0.0) {
        scores[from] += (fillers[to] * weight).max(FLOOR);
        found.extend(is_counted.then_some((from, to)));
    }
    if number.contains(&0) {
        scores.fill(1.0);
    }
    // Two relations may link the same pair.
    found.sort_unstable();
    found.dedup();
    for run in found.chunk_by(|a, b| a.0 == b.0).filter(|run| !number.contains(&(run.len() as u32))) {
        scores[run[0].0] = 0.0;
    }
    scores
}

fn covered(block: &Block, regions: &[f32], range: &Range<f32>, in_part: bool, count: usize) -> Vec<f32> {
    let mut sums = vec![0.0f32; block.photos()];
    let members = block.rows(&Key::Extents).iter().zip(&regions[block.photos()..]).filter(|(_, score)| **score > 0.0);
    for (&[photo, cover, _, _], &score) in members {
        sums[photo as usize] += f32::from_bits(cover) * if in_part { score } else { 1.0 };
    }
    // Rounded, so that parts which make up the whole are 100 % and no more.
    let score = |cover: f32| match range.contains(&rounded(cover, 6)) {
        true if range.start <= 0.0 => (1.0 - cover).max(FLOOR),
        true => cover.max(FLOOR),
        false => 0.0,
    };
    sums.into_iter().map(score).chain(std::iter::repeat(0.0)).take(count).collect()
}
