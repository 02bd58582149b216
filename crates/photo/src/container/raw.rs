//! The preview and the metadata of a camera's RAW file.

use super::boxes::{self, Numbers};
use super::ciff::Ciff;
use super::ifd::{Directory, Tiff};
use super::{Contents, LEAST_PREVIEW};

/// The file from the start of its largest preview on.
///
/// Each maker points to it from elsewhere, often from a private note, so it is found by its own header.
pub fn preview(bytes: &[u8]) -> Option<&[u8]> {
    // A lossy DNG holds its sensor's data as JPEG too.
    let sensors = Tiff::new(bytes).map(Tiff::directories).unwrap_or_default().into_iter().filter(Directory::is_sensor);
    let sensors: Vec<&[u8]> = sensors.filter_map(|sensor| sensor.chunks()).flatten().collect();
    let starts = memchr::memmem::find_iter(bytes, &[0xFF, 0xD8, 0xFF]).map(|at| &bytes[at..]);
    let sized = starts.filter_map(|jpeg| Some((jpeg, colour_size(jpeg)?)));
    let large = sized.filter(|&(_, (width, height))| width.max(height) >= LEAST_PREVIEW);
    let previews = large.filter(|(jpeg, _)| sensors.iter().all(|chunk| !chunk.as_ptr_range().contains(&jpeg.as_ptr())));
    previews.max_by_key(|&(_, (width, height))| width * height).map(|(jpeg, _)| jpeg)
}

/// The size of a lossy colour JPEG. Its segments must follow each other without a gap, which noise does not.
pub fn colour_size(jpeg: &[u8]) -> Option<(u32, u32)> {
    let mut rest = jpeg.strip_prefix(&[0xFF, 0xD8])?;
    for _ in 0..64 {
        rest = match *rest {
            [0xFF, 0xC0..=0xC2, 0, 17, 8, y1, y0, x1, x0, 3, ..] => {
                return Some((u16::from_be_bytes([x1, x0]).into(), u16::from_be_bytes([y1, y0]).into()));
            }
            [0xFF, 0xC4 | 0xDB | 0xDD | 0xE0..=0xEF | 0xFE, high, low, ..] => {
                rest.get(2 + usize::from(u16::from_be_bytes([high, low]))..)?
            }
            _ => return None,
        };
    }
    None
}

/// An MRW file starts with named blocks, of which one is a TIFF.
fn minolta_exif(bytes: &[u8]) -> Option<&[u8]> {
    let mut rest = Numbers(bytes.get(8..)?);
    loop {
        let name = rest.0.split_off(..4).filter(|name| name[1].is_ascii_uppercase())?;
        let length = rest.read(4)? as usize;
        let block = rest.0.split_off(..length)?;
        if name == b"\0TTW" {
            return Some(block);
        }
    }
}

impl<'a> Contents<'a> {
    /// The formats that are not plain TIFF. Only their preview can be told from their metadata.
    pub(super) fn raw(&mut self, bytes: &'a [u8]) -> Option<()> {
        self.raw_metadata(bytes)?;
        self.preview(bytes)
    }

    pub(super) fn raw_metadata(&mut self, bytes: &'a [u8]) -> Option<()> {
        /// Panasonic's field for a JPEG, which holds the XMP.
        const JPEG_FROM_RAW: u16 = 0x2E;
        if let Some(ciff) = Ciff::read(bytes) {
            self.ciff = ciff;
            return Some(());
        }
        if bytes.starts_with(b"\0MRM") {
            self.exif.extend(minolta_exif(bytes).map(Into::into));
            return Some(());
        }
        let jpeg = if bytes.starts_with(b"FUJIFILM") {
            bytes.get(Numbers(bytes.get(84..)?).read(4)? as usize..)
        } else {
            self.tiff_metadata(bytes).and_then(|tiff| tiff.first()?.get(JPEG_FROM_RAW)).map(|field| field.data)
        };
        if let Some(jpeg) = jpeg {
            _ = self.jpeg(jpeg);
            self.picture.clear();
        } else if let Some(movie) = boxes::find(bytes, b"moov") {
            // Canon's CR3 has its EXIF directories in one box of its own, and XMP in Adobe's.
            let private = |bytes, start: [u8; 4]| {
                boxes::boxes(bytes).find(|(kind, body)| *kind == b"uuid" && body.starts_with(&start))?.1.get(16..)
            };
            let canon = private(movie, [0x85, 0xC0, 0xB6, 0x87]).unwrap_or_default();
            let kinds = [b"CMT1", b"CMT2", b"CMT4"];
            self.exif.extend(kinds.into_iter().filter_map(|kind| Some(boxes::find(canon, kind)?.into())));
            self.xmp.extend(private(bytes, [0xBE, 0x7A, 0xCF, 0xCB]).map(Into::into));
        }
        Some(())
    }

    /// Adds the preview that would be shown to the picture.
    pub(super) fn preview(&mut self, bytes: &'a [u8]) -> Option<()> {
        let mut inner = Self::default();
        inner.jpeg(preview(bytes)?)?;
        self.part(b"preview", Vec::new());
        self.picture.append(&mut inner.picture);
        Some(())
    }
}
