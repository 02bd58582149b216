//! A JPEG at one eighth of its size, from the DC coefficient of each block, which is the block's mean.
//!
//! General decoders parse and store all 64 coefficients even at this scale. Here the AC scans of a progressive file
//! are not parsed at all, those of a sequential file are only stepped over, and a block takes two bytes, not 128.
//! On photos of 4 to 20 megapixels, libjpeg-turbo-rs at this scale takes 2 times as long, and 13 to 17 if progressive.

use super::entropy::{AcSkipper, Bits, Table, unstuff};
use super::segments::{START_OF_SCAN, Segment, segments};

/// The block means of one component.
pub struct Plane {
    pub samples: Vec<u8>,
    pub size: (u32, u32),
    /// How much of the plane the photo covers. The rest pads it to whole coding units.
    pub extent: (f64, f64),
}

struct Component {
    id: u8,
    /// Blocks across and down in one coding unit of an interleaved scan.
    sampling: (usize, usize),
    extent: (f64, f64),
    quantization_table: usize,
    /// Set by the component's first scan.
    quantizer: Option<i32>,
    stride: usize,
    coefficients: Vec<i16>,
}

#[derive(Default)]
struct Decoder {
    progressive: bool,
    /// Coding units across and down in an interleaved scan.
    units: (usize, usize),
    components: Vec<Component>,
    quantizers: [Option<i32>; 4],
    /// The DC tables, then the AC tables.
    tables: [[Option<Table>; 4]; 2],
    restart_interval: usize,
}

/// One block of each coding unit of a scan.
struct Block<'a> {
    component: usize,
    /// Where its coefficient lies for the first unit, and how far that moves for a unit across and down.
    offset: usize,
    step: (usize, usize),
    dc: Option<&'a Table>,
    ac: Option<&'a AcSkipper<'a>>,
}

/// One plane for grey, three for colour. `None` leaves anything rare or damaged to the general decoder.
pub fn decode(bytes: &[u8]) -> Option<Vec<Plane>> {
    let mut decoder = Decoder::default();
    for Segment { marker, parameters, coded } in segments(bytes) {
        match marker {
            0xC0..=0xC2 => decoder.frame(parameters, marker == 0xC2, bytes.len())?,
            0xC4 => decoder.huffman_tables(parameters)?,
            // Lossless, hierarchical and arithmetic coding.
            0xC3 | 0xC5..=0xCF => return None,
            0xDB => decoder.quantization_tables(parameters)?,
            0xDD => decoder.restart_interval = u16::from_be_bytes(*parameters.first_chunk()?).into(),
            START_OF_SCAN => decoder.scan(parameters, coded)?,
            _ => {}
        }
    }
    let plane = |Component { quantizer, coefficients, stride, extent, .. }: &Component| {
        let quantizer = (*quantizer)?;
        let mean = |&dc: &i16| (((i32::from(dc) * quantizer + 4) >> 3) + 128).clamp(0, 255) as u8;
        // Padding blocks may hold anything, and resampling would let it in.
        let (width, height) = (extent.0.ceil() as usize, extent.1.ceil() as usize);
        let mut samples = Vec::with_capacity(width * height);
        for row in coefficients.chunks(*stride).take(height) {
            samples.extend(row[..width].iter().map(mean));
        }
        Some(Plane { samples, size: (width as u32, height as u32), extent: *extent })
    };
    decoder.components.iter().map(plane).collect::<Option<Vec<_>>>().filter(|planes| !planes.is_empty())
}

impl Decoder {
    fn frame(&mut self, parameters: &[u8], progressive: bool, file_length: usize) -> Option<()> {
        let &[8, y1, y0, x1, x0, count @ (1 | 3), ref components @ ..] = parameters else { return None };
        let (width, height) = (u16::from_be_bytes([x1, x0]), u16::from_be_bytes([y1, y0]));
        let components: &[[u8; 3]] = components.as_chunks().0.get(..count.into())?;
        let sampling = |&[_, factors, _]: &[u8; 3]| (usize::from(factors >> 4), usize::from(factors & 15));
        let most = components.iter().map(sampling).try_fold((1, 1), |most, (across, down)| {
            ((1..=4).contains(&across) && (1..=4).contains(&down)).then_some((across.max(most.0), down.max(most.1)))
        })?;
        let units = (usize::from(width).div_ceil(8 * most.0), usize::from(height).div_ceil(8 * most.1));
        // Each unit takes at least a bit, which bounds memory by the file's length.
        if !self.components.is_empty() || !(1..=file_length.saturating_mul(8)).contains(&(units.0 * units.1)) {
            return None;
        }
        let component = |parameters: &[u8; 3]| {
            let (across, down) = sampling(parameters);
            let blocks = |pixels, factor: usize, most: usize| f64::from(pixels) * factor as f64 / (8 * most) as f64;
            Component {
                id: parameters[0],
                sampling: (across, down),
                extent: (blocks(width, across, most.0), blocks(height, down, most.1)),
                quantization_table: parameters[2].into(),
                quantizer: None,
                stride: units.0 * across,
                coefficients: vec![0; units.0 * across * units.1 * down],
            }
        };
        self.progressive = progressive;
        self.units = units;
        self.components = components.iter().map(component).collect();
        Some(())
    }

    fn huffman_tables(&mut self, mut parameters: &[u8]) -> Option<()> {
        while let [slot, rest @ ..] = parameters {
            let (counts, rest) = rest.split_first_chunk::<16>()?;
            let (symbols, rest) = rest.split_at_checked(counts.iter().map(|&count| usize::from(count)).sum())?;
            let table = self.tables.get_mut(usize::from(slot >> 4))?.get_mut(usize::from(slot & 15))?;
            *table = Some(Table::new(counts, symbols)?);
            parameters = rest;
        }
        Some(())
    }

    fn quantization_tables(&mut self, mut parameters: &[u8]) -> Option<()> {
        while let [slot, rest @ ..] = parameters {
            let width = if slot >> 4 == 0 { 1 } else { 2 };
            let (values, rest) = rest.split_at_checked(64 * width)?;
            let first = values[..width].iter().fold(0, |value, &byte| value << 8 | i32::from(byte));
            *self.quantizers.get_mut(usize::from(slot & 15))? = Some(first);
            parameters = rest;
        }
        Some(())
    }

    fn scan(&mut self, parameters: &[u8], mut coded: &[u8]) -> Option<()> {
        let [1..=3, selectors @ .., first_coefficient, _, approximation] = parameters else { return None };
        let (refines, shift) = if self.progressive { (approximation >> 4 > 0, approximation & 15) } else { (false, 0) };
        if self.progressive && *first_coefficient > 0 {
            return Some(());
        }
        let selectors: &[[u8; 2]] = selectors.as_chunks().0;
        let table = |class: usize, slot: u8| self.tables[class].get(usize::from(slot))?.as_ref();
        let mut skippers = Vec::new();
        for [_, slots] in selectors.iter().filter(|_| !self.progressive) {
            skippers.push(AcSkipper::new(table(1, slots & 15)?));
        }

        let mut units = self.units;
        let mut blocks = Vec::new();
        for (selector, &[id, slots]) in selectors.iter().enumerate() {
            let (index, component) = self.components.iter_mut().enumerate().find(|(_, known)| known.id == id)?;
            // Each component has one first scan, and refinements only after it.
            if component.quantizer.is_some() != refines {
                return None;
            }
            component.quantizer.get_or_insert((*self.quantizers.get(component.quantization_table)?)?);
            let (across, down) = if selectors.len() > 1 { component.sampling } else { (1, 1) };
            if selectors.len() == 1 {
                units = (component.extent.0.ceil() as usize, component.extent.1.ceil() as usize);
            }
            let dc = if refines { None } else { Some(table(0, slots >> 4)?) };
            blocks.extend((0..across * down).map(|block| Block {
                component: index,
                offset: block / across * component.stride + block % across,
                step: (across, down * component.stride),
                dc,
                ac: skippers.get(selector),
            }));
        }

        let count = units.0 * units.1;
        let interval = if self.restart_interval == 0 { count.max(1) } else { self.restart_interval };
        let mut plain = Vec::with_capacity(coded.len());
        for start in (0..count).step_by(interval) {
            coded = unstuff(coded, &mut plain);
            let positions = (start..count.min(start + interval)).map(|unit| (unit % units.0, unit / units.0));
            decode_interval(&plain, positions, &blocks, shift, &mut self.components)?;
        }
        Some(())
    }
}

fn decode_interval(
    plain: &[u8],
    units: impl Iterator<Item = (usize, usize)>,
    blocks: &[Block],
    shift: u8,
    components: &mut [Component],
) -> Option<()> {
    let mut bits = Bits::new(plain);
    let mut predictions = [0_i32; 3];
    for (x, y) in units {
        for block in blocks {
            let at = block.offset + x * block.step.0 + y * block.step.1;
            let coefficient = &mut components[block.component].coefficients[at];
            if let Some(table) = block.dc {
                let prediction = &mut predictions[block.component];
                *prediction = prediction.wrapping_add(table.difference(&mut bits)?);
                *coefficient = (*prediction << shift) as i16;
            } else {
                *coefficient |= i16::from(bits.bit()) << shift;
            }
            if let Some(skipper) = block.ac {
                skipper.skip(&mut bits)?;
            }
        }
        if bits.overran() {
            return None;
        }
    }
    Some(())
}
