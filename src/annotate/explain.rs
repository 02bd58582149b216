//! Why a segment has its label, read from the reasoner's proofs.

use std::fmt;

use serde::Serialize;

use super::decide::DecidedBy;
use super::error::Error;
use super::{Annotation, Reasoned, Withdrawal, merge};
use crate::features::{Condition, Feature, Value};
use crate::knowledge::{ConceptId, Kind, Knowledge, Resemblance, vocabulary};
use crate::logic::model::Component;
use crate::logic::{ABox, Assertion, ClassId, IndividualId, Proof, local_name, render_axiom};
use crate::words::{Phrase, spoken};

/// How many pieces of evidence the text shows for the label, and for the runner-up.
const SHOWN_FOR_LABEL: usize = 8;
const SHOWN_FOR_RUNNER_UP: usize = 3;
/// How many of them are put into plain words.
const REASONS: usize = 3;

/// One piece of evidence.
#[derive(Clone, Debug, Serialize)]
pub struct Piece {
    /// What is true of the segment, in words.
    pub fact: String,
    /// The axiom that fired, or the class that was asserted.
    pub axiom: String,
    /// What it counts for; negative if it speaks against.
    pub weight: f32,
    /// The same as a sentence without figures, unless it would tell people nothing.
    #[serde(skip)]
    plain: Option<String>,
}

/// How a concept stands for a segment.
#[derive(Clone, Debug, Serialize)]
pub struct Standing {
    /// The concept.
    pub concept: String,
    /// Its degree of membership.
    pub degree: f32,
    /// The most specific of its mu-concepts that the segment is in, such as `Water_CT`.
    pub mu_concepts: Vec<String>,
    /// All its evidence, the weightiest first. The weights sum to its score.
    pub evidence: Vec<Piece>,
}

/// A label that a constraint took from the segment.
#[derive(Clone, Debug, Serialize)]
pub struct Withdrawn {
    /// The label.
    pub concept: String,
    /// Its degree at the time.
    pub degree: f32,
    /// Whether the non-concept held of another region, whose label would have cost more to give up.
    pub of_other_region: bool,
    /// The non-concept that held, and why.
    pub cause: Derived,
}

/// A class that the reasoner derived.
#[derive(Clone, Debug, Serialize)]
pub struct Derived {
    /// The class.
    pub concept: String,
    /// The labels and relations that the proof starts from, in words.
    pub facts: Vec<String>,
    /// The axioms that it uses.
    pub axioms: Vec<String>,
}

/// Why a segment has its label. It displays as plain sentences.
#[derive(Clone, Debug, Serialize)]
pub struct Explanation {
    /// The segment.
    pub segment: usize,
    /// The merged region that it is part of.
    pub region: usize,
    /// That region's share of the photo.
    pub cover: f32,
    /// That region's left, top, width and height.
    pub bbox: [u32; 4],
    /// What was measured, as feature and value.
    pub facts: Vec<(String, String)>,
    /// The two or three things that decided it, as plain sentences.
    pub reasons: Vec<String>,
    /// Its label.
    pub label: Standing,
    /// The best other concept that was not withdrawn.
    pub runner_up: Option<Standing>,
    /// The labels that it lost.
    pub withdrawn: Vec<Withdrawn>,
    /// The logical concepts of its region.
    pub logical: Vec<Derived>,
    /// The examples that it most resembles.
    pub resembles: Vec<Resemblance>,
}

fn name(knowledge: &Knowledge, iri: &str) -> String {
    let local = || {
        Phrase::of_iri(iri).map_or_else(|| local_name(iri).replace("_A_atLeast", "_A>=0."), |phrase| phrase.to_string())
    };
    knowledge.domain().by_iri(iri).map_or_else(local, |concept| knowledge.domain().name(concept).to_owned())
}

fn class_name(knowledge: &Knowledge, class: ClassId) -> String {
    name(knowledge, knowledge.reasoner().class_iri(class))
}

fn axioms(knowledge: &Knowledge, proof: &Proof) -> Vec<String> {
    let about_classes = proof.axioms().filter(|axiom| !matches!(axiom.component, Component::SubObjectPropertyOf(_)));
    about_classes.map(|axiom| render_axiom(axiom, &|iri| name(knowledge, iri))).collect()
}

/// The asserted facts about `subject` that a proof starts from: "lies beneath Sky", "is blue in colour".
fn facts(knowledge: &Knowledge, proof: &Proof, subject: IndividualId) -> Vec<String> {
    let role = |role| spoken(local_name(knowledge.reasoner().role_iri(role)));
    let label_of = |wanted| {
        proof.assertions().find_map(|assertion| match assertion {
            Assertion::Type(individual, class) if individual == wanted => Some(class_name(knowledge, class)),
            _ => None,
        })
    };
    let words = |assertion| match assertion {
        Assertion::Type(_, class) if class == knowledge.signature.photo => None,
        Assertion::Type(_, class)
            if let Some(at) = knowledge.signature.conditions.iter().position(|&condition| condition == class) =>
        {
            Some(format!("is {:?}", Condition::ALL[at]).to_lowercase())
        }
        Assertion::Type(_, class)
            if let Some(concept) = knowledge.concept_of(class).map(|id| knowledge.domain().concept(id))
                && !concept.unless.is_empty() =>
        {
            Some(format!(
                "is no {}",
                concept.unless.iter().map(|&id| knowledge.domain().name(id)).collect::<Vec<_>>().join(" and no ")
            ))
        }
        Assertion::Link(from, property, to) if from == subject && property == knowledge.signature.has_region => {
            Some(format!("shows {}", label_of(to).unwrap_or_else(|| "a region".to_owned())))
        }
        Assertion::Type(individual, class) if individual == subject => {
            let is_phrase = knowledge.phrases.iter().any(|phrase| phrase.1 == class);
            let name = class_name(knowledge, class);
            let is_circumstance = class != knowledge.signature.region
                && knowledge.reasoner().class_iri(class).starts_with(vocabulary::CORE)
                && name != "Unknown";
            Some(format!(
                "{} {}",
                if is_phrase { "looks like" } else { "is" },
                if is_circumstance { spoken(&name) } else { name }
            ))
        }
        Assertion::Some(individual, _, class) if individual == subject => {
            // The value as the axioms use it: blue, where light vivid blue was measured.
            let measured = Value::all().find(|value| knowledge.signature.values[value.index()] == class)?;
            let is_used = |value: &Value| {
                let used = knowledge.reasoner().class_iri(knowledge.signature.values[value.index()]);
                proof.axioms().any(|axiom| matches!(&axiom.component, Component::SubClassOf(axiom) if axiom.sup == vocabulary::class(used)))
            };
            Some(measured.superclasses().iter().copied().find(is_used).unwrap_or(measured).phrase())
        }
        Assertion::Link(from, property, to) if from == subject => {
            Some(format!("{} {}", role(property), label_of(to).unwrap_or_else(|| "a region".to_owned())))
        }
        _ => None,
    };
    proof.assertions().filter_map(words).collect()
}

fn derived(knowledge: &Knowledge, abox: &ABox, individual: IndividualId, concept: ConceptId) -> Derived {
    let proof = abox.prove(individual, knowledge.class(concept)).unwrap_or_default();
    let concept = knowledge.domain().name(concept).to_owned();
    Derived { concept, facts: facts(knowledge, &proof, individual), axioms: axioms(knowledge, &proof) }
}

/// The weightiest evidence for a label, and why no label of a higher degree took its place.
fn reasons(label: &Standing, withdrawn: &[Withdrawn], overtaking: Option<String>) -> Vec<String> {
    let mut reasons = Vec::new();
    for plain in label.evidence.iter().filter(|piece| piece.weight > 0.0).filter_map(|piece| piece.plain.as_ref()) {
        reasons.extend((reasons.len() < REASONS && !reasons.contains(plain)).then(|| plain.clone()));
    }
    if reasons.is_empty() {
        reasons.push("Nothing speaks clearly for any concept.".to_owned());
    }
    let ruled_out = |Withdrawn { concept, cause, of_other_region, .. }: &Withdrawn| {
        let subject = if *of_other_region { "a surer region" } else { "it" };
        format!("A rule says that it cannot be {concept}, for {subject} {}.", cause.facts.join(" and "))
    };
    reasons.extend(withdrawn.iter().map(ruled_out));
    reasons.extend(overtaking);
    reasons
}

impl Reasoned {
    /// Explains one of the annotation's segments.
    pub fn explain(&self, segment: usize) -> Explanation {
        let knowledge = &self.segments.knowledge;
        let annotation = self.whole();
        let domain = knowledge.domain();
        let measures = &self.segments.analysis.segments[segment];
        let withdrawals: Vec<&Withdrawal> =
            annotation.withdrawals.iter().filter(|withdrawal| withdrawal.segment == segment).collect();
        let label = self.state.labels[segment];
        let scores = &self.state.scores[segment];
        let lost =
            |other: usize| withdrawals.iter().any(|withdrawal| withdrawal.concept == self.segments.concept(other));
        let others = (1..scores.len()).filter(|&other| other != label && !lost(other));
        let runner_up = others.rev().max_by(|&a, &b| scores[a].total_cmp(&scores[b]));
        let region = annotation.segments[segment].region;
        let logical =
            annotation.regions[region].types.iter().filter(|&&concept| domain.concept(concept).kind == Kind::Logical);
        let fact = |feature| {
            let name = format!("{feature:?}").to_lowercase();
            let value = measures.facts.get(feature).words().trim_end_matches(&format!("-{name}")).to_owned();
            (name, value)
        };
        let overtaking = runner_up.and_then(|other| self.overtaking(segment, other));
        let label = self.standing(segment, label);
        let runner_up = runner_up.map(|other| self.standing(segment, other));
        let withdrawn: Vec<Withdrawn> = withdrawals.iter().map(|withdrawal| self.withdrawn(withdrawal)).collect();
        Explanation {
            reasons: reasons(&label, &withdrawn, overtaking),
            segment,
            region,
            cover: annotation.regions[region].cover,
            bbox: annotation.regions[region].bbox,
            facts: Feature::ALL.map(fact).into(),
            label,
            runner_up,
            withdrawn,
            logical: logical
                .map(|&concept| derived(knowledge, &self.merged.abox, self.merged.individuals[region], concept))
                .collect(),
            resembles: measures
                .embedding
                .as_ref()
                .map(|embedding| knowledge.resemblances(embedding, 3))
                .unwrap_or_default(),
        }
    }

    /// Explains the segment at a pixel of the upright, full-size photo.
    pub fn explain_at(&self, x: u32, y: u32) -> Result<Explanation, Error> {
        let Annotation { path, width, height, .. } = &self.annotation;
        let outside = || Error::Outside { photo: path.clone(), point: (x, y), size: (*width, *height) };
        Ok(self.explain(self.annotation.segment_at(x, y).ok_or_else(outside)?))
    }

    /// Why the photo is each of its scenes.
    pub fn explain_scenes(&self) -> Vec<Derived> {
        let explain =
            |&scene: &ConceptId| derived(&self.segments.knowledge, &self.merged.abox, self.merged.photo, scene);
        self.annotation.scenes.iter().map(explain).collect()
    }

    /// The segments that tell a photo's story: the largest of each region that counts, the largest region first, and
    /// then those that lost a label.
    pub fn telling_segments(&self) -> Vec<usize> {
        let annotation = self.whole();
        let segments = &self.segments;
        let mut regions: Vec<usize> =
            (0..annotation.regions.len()).filter(|&region| annotation.regions[region].counts).collect();
        regions.sort_by(|&a, &b| annotation.regions[b].cover.total_cmp(&annotation.regions[a].cover));
        let members = |region| {
            (0..annotation.segments.len()).filter(move |&segment| annotation.segments[segment].region == region)
        };
        let mut telling: Vec<usize> = regions
            .into_iter()
            .filter_map(|region| members(region).max_by_key(|&segment| segments.areas[segment]))
            .collect();
        for withdrawal in &annotation.withdrawals {
            telling.extend((!telling.contains(&withdrawal.segment)).then_some(withdrawal.segment));
        }
        telling
    }

    /// Why a segment does not have another label, if that has the higher degree.
    fn overtaking(&self, segment: usize, other: usize) -> Option<String> {
        let knowledge = &self.segments.knowledge;
        let label = self.state.labels[segment];
        let degrees = self.degrees(segment);
        if degrees[other] <= degrees[label] {
            return None;
        }
        let [winner, rival] = [label, other].map(|label| knowledge.domain().name(self.segments.concept(label)));
        let family =
            knowledge.taxonomy.path(label).iter().find(|&ancestor| !knowledge.taxonomy.path(other).contains(ancestor));
        let family = family.filter(|&&family| {
            knowledge.is_calibrated() && self.segments.degree_within(&degrees, family) >= degrees[other]
        });
        Some(match (self.decided_by[segment], family) {
            (DecidedBy::Body, _) => format!("It is part of one body, which as a whole is {winner}."),
            (DecidedBy::Alike, _) => format!("The parts of the photo that look like it are {winner} on the whole."),
            (DecidedBy::Own, Some(&family)) => {
                format!("The kinds of {} together have a higher degree than {rival}.", knowledge.domain().name(family))
            }
            (DecidedBy::Own, None) => format!(
                "{winner} led when the labels were chosen. {rival} has the higher degree only through the final labels \
                 around it, which were chosen at the same time."
            ),
        })
    }

    fn standing(&self, segment: usize, label: usize) -> Standing {
        let knowledge = &self.segments.knowledge;
        let abox = &self.state.abox;
        let individual = self.segments.individuals[segment];
        let candidate = &knowledge.candidates[label];
        let concept = knowledge.domain().name(self.segments.concept(label));
        let weighed =
            |class| knowledge.weight(class).filter(|weight| weight.0 == label).map(|weight| (class, weight.1));
        let (grades, others): (Vec<_>, Vec<_>) =
            abox.types(individual).filter_map(weighed).partition(|(class, _)| candidate.grades.contains(class));
        let mut evidence = Vec::new();
        // The grades imply each other, so they are told as one.
        if let Some(grade) = candidate.grades.iter().rposition(|&grade| abox.has_type(individual, grade)) {
            let looks = if label == 0 { "unlike anything taught".to_owned() } else { format!("like {concept}") };
            let degree = match crate::knowledge::GRADES[grade] {
                _ if label == 0 => "",
                0.7.. => "very much ",
                0.4.. => "",
                _ => "a little ",
            };
            evidence.push(Piece {
                plain: Some(format!("It looks {degree}{looks}.")),
                fact: format!("looks {looks} to a grade of {}", crate::knowledge::GRADES[grade]),
                axiom: class_name(knowledge, candidate.grades[grade]),
                weight: grades.iter().map(|grade| grade.1).sum(),
            });
        }
        for (class, weight) in others {
            let proof = abox.prove(individual, class).unwrap_or_default();
            let axiom = axioms(knowledge, &proof).pop().unwrap_or_else(|| class_name(knowledge, class));
            let fact = match facts(knowledge, &proof, individual).join(" and ") {
                _ if class == candidate.taught && label == 0 => "is transparent, or a frame".to_owned(),
                _ if class == candidate.taught => format!(
                    "was taught as {}",
                    self.segments.corrected[segment].taught.map_or(concept, |taught| knowledge.domain().name(taught))
                ),
                _ if class == candidate.rejected => format!("was rejected as {concept}"),
                fact if fact == "is Region" => format!("starts from how common {concept} is"),
                fact => fact,
            };
            let plain = match fact.strip_suffix(concept) {
                _ if fact.starts_with("starts from") => None,
                Some(_) if class != candidate.taught && class != candidate.rejected => {
                    Some(format!("There is more {concept} near it."))
                }
                _ => Some(format!("It {fact}.")),
            };
            evidence.push(Piece { fact, axiom, weight, plain });
        }
        evidence.sort_by(|a, b| b.weight.abs().total_cmp(&a.weight.abs()));
        let held: Vec<ClassId> =
            candidate.mu_concepts.iter().copied().filter(|&class| abox.has_type(individual, class)).collect();
        let is_direct = |&&class: &&ClassId| {
            !held.iter().any(|&other| other != class && knowledge.reasoner().subsumes(class, other))
        };
        let mu_concepts = held.iter().filter(is_direct).map(|&class| class_name(knowledge, class)).collect();
        Standing { concept: concept.to_owned(), degree: self.degrees(segment)[label], mu_concepts, evidence }
    }

    fn withdrawn(&self, withdrawal: &Withdrawal) -> Withdrawn {
        let knowledge = &self.segments.knowledge;
        let then = self.segments.labelled(withdrawal.labels.clone());
        let cause = if withdrawal.merged {
            let merged = merge::merge(&self.segments, &then);
            derived(
                knowledge,
                &merged.abox,
                merged.individuals[merged.region_of[withdrawal.subject]],
                withdrawal.non_concept,
            )
        } else {
            derived(knowledge, &then.abox, self.segments.individuals[withdrawal.subject], withdrawal.non_concept)
        };
        let concept = knowledge.domain().name(withdrawal.concept).to_owned();
        Withdrawn { concept, degree: withdrawal.degree, of_other_region: withdrawal.is_of_other, cause }
    }
}

impl Standing {
    fn write_evidence(&self, out: &mut fmt::Formatter, shown: usize) -> fmt::Result {
        let (first, rest) = self.evidence.split_at(shown.min(self.evidence.len()));
        first
            .iter()
            .try_for_each(|piece| writeln!(out, "    {:+6.2}  It {}.  [{}]", piece.weight, piece.fact, piece.axiom))?;
        match rest.iter().map(|piece| piece.weight).sum::<f32>() {
            _ if rest.is_empty() => Ok(()),
            sum => writeln!(out, "    {sum:+6.2}  from {} slighter ones", rest.len()),
        }
    }
}

impl fmt::Display for Derived {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "{}, for it {}.", self.concept, self.facts.join(" and "))?;
        self.axioms.iter().try_for_each(|axiom| writeln!(out, "            [{axiom}]"))
    }
}

impl fmt::Display for Explanation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let Self { region, segment, label, bbox: [x, y, width, height], .. } = self;
        writeln!(
            out,
            "Region {region} is {}. It covers {:.1} % of the photo, within {x},{y},{width},{height}.",
            label.concept,
            100.0 * self.cover
        )?;
        writeln!(out, "  {}", self.reasons.join(" "))?;
        let facts: Vec<String> = self.facts.iter().map(|(feature, value)| format!("{feature} {value}")).collect();
        writeln!(out, "  Its segment {segment} has these facts: {}.", facts.join(", "))?;
        let direct = if label.mu_concepts.is_empty() {
            String::new()
        } else {
            format!(" It is a {}.", label.mu_concepts.join(", a "))
        };
        writeln!(
            out,
            "  Its degree for {} is {:.2}.{direct} The evidence, with its weights:",
            label.concept, label.degree
        )?;
        label.write_evidence(out, SHOWN_FOR_LABEL)?;
        if let Some(other) = &self.runner_up {
            writeln!(out, "  The runner-up is {}, with a degree of {:.2}.", other.concept, other.degree)?;
            other.write_evidence(out, SHOWN_FOR_RUNNER_UP)?;
        }
        for Withdrawn { concept, degree, of_other_region, cause } in &self.withdrawn {
            let subject = if *of_other_region { "another region" } else { "it" };
            write!(
                out,
                "  A constraint withdrew {concept}, which at a degree of {degree:.2} cost least to give up: {subject} was a {cause}"
            )?;
        }
        self.logical.iter().try_for_each(|logical| write!(out, "  The region is also a {logical}"))?;
        let example = |like: &Resemblance| {
            let whose = if like.example.is_some() { "your" } else { "the shipped" };
            format!("{whose} {} in {} ({:.2})", like.concept, like.photo, like.similarity)
        };
        if !self.resembles.is_empty() {
            writeln!(
                out,
                "  It most resembles {}.",
                self.resembles.iter().map(example).collect::<Vec<_>>().join(", ")
            )?;
        }
        Ok(())
    }
}
