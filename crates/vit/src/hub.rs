//! The model's place in the Hugging Face cache, and its download.
//!
//! The layout, the lock and the variables are those of Python's `huggingface_hub`, so either uses the other's copy.

use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Read, Write};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use sha2::{Digest, Sha256};
use ureq::tls::{RootCerts, TlsConfig};

use super::{Error, Progress};

pub const ENDPOINT: &str = "https://huggingface.co";
/// The length of the published file.
pub const SIZE: u64 = 88_249_960;
const REPOSITORY: &str = "facebook/dinov2-small";
const FOLDER: &str = "models--facebook--dinov2-small";
const REVISION: &str = "ed25f3a31f01632728cabb09d1542f84ab7b0056";
const FILE: &str = "model.safetensors";
const SHA256: &str = "ae1e99fcefd534ed978cdeb8326f08030c96e28b7a81ffcbc98a857c84d14be1";
const TIMEOUT: Duration = Duration::from_secs(10);

pub fn url(endpoint: &str) -> String {
    format!("{}/{REPOSITORY}/resolve/{REVISION}/{FILE}", endpoint.trim_end_matches('/'))
}

/// Where the model is downloaded from, and where it is kept.
pub struct Hub {
    cache: PathBuf,
    url: String,
    token: Option<String>,
    offline: bool,
    timeout: Duration,
}

impl Hub {
    /// The settings that the `HF_*` environment variables describe, given a way to look them up.
    pub fn from_variables(lookup: impl Fn(&str) -> Option<OsString>) -> Self {
        let variable = |name: &str| lookup(name).filter(|value| !value.is_empty());
        let text = |name| variable(name).map(|value| value.to_string_lossy().trim().to_owned());
        let home = std::env::home_dir().unwrap_or_default();
        let folder = |name| {
            let path = PathBuf::from(variable(name)?);
            Some(path.strip_prefix("~").map_or_else(|_| path.clone(), |rest| home.join(rest)))
        };
        let caches = folder("XDG_CACHE_HOME").unwrap_or_else(|| home.join(".cache"));
        let hf_home = folder("HF_HOME").unwrap_or_else(|| caches.join("huggingface"));
        Self {
            cache: folder("HF_HUB_CACHE").or_else(|| folder("HUGGINGFACE_HUB_CACHE")).unwrap_or(hf_home.join("hub")),
            url: url(text("HF_ENDPOINT").as_deref().unwrap_or(ENDPOINT)),
            token: text("HF_TOKEN"),
            offline: text("HF_HUB_OFFLINE").is_some_and(|on| ["1", "on", "yes", "true"].contains(&&*on.to_lowercase())),
            timeout: (text("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse::<u32>().ok()))
                .map_or(TIMEOUT, |seconds| Duration::from_secs(seconds.into())),
        }
    }

    /// Where the model is, once it has been downloaded.
    pub fn path(&self) -> PathBuf {
        self.cache.join(FOLDER).join("snapshots").join(REVISION).join(FILE)
    }

    /// Opens the cached model. If that fails, downloads it and opens it again.
    pub(super) fn fetch<T>(&self, progress: Progress, open: impl Fn(&Path) -> Result<T, Error>) -> Result<T, Error> {
        let path = self.path();
        open(&path).or_else(|_| {
            if self.offline {
                return Err(Error::Offline { cache: self.cache.clone() });
            }
            let _lock = self.lock().map_err(|source| self.cannot_store(source))?;
            // Whoever held the lock may have downloaded it meanwhile.
            open(&path).or_else(|_| self.download(progress).and_then(|()| open(&path)))
        })
    }

    fn lock(&self) -> io::Result<File> {
        let file = create(&self.cache.join(".locks").join(FOLDER).join(format!("{SHA256}.lock")))?;
        file.lock()?;
        Ok(file)
    }

    /// The file gets its name only once it is whole and checked. What a killed process leaves, the next overwrites.
    fn download(&self, progress: Progress) -> Result<(), Error> {
        let partial = self.cache.join(FOLDER).join("blobs").join(format!("{SHA256}.incomplete"));
        let file = create(&partial).map_err(|source| self.cannot_store(source))?;
        self.receive(file, progress)
            .and_then(|()| self.install(&partial).map_err(|source| self.cannot_store(source)))
            .inspect_err(|_| drop(fs::remove_file(&partial)))
    }

    fn receive(&self, mut file: File, progress: Progress) -> Result<(), Error> {
        let mut body = self.request().map_err(|cause| self.cannot_download(cause))?.take(SIZE + 1);
        let (mut hash, mut received, mut buffer) = (Sha256::new(), 0, vec![0; 1 << 16]);
        loop {
            progress(received.min(SIZE), SIZE);
            let length = body.read(&mut buffer).map_err(|cause| self.cannot_download(cause))?;
            if length == 0 {
                break;
            }
            file.write_all(&buffer[..length]).map_err(|source| self.cannot_store(source))?;
            hash.update(&buffer[..length]);
            received += length as u64;
        }
        if hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>() != SHA256 {
            return Err(self.cannot_download(format!("the {received} bytes that arrived have the wrong SHA-256")));
        }
        file.sync_all().map_err(|source| self.cannot_store(source))
    }

    /// ureq takes proxies from the environment, and does not send the token on when it is redirected.
    fn request(&self) -> Result<impl Read, ureq::Error> {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far lighter to build than aws-lc")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = ureq::Agent::config_builder()
            .tls_config(tls.build())
            .user_agent(concat!("ontopic/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(self.timeout))
            .timeout_connect(Some(self.timeout))
            .timeout_per_read(Some(self.timeout));
        let mut request = config.build().new_agent().get(&self.url);
        if let Some(token) = &self.token {
            request = request.header("Authorization", format!("Bearer {token}"));
        }
        Ok(request.call()?.into_body().into_reader())
    }

    fn install(&self, partial: &Path) -> io::Result<()> {
        let path = self.path();
        fs::create_dir_all(path.with_file_name(""))?;
        // On Unix a snapshot is a link to its blob. Elsewhere links need privileges, so it is the file itself.
        #[cfg(unix)]
        {
            fs::rename(partial, partial.with_file_name(SHA256))?;
            if path.symlink_metadata().is_ok() {
                fs::remove_file(&path)?;
            }
            std::os::unix::fs::symlink(Path::new("../../blobs").join(SHA256), path)
        }
        #[cfg(not(unix))]
        fs::rename(partial, path)
    }

    fn cannot_download(&self, cause: impl ToString) -> Error {
        Error::Download { url: self.url.clone(), cause: cause.to_string() }
    }

    fn cannot_store(&self, source: io::Error) -> Error {
        Error::Store { cache: self.cache.clone(), source }
    }
}

/// Creates a file, and the folders above it.
fn create(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.with_file_name(""))?;
    File::create(path)
}
