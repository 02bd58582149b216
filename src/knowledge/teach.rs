//! `teach`: one marked region becomes an example.

use std::path::PathBuf;

use petgraph::visit::{Dfs, NodeFiltered, Walker};

use super::derive::Sources;
use super::example::{Example, Role};
use super::learn::{Hints, Surroundings, Zone, naming};
use super::names::{lesson_term, parent_for};
use super::photos::StoredPhoto;
use super::{Domain, Error, Kind, KnowledgeBase, Result, Setup, Term};
use crate::analysis::{Analysis, Measures, Quality, working_size};
use crate::dataset::LabelMask;
use crate::photo::Photo;
use crate::words::{self, Phrase};
use crate::{segment, vector};

/// A point selects its region, and the connected ones whose appearance has at least this cosine to it.
const ALIKE: f32 = 0.85;
/// Without appearance, those whose mean colour is within this distance.
const ALIKE_COLOUR: f32 = 28.0;
/// A box selects the regions that have this share of their area inside it.
const INSIDE: f32 = 0.6;

/// Part of a photo. Coordinates are pixels of the upright, full-size photo.
#[derive(Clone, Debug)]
pub enum Selection {
    /// The region at a point.
    At(u32, u32),
    /// What lies in a box, given as left, top, width and height.
    Box(u32, u32, u32, u32),
    /// The pixels that are not 0, in a mask of the photo's full size or of its working size.
    Mask(LabelMask),
}

/// What the user says of part of a photo.
#[derive(Clone, Debug)]
pub struct Lesson {
    /// The name of a concept, old or new.
    pub concept: String,
    /// The name of a concept to put it under.
    pub parent: Option<String>,
    /// The photo's file.
    pub photo: PathBuf,
    /// The part.
    pub selection: Selection,
    /// Whether to say that the part is not this concept.
    pub rejected: bool,
}

/// What a lesson did.
#[derive(Clone, Debug, serde::Serialize)]
pub struct Taught {
    /// The example's id.
    pub example: i64,
    /// The concept's name.
    pub concept: String,
    /// Whether the concept is new.
    pub new_concept: bool,
    /// Whether the example is new. The same lesson twice is one example.
    pub new_example: bool,
    /// The share of the photo that was marked.
    pub cover: f32,
    /// How many examples the concept now has from the user.
    pub examples: usize,
}

fn term_under(domain: &Domain, concept: &str, parent: Option<&str>) -> Result<Term> {
    let mut term = lesson_term(domain, concept)?;
    term.parent = parent.map(|name| parent_for(domain, &term, name).map(Box::new)).transpose()?;
    Ok(term)
}

/// Weights on appearance for some words, unless too little looks like them.
fn named(text: &str, term: &Term, domain: &Domain, library: &[Zone], setup: &Setup) -> Result<Option<Vec<f32>>> {
    let (meaning, own) = (setup.meaning(&Phrase::new(text).text)?, domain.resolve(term));
    let is_rival =
        |&id: &super::ConceptId| domain.concept(id).kind == Kind::Base && !own.is_some_and(|own| domain.is_a(id, own));
    let names = domain
        .ids()
        .filter(is_rival)
        .map(|id| words::spoken(domain.name(id)))
        .filter(|name| *name != Phrase::new(text).text);
    let rivals: Vec<_> = names.filter_map(|name| words::shipped(&name)).collect();
    Ok(naming::weights(library.iter().chain(Zone::shipped()), &meaning, &rivals, term.parent.is_some()))
}

impl Sources {
    fn lessons_of<'a>(&'a self, term: &'a Term) -> impl Iterator<Item = &'a Example> {
        self.examples
            .iter()
            .filter(|other| other.role != Role::Rejected && other.terms.iter().any(|other| other.iri == term.iri))
    }
}

impl Lesson {
    /// The mean appearance of what a mask marks.
    fn appearance(analysis: &Analysis, mask: &LabelMask) -> Vec<f32> {
        let mut sum = vec![0.0; analysis.space.map_or(0, |space| space.width)];
        for (segment, pixels) in analysis.segments.iter().zip(super::example::tally(mask, &analysis.map)) {
            segment
                .embedding
                .iter()
                .for_each(|own| vector::add_scaled(&mut sum, pixels.values().sum::<u32>() as f32, &own.unit()));
        }
        vector::normalise(&mut sum);
        sum
    }

    /// The marked pixels at the working size.
    fn mask(&self, photo: &Photo, analyse: impl FnOnce() -> Result<Analysis>) -> Result<LabelMask> {
        let (size, (width, height)) = ((photo.width, photo.height), photo.pixels.dimensions());
        let outside = |what| Error::Outside { photo: self.photo.clone(), what, width: size.0, height: size.1 };
        let values = match self.selection {
            Selection::Mask(ref mask)
                if [size, working_size(size), (width, height)].contains(&(mask.width, mask.height)) =>
            {
                mask.resized(width, height).values.into_iter().map(|value| value != 0).collect()
            }
            Selection::Mask(ref mask) => {
                return Err(Error::MaskSize { photo: self.photo.clone(), mask: (mask.width, mask.height), size });
            }
            Selection::At(x, y) => {
                let analysis = analyse()?;
                grown(
                    &analysis,
                    analysis.map.at_scale((x, y), size).ok_or_else(|| outside(format!("the point {x},{y}")))?,
                )
            }
            Selection::Box(x, y, w, h) if x >= size.0 || y >= size.1 => {
                return Err(outside(format!("the box {x},{y},{w},{h}")));
            }
            Selection::Box(_, _, w, h) if w == 0 || h == 0 => Vec::new(),
            Selection::Box(x, y, w, h) => {
                boxed(&analyse()?, [x, y, x.saturating_add(w).min(size.0), y.saturating_add(h).min(size.1)])
            }
        };
        if !values.contains(&true) {
            return Err(Error::EmptySelection(self.photo.clone()));
        }
        Ok(LabelMask { width, height, values: values.into_iter().map(u16::from).collect() })
    }
}

/// A region, with the connected ones that look like it.
fn grown(analysis: &Analysis, seed: usize) -> Vec<bool> {
    let (graph, first) = (segment::neighbours(&analysis.map), &analysis.segments[seed]);
    let is_alike = |other: &Measures| match first.embedding.as_ref().zip(other.embedding.as_ref()) {
        Some((a, b)) => vector::dot(&a.unit(), &b.unit()) >= ALIKE,
        None => {
            vector::squared_distance(&first.colour.map(f32::from), &other.colour.map(f32::from)) <= ALIKE_COLOUR.powi(2)
        }
    };
    let alike =
        NodeFiltered::from_fn(&graph, |node| node.index() == seed || is_alike(&analysis.segments[node.index()]));
    let mut chosen = vec![false; analysis.map.count()];
    Dfs::new(&alike, (seed as u32).into()).iter(&alike).for_each(|node| chosen[node.index()] = true);
    analysis.map.ids().iter().map(|&id| chosen[usize::from(id)]).collect()
}

/// The part of a box that belongs to regions mostly inside it, or to the one at its centre. That leaves out the
/// background around a thing. If little remains, the box lies within larger regions, and all of it is meant.
fn boxed(analysis: &Analysis, [left, top, right, bottom]: [u32; 4]) -> Vec<bool> {
    let map = &analysis.map;
    let span = |from: u32, to: u32, full: u32, working: usize| {
        from as usize * working / full as usize..(to as usize * working).div_ceil(full as usize)
    };
    let (columns, rows) =
        (span(left, right, analysis.width, map.width()), span(top, bottom, analysis.height, map.height()));
    let inside: Vec<bool> = (0..map.ids().len())
        .map(|at| columns.contains(&(at % map.width())) && rows.contains(&(at / map.width())))
        .collect();
    let mut within = vec![0; map.count()];
    map.ids().iter().zip(&inside).for_each(|(&id, &inside)| within[usize::from(id)] += u32::from(inside));
    let mut chosen: Vec<bool> =
        within.iter().zip(map.areas()).map(|(&within, area)| within as f32 >= INSIDE * area as f32).collect();
    chosen[map.at(columns.start.midpoint(columns.end), rows.start.midpoint(rows.end))] = true;
    let kept: u32 = within.iter().zip(&chosen).map(|(&within, &chosen)| within * u32::from(chosen)).sum();
    let whole = 3 * (kept as usize) < columns.len() * rows.len();
    map.ids().iter().zip(inside).map(|(&id, inside)| inside && (whole || chosen[usize::from(id)])).collect()
}

impl KnowledgeBase {
    /// Stores a lesson as an example and learns from it. A shipped concept that was forgotten comes back.
    pub fn teach(&self, lesson: &Lesson, setup: &Setup) -> Result<Taught> {
        self.teach_among(lesson, &|_| Vec::new(), false, setup)
    }

    /// Teaches a concept from some words alone. Regions then refine it. New words replace earlier ones.
    pub fn describe(&self, concept: &str, text: &str, parent: Option<&str>, setup: &Setup) -> Result<Taught> {
        self.describe_among((concept, text, parent), &|_| Vec::new(), setup)
    }

    pub(crate) fn describe_among(
        &self,
        (concept, text, parent): (&str, &str, Option<&str>),
        library: Surroundings,
        setup: &Setup,
    ) -> Result<Taught> {
        self.change(setup, |store, sources| {
            let space = sources.space(setup).filter(|_| !setup.no_words).ok_or(Error::NoWords)?;
            let domain = sources.domain(&sources.base_concepts())?;
            let (mut term, unseen) = (term_under(&domain, concept, parent)?, || Error::Unseen(text.to_owned()));
            sources.put_under(store, &mut term)?;
            let words = Some(Phrase::new(text).text).filter(|words| !words.is_empty()).ok_or_else(unseen)?;
            let named =
                Some(named(text, &term, &domain, &library(Some(&*setup.meaning(&words)?)), setup)?.ok_or_else(unseen)?);
            let mut example = Example::described(term.clone(), text.trim().to_owned());
            example.context = Hints { space: space.to_string(), named, ..Hints::default() }.to_bytes();
            let earlier = sources.lessons_of(&term).find(|other| other.role == Role::Described);
            example.id = earlier.map_or(0, |earlier| earlier.id);
            let taught = Taught {
                example: store.put_example(&example)?,
                new_concept: domain.resolve(&term).is_none(),
                new_example: earlier.is_none_or(|earlier| earlier.text != example.text),
                cover: 0.0,
                examples: sources.lessons_of(&term).count() + usize::from(earlier.is_none()),
                concept: term.name.clone(),
            };
            sources.settings.hidden.remove(&term.iri);
            Ok(taught)
        })
    }

    /// With `by_name`, a concept that is not shipped learns from its name too.
    pub(crate) fn teach_among(
        &self,
        lesson: &Lesson,
        library: Surroundings,
        by_name: bool,
        setup: &Setup,
    ) -> Result<Taught> {
        let (stored, photo) = StoredPhoto::read(&lesson.photo)?;
        self.change(setup, |store, sources| {
            let (base, space) = (sources.base_concepts(), sources.space(setup));
            let domain = sources.domain(&base)?;
            if lesson.rejected {
                domain.require(&lesson.concept)?;
            }
            let mut term = term_under(&domain, &lesson.concept, lesson.parent.as_deref())?;
            sources.put_under(store, &mut term)?;
            let analyse = || Ok(setup.analyser(space, Quality::Fast)?.analyse(&photo));
            let mask = lesson.mask(&photo, analyse)?;
            let (id, role) = (store.add_photo(&stored)?, if lesson.rejected { Role::Rejected } else { Role::Taught });
            let mut example = Example::marked(role, id, stored.name.clone(), vec![term.clone()], &mask);
            let is_outline = matches!(lesson.selection, Selection::Mask(_));
            let mut hints = Hints {
                is_outline,
                space: space.map(|space| space.to_string()).unwrap_or_default(),
                ..Hints::default()
            };
            let is_known = domain.resolve(&term).is_some_and(|known| {
                let is_shipped = sources.settings.scratch.is_none() && !term.iri.starts_with(super::vocabulary::TAUGHT);
                is_shipped
                    || domain.concept(known).kind == Kind::Logical
                    || sources.lessons_of(&term).any(|other| other.role == Role::Trained)
            });
            if space.is_some() && lesson.rejected {
                let zones = library(None);
                hints.kin = if zones.is_empty() {
                    Vec::new()
                } else {
                    naming::kin(&zones, &Lesson::appearance(&analyse()?, &mask))
                };
            } else if space.is_some() && by_name && !is_known {
                // Each lesson carries the name's weights, so that forgetting one does not lose them.
                let words = words::spoken(&term.name);
                hints.named = match sources.lessons_of(&term).find(|other| other.text == words) {
                    Some(earlier) => Hints::of(earlier).named,
                    None => named(
                        &words,
                        &term,
                        &domain,
                        &library(Some(&*setup.meaning(&Phrase::new(&words).text)?)),
                        setup,
                    )?,
                };
                example.text = if hints.named.is_some() { words } else { String::new() };
            }
            example.context = hints.to_bytes();
            // The same lesson again is the same example, unless others on that photo came between: then it moves last.
            let on_photo =
                || sources.examples.iter().filter(|other| other.photo == Some(id) && other.role != Role::Trained);
            let same = on_photo().find(|other| {
                other.role == role && other.terms[0].iri == term.iri && other.packed_mask == example.packed_mask
            });
            if let Some(same) = same {
                if on_photo().any(|other| other.id > same.id && super::overrules(other, same)) {
                    store.remove_example(same.id)?;
                } else {
                    example.id = same.id;
                }
            }
            let taught = Taught {
                example: store.put_example(&example)?,
                new_concept: domain.resolve(&term).is_none(),
                new_example: same.is_none(),
                cover: mask.values.iter().filter(|&&value| value != 0).count() as f32 / mask.values.len() as f32,
                examples: sources.lessons_of(&term).count() + usize::from(same.is_none() && !lesson.rejected),
                concept: term.name.clone(),
            };
            if !lesson.rejected {
                sources.settings.hidden.remove(&term.iri);
            }
            Ok(taught)
        })
    }
}
