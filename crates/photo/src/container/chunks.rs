//! The chunks of PNG and WebP.

use std::borrow::Cow;
use std::io::Read;

use super::{Contents, MAX_INFLATED};

impl<'a> Contents<'a> {
    pub(super) fn png(&mut self, bytes: &'a [u8]) -> Option<()> {
        let mut rest = bytes.get(8..)?;
        loop {
            let (length, after) = rest.split_first_chunk()?;
            let (name, after) = after.split_first_chunk::<4>()?;
            let (data, after) = after.split_at_checked(u32::from_be_bytes(*length) as usize)?;
            match name {
                b"cICP" => {
                    self.color_codes = data.first_chunk().copied();
                    self.part(name, data);
                }
                b"IEND" => return Some(()),
                b"eXIf" => self.exif.insert(0, data.into()),
                b"tEXt" | b"zTXt" | b"iTXt" => _ = self.png_text(name, data),
                // Exiv2 renames a profile and packs it anew.
                b"iCCP" => self.part(name, inflate(split_at_zero(data)?.1.get(1..)?)?),
                [b'A'..=b'Z', ..] | b"tRNS" | b"gAMA" | b"cHRM" | b"fcTL" | b"fdAT" => self.part(name, data),
                _ => {}
            }
            rest = after.get(4..)?;
        }
    }

    fn png_text(&mut self, name: &[u8; 4], data: &'a [u8]) -> Option<()> {
        let (keyword, rest) = split_at_zero(data)?;
        let text = || -> Option<Cow<'a, [u8]>> {
            let (is_packed, text) = match (name, rest) {
                (b"zTXt", [_, text @ ..]) => (true, text),
                // A language and a translated keyword come first.
                (b"iTXt", [flag, _, rest @ ..]) => (*flag == 1, split_at_zero(split_at_zero(rest)?.1)?.1),
                _ => (false, rest),
            };
            Some(if is_packed { inflate(text)?.into() } else { text.into() })
        };
        // ImageMagick's form, which Exiv2 and ExifTool write too: a name, a length, and lines of hexadecimal digits.
        let profile = || -> Option<Vec<u8>> {
            let digits: String = str::from_utf8(&text()?).ok()?.split_whitespace().skip(2).collect();
            digits.as_bytes().chunks(2).map(|pair| u8::from_str_radix(str::from_utf8(pair).ok()?, 16).ok()).collect()
        };
        match keyword {
            b"XML:com.adobe.xmp" => self.xmp.push(text()?),
            b"Raw profile type xmp" => self.xmp.push(profile()?.into()),
            b"Raw profile type exif" | b"Raw profile type APP1" => self.exif.push(profile()?.into()),
            b"Raw profile type iptc" | b"Raw profile type 8bim" => match profile()? {
                record if record.starts_with(&[0x1C]) => self.iptc = record,
                resources => self.photoshop(&resources),
            },
            _ => {}
        }
        Some(())
    }

    pub(super) fn webp(&mut self, bytes: &'a [u8]) -> Option<()> {
        let length = u32::from_le_bytes(*bytes.get(4..)?.first_chunk()?) as usize;
        let mut rest = bytes.get(8..)?.get(4..length)?;
        while let Some((name, after)) = rest.split_first_chunk::<4>() {
            let (length, after) = after.split_first_chunk()?;
            let (data, after) = after.split_at_checked(u32::from_le_bytes(*length) as usize)?;
            match name {
                b"EXIF" => self.exif.push(data.into()),
                b"XMP " | b"XMP\0" => self.xmp.push(data.into()),
                // `VP8X` comes with the first metadata. Only an animation's says more than the image does.
                b"VP8X" if data.first()? & 2 > 0 => self.part(name, data.get(4..)?),
                b"VP8 " | b"VP8L" | b"ALPH" | b"ICCP" | b"ANIM" | b"ANMF" => self.part(name, data),
                _ => {}
            }
            rest = after.get(data.len() % 2..).unwrap_or_default();
        }
        Some(())
    }
}

fn split_at_zero(bytes: &[u8]) -> Option<(&[u8], &[u8])> {
    memchr::memchr(0, bytes).map(|at| (&bytes[..at], &bytes[at + 1..]))
}

fn inflate(packed: &[u8]) -> Option<Vec<u8>> {
    unpack(&mut flate2::bufread::ZlibDecoder::new(packed))
}

pub(super) fn unpack(decoder: &mut dyn Read) -> Option<Vec<u8>> {
    let mut plain = Vec::new();
    decoder.take(MAX_INFLATED as u64).read_to_end(&mut plain).ok().filter(|&length| length < MAX_INFLATED)?;
    Some(plain)
}
