//! What people and cameras have written about a photo, in its file and beside it.

pub(crate) mod beside;
pub(crate) mod date;
mod embedded;
mod equipment;
mod maker_date;
mod names;
mod position;
mod text;

use std::fs::File;
use std::io::Read;
use std::path::Path;

use serde::{Deserialize, Serialize};

use crate::Error;
use crate::companions::{Folder, modified};
use crate::container::Contents;
use crate::format::Claim;
use crate::xmp::{self, KEYWORDS, Property, Values};
pub(crate) use embedded::Embedded;
use position::Position;

/// How much is read of a DNG twin.
const MAX_COMPANION_BYTES: u64 = 256 << 20;
/// The other twins have their metadata at the start.
const TWIN_HEAD_BYTES: u64 = 1 << 20;
/// XMP's rating of a rejected photo.
const REJECTED: i8 = -1;

/// A photo's date, and what its owner has said of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Metadata {
    /// When it was taken, as `YYYY-MM-DDTHH:MM:SS`.
    pub taken: Option<String>,
    /// From 0 to 5 stars, or -1 if it is rejected.
    pub rating: Option<i8>,
    /// Its colour label, such as `Red`.
    pub label: Option<String>,
    /// The owner's keywords, with each level of a hierarchical one. Those that ontopic wrote are left out.
    pub keywords: Vec<String>,
    /// Its description, or else its title.
    pub caption: Option<String>,
    /// Where it was taken, in degrees north.
    #[serde(default)]
    pub latitude: Option<f64>,
    /// Where it was taken, in degrees east.
    #[serde(default)]
    pub longitude: Option<f64>,
    /// The names of where it was taken: those written in it, then the town, region and country of its position.
    #[serde(default)]
    pub places: Vec<String>,
    /// The names of the people in it.
    #[serde(default)]
    pub people: Vec<String>,
    /// The camera's make and model, such as `Canon EOS R5`.
    #[serde(default)]
    pub camera: Option<String>,
    /// The lens, such as `RF24-105mm F4 L IS USM`.
    #[serde(default)]
    pub lens: Option<String>,
}

impl Metadata {
    /// Merges what the file at `path`, whose content is `bytes`, its RAW twin and their sidecars say.
    ///
    /// The date is the first of: a sidecar's, the file's XMP, its EXIF and IPTC, its maker note, a photo service's JSON
    /// file, when the picture was digitised, and the file's name. Damaged metadata is passed over.
    pub fn read(path: &Path, bytes: &[u8]) -> Self {
        Self::read_checked(path, bytes).0
    }

    /// Like [`Metadata::read`], with an error for each XMP sidecar or Takeout JSON file that is there but cannot be
    /// read. The metadata is then what the other sources say.
    pub fn read_checked(path: &Path, bytes: &[u8]) -> (Self, Vec<Error>) {
        let mut errors = Vec::new();
        let companions = Folder::unlisted().companions(path);
        let photo = Embedded::of_pair(path, bytes, companions.sidecars.twin.as_deref());
        let mut sidecars = Vec::new();
        for file in companions.sidecars.newest_first() {
            match beside::xmp(file) {
                Ok(values) => sidecars.push((file, values)),
                Err(error) => errors.push(error),
            }
        }
        let mut sources: Vec<Values> =
            sidecars.iter().map(|(_, sidecar)| sidecar.without_ours().following(&photo.values, true)).collect();
        // Another program's sidecar cannot have seen keywords that the photo got after it.
        if sidecars.iter().all(|(file, sidecar)| !sidecar.knows_photo() && modified(file) < modified(path)) {
            sources.push(photo.values.clone());
        }
        let mut service = serde_json::Value::Null;
        for candidate in &companions.json {
            match beside::json(&candidate.path) {
                Ok(json) if service.is_null() && candidate.is_its(&json) => service = json,
                Ok(_) => {}
                Err(error) => errors.push(error),
            }
        }

        // A sidecar's CreateDate is a correction only if it does not repeat the file's.
        let corrected = |(_, sidecar): &(_, Values)| {
            let created = || sidecar.text(xmp::CREATE_DATE).and_then(date::parse);
            embedded::taken(sidecar).or_else(|| created().filter(|date| Some(date) != photo.digitised.as_ref()))
        };
        let taken = sidecars.iter().find_map(corrected).or(photo.taken).or_else(|| date::of_takeout(&service));
        let text = |property: Property| sources.iter().find_map(|source| source.text(property));
        let described = service["description"].as_str();
        let caption = text(xmp::DESCRIPTION).or(text(xmp::TITLE)).or(described.map(str::trim));
        let stars = text(xmp::RATING).and_then(|stars| stars.parse::<f32>().ok());
        let stars = stars.filter(|stars| (-1.0..=5.0).contains(stars)).map(|stars| stars.round() as i8);
        let is_rejected = sources.iter().find_map(is_rejected).unwrap_or(false);
        let all: Vec<&Values> = sidecars.iter().map(|(_, sidecar)| sidecar).chain([&photo.values]).collect();
        let position = sidecars.iter().find_map(|(_, sidecar)| Position::of_xmp(sidecar));
        let position = position.or(photo.position).or_else(|| Position::of_takeout(&service));
        let metadata = Self {
            taken: taken.or(photo.digitised).or_else(|| date::in_name(&path.file_stem()?.to_string_lossy())),
            rating: if is_rejected { Some(REJECTED) } else { stars },
            label: sources.iter().find_map(label).map(String::from),
            keywords: keywords(&sources),
            latitude: position.map(|position| position.latitude),
            longitude: position.and_then(|position| position.longitude),
            places: names::places(&all, position),
            people: names::people(&all, &service),
            camera: equipment::camera(&all),
            lens: equipment::lens(&all),
            caption: caption.filter(|caption| !caption.is_empty()).map(String::from),
        };
        (metadata, errors)
    }
}

/// The owner's words inside a photo's file and its twin's, as XMP.
pub fn embedded(path: &Path, bytes: &[u8]) -> Values {
    Embedded::of_pair(path, bytes, Folder::unlisted().twin(path).as_deref()).values
}

impl Embedded {
    /// The same for a JPEG and for its RAW file, since they share a sidecar. The JPEG comes first.
    fn of_pair(path: &Path, bytes: &[u8], twin: Option<&Path>) -> Self {
        let of_photo = Self::of(&Contents::of(bytes));
        let is_dng = twin.and_then(Path::extension).is_some_and(|extension| extension.eq_ignore_ascii_case("dng"));
        let length = if is_dng { MAX_COMPANION_BYTES } else { TWIN_HEAD_BYTES };
        let Some(other) = twin.and_then(|twin| head(twin, length)) else { return of_photo };
        let other = Self::of(&Contents::of(&other));
        let (mut first, second) = if Claim::of(path) == Claim::Raw { (other, of_photo) } else { (of_photo, other) };
        // Cameras write 0 stars into both, and Lightroom then rates only the DNG.
        let unrated = first.values.text(xmp::RATING) == Some("0") && second.values.text(xmp::RATING).is_some();
        let mut values = Values::default();
        values.fill(xmp::RATING, second.values.get(xmp::RATING).iter().filter(|_| unrated).cloned().collect());
        first.values.absorb(&second.values);
        values.absorb(&first.values);
        Self {
            values,
            taken: first.taken.or(second.taken),
            digitised: first.digitised.or(second.digitised),
            position: first.position.or(second.position),
        }
    }
}

fn head(path: &Path, length: u64) -> Option<Vec<u8>> {
    let mut bytes = Vec::new();
    File::open(path).ok()?.take(length).read_to_end(&mut bytes).ok()?;
    Some(bytes)
}

/// What a source's flag says, if it has one. Lightroom and digiKam keep it apart from the stars.
fn is_rejected(source: &Values) -> Option<bool> {
    let flags = [(xmp::DIGIKAM_PICK, "1"), (xmp::PICK, "-1"), (xmp::GOOD, "false")];
    let said = flags.iter().filter_map(|(flag, rejected)| Some(source.text(*flag)?.eq_ignore_ascii_case(rejected)));
    said.reduce(|one, other| one || other)
}

fn label(source: &Values) -> Option<&str> {
    let numbered = |property, names: &'static str| names.split(' ').nth(source.text(property)?.parse().ok()?);
    let darktable = || numbered(xmp::DARKTABLE_LABELS, "Red Yellow Green Blue Purple");
    let digikam = || numbered(xmp::DIGIKAM_LABEL, " Red Orange Yellow Green Blue Magenta Gray Black White");
    source.text(xmp::LABEL).or_else(darktable).or_else(digikam).filter(|name| !name.is_empty())
}

fn keywords(sources: &[Values]) -> Vec<String> {
    let mut keywords: Vec<String> = Vec::new();
    for source in sources {
        let flat = source.get(KEYWORDS[0].items);
        // A path of one level only repeats the flat list, which is the one that simple tools edit.
        let paths =
            source.paths().into_iter().filter(|path| path[0] != "darktable" && (path.len() > 1 || flat.is_empty()));
        for keyword in flat.iter().map(String::as_str).chain(paths.flatten()).map(str::trim) {
            if !keyword.is_empty() && !keywords.iter().any(|known| known == keyword) {
                keywords.push(keyword.to_owned());
            }
        }
    }
    keywords
}
