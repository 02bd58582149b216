//! What `--export` writes, and what it leaves alone.

use std::collections::{BTreeMap, BTreeSet};
use std::fs;
use std::path::Path;
use std::process::Stdio;

use image::{GrayImage, Luma, Rgb, RgbImage};
use ontopic::dataset::Dataset;
use serde_json::Value;

use crate::common::{Sandbox, bands, drinks, repository};

const ALL: &str = "masks,overlay,owl,csv,xmp,html,labelme,coco";

fn export(sandbox: &Sandbox, inputs: &[&str], formats: &str, out: &str) -> Vec<Value> {
    sandbox.json(&[&["annotate", "--json", "--export", formats, "--out", out], inputs].concat())
}

fn text(sandbox: &Sandbox, name: &str) -> String {
    fs::read_to_string(sandbox.path(name)).unwrap()
}

/// The files below a folder, but for the ledger.
fn files(folder: &Path) -> BTreeMap<String, Vec<u8>> {
    let entries = walkdir::WalkDir::new(folder).into_iter().map(Result::unwrap);
    let paths = entries.filter(|entry| entry.file_type().is_file() && entry.file_name() != ".ontopic-exports");
    let name = |path: &Path| path.strip_prefix(folder).unwrap().to_string_lossy().into_owned();
    paths.map(|entry| (name(entry.path()), fs::read(entry.path()).unwrap())).collect()
}

fn names(folder: &Path) -> String {
    files(folder).into_keys().collect::<Vec<_>>().join(" ")
}

/// Each photo's labels, pixel by pixel, as runs.
fn import(path: &Path) -> BTreeMap<String, Vec<(String, usize)>> {
    let dataset = Dataset::open(path).unwrap();
    let label = |value: u16| value.checked_sub(1).map_or("Unknown", |at| &dataset.labels()[usize::from(at)]).to_owned();
    let photo = |index| {
        let loaded = dataset.load(index, 32).unwrap();
        let runs = loaded.mask.values.chunk_by(u16::eq).map(|run| (label(run[0]), run.len())).collect();
        (loaded.id.to_string(), runs)
    };
    (0..dataset.len()).map(photo).collect()
}

fn rows(sandbox: &Sandbox) -> Vec<BTreeMap<String, String>> {
    csv::Reader::from_path(sandbox.path("out/cover.csv")).unwrap().deserialize().map(Result::unwrap).collect()
}

#[test]
fn masks_labelme_and_coco_import_as_the_same_pixels() {
    let sandbox = Sandbox::new();
    let photo = image::open(repository("examples/photos/field.jpg")).unwrap();
    sandbox.write("set/images/a.jpg", fs::read(repository("examples/photos/mountain-path.jpg")).unwrap());
    fs::create_dir(sandbox.path("set/images/deep")).unwrap();
    photo.thumbnail(200, 200).save(sandbox.path("set/images/deep/a.png")).unwrap();
    let reports = export(&sandbox, &["set/images", "--classic"], "masks,overlay", "set/masks");
    export(&sandbox, &["set/images", "--classic"], "labelme,coco", "tools");
    let masks = import(&sandbox.path("set"));
    assert_eq!(masks.len(), 2);
    assert!(masks == import(&sandbox.path("tools")), "labelme differs");
    assert!(masks == import(&sandbox.path("tools/coco.json")), "COCO differs");
    for report in reports {
        let pixels = report["width"].as_u64().unwrap() * report["height"].as_u64().unwrap();
        let runs = masks.values().find(|runs| runs.iter().map(|run| run.1 as u64).sum::<u64>() == pixels).unwrap();
        for (concept, share) in report["cover"].as_object().unwrap() {
            let area: usize = runs.iter().filter(|run| run.0 == *concept).map(|run| run.1).sum();
            assert!((area as f64 / pixels as f64 - share.as_f64().unwrap()).abs() < 0.01, "{concept}");
        }
    }
    sandbox.run(&["train", "tools", "--classic", "--from-scratch"]);
}

#[test]
fn a_second_run_gives_the_same_files_even_inside_the_folder_of_photos() {
    let sandbox = drinks::sandbox();
    assert_eq!(export(&sandbox, &["in"], ALL, "in/out").len(), 3);
    let first = files(&sandbox.path("in"));
    assert_eq!(first.len(), 3 + 3 * 4 + 5);
    assert_eq!(export(&sandbox, &["in"], ALL, "in/out").len(), 3);
    assert!(first == files(&sandbox.path("in")));
    drinks::edit(&sandbox, "#f0a010", "#ff0000");
    export(&sandbox, &["in"], ALL, "in/out");
    let mask = image::open(sandbox.path("in/out/fresh.png")).unwrap().into_rgb8();
    assert!(mask.pixels().any(|pixel| pixel.0 == [255, 0, 0]));
}

#[test]
fn namesakes_keep_their_own_exports() {
    let sandbox = drinks::sandbox();
    for name in ["x/a.png", "y/a.png", "x/b.png", "x/b.jpg", "x/c.png", "x/c.overlay.png", "x/coco.png"] {
        sandbox.write(name, drinks::picture("flat"));
    }
    export(&sandbox, &["x", "y"], "masks", "out");
    let expected = "b.jpg.png b.png.png c.overlay.png.png c.png coco.png.png labels.txt x/a.png y/a.png";
    assert_eq!(names(&sandbox.path("out")), expected);

    // So they do across runs, while a photo that has moved keeps its name.
    sandbox.write("z/a.png", drinks::picture("fresh"));
    for input in ["x/a.png", "z/a.png", "x/a.png", "z/a.png"] {
        export(&sandbox, &[input], "labelme", "runs");
    }
    fs::rename(sandbox.path("x"), sandbox.path("moved")).unwrap();
    export(&sandbox, &["moved/a.png"], "labelme", "runs");
    assert_eq!(names(&sandbox.path("runs")), "a.json z/a.json");
    assert!(text(&sandbox, "runs/a.json").contains("\"../moved/a.png\""));
    assert!(text(&sandbox, "runs/z/a.json").contains("\"../../z/a.png\""));
}

#[test]
fn an_export_never_overwrites_a_photo_or_the_plot() {
    let sandbox = drinks::sandbox();
    sandbox.write("in/plot.jpg", drinks::picture("flat"));
    GrayImage::from_pixel(160, 120, Luma([255])).save(sandbox.path("in/plot.png")).unwrap();
    let before = files(&sandbox.path("in"));
    for _ in 0..2 {
        assert_eq!(export(&sandbox, &["in", "--within", "in/plot.png"], "masks", "in/../in").len(), 4);
    }
    let after = files(&sandbox.path("in"));
    assert!(before.iter().all(|(name, content)| after[name] == *content));
    assert!(after.contains_key("fresh.png.png") && after.contains_key("plot.jpg.png"));
}

#[test]
fn a_corrected_export_and_other_peoples_files_stay() {
    let sandbox = drinks::sandbox();
    export(&sandbox, &["in"], "labelme,coco", "out");
    for (name, format) in [("out/fresh.json", "labelme"), ("out/coco.json", "coco")] {
        let corrected = text(&sandbox, name).replace("Foam", "Milk");
        sandbox.write(name, &corrected);
        let message = sandbox.fail(&["annotate", "in", "--export", format, "--out", "out"]);
        assert!(message.contains(&format!("{name}: left as it is")), "{message}");
        assert_eq!(text(&sandbox, name), corrected);
    }
    for (name, content) in [("truth/flat.png", "a true mask"), ("list/labels.txt", "void\nSky\n")] {
        let folder = sandbox.write(name, content).with_file_name("");
        sandbox.fail(&["annotate", "in", "--export", "masks", "--out", folder.to_str().unwrap()]);
        assert_eq!(files(&folder).into_values().collect::<Vec<_>>(), [content.as_bytes()]);
    }
    assert!(sandbox.fail(&["annotate", "in", "--export", "csv"]).contains("--out"));
}

#[test]
fn earlier_masks_keep_their_meaning_when_a_concept_is_added() {
    let sandbox = drinks::sandbox();
    export(&sandbox, &["in"], "masks", "out");
    let before = text(&sandbox, "out/labels.txt");
    assert!(before.starts_with("Unknown\n"));
    sandbox.run(&["teach", "Ale", "in/flat.png", "--at", "5,5"]);
    export(&sandbox, &["in/flat.png"], "masks", "out");
    assert_eq!(text(&sandbox, "out/labels.txt"), before + "Ale\n");
}

#[test]
fn masks_have_sixteen_bits_past_256_labels() {
    let sandbox = drinks::sandbox();
    fs::rename(sandbox.path("in"), sandbox.path("images")).unwrap();
    let earlier: Vec<String> = (1..300).map(|number| format!("n{number}\n")).collect();
    sandbox.write("masks/labels.txt", format!("Unknown\n{}", earlier.concat()));
    export(&sandbox, &["images"], "masks,coco", "masks");
    assert_eq!(image::open(sandbox.path("masks/flat.png")).unwrap().color(), image::ColorType::L16);
    assert!(import(&sandbox.path(".")) == import(&sandbox.path("masks/coco.json")));
}

#[test]
fn the_cover_table_sums_to_one_and_counts_only_the_plot() {
    let sandbox = drinks::sandbox();
    let reports = export(&sandbox, &["in"], "csv", "out");
    assert!(text(&sandbox, "out/cover.csv").starts_with("photo,taken,scenes,knowledge_base,Beer,Coaster,"));
    let table = rows(&sandbox);
    assert_eq!((table.len(), table[1]["scenes"].as_str()), (3, "FreshBeer"));
    for (row, report) in table.iter().zip(reports) {
        let share = |concept: &str| row[concept].parse::<f64>().unwrap();
        let sum: f64 = ["Beer", "Coaster", "Foam", "Table", "Wall", "Unknown"].map(share).iter().sum();
        assert!(
            (sum - 1.0).abs() < 1e-5 && report["photo"] == row["photo"] && report["cover"]["Beer"] == share("Beer")
        );
    }
    GrayImage::from_fn(160, 120, |_, y| Luma([if y < 8 { 255 } else { 0 }])).save(sandbox.path("plot.png")).unwrap();
    export(&sandbox, &["in", "--within", "plot.png"], "csv", "out");
    assert!(rows(&sandbox).iter().all(|row| row["Wall"] == "1"));
}

#[test]
fn names_stay_text_and_taught_regions_are_marked() {
    let sandbox = drinks::sandbox();
    let label = "=<b>\"壁\" & |/\\";
    let file = "=1+1,\"<script>\".png";
    sandbox.write(file, drinks::picture("flat"));
    sandbox.run(&["teach", label, file, "--box", "0,0,160,120"]);
    export(&sandbox, &[file], ALL, "out");
    assert_eq!(rows(&sandbox)[0]["photo"], format!("'{file}"));
    assert!(rows(&sandbox)[0].contains_key(&format!("'{label}")));
    let page = text(&sandbox, "out/index.html");
    assert!(!page.contains("<script") && page.contains("=&lt;b&gt;&quot;壁&quot; &amp;"));
    assert_eq!(page.matches(" src=\"").count(), page.matches(" src=\"data:").count());
    assert!(text(&sandbox, "out/labels.txt").lines().any(|line| line == label));
    assert!(text(&sandbox, &format!("out/{file}.xmp")).contains(">=&lt;b&gt;\"壁\" &amp; |/\\<"));
    assert!(sandbox.run(&["reason", "out/annotations.ofn"]).contains("_Taught> <https://ontopic.example/photos#"));

    export(&sandbox, &[file, "in/fresh.png"], "labelme,coco", "out");
    let json = |name: &str| serde_json::from_str::<Value>(&text(&sandbox, &format!("out/{name}.json"))).unwrap();
    let shape = json(file.trim_end_matches(".png"))["shapes"][0].clone();
    assert!(shape["label"] == label && shape["flags"]["taught"] == true, "{shape}");
    assert_eq!(json("fresh")["shapes"][0]["flags"]["taught"], false);
    let records = json("coco")["annotations"].as_array().unwrap().clone();
    assert!(records[0]["attributes"]["taught"] == true && records.last().unwrap()["attributes"]["taught"] == false);
}

#[test]
fn tiny_and_thin_photos_export_in_every_format() {
    let sandbox = Sandbox::new();
    let sizes = [(1, 1), (10_000, 10), (10, 10_000), (1, 700), (2, 3)];
    for (width, height) in sizes {
        let stripes =
            |x: u32, y: u32| Rgb(if ((x + y) / 300).is_multiple_of(2) { [90, 160, 240] } else { [30, 110, 40] });
        let path = sandbox.write(format!("in/{width}x{height}.png"), "");
        RgbImage::from_fn(width, height, stripes).save(path).unwrap();
    }
    assert_eq!(export(&sandbox, &["in", "--classic"], ALL, "out").len(), sizes.len());
    for (width, height) in sizes {
        assert_eq!(
            image::image_dimensions(sandbox.path(format!("out/{width}x{height}.png"))).unwrap(),
            (width, height)
        );
        let overlay = image::image_dimensions(sandbox.path(format!("out/{width}x{height}.overlay.png"))).unwrap();
        assert!((512..=1280).contains(&overlay.0) && overlay.1 > 100, "{overlay:?}");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_huge_declared_size_is_skipped_under_a_memory_cap() {
    let sandbox = drinks::sandbox();
    let mut huge = Vec::new();
    png::Encoder::new(&mut huge, 60_000, 60_000)
        .write_header()
        .unwrap()
        .write_chunk(png::chunk::IDAT, &[0; 9])
        .unwrap();
    sandbox.write("in/g-huge.png", huge);
    let mut command = assert_cmd::Command::new("sh");
    command.args(["-c", "ulimit -v 2000000 && exec \"$@\"", "sh", env!("CARGO_BIN_EXE_ontopic"), "annotate", "in"]);
    command.args(["--kb", "home/kb", "--threads", "2", "--export", ALL, "--out", "out"]).current_dir(sandbox.path(""));
    let message = String::from_utf8(command.assert().code(2).get_output().stderr.clone()).unwrap();
    assert!(message.contains("g-huge.png") && message.contains("60000 x 60000"), "{message}");
    assert_eq!(rows(&sandbox).len(), 3);
}

#[test]
fn a_closed_pipe_does_not_cut_the_exports_short() {
    let sandbox = drinks::sandbox();
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ontopic"));
    command.args(["annotate", "in", "--kb", "home/kb", "--export", "csv", "--out", "out"]);
    assert!(command.current_dir(sandbox.path("")).stdout(writer).output().unwrap().status.success());
    assert_eq!(rows(&sandbox).len(), 3);
}

#[test]
fn no_walk_takes_exports_for_photos() {
    let sandbox = drinks::sandbox();
    sandbox.write("in/sub/pint.png", drinks::picture("fresh"));
    export(&sandbox, &["in"], "masks,overlay", "in/lab");
    assert_eq!(export(&sandbox, &["in"], "masks", "in/m2").len(), 4);
    sandbox.run(&["index", "in"]);
    assert_eq!(sandbox.run(&["search", "beer or not beer"]).lines().count(), 4);
    assert!(sandbox.fail(&["annotate", "in/lab/sub"]).contains("found no photo"));
    assert_eq!(sandbox.json(&["annotate", "in/lab/flat.overlay.png", "--json"]).len(), 1);
    sandbox.write("in/lab/flat.png", drinks::picture("flat"));
    assert_eq!(sandbox.json(&["annotate", "in/lab", "--json"]).len(), 1, "a photo in an export's place is a photo");
}

#[test]
fn drafts_of_interrupted_runs_are_swept_and_those_of_running_ones_are_not() {
    let sandbox = drinks::sandbox();
    sandbox.write("in/sub/pint.png", drinks::picture("fresh"));
    let knowledge = ontopic::KnowledgeBase::at(sandbox.path("home/kb"));
    let annotator = ontopic::Annotator::new(&knowledge, &Default::default()).unwrap();
    let formats = vec![ontopic::Format::Csv];
    let out = Some(sandbox.path("out"));
    let export_request = ontopic::Request { formats, out, ..Default::default() };
    let batch = ontopic::Batch { inputs: vec![sandbox.path("in")], export: export_request, ..Default::default() };
    let names = ["out/.ontopic-aB3dE6.part", "out/sub/.ontopic-aB3dE6.part", "out/.ontopicignore"];
    let running = annotator.annotate_all(batch, &Default::default(), |_| {
        let files = names.map(|name| sandbox.write(name, "half"));
        export(&sandbox, &["in"], "masks", "out");
        assert_eq!(files.map(|file| file.exists()), [false, false, true]);
    });
    assert!(running.unwrap().files[0].exists());
}

#[test]
fn names_that_tools_reserve_survive_export_and_import() {
    let sandbox = drinks::sandbox();
    let labels = ["background", "__ignore__", ",", "photo", "Forêt"];
    for (number, label) in (0..).zip(labels) {
        let file = format!("set/images/{number}.png");
        RgbImage::from_pixel(40, 30, Rgb([50 * number, 200, 250])).save(sandbox.write(&file, "")).unwrap();
        sandbox.run(&["teach", label, &file, "--box", "0,0,40,30"]);
    }
    export(&sandbox, &["set/images"], "masks", "set/masks");
    export(&sandbox, &["set/images"], "labelme,coco,csv", "out");
    for dataset in ["set", "out", "out/coco.json"] {
        let found: BTreeSet<String> = import(&sandbox.path(dataset)).into_values().flatten().map(|run| run.0).collect();
        assert_eq!(found, labels.map(String::from).into(), "{dataset}");
    }
    assert!(text(&sandbox, "out/cover.csv").starts_with("\u{FEFF}photo,"));
    let row = &rows(&sandbox)[3];
    assert_eq!([&row["photo"], &row["photo (cover)"], &row["Forêt"]], ["set/images/3.png", "1", "0"]);
}

#[test]
fn evaluate_agrees_with_our_own_masks_whatever_else_a_region_is() {
    let sandbox = Sandbox::new();
    sandbox.train_bands(&[]);
    sandbox.add_axioms("SubClassOf(ObjectIntersectionOf(:Snow ObjectSomeValuesFrom(core:isBelow :Sky)) :Grass)");
    sandbox.bands("set/images/a.png", &[bands::SKY, bands::SNOW, bands::GRASS]);
    sandbox.bands("set/images/b.png", &[bands::SKY, bands::SEA, bands::SAND]);
    let report = export(&sandbox, &["set/images"], "masks", "set/masks").remove(0);
    let is_both = |region: &Value| region["concept"] == "Snow" && region["types"].to_string().contains("Grass");
    assert!(report["regions"].as_array().unwrap().iter().any(is_both), "{report}");
    let score = sandbox.json(&["evaluate", "set", "--json"]).remove(0);
    assert!(score["pixel"] == 100.0 && score["miou"] == 100.0, "{score}");
}

#[test]
fn a_run_within_another_takes_none_of_its_names_or_files() {
    let sandbox = drinks::sandbox();
    for number in 0..40 {
        sandbox.write(format!("a/{number:02}.png"), drinks::picture("flat"));
    }
    sandbox.write("b/39.png", drinks::picture("fresh"));
    let annotator = ontopic::Annotator::new(&ontopic::KnowledgeBase::at(sandbox.path("home/kb")), &Default::default());
    let formats = vec![ontopic::Format::Masks, ontopic::Format::Csv];
    let out = Some(sandbox.path("out"));
    let request = ontopic::Request { formats, out, ..Default::default() };
    let batch = ontopic::Batch { inputs: vec![sandbox.path("a")], export: request, ..Default::default() };
    let inner = std::sync::Once::new();
    let outer = annotator.unwrap().annotate_all(batch, &Default::default(), |_| {
        inner.call_once(|| drop(export(&sandbox, &["b"], "masks,csv", "out")));
    });
    assert_eq!(outer.unwrap().skipped, 0);
    assert!(names(&sandbox.path("out")).ends_with("38.png 39.png b/39.png cover.2.csv cover.csv labels.txt"));
    assert_eq!(["out/cover.csv", "out/cover.2.csv"].map(|name| text(&sandbox, name).lines().count()), [2, 41]);
}

#[test]
#[cfg(unix)]
fn a_run_that_waits_for_its_turn_says_so() {
    use std::io::BufRead;
    let sandbox = drinks::sandbox();
    let ledger = fs::File::open(sandbox.write("out/.ontopic-exports", "")).unwrap();
    ledger.lock().unwrap();
    let mut command = std::process::Command::new(env!("CARGO_BIN_EXE_ontopic"));
    command.args(["annotate", "in", "--kb", "home/kb", "--export", "masks", "--out", "out"]);
    let command = command.current_dir(sandbox.path("")).stdout(Stdio::null()).stderr(Stdio::piped());
    let mut child = command.spawn().unwrap();
    let mut messages = std::io::BufReader::new(child.stderr.take().unwrap()).lines();
    assert!(messages.next().unwrap().unwrap().contains("waiting for another program to finish with out"));
    ledger.unlock().unwrap();
    assert!(child.wait().unwrap().success() && sandbox.path("out/flat.png").exists());
}

#[test]
fn labelme_and_cvat_find_photos_in_subfolders() {
    let sandbox = drinks::sandbox();
    sandbox.write("in/day 2/pint.png", drinks::picture("flat"));
    export(&sandbox, &["in"], "labelme,coco,masks", "out");
    // labelme looks for OUTPUT/STEM.json, and CVAT for the path within the upload.
    assert!(text(&sandbox, "out/pint.json").contains("\"../in/day 2/pint.png\""));
    let first = || serde_json::from_str::<Value>(&text(&sandbox, "out/coco.json")).unwrap()["images"][0].take();
    assert_eq!(first()["file_name"], "day 2/pint.png");
    sandbox.write("more/pint.png", drinks::picture("fresh"));
    let done =
        sandbox.command(&["annotate", "in", "more", "--export", "coco,labelme", "--out", "out"]).output().unwrap();
    assert!(done.status.success() && String::from_utf8(done.stderr).unwrap().contains("more/pint.png"));
    assert_eq!(first()["file_name"], "in/day 2/pint.png");
    assert!(text(&sandbox, "out/pint.json").contains("day 2") && sandbox.path("out/more/pint.json").exists());

    fs::remove_file(sandbox.path("in/flat.png")).unwrap();
    let message = Dataset::open(sandbox.path("out/flat.json")).unwrap_err().to_string();
    assert!(message.contains("missing"), "the mask out/flat.png is not the photo");
}

#[test]
fn a_contact_sheet_does_not_tell_where_the_photos_are() {
    let sandbox = drinks::sandbox();
    let photos = sandbox.write("users/alice/Pictures/a.png", drinks::picture("flat")).with_file_name("");
    let sheet = |input: &Path, out: &str| {
        let mut command = sandbox.command(&["annotate", input.to_str().unwrap(), "--export", "html", "--out", out]);
        command.env("HOME", sandbox.path("users/alice")).assert().success();
        let page = text(&sandbox, &format!("{out}/index.html"));
        assert!(!page.contains("alice") && !page.contains(sandbox.path("").to_str().unwrap()), "{out}");
        page
    };
    assert!(sheet(&photos, "users/alice/sheet").contains("href=\"../Pictures/a.png\""));
    assert!(!sheet(&photos, "elsewhere").contains("href"));
    assert!(!sheet(&sandbox.path("users/alice"), "users/sheet").contains("href"));
}
