//! Seeded random ontologies over a few names, so that their axioms interact.

use fastrand::Rng;

pub const CLASSES: usize = 7;
pub const ROLES: usize = 4;
pub const INDIVIDUALS: usize = 3;

/// Axioms in functional syntax over `:C0`.., `:r0`.. and `:i0`...
///
/// A role only ever lies below one with a higher number, and `:r0` and `:r1` are simple, as OWL 2 DL asks.
pub fn axioms(seed: u64, with_top_property: bool) -> String {
    let mut rng = Rng::with_seed(seed);
    let has_nominals = rng.u8(..3) > 0;
    let mut generator = Generator { rng, has_nominals, with_top_property };
    let mut lines: Vec<_> = (0..CLASSES).map(|class| format!("Declaration(Class(:C{class}))")).collect();
    lines.extend((0..ROLES).map(|role| format!("Declaration(ObjectProperty(:r{role}))")));
    lines.extend((0..INDIVIDUALS).map(|individual| format!("Declaration(NamedIndividual(:i{individual}))")));
    lines.extend((0..generator.rng.usize(4..28)).map(|_| generator.axiom()));
    lines.join("\n")
}

struct Generator {
    rng: Rng,
    has_nominals: bool,
    with_top_property: bool,
}

impl Generator {
    fn axiom(&mut self) -> String {
        let upper = self.rng.usize(2..ROLES);
        let individual = self.rng.usize(..INDIVIDUALS);
        let one = format!(":i{individual}");
        let other = format!(":i{}", (individual + 1) % INDIVIDUALS);
        match self.rng.u8(..100) {
            0..20 => format!("SubClassOf({} {})", self.class(), self.expression(2)),
            20..40 => format!("SubClassOf({} {})", self.expression(2), self.class()),
            40..46 => format!("SubClassOf({} {})", self.expression(2), self.expression(2)),
            46..54 => format!("EquivalentClasses({} {})", self.class(), self.compound(2)),
            54..56 => format!("DisjointClasses({} {})", self.class(), self.compound(1)),
            56..57 => format!("SubClassOf({} owl:Nothing)", self.compound(2)),
            57..63 => {
                let sup = self.rng.usize(1..ROLES);
                format!("SubObjectPropertyOf({} :r{sup})", self.role(sup))
            }
            63..64 => "EquivalentObjectProperties(:r0 :r1)".into(),
            64..70 => {
                let mut chain: Vec<_> = (0..self.rng.usize(2..4)).map(|_| self.role(upper)).collect();
                let end = [0, chain.len() - 1, chain.len()][self.rng.usize(..3)];
                if let Some(role) = chain.get_mut(end) {
                    *role = format!(":r{upper}");
                }
                format!("SubObjectPropertyOf(ObjectPropertyChain({}) :r{upper})", chain.join(" "))
            }
            70..73 => format!("TransitiveObjectProperty(:r{upper})"),
            73..74 => format!("ReflexiveObjectProperty({})", self.role(ROLES)),
            74..77 => format!("ObjectPropertyDomain({} {})", self.role(ROLES), self.expression(1)),
            77..82 => format!("ObjectPropertyRange({} {})", self.role(3), self.expression(1)),
            82..88 => format!("ClassAssertion({} {one})", self.expression(1)),
            88..97 => format!("ObjectPropertyAssertion({} {one} {})", self.role(ROLES), self.individual()),
            97 => format!("SameIndividual({one} {other})"),
            98 => format!("DifferentIndividuals({one} {other})"),
            _ => format!("NegativeObjectPropertyAssertion({} {one} {other})", self.role(ROLES)),
        }
    }

    fn expression(&mut self, depth: u8) -> String {
        match self.rng.u8(..40) {
            0 => "owl:Thing".into(),
            1 if self.has_nominals => format!("ObjectOneOf({})", self.individual()),
            ..26 if depth > 0 => self.compound(depth),
            _ => self.class(),
        }
    }

    fn compound(&mut self, depth: u8) -> String {
        match self.rng.u8(..30) {
            0..8 => format!("ObjectIntersectionOf({} {})", self.expression(depth - 1), self.expression(depth - 1)),
            8..10 => format!("ObjectHasSelf({})", self.role(2)),
            10..15 if self.has_nominals => format!("ObjectHasValue({} {})", self.role(ROLES), self.individual()),
            15 if self.with_top_property => format!("ObjectSomeValuesFrom(owl:topObjectProperty {})", self.class()),
            _ => format!("ObjectSomeValuesFrom({} {})", self.role(ROLES), self.expression(depth - 1)),
        }
    }

    fn class(&mut self) -> String {
        format!(":C{}", self.rng.usize(..CLASSES))
    }

    fn role(&mut self, below: usize) -> String {
        format!(":r{}", self.rng.usize(..below))
    }

    fn individual(&mut self) -> String {
        format!(":i{}", self.rng.usize(..INDIVIDUALS))
    }
}
