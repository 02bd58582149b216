//! When two labels are the same, and which ones mean "unlabelled".

use std::collections::HashMap;

use unicode_normalization::UnicodeNormalization;

/// The keys of the names that tools give to pixels without a class, and that our exports give to undecided ones.
const VOID: [&str; 6] = ["void", "ignore", "background", "unknown", "unlabeled", "unlabelled"];

/// What our exports call undecided pixels. It is the first line of their label lists.
pub const UNKNOWN: &str = "Unknown";

/// The form in which labels are compared: equal through letter case, spaces, hyphens, underscores and Unicode form.
///
/// Everything else tells labels apart, accents and emoji included. So does a break between digits: `1-12` is not `11-2`.
pub fn label_key(label: &str) -> String {
    let mut key = String::new();
    let mut after_break = false;
    for c in label.nfkc().flat_map(char::to_lowercase) {
        match c {
            // Soft hyphen, zero-width space, direction marks, emoji presentation, byte order mark.
            '\u{AD}' | '\u{200B}' | '\u{200E}' | '\u{200F}' | '\u{FE0E}' | '\u{FE0F}' | '\u{FEFF}' => {}
            _ if c.is_whitespace() || matches!(c, '-' | '_' | '\u{2010}'..='\u{2015}') => after_break = true,
            _ => {
                if std::mem::take(&mut after_break) && c.is_numeric() && key.ends_with(char::is_numeric) {
                    key.push('-');
                }
                match c {
                    // Capitals lose these two distinctions.
                    'ß' => key.push_str("ss"),
                    'ς' => key.push('σ'),
                    c => key.push(c),
                }
            }
        }
    }
    // A label of nothing but dashes is still a label.
    if key.is_empty() { label.trim().to_owned() } else { key.nfc().collect() }
}

/// A label's key, and then the keys that its English singular or plural would have.
pub fn label_forms(label: &str) -> impl Iterator<Item = String> + use<> {
    const PLURALS: [(&str, &str); 5] = [("", "s"), ("", "es"), ("y", "ies"), ("f", "ves"), ("us", "i")];
    let key = label_key(label);
    let swaps = PLURALS.into_iter().flat_map(|(one, many)| [(many, one), (one, many)]);
    [("", "")].into_iter().chain(swaps).filter_map(move |(from, to)| Some(format!("{}{to}", key.strip_suffix(from)?)))
}

/// Whether other tools use this name for pixels that teach nothing.
pub fn is_void(label: &str) -> bool {
    label.trim().is_empty() || VOID.contains(&label_key(label).as_str())
}

/// The labels of a dataset, numbered from 1 in the order met.
#[derive(Debug, Default)]
pub(super) struct Labels {
    names: Vec<String>,
    values: HashMap<String, u16>,
    /// Names such as `background` that our own export says are concepts.
    pub concepts: Vec<String>,
}

impl Labels {
    pub fn names(&self) -> &[String] {
        &self.names
    }

    /// The mask value of a label, which is added if it is new. `None` if there is no value left.
    pub fn value(&mut self, label: &str) -> Option<u16> {
        if is_void(label) && !self.concepts.iter().any(|concept| concept == label) {
            return Some(0);
        }
        let key = label_key(label);
        if !self.values.contains_key(&key) {
            self.values.insert(key.clone(), u16::try_from(self.names.len() + 1).ok()?);
            self.names.push(label.trim().to_owned());
        }
        Some(self.values[&key])
    }
}
