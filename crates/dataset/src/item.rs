//! One photo of a dataset, from its files to its pixels and labels.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use image::metadata::Orientation;

use super::mask_file::Legend;
use super::shape::Shape;
use super::{Error, Fault, LabelMask, Labelled, tools};
use crate::photo::{self, ContentId, Photo};

#[derive(Debug)]
pub(super) struct Item {
    /// `None` if the photo exists only inside its labelme file.
    pub photo: Option<PathBuf>,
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
            mask.values.iter_mut().zip(hidden).filter(|(_, hidden)| *hidden > 0).for_each(|(value, _)| *value = 0);
        }
        Ok(Labelled { path, id, photo, mask, empty_shapes })
    }

    /// The photo's own file is preferred to labelme's copy, which is encoded anew and so has another identity.
    fn decode(&self, side: u32) -> Result<Decoded, Error> {
        let own = self.photo.as_ref().map(|path| Decoded::new(&photo::read(path)?, path, side));
        let layers = if let Truth::Layers(layers) = &self.truth { layers.as_slice() } else { &[] };
        match (own, layers.iter().find(|layer| layer.embeds_photo)) {
            (Some(Ok(own)), Some(layer))
                if layer.size.is_none_or(|size| turn(size, &own.photo, own.orientation).is_ok()) =>
            {
                Ok(own)
            }
            (_, Some(Layer { file, .. })) => {
                Decoded::new(&tools::embedded_photo(file).map_err(|fault| fault.at(file))?, file, side)
            }
            (own, None) => own.expect("a photo has a file or is embedded"),
        }
    }
}

struct Decoded {
    path: PathBuf,
    id: ContentId,
    photo: Photo,
    orientation: Orientation,
}

impl Decoded {
    fn new(bytes: &[u8], path: &Path, side: u32) -> Result<Self, Error> {
        let (photo, orientation) = Photo::decode_with_orientation(bytes, path, side)?;
        Ok(Self { path: path.to_owned(), id: ContentId::of(bytes), photo, orientation })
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
    let size = layers.iter().find_map(|layer| layer.size).unwrap_or((photo.width, photo.height));
    let mut to_upright = Orientation::NoTransforms;
    for Layer { file, name, size: drawn, .. } in layers {
        let drawn = drawn.unwrap_or(size);
        let fits = turn(drawn, photo, orientation);
        let fits =
            fits.and_then(|turn| if drawn == size { Ok(turn) } else { Err(Fault::WrongSize { drawn, photo: size }) });
        to_upright = fits.map_err(|fault| fault.at_annotation(file, name))?;
    }
    let (mut mask, mut empty_shapes) = (LabelMask::new(size.0, size.1), 0);
    for layer in layers {
        for (name, value, shape) in &layer.shapes {
            let painted = shape.paint(&mut mask, *value).map_err(|fault| fault.at_annotation(&layer.file, name))?;
            empty_shapes += usize::from(!painted);
        }
    }
    Ok((mask.oriented(to_upright), empty_shapes))
}
