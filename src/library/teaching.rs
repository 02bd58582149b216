//! Teaching with the library's help. What a lesson takes from it is stored with the lesson.

use rayon::prelude::*;

use super::indexing::relabel::Packed;
use super::matching::phrases::margins;
use super::storage::block::Key;
use super::storage::columns::Columns;
use super::{Library, PhotoId, Result};
use crate::annotate::Analysed;
use crate::knowledge::{KnowledgeBase, Lesson, LibraryPhoto, Setup, Taught};
use crate::vit::Space;
use crate::words::{TextEmbedding, Zone};

/// How many photos are looked at: those most like the words, and others at random.
const MOST_LIKE: usize = 60;
const RANDOM_PHOTOS: u32 = 200;

impl KnowledgeBase {
    /// [`KnowledgeBase::teach`], against the photos of a library if there is one. If those are described, a new concept
    /// learns from its name too, unless `setup` leaves words out.
    pub fn teach_with(&self, library: Option<&Library>, lesson: &Lesson, setup: &Setup) -> Result<Taught> {
        let Some(library) = library else { return Ok(self.teach(lesson, setup)?) };
        let by_name = !setup.no_words && library.read(|tables| tables.has_descriptions())?;
        Ok(self.teach_among(lesson, &|text_embedding| library.sample_or_nothing(text_embedding), by_name, setup)?)
    }

    /// [`KnowledgeBase::describe`], learning what the words look like from the photos of a library if there is one.
    pub fn describe_with(
        &self,
        library: Option<&Library>,
        concept: &str,
        text: &str,
        parent: Option<&str>,
        setup: &Setup,
    ) -> Result<Taught> {
        let Some(library) = library else { return Ok(self.describe(concept, text, parent, setup)?) };
        Ok(self.describe_among(
            concept,
            text,
            parent,
            &|text_embedding| library.sample_or_nothing(text_embedding),
            setup,
        )?)
    }
}

impl Library {
    /// A library that cannot be read must not keep a lesson from being learned.
    fn sample_or_nothing(&self, text_embedding: Option<&TextEmbedding>) -> Vec<LibraryPhoto> {
        self.sample(text_embedding)
            .inspect_err(|error| log::warn!("learning without the library: {error}"))
            .unwrap_or_default()
    }

    /// Photos at random, and those most like some words.
    fn sample(&self, text_embedding: Option<&TextEmbedding>) -> Result<Vec<LibraryPhoto>> {
        // Content ids are hashes, so the first ones are a fair sample.
        let sql = "SELECT id FROM photos WHERE lost IS NULL ORDER BY content LIMIT ?";
        let random: Vec<PhotoId> = self.read(|tables| tables.rows(sql, [RANDOM_PHOTOS], |row| row.get(0)))?;
        let mut photos =
            text_embedding.map(|text_embedding| self.most_like(text_embedding)).transpose()?.unwrap_or_default();
        photos.retain(|photo| !random.contains(photo));
        photos.extend(&random);
        let stored = |photo: &PhotoId| self.read(|tables| tables.analysis(*photo, Some(Space::DINOV2)));
        let stored = photos.iter().map(stored).collect::<Result<Vec<_>>>()?;
        let unpack = |(photo, stored): (&PhotoId, Option<Packed>)| {
            let Analysed { analysis, description, .. } = stored?.unpack(Default::default())?;
            Some(LibraryPhoto {
                zones: Zone::all(&analysis, description.as_ref()),
                image_embedding: description
                    .map(|description| description.whole().bytes().to_vec())
                    .unwrap_or_default(),
                is_random: random.contains(photo),
            })
        };
        Ok(photos.par_iter().zip(stored).filter_map(unpack).collect())
    }

    fn most_like(&self, text_embedding: &TextEmbedding) -> Result<Vec<PhotoId>> {
        let wanted = [Key::Ids, Key::Described].map(|key| (key.to_string(), key));
        let mut ranked: Vec<(f32, PhotoId)> = Vec::new();
        self.read(|tables| {
            for number in tables.blocks()? {
                let read = |columns: &Columns| Ok((columns.load(wanted.iter())?, margins(columns, text_embedding)?));
                let (block, margins) = tables.with_columns(number, read)?;
                let id = |&[photo]: &[u32; 1]| PhotoId(block.rows::<1>(&Key::Ids)[photo as usize][0]);
                ranked.extend(margins.into_iter().zip(block.rows(&Key::Described).iter().map(id)));
            }
            Ok(())
        })?;
        ranked.sort_by(|a, b| b.0.total_cmp(&a.0));
        Ok(ranked.into_iter().take(MOST_LIKE).map(|(_, photo)| photo).collect())
    }
}
