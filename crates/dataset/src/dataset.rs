//! A dataset that has been opened.

use crate::error::Error;
use crate::item::{Item, Labelled};
use crate::label::Labels;

/// Photos with labelled regions: a folder of masks, or the files of labelme, COCO, CVAT or Label Studio.
#[derive(Debug, Default)]
pub struct Dataset {
    pub(crate) labels: Labels,
    pub(crate) items: Vec<Item>,
    pub(crate) notes: Vec<String>,
}

impl Dataset {
    /// The number of photos.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there is no photo.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The labels, as first typed, with distinct [`label_key`](crate::label_key)s. Mask value `n` stands for
    /// `labels()[n - 1]`. Names for unlabelled pixels, such as `void`, are not among them.
    pub fn labels(&self) -> &[String] {
        self.labels.names()
    }

    /// What was passed over while opening, a line each, for the user to see.
    pub fn notes(&self) -> &[String] {
        &self.notes
    }

    /// Reads photo `index`, with a longer side of at most `side`, and its mask.
    ///
    /// # Panics
    /// If `index` is not below [`Dataset::len`].
    pub fn load(&self, index: usize, side: u32) -> Result<Labelled, Error> {
        self.items[index].load(side)
    }
}
