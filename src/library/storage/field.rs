//! The fields of a file's metadata that can be searched.

/// Where an owner's words stand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Field {
    /// A whole keyword.
    Keyword,
    /// Some words of a keyword.
    InKeyword,
    Caption,
    /// Some words of the folder's path.
    Folder,
    /// A folder, with all below it.
    Path,
    Name,
    Place,
    Person,
    Camera,
    Lens,
    Label,
}

impl Field {
    /// Where a bare word is looked for that is no concept's name.
    pub const OF_BARE_WORDS: [Self; 5] = [Self::Keyword, Self::InKeyword, Self::Place, Self::Person, Self::Name];

    /// What it is called in a query.
    pub fn name(self) -> String {
        match self {
            Self::InKeyword => "keyword".to_owned(),
            Self::Path => "folder".to_owned(),
            _ => format!("{self:?}").to_lowercase(),
        }
    }
}
