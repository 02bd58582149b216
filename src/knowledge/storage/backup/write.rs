//! `examples --out`

use std::path::Path;

use base64::prelude::*;

use super::{Entry, FORMAT, LIST, List, MERGED_FILE, PhotoEntry, mask_file, name_within, photo_files};
use crate::dataset::LabelMask;
use crate::files;
use crate::knowledge::ontology::documents::{DOMAIN_FILE, first_domain, scenes_file};
use crate::knowledge::storage::photos::StoredPhoto;
use crate::knowledge::storage::store::{Settings, Store};
use crate::knowledge::{Error, Example, KnowledgeBase, Result};
use crate::logic::Ontology;

impl KnowledgeBase {
    /// Writes the user's examples, of one concept or of all, to a new or empty folder, and tells how many. With all go
    /// the ontologies and the settings.
    pub fn write_examples(&self, folder: &Path, concept: Option<&str>) -> Result<usize> {
        if folder.read_dir().is_ok_and(|mut entries| entries.next().is_some()) {
            return Err(Error::NotEmpty(folder.to_owned()));
        }
        let (store, sources) = self.snapshot()?;
        let domain = sources.domain(&sources.base_concepts())?;
        let concept = concept.map(|name| domain.require(name)).transpose()?;
        let is_wanted =
            |example: &&Example| concept.is_none() || example.terms.iter().any(|term| domain.resolve(term) == concept);
        let mut examples = Vec::new();
        if let Some(store) = &store {
            for example in sources.examples.iter().filter(is_wanted) {
                examples.push(write_example(folder, store, example)?);
            }
        }
        if concept.is_none() {
            self.copy_ontologies(folder, &sources.settings)?;
        }
        // The list comes last, so that a backup which was cut short is none.
        let list = List { format: FORMAT, settings: concept.is_none().then_some(sources.settings), examples };
        put(&folder.join(LIST), &serde_json::to_vec_pretty(&list).expect("our types serialise"))?;
        Ok(list.examples.len())
    }

    /// Byte for byte, with what they import.
    fn copy_ontologies(&self, folder: &Path, settings: &Settings) -> Result<()> {
        let mut originals = Vec::from_iter(scenes_file(&self.folder));
        match self.domain_file()? {
            None => put(&folder.join(DOMAIN_FILE), first_domain(settings).as_bytes())?,
            Some(domain) => {
                let imports = Ontology::imported_files(&domain)?;
                if !imports.iter().all(|import| name_within(&self.folder, import).is_some()) {
                    put(&folder.join(MERGED_FILE), Ontology::read(&domain)?.to_functional().as_bytes())?;
                }
                originals.extend(imports);
                originals.push(domain);
            }
        }
        for path in originals {
            if let Some(name) = name_within(&self.folder, &path) {
                let bytes = std::fs::read(&path).map_err(|source| Error::Read { path: path.clone(), source })?;
                put(&folder.join(name), &bytes)?;
            }
        }
        Ok(())
    }
}

fn write_example(folder: &Path, store: &Store, example: &Example) -> Result<Entry> {
    let mut photo = None;
    if let Some(id) = example.photo {
        let StoredPhoto { name, width, height, jpeg, .. } = store.photo(id)?;
        let [small, large] = photo_files(folder, id);
        put(&small, &jpeg)?;
        if let Some(jpeg) = store.large_jpeg(id)? {
            put(&large, &jpeg)?;
        }
        put(&mask_file(folder, example.id), &png(store.drawn(example)?.to_mask()))?;
        let ids = [id].iter().chain(&example.aliases).map(ToString::to_string).collect();
        photo = Some(PhotoEntry { ids, name, width, height });
    }
    Ok(Entry {
        number: example.id,
        role: example.role,
        labels: example.terms.clone(),
        text: example.text.clone(),
        photo,
        hints: BASE64_STANDARD.encode(&example.context),
    })
}

fn png(LabelMask { width, height, values }: LabelMask) -> Vec<u8> {
    let mask = image::ImageBuffer::<image::Luma<u16>, _>::from_raw(width, height, values).expect("the mask is whole");
    let mut png = std::io::Cursor::new(Vec::new());
    mask.write_to(&mut png, image::ImageFormat::Png).expect("memory can be written");
    png.into_inner()
}

fn put(path: &Path, bytes: &[u8]) -> Result<()> {
    files::write_atomically(path, bytes).map_err(|source| Error::Write { path: path.to_owned(), source })
}
