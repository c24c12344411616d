//! Fetches the lessons.

use std::rc::Rc;

use lanescope_core::lesson::{self, Lesson};
use lanescope_model::Course;
use wasm_bindgen_futures::JsFuture;

use crate::glue;

/// The request goes out at once, so several can be under way together.
pub fn fetch_file(file: &str) -> impl Future<Output = Result<String, String>> + use<> {
    let text = JsFuture::from(glue::fetch_text(&glue::asset_url(&format!("lessons/{file}"))));
    async move {
        let failed = |error| format!("The lessons could not be loaded: {}", glue::cause(error));
        Ok(text.await.map_err(failed)?.as_string().unwrap_or_default())
    }
}

pub fn fetch(file: &str) -> impl Future<Output = Result<Lesson, String>> + use<> {
    let (text, file) = (fetch_file(file), file.to_owned());
    async move { lesson::parse(&text.await?).lesson.ok_or_else(|| format!("{file} is not a lesson.")) }
}

pub async fn course(file: String, page: usize) -> Result<Course, String> {
    let lesson = Rc::new(fetch(&file).await?);
    Ok(Course { file, lesson, page: 0, answer: None }.turned_to(page, None))
}
