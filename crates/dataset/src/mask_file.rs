//! Masks stored as images: palette, grey or colour, as tools write them and as people paint them.

use std::cmp::Reverse;
use std::io::Cursor;
use std::path::{Path, PathBuf};

use image::metadata::Orientation;
use png::{BitDepth, ColorType, Transformations};
use rustc_hash::FxHashMap;

use super::label::Labels;
use super::label_list::Entry;
use super::{Error, Fault, LabelMask, rle};
use crate::photo::{self, Photo};

/// The usual value for "ignore", which VOC draws in this colour.
const IGNORE: u16 = 255;
/// How many unlisted values a message shows.
const SHOWN: usize = 12;

/// A pixel as its file stores it.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
enum Ink {
    Transparent,
    Grey(u16),
    Palette(u16, [u8; 3]),
    Color([u8; 3]),
}

impl Ink {
    /// From 8-bit grey or RGB samples, with or without alpha. People paint on half-transparent layers, so what
    /// counts as transparent depends on the image's `most_opaque` pixel.
    fn of(samples: &[u8], most_opaque: u8) -> Self {
        match *samples {
            [_, alpha] | [_, _, _, alpha] if alpha <= most_opaque / 4 => Self::Transparent,
            [grey] | [grey, _] => Self::Grey(grey.into()),
            [r, g, b, ..] => Self::Color([r, g, b]),
            [] => Self::Transparent,
        }
    }

    fn index(self) -> Option<u16> {
        match self {
            Self::Grey(index) | Self::Palette(index, _) => Some(index),
            Self::Color([r, g, b]) => (r == g && g == b).then_some(r.into()),
            Self::Transparent => None,
        }
    }

    fn color(self) -> Option<[u8; 3]> {
        match self {
            Self::Palette(_, color) | Self::Color(color) => Some(color),
            Self::Grey(grey) => u8::try_from(grey).ok().map(|grey| [grey; 3]),
            Self::Transparent => None,
        }
    }
}

/// A mask's pixels, as stretches of one ink.
struct Painting {
    size: (u32, u32),
    orientation: Orientation,
    stretches: Vec<(Ink, u32)>,
}

impl Painting {
    fn open(path: &Path) -> Result<Self, Error> {
        let bytes = photo::read(path)?;
        if bytes.starts_with(b"\x89PNG") {
            return Self::from_png(&bytes).map_err(|fault| Fault::Image(fault).at(path));
        }
        let Photo { pixels, transparent, .. } = Photo::decode(&bytes, path, u32::MAX)?;
        let mut painting =
            Self { size: pixels.dimensions(), orientation: Orientation::NoTransforms, stretches: vec![] };
        for (x, y, pixel) in pixels.enumerate_pixels() {
            let hidden = transparent.as_ref().is_some_and(|mask| mask[(x, y)].0[0] > 0);
            painting.push(if hidden { Ink::Transparent } else { Ink::of(&pixel.0, 255) }, 1);
        }
        Ok(painting)
    }

    /// Keeps palette indices and 16-bit values, and applies no colour profile, unlike the decoder of photos.
    fn from_png(bytes: &[u8]) -> Result<Self, photo::Fault> {
        let mut decoder = png::Decoder::new(Cursor::new(bytes));
        let header = decoder.read_header_info().map_err(photo::Fault::damaged)?;
        photo::check_size(header.width, header.height)?;
        let single = matches!(header.color_type, ColorType::Indexed | ColorType::Grayscale);
        decoder.set_transformations(if single { Transformations::IDENTITY } else { Transformations::STRIP_16 });
        let mut reader = decoder.read_info().map_err(photo::Fault::damaged)?;
        let mut samples = photo::zeroed(reader.output_buffer_size().ok_or(photo::Fault::OutOfMemory)? as u64)?;
        let frame = reader.next_frame(&mut samples).map_err(photo::Fault::damaged)?;

        let info = reader.info();
        let palette: &[[u8; 3]] = info.palette.as_deref().unwrap_or_default().as_chunks().0;
        let is_clear =
            |index: u8| info.trns.as_deref().and_then(|alpha| alpha.get(usize::from(index))).is_some_and(|&a| a == 0);
        let ink = |value: u8| match frame.color_type {
            ColorType::Indexed if is_clear(value) => Ink::Transparent,
            ColorType::Indexed => {
                Ink::Palette(value.into(), palette.get(usize::from(value)).copied().unwrap_or_default())
            }
            _ => Ink::Grey(value.into()),
        };
        let channels = frame.color_type.samples();
        let most_opaque = samples.chunks_exact(channels).map(|pixel| pixel[channels - 1]).max().unwrap_or(0);
        let orientation = photo::exif_orientation(info.exif_metadata.as_deref());
        let mut painting = Self { size: (frame.width, frame.height), orientation, stretches: Vec::new() };
        for row in samples.chunks(frame.line_size).take(frame.height as usize) {
            match frame.bit_depth {
                _ if !single => {
                    for pixel in row.chunks(channels) {
                        painting.push(Ink::of(pixel, most_opaque), 1);
                    }
                }
                BitDepth::Sixteen => {
                    for &grey in row.as_chunks().0 {
                        painting.push(Ink::Grey(u16::from_be_bytes(grey)), 1);
                    }
                }
                BitDepth::Eight => {
                    for same in row.chunk_by(u8::eq) {
                        painting.push(ink(same[0]), same.len() as u32);
                    }
                }
                depth => {
                    let bits = depth as usize;
                    let value = |x: usize| (row[x * bits / 8] << (x * bits % 8)) >> (8 - bits);
                    for x in 0..frame.width as usize {
                        painting.push(ink(value(x)), 1);
                    }
                }
            }
        }
        Ok(painting)
    }

    fn push(&mut self, ink: Ink, count: u32) {
        match self.stretches.last_mut() {
            Some((last, length)) if *last == ink => *length += count,
            _ => self.stretches.push((ink, count)),
        }
    }

    /// Each ink with its number of pixels, the commonest first.
    fn inks(&self) -> Vec<(Ink, u32)> {
        let mut counts = FxHashMap::default();
        for &(ink, length) in &self.stretches {
            *counts.entry(ink).or_default() += length;
        }
        let mut inks: Vec<_> = counts.into_iter().collect();
        inks.sort_unstable_by_key(|&(ink, count)| (Reverse(count), ink));
        inks
    }

    fn to_mask(&self, value: impl Fn(Ink) -> u16) -> LabelMask {
        let (width, height) = self.size;
        let mut values = Vec::with_capacity(width as usize * height as usize);
        for &(ink, length) in &self.stretches {
            values.resize(values.len() + length as usize, value(ink));
        }
        LabelMask { width, height, values }.oriented(self.orientation)
    }
}

/// The size of a PNG, and the runs of its pixels that are not zero.
pub(super) fn nonzero_runs(png: &[u8]) -> Result<((u32, u32), Vec<u32>), Fault> {
    let Painting { size, stretches, .. } = Painting::from_png(png)?;
    let inside = |ink: Ink| ink != Ink::Transparent && ink.index() != Some(0);
    Ok((size, rle::runs(stretches.iter().flat_map(|&(ink, length)| std::iter::repeat_n(inside(ink), length as usize)))))
}

/// Reads a painted mask as 0 (outside) and 1 (inside).
///
/// On a transparent ground, whatever is painted is inside, unless that is both black and something else. Otherwise
/// the light or coloured part is inside, but a colour painted on white is inside too. PhenoCam's masks, which are
/// known by their names, are black inside.
pub fn read_binary_mask(path: impl AsRef<Path>) -> Result<LabelMask, Error> {
    let is_reversed = is_phenocam_mask(path.as_ref());
    if is_reversed {
        log::warn!("{}: it is named as PhenoCam's masks are, so its black part is the plot", path.as_ref().display());
    }
    let painting = Painting::open(path.as_ref())?;
    let inks: Vec<Ink> = painting.inks().into_iter().map(|(ink, _)| ink).collect();
    let strength = |ink: Ink| match ink {
        Ink::Transparent => 0,
        Ink::Grey(value) => u32::from(value),
        Ink::Palette(_, [r, g, b]) | Ink::Color([r, g, b]) => r.max(g).max(b).into(),
    };
    let colorfulness = |ink: Ink| ink.color().map_or(0, |[r, g, b]| r.max(g).max(b) - r.min(g).min(b));
    let strongest = inks.iter().copied().map(strength).max().unwrap_or(0);
    let most_colorful = inks.iter().copied().map(colorfulness).max().unwrap_or(0);
    let has = |color: [u8; 3]| inks.iter().any(|ink| ink.color() == Some(color));
    let on_clear = inks.contains(&Ink::Transparent) && !(has([0; 3]) && strongest > 127);
    let on_white = has([255; 3]) && !has([0; 3]) && most_colorful > 64;
    // Class numbers, such as 0 and 1, look black.
    let numbers = strongest < 64 && inks.iter().all(|ink| ink.index().is_some());
    Ok(painting.to_mask(|ink| {
        let is_painted = match ink {
            Ink::Transparent => false,
            _ if on_clear => true,
            _ if on_white => colorfulness(ink) > most_colorful / 2,
            _ if numbers => ink.index() != Some(0),
            // A soft or JPEG edge is cut half way.
            _ => strength(ink) * 2 >= strongest.max(1),
        };
        u16::from(is_painted != is_reversed)
    }))
}

/// Whether a file is named `SITE_XX_NNNN_NN.tif`: a site, a type of vegetation, a region's number and a mask's.
fn is_phenocam_mask(path: &Path) -> bool {
    let name = path.file_name().unwrap_or_default().to_string_lossy().to_lowercase();
    let Some(stem) = name.strip_suffix(".tif").or(name.strip_suffix(".tiff")) else { return false };
    // A browser numbers a second download.
    let stem = stem.rsplit_once('(').map_or(stem, |(first, _)| first.trim_end());
    let [mask, region, vegetation, _site] = Vec::from_iter(stem.rsplitn(4, '_'))[..] else { return false };
    let has = |part: &str, length: usize, is: fn(&u8) -> bool| part.len() == length && part.as_bytes().iter().all(is);
    has(vegetation, 2, u8::is_ascii_alphabetic)
        && has(region, 4, u8::is_ascii_digit)
        && has(mask, 2, u8::is_ascii_digit)
}

/// What the values and colours of a folder's masks stand for.
#[derive(Debug)]
pub(super) struct Legend {
    list: PathBuf,
    by_index: FxHashMap<u16, u16>,
    by_color: FxHashMap<[u8; 3], u16>,
}

impl Legend {
    /// From the `entries` of the file `list`, which are added to `labels`.
    pub fn new(list: &Path, entries: &[Entry], labels: &mut Labels) -> Result<Self, Error> {
        let mut legend = Self { list: list.to_owned(), by_index: FxHashMap::default(), by_color: FxHashMap::default() };
        for entry in entries {
            let value = labels.value(&entry.name).ok_or_else(|| Fault::TooManyLabels.at(list))?;
            legend.by_index.insert(entry.index, value);
            legend.by_color.extend(entry.color.map(|color| (color, value)));
        }
        Ok(legend)
    }

    /// Whether any of the masks has the last of the `entries`, or cannot be read.
    pub fn is_last_used<'a>(entries: &[Entry], mut masks: impl Iterator<Item = &'a Path>) -> bool {
        let is_last = |entry: &Entry| u16::from(Some(entry) == entries.last());
        let by_index = entries.iter().map(|entry| (entry.index, is_last(entry))).collect();
        let legend = Self { list: PathBuf::new(), by_index, by_color: FxHashMap::default() };
        masks.any(|path| legend.read(path).map_or(true, |mask| mask.values.contains(&1)))
    }

    pub fn read(&self, path: &Path) -> Result<LabelMask, Error> {
        let painting = Painting::open(path)?;
        let mut inks = painting.inks();
        inks.retain(|(ink, _)| *ink != Ink::Transparent);
        let all = |holds: &dyn Fn(Ink) -> bool| inks.iter().all(|&(ink, _)| holds(ink));
        let is_palette = matches!(inks.first(), Some((Ink::Palette(..), _)));
        // With a colour map, a palette's order means nothing, and greys are numbers only if they are not its colours.
        let by_color = !all(&|ink| ink.index().is_some())
            || !self.by_color.is_empty() && (is_palette || all(&|ink| self.of_color(ink).is_some()));
        // White on black, with a single label to choose from.
        let is_binary = !is_palette && self.by_index.keys().max() == Some(&1) && all(&|ink| ink.index() != Some(1));
        let value = |ink: Ink| match ink.index() {
            _ if by_color => self.of_color(ink),
            Some(IGNORE) if is_binary => self.of_index(1),
            index => self.of_index(index?),
        };

        let unlisted: Vec<_> = inks.iter().filter(|&&(ink, _)| value(ink).is_none()).collect();
        if unlisted.is_empty() {
            return Ok(painting.to_mask(|ink| value(ink).unwrap_or(0)));
        }
        let describe = |&&(ink, count): &&(Ink, u32)| match (ink.color().filter(|_| by_color), ink.index()) {
            (Some([r, g, b]), _) => format!("{r},{g},{b} (#{r:02x}{g:02x}{b:02x}, {count} pixels)"),
            (None, index) => format!("{} ({count} pixels)", index.unwrap_or(0)),
        };
        let mut shown: Vec<String> = unlisted.iter().take(SHOWN).map(describe).collect();
        if unlisted.len() > SHOWN {
            shown.push(format!("and {} more, as JPEG or a soft brush would leave", unlisted.len() - SHOWN));
        }
        let (kind, form) = if by_color { ("colours", "name r g b") } else { ("values", "number name") };
        let list = self.list.display();
        let shown = shown.join("; ");
        let message =
            format!("unknown {kind} {shown}; name them in {list}, whose lines may be \"{form}\", or repaint them");
        Err(Fault::Unlisted(message).at(path))
    }

    fn of_index(&self, index: u16) -> Option<u16> {
        self.by_index.get(&index).copied().or(matches!(index, 0 | IGNORE | u16::MAX).then_some(0))
    }

    /// A list without colours is taken to have those of VOC, which labelme and most converters use.
    fn of_color(&self, ink: Ink) -> Option<u16> {
        let color = ink.color()?;
        if self.by_color.is_empty() {
            return self.of_index(voc_index(color)?);
        }
        self.by_color.get(&color).copied().or(matches!(voc_index(color), Some(0 | IGNORE)).then_some(0))
    }
}

/// VOC's colour map deals the bits of an index to red, green and blue in turn, from their top bits down.
fn voc_index(color: [u8; 3]) -> Option<u16> {
    let bit = |place: usize| u16::from(color[place % 3] >> (7 - place / 3) & 1) << place;
    color.iter().all(|channel| channel % 32 == 0).then(|| (0..9).map(bit).sum())
}
