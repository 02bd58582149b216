//! Short names for what results depend on, by which a change tells how much has to be done again.

use crate::knowledge::ontology::vocabulary::{self, COMMENT, core};
use crate::knowledge::{Domain, Kind};
use crate::logic::Ontology;
use crate::logic::model::Component;

/// Each changes whenever its part of the results could.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Stamps {
    /// Everything, colours and comments too.
    pub version: String,
    /// A photo's regions, with their labels and types.
    pub regions: String,
    /// Its scenes, given those.
    pub scenes: String,
    /// The part of `regions` that people wrote.
    pub written: String,
}

fn short(hasher: &blake3::Hasher) -> String {
    hasher.finalize().to_hex()[..12].to_owned()
}

fn begin(learned: blake3::Hash) -> blake3::Hasher {
    let mut hasher = blake3::Hasher::new();
    hasher.update(env!("CARGO_PKG_VERSION").as_bytes()).update(learned.as_bytes());
    hasher
}

impl Stamps {
    /// `learned` identifies the layer. `written` are the domain ontology, and then the saved scenes.
    pub(crate) fn version(learned: blake3::Hash, written: &[Ontology]) -> String {
        let mut hasher = begin(learned);
        for ontology in written {
            hasher.update(ontology.to_functional().as_bytes());
        }
        short(&hasher)
    }

    pub(crate) fn new(learned: blake3::Hash, written: &[Ontology], domain: &Domain) -> Self {
        let mut regions = blake3::Hasher::new();
        let mut scenes = blake3::Hasher::new();
        let is_scene = |iri: &str| domain.by_iri(iri).is_some_and(|id| domain.concept(id).kind == Kind::Scene);
        let cosmetic = [core("overlayColor"), core("keyword"), COMMENT.to_owned()];
        for (file, ontology) in written.iter().enumerate() {
            for axiom in ontology.axioms() {
                if matches!(&axiom.component, Component::AnnotationAssertion(note) if cosmetic.iter().any(|property| **property == *note.ann.ap.0))
                {
                    continue;
                }
                // EL has no inverse of `hasRegion`, so nothing about a region follows from its photo's classes.
                let of_scenes = file > 0 || vocabulary::iris(&mut [axiom].into_iter()).iter().any(|iri| is_scene(iri));
                if of_scenes { &mut scenes } else { &mut regions }.update(format!("{:?}", axiom.component).as_bytes());
            }
        }
        Self {
            version: Self::version(learned, written),
            regions: short(begin(learned).update(regions.finalize().as_bytes())),
            scenes: short(&scenes),
            written: short(&regions),
        }
    }
}
