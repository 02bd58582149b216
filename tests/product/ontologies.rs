//! Reading and writing ontologies, and `ontopic reason`.

use std::collections::BTreeSet;

use horned_owl::io::{ParserConfiguration, ofn};
use horned_owl::ontology::set::SetOntology;
use ontopic::logic::model::*;
use ontopic::logic::{
    Error, NESTING_LIMIT, NameKind, Ontology, Problem, Reasoner, local_name, parse_expression, render_expression,
};
use proptest::prelude::*;

use crate::common::owl::{EXAMPLE, Taxonomy, document, ontology, random};
use crate::common::{Sandbox, repository, seeded};

const SYNTAXES: [&str; 5] = ["ofn", "owx", "rdf", "ttl", "omn"];
const TURTLE: &str = "@prefix : <https://example.org/test#> . @prefix owl: <http://www.w3.org/2002/07/owl#> .
    @prefix rdfs: <http://www.w3.org/2000/01/rdf-schema#> . @prefix rdf: <http://www.w3.org/1999/02/22-rdf-syntax-ns#> .\n";
const MANCHESTER: &str = "Prefix: : <https://example.org/test#>\nOntology:\nObjectProperty: r\nClass: B\nClass: A\n";

/// One ontology with every construct, as the OWL API (Protégé's reader and writer) saved it.
fn coast(syntax: &str) -> String {
    std::fs::read_to_string(repository(&format!("tests/fixtures/syntaxes/coast.{syntax}"))).unwrap()
}

fn owl_xml(axioms: &str) -> String {
    format!(
        r#"<Ontology xmlns="http://www.w3.org/2002/07/owl#" xml:base="https://example.org/test">{axioms}</Ontology>"#
    )
}

fn reason(content: impl AsRef<[u8]>) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("domain.ofn", content);
    sandbox.run(&["reason", "domain.ofn"])
}

fn refusal(content: impl AsRef<[u8]>) -> String {
    let sandbox = Sandbox::new();
    sandbox.write("domain.ofn", content);
    let message = sandbox.fail(&["reason", "domain.ofn"]);
    assert!(message.contains("domain.ofn"), "{message}");
    message
}

fn by_horned_owl(text: &str) -> BTreeSet<Axiom> {
    let read = ofn::reader::read(&mut text.as_bytes(), ParserConfiguration::new(Builder::new()));
    let (ontology, _): (SetOntology<ArcStr>, _) = read.unwrap();
    ontology.into_iter().filter(|axiom| !matches!(axiom.component, Component::OntologyID(_))).collect()
}

#[test]
fn reason_prints_equivalents_direct_superclasses_and_direct_types() {
    let output = reason(document(
        "SubClassOf(:Sea :Water) SubClassOf(:Water :Region) SubClassOf(:Sea :Region) EquivalentClasses(:Sea :Ocean)
         ClassAssertion(:Water :a) ClassAssertion(:Region :a)",
    ));
    let lines: Vec<_> = output.lines().filter(|line| !line.starts_with("Declaration")).collect();
    assert_eq!(
        lines.join(" ").replace(EXAMPLE, ""),
        "Ontology( EquivalentClasses(<Ocean> <Sea>) SubClassOf(<Ocean> <Water>) SubClassOf(<Sea> <Water>) \
         SubClassOf(<Water> <Region>) ClassAssertion(<Water> <a>) )"
    );
}

#[test]
fn every_syntax_gives_the_same_taxonomy_under_any_file_name() {
    let expected = reason(coast("ofn"));
    for line in ["<BeachScene> <photo>", "<SaltScene> <photo>", "<Baltic> <photo>", "<Mirror> <sea>", "<Mud> <Void>"] {
        assert!(expected.replace("https://example.org/coast#", "").contains(line), "{line} in {expected}");
    }
    for syntax in ["owx", "rdf", "ttl"] {
        assert_eq!(reason(coast(syntax)), expected, "{syntax}");
    }
    // The OWL API leaves axioms with a complex left side out of Manchester syntax.
    let general = "Class: holds some Salt\n SubClassOf: Saline\n";
    assert_eq!(reason(coast("omn") + general), expected);
}

#[test]
fn every_syntax_keeps_the_annotations() {
    let annotations = |syntax| -> BTreeSet<_> {
        let ontology = Ontology::parse(&coast(syntax), syntax).unwrap();
        assert_eq!(ontology.iri.as_deref(), Some("https://example.org/coast"));
        let is_annotation = |axiom: &&Axiom| matches!(axiom.component, Component::AnnotationAssertion(_));
        ontology.axioms().iter().filter(is_annotation).cloned().collect()
    };
    assert_eq!(annotations("ofn").len(), 5);
    for syntax in SYNTAXES {
        assert_eq!(annotations(syntax), annotations("ofn"), "{syntax}");
    }
}

#[test]
fn byte_order_marks_and_windows_line_ends_change_nothing() {
    for syntax in SYNTAXES {
        let windows = format!("\u{feff}{}", coast(syntax).replace('\n', "\r\n"));
        assert_eq!(reason(&windows), reason(coast(syntax)), "{syntax}");
    }
    assert!(refusal(b"Ontology(Annotation(rdfs:label \"K\xfcste\"))").contains("UTF-8"));
    assert!(refusal("name,parent\nSea,Water\n").contains("is not an ontology"));
}

#[test]
fn a_file_that_is_cut_anywhere_is_an_error_or_has_lost_nothing() {
    for syntax in ["ofn", "owx", "rdf", "ttl"] {
        let text = coast(syntax);
        let whole = Ontology::parse(&text, syntax).unwrap();
        for cut in (0..text.len()).step_by(7).filter(|&cut| text.is_char_boundary(cut)) {
            if let Ok(part) = Ontology::parse(&text[..cut], syntax) {
                assert_eq!(part.axioms().len(), whole.axioms().len(), "{syntax} cut at {cut}");
            }
        }
        assert!(refusal(&text[..text.floor_char_boundary(text.len() / 2)]).contains("cut short"));
    }
}

#[test]
fn manchester_syntax_that_is_cut_in_a_line_or_before_a_frame_in_use_is_an_error() {
    let text = coast("omn");
    assert!(refusal(&text[..text.find("Class: Water").unwrap() + 10]).contains("no line break"));
    assert!(refusal(&text[..text.find("Class: Water").unwrap()]).contains("no frame"));
    assert!(refusal(&text[..text.find("Ontology:").unwrap()]).contains("cut short"));
}

#[test]
fn what_is_outside_the_profile_is_refused_with_its_axiom_and_file() {
    for (axioms, construct) in [
        ("SubClassOf(:A ObjectUnionOf(:B :C))", "ObjectUnionOf"),
        ("SubClassOf(:A ObjectSomeValuesFrom(ObjectInverseOf(:r) :B))", "ObjectInverseOf"),
        ("DataPropertyAssertion(:d :a \"1\")", "DataPropertyAssertion"),
        ("SymmetricObjectProperty(:r)", "SymmetricObjectProperty"),
        ("SubClassOf(ObjectOneOf(:a :b) :A)", "ObjectOneOf"),
        ("ClassAssertion(:A _:x)", "anonymous individual"),
        ("ObjectPropertyRange(owl:topObjectProperty :A)", "topObjectProperty"),
        ("TransitiveObjectProperty(:r)\nSubClassOf(ObjectHasSelf(:r) :A)", "ObjectHasSelf"),
        ("ObjectPropertyRange(:t :A)\nSubObjectPropertyOf(ObjectPropertyChain(:r :s) :t)", "lacks a range"),
    ] {
        let message = refusal(document(axioms));
        let (cause, axiom) = message.split_once('\n').unwrap();
        assert!(cause.contains(construct) && axiom.trim() == axioms.lines().last().unwrap(), "{message}");
    }
    for (text, construct) in [
        (format!("{TURTLE}:A rdfs:subClassOf [ owl:complementOf :B ] ."), "ObjectComplementOf"),
        (format!("{TURTLE}:A rdfs:subClassOf [ owl:onProperty :r ; owl:minCardinality 2 ] ."), "ObjectMinCardinality"),
        (format!("{TURTLE}:r a owl:FunctionalProperty ."), "FunctionalObjectProperty"),
        (format!("{TURTLE}:d a owl:DatatypeProperty . :a :d 3 ."), "DataPropertyAssertion"),
        (format!("{TURTLE}:A owl:subClassOff :B ."), "owl:subClassOff"),
        (format!("{MANCHESTER} SubClassOf: r only B\n"), "ObjectAllValuesFrom"),
        (format!("{MANCHESTER}DataProperty: d\nClass: A SubClassOf: d some {{1}}\n"), "DataSome"),
        (owl_xml(r##"<SymmetricObjectProperty><ObjectProperty IRI="#r"/></SymmetricObjectProperty>"##), "Symmetric"),
    ] {
        let message = refusal(&text);
        assert!(message.contains(construct), "{message}");
    }
}

#[test]
fn a_syntax_error_names_its_line() {
    assert!(refusal(document("SubClassOf(:A :B)\nSubClasOf(:A :C)")).contains("line 4: expected an axiom"));
    assert!(refusal(document("SubClassOf(:A ex:B)")).contains("line 3: the prefix `ex:` is not declared"));
    assert!(refusal(format!("{MANCHESTER} SubClassOf: , B\n")).contains("line 6"));
    assert!(refusal(format!("{TURTLE}:A rdfs:subClassOf .")).contains("line 3"));
}

#[test]
fn an_inconsistency_is_printed_as_thing_equal_to_nothing_and_traced_to_its_axioms() {
    let causes = [
        "SubClassOf(:Sea :Water)",
        "DisjointClasses(:Water :Sky)",
        "ClassAssertion(:Sea :a)",
        "ClassAssertion(:Sky :a)",
    ];
    let sandbox = Sandbox::new();
    sandbox.write("domain.ofn", document(&format!("SubClassOf(:Sea :Wet) {}", causes.join(" "))));
    let output = sandbox.command(&["reason", "domain.ofn"]).assert().success().get_output().clone();
    assert!(Taxonomy::parse(str::from_utf8(&output.stdout).unwrap()).is_inconsistent);
    let warning = String::from_utf8(output.stderr).unwrap();
    let cited: BTreeSet<_> = warning.lines().filter_map(|line| line.trim().strip_suffix("  in domain.ofn")).collect();
    assert_eq!(cited, causes.into());
}

#[test]
fn an_unsatisfiable_class_is_traced_to_its_axioms() {
    let ontology =
        ontology("SubClassOf(:Silt :Mud) SubClassOf(:Mud :Sand) SubClassOf(:Mud :Water) DisjointClasses(:Sand :Water)");
    let Err(Error::Unsatisfiable { class, causes }) = Reasoner::new(&[&ontology]).unwrap().check() else { panic!() };
    assert_eq!((class.as_str(), causes.len()), ("Mud", 3));
}

#[test]
fn nesting_is_read_up_to_the_limit_and_refused_beyond_it() {
    let nested = |depth: usize| {
        let nest = |open: &str, core: &str, close: &str| open.repeat(depth) + core + &close.repeat(depth);
        let some = r##"<ObjectSomeValuesFrom><ObjectProperty IRI="#r"/>"##;
        let xml = nest(some, r##"<Class IRI="#B"/>"##, "</ObjectSomeValuesFrom>");
        [
            document(&format!("SubClassOf(:A {})", nest("ObjectSomeValuesFrom(:r ", ":B", ")"))),
            owl_xml(&format!(r##"<SubClassOf><Class IRI="#A"/>{xml}</SubClassOf>"##)),
            format!("{TURTLE}:A rdfs:subClassOf {} .", nest("[ owl:onProperty :r ; owl:someValuesFrom ", ":B", "]")),
            format!("{MANCHESTER} SubClassOf: {}\n", nest("r some (", "B", ")")),
            format!("{MANCHESTER} SubClassOf: {}\n", nest("r some ", "B", "")),
        ]
    };
    for text in nested(NESTING_LIMIT) {
        Reasoner::new(&[&Ontology::parse(&text, "deep").unwrap()]).unwrap();
    }
    for text in nested(NESTING_LIMIT + 1).into_iter().chain(nested(20_000)) {
        assert!(refusal(text).contains("100 levels"));
    }
    assert!(
        refusal(format!("{TURTLE}:A owl:intersectionOf _:l . _:l rdf:first :B ; rdf:rest _:l .")).contains("cycle")
    );
}

#[test]
fn owl_xml_resolves_short_iris_against_its_base() {
    let axiom = r#"<Prefix name="" IRI="https://example.org/test#"/>
        <SubClassOf><Class IRI="/colours#Navy"/><Class abbreviatedIRI=":Blue"/></SubClassOf>"#;
    let expected = format!("SubClassOf(<https://example.org/test/colours#Navy> <{EXAMPLE}Blue>)");
    assert!(reason(owl_xml(axiom)).contains(&expected));
}

#[test]
fn imports_come_from_the_catalog_the_folder_or_a_file_iri_and_may_be_circular() {
    let sandbox = Sandbox::new();
    let module =
        |name: &str, rest: &str| format!("Prefix(:=<{EXAMPLE}>) Ontology(<https://example.org/{name}> {rest})");
    let catalog = r#"<catalog><uri name="https://example.org/listed" uri="my%20parts/one.owl"/></catalog>"#;
    sandbox.write("kb/catalog-v001.xml", catalog);
    sandbox.write("kb/my parts/one.owl", module("listed", "Import(<https://example.org/root>) SubClassOf(:A :B)"));
    sandbox.write(
        "kb/beside.ttl",
        format!("{TURTLE}<https://example.org/beside> a owl:Ontology . :B rdfs:subClassOf :C ."),
    );
    let far = sandbox.write("far.ofn", module("far", "SubClassOf(:C :D)"));
    let imports = format!(
        "Import(<https://example.org/listed>) Import(<https://example.org/beside>) Import(<file://{}>)",
        far.display()
    );
    sandbox.write("kb/domain.ofn", module("root", &imports));
    assert_eq!(Taxonomy::parse(&sandbox.run(&["reason", "kb/domain.ofn"])).parents.len(), 3);

    sandbox.write("far.ofn", module("far", "SubClassOf(:C ObjectComplementOf(:D))"));
    assert!(sandbox.fail(&["reason", "kb/domain.ofn"]).contains("far.ofn, line 1: ObjectComplementOf"));
    for import in ["https://example.org/absent", "https://example.org/other/domain", "https://example.org/other/beside"]
    {
        sandbox.write("kb/domain.ofn", module("root", &format!("Import(<{import}>)")));
        assert!(sandbox.fail(&["reason", "kb/domain.ofn"]).contains(&format!("imports <{import}>")));
    }
}

#[test]
fn the_fast_reader_agrees_with_horned_owl() {
    for text in (0..100).map(|seed| document(&random::axioms(seed, true))).chain([coast("ofn")]) {
        let text = format!("Prefix(owl:=<http://www.w3.org/2002/07/owl#>)\n{text}");
        let ontology = Ontology::parse(&text, "test").unwrap();
        assert_eq!(BTreeSet::from_iter(ontology.axioms().iter().cloned()), by_horned_owl(&text));
    }
}

fn resolve(kind: NameKind, name: &str) -> Option<Iri> {
    let known: &[&str] = match kind {
        NameKind::Class => &["Water", "Sky", "beach scene"],
        NameKind::Property => &["hasRegion", "isBelow"],
        NameKind::Individual => &["alps"],
    };
    known.contains(&name).then(|| iri(&format!("{EXAMPLE}{name}")))
}

#[test]
fn class_expressions_follow_manchester_precedence() {
    for (text, expected) in [
        ("hasRegion some (Water and isBelow some Sky)", "hasRegion some (Water and isBelow some Sky)"),
        ("not Water OR Sky that isBelow value alps", "not Water or (Sky and isBelow value alps)"),
        ("hasRegion some Water and 'beach scene'", "hasRegion some Water and beach scene"),
        ("inverse(isBelow) only not {alps}", "inverse isBelow only (not {alps})"),
        ("((isBelow Self))", "isBelow Self"),
    ] {
        let expression = parse_expression(text, &resolve).unwrap();
        assert_eq!(render_expression(&expression, &|iri| local_name(iri).into()), expected);
    }
    let counted = parse_expression("hasRegion min 2 Water", &resolve);
    assert!(matches!(counted, Ok(Expression::ObjectMinCardinality { n: 2, .. })));
}

#[test]
fn an_error_in_a_class_expression_has_its_place() {
    let error = |text: &str| parse_expression(text, &resolve).map_err(|error| (error.span, error.problem)).unwrap_err();
    assert_eq!(error("hasRegion some Wäter"), (15..21, Problem::UnknownName(NameKind::Class, "Wäter".into())));
    assert_eq!(error("Water some Sky"), (0..5, Problem::UnknownName(NameKind::Property, "Water".into())));
    assert_eq!(error("(Water and Sky").0, 14..14);
    assert_eq!(error("hasRegion Water").0, 10..15);
    assert_eq!(error("Water and or Sky").0, 10..12);
    for open in ["(", "not ", "isBelow some "] {
        assert_eq!(error(&open.repeat(100_000)).1, Problem::TooDeep);
    }
}

proptest! {
    #![proptest_config(seeded(256))]

    #[test]
    fn any_text_and_any_name_survive_writing(text in r#"(\PC|["\\)\n#])*"#, name in "[a-z0-9._é²-]{1,5}") {
        let mut written = Ontology::new("https://example.org/test");
        written.add_prefix("", EXAMPLE);
        let label = iri("http://www.w3.org/2000/01/rdf-schema#label").into();
        let ann = Annotation { ap: label, av: Literal::Simple { literal: text }.into(), ann: BTreeSet::new() };
        written.push(AnnotationAssertion { subject: iri(&format!("{EXAMPLE}{name}")).into(), ann });
        let functional = written.to_functional();
        let read = Ontology::parse(&functional, "test").unwrap();
        prop_assert_eq!(read.axioms(), written.axioms());
        prop_assert_eq!(Vec::from_iter(by_horned_owl(&functional)), written.axioms());
    }

    #[test]
    fn a_damaged_file_never_panics(syntax in 0..5usize, at: prop::sample::Index, length in 0..40usize, new in r#"[()<>"'\\#:.é ]{0,3}"#) {
        let mut text = coast(SYNTAXES[syntax]);
        let start = text.floor_char_boundary(at.index(text.len()));
        text.replace_range(start..text.floor_char_boundary(start + length), &new);
        match Ontology::parse(&text, "damaged.owl").and_then(|ontology| Reasoner::new(&[&ontology])) {
            Ok(reasoner) => reasoner.write_taxonomy(&mut Vec::new()).unwrap(),
            Err(error) => prop_assert!(error.to_string().contains("damaged.owl")),
        }
        if let Err(error) = parse_expression(&text[start..], &resolve) {
            prop_assert!(text[start..].get(error.span).is_some());
        }
    }
}

/// When this fails, horned-owl's reader may be able to replace `syntax::rdf`.
#[test]
fn horned_owl_still_loses_axioms_of_an_rdf_file() {
    use horned_owl::io::rdf::reader::{ConcreteRcRDFOntology, read};
    let (theirs, left): (ConcreteRcRDFOntology, _) = read(&mut coast("rdf").as_bytes(), Default::default()).unwrap();
    let theirs = SetOntology::from(theirs);
    println!("{} axioms, {} groups left", theirs.iter().count(), left.bnode.len() + left.simple.len());
    let (all, _): (SetOntology<horned_owl::model::RcStr>, _) =
        ofn::reader::read(&mut coast("ofn").as_bytes(), ParserConfiguration::default()).unwrap();
    let kept: Vec<_> = theirs.iter().map(|a| &a.component).collect();
    println!(
        "{} in ofn; lost {:#?}",
        all.iter().count(),
        all.iter()
            .filter(|a| !kept.contains(&&a.component))
            .map(|a| format!("{:?}", a.component).chars().take(200).collect::<String>())
            .collect::<Vec<_>>()
    );
    assert!(!left.is_complete());
}
