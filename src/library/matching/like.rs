//! Photos that look alike as a whole, and have a similar make-up:
//! the same concepts and colours, in the same shares, at the same heights.

use std::path::Path;

use crate::annotate::Analysed;
use crate::features::Feature;
use crate::library::storage::block::{Block, Key};
use crate::library::storage::summary::Summary;
use crate::library::{Edition, Error, Library, Result};
use crate::photo::{self, ContentId};
use crate::words::TextEmbedding;

/// What colours count for, beside concepts.
const COLOUR_SHARE: f32 = 0.2;
/// What the vectors of two described photos count for, beside their make-up.
const EMBEDDING_SHARE: f32 = 0.8;
/// The cosine of photos that have nothing in common.
const UNRELATED: f32 = 0.5;

/// For each photo of a block, how much of it some regions cover, and their mean depth.
fn extents(block: &Block, regions: &Key) -> Vec<(f32, f32)> {
    let photos = block.photos();
    let rows = block.rows(&Key::Extents);
    let mut sums = vec![(0.0, 0.0); photos];
    for &[node] in block.rows(regions) {
        let [photo, cover, depth, _] = rows[node as usize - photos];
        let sum = &mut sums[photo as usize];
        let cover = f32::from_bits(cover);
        *sum = (sum.0 + cover, sum.1 + cover * f32::from_bits(depth));
    }
    sums.into_iter().map(|(cover, moment): (f32, f32)| (cover, moment / cover.max(f32::MIN_POSITIVE))).collect()
}

/// For each photo of a block, the share of the model's extents that it has too, less where they lie at another height.
fn overlap(block: &Block, model: &Block, traits: &[Key]) -> Vec<f32> {
    let mut sums = vec![0.0; block.photos()];
    let mut whole = f32::MIN_POSITIVE;
    for key in traits {
        let (wanted, wanted_depth) = extents(model, key)[0];
        whole += wanted;
        for (sum, (cover, depth)) in sums.iter_mut().zip(extents(block, key)) {
            *sum += cover.min(wanted) * (1.0 - (depth - wanted_depth).abs());
        }
    }
    sums.into_iter().map(|sum| sum / whole).collect()
}

/// What a photo is compared by.
pub struct Similarity {
    /// Lower scores count as 0.
    least: f32,
    model: Block,
    /// Superclasses are among them, so a river is somewhat like a sea.
    concepts: Vec<Key>,
    colours: Vec<Key>,
    /// Its vector, if it is described.
    pub embedding: Option<TextEmbedding>,
}

impl Similarity {
    /// Compares with `photo`. Scores below `least` count as 0.
    pub fn new(photo: &Analysed, least: f32, edition: &Edition) -> Result<Self> {
        let model = Block::single(&Summary::of(photo, edition)?);
        let traits = |wanted: &dyn Fn(&Key) -> bool| {
            let mut keys: Vec<Key> = model.0.keys().filter(|key| wanted(key)).cloned().collect();
            keys.sort_by_cached_key(Key::to_string);
            keys
        };
        let concepts = traits(&|key| matches!(key, Key::Regions(class) if edition.domain().by_iri(class).is_some()));
        let colours = traits(
            &|key| matches!(key, Key::Value(value) if value.feature() == Feature::Colour && value.superclasses().is_empty()),
        );
        let embedding = photo.description.as_ref().map(|description| TextEmbedding::of(&description.whole().unit()));
        Ok(Self { least, model, concepts, colours, embedding })
    }

    /// The columns that it reads.
    pub fn keys(&self) -> Vec<Key> {
        [&self.concepts[..], &self.colours, &[Key::Extents]].concat()
    }

    /// How alike each photo of a block is.
    pub fn scores(&self, block: &Block) -> Vec<f32> {
        let [concepts, colours] = [&self.concepts, &self.colours].map(|traits| overlap(block, &self.model, traits));
        let make_up = |(concepts, colours)| concepts * (1.0 - COLOUR_SHARE + COLOUR_SHARE * colours);
        let mut scores: Vec<f32> = concepts.into_iter().zip(colours).map(|pair: (f32, f32)| make_up(pair)).collect();
        for &[photo, cosine] in block.rows(&Key::Alike) {
            let similarity = ((f32::from_bits(cosine) - UNRELATED) / (1.0 - UNRELATED)).clamp(0.0, 1.0);
            scores[photo as usize] += EMBEDDING_SHARE * (similarity - scores[photo as usize]);
        }
        scores.into_iter().map(|score| if score >= self.least { score } else { 0.0 }).collect()
    }
}

impl Library {
    /// The analysis of a file, which is made only if the library does not have its content.
    pub fn analysed_file(&self, path: &Path, edition: &Edition) -> Result<Analysed> {
        let bytes = photo::read(path)?;
        match self.find_at(path, &bytes)?.map(|known| self.analysed(known, edition)) {
            None | Some(Err(Error::Unanalysed { .. })) => {
                let describe = edition.has_words() && self.read(|tables| tables.has_descriptions())?;
                Ok(edition.annotator()?.analyse_known(path, ContentId::at(path, &bytes), &bytes, describe)?)
            }
            Some(stored) => stored,
        }
    }
}
