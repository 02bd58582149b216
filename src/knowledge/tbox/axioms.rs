//! A learned layer as OWL: mu-concepts, and a class with a weight for each piece of evidence.

use crate::features::Evidence::{self, A, B, C, S, T};
use crate::knowledge::learn::{GRADES, Layer, Token, UNKNOWN_PRIOR, Weighing, definitions, grade_weight};
use crate::knowledge::ontology::domain::{ConceptId, Domain};
use crate::knowledge::ontology::vocabulary::{self, LABEL, LEARNED, annotation, class, core, decimal, some, text};
use crate::logic::model::{EquivalentClasses, Expression, OntologyAnnotation, iri};
use crate::logic::{Ontology, local_name};
use crate::rounding::rounded;

/// Outweighs all other evidence, for what the user said of a region holds.
const CORRECTION_WEIGHT: f32 = 50.0;

/// The paper's weights, C > T > B, as shares of 1. Each outweighs all the later ones together.
const FIXED_WEIGHTS: [(Evidence, f32); 4] = [(C, 8.0), (T, 4.0), (B, 2.0), (S, 1.0)];
/// With fixed weights, what a sure appearance counts for beside them.
const FIXED_APPEARANCE: f32 = 32.0;

const CONJUNCTIONS: [(&str, &[Evidence]); 4] = [("CT", &[C, T]), ("CB", &[C, B]), ("TB", &[T, B]), ("CBT", &[C, B, T])];

/// The IRIs of one concept's mu-concepts.
pub(super) struct Names(String);

impl Names {
    /// Each concept's names start with its own local name, made unique.
    pub fn of(domain: &Domain, concepts: &[ConceptId]) -> Vec<Self> {
        let mut all: Vec<Self> = Vec::new();
        for &concept in concepts {
            let mut stem = Self::stem(domain, concept);
            while all.iter().any(|other| other.0 == stem) {
                stem.push_str("-2");
            }
            all.push(Self(stem));
        }
        all
    }

    fn stem(domain: &Domain, concept: ConceptId) -> String {
        format!("{LEARNED}{}", local_name(&domain.concept(concept).iri).replace('_', "-"))
    }

    fn with(&self, suffix: impl std::fmt::Display) -> String {
        format!("{}_{suffix}", self.0)
    }

    fn mu(&self, evidence: Evidence) -> String {
        self.with(format_args!("{evidence:?}"))
    }

    /// The mu-concepts that have no grade.
    pub fn plain(&self) -> impl Iterator<Item = String> {
        ["C", "T", "B", "P", "S"]
            .into_iter()
            .chain(CONJUNCTIONS.map(|(suffix, _)| suffix))
            .map(|suffix| self.with(suffix))
    }

    pub fn grade(&self, grade: usize) -> String {
        self.with(format_args!("A_atLeast{:02.0}", 100.0 * GRADES[grade]))
    }

    pub fn correction(&self, rejected: bool) -> String {
        self.with(if rejected { "Rejected" } else { "Taught" })
    }
}

struct Writer<'a> {
    ontology: Ontology,
    domain: &'a Domain,
    layer: &'a Layer,
    concepts: &'a [ConceptId],
    names: &'a [Names],
}

/// Writes a layer whose concepts are `concepts` in `domain`.
pub(super) fn write(layer: &Layer, domain: &Domain, concepts: &[ConceptId], names: &[Names]) -> Ontology {
    let mut writer = Writer { ontology: vocabulary::empty("learned"), domain, layer, concepts, names };
    let rule = if layer.weighing == Weighing::Fixed { "sum" } else { "softmax" };
    writer.ontology.push(OntologyAnnotation(annotation(&core("degreeRule"), text(rule))));
    for concept in layer.active() {
        writer.mu_concepts(concept);
    }
    for weight in &layer.evidence {
        writer.evidence(weight.concept, weight.token, weight.weight);
    }
    for context in &layer.contexts {
        let [Some(logical), Some(base)] = [&context.logical, &context.base].map(|term| domain.resolve(term)) else {
            continue;
        };
        let mut parts = vec![class(&domain.concept(base).iri)];
        parts.extend(context.neighbours.iter().map(|&neighbour| some("touches", class(writer.iri(neighbour)))));
        let mu = Names::stem(domain, logical) + "_Context";
        writer.ontology.declare(&mu);
        writer.ontology.subsume(Expression::ObjectIntersectionOf(parts), &mu);
        // A few examples share neighbours by chance too, so they must not widen a definition that someone wrote.
        if definitions(domain, logical).is_empty() {
            writer.ontology.subsume(class(&mu), &domain.concept(logical).iri);
        }
    }
    writer.ontology
}

impl<'a> Writer<'a> {
    fn iri(&self, concept: usize) -> &'a str {
        &self.domain.concept(self.concepts[concept]).iri
    }

    fn weigh(&mut self, evidence: &str, concept: usize, weight: f32) {
        self.ontology.annotate(evidence, &core("evidenceFor"), iri(self.iri(concept)).into());
        self.ontology.annotate(evidence, &core("weight"), decimal(weight));
    }

    fn mu_concepts(&mut self, concept: usize) {
        let names = &self.names[concept];
        let fixed = self.layer.weighing == Weighing::Fixed;
        let appearance = self.layer.scorer.is_some();
        for name in names.plain() {
            self.ontology.declare(&name);
        }
        for (suffix, parts) in CONJUNCTIONS {
            let conjunction =
                Expression::ObjectIntersectionOf(parts.iter().map(|&part| class(&names.mu(part))).collect());
            self.ontology.push(EquivalentClasses(vec![class(&names.with(suffix)), conjunction]));
        }
        let total =
            FIXED_WEIGHTS.iter().map(|fixed| fixed.1).sum::<f32>() + if appearance { FIXED_APPEARANCE } else { 0.0 };
        for (evidence, weight) in FIXED_WEIGHTS.into_iter().filter(|_| fixed) {
            self.weigh(&names.mu(evidence), concept, weight / total);
        }
        for (rejected, weight) in [(false, CORRECTION_WEIGHT), (true, -CORRECTION_WEIGHT)] {
            self.ontology.declare(&names.correction(rejected));
            self.weigh(&names.correction(rejected), concept, weight);
        }
        if !appearance {
            return;
        }
        let mut lower = names.mu(A);
        // Unknown's prior stands in for a grade. On top of one, it would take what appearance gives to others.
        let mut below = if concept == 0 && !fixed { UNKNOWN_PRIOR } else { 0.0 };
        self.ontology.declare(&lower);
        for (grade, least) in GRADES.into_iter().enumerate() {
            let graded = names.grade(grade);
            self.ontology.declare(&graded);
            let label = format!("{}_A>={least}", self.domain.name(self.concepts[concept]));
            self.ontology.annotate(&graded, LABEL, text(&label));
            self.ontology.subsume(class(&graded), &lower);
            // A segment has every grade below its own, so each carries only the step up to it.
            let weight = if fixed { least * FIXED_APPEARANCE / total } else { grade_weight(grade) };
            self.weigh(&graded, concept, rounded(weight - below, 3));
            lower = graded;
            below = weight;
        }
    }

    fn evidence(&mut self, concept: usize, token: Token, weight: f32) {
        let names = &self.names[concept];
        let (condition, mu, name) = match token {
            Token::Prior => (class(&core("Region")), None, names.with("Prior")),
            Token::Value(value) => {
                let feature = value.feature();
                let mu = names.mu(value.feature().evidence());
                let name = format!("{mu}_{}", value.name());
                (some(feature.property(), class(&core(value.name()))), Some(mu), name)
            }
            Token::Near(relation, other) => {
                let property = relation.property();
                let mu = names.mu(S);
                let name = format!("{mu}_{property}_{}", local_name(&self.names[other].0));
                (some(property, class(self.iri(other))), Some(mu), name)
            }
        };
        if self.layer.weighing == Weighing::Fixed {
            if let Some(mu) = mu {
                self.ontology.subsume(condition.clone(), &mu);
            }
            return;
        }
        self.ontology.declare(&name);
        self.ontology.subsume(condition, &name);
        if let Some(mu) = mu.filter(|_| weight > 0.0) {
            self.ontology.subsume(class(&name), &mu);
        }
        self.weigh(&name, concept, weight);
    }
}
