//! A real `ontopic serve` on a free port, and a client for it.

use std::io::{BufRead, BufReader};
use std::process::{Child, Command, Stdio};
use std::time::{Duration, Instant};

use serde_json::Value;

use super::Sandbox;

pub struct Server {
    process: Child,
    agent: ureq::Agent,
    /// Such as `http://127.0.0.1:41234`.
    pub origin: String,
    pub token: String,
}

pub type Answer = ureq::http::Response<Vec<u8>>;

impl Server {
    /// Starts it in a sandbox, and waits until it has indexed its folders.
    pub fn start(sandbox: &Sandbox, arguments: &[&str]) -> Self {
        let mut command = Command::new(env!("CARGO_BIN_EXE_ontopic"));
        command.current_dir(sandbox.path("")).env("ONTOPIC_HOME", sandbox.path("home"));
        let mut process =
            command.args(["serve", "--port", "0"]).args(arguments).stdout(Stdio::piped()).spawn().unwrap();
        let address = BufReader::new(process.stdout.take().unwrap()).lines().next();
        let agent = ureq::Agent::config_builder().proxy(None).http_status_as_error(false).build().into();
        let mut server = Self { process, agent, origin: String::new(), token: String::new() };
        let address = address.expect("it prints its address").unwrap();
        let (origin, rest) = address.split_once("/?token=").unwrap();
        server.origin = origin.to_owned();
        server.token = rest.split('&').next().unwrap().to_owned();
        server.settle();
        server
    }

    pub fn send(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        let token = format!("Bearer {}", self.token);
        self.send_without_token(method, path, &[headers, &[("authorization", &token)]].concat(), body)
    }

    pub fn send_without_token(&self, method: &str, path: &str, headers: &[(&str, &str)], body: &[u8]) -> Answer {
        let request = ureq::http::Request::builder().method(method).uri(format!("{}{path}", self.origin));
        let request = headers.iter().fold(request, |request, &(name, value)| request.header(name, value));
        self.agent.run(request.body(body).unwrap()).unwrap().map(|mut body| body.read_to_vec().unwrap())
    }

    /// The status and the JSON of an answer to JSON.
    pub fn call(&self, method: &str, path: &str, body: &Value) -> (u16, Value) {
        let body = if body.is_null() { String::new() } else { body.to_string() };
        let answer = self.send(method, path, &[("content-type", "application/json")], body.as_bytes());
        (answer.status().as_u16(), serde_json::from_slice(answer.body()).unwrap_or_default())
    }

    /// The answer to a request that must succeed.
    pub fn ok(&self, method: &str, path: &str, body: &Value) -> Value {
        let (status, answer) = self.call(method, path, body);
        assert!(status < 300, "{method} {path}: {status} {answer}");
        answer
    }

    pub fn get(&self, path: &str) -> Value {
        self.ok("GET", path, &Value::Null)
    }

    /// The first status that passes a test.
    pub fn wait_for(&self, test: impl Fn(&Value) -> bool) -> Value {
        let start = Instant::now();
        loop {
            let status = self.get("/api/status");
            if test(&status) {
                return status;
            }
            assert!(start.elapsed() < Duration::from_secs(120), "still {status}");
            std::thread::sleep(Duration::from_millis(20));
        }
    }

    /// Waits until the library has caught up.
    pub fn settle(&self) -> Value {
        self.wait_for(|status| status["settled"] == true)
    }
}

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.process.kill();
        let _ = self.process.wait();
    }
}
