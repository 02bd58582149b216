//! `gallery`, `rank`, `cutout` and `convert`, through the real binary.

use std::fs;

use ontopic::sia::{Document, Gallery, Notes};
use serde_json::json;

use crate::common::Sandbox;
use crate::common::gallery::{CLASSES, ONTOLOGY, ball, build, fruit, is_on_ball, paint, rank, save, speckled};

const ROI: &str = "75,25,150,150";

fn warnings(sandbox: &Sandbox, arguments: &[&str]) -> String {
    String::from_utf8(sandbox.command(arguments).assert().success().get_output().stderr.clone()).unwrap()
}

/// With each entity's lists sorted, since RDF keeps no order.
fn read(sandbox: &Sandbox, name: &str) -> Document {
    let document = Document::read(&sandbox.path(name), &mut Notes::default()).unwrap();
    let mut entities: Vec<_> = document.entities().cloned().collect();
    for entity in &mut entities {
        entity.parents.sort();
        entity.texts.sort();
        entity.associations.sort();
    }
    entities.into_iter().collect()
}

#[test]
fn every_method_names_the_class_and_its_nearest_references() {
    let sandbox = fruit();
    paint(&sandbox, "more", 3, 10);
    assert!(sandbox.run(&build("fruit", &["--pairs", "more"])).contains("on 63 similar and 94 dissimilar pairs"));
    for method in ["class-mean", "best-match", "max-occurrence", "avr"] {
        let ranking = rank(&sandbox, "query.png", &["--method", method]);
        assert_eq!((&ranking["classes"][0]["name"], &ranking["near"]), (&json!("cherry"), &json!(true)), "{method}");
        assert_eq!(ranking["references"][3]["class"], "cherry");
        assert_eq!(ranking["references"].as_array().unwrap().len(), 12);
    }
    assert_eq!(rank(&sandbox, "query.png", &["--method", "avr"])["classes"][0]["score"], 2.5);
    assert_eq!(rank(&sandbox, "query.png", &["--method", "max-occurrence"])["classes"][0]["score"], 4.0);
}

#[test]
fn a_subject_unlike_any_reference_is_said_to_be_so_and_gets_no_class() {
    let sandbox = fruit();
    sandbox.run(&build("fruit", &[]));
    save(&sandbox, "odd.png", &ball([250, 250, 250], [0, 0, 0]));
    let text = sandbox.run(&["rank", "odd.png", "--gallery", "g.db", "--export", "owl", "--out", "out"]);
    assert!(text.contains("Nothing in the gallery is near"), "{text}");
    assert!(
        read(&sandbox, "out/odd.ofn").entities().find(|entity| entity.name == "odd.png").unwrap().parents.is_empty()
    );
}

#[test]
fn a_rectangle_picks_the_subject_out_of_a_misleading_background() {
    let sandbox = fruit();
    sandbox.run(&build("fruit", &[]));
    save(&sandbox, "ball.png", &ball(CLASSES[0].1, CLASSES[1].1));
    assert_eq!(rank(&sandbox, "ball.png", &[])["classes"][0]["name"], "lime");
    assert_eq!(rank(&sandbox, "ball.png", &["--roi", ROI])["classes"][0]["name"], "cherry");
}

#[test]
fn the_cutout_is_the_subject_without_specks_or_pinholes() {
    let sandbox = Sandbox::new();
    let mut photo = ball(CLASSES[0].1, CLASSES[1].1);
    image::imageops::replace(&mut photo, &speckled(7, 7, CLASSES[0].1, 1), 80, 30);
    image::imageops::replace(&mut photo, &speckled(7, 7, CLASSES[1].1, 1), 150, 100);
    save(&sandbox, "ball.png", &photo);
    sandbox.run(&["cutout", "ball.png", "--roi", ROI, "--out", "mask.png"]);
    let mask = image::open(sandbox.path("mask.png")).unwrap().into_luma8();
    assert_eq!(mask, image::GrayImage::from_fn(320, 240, |x, y| [255 * u8::from(is_on_ball(x, y))].into()));
}

#[test]
fn odd_rectangles_are_clipped_or_refused_and_no_photo_is_overwritten() {
    let sandbox = Sandbox::new();
    save(&sandbox, "ball.png", &ball(CLASSES[0].1, CLASSES[1].1));
    let cutout = |roi, out| ["cutout", "ball.png", "--roi", roi, "--out", out];
    for roi in ["0,2,1,1", "319,239,50,50", "0,100,320,1", "5,0,2,240", "75.2, 25, 9000, 9000"] {
        sandbox.run(&cutout(roi, "mask.png"));
        assert!(image::open(sandbox.path("mask.png")).unwrap().into_luma8().contains(&255), "{roi}");
    }
    assert!(warnings(&sandbox, &cutout("0,0,320,240", "mask.png")).contains("all of the rectangle"));
    assert!(sandbox.fail(&cutout("320,0,10,10", "mask.png")).contains("320 x 240"));
    for roi in ["0.1,0.1,0.5,0.5", "0.1,0.1,0.3,0.3", "0,0,1,1"] {
        assert!(sandbox.fail(&cutout(roi, "mask.png")).contains("fractions of the photo; give X,Y,W,H in pixels"));
    }
    for roi in ["1,2,3", "1,2,0,4", "-1,2,3,4", "a,b,c,d"] {
        assert!(sandbox.fail(&cutout(roi, "mask.png")).contains("not a rectangle"), "{roi}");
    }
    assert!(sandbox.fail(&cutout(ROI, "./ball.png")).contains("is the input"));
}

#[test]
fn tables_are_read_as_spreadsheets_save_them() {
    let sandbox = fruit();
    save(&sandbox, "fruit/cherry/ball.png", &ball(CLASSES[0].1, CLASSES[1].1));
    sandbox.write("fruit/ROIs.csv", "Rectangles\r\n\r\nFile;X;Y;W;H\r\ncherry\\Ball.png;75;25;150;150\r\n;;;;\r\n");
    sandbox.write(
        "classes.csv",
        "\u{feff}Size,Class,Description,Coat,Remarks\nsmall, Cherry ,\"round, red\",smooth,mine\n,plum\n",
    );
    assert!(warnings(&sandbox, &build("fruit", &[])).contains("line 3: there is no class `plum`"));
    let ranking = rank(&sandbox, "fruit/cherry/ball.png", &["--roi", ROI]);
    let class = &ranking["classes"][0];
    let reference = &ranking["references"][0];
    assert_eq!((&class["size"], &class["description"]), (&json!("small"), &json!("round, red; coat: smooth")));
    assert_eq!((&reference["name"], &reference["distance"]), (&json!("cherry/ball.png"), &json!(0.0)));

    sandbox.write("fruit/ROIs.csv", "photo,x,y,width,height\n0.png,1,1,9,9\n");
    assert!(sandbox.fail(&build("fruit", &[])).contains("line 2: `0.png` fits several photos"));
}

#[test]
fn references_are_added_and_removed_and_outlive_their_files() {
    let sandbox = fruit();
    sandbox.write("fruit.ofn", ONTOLOGY);
    sandbox.run(&build("fruit", &["--ontology", "fruit.ofn"]));
    fs::remove_file(sandbox.path("fruit/lime/0.png")).unwrap();
    assert!(warnings(&sandbox, &build("fruit", &[])).contains("lime/0.png is no longer"));
    fs::rename(sandbox.path("fruit"), sandbox.path("moved")).unwrap();
    assert!(sandbox.run(&build("moved", &[])).contains("3 classes, 11 references"));

    fs::remove_dir_all(sandbox.path("moved")).unwrap();
    save(&sandbox, "late/lemon/0.png", &speckled(400, 200, [230, 220, 40], 0));
    assert!(sandbox.run(&build("late", &[])).contains("4 classes, 12 references"));
    assert_eq!(rank(&sandbox, "query.png", &[])["classes"][0]["path"][0], "Food");
    let gallery = Gallery::open(&sandbox.path("g.db"), false).unwrap();
    for reference in gallery.references() {
        let thumbnail = image::load_from_memory(&gallery.thumbnail(&reference.id).unwrap().unwrap()).unwrap();
        assert_eq!(thumbnail.width(), if reference.class == "lemon" { 192 } else { 96 });
    }
}

#[test]
fn a_broken_photo_is_skipped_and_a_failed_build_changes_nothing() {
    let sandbox = fruit();
    sandbox.write("fruit/lime/broken.jpg", "not a photo");
    assert!(sandbox.fail(&build("fruit", &[])).contains("broken.jpg"));
    let built = fs::read(sandbox.path("g.db")).unwrap();
    assert_eq!(rank(&sandbox, "query.png", &[])["classes"][0]["name"], "cherry");

    sandbox.write("classes.csv", "class,wordnet30\ncherry,soon\n");
    assert!(sandbox.fail(&build("fruit", &[])).contains("not a WordNet noun offset"));
    assert_eq!(fs::read(sandbox.path("g.db")).unwrap(), built);

    sandbox.write("g.db", &built[..built.len() / 2]);
    assert!(sandbox.fail(&["rank", "query.png", "--gallery", "g.db"]).contains("damaged"));
    sandbox.write("g.db", "my notes");
    assert!(sandbox.fail(&build("fruit", &[])).contains("not a gallery"));
    assert_eq!(fs::read_to_string(sandbox.path("g.db")).unwrap(), "my notes");
}

#[test]
fn a_gallery_of_one_photo_works() {
    let sandbox = fruit();
    save(&sandbox, "one/cherry/0.png", &speckled(1, 1, CLASSES[0].1, 0));
    sandbox.run(&build("one", &[]));
    assert!(rank(&sandbox, "query.png", &[])["classes"][0]["score"].as_f64().unwrap() > 0.0);
}

#[test]
fn evaluation_counts_places_and_draws_the_curves() {
    let sandbox = fruit();
    sandbox.run(&build("fruit", &[]));
    paint(&sandbox, "test", 1, 20);
    fs::copy(sandbox.path("query.png"), sandbox.path("test/lime/mislabelled.png")).unwrap();
    let result = &sandbox.json(&["gallery", "evaluate", "test", "--gallery", "g.db", "--json", "--plot", "p.svg"])[0];
    assert_eq!((&result["top1"], &result["top3"]), (&json!(75.0), &json!(100.0)));
    let curve = &result["weights"][0];
    assert_eq!(
        (&curve["precision"][3], &curve["recall"][3], &curve["recall"][11]),
        (&json!(75.0), &json!(75.0), &json!(100.0))
    );
    assert!(fs::read_to_string(sandbox.path("p.svg")).unwrap().contains("Tamura"));
    assert!(
        warnings(&sandbox, &["gallery", "evaluate", "fruit", "--gallery", "g.db"]).contains("12 photos are references")
    );
}

#[test]
fn an_ontology_gives_the_inferred_path_the_gloss_and_inherited_associations() {
    let sandbox = fruit();
    sandbox.write("fruit.ofn", ONTOLOGY);
    sandbox.run(&build("fruit", &["--ontology", "fruit.ofn"]));
    let text = sandbox.run(&["rank", "query.png", "--gallery", "g.db"]);
    for part in ["Food > Fruit > Drupe", r#"red & <round>, "süß" \ sour"#, "has part Stone; usedFor Jam"] {
        assert!(text.contains(part), "{part} is not in {text}");
    }
    assert_eq!(rank(&sandbox, "fruit/blue_berry/0.png", &[])["classes"][0]["iri"], "http://example.org/fruit#C3");
}

#[test]
fn nothing_is_lost_between_owl_and_mpeg7() {
    let sandbox = fruit();
    sandbox.write("fruit.ofn", ONTOLOGY);
    sandbox.write("classes.csv", "class,size,description\ncherry,small,\"]]> &amp;\ntwo lines\"\n");
    sandbox.run(&build("fruit", &["--ontology", "fruit.ofn"]));
    save(&sandbox, "in/a b.png", &ball(CLASSES[0].1, CLASSES[1].1));
    save(&sandbox, "in/a b.tiff", &ball(CLASSES[2].1, CLASSES[1].1));
    sandbox.run(&["rank", "in", "--gallery", "g.db", "--roi", ROI, "--export", "owl,mpeg7", "--out", "out"]);
    assert_eq!(read(&sandbox, "out/a b.ofn"), read(&sandbox, "out/a b.mp7.xml"));
    assert_ne!(read(&sandbox, "out/a b.ofn"), read(&sandbox, "out/a b-2.ofn"));

    let mpeg7 = fs::read_to_string(sandbox.path("out/a b.mp7.xml")).unwrap();
    for part in ["ColorStructureType", "#hasCEDD", r#"<Relation type="http://example.org/fruit#P1""#, ">75 25 224 174<"]
    {
        assert!(mpeg7.contains(part), "{part}");
    }
    for start in ["g.db", "out/a b.ofn"] {
        let mut from = start;
        for to in ["1.xml", "2.ofn", "3.owl", "4.rdf", "5.ttl", "6.xml"] {
            assert_eq!(warnings(&sandbox, &["convert", from, to]), "");
            assert_eq!(read(&sandbox, to), read(&sandbox, start), "{to}");
            from = to;
        }
    }
}

#[test]
fn convert_names_what_it_cannot_read_or_keep() {
    let sandbox = Sandbox::new();
    sandbox.write("a.ofn", "Prefix(:=<urn:a#>) Ontology(DisjointClasses(:Cat :Dog))");
    assert!(warnings(&sandbox, &["convert", "a.ofn", "a.xml"]).contains("Cat"));
    assert!(sandbox.fail(&["convert", "a.ofn", "a.txt"]).contains(".xml for MPEG-7"));
    let root = r#"<Mpeg7 xmlns="urn:mpeg:mpeg7:schema:2001">"#;
    for (content, cause) in [(root.into(), "not MPEG-7"), ("<Mpeg7/>".into(), "namespace"), (root.repeat(9000), "nest")]
    {
        sandbox.write("b.xml", content);
        assert!(sandbox.fail(&["convert", "b.xml", "b.ofn"]).contains(cause), "{cause}");
    }
}

#[test]
fn a_moved_folder_is_followed_but_a_stray_copy_is_no_move() {
    let sandbox = fruit();
    let references = || rank(&sandbox, "query.png", &[])["references"].as_array().unwrap().len();
    sandbox.run(&build("fruit", &[]));
    fs::rename(sandbox.path("fruit"), sandbox.path("moved")).unwrap();
    fs::remove_dir_all(sandbox.path("moved/lime")).unwrap();
    assert_eq!(warnings(&sandbox, &build("moved", &[])).matches("left the gallery").count(), 4);
    assert_eq!(references(), 8);

    fs::rename(sandbox.path("moved"), sandbox.path("unplugged")).unwrap();
    paint(&sandbox, "more", 1, 20);
    fs::copy(sandbox.path("unplugged/cherry/0.png"), sandbox.path("more/cherry/copy.png")).unwrap();
    sandbox.run(&build("more", &[]));
    assert_eq!(references(), 11);
}

/// `tests/fixtures/gallery1` was built by release 0.1 with `--classic`, from a folder that is gone. Never change it.
#[test]
fn a_gallery_of_format_1_ranks_without_its_photos_and_knows_them_again() {
    let sandbox = Sandbox::new();
    let copy = |from: &str, to: &str| {
        sandbox.write(to, fs::read(crate::common::repository(&format!("tests/fixtures/gallery1/{from}"))).unwrap())
    };
    copy("gallery.db", "g.db");
    save(&sandbox, "query.png", &speckled(96, 96, CLASSES[1].1, 50));
    let best = || {
        let class = rank(&sandbox, "query.png", &[])["classes"][0].take();
        assert_eq!((&class["name"], &class["description"]), (&json!("lime"), &json!("green and sour")));
        class["nearest"].clone()
    };
    let before = best();
    assert!(before.to_string().contains("cff9acc5e20b62e38d1762724a0d0933"));
    for photo in ["cherry/0.png", "cherry/1.png", "lime/0.png", "lime/1.png"] {
        copy(&format!("fruit/{photo}"), &format!("moved/{photo}"));
    }
    assert!(sandbox.run(&build("moved", &[])).contains("2 classes, 4 references"));
    assert_eq!(best(), before);
}
