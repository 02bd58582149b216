//! `ontopic serve`, through its API.

use std::collections::BTreeSet;

use serde_json::{Value, json};

use crate::common::server::Server;
use crate::common::{Sandbox, repository};

const PHOTOS: [&str; 3] = ["field.jpg", "mountain-path.jpg", "sunset.jpg"];
const NONE: &Value = &Value::Null;

fn example_photo(name: &str) -> Vec<u8> {
    std::fs::read(repository(&format!("examples/photos/{name}"))).unwrap()
}

fn start(sandbox: &Sandbox) -> Server {
    Server::start(sandbox, &["photos", "--classic"])
}

fn serving() -> (Sandbox, Server) {
    let sandbox = Sandbox::new();
    for name in PHOTOS.iter() {
        drop(sandbox.write(format!("photos/{name}"), example_photo(name)));
    }
    let server = start(&sandbox);
    (sandbox, server)
}

fn encoded(text: &str) -> String {
    percent_encoding::utf8_percent_encode(text, percent_encoding::NON_ALPHANUMERIC).to_string()
}

fn list(value: &Value) -> &[Value] {
    value.as_array().unwrap()
}

fn id_of(name: &str) -> String {
    ontopic::photo::ContentId::of(&example_photo(name)).to_string()
}

fn details(server: &Server, name: &str) -> Value {
    server.get(&format!("/api/photos/{}", id_of(name)))
}

fn found(server: &Server, query: &str) -> BTreeSet<String> {
    let page = server.get(&format!("/api/search?q={}", encoded(query)));
    list(&page["photos"]).iter().map(|photo| photo["name"].as_str().unwrap().to_owned()).collect()
}

/// That `rows` rows of a photo, from row `top` of the working size, are a concept.
fn lesson(server: &Server, name: &str, concept: &str, top: u64, rows: u64) -> Value {
    let map = &details(server, name)["region_map"];
    let (width, height) = (map["width"].as_u64().unwrap(), map["height"].as_u64().unwrap());
    let runs = [[0, top * width], [1, rows * width], [0, (height - top - rows) * width]];
    json!({ "photo": id_of(name), "concept": concept, "mask": { "width": width, "height": height, "runs": runs } })
}

fn labels(map: &Value) -> Vec<u64> {
    let run = |run: &Value| std::iter::repeat_n(run[0].as_u64().unwrap(), run[1].as_u64().unwrap() as usize);
    list(&map["runs"]).iter().flat_map(run).collect()
}

/// The label in the middle of a row of the working size.
fn label_at(server: &Server, name: &str, row: usize) -> Value {
    let photo = details(server, name);
    let region = labels(&photo["region_map"])[row * 320 + 160];
    list(&photo["regions"]).iter().find(|entry| entry["id"] == region).unwrap()["concept"].clone()
}

fn concept(server: &Server, name: &str) -> Option<Value> {
    list(&server.get("/api/concepts")).iter().find(|concept| concept["name"] == name).cloned()
}

#[test]
fn it_answers_as_the_command_line_does() {
    let (sandbox, server) = serving();
    let served = details(&server, "field.jpg");
    let printed = &sandbox.json(&["annotate", "photos/field.jpg", "--json", "--classic"])[0];
    let concepts =
        |photo: &Value| list(&photo["regions"]).iter().map(|region| region["concept"].clone()).collect::<Vec<_>>();
    assert_eq!(concepts(&served), concepts(printed));
    let paths = sandbox.run(&["search", "sky"]);
    let names = paths.lines().map(|path| path.rsplit('/').next().unwrap().to_owned());
    assert_eq!(found(&server, "sky"), names.collect());
    assert_eq!(server.get("/api/overview")["counts"]["Sky"], paths.lines().count());

    let all = server.get("/api/search");
    assert_eq!(list(&server.get("/api/search?offset=1&limit=1")["photos"]), &list(&all["photos"])[1..2]);
    assert_eq!(server.get("/api/search?offset=99")["total"], 3);
    assert_eq!(server.get(&format!("/api/search?like={}", id_of("sunset.jpg")))["photos"][0]["name"], "sunset.jpg");
    let (status, refusal) = server.call("GET", "/api/search?q=sky+and+montain", NONE);
    assert_eq!(
        (status, &refusal["query"]["wrong"], &refusal["query"]["suggestion"]),
        (400, &json!("montain"), &json!("mountain"))
    );
}

#[test]
fn every_file_that_the_page_names_is_in_the_binary() {
    let sandbox = Sandbox::new();
    let server = Server::start(&sandbox, &["--classic"]);
    let files = std::fs::read_dir(repository("src/web/page")).unwrap().map(Result::unwrap);
    for file in files.filter(|file| file.file_name() != "types.js") {
        let answer = server.send("GET", &format!("/{}", file.file_name().display()), &[], b"");
        assert!(*answer.body() == std::fs::read(file.path()).unwrap(), "{:?}", file.file_name());
    }
}

#[test]
fn a_correction_holds_through_a_move_and_a_restart_until_it_is_removed() {
    let (sandbox, server) = serving();
    let before = label_at(&server, "field.jpg", 190);
    let taught = server.ok("POST", "/api/examples", &lesson(&server, "field.jpg", "Heather", 170, 40));
    assert_eq!(label_at(&server, "field.jpg", 190), "Heather");
    server.settle();
    let matches = server.get(&format!("/api/photos/{}/matches?q=heather", id_of("field.jpg")));
    assert_ne!(labels(&matches["map"])[190 * 320 + 160], 0);
    drop(server);

    std::fs::rename(sandbox.path("photos/field.jpg"), sandbox.path("photos/moor.jpg")).unwrap();
    let server = start(&sandbox);
    assert!(found(&server, "heather").contains("moor.jpg"));
    assert_eq!(details(&server, "field.jpg")["corrections"][0]["id"], taught["example"]);
    server.ok("DELETE", &format!("/api/examples/{}", taught["example"]), NONE);
    assert_eq!(label_at(&server, "field.jpg", 190), before);
}

#[test]
fn lessons_rejections_and_removals_are_undone_and_redone_in_order() {
    let (_sandbox, server) = serving();
    let label = || label_at(&server, "field.jpg", 190);
    let mut states = vec![label()];
    let mut lesson = lesson(&server, "field.jpg", "Heather", 170, 40);
    // The same lesson twice is one step.
    for _ in 0..2 {
        drop(server.ok("POST", "/api/examples", &lesson));
    }
    states.push(label());
    lesson["rejected"] = true.into();
    let rejection = server.ok("POST", "/api/examples", &lesson);
    states.push(label());
    server.ok("DELETE", &format!("/api/examples/{}", rejection["example"]), NONE);
    states.push(label());
    assert_eq!(states.iter().map(|state| state == "Heather").collect::<Vec<_>>(), [false, true, false, true]);

    for (direction, expected) in [("undo", [2, 1, 0]), ("redo", [1, 2, 3])] {
        for state in expected {
            server.ok("POST", &format!("/api/history/{direction}"), NONE);
            assert_eq!(label(), states[state], "{direction} to {state}");
        }
    }
    assert_eq!(server.call("POST", "/api/history/redo", NONE).0, 409);
}

#[test]
fn a_confirmed_region_leaves_the_queue() {
    let (_sandbox, server) = serving();
    let queue = server.get("/api/uncertain");
    let doubt = list(&queue).iter().find(|doubt| doubt["concept"] != "Unknown").unwrap();
    server.ok(
        "POST",
        "/api/examples",
        &json!({ "photo": doubt["photo"], "concept": doubt["concept"], "mask": doubt["mask"] }),
    );
    assert!(list(&server.get("/api/uncertain")).iter().all(|other| other["mask"] != doubt["mask"]));
}

#[test]
fn a_query_becomes_a_scene_if_el_can_express_it_and_otherwise_a_saved_search() {
    let (sandbox, server) = serving();
    server.ok("POST", "/api/examples", &lesson(&server, "field.jpg", "Bruyère cendrée", 170, 40));
    let domain = std::fs::read(sandbox.path("home/kb/domain.ofn")).unwrap();
    let taught = concept(&server, "Bruyère cendrée");
    let save = |name: &str, query: &str| server.call("POST", "/api/saved", &json!({ "name": name, "query": query }));
    let remove = |kind, name| server.call("DELETE", &format!("/api/saved/{kind}?name={}", encoded(name)), NONE).0;
    let odd = r#"Moor") SubClassOf(owl:Thing owl:Nothing"#;

    assert_eq!(save("Moor", "bruyère cendrée below sky"), (200, json!({ "kind": "scene" })));
    assert_eq!(save(odd, "moor and sky"), (200, json!({ "kind": "scene" })));
    assert_eq!(save("No moor", "not moor"), (200, json!({ "kind": "search" })));
    assert_eq!([save("sky", "tree").0, save("No moor", "not sky").0, save(" ", "tree").0], [409, 409, 400]);
    assert_eq!([save("SKY", "not tree").0, save("moor", "not sky").0, save("no-moor", "tree").0], [409; 3]);
    server.settle();
    assert!(found(&server, "moor").contains("field.jpg"));
    assert_eq!(found(&server, "moor"), found(&server, "bruyère cendrée below sky"));
    assert_eq!(concept(&server, "Bruyère cendrée"), taught, "a scene that names a concept does not change it");
    assert_eq!(concept(&server, odd).unwrap()["kind"], "scene");
    assert!(sandbox.run(&["concepts"]).contains("Moor"));
    assert_eq!(server.get("/api/overview")["searches"], json!([{ "name": "No moor", "query": "not moor" }]));

    assert_eq!([remove("scene", "Moor"), remove("scene", "BeachScene")], [204, 409]);
    assert_eq!(server.get("/api/overview")["searches"][0]["query"], "not (bruyère cendrée below sky)");
    assert_eq!([remove("scene", odd), remove("search", "No moor")], [204; 2]);
    assert!(!std::fs::read_to_string(sandbox.path("home/kb/scenes.ofn")).unwrap().contains("Declaration"));
    assert_eq!(std::fs::read(sandbox.path("home/kb/domain.ofn")).unwrap(), domain);
}

#[test]
fn it_follows_other_commands_and_outlives_a_broken_ontology() {
    let (sandbox, server) = serving();
    let before = server.settle();
    sandbox.run(&["teach", "Heather", "photos/field.jpg", "--box", "0,650,1280,200", "--classic"]);
    server.wait_for(|status| status["knowledge"] != before["knowledge"]);
    server.settle();
    assert!(found(&server, "heather").contains("field.jpg"));

    let domain = std::fs::read(sandbox.path("home/kb/domain.ofn")).unwrap();
    sandbox.write("home/kb/domain.ofn", &domain[..domain.len() / 2]);
    server.wait_for(|status| status["problem"].as_str().is_some_and(|problem| problem.contains("domain.ofn")));
    assert!(found(&server, "heather").contains("field.jpg"));
    sandbox.write("home/kb/domain.ofn", domain);
    server.wait_for(|status| status["problem"].is_null());
}

#[test]
fn other_sites_can_neither_read_nor_change_anything() {
    let (_sandbox, server) = serving();
    let lesson = lesson(&server, "field.jpg", "Heather", 170, 40).to_string();
    let image = format!("/api/photos/{}/image", id_of("field.jpg"));
    assert!(server.origin.starts_with("http://127.0.0.1:"));
    for foreign in [
        ("host", "other.example"),
        ("host", "127.0.0.1.other.example"),
        ("origin", "http://other.example"),
        ("origin", "http://127.0.0.1:1"),
        ("origin", "null"),
        ("sec-fetch-site", "cross-site"),
        ("sec-fetch-site", "same-site"),
    ] {
        for (method, path, body) in
            [("GET", "/api/search", ""), ("GET", &image, ""), ("POST", "/api/examples", &lesson)]
        {
            let answer = server.send(method, path, &[foreign, ("content-type", "application/json")], body.as_bytes());
            assert_eq!(answer.status(), 403, "{foreign:?} {path}");
        }
    }
    // A form can send this type without asking.
    assert_eq!(
        server.send("POST", "/api/examples", &[("content-type", "text/plain")], lesson.as_bytes()).status(),
        415
    );
    assert_eq!(concept(&server, "Heather"), None);

    let same_origin = server.send("GET", &image, &[("origin", &server.origin), ("sec-fetch-site", "same-origin")], b"");
    assert_eq!(image::load_from_memory(same_origin.body()).unwrap().width(), 560);
    assert_eq!(same_origin.headers()["cross-origin-resource-policy"], "same-origin");
    assert_eq!(server.send("GET", "/", &[("sec-fetch-site", "cross-site")], b"").status(), 200, "a link to the page");
}

#[test]
fn without_the_token_nothing_can_be_read_or_changed() {
    let (_sandbox, server) = serving();
    let lesson = lesson(&server, "field.jpg", "Heather", 170, 40).to_string();
    let token = &server.token;
    let image = format!("/api/photos/{}/image", id_of("field.jpg"));
    let ask = |method, path: &str, authorization: &str, body: &str| {
        let headers = [("authorization", authorization), ("content-type", "application/json")];
        server.send_without_token(method, path, &headers, body.as_bytes())
    };
    for wrong in ["", &token[..31], &format!("{token}0"), &"0".repeat(32)] {
        for (method, path, body) in
            [("GET", "/api/status", ""), ("GET", &image, ""), ("POST", "/api/examples", &lesson)]
        {
            assert_eq!(ask(method, path, &format!("Bearer {wrong}"), body).status(), 401, "{path}");
            assert_eq!(ask(method, &format!("{path}?token={wrong}"), "", body).status(), 401, "{path}");
        }
    }
    assert_eq!(concept(&server, "Heather"), None);
    let page = ask("GET", "/", "", "");
    assert!(page.status() == 200 && !format!("{page:?}{}", String::from_utf8_lossy(page.body())).contains(token));
    let admitted = ask("GET", &format!("{image}?side=64&token={token}"), "", "");
    assert!(admitted.status() == 200 && !admitted.headers().contains_key("set-cookie"));
}

#[test]
#[cfg(unix)]
fn the_token_outlives_a_restart_for_as_long_as_it_is_private() {
    use std::os::unix::fs::PermissionsExt;
    let token = |sandbox: &Sandbox| Server::start(sandbox, &["--classic"]).token.clone();
    let sandbox = Sandbox::new();
    let other = Sandbox::new();
    let mode = |path: std::path::PathBuf| path.metadata().unwrap().permissions().mode() & 0o777;
    let first = token(&sandbox);
    assert_eq!([mode(sandbox.path("home")), mode(sandbox.path("home/token"))], [0o700, 0o600]);
    assert_eq!(token(&sandbox), first);
    other.run(&["init"]);
    assert_eq!(mode(other.path("home")), 0o700);
    assert_ne!(token(&other), first);

    std::fs::set_permissions(sandbox.path("home/token"), PermissionsExt::from_mode(0o644)).unwrap();
    assert_ne!(token(&sandbox), first);
    assert_eq!(mode(sandbox.path("home/token")), 0o600);
    sandbox.write("home/token", "");
    assert_eq!(token(&sandbox).len(), 32);
}

#[test]
fn only_indexed_photos_are_served() {
    let (sandbox, server) = serving();
    let private = sandbox.write("private.jpg", example_photo("forest-stream.jpg"));
    let by_id = |id: &str| format!("/api/photos/{id}/image");
    // The file of an indexed photo has been replaced by another.
    std::fs::copy(&private, sandbox.path("photos/sunset.jpg")).unwrap();
    let paths =
        ["/../private.jpg", "/%2e%2e/private.jpg", "/private.jpg", "/photos/field.jpg", "/api/../home/library.db"];
    let ids =
        ["..%2Fprivate.jpg", &encoded(private.to_str().unwrap()), &id_of("forest-stream.jpg"), &id_of("sunset.jpg")];
    for path in paths.map(String::from).into_iter().chain(ids.map(by_id)) {
        assert_eq!(server.call("GET", &path, NONE).0, 404, "{path}");
    }
    assert_eq!(server.call("POST", "/api/examples", &lesson(&server, "sunset.jpg", "Heather", 0, 9)).0, 404);
}

#[test]
fn oversized_and_malformed_requests_get_a_reason_and_change_nothing() {
    let (_sandbox, server) = serving();
    let before = server.settle();
    let good = lesson(&server, "field.jpg", "Heather", 170, 40);
    let mask =
        |width: u32, height: u32, length: u32| json!({ "width": width, "height": height, "runs": [[1, length]] });
    for (field, value, expected) in [
        ("concept", json!("x".repeat(1 << 20)), 413),
        ("concept", json!(" "), 400),
        ("concept", json!(7), 422),
        ("parent", json!("Nonsense"), 400),
        ("mask", mask(u32::MAX, u32::MAX, u32::MAX), 400),
        ("mask", mask(320, 213, u32::MAX), 400),
        ("mask", mask(2, 2, 4), 400),
        ("mask", mask(0, 0, 0), 400),
    ] {
        let mut bad = good.clone();
        bad[field] = value;
        let (status, answer) = server.call("POST", "/api/examples", &bad);
        assert_eq!((status, answer["error"].is_string()), (expected, true), "{field}: {answer}");
    }
    let outside = format!("/api/photos/{}/explanation?x=9999&y=0", id_of("field.jpg"));
    for path in [outside, "/api/search?limit=-1".into(), format!("/api/search?q={}", "(".repeat(9000))] {
        assert_eq!(server.call("GET", &path, NONE).0, 400);
    }
    assert_eq!(server.settle()["knowledge"], before["knowledge"]);
}

#[test]
fn thirty_two_clients_search_and_teach_at_once() {
    let (sandbox, server) = serving();
    std::thread::scope(|scope| {
        for client in 0..32 {
            let server = &server;
            let photo = PHOTOS[client % PHOTOS.len()];
            scope.spawn(move || {
                assert_eq!(server.get("/api/search")["total"], 3);
                server.ok("POST", "/api/examples", &lesson(server, photo, "Heather", 100 + client as u64, 30));
                server.get("/api/search?q=heather+below+sky");
                server.get(&format!("/api/photos/{}/matches?q=heather", id_of(photo)));
            });
        }
    });
    assert_eq!(server.settle()["problem"], Value::Null);
    assert_eq!(found(&server, "heather").len(), 3);
    drop(server);
    assert_eq!(start(&sandbox).get("/api/examples?concept=heather")["total"], 32);
}

#[test]
fn what_cannot_be_served_is_named() {
    let sandbox = Sandbox::new();
    assert!(sandbox.fail(&["serve", "phtos", "--port", "0"]).contains("phtos does not exist"));
    sandbox.write("photos/broken.jpg", "no photo");
    let server = start(&sandbox);
    assert!(server.settle()["skipped"][0].as_str().unwrap().contains("broken.jpg"));
    assert!(server.call("GET", "/api/gallery", NONE).1["error"].as_str().unwrap().contains("--gallery"));
    let port = server.origin.rsplit(':').next().unwrap();
    assert!(sandbox.fail(&["serve", "--port", port]).contains("--port"));
}

#[test]
fn lessons_that_nobody_waits_for_are_learned_in_order_and_a_failure_is_told() {
    let (_sandbox, server) = serving();
    let later = |concept: &str, top| {
        let mut lesson = lesson(&server, "field.jpg", concept, top, 10);
        lesson["later"] = true.into();
        assert_eq!(server.call("POST", "/api/examples", &lesson).0, 202);
    };
    for number in 0..5 {
        later(&format!("Band {number}"), 10 * number);
    }
    assert_eq!(server.ok("POST", "/api/history/undo", NONE)["change"], "teaching Band 4");
    assert_eq!(list(&details(&server, "field.jpg")["corrections"]).len(), 4);
    later("beach scene", 0);
    assert!(server.settle()["problem"].as_str().unwrap().contains("a scene"));
}

#[test]
fn a_folder_is_added_and_scanned_again_and_results_are_exported() {
    let (sandbox, server) = serving();
    sandbox.bands("more/a.png", &[[140, 180, 250], [10, 40, 130]]);
    assert_eq!(server.call("POST", "/api/folders", &json!({ "path": "mroe" })).0, 400);
    server.ok("POST", "/api/folders", &json!({ "path": format!(" \"{}\" ", sandbox.path("more").display()) }));
    assert_eq!(server.settle()["photos"], 4);
    sandbox.bands("more/b.png", &[[40, 170, 30]]);
    server.ok("POST", "/api/folders", &json!({}));
    assert_eq!((&server.settle()["photos"], list(&server.get("/api/folders")).len()), (&json!(5), 2));

    let download = |format: &str| {
        let answer = server.send("GET", &format!("/api/export?q=folder:more&format={format}"), &[], b"");
        String::from_utf8(answer.into_body()).unwrap()
    };
    assert_eq!([download("paths"), download("csv")].map(|text| text.lines().count()), [2, 3]);
    assert!(download("chart").starts_with("<svg"));
    assert_eq!(server.ok("POST", "/api/export", &json!({ "q": "folder:photos" }))["photos"], 3);
    assert!(sandbox.path("photos/field.jpg.xmp").exists() && !sandbox.path("more/a.png.xmp").exists());
}
