//! From what the user stored to the layer that labels photos, reusing whatever is still up to date.
//!
//! There are up to three layers, each made from the one before: the shipped one, the one trained on datasets, and the
//! one with the taught regions. So teaching never waits for training, and forgetting restores the earlier results.

use std::borrow::Cow;

use rayon::prelude::*;

use super::shipped;
use crate::analysis::{self, Analysis, Quality};
use crate::files;
use crate::knowledge::learn::{self, Hints, Layer, MeasuredExample, Measurements, TrainingMode};
use crate::knowledge::ontology::domain::Domain;
use crate::knowledge::ontology::upgrade;
use crate::knowledge::storage::example::{self, Damaged, Example, Role};
use crate::knowledge::storage::store::{Settings, Store, space_name};
use crate::knowledge::{Error, Result, Setup, Stamps};
use crate::logic::Ontology;
use crate::vit::Space;

/// How many photos are held in memory at once while their analyses are made.
const BATCH: usize = 256;

/// Everything that people made.
pub struct Sources {
    pub settings: Settings,
    pub examples: Vec<Example>,
    /// The examples that are set aside.
    pub damaged: Vec<Damaged>,
    pub ontologies: Vec<Ontology>,
    /// The IRIs of shipped concepts whose names the user has defined otherwise.
    pub overruled: Vec<String>,
    /// What the history is to call the change at hand, if its newest example does not tell.
    pub doing: Option<String>,
}

/// One round of training.
struct Stage<'a> {
    slot: String,
    /// Identifies all its input, the earlier stages included.
    key: blake3::Hash,
    examples: Vec<&'a Example>,
    mode: TrainingMode,
}

impl Sources {
    /// From what is stored and written. A domain ontology that began as an earlier release's gains what is new.
    pub fn new(
        mut settings: Settings,
        examples: Vec<Example>,
        damaged: Vec<Damaged>,
        mut ontologies: Vec<Ontology>,
    ) -> Self {
        let mut overruled = Vec::new();
        if settings.scratch.is_none() {
            settings.origin = upgrade::origin(&ontologies[0], settings.origin);
            overruled = upgrade::to_shipped(&mut ontologies[0], settings.origin, &examples);
        }
        Self { settings, examples, damaged, ontologies, overruled, doing: None }
    }

    /// The space of a run. It has none if it was asked to leave appearance out, or if training did.
    pub fn space(&self, setup: &Setup) -> Option<Space> {
        setup.space().filter(|_| !self.settings.classic)
    }

    /// The domain, with the concepts that only `layer` and the examples name.
    pub fn domain(&self, layer: &Layer) -> Result<Domain> {
        Domain::new(
            &self.ontologies,
            layer.terms().chain(self.examples.iter().flat_map(|example| &example.terms)),
            &self.settings.edits,
        )
    }

    /// The layer below the user's examples.
    pub fn base(&self, space: Option<Space>) -> Cow<'static, Layer> {
        self.base_of(space, || Cow::Borrowed(shipped::layer(space)))
    }

    /// The concepts of that layer, and nothing else of it.
    pub fn base_concepts(&self) -> Cow<'static, Layer> {
        self.base_of(None, || Cow::Owned(shipped::concepts()))
    }

    fn base_of(&self, space: Option<Space>, shipped: impl FnOnce() -> Cow<'static, Layer>) -> Cow<'static, Layer> {
        let mut layer = if self.settings.scratch.is_some() { Cow::Owned(Layer::empty(space)) } else { shipped() };
        for iri in &self.settings.hidden {
            layer.to_mut().hide(iri);
        }
        for iri in &self.overruled {
            layer.to_mut().remove(iri);
        }
        layer
    }

    /// The stages that have examples, and a key for all the input of the last layer.
    fn stages(&self, space: Option<Space>) -> (Vec<Stage<'_>>, blake3::Hash) {
        let Settings { scratch, weighing, hidden, edits, .. } = &self.settings;
        let mut hasher = blake3::Hasher::new();
        hasher.update(
            format!("{} {} {space:?} {weighing:?} {hidden:?} {:?}", analysis::VERSION, learn::VERSION, self.overruled)
                .as_bytes(),
        );
        hasher.update(if scratch.is_some() { &[] } else { shipped::stamp(space) });
        let (mut trained, taught): (Vec<_>, Vec<_>) =
            self.examples.iter().partition(|example| example.role == Role::Trained);
        // The order in which datasets came must not matter. That of lessons does, for a later one overrules.
        trained.sort_by_key(|example| example.photo);
        let mut stages = Vec::new();
        for (name, examples, mode) in
            [("trained", trained, TrainingMode::Train), ("taught", taught, TrainingMode::Teach)]
        {
            if mode == TrainingMode::Teach {
                hasher.update(format!("{edits:?}").as_bytes());
            }
            for example in &examples {
                hasher.update(example.digest().as_bytes());
            }
            let slot = format!("{name} {}", space_name(space));
            stages.extend((!examples.is_empty()).then(|| Stage { slot, key: hasher.finalize(), examples, mode }));
        }
        (stages, hasher.finalize())
    }

    /// A short name for everything that labels depend on.
    pub fn version(&self, space: Option<Space>) -> String {
        Stamps::version(self.stages(space).1, &self.ontologies)
    }

    pub fn stamps(&self, space: Option<Space>, domain: &Domain) -> Stamps {
        Stamps::new(self.stages(space).1, &self.ontologies, domain)
    }

    /// The last layer, unless it has to be made first.
    pub fn stored_layer(&self, store: Option<&Store>, space: Option<Space>) -> Result<Option<Layer>> {
        match (self.stages(space).0.last(), store) {
            (Some(stage), Some(store)) => stage.stored(store),
            _ => Ok(Some(self.base(space).into_owned())),
        }
    }

    /// The last layer. Whatever is missing or out of date is made and stored, and a damaged example is set aside.
    pub fn layer(&mut self, store: &Store, space: Option<Space>, setup: &Setup) -> Result<Layer> {
        loop {
            match self.derive(store, space, setup) {
                Err(Error::DamagedExample(id)) => {
                    store.set_aside(id)?;
                    self.damaged.extend(self.examples.extract_if(.., |example| example.id == id).map(Damaged::from));
                    self.warn_of_damage();
                }
                layer => return layer,
            }
        }
    }

    pub fn warn_of_damage(&self) {
        for example in &self.damaged {
            log::warn!(
                "{example} is damaged, and is set aside. Teach it again; `ontopic repair` removes the damaged one"
            );
        }
    }

    fn derive(&self, store: &Store, space: Option<Space>, setup: &Setup) -> Result<Layer> {
        let mut layer = self.base(space);
        for stage in self.stages(space).0 {
            if let Some(stored) = stage.stored(store)? {
                layer = Cow::Owned(stored);
                continue;
            }
            let domain = self.domain(&layer)?;
            let measured = measured_examples(store, &stage.examples, &domain, space, setup)?;
            layer = Cow::Owned(learn::extend(&layer, &domain, &measured, stage.mode, self.settings.weighing));
            store.put_layer(&stage.slot, stage.key, &files::pack(&*layer))?;
        }
        Ok(layer.into_owned())
    }
}

impl Stage<'_> {
    fn stored(&self, store: &Store) -> Result<Option<Layer>> {
        Ok(store.layer(&self.slot, self.key)?.and_then(|bytes| files::unpack(&bytes)))
    }
}

/// Pairs each example with its measurements. A lesson's are condensed and kept, unless its context counts, as for a
/// beach.
fn measured_examples<'a>(
    store: &Store,
    examples: &[&'a Example],
    domain: &Domain,
    space: Option<Space>,
    setup: &Setup,
) -> Result<Vec<MeasuredExample<'a>>> {
    let mut measured = Vec::new();
    let mut missing = Vec::new();
    for (index, &example) in examples.iter().enumerate() {
        // What a later lesson says of the same pixels overrules this one.
        let later = examples[index + 1..].iter().copied().take_while(|_| example.role != Role::Trained);
        let later: Vec<&Example> =
            later.filter(|later| later.photo == example.photo && later.overrules(example)).collect();
        let is_plain = |concept| learn::base_of(domain, concept) == concept;
        let key = (space.is_some()
            && example.role != Role::Trained
            && domain.resolve(&example.terms[0]).is_some_and(is_plain))
        .then(|| {
            let mut hasher = blake3::Hasher::new();
            hasher.update(&learn::VERSION.to_le_bytes());
            for example in later.iter().chain([&example]) {
                hasher.update(&example.packed_mask);
            }
            *hasher.finalize().as_bytes()
        });
        let bytes = if key.is_some() { store.measurements(example.id, space)? } else { None };
        let kept = bytes.and_then(|bytes| postcard::from_bytes::<([u8; 32], Measurements)>(&bytes).ok());
        let kept = kept.filter(|kept| Some(kept.0) == key).map(|kept| kept.1);
        if kept.is_none() && example.photo.is_some() {
            missing.push(((index, key), (example, later)));
        }
        let hints = Hints::from_bytes(&example.context).ok_or(Error::DamagedExample(example.id))?;
        measured.push(MeasuredExample { example, hints, measurements: kept.unwrap_or_default() });
    }
    let (places, missing): (Vec<_>, Vec<_>) = missing.into_iter().unzip();
    for ((index, key), mut measurements) in places.into_iter().zip(measure(store, &missing, space, setup)?) {
        if let Some(key) = key {
            measurements = measurements.condensed();
            store.put_measurements(
                examples[index].id,
                space,
                &postcard::to_stdvec(&(key, &measurements)).expect("our types serialise"),
            )?;
        }
        measured[index].measurements = measurements;
    }
    // Words mean nothing without appearance.
    measured.retain(|measured| space.is_some() || measured.example.photo.is_some());
    Ok(measured)
}

/// Measures each example, less what those beside it overrule. Its analysis is made from the stored photo if need be.
fn measure(
    store: &Store,
    examples: &[(&Example, Vec<&Example>)],
    space: Option<Space>,
    setup: &Setup,
) -> Result<Vec<Measurements>> {
    let mut measured = Vec::new();
    let tick = setup.counter(examples.len());
    for batch in examples.chunks(BATCH) {
        let mut jobs = Vec::new();
        for &(example, ref later) in batch {
            let mut mask = store.mask(example)?;
            let whole = mask.clone();
            for later in later {
                let covered =
                    later.mask().map(|later| later.resized(mask.width, mask.height).values).unwrap_or_default();
                for (value, _) in mask.values.iter_mut().zip(covered).filter(|(_, covered)| *covered != 0) {
                    *value = 0;
                }
            }
            let source = match store.analysis(example.id, space)?.and_then(|bytes| Analysis::from_bytes(&bytes, space))
            {
                Some(analysis) => Ok(analysis),
                None => Err(example.photo.and_then(|id| store.photo_to_analyse(id).ok())),
            };
            jobs.push((example, whole, mask, source));
        }
        let needed = space.filter(|_| jobs.iter().any(|job| job.3.is_err()));
        let analyser = setup.analyser(needed, Quality::Fast)?;
        let done = jobs.into_par_iter().map(|(example, whole, mask, source)| {
            let (analysis, fresh) = match source {
                Ok(analysis) => (analysis, None),
                Err(stored) => {
                    // A taught region is measured exactly. A dataset's photo is divided as new photos will be.
                    let photo = stored.and_then(|stored| stored.decode_to_analyse().ok()).ok_or(example.id)?;
                    let superpixels = analyser.superpixels(&photo);
                    let cut = (example.role != Role::Trained).then(|| example::marked(&whole, superpixels.pieces()));
                    let analysis = superpixels.analysis(analyser.segments(), cut.as_deref());
                    let bytes = analysis.to_bytes();
                    (analysis, Some(bytes))
                }
            };
            tick();
            Ok((example.id, Measurements::new(analysis, &mask), fresh))
        });
        let mut damaged = None;
        for outcome in done.collect::<Vec<std::result::Result<_, i64>>>() {
            let Ok((id, one, fresh)) = outcome.inspect_err(|&id| damaged = Some(id)) else { continue };
            fresh.map(|bytes| store.put_analysis(id, space, &bytes)).transpose()?;
            measured.push(one);
        }
        if let Some(id) = damaged {
            return Err(Error::DamagedExample(id));
        }
    }
    Ok(measured)
}
