//! How a row of terms falls into lists, as people mean them. The rest is logic: `and` binds tighter than `or`.

use std::ops::Range;

use super::clause::{Clause, joined};

/// What stands between a term and the one before it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Link {
    /// Nothing, or a word that only begins another condition.
    But,
    And,
    Comma,
    With,
    Or,
}

/// How far the word that denies a term reaches.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Denial {
    None,
    /// "No snow or trees", but "no snow, and trees".
    No,
    /// "Without snow and trees" too.
    Without,
}

pub struct Item {
    pub link: Link,
    pub denial: Denial,
    /// Whether it names a thing with no word such as "just" or "not" before it, so that a list can go on with it.
    pub is_bare: bool,
    /// Whether it asks for something to be seen, and is no negation, measure or filter.
    pub is_thing: bool,
    pub clause: Clause,
    /// Its bytes in the query.
    pub span: Range<usize>,
}

/// How many of `rest` belong to the list that `head` begins.
fn reach(head: &Item, rest: &[Item]) -> usize {
    let run = |from: usize, links: &[Link]| {
        let goes_on = |item: &&Item| item.is_bare && item.denial == Denial::None && links.contains(&item.link);
        from + rest[from..].iter().take_while(goes_on).count()
    };
    let listed = run(0, &[Link::Comma]);
    let is_denied = head.denial != Denial::None;
    let mut end = if listed > 0 || is_denied || head.link == Link::With { run(listed, &[Link::Or]) } else { 0 };
    // In "sea with boats or lake with trees", the lake begins an alternative of its own.
    let repeats = |next: &Item| match is_denied {
        true => next.denial != Denial::None && matches!(next.link, Link::But | Link::With),
        false => head.link == Link::With && next.link == Link::With,
    };
    end -= usize::from(end > listed && rest.get(end).is_some_and(repeats));
    match head.denial {
        _ if end > listed => end,
        Denial::Without => run(listed, &[Link::And]),
        _ => 0,
    }
}

/// The items as one clause, and the bytes of those that ask for something to be seen.
pub fn group(items: Vec<Item>) -> (Clause, Vec<Range<usize>>) {
    let mut alternatives = Vec::<Vec<Clause>>::new();
    // "Sea or lake without boats": what is denied after a plain list is denied of all of it.
    let mut of_all = Vec::new();
    let mut wanted = Vec::new();
    let mut items = items.into_iter();
    while let Some(head) = items.next() {
        let length = reach(&head, items.as_slice());
        let link = head.link;
        let is_denied = head.denial != Denial::None;
        let members: Vec<Item> = [head].into_iter().chain(items.by_ref().take(length)).collect();
        wanted.extend(members.iter().filter(|item| !is_denied && item.is_thing).map(|item| item.span.clone()));
        let list = joined(members.into_iter().map(|item| item.clause).collect(), Clause::Or);
        let list = if is_denied { Clause::Not(Box::new(list)) } else { list };
        let is_plain_list = alternatives.len() > 1 && alternatives.iter().all(|terms| terms.len() == 1);
        let is_last = items.as_slice().iter().all(|item| item.link != Link::Or);
        match alternatives.last_mut().filter(|_| link != Link::Or) {
            Some(_) if is_denied && is_plain_list && is_last && link != Link::And => of_all.push(list),
            Some(terms) => terms.push(list),
            None => alternatives.push(vec![list]),
        }
    }
    let any = joined(alternatives.into_iter().map(|terms| joined(terms, Clause::And)).collect(), Clause::Or);
    (joined([any].into_iter().chain(of_all).collect(), Clause::And), wanted)
}
