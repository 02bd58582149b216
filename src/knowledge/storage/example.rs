//! Examples: masks on photos. They depend on no segmentation, and keep their photo, so they outlive both.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

use crate::analysis::working_size;
use crate::dataset::{LabelMask, Runs};
use crate::files;
use crate::knowledge::ontology::domain::Term;
use crate::photo::ContentId;
use crate::segment::Partition;

/// What an example says.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Role {
    /// A photo of a dataset, with all its labels. On that photo, they hold.
    Trained,
    /// That one region is a concept. On that photo, it holds.
    Taught,
    /// That one region is not a concept. On that photo, it holds.
    Rejected,
    /// That a concept looks as a text says. It has no photo.
    Described,
}

impl Role {
    /// Whether saying this of some pixels takes back what was said of them `earlier`.
    pub(crate) fn overrules(self, earlier: Self, is_same_concept: bool) -> bool {
        match (self == Self::Rejected, earlier == Self::Rejected) {
            (true, true) => false,
            (false, false) => !is_same_concept,
            _ => is_same_concept,
        }
    }
}

/// What the stored form of a mask in runs begins with. Up to format 2, masks had each pixel, and began with their width.
const IN_RUNS: u32 = 0;

/// A mask on a photo, or a description.
#[derive(Clone, Debug)]
pub struct Example {
    /// Its number in the knowledge base. Later examples have higher ones.
    pub id: i64,
    /// The photo's content. A description has none.
    pub photo: Option<ContentId>,
    /// The name that the photo's file had.
    pub name: String,
    /// What it says.
    pub role: Role,
    /// The labels: value `n` of the mask is `terms[n - 1]`. Only a dataset's photo has more than one.
    pub terms: Vec<Term>,
    /// The words that it is learned from, if any.
    pub text: String,
    /// What the learner took from the library and from the words, so that the same example always teaches the same.
    pub(crate) context: Vec<u8>,
    /// The photo's other ids.
    pub(crate) aliases: Vec<ContentId>,
    pub(crate) packed_mask: Vec<u8>,
}

/// What can still be read of an example that is set aside. It displays as a phrase that names it.
#[derive(Clone, Debug)]
pub struct Damaged {
    /// Its number in the knowledge base.
    pub id: i64,
    pub(crate) photo: Option<ContentId>,
    pub(crate) name: String,
    pub(crate) terms: Vec<Term>,
}

impl Damaged {
    pub(super) fn unreadable(id: i64) -> Self {
        Self { id, photo: None, name: String::new(), terms: Vec::new() }
    }
}

impl From<Example> for Damaged {
    fn from(Example { id, photo, name, terms, .. }: Example) -> Self {
        Self { id, photo, name, terms }
    }
}

impl std::fmt::Display for Damaged {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "example {}", self.id)?;
        if let [term] = &self.terms[..] {
            write!(out, " of {}", term.name)?;
        }
        if self.name.is_empty() { Ok(()) } else { write!(out, " on {}", self.name) }
    }
}

impl Example {
    /// A new example on a stored photo.
    pub(crate) fn marked(role: Role, photo: ContentId, name: String, terms: Vec<Term>, mask: &Runs) -> Self {
        Self { photo: Some(photo), name, packed_mask: Self::pack(mask), ..Self::bare(role, terms) }
    }

    /// A new lesson without a photo.
    pub(crate) fn described(term: Term, text: String) -> Self {
        Self { text, ..Self::bare(Role::Described, vec![term]) }
    }

    pub(crate) fn bare(role: Role, terms: Vec<Term>) -> Self {
        Self {
            id: 0,
            photo: None,
            name: String::new(),
            role,
            terms,
            text: String::new(),
            context: Vec::new(),
            aliases: Vec::new(),
            packed_mask: Default::default(),
        }
    }

    /// Whether it is on the photo that has this id and these others.
    pub(crate) fn is_on(&self, photo: ContentId, aliases: &[ContentId]) -> bool {
        self.photo.iter().chain(&self.aliases).any(|id| *id == photo || aliases.contains(id))
    }

    pub(crate) fn pack(mask: &Runs) -> Vec<u8> {
        files::pack(&(IN_RUNS, mask))
    }

    /// The mask at the size at which it was given; `None` for a description.
    pub fn drawn(&self) -> Option<Runs> {
        let mask = match files::unpack_start(&self.packed_mask, size_of::<u64>())? {
            IN_RUNS => files::unpack::<(u32, Runs)>(&self.packed_mask)?.1,
            _ => {
                let (width, height, values): (u32, u32, Vec<u16>) = files::unpack(&self.packed_mask)?;
                Runs::new(width, height, &values)
            }
        };
        let has_terms = mask.runs.iter().all(|&(value, _)| usize::from(value) <= self.terms.len());
        (mask.is_whole() && has_terms).then_some(mask)
    }

    /// The mask at the working size; `None` for a description.
    pub fn mask(&self) -> Option<LabelMask> {
        let drawn = self.drawn()?;
        let (width, height) = working_size((drawn.width, drawn.height));
        Some(drawn.reduced(width, height))
    }

    /// Whether it says the same as another, whatever each took from the library.
    pub(crate) fn repeats(&self, other: &Self) -> bool {
        let iris = |example: &Self| Vec::from_iter(example.terms.iter().map(|term| term.iri.clone()));
        (self.photo, self.role) == (other.photo, other.role)
            && iris(self) == iris(other)
            && if self.photo.is_some() { self.drawn() == other.drawn() } else { self.text == other.text }
    }

    /// Whether this lesson takes back what an `earlier` one said of the pixels that they share.
    pub(crate) fn overrules(&self, earlier: &Self) -> bool {
        self.role.overrules(earlier.role, self.terms[0].iri == earlier.terms[0].iri)
    }

    /// Identifies everything about it that matters to training.
    pub(crate) fn digest(&self) -> blake3::Hash {
        let Self { photo, role, terms, text, context, packed_mask, .. } = self;
        let head = (photo.as_ref().map(ContentId::as_bytes), role, terms, text, context.len());
        let mut hasher = blake3::Hasher::new();
        hasher.update(&postcard::to_stdvec(&head).expect("our types serialise"));
        hasher.update(context).update(packed_mask).finalize()
    }
}

/// Which pixels of a map a mask of any size marks.
pub(crate) fn marked(mask: &LabelMask, map: &Partition) -> Vec<bool> {
    mask.resized(map.width() as u32, map.height() as u32).values.iter().map(|&value| value != 0).collect()
}

/// For each region of a map, how many of its pixels have each term of a mask.
pub(crate) fn tally(mask: &LabelMask, map: &Partition) -> Vec<BTreeMap<usize, u32>> {
    let mask = mask.resized(map.width() as u32, map.height() as u32);
    let mut pixels = vec![BTreeMap::new(); map.count()];
    for run in map.runs() {
        for part in mask.values[run.y * map.width()..][run.columns].chunk_by(|a, b| a == b).filter(|part| part[0] != 0)
        {
            *pixels[run.region].entry(usize::from(part[0]) - 1).or_insert(0) += part.len() as u32;
        }
    }
    pixels
}

/// Keeps only the terms that a mask uses, in the order of their IRIs, so that equal labels give equal bytes.
/// Values whose term is `None` become unlabelled.
pub(crate) fn tidy(mask: &mut Runs, terms: &[Option<Term>]) -> Vec<Term> {
    let mut used = vec![false; terms.len() + 1];
    for &(value, _) in &mask.runs {
        used[usize::from(value)] = true;
    }
    let mut kept: Vec<Term> =
        terms.iter().zip(&used[1..]).filter(|(_, used)| **used).filter_map(|(term, _)| term.clone()).collect();
    kept.sort_by(|a, b| a.iri.cmp(&b.iri));
    kept.dedup_by(|a, b| a.iri == b.iri);
    let value_of = |term: &Option<Term>| {
        Some(kept.iter().position(|kept| Some(&kept.iri) == term.as_ref().map(|term| &term.iri))? as u16 + 1)
    };
    let values: Vec<u16> = [0].into_iter().chain(terms.iter().map(|term| value_of(term).unwrap_or(0))).collect();
    mask.relabel(|value| values[usize::from(value)]);
    kept
}
