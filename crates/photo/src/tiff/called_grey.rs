//! A TIFF in which some images are called grey, whatever the file says.
//!
//! The decoder refuses a mask, and drops an RGB image's fifth band, which may be its alpha. A grey image it reads whole.

use std::io::{self, Read, Seek, SeekFrom};

use tiff::decoder::Decoder;
use tiff::tags::{ByteOrder, Tag};

use super::photometric::GREY;
use crate::Fault;

const BIG_TIFF_VERSION: u16 = 43;

/// Reads a file, with some of its bytes replaced.
pub(super) struct CalledGrey<R> {
    file: R,
    position: u64,
    /// Each one's place, and what is read there.
    replaced: Vec<(u64, u8)>,
}

impl<R> CalledGrey<R> {
    /// For a file that is at its start.
    pub fn new(file: R) -> Self {
        Self { file, position: 0, replaced: Vec::new() }
    }
}

impl<R: Read> Read for CalledGrey<R> {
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

impl<R: Seek> Seek for CalledGrey<R> {
    fn seek(&mut self, to: SeekFrom) -> io::Result<u64> {
        self.position = self.file.seek(to)?;
        Ok(self.position)
    }
}

/// Calls the image with this number grey, and goes to it.
pub(super) fn call_grey<R: Read + Seek>(decoder: &mut Decoder<CalledGrey<R>>, image: usize) -> Result<(), Fault> {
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
        if decoder.read_short()? == Tag::PhotometricInterpretation.to_u16() {
            let low_byte = entry + 4 + word + u64::from(decoder.byte_order() == ByteOrder::BigEndian);
            decoder.inner().replaced.push((low_byte, GREY as u8));
            break;
        }
    }
    Ok(decoder.seek_to_image(image)?)
}
