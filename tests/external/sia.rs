//! SIA against reference vectors, public benchmarks, WordNet, the MPEG-7 schema and Konclude.

use std::fs;
use std::path::Path;

use assert_cmd::Command;
use ontopic::photo::Photo;
use ontopic::sia::{Cutout, Descriptor, Descriptors, Roi, Subject};
use serde_json::Value;

use crate::common::gallery::{CLASSES, ONTOLOGY, build, fruit, rank, save, speckled};
use crate::common::owl::peers::konclude_types;
use crate::common::{Sandbox, shared};

const WORDNET: &str = "/usr/share/wordnet";

fn lines(path: &str) -> Vec<Value> {
    fs::read_to_string(shared(path)).unwrap().lines().map(|line| serde_json::from_str(line).unwrap()).collect()
}

fn vector(values: &Value) -> Vec<f32> {
    serde_json::from_value(values.clone()).unwrap()
}

fn assert_valid_mpeg7(path: &Path) {
    let schema = shared("data/mpeg7/mpeg7-v2.xsd");
    Command::new("xmllint").args(["--nonet", "--noout", "--schema", &schema]).arg(path).assert().success();
}

#[test]
fn descriptors_match_the_reference_vectors() {
    let xm = lines("data/descriptors/xm.jsonl");
    let lire = lines("data/descriptors/lire.jsonl");
    assert_eq!(xm.len(), 10);
    for (xm, lire) in xm.iter().zip(&lire) {
        let file = xm["file"].as_str().unwrap();
        let image = image::open(shared(&format!("data/descriptors/{file}"))).unwrap().into_rgb8();
        let ours = Descriptors::new(&Subject::whole(&image), None);
        assert_eq!(ours.get(Descriptor::ScalableColor), vector(&xm["scd"]), "{file}");
        assert_eq!(ours.get(Descriptor::ColorStructure), vector(&xm["csd"]), "{file}");
        assert_eq!(ours.get(Descriptor::ColorLayout), vector(&xm["cld"]), "{file}");
        let edges = ours.get(Descriptor::EdgeHistogram).iter().zip(vector(&xm["ehd"]));
        assert!(edges.map(|(ours, theirs)| (ours - theirs).abs()).all(|gap| gap <= 1.0), "{file}");
        assert!(Descriptor::Fcth.distance(ours.get(Descriptor::Fcth), &vector(&lire["fcth"])) <= 0.1, "{file}");

        // LIRE's CEDD reads only 40 x 40 blocks of even size.
        let read = image::imageops::crop_imm(&image, 0, 0, image.width() / 80 * 80, image.height() / 80 * 80);
        let ours = Descriptors::new(&Subject::whole(&read.to_image()), None);
        assert!(Descriptor::Cedd.distance(ours.get(Descriptor::Cedd), &vector(&lire["cedd"])) <= 0.1, "{file}");
    }
}

#[test]
fn distances_match_the_reference_distances() {
    let lire = lines("data/descriptors/lire.jsonl");
    let table = fs::read_to_string(shared("data/descriptors/distances.csv")).unwrap();
    assert_eq!(table.lines().count(), 46);
    for cells in table.lines().skip(1).map(|line| line.split(',').collect::<Vec<_>>()) {
        let [a, b] = [0, 1].map(|column| lire.iter().find(|line| line["file"] == cells[column]).unwrap());
        for (descriptor, key, column, scale) in [
            (Descriptor::ScalableColor, "scd", 2, 1.0),
            (Descriptor::ColorLayout, "cld", 3, 1.0),
            (Descriptor::Cedd, "cedd", 5, 100.0),
            (Descriptor::Fcth, "fcth", 6, 100.0),
        ] {
            let ours = scale * descriptor.distance(&vector(&a[key]), &vector(&b[key]));
            assert!((ours - cells[column].parse::<f32>().unwrap()).abs() < 1e-2, "{key} {ours} {cells:?}");
        }
    }
}

#[test]
fn grabcut_errs_less_than_opencv() {
    let error = |line: &str| {
        let cells: Vec<_> = line.split(',').collect();
        let roi: Roi = cells[1..5].join(",").parse().unwrap();
        let photo = Photo::open(shared(&format!("data/grabcut/images/{}.jpg", cells[0])), 2048).unwrap();
        let truth = image::open(shared(&format!("data/grabcut/masks/{}.png", cells[0]))).unwrap().into_luma8();
        let mask = Cutout::new(&photo, Some(roi)).unwrap().full_size(&photo);
        let inside = (roi.y..roi.y + roi.height).flat_map(|y| (roi.x..roi.x + roi.width).map(move |x| (x, y)));
        let scored: Vec<_> = inside.filter(|&pixel| truth[pixel].0 != [128]).collect();
        scored.iter().filter(|&&pixel| truth[pixel] != mask[pixel]).count() as f64 / scored.len() as f64
    };
    let errors: Vec<_> =
        fs::read_to_string(shared("data/grabcut/index.csv")).unwrap().lines().skip(1).map(error).collect();
    assert_eq!(errors.len(), 40);
    assert!(errors.iter().sum::<f64>() / 40.0 <= 0.098, "{errors:?}");
}

#[test]
fn dog_breeds_are_named_and_a_banana_is_not() {
    let sandbox = Sandbox::new();
    let queries = shared("data/dogs/queries");
    sandbox.run(&["gallery", "build", &shared("data/dogs/references"), "--gallery", "g.db", "--wordnet", WORDNET]);
    for (more, top1, top3) in [(&[][..], 90.0, 98.0), (&["--classic"], 11.0, 26.0)] {
        let result =
            &sandbox.json(&[&["gallery", "evaluate", &queries, "--gallery", "g.db", "--json"], more].concat())[0];
        assert!(result["top1"].as_f64().unwrap() >= top1 && result["top3"].as_f64().unwrap() >= top3, "{result}");
        assert!(result["far"].as_f64().unwrap() < 5.0);
    }
    assert_eq!(rank(&sandbox, &shared("data/grabcut/images/banana1.jpg"), &[])["near"], false);

    let collie = fs::read_dir(shared("data/dogs/references/collie")).unwrap().next().unwrap().unwrap().path();
    let class = &rank(&sandbox, collie.to_str().unwrap(), &[])["classes"][0];
    assert!(class["gloss"].as_str().unwrap().starts_with("a silky-coated sheepdog"), "{class}");
    assert_eq!(class["path"].as_array().unwrap().last().unwrap(), "shepherd dog");
    sandbox.run(&["convert", "g.db", "dogs.xml"]);
    assert_valid_mpeg7(&sandbox.path("dogs.xml"));
}

#[test]
fn wordnet_senses_are_chosen_by_the_company_they_keep() {
    let sandbox = Sandbox::new();
    let names = ["Boxer", "chow", "Saint Bernard", "collies", "n02110958-pug", "zzyzx"];
    for (seed, name) in (0..).zip(names) {
        save(&sandbox, &format!("dogs/{name}/0.png"), &speckled(16, 16, CLASSES[0].1, seed));
    }
    sandbox.run(&build("dogs", &["--wordnet", WORDNET]));
    for class in rank(&sandbox, "dogs/chow/0.png", &[])["classes"].as_array().unwrap() {
        assert_eq!(class["path"].as_array().unwrap().contains(&"dog".into()), class["name"] != "zzyzx", "{class}");
    }
    sandbox.write("classes.csv", "class,wordnet30\nchow,n02112138\n");
    assert!(sandbox.fail(&build("dogs", &["--wordnet", WORDNET])).contains("no noun at offset 02112138"));
}

#[test]
fn results_are_valid_mpeg7_and_konclude_infers_the_superclasses() {
    let sandbox = fruit();
    sandbox.write("fruit.ofn", ONTOLOGY);
    sandbox.write("classes.csv", "class,size\ncherry,small\n");
    sandbox.run(&build("fruit", &["--ontology", "fruit.ofn"]));
    sandbox.run(&[
        "rank",
        "query.png",
        "--gallery",
        "g.db",
        "--roi",
        "0,0,96,96",
        "--export",
        "owl,mpeg7",
        "--out",
        ".",
    ]);
    assert_valid_mpeg7(&sandbox.path("query.mp7.xml"));
    sandbox.run(&["convert", "query.mp7.xml", "back.owl"]);
    for name in ["query.ofn", "back.owl"] {
        let types = konclude_types(&sandbox.path(name)).unwrap();
        let is_food = |types: &&std::collections::BTreeSet<String>| types.iter().any(|class| class.ends_with("#Food"));
        assert_eq!(types.values().filter(is_food).count(), 4, "the photo and three references: {types:?}");
    }
}

#[test]
fn caliphs_documents_keep_their_semantics_and_descriptors() {
    let sandbox = Sandbox::new();
    for name in ["P1000181.mp7.xml", "P1040426.mp7.xml", "P1000614.2004.xml", "P1000614.mp7.xml"] {
        sandbox.run(&["convert", &shared(&format!("data/mpeg7/documents/{name}")), "a.ofn"]);
        assert!(konclude_types(&sandbox.path("a.ofn")).is_some());
        sandbox.run(&["convert", "a.ofn", "a.xml"]);
        assert_valid_mpeg7(&sandbox.path("a.xml"));
        assert_eq!(fs::read_to_string(sandbox.path("a.xml")).unwrap().matches("<VisualDescriptor").count(), 4);
    }
    let text = fs::read_to_string(sandbox.path("a.xml")).unwrap();
    for part in ["Uhrturm in Graz", "landmark of Graz", "2001:locationOf", "<Coeff>-202 62 26", "<Index>16 20 29<"] {
        assert!(text.contains(part), "{part}");
    }
}
