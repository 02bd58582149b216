//! A stand-in for the Hugging Face Hub, on loopback.

use std::io::{BufRead, BufReader, Write};
use std::net::{TcpListener, TcpStream};
use std::path::Path;
use std::sync::{Arc, Mutex};

use ontopic_vit::Hub;

pub struct MockHub {
    pub endpoint: String,
    requests: Arc<Mutex<Vec<String>>>,
}

impl MockHub {
    /// Answers each request with `answer`, and then hangs up.
    pub fn new(answer: impl Fn(&mut TcpStream) + Send + 'static) -> Self {
        Self::with_history(move |stream, _| answer(stream))
    }

    /// Like `new`. `answer` also gets the requests so far, with this one last.
    pub fn with_history(answer: impl Fn(&mut TcpStream, &[String]) + Send + 'static) -> Self {
        let listener = TcpListener::bind("127.0.0.1:0").unwrap();
        let mock = Self { endpoint: format!("http://{}", listener.local_addr().unwrap()), requests: Arc::default() };
        let requests = Arc::clone(&mock.requests);
        std::thread::spawn(move || {
            for mut stream in listener.incoming().flatten() {
                let head = BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty());
                requests.lock().unwrap().push(head.collect::<Vec<_>>().join("\n").to_lowercase());
                let history = requests.lock().unwrap().clone();
                answer(&mut stream, &history);
            }
        });
        mock
    }

    /// The head of each request so far, in lower case.
    pub fn requests(&self) -> Vec<String> {
        self.requests.lock().unwrap().clone()
    }

    /// Settings that download from this mock into `cache`, with further `variables`.
    pub fn hub(&self, cache: &Path, variables: &[(&str, &str)]) -> Hub {
        let cache = cache.to_str().unwrap();
        hub(&[variables, &[("HF_ENDPOINT", &self.endpoint), ("HF_HUB_CACHE", cache), ("HF_HOME", cache)]].concat())
    }
}

/// The settings of an environment that has only `variables`.
pub fn hub(variables: &[(&str, &str)]) -> Hub {
    Hub::from_variables(|name| variables.iter().find(|(key, _)| *key == name).map(|(_, value)| value.into()))
}

/// Announces `length` bytes, and sends `body`. `status` may have headers after it.
pub fn reply(stream: &mut TcpStream, status: &str, length: usize, body: &[u8]) {
    write!(stream, "HTTP/1.1 {status}\r\nContent-Length: {length}\r\nConnection: close\r\n\r\n").unwrap();
    // The client may hang up once it has seen the head.
    _ = stream.write_all(body);
}
