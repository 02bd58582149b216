//! The words of a query: concepts with their synonyms and plurals, values of features, relations and properties.

use serde::Serialize;

use super::dictionary::Languages;
use super::english::{RELATIONS, is_keyword};
use super::measures::DATE_WORDS;
use crate::dataset::{label_forms, label_key};
use crate::features::{Feature, Value};
use crate::knowledge::Kind;
use crate::knowledge::vocabulary::core;
use crate::library::Edition;
use crate::library::matching::plan::Planner;
use crate::logic::model::*;
use crate::logic::{NameKind, local_name};
use crate::spelling;
use crate::words::{self, Phrase, spoken};

const CONNECTIVES: [&str; 5] = ["and", "or", "not", "with", "without"];
/// What a word of the query language stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum WordKind {
    /// A kind of photo.
    Scene,
    /// A kind of region, or a synonym of one.
    Concept,
    /// How one region lies to another.
    Relation,
    /// A connective, or a word that a date follows.
    Keyword,
    /// A colour or a texture.
    Feature,
}

/// A word to offer for completion.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
pub struct Word {
    /// As it is typed: in quotes, if it would otherwise be misread.
    pub text: String,
    /// What it stands for.
    pub kind: WordKind,
}

/// A concept's name as it is typed in a query.
pub fn as_typed(name: &str) -> String {
    let name = spoken(name);
    let is_plain = name.chars().all(|letter| letter.is_alphanumeric() || " -_".contains(letter)) && !is_keyword(&name);
    if is_plain { name } else { format!("“{name}”") }
}

impl Edition {
    pub(super) fn languages(&self) -> &Languages {
        self.lexicon().languages.get_or_init(|| Languages::load(self))
    }

    /// The class of a concept or scene, in the singular or the plural.
    pub(super) fn noun(&self, name: &str) -> Option<Iri> {
        let domain = self.domain();
        label_forms(name).find_map(|form| match domain.find(&form) {
            Some(concept) => Some(iri(&domain.concept(concept).iri)).filter(|class| !self.is_non_concept(class)),
            None => {
                ["Photo", "Region"].iter().find(|word| word.eq_ignore_ascii_case(&form)).map(|word| iri(&core(word)))
            }
        })
    }

    /// The concepts and scenes that single words of a phrase name.
    pub(super) fn nouns_in(&self, phrase: &str) -> Vec<Iri> {
        let is_ours = |class: &Iri| self.domain().by_iri(class).is_some();
        phrase.split_whitespace().filter_map(|word| self.noun(word)).filter(is_ours).collect()
    }

    /// A non-concept marks a contradiction, which labelling resolves, so no photo is found by it.
    fn is_non_concept(&self, class: &str) -> bool {
        self.domain().by_iri(class).is_some_and(|id| matches!(self.domain().concept(id).kind, Kind::NonConcept(_)))
    }

    /// "not water", for a non-concept's name or any "non water".
    pub(super) fn denial(&self, name: &str) -> Option<String> {
        let key = label_key(local_name(name));
        let domain = self.domain();
        let denied = match domain.find(&key).map(|id| &domain.concept(id).kind) {
            Some(&Kind::NonConcept(denied)) => denied,
            _ => domain.by_iri(&self.noun(key.strip_prefix("non")?)?)?,
        };
        Some(format!("not {}", spoken(domain.name(denied))))
    }

    /// The phrase by which a shipped concept's name or synonym finds more, where photos are described.
    pub(super) fn gain(&self, name: &str) -> Option<Phrase> {
        self.has_words().then(|| words::of_vocabulary(name))?
    }

    /// A feature's value.
    pub(super) fn adjective(&self, name: &str) -> Option<Value> {
        self.lexicon().values.get(&label_key(name).replace("grey", "gray")).copied()
    }

    /// The property that a word between two regions stands for.
    pub(super) fn relation(&self, name: &str) -> Option<Iri> {
        let is_feature = |property: &Iri| !Planner::new(self.domain()).features(property).is_empty();
        self.property(name).filter(|property| **property != core("hasRegion") && !is_feature(property))
    }

    /// A property of the ontology's comes before an everyday word of the same spelling.
    fn property(&self, name: &str) -> Option<Iri> {
        let key = label_key(name);
        let everyday = || RELATIONS.iter().find(|(word, _)| label_key(word) == key).map(|word| iri(&core(word.1)));
        let declared = self.lexicon().properties.get(&key).cloned();
        declared.or_else(|| self.undeclared(NameKind::Property, name)).or_else(everyday)
    }

    fn is_known(&self, kind: NameKind, iri: &str) -> bool {
        let reasoner = self.domain().reasoner();
        match kind {
            NameKind::Class => reasoner.class(iri).is_some(),
            NameKind::Property => iri != TOP_PROPERTY && reasoner.role(iri).is_some(),
            NameKind::Individual => reasoner.abox().named(iri).is_some(),
        }
    }

    /// What an ontology uses without declaring it, in the namespace of one of its prefixes or of OWL.
    fn undeclared(&self, kind: NameKind, local: &str) -> Option<Iri> {
        let prefixes = self.domain().ontologies().iter().flat_map(|ontology| &ontology.prefixes);
        let spaces = prefixes.map(|(_, space)| space.as_str()).chain(THING.strip_suffix("Thing"));
        spaces.map(|space| format!("{space}{local}")).find(|full| self.is_known(kind, full)).map(|full| iri(&full))
    }

    /// What a name means in Manchester syntax, where it may also have a prefix or be an IRI. The filler of a feature's
    /// property is a value, even if a concept has the same name.
    pub(super) fn resolve(&self, kind: NameKind, name: &str, after_feature: bool) -> Option<Iri> {
        let local = local_name(name);
        let value = || self.adjective(local).map(|value| iri(&core(value.name())));
        let noun = || self.noun(local);
        let by_name = || match kind {
            NameKind::Class if after_feature => value().or_else(noun),
            NameKind::Class => noun().or_else(value),
            NameKind::Property => self.property(local),
            NameKind::Individual => self.lexicon().individuals.get(&label_key(local)).cloned(),
        };
        let found = self.is_known(kind, name).then(|| iri(name)).or_else(by_name);
        found.or_else(|| self.undeclared(kind, local)).filter(|found| !self.is_non_concept(found))
    }

    /// The everyday words of the query language: scenes first, then concepts, relations, keywords and features.
    pub fn words(&self) -> Vec<Word> {
        let keywords = || CONNECTIVES.into_iter().chain(DATE_WORDS);
        let mut words = Vec::new();
        for concept in self.domain().concepts().iter().filter(|concept| !matches!(concept.kind, Kind::NonConcept(_))) {
            let kind = if concept.kind == Kind::Scene { WordKind::Scene } else { WordKind::Concept };
            let names = [&concept.name].into_iter().chain(&concept.synonyms);
            words.extend(names.map(|name| Word { text: as_typed(name), kind }));
        }
        let is_everyday = |value: &Value| match value.feature() {
            Feature::Colour => {
                value.superclasses().iter().all(|above| above.superclasses().is_empty())
                    && value.words().split('-').count() == 1
            }
            feature => feature == Feature::Texture && value.superclasses().is_empty(),
        };
        let word = |kind| move |text: &str| Word { text: text.to_owned(), kind };
        words.extend(RELATIONS.iter().map(|relation| relation.0).map(word(WordKind::Relation)));
        words.extend(keywords().map(word(WordKind::Keyword)));
        words.extend(Value::all().filter(is_everyday).map(|value| word(WordKind::Feature)(&spoken(value.name()))));
        words.sort_by(|a, b| (a.kind, &a.text).cmp(&(b.kind, &b.text)));
        let mut seen = rustc_hash::FxHashSet::default();
        words.retain(|word| seen.insert(word.text.clone()));
        words
    }

    /// The known name that is nearest to one of some readings of a mistyped one, if any is near, with that reading's
    /// position.
    pub(super) fn nearest(&self, readings: &[&str], kind: NameKind) -> Option<(usize, String)> {
        let denial = readings.iter().enumerate().find_map(|(position, name)| Some((position, self.denial(name)?)));
        if denial.is_some() && kind == NameKind::Class {
            return denial;
        }
        let properties = self.lexicon().properties.values().map(|property| local_name(property).to_owned());
        let words = self.words().into_iter().map(|word| word.text).filter(|_| kind == NameKind::Class);
        let known: Vec<String> = words.chain(properties).collect();
        let near = |(position, reading): (usize, &&str)| {
            let (name, distance) =
                spelling::nearest(&label_key(reading), known.iter().map(|name| (label_key(name), name)))?;
            Some((distance, position, name.clone()))
        };
        readings.iter().enumerate().filter_map(near).min().map(|(_, position, name)| (position, name))
    }
}
