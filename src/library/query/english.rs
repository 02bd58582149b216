//! The English around a query's names and phrases. An entry may have several words.

pub const AND: &[&str] = &["and", "&", "as well as"];
/// Like `and`, but it ends a list.
pub const BUT: &[&str] = &["that", "but"];
/// Like `and`, for all of a list: "with snow or ice".
pub const WITH: &[&str] = &["with"];
pub const OR: &[&str] = &["or"];
pub const NOT: &[&str] = &["not", "-", "–", "−", "!"];
/// Like `not`, for all of a list: "without snow or trees".
#[rustfmt::skip]
pub const WITHOUT: &[&str] = &[
    "no", "without", "w/o", "neither", "nor", "except for", "except", "excluding", "exclude", "other than", "apart from",
    "free of", "free from", "lacking", "minus", "avoid", "leave out", "never", "none of", "none", "nothing", "anything but",
    "everything but", "all but", "did not", "didn't", "didn’t", "won't", "won’t", "wouldn't", "wouldn’t", "do not", "does not",
    "must not", "should not", "don't", "don’t", "dont", "doesn't", "doesn’t", "doesnt", "isn't", "isn’t", "aren't", "aren’t",
    "haven't", "haven’t", "hasn't", "hasn’t", "shouldn't", "shouldn’t", "can't", "can’t", "cannot",
];
/// Comparisons in words, with their signs.
pub const COMPARED: [(&str, &str); 9] = [
    ("more than", ">"),
    ("over", ">"),
    ("at least", ">="),
    ("less than", "<"),
    ("fewer than", "<"),
    ("under", "<"),
    ("at most", "<="),
    ("up to", "<="),
    ("exactly", "="),
];
/// From 1 on.
pub const NUMBERS: [&str; 10] = ["one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten"];
pub const COUNTS: &[&str] = &["min", "max", "exactly"];
pub const QUANTIFIERS: &[&str] = &["some", "only", "value", "self", "min", "max", "exactly"];

/// The relations between regions. What is "beside" or "near" a thing in the world may touch it on any side in the
/// picture, and what is behind it lies higher.
pub const RELATIONS: [(&str, &str); 18] = [
    ("above", "isAbove"),
    ("over", "isAbove"),
    ("behind", "isAbove"),
    ("below", "isBelow"),
    ("under", "isBelow"),
    ("in front of", "isBelow"),
    ("beneath", "liesBeneath"),
    ("on", "liesOn"),
    ("beside", "touches"),
    ("next to", "touches"),
    ("near", "touches"),
    ("touching", "touches"),
    ("inside", "isInside"),
    ("within", "isInside"),
    ("left of", "isLeftOf"),
    ("to the left of", "isLeftOf"),
    ("right of", "isRightOf"),
    ("to the right of", "isRightOf"),
];
/// Between two concepts these mean "touching". Elsewhere they may name a time or a mood, and only ask for both.
pub const LOOSE: &[&str] =
    &["in", "at", "by", "against", "along", "among", "around", "across", "through", "during", "surrounded by"];

pub const PICTURES: &[&str] = &[
    "photo",
    "photos",
    "picture",
    "pictures",
    "image",
    "images",
    "pic",
    "pics",
    "shot",
    "shots",
    "photograph",
    "photographs",
];
/// What asks for nothing, before a term.
#[rustfmt::skip]
pub const OPENERS: &[&str] = &[
    "nothing but", "can't find", "can’t find", "cannot find", "don't you have", "don’t you have", "don't i have",
    "a", "an", "the", "some", "any", "all", "my", "our", "of", "just", "only", "also", "either", "both", "lots of", "a lot of",
    "please", "can you", "could you", "show me", "show us", "show", "shows", "showing", "find me", "find", "give me", "get me",
    "search for", "look for", "looking for", "i am", "i'm", "i’m", "i want", "i need", "i would like", "i'd like", "i’d like",
    "to see", "let me see", "do i have", "where", "which", "there", "is", "are", "has", "have", "contain", "contains",
    "containing", "taken", "i took", "anything", "everything", "i", "want", "need", "include", "includes", "see",
    "you", "that", "those", "ones",
];
/// The same, after a term.
#[rustfmt::skip]
pub const CLOSERS: &[&str] = &[
    "please", "only", "taken", "i took", "visible", "in it", "in them", "in sight", "in the background", "in the foreground",
    "in the distance", "in the frame", "in the picture", "in the photo", "at all",
];
/// Who speaks. From there to a denial, the words only say that something is not wanted.
pub const SPEAKERS: &[&str] = &["i", "i'd", "i’d", "i'm", "i’m", "we", "we'd", "we’d"];
/// Phrases that would fall apart at a connective.
pub const IDIOMS: &[&str] = &["black and white", "black & white", "b & w"];

/// Whether a word by itself is never taken for a name.
pub fn is_keyword(word: &str) -> bool {
    let lists = [AND, BUT, &[","], WITH, OR, NOT, WITHOUT, QUANTIFIERS, &["inverse"]];
    lists.iter().copied().flatten().any(|keyword| keyword.eq_ignore_ascii_case(word))
}

pub const MONTHS: [&str; 12] = [
    "january",
    "february",
    "march",
    "april",
    "may",
    "june",
    "july",
    "august",
    "september",
    "october",
    "november",
    "december",
];
