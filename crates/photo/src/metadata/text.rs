//! The texts of EXIF and IPTC.

use crate::xmp;

/// Texts are Latin-1 or UTF-8, and many writers of UTF-8 do not declare it.
pub fn text(bytes: &[u8]) -> Option<String> {
    let bytes = bytes.split(|&byte| byte == 0).next()?;
    let encoding = if str::from_utf8(bytes).is_ok() { encoding_rs::UTF_8 } else { encoding_rs::WINDOWS_1252 };
    Some(xmp::legal(encoding.decode(bytes).0.trim())).filter(|text| !text.trim().is_empty())
}
