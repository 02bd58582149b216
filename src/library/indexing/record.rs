//! All that a library keeps of one file, in a form that can travel between machines.

use std::path::{Path, PathBuf};
use std::time::SystemTime;

use rusqlite::params;
use serde::{Deserialize, Serialize};

use crate::analysis::{self, Quality};
use crate::annotate::Analysed;
use crate::library::storage::paths;
use crate::library::storage::store::{Sql, Tables, space_name};
use crate::library::storage::summary::{Labels, Summary};
use crate::library::{Edition, Error, PhotoId, Result, Watch};
use crate::photo::{self, ContentId, FoundPhoto, Metadata, Photo};
use crate::words::Description;

/// How the bytes of a record start. [`VERSION`] follows, then the [`Body`], then a checksum of it all.
const MAGIC: &[u8] = b"ontopic record";
/// Changes with the form of [`Body`].
const VERSION: u8 = 3;

/// A file, as far as is known without opening it.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct File {
    #[serde(with = "paths")]
    pub path: PathBuf,
    pub size: i64,
    /// In nanoseconds from 1970.
    pub modified: i64,
    /// Changes with its sidecars, and when it is rewritten with its size and time kept. `None` if it must be read again.
    pub sidecars: Option<i64>,
}

impl File {
    pub fn new(path: PathBuf, size: u64, modified: SystemTime) -> Self {
        let since = modified.duration_since(SystemTime::UNIX_EPOCH).unwrap_or_else(|earlier| earlier.duration());
        Self { path, size: size as i64, modified: since.as_nanos() as i64, sidecars: None }
    }

    /// A file that a caller names, in the spelling that a scan would give it.
    pub fn named(path: &Path, size: u64, modified: SystemTime) -> Self {
        let resolved = path.parent().zip(path.file_name()).filter(|_| !paths::is_uri(path));
        let resolved = resolved.map(|(folder, name)| paths::resolved(&Path::new(".").join(folder)).join(name));
        let sidecars =
            Some(photo::sidecar_stamp(path) as i64 ^ path.metadata().map_or(0, |data| photo::change_time(&data)));
        Self { sidecars, ..Self::new(resolved.unwrap_or_else(|| path.to_owned()), size, modified) }
    }
}

impl From<FoundPhoto> for File {
    fn from(FoundPhoto { path, size, modified, changed, sidecars, .. }: FoundPhoto) -> Self {
        Self { sidecars: Some(sidecars as i64 ^ changed), ..Self::new(path, size, modified) }
    }
}

/// What a library does not have yet of a photo. Each part can be made by reading one of its files.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) struct MissingParts {
    /// One in the edition's space, at its quality or a better one.
    pub analysis: bool,
    pub description: bool,
}

impl MissingParts {
    /// What a photo lacks that the library has never seen.
    pub fn everything(edition: &Edition) -> Self {
        Self { analysis: true, description: edition.has_words() }
    }

    pub fn nothing(self) -> bool {
        self == Self::default()
    }
}

impl Tables<'_> {
    pub(crate) fn lacks(&self, photo: PhotoId, edition: &Edition) -> Sql<MissingParts> {
        let sql = "SELECT 1 FROM analyses JOIN spaces ON spaces.id = space
                   WHERE photo = ? AND name = ? AND version = ? AND best >= ?";
        let wanted =
            params![photo, space_name(edition.space), analysis::VERSION, edition.setup.quality == Quality::Best];
        let analysis = self.value::<bool>(sql, wanted)?.is_none();
        Ok(MissingParts { analysis, description: edition.has_words() && (analysis || !self.is_described(photo)?) })
    }
}

/// Packed measurements, and what made them.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Part {
    pub space: String,
    pub version: u32,
    pub best: bool,
    pub bytes: Vec<u8>,
}

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub(crate) struct Body {
    pub file: File,
    pub id: [u8; 32],
    /// The other ids that the photo has had.
    pub aliases: Vec<[u8; 32]>,
    pub metadata: Metadata,
    /// Why sidecars could not be read. The metadata then lacks what they say.
    pub broken_sidecars: Vec<String>,
    /// `None` if the library has it.
    pub analysis: Option<Part>,
    /// Likewise, or if words are left out.
    pub description: Option<Vec<u8>>,
    /// `None` if they contradict the ontology. Relabelling then tells why.
    pub labels: Option<Labels>,
}

/// An analysed and labelled file, for [`Library::take_in`](crate::library::Library::take_in). Making one needs no
/// library, and the same file gives the same record.
#[derive(Clone, Debug, PartialEq)]
pub struct Record(pub(crate) Body);

impl Record {
    /// Analyses the `bytes` of a file. `path`, which may be a URI, is what searches will give.
    pub fn of(path: impl AsRef<Path>, modified: SystemTime, bytes: &[u8], edition: &Edition) -> Result<Self> {
        let file = File::named(path.as_ref(), bytes.len() as u64, modified);
        Self::make(file, bytes, ContentId::at(path.as_ref(), bytes), None, MissingParts::everything(edition), edition)
    }

    /// Makes what a photo `lacks`, and labels it. `stored` is its analysis, unless that is among them.
    pub(crate) fn make(
        file: File,
        bytes: &[u8],
        id: ContentId,
        stored: Option<Analysed>,
        lacks: MissingParts,
        edition: &Edition,
    ) -> Result<Self> {
        let annotator = edition.annotator()?;
        let path = &file.path;
        let (metadata, broken_sidecars) = Metadata::read_checked(path, bytes);
        let broken_sidecars = broken_sidecars.iter().map(ToString::to_string).collect();
        let analysed = match stored {
            None => annotator.analyse_known(path, id, bytes, lacks.description)?,
            Some(mut stored) => {
                if lacks.description {
                    let photo =
                        edition.setup.quality.decode(|side| Photo::decode_at(bytes, path, side), |photo| photo)?;
                    stored.description =
                        Some(Description::new(&*edition.setup.image_tower()?, &photo.pixels, &stored.analysis));
                }
                stored.aliases.extend([stored.id].into_iter().chain(ContentId::former(path, bytes)));
                Analysed { id, taken: metadata.taken.clone(), latitude: metadata.latitude, ..stored }
            }
        };
        let description = analysed.description.as_ref().filter(|_| lacks.description).map(Description::to_bytes);
        let analysis = lacks.analysis.then(|| Part {
            space: space_name(edition.space),
            version: analysis::VERSION,
            best: edition.setup.quality == Quality::Best,
            bytes: analysed.analysis.to_bytes(),
        });
        let labels = Summary::of(&analysed, edition).ok().map(|summary| summary.labels(edition));
        let aliases = analysed.aliases.iter().filter(|&&alias| alias != id).map(|alias| *alias.as_bytes()).collect();
        Ok(Self(Body { file, id: *id.as_bytes(), aliases, metadata, broken_sidecars, analysis, description, labels }))
    }

    /// Names the sidecars that could not be read, and tells how many they are.
    pub(super) fn tell_of_sidecars(&self, watch: &Watch) -> usize {
        for message in &self.0.broken_sidecars {
            watch.skip(&Error::Sidecar(message.clone()));
        }
        self.0.broken_sidecars.len()
    }

    /// Its file.
    pub fn path(&self) -> &Path {
        &self.0.file.path
    }

    /// Its photo.
    pub fn id(&self) -> ContentId {
        ContentId::from_bytes(self.0.id)
    }

    /// The form in which it travels.
    pub fn to_bytes(&self) -> Vec<u8> {
        let mut bytes = postcard::to_extend(&self.0, [MAGIC, &[VERSION]].concat()).expect("our types serialise");
        bytes.extend(crc32fast::hash(&bytes).to_le_bytes());
        bytes
    }

    /// The inverse of [`Record::to_bytes`]. It refuses a record that is damaged, or of another version.
    pub fn from_bytes(bytes: &[u8]) -> Result<Self> {
        let rest = bytes.strip_prefix(MAGIC).ok_or(Error::BadRecord("it is not one of ontopic's"))?;
        let damaged = || Error::BadRecord("it is damaged or cut short");
        let (rest, sum) = rest.split_last_chunk().ok_or_else(damaged)?;
        if crc32fast::hash(&bytes[..bytes.len() - sum.len()]).to_le_bytes() != *sum {
            return Err(damaged());
        }
        let other = || Error::BadRecord("another version of ontopic made it");
        let body: Body =
            postcard::from_bytes(rest.strip_prefix(&[VERSION]).ok_or_else(other)?).map_err(|_| damaged())?;
        let is_usable = body.analysis.as_ref().is_some_and(|part| part.version == analysis::VERSION);
        is_usable.then_some(Self(body)).ok_or_else(other)
    }
}
