//! Axioms and expressions as short text for people, after Manchester syntax.

use horned_owl::io::ofn::writer::AsFunctional;

use crate::model::*;

type Property = ObjectPropertyExpression<ArcStr>;

/// What follows the last `#`, `/` or `:` of an IRI.
pub fn local_name(iri: &str) -> &str {
    iri.rsplit(['#', '/', ':']).find(|part| !part.is_empty()).unwrap_or(iri)
}

/// Such as `Water and isAbove some Sky`. `name` gives the text for an IRI.
pub fn render_expression(expression: &Expression, name: &impl Fn(&str) -> String) -> String {
    Renderer(name).expression(expression)
}

/// Such as `Sea SubClassOf Water`, without annotations. `name` gives the text for an IRI.
pub fn render_axiom(axiom: &Axiom, name: &impl Fn(&str) -> String) -> String {
    Renderer(name).axiom(&axiom.component)
}

struct Renderer<'a>(&'a dyn Fn(&str) -> String);

impl Renderer<'_> {
    fn axiom(&self, component: &Component<ArcStr>) -> String {
        use Component as C;
        let name = self.0;
        let class = |expression: &Expression| self.expression(expression);
        let role = |property: &Property| self.property(property);
        let individual = |individual: &Individual<ArcStr>| name(individual);
        match component {
            C::SubClassOf(SubClassOf { sub, sup }) => format!("{} SubClassOf {}", class(sub), class(sup)),
            C::EquivalentClasses(EquivalentClasses(members)) => join(members, class, " EquivalentTo "),
            C::DisjointClasses(DisjointClasses(members)) => join(members, class, " DisjointWith "),
            C::SubObjectPropertyOf(SubObjectPropertyOf { sub, sup }) => {
                let sub = match sub {
                    SubObjectPropertyExpression::ObjectPropertyChain(chain) => join(chain, role, " o "),
                    SubObjectPropertyExpression::ObjectPropertyExpression(property) => role(property),
                };
                format!("{sub} SubPropertyOf {}", role(sup))
            }
            C::EquivalentObjectProperties(EquivalentObjectProperties(members)) => join(members, role, " EquivalentTo "),
            C::ObjectPropertyDomain(ObjectPropertyDomain { ope, ce }) => format!("{} Domain {}", role(ope), class(ce)),
            C::ObjectPropertyRange(ObjectPropertyRange { ope, ce }) => format!("{} Range {}", role(ope), class(ce)),
            C::ReflexiveObjectProperty(ReflexiveObjectProperty(property)) => format!("Reflexive: {}", role(property)),
            C::TransitiveObjectProperty(TransitiveObjectProperty(property)) => {
                format!("Transitive: {}", role(property))
            }
            C::SameIndividual(SameIndividual(members)) => join(members, individual, " SameAs "),
            C::DifferentIndividuals(DifferentIndividuals(members)) => join(members, individual, " DifferentFrom "),
            C::ClassAssertion(ClassAssertion { ce, i }) => format!("{} Type {}", name(i), class(ce)),
            C::ObjectPropertyAssertion(ObjectPropertyAssertion { ope, from, to }) => {
                format!("{} {} {}", name(from), role(ope), name(to))
            }
            C::NegativeObjectPropertyAssertion(NegativeObjectPropertyAssertion { ope, from, to }) => {
                format!("not ({} {} {})", name(from), role(ope), name(to))
            }
            _ => component.as_functional().to_string(),
        }
    }

    fn expression(&self, expression: &Expression) -> String {
        let name = self.0;
        let counted = |ope, word, n, bce| format!("{} {word} {n} {}", self.property(ope), self.filler(bce));
        match expression {
            Expression::Class(class) => name(class),
            Expression::ObjectIntersectionOf(operands) => join(operands, |operand| self.operand(operand), " and "),
            Expression::ObjectUnionOf(operands) => join(operands, |operand| self.operand(operand), " or "),
            Expression::ObjectComplementOf(operand) => format!("not {}", self.filler(operand)),
            Expression::ObjectOneOf(members) => format!("{{{}}}", join(members, |member| name(member), ", ")),
            Expression::ObjectSomeValuesFrom { ope, bce } => {
                format!("{} some {}", self.property(ope), self.filler(bce))
            }
            Expression::ObjectAllValuesFrom { ope, bce } => format!("{} only {}", self.property(ope), self.filler(bce)),
            Expression::ObjectHasValue { ope, i } => format!("{} value {}", self.property(ope), name(i)),
            Expression::ObjectHasSelf(property) => format!("{} Self", self.property(property)),
            Expression::ObjectMinCardinality { n, ope, bce } => counted(ope, "min", n, bce),
            Expression::ObjectMaxCardinality { n, ope, bce } => counted(ope, "max", n, bce),
            Expression::ObjectExactCardinality { n, ope, bce } => counted(ope, "exactly", n, bce),
            _ => expression.as_functional().to_string(),
        }
    }

    fn operand(&self, expression: &Expression) -> String {
        match expression {
            Expression::ObjectIntersectionOf(_) | Expression::ObjectUnionOf(_) => self.filler(expression),
            _ => self.expression(expression),
        }
    }

    fn filler(&self, expression: &Expression) -> String {
        match expression {
            Expression::Class(_) | Expression::ObjectOneOf(_) => self.expression(expression),
            _ => format!("({})", self.expression(expression)),
        }
    }

    fn property(&self, property: &Property) -> String {
        match property {
            Property::ObjectProperty(named) => self.0(named),
            Property::InverseObjectProperty(named) => format!("inverse {}", self.0(named)),
        }
    }
}

fn join<T>(items: &[T], render: impl Fn(&T) -> String, separator: &str) -> String {
    items.iter().map(render).collect::<Vec<_>>().join(separator)
}
