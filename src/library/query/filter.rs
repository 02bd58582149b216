//! A query's conditions as a plan, and as a class.

use super::clause::{Clause, Filter};
use super::reading::name;
use crate::knowledge::vocabulary::class;
use crate::knowledge::{Domain, Kind};
use crate::library::Edition;
use crate::library::matching::plan::{Plan, Planner, QueryPhrase, is_el};
use crate::library::storage::block::Key;
use crate::library::storage::field::Field;
use crate::logic::model::*;
use crate::logic::render_axiom;
use crate::words::{Phrase, spoken};

/// The margin from which a photo does not speak against a word. Words that say nothing, such as "nice", have more on most
/// photos, and things that are absent have less.
const UNCONTRADICTED: f32 = -5.0;
/// The margin that such a photo must have for the whole sentence.
const PLAUSIBLE: f32 = -2.0;

/// The named classes that an expression asks for.
fn classes<'a>(expression: &'a Expression, found: &mut Vec<&'a Expression>) {
    match expression {
        Expression::Class(_) if !found.contains(&expression) => found.push(expression),
        Expression::ObjectIntersectionOf(parts) | Expression::ObjectUnionOf(parts) => {
            for part in parts {
                classes(part, found);
            }
        }
        Expression::ObjectSomeValuesFrom { bce, .. } => classes(bce, found),
        _ => {}
    }
}

/// The axioms that derive the classes of an expression from links, and those for the classes in them in turn.
fn definitions(expression: &Expression, domain: &Domain) -> Vec<String> {
    let mut wanted = Vec::new();
    let mut rendered = Vec::new();
    let mut next = 0;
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

/// Makes plans, and collects the phrases that they read.
pub struct Plans<'a> {
    pub edition: &'a Edition,
    pub planner: Planner<'a>,
    pub phrases: Vec<QueryPhrase>,
}

impl Plans<'_> {
    fn want(&mut self, phrase: Phrase, of_regions: bool) {
        match self.phrases.iter_mut().find(|wanted| wanted.phrase == phrase) {
            Some(wanted) => wanted.of_regions |= of_regions,
            None => self.phrases.push(QueryPhrase { phrase, of_regions }),
        }
    }

    /// The words by which matches of a filter are ranked: its phrases, and the names of its concepts.
    fn rankings(&mut self, filter: &Filter, towards: bool) -> Vec<Plan> {
        let phrases = match filter {
            Filter::Or(parts) if !towards => return parts.iter().flat_map(|part| self.rankings(part, false)).collect(),
            Filter::Sentence(logic, _) if !towards => return self.rankings(logic, false),
            Filter::Word { gain: Some(phrase), .. } => vec![phrase.clone()],
            Filter::Word { named: expression, .. } | Filter::Class(expression) => {
                let mut named = Vec::new();
                let domain = self.edition.domain();
                classes(expression, &mut named);
                let phrase = |named: &Expression| {
                    let Expression::Class(Class(iri)) = named else { return None };
                    let words = || Some(spoken(domain.name(domain.by_iri(iri)?)));
                    Phrase::of_iri(iri).or_else(|| self.edition.gain(domain.without_ending(&words()?)))
                };
                // Not to show `a above b` says nothing against either.
                let is_plain = towards || matches!(filter, Filter::Word { .. });
                named.into_iter().filter(|_| is_plain).filter_map(phrase).collect()
            }
            _ => Vec::new(),
        };
        let rank = |phrase: Phrase| {
            self.want(phrase.clone(), false);
            of_photo(Plan::RankedByPhrase(phrase.text, towards))
        };
        phrases.into_iter().map(rank).collect()
    }

    fn explained(&self, filter: &Filter, about: Option<&Expression>, plan: Plan) -> Plan {
        let domain = self.edition.domain();
        let axioms = about.map(|class| definitions(class, domain)).unwrap_or_default();
        let phrases = about.into_iter().flat_map(Phrase::all_in).map(|phrase| phrase.text).collect();
        Plan::Explained { condition: filter.render(domain), axioms, phrases, plan: Box::new(plan) }
    }

    /// A filter's plan, in which each part that a match can rest on is [`Plan::Explained`].
    pub fn of(&mut self, filter: &Filter) -> Plan {
        let ranking = match filter {
            Filter::Not(part) => self.rankings(part, false),
            _ => self.rankings(filter, true),
        };
        Plan::And([self.deciding(filter)].into_iter().chain(ranking).collect())
    }

    /// First the photos that satisfy a sentence's logic. Then those that show all that it names, and do not speak against
    /// its other words, which may be mere chatter. Last those that only resemble it. All pass what is strict in it.
    fn sentence(&mut self, logic: &Filter, phrase: &Phrase) -> Plan {
        self.want(phrase.clone(), false);
        let resembles = Plan::Explained {
            condition: format!("resembles {phrase}"),
            axioms: Vec::new(),
            phrases: vec![phrase.text.clone()],
            plan: Box::new(of_photo(Plan::Listed(vec![Key::Photos(phrase.iri())]))),
        };
        let lenient = self.relaxed(logic, &|plans, part| match part {
            Filter::Word { named, .. } if is_phrase(named) => {
                let words = Phrase::all_in(named).remove(0).text;
                let edition = plans.edition;
                let shown = |class| plans.deciding(&Clause::class(class, 0..0, edition.domain()).of_photo());
                let named = Vec::from_iter(edition.nouns_in(&words).into_iter().map(shown));
                Plan::And(vec![Plan::And(named), of_photo(Plan::MarginAtLeast(words, UNCONTRADICTED))])
            }
            _ => plans.of(part),
        });
        let is_plausible = of_photo(Plan::MarginAtLeast(phrase.text.clone(), PLAUSIBLE));
        let strict = self.relaxed(logic, &|_, _| Plan::And(Vec::new()));
        let ranked = |plan| Plan::And(vec![plan, of_photo(Plan::RankedByPhrase(phrase.text.clone(), true))]);
        // How large the named things are says nothing of the other words, so the sentence alone ranks these.
        let lenient = Plan::Not(Box::new(Plan::Not(Box::new(lenient))));
        let tiers = [self.of(logic), Plan::And(vec![lenient, is_plausible]), Plan::And(vec![strict, resembles])];
        Plan::Tiers(tiers.map(ranked).into())
    }

    /// The files that pass what is strict in a filter, ranked by how near they come to the rest of it.
    pub fn nearest(&mut self, filter: &Filter) -> Plan {
        self.relaxed(filter, &|plans, part| {
            let is_met = Plan::Tiers(vec![plans.of(part), Plan::And(Vec::new())]);
            Plan::And([is_met].into_iter().chain(plans.rankings(part, true)).collect())
        })
    }

    /// A filter's plan, with another in place of each part that is about what a photo shows. What is negated, measured
    /// or filtered stays strict.
    fn relaxed(&mut self, filter: &Filter, instead: &dyn Fn(&mut Self, &Filter) -> Plan) -> Plan {
        match filter {
            Filter::And(parts) => Plan::And(parts.iter().map(|part| self.relaxed(part, instead)).collect()),
            Filter::Or(parts) if filter.is_visual() => {
                Plan::Or(parts.iter().map(|part| self.relaxed(part, instead)).collect())
            }
            Filter::Sentence(logic, _) => self.relaxed(logic, instead),
            _ if filter.is_visual() => instead(self, filter),
            _ => self.of(filter),
        }
    }

    fn deciding(&mut self, filter: &Filter) -> Plan {
        let (plan, about) = match filter {
            Filter::And(parts) => return Plan::And(parts.iter().map(|part| self.of(part)).collect()),
            Filter::Or(parts) => return Plan::Or(parts.iter().map(|part| self.of(part)).collect()),
            Filter::Sentence(logic, phrase) => return self.sentence(logic, phrase),
            Filter::Word { named, typed, gain } => {
                let resembling = gain.iter().map(|phrase| Filter::Class(class(&phrase.iri())));
                let fields = if is_phrase(named) { &Field::OF_BARE_WORDS[..] } else { &[Field::Keyword] };
                let in_metadata = fields.iter().map(|&field| Filter::Metadata(field, typed.clone()));
                let ways = [Filter::Class(named.clone())].into_iter().chain(in_metadata).chain(resembling);
                return Plan::Or(ways.map(|way| self.deciding(&way)).collect());
            }
            Filter::Not(part) => (Plan::Not(Box::new(self.deciding(part))), None),
            Filter::Class(class) => (of_photo(self.planner.plan(class, false)), Some(class)),
            Filter::Cover(class, range, _) => {
                let regions = Box::new(self.planner.plan(class, false));
                let in_part = is_phrase(class);
                (of_photo(Plan::Cover { regions, range: range.clone(), in_part }), Some(class))
            }
            Filter::Within(Key::Aspects, range, _) => (of_photo(Plan::Within(Key::Aspects, range.clone())), None),
            Filter::Within(key, range, _) => (Plan::Within(key.clone(), range.clone()), None),
            Filter::Metadata(field, words) => (Plan::Listed(vec![Key::Metadata(*field, words.clone())]), None),
        };
        for phrase in about.into_iter().flat_map(Phrase::all_in) {
            self.want(phrase, !matches!(filter, Filter::Class(class) if is_phrase(class)));
        }
        // What is not known of a photo does not hold, and neither does its negation.
        let is_known = of_photo(Plan::Listed(vec![Key::Described]));
        let plan = if self.edition.has_words() && filter.needs_description(self.edition.domain()) {
            Plan::And(vec![is_known, plan])
        } else {
            plan
        };
        self.explained(filter, about, plan)
    }
}

/// Whether an expression names a phrase, a described class, or a saved scene with a phrase.
fn rests_on_phrase(expression: &Expression, domain: &Domain) -> bool {
    let mut named = Vec::new();
    classes(expression, &mut named);
    let rests = |class: &Expression| {
        let Expression::Class(Class(iri)) = class else { return false };
        domain.by_iri(iri).is_some_and(|id| {
            let concept = domain.concept(id);
            let is_defined_so = || {
                let definitions = crate::knowledge::definitions(domain, id);
                definitions
                    .into_iter()
                    .any(|definition| Phrase::all_in(definition).iter().any(|phrase| !phrase.is_name))
            };
            !concept.descriptions.is_empty() && concept.kind != Kind::Base
                || concept.is_saved_scene() && is_defined_so()
        })
    };
    Phrase::all_in(expression).iter().any(|phrase| !phrase.is_name) || named.into_iter().any(rests)
}

fn of_photo(plan: Plan) -> Plan {
    Plan::OfPhoto(Box::new(plan))
}

fn is_phrase(expression: &Expression) -> bool {
    matches!(expression, Expression::Class(Class(iri)) if Phrase::of_iri(iri).is_some())
}

impl Filter {
    /// Whether it asks for something to be seen, and is no negation, measure or filter.
    pub fn is_visual(&self) -> bool {
        match self {
            Self::Word { .. } | Self::Sentence(..) => true,
            Self::Class(class) => is_el(class),
            Self::And(parts) => parts.iter().any(Self::is_visual),
            Self::Or(parts) => {
                parts.iter().all(Self::is_visual) || parts.iter().any(|part| matches!(part, Self::Word { .. }))
            }
            Self::Not(_) | Self::Cover(..) | Self::Within(..) | Self::Metadata(..) => false,
        }
    }

    /// Whether it cannot be judged without a photo's description: it has a phrase, or a class that rests on one.
    pub fn needs_description(&self, domain: &Domain) -> bool {
        match self {
            Self::Not(part) | Self::Sentence(part, _) => part.needs_description(domain),
            Self::And(parts) | Self::Or(parts) => parts.iter().any(|part| part.needs_description(domain)),
            Self::Class(class) | Self::Cover(class, ..) | Self::Word { named: class, .. } => {
                rests_on_phrase(class, domain)
            }
            Self::Within(..) | Self::Metadata(..) => false,
        }
    }

    /// Whether it has a phrase of its own.
    pub fn has_phrase(&self) -> bool {
        match self {
            Self::Not(part) | Self::Sentence(part, _) => part.has_phrase(),
            Self::And(parts) | Self::Or(parts) => parts.iter().any(Self::has_phrase),
            Self::Class(class) | Self::Cover(class, ..) | Self::Word { named: class, .. } => {
                Phrase::all_in(class).iter().any(|phrase| !phrase.is_name)
            }
            Self::Within(..) | Self::Metadata(..) => false,
        }
    }

    /// Adds its classes to `parts`, if it is nothing but their conjunction.
    pub fn conjuncts(&self, parts: &mut Vec<Expression>) -> Option<()> {
        let conjunct = match self {
            Self::And(filters) => return filters.iter().try_for_each(|filter| filter.conjuncts(parts)),
            Self::Word { gain: Some(phrase), .. } => class(&phrase.iri()),
            Self::Class(expression) | Self::Word { named: expression, .. } => expression.clone(),
            _ => return None,
        };
        if !parts.contains(&conjunct) {
            parts.push(conjunct);
        }
        Some(())
    }
}
