//! Canon's CRW files, whose format is CIFF: nested heaps, each with a table of its records at its end.

use image::metadata::Orientation;

// Types of record.
const IMAGE_PROPERTIES: u16 = 0x300A;
const CAMERA: u16 = 0x2807;
const MAKE_AND_MODEL: u16 = 0x080A;
const CAPTURED_TIME: u16 = 0x180E;
const IMAGE_INFO: u16 = 0x1810;
/// A type, a length and an offset.
const ENTRY_BYTES: usize = 10;

/// What a CRW file says in place of EXIF.
#[derive(Clone, Default)]
pub struct Ciff {
    /// The camera's clock, in seconds from 1970.
    pub seconds: Option<u32>,
    pub size: Option<(u32, u32)>,
    pub orientation: Option<Orientation>,
    pub make_and_model: Vec<String>,
}

pub fn is_ciff(bytes: &[u8]) -> bool {
    bytes.starts_with(b"II") && bytes.get(6..14) == Some(b"HEAPCCDR")
}

impl Ciff {
    pub fn read(bytes: &[u8]) -> Option<Self> {
        let header_length = number(bytes, 2).filter(|_| is_ciff(bytes))?;
        let properties = record(bytes.get(header_length as usize..)?, IMAGE_PROPERTIES)?;
        // The width, the height, the shape of a pixel, and the clockwise turn in degrees.
        let info = |index: usize| number(record(properties, IMAGE_INFO)?, 4 * index);
        let orientation = info(3).map(|degrees| match (degrees as i32).rem_euclid(360) {
            90 => Orientation::Rotate90,
            180 => Orientation::Rotate180,
            270 => Orientation::Rotate270,
            _ => Orientation::NoTransforms,
        });
        let seconds = record(properties, CAPTURED_TIME).and_then(|time| number(time, 0));
        let camera = record(properties, CAMERA).and_then(|camera| record(camera, MAKE_AND_MODEL));
        let camera = String::from_utf8_lossy(camera.unwrap_or_default());
        let make_and_model = camera.split_terminator('\0').take(2).map(String::from).collect();
        Some(Self { seconds, size: info(0).zip(info(1)), orientation, make_and_model })
    }
}

fn number(bytes: &[u8], at: usize) -> Option<u32> {
    Some(u32::from_le_bytes(*bytes.get(at..)?.first_chunk()?))
}

fn record(heap: &[u8], kind: u16) -> Option<&[u8]> {
    let table = heap.get(u32::from_le_bytes(*heap.last_chunk()?) as usize..)?;
    let (count, entries) = table.split_first_chunk()?;
    let mut entries = entries.chunks_exact(ENTRY_BYTES).take(u16::from_le_bytes(*count).into());
    let entry = entries.find(|entry| entry.starts_with(&kind.to_le_bytes()))?;
    heap.get(number(entry, 6)? as usize..)?.get(..number(entry, 2)? as usize)
}
