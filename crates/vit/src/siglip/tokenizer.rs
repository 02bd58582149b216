//! Gemma's byte-pair encoding, from sorted tables that are searched where they lie.
//!
//! The `tokenizers` crate would parse 34 MB of JSON at every start, which takes many times as long as a search.

use std::collections::HashMap;
use std::io;

use serde::{Deserialize, Serialize};

use crate::converted::{Arrays, Builder, Span};
use crate::description::invalid;

/// The token of byte 0. The other bytes follow it, and spell the characters that have no token.
const FIRST_BYTE: u32 = 217;
/// No token has this many characters.
const LONGEST: usize = 32;

#[derive(Serialize, Deserialize)]
pub struct Tokenizer {
    /// Rows of a character and its token.
    characters: Span,
    /// Rows of a left token, a right token, the rank of their merge, and the token that it makes.
    merges: Span,
}

#[derive(Deserialize)]
struct Published {
    model: Bpe,
}

#[derive(Deserialize)]
struct Bpe {
    vocab: HashMap<String, u32>,
    merges: Vec<(String, String)>,
}

impl Tokenizer {
    /// Converts `tokenizer.json`. Its added tokens, such as `<eos>`, are left out, so a user's text stays text.
    pub fn convert(json: &[u8], arrays: &mut Builder) -> io::Result<Self> {
        let Bpe { vocab, merges } = serde_json::from_slice::<Published>(json).map_err(invalid)?.model;
        let mut characters: Vec<[u32; 2]> =
            vocab.iter().filter_map(|(text, &token)| Some([text.parse::<char>().ok()?.into(), token])).collect();
        let mut merges: Vec<[u32; 4]> = (merges.into_iter().zip(0..))
            .map(|((left, right), rank)| [vocab[&left], vocab[&right], rank, vocab[&(left + &right)]])
            .collect();
        characters.sort_unstable();
        merges.sort_unstable();
        Ok(Self { characters: arrays.push(&characters), merges: arrays.push(&merges) })
    }

    /// The first `limit` tokens of `text`.
    pub fn encode(&self, arrays: &Arrays, text: &str, limit: usize) -> Vec<u32> {
        let (characters, merges) = (arrays.get::<[u32; 2]>(self.characters), arrays.get::<[u32; 4]>(self.merges));
        let mut tokens = Vec::new();
        for character in text.chars().take(limit * LONGEST).map(|c| if c == ' ' { '▁' } else { c }) {
            match characters.binary_search_by_key(&character.into(), |row| row[0]) {
                Ok(row) => tokens.push(characters[row][1]),
                Err(_) => tokens.extend(character.to_string().bytes().map(|byte| FIRST_BYTE + u32::from(byte))),
            }
        }
        let merge = |pair: &[u32]| merges.binary_search_by(|row| row[..2].cmp(pair)).ok().map(|row| &merges[row]);
        // The merge of each token with the next.
        let mut next: Vec<_> = tokens.windows(2).map(merge).collect();
        while let Some((_, place, merged)) =
            (0..).zip(&next).filter_map(|(place, &row)| Some((row?[2], place, row?[3]))).min()
        {
            tokens.splice(place..place + 2, [merged]);
            next.remove(place);
            for changed in place.saturating_sub(1)..next.len().min(place + 1) {
                next[changed] = merge(&tokens[changed..][..2]);
            }
        }
        tokens.truncate(limit);
        tokens
    }
}
