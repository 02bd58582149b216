//! The turn that a photo manager keeps in a sidecar, so as to leave the photo's file alone.

use std::path::Path;

use image::metadata::Orientation;
use image::{DynamicImage, GrayImage};

use crate::companions::Folder;
use crate::container::{self, Contents};
use crate::exposure::Exposure;
use crate::format::Claim;
use crate::metadata::beside;
use crate::swaps_sides;

/// EXIF's codes for the eight orientations.
const CODES: std::ops::RangeInclusive<u8> = 1..=8;

/// How the decoded pixels of the file at `path` must be turned, if a sidecar says otherwise than the file.
pub fn in_sidecar(path: &Path, bytes: &[u8]) -> Option<Orientation> {
    let sidecars = Folder::unlisted().sidecars(path);
    let is_own = |sidecar: &Path| {
        let stem = sidecar.with_extension("");
        stem == path || sidecars.twin.is_none() || Claim::of(path) == Claim::Raw && stem == path.with_extension("")
    };
    let wanted = sidecars.newest_first().into_iter().find_map(|sidecar| {
        let wanted = beside::xmp(sidecar).ok()?.orientation()?;
        (is_own(sidecar) || lies_like_twin(path, bytes, sidecars.twin.as_ref()?, wanted)).then_some(wanted)
    })?;
    // A sidecar replaces EXIF's orientation, which some decoders have applied already.
    let contents = Contents::metadata_of(bytes);
    let stated = contents.stated_orientation();
    (wanted != stated).then(|| if contents.turns_itself { between(stated, wanted) } else { wanted })
}

/// Whether a turn of one half of a RAW and JPEG pair holds for the other. A camera stores both as its sensor lies, but a
/// JPEG that was developed later has the turn in its pixels.
fn lies_like_twin(path: &Path, bytes: &[u8], twin: &Path, wanted: Orientation) -> bool {
    let is_tall = container::raw::colour_size(bytes).is_some_and(|(width, height)| height > width);
    let Some((this, other)) = Exposure::read(path).zip(Exposure::read(twin)) else { return false };
    let developed = if Claim::of(path) == Claim::Raw { &other } else { &this };
    this.orientation == other.orientation && !developed.is_derived && !(is_tall && swaps_sides(wanted))
}

/// The turn that takes a picture that was turned by `from` to where `to` would have taken it.
pub fn between(from: Orientation, to: Orientation) -> Orientation {
    let turned = |turns: &[Orientation]| {
        let mut corners = DynamicImage::from(GrayImage::from_fn(2, 2, |x, y| [(2 * y + x) as u8].into()));
        for &turn in turns {
            corners.apply_orientation(turn);
        }
        corners
    };
    let mut turns = CODES.filter_map(Orientation::from_exif);
    turns.find(|&turn| turned(&[from, turn]) == turned(&[to])).expect("two turns make a turn")
}
