//! `ontopic search`, and the rest of what a library answers.

use ontopic::library::{Edition, LENGTH_LIMIT, Library, Query, SavedSearch};
use ontopic::logic::{local_name, render_expression};
use ontopic::{KnowledgeBase, Setup};
use serde_json::json;

use crate::common::Sandbox;
use crate::common::tiles::{self, found, ranked};

fn library() -> Sandbox {
    let sandbox = tiles::world(&[
        ("alps", "s/n/f/f"),
        ("desert", "o/o/o/d"),
        ("valley", "f/n/r/r"),
        ("harbour", "s/wbwbw/w/w"),
        // Its river covers 6 %, less than the least that counts.
        ("brook", "f/f/f/fffr"),
    ]);
    sandbox.write("photos/beach.png", tiles::dated_picture("s/s/w/d", Some("2024:06:30")));
    sandbox.write("photos/sunset.png", tiles::dated_picture("o/w/w/w/w", Some("2024:07:01")));
    sandbox.run(&["index", "photos"]);
    sandbox
}

fn open(sandbox: &Sandbox) -> (Library, Edition) {
    let edition = Edition::load(&KnowledgeBase::at(sandbox.path("home/kb")), &Setup::default()).unwrap();
    (Library::open(sandbox.path("home/library.db")).unwrap(), edition)
}

#[test]
fn each_kind_of_query_finds_the_right_photos() {
    let sandbox = library();
    let cases: &[(&[&str], &str)] = &[
        (&["beach scene", "BeachScene", "BEACH-SCENES", "beaches", "a beach", "\u{FEFF}“beach scene”\r\n"], "beach"),
        (&["sea", "ocean", "Oceans"], "beach harbour sunset"),
        (&["water", "sea or river"], "beach harbour sunset valley"),
        (&["not water", "no water", "not (sea or river)", "hasRegion only (not Water)"], "alps brook desert"),
        (&["skies without water", "sky and not water", "sky -water", "sky, but no water"], "alps desert"),
        (&["snow and sky or boat", "boat or sky snow"], "alps harbour"),
        (&["snow and (sky or boat)", "snow above forest", "forest under snow", "snow on forest"], "alps"),
        (&["forest above snow above water", "snow not above forest", "snow below (forest or boat)"], "valley"),
        (&["sand beside sea", "sand next to the sea", "sand beneath sea"], "beach"),
        (&["sand liesBeside sea", "green sky", "sky > 100%", "river < 0%", "before 2024"], ""),
        (&["orange sky", "Sky and hasColor some Orange"], "desert sunset"),
        (&["sky > 40%", "sky>=50 %", "sky > 25,5%"], "beach desert"),
        (&["sky > 50%", "orange sky > 30%"], "desert"),
        (&["sky < 21%", "sky <= 20%"], "brook sunset valley"),
        (&["river"], "valley"),
        (&["river > 1%"], "brook valley"),
        (&["forest and river < 5%"], "alps"),
        (&["after 2024-06", "since 2024-07", "in 2024-07", "sea on 2024-07-01"], "sunset"),
        (&["until 2024-06", "before 2024-07-01"], "beach"),
        (&["sea and not in 2024"], "harbour"),
        (&["hasRegion some (Water and isBelow some Snow)", "Water and isBelow some Snow"], "valley"),
        (&["Photo and hasRegion some <https://tiles.example/#Boat>", "hasRegion exactly 2 Boat"], "harbour"),
        (&["hasRegion min 2 :Boat and sky", "Sea and inverse core:isAbove some Sky and touches min 2 Boat"], "harbour"),
        (&["hasRegion min 3 Boat"], ""),
        (&["sea and hasRegion max 1 Boat", "hasRegion some Sea and in 2024"], "beach sunset"),
    ];
    let wrong: Vec<_> =
        (cases.iter().flat_map(|(queries, expected)| queries.iter().map(move |query| (query, expected))))
            .map(|(query, expected)| (query, expected, found(&sandbox, query)))
            .filter(|(_, expected, found)| found != *expected)
            .collect();
    assert!(wrong.is_empty(), "{wrong:#?}");
}

#[test]
fn results_are_ranked_by_cover_and_can_be_limited() {
    let sandbox = library();
    assert_eq!(ranked(&sandbox, &["sea"]), ["sunset", "harbour", "beach"]);
    assert_eq!(ranked(&sandbox, &["sea", "--limit", "2"]), ["sunset", "harbour"]);
    assert_eq!(ranked(&sandbox, &["beach", "scene"]), ["beach"]);
    let path = sandbox.path("photos/beach.png").canonicalize().unwrap();
    assert_eq!(sandbox.run(&["search", "beach", "-0"]), format!("{}\0", path.display()));
}

#[test]
fn json_gives_the_regions_of_annotate_that_matched_and_why() {
    let sandbox = library();
    let line = &sandbox.json(&["search", "(beach scene or boat) and in 2024 and not snow", "--json"])[0];
    assert_eq!((&line["taken"], &line["scenes"]), (&json!("2024-06-30T12:00:00"), &json!(["BeachScene"])));
    let conditions: Vec<_> = line["why"].as_array().unwrap().iter().map(|why| &why["condition"]).collect();
    assert_eq!(conditions, ["BeachScene", "in 2024", "not hasRegion some Snow"]);
    assert_eq!(line["why"][0]["axioms"][1], "Sand and touches some Sea SubClassOf Beach");
    assert_eq!(line["regions"], sandbox.json(&["annotate", "photos/beach.png", "--json"])[0]["regions"]);

    let line = &sandbox.json(&["search", "snow above forest", "--json"])[0];
    let concepts: Vec<_> = line["regions"].as_array().unwrap().iter().map(|region| &region["concept"]).collect();
    assert_eq!(concepts, ["Forest", "Snow"]);

    let why = &sandbox.json(&["search", "hasRegion min 2 boats", "--json"])[0]["why"][0];
    assert_eq!(why["condition"], "hasRegion min 2 Boat");
    assert_eq!(why["regions"].as_array().unwrap().len(), 2);
}

#[test]
fn a_wrong_query_points_at_its_place() {
    let sandbox = library();
    for (query, message, marks) in [
        ("sky and forrest", "did you mean `forest`?", "        ^^^^^^^"),
        ("beach scen", "did you mean `beach scene`?", "^^^^^^^^^^"),
        ("snow abve forest", "did you mean `above`?", "     ^^^^"),
        ("é or xylophone", "`é` is not a known word", "^"),
        ("hasRegion some Watr", "did you mean `water`?", "               ^^^^"),
        ("hasRegoin some Sky", "did you mean `hasRegion`?", "^^^^^^^^^"),
        ("sky and", "expected a concept", "       ^"),
        ("", "expected a concept", "^"),
        ("(sky or sea", "expected `)`", "           ^"),
        ("sky) or sea", "never opened", "   ^"),
        ("sky > 0.4", "expected a percentage", "      ^^^"),
        ("sky > 140%", "expected a percentage", "      ^^^"),
        ("after 2023-02-29", "expected a date", "      ^^^^^^^^^^"),
        ("beach scene > 5%", "describes a whole photo", "^^^^^^^^^^^"),
        ("hasColor only Blue", "a feature takes `some`", "^^^^^^^^^^^^^^^^^^"),
    ] {
        let error = sandbox.fail(&["search", query]);
        assert!(error.contains(message) && error.ends_with(&format!("\n  {query}\n  {marks}\n")), "{error}");
    }
    assert!(sandbox.fail(&["search", &"(".repeat(2000)]).contains("nests more than"));
    assert!(sandbox.fail(&["search", &"sky ".repeat(LENGTH_LIMIT)]).contains("over the limit"));
}

#[test]
fn like_puts_the_same_make_up_first() {
    let sandbox = library();
    sandbox.write("coast.png", tiles::picture("s/s/w/w/d"));
    assert_eq!(ranked(&sandbox, &["--like", "coast.png", "--limit", "2"]), ["beach", "harbour"]);
    let lines = sandbox.json(&["search", "--like", "photos/alps.png", "--json"]);
    assert!(lines[0]["photo"].as_str().unwrap().ends_with("alps.png") && lines[0]["score"].as_f64().unwrap() > 0.999);
    assert!(sandbox.fail(&["search", "--like", "absent.png"]).contains("absent.png"));
}

#[test]
fn a_search_follows_teaching_and_the_ontology_without_the_photos() {
    let sandbox = library();
    std::fs::rename(sandbox.path("photos"), sandbox.path("away")).unwrap();
    sandbox.write("home/kb/domain.ofn", tiles::domain("SubClassOf(:Snow :Water)"));
    assert_eq!(found(&sandbox, "not water"), "brook desert");
    sandbox.run(&["teach", "Sand dune", "away/desert.png", "--at", "60,55", "--parent", "Sand"]);
    assert!(found(&sandbox, "sand dunes").contains("desert"));
    sandbox.write("home/kb/domain.ofn", "Ontology(");
    assert!(sandbox.fail(&["search", "sky"]).contains("domain.ofn"));
}

#[test]
fn exports_are_those_of_annotate_and_never_describe_a_replaced_file() {
    let sandbox = tiles::world(&[("trip/beach", "s/w/d")]);
    sandbox.run(&["index", "photos"]);
    let photos = sandbox.path("photos").canonicalize().unwrap();
    sandbox.run(&["annotate", photos.to_str().unwrap(), "--export", "csv,masks,xmp", "--out", "one"]);
    sandbox.run(&["search", "photo", "--export", "csv,masks,xmp", "--out", "two"]);
    let files = |folder: &str| -> Vec<_> {
        let entries = walkdir::WalkDir::new(sandbox.path(folder)).sort_by_file_name().into_iter().flatten();
        let shown =
            entries.filter(|entry| entry.path().is_file() && !entry.file_name().as_encoded_bytes().starts_with(b"."));
        shown.map(|entry| (entry.depth(), entry.file_name().to_owned(), std::fs::read(entry.path()).unwrap())).collect()
    };
    assert!(files("one").len() >= 4 && files("one") == files("two"));

    sandbox.write("photos/trip/beach.png", tiles::picture("f/n"));
    assert!(sandbox.fail(&["search", "beach scene", "--export", "xmp"]).contains("has changed since it was indexed"));
    assert!(!sandbox.path("photos/trip/beach.png.xmp").exists());
}

#[test]
fn counts_and_completions_agree_with_searching() {
    let sandbox = library();
    let (library, edition) = open(&sandbox);
    let hits = |text: &str| library.search(&Query::parse(text, &edition).unwrap()).unwrap().hits.len();
    for (concept, count) in library.counts(&edition).unwrap() {
        assert_eq!(count, hits(edition.domain().name(concept)), "{}", edition.domain().name(concept));
    }
    let words = edition.words();
    for wanted in ["beach scene", "ocean", "above", "orange"] {
        assert!(words.iter().any(|word| word.text == wanted), "{wanted}");
    }
    let doubts = library.doubts(&edition, 3).unwrap();
    let photos: std::collections::HashSet<_> = doubts.iter().map(|doubt| doubt.photo).collect();
    assert!(photos.len() == 3 && doubts.iter().all(|doubt| doubt.region.degree < 1.0));
}

#[test]
fn only_an_el_query_has_a_class_expression() {
    let sandbox = library();
    let (_, edition) = open(&sandbox);
    let class = |text| {
        let expression = Query::parse(text, &edition).unwrap().class_expression();
        expression.map(|expression| render_expression(&expression, &|iri| local_name(iri).to_owned()))
    };
    let expected = "Photo and hasRegion some (Snow and isAbove some Forest) and BeachScene";
    assert_eq!(class("snow above forest and beach scene").as_deref(), Some(expected));
    for text in ["sky or sea", "not sky", "sky > 5%", "sky in 2024", "snow above (sea or sand)", "hasRegion min 2 Boat"]
    {
        assert_eq!(class(text), None, "{text}");
    }
}

#[test]
fn a_saved_search_is_never_overwritten() {
    let sandbox = library();
    let (library, _) = open(&sandbox);
    assert!(library.save_search("'); dry", "not water").unwrap());
    assert!(!library.save_search("'); dry", "sand").unwrap());
    sandbox.run(&["index", "photos", "--prune"]);
    assert_eq!(
        library.saved_searches().unwrap(),
        [SavedSearch { name: "'); dry".into(), query: "not water".into(), grammar: 2 }]
    );
    assert!(library.remove_search("'); dry").unwrap() && library.saved_searches().unwrap().is_empty());
}

#[test]
fn a_non_concept_is_no_query_word_and_a_leading_minus_follows_two_dashes() {
    let sandbox = Sandbox::new();
    sandbox.run(&["index", &crate::common::repository("examples/photos"), "--classic"]);
    for query in ["non water", "NonWater", "sky and non-water", "hasRegion some NonWater"] {
        assert!(sandbox.fail(&["search", query]).contains("did you mean `not water`?"), "{query}");
    }
    assert_eq!(sandbox.run(&["search", "--", "-snow"]), sandbox.run(&["search", "not snow"]));
}

#[test]
fn sentences_mean_what_their_logic_does() {
    let sandbox = tiles::world(&[("alps", "s/n/f"), ("beach", "s/w/d"), ("harbour", "s/wbw"), ("wood", "f")]);
    sandbox.run(&["index", "photos"]);
    for (sentence, photos) in [
        ("show me photos of the sea without boats", "beach"),
        ("sky with no snow or boats", "beach"),
        ("pictures with snow or sand, please", "alps beach"),
        ("forest but no snow in it", "wood"),
        ("a boat in the sea", "harbour"),
        ("neither sea nor snow", "wood"),
    ] {
        assert_eq!(found(&sandbox, sentence), photos, "{sentence}");
    }
    assert!(sandbox.fail(&["search", "giraffe"]).contains("giraffe"), "a classic library has no words");
}

#[test]
fn the_owner_s_metadata_is_searched_and_followed() {
    let sandbox = tiles::world(&[("Norway/alps", "s/n/f"), ("beach", "s/w/d"), ("drafts/wood", "f")]);
    let sidecar = |rating: u8| {
        let description = format!(
            "<r:Description xmlns:xmp='http://ns.adobe.com/xap/1.0/' xmlns:dc='http://purl.org/dc/elements/1.1/' \
             xmp:Rating='{rating}' dc:subject='Old Harbour' dc:description='With Anna at noon'/>"
        );
        let rdf = "xmlns:r='http://www.w3.org/1999/02/22-rdf-syntax-ns#'";
        sandbox.write(
            "photos/beach.png.xmp",
            format!(
                "<x:xmpmeta xmlns:x='adobe:ns:meta/'><r:RDF {rdf}>{description}</r:RDF></x:xmpmeta> {}",
                " ".repeat(rating.into())
            ),
        );
        sandbox.run(&["index", "photos", "--exclude", "drafts"]);
    };
    sidecar(4);
    for (query, photos) in [
        ("rating >= 4", "beach"),
        ("sky and rating < 4", "alps"),
        ("keyword:\"old harbour\"", "beach"),
        ("caption:anna", "beach"),
        ("folder:norway", "alps"),
        ("orientation:portrait", ""),
        ("forest", "alps"),
    ] {
        assert_eq!(found(&sandbox, query), photos, "{query}");
    }
    sidecar(2);
    sandbox.run(&["index", "photos"]);
    assert_eq!([found(&sandbox, "rating >= 4"), found(&sandbox, "forest")], ["", "alps"]);
}
