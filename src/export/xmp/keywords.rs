//! Our keywords among the user's. A sidecar records which ones we added, and only those are ever removed.

use std::collections::BTreeSet;

use super::wanted::{SidecarKeywords, written};
use crate::dataset::{label_forms, label_key};
use crate::knowledge::{ConceptId, Domain};
use crate::photo::xmp::{KEYWORDS, Packet, ROOT, Values};

/// For the two hierarchical fields: the position, the separator, and what stands for that within a name.
const HIERARCHIES: [(usize, &str, &str); 2] = [(1, "|", "¦"), (2, "/", "∕")];

/// The items of each of the three fields.
#[derive(Default)]
pub struct Keywords([Vec<String>; 3]);

impl Keywords {
    /// The wanted keywords, but for those that were `declined`.
    pub fn of(wanted: &SidecarKeywords, domain: &Domain, declined: &[String]) -> Self {
        let name = |concept| {
            let keyword = domain.concept(concept).keyword.as_ref()?;
            Some(written(keyword)).filter(|keyword| !declined.contains(keyword))
        };
        let concepts: Vec<ConceptId> =
            wanted.concepts.iter().copied().filter(|&concept| name(concept).is_some()).collect();
        let is_leaf = |&&concept: &&ConceptId| {
            !concepts.iter().any(|&other| domain.is_a(other, concept) && !domain.is_a(concept, other))
        };
        let path = |&concept: &ConceptId| {
            let upwards = std::iter::successors(Some(concept), |&at| domain.concept(at).parents.first().copied());
            let mut path: Vec<String> = upwards.filter_map(name).chain([ROOT.to_owned()]).collect();
            path.reverse();
            path.dedup();
            path
        };
        let phrases = wanted.phrases.iter().filter(|phrase| !declined.iter().any(|other| are_alike(phrase, other)));
        let mut paths: Vec<Vec<String>> = concepts.iter().filter(is_leaf).map(path).collect();
        paths.extend(phrases.clone().map(|phrase| vec![ROOT.to_owned(), phrase.clone()]));
        let [lightroom, digikam] = HIERARCHIES.map(|hierarchy| joined(&paths, hierarchy));
        Self([concepts.iter().copied().filter_map(name).chain(phrases.cloned()).collect(), lightroom, digikam])
    }

    /// Whether it has a keyword in another case or number: `lighthouses` for `Lighthouse`.
    pub fn has_other_spelling(&self, keyword: &str) -> bool {
        self.0[0].iter().any(|other| other != keyword && are_alike(keyword, other))
    }

    /// Adds the keywords of a packet that are not ours.
    pub fn carry(&mut self, values: &Values) {
        for (items, list) in self.0.iter_mut().zip(KEYWORDS) {
            items.extend_from_slice(values.without_added().get(list.items));
        }
    }

    /// The hierarchical keywords, split into their levels.
    fn paths(&self) -> Vec<Vec<String>> {
        let split = |&(field, separator, _): &(usize, &'static str, _)| {
            self.0[field].iter().map(move |item| item.split(separator).map(String::from).collect())
        };
        HIERARCHIES.iter().flat_map(split).collect()
    }

    /// Makes these the keywords of ours in a sidecar. `theirs` are the user's, from it and from elsewhere.
    pub fn write(&self, sidecar: &mut Packet, mut theirs: Self) {
        let mut paths = theirs.paths();
        let levels: BTreeSet<String> = paths.iter().flatten().cloned().collect();
        // Photo managers read only the richest field that is there, so one that we start must hold the user's too.
        paths.extend(theirs.0[0].iter().filter(|&keyword| !levels.contains(keyword)).map(|flat| vec![flat.clone()]));
        for hierarchy @ (field, ..) in HIERARCHIES {
            if theirs.0[field].is_empty() && sidecar.values().get(KEYWORDS[field].items).is_empty() {
                theirs.0[field] = joined(&paths, hierarchy);
            }
        }
        for (list, (wanted, theirs)) in KEYWORDS.into_iter().zip(self.0.iter().zip(&theirs.0)) {
            // The user who adds `Nature|Sky` finds `Sky` there already, and it becomes theirs.
            let is_theirs = |item: &String| theirs.contains(item) || list.separator.is_none() && levels.contains(item);
            let ours: Vec<String> = wanted.iter().filter(|item| !is_theirs(item)).cloned().collect();
            let filed = sidecar.values().get(list.items).iter().filter(|item| is_theirs(item)).cloned().collect();
            sidecar.set(list.added, &ours);
            sidecar.set(list.items, &[filed, theirs.clone(), wanted.clone()].concat());
        }
    }
}

fn are_alike(one: &str, other: &str) -> bool {
    let other = label_key(other);
    label_forms(one).any(|form| form == other)
}

fn joined(paths: &[Vec<String>], (_, separator, stand_in): (usize, &str, &str)) -> Vec<String> {
    let join = |path: &Vec<String>| path.iter().map(|name| name.replace(separator, stand_in)).collect::<Vec<_>>();
    paths.iter().map(|path| join(path).join(separator)).collect()
}
