//! Makes the files that `tbox/` ships. `training/rebuild.rs` calls it.

use std::path::PathBuf;

use crate::analysis::Quality;
use crate::files;
use crate::knowledge::{Domain, Kind, KnowledgeBase, Result, Setup};
use crate::photo::Photo;
use crate::words::{Description, Zone, spoken};

impl KnowledgeBase {
    /// What was learned, without the examples, in the form in which `tbox/` ships it.
    pub fn frozen_layer(&self, setup: &Setup) -> Result<Vec<u8>> {
        let mut layer = self.load(setup)?.into_layer();
        for exemplar in &mut layer.exemplars {
            exemplar.example = None;
        }
        Ok(files::pack(&layer))
    }

    /// The vectors of its names and of some background words, in the form in which `tbox/` ships them.
    pub fn frozen_words(&self, background: &[String]) -> Result<Vec<u8>> {
        let domain = self.inventory()?.domain;
        let tower = crate::vit::TextTower::load(&|_, _| {})?;
        Ok(crate::words::freeze(background, &vocabulary(&domain), &tower))
    }

    /// Every so manyth zone of some photos, in the form in which `tbox/` ships them.
    pub fn frozen_zones(photos: &[PathBuf], step: usize, setup: &Setup) -> Result<Vec<u8>> {
        let analyser = setup.analyser(setup.space(), Quality::Fast)?;
        let tower = setup.image_tower()?;
        let mut zones = Vec::new();
        for path in photos {
            let photo = Quality::Fast.decode(|side| Photo::open(path, side), |photo| photo)?;
            let analysis = analyser.analyse(&photo);
            zones.extend(Zone::all(&analysis, Some(&Description::raw(&tower, &photo.pixels, &analysis))));
        }
        Ok(files::pack(&Vec::from_iter(zones.into_iter().step_by(step))))
    }
}

/// The names and synonyms that say what a photo looks like. "Way" and "beach scene" do not.
pub fn vocabulary(domain: &Domain) -> Vec<String> {
    let concepts = domain.concepts()[1..]
        .iter()
        .filter(|concept| !matches!(concept.kind, Kind::NonConcept(_) | Kind::General) && !concept.is_evidence);
    let names = concepts.flat_map(|concept| [&concept.name].into_iter().chain(&concept.synonyms));
    names.map(|name| spoken(name)).filter(|name| domain.without_ending(name) == name).collect()
}
