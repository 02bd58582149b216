//! Which JSON file Google Takeout wrote for a photo.

use std::path::{Path, PathBuf};

use serde_json::Value;
use unicode_normalization::UnicodeNormalization;

/// Takeout cuts the name of a JSON file to this many characters, and then adds a copy's number and the ending.
const LONGEST_NAME: usize = 46;
/// What follows a hyphen in the name of an edited copy, in the account's language, and of Google's own creations.
const EDITED: &str = "edited,effects,smile,mix,bearbeitet,modifié,modificato,modificata,editado,editada,ha editado,\
    editat,editatua,bewerkt,redigerad,redigerat,redigert,redigeret,muokattu,breytt,edytowane,edytowany,upraveno,\
    upravené,upravený,szerkesztett,szerkesztve,uređeno,urejeno,muudetud,rediģēts,redaguota,düzenlendi,düzenlenmiş,\
    επεξεργασμένο,επεξεργασμένη,изменено,измененный,отредактировано,змінено,відредаговано,редактирано,измењено,\
    ערוך,تم التعديل,معدّل,संपादित,แก้ไข,แก้ไขแล้ว,đã chỉnh sửa,diedit,編集済み,已修改,已编辑,已編輯,수정됨,편집됨";
/// An edited copy is a JPEG, whatever its original was.
const ORIGINAL_EXTENSIONS: [&str; 9] = ["jpg", "JPG", "jpeg", "heic", "HEIC", "png", "PNG", "dng", "DNG"];

/// A JSON file that may be a photo's.
pub struct Candidate {
    pub path: PathBuf,
    claim: Claim,
}

/// How far a JSON file's name shows whose it is. A name that was cut fits other photos too, but its title is whole.
#[derive(Clone)]
enum Claim {
    Sure,
    /// Unless it has a title that does not start with these letters.
    Likely(String),
    /// Only if it has a title that starts with these letters.
    Possible(String),
}

impl Candidate {
    /// Whether this file, which holds `json`, describes the photo.
    pub fn is_its(&self, json: &Value) -> bool {
        let title = json["title"].as_str().map(letters);
        let fits = match &self.claim {
            Claim::Sure => true,
            Claim::Likely(start) => title.is_none_or(|title| title.starts_with(start)),
            Claim::Possible(start) => title.is_some_and(|title| title.starts_with(start)),
        };
        fits && json.get("photoTakenTime").is_some()
    }
}

/// Takeout replaces punctuation in file names, but not in titles.
fn letters(name: &str) -> String {
    name.nfc().filter(|letter| letter.is_alphanumeric()).collect()
}

/// The files that may be a photo's, best first. `find` adds `.json` to a path, if there is such a file.
pub fn candidates(photo: &Path, find: impl Fn(&Path) -> Option<PathBuf>) -> Vec<Candidate> {
    let mut search = Search { find: &|name| find(&photo.with_file_name(name)), found: Vec::new() };
    let stem = photo.file_stem().and_then(|stem| stem.to_str());
    let Some((stem, extension)) = stem.zip(photo.extension().and_then(|extension| extension.to_str())) else {
        return Vec::new();
    };
    let (unnumbered, number) = split_number(stem);
    let original = without_edit(unnumbered);
    // The number or the word may be part of the name that the photo was uploaded under.
    search.add(stem, extension, "", number.is_empty());
    search.add(unnumbered, extension, number, true);
    if let Some(original) = original {
        // Both `IMG-edited(1).jpg` and `IMG(1)-edited.jpg` share the file of `IMG(1).jpg`.
        let (name, number) = if number.is_empty() { split_number(original) } else { (original, number) };
        for extension in [extension].into_iter().chain(ORIGINAL_EXTENSIONS) {
            if original != name {
                search.add(original, extension, "", false);
            }
            search.add(name, extension, number, true);
        }
    }
    search.found.sort_by_key(|candidate| matches!(candidate.claim, Claim::Possible(_)));
    search.found
}

struct Search<'a> {
    find: &'a dyn Fn(&str) -> Option<PathBuf>,
    found: Vec<Candidate>,
}

impl Search<'_> {
    /// Looks for the files of `stem.extension`, whose copy `IMG(1).jpg` has `IMG.jpg(1).json`.
    fn add(&mut self, stem: &str, extension: &str, number: &str, is_likely: bool) {
        let is_cut = stem.chars().count() >= LONGEST_NAME;
        let claim = match (is_likely, is_cut) {
            (_, false) => Claim::Sure,
            (true, true) => Claim::Likely(letters(stem)),
            (false, true) => Claim::Possible(letters(stem)),
        };
        for ending in [format!(".{extension}.supplemental-metadata"), format!(".{extension}"), String::new()] {
            let whole = format!("{stem}{ending}");
            let cut: String = whole.chars().take(LONGEST_NAME).collect();
            if cut != whole {
                self.add_name(&format!("{whole}{number}"), Claim::Sure);
            }
            self.add_name(&format!("{cut}{number}"), claim.clone());
        }
        // Photos whose long names start alike have no numbers, but their JSON files do.
        if is_cut && number.is_empty() {
            let cut: String = stem.chars().take(LONGEST_NAME).collect();
            let mut rival = 1;
            while self.add_name(&format!("{cut}({rival})"), Claim::Possible(letters(stem))) {
                rival += 1;
            }
        }
    }

    /// Whether there is such a file.
    fn add_name(&mut self, name: &str, claim: Claim) -> bool {
        let Some(path) = (self.find)(name) else { return false };
        match self.found.iter_mut().find(|known| known.path == path) {
            None => self.found.push(Candidate { path, claim }),
            Some(known) if !matches!(claim, Claim::Possible(_)) => known.claim = claim,
            Some(_) => {}
        }
        true
    }
}

/// `IMG(1)` as `IMG` and `(1)`.
fn split_number(stem: &str) -> (&str, &str) {
    let parts = stem.strip_suffix(')').and_then(|rest| rest.rsplit_once('('));
    let parts = parts.filter(|(_, digits)| digits.parse::<u32>().is_ok());
    stem.split_at(parts.map_or(stem.len(), |(name, _)| name.len()))
}

/// `IMG` of `IMG-edited`. In a long name, the word may be cut short.
fn without_edit(stem: &str) -> Option<&str> {
    let (original, word) = stem.rsplit_once('-')?;
    let word = word.nfc().collect::<String>().to_lowercase();
    let may_be_cut = stem.chars().count() >= LONGEST_NAME;
    EDITED.split(',').any(|known| known == word || may_be_cut && known.starts_with(&word)).then_some(original)
}
