//! The reasoner's slow, obvious twin. It builds the least model: while an axiom is false in it, it is made true.

use std::collections::{BTreeMap, BTreeSet};

use ontopic::logic::model::*;

type Property = ObjectPropertyExpression<ArcStr>;

#[derive(Clone, Default, PartialEq)]
pub struct Model {
    /// Each element's representative, which differs from it after a merge.
    elements: Vec<usize>,
    /// Whether the element is the second of the two for its expression.
    is_second: Vec<bool>,
    individuals: BTreeMap<String, usize>,
    /// Two elements for each existential take turns as successors, so that none has itself by accident.
    successors: BTreeMap<(Expression, bool), usize>,
    members: BTreeSet<(usize, String)>,
    pairs: BTreeSet<(String, usize, usize)>,
}

impl Model {
    /// `None` if there is no model.
    pub fn of(axioms: &[Axiom]) -> Option<Self> {
        let mut model = Self::default();
        model.element(false);
        loop {
            let before = model.clone();
            for axiom in axioms.iter() {
                model.satisfy(&axiom.component);
            }
            if model.members.iter().any(|(_, class)| class == NOTHING) {
                return None;
            }
            if model == before {
                return Some(model);
            }
        }
    }

    /// The named classes of an individual, without `owl:Thing`.
    pub fn types(&mut self, individual: &str) -> BTreeSet<String> {
        let element = self.individual(individual);
        self.members
            .iter()
            .filter(|(x, class)| *x == element && class != THING)
            .map(|(_, class)| class.clone())
            .collect()
    }

    fn satisfy(&mut self, axiom: &Component<ArcStr>) {
        let nothing: Expression = iri(NOTHING).into();
        let one = |individual: &Individual<ArcStr>| Expression::ObjectOneOf(vec![individual.clone()]);
        let both = |a: Expression, b: Expression| Expression::ObjectIntersectionOf(vec![a, b]);
        let value =
            |ope: &Property, i: &Individual<ArcStr>| Expression::ObjectHasValue { ope: ope.clone(), i: i.clone() };
        match axiom {
            Component::DeclareNamedIndividual(declared) => _ = self.individual(&declared.0),
            Component::SubClassOf(axiom) => self.include(&axiom.sub, &axiom.sup),
            Component::EquivalentClasses(all) => {
                for (a, b) in pairs(&all.0) {
                    self.include(a, b);
                }
            }
            Component::SameIndividual(all) => {
                for (a, b) in pairs(&all.0) {
                    self.include(&one(a), &one(b));
                }
            }
            Component::DisjointClasses(all) => {
                for (a, b) in pairs(&all.0) {
                    self.include(&both(a.clone(), b.clone()), &nothing);
                }
            }
            Component::DifferentIndividuals(all) => {
                for (a, b) in pairs(&all.0) {
                    self.include(&both(one(a), one(b)), &nothing);
                }
            }
            Component::ClassAssertion(axiom) => self.include(&one(&axiom.i), &axiom.ce),
            Component::ObjectPropertyAssertion(axiom) => self.include(&one(&axiom.from), &value(&axiom.ope, &axiom.to)),
            Component::NegativeObjectPropertyAssertion(axiom) => {
                self.include(&both(one(&axiom.from), value(&axiom.ope, &axiom.to)), &nothing);
            }
            Component::ObjectPropertyDomain(axiom) => {
                for (x, _) in self.related(&axiom.ope) {
                    self.make(x, &axiom.ce);
                }
            }
            Component::ObjectPropertyRange(axiom) => {
                for (_, y) in self.related(&axiom.ope) {
                    self.make(y, &axiom.ce);
                }
            }
            Component::ReflexiveObjectProperty(axiom) => {
                self.include(&iri(THING).into(), &Expression::ObjectHasSelf(axiom.0.clone()));
            }
            Component::TransitiveObjectProperty(axiom) => self.chain(&[axiom.0.clone(), axiom.0.clone()], &axiom.0),
            Component::EquivalentObjectProperties(all) => {
                for (a, b) in pairs(&all.0) {
                    self.chain(std::slice::from_ref(a), b);
                }
            }
            Component::SubObjectPropertyOf(axiom) => match &axiom.sub {
                SubObjectPropertyExpression::ObjectPropertyChain(chain) => self.chain(chain, &axiom.sup),
                SubObjectPropertyExpression::ObjectPropertyExpression(sub) => {
                    self.chain(std::slice::from_ref(sub), &axiom.sup);
                }
            },
            _ => {}
        }
    }

    fn include(&mut self, sub: &Expression, sup: &Expression) {
        for x in self.instances(sub) {
            self.make(x, sup);
        }
    }

    fn chain(&mut self, chain: &[Property], sup: &Property) {
        let mut paths = self.related(&chain[0]);
        for step in &chain[1..] {
            let step = self.related(step);
            paths =
                paths.iter().flat_map(|&(x, y)| step.range((y, 0)..(y + 1, 0)).map(move |&(_, z)| (x, z))).collect();
        }
        for (x, y) in paths {
            self.relate(sup, x, y);
        }
    }

    fn instances(&mut self, expression: &Expression) -> BTreeSet<usize> {
        let having = |model: &Self, property, targets: BTreeSet<usize>| {
            model.related(property).into_iter().filter(|(_, y)| targets.contains(y)).map(|(x, _)| x).collect()
        };
        match expression {
            Expression::Class(class) if class.is_thing() => self.elements.iter().copied().collect(),
            Expression::Class(class) => {
                self.members.iter().filter(|(_, name)| class.is_as(name)).map(|(x, _)| *x).collect()
            }
            Expression::ObjectOneOf(one) => [self.individual(&one[0])].into(),
            Expression::ObjectIntersectionOf(all) => {
                all.iter().map(|operand| self.instances(operand)).reduce(|a, b| &a & &b).unwrap()
            }
            Expression::ObjectSomeValuesFrom { ope, bce } => {
                let targets = self.instances(bce);
                having(self, ope, targets)
            }
            Expression::ObjectHasValue { ope, i } => {
                let target = self.individual(i);
                having(self, ope, [target].into())
            }
            Expression::ObjectHasSelf(ope) => {
                self.related(ope).into_iter().filter(|(x, y)| x == y).map(|(x, _)| x).collect()
            }
            _ => panic!("{expression:?} is outside the profile"),
        }
    }

    fn make(&mut self, x: usize, expression: &Expression) {
        let x = self.elements[x];
        match expression {
            Expression::Class(class) => _ = self.members.insert((x, class.to_string())),
            Expression::ObjectIntersectionOf(all) => {
                for operand in all.iter() {
                    self.make(x, operand);
                }
            }
            Expression::ObjectHasSelf(ope) => self.relate(ope, x, x),
            Expression::ObjectHasValue { ope, i } => {
                let y = self.individual(i);
                self.relate(ope, x, y);
            }
            Expression::ObjectSomeValuesFrom { ope, bce } => {
                let key = (expression.clone(), !self.is_second[x]);
                let y = self.successors.get(&key).copied().unwrap_or_else(|| self.element(key.1));
                self.successors.insert(key, y);
                self.relate(ope, x, y);
                self.make(y, bce);
            }
            Expression::ObjectOneOf(one) => {
                let kept = self.individual(&one[0]);
                let merge = |y: usize| if y == x { kept } else { y };
                self.elements = self.elements.iter().map(|&y| merge(y)).collect();
                self.members = self.members.iter().map(|(y, class)| (merge(*y), class.clone())).collect();
                self.pairs = self.pairs.iter().map(|(role, y, z)| (role.clone(), merge(*y), merge(*z))).collect();
            }
            _ => panic!("{expression:?} is outside the profile"),
        }
    }

    fn related(&self, property: &Property) -> BTreeSet<(usize, usize)> {
        let name = property.as_property().unwrap();
        if name.is_as(TOP_PROPERTY) {
            return self.elements.iter().flat_map(|&x| self.elements.iter().map(move |&y| (x, y))).collect();
        }
        self.pairs.iter().filter(|(role, ..)| name.is_as(role)).map(|&(_, x, y)| (x, y)).collect()
    }

    fn relate(&mut self, property: &Property, x: usize, y: usize) {
        self.pairs.insert((property.as_property().unwrap().to_string(), self.elements[x], self.elements[y]));
    }

    fn individual(&mut self, name: &str) -> usize {
        let element = self.individuals.get(name).copied().unwrap_or_else(|| self.element(false));
        self.individuals.insert(name.into(), element);
        self.elements[element]
    }

    fn element(&mut self, is_second: bool) -> usize {
        self.elements.push(self.elements.len());
        self.is_second.push(is_second);
        self.elements.len() - 1
    }
}

/// Every ordered pair of different positions.
pub fn pairs<T>(items: &[T]) -> impl Iterator<Item = (&T, &T)> {
    let positions = (0..items.len()).flat_map(|a| (0..items.len()).map(move |b| (a, b)));
    positions.filter(|(a, b)| a != b).map(|(a, b)| (&items[a], &items[b]))
}
