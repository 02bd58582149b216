//! The parts of the files that come in boxes: HEIF and JPEG XL.

use std::borrow::Cow;

use brotli_decompressor::Decompressor;

use super::Contents;
use super::boxes::boxes;
use super::chunks::unpack;
use super::items::Items;

const BROTLI_BUFFER_BYTES: usize = 4096;

impl<'a> Contents<'a> {
    pub(super) fn heif(&mut self, bytes: &'a [u8]) -> Option<()> {
        self.turns_itself = true;
        let file = Items::read(bytes)?;
        for (&id, item) in &file.items {
            let mut described = file.targets(id, b"cdsc").peekable();
            if described.peek().is_none() || described.any(|image| image == file.primary) {
                match (&item.kind, &item.extents) {
                    (b"Exif", Some(extents)) => self.exif_after_offset(&extents.concat()),
                    (b"mime", Some(extents)) => self.xmp.push(extents.concat().into()),
                    _ => {}
                }
            }
        }
        // Writers may number the items anew, so they go by their place in this list.
        let shown = file.shown()?;
        for id in &shown {
            let item = file.items.get(id)?;
            let inputs = file.targets(*id, b"dimg").filter_map(|input| shown.iter().position(|&id| id == input));
            self.part(&item.kind, Vec::from_iter(inputs.flat_map(|place| (place as u32).to_le_bytes())));
            for &(kind, body) in &item.properties {
                // Descriptions and times.
                if !matches!(kind, b"udes" | b"altt" | b"crtt" | b"mdft") {
                    self.part(kind, body);
                }
            }
            for &extent in item.extents.as_ref()? {
                self.part(b"extent", extent);
            }
        }
        Some(())
    }

    /// A bare codestream is wrapped in boxes when it gets metadata, so the picture is the codestream alone.
    pub(super) fn jxl(&mut self, bytes: &'a [u8]) -> Option<()> {
        self.turns_itself = true;
        if bytes.starts_with(&[0xFF]) {
            self.picture.push(bytes.into());
            return Some(());
        }
        let mut is_whole = false;
        for (kind, body) in boxes(bytes) {
            match kind {
                b"jxlc" | b"jxlp" => {
                    // A piece starts with its number, whose highest bit marks the last.
                    is_whole = kind == b"jxlc" || *body.first()? >= 0x80;
                    self.picture.push(body.get(if kind == b"jxlp" { 4 } else { 0 }..)?.into());
                }
                // The type of another box, and its body packed with Brotli.
                b"brob" => {
                    if let Some((kind @ (b"Exif" | b"xml "), packed)) = body.split_first_chunk()
                        && let Some(body) = unpack(&mut Decompressor::new(packed, BROTLI_BUFFER_BYTES))
                    {
                        self.jxl_metadata(kind, body.into());
                    }
                }
                _ => self.jxl_metadata(kind, body.into()),
            }
        }
        is_whole.then_some(())
    }

    fn jxl_metadata(&mut self, kind: &[u8], body: Cow<'a, [u8]>) {
        match kind {
            b"Exif" => self.exif_after_offset(&body),
            b"xml " => self.xmp.push(body),
            _ => {}
        }
    }

    fn exif_after_offset(&mut self, item: &[u8]) {
        let block =
            item.split_first_chunk().and_then(|(offset, rest)| rest.get(u32::from_be_bytes(*offset) as usize..));
        self.exif.extend(block.map(|block| block.to_vec().into()));
    }
}
