//! The tokens of Manchester syntax.

use std::ops::Range;

use crate::syntax::tokens::closing_quote;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    /// A keyword, a name or a number.
    Word,
    /// Text in quotes or angle brackets, with them.
    Enclosed,
    Symbol(char),
    Comment,
    End,
}

#[derive(Clone, Copy)]
pub struct Token<'t> {
    pub kind: Kind,
    pub text: &'t str,
    pub offset: usize,
}

impl Token<'_> {
    /// Keywords match in any letter case.
    pub fn is(&self, keyword: &str) -> bool {
        self.kind == Kind::Word && self.text.eq_ignore_ascii_case(keyword)
    }

    pub fn span(&self) -> Range<usize> {
        self.offset..self.offset + self.text.len()
    }
}

const SYMBOLS: [char; 12] = ['(', ')', '{', '}', '[', ']', ',', '<', '>', '"', '#', '='];

/// The tokens of `text`. A quote or an angle bracket that is never closed is a symbol.
pub fn tokens(text: &str) -> impl Iterator<Item = Token<'_>> {
    let mut rest = text;
    std::iter::from_fn(move || {
        rest = rest.trim_start();
        let first = rest.chars().next()?;
        let until = |is_end: &dyn Fn(char) -> bool| rest[1..].find(is_end).map_or(rest.len(), |at| at + 1);
        let enclosed = |end: usize, close: char| match rest[end..].starts_with(close) {
            true => (Kind::Enclosed, end + 1),
            false => (Kind::Symbol(first), 1),
        };
        let (kind, length) = match first {
            '#' => (Kind::Comment, until(&|next| next == '\n' || next == '\r')),
            '<' => enclosed(until(&|next| next == '>' || next == '<' || next.is_whitespace()), '>'),
            '\'' => enclosed(until(&|next| next == '\''), '\''),
            '"' => enclosed(closing_quote(rest.as_bytes(), 1).unwrap_or(rest.len()), '"'),
            _ if SYMBOLS.contains(&first) => (Kind::Symbol(first), 1),
            _ => (
                Kind::Word,
                rest.find(|next: char| next.is_whitespace() || SYMBOLS.contains(&next)).unwrap_or(rest.len()),
            ),
        };
        let token = Token { kind, text: &rest[..length], offset: text.len() - rest.len() };
        rest = &rest[length..];
        Some(token)
    })
}
