//! Drives a headless Chromium over WebDriver. It needs `chromedriver` and `curl` on the PATH.
#![allow(dead_code)]

use std::io::{BufRead, BufReader, Lines};
use std::os::unix::fs::MetadataExt;
use std::process::{Child, ChildStdout, Command, Stdio};

use serde_json::{Value as Json, json};
use tempfile::TempDir;

pub const TAB: &str = "\u{e004}";
pub const ENTER: &str = "\u{e007}";
pub const ESCAPE: &str = "\u{e00c}";
pub const PAGE_DOWN: &str = "\u{e00f}";
pub const RIGHT: &str = "\u{e014}";
pub const DOWN: &str = "\u{e015}";

pub struct Browser {
    driver: Child,
    /// Kept open, so that the driver can go on writing to it.
    output: Lines<BufReader<ChildStdout>>,
    url: String,
    folder: TempDir,
}

impl Browser {
    pub fn start() -> Self {
        let mut driver = Command::new("chromedriver");
        let mut driver = driver.arg("--port=0").stdout(Stdio::piped()).spawn().expect("cannot run chromedriver");
        let output = BufReader::new(driver.stdout.take().unwrap()).lines();
        let mut browser = Self { driver, output, url: String::new(), folder: TempDir::new().unwrap() };
        let port =
            browser.output.find_map(|line| Some(line.ok()?.split_once("successfully on port ")?.1.replace('.', "")));
        browser.url = format!("http://127.0.0.1:{}/session", port.expect("chromedriver named no port"));

        let is_root = browser.folder.path().metadata().unwrap().uid() == 0;
        let args = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking \
                    --disable-component-update --disable-sync --disable-dev-shm-usage --window-size=1280,900";
        let args = Json::from_iter(args.split_whitespace().chain(is_root.then_some("--no-sandbox")));
        let wanted = json!({"goog:chromeOptions": {"args": args}, "goog:loggingPrefs": {"browser": "ALL"}});
        let session = browser.post("", json!({"capabilities": {"alwaysMatch": wanted}}));
        browser.url += &format!("/{}", session["sessionId"].as_str().unwrap());
        browser
    }

    fn curl(&self, path: &str) -> Command {
        let mut curl = Command::new("curl");
        curl.args(["--silent", "--noproxy", "*", "--max-time", "120", &format!("{}{path}", self.url)]);
        curl
    }

    #[track_caller]
    fn post(&self, path: &str, body: Json) -> Json {
        let output = self.curl(path).args(["--json", &body.to_string()]).output().expect("cannot run curl");
        let answer = serde_json::from_slice::<Json>(&output.stdout).unwrap()["value"].take();
        assert!(answer.get("error").is_none(), "{path}: {}", answer["message"]);
        answer
    }

    /// From a file, as a user opens it.
    pub fn show(&self, page: &str) {
        let file = self.folder.path().join("report.html");
        std::fs::write(&file, page).unwrap();
        self.post("/url", json!({"url": format!("file://{}", file.display())}));
    }

    /// The value of a JavaScript expression, or of its promise.
    #[track_caller]
    pub fn evaluate(&self, expression: &str) -> Json {
        self.post("/execute/sync", json!({"script": format!("return {expression}"), "args": []}))
    }

    /// The text of each element that a selector matches.
    #[track_caller]
    pub fn texts(&self, selector: &str) -> Vec<String> {
        let texts =
            self.evaluate(&format!("[...document.querySelectorAll({})].map(it => it.innerText)", json!(selector)));
        serde_json::from_value(texts).unwrap()
    }

    #[track_caller]
    pub fn click(&self, selector: &str) {
        let element = self.post("/element", json!({"using": "css selector", "value": selector}));
        let id = element.as_object().unwrap().values().next().unwrap().as_str().unwrap();
        self.post(&format!("/element/{id}/click"), json!({}));
    }

    pub fn press(&self, keys: &[&str]) {
        let keys = keys.concat();
        let strokes = keys.chars().flat_map(|key| ["keyDown", "keyUp"].map(|kind| json!({"type": kind, "value": key})));
        self.post("/actions", json!({"actions": [{"type": "key", "id": "keys", "actions": Json::from_iter(strokes)}]}));
    }

    /// Sets what the system prefers: `light` or `dark`.
    pub fn prefer(&self, scheme: &str) {
        let features = json!({"features": [{"name": "prefers-color-scheme", "value": scheme}]});
        self.post("/goog/cdp/execute", json!({"cmd": "Emulation.setEmulatedMedia", "params": features}));
    }

    /// Script errors and refused requests since the last call.
    pub fn console(&self) -> Json {
        self.post("/se/log", json!({"type": "browser"}))
    }
}

impl Drop for Browser {
    fn drop(&mut self) {
        // Ending the session closes Chromium.
        let _ = self.curl("").args(["--request", "DELETE"]).output();
        let _ = self.driver.kill();
        let _ = self.driver.wait();
    }
}
