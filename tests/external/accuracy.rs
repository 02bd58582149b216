//! Accuracy on real photos, scored by `../shared/peers/score.py`.

use std::process::Command;

use image::imageops::Triangle;
use serde_json::Value;

use crate::common::{Sandbox, repository, shared};

/// Trains from scratch on Stanford's training photos.
fn trained(options: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.run(&[&["train", &shared("data/stanford/train"), "--from-scratch"], options].concat());
    sandbox
}

fn evaluated(sandbox: &Sandbox) -> Value {
    sandbox.json(&["evaluate", &shared("data/stanford/test"), "--json"]).remove(0)
}

fn number(value: &Value) -> f64 {
    value.as_f64().unwrap_or(0.0)
}

#[test]
fn classic_reaches_72_percent_and_evaluate_agrees_with_the_scorer() {
    let sandbox = trained(&["--classic"]);
    sandbox.run(&["annotate", &shared("data/stanford/test/images"), "--export", "masks", "--out", "masks"]);
    let mut scorer = Command::new("python3");
    let output = scorer
        .args([shared("peers/score.py"), shared("data/stanford/test")])
        .arg(sandbox.path("masks"))
        .output()
        .unwrap();
    let theirs: Value = serde_json::from_slice(&output.stdout).expect("score.py ran");
    let ours = evaluated(&sandbox);
    assert!(number(&theirs["pixel"]) >= 72.0, "{theirs}");
    for figure in ["pixel", "class", "miou"] {
        assert!((number(&theirs[figure]) - number(&ours[figure])).abs() < 0.06, "{theirs} and {ours}");
    }
}

#[test]
fn no_annotation_holds_a_non_concept() {
    let sandbox = trained(&["--classic", "--ontology", &repository("tbox/landscape.ofn")]);
    let annotator =
        ontopic::Annotator::new(&ontopic::KnowledgeBase::at(sandbox.path("home/kb")), &Default::default()).unwrap();
    let knowledge = annotator.knowledge();
    let mut withdrawn = 0;
    let is_non_concept = |&id: &_| matches!(knowledge.domain().concept(id).kind, ontopic::Kind::NonConcept(_));
    let non_concepts: Vec<_> = knowledge.domain().ids().filter(is_non_concept).map(|id| knowledge.class(id)).collect();
    for photo in
        ontopic::photo::find(&[shared("data/stanford/test/images").into(), shared("data/siftflow/test/images").into()])
            .photos
    {
        let reasoned = annotator.reason(&annotator.analyse_file(&photo.path).unwrap(), None).unwrap();
        let (regions, _, merged) = reasoned.region_abox();
        for (abox, individuals) in [reasoned.segment_abox(), (regions, merged)] {
            assert!(!individuals.iter().any(|&region| non_concepts.iter().any(|&class| abox.has_type(region, class))));
        }
        withdrawn += reasoned.annotation.withdrawals.len();
    }
    assert!(withdrawn > 0, "the constraints never had to act");
}

#[test]
fn from_scratch_the_ontology_costs_nothing_and_the_intervals_hold() {
    for (dataset, pixel, miou) in [("stanford", 89.0, 78.0), ("siftflow", 88.5, 50.5)] {
        let sandbox = Sandbox::new();
        sandbox.run(&["train", &shared(&format!("data/{dataset}/train")), "--from-scratch"]);
        let result = sandbox.json(&["evaluate", &shared(&format!("data/{dataset}/test")), "--json"]).remove(0);
        assert!(number(&result["pixel"]) >= pixel && number(&result["miou"]) >= miou, "{result}");
        assert!(number(&result["miou"]) >= number(&result["appearance_alone"]["miou"]), "{result}");
        assert!(number(&result["cover"]["within_interval"]) >= 87.0, "{result}");
    }
}

#[test]
fn two_regions_a_concept_are_enough() {
    let result = evaluated(&trained(&["--regions-per-concept", "2", "--seed", "1"]));
    assert!(number(&result["pixel"]) >= 72.0, "{result}");
}

#[test]
fn the_shipped_knowledge_base_knows_landscapes_and_nothing_else() {
    let sandbox = Sandbox::new();
    let photos = sandbox.json(&["annotate", &shared("data/photos"), "--json"]);
    let photo = |name: &str| photos.iter().find(|photo| photo["photo"].as_str().unwrap().ends_with(name)).unwrap();
    assert!(photo("beach.jpg")["scenes"].as_array().unwrap().contains(&"BeachScene".into()));
    assert!(number(&photo("snowy-mountains.jpg")["cover"]["Snow"]) > 0.05);
    assert!(number(&photo("desert-canyon.jpg")["totals"]["Rock"]) > 0.5);
    assert!(photos.iter().all(|photo| number(&photo["cover"]["Unknown"]) < 0.3));

    let indoors =
        ["banana1", "book", "doll", "scissors"].map(|name| shared(&format!("data/grabcut/images/{name}.jpg")));
    let dogs = ontopic::photo::find(&[shared("data/dogs/references").into()]).photos;
    let dogs: Vec<String> = dogs.iter().step_by(9).map(|dog| dog.path.display().to_string()).collect();
    for (files, right) in [(&indoors[..], &["Unknown"][..]), (&dogs, &["Unknown", "Animal"])] {
        let arguments: Vec<&str> = ["annotate", "--json"].into_iter().chain(files.iter().map(String::as_str)).collect();
        let share = |photo: &Value| right.iter().map(|name| number(&photo["cover"][name])).sum::<f64>();
        let sum: f64 = sandbox.json(&arguments).iter().map(share).sum();
        assert!(sum / files.len() as f64 > 0.6, "{sum} of {}", files.len());
    }
}

#[test]
fn a_concept_taught_on_top_of_the_shipped_ones_is_found_in_other_photos() {
    let sandbox = Sandbox::new();
    let dogs = ontopic::photo::find(&[shared("data/dogs/references").into()]).photos;
    let dog = |index: usize| dogs[index].path.to_str().unwrap();
    let landscape = shared("data/photos/field.jpg");
    let other = dog(2);
    let before = sandbox.json(&["annotate", &landscape, other, "--json"]);
    for index in [0, 1] {
        sandbox.run(&["teach", "Pet", dog(index), "--box", "50,50,120,120"]);
    }
    assert!(number(&sandbox.json(&["annotate", other, "--json"])[0]["cover"]["Pet"]) > 0.2);
    assert!(sandbox.json(&["annotate", &landscape, "--json"])[0]["cover"].get("Pet").is_none());
    assert!(sandbox.run(&["explain", other, "--at", "112,112"]).contains("resembles your Pet in"));
    sandbox.run(&["forget", "pet"]);
    assert_eq!(sandbox.json(&["annotate", &landscape, other, "--json"]), before);
}

#[test]
fn pictures_of_very_few_regions_are_annotated_and_taught_with_appearance() {
    let sandbox = Sandbox::new();
    std::fs::create_dir(sandbox.path("plain")).unwrap();
    for (width, height) in [(1, 1), (10_000, 10), (50, 50), (70, 70), (90, 90), (100, 100), (120, 120)] {
        let picture = image::RgbImage::from_pixel(width, height, image::Rgb([200, 30, 30]));
        picture.save(sandbox.path(format!("plain/{width}.png"))).unwrap();
    }
    assert_eq!(sandbox.json(&["annotate", "plain", "--json"]).len(), 7);
    sandbox.run(&["teach", "Paint", "plain/1.png", "--at", "0,0"]);
    assert_eq!(sandbox.json(&["annotate", "plain/1.png", "--json"])[0]["cover"]["Paint"], 1.0);
}

#[test]
fn a_panorama_has_the_detail_of_its_parts() {
    let sandbox = Sandbox::new();
    let part = |name: &str| {
        image::open(shared(&format!("data/photos/{name}.jpg"))).unwrap().resize_to_fill(480, 320, Triangle)
    };
    let names = ["beach", "field", "forest", "lake-pier"];
    let mut panorama = image::RgbImage::new(4 * 480, 320);
    for (at, name) in (0..).zip(names) {
        part(name).save(sandbox.write(format!("parts/{name}.png"), "")).unwrap();
        image::imageops::replace(&mut panorama, &part(name).into_rgb8(), 480 * at, 0);
    }
    panorama.save(sandbox.path("wide.png")).unwrap();
    let [parts, wide] = ["parts", "wide.png"].map(|input| sandbox.json(&["annotate", input, "--json"]));
    for concept in ["Sky", "Water", "Vegetation", "Ground"] {
        let total = |photo: &serde_json::Value| photo["totals"][concept].as_f64().unwrap_or(0.0);
        let mean = parts.iter().map(total).sum::<f64>() / 4.0;
        assert!((total(&wide[0]) - mean).abs() < 0.03, "{concept}: {} against {mean}", total(&wide[0]));
    }
    let annotator = ontopic::Annotator::new(&ontopic::KnowledgeBase::at(sandbox.path("kb")), &Default::default());
    let annotation = annotator.unwrap().annotate(sandbox.path("wide.png")).unwrap();
    assert_eq!((annotation.map.width(), annotation.segments.len()), (4 * 320, 400));
    sandbox.run(&["teach", "Heather", "wide.png", "--at", "700,250"]);
    assert!(sandbox.run(&["annotate", "wide.png"]).contains("Heather"));
}
