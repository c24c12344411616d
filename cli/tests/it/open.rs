use std::io::{BufRead, BufReader, Read, Write};
use std::net::TcpStream;
use std::process::Child;

use lanescope_core::link::Link;
use tempfile::TempDir;

use super::{COPIES, IR, LESSON, command, lanescope, word};

struct Opened {
    process: Child,
    /// Such as `127.0.0.1:4711`.
    address: String,
    token: String,
}

impl Drop for Opened {
    fn drop(&mut self) {
        self.process.kill().unwrap();
        self.process.wait().unwrap();
    }
}

/// A folder with a site, and beside the site a file that is not part of it.
fn folder() -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    std::fs::create_dir_all(folder.path().join("site/release")).unwrap();
    for (name, text) in
        [("site/index.html", "page"), ("site/release/a.wasm", "code"), ("beside.txt", "private")]
    {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    folder
}

fn call(folder: &TempDir, more: &str) -> String {
    format!("open - --no-browser --port 0 --site {} {more}", word(folder, "site"))
}

fn open(folder: &TempDir, more: &str, input: &str) -> Opened {
    let process = command(&call(folder, more)).spawn().unwrap();
    let mut opened = Opened { process, address: String::new(), token: String::new() };
    opened.process.stdin.take().unwrap().write_all(input.as_bytes()).unwrap();
    let url = BufReader::new(opened.process.stdout.take().unwrap()).lines().next().unwrap().unwrap();
    let (address, token) = url.strip_prefix("http://").unwrap().split_once("/#open=").unwrap();
    (opened.address, opened.token) = (address.to_owned(), token.to_owned());
    opened
}

impl Opened {
    fn ask(&self, request: &str, host: &str) -> String {
        let mut stream = TcpStream::connect(&self.address).unwrap();
        write!(stream, "{request} HTTP/1.1\r\nHost: {host}\r\nConnection: close\r\n\r\n").unwrap();
        let mut answer = String::new();
        stream.read_to_string(&mut answer).unwrap();
        answer
    }

    fn get(&self, path: &str) -> String {
        self.ask(&format!("GET {path}"), &self.address)
    }

    fn link(&self) -> Link {
        Link::from_file(self.get(&format!("/{}.lanescope", self.token)).split_once("\r\n\r\n").unwrap().1)
            .unwrap()
    }
}

#[test]
fn the_site_and_the_file_are_served_on_loopback() {
    let opened = open(&folder(), "--function second", COPIES);
    assert!(opened.address.starts_with("127.0.0.1:"));
    assert!(opened.get("/").ends_with("\r\n\r\npage"));
    assert!(opened.get("/release/a.wasm?v=1").contains("application/wasm"));
    let link = opened.link();
    assert_eq!((&*link.input, link.function.as_deref()), (COPIES, Some("second")));
}

#[test]
fn any_cookie_is_answered() {
    let opened = open(&folder(), "", COPIES);
    for cookie in ["name=Zoë".as_bytes(), b"name=Zo\xeb", "a=b; ".repeat(100_000).as_bytes()] {
        let mut stream = TcpStream::connect(&opened.address).unwrap();
        let start = b"GET / HTTP/1.1\r\nHost: localhost\r\nConnection: close\r\nCookie: ";
        stream.write_all(&[start, cookie, b"\r\n\r\n"].concat()).unwrap();
        assert!(std::io::read_to_string(stream).unwrap().ends_with("\r\n\r\npage"));
    }
}

#[test]
fn a_message_that_holds_a_link_opens_as_that_link() {
    let link = Link { input: COPIES.into(), note: "passed on".into(), ..Link::default() };
    let message = format!("See <https://example.org/#{}>.\nThanks\n", link.to_fragment().unwrap());
    assert_eq!(open(&folder(), "", &message).link(), link);
}

#[test]
fn nothing_else_is_served() {
    let folder = folder();
    let opened = open(&folder, "", COPIES);
    for path in ["/../beside.txt", "/%2e%2e/beside.txt", "/release", "/.lanescope"] {
        assert!(opened.get(path).starts_with("HTTP/1.1 404"), "{path}");
    }
    assert!(opened.ask("GET /", "example.org").starts_with("HTTP/1.1 403"));
    assert!(opened.ask("DELETE /", &opened.address).starts_with("HTTP/1.1 405"));
}

#[test]
fn broken_text_and_saved_links_open_as_they_are() {
    let broken = COPIES.replace("COPY %0", "COPY %0 %0");
    let link = Link { note: "saved".into(), ..open(&folder(), "", &broken).link() };
    assert_eq!(link.input, broken);
    assert_eq!(open(&folder(), "", &link.to_file()).link(), link);
}

#[cfg(unix)]
#[test]
fn ir_goes_through_the_users_llc() {
    use std::os::unix::fs::PermissionsExt;
    let folder = folder();
    let llc = folder.path().join("llc");
    std::fs::write(&llc, format!("#!/bin/sh\necho \"# $*\"\ncat <<'END'\n{COPIES}END\n")).unwrap();
    std::fs::set_permissions(&llc, std::fs::Permissions::from_mode(0o755)).unwrap();
    let first_line = |flags: &str| {
        let link =
            open(&folder, &format!("--llc {} -mtriple=amdgcn {flags}", word(&folder, "llc")), IR).link();
        link.input.lines().next().unwrap().to_owned()
    };
    assert_eq!(
        first_line("-run-pass=register-coalescer -- -O1"),
        "# -mtriple=amdgcn -O1 -stop-before=register-coalescer -o - -"
    );
    assert_eq!(
        first_line("-run-pass=branch-relaxation -amdgpu-s-branch-bits=5"),
        "# -mtriple=amdgcn -amdgpu-s-branch-bits=5 -stop-before=branch-relaxation -o - -"
    );
    assert_eq!(first_line("-passes=pipeline"), "define void @f() {");
}

#[test]
fn a_missing_llc_is_named() {
    let folder = folder();
    let done = lanescope(&call(&folder, &format!("--llc {}", word(&folder, "no-llc"))), IR);
    assert!(done.status == 1 && done.err.contains("no-llc"), "{}", done.err);
}

#[test]
fn a_lesson_is_served_as_a_lesson() {
    assert_eq!(open(&folder(), "", LESSON).link().lesson.unwrap().text, LESSON);
}
