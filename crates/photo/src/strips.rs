//! A picture of any size, a few rows at a time.

use std::fs::File;
use std::io::{BufReader, Read, Seek};
use std::path::{Path, PathBuf};

use image::{GrayImage, RgbImage, imageops};
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use crate::container::Contents;
use crate::format::Format;
use crate::raster::Raster;
use crate::tiff::bands::Bands;
use crate::{Error, Fault, Metadata, Photo, color, turn};

/// The most that the rows of one strip, or of one row of tiles, may take.
const MOST_STRIP_BYTES: u64 = 256 << 20;
/// How much of a large TIFF is searched for its date.
const HEAD_BYTES: u64 = 1 << 20;
/// How many rows of a decoded picture make a strip.
const ROWS: u32 = 256;

type FileBands = Bands<BufReader<File>>;

enum Source {
    Tiff(Box<FileBands>),
    /// With the number of rows that were read.
    Decoded(Photo, u32),
}

/// Reads a picture from the top down, upright and in sRGB. An RGB or grey TIFF is never held whole, and may have any size.
pub struct Strips {
    path: PathBuf,
    metadata: Metadata,
    source: Source,
}

impl Strips {
    /// Opens a picture's file.
    pub fn open(path: &Path) -> Result<Self, Error> {
        let (bytes, source) = match Self::open_tiff(path) {
            Ok(Some((head, bands))) => (head, Source::Tiff(bands.into())),
            Err(fault) if !matches!(fault, Fault::StripsTooLarge) => return Err(fault.at(path)),
            streamed => {
                let decode = || {
                    let bytes = crate::read(path)?;
                    let photo = Photo::decode_at(&bytes, path, u32::MAX)?;
                    Ok((bytes, Source::Decoded(photo, 0)))
                };
                decode().map_err(|error| streamed.err().map_or(error, |fault| fault.at(path)))?
            }
        };
        Ok(Self { path: path.to_owned(), metadata: Metadata::read(path, &bytes), source })
    }

    /// The file's first bytes and its bands, if it is an upright TIFF that begins with its main image.
    fn open_tiff(path: &Path) -> Result<Option<(Vec<u8>, FileBands)>, Fault> {
        let mut file = BufReader::new(File::open(path)?);
        let mut head = Vec::new();
        file.by_ref().take(HEAD_BYTES).read_to_end(&mut head)?;
        if !matches!(Format::of_file(&head, path), Ok(Format::Tiff)) || turn::in_sidecar(path, &head).is_some() {
            return Ok(None);
        }
        file.rewind()?;
        let Ok(mut decoder) = Decoder::new(&mut file) else { return Ok(None) };
        let mut has = |tag, usual: u32| decoder.get_tag_u32(tag).unwrap_or(usual) == usual;
        if !(has(Tag::Orientation, 1) && has(Tag::FillOrder, 1) && has(Tag::NewSubfileType, 0)) {
            return Ok(None);
        }
        file.rewind()?;
        Ok(Bands::open(file, MOST_STRIP_BYTES)?.map(|bands| (head, bands)))
    }

    /// Its width and height.
    pub fn size(&self) -> (u32, u32) {
        match &self.source {
            Source::Tiff(bands) => bands.size,
            Source::Decoded(photo, _) => photo.pixels.dimensions(),
        }
    }

    /// What is written about it.
    pub fn metadata(&self) -> &Metadata {
        &self.metadata
    }

    /// The next rows, and 255 for each of their pixels that has no content. There must be some left.
    pub fn next_strip(&mut self) -> Result<(RgbImage, GrayImage), Error> {
        let (pixels, transparent) = match &mut self.source {
            Source::Tiff(bands) => {
                let samples = bands.next_rows().map_err(|fault| fault.at(&self.path))?;
                let size = (bands.size.0, (samples.len() / 4 / bands.size.0 as usize) as u32);
                let raster = Raster::reduce(samples, 4, size, u32::MAX).map_err(|fault| fault.at(&self.path))?;
                let mut raster = Raster { profile: bands.profile.clone(), ..raster };
                color::convert(&mut raster, &Contents::default());
                (raster.pixels, raster.transparent)
            }
            Source::Decoded(photo, read) => {
                let top = std::mem::replace(read, *read + ROWS);
                let pixels = imageops::crop_imm(&photo.pixels, 0, top, u32::MAX, ROWS).to_image();
                (
                    pixels,
                    photo.transparent.as_ref().map(|mask| imageops::crop_imm(mask, 0, top, u32::MAX, ROWS).to_image()),
                )
            }
        };
        let transparent = transparent.unwrap_or_else(|| GrayImage::new(pixels.width(), pixels.height()));
        Ok((pixels, transparent))
    }
}
