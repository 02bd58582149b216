//! The size of the photo that a RAW file develops to, which its preview seldom has.

use crate::container::Contents;
use crate::container::boxes::Numbers;
use crate::container::ifd::{Directory, Tiff, tag};
use crate::container::maker_note::Maker;

/// Sizes and shapes this close differ only by the sensor's margins, or by rounding.
const MARGIN: f64 = 0.02;

const SONY_FULL_SIZE: u16 = 0xB02B;
const PENTAX_RAW_SIZE: u16 = 0x0039;
const OLYMPUS_PROCESSING: u16 = 0x2040;
const OLYMPUS_CROP_WIDTH: u16 = 0x0614;
const OLYMPUS_CROP_HEIGHT: u16 = 0x0615;
/// The top, left, bottom and right of the picture on the sensor.
const PANASONIC_BORDERS: [u16; 4] = [4, 5, 6, 7];
/// Where a RAF file has the offset of its records.
const FUJI_RECORDS_AT: usize = 92;
const FUJI_CROPPED_SIZE: u64 = 0x0111;

pub(super) type Size = (u32, u32);

/// The size of the photo that a preview shows. It is never less than the preview's.
pub fn developed(bytes: &[u8], preview: Size) -> Size {
    let contents = Contents::metadata_of(bytes);
    let directories = Tiff::new(bytes).map(Tiff::directories).unwrap_or_default();
    let is_larger = |size: &Size| area(*size) > area(preview);
    let stated = default_crop(&directories)
        .or(contents.ciff.size)
        .or_else(|| panasonic(bytes))
        .or_else(|| fuji(bytes))
        .or_else(|| of_maker_note(&contents))
        // In some formats, EXIF describes the preview.
        .or_else(|| of_exif(&contents).filter(is_larger));
    // A preview that is nearly as large as the sensor is the photo without the margins.
    let sensor = directories.iter().filter_map(Directory::size).max_by_key(|size| area(*size));
    let size = stated.or(sensor.filter(|size| f64::from(size.0) > f64::from(preview.0) * (1.0 + MARGIN)));
    let size = size.map_or(preview, |size| in_shape_of(preview, size));
    if is_larger(&size) && crate::check_size(size.0, size.1).is_ok() { size } else { preview }
}

fn area((width, height): Size) -> u64 {
    u64::from(width) * u64::from(height)
}

/// A camera that is set to 16:9 or 1:1 crops its preview, and the photo is then that part of the sensor.
fn in_shape_of(preview: Size, size: Size) -> Size {
    let lies_alike = (preview.0 >= preview.1) == (size.0 >= size.1);
    let (width, height) = if lies_alike { size } else { (size.1, size.0) };
    let across = f64::from(width) / f64::from(preview.0);
    let down = f64::from(height) / f64::from(preview.1);
    if (across / down - 1.0).abs() <= MARGIN {
        return (width, height);
    }
    let scaled = |length: u32| (f64::from(length) * across.min(down)).round() as u32;
    (scaled(preview.0), scaled(preview.1))
}

fn size(width: u64, height: u64) -> Option<Size> {
    Some((width.try_into().ok()?, height.try_into().ok()?))
}

/// DNG's crop, which later Sony cameras write too.
fn default_crop(directories: &[Directory]) -> Option<Size> {
    let sensor = directories.iter().find(|directory| directory.is_sensor() && !directory.is_reduced())?;
    match sensor.numbers(tag::DEFAULT_CROP_SIZE).take(4).collect::<Vec<_>>()[..] {
        [width, height] => size(width, height),
        // Fractions.
        [width, across, height, down] => size(width.checked_div(across)?, height.checked_div(down)?),
        _ => None,
    }
}

fn panasonic(bytes: &[u8]) -> Option<Size> {
    let first = Tiff::new(bytes).filter(|_| bytes.starts_with(b"IIU\0"))?.first()?;
    let [top, left, bottom, right] = PANASONIC_BORDERS.map(|tag| first.number(tag));
    size(right?.checked_sub(left?)?, bottom?.checked_sub(top?)?)
}

fn fuji(bytes: &[u8]) -> Option<Size> {
    let start = Numbers(bytes.get(FUJI_RECORDS_AT..).filter(|_| bytes.starts_with(b"FUJIFILM"))?).read(4)?;
    let mut records = Numbers(bytes.get(start as usize..)?);
    for _ in 0..records.read(4)? {
        let kind = records.read(2)?;
        let length = records.read(2)? as usize;
        let mut body = Numbers(records.0.split_off(..length)?);
        if kind == FUJI_CROPPED_SIZE {
            let height = body.read(2)?;
            return size(body.read(2)?, height);
        }
    }
    None
}

fn of_maker_note(contents: &Contents) -> Option<Size> {
    let note = contents.maker_note()?;
    let directory = note.directory?;
    let pair = |tag| directory.number(tag).zip(directory.numbers(tag).nth(1));
    match note.maker {
        Maker::Sony => pair(SONY_FULL_SIZE).and_then(|(height, width)| size(width, height)),
        Maker::Pentax => pair(PENTAX_RAW_SIZE).and_then(|(width, height)| size(width, height)),
        Maker::Olympus => {
            let processing = directory.child(OLYMPUS_PROCESSING)?;
            size(processing.number(OLYMPUS_CROP_WIDTH)?, processing.number(OLYMPUS_CROP_HEIGHT)?)
        }
        _ => None,
    }
}

fn of_exif(contents: &Contents) -> Option<Size> {
    let number = |tag| contents.exif_field(tag)?.numbers().next();
    size(number(tag::PIXEL_WIDTH)?, number(tag::PIXEL_HEIGHT)?)
}
