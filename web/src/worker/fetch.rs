//! Fetches a file of the site. It blocks, as a worker may, since the caller is in the middle of its work.

use js_sys::Uint8Array;
use web_sys::{XmlHttpRequest, XmlHttpRequestResponseType};

use crate::Answer;

/// The error is a few words.
pub fn bytes(path: &str) -> Answer<Uint8Array> {
    let sent = XmlHttpRequest::new().and_then(|request| {
        request.open_with_async("GET", path, false)?;
        request.set_response_type(XmlHttpRequestResponseType::Arraybuffer);
        request.send()?;
        Ok((request.status()?, request.response()?))
    });
    match sent {
        Ok((200, body)) => Ok(Uint8Array::new(&body)),
        Ok((status, _)) => Err(format!("status {status}; reload the page if the site was updated")),
        Err(_) => Err("no connection".to_owned()),
    }
}
