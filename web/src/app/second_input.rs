//! Gives run B an input of its own.

use std::pin::Pin;
use std::rc::Rc;

use lanescope_model::{Action, Notice};
use lanescope_protocol::Text;

use super::opening;
use super::store::Store;
use crate::{activity, glue};

/// What is picked or pasted in this is B's.
pub const PLACE: &str = ".second-input";

type Reading = Pin<Box<dyn Future<Output = Result<Text, String>>>>;

pub fn open_file(store: &Rc<Store>, file: web_sys::File) {
    open(store, file.name(), Box::pin(async move { opening::text_of(&file).await }));
}

pub fn paste(store: &Rc<Store>, text: Text) {
    open(store, "Pasted".to_owned(), Box::pin(async move { Ok(text) }));
}

fn open(store: &Rc<Store>, title: String, read: Reading) {
    let (store, document) = (store.clone(), store.model().counts.documents);
    activity::spawn(async move {
        let held = async {
            let text =
                Some(read.await?).filter(|text| !text.is_empty()).ok_or("The input for B is empty.")?;
            glue::hold_if_large(text.to_value()).await.map(Text::of_value).map_err(glue::cause)
        };
        let action = match held.await {
            Ok(text) => Action::SetSecondInput(title, text),
            Err(words) => Action::Notify(Some(Notice::Error(words))),
        };
        if store.model().counts.documents == document {
            store.act(action);
        }
    });
}
