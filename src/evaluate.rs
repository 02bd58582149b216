//! Annotations against the truth, pixel by pixel.

use std::collections::BTreeMap;
use std::fmt;

use rayon::prelude::*;
use serde::Serialize;

use crate::annotate::{Analysed, Annotator, Error, GUIDE_SIDE};
use crate::dataset::{Dataset, LabelMask};
use crate::knowledge::{self, ConceptId, Domain, Knowledge};
use crate::segment;

/// How many confusions the text shows.
const SHOWN_CONFUSIONS: usize = 10;

/// How well one label is found, in percent.
#[derive(Clone, Debug, Serialize)]
pub struct Score {
    /// The dataset's label.
    pub concept: String,
    /// Of the pixels given this label, how many have it; `None` if none was given it.
    pub precision: Option<f64>,
    /// Of the pixels that have it, how many were given it.
    pub recall: f64,
    /// Intersection over union.
    pub iou: f64,
    /// Its share of the labelled pixels.
    pub share: f64,
}

/// One label taken for another.
#[derive(Clone, Debug, Serialize)]
pub struct Confusion {
    /// The dataset's label.
    pub truth: String,
    /// What was given.
    pub predicted: String,
    /// The share of all labelled pixels, in percent.
    pub share: f64,
}

/// Accuracy in percent.
#[derive(Clone, Debug, Serialize)]
pub struct Alone {
    /// Pixel accuracy.
    pub pixel: f64,
    /// Mean intersection over union.
    pub miou: f64,
}

/// Accuracy on a dataset, in percent. Unlabelled pixels are left out, and Unknown counts as wrong.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Evaluation {
    /// How many photos were scored.
    pub photos: usize,
    /// Pixel accuracy.
    pub pixel: f64,
    /// Mean recall over the labels that occur.
    pub class: f64,
    /// Mean intersection over union, over the labels that occur.
    pub miou: f64,
    /// The accuracy of the appearance scorer without the ontology; `None` without appearance.
    pub appearance_alone: Option<Alone>,
    /// How many labels constraints withdrew.
    pub withdrawn: usize,
    /// How many shapes of the dataset cover no pixel.
    pub empty_shapes: usize,
    /// Each label that occurs.
    pub concepts: Vec<Score>,
    /// Every confusion, the greatest first.
    pub confusions: Vec<Confusion>,
}

/// Pixels by true and given label, as positions in [`Labels::names`].
type Pixels = BTreeMap<(usize, usize), u64>;

#[derive(Default)]
struct Tally {
    pixels: Pixels,
    /// The same for appearance alone.
    alone: Pixels,
    withdrawn: usize,
    empty_shapes: usize,
}

/// The dataset's labels, and after them the domain's concepts for what matches none of those.
struct Labels<'a> {
    domain: &'a Domain,
    names: Vec<&'a str>,
    concepts: Vec<Option<ConceptId>>,
    /// The concepts that a region can be given.
    given: Vec<ConceptId>,
    /// For each label, the first that means the same.
    canonical: Vec<usize>,
}

impl<'a> Labels<'a> {
    fn new(labels: &'a [String], knowledge: &'a Knowledge) -> Self {
        let domain = knowledge.domain();
        let concepts: Vec<_> =
            labels.iter().map(|label| domain.find(label).filter(|&id| id != ConceptId::UNKNOWN)).collect();
        let same = |a: usize, b: usize| concepts[a].is_some() && concepts[a] == concepts[b];
        let canonical =
            (0..labels.len()).map(|label| (0..label).find(|&other| same(label, other)).unwrap_or(label)).collect();
        let names = labels.iter().map(String::as_str).chain(domain.ids().map(|id| domain.name(id))).collect();
        Self { domain, names, concepts, given: knowledge.labels().collect(), canonical }
    }

    /// The label that a region counts as: its own, or else the most specific that it is in, so Sea is right where the
    /// truth says water. Sand that is a Beach counts as that, unless Beach is a label that it could have been given.
    fn of(&self, given: ConceptId, types: &[ConceptId]) -> usize {
        let labels = self.concepts.iter().enumerate().filter_map(|(label, concept)| Some((label, (*concept)?)));
        let own = labels.clone().filter(|&(_, concept)| concept == given);
        let has_own = own.clone().next().is_some();
        let above = labels.clone().filter(|&(_, concept)| self.domain.is_a(given, concept));
        let derived =
            labels.filter(|(_, concept)| types.contains(concept) && !(has_own && self.given.contains(concept)));
        let is_below = |a, b| self.domain.is_a(a, b) && !self.domain.is_a(b, a);
        let best =
            own.chain(above).chain(derived).reduce(|best, next| if is_below(next.1, best.1) { next } else { best });
        best.map_or(self.concepts.len() + given.index(), |(label, _)| label)
    }

    /// Counts the labelled pixels of a mask. `regions` has each pixel's region, and `given` each region's label.
    fn compare(&self, truth: &LabelMask, regions: &[u16], given: &[usize]) -> Pixels {
        let (mut pixels, mut done) = (Pixels::new(), 0);
        for run in regions.chunk_by(|a, b| a == b) {
            for part in truth.values[done..][..run.len()].chunk_by(|a, b| a == b).filter(|part| part[0] != 0) {
                *pixels.entry((self.canonical[usize::from(part[0]) - 1], given[usize::from(run[0])])).or_insert(0) +=
                    part.len() as u64;
            }
            done += run.len();
        }
        pixels
    }
}

impl Annotator {
    /// Annotates each photo of a dataset as `annotate --export masks` would, and compares. `tick` is called for each.
    pub fn evaluate(&self, dataset: &Dataset, tick: impl Fn() + Sync) -> Result<Evaluation, Error> {
        evaluate(self, dataset, tick)
    }
}

fn evaluate(annotator: &Annotator, dataset: &Dataset, tick: impl Fn() + Sync) -> Result<Evaluation, Error> {
    annotator.warm_up()?;
    let labels = Labels::new(dataset.labels(), annotator.knowledge());
    let tally = |index| -> Result<Tally, Error> {
        let load = |side| dataset.load(index, side).map_err(knowledge::Error::from);
        let truth = load(annotator.setup().quality.side())?;
        let analysed = Analysed {
            analysis: annotator.analyser()?.analyse(&truth.photo),
            path: truth.path,
            id: truth.id,
            aliases: Vec::new(),
            taken: None,
        };
        let annotation = annotator.reason(&analysed, None)?.annotation;
        let guide = annotation.needs_guide().then(|| load(GUIDE_SIDE)).transpose()?;
        let (size, guide) = ((annotation.width, annotation.height), guide.as_ref().map(|guide| &guide.photo.pixels));
        let given: Vec<usize> =
            annotation.regions.iter().map(|region| labels.of(region.concept, &region.types)).collect();
        let pixels = labels.compare(&truth.mask, &annotation.enlarged(size, guide), &given);
        let looks: Option<Vec<usize>> =
            annotation.segments.iter().map(|segment| Some(labels.of(segment.looks_like?, &[]))).collect();
        let alone = looks
            .map(|looks| labels.compare(&truth.mask, &segment::enlarge(&annotation.segment_map, size, guide), &looks));
        tick();
        Ok(Tally {
            pixels,
            alone: alone.unwrap_or_default(),
            withdrawn: annotation.withdrawals.len(),
            empty_shapes: truth.empty_shapes,
        })
    };
    let total = (0..dataset.len()).into_par_iter().map(tally).try_reduce(Tally::default, |mut sum, one| {
        for (sum, one) in [(&mut sum.pixels, one.pixels), (&mut sum.alone, one.alone)] {
            one.into_iter().for_each(|(pair, count)| *sum.entry(pair).or_insert(0) += count);
        }
        Ok(Tally { withdrawn: sum.withdrawn + one.withdrawn, empty_shapes: sum.empty_shapes + one.empty_shapes, ..sum })
    })?;
    let alone = (!total.alone.is_empty()).then(|| score(&total.alone, &labels.names));
    Ok(Evaluation {
        photos: dataset.len(),
        appearance_alone: alone.map(|alone| Alone { pixel: alone.pixel, miou: alone.miou }),
        withdrawn: total.withdrawn,
        empty_shapes: total.empty_shapes,
        ..score(&total.pixels, &labels.names)
    })
}

fn score(pixels: &Pixels, names: &[&str]) -> Evaluation {
    let count = |wanted: &dyn Fn(usize, usize) -> bool| {
        pixels.iter().filter(|((truth, given), _)| wanted(*truth, *given)).map(|(_, &count)| count).sum::<u64>() as f64
    };
    let percent = |part: f64, whole: f64| (1e4 * part / whole.max(1.0)).round() / 100.0;
    let all = count(&|_, _| true);
    let concept = |label: usize| {
        let (actual, claimed) = (count(&|truth, _| truth == label), count(&|_, given| given == label));
        let right = count(&|truth, given| truth == label && given == label);
        (actual > 0.0).then(|| Score {
            concept: names[label].to_owned(),
            precision: (claimed > 0.0).then(|| percent(right, claimed)),
            recall: percent(right, actual),
            iou: percent(right, actual + claimed - right),
            share: percent(actual, all),
        })
    };
    let concepts: Vec<Score> = (0..names.len()).filter_map(concept).collect();
    let mean = |of: fn(&Score) -> f64| percent(concepts.iter().map(of).sum::<f64>() / 100.0, concepts.len() as f64);
    let mut wrong: Vec<_> = pixels.iter().filter(|((truth, given), _)| truth != given).collect();
    wrong.sort_by_key(|&(_, &count)| std::cmp::Reverse(count));
    let confusion = |(&(truth, given), &count): (&(usize, usize), &u64)| Confusion {
        truth: names[truth].to_owned(),
        predicted: names[given].to_owned(),
        share: percent(count as f64, all),
    };
    Evaluation {
        pixel: percent(count(&|truth, given| truth == given), all),
        class: mean(|score| score.recall),
        miou: mean(|score| score.iou),
        confusions: wrong.into_iter().map(confusion).collect(),
        concepts,
        ..Evaluation::default()
    }
}

impl fmt::Display for Evaluation {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        writeln!(out, "Photos          {:5}", self.photos)?;
        writeln!(
            out,
            "Pixel accuracy  {:5.1} %\nClass accuracy  {:5.1} %\nMean IoU        {:5.1} %",
            self.pixel, self.class, self.miou
        )?;
        if let Some(Alone { pixel, miou }) = self.appearance_alone {
            writeln!(out, "Appearance alone would give {pixel:.1} % of pixels and a mean IoU of {miou:.1} %")?;
        }
        writeln!(out, "Withdrawn       {:5} labels\n\nPrecision  Recall     IoU   Share  Concept", self.withdrawn)?;
        for Score { concept, precision, recall, iou, share } in &self.concepts {
            let precision = precision.map_or("-".to_owned(), |precision| format!("{precision:.1}"));
            writeln!(out, "{precision:>9} {recall:7.1} {iou:7.1} {share:7.1}  {concept}")?;
        }
        writeln!(out, "\nConfusions, as a share of all labelled pixels")?;
        let mut shown = self.confusions.iter().take(SHOWN_CONFUSIONS);
        shown.try_for_each(|Confusion { truth, predicted, share }| {
            writeln!(out, "{share:7.2} %  {truth} taken for {predicted}")
        })
    }
}
