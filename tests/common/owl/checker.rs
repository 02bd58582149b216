//! Checks a proof step by step, by the meaning of its rules alone. It asks the reasoner for nothing but names.

use std::collections::BTreeSet;

use ontopic::logic::model::*;
use ontopic::logic::{Assertion, Conclusion, IndividualId, Reasoner, Rule, Step, Subject};

use super::reference::pairs;

/// A class expression in one spelling.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Term {
    Class(String),
    One(String),
    And(BTreeSet<Term>),
    Some(String, Box<Term>),
    Loop(String),
}

#[derive(Clone, Debug, PartialEq)]
enum Who {
    Own(IndividualId),
    Named(String),
    Anything,
    Witness(Term, Option<String>),
}

#[derive(Clone, Debug, PartialEq)]
enum Claim {
    Type(Who, Term),
    Link(Who, Vec<String>, Who),
    Same(Who, Who),
    Exists(Who),
}

/// What axioms say, in the few forms that the rules use.
#[derive(Default, PartialEq)]
struct Meaning {
    inclusions: Vec<(Term, Term)>,
    disjoint: Vec<(Term, Term)>,
    chains: Vec<(Vec<String>, String)>,
    ranges: Vec<(String, Term)>,
    facts: Vec<Claim>,
}

pub struct Checker<'a> {
    pub reasoner: &'a Reasoner,
    pub axioms: &'a [Axiom],
    pub assertions: &'a [Assertion],
    /// The ids that stand for individuals of the ontology.
    pub named: &'a [(IndividualId, String)],
}

impl Checker<'_> {
    /// Whether the steps are right, and the last says that `individual` is a `class`. With no individual, any will do.
    pub fn proves(&self, steps: &[Step], individual: Option<IndividualId>, class: &str) -> Result<(), String> {
        let claims: Vec<_> = steps.iter().map(|step| self.claim(&step.conclusion)).collect();
        let is_given = |axiom: &Axiom| self.axioms.iter().any(|given| meaning([given]) == meaning([axiom]));
        for (at, step) in steps.iter().enumerate() {
            let premises: Option<Vec<_>> = step.premises.iter().map(|&premise| claims[..at].get(premise)).collect();
            let is_valid = premises.is_some_and(|premises| self.follows(step, &premises, &claims[at]));
            if !is_valid || !step.axioms.iter().all(is_given) {
                return Err(format!("step {at} does not follow: {step:#?}\nafter {:#?}", &claims[..at]));
            }
        }
        match claims.last() {
            Some(Claim::Type(who, Term::Class(name)))
                if name == class && individual.map_or(is_single(who), |id| *who == self.individual_of(id)) =>
            {
                Ok(())
            }
            last => Err(format!("the proof ends in {last:?}")),
        }
    }

    fn follows(&self, step: &Step, premises: &[&Claim], conclusion: &Claim) -> bool {
        use Claim::{Exists, Link, Same, Type};
        let said = meaning(&step.axioms);
        let below = |sub: &String, sup: &String| {
            let mut above = BTreeSet::from([sub]);
            for _ in &said.chains {
                let next = said.chains.iter().filter(|(chain, _)| chain.len() == 1 && above.contains(&chain[0]));
                above.extend(next.map(|(_, sup)| sup).collect::<Vec<_>>());
            }
            above.contains(sup)
        };
        let along =
            |path: &[String], sup: &[String]| path.len() == sup.len() && path.iter().zip(sup).all(|(r, s)| below(r, s));
        let in_range =
            |role: &String, term: &Term| said.ranges.iter().any(|(sup, range)| below(role, sup) && range == term);
        let thing = &Term::Class(THING.into());
        let nothing = &Term::Class(NOTHING.into());
        match (step.rule, premises, conclusion) {
            (Rule::Asserted, [], _) => said.facts.contains(conclusion) || self.is_asserted(step, conclusion),
            (Rule::Start, [], Exists(x)) => is_single(x),
            (Rule::Start, [], Type(Who::Named(name), Term::One(one))) => name == one,
            (Rule::Start, [], Type(x, c)) => c == thing || matches!(x, Who::Witness(filler, _) if filler == c),
            (Rule::Subsumption, [Type(x, c)], Type(y, d)) => {
                let impossible = Term::Some(BOTTOM_PROPERTY.into(), thing.clone().into());
                x == y && (*c == impossible || said.inclusions.contains(&(c.clone(), d.clone())))
            }
            (Rule::Conjunct, [Type(x, Term::And(all))], Type(y, c)) => x == y && all.contains(c),
            (Rule::Conjunction, _, Type(x, Term::And(all))) => {
                all.iter().all(|c| premises.contains(&&Type(x.clone(), c.clone())))
            }
            (Rule::Witness, [Type(x, Term::Some(r, c))], Link(y, path, z)) => {
                x == y && *path == [r.clone()] && is_witness(z, r, c)
            }
            (Rule::Existential, [Link(x, path, y), Type(z, c)], Type(w, Term::Some(s, d))) => {
                x == w && y == z && *c == **d && along(path, std::slice::from_ref(s))
            }
            (Rule::EmptySuccessor, [Link(x, _, y), Type(z, c)], Type(w, d)) => {
                x == w && y == z && c == nothing && d == nothing
            }
            (Rule::Disjointness, [Type(x, c), ..], Type(z, e)) => {
                let Some(Type(y, d)) = premises.last() else { return false };
                x == y && x == z && e == nothing && said.disjoint.contains(&(c.clone(), d.clone()))
            }
            (Rule::Range, [], Type(Who::Witness(_, Some(r)), c)) => in_range(r, c),
            (Rule::Range, [Type(x, Term::Loop(r))], Type(y, c)) => x == y && in_range(r, c),
            (Rule::Range, [Link(x, path, y)], Type(z, c)) => {
                is_single(x) && is_single(y) && y == z && in_range(&path[path.len() - 1], c)
            }
            (Rule::Chain, [Link(x, first, y), Link(z, second, w)], Link(start, result, end)) => {
                let path = [first.clone(), second.clone()].concat();
                let is_implied = said.chains.iter().any(|(chain, sup)| along(&path, chain) && *result == [sup.clone()]);
                x == start && y == z && w == end && (is_implied || along(&path, result))
            }
            (Rule::SelfLink, [Type(x, Term::Loop(r))], Link(y, path, z)) => x == y && x == z && *path == [r.clone()],
            (Rule::HasSelf, [Type(x, Term::Loop(r))], Type(y, Term::Loop(s))) => x == y && below(r, s),
            (Rule::HasSelf, [Link(x, path, y), rest @ ..], Type(z, Term::Loop(s))) => {
                let is_one = is_single(x) || matches!(rest, [Same(a, b)] if a == x || b == x);
                is_one && x == y && x == z && along(path, std::slice::from_ref(s))
            }
            (Rule::Successor, [Exists(x), Link(y, _, z)], Exists(w)) => x == y && z == w,
            (Rule::Nominal, [Type(x, Term::One(name)), Exists(y)], Same(a, b)) => {
                x == y && is_pair((a, b), (x, &Who::Named(name.clone())))
            }
            (Rule::Equality, [Same(a, b), Type(x, c)], Type(y, d)) => c == d && is_pair((a, b), (x, y)),
            (Rule::Equality, [Same(a, b), Link(x, p, y)], Link(z, q, w)) => x == z && p == q && is_pair((a, b), (y, w)),
            (Rule::Universal, [Type(x, c), Exists(y)], Type(_, Term::Some(r, d))) => {
                x == y && r == TOP_PROPERTY && *c == **d
            }
            _ => false,
        }
    }

    fn is_asserted(&self, step: &Step, conclusion: &Claim) -> bool {
        let class = |class| Term::Class(self.reasoner.class_iri(class).into());
        let role = |role| self.reasoner.role_iri(role).to_owned();
        match (step.assertion.filter(|assertion| self.assertions.contains(assertion)), conclusion) {
            (Some(Assertion::Type(i, c)), _) => *conclusion == Claim::Type(self.individual_of(i), class(c)),
            (Some(Assertion::Link(i, r, j)), _) => {
                *conclusion == Claim::Link(self.individual_of(i), vec![role(r)], self.individual_of(j))
            }
            (Some(Assertion::Some(i, r, c)), Claim::Link(x, path, y)) => {
                *x == self.individual_of(i) && *path == [role(r)] && is_witness(y, &role(r), &class(c))
            }
            _ => false,
        }
    }

    fn individual_of(&self, id: IndividualId) -> Who {
        self.named.iter().find(|(known, _)| *known == id).map_or(Who::Own(id), |(_, name)| Who::Named(name.clone()))
    }

    fn claim(&self, conclusion: &Conclusion) -> Claim {
        let role = |&role: &_| self.reasoner.role_iri(role).to_owned();
        let who = |subject: &Subject| match subject {
            Subject::Individual(id) => Who::Own(*id),
            Subject::Named(name) => Who::Named(name.to_string()),
            Subject::Anything => Who::Anything,
            Subject::Witness(filler, by) => Who::Witness(term(filler), by.as_ref().map(role)),
        };
        match conclusion {
            Conclusion::Type(x, expression) => Claim::Type(who(x), term(expression)),
            Conclusion::Link(x, path, y) => Claim::Link(who(x), path.iter().map(role).collect(), who(y)),
            Conclusion::Same(x, y) => Claim::Same(who(x), who(y)),
            Conclusion::Exists(x) => Claim::Exists(who(x)),
        }
    }
}

fn is_single(who: &Who) -> bool {
    !matches!(who, Who::Witness(..))
}

fn is_pair(pair: (&Who, &Who), (x, y): (&Who, &Who)) -> bool {
    pair == (x, y) || pair == (y, x)
}

/// Whether every `role` successor in `filler` is a `who`.
fn is_witness(who: &Who, role: &String, filler: &Term) -> bool {
    match who {
        Who::Witness(term, by) => term == filler && by.as_ref().is_none_or(|by| by == role),
        Who::Named(name) => *filler == Term::One(name.clone()),
        _ => false,
    }
}

fn name(property: &ObjectPropertyExpression<ArcStr>) -> String {
    property.as_property().unwrap().to_string()
}

fn one(individual: &Individual<ArcStr>) -> Term {
    Term::One(individual.to_string())
}

fn term(expression: &Expression) -> Term {
    match expression {
        Expression::Class(class) => Term::Class(class.to_string()),
        Expression::ObjectOneOf(members) => one(&members[0]),
        Expression::ObjectSomeValuesFrom { ope, bce } => Term::Some(name(ope), term(bce).into()),
        Expression::ObjectHasValue { ope, i } => Term::Some(name(ope), one(i).into()),
        Expression::ObjectHasSelf(ope) => Term::Loop(name(ope)),
        Expression::ObjectIntersectionOf(operands) => {
            let mut all: BTreeSet<_> = operands.iter().map(term).collect();
            if all.len() == 1 { all.pop_first().unwrap() } else { Term::And(all) }
        }
        _ => panic!("{expression:?} is outside the profile"),
    }
}

fn meaning<'a>(axioms: impl IntoIterator<Item = &'a Axiom>) -> Meaning {
    let mut said = Meaning::default();
    let thing = || Term::Class(THING.into());
    let who = |individual: &Individual<ArcStr>| Who::Named(individual.to_string());
    for axiom in axioms {
        match &axiom.component {
            Component::SubClassOf(it) => said.inclusions.push((term(&it.sub), term(&it.sup))),
            Component::EquivalentClasses(it) => said.inclusions.extend(pairs(&it.0).map(|(a, b)| (term(a), term(b)))),
            Component::SameIndividual(it) => said.inclusions.extend(pairs(&it.0).map(|(a, b)| (one(a), one(b)))),
            Component::DisjointClasses(it) => said.disjoint.extend(pairs(&it.0).map(|(a, b)| (term(a), term(b)))),
            Component::DifferentIndividuals(it) => said.disjoint.extend(pairs(&it.0).map(|(a, b)| (one(a), one(b)))),
            Component::NegativeObjectPropertyAssertion(it) => {
                let sides = [one(&it.from), Term::Some(name(&it.ope), one(&it.to).into())];
                said.disjoint.extend(pairs(&sides).map(|(a, b)| (a.clone(), b.clone())));
            }
            Component::ObjectPropertyDomain(it) => {
                said.inclusions.push((Term::Some(name(&it.ope), thing().into()), term(&it.ce)));
            }
            Component::ObjectPropertyRange(it) => said.ranges.push((name(&it.ope), term(&it.ce))),
            Component::ReflexiveObjectProperty(it) => said.inclusions.push((thing(), Term::Loop(name(&it.0)))),
            Component::TransitiveObjectProperty(it) => said.chains.push((vec![name(&it.0); 2], name(&it.0))),
            Component::EquivalentObjectProperties(it) => {
                said.chains.extend(pairs(&it.0).map(|(a, b)| (vec![name(a)], name(b))))
            }
            Component::SubObjectPropertyOf(it) => {
                let chain = match &it.sub {
                    SubObjectPropertyExpression::ObjectPropertyChain(chain) => chain.iter().map(name).collect(),
                    SubObjectPropertyExpression::ObjectPropertyExpression(sub) => vec![name(sub)],
                };
                said.chains.push((chain, name(&it.sup)));
            }
            Component::ClassAssertion(it) => said.facts.push(Claim::Type(who(&it.i), term(&it.ce))),
            Component::ObjectPropertyAssertion(it) => {
                said.facts.push(Claim::Link(who(&it.from), vec![name(&it.ope)], who(&it.to)))
            }
            _ => {}
        }
    }
    said
}
