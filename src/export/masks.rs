//! Masks: a PNG of label numbers for each photo, and the list that names them.

use std::io::ErrorKind;
use std::path::Path;

use png::{BitDepth, ColorType};

use super::folder::Folder;
use super::names::Name;
use super::{Error, Subject};
use crate::files;
use crate::knowledge::{ConceptId, Knowledge, OTHER};

const LIST: &str = "labels.txt";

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
        let (domain, path) = (knowledge.domain(), folder.path.join(LIST));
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
        let (known, mut values) = (lines.len(), vec![0; domain.concepts().len()]);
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

    pub fn png(&self, subject: &Subject) -> Result<Vec<u8>, Error> {
        let (annotation, regions) = (subject.annotation, subject.full_size()?);
        let values: Vec<u16> = annotation.regions.iter().map(|region| self.values[region.concept.index()]).collect();
        let (size, value) = ((annotation.width, annotation.height), |&region: &u16| values[usize::from(region)]);
        Ok(match &self.palette {
            Some(palette) => {
                let mut bytes = vec![0; regions.len()];
                // Most blocks lie in one region, which vector instructions tell at once.
                for (bytes, block) in bytes.chunks_mut(64).zip(regions.chunks(64)) {
                    if block.iter().fold(true, |same, &region| same & (region == block[0])) {
                        bytes.fill(value(&block[0]) as u8);
                    } else {
                        bytes.iter_mut().zip(block).for_each(|(byte, region)| *byte = value(region) as u8);
                    }
                }
                indexed_png(size, palette, &bytes)
            }
            None => {
                let samples: Vec<u8> = regions.iter().map(value).flat_map(u16::to_be_bytes).collect();
                png(size, ColorType::Grayscale, BitDepth::Sixteen, None, &samples)
            }
        })
    }
}

pub(super) fn indexed_png(size: (u32, u32), palette: &[u8], values: &[u8]) -> Vec<u8> {
    png(size, ColorType::Indexed, BitDepth::Eight, Some(palette), values)
}

/// Encodes for speed: differences from the row above are mostly zeros, which the fast compressor shortens.
pub(super) fn png(
    size: (u32, u32),
    kind: ColorType,
    depth: BitDepth,
    palette: Option<&[u8]>,
    samples: &[u8],
) -> Vec<u8> {
    let mut bytes = Vec::new();
    let mut encoder = png::Encoder::new(&mut bytes, size.0, size.1);
    encoder.set_color(kind);
    encoder.set_depth(depth);
    palette.into_iter().for_each(|palette| encoder.set_palette(palette));
    encoder.set_compression(png::Compression::Fast);
    encoder.set_filter(if kind == ColorType::Rgb { png::Filter::Paeth } else { png::Filter::Up });
    encoder.write_header().and_then(|mut writer| writer.write_image_data(samples)).expect("the samples fit the size");
    bytes
}
