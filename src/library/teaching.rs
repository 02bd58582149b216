//! Teaching with the library's help. What a lesson takes from it is stored with the lesson.

use super::block::Key;
use super::columns::Columns;
use super::phrases::margins;
use super::{Library, PhotoId, Result};
use crate::knowledge::{KnowledgeBase, Lesson, Setup, Taught, Zone};
use crate::vit::Space;
use crate::words::Meaning;

/// How many photos are looked at: those most like the words, and others at large.
const LOOKED_AT: (usize, usize) = (60, 200);

impl Library {
    /// [`KnowledgeBase::teach`], against the library's photos. If those are described, a new concept learns from its
    /// name too, unless `setup` leaves words out.
    pub fn teach(&self, base: &KnowledgeBase, lesson: &Lesson, setup: &Setup) -> Result<Taught> {
        let by_name = !setup.no_words && self.read(|tables| tables.has_descriptions())?;
        Ok(base.teach_among(lesson, &|meaning| self.surroundings(meaning), by_name, setup)?)
    }

    /// [`KnowledgeBase::describe`], learning from the library's photos what the words look like.
    pub fn describe(
        &self,
        base: &KnowledgeBase,
        concept: &str,
        text: &str,
        parent: Option<&str>,
        setup: &Setup,
    ) -> Result<Taught> {
        Ok(base.describe_among((concept, text, parent), &|meaning| self.surroundings(meaning), setup)?)
    }

    /// A library that cannot be read must not keep a lesson from being learned.
    fn surroundings(&self, meaning: Option<&Meaning>) -> Vec<Zone> {
        self.zones(meaning, LOOKED_AT.1)
            .inspect_err(|error| log::warn!("learning without the library: {error}"))
            .unwrap_or_default()
    }

    fn zones(&self, meaning: Option<&Meaning>, at_large: usize) -> Result<Vec<Zone>> {
        let mut photos = self.read(|tables| {
            let mut liked: Vec<(f32, PhotoId)> = Vec::new();
            let wanted = [Key::Ids, Key::Described].map(|key| (key.to_string(), key));
            for (number, meaning) in tables.blocks()?.zip(meaning.into_iter().cycle()) {
                let read = |columns: &Columns| Ok((columns.load(wanted.iter())?, margins(columns, meaning)?));
                let (block, margins) = tables.with_columns(number, read)?;
                let ids = block
                    .rows(&Key::Described)
                    .iter()
                    .map(|&[photo]| PhotoId(block.rows::<1>(&Key::Ids)[photo as usize][0]));
                liked.extend(margins.into_iter().zip(ids));
            }
            liked.sort_by(|a, b| b.0.total_cmp(&a.0));
            // Content ids are hashes, so the first ones are a fair sample.
            let sql = "SELECT id FROM photos WHERE lost IS NULL ORDER BY content LIMIT ?";
            let others = tables.rows(sql, [at_large as u32], |row| row.get(0))?;
            Ok(liked.into_iter().take(LOOKED_AT.0).map(|own| own.1).chain(others).collect::<Vec<PhotoId>>())
        })?;
        photos.sort_unstable();
        photos.dedup();
        let mut zones = Vec::new();
        for photo in photos {
            let stored = self.read(|tables| tables.analysis(photo, Some(Space::DINOV2)))?;
            let analysed = stored.and_then(|stored| stored.unpack(Default::default()));
            zones.extend(analysed.into_iter().flat_map(|own| Zone::all(&own.analysis, own.description.as_ref())));
        }
        Ok(zones)
    }

    /// Every so manyth zone of its photos, in the form in which `tbox/` ships them.
    pub fn frozen_zones(&self, step: usize) -> Result<Vec<u8>> {
        Ok(crate::files::pack(&self.zones(None, self.photos()?)?.into_iter().step_by(step).collect::<Vec<_>>()))
    }
}
