//! Gives each photo a name of its own in the folder: its relative path, with as little added as it takes.

use std::path::{Component, Path, PathBuf};

use rustc_hash::{FxHashMap, FxHashSet};

use super::folder::{self, Folder};
use super::names::{Name, folded};
use super::request::Source;

fn parts(path: &Path) -> Vec<Component<'_>> {
    path.components().filter(|part| matches!(part, Component::Normal(_))).collect()
}

/// A name for each photo, whose real paths are `real`. `endings` are the words that exports put after a name, and
/// `extensions` those of the exported pictures.
pub(super) fn plan(
    photos: &[Source],
    real: &[PathBuf],
    folder: &Folder,
    endings: &[&str],
    extensions: &[&str],
) -> Vec<Name> {
    let mut namesakes: FxHashMap<u64, usize> = FxHashMap::default();
    for photo in photos {
        *namesakes.entry(folded(&photo.path.with_extension(""))).or_default() += 1;
    }
    // The relative path, after `depth` of the folders above it.
    let candidate = |index: usize, depth: usize| {
        let Source { path, relative } = &photos[index];
        let relative = parts(relative);
        let above = parts(&real[index]);
        let above = &above[..above.len().saturating_sub(relative.len())];
        let whole: PathBuf = above[above.len().checked_sub(depth)?..].iter().chain(&relative).collect();
        let short = Name { stem: whole.with_extension(""), ..Name::default() };
        let is_taken = namesakes[&folded(&path.with_extension(""))] > 1
            || short.stem.extension().is_some_and(|inner| endings.iter().any(|word| inner.eq_ignore_ascii_case(word)))
            || short.key() == folder::key("coco")
            || extensions.iter().any(|extension| folder.is_input(&short.with(extension)));
        Some(if is_taken { Name { stem: whole, has_extension: true, flat: None } } else { short })
    };

    let mut names = vec![None; photos.len()];
    let mut taken = FxHashSet::default();
    for depth in 0.. {
        let open = (0..photos.len()).filter(|&index| names[index].is_none());
        let wishes: Vec<(usize, Name)> = open.filter_map(|index| Some((index, candidate(index, depth)?))).collect();
        if wishes.is_empty() {
            break;
        }
        let mut rivals: FxHashMap<u64, usize> = FxHashMap::default();
        for (_, name) in &wishes {
            *rivals.entry(name.key()).or_default() += 1;
        }
        for (index, name) in wishes {
            let key = name.key();
            if folder.earlier.is_owner(key, &real[index]).unwrap_or(rivals[&key] == 1) && taken.insert(key) {
                names[index] = Some(name);
            }
        }
    }
    // What is left differs in letter case alone, or is one file under two links.
    let mut numbered = |index: usize| {
        let plain = candidate(index, 0).unwrap_or_default();
        let mut names = (1..).map(|number| Name { stem: plain.with(&number.to_string()), ..Name::default() });
        names.find(|name| folder.earlier.is_owner(name.key(), &real[index]) != Some(false) && taken.insert(name.key()))
    };
    names.into_iter().enumerate().filter_map(|(index, name)| name.or_else(|| numbered(index))).collect()
}

/// Puts each labelme file where labelme looks for it. Returns a photo for which that place is taken, if there is one.
pub(super) fn flatten<'a>(
    names: &mut [Name],
    photos: &'a [Source],
    real: &[PathBuf],
    folder: &Folder,
) -> Option<&'a Path> {
    let bare = |photo: &Source| PathBuf::from(photo.path.file_stem().unwrap_or_default());
    let mut rivals: FxHashMap<u64, usize> = FxHashMap::from_iter([(folder::key("coco"), 1)]);
    for (name, photo) in names.iter().zip(photos) {
        for key in FxHashSet::from_iter([name.key(), folded(&bare(photo))]) {
            *rivals.entry(key).or_default() += 1;
        }
    }
    let mut missed = None;
    for ((name, photo), real) in names.iter_mut().zip(photos).zip(real) {
        let stem = bare(photo);
        let key = folded(&bare(photo));
        if name.stem == stem {
            continue;
        }
        // A file that is there may hold corrections.
        if folder.earlier.is_owner(key, real).unwrap_or(rivals[&key] == 1) && !folder.path.join(name.labelme()).exists()
        {
            name.flat = Some(stem);
        } else {
            missed = missed.or(Some(photo.path.as_path()));
        }
    }
    missed
}

/// Each photo's path below the one folder that holds all the inputs. It is what CVAT calls the photo when that folder is
/// uploaded.
pub(super) fn uploaded(photos: &[Source]) -> Vec<PathBuf> {
    let mut real: FxHashMap<&Path, PathBuf> = FxHashMap::default();
    let mut whole = Vec::new();
    for Source { path, relative } in photos {
        let input = path.ancestors().nth(parts(relative).len()).unwrap_or(Path::new(""));
        whole.push(real.entry(input).or_insert_with(|| folder::real(&Path::new(".").join(input))).join(relative));
    }
    let mut above = real.values().take(1).flat_map(|input| input.ancestors());
    let common = above.find(|above| real.values().all(|input| input.starts_with(above))).unwrap_or(Path::new(""));
    whole.iter().map(|path| parts(path.strip_prefix(common).unwrap_or(path)).iter().collect()).collect()
}
