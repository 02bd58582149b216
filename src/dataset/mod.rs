//! Labelled regions, read from other tools' files.

mod mask;

use std::io::Cursor;
use std::path::{Path, PathBuf};

pub use mask::LabelMask;

use crate::photo::{self, ContentId, Photo};

/// Why a dataset cannot be read.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Error {
    /// A photo cannot be read.
    #[error(transparent)]
    Photo(#[from] photo::Error),
    /// A file cannot be read.
    #[error("{}: {error}", path.display())]
    Io {
        /// The file.
        path: PathBuf,
        /// The cause.
        error: std::io::Error,
    },
}

/// Photos with labelled regions.
#[derive(Debug)]
pub struct Dataset {
    labels: Vec<String>,
    items: Vec<(PathBuf, PathBuf)>,
}

/// One photo of a dataset, with its labels.
#[derive(Clone, Debug)]
pub struct Labelled {
    /// The photo's file.
    pub path: PathBuf,
    /// The photo's identity.
    pub id: ContentId,
    /// The photo at the working size.
    pub photo: Photo,
    /// A label for each pixel of the upright, full-size photo.
    pub mask: LabelMask,
    /// How many shapes cover no pixel, such as points and lines.
    pub empty_shapes: usize,
}

impl Dataset {
    /// Recognises a dataset from its folder or its annotation file.
    pub fn open(path: impl AsRef<Path>) -> Result<Self, Error> {
        let path = path.as_ref();
        let list = path.join("labels.txt");
        let text = std::fs::read_to_string(&list).map_err(|error| Error::Io { path: list, error })?;
        let mask = |relative: &Path| path.join("masks").join(relative).with_extension("png");
        let photos = photo::find(&[path.join("images")]).photos;
        let items = photos.into_iter().map(|photo| (photo.path, mask(&photo.relative))).collect();
        Ok(Self { labels: text.lines().skip(1).map(String::from).collect(), items })
    }

    /// The number of photos.
    pub fn len(&self) -> usize {
        self.items.len()
    }

    /// Whether there is no photo.
    pub fn is_empty(&self) -> bool {
        self.items.is_empty()
    }

    /// The labels, as typed. Mask value `n` stands for `labels()[n - 1]`.
    pub fn labels(&self) -> &[String] {
        &self.labels
    }

    /// Reads photo `index`, with a longer side of at most `side`, and its mask.
    pub fn load(&self, index: usize, side: u32) -> Result<Labelled, Error> {
        let (path, mask) = &self.items[index];
        let bytes = photo::read(path)?;
        let photo = Photo::decode(&bytes, path, side)?;
        Ok(Labelled { path: path.clone(), id: ContentId::of(&bytes), photo, mask: indices(mask)?, empty_shapes: 0 })
    }
}

fn indices(path: &Path) -> Result<LabelMask, Error> {
    let read = || -> std::io::Result<LabelMask> {
        let mut reader = png::Decoder::new(Cursor::new(std::fs::read(path)?)).read_info()?;
        let mut bytes = vec![0; reader.output_buffer_size().unwrap_or(0)];
        let frame = reader.next_frame(&mut bytes)?;
        let (bits, width) = (frame.bit_depth as usize, frame.width as usize);
        let at = |row: &[u8], x: usize| u16::from(row[x * bits / 8] >> (8 - bits - x * bits % 8)) & ((1 << bits) - 1);
        let values = bytes.chunks(frame.line_size).flat_map(|row| (0..width).map(move |x| at(row, x))).collect();
        Ok(LabelMask { width: frame.width, height: frame.height, values })
    };
    read().map_err(|error| Error::Io { path: path.into(), error })
}

/// Reads a painted mask as 0 (outside) and 1 (inside).
pub fn read_binary_mask(path: impl AsRef<Path>) -> Result<LabelMask, Error> {
    let Photo { pixels, width, height, .. } = Photo::open(path, u32::MAX)?;
    let values = pixels.pixels().map(|pixel| u16::from(pixel.0.iter().any(|&channel| channel > 127))).collect();
    Ok(LabelMask { width, height, values })
}

/// The form in which labels are compared.
pub fn label_key(label: &str) -> String {
    label.to_lowercase().chars().filter(|c| !c.is_whitespace() && !"-_".contains(*c)).collect()
}
