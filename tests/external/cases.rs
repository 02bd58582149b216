//! Inputs that once went wrong, RAW files, and proofs in another reasoner's hands.

use assert_cmd::Command;
use ontopic::logic::Ontology;
use ontopic::logic::model::Kinded;
use ontopic::photo::Photo;

use crate::common::owl::peers::konclude_types;
use crate::common::{Sandbox, shared};

const KNOWN: &str = "
    any-july broken-sidecar-silent burst-crowding camera-adobe-rgb copies-share-metadata cover-is-not-mask
    damaged-example deleted-folder-stays evaluate-snow exclude-replaced export-race extended-xmp file-names first-name
    fisheye-corners forget-same-name forget-shipped gain-map-heic geotiff-kinds infrared-frames jxl-metadata
    keywords-return label-spellings label-studio-rotated lesson-takes-sky library-previews merge-keeps-no
    ontology-typo other-languages phenocam-mask place-names plots-memory raw-size read-only-classic rejected-photos
    repair-silent review-answers-lost saved-scene-annotate saved-search-name scene-ranking-drifts sepia-sunset
    sidecar-rotation sidecar-stars silent-empty-kb stale-imagepath swapped-card tagging-detaches takeout-long-names
    tiff-kinds unfamiliar-8 waterfall-veto xmp-dates";

#[test]
fn each_shared_case_passes() {
    let fails = |case: &std::fs::DirEntry| {
        let mut script = Command::new("bash");
        !script.arg(case.path().join("repro.sh")).arg(env!("CARGO_BIN_EXE_ontopic")).output().unwrap().status.success()
    };
    let cases = std::fs::read_dir(shared("cases")).unwrap().flatten();
    let cases: Vec<_> = cases.filter(|case| KNOWN.split_whitespace().any(|name| case.file_name() == name)).collect();
    assert_eq!(cases.len(), KNOWN.split_whitespace().count());
    assert_eq!(Vec::from_iter(cases.into_iter().filter(fails).map(|case| case.file_name())), [""; 0]);
}

#[test]
fn each_kind_of_tiff_shows_its_main_picture_and_a_gain_map_is_no_damage() {
    let open = |name: &str| Photo::open(shared(&format!("cases/{name}")), 320).unwrap();
    let exact = open("tiff-kinds/zstd.tif");
    for kind in ["palette", "lab", "preview-first"] {
        let other = open(&format!("tiff-kinds/{kind}.tif"));
        let off: usize = other.pixels.iter().zip(&*exact.pixels).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!((other.width, other.height) == (96, exact.height) && off < 8 * exact.pixels.len(), "{kind}: {off}");
    }
    let refusal = Photo::open(shared("cases/gain-map-heic/photo.heic"), 320).err().map(|error| error.to_string());
    assert!(
        refusal.as_ref().is_none_or(|text| text.contains("libheif 1.18") && !text.contains("damaged")),
        "{refusal:?}"
    );
}

#[test]
fn a_knowledge_base_that_cannot_be_written_gives_the_same_labels() {
    let sandbox = Sandbox::new();
    let photo = shared("data/photos/field.jpg");
    sandbox.run(&["teach", "Heather", &photo, "--at", "600,700"]);
    // Unlike permissions, this holds for root too.
    let lock = sandbox.path("home/kb/.lock");
    std::fs::remove_file(&lock).and_then(|()| std::fs::create_dir(&lock)).unwrap();
    let stored = || std::fs::read(sandbox.path("home/kb/knowledge.db")).unwrap();
    let before = stored();
    let labels = sandbox.run(&["annotate", &photo, "--classic"]);
    assert!(labels.contains("Heather") && stored() == before);
    std::fs::remove_dir(&lock).unwrap();
    assert_eq!(sandbox.run(&["annotate", &photo, "--classic"]), labels);
}

#[test]
fn a_raw_file_is_labelled_whole_and_headers_without_data_are_refused() {
    let sandbox = Sandbox::new();
    let photo = sandbox.json(&["annotate", &shared("data/raw/colorchart.dng"), "--json"]).remove(0);
    assert!(photo["width"].as_u64() > Some(1000) && photo["regions"][0].is_object());
    let folder = shared("data/raw/metadata-only");
    let refusals = sandbox.fail(&["annotate", &folder]);
    for file in std::fs::read_dir(folder).unwrap().flatten() {
        assert!(refusals.contains(&*file.file_name().to_string_lossy()), "{refusals}");
    }
}

#[test]
fn konclude_confirms_a_proof_and_needs_each_of_its_axioms() {
    let sandbox = Sandbox::new();
    sandbox.run(&["explain", &shared("data/photos/beach.jpg"), "--proof", "proof.ofn"]);
    let proof = Ontology::read(&sandbox.path("proof.ofn")).unwrap();
    let types = |ontology: &Ontology| konclude_types(&sandbox.write("tried.ofn", ontology.to_functional())).unwrap();
    let whole = types(&proof);
    assert!(whole.values().flatten().any(|class| class.ends_with("#BeachScene")), "{whole:?}");
    let is_logical = |kind: String| !kind.contains("Declare") && !kind.contains("Annotation");
    let axioms: Vec<_> = proof.axioms().iter().filter(|axiom| is_logical(format!("{:?}", axiom.kind()))).collect();
    assert!(axioms.len() > 5);
    for axiom in axioms {
        let mut less = proof.clone();
        less.retain(|other| other != axiom);
        assert_ne!(types(&less), whole, "{axiom:?}");
    }
}
