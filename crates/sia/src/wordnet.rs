//! The noun hierarchy of WordNet's database files, as described in wndb(5).

use std::collections::{BTreeMap, HashMap};
use std::path::Path;

use super::Error;
use super::table::key;

/// A noun's offset from `n02106030`, `02106030-n` or `2106030`.
pub fn offset(text: &str) -> Option<u32> {
    text.trim_matches(['n', 'N', '-']).parse().ok()
}

/// One sense.
pub struct Synset {
    /// Its first word.
    pub name: String,
    pub gloss: String,
    pub parents: Vec<u32>,
}

pub struct WordNet {
    data: String,
    index: String,
}

impl WordNet {
    pub fn open(folder: &Path) -> Result<Self, Error> {
        let read = |name| {
            std::fs::read_to_string(folder.join(name))
                .map_err(|source| Error::NotWordNet { path: folder.into(), source })
        };
        // Offsets count one byte for a line's end.
        Ok(Self { data: read("data.noun")?.replace('\r', ""), index: read("index.noun")? })
    }

    pub fn synset(&self, offset: u32) -> Option<Synset> {
        let (fields, gloss) = self.data.get(offset as usize..)?.lines().next()?.split_once('|')?;
        let fields: Vec<_> = fields.split_whitespace().collect();
        let [first, _, "n", count, name, ..] = fields[..] else { return None };
        let pointers = fields.get(5 + 2 * usize::from(u8::from_str_radix(count, 16).ok()?)..)?;
        let parents = pointers.chunks_exact(4).filter(|pointer| matches!(pointer[0], "@" | "@i"));
        (first == format!("{offset:08}")).then(|| Synset {
            name: name.replace('_', " "),
            // Examples of use follow the definition, in quotes.
            gloss: gloss.split("; \"").next().unwrap_or_default().trim().into(),
            parents: parents.filter_map(|pointer| pointer[1].parse().ok()).collect(),
        })
    }

    /// The given synsets and all above them.
    pub fn closure(&self, offsets: impl IntoIterator<Item = u32>) -> BTreeMap<u32, Synset> {
        let mut open: Vec<u32> = offsets.into_iter().collect();
        let mut found = BTreeMap::new();
        while let Some(offset) = open.pop() {
            if !found.contains_key(&offset)
                && let Some(synset) = self.synset(offset)
            {
                open.extend(&synset.parents);
                found.insert(offset, synset);
            }
        }
        found
    }

    /// The synset of each class, given its name and perhaps its offset. Of a name's senses, the one that shares most
    /// ancestors with the other classes wins: among dogs, a boxer is no athlete.
    pub fn choose(&self, classes: &[(&str, Option<u32>)]) -> Result<Vec<Option<u32>>, Error> {
        let lines: HashMap<String, Vec<&str>> = self.index.lines().fold(HashMap::new(), |mut lines, line| {
            lines.entry(key(line.split(' ').next().unwrap_or_default())).or_default().push(line);
            lines
        });
        let senses_of = |&(name, given): &(&str, Option<u32>)| {
            // ImageNet's folders start with the offset.
            let prefix = name.get(..9).filter(|prefix| prefix.starts_with('n')).and_then(offset);
            if let Some(offset) = given.or(prefix) {
                return self.synset(offset).map(|_| vec![offset]).ok_or(Error::NoSynset { class: name.into(), offset });
            }
            let word = key(name);
            let forms = [Some(word.as_str()), word.strip_suffix('s'), word.strip_suffix("es")];
            let lines = forms
                .into_iter()
                .flatten()
                .filter(|form| !form.is_empty())
                .filter_map(|form| lines.get(form))
                .flatten();
            Ok(lines
                .flat_map(|line| line.split_whitespace().skip(4))
                .filter(|field| field.len() == 8)
                .filter_map(offset)
                .collect())
        };
        let senses = classes.iter().map(senses_of).collect::<Result<Vec<Vec<u32>>, _>>()?;

        let mut below: HashMap<u32, usize> = HashMap::new();
        for ancestor in senses.iter().flat_map(|senses| self.closure(senses.iter().copied()).into_keys()) {
            *below.entry(ancestor).or_default() += 1;
        }
        let company = |&sense: &u32| self.closure([sense]).keys().map(|ancestor| below[ancestor] - 1).sum::<usize>();
        // Senses are listed commonest first, and `max_by_key` takes the last of equals.
        Ok(senses.iter().map(|senses| senses.iter().copied().rev().max_by_key(company)).collect())
    }
}
