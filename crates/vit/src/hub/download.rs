//! A download that resumes, retries and checks what arrived.
//!
//! The `hf-hub` crate cannot do this job. Version 1.0 starts a cut download again from nothing. Version 0.5 has no
//! timeout, ignores the system's certificates, and gives up if its first request gets a 429 or 503.

use std::fs::{self, File};
use std::io::{self, Read, Seek, SeekFrom, Write};
use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use oxiri::Iri;
use sha2::{Digest, Sha256};
use ureq::http::Response;
use ureq::tls::{RootCerts, TlsConfig};
use ureq::{Agent, Body, Proxy};

use super::no_proxy;
use crate::description::{ENDPOINT, Published, scan};

/// The most specific first. ureq's own choice would prefer `ALL_PROXY`, and connect directly if it cannot read one.
const PROXIES: [&str; 6] = ["https_proxy", "HTTPS_PROXY", "all_proxy", "ALL_PROXY", "http_proxy", "HTTP_PROXY"];
/// The waits between attempts that bring nothing new, in milliseconds.
const WAITS: [u64; 4] = [250, 1000, 2000, 4000];
/// A server that asks for a longer wait is taken to refuse.
const LONGEST_WAIT: Duration = Duration::from_secs(60);
const MOST_REDIRECTS: usize = 10;

pub struct Client {
    pub endpoint: String,
    token: Option<String>,
    timeout: Duration,
    proxy: Option<String>,
    no_proxy: String,
}

pub enum Failure {
    Store(io::Error),
    /// `retry` is the least wait before another attempt, if one is worth making.
    Remote {
        cause: String,
        retry: Option<Duration>,
    },
}

impl From<io::Error> for Failure {
    fn from(source: io::Error) -> Self {
        Self::Store(source)
    }
}

fn remote(cause: impl ToString, passing: bool) -> Failure {
    Failure::Remote { cause: cause.to_string(), retry: passing.then_some(Duration::ZERO) }
}

impl Client {
    pub fn new(variable: impl Fn(&str) -> Option<String>) -> Self {
        let seconds = variable("HF_HUB_DOWNLOAD_TIMEOUT").and_then(|seconds| seconds.parse::<u32>().ok());
        Self {
            endpoint: variable("HF_ENDPOINT").unwrap_or(ENDPOINT.into()),
            token: variable("HF_TOKEN"),
            timeout: Duration::from_secs(seconds.unwrap_or(10).into()),
            proxy: PROXIES.into_iter().find_map(&variable),
            no_proxy: variable("no_proxy").or_else(|| variable("NO_PROXY")).unwrap_or_default(),
        }
    }

    /// Makes `partial` a whole and checked copy of `file`. What has arrived stays there for the next call.
    pub fn download(&self, url: &str, file: &Published, partial: &Path, progress: &dyn Fn(u64)) -> Result<(), Failure> {
        let mut output = append(partial)?;
        let inherited = output.stream_position()?;
        let (mut most, mut waits) = (inherited, WAITS.iter());
        while let Err(failure) = self.receive(url, file.size, &mut output, most > inherited, progress) {
            if output.stream_position()? > most {
                (most, waits) = (output.stream_position()?, WAITS.iter());
            }
            match (&failure, waits.next()) {
                (&Failure::Remote { retry: Some(least), .. }, Some(&wait)) if least <= LONGEST_WAIT => {
                    std::thread::sleep(least.max(Duration::from_millis(wait)));
                }
                _ => return Err(failure),
            }
        }
        output.sync_all()?;
        let mut hash = Sha256::new();
        scan(File::open(partial)?, |bytes| hash.update(bytes))?;
        if hash.finalize().iter().map(|byte| format!("{byte:02x}")).collect::<String>() == file.sha256 {
            return Ok(());
        }
        drop(output);
        fs::remove_file(partial)?;
        // The fault may lie in what an earlier run left.
        if inherited > 0 { self.download(url, file, partial, progress) } else { Err(remote("wrong SHA-256", false)) }
    }

    /// Asks for the rest of `output`. Unless the server was `reached` before, a failure to connect means being offline.
    fn receive(
        &self,
        url: &str,
        size: u64,
        output: &mut File,
        reached: bool,
        progress: &dyn Fn(u64),
    ) -> Result<(), Failure> {
        let mut done = output.stream_position()?;
        if done >= size {
            return Ok(());
        }
        let response = self.get(url, done, reached)?;
        match response.status().as_u16() {
            200 => done = 0,
            206 => {}
            status => {
                let asked = response.headers().get("Retry-After").and_then(|wait| wait.to_str().ok()?.parse().ok());
                let retry =
                    matches!(status, 408 | 429 | 500 | 502..=504).then(|| Duration::from_secs(asked.unwrap_or(0)));
                return Err(Failure::Remote { cause: format!("HTTP status: {status}"), retry });
            }
        }
        // A hotel's login page must not replace the part that has arrived.
        if let Some(offered) = response.body().content_length().filter(|&offered| offered != size - done) {
            return Err(remote(format!("the server offers {offered} bytes instead of {}", size - done), false));
        }
        output.set_len(done)?;
        output.seek(SeekFrom::Start(done))?;
        let (mut body, mut buffer) = (response.into_body().into_reader().take(size - done), vec![0; 1 << 16]);
        progress(done);
        while done < size {
            let length = body.read(&mut buffer).map_err(|cause| remote(cause, true))?;
            if length == 0 {
                return Err(remote(format!("it ended after {done} of {size} bytes"), true));
            }
            output.write_all(&buffer[..length])?;
            done += length as u64;
            progress(done);
        }
        Ok(())
    }

    /// Asks for a file from byte `start` on. Redirects are followed here, for each server has its own way past the proxy.
    fn get(&self, url: &str, start: u64, reached: bool) -> Result<Response<Body>, Failure> {
        let mut url = url.to_owned();
        // Only the hub itself gets the token.
        let mut token = self.token.as_ref();
        for _ in 0..=MOST_REDIRECTS {
            let agent =
                self.agent(&url).map_err(|cause| remote(format!("the proxy variable is wrong: {cause}"), false))?;
            let mut request = agent.get(&url);
            if start > 0 {
                request = request.header("Range", format!("bytes={start}-"));
            }
            if let Some(token) = token.take() {
                request = request.header("Authorization", format!("Bearer {token}"));
            }
            let response = request.call().map_err(|cause| remote(cause, reached))?;
            let location = response.headers().get("Location").filter(|_| response.status().is_redirection());
            let Some(location) = location else { return Ok(response) };
            // Unchecked, for signed addresses have characters that an IRI may not. The next request checks it.
            url =
                Iri::parse_unchecked(url).resolve_unchecked(&String::from_utf8_lossy(location.as_bytes())).into_inner();
        }
        Err(remote("too many redirects", false))
    }

    pub fn proxy_for(&self, url: &str) -> Option<&str> {
        let is_exempt = url.parse().is_ok_and(|url| no_proxy::exempts(&self.no_proxy, &url));
        self.proxy.as_deref().filter(|_| !is_exempt)
    }

    fn agent(&self, url: &str) -> Result<Agent, ureq::Error> {
        #[allow(deprecated, reason = "ring lacks post-quantum key exchange, but is far lighter to build than aws-lc")]
        let tls = TlsConfig::builder()
            .root_certs(RootCerts::PlatformVerifier)
            .unversioned_rustls_crypto_provider(Arc::new(rustls::crypto::ring::default_provider()));
        let config = Agent::config_builder()
            .tls_config(tls.build())
            .proxy(self.proxy_for(url).map(Proxy::new).transpose()?)
            .max_redirects(0)
            .http_status_as_error(false)
            .user_agent(concat!("ontopic/", env!("CARGO_PKG_VERSION")))
            .timeout_resolve(Some(self.timeout))
            .timeout_connect(Some(self.timeout))
            .timeout_per_read(Some(self.timeout));
        Ok(config.build().new_agent())
    }
}

/// Opens a file at its end, creating it and the folders above it if need be.
fn append(path: &Path) -> io::Result<File> {
    fs::create_dir_all(path.with_file_name(""))?;
    let mut file = File::options().create(true).write(true).truncate(false).open(path)?;
    file.seek(SeekFrom::End(0))?;
    Ok(file)
}
