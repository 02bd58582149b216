//! Which keywords of ours a sidecar should have: those that this export finds, and earlier ones that it cannot refute.

use std::collections::BTreeSet;

use crate::annotate::{Ground, Reasoned};
use crate::dataset::{label_forms, label_key};
use crate::knowledge::{ConceptId, Domain, Kind};
use crate::photo::xmp::{GROUNDS, KEYWORDS, Packet, Values, legal};

/// What stands before a keyword in the record if it was withheld, because the photo does not look like it.
const UNLIKE: &str = "unlike=";

impl Ground {
    const ALL: [Self; 2] = [Self::Labels, Self::Words];

    /// What stands before a keyword in the sidecar's record.
    fn prefix(self) -> &'static str {
        match self {
            Self::Labels => "labels=",
            Self::Words => "words=",
        }
    }
}

/// Our keywords for one sidecar.
#[derive(Default)]
pub(super) struct SidecarKeywords {
    pub concepts: BTreeSet<ConceptId>,
    /// Those that are no concept's.
    pub phrases: Vec<String>,
    grounds: Vec<(String, Ground)>,
    withheld: Vec<String>,
}

/// Decides on the keywords of one photo.
pub(super) struct KeywordChooser<'a> {
    pub reasoned: &'a Reasoned,
    pub domain: &'a Domain,
    pub sure: BTreeSet<ConceptId>,
    /// The concepts that the photo may show for all that is known, since it has no description.
    pub unjudged: &'a [ConceptId],
}

impl KeywordChooser<'_> {
    /// The keywords for a sidecar that has these values.
    pub fn wanted(&self, sidecar: &Values) -> SidecarKeywords {
        let earlier = sidecar.get(KEYWORDS[0].added);
        let mut wanted = SidecarKeywords { concepts: self.sure.clone(), ..SidecarKeywords::default() };
        for keyword in self.unlike(sidecar) {
            for concept in self.concepts_called(&keyword) {
                if self.is_conjecture(concept) && wanted.concepts.remove(&concept) {
                    wanted.withheld.push(keyword.clone());
                }
            }
        }
        for &concept in self.unjudged {
            let keyword = self.domain.concept(concept).keyword.as_deref().map(written);
            wanted.concepts.extend(keyword.is_some_and(|keyword| earlier.contains(&keyword)).then_some(concept));
        }
        let kept =
            recorded(sidecar).filter(|(keyword, ground)| earlier.contains(keyword) && self.stays(keyword, *ground));
        let found = self.reasoned.findings.keywords.iter().map(|(keyword, ground)| (written(keyword), *ground));
        // Earlier ones come first, so that their spelling stays.
        for (keyword, ground) in kept.chain(found.filter(|(keyword, _)| !self.is_denied(keyword))) {
            let key = label_key(&keyword);
            match wanted.grounds.iter_mut().find(|(known, _)| label_key(known) == key) {
                // Only an export with words can tell that a keyword has lost both grounds.
                Some((_, known)) if ground == Ground::Words => *known = ground,
                Some(_) => {}
                None => wanted.grounds.push((keyword, ground)),
            }
        }
        for (keyword, _) in &mut wanted.grounds {
            let concepts = self.concepts_called(keyword);
            let likeliest = concepts.iter().min_by_key(|concept| !wanted.concepts.contains(concept));
            match likeliest.and_then(|&concept| Some((concept, self.domain.concept(concept).keyword.as_ref()?))) {
                Some((concept, spelling)) => {
                    wanted.concepts.insert(concept);
                    *keyword = written(spelling);
                }
                None => wanted.phrases.push(keyword.clone()),
            }
        }
        wanted
    }

    /// The keywords that the photo does not look like, by this export or else by the last that could tell.
    fn unlike(&self, sidecar: &Values) -> Vec<String> {
        let earlier = sidecar.get(GROUNDS).iter().filter_map(|entry| entry.strip_prefix(UNLIKE)).map(String::from);
        self.reasoned.findings.unlike.clone().unwrap_or_else(|| earlier.collect())
    }

    /// Whether a concept only follows from a rule of thumb, as a city does from a huge building. What the user saved
    /// or taught is their word.
    fn is_conjecture(&self, concept: ConceptId) -> bool {
        let concept = self.domain.concept(concept);
        matches!(concept.kind, Kind::Scene | Kind::Logical)
            && !concept.is_condition
            && !concept.is_saved_scene()
            && self.reasoned.whole().regions.iter().all(|region| region.taught.is_none())
    }

    /// Whether a keyword that was written earlier holds, or cannot be judged.
    fn stays(&self, keyword: &str, ground: Ground) -> bool {
        let may_show = |concept: &ConceptId| self.reasoned.shows(*concept) || self.unjudged.contains(concept);
        let resembles = self.reasoned.findings.resembles.get(&label_key(keyword)).copied();
        self.concepts_called(keyword).iter().any(may_show)
            || !self.is_denied(keyword) && resembles.unwrap_or(ground == Ground::Words)
    }

    /// Whether the user's corrections say that the photo only looks like this.
    fn is_denied(&self, keyword: &str) -> bool {
        let denied: Vec<String> = self.reasoned.denied_names().iter().map(|name| label_key(name)).collect();
        label_forms(keyword).any(|form| denied.contains(&form))
    }

    /// A scene may share its keyword with a kind of region.
    fn concepts_called(&self, keyword: &str) -> Vec<ConceptId> {
        let key = label_key(keyword);
        let is_called = |candidate: &String| label_key(candidate) == key;
        self.domain.ids().filter(|&id| self.domain.concept(id).keyword.as_ref().is_some_and(is_called)).collect()
    }
}

impl SidecarKeywords {
    /// Records the grounds of those keywords that the sidecar has as ours, and which were withheld.
    pub fn record(&self, sidecar: &mut Packet) {
        let ours = self.grounds.iter().filter(|(keyword, _)| sidecar.values().get(KEYWORDS[0].added).contains(keyword));
        let mut entries: Vec<String> = ours.map(|(keyword, ground)| [ground.prefix(), keyword].concat()).collect();
        entries.extend(self.withheld.iter().map(|keyword| [UNLIKE, keyword].concat()));
        sidecar.set(GROUNDS, &entries);
    }
}

fn recorded(sidecar: &Values) -> impl Iterator<Item = (String, Ground)> {
    let read = |entry: &String| {
        Ground::ALL.into_iter().find_map(|ground| Some((entry.strip_prefix(ground.prefix())?.to_owned(), ground)))
    };
    sidecar.get(GROUNDS).iter().filter_map(read)
}

/// A keyword as a sidecar holds it.
pub fn written(keyword: &str) -> String {
    legal(&keyword.replace(char::is_control, " "))
}
