//! Finding the model, and each way in which that fails.

use std::io::Read;
use std::net::TcpListener;
use std::path::Path;
use std::time::{Duration, Instant};

use ontopic_vit::{Error, Hub, ImageTower, Instructions, Network, TextTower};

use crate::common::Sandbox;
use crate::common::mock_hub::{MockHub, hub, reply};

const SNAPSHOT: &str =
    "models--facebook--dinov2-small/snapshots/ed25f3a31f01632728cabb09d1542f84ab7b0056/model.safetensors";

/// The message of a download that must fail, name both ways around it, and leave no model in `cache`.
fn failure(hub: &Hub, cache: &Path) -> String {
    let error = Network::from_hub(hub, &|_, _| {}).err().expect("the download must fail");
    let message = error.to_string();
    assert!(error.is_unavailable() && message.contains("--classic") && message.contains("--model"), "{message}");
    assert!(!cache.join(SNAPSHOT).exists());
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
        assert_eq!(Network::path(&hub(variables)), cache.join(SNAPSHOT));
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
    assert_eq!(mock.requests().len(), 1);
}

#[test]
fn without_a_connection_words_are_unavailable_at_once() {
    let sandbox = Sandbox::new();
    let mock = MockHub::new(|_| {});
    let hub = mock.hub(&sandbox.path("cache"), &[]);
    let set = Instructions::fastest();
    let silent = &|_, _| panic!("nothing is downloaded");
    for error in [ImageTower::from_hub(&hub, set, silent).err(), TextTower::from_hub(&hub, set, silent).err()] {
        assert!(error.is_some_and(|error| error.is_unavailable() && error.to_string().contains("--no-words")));
    }
    assert_eq!(mock.requests().len(), 2);
}

#[test]
fn a_busy_hub_is_asked_again_when_it_says() {
    let mock = MockHub::with_history(|stream, requests| {
        let statuses =
            ["429 Too Many Requests\r\nRetry-After: 2", "503 Busy", "429 Come Tomorrow\r\nRetry-After: 86400"];
        reply(stream, statuses[requests.len() - 1], 0, b"");
    });
    let start = Instant::now();
    assert!(download_failure(&mock, &[]).contains("status: 429"));
    assert!(mock.requests().len() == 3 && start.elapsed() >= Duration::from_secs(3));
}

#[test]
fn a_download_that_stalls_is_tried_again_and_then_given_up() {
    let mock = MockHub::new(|stream| {
        reply(stream, "200 OK", 88_249_960, &[0; 1000]);
        stream.read_to_end(&mut Vec::new()).ok();
    });
    assert!(download_failure(&mock, &[("HF_HUB_DOWNLOAD_TIMEOUT", "1")]).contains("timeout"));
    assert!(mock.requests().len() == 5 && mock.requests()[1].contains("range: bytes=1000-"));
}

#[test]
fn a_login_page_is_not_taken_for_the_model_and_spoils_no_part_of_it() {
    let mock = MockHub::with_history(|stream, requests| match requests.len() {
        1 => reply(stream, "200 OK", 88_249_960, &[0; 1000]),
        _ => reply(stream, "200 OK", 6, b"<html>"),
    });
    let sandbox = Sandbox::new();
    for _ in 0..2 {
        assert!(failure(&mock.hub(&sandbox.path("cache"), &[]), &sandbox.path("cache")).contains("offers 6 bytes"));
    }
    assert!(mock.requests()[2].contains("range: bytes=1000-"));
}

#[test]
fn other_bytes_of_the_right_length_are_refused() {
    let mock = MockHub::new(|stream| reply(stream, "200 OK", 88_249_960, &vec![0; 88_249_960]));
    assert!(download_failure(&mock, &[]).contains("SHA-256"));
}

#[test]
fn a_proxy_is_never_passed_by_unless_no_proxy_says_so() {
    let [mock, proxy] = [(); 2].map(|()| MockHub::new(|stream| reply(stream, "403 Forbidden", 0, b"")));
    let socks = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("socks5://{}", socks.local_addr().unwrap());
    let both = [("ALL_PROXY", &*address), ("HTTPS_PROXY", &*proxy.endpoint)];
    download_failure(&mock, &both);
    assert_eq!(proxy.requests().len(), 1);

    let greeting = std::thread::spawn(move || {
        let mut version = [0];
        socks.accept().unwrap().0.read_exact(&mut version).unwrap();
        version
    });
    download_failure(&mock, &both[..1]);
    assert!(download_failure(&mock, &[("HTTPS_PROXY", "no address")]).contains("proxy"));
    assert!(mock.requests().is_empty());
    assert_eq!(greeting.join().unwrap(), [5]);

    download_failure(&mock, &[both[1], ("NO_PROXY", "localhost, 127.0.0.1")]);
    assert_eq!((mock.requests().len(), proxy.requests().len()), (1, 1));
}

#[test]
fn no_proxy_names_domains_ports_and_networks() {
    for (list, url, is_exempt) in [
        ("corp", "https://hub.corp/a", true),
        ("corp", "https://corp/a", true),
        ("corp", "https://notcorp/a", false),
        ("corp", "https://corp.example/a", false),
        ("other .CORP.", "https://eu.Hub.corp./a", true),
        ("*.corp", "https://hub.corp/a", true),
        ("corp:443", "https://hub.corp/a", true),
        ("corp:8080", "https://hub.corp/a", false),
        ("http://hub.corp", "https://hub.corp/a", false),
        ("10.0.0.0/8", "http://10.1.2.3:81/a", true),
        ("10.0.0.0/15", "http://10.2.0.1/a", false),
        ("2.3", "http://10.1.2.3/a", false),
        ("::1", "http://[::1]:81/a", true),
        ("[::1]:82", "http://[::1]:81/a", false),
        ("fd00::/8", "http://[fd12::1]/a", true),
        ("*", "https://hub.corp/a", true),
        (", .", "https://hub.corp/a", false),
    ] {
        let hub = hub(&[("HTTPS_PROXY", "http://proxy.example"), ("NO_PROXY", list)]);
        assert_eq!(hub.proxy_for(url).is_none(), is_exempt, "{list} and {url}");
    }
}

#[test]
fn each_server_of_a_redirect_has_its_own_way_past_the_proxy() {
    let [storage, proxy] = [(); 2].map(|()| MockHub::new(|stream| reply(stream, "403 Forbidden", 0, b"")));
    let redirects = [
        "307 Moved\r\nLocation: /cache?etag=%22a%22&b=~|".to_owned(),
        format!("302 Found\r\nLocation: {}", storage.endpoint),
    ];
    let mock = MockHub::with_history(move |stream, requests| reply(stream, &redirects[requests.len() - 1], 0, b""));
    download_failure(&mock, &[("HTTPS_PROXY", &proxy.endpoint), ("NO_PROXY", &mock.endpoint["http://".len()..])]);
    assert!(mock.requests()[1].starts_with("get /cache?etag=%22a%22&b=~| "), "{:?}", mock.requests());
    assert_eq!((proxy.requests().len(), storage.requests().len()), (1, 0));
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
    let sandbox = Sandbox::new();
    let mock = MockHub::new(|_| {});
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
        (zeros, "differs from the published"),
        (sandbox.path("missing"), "cannot read"),
        (sandbox.path(""), "cannot read"),
    ] {
        let error = Network::load(Some(&path), &|_, _| {}).err().unwrap();
        assert!(matches!(error, Error::Read { .. } | Error::WrongFile { .. }));
        assert!(error.to_string().contains(path.to_str().unwrap()) && error.to_string().contains(fault), "{error}");
    }
}
