//! Keeps other sites out. The server listens on loopback, but any page in the user's browser can send requests there.

use axum::extract::Request;
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::failure::Failure;

const OWN_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

/// Sent with every answer: the page runs and loads only what is ours, and no other page may embed anything of ours.
const POLICIES: [(&str, &str); 5] = [
    (
        "content-security-policy",
        "default-src 'self'; img-src 'self' data:; base-uri 'none'; form-action 'self'; frame-ancestors 'none'",
    ),
    ("cross-origin-resource-policy", "same-origin"),
    ("cross-origin-opener-policy", "same-origin"),
    ("x-content-type-options", "nosniff"),
    ("referrer-policy", "same-origin"),
];

fn text<'h>(headers: &'h HeaderMap, name: &str) -> Option<&'h str> {
    headers.get(name).map(|value| value.to_str().unwrap_or_default())
}

fn refusal(request: &Request) -> Option<&'static str> {
    let headers = request.headers();
    // A site whose name was pointed at loopback still sends that name. The port may differ, as behind `ssh -L`.
    let host = text(headers, "host").unwrap_or_default();
    let is_own = |authority: Authority| OWN_HOSTS.iter().any(|own| own.eq_ignore_ascii_case(authority.host()));
    if !host.parse().is_ok_and(is_own) {
        return Some("this server answers only as 127.0.0.1 or localhost. Open the address that it printed");
    }
    // Images and scripts are fetched with no Origin, but browsers say from where. A link to the page is harmless.
    let opens_page = request.method() == Method::GET && request.uri().path() == "/";
    let foreign_site = text(headers, "sec-fetch-site").is_some_and(|site| !["same-origin", "none"].contains(&site));
    let foreign_origin = text(headers, "origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host));
    (foreign_origin || foreign_site && !opens_page).then_some("requests from other sites are refused")
}

pub async fn guard(request: Request, next: Next) -> Response {
    let mut response = match refusal(&request) {
        Some(why) => Failure::new(StatusCode::FORBIDDEN, why).into_response(),
        None => next.run(request).await,
    };
    let headers = response.headers_mut();
    for (name, value) in POLICIES {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}
