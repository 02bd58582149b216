//! The boxes of ISO/IEC 14496-12, in which HEIF, JPEG XL and Canon's CR3 come.

/// Reads big-endian numbers of any width.
pub struct Numbers<'a>(pub &'a [u8]);

impl Numbers<'_> {
    pub fn read(&mut self, bytes: usize) -> Option<u64> {
        Some(self.0.split_off(..bytes)?.iter().fold(0, |number, &byte| number << 8 | u64::from(byte)))
    }
}

/// The type and the body of each box, up to one that is cut short.
pub fn boxes(bytes: &[u8]) -> impl Iterator<Item = (&[u8; 4], &[u8])> {
    let mut rest = Numbers(bytes);
    std::iter::from_fn(move || {
        let length = rest.read(4)?;
        let kind = rest.0.split_off(..4)?.first_chunk()?;
        let length = match length {
            0 => rest.0.len() as u64,
            1 => rest.read(8)?.checked_sub(16)?,
            _ => length.checked_sub(8)?,
        };
        Some((kind, rest.0.split_off(..usize::try_from(length).ok()?)?))
    })
}

/// Whether a file is boxes from its start to its end.
pub fn is_whole(bytes: &[u8]) -> bool {
    boxes(bytes).last().is_some_and(|(_, body)| body.as_ptr_range().end == bytes.as_ptr_range().end)
}

/// The body of the first box of a type.
pub fn find<'a>(bytes: &'a [u8], kind: &[u8; 4]) -> Option<&'a [u8]> {
    boxes(bytes).find(|found| found.0 == kind).map(|found| found.1)
}
