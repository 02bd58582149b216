//! One photo, with what several formats need of it. Each part is made once, and only if a format asks for it.

use std::cell::OnceCell;
use std::path::{Path, PathBuf};

use image::RgbImage;

use super::Error;
use crate::annotate::{Annotation, Reasoned};
use crate::knowledge::{ConceptId, Domain};

/// The longer side of an overlay.
const OVERLAY_SIDE: u32 = 1000;
/// Legends leave out what rounds to 0.0 %.
const LEAST_SHOWN: f32 = 0.0005;

pub(super) struct Subject<'a> {
    pub annotation: &'a Annotation,
    /// The reasoning that led to it, unless it was put together from tiles.
    pub reasoned: Option<&'a Reasoned>,
    pub domain: &'a Domain,
    /// Its path without links.
    pub real: &'a Path,
    /// Its path below the input folder.
    pub relative: &'a Path,
    /// The real path of the folder of exports.
    pub folder: &'a Path,
    /// Whether exports must not say where it lies.
    pub is_self_contained: bool,
    pixels: OnceCell<RgbImage>,
    guide: OnceCell<Option<RgbImage>>,
    full_size: OnceCell<Vec<u16>>,
}

impl<'a> Subject<'a> {
    pub fn new(
        annotation: &'a Annotation,
        domain: &'a Domain,
        real: &'a Path,
        relative: &'a Path,
        folder: &'a Path,
    ) -> Self {
        Self {
            annotation,
            reasoned: None,
            domain,
            real,
            relative,
            folder,
            is_self_contained: false,
            pixels: OnceCell::new(),
            guide: OnceCell::new(),
            full_size: OnceCell::new(),
        }
    }

    /// The photo, with a longer side of at most [`OVERLAY_SIDE`].
    pub fn pixels(&self) -> Result<&RgbImage, Error> {
        if let Some(pixels) = self.pixels.get() {
            return Ok(pixels);
        }
        let pixels = self.annotation.pixels(OVERLAY_SIDE)?;
        Ok(self.pixels.get_or_init(|| pixels))
    }

    /// Each pixel's region at a size no smaller than [`Subject::pixels`].
    pub fn regions_at(&self, size: (u32, u32)) -> Result<Vec<u16>, Error> {
        Ok(self.annotation.enlarged(size, self.annotation.needs_guide().then(|| self.pixels()).transpose()?))
    }

    /// The photo as it guides the borders of full-size masks, unless they need no guide.
    pub fn guide(&self) -> Result<Option<&RgbImage>, Error> {
        if let Some(guide) = self.guide.get() {
            return Ok(guide.as_ref());
        }
        let guide = self.annotation.guide()?;
        Ok(self.guide.get_or_init(|| guide).as_ref())
    }

    /// Each pixel's region at full size, as [`Annotation::full_size`] gives it.
    pub fn full_size(&self) -> Result<&[u16], Error> {
        if let Some(regions) = self.full_size.get() {
            return Ok(regions);
        }
        let regions = self.annotation.enlarged((self.annotation.width, self.annotation.height), self.guide()?);
        Ok(self.full_size.get_or_init(|| regions))
    }

    /// Visits the same a row at a time, which also suits a picture that is too large to hold.
    pub fn for_each_row(&self, visit: &mut dyn FnMut(&[u16])) -> Result<(), Error> {
        match &self.annotation.mosaic {
            Some(mosaic) => mosaic.for_each_row(visit),
            None => self.full_size()?.chunks(self.annotation.width as usize).for_each(visit),
        }
        Ok(())
    }

    /// The way to the photo from a real folder.
    pub fn path_from(&self, folder: &Path) -> PathBuf {
        pathdiff::diff_paths(self.real, folder).unwrap_or_else(|| self.real.to_owned())
    }

    /// How a JSON file with this name in the folder of exports refers to the photo.
    pub fn name_in_json(&self, file: &Path) -> Result<String, Error> {
        if self.is_self_contained {
            return self.in_json(self.relative);
        }
        self.in_json(&self.path_from(self.folder.join(file).parent().unwrap_or(self.folder)))
    }

    /// One of the photo's paths, as JSON holds it.
    pub fn in_json(&self, path: &Path) -> Result<String, Error> {
        let text = path.to_str().ok_or_else(|| Error::NotUnicode(self.annotation.path.clone()))?;
        Ok(text.replace(std::path::MAIN_SEPARATOR, "/"))
    }

    /// The cover that a legend shows, the greatest first.
    pub fn legend(&self) -> Vec<(ConceptId, f32)> {
        self.annotation.cover().into_iter().filter(|&(_, share)| share >= LEAST_SHOWN).collect()
    }

    /// The names of its scenes.
    pub fn scenes(&self) -> Vec<&str> {
        self.annotation.scenes.iter().map(|&scene| self.domain.name(scene)).collect()
    }
}
