//! A web server on loopback that knows only the files it is given. No request reaches the disk.

use std::net::{Ipv4Addr, TcpListener};

use tiny_http::{Header, Method, Request, Response, StatusCode};

use super::site::Site;
use crate::link::LOCAL_PORT;
use crate::{Error, Result};

pub struct Server {
    http: tiny_http::Server,
    port: u16,
}

impl Server {
    /// The usual port is worth keeping: the browser saves work for each port apart.
    pub fn listen(port: Option<u16>) -> Result<Server> {
        let bind = |port| TcpListener::bind((Ipv4Addr::LOCALHOST, port));
        let listen = || -> std::result::Result<Server, Box<dyn std::error::Error + Send + Sync>> {
            let listener = port.map_or_else(|| bind(LOCAL_PORT).or_else(|_| bind(0)), bind)?;
            Ok(Server {
                port: listener.local_addr()?.port(),
                http: tiny_http::Server::from_listener(listener, None)?,
            })
        };
        listen().map_err(|error| Error::Failed(format!("cannot listen on loopback: {error}")))
    }

    pub fn port(&self) -> u16 {
        self.port
    }

    pub fn serve(self, site: Site) {
        std::thread::scope(|scope| {
            for request in self.http.incoming_requests() {
                scope.spawn(|| answer(request, &site));
            }
        });
    }
}

fn answer(request: Request, site: &Site) {
    let path = match request.url().split('?').next().unwrap_or("").trim_start_matches('/') {
        "" => "index.html",
        path => path,
    };
    let (status, kind, body): (u16, &str, &[u8]) = match site.get(path) {
        _ if !is_for_loopback(&request) => (403, "text/plain", b"Use the address that lanescope printed.\n"),
        _ if !matches!(request.method(), Method::Get | Method::Head) => (405, "text/plain", b"Only GET.\n"),
        Some(body) => (200, media_type(path), body),
        None => (404, "text/plain", b"Not part of the site.\n"),
    };
    let headers =
        [("Content-Type", kind), ("Cache-Control", "no-store"), ("X-Content-Type-Options", "nosniff")];
    let headers = headers.iter().flat_map(|(name, value)| Header::from_bytes(*name, *value)).collect();
    let response = Response::new(StatusCode(status), headers, body, Some(body.len()), None);
    // A browser that has hung up wants nothing more.
    let _ = request.respond(response.with_chunked_threshold(usize::MAX));
}

/// A web page can point a name of its own at 127.0.0.1, but the request then carries that name.
fn is_for_loopback(request: &Request) -> bool {
    let host = request.headers().iter().find(|header| header.field.equiv("Host"));
    host.is_some_and(|host| matches!(host.value.as_str().split(':').next(), Some("127.0.0.1" | "localhost")))
}

fn media_type(path: &str) -> &'static str {
    match path.rsplit('.').next() {
        Some("html") => "text/html; charset=utf-8",
        Some("css") => "text/css",
        Some("js") => "text/javascript",
        Some("wasm") => "application/wasm",
        Some("svg") => "image/svg+xml",
        Some("txt") => "text/plain; charset=utf-8",
        _ => "application/octet-stream",
    }
}
