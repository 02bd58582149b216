//! Annotations against the truth, pixel by pixel.

mod axioms;
mod cover;
mod labels;

use std::collections::BTreeMap;
use std::fmt;

use rayon::prelude::*;
use serde::Serialize;

use crate::annotate::{Annotator, Error, PlotLabeller};
use crate::dataset::{Dataset, Runs};
use crate::rounding::rounded;
use crate::{knowledge, segment};
use axioms::{AxiomUse, Uses};
use cover::CoverError;
pub use labels::Labels;
use labels::Pixels;

/// How many confusions the text shows, and how many learned axioms.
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
pub struct AppearanceBaseline {
    /// Pixel accuracy.
    pub pixel: f64,
    /// Mean intersection over union.
    pub miou: f64,
}

/// The pixels that got a superclass, for its subclasses were too close to call. All in percent.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Undecided {
    /// Their share of the labelled pixels.
    pub share: f64,
    /// How many of them the best subclass gets right.
    pub leaf_precision: f64,
    /// How many the superclass does.
    pub precision: f64,
}

/// Accuracy on a dataset, in percent. Unlabelled pixels are left out, and Unknown counts as wrong.
#[derive(Clone, Debug, Default, Serialize)]
pub struct Evaluation {
    /// How many photos were scored.
    pub photos: usize,
    /// How many of them were trained on, or have a lesson. There the user's own labels come back.
    pub trained_on: usize,
    /// Pixel accuracy.
    pub pixel: f64,
    /// Mean recall over the labels that occur.
    pub class: f64,
    /// Mean intersection over union, over the labels that occur.
    pub miou: f64,
    /// The accuracy of the appearance scorer without the ontology; `None` without appearance.
    pub appearance_alone: Option<AppearanceBaseline>,
    /// Where the label is a superclass. The other figures score the best subclass there.
    pub undecided: Undecided,
    /// How near cover is.
    pub cover: CoverError,
    /// Each constraint and each class of evidence that fired.
    pub axioms: Vec<AxiomUse>,
    /// How many labels constraints withdrew.
    pub withdrawn: usize,
    /// How many shapes of the dataset cover no pixel.
    pub empty_shapes: usize,
    /// Each label that occurs.
    pub concepts: Vec<Score>,
    /// Every confusion, the greatest first.
    pub confusions: Vec<Confusion>,
}

#[derive(Default)]
struct Tally {
    pixels: Pixels,
    /// The same for appearance alone.
    alone: Pixels,
    /// Undecided pixels: all, those that the best subclass gets right, and those that the superclass does.
    undecided: [u64; 3],
    cover: cover::Sums,
    axioms: Uses,
    withdrawn: usize,
    empty_shapes: usize,
    trained_on: usize,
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
        let truth = annotator.setup().quality.decode(load, |truth| &truth.photo)?;
        let analysed = annotator.analyse_pixels(&truth.path, truth.id, &truth.photo, false)?;
        let reasoned = annotator.reason(&analysed, None)?;
        let annotation = &reasoned.annotation;
        let guide = annotation.needs_guide().then(|| load(crate::annotate::GUIDE_SIDE)).transpose()?;
        let size = (annotation.width, annotation.height);
        let guide = guide.as_ref().map(|guide| &guide.photo.pixels);
        let mut one =
            Tally { withdrawn: annotation.withdrawals.len(), empty_shapes: truth.empty_shapes, ..Tally::default() };
        let each = Vec::from_iter(0..annotation.segments.len());
        one.trained_on = annotator.was_trained_on(&analysed).into();
        for ((label, region), count) in labels.compare(&truth.mask, &annotation.enlarged(size, guide), &each) {
            let region = &annotation.regions[region];
            let [leaf, shown] = [region.leaf, region.concept].map(|concept| labels.of(concept, &region.types));
            *one.pixels.entry((label, if shown == label { shown } else { leaf })).or_insert(0) += count;
            let is_within = shown == label
                || labels.concepts[label].is_some_and(|true_concept| labels.domain.is_a(true_concept, region.concept));
            for (sum, counts) in one.undecided.iter_mut().zip([true, leaf == label, is_within || leaf == label]) {
                *sum += count * u64::from(counts && region.leaf != region.concept);
            }
        }
        if let Some(alone) = reasoned.by_appearance_alone() {
            let (map, region_of) = annotation.segment_map.joined(&Vec::from_iter(alone.iter().map(|id| id.index())));
            let mut given = vec![0; map.count()];
            for (&concept, region) in alone.iter().zip(region_of) {
                given[region] = labels.of(concept, &[]);
            }
            one.alone = labels.compare(&truth.mask, &segment::snap(&map, size, guide, &|_| false), &given);
        }
        let mut main = BTreeMap::new();
        let map = &annotation.segment_map;
        let coarse_truth = truth.mask.resized(map.width() as u32, map.height() as u32);
        for ((label, segment), count) in labels.compare(&coarse_truth, map.ids(), &each) {
            main.entry(segment)
                .and_modify(|best: &mut (u64, usize)| *best = (*best).max((count, label)))
                .or_insert((count, label));
        }
        for (segment, (_, label)) in main {
            one.axioms.add(annotator.knowledge(), &reasoned, segment, |concept| {
                labels.of(annotator.knowledge().class_for(concept, &[]), &[]) == label
            });
        }
        if let Ok(within) = PlotLabeller::new(annotator, &analysed).count_within(&Runs::from(&truth.mask)) {
            one.cover = cover::compare(&labels, &one.pixels, &within.annotation);
        }
        tick();
        Ok(one)
    };
    let total = (0..dataset.len()).into_par_iter().map(tally).try_reduce(Tally::default, |mut sum, one| {
        for (sum, one) in [(&mut sum.pixels, one.pixels), (&mut sum.alone, one.alone)] {
            for (pair, count) in one {
                *sum.entry(pair).or_insert(0) += count;
            }
        }
        for (sum, one) in sum.undecided.iter_mut().zip(one.undecided) {
            *sum += one;
        }
        for (sum, one) in sum.cover.iter_mut().zip(one.cover) {
            *sum += one;
        }
        sum.axioms.absorb(one.axioms);
        sum.withdrawn += one.withdrawn;
        sum.empty_shapes += one.empty_shapes;
        sum.trained_on += one.trained_on;
        Ok(sum)
    })?;
    let scored = score(&total.pixels, &labels.names);
    let [undecided, by_leaf, by_superclass] = total.undecided.map(|count| count as f64);
    let alone = (!total.alone.is_empty()).then(|| score(&total.alone, &labels.names));
    Ok(Evaluation {
        photos: dataset.len(),
        appearance_alone: alone.map(|alone| AppearanceBaseline { pixel: alone.pixel, miou: alone.miou }),
        withdrawn: total.withdrawn,
        empty_shapes: total.empty_shapes,
        trained_on: total.trained_on,
        undecided: Undecided {
            share: percent(undecided, total.pixels.values().sum::<u64>() as f64),
            leaf_precision: percent(by_leaf, undecided),
            precision: percent(by_superclass, undecided),
        },
        cover: CoverError::new(total.cover, dataset.len() * scored.concepts.len()),
        axioms: total.axioms.finish(),
        ..scored
    })
}

fn percent(part: f64, whole: f64) -> f64 {
    rounded(100.0 * part / whole.max(1.0), 2)
}

fn score(pixels: &Pixels, names: &[&str]) -> Evaluation {
    let count = |wanted: &dyn Fn(usize, usize) -> bool| {
        pixels.iter().filter(|((truth, given), _)| wanted(*truth, *given)).map(|(_, &count)| count).sum::<u64>() as f64
    };

    let all = count(&|_, _| true);
    let concept = |label: usize| {
        let actual = count(&|truth, _| truth == label);
        let claimed = count(&|_, given| given == label);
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
        if self.trained_on > 0 {
            writeln!(
                out,
                "Trained on      {:5} of them. There your own labels come back, so these figures are too high: evaluate on other photos",
                self.trained_on
            )?;
        }
        writeln!(
            out,
            "Pixel accuracy  {:5.1} %\nClass accuracy  {:5.1} %\nMean IoU        {:5.1} %",
            self.pixel, self.class, self.miou
        )?;
        if let Some(AppearanceBaseline { pixel, miou }) = self.appearance_alone {
            writeln!(out, "Appearance alone would give {pixel:.1} % of pixels and a mean IoU of {miou:.1} %")?;
        }
        let Undecided { share, leaf_precision, precision } = &self.undecided;
        let CoverError { error, error_of_masks, within_interval } = &self.cover;
        if *share > 0.0 {
            writeln!(
                out,
                "{share:.1} % of pixels got a superclass, which is right for {precision:.1} % of them, and the best subclass for {leaf_precision:.1} %"
            )?;
        }
        writeln!(
            out,
            "Cover is off by {error:.2} points, and that of the masks by {error_of_masks:.2}. {within_interval:.0} % of its intervals hold the truth"
        )?;
        writeln!(out, "Withdrawn       {:5} labels\n\nPrecision  Recall     IoU   Share  Concept", self.withdrawn)?;
        for Score { concept, precision, recall, iou, share } in &self.concepts {
            let precision = precision.map_or("-".to_owned(), |precision| format!("{precision:.1}"));
            writeln!(out, "{precision:>9} {recall:7.1} {iou:7.1} {share:7.1}  {concept}")?;
        }
        writeln!(out, "\n  Fired   Fixed   Broke  Axiom, in segments")?;
        let written = self.axioms.iter().filter(|axiom| !axiom.learned).count();
        for AxiomUse { name, fired, fixed, broke, fitted_weight, .. } in
            self.axioms.iter().take(written + SHOWN_CONFUSIONS)
        {
            let fitted = fitted_weight.map_or(String::new(), |weight| format!(", best with a weight of {weight}"));
            writeln!(out, "{fired:7} {fixed:7} {broke:7}  {name}{fitted}")?;
        }
        writeln!(out, "\nConfusions, as a share of all labelled pixels")?;
        let mut shown = self.confusions.iter().take(SHOWN_CONFUSIONS);
        shown.try_for_each(|Confusion { truth, predicted, share }| {
            writeln!(out, "{share:7.2} %  {truth} taken for {predicted}")
        })
    }
}
