//! Masks: a PNG or GeoTIFF of label numbers for each photo, and the list that names them.

use std::io::{ErrorKind, Write};
use std::path::Path;

use png::{BitDepth, ColorType};

use super::folder::Folder;
use super::names::Name;
use super::{Error, Subject};
use crate::files;
use crate::knowledge::{ConceptId, Knowledge, OTHER};
use crate::photo::{Georeference, MaskTiff};

const LIST: &str = "labels.txt";
/// Most blocks of so many pixels lie in one region, which vector instructions tell at once.
const BLOCK: usize = 64;
const PNG_CHUNK_BYTES: usize = 1 << 16;

/// The numbering of one folder's masks.
pub(super) struct Masks {
    /// The mask value of each concept.
    values: Vec<u16>,
    /// `None` if there are too many labels for one.
    palette: Option<Vec<u8>>,
}

impl Masks {
    /// Writes the list. One from an earlier run is only added to, so that its masks keep their meaning.
    pub fn begin(knowledge: &Knowledge, folder: &Folder, names: &[Name]) -> Result<Self, Error> {
        let domain = knowledge.domain();
        let path = folder.path.join(LIST);
        let line = |concept| domain.name(concept).replace(['\n', '\r'], " ").trim().to_owned();
        let is_rest = |name: &str| ["Unknown", OTHER].contains(&name);
        let earlier = match std::fs::read_to_string(&path) {
            Err(error) if error.kind() == ErrorKind::NotFound => {
                // A new list would give another meaning to masks that someone else put here.
                names.iter().try_for_each(|name| folder.check(&name.with("png"), None).map(drop))?;
                String::new()
            }
            read => read.map_err(Error::io(&path))?,
        };
        let lines = earlier.trim_start_matches('\u{feff}').lines().map(str::trim);
        let mut lines: Vec<String> = lines.filter(|line| !line.is_empty()).map(Into::into).collect();
        if lines.first().is_some_and(|first| !is_rest(first)) || folder.is_input(Path::new(LIST)) {
            return Err(Error::NotOurs(path));
        }
        let known = lines.len();
        let mut values = vec![0; domain.concepts().len()];
        for concept in knowledge.shown_labels() {
            let name = line(concept);
            let listed = lines.iter().skip(1).position(|line| *line == name).map_or(lines.len(), |after| after + 1);
            let value = if concept == ConceptId::UNKNOWN { 0 } else { listed };
            lines.extend((value == lines.len()).then_some(name));
            values[concept.index()] = value as u16;
        }
        if lines.len() > known {
            files::write_atomically(&path, lines.join("\n") + "\n").map_err(Error::io(&path))?;
        }
        let colour = |name: &String| domain.find(name).map_or([128; 3], |concept| domain.concept(concept).colour);
        Ok(Self { values, palette: (lines.len() <= 256).then(|| lines.iter().flat_map(colour).collect()) })
    }

    /// Visits the mask's samples a row at a time. Without a palette, each has two bytes in the order of `to_bytes`.
    fn for_each_row(
        &self,
        subject: &Subject,
        to_bytes: fn(u16) -> [u8; 2],
        visit: &mut dyn FnMut(&[u8]),
    ) -> Result<(), Error> {
        let values: Vec<u16> =
            subject.annotation.regions.iter().map(|region| self.values[region.concept.index()]).collect();
        let value = |&region: &u16| values[usize::from(region)];
        let mut samples = Vec::new();
        subject.for_each_row(&mut |regions| {
            samples.clear();
            for block in regions.chunks(BLOCK) {
                if self.palette.is_none() {
                    samples.extend(block.iter().map(value).flat_map(to_bytes));
                } else if block.iter().fold(true, |is_same, &region| is_same & (region == block[0])) {
                    samples.resize(samples.len() + block.len(), value(&block[0]) as u8);
                } else {
                    samples.extend(block.iter().map(|region| value(region) as u8));
                }
            }
            visit(&samples);
        })
    }

    pub fn png(&self, subject: &Subject) -> Result<Vec<u8>, Error> {
        let (kind, depth) = match self.palette {
            Some(_) => (ColorType::Indexed, BitDepth::Eight),
            None => (ColorType::Grayscale, BitDepth::Sixteen),
        };
        let size = (subject.annotation.width, subject.annotation.height);
        let mut bytes = Vec::new();
        let mut file = png_writer(&mut bytes, size, kind, depth, self.palette.as_deref());
        let mut rows = file.stream_writer_with_size(PNG_CHUNK_BYTES).expect("memory can be written");
        self.for_each_row(subject, u16::to_be_bytes, &mut |row| rows.write_all(row).expect("the rows fit the size"))?;
        rows.finish().and_then(|()| file.finish()).expect("the rows fit the size");
        Ok(bytes)
    }

    /// The mask, where its picture lies on the earth.
    pub fn geotiff(&self, subject: &Subject) -> Result<Vec<u8>, Error> {
        let annotation = subject.annotation;
        let place = Georeference::of(&annotation.path)?;
        if place.is_none() {
            log::warn!(
                "{}: it is no GeoTIFF and has no world file, so its mask has no place",
                annotation.path.display()
            );
        }
        let mut file = MaskTiff::new((annotation.width, annotation.height));
        self.for_each_row(subject, u16::to_ne_bytes, &mut |row| file.push_row(row))?;
        Ok(file.finish(self.palette.as_deref(), place.as_ref()))
    }
}

pub(super) fn indexed_png(size: (u32, u32), palette: &[u8], values: &[u8]) -> Vec<u8> {
    png(size, ColorType::Indexed, BitDepth::Eight, Some(palette), values)
}

pub(super) fn png(
    size: (u32, u32),
    kind: ColorType,
    depth: BitDepth,
    palette: Option<&[u8]>,
    samples: &[u8],
) -> Vec<u8> {
    let mut bytes = Vec::new();
    png_writer(&mut bytes, size, kind, depth, palette).write_image_data(samples).expect("the samples fit the size");
    bytes
}

/// Encodes for speed: differences from the row above are mostly zeros, which the fast compressor shortens.
fn png_writer<'a>(
    bytes: &'a mut Vec<u8>,
    size: (u32, u32),
    kind: ColorType,
    depth: BitDepth,
    palette: Option<&[u8]>,
) -> png::Writer<&'a mut Vec<u8>> {
    let mut encoder = png::Encoder::new(bytes, size.0, size.1);
    encoder.set_color(kind);
    encoder.set_depth(depth);
    if let Some(palette) = palette {
        encoder.set_palette(palette);
    }
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(if kind == ColorType::Rgb { png::Filter::Paeth } else { png::Filter::Up });
    encoder.write_header().expect("memory can be written")
}
