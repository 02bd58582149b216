//! A file to upright sRGB pixels, within limits.

mod content_id;
mod error;
mod find;

use std::io::Cursor;
use std::path::Path;

use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::{FilterType, ResizeAlg, ResizeOptions, Resizer, pixels::U8x3};
use image::{DynamicImage, ImageDecoder, RgbImage};

pub use content_id::ContentId;
pub use error::{Error, Fault};
pub use find::{Entry, Found, FoundPhoto, find, walk};

/// A decoded photo.
#[derive(Clone, Debug)]
pub struct Photo {
    /// Upright sRGB pixels at the working size.
    pub pixels: RgbImage,
    /// Width of the upright photo at full size.
    pub width: u32,
    /// Height of the upright photo at full size.
    pub height: u32,
    /// Capture time from EXIF, as `YYYY-MM-DDTHH:MM:SS` on the camera's clock.
    pub taken: Option<String>,
}

impl Photo {
    /// Reads a photo, reduced until its longer side is at most `side`. It is never enlarged.
    pub fn open(path: impl AsRef<Path>, side: u32) -> Result<Self, Error> {
        Self::decode(&read(path.as_ref())?, path.as_ref(), side)
    }

    /// Like [`Photo::open`], from a file's content. `name` is for error messages.
    pub fn decode(bytes: &[u8], name: &Path, side: u32) -> Result<Self, Error> {
        let decode = || -> image::ImageResult<RgbImage> {
            let mut decoder = image::ImageReader::new(Cursor::new(bytes)).with_guessed_format()?.into_decoder()?;
            let orientation = decoder.orientation()?;
            let mut image = DynamicImage::from_decoder(decoder)?;
            image.apply_orientation(orientation);
            Ok(image.into_rgb8())
        };
        let full = decode().map_err(|error| Fault::Damaged(error.to_string()).at(name))?;
        let (width, height) = full.dimensions();
        let (w, h) = fit(width, height, side);
        Ok(Self { pixels: resize(&full, w, h), width, height, taken: None })
    }
}

/// The content of a photo's file.
pub fn read(path: impl AsRef<Path>) -> Result<Vec<u8>, Error> {
    std::fs::read(path.as_ref()).map_err(|error| Fault::Io(error).at(path.as_ref()))
}

/// The size of `width` x `height` once its longer side is at most `side`.
pub fn fit(width: u32, height: u32, side: u32) -> (u32, u32) {
    let scale = (f64::from(side) / f64::from(width.max(height))).min(1.0);
    let scaled = |length: u32| ((f64::from(length) * scale).round() as u32).max(1);
    (scaled(width), scaled(height))
}

/// Resamples with a bicubic filter that widens when reducing, so that fine texture does not alias.
pub fn resize(image: &RgbImage, width: u32, height: u32) -> RgbImage {
    let mut resized = RgbImage::new(width, height);
    let source = TypedImageRef::<U8x3>::from_buffer(image.width(), image.height(), image).expect("sizes agree");
    let mut target = TypedImage::<U8x3>::from_buffer(width, height, &mut resized).expect("sizes agree");
    let options = ResizeOptions::new().resize_alg(ResizeAlg::Convolution(FilterType::CatmullRom));
    Resizer::new().resize_typed(&source, &mut target, &options).expect("there is no crop box to be wrong");
    resized
}
