//! The marker segments of a JPEG file (ITU-T T.81, annex B).

pub const START_OF_SCAN: u8 = 0xDA;
pub const END_OF_IMAGE: u8 = 0xD9;
/// The frame header of another codec, ITU-T T.87.
pub const JPEG_LS_FRAME: u8 = 0xF7;

pub struct Segment<'a> {
    pub marker: u8,
    pub parameters: &'a [u8],
    /// The entropy-coded data that follows a scan's header, with its stuffing and restart markers.
    pub coded: &'a [u8],
}

/// Where the next marker starts, passing over stuffed bytes, fill bytes and restart markers.
fn next_marker(bytes: &[u8]) -> Option<usize> {
    let is_marker = |first: u8, next: u8| (first == 0xFF) & ((next & 0xF0 == 0xC0) | (next.wrapping_sub(0xD9) < 0x26));
    // Coded data is full of 0xFF, so whole blocks are tested without a branch, which vectorises.
    let mut start = 0;
    while let Some(block) = bytes[start..].first_chunk::<65>()
        && !(0..64).fold(false, |any, at| any | is_marker(block[at], block[at + 1]))
    {
        start += 64;
    }
    bytes[start..].windows(2).position(|pair| is_marker(pair[0], pair[1])).map(|at| start + at)
}

/// The segments up to the end marker, which is included. What follows it, such as a motion photo's video, is not.
pub fn segments(mut rest: &[u8]) -> impl Iterator<Item = Segment<'_>> {
    std::iter::from_fn(move || {
        let (&marker, after) = rest[next_marker(rest)? + 1..].split_first()?;
        if marker == END_OF_IMAGE {
            rest = &[];
            return Some(Segment { marker, parameters: &[], coded: &[] });
        }
        let (body, after) = after.split_at_checked(u16::from_be_bytes(*after.first_chunk()?).into())?;
        let coded_length = if marker == START_OF_SCAN { next_marker(after).unwrap_or(after.len()) } else { 0 };
        rest = &after[coded_length..];
        Some(Segment { marker, parameters: body.get(2..)?, coded: &after[..coded_length] })
    })
}

/// Whether the image has its end marker. That of an embedded thumbnail does not count.
pub fn has_end(bytes: &[u8]) -> bool {
    segments(bytes).any(|segment| segment.marker == END_OF_IMAGE)
}

/// A progressive file without the scans that hardly show at a quarter of its size, and that take most of its time:
/// those of high frequencies, and those that add the last bits to AC coefficients.
pub fn without_fine_scans(bytes: &[u8]) -> Vec<u8> {
    /// The last coefficient, in zigzag order, of the 2 x 2 lowest frequencies.
    const LAST_VISIBLE: u8 = 4;
    let mut file = vec![0xFF, 0xD8];
    for Segment { marker, parameters, coded } in segments(bytes) {
        let is_fine = matches!(parameters, &[.., first @ 1..=63, _, bits] if first > LAST_VISIBLE || bits >> 4 > 0);
        if marker != END_OF_IMAGE && !(marker == START_OF_SCAN && is_fine) {
            let length = (parameters.len() as u16 + 2).to_be_bytes();
            for part in &[&[0xFF, marker], &length, parameters, coded] {
                file.extend_from_slice(part);
            }
        }
    }
    file.extend([0xFF, END_OF_IMAGE]);
    file
}
