//! How a query was read: in Manchester syntax, and in plain words.

use super::clause::Filter;
use super::english::RELATIONS;
use crate::knowledge::Domain;
use crate::library::matching::plan::property;
use crate::library::storage::block::Key;
use crate::library::storage::field::Field;
use crate::logic::model::*;
use crate::logic::{local_name, render_expression};
use crate::words::{Phrase, spoken};

pub fn name(domain: &Domain, iri: &str) -> String {
    let plain = || domain.by_iri(iri).map_or(local_name(iri), |concept| domain.name(concept)).to_owned();
    Phrase::of_iri(iri).map_or_else(plain, |phrase| phrase.to_string())
}

fn manchester(expression: &Expression, domain: &Domain) -> String {
    render_expression(expression, &|iri| name(domain, iri))
}

/// "orange sky above sea", or Manchester syntax where English has no short way.
fn plainly(expression: &Expression, domain: &Domain) -> String {
    let is_feature = |part: &&Expression| matches!(part, Expression::ObjectSomeValuesFrom { ope, .. } if ["hasColor", "hasTexture"].contains(&local_name(property(ope).0)));
    let counts_regions = |ope| !property(ope).1 && local_name(property(ope).0) == "hasRegion";
    match expression {
        Expression::Class(Class(iri)) => spoken(&name(domain, iri)),
        Expression::ObjectComplementOf(part) => format!("not {}", plainly(part, domain)),
        Expression::ObjectUnionOf(parts) => {
            format!("({})", parts.iter().map(|part| plainly(part, domain)).collect::<Vec<_>>().join(" or "))
        }
        Expression::ObjectIntersectionOf(parts) => {
            let (features, others): (Vec<_>, Vec<_>) = parts.iter().partition(is_feature);
            features.into_iter().chain(others).map(|part| plainly(part, domain)).collect::<Vec<_>>().join(" ")
        }
        Expression::ObjectSomeValuesFrom { ope, bce } if !property(ope).1 => {
            let property_name = local_name(property(ope).0);
            match RELATIONS.iter().find(|relation| relation.1 == property_name) {
                Some((word, _)) => format!("{word} {}", plainly(bce, domain)),
                None if property_name == "hasRegion" || is_feature(&expression) => plainly(bce, domain),
                None => format!("({})", manchester(expression, domain)),
            }
        }
        Expression::ObjectMinCardinality { n, ope, bce } if counts_regions(ope) => {
            format!("at least {n} × {}", plainly(bce, domain))
        }
        Expression::ObjectExactCardinality { n, ope, bce } if counts_regions(ope) => {
            format!("exactly {n} × {}", plainly(bce, domain))
        }
        Expression::ObjectMaxCardinality { n, ope, bce } if counts_regions(ope) => {
            format!("at most {n} × {}", plainly(bce, domain))
        }
        _ => format!("({})", manchester(expression, domain)),
    }
}

impl Filter {
    /// With class expressions in Manchester syntax.
    pub fn render(&self, domain: &Domain) -> String {
        let class = |expression| manchester(expression, domain);
        let operand = |part: &Self| match part {
            Self::And(_) | Self::Or(_) => format!("({})", part.render(domain)),
            _ => part.render(domain),
        };
        match self {
            Self::Not(part) => format!("not {}", operand(part)),
            Self::And(parts) => parts.iter().map(operand).collect::<Vec<_>>().join(" and "),
            Self::Or(parts) => parts.iter().map(operand).collect::<Vec<_>>().join(" or "),
            Self::Class(expression) | Self::Word { named: expression, .. } => class(expression),
            Self::Cover(regions @ Expression::Class(_), _, share) => format!("{} {share}", class(regions)),
            Self::Cover(regions, _, share) => format!("({}) {share}", class(regions)),
            Self::Within(_, _, written) => written.clone(),
            Self::Sentence(logic, _) => logic.render(domain),
            Self::Metadata(field, words) => format!("{}:“{words}”", field.name()),
        }
    }

    /// In plain words.
    pub fn plainly(&self, domain: &Domain) -> String {
        let operand = |part: &Self| match part {
            Self::And(_) | Self::Or(_) => format!("({})", part.plainly(domain)),
            _ => part.plainly(domain),
        };
        let all = |parts: &[Self], between| parts.iter().map(operand).collect::<Vec<_>>().join(between);
        match self {
            Self::And(parts) if parts.is_empty() => "every photo".to_owned(),
            Self::And(parts) => all(parts, " and "),
            Self::Or(parts)
                if let [Self::Metadata(Field::Place, name), Self::Metadata(Field::Person, _), ..] = &parts[..] =>
            {
                format!("named “{name}”")
            }
            Self::Or(parts) => all(parts, " or "),
            Self::Sentence(logic, phrase) => format!("{}, and then what looks like {phrase}", logic.plainly(domain)),
            Self::Not(part) => match &**part {
                Self::Or(parts) => format!("neither {}", all(parts, " nor ")),
                Self::Word { .. } | Self::Class(_) if !part.has_phrase() => format!("no {}", operand(part)),
                _ => format!("not {}", operand(part)),
            },
            Self::Word { named, .. } if self.has_phrase() => format!("looking like {}", plainly(named, domain)),
            Self::Class(expression) | Self::Word { named: expression, .. } => plainly(expression, domain),
            Self::Cover(regions, _, share) => format!("{} covering {share}", plainly(regions, domain)),
            Self::Within(Key::Days | Key::DaysOfYear | Key::Seasons, _, written) => format!("taken {written}"),
            Self::Within(..) | Self::Metadata(..) => self.render(domain).replacen(':', " ", 1),
        }
    }
}
