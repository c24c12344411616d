//! Target tables, fetched when a text first needs them.

use gloo::net::http::Request;
use lanescope_core::tables::Tables;
use lanescope_core::target::TableSource;

use crate::Answer;

#[derive(Clone, Default)]
pub struct Fetched(Vec<(&'static str, &'static Tables)>);

impl TableSource for Fetched {
    fn tables(&self, name: &str) -> Option<&'static Tables> {
        self.0.iter().find(|(known, _)| *known == name).map(|&(_, tables)| tables)
    }
}

impl Fetched {
    pub async fn fetch(&mut self, name: &'static str) -> Answer<()> {
        let failed = |cause: String| format!("The tables for {name} could not be loaded ({cause}).");
        let bytes = bytes_at(&path(name)).await.map_err(failed)?;
        self.0.push((name, Tables::from_bytes(&bytes).map_err(|error| failed(error.to_string()))?));
        Ok(())
    }

    pub fn latest_path(&self) -> Option<String> {
        self.0.last().map(|(name, _)| path(name))
    }
}

fn path(name: &str) -> String {
    format!("tables/{name}.bin")
}

async fn bytes_at(path: &str) -> Answer<Vec<u8>> {
    let response = Request::get(path).send().await.map_err(|_| "no connection")?;
    if !response.ok() {
        return Err(format!("status {}; reload the page if the site was updated", response.status()));
    }
    response.binary().await.map_err(|_| "the connection broke".to_owned())
}
