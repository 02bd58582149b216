//! The learner and the decision with appearance, on made-up embeddings that need no model.

use std::sync::Arc;

use super::analysed::Analysed;
use super::{Reasoned, resolve};
use crate::analysis::{Analysis, Embedding, Measures};
use crate::knowledge::testing::{self, WIDTH};
use crate::knowledge::{Knowledge, Role};
use crate::photo::ContentId;
use crate::segment::Partition;
use crate::{features, vector};

const CONCEPTS: [&str; 6] = ["Sea", "Lake", "River", "Waterfall", "Rock", "Sky"];
const AXIOMS: &str = r#"
    SubClassOf(:Sea :Water) SubClassOf(:Lake :Water) SubClassOf(:River :Water) SubClassOf(:Waterfall :Water)
    AnnotationAssertion(core:isWholeBody :Sea "true") AnnotationAssertion(core:isWholeBody :Lake "true")
    AnnotationAssertion(core:isWholeBody :River "true")"#;
const GREY: [u8; 3] = [128; 3];

/// A row of square segments, each with a colour, and an embedding that mixes the looks of the concepts.
fn analysis(segments: &[([f32; 6], [u8; 3])]) -> Analysis {
    let (width, height) = (8 * segments.len(), 8);
    let map = Partition::from_keys(width, height, (0..width * height).map(|at| at % width / 8));
    let pixels = image::RgbImage::from_fn(width as u32, 8, |x, _| segments[x as usize / 8].1.into());
    let measures = |((facts, colour), (mix, _)): (_, &([f32; 6], _))| {
        let mut embedding = [0.0; WIDTH];
        embedding[..6].copy_from_slice(mix);
        Measures { facts, colour, embedding: Some(Embedding::of(&embedding)), transparent: false }
    };
    let segments = features::measure(&pixels, &map).into_iter().zip(segments).map(measures).collect();
    Analysis { width: width as u32, height: 8, map, segments, space: Some(testing::SPACE) }
}

fn pure(concept: usize) -> [f32; 6] {
    std::array::from_fn(|at| f32::from(at == concept))
}

/// Learned from photos of one segment each, in which every concept has a look of its own.
fn knowledge(axioms: &str, hidden: &[&str]) -> Arc<Knowledge> {
    let photos = (0..120).map(|photo| (analysis(&[(pure(photo % 6), GREY)]), CONCEPTS[photo % 6]));
    testing::trained(&format!("{AXIOMS}{axioms}"), photos.collect(), hidden).into()
}

fn reasoned(knowledge: &Arc<Knowledge>, segments: &[([f32; 6], [u8; 3])]) -> Reasoned {
    let photo = Analysed {
        path: "made-up".into(),
        id: ContentId::from_bytes([1; 32]),
        aliases: Vec::new(),
        taken: None,
        latitude: None,
        analysis: analysis(segments),
        description: None,
        pixels: None,
        content: None,
    };
    resolve::resolve(knowledge, &photo, None, Vec::new()).unwrap()
}

/// Each segment's label, as results show it.
fn labels(knowledge: &Arc<Knowledge>, mixes: &[[f32; 6]]) -> Vec<String> {
    let annotation = reasoned(knowledge, &Vec::from_iter(mixes.iter().map(|&mix| (mix, GREY)))).annotation;
    let name = |segment: &super::Segment| knowledge.domain().name(annotation.regions[segment.region].concept).into();
    annotation.segments.iter().map(name).collect()
}

#[test]
fn a_water_that_is_split_among_its_kinds_beats_a_likelier_rock() {
    let knowledge = knowledge("", &[]);
    let mix = [1.0, 0.9, 0.9, 0.0, 1.15, 0.0];
    let result = reasoned(&knowledge, &[(mix, GREY)]);
    let best = knowledge.labels().nth(vector::argmax(result.degrees(0)).unwrap()).unwrap();
    assert_eq!(knowledge.domain().name(best), "Rock");
    assert_eq!(labels(&knowledge, &[mix]), ["Sea"]);
    let explanation = result.explain(0);
    assert!(explanation.reasons.concat().contains("The kinds of Water together"), "{explanation}");
}

#[test]
fn a_class_with_two_parents_is_decided_under_the_marked_one() {
    let mix = [0.0, 0.0, 1.0, 0.95, 1.06, 0.0];
    let under = |family: &str| {
        let axioms = format!("SubClassOf(:Waterfall :Steep) AnnotationAssertion(core:family :Waterfall :{family})");
        labels(&knowledge(&axioms, &[]), &[mix])
    };
    assert_eq!([under("Water"), under("Steep")], [["River"], ["Rock"]]);
}

#[test]
fn connected_water_is_of_one_kind_but_keeps_its_waterfall() {
    let knowledge = knowledge("", &[]);
    let [sea, lake, waterfall, rock] = [0, 1, 3, 4].map(pure);
    assert_eq!(
        labels(&knowledge, &[sea, sea, lake, waterfall, rock, lake]),
        ["Sea", "Sea", "Sea", "Waterfall", "Rock", "Lake"]
    );
}

#[test]
fn segments_that_look_alike_agree_within_their_family_and_not_across_families() {
    let mixes = [[0.0, 0.0, 0.0, 0.0, 1.0, 0.4], [0.0, 0.0, 0.0, 0.0, 1.0, 0.4], [0.0, 0.0, 0.0, 0.0, 0.75, 1.0]];
    assert_eq!(labels(&knowledge("", &[]), &mixes), ["Rock", "Rock", "Sky"]);
    let twins = knowledge("SubClassOf(:Rock :Twin) SubClassOf(:Sky :Twin)", &[]);
    assert_eq!(labels(&twins, &mixes), ["Rock"; 3]);
    let explanation = reasoned(&twins, &mixes.map(|mix| (mix, GREY))).explain(2);
    assert!(explanation.reasons.concat().contains("that look like it"), "{explanation}");
}

#[test]
fn a_toss_up_is_called_by_its_superclass_and_a_close_call_widens_the_interval() {
    let knowledge = knowledge(r#"AnnotationAssertion(core:fallback :Water "true")"#, &[]);
    assert_eq!(labels(&knowledge, &[[1.0, 1.0, 0.0, 0.0, 0.0, 0.0]]), ["Water"]);
    let margin =
        |lake: f32| reasoned(&knowledge, &[([1.0, lake, 0.0, 0.0, 0.0, 0.0], GREY)]).annotation.shares[0].margin;
    assert!(margin(0.85) > 2.0 * margin(0.0), "{} and {}", margin(0.85), margin(0.0));
}

#[test]
fn a_forgotten_concept_s_share_goes_to_its_kin() {
    let mix = [1.0, 0.1, 0.0, 0.0, 0.0, 0.5];
    assert_eq!(labels(&knowledge("", &["Sea"]), &[mix]), ["Lake"]);
    assert_eq!(labels(&knowledge("", &["Sky"]), &[[0.0, 0.0, 0.0, 0.0, 0.5, 1.0]]), ["Unknown"]);
}

#[test]
fn the_regression_learns_from_colour_what_the_embedding_cannot_tell() {
    let red = [220, 20, 20];
    let blue = [20, 20, 220];
    let photo = |number: usize| {
        let (look, colour, concept) = [(4, red, "Rock"), (4, blue, "Sky"), (0, GREY, "Sea")][number % 3];
        (analysis(&[(pure(look), colour)]), concept)
    };
    let knowledge = Arc::new(testing::trained(AXIOMS, (0..120).map(photo).collect(), &[]));
    for (colour, concept) in [(red, "Rock"), (blue, "Sky")] {
        let explanation = reasoned(&knowledge, &[(pure(4), colour)]).explain(0);
        assert_eq!(explanation.label.concept, concept);
        let is_colour = |piece: &super::Piece| piece.axiom.contains(&format!("{concept}_C_")) && piece.weight > 0.0;
        assert!(explanation.label.evidence.iter().any(is_colour), "{explanation}");
    }
}

/// The knowledge of [`knowledge`], with a concept Reef below Rock, and some lessons.
fn after_lessons(lessons: &[(Role, &'static str, [f32; 6])]) -> Arc<Knowledge> {
    let photos = (0..120).map(|photo| (analysis(&[(pure(photo % 6), GREY)]), CONCEPTS[photo % 6]));
    let lessons = lessons.iter().map(|&(role, name, mix)| (role, name, analysis(&[(mix, GREY)])));
    let axioms = format!(r#"{AXIOMS} SubClassOf(:Reef :Rock) AnnotationAssertion(core:kind :Reef "base")"#);
    testing::taught(&axioms, photos.collect(), lessons.collect(), &[]).into()
}

#[test]
fn a_lesson_takes_from_its_parent_and_leaves_other_families_alone() {
    let reef = [-1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let knowledge = after_lessons(&[(Role::Taught, "Reef", reef); 2]);
    assert_eq!(labels(&knowledge, &[[-1.0, 0.1, 0.0, 0.0, 0.9, 0.0]]), ["Reef"]);
    // As much like the lesson in what marks it out, but plainly sky.
    assert_eq!(labels(&knowledge, &[[-1.0, 0.0, 0.0, 0.0, 0.0, 1.0]]), ["Sky"]);
    let degree_of_sky = |knowledge| reasoned(knowledge, &[(pure(5), GREY)]).annotation.regions[0].degree;
    assert_eq!(degree_of_sky(&knowledge), degree_of_sky(&after_lessons(&[])));
}

#[test]
fn a_rejection_takes_a_concept_from_what_looks_like_it_and_from_no_more() {
    let odd_rock = [0.0, 0.0, 0.0, -1.0, 1.0, 0.5];
    assert_eq!(labels(&after_lessons(&[]), &[odd_rock]), ["Rock"]);
    let knowledge = after_lessons(&[(Role::Rejected, "Rock", odd_rock); 2]);
    assert_ne!(labels(&knowledge, &[odd_rock]), ["Rock"]);
    assert_eq!(labels(&knowledge, &[pure(4)]), ["Rock"]);
}
