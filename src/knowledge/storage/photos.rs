//! The photos that examples keep, and how one is recognised again.

use std::path::{Path, PathBuf};

use image::RgbImage;
use libjpeg_turbo_rs::{PixelFormat, Subsampling};
use rusqlite::{Row, params};

use super::store::Store;
use crate::analysis::{WORKING_SIDE, working_size};
use crate::knowledge::{Error, Result};
use crate::photo::{self, ContentId, Photo};

/// The longer side of a photo's large copy, which a panorama needs, and so may a later model.
pub const LARGE_SIDE: u32 = 1024;

/// A photo as it is stored. Only the pixels are kept: no place, time or camera.
pub struct StoredPhoto {
    pub id: ContentId,
    /// Its other ids.
    pub aliases: Vec<ContentId>,
    /// Tells where its file was, without giving that away.
    pub place: Option<[u8; 32]>,
    pub name: String,
    pub width: u32,
    pub height: u32,
    /// What `annotate` sees of it, at the working size.
    pub jpeg: Vec<u8>,
    /// At up to [`LARGE_SIDE`], if that is more.
    pub large: Option<Vec<u8>>,
}

/// These very bytes identify a photo of format 1, so the encoder and its quality must stay.
fn working_copy(pixels: &RgbImage) -> Vec<u8> {
    let mut jpeg = Vec::new();
    let encoded = image::codecs::jpeg::JpegEncoder::new_with_quality(&mut jpeg, 97).encode_image(pixels);
    encoded.expect("a photo of the working size fits JPEG");
    jpeg
}

/// A hash of a path, whose file and nearest folders may be gone.
fn place(path: &Path) -> Option<[u8; 32]> {
    let path = std::path::absolute(path).ok()?;
    let resolved = |folder: &Path| Some(folder.canonicalize().ok()?.join(path.strip_prefix(folder).ok()?));
    Some(blake3::hash(path.ancestors().skip(1).find_map(resolved)?.as_os_str().as_encoded_bytes()).into())
}

impl StoredPhoto {
    /// From a photo at the working size. `enlarged` gives it at [`LARGE_SIDE`], and is called if there is more to see.
    pub fn new(id: ContentId, path: &Path, photo: &Photo, enlarged: impl FnOnce() -> Result<Photo>) -> Result<Self> {
        let large = (photo.width.max(photo.height) > WORKING_SIDE).then(enlarged).transpose()?.map(|large| {
            let (width, height) = (large.pixels.width() as usize, large.pixels.height() as usize);
            libjpeg_turbo_rs::compress(&large.pixels, width, height, PixelFormat::Rgb, 90, Subsampling::S420)
                .expect("a photo of that size fits JPEG")
        });
        let name = path.file_name().unwrap_or_default().to_string_lossy().into();
        let jpeg = working_copy(&photo.pixels);
        Ok(Self {
            id,
            aliases: Vec::new(),
            place: place(path),
            name,
            width: photo.width,
            height: photo.height,
            jpeg,
            large,
        })
    }

    /// Reads a file. Also gives the photo as `annotate` sees it.
    pub fn read(path: &Path) -> Result<(Self, Photo)> {
        Self::of_file(&photo::read(path)?, path)
    }

    /// Like [`StoredPhoto::read`], from the file's bytes.
    pub fn of_file(bytes: &[u8], path: &Path) -> Result<(Self, Photo)> {
        let photo = Photo::decode_at(bytes, path, WORKING_SIDE)?;
        let enlarged = || Ok(Photo::decode_at(bytes, path, LARGE_SIDE)?);
        let stored = Self::new(ContentId::at(path, bytes), path, &photo, enlarged)?;
        // A library of format 1 knows it by this.
        Ok((Self { aliases: Vec::from_iter(ContentId::former(path, bytes)), ..stored }, photo))
    }

    /// The photo at the working size.
    pub fn decode(&self) -> Result<Photo> {
        self.decoded(&self.jpeg, u32::MAX)
    }

    /// The photo as nearly as can be as `annotate` analyses it. For a panorama that takes the large copy.
    pub fn decode_to_analyse(&self) -> Result<Photo> {
        let (width, height) = working_size((self.width, self.height));
        match self.large.as_ref().map(|large| self.decoded(large, width.max(height))) {
            Some(Ok(photo)) => Ok(photo),
            // A damaged large copy costs detail, and not the example.
            _ => self.decode(),
        }
    }

    fn decoded(&self, jpeg: &[u8], side: u32) -> Result<Photo> {
        Ok(Photo { width: self.width, height: self.height, ..Photo::decode(jpeg, Path::new(&self.name), side)? })
    }
}

fn content_id(row: &Row) -> rusqlite::Result<ContentId> {
    row.get(0).map(ContentId::from_bytes)
}

impl Store {
    /// The photos of format 1 that have exactly these pixels.
    fn former_like(&self, (width, height): (u32, u32), jpeg: &[u8]) -> Result<Vec<ContentId>> {
        let sql = "SELECT photo FROM former_photos former WHERE width = ?1 AND height = ?2 AND length = length(?3)
                   AND (SELECT jpeg FROM photos WHERE id = former.photo) = ?3 ORDER BY photo";
        self.all(sql, params![width, height, jpeg], content_id)
    }

    /// The ids under which a photo is stored. Format 1 took a file that was tagged for another, so there may be several.
    pub fn known_as(&self, photo: &StoredPhoto) -> Result<Vec<ContentId>> {
        let mut ids = Vec::new();
        for id in [&photo.id].into_iter().chain(&photo.aliases) {
            let sql = "SELECT photo FROM aliases WHERE alias = ?1 UNION ALL SELECT id FROM photos WHERE id = ?1";
            ids.extend(self.all(sql, [id.as_bytes()], content_id)?);
        }
        ids.extend(self.former_like((photo.width, photo.height), &photo.jpeg)?);
        Ok(ids)
    }

    /// Stores a photo, and returns the id by which examples refer to it. A stored copy that is damaged is replaced.
    pub fn add_photo(&self, photo: &StoredPhoto) -> Result<ContentId> {
        let id = self.known_as(photo)?.first().copied().unwrap_or(photo.id);
        let sql = "INSERT INTO photos VALUES (?, ?, ?, ?, ?5) ON CONFLICT DO UPDATE SET jpeg = ?5 WHERE jpeg <> ?5";
        self.run(sql, params![id.as_bytes(), photo.name, photo.width, photo.height, photo.jpeg])?;
        for alias in [&photo.id].into_iter().chain(&photo.aliases).filter(|&&alias| alias != id) {
            self.run("INSERT OR IGNORE INTO aliases VALUES (?, ?)", [alias.as_bytes(), id.as_bytes()])?;
        }
        if let Some(place) = &photo.place {
            self.run("INSERT OR IGNORE INTO places VALUES (?, ?)", [id.as_bytes(), place])?;
        }
        if let Some(large) = &photo.large {
            self.run("INSERT OR IGNORE INTO large_photos VALUES (?, ?)", params![id.as_bytes(), large])?;
        }
        Ok(id)
    }

    /// Whether a photo's file was at a path, or it is not known where it was.
    pub fn may_have_been_at(&self, id: ContentId, path: &Path) -> Result<bool> {
        let places: Vec<[u8; 32]> =
            self.all("SELECT place FROM places WHERE photo = ?", [id.as_bytes()], |row| row.get(0))?;
        Ok(places.is_empty() || place(path).is_some_and(|place| places.contains(&place)))
    }

    /// A photo, with only its id, its name, its size and its working copy.
    pub fn photo(&self, id: ContentId) -> Result<StoredPhoto> {
        let read = |row: &Row| {
            let (name, width, height, jpeg) = row.try_into()?;
            Ok(StoredPhoto { id, aliases: Vec::new(), place: None, name, width, height, jpeg, large: None })
        };
        let photo = self.one("SELECT name, width, height, jpeg FROM photos WHERE id = ?", [id.as_bytes()], read)?;
        photo.ok_or_else(|| self.damaged("the photo of an example"))
    }

    /// Like [`Store::photo`], with the large copy if an analysis would see more in that than in the working copy.
    pub fn photo_to_analyse(&self, id: ContentId) -> Result<StoredPhoto> {
        let photo = self.photo(id)?;
        let (width, height) = working_size((photo.width, photo.height));
        let large = if width.max(height) > WORKING_SIDE { self.large_jpeg(id).unwrap_or_default() } else { None };
        Ok(StoredPhoto { large, ..photo })
    }

    pub fn large_jpeg(&self, id: ContentId) -> Result<Option<Vec<u8>>> {
        self.one("SELECT jpeg FROM large_photos WHERE photo = ?", [id.as_bytes()], |row| row.get(0))
    }
}

/// Finds the ids by which format 1 knew a photo, even if its file has been tagged since.
#[derive(Default)]
pub struct Recogniser {
    database: PathBuf,
    /// The width, height and stored length of each photo of format 1 that has a lesson.
    former: Vec<(u32, u32, u32)>,
}

impl Recogniser {
    pub(crate) fn new(database: PathBuf, store: &Store) -> Result<Self> {
        let sql = "SELECT DISTINCT width, height, length FROM former_photos
                   WHERE photo IN (SELECT photo FROM examples WHERE role <> '\"trained\"')";
        Ok(Self { database, former: store.all(sql, [], |row| row.try_into())? })
    }

    /// The other ids of a file, which was decoded to `photo` at any size.
    pub fn aliases(&self, path: &Path, bytes: &[u8], photo: &Photo) -> std::result::Result<Vec<ContentId>, Error> {
        let Some(former) = ContentId::former(path, bytes) else { return Ok(Vec::new()) };
        let mut aliases = vec![former];
        let size = (photo.width, photo.height);
        if !self.former.iter().any(|&(width, height, _)| (width, height) == size) {
            return Ok(aliases);
        }
        let jpeg = if photo.pixels.dimensions() == photo::fit(size.0, size.1, WORKING_SIDE) {
            working_copy(&photo.pixels)
        } else {
            working_copy(&Photo::decode(bytes, path, WORKING_SIDE)?.pixels)
        };
        if self.former.contains(&(size.0, size.1, jpeg.len() as u32))
            && let Some(store) = Store::read(&self.database)?
        {
            aliases.extend(store.former_like(size, &jpeg)?.into_iter().filter(|&id| id != former));
        }
        Ok(aliases)
    }
}
