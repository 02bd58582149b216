//! Queries in other languages. Their connectives and the names of concepts get English meanings from a word list, and
//! all else stays as it was typed, for phrases may be in any language.

use super::dictionary::{Dictionary, Entry, Languages};
use super::english::{AND, OR, is_keyword};
use super::tokens::{Kind, Token};
use crate::library::Edition;
use crate::library::storage::metadata::folded;

/// The shipped list, which also describes its format. A file of this name in ontopic's home folder adds to it.
const FILE: &str = "languages.txt";
const SHIPPED: &str = include_str!("../../../tbox/languages.txt");
/// The meaning of the words that deny what stands before them.
const POSTPOSED_DENIAL: &str = "-less";
/// The most characters that an entry can match.
const LONGEST_ENTRY: usize = 24;

/// Chinese and Japanese put no spaces between words, and Korean none before particles.
fn is_unspaced(letter: char) -> bool {
    letter >= '\u{3040}'
}

impl Languages {
    pub fn load(edition: &Edition) -> Self {
        let mut languages = Self::default();
        // The shipped words may name concepts that this ontology lacks.
        languages.add(SHIPPED, FILE, &|_| true);
        let shipped = languages.0.clone();
        let is_meaning = |word: &str| {
            let has_it = |words: &Dictionary| words.values().any(|entry| entry.meaning == word);
            is_keyword(word)
                || edition.noun(word).is_some()
                || edition.relation(word).is_some()
                || edition.adjective(word).is_some()
                || shipped.values().any(has_it)
        };
        let path = crate::home().join(FILE);
        match path.exists().then(|| crate::dataset::read_text(&path)) {
            Some(Ok(list)) => languages.add(&list, &path.display().to_string(), &is_meaning),
            Some(Err(error)) => log::warn!("going on without your own words. {error}"),
            None => {}
        }
        languages
    }

    fn add(&mut self, list: &str, name: &str, is_meaning: &dyn Fn(&str) -> bool) {
        let mut language = String::new();
        for (number, line) in (1..).zip(list.replace("\r\n", "\n").split(['\n', '\r'])) {
            let line = line.split('#').next().unwrap_or_default().trim();
            if let Some(heading) = line.strip_prefix('[').and_then(|rest| rest.strip_suffix(']')) {
                language = heading.trim().to_lowercase();
            } else if line.is_empty() {
                continue;
            } else if let Some((meaning, words)) = line.split_once('=')
                && is_meaning(&meaning.trim().to_lowercase())
            {
                let entries = self.0.entry(language.clone()).or_default();
                let words = words.split([',', ';', '，', '、']).map(|word| word.trim().trim_matches('"').trim());
                for word in words.filter(|word| !word.is_empty()) {
                    let is_ambiguous = word.starts_with('?');
                    let (stem, endings) =
                        word.trim_start_matches('?').split_once('/').unwrap_or((word.trim_start_matches('?'), ""));
                    for ending in endings.split('/') {
                        let entry = Entry { meaning: meaning.trim().to_lowercase(), is_ambiguous };
                        entries.insert(folded(&format!("{stem}{ending}")), entry);
                    }
                }
            } else {
                log::warn!(
                    "{name}, line {number}, is left out. Start with a concept or an English connective: `mountain = berg, berge`"
                );
            }
        }
    }

    /// The tokens in the language that knows most of the text, if any knows more of it than English does.
    pub fn translate<'t>(&'t self, text: &'t str, tokens: &[Token<'t>], edition: &Edition) -> Option<Vec<Token<'t>>> {
        let length = |token: &Token| token.text.chars().count() as isize;
        let is_english =
            |token: &Token| token.kind == Kind::Word && (edition.noun(token.text).is_some() || is_keyword(token.text));
        let attempt = |words: &'t Dictionary| {
            let translated = translated(words, text, tokens, edition);
            let is_telling = |token: &Token| {
                !is_english(token) && words.get(&folded(token.text)).is_some_and(|entry| !entry.is_ambiguous)
            };
            let lead = |token: &Token| {
                if token.meaning.is_some() { length(token) } else { -length(token) * isize::from(is_english(token)) }
            };
            let lead: isize = translated.iter().map(lead).sum();
            (lead > 0 && translated.iter().any(|token| token.meaning.is_some() && is_telling(token)))
                .then_some((lead, translated))
        };
        // The first among equals.
        self.0.values().rev().filter_map(attempt).max_by_key(|(lead, _)| *lead).map(|(_, tokens)| tokens)
    }
}

/// The tokens, joined and cut into one language's words.
fn translated<'t>(words: &'t Dictionary, text: &'t str, tokens: &[Token<'t>], edition: &Edition) -> Vec<Token<'t>> {
    let mut done: Vec<Token> = Vec::new();
    let is_name = |token: &Token| token.meaning.is_some_and(|meaning| edition.noun(meaning).is_some());
    for (index, token) in tokens.iter().enumerate() {
        let mut at = token.start.max(done.last().map_or(0, |last| last.end));
        let is_value = index > 0 && tokens[index - 1].text.ends_with(':');
        if token.kind != Kind::Word || is_value {
            done.push(*token);
            continue;
        }
        while at < token.end {
            let word = |end: usize, meaning| Token { kind: Kind::Word, text: &text[at..end], meaning, start: at, end };
            let found =
                longest_entry(words, &text[at..]).map(|(length, entry)| word(at + length, Some(&*entry.meaning)));
            // A particle is also part of many other words, so it counts only beside a name.
            let stands = |found: &Token| {
                let is_particle =
                    found.text.chars().count() == 1 && found.text.starts_with(is_unspaced) && !is_name(found);
                let next = longest_entry(words, &text[found.end..]).map(|(_, entry)| &entry.meaning);
                let precedes_name =
                    found.is_any(&["but", "with", "without"]) && next.is_some_and(|next| edition.noun(next).is_some());
                !is_particle || done.last().is_some_and(is_name) || precedes_name
            };
            let first = text[at..].chars().next().unwrap_or_default();
            let next = match found.filter(stands) {
                Some(found) => found,
                None if is_unspaced(first) => word(at + first.len_utf8(), None),
                None => word(text[at..token.end].find(is_unspaced).map_or(token.end, |length| at + length), None),
            };
            at = next.end;
            push(&mut done, next);
        }
    }
    done
}

/// Adds a token. One that denies what stands before it puts "without" there, and itself only ends that list.
fn push<'t>(tokens: &mut Vec<Token<'t>>, mut token: Token<'t>) {
    if token.meaning == Some(POSTPOSED_DENIAL) {
        let is_listed = |earlier: &&Token| {
            earlier.kind == Kind::Word && (earlier.is_any(AND) || earlier.is_any(OR) || !is_keyword(earlier.word()))
        };
        let first = tokens.len() - tokens.iter().rev().take_while(is_listed).count();
        // Of two names with no link between them, only the second is denied.
        let is_link = |earlier: &Token| {
            earlier.is_any(AND) || earlier.is_any(OR) || earlier.is_any(&["a"]) || earlier.meaning.is_none()
        };
        let first =
            (first + 1..tokens.len()).rfind(|&at| !is_link(&tokens[at]) && !is_link(&tokens[at - 1])).unwrap_or(first);
        while tokens.len() > first && tokens.last().is_some_and(|last| last.is_any(&["a"])) {
            tokens.pop();
        }
        let start = tokens.get(first).map_or(token.start, |denied| denied.start);
        tokens.insert(first, Token { kind: Kind::Word, text: "", meaning: Some("without"), start, end: start });
        token.meaning = Some("but");
    }
    tokens.push(token);
}

/// The longest entry that a text starts with and that ends at the end of a word, with its length in bytes.
fn longest_entry<'w>(words: &'w Dictionary, text: &str) -> Option<(usize, &'w Entry)> {
    let ends = text.char_indices().take(LONGEST_ENTRY).map(|(at, letter)| (at + letter.len_utf8(), letter));
    let ends_word = |&(end, last): &(usize, char)| {
        let goes_on =
            text[end..].starts_with(|next: char| (next.is_alphanumeric() || "-_".contains(next)) && !is_unspaced(next));
        is_unspaced(last) || "'’".contains(last) || !goes_on
    };
    ends.filter(ends_word).filter_map(|(end, _)| Some((end, words.get(&folded(&text[..end]))?))).last()
}
