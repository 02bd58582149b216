//! horned-owl's model, with one IRI type so that everything is `Send + Sync`.

pub use horned_owl::model::*;

/// An IRI that is cheap to clone.
pub type Iri = IRI<ArcStr>;
/// An axiom with its annotations.
pub type Axiom = AnnotatedComponent<ArcStr>;
/// A class expression.
pub type Expression = ClassExpression<ArcStr>;
/// Makes IRIs and entities.
pub type Builder = Build<ArcStr>;

/// The IRI of `owl:Thing`.
pub const THING: &str = "http://www.w3.org/2002/07/owl#Thing";
/// The IRI of `owl:Nothing`.
pub const NOTHING: &str = "http://www.w3.org/2002/07/owl#Nothing";
/// The IRI of `owl:topObjectProperty`.
pub const TOP_PROPERTY: &str = "http://www.w3.org/2002/07/owl#topObjectProperty";
/// The IRI of `owl:bottomObjectProperty`.
pub const BOTTOM_PROPERTY: &str = "http://www.w3.org/2002/07/owl#bottomObjectProperty";

/// An IRI, without the search that a long-lived [`Builder`] makes for an equal one.
pub fn iri(text: &str) -> Iri {
    Builder::new().iri(text)
}
