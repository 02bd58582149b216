//! The paper's two experiments: how well references are retrieved, and how well classes are named.

use std::collections::{BTreeSet, HashSet};

use rayon::prelude::*;
use serde::Serialize;

use super::gallery::describe_all;
use super::ranking::{ANSWERS, Comparison};
use super::table::key;
use super::{Descriptor, Error, Folder, Gallery, Method, Notes, Warning};
use crate::vit::{Network, Progress};

/// A gallery's results on photos of known classes. Shares are in percent.
#[derive(Debug, Serialize)]
pub struct Evaluation {
    /// The number of photos scored.
    pub photos: usize,
    /// How often the default method has the right class first.
    pub top1: f64,
    /// How often it has it among the first three.
    pub top3: f64,
    /// How often a photo was taken to be near no reference.
    pub far: f64,
    /// The paper's Table 1.
    pub methods: Vec<Accuracy>,
    /// The paper's Figure 4: the gallery's weights, the tree's, equal ones, and each descriptor alone.
    pub weights: Vec<Retrieval>,
}

/// A column of the paper's Table 1.
#[derive(Debug, Serialize)]
pub struct Accuracy {
    /// The method.
    pub method: Method,
    /// How often the right class came first, second and third.
    pub ranked: [f64; 3],
}

/// How one choice of weights does.
#[derive(Debug, Serialize)]
pub struct Retrieval {
    /// `gallery`, `tree`, `equal`, or a descriptor's name.
    pub name: &'static str,
    /// How often the default method has the right class first.
    pub top1: f64,
    /// How often it has it among the first three.
    pub top3: f64,
    /// The mean precision of the nearest 1 to 15 references.
    pub precision: Vec<f64>,
    /// Their mean recall.
    pub recall: Vec<f64>,
}

/// What became of one photo.
struct Trial {
    is_near: bool,
    /// The place of the right class by each method.
    by_method: [usize; 4],
    /// For each choice of weights, that place, and how many of the nearest 1 to 15 references are right.
    by_weights: Vec<(usize, Vec<usize>)>,
    /// The references of its class.
    relevant: usize,
}

impl Gallery {
    /// Ranks each photo of `folder`, whose subfolders are named after the right classes.
    pub fn evaluate(
        &self,
        folder: &Folder,
        network: Option<&Network>,
        progress: Progress,
        notes: &mut Notes,
    ) -> Result<Evaluation, Error> {
        let keys: Vec<_> = self.classes().iter().map(|class| key(&class.name)).collect();
        let class_of = |name: &str| keys.iter().position(|known| *known == key(name));
        let (known, unknown): (Vec<_>, Vec<_>) =
            folder.examples.iter().partition(|example| class_of(&example.class).is_some());
        if known.is_empty() {
            return Err(Error::NoKnownClass(folder.root.clone()));
        }
        let unknown: BTreeSet<_> = unknown.iter().map(|example| example.class.clone()).collect();
        notes.warnings.extend(unknown.into_iter().map(Warning::UnknownClass));
        let photos = describe_all(&known, self.needed(network)?, &[], progress, notes);
        if photos.is_empty() {
            return Err(Error::NoPhotos(folder.root.clone()));
        }
        let references: HashSet<_> = self.references().iter().map(|reference| &reference.id).collect();
        let count = photos.iter().filter(|(_, photo)| references.contains(&photo.id)).count();
        notes.warnings.extend((count > 0).then_some(Warning::SeenBefore { count }));

        let choices = self.choices_of_weights();
        let trials: Vec<Trial> = (photos.par_iter())
            .filter_map(|(example, photo)| {
                let class = &self.classes()[class_of(&example.class)?].name;
                let comparison = Comparison::new(self, &photo.descriptors);
                let place = |weights, method| {
                    comparison.classes(weights, method).iter().take_while(|ranked| ranked.class.name != *class).count()
                };
                let hits = |weights| {
                    let is_right: Vec<_> = comparison
                        .references(weights)
                        .iter()
                        .take(ANSWERS)
                        .map(|ranked| ranked.reference.class == *class)
                        .collect();
                    (1..=is_right.len())
                        .map(|answers| is_right[..answers].iter().filter(|&&is_right| is_right).count())
                        .collect()
                };
                Some(Trial {
                    is_near: self.is_near(&photo.descriptors),
                    by_method: Method::ALL.map(|method| place(&self.metric().weights, method)),
                    by_weights: choices
                        .iter()
                        .map(|(_, weights)| (place(weights, Method::default()), hits(weights)))
                        .collect(),
                    relevant: self.references().iter().filter(|reference| reference.class == *class).count(),
                })
            })
            .collect();
        Ok(summarise(&trials, choices.iter().map(|(name, _)| *name)))
    }

    fn choices_of_weights(&self) -> Vec<(&'static str, Vec<f32>)> {
        let metric = self.metric();
        let count = metric.weights.len();
        let mut choices = vec![("gallery", metric.weights.clone())];
        choices.extend(
            metric
                .training
                .iter()
                .filter(|tree| tree.weights != metric.weights)
                .map(|tree| ("tree", tree.weights.clone())),
        );
        choices.push(("equal", vec![1.0 / count as f32; count]));
        let alone = |descriptor: &Descriptor| {
            (descriptor.name(), (0..count).map(|at| f32::from(at == *descriptor as usize)).collect())
        };
        choices.extend(Descriptor::ALL.iter().take(count).map(alone));
        choices
    }
}

fn summarise(trials: &[Trial], names: impl Iterator<Item = &'static str>) -> Evaluation {
    let percent = |share: &dyn Fn(&Trial) -> f64| 100.0 * trials.iter().map(share).sum::<f64>() / trials.len() as f64;
    let accuracy = |method: Method| Accuracy {
        method,
        ranked: [0, 1, 2].map(|place| percent(&|trial| f64::from(trial.by_method[method as usize] == place))),
    };
    let retrieval = |(choice, name): (usize, &'static str)| {
        let [top1, top3] = [1, 3].map(|places| percent(&|trial| f64::from(trial.by_weights[choice].0 < places)));
        let points = 0..trials[0].by_weights[choice].1.len();
        let hits = |trial: &Trial, point: usize| trial.by_weights[choice].1[point] as f64;
        let precision = points.clone().map(|point| percent(&|trial| hits(trial, point) / (point + 1) as f64)).collect();
        let recall = points.map(|point| percent(&|trial| hits(trial, point) / trial.relevant as f64)).collect();
        Retrieval { name, top1, top3, precision, recall }
    };
    let weights: Vec<_> = names.enumerate().map(retrieval).collect();
    Evaluation {
        photos: trials.len(),
        top1: weights[0].top1,
        top3: weights[0].top3,
        far: percent(&|trial| f64::from(!trial.is_near)),
        methods: Method::ALL.map(accuracy).into(),
        weights,
    }
}
