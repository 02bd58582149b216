//! A streaming reader of functional syntax into horned-owl's model.
//!
//! horned-owl's own reader builds a parse tree of the whole document, which is too slow for each start of the
//! program and too large for an export. This one reads the supported profile, and refuses the rest by name.

use std::collections::BTreeSet;
use std::sync::Arc;

use rustc_hash::FxHashMap;

use super::tokens::{Token, Tokens};
use super::{Document, STANDARD_PREFIXES, Sink, Source, Syntax};
use crate::error::NESTING_LIMIT;
use crate::model::*;
use crate::{Error, Result};

/// The keywords of OWL 2 and SWRL that are outside the profile.
const REFUSED: &str = "ObjectUnionOf ObjectComplementOf ObjectAllValuesFrom ObjectMinCardinality ObjectMaxCardinality \
    ObjectExactCardinality ObjectInverseOf DataSomeValuesFrom DataAllValuesFrom DataHasValue DataMinCardinality \
    DataMaxCardinality DataExactCardinality DisjointUnion DisjointObjectProperties InverseObjectProperties \
    FunctionalObjectProperty InverseFunctionalObjectProperty IrreflexiveObjectProperty SymmetricObjectProperty \
    AsymmetricObjectProperty SubDataPropertyOf EquivalentDataProperties DisjointDataProperties DataPropertyDomain \
    DataPropertyRange FunctionalDataProperty DatatypeDefinition HasKey DataPropertyAssertion \
    NegativeDataPropertyAssertion DLSafeRule";

/// The most characters of a document that a message repeats.
const EXCERPT: usize = 400;

/// Errors are boxed so that the result of each small step stays small.
type Parsed<T> = std::result::Result<T, Box<Error>>;

pub fn read(document: Document, sink: &mut Sink) -> Result<Arc<Source>> {
    let prefixes = STANDARD_PREFIXES.into_iter().collect();
    let tokens = Tokens::new(document.text, 0);
    let mut reader = Reader { document, tokens, prefixes, iris: FxHashMap::default(), depth: 0, axiom_start: 0 };
    reader.ontology(sink).map_err(|error| *error)
}

struct Reader<'t> {
    document: Document<'t>,
    tokens: Tokens<'t>,
    prefixes: FxHashMap<&'t str, &'t str>,
    /// Each IRI, by the way it is written.
    iris: FxHashMap<&'t str, Iri>,
    depth: usize,
    axiom_start: usize,
}

impl<'t> Reader<'t> {
    fn ontology(&mut self, sink: &mut Sink) -> Parsed<Arc<Source>> {
        let mut source = Source { name: self.document.name.into(), ..Source::default() };
        while self.accept(Token::Open("Prefix")) {
            let name = self.word("a prefix name and a colon", |word| word.strip_suffix(':'))?;
            self.expect(Token::Equals, "`=`")?;
            let iri = self.word("an IRI in angle brackets", unbracket)?;
            self.expect(Token::Close, "`)`")?;
            self.prefixes.insert(name, iri);
            source.prefixes.push((name.into(), iri.into()));
        }
        self.expect(Token::Open("Ontology"), "`Prefix(` or `Ontology(`")?;
        for name in [&mut source.iri, &mut source.version] {
            if let Token::Word(_) = self.tokens.current {
                *name = Some(self.iri()?.to_string());
            }
        }
        let source = Arc::new(source);
        while !self.accept(Token::Close) {
            self.axiom_start = self.tokens.start;
            sink(self.axiom()?, &source)?;
        }
        if self.tokens.start < self.tokens.text.len() {
            return Err(self.invalid("there is more text after the bracket that closes the ontology".into()));
        }
        Ok(source)
    }

    fn axiom(&mut self) -> Parsed<Axiom> {
        if self.tokens.current == Token::Open("Annotation") {
            return Ok(OntologyAnnotation(self.annotation()?).into());
        }
        self.bracketed("an axiom", |reader, keyword| {
            let ann = reader.annotations()?;
            Ok(reader.component(keyword)?.map(|component| Axiom { component, ann }))
        })
    }

    fn component(&mut self, keyword: &str) -> Parsed<Option<Component<ArcStr>>> {
        Ok(Some(match keyword {
            "ObjectPropertyAssertion" => {
                ObjectPropertyAssertion { ope: self.property()?, from: self.individual()?, to: self.individual()? }
                    .into()
            }
            "ClassAssertion" => ClassAssertion { ce: self.expression()?, i: self.individual()? }.into(),
            "SubClassOf" => SubClassOf { sub: self.expression()?, sup: self.expression()? }.into(),
            "Declaration" => self.bracketed("a kind of entity, such as `Class(`", Self::declaration)?,
            "AnnotationAssertion" => {
                let ap = self.iri()?.into();
                let subject = match self.individual()? {
                    Individual::Named(named) => named.0.into(),
                    Individual::Anonymous(anonymous) => anonymous.into(),
                };
                AnnotationAssertion { subject, ann: Annotation { ap, av: self.value()?, ann: BTreeSet::new() } }.into()
            }
            "EquivalentClasses" => EquivalentClasses(self.list(2, Self::expression)?).into(),
            "DisjointClasses" => DisjointClasses(self.list(2, Self::expression)?).into(),
            "SubObjectPropertyOf" => {
                let sub = if self.accept(Token::Open("ObjectPropertyChain")) {
                    let chain = self.list(2, Self::property)?;
                    self.expect(Token::Close, "`)`")?;
                    SubObjectPropertyExpression::ObjectPropertyChain(chain)
                } else {
                    self.property()?.into()
                };
                SubObjectPropertyOf { sub, sup: self.property()? }.into()
            }
            "EquivalentObjectProperties" => EquivalentObjectProperties(self.list(2, Self::property)?).into(),
            "ObjectPropertyDomain" => ObjectPropertyDomain { ope: self.property()?, ce: self.expression()? }.into(),
            "ObjectPropertyRange" => ObjectPropertyRange { ope: self.property()?, ce: self.expression()? }.into(),
            "ReflexiveObjectProperty" => ReflexiveObjectProperty(self.property()?).into(),
            "TransitiveObjectProperty" => TransitiveObjectProperty(self.property()?).into(),
            "SameIndividual" => SameIndividual(self.list(2, Self::individual)?).into(),
            "DifferentIndividuals" => DifferentIndividuals(self.list(2, Self::individual)?).into(),
            "NegativeObjectPropertyAssertion" => {
                let ope = self.property()?;
                let from = self.individual()?;
                let to = self.individual()?;
                NegativeObjectPropertyAssertion { ope, from, to }.into()
            }
            "SubAnnotationPropertyOf" => {
                SubAnnotationPropertyOf { sub: self.iri()?.into(), sup: self.iri()?.into() }.into()
            }
            "AnnotationPropertyDomain" => AnnotationPropertyDomain { ap: self.iri()?.into(), iri: self.iri()? }.into(),
            "AnnotationPropertyRange" => AnnotationPropertyRange { ap: self.iri()?.into(), iri: self.iri()? }.into(),
            "Import" => Import(self.iri()?).into(),
            _ => return Ok(None),
        }))
    }

    fn declaration(&mut self, keyword: &str) -> Parsed<Option<Component<ArcStr>>> {
        let iri = self.iri()?;
        Ok(Some(match keyword {
            "Class" => DeclareClass(iri.into()).into(),
            "NamedIndividual" => DeclareNamedIndividual(iri.into()).into(),
            "ObjectProperty" => DeclareObjectProperty(iri.into()).into(),
            "AnnotationProperty" => DeclareAnnotationProperty(iri.into()).into(),
            "DataProperty" => DeclareDataProperty(iri.into()).into(),
            "Datatype" => DeclareDatatype(iri.into()).into(),
            _ => return Ok(None),
        }))
    }

    fn expression(&mut self) -> Parsed<Expression> {
        if let Token::Word(_) = self.tokens.current {
            return Ok(self.iri()?.into());
        }
        self.bracketed("a class expression", |reader, keyword| {
            Ok(Some(match keyword {
                "ObjectSomeValuesFrom" => {
                    Expression::ObjectSomeValuesFrom { ope: reader.property()?, bce: Box::new(reader.expression()?) }
                }
                "ObjectIntersectionOf" => Expression::ObjectIntersectionOf(reader.list(1, Self::expression)?),
                "ObjectHasValue" => Expression::ObjectHasValue { ope: reader.property()?, i: reader.individual()? },
                "ObjectHasSelf" => Expression::ObjectHasSelf(reader.property()?),
                "ObjectOneOf" => Expression::ObjectOneOf(reader.list(1, Self::individual)?),
                _ => return Ok(None),
            }))
        })
    }

    fn property(&mut self) -> Parsed<ObjectPropertyExpression<ArcStr>> {
        match self.tokens.current {
            Token::Word(_) => Ok(self.iri()?.into()),
            _ => self.bracketed("an object property", |_, _| Ok(None)),
        }
    }

    fn individual(&mut self) -> Parsed<Individual<ArcStr>> {
        match self.tokens.current {
            Token::Word(word) if word.starts_with("_:") => {
                self.tokens.advance();
                Ok(AnonymousIndividual(word.into()).into())
            }
            _ => Ok(self.iri()?.into()),
        }
    }

    fn annotations(&mut self) -> Parsed<BTreeSet<Annotation<ArcStr>>> {
        let mut annotations = BTreeSet::new();
        while self.tokens.current == Token::Open("Annotation") {
            annotations.insert(self.annotation()?);
        }
        Ok(annotations)
    }

    fn annotation(&mut self) -> Parsed<Annotation<ArcStr>> {
        self.bracketed("an annotation", |reader, _| {
            Ok(Some(Annotation { ann: reader.annotations()?, ap: reader.iri()?.into(), av: reader.value()? }))
        })
    }

    fn value(&mut self) -> Parsed<AnnotationValue<ArcStr>> {
        let Token::Quoted(quoted) = self.tokens.current else {
            return Ok(match self.individual()? {
                Individual::Named(named) => named.0.into(),
                Individual::Anonymous(anonymous) => anonymous.into(),
            });
        };
        self.tokens.advance();
        let literal = unescape(quoted);
        Ok(AnnotationValue::Literal(match self.tokens.current {
            Token::Carets => {
                self.tokens.advance();
                Literal::Datatype { literal, datatype_iri: self.iri()? }
            }
            Token::Word(_) => {
                Literal::Language { literal, lang: self.word("`)`", |word| word.strip_prefix('@'))?.into() }
            }
            _ => Literal::Simple { literal },
        }))
    }

    fn iri(&mut self) -> Parsed<Iri> {
        let Token::Word(word) = self.tokens.current else { return Err(self.expected("an IRI")) };
        let iri = match self.iris.get(word) {
            Some(known) => known.clone(),
            None => {
                let new = self.expand(word)?;
                self.iris.insert(word, new.clone());
                new
            }
        };
        self.tokens.advance();
        Ok(iri)
    }

    fn expand(&self, word: &str) -> Parsed<Iri> {
        if word.starts_with('<') {
            return unbracket(word).map(iri).ok_or_else(|| self.expected("an IRI without spaces"));
        }
        let (prefix, local) = word.split_once(':').ok_or_else(|| self.expected("an IRI, such as `:Name`"))?;
        match self.prefixes.get(prefix) {
            Some(namespace) => Ok(iri(&[namespace, local].concat())),
            None => Err(self.invalid(format!("the prefix `{prefix}:` is not declared"))),
        }
    }

    /// Reads `Keyword(...)`. `inside` gives `None` for a keyword that it does not know.
    fn bracketed<T>(&mut self, what: &str, inside: impl FnOnce(&mut Self, &str) -> Parsed<Option<T>>) -> Parsed<T> {
        let Token::Open(keyword) = self.tokens.current else { return Err(self.expected(what)) };
        if self.depth > NESTING_LIMIT {
            return Err(self.document.too_deep().into());
        }
        let start = self.tokens.start;
        self.tokens.advance();
        self.depth += 1;
        let Some(value) = inside(self, keyword)? else {
            self.tokens = Tokens::new(self.tokens.text, start);
            let is_owl = REFUSED.split(' ').any(|refused| refused == keyword);
            return Err(if is_owl { self.refuse(keyword) } else { self.expected(what) });
        };
        self.depth -= 1;
        self.expect(Token::Close, "`)`")?;
        Ok(value)
    }

    fn list<T>(&mut self, least: usize, item: impl Fn(&mut Self) -> Parsed<T>) -> Parsed<Vec<T>> {
        let mut items = Vec::new();
        while items.len() < least || self.tokens.current != Token::Close {
            items.push(item(self)?);
        }
        Ok(items)
    }

    fn word(&mut self, what: &str, part: impl FnOnce(&'t str) -> Option<&'t str>) -> Parsed<&'t str> {
        let Token::Word(word) = self.tokens.current else { return Err(self.expected(what)) };
        let part = part(word).ok_or_else(|| self.expected(what))?;
        self.tokens.advance();
        Ok(part)
    }

    #[inline]
    fn accept(&mut self, token: Token) -> bool {
        let found = self.tokens.current == token;
        if found {
            self.tokens.advance();
        }
        found
    }

    #[inline]
    fn expect(&mut self, token: Token, what: &str) -> Parsed<()> {
        if self.accept(token) { Ok(()) } else { Err(self.expected(what)) }
    }

    #[cold]
    fn expected(&self, what: &str) -> Box<Error> {
        if self.tokens.current == Token::End {
            let evidence = if self.tokens.text.is_empty() { "it is empty" } else { "it ends before its last bracket" };
            return self.document.truncated(evidence).into();
        }
        self.invalid(format!("expected {what}, found `{}`", self.excerpt(self.tokens.start, self.tokens.end)))
    }

    #[cold]
    fn invalid(&self, problem: String) -> Box<Error> {
        self.document
            .invalid(match self.line() {
                Some(line) => format!("line {line}: {problem}"),
                None => format!("{problem}, in {}", self.axiom_text()),
            })
            .into()
    }

    #[cold]
    fn refuse(&self, construct: &str) -> Box<Error> {
        let name = self.document.name;
        let file = self.line().map_or(name.into(), |line| format!("{name}, line {line}"));
        Error::Unsupported { file, construct: construct.into(), axiom: self.axiom_text() }.into()
    }

    /// The current line, unless the text is a translation whose lines the user never sees.
    fn line(&self) -> Option<usize> {
        (self.document.syntax == Syntax::Functional).then(|| self.document.line(self.tokens.start))
    }

    fn axiom_text(&self) -> String {
        let mut tokens = Tokens::new(self.tokens.text, self.axiom_start);
        let mut depth = 1;
        while depth > 0 && tokens.current != Token::End {
            tokens.advance();
            depth += i32::from(tokens.text[..tokens.end].ends_with('(')) - i32::from(tokens.current == Token::Close);
        }
        self.excerpt(self.axiom_start, tokens.end)
    }

    /// A part of the text on one line.
    fn excerpt(&self, start: usize, end: usize) -> String {
        let words = self.tokens.text[start..end].split_whitespace();
        words.flat_map(|word| " ".chars().chain(word.chars())).skip(1).take(EXCERPT).collect()
    }
}

fn unbracket(word: &str) -> Option<&str> {
    word.strip_prefix('<')?.strip_suffix('>').filter(|iri| !iri.contains([' ', '\n', '<']))
}

/// Only `\"` and `\\` are escapes in functional syntax.
fn unescape(quoted: &str) -> String {
    let mut text = String::with_capacity(quoted.len());
    let mut rest = quoted;
    while let Some((before, after)) = rest.split_once('\\') {
        text.push_str(before);
        let escaped = after.starts_with(['"', '\\']);
        text.push_str(if escaped { &after[..1] } else { "\\" });
        rest = &after[usize::from(escaped)..];
    }
    text + rest
}
