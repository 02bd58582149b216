//! GeoTIFFs as GDAL writes them, and masks as GDAL reads them.

use std::process::Command;

use ontopic::photo::{Photo, Strips};
use serde_json::Value;

use crate::common::{Sandbox, shared};

const PLACE: &str = "-a_srs EPSG:32633 -a_ullr 500000 5000600 500600 5000000";

fn gdal(sandbox: &Sandbox, command: &str) -> String {
    let words = Vec::from_iter(command.split_whitespace());
    let run =
        Command::new(words[0]).args(&words[1..]).current_dir(sandbox.path("")).output().expect("GDAL is installed");
    assert!(run.status.success(), "{command}: {}", String::from_utf8_lossy(&run.stderr));
    String::from_utf8(run.stdout).unwrap()
}

fn with_source() -> Sandbox {
    let sandbox = Sandbox::new();
    image::open(shared("data/photos/beach.jpg"))
        .unwrap()
        .thumbnail_exact(601, 403)
        .save(sandbox.path("a.png"))
        .unwrap();
    sandbox
}

#[test]
fn each_layout_gives_the_same_pixels_whole_and_in_strips() {
    let sandbox = with_source();
    let source = Photo::open(sandbox.path("a.png"), 1000).unwrap().pixels;
    for options in [
        "",
        "-co TILED=YES -co COMPRESS=DEFLATE -co PREDICTOR=2",
        "-co TILED=YES -co INTERLEAVE=BAND -co COMPRESS=LZW",
        "-co INTERLEAVE=BAND -co BIGTIFF=YES",
        "-co COMPRESS=JPEG -co PHOTOMETRIC=YCBCR -co TILED=YES -co JPEG_QUALITY=95",
        "-of COG -co COMPRESS=ZSTD",
        "-ot UInt16 -scale 0 255 0 65535 -co PHOTOMETRIC=MINISBLACK -co ENDIANNESS=BIG",
        "-ot UInt16 -scale 0 255 0 4095 -co COMPRESS=LZW",
        "-ot Int16 -scale 0 255 0 16383 -a_nodata -9999",
        "-ot Float32 -scale 0 255 0 1 -co COMPRESS=DEFLATE -co PREDICTOR=3",
        "-b 1 -b 2 -b 3 -b 1 -colorinterp_4 undefined -co PHOTOMETRIC=RGB -co ALPHA=UNSPECIFIED -co COMPRESS=LZW",
        "-ot Float64 -scale 0 255 0 0.247",
        "-b 3 -b 2 -b 1 -b 1 -b 1 -colorinterp blue,green,red,undefined,undefined -co PHOTOMETRIC=MINISBLACK",
        "-b 1 -b 2 -b 3 -b 1 -b 2 -co PHOTOMETRIC=MINISBLACK -co TILED=YES",
    ] {
        gdal(&sandbox, &format!("gdal_translate {PLACE} {options} a.png a.tif"));
        let whole = Photo::open(sandbox.path("a.tif"), 1000).unwrap_or_else(|error| panic!("{options}: {error}"));
        let difference: usize = whole.pixels.iter().zip(&*source).map(|(a, b)| usize::from(a.abs_diff(*b))).sum();
        assert!(difference < 3 * source.len() && whole.transparent.is_none(), "{options}: {difference}");
        let mut strips = Strips::open(&sandbox.path("a.tif")).unwrap();
        let mut samples = Vec::new();
        while samples.len() < source.len() {
            samples.extend(strips.next_strip().unwrap().0.into_raw());
        }
        assert!(samples == *whole.pixels, "{options}");
    }
}

#[test]
fn a_margin_without_data_is_no_content() {
    let sandbox = with_source();
    gdal(&sandbox, &format!("gdal_translate {PLACE} a.png a.tif"));
    let warp = "gdalwarp -overwrite -te 499400 5000000 500600 5000600";
    gdal(&sandbox, &format!("{warp} -dstalpha a.tif alpha.tif"));
    let masked = "gdal_translate --config GDAL_TIFF_INTERNAL_MASK YES -b 1 -b 2 -b 3 -mask 4";
    let five_bands = "gdal_translate -b 1 -b 2 -b 3 -b 1 -b 4 -colorinterp red,green,blue,undefined,alpha";
    for options in [
        &format!("{warp} -dstnodata 255 a.tif"),
        &format!("{warp} -dstalpha a.tif"),
        &format!("{warp} -ot Float32 -dstnodata nan a.tif"),
        &format!("{warp} -dstnodata 0 -co TILED=YES -co SPARSE_OK=TRUE a.tif"),
        "gdal_translate -of COG -co COMPRESS=JPEG -co BLOCKSIZE=256 alpha.tif",
        &format!("{masked} -co BIGTIFF=YES -co ENDIANNESS=BIG alpha.tif"),
        &format!("{five_bands} -co COMPRESS=DEFLATE -co PREDICTOR=2 alpha.tif"),
    ] {
        gdal(&sandbox, &format!("{options} b.tif"));
        let transparent = Photo::open(sandbox.path("b.tif"), 300).unwrap().transparent.expect(options);
        let share = transparent.iter().filter(|&&value| value > 0).count() as f32 / transparent.len() as f32;
        assert!((share - 0.5).abs() < 0.01, "{options}: {share}");
        let report = sandbox.json(&["annotate", "b.tif", "--tile", "400", "--classic", "--json"]).remove(0);
        let is_right =
            |region: &Value| region["bbox"][0].as_u64().unwrap() + 2 >= report["width"].as_u64().unwrap() / 2;
        assert!(report["regions"].as_array().unwrap().iter().all(is_right), "{options}: {report}");
    }
}

#[test]
fn gdal_places_a_mask_exactly_on_its_picture() {
    let sandbox = with_source();
    gdal(&sandbox, &format!("gdal_translate {PLACE} a.png placed.tif"));
    sandbox.write("a.pgw", "0.5\r\n0.125\r\n0.25\r\n-0.5\r\n500000.25\r\n5000600.75\r\n");
    let place = |file: &str| {
        let info: Value = serde_json::from_str(&gdal(&sandbox, &format!("gdalinfo -json {file}"))).unwrap();
        assert!(info["geoTransform"].is_array(), "{file}");
        ["size", "geoTransform", "coordinateSystem"].map(|field| info[field].clone())
    };
    for tiles in [&[][..], &["--tile", "256"]] {
        sandbox
            .run(&[&["annotate", "placed.tif", "a.png", "--export", "geotiff,masks", "--out", "out"], tiles].concat());
        assert_eq!(place("out/placed.tif"), place("placed.tif"));
        assert_eq!(place("out/a.tif")[..2], place("a.png")[..2]);
        gdal(&sandbox, "gdal_translate -of ENVI out/placed.tif values.bin");
        assert!(
            std::fs::read(sandbox.path("values.bin")).unwrap()
                == crate::common::png_indices(&sandbox.path("out/placed.png"))
        );
    }
}

#[test]
fn a_tiff_past_the_limit_of_pixels_is_labelled_in_tiles_in_little_memory() {
    let sandbox = with_source();
    gdal(
        &sandbox,
        &format!("gdal_translate {PLACE} -outsize 20000 15500 -co TILED=YES -co COMPRESS=PACKBITS a.png large.tif"),
    );
    assert!(sandbox.fail(&["annotate", "large.tif"]).contains("--tile"));
    let label = "annotate large.tif --tile 5000 --threads 2 --export geotiff --out out --kb home";
    std::fs::create_dir_all(sandbox.path("home")).unwrap();
    let report = gdal(&sandbox, &format!("/usr/bin/time -f %M -o peak {} {label}", env!("CARGO_BIN_EXE_ontopic")));
    let kilobytes: u64 = std::fs::read_to_string(sandbox.path("peak")).unwrap().trim().parse().unwrap();
    assert!(kilobytes < 600_000 && report.contains("Sky"), "{kilobytes}: {report}");
    assert!(gdal(&sandbox, "gdalinfo out/large.tif").contains("Size is 20000, 15500"));
}

#[test]
fn tiles_that_jut_out_are_read_in_every_layout() {
    let sandbox = Sandbox::new();
    for photo in ["beach", "forest", "field"] {
        let source = image::open(shared(&format!("data/photos/{photo}.jpg"))).unwrap().thumbnail_exact(333, 700);
        source.save(sandbox.path("a.png")).unwrap();
        for layout in ["-co INTERLEAVE=BAND", "-co INTERLEAVE=PIXEL", "-co INTERLEAVE=BAND -co ENDIANNESS=BIG"] {
            gdal(&sandbox, &format!("gdal_translate -co TILED=YES -co COMPRESS=LZW {layout} a.png a.tif"));
            assert!(Photo::open(sandbox.path("a.tif"), 1000).unwrap().pixels == source.to_rgb8(), "{photo} {layout}");
        }
    }
}
