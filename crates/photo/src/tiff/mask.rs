//! A TIFF's own mask: a second image of one bit a pixel. GDAL marks a margin so where JPEG leaves no room for alpha.

use std::collections::VecDeque;
use std::io::{Read, Seek};

use tiff::ColorType;
use tiff::decoder::Decoder;
use tiff::tags::Tag;

use super::photometric::GREY;
use super::retagged::{Retagged, retag};
use crate::{Fault, zeroed};

/// The NewSubfileType of a mask at full size.
const FULL_MASK: u32 = 4;
/// It lies among the overviews, of which there are never more.
const MOST_IMAGES: usize = 32;
/// Going from one image to another reads its directory again, so this many rows are decoded at once.
const LEAST_ROWS: usize = 512;

/// Reads the mask from the top down. Each call leaves the decoder at the first image.
pub(super) struct Mask {
    image: usize,
    /// For each pixel of the coming rows, whether it has content.
    rows: VecDeque<Vec<bool>>,
    next_chunk: u32,
}

impl Mask {
    /// The first image's mask, if it has one.
    pub fn find<R: Read + Seek>(decoder: &mut Decoder<Retagged<R>>) -> Result<Option<Self>, Fault> {
        let size = decoder.dimensions()?;
        let mut found = None;
        for image in 1..MOST_IMAGES {
            if !decoder.more_images() || decoder.next_image().is_err() {
                break;
            }
            if decoder.get_tag_u32(Tag::NewSubfileType).is_ok_and(|kind| kind == FULL_MASK) {
                // The decoder refuses a mask, and reads a grey image.
                retag(decoder, image, Tag::PhotometricInterpretation, GREY)?;
                let fits = decoder.dimensions()? == size && decoder.colortype()? == ColorType::Gray(1);
                found = fits.then(|| Self { image, rows: VecDeque::new(), next_chunk: 0 });
                break;
            }
        }
        decoder.seek_to_image(0)?;
        Ok(found)
    }

    /// Whether each pixel of the next row has content.
    pub fn next_row<R: Read + Seek>(&mut self, decoder: &mut Decoder<R>) -> Result<Vec<bool>, Fault> {
        if self.rows.is_empty() {
            decoder.seek_to_image(self.image)?;
            self.decode_rows(decoder)?;
            decoder.seek_to_image(0)?;
        }
        self.rows.pop_front().ok_or(Fault::Truncated)
    }

    fn decode_rows<R: Read + Seek>(&mut self, decoder: &mut Decoder<R>) -> Result<(), Fault> {
        let (width, height) = decoder.dimensions()?;
        let (chunk_width, chunk_height) = decoder.chunk_dimensions();
        let across = width.div_ceil(chunk_width);
        let lengths =
            decoder.get_tag_u64_vec(Tag::TileByteCounts).or_else(|_| decoder.get_tag_u64_vec(Tag::StripByteCounts))?;
        while self.rows.len() < LEAST_ROWS && self.next_chunk / across < height.div_ceil(chunk_height) {
            let mut rows = vec![Vec::new(); decoder.chunk_data_dimensions(self.next_chunk).1 as usize];
            for chunk in self.next_chunk..self.next_chunk + across {
                let pixels = decoder.chunk_data_dimensions(chunk).0 as usize;
                let mut bits = zeroed((pixels.div_ceil(8) * rows.len()) as u64)?;
                // A chunk that the file leaves out has no content.
                if lengths.get(chunk as usize) != Some(&0) {
                    decoder.read_chunk_bytes(chunk, &mut bits)?;
                }
                for (row, bits) in rows.iter_mut().zip(bits.chunks(pixels.div_ceil(8))) {
                    row.extend((0..pixels).map(|x| bits[x / 8] & (0x80 >> (x % 8)) != 0));
                }
            }
            self.rows.extend(rows);
            self.next_chunk += across;
        }
        Ok(())
    }
}
