//! Huffman-coded JPEG data (ITU-T T.81, annex F), read for its DC coefficients alone.

/// How many bits a table look-up sees.
const WINDOW: u32 = 12;

/// Copies one restart interval into `plain` without its stuffed bytes, and returns what follows it.
pub fn unstuff<'a>(mut coded: &'a [u8], plain: &mut Vec<u8>) -> &'a [u8] {
    plain.clear();
    while let Some(at) = memchr::memchr(0xFF, coded) {
        plain.extend_from_slice(&coded[..at]);
        match coded.get(at + 1) {
            Some(0) => plain.push(0xFF),
            Some(0xFF) | None => {
                coded = &coded[at + 1..];
                continue;
            }
            Some(_) => return &coded[at + 2..],
        }
        coded = &coded[at + 2..];
    }
    plain.extend_from_slice(coded);
    &[]
}

/// Reads bits, most significant first, and zeros past the end.
pub struct Bits<'a> {
    bytes: &'a [u8],
    next_byte: usize,
    buffer: u64,
    available: u32,
}

impl<'a> Bits<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        Self { bytes, next_byte: 0, buffer: 0, available: 0 }
    }

    /// Whether more bits were read than there are.
    pub fn overran(&self) -> bool {
        self.next_byte * 8 - self.available as usize > self.bytes.len() * 8
    }

    /// Makes at least 56 bits available.
    #[inline(always)]
    fn refill(&mut self) {
        let rest = self.bytes.get(self.next_byte..).unwrap_or_default();
        let word = rest.first_chunk().copied().unwrap_or_else(|| std::array::from_fn(|at| *rest.get(at).unwrap_or(&0)));
        self.buffer |= u64::from_be_bytes(word) >> self.available;
        self.next_byte += (63 - self.available as usize) / 8;
        self.available |= 56;
    }

    #[inline(always)]
    fn peek(&self, count: u32) -> u32 {
        (self.buffer >> 1 >> (63 - count)) as u32
    }

    #[inline(always)]
    fn skip(&mut self, count: u32) {
        self.buffer <<= count;
        self.available -= count;
    }

    #[inline(always)]
    pub fn bit(&mut self) -> bool {
        self.refill();
        let bit = self.peek(1) == 1;
        self.skip(1);
        bit
    }
}

/// The AC symbols whose codes lie whole within one window, taken as one step.
#[derive(Clone, Copy)]
#[repr(align(4))]
struct Stride {
    /// Bits of their codes and values.
    bits: u8,
    /// Coefficients that they pass.
    advance: u8,
    /// Coefficients before the last symbol. The step is wrong if the block ends among those.
    lead: u8,
}

/// A Huffman table.
pub struct Table {
    /// Code length and symbol for each window that starts with a whole code, else length 0.
    short: Box<[(u8, u8); 1 << WINDOW]>,
    /// The longer codes in ascending order: the end of each one's range of 16-bit words, its length, its symbol.
    long: Vec<(u32, u8, u8)>,
}

impl Table {
    /// From the number of codes of each length and their symbols. `None` if there are more codes than can exist.
    pub fn new(counts: &[u8; 16], symbols: &[u8]) -> Option<Self> {
        let mut table = Self { short: Box::new([(0, 0); 1 << WINDOW]), long: Vec::new() };
        let lengths = (1..).zip(counts).flat_map(|(length, &count)| std::iter::repeat_n(length, count.into()));
        let mut start = 0;
        for (length, &symbol) in lengths.zip(symbols) {
            let end = Some(start + (1 << (16 - length))).filter(|&end| end <= 1 << 16)?;
            if u32::from(length) <= WINDOW {
                table.short[start >> (16 - WINDOW)..end >> (16 - WINDOW)].fill((length, symbol));
            } else {
                table.long.push((end as u32, length, symbol));
            }
            start = end;
        }
        Some(table)
    }

    #[inline(always)]
    fn symbol(&self, bits: &mut Bits) -> Option<u8> {
        let (mut length, mut symbol) = self.short[bits.peek(WINDOW) as usize];
        if length == 0 {
            let word = bits.peek(16);
            (_, length, symbol) = *self.long.iter().find(|(end, ..)| word < *end)?;
        }
        bits.skip(length.into());
        Some(symbol)
    }

    /// The difference between a block's DC coefficient and the previous one.
    #[inline(always)]
    pub fn difference(&self, bits: &mut Bits) -> Option<i32> {
        bits.refill();
        let size = u32::from(self.symbol(bits).filter(|&size| size < 16)?);
        let value = bits.peek(size) as i32;
        bits.skip(size);
        Some(if value < (1 << size) / 2 { value + 1 - (1 << size) } else { value })
    }
}

/// An AC symbol's bits of value, and how many coefficients it passes.
fn span(symbol: u8) -> (u8, u8) {
    let run = symbol >> 4;
    let size = symbol & 15;
    let is_end_of_block = size == 0 && run < 15;
    (size, if is_end_of_block { 64 } else { run + 1 })
}

/// Passes over the AC coefficients of a sequential scan, several symbols a look-up.
pub struct AcSkipper<'a> {
    table: &'a Table,
    strides: Box<[Stride; 1 << WINDOW]>,
}

impl<'a> AcSkipper<'a> {
    pub fn new(table: &'a Table) -> Self {
        let stride = |window: usize| {
            let mut stride = Stride { bits: 0, advance: 0, lead: 64 };
            while u32::from(stride.bits) < WINDOW && stride.advance < 63 {
                let (length, symbol) = table.short[(window << stride.bits) % (1 << WINDOW)];
                if length == 0 || u32::from(stride.bits + length) > WINDOW {
                    break;
                }
                let (size, advance) = span(symbol);
                let bits = stride.bits + length + size;
                stride = Stride { bits, advance: stride.advance + advance, lead: stride.advance };
            }
            stride
        };
        Self { table, strides: Box::new(std::array::from_fn(stride)) }
    }

    /// Moves to the end of the block.
    #[inline(always)]
    pub fn skip(&self, bits: &mut Bits) -> Option<()> {
        let mut coefficient = 1;
        while coefficient < 64 {
            let stride = self.strides[bits.peek(WINDOW) as usize];
            bits.refill();
            let (count, advance) = if coefficient + u32::from(stride.lead) < 64 {
                (stride.bits, stride.advance)
            } else {
                span(self.table.symbol(bits)?)
            };
            // At most 31 of 56 bits go, so the next look-up need not wait for a refill.
            bits.skip(count.into());
            coefficient += u32::from(advance);
        }
        Some(())
    }
}
