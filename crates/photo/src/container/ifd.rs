//! The directories of TIFF and BigTIFF, which are also those of EXIF and of most RAW files.

use std::borrow::Cow;

use image::metadata::Orientation;

/// More pages than this are not looked at.
const MAX_DIRECTORIES: usize = 256;

/// Field numbers, under the names of TIFF 6.0, EXIF and DNG.
pub mod tag {
    pub const NEW_SUBFILE_TYPE: u16 = 254;
    pub const SUBFILE_TYPE: u16 = 255;
    pub const WIDTH: u16 = 256;
    pub const LENGTH: u16 = 257;
    pub const COMPRESSION: u16 = 259;
    pub const PHOTOMETRIC: u16 = 262;
    pub const FILL_ORDER: u16 = 266;
    pub const DESCRIPTION: u16 = 270;
    pub const MAKE: u16 = 271;
    pub const MODEL: u16 = 272;
    pub const STRIP_OFFSETS: u16 = 273;
    pub const ORIENTATION: u16 = 274;
    pub const STRIP_BYTE_COUNTS: u16 = 279;
    pub const ARTIST: u16 = 315;
    pub const PRIMARY_CHROMATICITIES: u16 = 319;
    pub const TILE_OFFSETS: u16 = 324;
    pub const TILE_BYTE_COUNTS: u16 = 325;
    pub const SUB_IFDS: u16 = 330;
    pub const XMP: u16 = 700;
    pub const RATING: u16 = 18246;
    pub const COPYRIGHT: u16 = 33432;
    pub const IPTC: u16 = 33723;
    pub const PHOTOSHOP: u16 = 34377;
    pub const EXIF: u16 = 34665;
    pub const GPS: u16 = 34853;
    /// These four are fields of the GPS directory.
    pub const GPS_LATITUDE_REF: u16 = 1;
    pub const GPS_LATITUDE: u16 = 2;
    pub const GPS_LONGITUDE_REF: u16 = 3;
    pub const GPS_LONGITUDE: u16 = 4;
    pub const DATE_TIME_ORIGINAL: u16 = 36867;
    pub const DATE_TIME_DIGITIZED: u16 = 36868;
    pub const MAKER_NOTE: u16 = 37500;
    pub const SUBSECOND_ORIGINAL: u16 = 37521;
    pub const XP_KEYWORDS: u16 = 40094;
    pub const COLOR_SPACE: u16 = 40961;
    pub const PIXEL_WIDTH: u16 = 40962;
    pub const PIXEL_HEIGHT: u16 = 40963;
    pub const INTEROPERABILITY: u16 = 40965;
    /// A field of the interoperability directory.
    pub const INTEROPERABILITY_INDEX: u16 = 1;
    pub const SERIAL_NUMBER: u16 = 42033;
    pub const LENS_SPECIFICATION: u16 = 42034;
    pub const LENS_MODEL: u16 = 42036;
    pub const DNG_VERSION: u16 = 50706;
    pub const DEFAULT_CROP_SIZE: u16 = 50720;
    pub const PREVIEW_COLOR_SPACE: u16 = 50970;
    pub const OPCODES_1: u16 = 51008;
    pub const OPCODES_2: u16 = 51009;
    pub const OPCODES_3: u16 = 51022;
}

#[derive(Clone, Copy)]
pub struct Tiff<'a> {
    pub bytes: &'a [u8],
    pub is_little_endian: bool,
    /// The bytes of an offset: 4, or 8 in BigTIFF. The offset of the first directory lies as far into the file.
    pub word: usize,
}

#[derive(Clone, Copy)]
pub struct Directory<'a> {
    tiff: Tiff<'a>,
    pub offset: u64,
    entries: &'a [u8],
    next: u64,
}

#[derive(Clone, Copy)]
pub struct Field<'a> {
    pub tiff: Tiff<'a>,
    /// The bytes of one number.
    width: usize,
    pub data: &'a [u8],
}

impl<'a> Tiff<'a> {
    /// The magic number is not checked, since camera makers have their own.
    pub fn new(bytes: &'a [u8]) -> Option<Self> {
        let bytes = bytes.strip_prefix(b"Exif\0\0").unwrap_or(bytes);
        let (is_little_endian, magic) = match *bytes {
            [b'I', b'I', magic, ..] => (true, magic),
            [b'M', b'M', _, magic, ..] => (false, magic),
            _ => return None,
        };
        Some(Self { bytes, is_little_endian, word: if magic == 43 { 8 } else { 4 } })
    }

    fn number(&self, bytes: &[u8]) -> u64 {
        let shift_in = |number: u64, &byte: &u8| number << 8 | u64::from(byte);
        if self.is_little_endian { bytes.iter().rfold(0, shift_in) } else { bytes.iter().fold(0, shift_in) }
    }

    fn slice(&self, offset: u64, length: u64) -> Option<&'a [u8]> {
        self.bytes.get(offset.try_into().ok()?..)?.get(..length.try_into().ok()?)
    }

    pub fn directory(self, offset: u64) -> Option<Directory<'a>> {
        let word = self.word as u64;
        let head = if self.word == 4 { 2 } else { 8 };
        let count = self.number(self.slice(offset, head).filter(|_| offset > 0)?).min(u16::MAX.into());
        let entries = self.slice(offset + head, count * (4 + 2 * word))?;
        let next = self.slice(offset + head + entries.len() as u64, word).map_or(0, |next| self.number(next));
        Some(Directory { tiff: self, offset, entries, next })
    }

    pub fn first_offset(self) -> Option<u64> {
        Some(self.number(self.bytes.get(self.word..2 * self.word)?))
    }

    pub fn first(self) -> Option<Directory<'a>> {
        self.directory(self.first_offset()?)
    }

    /// The chain of directories, each followed by its children.
    pub fn directories(self) -> Vec<Directory<'a>> {
        let mut found = Vec::<Directory>::new();
        let mut waiting = Vec::from_iter(self.first());
        while let Some(directory) = waiting.pop().filter(|_| found.len() < MAX_DIRECTORIES) {
            if found.iter().all(|known| known.offset != directory.offset) {
                found.push(directory);
                let children = directory.numbers(tag::SUB_IFDS).take(MAX_DIRECTORIES);
                let offsets: Vec<u64> = children.chain([directory.next]).collect();
                waiting.extend(offsets.into_iter().rev().filter_map(|offset| self.directory(offset)));
            }
        }
        found
    }

    /// The first page at its full size.
    pub fn main(self) -> Option<Directory<'a>> {
        let images = self.directories().into_iter().filter(Directory::has_samples);
        let images: Vec<_> = images.filter_map(|image| Some((image, image.size()?))).collect();
        let area = |(width, height): (u32, u32)| u64::from(width) * u64::from(height);
        let &(largest, full) = images.iter().rev().max_by_key(|(image, size)| (!image.is_reduced(), area(*size)))?;
        // Some scanners do not mark their preview, which has the page's shape.
        let is_preview = |&(image, (width, height)): &(Directory, (u32, u32))| {
            let expected = f64::from(width) * f64::from(full.1) / f64::from(full.0);
            let is_page = image.number(tag::NEW_SUBFILE_TYPE) == Some(2);
            image.is_reduced() || !is_page && width <= full.0 / 2 && (f64::from(height) - expected).abs() <= 1.0
        };
        Some(images.iter().find(|image| !is_preview(image)).map_or(largest, |image| image.0))
    }

    pub fn orientation(self) -> Option<Orientation> {
        let code = self.first()?.number(tag::ORIENTATION).or_else(|| self.main()?.number(tag::ORIENTATION))?;
        Orientation::from_exif(code.try_into().ok()?)
    }
}

impl<'a> Directory<'a> {
    pub fn get(&self, tag: u16) -> Option<Field<'a>> {
        let tiff = self.tiff;
        let entry = self.entries.chunks(4 + 2 * tiff.word).find(|entry| tiff.number(&entry[..2]) == u64::from(tag))?;
        let (width, numbers_per_value) = match tiff.number(&entry[2..4]) {
            1 | 2 | 6 | 7 => (1, 1),
            3 | 8 => (2, 1),
            4 | 9 | 11 | 13 => (4, 1),
            5 | 10 => (4, 2),
            12 | 16..=18 => (8, 1),
            _ => return None,
        };
        let (count, value) = entry[4..].split_at(tiff.word);
        let length = tiff.number(count).checked_mul(width * numbers_per_value)?;
        let data = if length <= tiff.word as u64 {
            &value[..length as usize]
        } else {
            tiff.slice(tiff.number(value), length)?
        };
        Some(Field { tiff, width: width as usize, data })
    }

    pub fn numbers(&self, tag: u16) -> impl Iterator<Item = u64> + use<'a> {
        self.get(tag).into_iter().flat_map(Field::numbers)
    }

    pub fn number(&self, tag: u16) -> Option<u64> {
        self.numbers(tag).next()
    }

    /// The directory that a field points to.
    pub fn child(&self, tag: u16) -> Option<Self> {
        self.tiff.directory(self.number(tag)?)
    }

    pub fn size(&self) -> Option<(u32, u32)> {
        Some((self.number(tag::WIDTH)?.try_into().ok()?, self.number(tag::LENGTH)?.try_into().ok()?))
    }

    pub fn has_samples(&self) -> bool {
        self.get(tag::STRIP_OFFSETS).or(self.get(tag::TILE_OFFSETS)).is_some()
    }

    /// Whether it is marked as a smaller copy of another image, or as its mask.
    pub fn is_reduced(&self) -> bool {
        self.number(tag::NEW_SUBFILE_TYPE).is_some_and(|bits| bits & 5 > 0) || self.number(tag::SUBFILE_TYPE) == Some(2)
    }

    /// Whether it holds a colour filter array, or linear values in the camera's own colours.
    pub fn is_sensor(&self) -> bool {
        matches!(self.number(tag::PHOTOMETRIC), Some(32803 | 34892))
    }

    /// Its strips or tiles. `None` unless the file holds them all.
    pub fn chunks(&self) -> Option<Vec<&'a [u8]>> {
        let fields = |offsets, lengths| self.get(offsets).zip(self.get(lengths));
        let tiles = fields(tag::TILE_OFFSETS, tag::TILE_BYTE_COUNTS);
        let (offsets, lengths) = tiles.or(fields(tag::STRIP_OFFSETS, tag::STRIP_BYTE_COUNTS))?;
        let chunks = offsets.numbers().zip(lengths.numbers()).map(|(offset, length)| self.tiff.slice(offset, length));
        let chunks: Vec<&[u8]> = chunks.collect::<Option<_>>()?;
        (chunks.len() == offsets.numbers().count() && chunks.iter().any(|chunk| !chunk.is_empty())).then_some(chunks)
    }
}

impl<'a> Field<'a> {
    pub fn numbers(self) -> impl Iterator<Item = u64> + use<'a> {
        self.data.chunks(self.width).map(move |bytes| self.tiff.number(bytes))
    }

    /// Its value, whichever type of number and byte order a writer chose for a short one.
    pub fn canonical(self) -> Cow<'a, [u8]> {
        match self.data.len() / self.width {
            ..=32 => self.numbers().flat_map(u64::to_le_bytes).collect(),
            _ => self.data.into(),
        }
    }
}
