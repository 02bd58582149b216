//! The XMP, IPTC and EXIF inside a file, in that order, as one set of XMP properties.

use super::position::Position;
use super::text::text;
use super::{date, equipment, maker_date, names};
use crate::container::Contents;
use crate::container::ifd::tag;
use crate::xmp::{self, KEYWORDS, Values};

/// What one file says of itself.
pub struct Embedded {
    /// Without ontopic's keywords.
    pub values: Values,
    pub taken: Option<String>,
    /// When the file was made: the same for a camera, and later for a scan.
    pub digitised: Option<String>,
    pub position: Option<Position>,
}

impl Embedded {
    pub fn of(contents: &Contents) -> Self {
        let mut values = Values::default();
        for packet in contents.xmp.iter().filter_map(|packet| Values::read(packet)) {
            values.absorb(&packet);
        }
        let iptc = |dataset| datasets(&contents.iptc, dataset);
        let exif = |tag| Vec::from_iter(contents.exif_field(tag).and_then(|field| text(field.data)));
        let windows = contents.exif_field(tag::XP_KEYWORDS).map(|field| encoding_rs::UTF_16LE.decode(field.data).0);
        let windows = Vec::from_iter(windows.unwrap_or_default().split(';').filter_map(|word| text(word.as_bytes())));
        for keywords in [iptc(25), windows] {
            // IPTC cuts a keyword at 64 bytes.
            let known = values.get(KEYWORDS[0].items);
            let is_cut = |keyword: &String| keyword.len() > 60 && known.iter().any(|whole| whole.starts_with(keyword));
            let mut more = Values::default();
            more.fill(KEYWORDS[0].items, keywords.into_iter().filter(|keyword| !is_cut(keyword)).collect());
            values.absorb(&more);
        }
        let stars = contents.exif_field(tag::RATING).and_then(|field| field.numbers().next());
        for (property, texts) in [
            (xmp::RATING, Vec::from_iter(stars.map(|stars| (stars as i16).to_string()))),
            (xmp::TITLE, iptc(5)),
            (xmp::DESCRIPTION, iptc(120)),
            (xmp::DESCRIPTION, exif(tag::DESCRIPTION).into_iter().filter(|text| !is_cameras(text)).collect()),
            (xmp::CREATOR, iptc(80)),
            (xmp::CREATOR, exif(tag::ARTIST)),
            (xmp::RIGHTS, iptc(116)),
            (xmp::RIGHTS, exif(tag::COPYRIGHT)),
        ] {
            values.fill(property, texts);
        }
        for (dataset, property) in names::IPTC_PLACES {
            values.fill(property, iptc(dataset));
        }
        equipment::fill(&mut values, contents);
        // EXIF's plain DateTime is when an editor last saved the file.
        let exif_date = |tag| date::parse(exif(tag).first()?);
        let iptc_date = || date::parse(&[iptc(55), iptc(60)].concat().join(" "));
        let ciff_date = || date::of_seconds(contents.ciff.seconds?.into());
        let stated = taken(&values).or_else(|| exif_date(tag::DATE_TIME_ORIGINAL)).or_else(iptc_date);
        Self {
            taken: stated.or_else(ciff_date).or_else(|| maker_date::of(&contents.maker_note()?)),
            digitised: exif_date(tag::DATE_TIME_DIGITIZED).or_else(|| date::parse(values.text(xmp::CREATE_DATE)?)),
            position: Position::of_xmp(&values).or_else(|| Position::of_exif(contents)),
            values: values.without_ours(),
        }
    }
}

/// When a packet says that the photo was taken.
pub fn taken(values: &Values) -> Option<String> {
    [xmp::DATE_TIME_ORIGINAL, xmp::DATE_CREATED].into_iter().find_map(|property| date::parse(values.text(property)?))
}

/// What cameras put where a description belongs.
fn is_cameras(description: &str) -> bool {
    let description = description.to_uppercase();
    description.contains("DIGITAL CAMERA")
        || description.starts_with("DCIM")
        || ["SONY DSC", "DEFAULT"].contains(&&*description)
}

/// The values of dataset 2:`wanted` in an IPTC-IIM record.
fn datasets(mut record: &[u8], wanted: u8) -> Vec<String> {
    let mut texts = Vec::new();
    while let [0x1C, group, dataset, high @ ..0x80, low, rest @ ..] = record
        && let Some((value, rest)) = rest.split_at_checked(u16::from_be_bytes([*high, *low]).into())
    {
        if (*group, *dataset) == (2, wanted) {
            texts.extend(text(value));
        }
        record = rest;
    }
    texts
}
