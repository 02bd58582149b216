//! The items of a HEIF file (ISO/IEC 23008-12): its images, their tiles and its metadata.

use std::collections::BTreeMap;

use super::boxes::{Numbers, boxes, find};

/// A 200-megapixel photo has about 800 tiles.
const MAX_ITEMS: usize = 4096;

#[derive(Default)]
pub struct Item<'a> {
    pub kind: [u8; 4],
    /// `None` unless the file holds them all.
    pub extents: Option<Vec<&'a [u8]>>,
    pub properties: Vec<(&'a [u8; 4], &'a [u8])>,
    /// The type of each reference, and its target.
    references: Vec<(&'a [u8; 4], u64)>,
}

pub struct Items<'a> {
    pub primary: u64,
    pub items: BTreeMap<u64, Item<'a>>,
}

/// The version of a full box, its flags, and what follows.
fn full(body: &[u8]) -> Option<(u64, u64, Numbers<'_>)> {
    let mut rest = Numbers(body);
    Some((rest.read(1)?, rest.read(3)?, rest))
}

/// Later versions of a box have wider numbers.
fn width(is_wide: bool) -> usize {
    if is_wide { 4 } else { 2 }
}

impl<'a> Items<'a> {
    pub fn read(bytes: &'a [u8]) -> Option<Self> {
        let meta = find(bytes, b"meta")?.get(4..)?;
        let (version, _, mut primary) = full(find(meta, b"pitm")?)?;
        let mut file = Self { primary: primary.read(width(version > 0))?, items: BTreeMap::new() };
        let (version, _, mut entries) = full(find(meta, b"iinf")?)?;
        entries.read(width(version > 0)).filter(|&count| count <= MAX_ITEMS as u64)?;
        for (_, entry) in boxes(entries.0).take(MAX_ITEMS) {
            let (version, _, mut entry) = full(entry)?;
            let id = entry.read(width(version > 2))?;
            file.items.insert(id, Item { kind: *entry.0.get(2..)?.first_chunk()?, ..Item::default() });
        }
        file.locate(find(meta, b"iloc")?, bytes, find(meta, b"idat").unwrap_or_default())?;
        file.associate(find(meta, b"iprp")?)?;
        if let Some((version, _, references)) = find(meta, b"iref").and_then(full) {
            for (kind, body) in boxes(references.0) {
                let mut body = Numbers(body);
                let id = width(version > 0);
                let from = file.items.entry(body.read(id)?).or_default();
                for _ in 0..body.read(2)? {
                    from.references.push((kind, body.read(id)?));
                }
            }
        }
        (file.items.len() <= MAX_ITEMS).then_some(file)
    }

    fn locate(&mut self, locations: &[u8], bytes: &'a [u8], inline: &'a [u8]) -> Option<()> {
        let (version, _, mut rest) = full(locations)?;
        let widths = rest.read(2)? as usize;
        let [offset_width, length_width, base_width, index_width] = [12, 8, 4, 0].map(|shift| widths >> shift & 15);
        for _ in 0..rest.read(width(version > 1))?.min(MAX_ITEMS as u64) {
            let id = rest.read(width(version > 1))?;
            let method = if version > 0 { rest.read(2)? & 15 } else { 0 };
            let source = match (method, rest.read(2)?) {
                (0, 0) => Some(bytes),
                (1, _) => Some(inline),
                _ => None,
            };
            let base = rest.read(base_width)?;
            let mut extents = Vec::new();
            for _ in 0..rest.read(2).filter(|&count| count == 1 || length_width > 0)? {
                rest.read(if version > 0 { index_width } else { 0 })?;
                let offset = base.checked_add(rest.read(offset_width)?)?;
                let length = rest.read(length_width)?;
                let from = source.and_then(|source| source.get(offset as usize..));
                extents.push(from.and_then(|from| if length == 0 { Some(from) } else { from.get(..length as usize) }));
            }
            let fits = |extents: &Vec<&[u8]>| extents.iter().map(|extent| extent.len()).sum::<usize>() <= bytes.len();
            self.items.entry(id).or_default().extents = extents.into_iter().collect::<Option<_>>().filter(fits);
        }
        Some(())
    }

    fn associate(&mut self, container: &'a [u8]) -> Option<()> {
        let properties: Vec<_> = boxes(find(container, b"ipco")?).collect();
        for (_, body) in boxes(container).filter(|found| found.0 == b"ipma") {
            let (version, flags, mut rest) = full(body)?;
            for _ in 0..rest.read(4)? {
                let item = self.items.entry(rest.read(width(version > 0))?).or_default();
                for _ in 0..rest.read(1)? {
                    // The highest bit marks an essential one, and 0 stands for none.
                    let number = if flags & 1 == 1 { rest.read(2)? & 0x7FFF } else { rest.read(1)? & 0x7F };
                    item.properties.extend(properties.get((number as usize).wrapping_sub(1)));
                }
            }
        }
        Some(())
    }

    /// The items to which one refers in this way.
    pub fn targets(&self, id: u64, kind: &[u8; 4]) -> impl Iterator<Item = u64> {
        let references = self.items.get(&id).into_iter().flat_map(|item| &item.references);
        references.filter(move |reference| reference.0 == kind).map(|reference| reference.1)
    }

    /// A copy of the file without the references of the items that are not [`Items::shown`].
    pub fn without_extras(&self, bytes: &[u8]) -> Option<Vec<u8>> {
        let shown = self.shown()?;
        let mut copy = bytes.to_vec();
        shown.iter().all(|id| self.items[id].extents.is_some()).then_some(())?;
        for (kind, _) in self.items.iter().filter(|(id, _)| !shown.contains(id)).flat_map(|(_, item)| &item.references)
        {
            copy[kind.as_ptr().addr() - bytes.as_ptr().addr()..][..4].copy_from_slice(b"free");
        }
        Some(copy)
    }

    /// The primary image, its transparency, and all that they are made from. Thumbnails, depth and gain maps are not.
    pub fn shown(&self) -> Option<Vec<u64>> {
        let is_alpha = |&(kind, body): &(&[u8; 4], &[u8])| {
            kind == b"auxC"
                && [&b":alpha\0"[..], b":auxid:1\0"].iter().any(|urn| memchr::memmem::find(body, urn).is_some())
        };
        let alphas = Vec::from_iter(self.items.iter().filter(|(_, item)| item.properties.iter().any(is_alpha)));
        let mut shown = vec![self.primary];
        let mut done = 0;
        while let Some(&image) = shown.get(done) {
            let masks =
                alphas.iter().map(|alpha| *alpha.0).filter(|&id| self.targets(id, b"auxl").any(|of| of == image));
            for id in self.targets(image, b"dimg").chain(masks) {
                self.items.get(&id)?;
                if !shown.contains(&id) {
                    shown.push(id);
                }
            }
            done += 1;
        }
        Some(shown)
    }
}
