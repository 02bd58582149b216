//! What a packet says, whose words they are, and how a sidecar and its photo combine.

use std::collections::BTreeMap;

use image::metadata::Orientation;

use super::{CARRIED, DARKTABLE_VERSION, DECLINED, IN_PHOTO, KEYWORDS, ORIENTATION, Property, ROOT};

/// The texts of each property, by namespace and name.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Values(pub(super) BTreeMap<(String, String), Vec<String>>);

fn key(property: Property) -> (String, String) {
    (property.schema.namespace.to_owned(), property.name.to_owned())
}

impl Values {
    /// The items of a list, or the one text of another property.
    pub fn get(&self, property: Property) -> &[String] {
        self.0.get(&key(property)).map_or(&[], Vec::as_slice)
    }

    pub(crate) fn text(&self, property: Property) -> Option<&str> {
        self.get(property).first().map(|text| text.trim())
    }

    /// How it says that the stored pixels must be turned.
    pub(crate) fn orientation(&self) -> Option<Orientation> {
        Orientation::from_exif(self.text(ORIENTATION)?.parse().ok()?)
    }

    pub(super) fn set_orientation(&mut self, orientation: Orientation) {
        *self.list(ORIENTATION) = vec![orientation.to_exif().to_string()];
    }

    /// Whether a property is there, even if it is empty.
    pub(crate) fn has(&self, property: Property) -> bool {
        self.0.contains_key(&key(property))
    }

    fn list(&mut self, property: Property) -> &mut Vec<String> {
        self.0.entry(key(property)).or_default()
    }

    /// Gives a property these texts, unless it has some.
    pub(crate) fn fill(&mut self, property: Property, texts: Vec<String>) {
        if self.get(property).is_empty() && !texts.is_empty() {
            *self.list(property) = texts;
        }
    }

    /// Adds the keywords of another source, and the properties that only it has.
    pub fn absorb(&mut self, other: &Self) {
        for list in KEYWORDS {
            for item in other.get(list.items) {
                if !self.get(list.items).contains(item) {
                    self.list(list.items).push(item.clone());
                }
            }
        }
        for (key, texts) in &other.0 {
            self.0.entry(key.clone()).or_insert_with(|| texts.clone());
        }
    }

    fn retain(&mut self, property: Property, keep: &dyn Fn(&String) -> bool) {
        if self.has(property) {
            self.list(property).retain(keep);
        }
    }

    /// The hierarchical keywords, split into their levels.
    pub fn paths(&self) -> Vec<Vec<&str>> {
        let lists = KEYWORDS.iter().filter_map(|list| Some((self.get(list.items), list.separator?)));
        lists.flat_map(|(items, separator)| items.iter().map(move |item| item.split(separator).collect())).collect()
    }

    /// Without the keywords that our record says we added.
    pub fn without_added(&self) -> Self {
        let mut rest = self.clone();
        for list in KEYWORDS {
            rest.retain(list.items, &|item| !self.get(list.added).contains(item));
        }
        rest
    }

    /// Without our keywords, also where a photo manager has copied them and left the record behind.
    pub fn without_ours(&self) -> Self {
        let mut rest = self.without_added();
        let paths = self.paths();
        let has_record = KEYWORDS.iter().any(|list| !self.get(list.added).is_empty());
        let levels = paths.iter().filter(|path| path.len() > 1 && path[0] == ROOT);
        let ours: Vec<&str> = levels.flat_map(|path| if has_record { &path[..1] } else { path }).copied().collect();
        for list in KEYWORDS {
            rest.retain(list.items, &|item| match list.separator {
                Some(separator) => item.split_once(separator).is_none_or(|(top, _)| top != ROOT),
                None => !ours.contains(&item.as_str()),
            });
        }
        rest
    }

    /// Whether this sidecar records what its photo said.
    pub(crate) fn knows_photo(&self) -> bool {
        self.has(IN_PHOTO)
    }

    /// What a property of the photo was when this sidecar was made. Without a record, a sidecar that speaks of the
    /// property is taken to have seen the photo as it is. darktable's speak of everything.
    fn seen(&self, property: Property, is_keywords: bool, photo: &Self) -> Vec<String> {
        let speaks = if is_keywords { KEYWORDS.iter().any(|list| self.has(list.items)) } else { self.has(property) };
        if self.knows_photo() {
            let entries = self.get(IN_PHOTO).iter().filter_map(|entry| entry.split_once('='));
            entries.filter(|entry| entry.0 == property.name).map(|entry| entry.1.to_owned()).collect()
        } else if speaks || self.has(DARKTABLE_VERSION) {
            photo.get(property).to_vec()
        } else {
            Vec::new()
        }
    }

    /// This sidecar, with the edits that its photo has had since: a three-way merge, in which the sidecar wins.
    /// What the photo has lost is dropped only with `removals`, since the sidecar may hold the last copy.
    pub fn following(&self, photo: &Self, removals: bool) -> Self {
        // A record is never empty, so that other programs keep it.
        let mut merged = self.clone();
        let mut record = vec!["read=True".to_owned()];
        for (property, is_keywords) in Self::merged() {
            let in_sidecar = self.get(property);
            let now = photo.get(property);
            let then = self.seen(property, is_keywords, photo);
            let is_lost =
                |item: &&String| then.contains(item) && !now.contains(item) && (is_keywords || now.is_empty());
            if is_keywords {
                let kept = in_sidecar.iter().filter(|item| !(removals && is_lost(item)));
                let new = now.iter().filter(|item| !then.contains(item) && !in_sidecar.contains(item));
                *merged.list(property) = kept.chain(new).cloned().collect();
            } else if in_sidecar == then && (removals || !now.is_empty()) {
                *merged.list(property) = now.to_vec();
            }
            record.extend(
                now.iter().chain(in_sidecar.iter().filter(is_lost)).map(|item| format!("{}={item}", property.name)),
            );
        }
        *merged.list(IN_PHOTO) = record;
        merged
    }

    /// Our flat keywords that the user has since deleted or renamed in this sidecar.
    pub fn declined(&self) -> Vec<String> {
        let list = KEYWORDS[0];
        let mut declined = self.get(DECLINED).to_vec();
        declined.extend_from_slice(self.get(list.added));
        declined.retain(|item| !self.get(list.items).contains(item));
        declined
    }

    /// The properties that a sidecar shares with its photo, and whether each is a list of keywords.
    pub(super) fn merged() -> impl Iterator<Item = (Property, bool)> {
        KEYWORDS.map(|list| (list.items, true)).into_iter().chain(CARRIED.map(|property| (property, false)))
    }
}
