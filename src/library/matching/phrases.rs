//! Phrases as columns. The photos and regions that match a query's phrases are added to a block, by the same rule that
//! asserts them for the reasoner. Plans then treat a phrase as any other class.

use std::sync::Arc;

use super::plan::QueryPhrase;
use crate::library::storage::block::{self, Block, EncodedColumns, Key};
use crate::library::storage::columns::Columns;
use crate::library::storage::store::{Sql, Tables};
use crate::library::{Library, PhotoId, Query, Result};
use crate::vector;
use crate::vit::Space;
use crate::words::{self, Description, ImageEmbedding, MARGIN_STEP, Part, Phrase, TextEmbedding};

/// The column with the embedding of each photo of [`Key::Described`].
const EMBEDDINGS_COLUMN: &str = "sights";

/// A query's phrases with their vectors.
pub struct Phrases<'q> {
    wanted: Vec<(&'q QueryPhrase, Arc<TextEmbedding>)>,
    /// The vector of the photo that matches should be like.
    like: Option<&'q TextEmbedding>,
}

/// What a photo scores that only looks like a concept's name: as much as a small region of it.
const NAME_SCORE: f32 = 0.05;

/// The name of the column that has the margins of a word of the vocabulary, as 16-bit numbers of [`MARGIN_STEP`]s.
fn margins_column(word: &str) -> String {
    format!("word {word}")
}

impl Tables<'_> {
    fn stored_description<T>(
        &self,
        what: &str,
        photo: PhotoId,
        least_version: u32,
        read: impl FnOnce(&[u8]) -> Option<T>,
    ) -> Sql<Option<T>> {
        let sql = format!("SELECT {what} FROM descriptions WHERE photo = ? AND space = ? AND version >= ?");
        let wanted = rusqlite::params![photo, Space::SIGLIP2.to_string(), least_version];
        self.row(&sql, wanted, |row| Ok(row.get_ref(0)?.as_blob().ok().and_then(read))).map(Option::flatten)
    }

    pub(crate) fn put_description(&self, photo: PhotoId, bytes: &[u8]) -> Sql<()> {
        let row = rusqlite::params![photo, Space::SIGLIP2.to_string(), Description::VERSION, bytes];
        self.run("REPLACE INTO descriptions VALUES (?, ?, ?, ?)", row).map(drop)
    }

    /// A photo's description, unless it has none that is whole and can be read.
    pub(crate) fn description(&self, photo: PhotoId) -> Sql<Option<Description>> {
        self.stored_description("bytes", photo, Description::OLDEST_READ, Description::from_bytes)
    }

    pub(crate) fn is_described(&self, photo: PhotoId) -> Sql<bool> {
        Ok(self.stored_description("x''", photo, Description::VERSION, |_| Some(()))?.is_some())
    }

    pub(crate) fn has_descriptions(&self) -> Sql<bool> {
        Ok(self.value::<bool>("SELECT 1 FROM descriptions LIMIT 1", [])?.is_some())
    }

    /// The columns for words of a block with these photos. The vocabulary's margins are worked out here, once, so
    /// that a search for a known word reads two bytes a photo.
    pub(crate) fn word_columns(&self, photos: &[PhotoId]) -> Sql<EncodedColumns> {
        let mut described = Vec::new();
        let mut image_embeddings = Vec::new();
        for (node, &photo) in (0..).zip(photos) {
            let add =
                |bytes: &[u8]| ImageEmbedding::all(bytes).next().map(|whole| image_embeddings.extend(whole.bytes()));
            described.extend(self.stored_description("bytes", photo, Description::OLDEST_READ, add)?.map(|()| node));
        }
        let margins = |(word, text_embedding)| {
            let steps = ImageEmbedding::all(&image_embeddings).flat_map(|image_embedding| {
                ((image_embedding.margin(text_embedding) / MARGIN_STEP) as i16).to_le_bytes()
            });
            (margins_column(word), steps.collect())
        };
        let mut columns: Vec<_> = words::vocabulary().map(margins).collect();
        columns.extend([
            (Key::Described.to_string(), block::encode(&described)),
            (EMBEDDINGS_COLUMN.to_owned(), image_embeddings),
        ]);
        Ok(if described.is_empty() { Vec::new() } else { columns })
    }
}

impl<'q> Phrases<'q> {
    /// Gets the vectors, which takes the text model unless all are built in. Without descriptions, none is needed.
    pub fn new(query: &'q Query, library: &Library) -> Result<Self> {
        let like = query.like.as_ref().and_then(|like| like.embedding.as_ref());
        let any = !query.phrases.is_empty() && library.read(|tables| tables.has_descriptions())?;
        let with_embedding =
            |wanted: &'q QueryPhrase| Ok((wanted, query.edition.setup.text_embedding(&wanted.phrase.text)?));
        Ok(Self { wanted: query.phrases.iter().filter(|_| any).map(with_embedding).collect::<Result<_>>()?, like })
    }

    /// The stored columns that [`Phrases::add`] reads.
    pub fn keys(&self, everywhere: bool) -> Vec<Key> {
        let of_regions = self.wanted.iter().any(|(wanted, _)| wanted.of_regions || everywhere);
        let regions = [Key::Extents, Key::Zones].into_iter().filter(|_| of_regions);
        let any = !self.wanted.is_empty() || self.like.is_some();
        let names = self.wanted.iter().filter(|(wanted, _)| wanted.phrase.is_name);
        let denials = names.map(|(wanted, _)| Key::Denied(wanted.phrase.text.clone()));
        regions.chain(denials).chain(any.then_some(Key::Described)).collect()
    }

    /// Adds the columns of the phrases to a block. With `everywhere`, the regions that show each are among them.
    pub fn add(&self, tables: &Tables, columns: &Columns, block: &mut Block, everywhere: bool) -> Sql<()> {
        let described: Vec<u32> = block.rows(&Key::Described).iter().map(|&[photo]| photo).collect();
        if let Some(like) = self.like {
            let row =
                |(image_embedding, &photo): (ImageEmbedding, &u32)| [photo, image_embedding.cosine(like).to_bits()];
            let scan =
                |bytes: &[u8]| Some(ImageEmbedding::all(bytes).zip(&described).flat_map(row).collect::<Vec<_>>());
            block.push(Key::Alike, columns.read(EMBEDDINGS_COLUMN, scan)?.unwrap_or_default());
        }
        for (wanted, text_embedding) in self.wanted.iter().filter(|_| !described.is_empty()) {
            let stored = |bytes: &[u8]| {
                Some(
                    bytes
                        .as_chunks()
                        .0
                        .iter()
                        .map(|&steps| f32::from(i16::from_le_bytes(steps)) * MARGIN_STEP)
                        .collect(),
                )
            };
            let margins: Vec<f32> = match columns.read(&margins_column(&wanted.phrase.text), stored)? {
                Some(margins) => margins,
                None => margins(columns, text_embedding)?,
            };
            add_photos(block, &wanted.phrase, described.iter().copied().zip(margins.iter().copied()));
            for (&photo, &margin) in
                described.iter().zip(&margins).filter(|_| (wanted.of_regions || everywhere) && !wanted.phrase.is_name)
            {
                let [id] = block.rows(&Key::Ids)[photo as usize];
                if Description::may_show(&wanted.phrase, margin)
                    && let Some(description) = tables.description(PhotoId(id))?
                {
                    add_regions(block, photo, &wanted.phrase, &description, text_embedding);
                }
            }
        }
        Ok(())
    }
}

/// The margin of each photo of [`Key::Described`].
pub fn margins(columns: &Columns, text_embedding: &TextEmbedding) -> Sql<Vec<f32>> {
    let scan = |bytes: &[u8]| {
        Some(ImageEmbedding::all(bytes).map(|image_embedding| image_embedding.margin(text_embedding)).collect())
    };
    Ok(columns.read(EMBEDDINGS_COLUMN, scan)?.unwrap_or_default())
}

fn add_photos(block: &mut Block, phrase: &Phrase, margins: impl Iterator<Item = (u32, f32)> + Clone) {
    let least = phrase.least_margin();
    let denied = block.rows(&Key::Denied(phrase.text.clone()));
    let holds = |&(photo, margin): &(u32, f32)| margin >= least && !(phrase.is_name && denied.contains(&[photo]));
    let score = |margin| if phrase.is_name { NAME_SCORE } else { vector::sigmoid(margin) };
    let holding = margins.clone().filter(holds).flat_map(|(photo, margin)| [photo, score(margin).to_bits()]).collect();
    block.0.insert(Key::Photos(phrase.iri()), holding);
    block.0.insert(
        Key::Margins(phrase.text.clone()),
        margins.flat_map(|(photo, margin)| [photo, margin.to_bits()]).collect(),
    );
}

fn add_regions(
    block: &mut Block,
    photo: u32,
    phrase: &Phrase,
    description: &Description,
    text_embedding: &TextEmbedding,
) {
    let extents = block.rows::<4>(&Key::Extents);
    let zones = block.rows(&Key::Zones);
    let rows = extents.partition_point(|row| row[0] < photo)..extents.partition_point(|row| row[0] <= photo);
    let part = |(&[_, cover, _, counts], shares): (&[u32; 4], &[u32; 3])| Part {
        shares: shares.map(u32::to_le_bytes).as_flattened().try_into().expect("three numbers hold the shares"),
        cover: f32::from_bits(cover),
        counts: counts != 0,
    };
    let parts: Vec<Part> = extents[rows.clone()].iter().zip(zones.iter().skip(rows.start)).map(part).collect();
    let first = (block.photos() + rows.start) as u32;
    let class = phrase.iri();
    let mut showing = 0.0;
    for (region, share) in description.match_phrase(phrase, text_embedding).regions(&parts) {
        block.push(Key::Regions(class.clone()), [first + region as u32]);
        block.push(Key::Shares(class.clone()), [first + region as u32, share.to_bits()]);
        showing += share * parts[region].cover * f32::from(parts[region].counts);
    }
    if showing > 0.0 {
        block.push(Key::Showing(class), [photo, f32::to_bits(showing)]);
    }
}
