//! A long list of which only the rows near the screen exist.

use gloo::utils::window;
use web_sys::Element;
use yew::prelude::*;

use crate::browser::set_style;

/// As in `.row` of the styles.
const ROW_PX: usize = 20;
/// Rows are asked for in runs of this many, so most scrolling asks for nothing.
const RUN: usize = 16;

/// How many rows from the first fill any pane, with a run to spare on either side.
pub fn rows_on_screen() -> usize {
    let height = window().inner_height().ok().and_then(|height| height.as_f64()).unwrap_or(0.0);
    height as usize / ROW_PX + 2 * RUN
}

#[derive(PartialEq, Properties)]
pub struct RowsProps {
    pub label: &'static str,
    pub total: usize,
    /// The position of the first of `children`.
    pub first: usize,
    /// Scrolled into view whenever it changes. The second number only tells changes apart.
    pub reveal: (usize, usize),
    /// Gets the `first` that is wanted.
    pub on_scroll: Callback<usize>,
    pub children: Html,
}

#[component]
pub fn Rows(props: &RowsProps) -> Html {
    let (scroller, content) = (use_node_ref(), use_node_ref());
    let node = content.clone();
    use_effect_with((props.total, props.first), move |&(total, first)| {
        set_style(&node, "height", &format!("{}px", total * ROW_PX));
        set_style(&node, "padding-top", &format!("{}px", first.min(total) * ROW_PX));
    });
    let node = scroller.clone();
    use_effect_with(props.reveal, move |&(row, _)| {
        let Some(element) = node.cast::<Element>() else { return };
        let (top, height) = ((row * ROW_PX) as i32, element.client_height());
        if !(element.scroll_top()..=element.scroll_top() + height - ROW_PX as i32).contains(&top) {
            element.set_scroll_top(top - height / 2);
        }
    });
    let onscroll = props.on_scroll.reform(|event: Event| {
        let row = event.target_unchecked_into::<Element>().scroll_top().max(0) as usize / ROW_PX;
        (row / RUN).saturating_sub(1) * RUN
    });
    html! {
        <div ref={scroller} class="scroller" tabindex="0" role="group" aria-label={props.label} {onscroll}>
            <div ref={content} class="rows">{ props.children.clone() }</div>
        </div>
    }
}
