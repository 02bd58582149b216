//! The inference rules.

/// An inference rule. `x : C` says that `x` is a `C`, and `x -r-> y` that `x` has an `r` successor that is a `y`.
/// Where a rule has `r` in a premise and `s` in its conclusion or axiom, the step's axioms put `r` below `s`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Rule {
    /// A fact of the ABox, or an assertion in the ontology.
    Asserted,
    /// True by what the subject is: `x : Thing`, `a : {a}`, a witness has its filler, an individual exists.
    Start,
    /// `x : C`, and an axiom that makes every `C` a `D`, give `x : D`.
    Subsumption,
    /// `x : C and D` gives `x : C`.
    Conjunct,
    /// `x : C` and `x : D` give `x : C and D`.
    Conjunction,
    /// `x : r some C` gives `x -r-> y`, where `y` is the witness of `C`.
    Witness,
    /// `x -r-> y` and `y : C` give `x : s some C`.
    Existential,
    /// `x -r-> y` and `y : Nothing` give `x : Nothing`.
    EmptySuccessor,
    /// `x : C`, `x : D` and an axiom that keeps them apart give `x : Nothing`.
    Disjointness,
    /// Whatever `r` leads to is in the range of `s`.
    Range,
    /// `x -r-> y` and `y -s-> z` give `x -t-> z`, for a chain or a transitive property.
    Chain,
    /// `x : r Self` gives `x -r-> x`.
    SelfLink,
    /// `x : r Self`, or `x -r-> x` for a single individual, gives `x : s Self`.
    HasSelf,
    /// If `x` exists and `x -r-> y`, then `y` exists.
    Successor,
    /// If `x : {a}` and `x` exists, then `x` is `a`.
    Nominal,
    /// What holds of `x` holds of anything that is the same.
    Equality,
    /// If `y : C` and `y` exists, then `x : owl:topObjectProperty some C`.
    Universal,
}
