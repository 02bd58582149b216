//! What a file is, by its content and by its name.

use std::path::Path;

use image::ImageFormat;

use super::Fault;

/// JPEG XL is not read, but such a file is a photo, and must be named rather than dropped.
pub const PHOTO: &str = "jpg jpeg jpe jfif png tif tiff webp bmp heic heif hif avif jxl";
const RAW: &str = "3fr arw bay cr2 cr3 crw dcr dng erf fff gpr iiq k25 kdc mef mos mrw nef nrw orf ori pef raf raw rw2 \
                   rwl sr2 srf srw x3f";
/// Sidecars, text, video, and the previews that cameras leave beside videos.
const OTHER: &str = "xmp aae pp3 dop txt md csv json xml html ini db pdf zip gz mp4 mov m4v avi mts m2ts mkv mpg 3gp \
                     webm wav mp3 lrv thm";

/// What a file's extension claims.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Claim {
    Photo,
    Raw,
    Other,
    Nothing,
}

impl Claim {
    pub fn of(path: &Path) -> Self {
        let Some(extension) = path.extension() else { return Self::Nothing };
        let lists = [(PHOTO, Self::Photo), (RAW, Self::Raw), (OTHER, Self::Other)];
        let listed = |list: &str| list.split(' ').any(|known| extension.eq_ignore_ascii_case(known));
        lists.into_iter().find(|(list, _)| listed(list)).map_or(Self::Nothing, |(_, claim)| claim)
    }
}

/// Which decoder a file needs.
#[derive(Clone, Copy)]
pub(super) enum Format {
    Jpeg,
    /// HEIC or AVIF.
    Heif,
    /// PNG, TIFF, WebP or BMP.
    Still(ImageFormat),
}

impl Format {
    /// How much of a file [`Format::of_content`] needs.
    pub const HEAD: usize = 64;

    pub fn of_content(head: &[u8]) -> Option<Self> {
        const HEIF_BRANDS: [&[u8]; 7] = [b"heic", b"heix", b"heim", b"heis", b"mif1", b"avif", b"avis"];
        match head {
            [0xFF, 0xD8, 0xFF, ..] => Some(Self::Jpeg),
            [0, 0, 0, length, b'f', b't', b'y', b'p', brands @ ..] => {
                let mut brands = brands.chunks(4).take(usize::from(length.saturating_sub(8) / 4));
                brands.any(|brand| HEIF_BRANDS.contains(&brand)).then_some(Self::Heif)
            }
            // BigTIFF.
            [b'I', b'I', 43, 0, ..] | [b'M', b'M', 0, 43, ..] => Some(Self::Still(ImageFormat::Tiff)),
            _ => match image::guess_format(head).ok()? {
                // Text may start with "BM" too, but lacks the zeros of the header's length.
                ImageFormat::Bmp if head.get(15..18) != Some(&[0; 3]) => None,
                format @ (ImageFormat::Png | ImageFormat::Tiff | ImageFormat::WebP | ImageFormat::Bmp) => {
                    Some(Self::Still(format))
                }
                _ => None,
            },
        }
    }

    pub fn of_file(bytes: &[u8], name: &Path) -> Result<Self, Fault> {
        match Self::of_content(bytes) {
            None if bytes.is_empty() => Err(Fault::Empty),
            // Most RAW files are TIFFs whose first image is a thumbnail.
            None | Some(Self::Still(ImageFormat::Tiff)) if Claim::of(name) == Claim::Raw => Err(Fault::Raw),
            format => format.ok_or(Fault::UnknownFormat),
        }
    }
}
