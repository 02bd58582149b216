//! The walk through `docs/another-domain.md`.

use serde_json::json;

use crate::common::drinks;

#[test]
fn another_domain_has_its_own_logical_concept_and_scene() {
    let photos = drinks::sandbox().json(&["annotate", "in", "--json"]);
    let scenes: Vec<_> = photos.iter().map(|photo| photo["scenes"].clone()).collect();
    assert_eq!(scenes, [json!([]), json!(["FreshBeer"]), json!([])]);
    let foam = photos[1]["regions"].as_array().unwrap().iter().find(|region| region["concept"] == "Foam").unwrap();
    assert_eq!(foam["types"], json!(["Foam", "Head"]));
}

#[test]
fn its_constraint_withdraws_foam_below_a_drink() {
    let sandbox = drinks::sandbox();
    let cover = || sandbox.json(&["annotate", "in/white-coaster.png", "--json"])[0]["cover"].clone();
    let with = cover();
    assert!(with["Foam"].is_null() && with["Coaster"].as_f64().unwrap() > 0.02, "{with}");
    drinks::edit(&sandbox, "SubClassOf(ObjectIntersectionOf(:Foam", "# ");
    let without = cover();
    assert!(without["Foam"].as_f64().unwrap() > 0.02, "{without}");
}
