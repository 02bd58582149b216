//! References of known classes, with their ontology and their metric.

mod build;
mod describe;
mod hierarchy;
mod ontology;
mod store;

use std::path::{Path, PathBuf};

use serde::Serialize;

pub use build::Sources;
pub(super) use build::describe_all;
pub use hierarchy::Hierarchy;
pub use ontology::{Association, Class};
pub(super) use store::is_gallery;

use super::whitening::Whitening;
use super::{Descriptor, Descriptors, Document, Error, Metric, Roi};
use crate::vit::Network;
use store::{Learned, Role, Store};

/// A photo, or a rectangle on it, that shows what a class looks like.
#[derive(Clone, Debug, Serialize)]
pub struct Reference {
    /// Hexadecimal digits that depend on the file's content and the rectangle alone. [`Gallery::thumbnail`] takes them.
    pub id: String,
    /// Its path below the folder that it came from, such as `collie/lassie.jpg`.
    pub name: String,
    /// Its class's name.
    pub class: String,
    /// The rectangle around its subject.
    pub roi: Option<Roi>,
    /// The folder that it came from, which may have moved since.
    #[serde(skip)]
    pub folder: PathBuf,
    #[serde(skip)]
    pub(super) class_index: usize,
    #[serde(skip)]
    pub(super) descriptors: Descriptors,
}

/// A gallery, read into memory apart from its thumbnails: about 12 kB a reference. Threads may share it.
#[derive(Debug)]
pub struct Gallery {
    path: PathBuf,
    ontology: Document,
    classes: Vec<Class>,
    references: Vec<Reference>,
    metric: Metric,
    pub(super) whitening: Whitening,
    /// Each reference, as the paper's distances take it.
    pub(super) points: Vec<Descriptors>,
    /// The mean of each class's whitened references.
    pub(super) means: Vec<Descriptors>,
}

impl Gallery {
    /// Reads the gallery at `path`. With `classic` it leaves out the embedding, if it has one.
    pub fn open(path: &Path, classic: bool) -> Result<Self, Error> {
        let store = Store::open(path)?;
        let (header, rows) = store.read(false)?.ok_or_else(|| Error::NoGallery(path.into()))?;
        let Learned { classic: by_seven, embedding, whitening } = header.learned;
        let metric = embedding.filter(|_| !classic).unwrap_or(by_seven);
        let mut references = Vec::new();
        for row in rows.into_iter().filter(|row| row.role == Role::Reference) {
            let class_index =
                header.classes.iter().position(|class| class.name == row.class).ok_or_else(|| store.damaged())?;
            let descriptors = if classic { row.photo.descriptors.classic() } else { row.photo.descriptors };
            let id = row.photo.id;
            let roi = row.photo.roi;
            references.push(Reference {
                id,
                name: row.name,
                class: row.class,
                roi,
                folder: row.folder.into(),
                class_index,
                descriptors,
            });
        }
        let ontology = ontology::with_texts(header.hierarchy, &header.classes);
        let classes = header.classes.iter().map(|class| Class::new(class, &ontology)).collect();

        let mut points = Vec::new();
        let mut members = vec![Vec::new(); header.classes.len()];
        for reference in &references {
            let point = whitening.point(&reference.descriptors);
            points.push(point.paper);
            members[reference.class_index].push(point.white);
        }
        if members.is_empty() || members.iter().any(Vec::is_empty) {
            return Err(store.damaged());
        }
        let means = members.iter().map(Descriptors::mean).collect();
        Ok(Self { path: path.into(), ontology, classes, references, metric, whitening, points, means })
    }

    /// Whether it goes by the paper's seven descriptors alone, and so needs no network.
    pub fn is_classic(&self) -> bool {
        self.metric.weights.len() == Descriptor::CLASSIC
    }

    /// The classes, by name. Each has a reference.
    pub fn classes(&self) -> &[Class] {
        &self.classes
    }

    /// The references.
    pub fn references(&self) -> &[Reference] {
        &self.references
    }

    /// How it weighs the descriptors.
    pub fn metric(&self) -> &Metric {
        &self.metric
    }

    /// A small JPEG of the reference with this [`Reference::id`], kept in the gallery itself. `None` if there is none.
    pub fn thumbnail(&self, id: &str) -> Result<Option<Vec<u8>>, Error> {
        Store::open(&self.path)?.thumbnail(id)
    }

    pub(super) fn needed<'a>(&self, network: Option<&'a Network>) -> Result<Option<&'a Network>, Error> {
        if self.is_classic() { Ok(None) } else { network.map(Some).ok_or(Error::NoNetwork) }
    }
}
