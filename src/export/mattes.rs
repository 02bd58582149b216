//! Mattes: soft masks at full size, in 8-bit grey, for a photo editor.

use percent_encoding::{AsciiSet, CONTROLS, utf8_percent_encode};
use png::{BitDepth, ColorType};

use super::{Error, Subject, masks};
use crate::annotate::Reasoned;
use crate::knowledge::{ConceptId, Knowledge};

/// What a search's matte is called.
pub(super) const MATCH: &str = "match";
/// What some file system refuses in a name, and the dot, which would let one photo's matte pass for another's.
const UNSAFE: &AsciiSet = &CONTROLS
    .add(b'/')
    .add(b'\\')
    .add(b':')
    .add(b'*')
    .add(b'?')
    .add(b'"')
    .add(b'<')
    .add(b'>')
    .add(b'|')
    .add(b'%')
    .add(b'.');

/// Each class that gets a matte, with the word in its file's name.
pub(super) fn classes(knowledge: &Knowledge) -> Vec<(ConceptId, String)> {
    let domain = knowledge.domain();
    let rest = domain.names_the_rest().then_some(ConceptId::UNKNOWN);
    let mut taken = vec![MATCH.to_owned(), "overlay".to_owned()];
    let mut classes = Vec::new();
    for class in knowledge.chosen_classes().unwrap_or_default().iter().copied().chain(rest) {
        let mut word: String = domain.name(class).chars().map(safe).collect();
        while taken.contains(&word.to_lowercase()) {
            word.push_str("-class");
        }
        taken.push(word.to_lowercase());
        classes.push((class, word));
    }
    classes
}

fn safe(letter: char) -> String {
    if letter.is_ascii() { utf8_percent_encode(&letter.to_string(), UNSAFE).to_string() } else { letter.to_string() }
}

#[cfg(feature = "cli")]
impl crate::Annotation {
    /// [`Annotation::matte_of`](crate::Annotation::matte_of), as a PNG file.
    pub(crate) fn matte_png(&self, class: ConceptId, domain: &crate::Domain) -> Result<Vec<u8>, Error> {
        of_class(&Subject::new(self, domain, &self.path, &self.path, &self.path), class)
    }
}

pub(super) fn of_class(subject: &Subject, class: ConceptId) -> Result<Vec<u8>, Error> {
    let annotation = subject.annotation;
    Ok(png(subject, &annotation.matte(&|region| annotation.is_in(region, class), subject.guide()?)))
}

/// That of the regions which a search matched. They are numbered as in the library, whatever classes were chosen.
pub(super) fn of_match(subject: &Subject, reasoned: &Reasoned, regions: &[usize]) -> Result<Vec<u8>, Error> {
    Ok(png(subject, &reasoned.whole().matte(&|region| regions.contains(&region), subject.guide()?)))
}

fn png(subject: &Subject, levels: &[u8]) -> Vec<u8> {
    let size = (subject.annotation.width, subject.annotation.height);
    masks::png(size, ColorType::Grayscale, BitDepth::Eight, None, levels)
}
