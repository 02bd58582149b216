//! Cameras embed no profile. They mark Adobe RGB in EXIF, as DCF 2.0 lays down, or only in their maker note.

use super::Contents;
use super::ifd::{Tiff, tag};
use super::maker_note::Maker;

// Values of EXIF's colour space. Only the first is standard; the maker notes use both.
const SRGB: u64 = 1;
const ADOBE_RGB: u64 = 2;
/// The value of DNG's colour space of previews.
const DNG_ADOBE_RGB: u64 = 3;
/// The interoperability index of DCF's "option file".
const OPTION_FILE: &[u8] = b"R03";
/// Adobe RGB has sRGB's red and blue. This is the x of its green, in hundredths.
const GREEN_X: u64 = 21;
const CANON_COLOR_SPACE: u16 = 0x00B4;
const NIKON_COLOR_SPACE: u16 = 0x001E;

impl Contents<'_> {
    /// Whether the camera says that its picture, or a RAW file's preview, is in Adobe RGB.
    pub fn is_adobe_rgb(&self) -> bool {
        let number = |tag| self.exif_field(tag)?.numbers().next();
        // A converter makes its own preview, and copies the camera's EXIF.
        if self.exif_field(tag::DNG_VERSION).is_some() {
            return number(tag::PREVIEW_COLOR_SPACE) == Some(DNG_ADOBE_RGB);
        }
        match number(tag::COLOR_SPACE) {
            Some(SRGB) => false,
            Some(ADOBE_RGB) => true,
            _ => self.is_option_file() || self.has_adobe_green() || self.maker_color_space() == Some(ADOBE_RGB),
        }
    }

    fn is_option_file(&self) -> bool {
        let index = self.exif.iter().find_map(|block| {
            let first = Tiff::new(block)?.first()?;
            first.child(tag::EXIF).unwrap_or(first).child(tag::INTEROPERABILITY)?.get(tag::INTEROPERABILITY_INDEX)
        });
        index.is_some_and(|index| index.data.starts_with(OPTION_FILE))
    }

    fn has_adobe_green(&self) -> bool {
        let Some(primaries) = self.exif_field(tag::PRIMARY_CHROMATICITIES) else { return false };
        // Fractions for the x and y of red, green and blue.
        let numbers: Vec<u64> = primaries.numbers().take(6).collect();
        matches!(numbers[..], [_, _, _, _, above, below]
            if (100.0 * above as f64 / below as f64).round() as u64 == GREEN_X)
    }

    fn maker_color_space(&self) -> Option<u64> {
        let note = self.maker_note()?;
        match note.maker {
            Maker::Canon => note.directory?.number(CANON_COLOR_SPACE),
            Maker::Nikon => note.directory?.number(NIKON_COLOR_SPACE),
            _ => None,
        }
    }
}
