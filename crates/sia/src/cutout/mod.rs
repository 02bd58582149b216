//! Parts a subject from its background, given a rectangle around it: GrabCut, then noise reduction.

mod flow;
mod grab_cut;
mod mixture;
mod scaling;

use image::{GrayImage, Luma, imageops};
use petgraph::unionfind::UnionFind;

pub use flow::Grid;
pub(super) use scaling::{crop, resize_mask};

use super::{Error, Roi};
use crate::photo::Photo;

/// Pieces of the subject under this share of its largest are noise.
const LEAST_PIECE: f32 = 0.1;
/// So are holes under this share.
const LEAST_HOLE: f32 = 0.01;

/// Which pixels of a photo are its subject.
#[derive(Clone, Debug)]
pub struct Cutout {
    /// 255 on the subject and 0 elsewhere, the size of the photo's `pixels`. Never empty.
    pub mask: GrayImage,
    /// The part of the rectangle that lies on the photo.
    pub roi: Option<Roi>,
    /// Whether the rectangle was taken as it is, since nothing in it differs from what surrounds it.
    pub is_whole_rectangle: bool,
}

impl Cutout {
    /// Cuts out what the rectangle holds. Without one, the whole photo is the subject.
    pub fn new(photo: &Photo, roi: Option<Roi>) -> Result<Self, Error> {
        let full = (photo.width, photo.height);
        let (width, height) = photo.pixels.dimensions();
        let Some(given) = roi else {
            return Ok(Self {
                mask: GrayImage::from_pixel(width, height, Luma([255])),
                roi,
                is_whole_rectangle: false,
            });
        };
        let roi = given.within(full, 0);
        if roi.area() == 0 {
            return Err(Error::OffThePhoto { roi: given, width: photo.width, height: photo.height });
        }
        let inside = roi.scaled(full, (width, height));
        let mut mask = GrayImage::new(width, height);
        let cut = grab_cut::grab_cut(&photo.pixels, inside);
        let is_whole_rectangle = cut.is_none();
        let cut = cut.map_or_else(|| GrayImage::from_pixel(inside.width, inside.height, Luma([255])), reduce_noise);
        imageops::replace(&mut mask, &cut, inside.x.into(), inside.y.into());
        Ok(Self { mask, roi: Some(roi), is_whole_rectangle })
    }

    /// The mask at the photo's full size.
    pub fn full_size(&self, photo: &Photo) -> GrayImage {
        let mut mask = resize_mask(&self.mask, photo.width, photo.height);
        if let Some(roi) = self.roi {
            for (_, _, pixel) in mask.enumerate_pixels_mut().filter(|(x, y, _)| !roi.contains(*x, *y)) {
                pixel.0 = [0];
            }
        }
        mask
    }
}

/// Drops specks and fills pinholes.
fn reduce_noise(mut mask: GrayImage) -> GrayImage {
    let width = mask.width() as usize;
    let values: &mut [u8] = &mut mask;
    let outside = values.len();
    let mut pieces = UnionFind::<u32>::new(outside + 1);
    for (at, &value) in values.iter().enumerate() {
        let left = (at % width > 0).then(|| at - 1);
        let above = at.checked_sub(width);
        for next in [left, above].into_iter().flatten().filter(|&next| values[next] == value) {
            pieces.union(at as u32, next as u32);
        }
        if value == 0 && (left.is_none() || above.is_none() || (at + 1) % width == 0 || at + width >= outside) {
            pieces.union(at as u32, outside as u32);
        }
    }
    let pieces = pieces.into_labeling();
    let mut sizes = vec![0_u32; pieces.len()];
    for &piece in &pieces {
        sizes[piece as usize] += 1;
    }
    sizes[pieces[outside] as usize] = u32::MAX;

    let size = |at: usize| sizes[pieces[at] as usize] as f32;
    let largest = (0..outside).filter(|&at| values[at] > 0).map(size).fold(0.0, f32::max);
    for (at, value) in values.iter_mut().enumerate() {
        if size(at) < largest * if *value > 0 { LEAST_PIECE } else { LEAST_HOLE } {
            *value = !*value;
        }
    }
    mask
}
