//! What holds of every query.

use std::collections::BTreeSet;

use crate::common::core;
use ontopic::Annotator;
use ontopic::library::{Edition, Library, PhotoId, Query, Watch};
use ontopic::logic::model::{Expression, iri};
use ontopic::logic::shorthand::class;
use ontopic::logic::{Ontology, local_name, render_expression};
use ontopic::{KnowledgeBase, Setup};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::TestRunner;

use crate::common::{Sandbox, seeded, tiles};

const PHOTOS: usize = 40;
/// Properties of the user's, and a class of colours.
const PLAIN: &str = "SubObjectPropertyOf(core:isAbove :near) SubObjectPropertyOf(core:liesBeside :near)
    Declaration(ObjectProperty(:carries)) SubClassOf(core:Orange :Warm) SubClassOf(core:Red :Warm)";
/// Each implies links or individuals that no photo stores.
const IMPLYING: [&str; 5] = [
    "SubObjectPropertyOf(ObjectPropertyChain(core:touches core:liesOn) :carries) TransitiveObjectProperty(:near)",
    "SubClassOf(:Boat ObjectSomeValuesFrom(core:liesOn ObjectIntersectionOf(:River ObjectSomeValuesFrom(:carries :Snow))))",
    "SubClassOf(:BeachScene ObjectSomeValuesFrom(core:hasRegion :Boat)) SubClassOf(:Snow ObjectSomeValuesFrom(core:hasColor core:Red))",
    "SubObjectPropertyOf(ObjectPropertyChain(core:isAbove core:hasColor) core:hasColor)",
    "ReflexiveObjectProperty(:near) ObjectPropertyRange(core:liesOn ObjectSomeValuesFrom(:carries :Sand))",
];

fn indexed(axioms: &str) -> (Sandbox, Library, Edition) {
    let sandbox = tiles::world(&[]);
    sandbox.write("home/kb/domain.ofn", tiles::domain(&format!("{PLAIN} {axioms}")));
    tiles::scatter(&sandbox, "photos", PHOTOS, 8);
    let edition = Edition::load(&KnowledgeBase::at(sandbox.path("home/kb")), &Setup::default()).unwrap();
    let library = Library::create(sandbox.path("library.db")).unwrap();
    library.index(&[sandbox.path("photos")], &edition, &Watch::default()).unwrap();
    (sandbox, library, edition)
}

fn matches(library: &Library, edition: &Edition, text: &str) -> BTreeSet<PhotoId> {
    let query = Query::parse(text, edition).unwrap_or_else(|error| panic!("{error}"));
    let hits = library.search(&query).unwrap().hits;
    assert!(hits.is_sorted_by(|a, b| a.score >= b.score));
    assert!(hits.iter().take(3).all(|hit| !library.explain(hit.photo, &query).unwrap().why.is_empty()), "{text}");
    hits.iter().map(|hit| hit.photo).collect()
}

fn tiles_iri(name: &str) -> String {
    format!("https://tiles.example/#{name}")
}

fn plain_classes() -> Vec<Expression> {
    let concepts =
        ["Sky", "Water", "Sea", "River", "Sand", "Beach", "Forest", "Snow", "Boat"].map(|name| class(&tiles_iri(name)));
    let colours =
        [core("Blue"), core("Dark"), core("Red"), tiles_iri("Warm")].map(|colour| some("hasColor", class(&colour)));
    concepts.into_iter().chain(colours).collect()
}

/// `property some filler`, for each property between regions.
fn links(filler: Expression) -> [Expression; 6] {
    [core("isAbove"), core("isBelow"), core("liesOn"), core("touches"), tiles_iri("near"), tiles_iri("carries")]
        .map(|property| Expression::ObjectSomeValuesFrom { ope: iri(&property).into(), bce: Box::new(filler.clone()) })
}

fn random_class(random: &mut fastrand::Rng, depth: u32) -> Expression {
    let plain = random.choice(plain_classes()).unwrap();
    if depth == 0 {
        return plain;
    }
    let inner = random_class(random, depth - 1);
    let link = random.choice(links(inner)).unwrap();
    if random.bool() { link } else { Expression::ObjectIntersectionOf(vec![plain, link]) }
}

#[test]
fn a_class_expression_gives_what_the_reasoner_gives_photo_by_photo() {
    let mut random = fastrand::Rng::with_seed(9);
    let shallow = plain_classes().into_iter().chain(plain_classes().into_iter().flat_map(links));
    let regions = shallow.chain((0..60).map(|number| random_class(&mut random, 1 + number % 3)));
    let expressions: Vec<Expression> = regions.map(|region| some("hasRegion", region)).collect();
    let mut plain = Vec::new();
    for axioms in [""].into_iter().chain(IMPLYING) {
        let (sandbox, library, edition) = indexed(axioms);
        let text = |expression| render_expression(expression, &|iri| local_name(iri).to_owned());
        let answers: Vec<_> =
            expressions.iter().map(|expression| matches(&library, &edition, &text(expression))).collect();

        // The reference: each expression as a class of the ontology, and each photo annotated from its file.
        let mut scenes = Ontology::new(tiles_iri("scenes"));
        for (number, class) in (0..).zip(&expressions) {
            scenes.subsume(class.clone(), &tiles_iri(&format!("Q{number}")));
        }
        sandbox.write("home/kb/scenes.ofn", scenes.to_functional());
        let annotator = Annotator::new(&KnowledgeBase::at(sandbox.path("home/kb")), &Setup::default()).unwrap();
        for number in 0..PHOTOS {
            let annotation = annotator.annotate(sandbox.path(format!("photos/{number}.png"))).unwrap();
            let photo = library.find(annotation.id).unwrap().unwrap();
            for (index, answer) in answers.iter().enumerate() {
                let scene = annotator.knowledge().domain().find(&format!("Q{index}")).unwrap();
                let entailed = annotation.scenes.contains(&scene);
                assert_eq!(
                    answer.contains(&photo),
                    entailed,
                    "{} of photo {number}, with {axioms}",
                    text(&expressions[index])
                );
            }
        }
        assert!(answers != plain, "these axioms change no answer, and so test nothing: {axioms}");
        plain = if axioms.is_empty() { answers } else { plain };
    }
}

fn queries() -> impl Strategy<Value = String> {
    let noun = || select(&["sky", "orange sky", "water", "beaches", "snow", "(boat or forest)", "dark"][..]);
    let leaf = prop_oneof![
        select(
            &["beach scene", "after 2024-06", "in 2024-02", "hasRegion min 2 Water", "hasRegion only (not Sky)"][..]
        )
        .prop_map(String::from),
        noun().prop_map(String::from),
        (noun(), select(&["above", "beside", "not on", "carries"][..]), noun())
            .prop_map(|(a, how, b)| format!("{a} {how} {b}")),
        (noun(), select(&[">", "<="][..]), 0..60).prop_map(|(noun, sign, share)| format!("{noun} {sign} {share}%")),
    ];
    leaf.prop_recursive(3, 12, 2, |inner| {
        prop_oneof![
            inner.clone().prop_map(|query| format!("not {query}")),
            (inner.clone(), select(&["and", "or"][..]), inner).prop_map(|(a, how, b)| format!("({a} {how} {b})")),
        ]
    })
}

#[test]
fn a_query_and_its_negation_split_the_library_and_connectives_are_set_operations() {
    let (_sandbox, library, edition) = indexed(IMPLYING[1]);
    let found = |text: &str| matches(&library, &edition, text);
    let law = |(one, other): (String, String)| {
        let yes = found(&one);
        let no = found(&format!("not ({one})"));
        prop_assert!(yes.is_disjoint(&no) && yes.len() + no.len() == PHOTOS);
        prop_assert_eq!(found(&format!("{one} and {other}")), &yes & &found(&other));
        prop_assert_eq!(found(&format!("{one} or {other}")), &yes | &found(&other));
        Ok(())
    };
    TestRunner::new(seeded(48)).run(&(queries(), queries()), law).unwrap();
}

#[test]
fn any_text_is_answered_or_refused_at_a_place_within_it() {
    let (_sandbox, library, edition) = indexed("");
    let pieces: Vec<&str> = "sky scene beach orange not and or ( ) { } , > <= % 5 2024-06 on above next to hasRegion \
        hasColor some only min max value Self inverse ' \" “ ” < é - : # Thing a"
        .split(' ')
        .collect();
    let texts = prop::collection::vec((select(pieces), select(&[" ", " ", " ", ""][..])), 0..9);
    let check = |pieces: Vec<(&str, &str)>| {
        let text: String = pieces.into_iter().flat_map(<[&str; 2]>::from).collect();
        match Query::parse(&text, &edition) {
            // This library is classic, and so refuses phrases.
            Ok(query) => prop_assert!(matches!(library.search(&query), Ok(_) | Err(ontopic::library::Error::Query(_)))),
            Err(error) => prop_assert!(text.get(error.span.clone()).is_some() && error.to_string().ends_with('^')),
        }
        Ok(())
    };
    TestRunner::new(seeded(3000)).run(&texts, check).unwrap();
}

fn some(property: &str, filler: Expression) -> Expression {
    let ope = ontopic::logic::model::ObjectProperty(iri(&core(property))).into();
    Expression::ObjectSomeValuesFrom { ope, bce: Box::new(filler) }
}
