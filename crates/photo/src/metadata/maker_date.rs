//! The date in a maker note. Trail cameras and some early digital cameras have no other.

use super::date;
use crate::container::maker_note::{Maker, MakerNote};

const PENTAX_DATE: u16 = 0x0006;
const PENTAX_TIME: u16 = 0x0007;
const PANASONIC_TIME_STAMP: u16 = 0x00AF;
const OLYMPUS_CAMERA_SETTINGS: u16 = 0x2020;
const OLYMPUS_TIME_UTC: u16 = 0x0908;
const RICOH_IMAGE_INFO: u16 = 0x1001;
/// Minolta's settings, under their old and their new number.
const MINOLTA_SETTINGS: [u16; 2] = [0x0001, 0x0003];

// Where the date starts in each record, in bytes.
const HYPERFIRE_AT: usize = 0x16;
const HYPERFIRE_2_AT: usize = 0x3E;
const ULTRAFIRE_AT: usize = 0x3B;
const KODAK_SIGNED_AT: usize = 0x18;
const KODAK_UNSIGNED_AT: usize = 0x0C;
const KODAK_TEXT_AT: usize = 0x14;
const MINOLTA_AT: usize = 0x54;
const RICOH_AT: usize = 6;

/// A year outside these shows that the record has another layout.
const YEARS: std::ops::Range<u16> = 1990..2100;

pub fn of(note: &MakerNote) -> Option<String> {
    let field = |tag| Some(note.directory?.get(tag)?.data);
    match note.maker {
        Maker::Reconyx => reconyx(note.bytes),
        Maker::Kodak => kodak(note.bytes),
        Maker::Pentax => {
            let [high, low, month, day] = at(field(PENTAX_DATE)?, 0)?;
            let time = field(PENTAX_TIME).and_then(|time| at(time, 0)).unwrap_or_default();
            written(u16::from_be_bytes([high, low]), [month, day], time)
        }
        Maker::Minolta => {
            let [high, low, month, day, _, hour, minute, second] =
                at(MINOLTA_SETTINGS.into_iter().find_map(field)?, MINOLTA_AT)?;
            written(u16::from_be_bytes([high, low]), [month, day], [hour, minute, second])
        }
        Maker::Ricoh => {
            // Each half of a byte is a decimal digit.
            let digits = at(field(RICOH_IMAGE_INFO)?, RICOH_AT)?.map(|byte| 10 * (byte >> 4) + (byte & 15));
            let [century, year, month, day, hour, minute, second] = digits;
            written(100 * u16::from(century) + u16::from(year), [month, day], [hour, minute, second])
        }
        Maker::Panasonic => text(field(PANASONIC_TIME_STAMP)?),
        Maker::Olympus => text(note.directory?.child(OLYMPUS_CAMERA_SETTINGS)?.get(OLYMPUS_TIME_UTC)?.data),
        Maker::Canon | Maker::Nikon | Maker::Sony => None,
    }
}

fn reconyx(note: &[u8]) -> Option<String> {
    if note.starts_with(b"RECONYXUF") {
        let [second, minute, hour, day, month, low, high] = at(note, ULTRAFIRE_AT)?;
        return written(u16::from_le_bytes([low, high]), [month, day], [hour, minute, second]);
    }
    let is_second_series = note.starts_with(b"RECONYXH2");
    let record: [u8; 12] = at(note, if is_second_series { HYPERFIRE_2_AT } else { HYPERFIRE_AT })?;
    // Some firmware writes these six numbers in the other byte order.
    [u16::from_le_bytes, u16::from_be_bytes].into_iter().find_map(|number| {
        let numbers: [u16; 6] = std::array::from_fn(|index| number([record[2 * index], record[2 * index + 1]]));
        let [second, minute, hour, fourth, fifth, _] = numbers.map(|number| number as u8);
        let month_and_day = if is_second_series { [fifth, fourth] } else { [fourth, fifth] };
        written(numbers[5], month_and_day, [hour, minute, second])
    })
}

fn kodak(note: &[u8]) -> Option<String> {
    if note.starts_with(b"IIII") {
        return text(note.get(KODAK_TEXT_AT..)?);
    }
    let is_signed = note.starts_with(b"KDK");
    let [first, other, month, day, hour, minute, second] =
        at(note, if is_signed { KODAK_SIGNED_AT } else { KODAK_UNSIGNED_AT })?;
    let is_little_endian = is_signed && !note.starts_with(b"KDK INFO");
    let year = if is_little_endian { u16::from_le_bytes([first, other]) } else { u16::from_be_bytes([first, other]) };
    written(year, [month, day], [hour, minute, second])
}

fn at<const LENGTH: usize>(bytes: &[u8], offset: usize) -> Option<[u8; LENGTH]> {
    bytes.get(offset..)?.first_chunk().copied()
}

fn text(bytes: &[u8]) -> Option<String> {
    date::parse(bytes.utf8_chunks().next()?.valid())
}

fn written(year: u16, [month, day]: [u8; 2], [hour, minute, second]: [u8; 3]) -> Option<String> {
    let date = chrono::NaiveDate::from_ymd_opt(year.into(), month.into(), day.into());
    date::written(date.filter(|_| YEARS.contains(&year))?.and_hms_opt(hour.into(), minute.into(), second.into())?)
}
