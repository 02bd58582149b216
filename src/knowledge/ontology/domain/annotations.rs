//! Reads what the ontologies' annotations say of each class.

use std::collections::BTreeSet;

use palette::{FromColor, Hsv, Oklch, Srgb};

use super::concept::{ConceptId, is_typed, title};
use super::{Concept, Domain, Kind, PREFERRED_LABEL, SYNONYM};
use crate::dataset::label_key;
use crate::knowledge::ontology::vocabulary::{LABEL, annotations, core, value_text};
use crate::knowledge::{Error, Result};
use crate::logic::local_name;
use crate::words::Phrase;

/// The least cover of a concept for which the ontology states none.
const DEFAULT_LEAST_COVER: f32 = 0.005;

/// How far a concept's colour may lie from the one that it inherits: in degrees of hue, and in Oklab's lightness.
const HUE_SPREAD: f32 = 30.0;
const LEAST_LIGHTNESS_STEP: f32 = 0.08;
const LIGHTNESS_SPREAD: f32 = 0.2;
/// A colour that is lighter than this has darker kin, and the others lighter kin.
const LIGHT: f32 = 0.68;

impl Domain {
    /// Whether a concept counts in the greenness of vegetation.
    pub(crate) fn is_vegetation(&self, concept: ConceptId) -> bool {
        self.ids().any(|above| self.concept(above).is_vegetation && self.is_a(concept, above))
    }

    /// Reads each class's annotations.
    pub(super) fn describe(&self) -> Result<Vec<Concept>> {
        let mut notes = vec![Vec::new(); self.classes.len()];
        for (subject, property, value) in self.ontologies.iter().flat_map(annotations) {
            if let Some(id) = self.by_iri.get(subject) {
                notes[id.0].push((property, value_text(value)));
            }
        }
        let values = |id: ConceptId, wanted: &str| -> Vec<&str> {
            notes[id.0].iter().filter(|(property, _)| *property == wanted).map(|&(_, value)| value.trim()).collect()
        };
        let excuses: BTreeSet<&str> = self.ids().flat_map(|id| values(id, &core("unless"))).collect();
        let above_others = |id| self.ids().any(|other| other != id && self.is_a(other, id));
        let photo = self.reasoner.class(&core("Photo")).expect("the vocabulary has it");
        let describe = |id: ConceptId| {
            let class = self.classes[id.0];
            let iri = self.reasoner.class_iri(class);
            let invalid = |property, value: &str, expected| Error::Annotation {
                class: iri.to_owned(),
                property,
                value: value.to_owned(),
                expected,
            };
            let kind = match (values(id, &core("denies")).first(), values(id, &core("kind")).first()) {
                (Some(denied), _) => {
                    let by_name = || {
                        self.by_iri
                            .iter()
                            .filter(|(iri, _)| label_key(local_name(iri)) == label_key(denied))
                            .map(|(_, id)| id)
                            .min()
                    };
                    let found = self.by_iri.get(*denied).or_else(by_name);
                    let found = found.filter(|denied| {
                        !self.reasoner.subsumes(photo, self.classes[denied.0])
                            && !values(**denied, &core("kind")).contains(&"scene")
                    });
                    Kind::NonConcept(*found.ok_or_else(|| invalid("denies", denied, "the IRI of a class of regions"))?)
                }
                (_, Some(kind)) => match kind.to_lowercase().as_str() {
                    "base" => Kind::Base,
                    "logical" => Kind::Logical,
                    "scene" | "condition" => Kind::Scene,
                    _ => return Err(invalid("kind", kind, "\"base\", \"logical\", \"scene\" or \"condition\"")),
                },
                _ if self.reasoner.subsumes(photo, class) => Kind::Scene,
                _ => Kind::General,
            };
            if let Some(weight) =
                values(id, &core("weight")).iter().find(|weight| !weight.parse().is_ok_and(f32::is_finite))
            {
                return Err(invalid("weight", weight, "a number such as 0.5"));
            }
            // A class inherits the least cover of the nearest superclass that states one.
            let mut above: Vec<ConceptId> = self.ids().filter(|&other| self.is_a(id, other)).collect();
            above.sort_by_key(|other| std::cmp::Reverse(self.reasoner.superclasses(self.classes[other.0]).count()));
            let least_cover = match above.iter().find_map(|&other| values(other, &core("leastCover")).pop()) {
                Some(cover) => (cover.parse().ok().filter(|cover| (0.0..=1.0).contains(cover)))
                    .ok_or_else(|| invalid("leastCover", cover, "a number from 0 to 1, such as 0.02"))?,
                None => DEFAULT_LEAST_COVER,
            };
            let mut names = [PREFERRED_LABEL, LABEL].map(|property| values(id, property));
            names[1].sort_by_key(|label| label_key(label) != label_key(local_name(iri)));
            names[0].reverse();
            let mut names = names.concat().into_iter().map(String::from);
            let name = names.next().unwrap_or_else(|| local_name(iri).to_owned());
            let colour = match values(id, &core("overlayColor")).last() {
                Some(colour) => (colour.parse::<Srgb<u8>>().map(Into::into))
                    .map_err(|_| invalid("overlayColor", colour, "a colour such as \"#3a7bd5\""))?,
                None if id == ConceptId::UNKNOWN => [0; 3],
                None => {
                    let stated = |&other: &ConceptId| values(other, &core("overlayColor")).pop()?.parse().ok();
                    colour_of(&name, above.iter().find_map(stated))
                }
            };
            let mut synonyms: Vec<String> = names.chain(values(id, SYNONYM).into_iter().map(String::from)).collect();
            let mut seen = BTreeSet::from([name.clone()]);
            synonyms.retain(|synonym| seen.insert(synonym.clone()));
            let parents = self
                .reasoner
                .direct_superclasses(class)
                .filter_map(|parent| self.by_iri(self.reasoner.class_iri(parent)));
            let mut descriptions: Vec<Phrase> = values(id, &core("describedAs")).into_iter().map(Phrase::new).collect();
            if let Some(grade) = values(id, &core("leastGrade")).pop() {
                let least = grade.parse().ok().filter(|grade| 0.0 < *grade && *grade < 1.0);
                let least =
                    least.ok_or_else(|| invalid("leastGrade", grade, "a number between 0 and 1, such as 0.7"))?;
                for phrase in &mut descriptions {
                    phrase.least = least;
                }
            }
            let parents: Vec<ConceptId> = parents.collect();
            let is_above = |other: &ConceptId| self.is_a(id, *other) && !self.is_a(*other, id);
            let marked = values(id, &core("family"))
                .iter()
                .filter_map(|iri| self.by_iri(iri))
                .rfind(|&candidate| candidate == id || is_above(&candidate));
            let family = marked.or(parents.iter().copied().filter(is_above).min()).filter(|&family| family != id);
            let excused = |class: &&str| {
                self.by_iri(class).ok_or_else(|| invalid("unless", class, "the IRI of a class of regions"))
            };
            let unless = values(id, &core("unless")).iter().map(excused).collect::<Result<_>>()?;
            let says =
                |property, word: &str| values(id, &core(property)).iter().any(|value| value.eq_ignore_ascii_case(word));
            let is_evidence = !values(id, &core("evidenceFor")).is_empty() && kind == Kind::General
                || excuses.contains(iri) && kind == Kind::General && !above_others(id);
            let keyword = match values(id, &core("keyword")).pop() {
                Some(keyword) => Some(keyword.to_owned()).filter(|keyword| !keyword.is_empty()),
                None if is_evidence || id == ConceptId::UNKNOWN || matches!(kind, Kind::NonConcept(_)) => None,
                None if is_typed(&name, iri) => Some(name.clone()),
                None => Some(self.without_ending(&title(&name, iri)).to_owned()),
            };
            let is_condition = says("kind", "condition");
            let is_fallback = says("fallback", "true");
            let is_vegetation = says("isVegetation", "true");
            let iri = iri.to_owned();
            Ok(Concept {
                iri,
                name,
                synonyms,
                kind,
                least_cover,
                colour,
                parents,
                descriptions,
                keyword,
                is_condition,
                is_evidence,
                is_fallback,
                family,
                is_whole_body: says("isWholeBody", "true"),
                is_vegetation,
                unless,
            })
        };
        self.ids().map(describe).collect()
    }
}

/// A clear colour, near that of a superclass if one has any. It depends on nothing else but the name, so that it stays
/// the same as concepts come and go.
fn colour_of(name: &str, inherited: Option<Srgb<u8>>) -> [u8; 3] {
    let [first, second, third, ..] =
        blake3::hash(label_key(name).as_bytes()).as_bytes().map(|byte| f32::from(byte) / 256.0);
    let colour = match inherited {
        Some(inherited) => {
            let mut colour = Oklch::from_color(inherited.into_format::<f32>());
            let step = LEAST_LIGHTNESS_STEP + LIGHTNESS_SPREAD * second;
            colour.hue += HUE_SPREAD * (2.0 * first - 1.0);
            colour.l += if colour.l > LIGHT { -step } else { step };
            Srgb::from_color(colour)
        }
        None => Srgb::from_color(Hsv::new(360.0 * first, 0.5 + 0.45 * second, 0.65 + 0.35 * third)),
    };
    colour.into_format().into()
}
