//! The W3C's mapping from RDF graphs to OWL 2 axioms, which are written in functional syntax.
//!
//! Each triple is an axiom, a part of one, or an error. Constructs outside the profile are written too, so that the
//! functional-syntax reader can refuse them by name. horned-owl's own RDF reader sets aside what it cannot map, as loose
//! triples and half-built expressions, from which the axiom that a user would have to mend cannot be named.

use std::cell::Cell;

use horned_owl::curie::PrefixMapping;
use horned_owl::io::ofn::writer::AsFunctional;
use oxrdf::{TermRef, Triple, vocab};
use rustc_hash::FxHashMap;

use super::{Graph, Properties, PropertyKind, built_in, named, type_of};
use crate::model::{ArcStr, Literal, iri};
use crate::syntax::abbreviation::{header, mapping};
use crate::{Error, NESTING_LIMIT, Result};

const ANNOTATION_PROPERTIES: &str =
    "label comment seeAlso isDefinedBy deprecated versionInfo priorVersion backwardCompatibleWith incompatibleWith";
/// Predicates that make an expression of a blank node. It has exactly one.
const CONSTRUCTORS: &str = "intersectionOf unionOf complementOf oneOf someValuesFrom allValuesFrom hasValue hasSelf \
    minCardinality maxCardinality cardinality minQualifiedCardinality maxQualifiedCardinality qualifiedCardinality \
    onDatatype datatypeComplementOf";
/// Other predicates that are read along with the axiom that their blank node belongs to.
const PARTS: &str = "first rest onProperty onProperties onClass onDataRange withRestrictions inverseOf members \
    distinctMembers annotatedSource annotatedProperty annotatedTarget sourceIndividual assertionProperty \
    targetIndividual targetValue minInclusive maxInclusive minExclusive maxExclusive length minLength maxLength pattern";
const SWRL: &str = "http://www.w3.org/2003/11/swrl#";

/// Blank nodes may be shared, so a few can spell out a huge expression. Each triple pays for this many visits.
const VISITS_PER_TRIPLE: usize = 64;

pub fn translate(graph: &Graph, properties: &Properties) -> Result<String> {
    let mut mapper = Mapper {
        graph,
        properties,
        prefixes: mapping(&graph.source.prefixes),
        about: FxHashMap::default(),
        kinds: FxHashMap::default(),
        reified: FxHashMap::default(),
        visits: Cell::new(VISITS_PER_TRIPLE * graph.triples.len()),
    };
    for triple in &graph.triples {
        mapper.about.entry(triple.subject.as_ref().into()).or_default().push(triple);
        mapper.kinds.entry(triple.subject.as_ref().into()).or_default().extend(type_of(triple));
    }
    for triple in graph.triples.iter().filter(|triple| type_of(triple) == Some("Axiom")) {
        let node = triple.subject.as_ref().into();
        let [source, property, target] =
            ["annotatedSource", "annotatedProperty", "annotatedTarget"].map(|part| mapper.part(node, part));
        mapper.reified.insert([source?, property?, target?], node);
    }
    let mut text = header(&graph.source);
    for triple in &graph.triples {
        let key = [triple.subject.as_ref().into(), triple.predicate.as_ref().into(), triple.object.as_ref()];
        if let Some((keyword, arguments)) = mapper.axiom(key)? {
            let is_own_node = type_of(triple).is_some() && key[0].is_blank_node();
            let annotated = mapper.reified.get(&key).copied().or(is_own_node.then_some(key[0]));
            let annotations = annotated.map(|node| mapper.annotations(node)).unwrap_or_default();
            text += &format!("{keyword}({annotations}{})\n", arguments.join(" "));
        }
    }
    Ok(text + ")")
}

fn is_among(words: &str, word: &str) -> bool {
    words.split(' ').any(|known| known == word)
}

/// An axiom's keyword and arguments, or `None` for a triple that is only a part of one.
type Mapped = Result<Option<(String, Vec<String>)>>;

struct Mapper<'g> {
    graph: &'g Graph<'g>,
    properties: &'g Properties,
    prefixes: PrefixMapping,
    about: FxHashMap<TermRef<'g>, Vec<&'g Triple>>,
    /// The built-in classes that each node is in.
    kinds: FxHashMap<TermRef<'g>, Vec<&'g str>>,
    /// The node that holds the annotations of a triple.
    reified: FxHashMap<[TermRef<'g>; 3], TermRef<'g>>,
    visits: Cell<usize>,
}

impl<'g> Mapper<'g> {
    fn axiom(&self, [subject, predicate, object]: [TermRef<'g>; 3]) -> Mapped {
        let name = named(predicate).unwrap_or_default();
        let word = match built_in(name) {
            Some(word) if !is_among(ANNOTATION_PROPERTIES, word) => word,
            _ if name.starts_with(SWRL) => return Ok(Some(("DLSafeRule".into(), vec![self.term(subject)]))),
            _ => return self.assertion(subject, predicate, object),
        };
        let classes = || Ok::<_, Error>(vec![self.class(subject, 0)?, self.class(object, 0)?]);
        let terms = || vec![self.term(subject), self.term(object)];
        let kind = self.kind(subject).or(self.kind(object)).unwrap_or(PropertyKind::Object);
        let sort = match kind {
            PropertyKind::Object => "Object",
            PropertyKind::Data => "Data",
            PropertyKind::Annotation => "Annotation",
        };
        Ok(Some(match word {
            "type" => return self.typed(subject, object),
            "imports" | "versionIRI" => return Ok(None),
            _ if subject.is_blank_node() && (is_among(CONSTRUCTORS, word) || is_among(PARTS, word)) => return Ok(None),
            "subClassOf" => ("SubClassOf".into(), classes()?),
            "equivalentClass" if self.is_a(subject, "Datatype") => {
                ("DatatypeDefinition".into(), vec![self.term(subject)])
            }
            "equivalentClass" => ("EquivalentClasses".into(), classes()?),
            "disjointWith" => ("DisjointClasses".into(), classes()?),
            // OWL 1 defines a named class by putting the constructor on it.
            "intersectionOf" | "unionOf" | "complementOf" | "oneOf" => {
                ("EquivalentClasses".into(), vec![self.term(subject), self.construct(subject, word, object, 0)?])
            }
            "disjointUnionOf" => ("DisjointUnion".into(), vec![self.term(subject), self.classes(object, 0)?]),
            "hasKey" => ("HasKey".into(), vec![self.class(subject, 0)?, format!("({})", self.terms(object)?)]),
            "subPropertyOf" => (format!("Sub{sort}PropertyOf"), terms()),
            "equivalentProperty" => (format!("Equivalent{sort}Properties"), terms()),
            "propertyDisjointWith" => (format!("Disjoint{sort}Properties"), terms()),
            "inverseOf" => ("InverseObjectProperties".into(), terms()),
            "propertyChainAxiom" => {
                let chain = format!("ObjectPropertyChain({})", self.terms(object)?);
                ("SubObjectPropertyOf".into(), vec![chain, self.term(subject)])
            }
            "domain" => (format!("{sort}PropertyDomain"), vec![self.term(subject), self.class(object, 0)?]),
            "range" if self.is_data(object) && kind != PropertyKind::Annotation => {
                ("DataPropertyRange".into(), terms())
            }
            "range" => (format!("{sort}PropertyRange"), vec![self.term(subject), self.class(object, 0)?]),
            "sameAs" => ("SameIndividual".into(), terms()),
            "differentFrom" => ("DifferentIndividuals".into(), terms()),
            _ => return Err(self.meaningless(subject, predicate)),
        }))
    }

    fn typed(&self, subject: TermRef<'g>, class: TermRef<'g>) -> Mapped {
        let name = self.term(subject);
        let declaration =
            |kind| subject.is_named_node().then(|| ("Declaration".into(), vec![format!("{kind}({name})")]));
        let members = || self.part(subject, "distinctMembers").or_else(|_| self.part(subject, "members"));
        Ok(Some(match named(class).and_then(built_in) {
            None if named(class).is_some_and(|class| class.starts_with(SWRL)) => ("DLSafeRule".into(), vec![name]),
            None | Some("Thing" | "Nothing") => ("ClassAssertion".into(), vec![self.class(class, 0)?, name]),
            Some("DatatypeProperty") => return Ok(declaration("DataProperty")),
            Some(kind @ ("Class" | "ObjectProperty" | "AnnotationProperty" | "NamedIndividual" | "Datatype")) => {
                return Ok(declaration(kind));
            }
            Some("Ontology" | "Restriction" | "List" | "Axiom" | "Annotation" | "Property" | "DeprecatedClass") => {
                return Ok(None);
            }
            Some("AllDisjointClasses") => ("DisjointClasses".into(), vec![self.classes(members()?, 0)?]),
            Some("AllDisjointProperties") => ("DisjointObjectProperties".into(), vec![self.terms(members()?)?]),
            Some("AllDifferent") => ("DifferentIndividuals".into(), vec![self.terms(members()?)?]),
            Some("NegativePropertyAssertion") => {
                let target = self.part(subject, "targetValue").or_else(|_| self.part(subject, "targetIndividual"))?;
                let parts = [self.part(subject, "assertionProperty")?, self.part(subject, "sourceIndividual")?, target];
                let sort = if target.is_literal() { "Data" } else { "Object" };
                (format!("Negative{sort}PropertyAssertion"), parts.map(|part| self.term(part)).into())
            }
            Some("FunctionalProperty") if self.is_data(subject) => ("FunctionalDataProperty".into(), vec![name]),
            Some(other) => match other.strip_suffix("Property") {
                Some(characteristic) => (format!("{characteristic}ObjectProperty"), vec![name]),
                None => return Err(self.meaningless(subject, class)),
            },
        }))
    }

    /// A triple whose predicate is a property of the ontology's own.
    fn assertion(&self, subject: TermRef<'g>, predicate: TermRef<'g>, object: TermRef<'g>) -> Mapped {
        let is_individual = self.kinds[&subject].iter().all(|kind| is_among("NamedIndividual Thing", kind));
        let keyword = match self.kind(predicate) {
            Some(PropertyKind::Data) => "DataPropertyAssertion",
            Some(PropertyKind::Object) => "ObjectPropertyAssertion",
            None if is_individual && !object.is_literal() => "ObjectPropertyAssertion",
            _ if self.is_a(subject, "Ontology") => {
                return Ok(Some(("Annotation".into(), vec![self.term(predicate), self.term(object)])));
            }
            // It annotates the axiom that the node stands for.
            _ if subject.is_blank_node() && !is_individual => return Ok(None),
            _ => "AnnotationAssertion",
        };
        Ok(Some((keyword.into(), [predicate, subject, object].map(|term| self.term(term)).into())))
    }

    fn annotations(&self, node: TermRef<'g>) -> String {
        let is_annotation = |triple: &&Triple| {
            built_in(triple.predicate.as_str()).is_none_or(|word| is_among(ANNOTATION_PROPERTIES, word))
        };
        let write = |triple: &'g Triple| {
            format!(
                "Annotation({} {}) ",
                self.term(triple.predicate.as_ref().into()),
                self.term(triple.object.as_ref())
            )
        };
        self.triples(node).filter(is_annotation).map(write).collect()
    }

    fn class(&self, node: TermRef<'g>, depth: usize) -> Result<String> {
        if !node.is_blank_node() {
            return Ok(self.term(node));
        }
        self.visit(depth)?;
        let mut found = self.triples(node).filter_map(|triple| {
            let word = built_in(triple.predicate.as_str()).filter(|word| is_among(CONSTRUCTORS, word))?;
            Some((word, triple.object.as_ref()))
        });
        match found.next() {
            Some(first) if found.all(|other| other == first) => self.construct(node, first.0, first.1, depth + 1),
            _ => {
                Err(self.graph.document.invalid("a blank node stands for a class, but not for exactly one expression"))
            }
        }
    }

    fn construct(&self, node: TermRef<'g>, constructor: &str, value: TermRef<'g>, depth: usize) -> Result<String> {
        let restriction = |keyword: &str, rest: String| {
            let property = self.part(node, "onProperty")?;
            let is_data = self.is_data(property) || self.is_data(value) || keyword == "HasValue" && value.is_literal();
            Ok(format!("{}{keyword}({} {rest})", if is_data { "Data" } else { "Object" }, self.term(property)))
        };
        match constructor {
            "intersectionOf" => Ok(format!("ObjectIntersectionOf({})", self.classes(value, depth)?)),
            "unionOf" => Ok(format!("ObjectUnionOf({})", self.classes(value, depth)?)),
            "complementOf" => Ok(format!("ObjectComplementOf({})", self.class(value, depth)?)),
            "oneOf" => Ok(format!("ObjectOneOf({})", self.terms(value)?)),
            "someValuesFrom" => restriction("SomeValuesFrom", self.class(value, depth)?),
            "allValuesFrom" => restriction("AllValuesFrom", self.class(value, depth)?),
            "hasValue" => restriction("HasValue", self.term(value)),
            "hasSelf" if matches!(value, TermRef::Literal(truth) if is_among("true 1", truth.value())) => {
                restriction("HasSelf", String::new())
            }
            "hasSelf" => Err(self.graph.document.invalid("owl:hasSelf can only be true")),
            "minCardinality" | "minQualifiedCardinality" => restriction("MinCardinality", self.term(value)),
            "maxCardinality" | "maxQualifiedCardinality" => restriction("MaxCardinality", self.term(value)),
            "cardinality" | "qualifiedCardinality" => restriction("ExactCardinality", self.term(value)),
            _ => Ok(format!("DatatypeRestriction({})", self.term(value))),
        }
    }

    fn classes(&self, list: TermRef<'g>, depth: usize) -> Result<String> {
        let classes = self.list(list)?.into_iter().map(|member| self.class(member, depth));
        Ok(classes.collect::<Result<Vec<_>>>()?.join(" "))
    }

    fn terms(&self, list: TermRef<'g>) -> Result<String> {
        Ok(self.list(list)?.into_iter().map(|member| self.term(member)).collect::<Vec<_>>().join(" "))
    }

    fn list(&self, mut node: TermRef<'g>) -> Result<Vec<TermRef<'g>>> {
        let mut members = Vec::new();
        while node != vocab::rdf::NIL.into() {
            self.visit(0)?;
            members.push(self.part(node, "first")?);
            node = self.part(node, "rest")?;
        }
        Ok(members)
    }

    fn visit(&self, depth: usize) -> Result<()> {
        let document = self.graph.document;
        let left = self.visits.get().checked_sub(1);
        self.visits.set(left.ok_or_else(|| document.invalid("its blank nodes form a cycle, or are reused too often"))?);
        if depth > NESTING_LIMIT { Err(document.too_deep()) } else { Ok(()) }
    }

    /// An IRI, a literal, an inverse property or an anonymous individual.
    fn term(&self, term: TermRef<'g>) -> String {
        match term {
            TermRef::NamedNode(node) => iri(node.as_str()).as_functional_with_prefixes(&self.prefixes).to_string(),
            TermRef::BlankNode(node) => match self.part(term, "inverseOf") {
                Ok(property) if property.is_named_node() => format!("ObjectInverseOf({})", self.term(property)),
                _ => node.to_string(),
            },
            TermRef::Literal(value) => {
                let literal = value.value().into();
                let literal: Literal<ArcStr> = match value.language() {
                    Some(lang) => Literal::Language { literal, lang: lang.into() },
                    None if value.datatype() == vocab::xsd::STRING => Literal::Simple { literal },
                    None => Literal::Datatype { literal, datatype_iri: iri(value.datatype().as_str()) },
                };
                literal.as_functional_with_prefixes(&self.prefixes).to_string()
            }
        }
    }

    fn triples(&self, subject: TermRef<'g>) -> impl Iterator<Item = &'g Triple> {
        self.about.get(&subject).into_iter().flatten().copied()
    }

    /// The one value that `node` has for a built-in predicate.
    fn part(&self, node: TermRef<'g>, predicate: &str) -> Result<TermRef<'g>> {
        let triples = self.triples(node).filter(|triple| built_in(triple.predicate.as_str()) == Some(predicate));
        let mut values = triples.map(|triple| triple.object.as_ref());
        let only = values.next().filter(|&first| values.all(|other| other == first));
        only.ok_or_else(|| self.graph.document.invalid(format!("a node needs exactly one value for `{predicate}`")))
    }

    fn is_a(&self, node: TermRef<'g>, class: &str) -> bool {
        self.kinds.get(&node).is_some_and(|kinds| kinds.contains(&class))
    }

    fn kind(&self, property: TermRef) -> Option<PropertyKind> {
        let name = named(property)?;
        match built_in(name) {
            Some("topDataProperty" | "bottomDataProperty") => Some(PropertyKind::Data),
            Some(word) if is_among(ANNOTATION_PROPERTIES, word) => Some(PropertyKind::Annotation),
            _ => self.properties.0.get(name).copied(),
        }
    }

    /// Whether a term is a data property or a datatype.
    fn is_data(&self, term: TermRef<'g>) -> bool {
        let is_built_in = named(term)
            .and_then(built_in)
            .is_some_and(|word| !is_among("Thing Nothing topObjectProperty bottomObjectProperty", word));
        is_built_in || self.kind(term) == Some(PropertyKind::Data) || self.is_a(term, "Datatype")
    }

    fn meaningless(&self, subject: TermRef<'g>, word: TermRef<'g>) -> Error {
        self.graph.document.invalid(format!("{} has no meaning in OWL 2 for {}", self.term(word), self.term(subject)))
    }
}

impl<'t> Graph<'t> {
    /// The graph in functional syntax.
    pub fn translate(&self, properties: &mut Properties) -> Result<String> {
        for triple in &self.triples {
            let kind = match type_of(triple) {
                Some("ObjectProperty" | "TransitiveProperty" | "ReflexiveProperty") => PropertyKind::Object,
                Some("DatatypeProperty") => PropertyKind::Data,
                Some("AnnotationProperty") => PropertyKind::Annotation,
                _ => continue,
            };
            properties.0.extend(named(triple.subject.as_ref().into()).map(|iri| (iri.into(), kind)));
        }
        translate(self, properties)
    }
}
