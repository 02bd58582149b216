//! Writes the little-endian directories of TIFF and EXIF.

#[derive(Clone)]
pub enum Field {
    Text(String),
    Bytes(Vec<u8>),
    Shorts(Vec<u16>),
    Longs(Vec<u32>),
    Directory(Vec<(u16, Field)>),
}

impl Field {
    pub fn text(text: &str) -> Self {
        Self::Text(format!("{text}\0"))
    }

    pub fn short(number: u16) -> Self {
        Self::Shorts(vec![number])
    }

    pub fn long(number: u32) -> Self {
        Self::Longs(vec![number])
    }
}

pub fn tiff(fields: &[(u16, Field)]) -> Vec<u8> {
    let header = b"II*\0\x08\0\0\0";
    [&header[..], &directory(fields, header.len())].concat()
}

/// A directory that will lie at `offset`, followed by its long values and its children.
pub fn directory(fields: &[(u16, Field)], offset: usize) -> Vec<u8> {
    let mut entries = (fields.len() as u16).to_le_bytes().to_vec();
    let mut values = Vec::new();
    for (tag, field) in fields {
        let at = offset + 2 + 12 * fields.len() + 4 + values.len();
        let (kind, count, mut data): (u16, usize, Vec<u8>) = match field {
            Field::Text(text) => (2, text.len(), text.clone().into()),
            Field::Bytes(bytes) => (7, bytes.len(), bytes.clone()),
            Field::Shorts(numbers) => (3, numbers.len(), numbers.iter().flat_map(|one| one.to_le_bytes()).collect()),
            Field::Longs(numbers) => (4, numbers.len(), numbers.iter().flat_map(|one| one.to_le_bytes()).collect()),
            Field::Directory(children) => (4, 1, directory(children, at)),
        };
        if data.len() > 4 {
            values.append(&mut data);
            data.extend((at as u32).to_le_bytes());
        }
        data.resize(4, 0);
        entries.extend([&tag.to_le_bytes()[..], &kind.to_le_bytes(), &(count as u32).to_le_bytes(), &data].concat());
    }
    [entries, vec![0; 4], values].concat()
}
