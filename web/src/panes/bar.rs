//! The bar above a pane: the tabs of its group, and its own tools.

use lanescope_model::Action;
use lanescope_model::layout::{Arrangement, PaneKind, Slot};
use lanescope_protocol::{Layout, Pane};
use yew::prelude::*;

use super::export;
use crate::screen::Screen;
use crate::widgets::{Icon, Menu, button, element, icon_button, text, truth};

/// Each pane is one `data-view` element: the pane itself if it is open, and otherwise its tab.
pub fn tabs(screen: &Screen, all: &Arrangement<'_>, slot: &Slot) -> Html {
    let tab = |kind: &&'static PaneKind| {
        let is_open = all.is_open(kind.pane);
        let onclick = screen.on(Action::SetLayout(all.with_tab(kind.pane)));
        // The editor lives on while it is folded.
        let editor = (!is_open && kind.pane == Pane::Source).then(|| element("div", "editor", []));
        html! {
            <div key={kind.name} class="tab" data-view={(!is_open).then_some(kind.name)}>
                <button type="button" aria-expanded={truth(is_open)} {onclick}>{ kind.title }</button>
                { editor }
            </div>
        }
    };
    html! { <div key="tabs" class="tabs">{ for slot.tabs.iter().map(tab) }</div> }
}

pub fn tools(screen: &Screen, all: &Arrangement<'_>, slot: &Slot, kind: &PaneKind, own: Html) -> Html {
    let layout = &screen.model.document.look.layout;
    let maximised = Some(kind.pane).filter(|_| layout.maximised.is_none());
    let (icon, verb) =
        if maximised.is_some() { (Icon::MAXIMISE, "Maximise") } else { (Icon::RESTORE, "Restore") };
    let resize = screen.on(Action::SetLayout(Layout { maximised, ..layout.clone() }));

    let save = export::buttons(screen, kind.pane);
    let save = (save != Html::default()).then(|| element("div", "save", [text("span", "", "Save as"), save]));
    let has_room = !screen.model.room.is_narrow && maximised.is_some();
    let also = slot.tabs.iter().filter(|other| has_room && other.pane != kind.pane).map(|other| {
        let open = screen.on(Action::SetLayout(all.with_also(other.pane)));
        button("quiet", format!("Show {} too", other.title).into(), open)
    });
    let entries: Vec<Html> = save.into_iter().chain(also).collect();
    let menu = (!entries.is_empty()).then(|| {
        html! { <Menu id={format!("menu-{}", kind.name)} label={format!("More for {}", kind.title)}>{ entries }</Menu> }
    });
    let resize = icon_button(icon, format!("{verb} {}", kind.title), true, resize);
    element("div", "tools", [own, menu.unwrap_or_default(), resize])
}
