//! What the parts of a query are about. People speak of regions and mean photos: `sky` is a photo that has a sky.

use std::ops::Range;

use crate::knowledge::vocabulary::{core, some};
use crate::knowledge::{Domain, Kind};
use crate::library::block::Key;
use crate::library::plan::{Plan, Planner, property};
use crate::logic::model::*;
use crate::logic::{local_name, render_axiom, render_expression};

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
    /// It was taken on one of some days, and how that was written.
    Taken(Range<u32>, String),
}

/// The one part, or all of them joined.
pub fn joined<T>(parts: Vec<T>, join: fn(Vec<T>) -> T) -> T {
    <[T; 1]>::try_from(parts).map_or_else(join, |[only]| only)
}

impl Clause {
    /// The clause for a named class.
    pub fn class(class: Iri, span: Range<usize>, domain: &Domain) -> Self {
        let of_photos =
            |concept| domain.ids().any(|id| domain.concept(id).kind == Kind::Scene && domain.is_a(id, concept));
        if *class == core("Photo") || domain.by_iri(&class).is_some_and(of_photos) {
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
        let (planner, (property, inverse)) = (Planner::new(domain), property(ope));
        match &planner.links(property)[..] {
            [Key::Parts] if !inverse => Self::Photo(Filter::Class(expression), span),
            [.., Key::Parts] if !inverse => Self::Either(expression),
            [] if planner.features(property).is_empty() => Self::Either(expression),
            _ => Self::Restriction(expression),
        }
    }

    fn any(&self, test: fn(&Self) -> bool) -> bool {
        match self {
            Self::Not(part) => part.any(test),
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
            Self::Photo(filter, _) => filter,
        }
    }
}

fn name(domain: &Domain, iri: &str) -> String {
    domain.by_iri(iri).map_or(local_name(iri), |concept| domain.name(concept)).to_owned()
}

/// The named classes that an expression asks for.
fn classes<'a>(expression: &'a Expression, found: &mut Vec<&'a Expression>) {
    match expression {
        Expression::Class(_) if !found.contains(&expression) => found.push(expression),
        Expression::ObjectIntersectionOf(parts) | Expression::ObjectUnionOf(parts) => {
            parts.iter().for_each(|part| classes(part, found));
        }
        Expression::ObjectSomeValuesFrom { bce, .. } => classes(bce, found),
        _ => {}
    }
}

/// The axioms that derive the classes of an expression from links, and those for the classes in them in turn.
fn definitions(expression: &Expression, domain: &Domain) -> Vec<String> {
    let (mut wanted, mut rendered, mut next) = (Vec::new(), Vec::new(), 0);
    classes(expression, &mut wanted);
    while let Some(&class) = wanted.get(next) {
        next += 1;
        // The first ontology is the vocabulary, which defines nothing.
        for axiom in domain.ontologies()[1..].iter().flat_map(|ontology| ontology.axioms()) {
            let definition = match &axiom.component {
                Component::SubClassOf(SubClassOf { sub, sup }) if sup == class => Some(sub),
                Component::EquivalentClasses(EquivalentClasses(members)) if members.contains(class) => {
                    members.iter().find(|member| *member != class)
                }
                _ => None,
            };
            if let Some(definition) = definition.filter(|definition| !matches!(definition, Expression::Class(_))) {
                classes(definition, &mut wanted);
                rendered.push(render_axiom(axiom, &|iri| name(domain, iri)));
            }
        }
    }
    rendered
}

impl Filter {
    pub fn render(&self, domain: &Domain) -> String {
        let class = |expression| render_expression(expression, &|iri| name(domain, iri));
        let operand = |part: &Self| match part {
            Self::And(_) | Self::Or(_) => format!("({})", part.render(domain)),
            _ => part.render(domain),
        };
        match self {
            Self::Not(part) => format!("not {}", operand(part)),
            Self::And(parts) => parts.iter().map(operand).collect::<Vec<_>>().join(" and "),
            Self::Or(parts) => parts.iter().map(operand).collect::<Vec<_>>().join(" or "),
            Self::Class(expression) => class(expression),
            Self::Cover(regions @ Expression::Class(_), _, share) => format!("{} {share}", class(regions)),
            Self::Cover(regions, _, share) => format!("({}) {share}", class(regions)),
            Self::Taken(_, days) => days.clone(),
        }
    }

    /// Its plan, in which each part that a match can rest on is [`Plan::Told`].
    pub fn plan(&self, planner: &mut Planner, domain: &Domain) -> Plan {
        let mut each = |parts: &[Self]| parts.iter().map(|part| part.plan(planner, domain)).collect();
        let (plan, about) = match self {
            Self::And(parts) => return Plan::And(each(parts)),
            Self::Or(parts) => return Plan::Or(each(parts)),
            Self::Not(part) => (Plan::Not(Box::new(part.plan(planner, domain))), None),
            Self::Class(class) => (planner.plan(class, false), Some(class)),
            Self::Cover(class, shares, _) => {
                (Plan::Cover(Box::new(planner.plan(class, false)), shares.clone()), Some(class))
            }
            Self::Taken(days, _) => (Plan::Taken(days.clone()), None),
        };
        let axioms = about.map(|class| definitions(class, domain)).unwrap_or_default();
        Plan::Told { condition: self.render(domain), axioms, plan: Box::new(plan) }
    }

    /// Adds its classes to `parts`, if it is nothing but their conjunction.
    pub fn conjuncts(&self, parts: &mut Vec<Expression>) -> Option<()> {
        match self {
            Self::And(filters) => return filters.iter().try_for_each(|filter| filter.conjuncts(parts)),
            Self::Class(class) if parts.contains(class) => {}
            Self::Class(class) => parts.push(class.clone()),
            _ => return None,
        }
        Some(())
    }
}
