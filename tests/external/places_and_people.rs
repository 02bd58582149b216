//! Places, people, cameras and lenses, as ExifTool and real cameras write them.

use std::path::Path;

use ontopic::photo::{self, Metadata};

use crate::camera_files::{exiftool, raw};
use crate::common::Sandbox;

fn read(path: &Path) -> Metadata {
    Metadata::read(path, &photo::read(path).unwrap())
}

fn tagged(tags: &[&str]) -> Metadata {
    let sandbox = Sandbox::new();
    let path = sandbox.path("a.jpg");
    image::RgbImage::new(16, 16).save(&path).unwrap();
    exiftool(tags, &path);
    read(&path)
}

#[test]
fn each_field_for_a_place_is_read() {
    for fields in [
        "IPTC:Sub-location IPTC:City IPTC:Province-State IPTC:Country-PrimaryLocationName",
        "XMP-iptcCore:Location XMP-photoshop:City XMP-photoshop:State XMP-photoshop:Country",
        "LocationCreatedSublocation LocationCreatedCity LocationCreatedProvinceState LocationCreatedCountryName",
        "LocationShownLocationName LocationShownCity LocationShownProvinceState LocationShownCountryName",
    ] {
        let names = ["Aizkorri", "Oñati", "Gipuzkoa", "Spain"];
        let tags: Vec<String> = fields.split(' ').zip(names).map(|(field, name)| format!("-{field}={name}")).collect();
        assert_eq!(tagged(&Vec::from_iter(tags.iter().map(String::as_str))).places, names, "{fields}");
    }
}

#[test]
fn each_field_for_a_person_is_read() {
    let tags =
        ["-XMP-mwg-rs:RegionName=Ada", "-RegionPersonDisplayName=Ben", "-PersonInImage=Cy", "-PersonInImageName=Di"];
    assert_eq!(tagged(&tags).people, ["Ada", "Ben", "Cy", "Di"]);
}

#[test]
fn a_position_is_read_from_a_jpeg_and_from_raw_files() {
    let tags = ["-GPSLatitude*=-54.81", "-GPSLongitude*=-68.31"];
    let mut all = vec![tagged(&tags)];
    let sandbox = Sandbox::new();
    for name in ["CanonRaw.cr3", "CanonRaw.cr2", "Nikon.nef", "FujiFilm.raf", "Panasonic.rw2"] {
        let path = sandbox.write(format!("{name}/{name}"), photo::read(raw(&format!("metadata-only/{name}"))).unwrap());
        exiftool(&[&tags[..], &["-m"]].concat(), &path);
        all.push(read(&path));
    }
    for metadata in all {
        // The Nikon's file also names a place of its own.
        assert!(metadata.places.join(", ").ends_with("Ushuaia, Tierra del Fuego, Argentina"), "{:?}", metadata.places);
        assert!((metadata.longitude.unwrap() + 68.31).abs() < 1e-6);
    }
}

#[test]
fn a_jpeg_has_the_place_that_was_written_in_its_twin() {
    let sandbox = Sandbox::new();
    let twin = sandbox.write("a.cr2", photo::read(raw("metadata-only/CanonRaw.cr2")).unwrap());
    let path = sandbox.path("a.jpg");
    image::RgbImage::new(16, 16).save(&path).unwrap();
    exiftool(&["-TagsFromFile", twin.to_str().unwrap(), "-Make", "-Model", "-DateTimeOriginal"], &path);
    exiftool(&["-XMP-photoshop:City=Skagen"], &twin);
    assert_eq!(read(&path).places, ["Skagen"]);
}

#[test]
fn raw_files_name_their_camera_and_lens() {
    for (name, camera, lens) in [
        ("canon.crw", "Canon EOS D30", None),
        ("heads/canon.cr2", "Canon EOS-1Ds Mark III", Some("EF50mm f/1.2L USM")),
        ("heads/nikon.nef", "NIKON D7100", None),
        ("heads/sony.arw", "SONY SLT-A55V", Some("DT 18-200mm F3.5-6.3")),
        ("lossy.dng", "NIKON D500", Some("24.0-70.0 mm f/2.8")),
        ("metadata-only/CanonRaw.cr3", "Canon EOS M50", Some("EF-M15-45mm f/3.5-6.3 IS STM")),
        ("metadata-only/FujiFilm.raf", "FUJIFILM FinePix S5Pro", None),
        ("metadata-only/Nikon.nef", "NIKON D70", Some("18-70mm f/3.5-4.5")),
        ("metadata-only/Panasonic.rw2", "Panasonic DMC-LX3", None),
    ] {
        let metadata = read(Path::new(&raw(name)));
        assert_eq!((metadata.camera.as_deref(), metadata.lens.as_deref()), (Some(camera), lens), "{name}");
    }
}
