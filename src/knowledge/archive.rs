//! All that the user made, as a folder of ordinary files that `train` reads back. `docs/teaching.md` has the format.

use std::path::{Path, PathBuf};

use base64::prelude::*;
use serde::{Deserialize, Serialize};

use super::example::{Example, Role};
use super::learn::Hints;
use super::photos::StoredPhoto;
use super::store::Settings;
use super::{DOMAIN_FILES, Error, KnowledgeBase, Result, SCENES_FILE, Setup, Term, Trained};
use crate::dataset::{LabelMask, Runs};
use crate::files;
use crate::logic::Ontology;
use crate::photo::ContentId;

const LIST: &str = "ontopic-examples.json";
const FORMAT: u32 = 2;

#[derive(Serialize, Deserialize)]
struct Archive {
    format: u32,
    /// Left out of an archive of one concept.
    settings: Option<Settings>,
    examples: Vec<Entry>,
}

#[derive(Serialize, Deserialize)]
struct Entry {
    /// Names its mask.
    number: i64,
    role: Role,
    labels: Vec<Term>,
    text: String,
    photo: Option<Pictured>,
    /// What the learner took from the library and from the words.
    hints: String,
}

#[derive(Serialize, Deserialize)]
struct Pictured {
    /// The first names its files.
    ids: Vec<String>,
    name: String,
    width: u32,
    height: u32,
}

fn mask_file(folder: &Path, number: i64) -> PathBuf {
    folder.join(format!("masks/{number}.png"))
}

/// The files of a photo at the working size, and as large as it was kept.
fn photo_files(folder: &Path, id: ContentId) -> [PathBuf; 2] {
    ["small", "large"].map(|size| folder.join(format!("{size}/{id}.jpg")))
}

/// Whether a path is such a folder, or its list.
pub(super) fn folder_of(path: &Path) -> Option<&Path> {
    if path.ends_with(LIST) { path.parent() } else { path.join(LIST).exists().then_some(path) }
}

impl KnowledgeBase {
    /// Writes the user's examples, of one concept or of all, to a new or empty folder, and tells how many. With all go
    /// the ontologies and the settings.
    pub fn write_examples(&self, folder: &Path, concept: Option<&str>) -> Result<usize> {
        if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::NotEmpty(folder.to_owned()));
        }
        let put = |path: PathBuf, bytes: &[u8]| {
            files::write_atomically(&path, bytes).map_err(|source| Error::Write { path, source })
        };
        let (store, sources) = self.snapshot()?;
        let domain = sources.domain(&sources.base_concepts())?;
        let concept = concept.map(|name| domain.require(name)).transpose()?;
        let is_wanted =
            |example: &&Example| concept.is_none() || example.terms.iter().any(|term| domain.resolve(term) == concept);
        let mut examples = Vec::new();
        for (example, store) in sources.examples.iter().filter(is_wanted).zip(store.iter().cycle()) {
            let mut photo = None;
            if let Some(id) = example.photo {
                let (StoredPhoto { name, width, height, jpeg, .. }, [small, large]) =
                    (store.photo(id)?, photo_files(folder, id));
                put(small, &jpeg)?;
                store.large_jpeg(id)?.map(|jpeg| put(large, &jpeg)).transpose()?;
                let (LabelMask { width: columns, height: rows, values }, mut png) =
                    (store.drawn(example)?.to_mask(), std::io::Cursor::new(Vec::new()));
                let mask = image::ImageBuffer::<image::Luma<u16>, _>::from_raw(columns, rows, values)
                    .expect("the mask is whole");
                mask.write_to(&mut png, image::ImageFormat::Png).expect("memory can be written");
                put(mask_file(folder, example.id), png.get_ref())?;
                photo = Some(Pictured {
                    ids: [id].iter().chain(&example.aliases).map(ToString::to_string).collect(),
                    name,
                    width,
                    height,
                });
            }
            let Example { id: number, role, terms: labels, text, context, .. } = example.clone();
            examples.push(Entry { number, role, labels, text, photo, hints: BASE64_STANDARD.encode(context) });
        }
        for (name, ontology) in
            [DOMAIN_FILES[0], SCENES_FILE].into_iter().zip(&sources.ontologies).filter(|_| concept.is_none())
        {
            put(folder.join(name), ontology.to_functional().as_bytes())?;
        }
        let archive = Archive { format: FORMAT, settings: concept.is_none().then_some(sources.settings), examples };
        put(folder.join(LIST), &serde_json::to_vec_pretty(&archive).expect("our types serialise"))?;
        Ok(archive.examples.len())
    }

    /// Adds the examples of such a folder. A new knowledge base takes its ontologies and settings too.
    pub(super) fn read_examples(&self, folder: &Path, setup: &Setup, report: &mut Trained) -> Result<()> {
        let bad = |path: &Path, cause: &dyn std::fmt::Display| Error::Archive {
            path: path.to_owned(),
            cause: cause.to_string(),
        };
        let (list, get) = (folder.join(LIST), |path: &Path| std::fs::read(path).map_err(|cause| bad(path, &cause)));
        let text = String::from_utf8_lossy(&get(&list)?).into_owned();
        let archive: Archive =
            serde_json::from_str(text.trim_start_matches('\u{FEFF}')).map_err(|cause| bad(&list, &cause))?;
        if archive.format > FORMAT {
            return Err(bad(&list, &"a later version of ontopic wrote it"));
        }
        let is_new = self.open()?.is_none() && self.domain_file()?.is_none() && archive.settings.is_some();
        let mut written = Vec::new();
        for name in [DOMAIN_FILES[0], SCENES_FILE].into_iter().filter(|name| folder.join(name).exists()) {
            written.push((name, Ontology::read(&folder.join(name))?));
        }
        self.change(setup, |store, sources| {
            match archive.settings.clone() {
                Some(settings) if is_new => {
                    (sources.settings, sources.ontologies) =
                        (settings, written.iter().map(|own| own.1.clone()).collect());
                }
                Some(_) => report.notes.push(format!(
                    "the ontologies in {} were left out, for this knowledge base has its own",
                    folder.display()
                )),
                None => {}
            }
            for Entry { number, role, labels, text, photo, hints } in &archive.examples {
                let context = BASE64_STANDARD.decode(hints).map_err(|cause| bad(&list, &cause))?;
                let mut example = Example { text: text.clone(), context, ..Example::bare(*role, labels.clone()) };
                if let Some(Pictured { ids, name, width, height }) = photo {
                    let ids: Option<Vec<ContentId>> = ids.iter().map(|id| ContentId::from_hex(id)).collect();
                    let (&id, aliases) = ids
                        .as_ref()
                        .and_then(|ids| ids.split_first())
                        .ok_or_else(|| bad(&list, &"a photo has no id"))?;
                    let ([small, large], file) = (photo_files(folder, id), mask_file(folder, *number));
                    let (jpeg, large, aliases) = (get(&small)?, get(&large).ok(), aliases.to_vec());
                    let photo = StoredPhoto {
                        id,
                        aliases,
                        place: None,
                        name: name.clone(),
                        width: *width,
                        height: *height,
                        jpeg,
                        large,
                    };
                    photo.decode().map_err(|cause| bad(&small, &cause))?;
                    let mask = match image::load_from_memory(&get(&file)?).map_err(|cause| bad(&file, &cause))? {
                        image::DynamicImage::ImageLuma16(mask) => mask,
                        _ => return Err(bad(&file, &"it is no longer 16-bit grey")),
                    };
                    example.packed_mask = Example::pack(&Runs::new(mask.width(), mask.height(), &mask));
                    example.photo = Some(store.add_photo(&photo)?);
                }
                if labels.is_empty() || *role != Role::Described && example.drawn().is_none() {
                    return Err(bad(&list, &format_args!("the labels of example {number} do not fit its mask")));
                } else if Hints::from_bytes(&example.context).is_none() {
                    return Err(bad(&list, &format_args!("the hints of example {number} are damaged")));
                } else if sources.examples.iter().any(|known| known.repeats(&example)) {
                    report.known += 1;
                } else {
                    store.put_example(&example)?;
                    report.added += 1;
                }
                report.concepts.extend(labels.iter().map(|term| term.name.clone()));
            }
            sources.doing = Some("training".to_owned());
            Ok(())
        })?;
        written.iter().filter(|_| is_new).try_for_each(|(name, ontology)| self.write(name, &ontology.to_functional()))
    }
}
