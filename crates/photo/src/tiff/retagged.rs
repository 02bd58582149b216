//! A TIFF in which some tags read otherwise than the file says, so that the decoder takes a way that works.

use std::io::{self, Read, Seek, SeekFrom};

use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, Tag};

use crate::Fault;

const BIG_TIFF_VERSION: u16 = 43;
/// The type of a value of two bytes.
const SHORT: u16 = 3;
/// That of four bytes.
const LONG: u16 = 4;

/// Reads a file, with some of its bytes replaced.
pub(super) struct Retagged<R> {
    file: R,
    position: u64,
    /// Each one's place, and what is read there.
    replaced: Vec<(u64, u8)>,
}

impl<R> Retagged<R> {
    /// For a file that is at its start.
    pub fn new(file: R) -> Self {
        Self { file, position: 0, replaced: Vec::new() }
    }
}

impl<R: Read> Read for Retagged<R> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        let length = self.file.read(buffer)?;
        let range = self.position..self.position + length as u64;
        for &(place, byte) in self.replaced.iter().filter(|(place, _)| range.contains(place)) {
            buffer[(place - range.start) as usize] = byte;
        }
        self.position = range.end;
        Ok(length)
    }
}

impl<R: Seek> Seek for Retagged<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.file.seek(to)?;
        Ok(self.position)
    }
}

/// Gives a tag of the image with this number another value, if that fits its type, and goes to the image.
pub(super) fn retag<R: Read + Seek>(
    decoder: &mut Decoder<Retagged<R>>,
    image: usize,
    tag: Tag,
    value: u64,
) -> Result<(), Fault> {
    decoder.seek_to_image(image)?;
    let directory = decoder.ifd_pointer().ok_or(Fault::Truncated)?.0;
    decoder.goto_offset_u64(2)?;
    // A directory has its count, and then entries of a tag, a type, a count and a value.
    let is_big = decoder.read_short()? == BIG_TIFF_VERSION;
    let word = if is_big { 8 } else { 4 };
    decoder.goto_offset_u64(directory)?;
    let count = if is_big { decoder.read_long8()? } else { decoder.read_short()?.into() };
    let first_entry = decoder.inner().position;
    for entry in (0..count).map(|number| first_entry + number * (4 + 2 * word)) {
        decoder.goto_offset_u64(entry)?;
        if decoder.read_short()? != tag.to_u16() {
            continue;
        }
        let length = match decoder.read_short()? {
            SHORT if value <= u16::MAX.into() => 2,
            LONG if value <= u32::MAX.into() => 4,
            _ => break,
        };
        let mut bytes = value.to_le_bytes()[..length].to_vec();
        if decoder.byte_order() == ByteOrder::BigEndian {
            bytes.reverse();
        }
        decoder.inner().replaced.extend((entry + 4 + word..).zip(bytes));
        break;
    }
    Ok(decoder.seek_to_image(image)?)
}
