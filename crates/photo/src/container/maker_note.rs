//! The private part of EXIF, which each camera maker lays out in its own way. The layouts are ExifTool's.

use super::Contents;
use super::ifd::{Directory, Tiff, tag};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Maker {
    Canon,
    Kodak,
    Minolta,
    Nikon,
    Olympus,
    Panasonic,
    Pentax,
    Reconyx,
    Ricoh,
    Sony,
}

pub struct MakerNote<'a> {
    pub maker: Maker,
    pub bytes: &'a [u8],
    /// `None` for a note that is a plain record.
    pub directory: Option<Directory<'a>>,
}

/// Where a note has its directory, and what the offsets in that count from.
#[derive(Clone, Copy)]
enum Layout {
    Record,
    /// So far into the note. Offsets count from EXIF's header.
    InExif(usize),
    /// So far into the note. Offsets count from the note's start.
    InNote(usize),
    /// A TIFF header of its own lies so far into the note.
    Tiff(usize),
}

/// Notes that are known by their first bytes.
const SIGNATURES: [(&[u8], Maker, Layout); 15] = [
    (b"Nikon\0\x02", Maker::Nikon, Layout::Tiff(10)),
    (b"OLYMPUS\0", Maker::Olympus, Layout::InNote(12)),
    (b"OM SYSTEM\0", Maker::Olympus, Layout::InNote(16)),
    (b"Panasonic\0", Maker::Panasonic, Layout::InExif(12)),
    (b"AOC\0", Maker::Pentax, Layout::InExif(6)),
    (b"PENTAX \0", Maker::Pentax, Layout::InNote(10)),
    (b"RICOH\0II", Maker::Pentax, Layout::InNote(8)),
    (b"RICOH\0MM", Maker::Pentax, Layout::InNote(8)),
    (b"Ricoh", Maker::Ricoh, Layout::InExif(8)),
    (b"RICOH", Maker::Ricoh, Layout::InExif(8)),
    (b"SONY ", Maker::Sony, Layout::InExif(12)),
    (b"RECONYX", Maker::Reconyx, Layout::Record),
    (b"\x01\xF1", Maker::Reconyx, Layout::Record),
    (b"KDK", Maker::Kodak, Layout::Record),
    (b"IIII", Maker::Kodak, Layout::Record),
];
/// The others are known by the start of EXIF's make.
const MAKES: [(&str, Maker, Layout); 5] = [
    ("canon", Maker::Canon, Layout::InExif(0)),
    ("sony", Maker::Sony, Layout::InExif(0)),
    ("minolta", Maker::Minolta, Layout::InExif(0)),
    ("konica minolta", Maker::Minolta, Layout::InExif(0)),
    ("eastman kodak", Maker::Kodak, Layout::Record),
];

impl Contents<'_> {
    pub fn maker_note(&self) -> Option<MakerNote<'_>> {
        let field = self.exif_field(tag::MAKER_NOTE)?;
        let exif = field.tiff;
        let bytes = field.data;
        let make = self.exif_text(tag::MAKE).unwrap_or_default().to_lowercase();
        let signed = SIGNATURES.iter().find(|known| bytes.starts_with(known.0)).map(|known| (known.1, known.2));
        let named = || MAKES.iter().find(|known| make.starts_with(known.0)).map(|known| (known.1, known.2));
        let (maker, layout) = signed.or_else(named)?;
        // An editor may change EXIF's byte order, and leave the note's. A directory has fewer than 256 fields.
        let directory = |base, start: usize, offset: usize| {
            let is_little_endian = *bytes.get(start)? != 0;
            Tiff { bytes: base, is_little_endian, word: exif.word }.directory(offset as u64)
        };
        let directory = match layout {
            Layout::Record => None,
            Layout::InExif(start) => {
                directory(exif.bytes, start, bytes.as_ptr().addr() - exif.bytes.as_ptr().addr() + start)
            }
            Layout::InNote(start) => directory(bytes, start, start),
            Layout::Tiff(start) => bytes.get(start..).and_then(Tiff::new).and_then(Tiff::first),
        };
        Some(MakerNote { maker, bytes, directory })
    }
}
