//! Takes a file apart into its picture and its metadata, without decoding either.
//!
//! The decoders' crates hide this structure, or copy the whole file to show it. Stored identities depend on what counts
//! as the picture here, so that must not change.

mod boxed;
pub mod boxes;
mod chunks;
pub mod ciff;
mod color_space;
pub mod ifd;
pub mod items;
pub mod maker_note;
pub mod raw;

use std::borrow::Cow;

use image::ImageFormat;
use image::metadata::Orientation;

use crate::format::Format;
use crate::jpeg::segments::{END_OF_IMAGE, START_OF_SCAN, Segment, segments};
use ciff::Ciff;
use ifd::{Field, Tiff, tag};

/// A preview with this longer side stands for the photo. Anything smaller is a thumbnail.
pub const LEAST_PREVIEW: u32 = 1024;

/// The most that a profile or a block of metadata may unpack to.
pub const MAX_INFLATED: usize = 16 << 20;

/// The parts of a file. What is damaged is left out.
#[derive(Default)]
pub struct Contents<'a> {
    /// All that decides the stored pixels and their colours. Empty if that cannot be told from the rest.
    pub picture: Vec<Cow<'a, [u8]>>,
    /// Blocks with the structure of TIFF.
    pub exif: Vec<Cow<'a, [u8]>>,
    pub xmp: Vec<Cow<'a, [u8]>>,
    /// An IPTC-IIM record.
    pub iptc: Vec<u8>,
    pub ciff: Ciff,
    /// The H.273 codes of a PNG's primaries and transfer function.
    pub color_codes: Option<[u8; 2]>,
    /// Whether the picture's own data says how to turn it, which EXIF then only repeats.
    pub turns_itself: bool,
}

impl<'a> Contents<'a> {
    pub fn of(bytes: &'a [u8]) -> Self {
        let mut contents = Self::default();
        let whole = match Format::of_content(bytes) {
            Some(Format::Jpeg) => contents.jpeg(bytes),
            Some(Format::Still(ImageFormat::Png)) => contents.png(bytes),
            Some(Format::Still(ImageFormat::WebP)) => contents.webp(bytes),
            Some(Format::Tiff) => contents.tiff(bytes),
            Some(Format::Heif) => contents.heif(bytes),
            Some(Format::Jxl) => contents.jxl(bytes),
            Some(Format::Raw) => contents.raw(bytes),
            Some(Format::Still(_)) | None => None,
        };
        // More than the file holds means that its parts overlap.
        let length: usize = contents.picture.iter().map(|part| part.len()).sum();
        if whole.is_none() || length > 4 * bytes.len() + MAX_INFLATED {
            contents.picture.clear();
        }
        contents
    }

    /// Without the picture, which spares searching a RAW file for its preview.
    pub fn metadata_of(bytes: &'a [u8]) -> Self {
        let mut contents = Self::default();
        match Format::of_content(bytes) {
            Some(Format::Tiff) => _ = contents.tiff_metadata(bytes),
            Some(Format::Raw) => _ = contents.raw_metadata(bytes),
            _ => contents = Self::of(bytes),
        }
        contents.picture.clear();
        contents
    }

    /// A field of the first directory, or of its EXIF directory.
    pub fn exif_field(&self, tag: u16) -> Option<Field<'_>> {
        self.exif.iter().find_map(|block| {
            let first = Tiff::new(block)?.first()?;
            first.get(tag).or_else(|| first.child(tag::EXIF)?.get(tag))
        })
    }

    /// Such a field as text, unless that is blank.
    pub fn exif_text(&self, tag: u16) -> Option<String> {
        let text = self.exif_field(tag)?.data.split(|&byte| byte == 0).next()?.trim_ascii();
        (!text.is_empty()).then(|| String::from_utf8_lossy(text).into_owned())
    }

    /// How the decoded pixels must be turned.
    pub fn orientation(&self) -> Orientation {
        if self.turns_itself { Orientation::NoTransforms } else { self.stated_orientation() }
    }

    /// How the metadata says that the stored pixels must be turned.
    pub fn stated_orientation(&self) -> Orientation {
        let stated = self.exif.iter().find_map(|block| Tiff::new(block)?.orientation());
        stated.or(self.ciff.orientation).unwrap_or(Orientation::NoTransforms)
    }

    /// Adds to the picture, with a name and a length so that no two lists of parts read alike.
    fn part(&mut self, name: &[u8], data: impl Into<Cow<'a, [u8]>>) {
        let data = data.into();
        self.picture.extend([[name, &(data.len() as u64).to_le_bytes()].concat().into(), data]);
    }

    fn jpeg(&mut self, bytes: &'a [u8]) -> Option<()> {
        let mut profile = Vec::new();
        let mut extension = Vec::new();
        let mut resources = Vec::new();
        let mut last = 0;
        for Segment { marker, parameters, coded } in segments(bytes) {
            let after = |wanted: u8, name: &[u8]| parameters.strip_prefix(name).filter(|_| marker == wanted);
            if let Some(block) = after(0xE1, b"Exif\0") {
                self.exif.extend(block.get(1..).map(Cow::from));
            } else if let Some(packet) = after(0xE1, b"http://ns.adobe.com/xap/1.0/\0") {
                self.xmp.push(packet.into());
            } else if let Some(piece) = after(0xE1, b"http://ns.adobe.com/xmp/extension/\0") {
                // A digest and the whole length, then this piece's offset.
                extension.extend(piece.get(36..).and_then(|piece| piece.split_at_checked(4)));
            } else if let Some(piece) = after(0xE2, b"ICC_PROFILE\0") {
                profile.extend(piece.split_at_checked(2));
            } else if let Some(piece) = after(0xED, b"Photoshop 3.0\0") {
                resources.extend_from_slice(piece);
            } else if let Some(&[_, _, _, _, _, _, transform, ..]) = after(0xEE, b"Adobe") {
                self.part(b"Adobe", vec![transform]);
            } else if !matches!(marker, 0xE0..=0xEF | 0xFE) {
                self.part(&[marker], parameters);
                self.part(b"coded", coded);
            }
            last = marker;
        }
        let joined = |mut pieces: Vec<(&[u8], &[u8])>| {
            pieces.sort_by_key(|piece| piece.0);
            Vec::from_iter(pieces.iter().map(|piece| piece.1)).concat()
        };
        self.part(b"profile", joined(profile));
        self.xmp.extend((!extension.is_empty()).then(|| joined(extension).into()));
        self.photoshop(&resources);
        matches!(last, END_OF_IMAGE | START_OF_SCAN).then_some(())
    }

    /// Takes the IPTC record from Photoshop's image resources.
    fn photoshop(&mut self, mut resources: &[u8]) {
        while let [_, _, _, _, high, low, name_length, ..] = *resources
            && let Some(rest) = resources.get(6 + (usize::from(name_length) + 1).next_multiple_of(2)..)
            && let Some((length, rest)) = rest.split_first_chunk()
            && let Some((data, rest)) = rest.split_at_checked(u32::from_be_bytes(*length) as usize)
        {
            if [high, low] == [4, 4] && self.iptc.is_empty() {
                self.iptc = data.to_vec();
            }
            resources = rest.get(data.len() % 2..).unwrap_or_default();
        }
    }

    fn tiff(&mut self, bytes: &'a [u8]) -> Option<()> {
        /// The fields that say how to read samples.
        const LAYOUT: [u16; 22] = [
            256, 257, 258, 259, 262, 266, 277, 278, 284, 317, 320, 322, 323, 338, 339, 347, 529, 530, 532, 33421,
            33422, 34675,
        ];
        /// DNG's levels, crop and colours, some of which stand beside its thumbnail.
        const DEVELOPMENT: [u16; 10] = [50712, 50714, 50717, 50719, 50720, 50721, 50722, 50728, 50729, 50829];
        let tiff = self.tiff_metadata(bytes)?;
        let main = tiff.main()?.offset;
        for directory in tiff.directories() {
            let is_large = directory.size().is_some_and(|(width, height)| width.max(height) >= LEAST_PREVIEW);
            let counts = directory.has_samples() && (directory.offset == main || is_large || !directory.is_reduced());
            for &tag in LAYOUT.iter().filter(|_| counts).chain(&DEVELOPMENT) {
                if let Some(field) = directory.get(tag) {
                    self.part(&tag.to_le_bytes(), field.canonical());
                }
            }
            if counts {
                for chunk in directory.chunks()? {
                    self.part(b"chunk", chunk);
                }
            }
        }
        _ = self.preview(bytes);
        Some(())
    }

    fn tiff_metadata(&mut self, bytes: &'a [u8]) -> Option<Tiff<'a>> {
        let tiff = Tiff::new(bytes)?;
        self.exif.push(bytes.into());
        for directory in [tiff.first(), tiff.main()].into_iter().flatten() {
            self.xmp.extend(directory.get(tag::XMP).map(|field| field.data.into()));
            if let Some(field) = directory.get(tag::IPTC) {
                self.iptc = field.data.to_vec();
            }
            self.photoshop(directory.get(tag::PHOTOSHOP).map_or(&[], |field| field.data));
        }
        self.xmp.dedup();
        Some(tiff)
    }
}
