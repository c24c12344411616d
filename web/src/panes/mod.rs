//! The three columns of panes. Each pane can be folded to its tab, resized and maximised.

mod bar;
mod changes;
mod checks;
mod compare;
mod copies;
mod export;
mod guide;
mod input;
mod lesson;
mod lesson_text;
mod llc_output;
mod log;
mod options;
mod passes;
mod pictures;
mod practice;
mod program;
mod recent;
mod report;
mod step;
mod trace;

use lanescope_protocol::Pane;
use yew::prelude::*;

use crate::commands;
use crate::screen::Screen;
use crate::widgets::{Icon, Share, Splitter, element, text};
use lanescope_model::Action;
use lanescope_model::layout::{self, Arrangement, Slot};

pub fn columns(screen: &Screen) -> Html {
    let all = screen.arrangement();
    let layout = &all.with_usual_widths();
    let (mut widths, id) = (layout::widths(layout), |index| format!("column-{index}"));
    let columns = all.columns();
    let is_open = columns.each_ref().map(|slots| slots.iter().any(|slot| slot.open.is_some()));
    // The stage gets the room of a folded first column.
    let lent = if is_open[0] { 0 } else { widths[0] };
    widths[1] = widths[1].saturating_add(lent);
    let (mut children, mut earlier) = (Vec::new(), None);
    for (index, slots) in columns.iter().enumerate() {
        let splitter = earlier.filter(|_| is_open[index]).map(|earlier: usize| {
            let (between, layout) = ([earlier, index].map(|column| (id(column), widths[column])), layout.clone());
            let on_move = screen.with(move |share| Action::SetLayout(layout::with_widths(&layout, [earlier, index], lent, share)));
            html! { <Splitter label={format!("Width of column {}", earlier + 1)} {between} is_upright=true {on_move} /> }
        });
        let (class, weight) = if is_open[index] { ("column", widths[index]) } else { ("column folded", 0) };
        let content = column(screen, &all, slots);
        children.extend([splitter.unwrap_or_default(), share(id(index), id(index), class, weight, content)]);
        earlier = if is_open[index] { Some(index) } else { earlier };
    }
    // A list without keys is matched from its end; this one always has the same six places.
    element("main", if layout.maximised.is_some() { "columns maximised" } else { "columns" }, children)
}

fn share(key: String, id: String, class: &'static str, weight: u16, content: Html) -> Html {
    html! { <Share {key} {id} {class} {weight}>{ content }</Share> }
}

fn column(screen: &Screen, all: &Arrangement<'_>, slots: &[Slot]) -> Html {
    let id = |pane: Pane| format!("pane-{}", layout::PANES[pane as usize].name);
    let (mut children, mut earlier) = (Vec::new(), None);
    for (position, slot) in slots.iter().enumerate() {
        let open = slot.open.map(|kind| (kind.pane, slot.height));
        if let Some(panes) = earlier.zip(open).map(<[(Pane, u16); 2]>::from) {
            let layout = screen.model.document.look.layout.clone();
            let between = panes.map(|(pane, height)| (id(pane), height));
            let on_move =
                screen.with(move |share| Action::SetLayout(layout::with_heights(&layout, panes, share)));
            let label = format!("Height of {}", layout::PANES[panes[0].0 as usize].title);
            children.push(html! { <Splitter key={label.clone()} label={label.clone()} {between} is_upright=false {on_move} /> });
        }
        // Keyed by its place in the group, so that a tab keeps the focus when it is chosen.
        let key = format!(
            "{}-{}",
            slot.group as u8,
            slots[..position].iter().filter(|it| it.group == slot.group).count()
        );
        let (id, class) =
            open.map_or((format!("folded-{key}"), "slot folded"), |(pane, _)| (id(pane), "slot"));
        let content = [bar::tabs(screen, all, slot)].into_iter().chain(pane(screen, all, slot));
        children.push(share(key, id, class, slot.height, content.collect()));
        earlier = open.or(earlier);
    }
    children.into_iter().collect()
}

fn pane(screen: &Screen, all: &Arrangement<'_>, slot: &Slot) -> Option<Html> {
    let kind = slot.open?;
    Some(html! {
        <section key={kind.name} class="pane" data-view={kind.name} aria-label={kind.title}>
            { text("h2", "unseen", kind.title) }
            { bar::tools(screen, all, slot, kind, tools(screen, kind.pane)) }
            <div class="pane-body">{ body(screen, kind.pane) }</div>
        </section>
    })
}

fn tools(screen: &Screen, pane: Pane) -> Html {
    match pane {
        Pane::Source => commands::SEARCH.icon(screen, Icon::SEARCH, true),
        Pane::Offsets => options::branch_bits(screen),
        Pane::Interference | Pane::Copies => options::colours(screen),
        Pane::Step => practice::switch(screen),
        Pane::Changes => changes::scopes(screen),
        Pane::LessonText => lesson_text::download(screen),
        _ => Html::default(),
    }
}

fn body(screen: &Screen, pane: Pane) -> Html {
    let screen = screen.clone();
    match pane {
        Pane::Source => element("div", "editor", []),
        Pane::Changes => changes::draw(&screen),
        Pane::Options => html! { <options::Options {screen} /> },
        Pane::Log => html! { <log::Log {screen} /> },
        Pane::Program => html! { <program::Program {screen} /> },
        Pane::Passes => html! { <passes::Passes {screen} /> },
        Pane::Report => html! { <report::Report {screen} /> },
        Pane::Trace => html! { <trace::Trace {screen} /> },
        Pane::Guide => html! { <guide::Guide {screen} /> },
        Pane::Lesson => html! { <lesson::Player {screen} /> },
        Pane::LessonText => lesson_text::draw(&screen),
        Pane::Step => step::draw(&screen),
        Pane::Compare => compare::draw(&screen),
        Pane::Copies => html! { <copies::CopyTable {screen} /> },
        Pane::Checks => checks::draw(&screen),
        Pane::Blocks
        | Pane::Registers
        | Pane::Lanes
        | Pane::Interference
        | Pane::Offsets
        | Pane::Dag
        | Pane::Wavefront => pictures::draw(&screen, pane),
    }
}
