//! Why a photo cannot be read.

use std::io;
use std::path::{Path, PathBuf};

/// The most pixels that a photo or mask may have. The largest phone photos have 200 million.
pub const MAX_PIXELS: u64 = 300_000_000;
/// The longest file that is read.
pub const MAX_FILE_BYTES: u64 = 2 << 30;

/// A file that cannot be read as a photo.
#[derive(Debug, thiserror::Error)]
#[error("{}: {fault}", path.display())]
pub struct Error {
    /// The file.
    pub path: PathBuf,
    /// What is wrong with it.
    pub fault: Fault,
}

/// What is wrong with a photo's file.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum Fault {
    /// The system refused.
    #[error("{0}")]
    Io(#[from] io::Error),
    /// The file has no content.
    #[error("the file is empty; copy it again from its source")]
    Empty,
    /// The file ends before its pixels do.
    #[error("the file is truncated; copy it again from its source")]
    Truncated,
    /// The decoder's own complaint.
    #[error("the file is damaged or truncated ({0}); copy it again from its source")]
    Damaged(String),
    /// The content is in no format that is read.
    #[error("not a JPEG, PNG, TIFF, WebP, BMP, HEIC, AVIF, JPEG XL or RAW photo; save it as one of these")]
    UnknownFormat,
    /// A known format, in a variant that its decoder lacks.
    #[error("this kind of file cannot be read ({0}); save it as an ordinary JPEG or PNG")]
    Unsupported(String),
    /// A RAW file without a large preview, whose sensor's data is missing or of an unknown camera.
    #[error(
        "this RAW file has no large preview, and its sensor's data cannot be read ({0}); copy it again, or export a JPEG"
    )]
    Raw(String),
    /// The system refuses a photo's XMP sidecar or Takeout JSON file.
    #[error("this sidecar cannot be read ({0}); check its permissions and its drive")]
    UnreadableSidecar(io::Error),
    /// A photo's XMP sidecar or Takeout JSON file does not parse.
    #[error("this sidecar is damaged or truncated ({0}); restore it, save it again from its program, or delete it")]
    BrokenSidecar(String),
    /// It was named, and matches an exclusion too.
    #[error("passed over, since --exclude matches it")]
    Excluded,
    /// A folder that was named belongs to another program.
    #[error(
        "passed over, since it holds another program's previews, bin or snapshots; to read one, name a folder in it"
    )]
    Private,
    /// The header declares more than [`MAX_PIXELS`].
    #[error("{width} x {height} pixels is over the limit of {} megapixels; reduce it, or label a TIFF with --tile", MAX_PIXELS / 1_000_000)]
    TooManyPixels {
        /// The declared width.
        width: u32,
        /// The declared height.
        height: u32,
    },
    /// The file is longer than [`MAX_FILE_BYTES`].
    #[error("the file is over the limit of {} GiB; save a smaller copy, or label a TIFF with --tile", MAX_FILE_BYTES >> 30)]
    FileTooLarge,
    /// A large TIFF is compressed in pieces that are too large to read one at a time.
    #[error(
        "its compressed strips are too large to read in parts; save it in tiles, as gdal_translate -co TILED=YES does"
    )]
    StripsTooLarge,
    /// The pixels do not fit in memory.
    #[error("there is not enough memory to read it; save a smaller copy")]
    OutOfMemory,
    /// libheif, or its decoder for this codec, is not installed.
    #[error(
        "HEIC and AVIF need libheif and its decoders; install libheif1 (Debian, Ubuntu; also libheif-plugin-libde265 \
         and libheif-plugin-dav1d where they exist), libheif-freeworld (Fedora) or libheif (Homebrew, Arch)"
    )]
    MissingLibheif,
}

impl Fault {
    /// Names the file that has it.
    pub fn at(self, path: &Path) -> Error {
        Error { path: path.to_owned(), fault: self }
    }

    /// What a decoder says of a file that it cannot read.
    pub fn damaged(complaint: impl ToString) -> Self {
        Self::Damaged(complaint.to_string().trim().to_owned())
    }
}

impl From<image::ImageError> for Fault {
    fn from(error: image::ImageError) -> Self {
        match error {
            image::ImageError::IoError(error) if error.kind() == io::ErrorKind::UnexpectedEof => Self::Truncated,
            image::ImageError::Limits(_) => Self::OutOfMemory,
            image::ImageError::Unsupported(_) => Self::Unsupported("its colour type or compression is rare".into()),
            error => Self::damaged(error),
        }
    }
}
