//! An annotation with names in place of ids: what `--json` prints, and the summary for people.

use std::collections::BTreeMap;
use std::fmt;

use serde::Serialize;

use super::Annotation;
use crate::knowledge::{ConceptId, Domain, Kind, Knowledge};
use crate::rounding::rounded;

/// A merged region, by name.
#[derive(Clone, Debug, Serialize)]
pub struct RegionReport {
    /// Its number in the photo.
    pub id: usize,
    /// Its label.
    pub concept: String,
    /// Every class of the domain that it is in.
    pub types: Vec<String>,
    /// Its degree of membership.
    pub degree: f32,
    /// Left, top, width and height.
    pub bbox: [u32; 4],
    /// Its share of the photo.
    pub cover: f32,
    /// Whether the user taught it.
    pub taught: bool,
}

impl RegionReport {
    /// Leaves it only the classes that the user chose.
    pub(crate) fn restrict(&mut self, knowledge: &Knowledge) {
        let domain = knowledge.domain();
        let types: Vec<ConceptId> = self.types.iter().filter_map(|name| domain.find(name)).collect();
        let class = knowledge.class_for(ConceptId::UNKNOWN, &types);
        let shown = knowledge.shown_labels().filter(|&other| domain.is_a(class, other));
        self.types = shown.map(|class| domain.name(class).to_owned()).collect();
        domain.name(class).clone_into(&mut self.concept);
    }
}

/// An annotation, by name. It serialises as the line of `annotate --json`, and displays as the summary.
#[derive(Clone, Debug, Serialize)]
pub struct Report {
    /// The photo's file.
    pub photo: String,
    /// Its upright width.
    pub width: u32,
    /// Its upright height.
    pub height: u32,
    /// Its merged regions, the largest first.
    pub regions: Vec<RegionReport>,
    /// Its scenes.
    pub scenes: Vec<String>,
    /// Each label's share, which sum to 1 with Unknown.
    pub cover: BTreeMap<String, f32>,
    /// The 90 % interval of each of those.
    pub intervals: BTreeMap<String, [f32; 2]>,
    /// Each class's share, with those of its subclasses.
    pub totals: BTreeMap<String, f32>,
    /// What is known of its light and weather.
    pub conditions: Vec<String>,
    /// Whether its cover can be trusted.
    pub trusted: bool,
    /// The name of the plot, if there is one.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub plot: Option<String>,
    /// How green it is.
    #[serde(flatten)]
    pub greenness: super::Greenness,
    /// How many labels constraints withdrew.
    pub withdrawn: usize,
    /// For each label, the logical concepts that most of it is in.
    #[serde(skip)]
    logical: BTreeMap<String, std::collections::BTreeSet<String>>,
}

impl Annotation {
    /// The annotation by name.
    pub fn report(&self, domain: &Domain) -> Report {
        let name = |concept: &ConceptId| domain.name(*concept).to_owned();
        let mut regions: Vec<RegionReport> = (self.regions.iter().enumerate().filter(|(_, region)| region.cover > 0.0))
            .map(|(id, region)| RegionReport {
                id,
                concept: name(&region.concept),
                types: region.types.iter().map(name).collect(),
                degree: rounded(region.degree, 4),
                bbox: region.bbox,
                cover: region.cover,
                taught: region.taught.is_some(),
            })
            .collect();
        regions.sort_by(|a, b| b.cover.total_cmp(&a.cover));
        let mut cover = BTreeMap::new();
        let mut logical = BTreeMap::<_, std::collections::BTreeSet<_>>::new();
        for (concept, share) in &self.cover() {
            *cover.entry(name(concept)).or_insert(0.0) += share;
        }
        for (label, share) in self.cover() {
            let regions = self.regions.iter().filter(|region| region.concept == label);
            let holds_of_most = |class: &ConceptId| {
                let within = regions.clone().filter(|region| region.types.contains(class));
                2.0 * within.map(|region| region.cover).sum::<f32>() > share
            };
            let classes = domain.ids().filter(|&class| class != label && domain.concept(class).kind == Kind::Logical);
            logical.entry(name(&label)).or_default().extend(classes.filter(holds_of_most).map(|class| name(&class)));
        }
        let photo = self.path.to_string_lossy().into_owned();
        let scenes = self.scenes.iter().map(name).collect();
        Report {
            photo,
            width: self.width,
            height: self.height,
            regions,
            scenes,
            cover,
            intervals: self
                .shares
                .iter()
                .map(|entry| (name(&entry.concept), entry.interval().map(|end| rounded(end, 4))))
                .collect(),
            totals: self.totals(domain).iter().map(|(class, &total)| (name(class), total)).collect(),
            conditions: self.conditions.iter().map(name).collect(),
            trusted: self.trusted,
            plot: self.plot.clone(),
            greenness: self.greenness,
            withdrawn: self.withdrawals.len(),
            logical,
        }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        let scenes = if self.scenes.is_empty() { "no scene".to_owned() } else { self.scenes.join(", ") };
        writeln!(
            out,
            "{}{}: {scenes}",
            self.photo,
            self.plot.as_ref().map_or(String::new(), |plot| format!(", within {plot}"))
        )?;
        if !self.conditions.is_empty() || !self.trusted {
            let doubt = (!self.trusted).then_some("its cover cannot be trusted");
            writeln!(
                out,
                "  ({})",
                self.conditions.iter().map(String::as_str).chain(doubt).collect::<Vec<_>>().join(", ")
            )?;
        }
        let mut cover: Vec<(&String, &f32)> = self.cover.iter().filter(|(_, share)| **share >= 0.0005).collect();
        cover.sort_by(|a, b| b.1.total_cmp(a.1));
        for (name, share) in cover {
            let logical =
                self.logical.get(name).into_iter().flatten().map(String::as_str).collect::<Vec<_>>().join(", ");
            writeln!(
                out,
                "  {:5.1} %  {name}{}",
                100.0 * share,
                if logical.is_empty() { logical } else { format!(" ({logical})") }
            )?;
        }
        Ok(())
    }
}
