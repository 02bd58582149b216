//! Keeps strangers out. The server listens on loopback, but other accounts and any page in the user's browser can send
//! requests there.
//!
//! The token never travels in a cookie: a browser would send that to every port, so to other accounts' servers too.

use axum::extract::{Request, State};
use axum::http::header::{self, HeaderMap, HeaderValue};
use axum::http::uri::Authority;
use axum::http::{Method, StatusCode};
use axum::middleware::Next;
use axum::response::{IntoResponse, Response};

use super::failure::Failure;
use super::{Token, assets};

const OWN_HOSTS: [&str; 3] = ["127.0.0.1", "localhost", "[::1]"];

const NO_TOKEN: &str = "the token is missing or wrong. Open the address that “ontopic serve” printed. A script sends that \
                        address's token as “Authorization: Bearer TOKEN”";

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
    let is_own = |authority: Authority| OWN_HOSTS.iter().any(|name| name.eq_ignore_ascii_case(authority.host()));
    if !host.parse().is_ok_and(is_own) {
        return Some("this server answers only as 127.0.0.1 or localhost. Open the address that it printed");
    }
    // Images and scripts are fetched with no Origin, but browsers say from where. A link to the page is harmless.
    let opens_page = request.method() == Method::GET && request.uri().path() == "/";
    let foreign_site = text(headers, "sec-fetch-site").is_some_and(|site| !["same-origin", "none"].contains(&site));
    let foreign_origin = text(headers, "origin").is_some_and(|origin| origin.strip_prefix("http://") != Some(host));
    (foreign_origin || foreign_site && !opens_page).then_some("requests from other sites are refused")
}

/// Only the page's own files, which are in every copy of ontopic, need no token.
fn is_admitted(request: &Request, token: &Token) -> bool {
    let header = text(request.headers(), "authorization").and_then(|value| value.split_once(' '));
    let header =
        header.filter(|(scheme, _)| ["bearer", "token"].iter().any(|accepted| accepted.eq_ignore_ascii_case(scheme)));
    let parameters = request.uri().query().unwrap_or_default().split('&');
    let mut shown = parameters.filter_map(|pair| pair.strip_prefix("token=")).chain(header.map(|(_, value)| value));
    assets::has(request.uri()) || shown.any(|guess| token.is(guess.trim()))
}

pub async fn guard(State(token): State<Token>, request: Request, next: Next) -> Response {
    let mut response = match refusal(&request) {
        Some(why) => Failure::new(StatusCode::FORBIDDEN, why).into_response(),
        None if is_admitted(&request, &token) => next.run(request).await,
        None => {
            ([(header::WWW_AUTHENTICATE, "Bearer")], Failure::new(StatusCode::UNAUTHORIZED, NO_TOKEN)).into_response()
        }
    };
    let headers = response.headers_mut();
    for (name, value) in POLICIES {
        headers.insert(name, HeaderValue::from_static(value));
    }
    headers.entry(header::CACHE_CONTROL).or_insert(HeaderValue::from_static("no-store"));
    response
}
