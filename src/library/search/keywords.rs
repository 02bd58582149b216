//! The keywords that only the library can give: a photo's subjects, and what a search asked for and found.

use std::sync::Arc;

use crate::annotate::{Analysed, Ground, KeywordEvidence, Reasoned};
use crate::dataset::{label_forms, label_key};
use crate::export::Request;
use crate::knowledge::Domain;
use crate::library::matching::subjects::{self, QuerySubject, Subject};
use crate::library::{Edition, Error, Library, PhotoId, Query, Result};
use crate::vector;
use crate::words::{self, Phrase, TextEmbedding};

/// Below this margin, the look of the whole photo speaks against a scene or a logical concept.
const UNLIKE_MARGIN: f32 = -1.0;

/// A keyword, and the vector of its words.
struct Candidate {
    keyword: String,
    text_embedding: Arc<TextEmbedding>,
}

/// Finds the keywords of the photos of one export.
pub struct Keyworder<'a> {
    library: &'a Library,
    edition: &'a Edition,
    query: Option<&'a Query>,
    /// The shipped subjects. Even where they are not offered, they judge those that were written earlier.
    shipped: Vec<Candidate>,
    /// The user's own subjects.
    listed: Vec<Candidate>,
    /// The concepts whose names say what a photo looks like.
    named: Vec<Candidate>,
    subjects: Vec<QuerySubject>,
    /// The grade from which a phrase that was asked for is sure.
    least_grade: f32,
    /// The grade that the user demands of any keyword.
    demanded_grade: f32,
}

impl<'a> Keyworder<'a> {
    /// Gets the vectors, which takes the text model only for a list of the user's.
    pub fn new(
        library: &'a Library,
        edition: &'a Edition,
        query: Option<&'a Query>,
        request: &Request,
    ) -> Result<Self> {
        let has_words = edition.has_words() && library.read(|tables| tables.has_descriptions())?;
        if edition.keywords.is_some() && !has_words {
            return Err(Error::KeywordsWithoutWords);
        }
        let candidate = |text: &str, keyword: String| -> Result<Candidate> {
            Ok(Candidate { keyword, text_embedding: edition.setup.text_embedding(&Phrase::new(text).text)? })
        };
        let shipped = words::shipped_subjects()
            .filter(|_| has_words)
            .filter_map(|text| Some(candidate(text, in_ontology(text, edition.domain())?)));
        let listed = edition.keywords.as_deref().unwrap_or_default().iter();
        // With a least degree of 0, the user wants every label.
        let named = edition.domain().concepts().iter().filter(|_| has_words && request.least_degree() > 0.0);
        let named = named.filter_map(|concept| {
            let name = words::of_vocabulary(edition.domain().without_ending(&words::spoken(&concept.name)))?;
            Some(candidate(&name.text, concept.keyword.clone()?))
        });
        Ok(Self {
            library,
            edition,
            query,
            shipped: shipped.collect::<Result<_>>()?,
            listed: listed.map(|keyword| candidate(keyword, keyword.clone())).collect::<Result<_>>()?,
            named: named.collect::<Result<_>>()?,
            subjects: query.map_or_else(Vec::new, |query| subjects::all(&query.plan, edition.domain())),
            least_grade: request.least_degree(),
            demanded_grade: request.least_degree.unwrap_or(0.0),
        })
    }

    /// The subjects that may be written. With `--classes`, the user has said which words they want.
    fn offered(&self) -> &[Candidate] {
        if self.edition.keywords.is_some() || self.edition.in_classes.is_some() { &self.listed } else { &self.shipped }
    }

    pub fn findings(&self, photo: PhotoId, analysed: &Analysed, reasoned: &Reasoned) -> Result<KeywordEvidence> {
        let mut findings = KeywordEvidence::default();
        let description = analysed.description.as_ref().filter(|_| !self.shipped.is_empty());
        let image_embedding = description.map(|description| description.whole());
        if let Some(image_embedding) = image_embedding {
            for Candidate { keyword, text_embedding } in self.shipped.iter().chain(&self.listed) {
                findings.resembles.insert(label_key(keyword), image_embedding.margin(text_embedding) >= 0.0);
            }
            let unlike = self.named.iter().filter(|name| image_embedding.margin(&name.text_embedding) < UNLIKE_MARGIN);
            findings.unlike = Some(unlike.map(|name| name.keyword.clone()).collect());
            let margins: Vec<f32> =
                self.offered().iter().map(|subject| image_embedding.margin(&subject.text_embedding)).collect();
            for position in words::sure_subjects(&margins) {
                if vector::sigmoid(margins[position]) >= self.demanded_grade {
                    findings.keywords.push((self.offered()[position].keyword.clone(), Ground::Words));
                }
            }
        }
        let Some(query) = self.query.filter(|_| !self.subjects.is_empty()) else { return Ok(findings) };
        let why = self.library.explain_file(photo, &analysed.path, query)?.why;
        for QuerySubject { condition, subject } in &self.subjects {
            // A part may hold through one of its alternatives only, so each thing is checked too.
            let is_reason = why.iter().any(|reason| reason.condition == *condition);
            match (subject, image_embedding) {
                (&Subject::Concept(concept), _)
                    if is_reason && reasoned.shows(concept) && reasoned.is_chosen(concept) =>
                {
                    let keyword = self.edition.domain().concept(concept).keyword.clone();
                    findings.keywords.extend(keyword.map(|keyword| (keyword, Ground::Labels)));
                }
                (Subject::Phrase(phrase), Some(image_embedding)) if let Some(keyword) = self.spelling(&phrase.text) => {
                    let margin = image_embedding.margin(&*self.edition.setup.text_embedding(&phrase.text)?);
                    *findings.resembles.entry(label_key(&keyword)).or_default() |= margin >= 0.0;
                    if is_reason && margin >= 0.0 && vector::sigmoid(margin) >= self.least_grade {
                        findings.keywords.push((keyword, Ground::Words));
                    }
                }
                _ => {}
            }
        }
        Ok(findings)
    }

    /// The keyword for a phrase of the query: that of a list, so that `boats` gives Boat, or else its own words.
    fn spelling(&self, text: &str) -> Option<String> {
        let forms: Vec<String> = label_forms(text).collect();
        let known =
            self.listed.iter().chain(&self.shipped).find(|subject| forms.contains(&label_key(&subject.keyword)));
        if let Some(subject) = known {
            return Some(subject.keyword.clone());
        }
        let mut letters = text.chars();
        let capitalised: String = letters.next().into_iter().flat_map(char::to_uppercase).chain(letters).collect();
        in_ontology(&capitalised, self.edition.domain())
    }
}

/// The keyword for some words. If they are a concept's name, the ontology says what that is called, if anything.
fn in_ontology(text: &str, domain: &Domain) -> Option<String> {
    let concept = domain.find_any_form(text).map(|id| domain.concept(id));
    match concept.filter(|concept| label_forms(text).any(|form| form == label_key(&concept.name))) {
        Some(concept) => concept.keyword.clone(),
        None => Some(text.to_owned()),
    }
}
