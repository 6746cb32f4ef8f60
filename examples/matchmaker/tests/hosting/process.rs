//! Runs the programs, and waits for what they do.

use std::io::{BufRead, BufReader, Read};
use std::net::UdpSocket;
use std::path::{Path, PathBuf};
use std::process::{Child, Command, Stdio};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fs, thread};

use serde_json::Value;

use crate::stand_ins::StandInSidecar;

const MATCHMAKER: &str = env!("CARGO_BIN_EXE_matchmaker");
pub const SECRET: &str = "0123456789abcdef0123456789abcdef";

#[track_caller]
pub fn wait_for(what: &str, mut is_so: impl FnMut() -> bool) {
    let start = Instant::now();
    while !is_so() {
        assert!(
            start.elapsed() < Duration::from_secs(60),
            "waited in vain for {what}"
        );
        thread::sleep(Duration::from_millis(2));
    }
}

/// An empty folder for one test, but for the file `secret`.
pub fn folder(test: &str) -> PathBuf {
    let path = Path::new(env!("CARGO_TARGET_TMPDIR"))
        .join("hosting")
        .join(test);
    _ = fs::remove_dir_all(&path);
    fs::create_dir_all(&path).unwrap();
    fs::write(path.join("secret"), SECRET).unwrap();
    path
}

/// It ends with its test.
pub struct Process {
    child: Child,
    /// Of both streams.
    lines: Arc<Mutex<Vec<String>>>,
    readers: Vec<thread::JoinHandle<()>>,
}

impl Process {
    pub fn matchmaker(folder: &Path, flags: &str) -> Self {
        Self::start(Command::new(MATCHMAKER), folder, flags, None)
    }

    /// `sidecar` is the value of its variable.
    pub fn arena(folder: &Path, flags: &str, sidecar: Option<&str>) -> Self {
        let path = Path::new(MATCHMAKER).with_file_name("arena");
        assert!(path.exists(), "build the arena first, as .ci/hosting does");
        Self::start(Command::new(path), folder, flags, sidecar)
    }

    /// A server as a Fleet would start it, and its sidecar.
    pub fn pod(folder: &Path, name: &str, flags: &str) -> (Self, StandInSidecar) {
        let (sidecar, start) = Self::pod_later(folder, name, flags);
        (start(), sidecar)
    }

    pub fn pod_later(
        folder: &Path,
        name: &str,
        flags: &str,
    ) -> (StandInSidecar, impl Fn() -> Self + use<>) {
        // Agones chooses the port before the server starts.
        let port = UdpSocket::bind("127.0.0.1:0")
            .unwrap()
            .local_addr()
            .unwrap()
            .port();
        let sidecar = StandInSidecar::start(name, port);
        let flags = format!("--serve 127.0.0.1:{port} --json {flags}");
        let (folder, variable) = (folder.to_owned(), sidecar.port.to_string());
        (sidecar, move || {
            Self::arena(&folder, &flags, Some(&variable))
        })
    }

    fn start(mut command: Command, folder: &Path, flags: &str, sidecar: Option<&str>) -> Self {
        command.current_dir(folder).args(flags.split_whitespace());
        command.env_remove("AGONES_SDK_HTTP_PORT");
        command.envs(sidecar.map(|port| ("AGONES_SDK_HTTP_PORT", port)));
        let mut child = command
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let streams: [Box<dyn Read + Send>; 2] = [
            Box::new(child.stdout.take().unwrap()),
            Box::new(child.stderr.take().unwrap()),
        ];
        let lines = Arc::<Mutex<Vec<_>>>::default();
        let readers = streams.map(|stream| {
            let (lines, read) = (Arc::clone(&lines), BufReader::new(stream).lines());
            thread::spawn(move || read.for_each(|it| lines.lock().unwrap().push(it.unwrap())))
        });
        Self {
            child,
            lines,
            readers: readers.into(),
        }
    }

    /// Waits for a line with this text, and gives what follows it.
    #[track_caller]
    pub fn after(&self, text: &str) -> String {
        let find = || {
            let lines = self.lines.lock().unwrap();
            lines
                .iter()
                .find_map(|it| Some(it.split_once(text)?.1.to_owned()))
        };
        wait_for(text, || {
            self.readers.iter().all(|it| it.is_finished()) || find().is_some()
        });
        find().unwrap_or_else(|| panic!("it ended without {text:?}"))
    }

    pub fn output(&self) -> String {
        self.lines.lock().unwrap().join("\n")
    }

    pub fn signal(&self, name: &str) {
        let kill = format!("kill -{name} {}", self.child.id());
        assert!(
            Command::new("sh")
                .args(["-c", &kill])
                .status()
                .unwrap()
                .success()
        );
    }

    pub fn is_running(&mut self) -> bool {
        self.child.try_wait().unwrap().is_none()
    }

    /// It also waits for its own children, which share its standard error.
    #[track_caller]
    pub fn exits_with(&mut self, status: i32) -> &Self {
        wait_for("its exit", || {
            !self.is_running() && self.readers.iter().all(|it| it.is_finished())
        });
        assert_eq!(self.child.wait().unwrap().code(), Some(status));
        self
    }

    #[track_caller]
    pub fn report(&mut self) -> Value {
        let output = self.exits_with(0).output();
        serde_json::from_str(output.lines().rfind(|it| it.starts_with('{')).unwrap()).unwrap()
    }
}

impl Drop for Process {
    fn drop(&mut self) {
        _ = self.child.kill();
        _ = self.child.wait();
        // The test harness shows it after a failure.
        println!("--- a process said:\n{}", self.output());
    }
}
