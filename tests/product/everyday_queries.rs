//! Negations, numbers, dates and names as people say them, in several languages.

use ontopic::{Edition, KnowledgeBase, Library, Setup, Watch};

use crate::common::Sandbox;
use crate::common::tiles::{self, dated_picture, found, ranked, sidecar};

fn world() -> Sandbox {
    let sandbox = tiles::world(&[("camera 2/wood", "f"), ("camera/deep/Café_07", "s/s/r/rbrbrbr")]);
    for (name, layout, day) in
        [("alps", "s/n/f", "2020:12:25"), ("beach", "s/s/w/d", "2021:07:10"), ("harbour", "s/wbw/w", "2023:07:02")]
    {
        sandbox.write(format!("photos/{name}.png"), dated_picture(layout, Some(day)));
    }
    sandbox.write("photos/alps.png.xmp", sidecar(5, "Zoë Example"));
    sandbox.run(&["index", "photos"]);
    sandbox
}

fn assert_finds(sandbox: &Sandbox, cases: &[(&str, &str)]) {
    for (query, photos) in cases {
        assert_eq!(found(sandbox, query), *photos, "{query}");
    }
}

#[test]
fn negation_is_understood_in_twelve_languages() {
    let sandbox = world();
    let seas_without_boats = [
        "sea that doesn't have any boats",
        "the sea, but I don't want any boats",
        "No boats. Show me that sea; the sky",
        "the sea, but nothing with boats",
        "everything with sea except the ones with boats",
        "pas de bateaux, seulement la mer",
        "sea - no boats",
        "sea that is not covered with boats",
        "sea, and anything but boats",
        "sea without boats in summer",
        "sea, but I'd rather not have boats",
        "Meer, aber ich will keine Boote",
        "la mer où il n'y a pas de bateaux",
        "mar, mas não quero barcos",
        "Meer ohne Boote",
        "la mer sans bateaux",
        "el mar sin barcos",
        "mare senza barche",
        "mar sem barcos",
        "zee zonder boten",
        "morze bez łodzi",
        "Море без лодок",
        "没有船的海",
        "船のない海",
        "배가 없는 바다",
    ];
    assert_finds(&sandbox, &seas_without_boats.map(|query| (query, "beach")));
    assert_finds(&sandbox, &[("雪", "alps"), ("sea or river without boats", "beach"), ("船や雪のない空", "beach")]);
    assert!(sandbox.fail(&["search", "boot"]).contains("not a known word"), "it may be English");

    sandbox.write(
        "home/languages.txt",
        "\u{FEFF}[SV]\r\n\r\nwithout = \"utan\"\r\nSea = hav; havet\r\nboat = båt/ar/\r\n",
    );
    assert_finds(&sandbox, &[("Havet utan batar", "beach")]);
}

#[test]
fn numbers_count_and_measure() {
    assert_finds(
        &world(),
        &[
            ("three boats", "Café_07"),
            ("exactly one boat", "harbour"),
            ("more than 40% sky", "Café_07 beach"),
            ("sea and sky under 40 percent", "harbour"),
            ("5 stars", "alps"),
            ("5-star photos", "alps"),
            ("4+ stars", "alps"),
            ("4 stars or more", "alps"),
            ("forest with fewer than four stars", "wood"),
        ],
    );
}

#[test]
fn months_seasons_and_years_are_dates() {
    assert_finds(
        &world(),
        &[
            ("in July", "beach harbour"),
            ("boats in july", "harbour"),
            ("December 25", "alps"),
            ("on 25th December 2020", "alps"),
            ("2021", "beach"),
            ("sky in summer", "beach harbour"),
            ("in the summer of 2023", "harbour"),
            ("between 2021 and 2023", "beach harbour"),
            ("from November to February", "alps"),
            ("from June to August 2023", "harbour"),
            ("from November to February 2021", "alps"),
            ("between 20 December and 25 December 2020", "alps"),
            ("from 26 December to 31 January 2021", ""),
            ("from March 2021 to August", "beach"),
            ("from November 2020 to February", "alps"),
            ("25th of Dec 2020", "alps"),
            ("last summer", ""),
            ("before last year", "alps beach harbour"),
        ],
    );
}

#[test]
fn a_file_s_own_words_are_found_whatever_their_accents() {
    let sandbox = world();
    let camera = format!("folder:\"{}\"", sandbox.path("photos/camera").display());
    assert_finds(
        &sandbox,
        &[
            ("zoe", "alps"),
            ("cafe_07.png", "Café_07"),
            ("name:harbour", "harbour"),
            (&camera, "Café_07"),
            ("folder:camera/", "Café_07"),
        ],
    );
    assert!(sandbox.fail(&["search", "sky and colour:red"]).contains("there is no such field"));
}

#[test]
fn places_are_names_wherever_they_stand() {
    let sandbox = world();
    for (name, country) in [("alps", "Germany"), ("beach", "Norway"), ("harbour", "Portugal")] {
        let xmp = format!(
            r#"<rdf:RDF xmlns:rdf="http://www.w3.org/1999/02/22-rdf-syntax-ns#"><rdf:Description
            xmlns:photoshop="http://ns.adobe.com/photoshop/1.0/" photoshop:Country="{country}"/></rdf:RDF>"#
        );
        sandbox.write(format!("photos/{name}.png.xmp"), xmp);
    }
    sandbox.run(&["index", "photos"]);
    let queries =
        ["Norway sea", "sea Norway 2021", "sea in Norway or Germany", "Meer in Norwegen", "sky without snow in Norway"];
    assert_finds(&sandbox, &queries.map(|query| (query, "beach")));
}

#[test]
fn a_removed_folder_can_be_named_again() {
    let sandbox = world();
    sandbox.run(&["index", "--remove", "photos/camera 2"]);
    assert!(sandbox.run(&["index", "photos"]).ends_with("4 photos.\n"));
    assert!(sandbox.run(&["index", "photos/camera 2"]).ends_with("5 photos.\n"));
}

#[test]
fn an_export_leaves_a_sidecar_that_a_crash_has_wiped() {
    let sandbox = world();
    let sidecar = sandbox.write("photos/alps.png.xmp", [0; 500]);
    assert!(sandbox.fail(&["search", "snow", "--export", "xmp"]).contains("alps.png.xmp"));
    assert_eq!(std::fs::read(sidecar).unwrap(), [0; 500]);
}

#[test]
fn an_empty_result_names_its_cause_and_the_nearest_keep_to_the_filters() {
    let sandbox = world();
    let told = sandbox.command(&["search", "sea and snow and in 2021"]).assert().code(1).get_output().stderr.clone();
    assert!(String::from_utf8_lossy(&told).contains("`snow` leaves none of the 2 photos"));
    assert_eq!(ranked(&sandbox, &["sea and sand and snow and not boat", "--nearest"]), ["beach", "alps", "wood"]);
}

#[test]
fn a_stack_shows_once() {
    let sandbox = tiles::world(&[("other", "s/n/w")]);
    let frames = [
        ("a", "s/s/s/wwwwwwwb", Some("2020:01:01")),
        ("b", "s/s/s/wwwwwwbw", Some("2020:01:01")),
        ("later", "s/s/s/wwwwwwww", Some("2020:01:02")),
        ("web", "s/s/s/wwwwwwwb", None),
    ];
    for (name, layout, day) in frames {
        sandbox.write(format!("photos/{name}.png"), dated_picture(layout, day));
    }
    sandbox.run(&["index", "photos"]);
    assert_eq!(ranked(&sandbox, &["photo", "--stacks"]), ["a", "later", "other"]);
    assert_eq!(ranked(&sandbox, &["photo", "--stacks", "--limit", "2"]), ["a", "later"]);
}

#[test]
fn a_saved_name_means_what_its_query_meant() {
    let sandbox = world();
    sandbox.write("photos/beach.png.xmp", sidecar(1, "Boat"));
    sandbox.write("photos/harbour.png.xmp", sidecar(1, "Temple"));
    sandbox.run(&["index", "photos"]);
    let base = KnowledgeBase::at(sandbox.path("home/kb"));
    let library = Library::open(sandbox.path("home/library.db")).unwrap();
    let edition = || Edition::load(&base, &Setup::default()).unwrap();
    let save = |name, query| library.save(&base, name, query, &edition()).unwrap();
    assert!(!save("Short list", "temple or snow") && save("Temples", "forest") && save("Afloat", "boat"));
    assert_finds(
        &sandbox,
        &[("shortlist", "alps harbour"), ("Short list and not snow", "harbour"), ("Afloat", "Café_07 beach harbour")],
    );
    let edition = edition();
    let as_on_the_page = library.query("temple or snow", &edition).unwrap();
    assert_eq!(library.search_files(&as_on_the_page, 9, &Watch::default()).unwrap().files.len(), 2);
    library.remove_scene(&base, "afloat", &edition).unwrap();
    assert_eq!(library.saved_searches().unwrap().len(), 2);
}
