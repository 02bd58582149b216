//! Camera RAW files: the camera's own preview where that is large enough, and otherwise the sensor's data.

mod opcodes;
mod size;

use rawler::RawlerError;
use rawler::imgop::develop::{Intermediate, ProcessingStep, RawDevelop};
use rawler::imgop::srgb::srgb_apply_gamma;
use rawler::rawsource::RawSource;

use super::limits::{check_size, take_turn};
use super::raster::{Raster, fit, resize};
use super::{Fault, container, jpeg};
use size::Size;

/// Cameras leave room above white. As in dcraw, this share of the values may burn out.
const BURNT: f32 = 0.01;
/// A night photo stays dark: it gains two stops at most.
const MOST_GAIN: f32 = 4.0;
/// The steps of linear light in the table that applies sRGB's curve.
const STEPS: usize = 4096;

pub(super) fn decode(bytes: &[u8], side: u32) -> Result<Raster, Fault> {
    if let Some(raster) = container::raw::preview(bytes).and_then(|preview| jpeg::decode(preview, side).ok()) {
        let full_size = size::developed(bytes, raster.full_size);
        let (width, height) = fit(full_size.0, full_size.1, side);
        let fits = raster.pixels.dimensions() == (width, height);
        let pixels = if fits { raster.pixels } else { resize(&raster.pixels, width, height) };
        return Ok(Raster { pixels, full_size, ..raster });
    }
    // Developing holds several copies of the sensor's data, as floats.
    let _turn = take_turn(24 * bytes.len() as u64);
    // rawler asserts what it expects of a file.
    let developed = std::panic::catch_unwind(|| develop(bytes));
    let (light, channels, size) = developed.unwrap_or_else(|_| Err(Fault::Raw("its layout is unknown".into())))?;
    let mut sample: Vec<f32> = light.iter().step_by(97).copied().collect();
    let brightest = (BURNT * sample.len() as f32) as usize;
    let gain = sample.select_nth_unstable_by(brightest, |a, b| b.total_cmp(a)).1.recip().clamp(1.0, MOST_GAIN);
    let curve: [u8; STEPS] =
        std::array::from_fn(|step| (255.0 * srgb_apply_gamma(step as f32 / STEPS as f32) + 0.5) as u8);
    let samples = light.into_iter().map(|value| curve[((value * gain * STEPS as f32) as usize).min(STEPS - 1)]);
    Ok(Raster { is_srgb: true, ..Raster::reduce(samples.collect(), channels, size, side)? })
}

/// Linear light in sRGB's primaries, its number of channels, and its size.
fn develop(bytes: &[u8]) -> Result<(Vec<f32>, usize, Size), Fault> {
    let refused = |error| match error {
        RawlerError::Unsupported { make, model, .. } if !model.is_empty() => {
            Fault::Unsupported(format!("a RAW file of the {make} {model} without a large preview"))
        }
        RawlerError::DecoderFailed(cause) if cause.starts_with("Unsupported compression") => {
            Fault::Unsupported("a RAW file with a rare compression and without a large preview".into())
        }
        RawlerError::Unsupported { what: cause, .. } | RawlerError::DecoderFailed(cause) => {
            Fault::Raw(cause.lines().next().unwrap_or_default().into())
        }
    };
    let mut sensor = rawler::decode(&RawSource::new_from_slice(bytes), &Default::default()).map_err(refused)?;
    sensor.apply_scaling().map_err(refused)?;
    opcodes::apply(bytes, &mut sensor)?;
    let mut steps = RawDevelop::default();
    steps.steps.retain(|step| !matches!(step, ProcessingStep::Rescale | ProcessingStep::SRgb));
    let developed = steps.develop_intermediate(&sensor).map_err(refused)?;
    let size = (developed.dim().w as u32, developed.dim().h as u32);
    check_size(size.0, size.1)?;
    match developed {
        Intermediate::Monochrome(light) => Ok((light.data, 1, size)),
        Intermediate::ThreeColor(light) => Ok((light.data.into_flattened(), 3, size)),
        Intermediate::FourColor(_) => Err(Fault::Raw("its colours are unknown".into())),
    }
}
