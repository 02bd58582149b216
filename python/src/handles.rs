//! The knowledge base and the library as Python objects. Each has methods that take the other.

use pyo3::prelude::*;

use crate::job::Setup;

#[pyclass(frozen)]
pub struct Library {
    pub inner: ontopic::Library,
    pub(crate) base: KnowledgeBase,
}

#[pyclass(frozen)]
#[derive(Clone)]
pub struct KnowledgeBase {
    pub inner: ontopic::KnowledgeBase,
    pub setup: Setup,
}
