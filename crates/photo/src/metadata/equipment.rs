//! The camera and the lens.

use super::text::text;
use crate::container::Contents;
use crate::container::ifd::{Field, tag};
use crate::container::maker_note::{Maker, MakerNote};
use crate::xmp::{self, Values};

/// A make's brand ends before the first of these, as in `OLYMPUS IMAGING CORP.`.
const COMPANY_WORDS: [&str; 14] = [
    "ag",
    "camera",
    "co",
    "company",
    "computer",
    "corp",
    "corporation",
    "electric",
    "electronics",
    "imaging",
    "inc",
    "ltd",
    "optical",
    "techwin",
];

// Fields of maker notes, for cameras that are older than EXIF's own.
const CANON_LENS_MODEL: u16 = 0x0095;
const NIKON_LENS_RANGES: u16 = 0x0084;
const OLYMPUS_EQUIPMENT: u16 = 0x2010;
const OLYMPUS_LENS_MODEL: u16 = 0x0203;
const PANASONIC_LENS_TYPE: u16 = 0x0051;

/// Adds what EXIF says, where the file's XMP is silent.
pub fn fill(values: &mut Values, contents: &Contents) {
    let mut of_crw = contents.ciff.make_and_model.iter().cloned();
    for (property, tag) in [(xmp::MAKE, tag::MAKE), (xmp::MODEL, tag::MODEL)] {
        values.fill(property, Vec::from_iter(contents.exif_text(tag).or(of_crw.next())));
    }
    if lens(&[values]).is_none() {
        let named = contents.exif_text(tag::LENS_MODEL).filter(|name| is_lens(name));
        let noted = || noted_lens(&contents.maker_note()?).filter(|name| is_lens(name));
        let specified = || ranges(contents.exif_field(tag::LENS_SPECIFICATION)?);
        values.fill(xmp::LENS_MODEL, Vec::from_iter(named.or_else(noted).or_else(specified)));
    }
}

/// The brand and the model, or the model alone if that names the brand.
pub fn camera(sources: &[&Values]) -> Option<String> {
    let text = |property| sources.iter().find_map(|source| source.text(property)).unwrap_or_default();
    let is_company = |word: &str| bare_words(word).next().is_some_and(|word| COMPANY_WORDS.contains(&word.as_str()));
    let make = text(xmp::MAKE).split_whitespace().enumerate();
    let brand: Vec<&str> = make.take_while(|(at, word)| *at == 0 || !is_company(word)).map(|(_, word)| word).collect();
    let model = text(xmp::MODEL);
    let is_repeated =
        bare_words(model).next().is_some_and(|first| bare_words(&brand.join(" ")).any(|word| word == first));
    let words: Vec<&str> = brand.into_iter().filter(|_| !is_repeated).chain(model.split_whitespace()).collect();
    (!words.is_empty()).then(|| words.join(" "))
}

pub fn lens(sources: &[&Values]) -> Option<String> {
    let names = sources.iter().flat_map(|source| [xmp::LENS_MODEL, xmp::LENS].map(|property| source.text(property)));
    names.flatten().find(|name| is_lens(name)).map(String::from)
}

/// In lower case, without punctuation.
fn bare_words(text: &str) -> impl Iterator<Item = String> {
    text.split(|letter: char| !letter.is_alphanumeric()).filter(|word| !word.is_empty()).map(str::to_lowercase)
}

/// For a lens without contacts, cameras write `----`, `0.0 mm f/0.0` and the like.
fn is_lens(name: &str) -> bool {
    let is_blank = |word: String| word.trim_matches(['0', 'f', 'm']).is_empty();
    !bare_words(name).all(is_blank) && !["unknown", "n/a", "no-lens", "none"].contains(&name.to_lowercase().as_str())
}

fn noted_lens(note: &MakerNote) -> Option<String> {
    let directory = note.directory?;
    let field = match note.maker {
        Maker::Nikon => return ranges(directory.get(NIKON_LENS_RANGES)?),
        Maker::Canon => directory.get(CANON_LENS_MODEL)?,
        Maker::Olympus => directory.child(OLYMPUS_EQUIPMENT)?.get(OLYMPUS_LENS_MODEL)?,
        Maker::Panasonic => directory.get(PANASONIC_LENS_TYPE)?,
        _ => return None,
    };
    text(field.data)
}

/// Such as `18-70mm f/3.5-4.5`, from four fractions: the least and most focal length, and the F-number at each.
fn ranges(field: Field) -> Option<String> {
    let mut numbers = field.numbers();
    let mut fraction = || Some(numbers.next()? as f64 / numbers.next()?.max(1) as f64);
    // What is unknown is 0/0.
    let mut range = || match [fraction()?, fraction()?].map(to_tenths) {
        [0.0, _] => None,
        [least, most] if most > least => Some(format!("{least}-{most}")),
        [only, _] => Some(only.to_string()),
    };
    let lengths = range()?;
    let apertures = range().map(|apertures| format!(" f/{apertures}")).unwrap_or_default();
    Some(format!("{lengths}mm{apertures}"))
}

fn to_tenths(number: f64) -> f64 {
    (number * 10.0).round() / 10.0
}
