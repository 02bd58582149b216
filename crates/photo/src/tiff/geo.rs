//! Where a picture lies on the earth, and a mask that lies there too.

use std::fs::File;
use std::io::{BufReader, Cursor, Write};
use std::path::Path;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use tiff::TiffResult;
use tiff::decoder::Decoder;
use tiff::encoder::TiffEncoder;
use tiff::tags::{CompressionMethod, PhotometricInterpretation, Tag};

use crate::{Error, Fault};

/// The rational polynomial coefficients of a satellite's picture.
const RPC: Tag = Tag::Unknown(50844);
/// The fields that can each place a picture.
pub(super) const PLACING: [Tag; 3] = [Tag::ModelTiepointTag, Tag::ModelTransformationTag, RPC];
const DOUBLES: [Tag; 5] =
    [Tag::ModelPixelScaleTag, Tag::ModelTiepointTag, Tag::ModelTransformationTag, Tag::GeoDoubleParamsTag, RPC];
const ROWS_PER_STRIP: u32 = 64;

/// GeoTIFF's fields, which are copied and not interpreted.
#[derive(Default)]
pub struct Georeference {
    doubles: Vec<(Tag, Vec<f64>)>,
    keys: Option<Vec<u16>>,
    text: Option<String>,
}

impl Georeference {
    /// That of a GeoTIFF, or else of the world file beside a picture. A world file names no coordinate system.
    pub fn of(picture: &Path) -> Result<Option<Self>, Error> {
        let file = File::open(picture).map_err(|error| Fault::from(error).at(picture))?;
        let mut georeference = Decoder::new(BufReader::new(file)).map(Self::of_tiff).unwrap_or_default();
        if georeference.doubles.iter().all(|(tag, _)| !PLACING.contains(tag)) {
            let Some(matrix) = world_file(picture)? else { return Ok(None) };
            georeference.doubles.push((Tag::ModelTransformationTag, matrix));
        }
        Ok(Some(georeference))
    }

    fn of_tiff(mut decoder: Decoder<BufReader<File>>) -> Self {
        Self {
            doubles: DOUBLES.into_iter().filter_map(|tag| Some((tag, decoder.get_tag_f64_vec(tag).ok()?))).collect(),
            keys: decoder.get_tag_u16_vec(Tag::GeoKeyDirectoryTag).ok(),
            text: decoder.get_tag_ascii_string(Tag::GeoAsciiParamsTag).ok(),
        }
    }
}

/// GeoTIFF's matrix for the six numbers of a world file: `a.tfw`, `a.tifw` or `a.wld` beside `a.tif`.
fn world_file(picture: &Path) -> Result<Option<Vec<f64>>, Error> {
    let extension = picture.extension().unwrap_or_default().to_string_lossy().to_lowercase();
    let ends: String = extension.chars().take(1).chain(extension.chars().last()).collect();
    let extensions = [ends + "w", extension + "w", "wld".to_owned()];
    let mut paths = extensions
        .into_iter()
        .flat_map(|ending| [ending.to_uppercase(), ending])
        .map(|ending| picture.with_extension(ending));
    let Some(path) = paths.find(|path| path.is_file()) else { return Ok(None) };
    let bytes = std::fs::read(&path).map_err(|error| Fault::UnreadableSidecar(error).at(&path))?;
    let text = String::from_utf8_lossy(&bytes);
    let words = text.trim_start_matches('\u{feff}').split_whitespace();
    let numbers: Option<Vec<f64>> = words.map(|word| word.replace(',', ".").parse().ok()).collect();
    let Some(&[x_by_column, y_by_column, x_by_row, y_by_row, x, y]) = numbers.as_deref() else {
        return Err(Fault::BrokenSidecar("a world file has six numbers in plain text, one a line".into()).at(&path));
    };
    let pixel_area = x_by_column * y_by_row - x_by_row * y_by_column;
    if !pixel_area.is_normal() || !(x + y).is_finite() {
        return Err(Fault::BrokenSidecar("this world file gives a pixel no size or no place".into()).at(&path));
    }
    // A world file places the first pixel's centre, and GeoTIFF its corner.
    let corner = |centre: f64, by_column: f64, by_row: f64| centre - by_column.midpoint(by_row);
    let matrix = [
        [x_by_column, x_by_row, 0.0, corner(x, x_by_column, x_by_row)],
        [y_by_column, y_by_row, 0.0, corner(y, y_by_column, y_by_row)],
        [0.0; 4],
        [0.0, 0.0, 0.0, 1.0],
    ];
    Ok(Some(matrix.concat()))
}

/// Compresses a mask row by row, and then makes a TIFF of it.
pub struct MaskTiff {
    size: (u32, u32),
    strips: Vec<Vec<u8>>,
    open: ZlibEncoder<Vec<u8>>,
    rows: u32,
}

impl MaskTiff {
    /// For a mask of this width and height.
    pub fn new(size: (u32, u32)) -> Self {
        Self { size, strips: Vec::new(), open: ZlibEncoder::new(Vec::new(), Compression::fast()), rows: 0 }
    }

    /// Takes a byte for each pixel, or two in the machine's order.
    pub fn push_row(&mut self, samples: &[u8]) {
        self.open.write_all(samples).expect("memory can be written");
        self.rows += 1;
        if self.rows.is_multiple_of(ROWS_PER_STRIP) || self.rows == self.size.1 {
            self.strips.push(self.open.reset(Vec::new()).expect("memory can be written"));
        }
    }

    /// The file. `palette` has red, green and blue for each value of one byte; without it, the values have two.
    pub fn finish(self, palette: Option<&[u8]>, place: Option<&Georeference>) -> Vec<u8> {
        let mut file = Cursor::new(Vec::new());
        self.write(&mut file, palette, place).expect("memory can be written");
        file.into_inner()
    }

    fn write(
        &self,
        file: &mut Cursor<Vec<u8>>,
        palette: Option<&[u8]>,
        place: Option<&Georeference>,
    ) -> TiffResult<()> {
        let mut encoder = TiffEncoder::new(file)?;
        let mut directory = encoder.image_directory()?;
        let mut offsets = Vec::new();
        for strip in &self.strips {
            offsets.push(u32::try_from(directory.write_data(&strip[..])?)?);
        }
        let lengths: Vec<u32> = self.strips.iter().map(|strip| strip.len() as u32).collect();
        directory.write_tag(Tag::ImageWidth, self.size.0)?;
        directory.write_tag(Tag::ImageLength, self.size.1)?;
        directory.write_tag(Tag::SamplesPerPixel, 1u16)?;
        directory.write_tag(Tag::Compression, CompressionMethod::Deflate.to_u16())?;
        directory.write_tag(Tag::RowsPerStrip, ROWS_PER_STRIP)?;
        directory.write_tag(Tag::StripOffsets, &offsets[..])?;
        directory.write_tag(Tag::StripByteCounts, &lengths[..])?;
        let (bits, photometric) = match palette {
            Some(_) => (8u16, PhotometricInterpretation::RGBPalette),
            None => (16, PhotometricInterpretation::BlackIsZero),
        };
        directory.write_tag(Tag::BitsPerSample, bits)?;
        directory.write_tag(Tag::PhotometricInterpretation, photometric.to_u16())?;
        if let Some(palette) = palette {
            // All 256 reds, then the greens and the blues, in 16 bits.
            let level = |at: usize| palette.get(3 * (at % 256) + at / 256).map_or(0, |&level| 257 * u16::from(level));
            directory.write_tag(Tag::ColorMap, &Vec::from_iter((0..3 * 256).map(level))[..])?;
        }
        if let Some(place) = place {
            for (tag, numbers) in &place.doubles {
                directory.write_tag(*tag, &numbers[..])?;
            }
            if let Some(keys) = &place.keys {
                directory.write_tag(Tag::GeoKeyDirectoryTag, &keys[..])?;
            }
            if let Some(text) = &place.text {
                // The keys point into it by bytes, and the encoder takes only ASCII.
                let ascii = text.bytes().map(|byte| if byte.is_ascii() && byte != 0 { char::from(byte) } else { '?' });
                directory.write_tag(Tag::GeoAsciiParamsTag, ascii.collect::<String>().as_str())?;
            }
        }
        directory.finish()
    }
}
