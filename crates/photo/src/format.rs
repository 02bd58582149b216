//! What a file is, by its content and by its name.

use std::path::Path;

use image::ImageFormat;

use super::Fault;

/// The extensions of photos, other than RAW files.
pub const PHOTO: &str = "jpg jpeg jpe jfif png tif tiff webp bmp heic heif hif avif jxl";
/// A DNG beside another RAW file was made from it, so it comes last.
pub const RAW: &str = "3fr arw bay cr2 cr3 crw dcr erf fff gpr iiq k25 kdc mef mos mrw nef nrw orf ori pef raf raw rw2 \
                       rwl sr2 srf srw x3f dng";
/// Pictures that are not read.
const UNREAD: &str = "gif psd psb xcf kra ora afphoto pxd jp2 j2k j2c jpf jpx jxr wdp hdp exr hdr tga pcx ppm pgm pbm pnm \
                      pam pfm pct pict pcd pgf bpg qoi dds dpx fits fit svg eps ico ecw sid eip lfp heics avifs";
/// Sidecars, text, video, and the previews that cameras leave beside videos.
const OTHER: &str = "xmp aae pp3 dop txt md csv json xml html ini db pdf zip gz mp4 mov m4v avi mts m2ts mkv mpg 3gp \
                     webm wav mp3 lrv thm";

/// What a file's extension claims.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Claim {
    Photo,
    Raw,
    Unread,
    Other,
    Nothing,
}

impl Claim {
    pub fn of(path: &Path) -> Self {
        let lists = [(PHOTO, Self::Photo), (RAW, Self::Raw), (UNREAD, Self::Unread), (OTHER, Self::Other)];
        lists.into_iter().find(|(list, _)| has_extension(path, list)).map_or(Self::Nothing, |(_, claim)| claim)
    }
}

/// Whether a path has one of a list's extensions, in any letter case.
pub fn has_extension(path: &Path, list: &str) -> bool {
    path.extension().is_some_and(|extension| list.split(' ').any(|known| extension.eq_ignore_ascii_case(known)))
}

/// Which decoder a file needs.
#[derive(Clone, Copy)]
pub(super) enum Format {
    Jpeg,
    /// HEIC or AVIF.
    Heif,
    Jxl,
    Tiff,
    /// A camera's sensor data. By their first bytes, most such files are TIFF.
    Raw,
    /// PNG, WebP or BMP.
    Still(ImageFormat),
}

impl Format {
    /// How much of a file [`Format::of_content`] needs.
    pub const HEAD: usize = 64;

    pub fn of_content(head: &[u8]) -> Option<Self> {
        const HEIF_BRANDS: [&[u8]; 7] = [b"heic", b"heix", b"heim", b"heis", b"mif1", b"avif", b"avis"];
        const RAW_STARTS: [&[u8]; 8] =
            [b"IIRO", b"IIRS", b"MMOR", b"IIU\0", b"FUJIFILMCCD-RAW", b"II\x1A\0\0\0HEAPCCDR", b"\0MRM", b"FOVb"];
        match head {
            _ if RAW_STARTS.iter().any(|start| head.starts_with(start)) => Some(Self::Raw),
            _ if head.get(4..12) == Some(b"ftypcrx ") => Some(Self::Raw),
            [0xFF, 0x0A, ..] | [0, 0, 0, 12, b'J', b'X', b'L', b' ', ..] => Some(Self::Jxl),
            [0xFF, 0xD8, 0xFF, ..] => Some(Self::Jpeg),
            [0, 0, 0, length, b'f', b't', b'y', b'p', brands @ ..] => {
                let mut brands = brands.chunks(4).take(usize::from(length.saturating_sub(8) / 4));
                brands.any(|brand| HEIF_BRANDS.contains(&brand)).then_some(Self::Heif)
            }
            [b'I', b'I', 42 | 43, 0, ..] | [b'M', b'M', 0, 42 | 43, ..] => Some(Self::Tiff),
            _ => match image::guess_format(head).ok()? {
                // Text may start with "BM" too, but lacks the zeros of the header's length.
                ImageFormat::Bmp if head.get(15..18) != Some(&[0; 3]) => None,
                format @ (ImageFormat::Png | ImageFormat::WebP | ImageFormat::Bmp) => Some(Self::Still(format)),
                _ => None,
            },
        }
    }

    pub fn of_file(bytes: &[u8], name: &Path) -> Result<Self, Fault> {
        match Self::of_content(bytes) {
            None if bytes.is_empty() => Err(Fault::Empty),
            // Most RAW files are TIFFs whose first image is a thumbnail.
            None | Some(Self::Tiff) if Claim::of(name) == Claim::Raw => Ok(Self::Raw),
            format => format.ok_or(Fault::UnknownFormat),
        }
    }
}
