//! The user's own classes, in which results are given in place of all the labels.

use std::path::Path;

use super::Knowledge;
use crate::dataset::{self, label_key};
use crate::knowledge::{ConceptId, Error, OTHER, Result};

/// What lists of classes are saved as.
const LIST_EXTENSIONS: [&str; 2] = ["txt", "csv"];
/// What a line of such a file starts with if it names no class.
const COMMENT: &str = "# ";

/// The lines of a list of classes. A single item that is a file stands for its lines.
pub fn class_names(items: &[String]) -> Result<Vec<String>> {
    let is_file = |path: &Path| {
        path.exists() && !path.is_dir()
            || LIST_EXTENSIONS.iter().any(|extension| path.extension() == Some(extension.as_ref()))
    };
    match items {
        [file] if is_file(Path::new(file)) => {
            let text = dataset::read_text(Path::new(file))?;
            Ok(text.split(['\n', '\r']).filter(|line| !line.starts_with(COMMENT)).map(String::from).collect())
        }
        _ => Ok(items.to_vec()),
    }
}

fn unquoted(name: &str) -> &str {
    name.trim().trim_matches('"').trim()
}

impl Knowledge {
    /// The same knowledge, with results in these classes only. An item is one name, or several with commas between.
    pub(crate) fn with_classes(&self, items: &[String]) -> Result<Self> {
        let mut names = Vec::new();
        for item in items {
            let is_name = |id: ConceptId| self.domain.name(id).eq_ignore_ascii_case(unquoted(item));
            if self.domain.ids().any(is_name) {
                names.push(unquoted(item));
            } else {
                names.extend(item.split([',', ';', '\t']).map(unquoted).filter(|name| !name.is_empty()));
            }
        }
        if names.is_empty() {
            return Err(Error::NoClasses);
        }
        let mut chosen = Vec::new();
        let mut restricted = self.clone();
        for name in names {
            if label_key(name) == label_key(OTHER) {
                restricted.domain.name_the_rest();
                continue;
            }
            let class = self.domain.find_label(name).map_or_else(|| self.domain.require(name), Ok)?;
            if self.domain.region_classes().all(|allowed| allowed != class) {
                return Err(Error::NotAClass(self.domain.name(class).to_owned()));
            }
            if class != ConceptId::UNKNOWN && !chosen.contains(&class) {
                chosen.push(class);
            }
        }
        restricted.chosen = Some(chosen);
        Ok(restricted)
    }

    /// The classes that results are given in, if the user has chosen any. Unknown is not among them.
    pub(crate) fn chosen_classes(&self) -> Option<&[ConceptId]> {
        self.chosen.as_deref()
    }

    /// The class of a name, if results can have it.
    pub fn result_class(&self, name: &str) -> Result<ConceptId> {
        let class = self.domain.require(name)?;
        if self.totalled_classes().contains(&class) || class == ConceptId::UNKNOWN {
            Ok(class)
        } else {
            Err(Error::NotInResults(self.domain.name(class).to_owned()))
        }
    }

    /// The classes that results have a total of.
    pub fn totalled_classes(&self) -> Vec<ConceptId> {
        if self.chosen.is_some() { self.shown_labels().collect() } else { self.domain.region_classes().collect() }
    }

    /// What results call a region with this label and these further types: the nearest chosen class that it is in, and
    /// among equals the first.
    pub(crate) fn class_for(&self, label: ConceptId, types: &[ConceptId]) -> ConceptId {
        let Some(chosen) = &self.chosen else { return label };
        let domain = &self.domain;
        let is_in = |class: &ConceptId| domain.is_a(label, *class) || types.contains(class);
        let fitting: Vec<ConceptId> = chosen.iter().copied().filter(is_in).collect();
        let is_nearest = |class: &&ConceptId| {
            !fitting.iter().any(|&other| domain.is_a(other, **class) && !domain.is_a(**class, other))
        };
        fitting.iter().find(is_nearest).copied().unwrap_or(ConceptId::UNKNOWN)
    }
}
