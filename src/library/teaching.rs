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
use crate::words::{Meaning, Zone};

/// How many photos are looked at: those most like the words, and others at large.
const MOST_LIKE: usize = 60;
const AT_LARGE: u32 = 200;

impl KnowledgeBase {
    /// [`KnowledgeBase::teach`], against the photos of a library if there is one. If those are described, a new concept
    /// learns from its name too, unless `setup` leaves words out.
    pub fn teach_with(&self, library: Option<&Library>, lesson: &Lesson, setup: &Setup) -> Result<Taught> {
        let Some(library) = library else { return Ok(self.teach(lesson, setup)?) };
        let by_name = !setup.no_words && library.read(|tables| tables.has_descriptions())?;
        Ok(self.teach_among(lesson, &|meaning| library.surroundings(meaning), by_name, setup)?)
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
        Ok(self.describe_among(concept, text, parent, &|meaning| library.surroundings(meaning), setup)?)
    }
}

impl Library {
    /// A library that cannot be read must not keep a lesson from being learned.
    fn surroundings(&self, meaning: Option<&Meaning>) -> Vec<LibraryPhoto> {
        self.sample(meaning)
            .inspect_err(|error| log::warn!("learning without the library: {error}"))
            .unwrap_or_default()
    }

    /// Photos at large, and those most like some words.
    fn sample(&self, meaning: Option<&Meaning>) -> Result<Vec<LibraryPhoto>> {
        // Content ids are hashes, so the first ones are a fair sample.
        let sql = "SELECT id FROM photos WHERE lost IS NULL ORDER BY content LIMIT ?";
        let at_large: Vec<PhotoId> = self.read(|tables| tables.rows(sql, [AT_LARGE], |row| row.get(0)))?;
        let mut photos = meaning.map(|meaning| self.most_like(meaning)).transpose()?.unwrap_or_default();
        photos.retain(|photo| !at_large.contains(photo));
        photos.extend(&at_large);
        let stored = |photo: &PhotoId| self.read(|tables| tables.analysis(*photo, Some(Space::DINOV2)));
        let stored = photos.iter().map(stored).collect::<Result<Vec<_>>>()?;
        let unpack = |(photo, stored): (&PhotoId, Option<Packed>)| {
            let Analysed { analysis, description, .. } = stored?.unpack(Default::default())?;
            Some(LibraryPhoto {
                zones: Zone::all(&analysis, description.as_ref()),
                sight: description.map(|own| own.whole().bytes().to_vec()).unwrap_or_default(),
                is_at_large: at_large.contains(photo),
            })
        };
        Ok(photos.par_iter().zip(stored).filter_map(unpack).collect())
    }

    fn most_like(&self, meaning: &Meaning) -> Result<Vec<PhotoId>> {
        let wanted = [Key::Ids, Key::Described].map(|key| (key.to_string(), key));
        let mut ranked: Vec<(f32, PhotoId)> = Vec::new();
        self.read(|tables| {
            for number in tables.blocks()? {
                let read = |columns: &Columns| Ok((columns.load(wanted.iter())?, margins(columns, meaning)?));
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
