//! A TIFF as bands of numbers, a few rows at a time: the way that GIS programs write one, and that a large one is read.
//!
//! Unless GDAL has named them, the first three bands are red, green and blue. That holds even if the file calls them
//! grey, as GDAL does for 16 bits.

use std::io::{Read, Seek, SeekFrom};

use tiff::decoder::{ChunkType, Decoder, Limits};
use tiff::tags::{ByteOrder, Tag};

use super::mask::Mask;
use super::photometric::{GREY, RGB, YCBCR};
use super::retagged::{Retagged, retag};
use super::sample::Sample;
use crate::raster::LEAST_OPACITY;
use crate::{Fault, color, zeroed};

const UNCOMPRESSED: u64 = 1;
const SEPARATE_PLANES: u64 = 2;
/// The values of ExtraSamples that mean alpha.
const ALPHA: [u16; 2] = [1, 2];
/// How many uncompressed rows are read at once. Their strip may be the whole picture.
const PLAIN_ROWS: u32 = 64;
/// Cameras write 12 bits into 16, and say nothing of it.
const TWELVE_BITS: u32 = 12;
/// So many of a survey's values may be burnt out, so that a few glints do not darken all the rest.
const GLINT_SHARE: f64 = 0.001;
/// Reflectances run from 0 to 1, and those of plants stay low. They are brightened at most eightfold.
const LEAST_FLOAT_BITS: u32 = 5;
const GDAL_METADATA: Tag = Tag::Unknown(42112);

/// The decoded samples of one strip or tile.
struct Chunk {
    /// Empty if the file leaves it out.
    bytes: Vec<u8>,
    width: usize,
    samples_per_pixel: usize,
}

/// Reads the first image of a TIFF from the top down.
pub(crate) struct Bands<R: Read + Seek> {
    decoder: Decoder<Retagged<R>>,
    pub size: (u32, u32),
    pub profile: Option<Vec<u8>>,
    sample: Sample,
    samples_per_pixel: usize,
    photometric: u64,
    is_planar: bool,
    /// Whether it is in uncompressed strips.
    is_plain: bool,
    offsets: Vec<u64>,
    lengths: Vec<u64>,
    /// The bands that are red, green and blue.
    colours: [usize; 3],
    /// The band that is alpha.
    alpha: Option<usize>,
    mask: Option<Mask>,
    no_data: Option<f32>,
    /// The value that is full brightness.
    white: f32,
    is_survey: bool,
    next_row: u32,
}

impl<R: Read + Seek> Bands<R> {
    /// `None` for a kind of TIFF that is not read this way. Rows that must be decoded at once may take `most_bytes`.
    pub fn open(reader: R, most_bytes: u64) -> Result<Option<Self>, Fault> {
        let Some(mut bands) = Self::of_tags(reader) else { return Ok(None) };
        let row_bytes = u64::from(bands.size.0) * (bands.samples_per_pixel * bands.sample.bytes()) as u64;
        if row_bytes.saturating_mul(bands.rows_at_once().min(bands.size.1).into()) > most_bytes {
            return Err(Fault::StripsTooLarge);
        }
        bands.mask = Mask::find(&mut bands.decoder)?;
        bands.is_survey |= bands.mask.is_some();
        bands.decode_chunks_whole()?;
        if bands.sample == Sample::U16 || bands.sample != Sample::U8 && bands.is_survey {
            bands.find_white()?;
        }
        Ok(Some(bands))
    }

    fn of_tags(reader: R) -> Option<Self> {
        let mut decoder = Decoder::new(Retagged::new(reader)).ok()?;
        let mut numbers = |tag| decoder.find_tag_unsigned_vec::<u64>(tag).ok().flatten().unwrap_or_default();
        let [offsets, lengths] = match numbers(Tag::TileOffsets) {
            offsets if offsets.is_empty() => [numbers(Tag::StripOffsets), numbers(Tag::StripByteCounts)],
            offsets => [offsets, numbers(Tag::TileByteCounts)],
        };
        let extra = numbers(Tag::ExtraSamples);
        let mut number = |tag, default| numbers(tag).first().copied().unwrap_or(default);
        let sample = match (number(Tag::SampleFormat, 1), number(Tag::BitsPerSample, 1)) {
            (1, 8) => Sample::U8,
            (1, 16) => Sample::U16,
            (2, 16) => Sample::I16,
            (3, 32) => Sample::F32,
            (3, 64) => Sample::F64,
            _ => return None,
        };
        let photometric = number(Tag::PhotometricInterpretation, RGB);
        let samples_per_pixel = number(Tag::SamplesPerPixel, 1) as usize;
        let is_planar = number(Tag::PlanarConfiguration, 1) == SEPARATE_PLANES;
        let is_uncompressed = number(Tag::Compression, UNCOMPRESSED) == UNCOMPRESSED;
        let is_known =
            matches!(photometric, GREY | RGB) || photometric == YCBCR && !is_uncompressed && sample == Sample::U8;
        if !is_known || decoder.colortype().is_err() {
            return None;
        }
        let first_extra = samples_per_pixel.checked_sub(extra.len())?;
        let alpha = extra.iter().position(|&kind| ALPHA.contains(&(kind as u16))).map(|at| first_extra + at);
        let no_data = decoder.get_tag_ascii_string(Tag::GdalNodata).ok().and_then(|text| text.trim().parse().ok());
        let is_georeferenced = super::geo::PLACING.iter().any(|&tag| decoder.image_ifd().find_entry(tag).is_some());
        let has_other_bands = photometric == GREY && samples_per_pixel >= 3 || samples_per_pixel > 4;
        let alpha = alpha.or((photometric == RGB && first_extra == 4).then_some(3));
        let has_colour = samples_per_pixel - usize::from(alpha.is_some()) >= 3;
        let named = decoder.get_tag_ascii_string(GDAL_METADATA).ok().and_then(|xml| named_colours(&xml));
        let named = named.filter(|bands| bands.iter().all(|&band| band < samples_per_pixel));
        Some(Self {
            size: decoder.dimensions().ok()?,
            profile: decoder.get_tag_u8_vec(Tag::IccProfile).ok(),
            sample,
            samples_per_pixel,
            photometric,
            is_planar,
            is_plain: is_uncompressed && decoder.get_chunk_type() == ChunkType::Strip,
            offsets,
            lengths,
            colours: named.unwrap_or(if has_colour { [0, 1, 2] } else { [0; 3] }),
            alpha,
            mask: None,
            no_data,
            white: match sample {
                Sample::U8 => u8::MAX.into(),
                Sample::U16 | Sample::I16 => u16::MAX.into(),
                Sample::F32 | Sample::F64 => 1.0,
            },
            is_survey: is_georeferenced || no_data.is_some() || has_other_bands || sample == Sample::I16,
            next_row: 0,
            decoder: decoder.with_limits(Limits::unlimited()),
        })
    }

    /// Keeps the decoder from cutting parts out of a strip or a tile.
    fn decode_chunks_whole(&mut self) -> Result<(), Fault> {
        // Of an RGB image it drops the later bands, which may have the alpha. Of a grey one it keeps all.
        let last_band = self.colours.into_iter().chain(self.alpha).max();
        if self.photometric == RGB && last_band >= Some(self.decoder.colortype()?.num_samples().into()) {
            retag(&mut self.decoder, 0, Tag::PhotometricInterpretation, GREY)?;
        }
        // A tile that juts out it reads row by row, and then it often misses the end of LZW.
        if self.is_tiled() {
            let padded = u64::from(self.size.0).next_multiple_of(self.decoder.chunk_dimensions().0.into());
            retag(&mut self.decoder, 0, Tag::ImageWidth, padded)?;
        }
        Ok(())
    }

    fn is_tiled(&self) -> bool {
        self.decoder.get_chunk_type() == ChunkType::Tile
    }

    /// Whether a reader of photos would get it wrong: it holds measurements, or has tiles, on which that reader often
    /// fails. Only that one tone-maps a photo in floats.
    pub fn is_needed(&self) -> bool {
        self.is_survey || self.is_tiled() && !self.sample.is_float()
    }

    /// Finds how many bits the values use. A photo's are taken as they are, unless they all fit into 12: then it is
    /// read as a survey.
    fn find_white(&mut self) -> Result<(), Fault> {
        let mut counts = [0u64; u32::BITS as usize + 1];
        let no_data = self.no_data;
        // Floats are counted in steps of a byte, so that 1 needs 8 bits.
        let steps = if self.sample.is_float() { f32::from(u8::MAX) } else { 1.0 };
        let fit_twelve_bits = |counts: &[u64]| counts[TWELVE_BITS as usize + 1..].iter().all(|&count| count == 0);
        while self.next_row < self.size.1 && (self.is_survey || fit_twelve_bits(&counts)) {
            self.visit_rows(&mut |colours, _| {
                for &value in
                    colours.iter().copied().flatten().filter(|&&value| Some(value) != no_data && !value.is_nan())
                {
                    counts[(u32::BITS - ((value * steps) as u32).leading_zeros()) as usize] += 1;
                }
            })?;
        }
        self.next_row = 0;
        let glints = if self.is_survey { (GLINT_SHARE * counts.iter().sum::<u64>() as f64) as u64 } else { 0 };
        let bits = (0..u32::BITS).find(|&bits| counts[bits as usize + 1..].iter().sum::<u64>() <= glints);
        match bits.unwrap_or(u32::BITS) {
            bits if self.is_survey => {
                let least_bits = if self.sample.is_float() { LEAST_FLOAT_BITS } else { u8::BITS };
                self.white = (2f32.powi(bits.max(least_bits) as i32) - 1.0) / steps;
            }
            ..=TWELVE_BITS => {
                self.white = ((1 << TWELVE_BITS) - 1) as f32;
                self.is_survey = true;
            }
            _ => {}
        }
        Ok(())
    }

    /// The next rows, in RGBA.
    pub fn next_rows(&mut self) -> Result<Vec<u8>, Fault> {
        let scale = f32::from(u8::MAX) / self.white;
        let no_data = self.no_data.unwrap_or(f32::NAN);
        let least_opacity = if self.sample.is_float() { f32::MIN_POSITIVE } else { LEAST_OPACITY.into() };
        let is_ycbcr = self.photometric == YCBCR;
        let mut samples = Vec::new();
        self.visit_rows(&mut |[red, green, blue], alpha| {
            let start = samples.len();
            samples.resize(start + 4 * alpha.len(), 0);
            let values = red.iter().zip(green).zip(blue).zip(alpha);
            for (pixel, (((&red, &green), &blue), &alpha)) in samples[start..].as_chunks_mut().0.iter_mut().zip(values)
            {
                let mut values = [red, green, blue];
                if is_ycbcr {
                    values = color::ycbcr_to_rgb(values.map(|value| value as u8)).map(f32::from);
                }
                let is_void = alpha < least_opacity || red.is_nan() || values == [no_data; 3];
                let [red, green, blue] = values.map(|value| (value * scale + 0.5) as u8);
                *pixel = [red, green, blue, if is_void { 0 } else { u8::MAX }];
            }
        })?;
        if let Some(mask) = &mut self.mask {
            for row in samples.as_chunks_mut::<4>().0.chunks_mut(self.size.0 as usize) {
                for ([.., alpha], has_content) in row.iter_mut().zip(mask.next_row(&mut self.decoder)?) {
                    *alpha = if has_content { *alpha } else { 0 };
                }
            }
        }
        Ok(samples)
    }

    fn rows_at_once(&self) -> u32 {
        if self.is_plain { PLAIN_ROWS } else { self.decoder.chunk_dimensions().1 }
    }

    /// Visits the colours and the alpha of each of the next rows. What the file leaves out is NaN.
    fn visit_rows(&mut self, visit: &mut impl FnMut([&[f32]; 3], &[f32])) -> Result<(), Fault> {
        let rows = self.rows_at_once().min(self.size.1 - self.next_row);
        let bands: Vec<usize> = self.colours.into_iter().chain(self.alpha).collect();
        let mut planes = Vec::new();
        for &plane in if self.is_planar { &bands[..] } else { &[0] } {
            planes.push(if self.is_plain { vec![self.plain_rows(plane, rows)?] } else { self.chunks(plane)? });
        }
        let mut values = [(); 4].map(|()| vec![f32::MAX; self.size.0 as usize]);
        for row in 0..rows as usize {
            for (at, (values, &band)) in values.iter_mut().zip(&bands).enumerate() {
                let (chunks, band) = if self.is_planar { (&planes[at], 0) } else { (&planes[0], band) };
                for (chunk, values) in chunks.iter().zip(values.chunks_mut(chunks[0].width)) {
                    let start = (row * chunk.width * chunk.samples_per_pixel + band) * self.sample.bytes();
                    match chunk.bytes.get(start..).filter(|bytes| !bytes.is_empty()) {
                        None => values.fill(f32::NAN),
                        Some(bytes) => self.sample.read(bytes, chunk.samples_per_pixel, values),
                    }
                }
            }
            visit([&values[0], &values[1], &values[2]], &values[3]);
        }
        self.next_row += rows;
        Ok(())
    }

    /// The strip or the tiles of a plane that begin at the next row.
    fn chunks(&mut self, plane: usize) -> Result<Vec<Chunk>, Fault> {
        let (chunk_width, chunk_height) = self.decoder.chunk_dimensions();
        let across = self.size.0.div_ceil(chunk_width);
        let first = (plane as u32 * self.size.1.div_ceil(chunk_height) + self.next_row / chunk_height) * across;
        let samples_per_pixel = if self.is_planar { 1 } else { self.decoder.colortype()?.num_samples().into() };
        let mut chunks = Vec::new();
        for index in first..first + across {
            let length = *self.lengths.get(index as usize).ok_or(Fault::Truncated)?;
            let (width, height) = self.decoder.chunk_data_dimensions(index);
            let mut bytes = Vec::new();
            if length > 0 {
                bytes =
                    zeroed(u64::from(width) * u64::from(height) * (samples_per_pixel * self.sample.bytes()) as u64)?;
                self.decoder.read_chunk_bytes(index, &mut bytes)?;
            }
            chunks.push(Chunk { bytes, width: width as usize, samples_per_pixel });
        }
        Ok(chunks)
    }

    /// The next uncompressed rows of a plane. The decoder would read their whole strip.
    fn plain_rows(&mut self, plane: usize, rows: u32) -> Result<Chunk, Fault> {
        let strip_height = self.decoder.chunk_dimensions().1;
        let samples_per_pixel = if self.is_planar { 1 } else { self.samples_per_pixel };
        let row_bytes = self.size.0 as usize * samples_per_pixel * self.sample.bytes();
        let mut bytes = zeroed(row_bytes as u64 * u64::from(rows))?;
        for (y, row) in (self.next_row..).zip(bytes.chunks_mut(row_bytes)) {
            let strip = plane * self.size.1.div_ceil(strip_height) as usize + (y / strip_height) as usize;
            if self.lengths.get(strip) == Some(&0) {
                continue;
            }
            let start = self.offsets.get(strip).ok_or(Fault::Truncated)?;
            let file = self.decoder.inner();
            file.seek(SeekFrom::Start(start.saturating_add(u64::from(y % strip_height) * row_bytes as u64)))?;
            file.read_exact(row).map_err(|_| Fault::Truncated)?;
        }
        if (self.decoder.byte_order() == ByteOrder::LittleEndian) != cfg!(target_endian = "little") {
            for sample in bytes.chunks_exact_mut(self.sample.bytes()) {
                sample.reverse();
            }
        }
        Ok(Chunk { bytes, width: self.size.0 as usize, samples_per_pixel })
    }
}

/// The bands that GDAL's metadata calls red, green and blue, if it names all three.
fn named_colours(xml: &str) -> Option<[usize; 3]> {
    let document = roxmltree::Document::parse(xml).ok()?;
    let band = |colour: &str| {
        let mut items = document.descendants().filter(|item| item.attribute("role") == Some("colorinterp"));
        items.find(|item| item.text() == Some(colour))?.attribute("sample")?.parse().ok()
    };
    Some([band("Red")?, band("Green")?, band("Blue")?])
}
