//! A model's place in the Hugging Face cache.
//!
//! The layout, the lock and the variables are those of Python's `huggingface_hub`, so either uses the other's copy.

mod cache;
mod download;
mod no_proxy;

use std::ffi::OsString;
use std::path::PathBuf;

use crate::description::{Model, Published};
use crate::error::Error;
use cache::Repository;
use download::{Client, Failure};

/// Is told the bytes that are there and the bytes in all, first before any arrive. It is not called if none are needed.
pub type Progress<'a> = &'a (dyn Fn(u64, u64) + Sync);

/// Where models are downloaded from, and where they are kept.
pub struct Hub {
    cache: PathBuf,
    /// The folder of converted copies.
    pub(crate) assets: PathBuf,
    offline: bool,
    client: Client,
}

impl Hub {
    /// The settings that this process's environment describes.
    pub fn from_environment() -> Self {
        Self::from_variables(|name| std::env::var_os(name))
    }

    /// The settings that the `HF_*` and proxy variables describe, given a way to look them up.
    pub fn from_variables(lookup: impl Fn(&str) -> Option<OsString>) -> Self {
        let variable = |name: &str| lookup(name).filter(|value| !value.is_empty());
        let text = |name: &str| variable(name).map(|value| value.to_string_lossy().trim().to_owned());
        let home = std::env::home_dir().unwrap_or_default();
        let folder = |name| {
            let path = PathBuf::from(variable(name)?);
            Some(path.strip_prefix("~").map_or_else(|_| path.clone(), |rest| home.join(rest)))
        };
        let caches = folder("XDG_CACHE_HOME").unwrap_or_else(|| home.join(".cache"));
        let hf_home = folder("HF_HOME").unwrap_or_else(|| caches.join("huggingface"));
        Self {
            cache: folder("HF_HUB_CACHE").or_else(|| folder("HUGGINGFACE_HUB_CACHE")).unwrap_or(hf_home.join("hub")),
            assets: folder("HF_ASSETS_CACHE").unwrap_or(hf_home.join("assets")).join("ontopic/models/converted"),
            offline: text("HF_HUB_OFFLINE").is_some_and(|on| ["1", "on", "yes", "true"].contains(&&*on.to_lowercase())),
            client: Client::new(text),
        }
    }

    /// The proxy through which `url` would be asked for, if any.
    pub fn proxy_for(&self, url: &str) -> Option<&str> {
        self.client.proxy_for(url)
    }

    /// Where a file is, once it has been downloaded.
    pub(crate) fn path(&self, model: &Model, file: &Published) -> PathBuf {
        Repository::new(&self.cache, model).path(file)
    }

    /// Calls `open`. If that fails, gets whichever of the model's files are missing or damaged, and calls it again.
    pub(crate) fn fetch<T>(
        &self,
        model: &Model,
        progress: Progress,
        open: impl Fn() -> Result<T, Error>,
    ) -> Result<T, Error> {
        let opened = open().or_else(|_| self.complete(model, progress).and_then(|()| open()))?;
        // A copy from Python or from an earlier release has no ref yet. A cache that cannot be written needs none.
        _ = Repository::new(&self.cache, model).pin();
        Ok(opened)
    }

    /// Takes each missing file from another revision in the cache, or else downloads it.
    fn complete(&self, model: &Model, progress: Progress) -> Result<(), Error> {
        let remedy = model.remedy;
        let megabytes = model.files.iter().map(|file| file.size.div_ceil(1_000_000)).sum();
        let cannot_store = |source| Error::Store { cache: self.cache.clone(), source, megabytes, remedy };
        let repository = Repository::new(&self.cache, model);
        let missing = model.files.iter().filter(|file| !repository.has(file));
        let missing: Vec<_> = missing.map(|file| (file, repository.other_copy(file).is_none())).collect();
        let total = missing.iter().filter(|(_, is_remote)| *is_remote).map(|(file, _)| file.size).sum();
        let offline = || Error::Offline { cache: self.cache.clone(), model: model.name, remedy };
        let mut before = 0;
        for (file, is_remote) in missing {
            if is_remote && self.offline {
                return Err(offline());
            }
            let _lock = repository.lock(file).map_err(cannot_store)?;
            if repository.has(file) {
                // Whoever held the lock has fetched it.
            } else if let Some(copy) = repository.other_copy(file) {
                repository.install_copy(file, &copy).map_err(cannot_store)?;
            } else if self.offline {
                return Err(offline());
            } else {
                let url = model.url(&self.client.endpoint, file);
                let tell = |done| progress(before + done, total);
                match self.client.download(&url, file, &repository.partial(file), &tell) {
                    Ok(()) => repository.install_download(file).map_err(cannot_store)?,
                    Err(Failure::Store(source)) => return Err(cannot_store(source)),
                    Err(Failure::Remote { cause, .. }) => return Err(Error::Download { url, cause, remedy }),
                }
            }
            if is_remote {
                before += file.size;
            }
        }
        Ok(())
    }
}
