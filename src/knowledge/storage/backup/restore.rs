//! `train` on a backup. All of it happens in the caller's transaction.

use std::fmt::Display;
use std::path::{Path, PathBuf};

use base64::prelude::*;

use super::{Entry, FORMAT, LIST, List, MERGED_FILE, PhotoEntry, mask_file, name_within, photo_files, settings};
use crate::dataset::Runs;
use crate::knowledge::layers::derive::Sources;
use crate::knowledge::learn::Hints;
use crate::knowledge::ontology::documents::{self, DOMAIN_FILE, SCENES_FILE, domain_file, scenes_file};
use crate::knowledge::storage::photos::StoredPhoto;
use crate::knowledge::storage::store::{Settings, Store};
use crate::knowledge::{Error, Example, KnowledgeBase, Result, Role, Trained};
use crate::logic::Ontology;
use crate::photo::ContentId;

/// A backup whose list has been read.
pub struct Backup {
    folder: PathBuf,
    list: List,
}

fn bad(path: &Path, cause: impl Display) -> Error {
    Error::Archive { path: path.to_owned(), cause: cause.to_string() }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    std::fs::read(path).map_err(|cause| bad(path, cause))
}

fn are_equal(one: &Path, other: &Path) -> bool {
    std::fs::read(one).is_ok_and(|one| std::fs::read(other).is_ok_and(|other| one == other))
}

impl Backup {
    /// `None` unless the path is a backup's folder, or its list.
    pub fn open(path: &Path) -> Result<Option<Self>> {
        let folder = if path.ends_with(LIST) { path.parent() } else { path.join(LIST).exists().then_some(path) };
        let Some(folder) = folder else { return Ok(None) };
        let file = folder.join(LIST);
        let text = String::from_utf8_lossy(&read(&file)?).into_owned();
        let list: List =
            serde_json::from_str(text.trim_start_matches('\u{FEFF}')).map_err(|cause| bad(&file, cause))?;
        if list.format > FORMAT {
            return Err(bad(&file, "a later version of ontopic wrote it"));
        }
        Ok(Some(Self { folder: folder.to_owned(), list }))
    }

    /// Adds its examples, renames, moves and hidden concepts to a knowledge base, and its ontologies if that has none.
    pub fn restore(
        &self,
        base: &KnowledgeBase,
        store: &Store,
        sources: &mut Sources,
        report: &mut Trained,
    ) -> Result<()> {
        let is_blank = sources.examples.is_empty();
        self.add_examples(store, sources, report)?;
        let mut settings = sources.settings.clone();
        let mut ontologies = None;
        if let Some(saved) = &self.list.settings {
            let own_domain = base.domain_file()?;
            let is_same = own_domain
                .as_ref()
                .zip(domain_file(&self.folder)?)
                .is_some_and(|(existing, saved)| are_equal(existing, &saved));
            // An earlier backup of this transaction may have given it a domain ontology.
            let takes_domain = own_domain.is_none() && store.promised()?.is_empty();
            if is_blank && (store.is_new() || takes_domain || is_same) {
                settings.scratch.clone_from(&saved.scratch);
                settings.classic = saved.classic;
                settings.weighing = saved.weighing;
            }
            if takes_domain || is_same {
                settings.origin = saved.origin;
            }
            if takes_domain {
                ontologies = Some(self.promise_ontologies(base, store, &settings)?);
            }
            self.note_left_out(base, takes_domain, report)?;
        }
        store.set_settings(&settings)?;
        let (examples, damaged) = store.examples()?;
        match ontologies {
            Some(ontologies) => *sources = Sources::new(settings, examples, damaged, ontologies),
            None => {
                sources.settings = settings;
                sources.examples = examples;
            }
        }
        if let Some(saved) = &self.list.settings {
            report.notes.extend(settings::restore(sources, saved)?);
        }
        sources.doing = Some("training".to_owned());
        Ok(())
    }

    /// Makes its ontologies those of a knowledge base that has no domain ontology, and returns them.
    fn promise_ontologies(&self, base: &KnowledgeBase, store: &Store, settings: &Settings) -> Result<Vec<Ontology>> {
        let merged = Some(self.folder.join(MERGED_FILE)).filter(|path| path.exists());
        let domain = merged.clone().or(domain_file(&self.folder)?);
        if let Some(merged) = &merged {
            store.promise(DOMAIN_FILE, &read(merged)?)?;
        } else if let Some(domain) = &domain {
            // The imports first, so that no reader meets the ontology without them.
            for path in Ontology::imported_files(domain)?.iter().chain([domain]) {
                if let Some(name) = name_within(&self.folder, path) {
                    store.promise(name, &read(path)?)?;
                }
            }
        }
        let scenes = scenes_file(&base.folder).or(scenes_file(&self.folder));
        if let Some(scenes) = &scenes {
            store.promise(SCENES_FILE, &read(scenes)?)?;
        }
        documents::read(domain.as_deref(), scenes.as_deref(), settings)
    }

    fn note_left_out(&self, base: &KnowledgeBase, takes_domain: bool, report: &mut Trained) -> Result<()> {
        for saved in domain_file(&self.folder)?.into_iter().chain(scenes_file(&self.folder)) {
            let target = base.folder.join(saved.file_name().unwrap_or_default());
            let is_restored = takes_domain && !target.exists() || are_equal(&target, &saved);
            if !is_restored {
                report.notes.push(format!(
                    "{} was left out, for this knowledge base has its own ontologies. Copy it to {} if you want it",
                    saved.display(),
                    base.folder.display()
                ));
            }
        }
        Ok(())
    }

    fn add_examples(&self, store: &Store, sources: &mut Sources, report: &mut Trained) -> Result<()> {
        for entry in &self.list.examples {
            let example = self.example(entry, store)?;
            if sources.examples.iter().any(|known| known.repeats(&example)) {
                report.known += 1;
            } else {
                store.put_example(&example)?;
                report.added += 1;
                // As when it is taught. If the backup hides the concept too, that comes after this.
                if matches!(example.role, Role::Taught | Role::Described) {
                    sources.settings.hidden.remove(&example.terms[0].iri);
                }
            }
            report.concepts.extend(entry.labels.iter().map(|term| term.name.clone()));
        }
        Ok(())
    }

    /// Checks an entry, and stores its photo.
    fn example(&self, entry: &Entry, store: &Store) -> Result<Example> {
        let Entry { number, role, labels, text, photo, hints } = entry;
        let list = self.folder.join(LIST);
        let context = BASE64_STANDARD.decode(hints).map_err(|cause| bad(&list, cause))?;
        let mut example = Example { text: text.clone(), context, ..Example::bare(*role, labels.clone()) };
        if let Some(photo) = photo {
            example.photo = Some(store.add_photo(&self.photo(photo)?)?);
            example.packed_mask = Example::pack(&self.mask(*number)?);
        }
        if labels.is_empty() || *role != Role::Described && example.drawn().is_none() {
            Err(bad(&list, format_args!("the labels of example {number} do not fit its mask")))
        } else if Hints::from_bytes(&example.context).is_none() {
            Err(bad(&list, format_args!("the hints of example {number} are damaged")))
        } else {
            Ok(example)
        }
    }

    fn photo(&self, PhotoEntry { ids, name, width, height }: &PhotoEntry) -> Result<StoredPhoto> {
        let ids: Option<Vec<ContentId>> = ids.iter().map(|id| ContentId::from_hex(id)).collect();
        let Some([id, aliases @ ..]) = ids.as_deref() else {
            return Err(bad(&self.folder.join(LIST), "a photo has no id"));
        };
        let [small, large] = photo_files(&self.folder, *id);
        let photo = StoredPhoto {
            id: *id,
            aliases: aliases.to_vec(),
            place: None,
            name: name.clone(),
            width: *width,
            height: *height,
            jpeg: read(&small)?,
            large: read(&large).ok(),
        };
        photo.decode().map_err(|cause| bad(&small, cause))?;
        Ok(photo)
    }

    fn mask(&self, number: i64) -> Result<Runs> {
        let file = mask_file(&self.folder, number);
        match image::load_from_memory(&read(&file)?).map_err(|cause| bad(&file, cause))? {
            image::DynamicImage::ImageLuma16(mask) => Ok(Runs::new(mask.width(), mask.height(), &mask)),
            _ => Err(bad(&file, "it is no longer 16-bit grey")),
        }
    }
}
