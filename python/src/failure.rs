//! The facade's errors as the exceptions of `ontopic.errors`.

use ontopic::{AnnotateError, ExportError, KnowledgeError, dataset, library, logic, photo, sia};
use pyo3::prelude::*;

/// The name of an exception class, and the message.
pub struct Failure(&'static str, String);

pub type Result<T> = std::result::Result<T, Failure>;

impl Failure {
    /// An argument that makes no sense.
    pub fn argument(message: impl ToString) -> Self {
        Self("ArgumentError", message.to_string())
    }
}

impl From<Failure> for PyErr {
    fn from(Failure(class, message): Failure) -> Self {
        Python::attach(|py| {
            let made = py.import("ontopic.errors").and_then(|errors| errors.call_method1(class, (message,)));
            made.map_or_else(|error| error, PyErr::from_value)
        })
    }
}

/// `Type => "Class" { exceptions }`, where an exception is an arm of a match on the error.
macro_rules! failures {
    ($($type:ty => $class:literal { $($pattern:pat => $failure:expr),* })*) => {$(
        impl From<$type> for Failure {
            fn from(error: $type) -> Self {
                match error {
                    $($pattern => $failure,)*
                    other => Self($class, other.to_string()),
                }
            }
        }
    )*};
}

failures! {
    photo::Error => "PhotoError" {}
    photo::BadGlob => "ArgumentError" {}
    dataset::Error => "DatasetError" {}
    logic::Error => "KnowledgeError" {}
    library::QueryError => "QueryError" {}
    ontopic::ModelError => "ModelError" {}
    sia::Error => "GalleryError" { sia::Error::Photo(error) => error.into() }
    ExportError => "ExportError" {
        ExportError::Photo(error) => error.into(),
        ExportError::Annotate(error) => error.into(),
        error @ ExportError::NoPhotos(_) => Self("PhotoError", error.to_string())
    }
    KnowledgeError => "KnowledgeError" {
        KnowledgeError::Photo(error) => error.into(),
        KnowledgeError::Dataset(error) => error.into(),
        KnowledgeError::Network(error) => error.into()
    }
    AnnotateError => "ArgumentError" {
        AnnotateError::Photo(error) => error.into(),
        AnnotateError::Network(error) => error.into(),
        AnnotateError::Knowledge(error) => error.into(),
        error @ AnnotateError::Inconsistent { .. } => Self("KnowledgeError", error.to_string())
    }
    library::Error => "LibraryError" {
        library::Error::Annotate(error) => error.into(),
        library::Error::Knowledge(error) => error.into(),
        library::Error::Photo(error) => error.into(),
        library::Error::Network(error) => error.into(),
        library::Error::Query(error) => error.into(),
        library::Error::Export(error) => error.into()
    }
}
