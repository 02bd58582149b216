//! Finding the model, and each way in which that fails.

use std::io::Read;
use std::path::Path;

use ontopic_vit::{Error, Hub, Network};

use crate::common::Sandbox;
use crate::common::mock_hub::{MockHub, hub, reply};

const SNAPSHOT: &str =
    "models--facebook--dinov2-small/snapshots/ed25f3a31f01632728cabb09d1542f84ab7b0056/model.safetensors";

/// The message of a download that must fail, name both ways around it, and leave no data in `cache`.
fn failure(hub: &Hub, cache: &Path) -> String {
    let message = Network::from_hub(hub, &|_, _| {}).err().expect("the download must fail").to_string();
    assert!(message.contains("--classic") && message.contains("--model"), "{message}");
    let mut files = walkdir::WalkDir::new(cache).into_iter().flatten().filter(|entry| !entry.file_type().is_dir());
    assert!(files.all(|file| file.path().extension().is_some_and(|extension| extension == "lock")));
    message
}

fn download_failure(mock: &MockHub, variables: &[(&str, &str)]) -> String {
    let sandbox = Sandbox::new();
    failure(&mock.hub(&sandbox.path("cache"), variables), &sandbox.path("cache"))
}

#[test]
fn the_cache_is_where_hugging_face_keeps_it() {
    let home = std::env::home_dir().unwrap();
    let all = [("HF_HUB_CACHE", "/a"), ("HF_HOME", "/b"), ("XDG_CACHE_HOME", "/c")];
    for (variables, cache) in [
        (&all[..], "/a".into()),
        (&all[1..], "/b/hub".into()),
        (&all[2..], "/c/huggingface/hub".into()),
        (&[("HF_HOME", "")], home.join(".cache/huggingface/hub")),
        (&[("HF_HOME", "~/models")], home.join("models/hub")),
    ] {
        assert_eq!(hub(variables).path(), cache.join(SNAPSHOT));
    }
}

#[test]
fn offline_mode_makes_no_request() {
    let mock = MockHub::new(|_| {});
    for on in ["1", "TRUE", "yes"] {
        assert!(download_failure(&mock, &[("HF_HUB_OFFLINE", on)]).contains("HF_HUB_OFFLINE"));
    }
    assert!(mock.requests().is_empty());
    assert!(download_failure(&mock, &[("HF_HUB_OFFLINE", "0")]).contains(&mock.endpoint));
}

#[test]
fn a_refusal_names_its_status() {
    let mock = MockHub::new(|stream| reply(stream, "403 Forbidden", 0, b""));
    assert!(download_failure(&mock, &[]).contains("status: 403"));
}

#[test]
fn a_download_that_breaks_off_leaves_nothing() {
    let mock = MockHub::new(|stream| reply(stream, "200 OK", 88_249_960, &[0; 100_000]));
    assert!(download_failure(&mock, &[]).contains("cannot download"));
}

#[test]
fn a_download_that_stalls_times_out() {
    let mock = MockHub::new(|stream| {
        reply(stream, "200 OK", 88_249_960, &[0; 1000]);
        stream.read_to_end(&mut Vec::new()).ok();
    });
    assert!(download_failure(&mock, &[("HF_HUB_DOWNLOAD_TIMEOUT", "1")]).contains("timeout"));
}

#[test]
fn a_login_page_is_not_taken_for_the_model() {
    let mock = MockHub::new(|stream| reply(stream, "200 OK", 6, b"<html>"));
    assert!(download_failure(&mock, &[]).contains("SHA-256"));
}

#[test]
fn the_token_goes_to_the_hub_and_not_to_where_it_redirects() {
    let storage = MockHub::new(|stream| reply(stream, "404 Not Found", 0, b""));
    let redirect = format!("302 Found\r\nLocation: {}/blob", storage.endpoint);
    let mock = MockHub::new(move |stream| reply(stream, &redirect, 0, b""));
    let message = download_failure(&mock, &[("HF_TOKEN", "hf_example")]);
    let asked = &mock.requests()[0];
    assert!(asked.starts_with("get /facebook/dinov2-small/resolve/ed25f3a3") && asked.contains("bearer hf_example"));
    assert!(!storage.requests()[0].contains("hf_example") && !message.contains("hf_example"));
}

#[test]
fn a_cache_that_cannot_be_written_is_named() {
    let (sandbox, mock) = (Sandbox::new(), MockHub::new(|_| {}));
    let cache = sandbox.write("file", "").join("cache");
    assert!(failure(&mock.hub(&cache, &[]), &cache).contains(cache.to_str().unwrap()));
}

#[test]
fn a_wrong_model_file_is_named_with_its_fault() {
    let sandbox = Sandbox::new();
    let zeros = sandbox.path("zeros");
    std::fs::File::create(&zeros).unwrap().set_len(88_249_960).unwrap();
    for (path, fault) in [
        (sandbox.write("empty", ""), "has 0 bytes"),
        (sandbox.write("pointer", "version https://git-lfs.github.com/spec/v1\n"), "has 43 bytes"),
        (zeros, "no safetensors header"),
        (sandbox.path("missing"), "cannot read"),
        (sandbox.path(""), "cannot read"),
    ] {
        let error = Network::load(Some(&path), &|_, _| {}).err().unwrap();
        assert!(matches!(error, Error::Read { .. } | Error::WrongFile { .. }));
        assert!(error.to_string().contains(path.to_str().unwrap()) && error.to_string().contains(fault), "{error}");
    }
}
