//! Adds up a picture's tiles to one annotation, which has a region for each set of types.

use std::collections::BTreeMap;
use std::path::Path;

use super::tile::Tile;
use crate::annotate::cover::ColourSums;
use crate::annotate::mosaic::Mosaic;
use crate::annotate::{Annotation, Greenness, Region, Segment, Share};
use crate::dataset::Runs;
use crate::knowledge::{ConceptId, Knowledge};
use crate::photo::ContentId;
use crate::segment::Partition;

/// The key of pixels without content.
pub(super) const NO_CONTENT: u16 = 0;

/// All pixels of one label and one set of types.
struct Part {
    concept: ConceptId,
    types: Vec<ConceptId>,
    area: f64,
    /// The sum of its pixels' degrees.
    degrees: f64,
    /// Left, top, right and bottom.
    bounds: [u32; 4],
}

impl Part {
    fn new(concept: ConceptId, types: Vec<ConceptId>) -> Self {
        Self { concept, types, area: 0.0, degrees: 0.0, bounds: [u32::MAX, u32::MAX, 0, 0] }
    }
}

pub(super) struct Totals {
    /// By their keys.
    parts: Vec<Part>,
    /// Each label's margin, in pixels. Tiles of one picture err alike, so theirs add up.
    margins: BTreeMap<ConceptId, f64>,
    trusted_area: f64,
    colours: ColourSums,
    vegetation_colours: ColourSums,
}

impl Default for Totals {
    fn default() -> Self {
        Self {
            parts: vec![Part::new(ConceptId::UNKNOWN, Vec::new())],
            margins: BTreeMap::from([(ConceptId::UNKNOWN, 0.0)]),
            trusted_area: 0.0,
            colours: ColourSums::default(),
            vegetation_colours: ColourSums::default(),
        }
    }
}

impl Totals {
    /// Counts the part that a tile decides, which starts at `left` and `top`. Returns its pixels' keys.
    pub fn add(&mut self, tile: Tile, (left, top): (u32, u32)) -> Runs {
        let Tile { annotation, mut regions, colours, vegetation_colours } = tile;
        let keys: Vec<u16> = annotation.regions.iter().map(|region| self.key_of(region)).collect();
        let key_of = |region: u16| keys.get(usize::from(region)).copied().unwrap_or(NO_CONTENT);
        let mut content = 0.0;
        for stretch in regions.stretches().filter(|stretch| key_of(stretch.label) != NO_CONTENT) {
            let part = &mut self.parts[usize::from(key_of(stretch.label))];
            let area = stretch.columns.len() as f64;
            part.area += area;
            part.degrees += area * f64::from(annotation.regions[usize::from(stretch.label)].degree);
            part.bounds = [
                part.bounds[0].min(left + stretch.columns.start),
                part.bounds[1].min(top + stretch.y),
                part.bounds[2].max(left + stretch.columns.end),
                part.bounds[3].max(top + stretch.y + 1),
            ];
            content += area;
        }
        for share in &annotation.shares {
            *self.margins.entry(share.concept).or_default() += content * f64::from(share.margin);
        }
        if annotation.trusted {
            self.trusted_area += content;
        }
        self.colours.absorb(colours);
        self.vegetation_colours.absorb(vegetation_colours);
        regions.relabel(key_of);
        regions
    }

    fn key_of(&mut self, region: &Region) -> u16 {
        if region.cover == 0.0 {
            return NO_CONTENT;
        }
        let is_its = |part: &Part| part.concept == region.concept && part.types == region.types;
        let key = (1..self.parts.len()).find(|&key| is_its(&self.parts[key])).unwrap_or_else(|| {
            self.parts.push(Part::new(region.concept, region.types.clone()));
            self.parts.len() - 1
        });
        key as u16
    }

    /// The whole picture's annotation. `factor` is how much the tiles were reduced.
    pub fn annotation(
        self,
        knowledge: &Knowledge,
        path: &Path,
        taken: Option<String>,
        mut mosaic: Mosaic,
        (width, height): (u32, u32),
        factor: u32,
    ) -> Annotation {
        let (map_width, map_height) = mosaic.overview.dimensions();
        let overview_keys = std::mem::take(&mut mosaic.overview_keys);
        let map =
            Partition::from_keys(map_width as usize, map_height as usize, overview_keys.iter().map(|&key| key.into()));
        // The map's regions come first, and then those that are too small to show in it.
        let mut keys = map.sample(&overview_keys);
        let unseen: Vec<u16> = (0..self.parts.len() as u16).filter(|key| !keys.contains(key)).collect();
        keys.extend(unseen);
        mosaic.region_of = vec![0; keys.len()];
        for (region, &key) in (0..).zip(&keys) {
            mosaic.region_of[usize::from(key)] = region;
        }

        let content: f64 = self.parts.iter().map(|part| part.area).sum();
        let region = |&key: &u16| {
            let part = &self.parts[usize::from(key)];
            let bounds = if part.area > 0.0 { part.bounds } else { [0; 4] };
            let [left, top, right, bottom] = bounds.map(|at| at * factor);
            let cover = (part.area / content.max(1.0)) as f32;
            Region {
                concept: part.concept,
                leaf: part.concept,
                types: part.types.clone(),
                degree: (part.degrees / part.area.max(1.0)) as f32,
                cover,
                bbox: [left, top, right.min(width) - left, bottom.min(height) - top],
                counts: cover >= knowledge.domain().concept(part.concept).least_cover,
                taught: None,
                facts: Vec::new(),
                zones: Default::default(),
            }
        };
        let regions: Vec<Region> = keys.iter().map(region).collect();
        let segment = |(index, region): (usize, &Region)| Segment {
            concept: region.concept,
            degree: region.degree,
            region: index,
            taught: None,
        };
        Annotation {
            path: path.to_owned(),
            id: ContentId::of_file(&mosaic.overview),
            taken,
            width,
            height,
            segment_map: map.clone(),
            is_pooled: knowledge.space().is_some(),
            has_own_classes: knowledge.chosen_classes().is_some(),
            content: None,
            drawings: Vec::new(),
            mosaic: Some(mosaic.into()),
            segments: regions.iter().enumerate().map(segment).collect(),
            map,
            regions,
            links: Vec::new(),
            scenes: Vec::new(),
            conditions: Vec::new(),
            trusted: 2.0 * self.trusted_area > content,
            plot: None,
            shares: self.shares(content),
            missed: Vec::new(),
            greenness: Greenness { gcc: self.colours.gcc(), vegetation_gcc: self.vegetation_colours.gcc() },
            withdrawals: Vec::new(),
        }
    }

    fn shares(&self, content: f64) -> Vec<Share> {
        if content == 0.0 {
            return vec![Share { concept: ConceptId::UNKNOWN, share: 1.0, margin: 0.0 }];
        }
        let share = |(&concept, margin): (&ConceptId, &f64)| {
            let area: f64 = self.parts.iter().filter(|part| part.concept == concept).map(|part| part.area).sum();
            Share { concept, share: (area / content) as f32, margin: (margin / content) as f32 }
        };
        let mut shares: Vec<Share> = self.margins.iter().map(share).collect();
        shares.retain(|share| share.share > 0.0 || share.concept == ConceptId::UNKNOWN);
        shares.sort_by(|a, b| b.share.total_cmp(&a.share));
        shares
    }
}
