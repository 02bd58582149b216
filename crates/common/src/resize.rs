//! Resampling with a filter that widens when it reduces, so that fine texture does not alias.
//!
//! The functions are not generic, for each use of the resizer with a type of pixel compiles nearly a megabyte of code.

pub use fast_image_resize::FilterType;
use fast_image_resize::images::{TypedImage, TypedImageRef};
use fast_image_resize::pixels::{F32, U8, U8x3};
use fast_image_resize::{PixelTrait, ResizeAlg, ResizeOptions, Resizer};

/// A change of size. Sizes are width and height, and samples go row by row.
#[derive(Clone, Copy)]
pub struct Resizing {
    from: (u32, u32),
    to: (u32, u32),
    options: ResizeOptions,
}

impl Resizing {
    /// With a bicubic filter.
    pub fn new(from: (u32, u32), to: (u32, u32)) -> Self {
        Self { from, to, options: ResizeOptions::new() }.with_filter(FilterType::CatmullRom)
    }

    /// With another filter.
    pub fn with_filter(self, filter: FilterType) -> Self {
        Self { options: self.options.resize_alg(ResizeAlg::Convolution(filter)), ..self }
    }

    /// For a picture that ends inside the source's last pixels, at this width and height.
    pub fn within(self, (width, height): (f64, f64)) -> Self {
        let width = width.min(self.from.0.into());
        let height = height.min(self.from.1.into());
        Self { options: self.options.crop(0.0, 0.0, width, height), ..self }
    }

    /// Resizes one byte a pixel.
    pub fn grey(&self, samples: &[u8]) -> Vec<u8> {
        self.resized::<U8, u8>(samples)
    }

    /// Resizes three bytes a pixel.
    pub fn rgb(&self, samples: &[u8]) -> Vec<u8> {
        self.resized::<U8x3, u8>(samples)
    }

    /// Resizes one float a pixel.
    pub fn floats(&self, samples: &[f32]) -> Vec<f32> {
        self.resized::<F32, f32>(samples)
    }

    fn resized<Pixel: PixelTrait, Sample: bytemuck::Pod>(&self, samples: &[Sample]) -> Vec<Sample> {
        let Self { from, to, options } = self;
        let mut resized = vec![Sample::zeroed(); to.0 as usize * to.1 as usize * Pixel::count_of_components()];
        let source = TypedImageRef::<Pixel>::from_buffer(from.0, from.1, bytemuck::cast_slice(samples));
        let target = TypedImage::<Pixel>::from_buffer(to.0, to.1, bytemuck::cast_slice_mut(&mut resized));
        Resizer::new()
            .resize_typed(
                &source.expect("the samples fill their size"),
                &mut target.expect("it was made to fit"),
                options,
            )
            .expect("the crop lies within the source");
        resized
    }
}
