//! The tokens of functional syntax.

/// A token, borrowed from the text.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Token<'t> {
    /// A keyword with its opening bracket.
    Open(&'t str),
    Close,
    Equals,
    /// `^^`
    Carets,
    /// An IRI with its angle brackets, a prefixed name, a node ID, a language tag or a number.
    Word(&'t str),
    /// What stands between the quotes of a literal, escapes included.
    Quoted(&'t str),
    /// A character that begins no token.
    Stray,
    /// The text ends, perhaps inside a token.
    End,
}

/// Reads one token ahead.
#[derive(Clone)]
pub struct Tokens<'t> {
    pub text: &'t str,
    /// The token that is next.
    pub current: Token<'t>,
    /// Where `current` begins.
    pub start: usize,
    /// Where `current` ends.
    pub end: usize,
}

const IN_WORD: [bool; 256] = {
    let mut table = [true; 256];
    let delimiters = b" \t\r\n()<>=\"^#";
    let mut at = 0;
    while at < delimiters.len() {
        table[delimiters[at] as usize] = false;
        at += 1;
    }
    table
};

impl<'t> Tokens<'t> {
    pub fn new(text: &'t str, from: usize) -> Self {
        let mut tokens = Self { text, current: Token::End, start: from, end: from };
        tokens.advance();
        tokens
    }

    pub fn advance(&mut self) {
        let text = self.text;
        let bytes = self.text.as_bytes();
        let start = self.skip_space(self.end);
        let run = |from: usize| from + bytes[from..].iter().take_while(|&&byte| IN_WORD[byte as usize]).count();
        self.start = start;
        (self.current, self.end) = match bytes.get(start) {
            None => (Token::End, start),
            Some(b')') => (Token::Close, start + 1),
            Some(b'=') => (Token::Equals, start + 1),
            Some(b'^') if bytes.get(start + 1) == Some(&b'^') => (Token::Carets, start + 2),
            Some(b'(' | b'>' | b'^') => (Token::Stray, start + 1),
            Some(b'<') => match text[start..].find('>') {
                Some(length) => (Token::Word(&text[start..=start + length]), start + length + 1),
                None => (Token::End, text.len()),
            },
            Some(b'"') => match closing_quote(bytes, start + 1) {
                Some(end) => (Token::Quoted(&text[start + 1..end]), end + 1),
                None => (Token::End, text.len()),
            },
            Some(_) => {
                let end = run(start);
                let next = self.skip_space(end);
                match bytes.get(next) {
                    Some(b'(') => (Token::Open(&text[start..end]), next + 1),
                    // A document ends with a bracket, so this word is cut off.
                    None => (Token::End, next),
                    _ => (Token::Word(&text[start..end]), end),
                }
            }
        };
    }

    fn skip_space(&self, mut at: usize) -> usize {
        loop {
            match self.text.as_bytes().get(at) {
                Some(b' ' | b'\t' | b'\r' | b'\n') => at += 1,
                Some(b'#') => at = self.text[at..].find(['\n', '\r']).map_or(self.text.len(), |length| at + length),
                _ => return at,
            }
        }
    }
}

/// Where the string that begins at `from` ends.
pub fn closing_quote(bytes: &[u8], mut from: usize) -> Option<usize> {
    loop {
        match bytes.get(from)? {
            b'"' => return Some(from),
            b'\\' => from += 2,
            _ => from += 1,
        }
    }
}
