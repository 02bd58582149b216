//! Errors as answers: a status, and JSON with the library's own message.

use axum::Json;
use axum::http::StatusCode;
use axum::http::header::CONTENT_TYPE;
use axum::response::{IntoResponse, Response};
use serde_json::{Value, json};

use crate::library::{self, QueryError};
use crate::{annotate, knowledge, photo, sia, vit};

pub type Result<T> = std::result::Result<T, Failure>;

/// The longest message of axum's that is passed on.
const LONGEST_REJECTION: usize = 4096;

pub struct Failure {
    status: StatusCode,
    body: Value,
}

impl Failure {
    pub fn new(status: StatusCode, message: impl ToString) -> Self {
        Self { status, body: json!({ "error": message.to_string() }) }
    }

    pub fn missing(message: impl ToString) -> Self {
        Self::new(StatusCode::NOT_FOUND, message)
    }

    pub fn invalid(message: impl ToString) -> Self {
        Self::new(StatusCode::BAD_REQUEST, message)
    }

    pub fn internal(message: impl ToString) -> Self {
        Self::new(StatusCode::INTERNAL_SERVER_ERROR, message)
    }
}

impl IntoResponse for Failure {
    fn into_response(self) -> Response {
        (self.status, Json(self.body)).into_response()
    }
}

/// axum refuses a malformed request in plain text. This gives such an answer the shape of all other errors.
pub async fn as_json(response: Response) -> Response {
    let status = response.status();
    let kind = response.headers().get(CONTENT_TYPE);
    if !status.is_client_error() || !kind.is_some_and(|kind| kind.as_bytes().starts_with(b"text/plain")) {
        return response;
    }
    let text =
        axum::body::to_bytes(response.into_body(), LONGEST_REJECTION).await.unwrap_or("malformed request".into());
    Failure::new(status, String::from_utf8_lossy(&text)).into_response()
}

impl From<QueryError> for Failure {
    fn from(QueryError { message, query, span, suggestion }: QueryError) -> Self {
        let before = &query[..span.start];
        let wrong = &query[span.clone()];
        let after = &query[span.end..];
        let place = json!({ "before": before, "wrong": wrong, "after": after, "suggestion": suggestion });
        Self { status: StatusCode::BAD_REQUEST, body: json!({ "error": message, "query": place }) }
    }
}

impl From<knowledge::Error> for Failure {
    fn from(error: knowledge::Error) -> Self {
        use knowledge::Error::*;
        match error {
            Read { .. } | Write { .. } | File(_) | Network(_) => Self::internal(error),
            NoSuchExample(_) => Self::missing(error),
            NameTaken(_) | SceneStays { .. } => Self::new(StatusCode::CONFLICT, error),
            _ => Self::invalid(error),
        }
    }
}

impl From<annotate::Error> for Failure {
    fn from(error: annotate::Error) -> Self {
        match error {
            annotate::Error::Knowledge(error) => error.into(),
            annotate::Error::Network(error) => error.into(),
            annotate::Error::Outside { .. } => Self::invalid("that point is outside the photo"),
            _ => Self::new(StatusCode::CONFLICT, error),
        }
    }
}

impl From<library::Error> for Failure {
    fn from(error: library::Error) -> Self {
        match error {
            library::Error::Annotate(error) => error.into(),
            library::Error::Query(error) => error.into(),
            library::Error::Knowledge(error) => error.into(),
            library::Error::NoSuchPhoto(_) => Self::missing(error),
            library::Error::SearchName(_) => Self::invalid(error),
            library::Error::Unanalysed { .. } | library::Error::SearchExists(_) => {
                Self::new(StatusCode::CONFLICT, error)
            }
            _ => Self::internal(error),
        }
    }
}

impl From<vit::Error> for Failure {
    fn from(error: vit::Error) -> Self {
        Self::internal(error)
    }
}

impl From<photo::Error> for Failure {
    fn from(error: photo::Error) -> Self {
        Self::invalid(error)
    }
}

impl From<sia::Error> for Failure {
    fn from(error: sia::Error) -> Self {
        Self::invalid(error)
    }
}
