//! The features, and the names of their values. Stored analyses and weights refer to values by position, so any change
//! here needs a new [`crate::analysis::VERSION`].

use std::sync::LazyLock;

use serde::{Deserialize, Serialize};

use super::{colour_names, texture_names};

/// The kinds of evidence. Each gives a concept one mu-concept, such as `Water_C`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Evidence {
    /// Colour.
    C,
    /// Texture.
    T,
    /// Background: whether the region touches the border.
    B,
    /// Place, size and shape in the frame.
    P,
    /// Spatial relations to other regions.
    S,
    /// Appearance, as the network sees it.
    A,
}

/// Something measured of every region.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Feature {
    /// The CNS name of the mean colour.
    Colour,
    /// The paper's kind of texture, with its modifier.
    Texture,
    /// How strongly brightness varies.
    Contrast,
    /// Which way the lines run.
    Grain,
    /// How far the edges keep to the horizontal and the vertical.
    Edges,
    /// Whether the region touches the border.
    Background,
    /// The height of its centre in the frame.
    Height,
    /// The height of its top.
    Top,
    /// The height of its bottom.
    Bottom,
    /// Its share of the frame.
    Size,
    /// Its width against its height.
    Shape,
}

impl Feature {
    /// Every feature.
    pub const ALL: [Self; 11] = [
        Self::Colour,
        Self::Texture,
        Self::Contrast,
        Self::Grain,
        Self::Edges,
        Self::Background,
        Self::Height,
        Self::Top,
        Self::Bottom,
        Self::Size,
        Self::Shape,
    ];

    /// The object property that states it.
    pub fn property(self) -> &'static str {
        match self {
            Self::Colour => "hasColor",
            Self::Texture => "hasTexture",
            Self::Contrast => "hasContrast",
            Self::Grain => "hasGrain",
            Self::Edges => "hasEdges",
            Self::Background => "isBackground",
            Self::Height => "hasHeight",
            Self::Top => "hasTop",
            Self::Bottom => "hasBottom",
            Self::Size => "hasSize",
            Self::Shape => "hasShape",
        }
    }

    /// The kind of evidence that it gives.
    pub fn evidence(self) -> Evidence {
        match self {
            Self::Colour => Evidence::C,
            Self::Texture | Self::Contrast | Self::Grain | Self::Edges => Evidence::T,
            Self::Background => Evidence::B,
            Self::Height | Self::Top | Self::Bottom | Self::Size | Self::Shape => Evidence::P,
        }
    }

    /// Its value number `index`.
    pub(super) fn value(self, index: usize) -> Value {
        Value((VOCABULARY.starts[self as usize] + index) as u16)
    }

    /// Its value for a measure: the first below all the ascending `limits`, the next above one of them, and so on.
    pub(super) fn grade(self, measure: f32, limits: &[f32]) -> Value {
        self.value(limits.partition_point(|&limit| limit <= measure))
    }

    /// The measured values, each with the names of its superclasses.
    fn names(self) -> Vec<(String, Vec<String>)> {
        let plain = |names: &[&str], suffix: &str| -> Vec<_> {
            names.iter().map(|name| (format!("{name}{suffix}"), Vec::new())).collect()
        };
        let levels = ["Highest", "VeryHigh", "High", "UpperMiddle", "LowerMiddle", "Low", "VeryLow", "Lowest"];
        match self {
            Self::Colour => colour_names::names(),
            Self::Texture => texture_names::names(),
            Self::Contrast => plain(&["No", "Faint", "Soft", "Mild", "Medium", "Firm", "Hard", "Harsh"], "Contrast"),
            Self::Grain => plain(&["Upright", "Rising", "Even", "Leaning", "Lying", "Level"], "Grain"),
            Self::Edges => plain(&["Slanted", "Irregular", "Loose", "Straight", "Square"], "Edges"),
            Self::Background => plain(&["False", "True"], ""),
            Self::Height => plain(&levels, ""),
            Self::Top => plain(&levels, "Top"),
            Self::Bottom => plain(&levels, "Bottom"),
            Self::Size => plain(&["Tiny", "Small", "MediumSized", "Large", "Huge"], ""),
            Self::Shape => plain(&["VeryTall", "Tall", "Compact", "Wide", "VeryWide"], ""),
        }
    }
}

/// A value of a feature, or a superclass of values: `LightVividGreen`, `Green`, `Homogeneous`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "u16")]
pub struct Value(u16);

impl TryFrom<u16> for Value {
    type Error = &'static str;

    fn try_from(index: u16) -> Result<Self, Self::Error> {
        if usize::from(index) < Self::count() { Ok(Self(index)) } else { Err("no feature has such a value") }
    }
}

impl Value {
    /// Every value and superclass.
    pub fn all() -> impl Iterator<Item = Self> {
        (0..Self::count() as u16).map(Self)
    }

    /// How many there are.
    pub fn count() -> usize {
        VOCABULARY.entries.len()
    }

    /// Its position in [`Value::all`].
    pub fn index(self) -> usize {
        self.0.into()
    }

    /// The local name of its class.
    pub fn name(self) -> &'static str {
        &VOCABULARY.entries[self.index()].name
    }

    /// Its name as the paper spells it: `very-light-vivid-green`.
    pub fn words(self) -> String {
        let mut words = String::new();
        for letter in self.name().chars() {
            words.extend((letter.is_uppercase() && !words.is_empty()).then_some('-'));
            words.push(letter.to_ascii_lowercase());
        }
        words
    }

    /// What it says of a region, to follow "It": "has a speckled texture".
    pub fn phrase(self) -> String {
        let words = self.words().replace('-', " ");
        match self.feature() {
            Feature::Colour => format!("is {words} in colour"),
            Feature::Texture => format!("has a {words} texture"),
            Feature::Contrast | Feature::Grain | Feature::Edges => format!("has {words}"),
            Feature::Background if words == "true" => "touches the border".to_owned(),
            Feature::Background => "does not touch the border".to_owned(),
            Feature::Height => format!("lies in the {words} part of the frame"),
            Feature::Top => format!("reaches up to the {} part of the frame", words.trim_end_matches(" top")),
            Feature::Bottom => format!("reaches down to the {} part of the frame", words.trim_end_matches(" bottom")),
            Feature::Size | Feature::Shape => format!("is {words}"),
        }
    }

    /// The feature that it belongs to.
    pub fn feature(self) -> Feature {
        VOCABULARY.entries[self.index()].feature
    }

    /// Itself, and then its superclasses.
    pub fn with_superclasses(self) -> impl Iterator<Item = Self> {
        [self].into_iter().chain(self.superclasses().iter().copied())
    }

    /// All its superclasses, direct or not.
    pub fn superclasses(self) -> &'static [Self] {
        &VOCABULARY.entries[self.index()].superclasses
    }
}

struct Entry {
    feature: Feature,
    name: String,
    superclasses: Vec<Value>,
}

/// The measured values of each feature in turn, then the superclasses that are never measured themselves.
struct Vocabulary {
    entries: Vec<Entry>,
    starts: Vec<usize>,
}

static VOCABULARY: LazyLock<Vocabulary> = LazyLock::new(|| {
    let mut entries = Vec::new();
    let mut starts = Vec::new();
    let mut pending = Vec::new();
    for feature in Feature::ALL {
        starts.push(entries.len());
        for (name, superclasses) in feature.names() {
            pending.push(superclasses);
            entries.push(Entry { feature, name, superclasses: Vec::new() });
        }
    }
    let mut positions: rustc_hash::FxHashMap<String, usize> = entries.iter().map(|e| e.name.clone()).zip(0..).collect();
    for (value, superclasses) in pending.into_iter().enumerate() {
        for name in superclasses {
            let position = *positions.entry(name.clone()).or_insert_with(|| {
                entries.push(Entry { feature: entries[value].feature, name, superclasses: Vec::new() });
                entries.len() - 1
            });
            entries[value].superclasses.push(Value(position as u16));
        }
    }
    Vocabulary { entries, starts }
});
