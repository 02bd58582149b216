//! Why a photo cannot be annotated.

use std::path::PathBuf;

use crate::{knowledge, photo};

/// Why a photo cannot be annotated.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum Error {
    #[error(transparent)]
    Photo(#[from] photo::Error),
    #[error(transparent)]
    Network(#[from] crate::vit::Error),
    #[error(transparent)]
    Knowledge(#[from] knowledge::Error),
    #[error(
        "{}: its labels contradict the ontology. Let a constraint end in a non-concept, so that a label can be \
         withdrawn, and not in owl:Nothing or disjointness:\n  {}", photo.display(), causes.join("\n  ")
    )]
    Inconsistent { photo: PathBuf, causes: Vec<String> },
    #[error("{}: it is {} x {} pixels, and the mask of the plot {} x {}. Paint the mask on a photo from the same camera", photo.display(), size.0, size.1, mask.0, mask.1)]
    PlotShape { photo: PathBuf, size: (u32, u32), mask: (u32, u32) },
    #[error("{}: the mask of the plot marks nothing of it. Paint the plot white on black", .0.display())]
    EmptyPlot(PathBuf),
    #[error("{}: the point {},{} is outside the photo, which is {} x {} pixels when upright", photo.display(), point.0, point.1, size.0, size.1)]
    Outside { photo: PathBuf, point: (u32, u32), size: (u32, u32) },
    #[error("{}: it was analysed in another feature space than the knowledge base's. Analyse it again", .0.display())]
    OtherSpace(PathBuf),
}
