//! Sets of small numbers that are combined 64 at a time.

/// The bits of a bitset that is cheap to make and to scan.
const SMALL_BITSET: usize = 1 << 15;

/// The members of a set from `64 * word` on.
#[derive(Clone, Copy, Debug)]
pub struct Block {
    pub word: u32,
    pub bits: u64,
}

impl Block {
    #[inline]
    pub fn of(id: u32) -> Self {
        Self { word: id / 64, bits: 1 << (id % 64) }
    }

    #[inline]
    pub fn ids(self) -> impl Iterator<Item = u32> {
        Ids { block: self, rest: std::iter::empty() }
    }
}

/// A sorted list of blocks that turns into a plain bitset once that is about as small.
///
/// A region has hundreds of a few thousand types and needs the bitset's speed. A class of a large ontology has a few
/// of a million, and a bitset for each would take quadratic memory.
#[derive(Clone, Debug, Default)]
pub struct IdSet {
    /// Empty once `dense` is not.
    sparse: Vec<Block>,
    dense: Vec<u64>,
}

impl IdSet {
    /// An empty set that is a bitset from the start, with room for the ids below `bound`.
    pub fn dense(bound: usize) -> Self {
        Self { sparse: Vec::new(), dense: vec![0; bound.div_ceil(64)] }
    }

    /// An empty set for many ids below `bound`: a bitset from the start, unless that would be large.
    pub fn for_many(bound: usize) -> Self {
        if bound <= SMALL_BITSET { Self::dense(bound) } else { Self::default() }
    }

    #[inline]
    pub fn word(&self, word: u32) -> u64 {
        match self.dense.get(word as usize) {
            Some(&bits) => bits,
            None => self.sparse.binary_search_by_key(&word, |block| block.word).map_or(0, |at| self.sparse[at].bits),
        }
    }

    #[inline]
    pub fn contains(&self, id: u32) -> bool {
        self.word(id / 64) >> (id % 64) & 1 != 0
    }

    /// Whether `id` is new.
    #[inline]
    pub fn insert(&mut self, id: u32) -> bool {
        self.merge(Block::of(id)) != 0
    }

    /// Adds the members of `block`, and returns the bits of those that are new.
    #[inline]
    pub fn merge(&mut self, block: Block) -> u64 {
        let bits = match self.dense.get_mut(block.word as usize) {
            Some(bits) => bits,
            None => self.make_room(block.word),
        };
        let new = block.bits & !*bits;
        *bits |= new;
        new
    }

    fn make_room(&mut self, word: u32) -> &mut u64 {
        let words = self.sparse.last().map_or(word, |last| last.word.max(word)) as usize + 1;
        if !self.dense.is_empty() || self.sparse.len() >= (words / 8).max(16) {
            self.dense.reserve_exact(words - self.dense.len());
            self.dense.resize(words, 0);
            for block in std::mem::take(&mut self.sparse) {
                self.dense[block.word as usize] = block.bits;
            }
            return &mut self.dense[word as usize];
        }
        let at = self.sparse.binary_search_by_key(&word, |block| block.word).unwrap_or_else(|at| {
            self.sparse.insert(at, Block { word, bits: 0 });
            at
        });
        &mut self.sparse[at].bits
    }

    pub fn blocks(&self) -> impl Iterator<Item = Block> {
        let dense =
            self.dense.iter().zip(0..).filter(|(bits, _)| **bits != 0).map(|(&bits, word)| Block { word, bits });
        self.sparse.iter().copied().chain(dense)
    }

    /// The members, in rising order.
    pub fn ids(&self) -> impl Iterator<Item = u32> {
        ids(self.blocks())
    }

    /// The members from 1 to just below `end` that `other` lacks.
    #[inline]
    pub fn positive_below(&self, end: u32, other: Option<&Self>) -> impl Iterator<Item = u32> {
        ids(self.blocks().take_while(move |block| block.word * 64 < end).map(move |Block { word, bits }| {
            let within = u64::MAX >> 64u32.saturating_sub(end - word * 64) & !u64::from(word == 0);
            Block { word, bits: bits & within & !other.map_or(0, |other| other.word(word)) }
        }))
    }

    /// The members that `other` has too.
    pub fn intersection(&self, other: &Self) -> impl Iterator<Item = u32> {
        ids(self.blocks().map(|Block { word, bits }| Block { word, bits: bits & other.word(word) }))
    }

    /// The members that `other` lacks.
    pub fn difference(&self, other: &Self) -> impl Iterator<Item = u32> {
        ids(self.blocks().map(|Block { word, bits }| Block { word, bits: bits & !other.word(word) }))
    }
}

impl FromIterator<u32> for IdSet {
    fn from_iter<I: IntoIterator<Item = u32>>(ids: I) -> Self {
        let mut set = Self::default();
        for id in ids {
            set.insert(id);
        }
        set
    }
}

fn ids(blocks: impl Iterator<Item = Block>) -> impl Iterator<Item = u32> {
    Ids { block: Block { word: 0, bits: 0 }, rest: blocks }
}

struct Ids<I> {
    block: Block,
    rest: I,
}

impl<I: Iterator<Item = Block>> Iterator for Ids<I> {
    type Item = u32;

    #[inline]
    fn next(&mut self) -> Option<u32> {
        while self.block.bits == 0 {
            self.block = self.rest.next()?;
        }
        let bit = self.block.bits.trailing_zeros();
        self.block.bits &= self.block.bits - 1;
        Some(self.block.word * 64 + bit)
    }
}
