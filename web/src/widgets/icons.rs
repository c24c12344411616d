//! Line icons on a grid of 16.

use yew::prelude::*;

#[derive(Clone, Copy)]
pub struct Icon(&'static str);

impl Icon {
    pub const FIRST: Icon = Icon("M4 3.5v9M12 3.5 7 8l5 4.5");
    pub const PREVIOUS: Icon = Icon("M10.5 3.5 5.5 8l5 4.5");
    pub const NEXT: Icon = Icon("M5.5 3.5l5 4.5-5 4.5");
    pub const LAST: Icon = Icon("M12 3.5v9M4 3.5 9 8l-5 4.5");
    pub const PLAY: Icon = Icon("M5 3v10l8-5z");
    pub const PAUSE: Icon = Icon("M5.5 3.5v9M10.5 3.5v9");
    pub const MORE: Icon = Icon("M3 8h.6M7.7 8h.6M12.4 8h.6");
    pub const MAXIMISE: Icon = Icon("M9.5 3H13v3.5M6.5 13H3V9.5M13 3 9.5 6.5M3 13l3.5-3.5");
    pub const RESTORE: Icon = Icon("M13 6.5H9.5V3M3 9.5h3.5V13M13 3 9.5 6.5M3 13l3.5-3.5");
    pub const CLOSE: Icon = Icon("M4 4l8 8M12 4l-8 8");
    pub const SEARCH: Icon = Icon("M11 7a4 4 0 1 1-8 0 4 4 0 0 1 8 0zM10 10l3.5 3.5");
    pub const COMMAND: Icon = Icon("M3 4.5 6.5 8 3 11.5M8.5 12H13");
    pub const THEME: Icon = Icon("M13.5 9.5A5.6 5.6 0 0 1 6.5 2.5a5.7 5.7 0 1 0 7 7z");
    pub const HELP: Icon = Icon("M5.5 5.5a2.5 2.5 0 1 1 3.7 2.2C8.4 8.1 8 8.6 8 9.7M8 12.7v.1");
    pub const COPY: Icon = Icon("M6 6h7.5v7.5H6zM10 3.5v-1H2.5V10h1");

    pub fn draw(self) -> Html {
        html! { <svg class="glyph" viewBox="0 0 16 16" aria-hidden="true"><path d={self.0} /></svg> }
    }
}
