//! Knowledge that is learned from made-up analyses, for tests that need no model.

use super::learn::{self, Hints, Layer, MeasuredExample, Measurements, TrainingMode, Weighing};
use super::storage::example::{Example, Role};
use super::{Domain, Knowledge, Stamps};
use crate::analysis::Analysis;
use crate::dataset::LabelMask;
use crate::logic::Ontology;
use crate::vit::Space;

pub const WIDTH: usize = 8;
pub const SPACE: Space = Space { width: WIDTH, ..Space::DINOV2 };
const NAMESPACE: &str = "https://made-up.example/#";

/// Trains on photos that each show one concept all over, and then hides some concepts.
pub fn trained(axioms: &str, photos: Vec<(Analysis, &str)>, hidden: &[&str]) -> Knowledge {
    taught(axioms, photos, Vec::new(), hidden)
}

/// Like [`trained`], with lessons on top that each mark a whole photo. The axioms must name their concepts.
pub fn taught(
    axioms: &str,
    photos: Vec<(Analysis, &str)>,
    lessons: Vec<(Role, &str, Analysis)>,
    hidden: &[&str],
) -> Knowledge {
    let concepts: String = photos
        .iter()
        .map(|(_, name)| format!("Declaration(Class(:{name})) AnnotationAssertion(core:kind :{name} \"base\")"))
        .collect();
    let text =
        format!("Prefix(:=<{NAMESPACE}>) Prefix(core:=<{}>) Ontology({concepts} {axioms})", super::vocabulary::CORE);
    let written = [Ontology::parse(&text, "made-up.ofn").unwrap()];
    let domain = Domain::new(&written, [], &Default::default()).unwrap();
    let example = |(_, name): &(_, &str)| Example::bare(Role::Trained, vec![domain.term(domain.find(name).unwrap())]);
    let examples: Vec<Example> = photos.iter().map(example).collect();
    let everywhere = LabelMask { width: 1, height: 1, values: vec![1] };
    let measure = |(example, (analysis, _))| MeasuredExample {
        example,
        hints: Hints::default(),
        measurements: Measurements::new(analysis, &everywhere),
    };
    let measured: Vec<MeasuredExample> = examples.iter().zip(photos).map(measure).collect();
    let mut layer =
        learn::extend(&Layer::empty(Some(SPACE)), &domain, &measured, TrainingMode::Train, Weighing::Learned);
    if !lessons.is_empty() {
        let example =
            |(role, name, _): &(Role, &str, _)| Example::bare(*role, vec![domain.term(domain.find(name).unwrap())]);
        let examples: Vec<Example> = lessons.iter().map(example).collect();
        let measure = |(example, (_, _, analysis))| MeasuredExample {
            example,
            hints: Hints::default(),
            measurements: Measurements::new(analysis, &everywhere),
        };
        let measured: Vec<MeasuredExample> = examples.iter().zip(lessons).map(measure).collect();
        layer = learn::extend(&layer, &domain, &measured, TrainingMode::Teach, Weighing::Learned);
    }
    for name in hidden {
        layer.hide(&format!("{NAMESPACE}{name}"));
    }
    let stamps = Stamps::new(blake3::hash(&[]), &written, &domain);
    Knowledge::new(domain, layer, Vec::new(), stamps, Some(SPACE)).unwrap()
}
