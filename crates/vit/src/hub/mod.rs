//! A model's place in the Hugging Face cache.
//!
//! The layout, the lock and the variables are those of Python's `huggingface_hub`, so either uses the other's copy.

mod download;

use std::ffi::OsString;
use std::fs;
use std::io;
use std::path::{Path, PathBuf};

use crate::description::{Model, Published};
use crate::error::Error;
use download::{Client, Failure, append};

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

    /// Where a file is, once it has been downloaded.
    pub(crate) fn path(&self, model: &Model, file: &Published) -> PathBuf {
        self.cache.join(folder(model)).join("snapshots").join(model.revision).join(file.name)
    }

    /// Calls `open`. If that fails, downloads whichever of the model's files are missing or damaged, and calls it again.
    pub(crate) fn fetch<T>(
        &self,
        model: &Model,
        progress: Progress,
        open: impl Fn() -> Result<T, Error>,
    ) -> Result<T, Error> {
        open().or_else(|_| {
            if self.offline {
                return Err(Error::Offline { cache: self.cache.clone(), model: model.name, remedy: model.remedy });
            }
            self.download(model, progress)?;
            open()
        })
    }

    fn download(&self, model: &Model, progress: Progress) -> Result<(), Error> {
        let (remedy, megabytes) = (model.remedy, model.files.iter().map(|file| file.size.div_ceil(1_000_000)).sum());
        let cannot_store = |source| Error::Store { cache: self.cache.clone(), source, megabytes, remedy };
        let lock = self.cache.join(".locks").join(folder(model)).join(format!("{}.lock", model.files[0].sha256));
        let lock = append(&lock).map_err(cannot_store)?;
        lock.lock().map_err(cannot_store)?;
        // Whoever held the lock may have downloaded them meanwhile.
        let wanted: Vec<_> = model.files.iter().filter(|file| file.check(&self.path(model, file)).is_err()).collect();
        let (mut before, total) = (0, wanted.iter().map(|file| file.size).sum());
        for file in wanted {
            let url = model.url(&self.client.endpoint, file);
            let blob = self.cache.join(folder(model)).join("blobs").join(file.sha256);
            let partial = blob.with_extension("incomplete");
            match self.client.download(&url, file, &partial, &|done| progress(before + done, total)) {
                Ok(()) => install(&partial, &blob, &self.path(model, file)).map_err(cannot_store)?,
                Err(Failure::Store(source)) => return Err(cannot_store(source)),
                Err(Failure::Remote { cause, .. }) => return Err(Error::Download { url, cause, remedy }),
            }
            before += file.size;
        }
        Ok(())
    }
}

fn folder(model: &Model) -> String {
    format!("models--{}", model.repository.replace('/', "--"))
}

/// On Unix a snapshot is a link to its blob. Elsewhere links need privileges, so it is the file itself.
fn install(partial: &Path, blob: &Path, snapshot: &Path) -> io::Result<()> {
    fs::create_dir_all(snapshot.with_file_name(""))?;
    fs::rename(partial, blob)?;
    _ = fs::remove_file(snapshot);
    #[cfg(unix)]
    if std::os::unix::fs::symlink(Path::new("../../blobs").join(blob.file_name().unwrap_or_default()), snapshot).is_ok()
    {
        return Ok(());
    }
    fs::rename(blob, snapshot)
}
