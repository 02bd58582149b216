//! The tokens of a query.

use std::ops::Range;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Word,
    /// A name in quotes, or an IRI in angle brackets.
    Quoted,
    Symbol,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub kind: Kind,
    /// Without its quotes.
    pub text: &'t str,
    /// The English for it, if the query is in another language.
    pub meaning: Option<&'t str>,
    pub start: usize,
    pub end: usize,
}

impl<'t> Token<'t> {
    /// The English word that it is.
    pub fn word(&self) -> &'t str {
        self.meaning.unwrap_or(self.text)
    }

    pub fn is_word(&self) -> bool {
        self.kind == Kind::Word
    }

    /// Keywords match in any letter case.
    pub fn is_any(&self, keywords: &[&str]) -> bool {
        self.kind != Kind::Quoted && keywords.iter().any(|keyword| self.word().eq_ignore_ascii_case(keyword))
    }

    pub fn span(&self) -> Range<usize> {
        self.start..self.end
    }
}

const SYMBOLS: &str = "(){},%<>=≤≥";
/// Each is a word of its own, whatever follows it.
pub const FIELDS: [&str; 11] = [
    "keyword:",
    "caption:",
    "folder:",
    "name:",
    "place:",
    "person:",
    "camera:",
    "lens:",
    "label:",
    "orientation:",
    "rating:",
];

/// What ends a sentence. The next one is a further condition.
const STOPS: [char; 7] = ['.', '?', '!', ';', '。', '？', '！'];
const LONGEST_ABBREVIATION: usize = 2;

/// Phones and word processors curl quotes.
const QUOTES: [(char, char); 4] = [('"', '"'), ('\'', '\''), ('“', '”'), ('‘', '’')];

/// The tokens of `text`, the last of which is [`Kind::End`].
pub fn tokens(text: &str) -> Vec<Token<'_>> {
    // A sentence may end as sentences do.
    let text = text.trim_end().trim_end_matches(STOPS);
    let mut tokens = Vec::new();
    let mut rest = text;
    loop {
        rest = rest.trim_start_matches(|next: char| next.is_whitespace() || "\u{FEFF}¿¡，、".contains(next));
        let start = text.len() - rest.len();
        let (kind, inner, length) = next(rest);
        let end = start + length;
        match inner.strip_suffix(STOPS).filter(|word| kind == Kind::Word && ends_sentence(word, inner)) {
            Some(word) => {
                let stop = start + word.len();
                tokens.push(Token { kind, text: word, meaning: None, start, end: stop });
                tokens.push(Token {
                    kind: Kind::Symbol,
                    text: &text[stop..end],
                    meaning: Some("but"),
                    start: stop,
                    end,
                });
            }
            None => tokens.push(Token { kind, text: inner, meaning: None, start, end }),
        }
        if kind == Kind::End {
            return tokens;
        }
        rest = &rest[length..];
    }
}

/// Whether a word with a stop after it ends a sentence, and is no abbreviation such as "St.".
fn ends_sentence(word: &str, with_stop: &str) -> bool {
    !word.is_empty() && (!with_stop.ends_with('.') || word.len() > LONGEST_ABBREVIATION && !word.contains('.'))
}

/// The first token's kind, text and length.
fn next(rest: &str) -> (Kind, &str, usize) {
    let Some(first) = rest.chars().next() else { return (Kind::End, "", 0) };
    let after = &rest[first.len_utf8()..];
    let is_iri = |inner: &str| inner.contains(':') && !inner.contains(|next: char| next.is_whitespace() || next == '<');
    let close = QUOTES.iter().chain(&[('<', '>')]).find(|pair| pair.0 == first).map(|pair| pair.1);
    if let Some(close) = close
        && let Some((inner, _)) = after.split_once(close).filter(|(inner, _)| first != '<' || is_iri(inner))
    {
        return (Kind::Quoted, inner, first.len_utf8() + inner.len() + close.len_utf8());
    }
    let (kind, length) = match first {
        '<' | '>' if after.starts_with('=') => (Kind::Symbol, 2),
        _ if SYMBOLS.contains(first) || "-–−!".contains(first) => (Kind::Symbol, first.len_utf8()),
        _ => {
            // A comma between digits is a decimal one.
            let is_digit = |at: usize| rest.as_bytes().get(at).is_some_and(u8::is_ascii_digit);
            let ends = |&(at, next): &(usize, char)| {
                next.is_whitespace()
                    || "，、".contains(next)
                    || FIELDS.iter().any(|field| rest[..at].eq_ignore_ascii_case(field))
                    || SYMBOLS.contains(next) && !(next == ',' && is_digit(at - 1) && is_digit(at + 1))
            };
            (Kind::Word, rest.char_indices().find(ends).map_or(rest.len(), |(at, _)| at))
        }
    };
    (kind, &rest[..length], length)
}
