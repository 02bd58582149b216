//! A photo's file to upright sRGB pixels, its metadata and its identity.
//!
//! Each decoder gives a `Raster` as the file stores it. Reducing comes next, so that converting colours and turning
//! upright cost little however large the photo is.

mod color;
mod companions;
mod container;
mod content_id;
mod error;
mod exclude;
mod exposure;
mod find;
mod format;
mod geography;
mod hash;
mod hdr;
mod heif;
mod jpeg;
pub mod ledger;
mod limits;
mod metadata;
mod raster;
mod raw;
mod still;
mod strips;
mod takeout;
mod tiff;
mod turn;
pub mod xmp;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, GrayImage, RgbImage};

pub use companions::{change_time, has_unrelated_raw, is_raw_shot, sidecar_stamp};
pub use content_id::ContentId;
pub use error::{Error, Fault, MAX_FILE_BYTES, MAX_PIXELS};
pub use exclude::{BadGlob, Exclusions, is_hidden, is_private};
pub use find::{Entry, Found, FoundPhoto, Unread, find, is_photo_path, originals, originals_except, walk};
pub use format::PHOTO as EXTENSIONS;
pub use geography::countries::country_name;
pub use limits::{check_size, zeroed};
pub use metadata::{Metadata, embedded};
pub use raster::{fit, resize, resize_samples, swaps_sides};
pub use strips::Strips;
pub use tiff::geo::{Georeference, MaskTiff};

use container::Contents;
use format::Format;
use metadata::Embedded;

/// A decoded photo.
#[derive(Clone, Debug)]
pub struct Photo {
    /// Upright sRGB pixels at the working size.
    pub pixels: RgbImage,
    /// Width of the upright photo at full size.
    pub width: u32,
    /// Height of the upright photo at full size.
    pub height: u32,
    /// The date inside the file, as `YYYY-MM-DDTHH:MM:SS`. [`Metadata::read`] also looks beside the file.
    pub taken: Option<String>,
    /// 255 where the photo is transparent and 0 elsewhere, at the size of `pixels`; `None` if all of it shows.
    /// Transparent pixels are mid grey in `pixels`, whatever colour the file hides there.
    pub transparent: Option<GrayImage>,
}

impl Photo {
    /// Reads a photo, reduced until its longer side is at most `side`. It never exceeds its full size, up to which only
    /// a RAW file's preview is enlarged. A turn in its sidecar counts.
    pub fn open(path: impl AsRef<Path>, side: u32) -> Result<Self, Error> {
        Self::decode_at(&read(path.as_ref())?, path.as_ref(), side)
    }

    /// Like [`Photo::open`], for a file whose content has been read.
    pub fn decode_at(bytes: &[u8], path: &Path, side: u32) -> Result<Self, Error> {
        Self::decode_at_with_orientation(bytes, path, side).map(|(photo, _)| photo)
    }

    /// Also tells how to turn a mask that was drawn on the photo as it lay on its side: on its stored pixels, or in a
    /// tool that follows EXIF and knows no sidecars.
    pub fn decode_at_with_orientation(bytes: &[u8], path: &Path, side: u32) -> Result<(Self, Orientation), Error> {
        let turn = turn::in_sidecar(path, bytes);
        let (photo, in_file) = Self::decode_turned(bytes, path, side, turn)?;
        let for_mask = turn.map(|turn| if swaps_sides(turn) { turn } else { turn::between(in_file, turn) });
        Ok((photo, for_mask.unwrap_or(in_file)))
    }

    /// A photo from its content alone, without a look at sidecars. `name` is for error messages.
    pub fn decode(bytes: &[u8], name: &Path, side: u32) -> Result<Self, Error> {
        Self::decode_with_orientation(bytes, name, side).map(|(photo, _)| photo)
    }

    /// Also tells how the stored pixels were turned, which a mask drawn on them needs.
    pub fn decode_with_orientation(bytes: &[u8], name: &Path, side: u32) -> Result<(Self, Orientation), Error> {
        Self::decode_turned(bytes, name, side, None)
    }

    /// `turn` replaces the file's own orientation, which is returned.
    fn decode_turned(
        bytes: &[u8],
        name: &Path,
        side: u32,
        turn: Option<Orientation>,
    ) -> Result<(Self, Orientation), Error> {
        let raster = Format::of_file(bytes, name).and_then(|format| match format {
            Format::Jpeg => jpeg::decode(bytes, side),
            Format::Heif => heif::decode(bytes, side),
            Format::Tiff => tiff::decode(bytes, side),
            Format::Still(format) => still::decode(bytes, format, side),
            Format::Jxl => still::decode_jxl(bytes, side),
            Format::Raw => raw::decode(bytes, side),
        });
        let mut raster = raster.map_err(|fault| fault.at(name))?;
        let contents = Contents::metadata_of(bytes);
        color::convert(&mut raster, &contents);
        let Embedded { taken, digitised, .. } = Embedded::of(&contents);
        let orientation = turn.unwrap_or_else(|| contents.orientation());
        let upright = |mut image: DynamicImage| {
            image.apply_orientation(orientation);
            image
        };
        let (width, height) = raster.full_size;
        let (width, height) = if swaps_sides(orientation) { (height, width) } else { (width, height) };
        let pixels = upright(raster.pixels.into()).into_rgb8();
        let transparent = raster.transparent.map(|mask| upright(mask.into()).into_luma8());
        Ok((Self { pixels, width, height, taken: taken.or(digitised), transparent }, contents.orientation()))
    }
}

impl From<RgbImage> for Photo {
    /// Upright sRGB pixels, taken as a photo at full size.
    fn from(pixels: RgbImage) -> Self {
        Self { width: pixels.width(), height: pixels.height(), pixels, taken: None, transparent: None }
    }
}

/// The content of a photo's file, which may be at most [`MAX_FILE_BYTES`] long.
pub fn read(path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
    let read = || {
        let file = File::open(path.as_ref())?;
        let within = |length: u64| if length > MAX_FILE_BYTES { Err(Fault::FileTooLarge) } else { Ok(length as usize) };
        let mut bytes = Vec::new();
        bytes.try_reserve_exact(within(file.metadata()?.len())?).map_err(|_| Fault::OutOfMemory)?;
        // A pipe states no length.
        within(file.take(MAX_FILE_BYTES + 1).read_to_end(&mut bytes)? as u64)?;
        Ok(bytes)
    };
    read().map_err(|fault: Fault| fault.at(path.as_ref()))
}

/// The orientation that an EXIF block states.
pub fn exif_orientation(block: Option<&[u8]>) -> Orientation {
    block.and_then(|block| container::ifd::Tiff::new(block)?.orientation()).unwrap_or(Orientation::NoTransforms)
}
