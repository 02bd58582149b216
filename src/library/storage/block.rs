//! The summaries of a run of photos, column by column.
//!
//! Within a block, photos and regions are numbered together as *nodes*: first the photos, then all their regions.
//! Its files are numbered by themselves.
//! A column is a list of rows of 32-bit numbers, of which some are the bits of a float.

use std::fmt;

use rustc_hash::FxHashMap;

use super::field::Field;
use super::summary::Summary;
use crate::features::{Relation, Value};
use crate::library::PhotoId;

/// How many consecutive ids share a block. Changing one photo costs rewriting its block.
pub const PHOTOS: u32 = 512;

/// Each column's name and content.
pub type EncodedColumns = Vec<(String, Vec<u8>)>;

/// Names a column, and says what its rows are.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Key {
    /// The number of nodes.
    Size,
    /// Each photo's id.
    Ids,
    /// The photos that one edition labelled.
    Stamp(String),
    /// Each file's photo.
    Files,
    /// File, day.
    Days,
    /// File, its day as `MMDD`.
    DaysOfYear,
    /// File, its season from 0 for winter. A file without a position lies in the north.
    Seasons,
    /// File, its stars plus 1.
    Ratings,
    /// Photo, its width over its height in thousandths.
    Aspects,
    /// The photos that have a description.
    Described,
    /// The photos that the user's corrections keep from resembling a name.
    Denied(String),
    /// For each region, three numbers with its shares of the zones of its photo's description.
    Zones,
    /// Photo, its margin for some words. It is made for each query, as are the next three.
    Margins(String),
    /// Region, the share of it that looks like a phrase.
    Shares(String),
    /// Photo, its cosine to the one that it should be like.
    Alike,
    /// The files whose owner has written some words in a field.
    Metadata(Field, String),
    /// Photo, its first region: for the photos of which the ontology implies more than is stored.
    Open,
    /// For each region: photo, cover, depth, whether it counts.
    Extents,
    /// The regions of a class.
    Regions(String),
    /// Photo, strength: for the photos of a class.
    Photos(String),
    /// Photo, weight: for the photos in which a region of a class counts.
    Showing(String),
    /// The regions that have a value of a feature.
    Value(Value),
    /// Photo, region, its weight: for the regions that count.
    Parts,
    /// From, to, the weight of the latter.
    Links(Relation),
    /// The nodes that the reasoner puts in one of a query's expressions. It is never stored.
    Entailed(usize),
}

impl Key {
    /// The start of the name of every [`Key::Showing`] and [`Key::Photos`].
    pub const COUNTED: &str = "photos ";
}

impl fmt::Display for Key {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Size => out.write_str("size"),
            Self::Ids => out.write_str("ids"),
            Self::Stamp(stamp) => write!(out, "stamp {stamp}"),
            Self::Files => out.write_str("files"),
            Self::Days => out.write_str("days"),
            Self::DaysOfYear => out.write_str("days of year"),
            Self::Seasons => out.write_str("seasons"),
            Self::Ratings => out.write_str("ratings"),
            Self::Aspects => out.write_str("aspects"),
            Self::Described => out.write_str("described"),
            Self::Denied(name) => write!(out, "denied {name}"),
            Self::Zones => out.write_str("zones"),
            Self::Margins(text) => write!(out, "margins {text}"),
            Self::Shares(class) => write!(out, "shares {class}"),
            Self::Alike => out.write_str("alike"),
            Self::Metadata(field, _) => write!(out, "text {field:?}"),
            Self::Open => out.write_str("open"),
            Self::Extents => out.write_str("extents"),
            Self::Regions(class) => write!(out, "regions {class}"),
            Self::Photos(class) => write!(out, "{}of {class}", Self::COUNTED),
            Self::Showing(class) => write!(out, "{}showing {class}", Self::COUNTED),
            Self::Value(value) => write!(out, "value {}", value.name()),
            Self::Parts => out.write_str("parts"),
            Self::Links(relation) => write!(out, "links {}", relation.property()),
            Self::Entailed(index) => write!(out, "entailed {index}"),
        }
    }
}

/// Some or all columns of a block. One that is absent has no rows.
#[derive(Default)]
pub struct Block(pub FxHashMap<Key, Vec<u32>>);

impl Block {
    /// All columns of some photos, each with its stamp.
    pub fn of(photos: &[(PhotoId, &str, &Summary)]) -> Self {
        let mut block = Self::default();
        let mut first = photos.len() as u32;
        for (photo, &(id, stamp, summary)) in (0..).zip(photos) {
            block.push(Key::Ids, [id.0]);
            block.push(Key::Stamp(stamp.to_owned()), [photo]);
            block.add(photo, first, summary);
            first += summary.regions.len() as u32;
        }
        block.push(Key::Size, [first]);
        block
    }

    /// The block of one photo, which is node 0. Region `n` is node `n + 1`.
    pub fn single(summary: &Summary) -> Self {
        Self::of(&[(PhotoId(0), "", summary)])
    }

    fn add(&mut self, photo: u32, first: u32, summary: &Summary) {
        let region = |index: u32| &summary.regions[index as usize];
        if let Some(aspect) = summary.aspect {
            self.push(Key::Aspects, [photo, aspect]);
        }
        for name in &summary.denied_names {
            self.push(Key::Denied(name.clone()), [photo]);
        }
        for index in 0..summary.regions.len() {
            let shares = summary.zones.get(index).copied().unwrap_or_default();
            self.push(Key::Zones, shares.as_chunks().0.iter().copied().map(u32::from_le_bytes));
        }
        if summary.open {
            self.push(Key::Open, [photo, first]);
        }
        for (node, region) in (first..).zip(&summary.regions) {
            self.push(Key::Extents, [photo, region.cover.to_bits(), region.depth.to_bits(), region.counts.into()]);
            for &value in &region.facts {
                self.push(Key::Value(value), [node]);
            }
            if region.counts {
                self.push(Key::Parts, [photo, node, region.weight().to_bits()]);
            }
        }
        for &(from, relation, to) in &summary.links {
            self.push(Key::Links(relation), [first + from, first + to, region(to).weight().to_bits()]);
        }
        for (class, members) in &summary.region_types {
            self.push(Key::Regions(class.clone()), members.iter().map(|member| first + member));
            let counting = members.iter().map(|&member| region(member)).filter(|region| region.counts);
            if let Some(weight) = counting.map(|region| region.weight()).reduce(|a, b| a + b) {
                self.push(Key::Showing(class.clone()), [photo, weight.to_bits()]);
            }
        }
        for (class, support) in &summary.photo_types {
            let strength = summary.strength(support) * summary.grades.get(class).unwrap_or(&1.0);
            self.push(Key::Photos(class.clone()), [photo, strength.to_bits()]);
        }
    }

    /// Appends to a column.
    pub fn push(&mut self, key: Key, numbers: impl IntoIterator<Item = u32>) {
        self.0.entry(key).or_default().extend(numbers);
    }

    /// A column whose rows have `N` numbers.
    pub fn rows<const N: usize>(&self, key: &Key) -> &[[u32; N]] {
        self.0.get(key).map_or(&[], |column| column.as_chunks().0)
    }

    /// The number of photos.
    pub fn photos(&self) -> usize {
        self.rows::<1>(&Key::Ids).len()
    }

    /// The number of files.
    pub fn files(&self) -> usize {
        self.rows::<1>(&Key::Files).len()
    }

    /// Gives each file the score of its photo.
    pub fn of_files(&self, scores: &[f32]) -> Vec<f32> {
        self.rows(&Key::Files).iter().map(|&[photo]| scores[photo as usize]).collect()
    }

    /// Each column's name and stored form.
    pub fn encoded(self) -> impl Iterator<Item = (String, Vec<u8>)> {
        self.0.into_iter().map(|(key, column)| (key.to_string(), encode(&column)))
    }

    /// The number of nodes.
    pub fn size(&self) -> usize {
        self.rows(&Key::Size).first().map_or(0, |&[size]| size as usize)
    }
}

/// The stored form of a column: its numbers, little-endian.
pub fn encode(column: &[u32]) -> Vec<u8> {
    column.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// The inverse of [`encode`].
pub fn decode(bytes: &[u8]) -> Option<Vec<u32>> {
    let (numbers, rest) = bytes.as_chunks();
    rest.is_empty().then(|| numbers.iter().map(|&number| u32::from_le_bytes(number)).collect())
}
