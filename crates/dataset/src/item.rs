//! One photo of a dataset, from its files to its pixels and labels.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::metadata::Orientation;

use super::mask_file::Legend;
use super::shape::Shape;
use super::{Error, Fault, LabelMask, tools};
use crate::photo::{self, ContentId, Photo};

/// The size at which an embedded photo is compared with a file.
const COMPARED_SIDE: u32 = 128;
/// The [`difference`] that encoding a photo anew, without its colour profile, may leave.
const SAME_WITHIN: f32 = 4.0;

/// One photo of a dataset, with its labels.
#[derive(Clone, Debug)]
pub struct Labelled {
    /// The photo's file, or the labelme file that embeds it.
    pub path: PathBuf,
    /// The photo's identity.
    pub id: ContentId,
    /// The photo at the working size.
    pub photo: Photo,
    /// A label for each pixel of the upright, full-size photo. Its transparent pixels have none.
    pub mask: LabelMask,
    /// How many shapes cover no pixel, such as points and lines.
    pub empty_shapes: usize,
}

#[derive(Debug)]
pub(super) struct Item {
    /// The photo's file. If a labelme file embeds the photo, those that may be its original.
    pub photos: Vec<PathBuf>,
    pub truth: Truth,
}

#[derive(Debug)]
pub(super) enum Truth {
    Mask(PathBuf, Arc<Legend>),
    /// From the bottom up. There is at least one.
    Layers(Vec<Layer>),
}

/// What one annotation file says about one photo.
#[derive(Debug)]
pub(super) struct Layer {
    pub file: PathBuf,
    /// How messages call this part of the file.
    pub name: String,
    /// The size of the image that the tool showed, if the file tells.
    pub size: Option<(u32, u32)>,
    /// Whether the shapes lie on the upright photo even if `size` is that of the stored pixels.
    pub is_upright: bool,
    pub embeds_photo: bool,
    /// From the bottom up: the name for messages, the mask value and the shape.
    pub shapes: Vec<(String, u16, Shape)>,
}

impl Item {
    pub fn load(&self, side: u32) -> Result<Labelled, Error> {
        let Decoded { path, id, photo, orientation } = self.decode(side)?;
        let (mut mask, empty_shapes) = match &self.truth {
            Truth::Mask(file, legend) => {
                let mask = legend.read(file)?;
                let turn = turn((mask.width, mask.height), &photo, orientation).map_err(|fault| fault.at(file))?;
                (mask.oriented(turn), 0)
            }
            Truth::Layers(layers) => paint(layers, &photo, orientation)?,
        };
        if let Some(transparent) = &photo.transparent {
            let values = transparent.iter().map(|&hidden| hidden.into()).collect();
            let hidden = LabelMask { width: transparent.width(), height: transparent.height(), values };
            let hidden = hidden.resized(mask.width, mask.height).values;
            for (value, _) in mask.values.iter_mut().zip(hidden).filter(|(_, hidden)| *hidden > 0) {
                *value = 0;
            }
        }
        Ok(Labelled { path, id, photo, mask, empty_shapes })
    }

    /// The photo's own file is preferred to labelme's copy, which is encoded anew and so has another identity. But the
    /// copy is what the shapes were drawn on, so the file must look like it.
    fn decode(&self, side: u32) -> Result<Decoded, Error> {
        let open = |path: &Path| Decoded::new(&photo::read(path)?, path, side);
        let layers = if let Truth::Layers(layers) = &self.truth { layers.as_slice() } else { &[] };
        let Some(Layer { file, .. }) = layers.iter().find(|layer| layer.embeds_photo) else {
            return open(&self.photos[0]);
        };
        let bytes = tools::embedded_photo(file).map_err(|fault| fault.at(file))?;
        let copy = Photo::decode(&bytes, file, COMPARED_SIDE)?;
        let rate = |path| {
            // labelme knows no sidecars. Where one lays the photo on its side, the size tells that the shapes must turn.
            let unturned = || Photo::decode(&photo::read(path).ok()?, path, COMPARED_SIDE).ok();
            let as_shown = difference(&copy, &Photo::open(path, COMPARED_SIDE).ok()?);
            Some((as_shown.or_else(|| difference(&copy, &unturned()?))?, path))
        };
        match self.photos.iter().map(PathBuf::as_path).filter_map(rate).min_by(|a, b| a.0.total_cmp(&b.0)) {
            Some((difference, path)) if difference <= SAME_WITHIN => open(path),
            _ => {
                let (photo, orientation) = Photo::decode_with_orientation(&bytes, file, side)?;
                Ok(Decoded { path: file.to_owned(), id: ContentId::of(&bytes), photo, orientation })
            }
        }
    }
}

/// The mean difference of two photos of one size, of 255. A change of colour counts less than one of brightness.
fn difference(a: &Photo, b: &Photo) -> Option<f32> {
    let of_pixel = |(a, b): (&image::Rgb<u8>, &image::Rgb<u8>)| {
        let [r, g, b] = [0, 1, 2].map(|channel| f32::from(a[channel]) - f32::from(b[channel]));
        (0.3 * r + 0.6 * g + 0.1 * b).abs() + (r - g).abs().max((b - g).abs()) / 8.0
    };
    let sum = a.pixels.pixels().zip(b.pixels.pixels()).map(of_pixel).sum::<f32>();
    ((a.width, a.height) == (b.width, b.height)).then(|| sum / a.pixels.pixels().len() as f32)
}

struct Decoded {
    path: PathBuf,
    id: ContentId,
    photo: Photo,
    orientation: Orientation,
}

impl Decoded {
    fn new(bytes: &[u8], path: &Path, side: u32) -> Result<Self, Error> {
        let (photo, orientation) = Photo::decode_at_with_orientation(bytes, path, side)?;
        Ok(Self { path: path.to_owned(), id: ContentId::at(path, bytes), photo, orientation })
    }
}

/// How labels drawn at this size must be turned. They fit the upright photo, unless their size shows that the tool
/// ignored EXIF and they lie on the stored pixels.
fn turn(drawn: (u32, u32), photo: &Photo, orientation: Orientation) -> Result<Orientation, Fault> {
    if drawn == (photo.width, photo.height) {
        Ok(Orientation::NoTransforms)
    } else if drawn == (photo.height, photo.width) && photo::swaps_sides(orientation) {
        Ok(orientation)
    } else {
        Err(Fault::WrongSize { drawn, photo: (photo.width, photo.height) })
    }
}

/// The mask of all shapes, and the number of those that cover no pixel.
fn paint(layers: &[Layer], photo: &Photo, orientation: Orientation) -> Result<(LabelMask, usize), Error> {
    let upright = (photo.width, photo.height);
    let stated = |layer: &Layer| {
        layer.size.map(|size| if layer.is_upright && turn(size, photo, orientation).is_ok() { upright } else { size })
    };
    let size = layers.iter().find_map(stated).unwrap_or(upright);
    let mut to_upright = Orientation::NoTransforms;
    for layer in layers {
        let drawn = stated(layer).unwrap_or(size);
        let fits = turn(drawn, photo, orientation);
        let fits =
            fits.and_then(|turn| if drawn == size { Ok(turn) } else { Err(Fault::WrongSize { drawn, photo: size }) });
        to_upright = fits.map_err(|fault| fault.at_annotation(&layer.file, &layer.name))?;
    }
    let mut mask = LabelMask::new(size.0, size.1);
    let mut empty_shapes = 0;
    for layer in layers {
        for (name, value, shape) in &layer.shapes {
            let painted = shape.paint(&mut mask, *value).map_err(|fault| fault.at_annotation(&layer.file, name))?;
            empty_shapes += usize::from(!painted);
        }
    }
    Ok((mask.oriented(to_upright), empty_shapes))
}
