//! Makes a gallery from folders, or adds to one.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::path::Path;
use std::sync::atomic::{AtomicU64, Ordering};

use image::codecs::jpeg::JpegEncoder;
use rayon::prelude::*;

use super::store::{Described, Header, Learned, Role, Row, Store, StoredClass};
use super::{Gallery, Hierarchy};
use crate::cutout::crop;
use crate::folder::Example;
use crate::photo::{self, ContentId, Photo};
use crate::ranking::describe;
use crate::subject::reduced;
use crate::table::key;
use crate::vit::{Network, Progress};
use crate::whitening::Whitening;
use crate::{Descriptors, Error, Folder, Metric, Notes, Warning, photo_side};

const THUMBNAIL_SIDE: u32 = 192;

/// What a gallery is built from.
pub struct Sources {
    /// The references.
    pub references: Folder,
    /// Further photos, for learning the metric only.
    pub pairs: Option<Folder>,
    /// Where the classes get their place and their glosses. Without one, an existing gallery keeps its own.
    pub hierarchy: Option<Hierarchy>,
}

impl Gallery {
    /// Builds the gallery at `path`. One that exists keeps what it has from other folders, and follows the given ones:
    /// only new and changed photos are described. Without `network` it is classic.
    pub fn build(
        path: &Path,
        sources: &Sources,
        network: Option<&Network>,
        progress: Progress,
        notes: &mut Notes,
    ) -> Result<Self, Error> {
        let store = Store::lock(path)?;
        let outcome = update(&store, path, sources, network, progress, notes);
        store.close();
        outcome.and_then(|()| Self::open(path, false))
    }
}

fn update(
    store: &Store,
    path: &Path,
    sources: &Sources,
    network: Option<&Network>,
    progress: Progress,
    notes: &mut Notes,
) -> Result<(), Error> {
    let (earlier, old) = store.read(true)?.unzip();
    let old = old.unwrap_or_default();
    let was_classic = earlier.as_ref().map_or(network.is_none(), |header| header.learned.embedding.is_none());
    let (old_classes, old_hierarchy) = earlier.map(|header| (header.classes, header.hierarchy)).unwrap_or_default();

    // A class goes by the spelling of its latest folder.
    let mut names: BTreeMap<String, String> = BTreeMap::new();
    let folder_classes = sources.references.examples.iter().map(|example| &example.class);
    for name in folder_classes.chain(old_classes.iter().map(|class| &class.name)) {
        names.entry(key(name)).or_insert_with(|| name.clone());
    }
    let mut class_rows: HashMap<_, _> = old_classes.into_iter().map(|class| (key(&class.name), class.row)).collect();
    class_rows.extend(sources.references.class_rows(&names.values().cloned().collect::<Vec<_>>(), notes)?);

    let known: Vec<&Described> =
        old.iter().map(|row| &row.photo).filter(|_| was_classic == network.is_none()).collect();
    let folders = [(Role::Reference, Some(&sources.references)), (Role::Pair, sources.pairs.as_ref())];
    let mut rows = Vec::new();
    let mut listed = HashSet::new();
    let mut followed = HashMap::new();
    for (role, folder) in folders.into_iter().filter_map(|(role, folder)| Some((role, folder?))) {
        let root = folder.root.to_string_lossy().into_owned();
        listed.extend(folder.examples.iter().map(|example| (root.clone(), example.name.clone())));
        let photos = describe_all(&folder.examples.iter().collect::<Vec<_>>(), network, &known, progress, notes);
        if photos.is_empty() {
            return Err(Error::NoPhotos(folder.root.clone()));
        }
        for former in former_places(&old, role, &photos) {
            followed.insert((role, former.to_owned()), root.clone());
        }
        rows.extend(photos.into_iter().map(|(example, photo)| Row {
            role,
            folder: root.clone(),
            name: example.name.clone(),
            class: example.class.clone(),
            photo,
        }));
        followed.insert((role, root.clone()), root);
    }

    // An old photo that was met again has moved or been renamed.
    let met: HashSet<_> = rows.iter().map(|row| (row.role, row.photo.id.clone())).collect();
    for row in old.into_iter().filter(|row| !met.contains(&(row.role, row.photo.id.clone()))) {
        if let Some(root) = followed.get(&(row.role, row.folder.clone())) {
            let is_gone = !listed.contains(&(root.clone(), row.name.clone()));
            notes.warnings.extend(is_gone.then(|| Warning::Removed(Path::new(root).join(&row.name))));
        } else if was_classic == network.is_none() {
            rows.push(row);
        } else {
            return Err(Error::MixedDescriptors {
                path: path.into(),
                built: if was_classic { "with" } else { "without" },
            });
        }
    }
    for row in &mut rows {
        row.class = names.get(&key(&row.class)).unwrap_or(&row.class).clone();
    }

    let in_use: HashSet<_> = rows.iter().filter(|row| row.role == Role::Reference).map(|row| &row.class).collect();
    let class = |(key, name): (String, String)| StoredClass {
        name,
        iri: String::new(),
        row: class_rows.remove(&key).unwrap_or_default(),
    };
    let mut classes: Vec<_> = names.into_iter().filter(|(_, name)| in_use.contains(name)).map(class).collect();
    let hierarchy = match &sources.hierarchy {
        Some(hierarchy) => hierarchy.place(&mut classes, notes)?,
        None => Hierarchy::from_document(old_hierarchy).place(&mut classes, notes)?,
    };
    store.write(Header { classes, hierarchy, learned: learn(&rows, network.is_some()) }, &rows)
}

/// The folders that are gone and have turned up as these photos. Half of either side must be shared, so that a stray
/// copy does not cost the references of an unplugged drive.
fn former_places<'a>(old: &'a [Row], role: Role, photos: &[(&Example, Described)]) -> Vec<&'a str> {
    let ids: HashSet<_> = photos.iter().map(|(_, photo)| &photo.id).collect();
    let mut counts: HashMap<&str, (usize, usize)> = HashMap::new();
    for row in old.iter().filter(|row| row.role == role) {
        let (all, shared) = counts.entry(&row.folder).or_default();
        *all += 1;
        *shared += usize::from(ids.contains(&row.photo.id));
    }
    counts.retain(|folder, (all, shared)| 2 * *shared >= photos.len().min(*all) && !Path::new(folder).exists());
    counts.into_keys().collect()
}

fn learn(rows: &[Row], has_embedding: bool) -> Learned {
    // A photo that is given twice would make a pair with itself.
    let mut seen = HashSet::new();
    let mut rows: Vec<&Row> = rows.iter().collect();
    rows.sort_by_key(|row| row.role != Role::Reference);
    rows.retain(|row| seen.insert(&row.photo.id));
    let references = rows.partition_point(|row| row.role == Role::Reference);
    let mut members: BTreeMap<&str, Vec<usize>> = BTreeMap::new();
    for (index, row) in rows.iter().enumerate() {
        members.entry(&row.class).or_default().push(index);
    }

    fn by_class<'a, T>(members: &BTreeMap<&str, Vec<usize>>, all: &[&'a T]) -> Vec<Vec<&'a T>> {
        members.values().map(|members| members.iter().map(|&index| all[index]).collect()).collect()
    }
    let plain: Vec<_> = rows.iter().map(|row| &row.photo.descriptors).collect();
    let whitening = Whitening::learn(&by_class(&members, &plain));
    let metric = |plain: &[&Descriptors]| {
        let points: Vec<_> = plain.par_iter().map(|plain| whitening.point(plain)).collect();
        let points = Vec::from_iter(&points);
        Metric::learn(&points[..references], &plain[..references], &by_class(&members, &points))
    };
    let classic: Vec<_> = plain.iter().map(|plain| plain.classic()).collect();
    Learned { classic: metric(&Vec::from_iter(&classic)), embedding: has_embedding.then(|| metric(&plain)), whitening }
}

/// Describes the examples in parallel, except those that are `known`. One that fails is noted and left out.
pub fn describe_all<'a>(
    examples: &[&'a Example],
    network: Option<&Network>,
    known: &[&Described],
    progress: Progress,
    notes: &mut Notes,
) -> Vec<(&'a Example, Described)> {
    let known: HashMap<&str, &Described> = known.iter().map(|&photo| (photo.id.as_str(), photo)).collect();
    let done = AtomicU64::new(0);
    let one = |&example: &&'a Example| {
        let Example { path, roi, .. } = example;
        let bytes = photo::read(&example.path)?;
        // The hash of the whole file, as every gallery has it, unless a sidecar turns the photo.
        let content = ContentId::former(path, &bytes).unwrap_or_else(|| ContentId::at(path, &bytes));
        let identity = format!("{content} {}", roi.map(|roi| roi.to_string()).unwrap_or_default());
        let id = ContentId::of(identity.as_bytes()).to_string()[..32].to_owned();
        if let Some(&photo) = known.get(id.as_str()) {
            return Ok((example, photo.clone()));
        }
        let photo = Photo::decode_at(&bytes, path, photo_side(*roi))?;
        let (cutout, descriptors) = describe(&photo, *roi, network).map_err(|error| error.in_photo(path))?;
        let area = cutout
            .roi
            .map(|roi| crop(&photo.pixels, roi.scaled((photo.width, photo.height), photo.pixels.dimensions())));
        let mut thumbnail = Vec::new();
        let small = reduced(area.as_ref().unwrap_or(&photo.pixels), THUMBNAIL_SIDE);
        JpegEncoder::new_with_quality(&mut thumbnail, 80).encode_image(&small).expect("a small image can be a JPEG");
        Ok((example, Described { id, roi: cutout.roi, descriptors, thumbnail }))
    };
    let count = |_: &_| progress(done.fetch_add(1, Ordering::Relaxed) + 1, examples.len() as u64);
    let outcomes: Vec<Result<_, Error>> = examples.par_iter().map(one).inspect(count).collect();
    outcomes.into_iter().filter_map(|outcome| outcome.map_err(|error| notes.skipped.push(error)).ok()).collect()
}
