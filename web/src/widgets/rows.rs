//! A long list of which only the rows near the screen exist.

use std::ops::Range;

use web_sys::Element;
use yew::prelude::*;

use crate::browser::{ResizeListener, set_style};

/// As in `.row` of the styles.
const ROW_PX: usize = 20;
/// What a list holds until it knows its height.
pub const FIRST_ROWS: Range<usize> = 0..40;

#[derive(PartialEq, Properties)]
pub struct RowsProps {
    pub label: &'static str,
    pub total: usize,
    /// The positions of `children`.
    pub held: Range<usize>,
    /// Scrolled into view whenever it changes, unless it is `usize::MAX`. The second number only tells changes apart.
    pub reveal: (usize, usize),
    /// Gets the rows that are wanted, once others than those held come near the screen.
    pub on_miss: Callback<Range<usize>>,
    pub children: Html,
}

#[component]
pub fn Rows(props: &RowsProps) -> Html {
    let (scroller, content) = (use_node_ref(), use_node_ref());
    let node = content.clone();
    use_effect_with((props.total, props.held.start), move |&(total, first)| {
        set_style(&node, "height", &format!("{}px", total * ROW_PX));
        set_style(&node, "padding-top", &format!("{}px", first.min(total) * ROW_PX));
    });
    let node = scroller.clone();
    use_effect_with(props.reveal, move |&(row, _)| {
        let Some(element) = node.cast::<Element>().filter(|_| row != usize::MAX) else { return };
        let (top, height) = ((row * ROW_PX) as i32, element.client_height());
        if !(element.scroll_top()..=element.scroll_top() + height - ROW_PX as i32).contains(&top) {
            element.set_scroll_top(top - height / 2);
        }
    });
    let (node, total, held, on_miss) =
        (scroller.clone(), props.total, props.held.clone(), props.on_miss.clone());
    let check = Callback::from(move |()| {
        let wanted = node.cast().and_then(|element| missing(&element, &held, total));
        wanted.into_iter().for_each(|wanted| on_miss.emit(wanted));
    });
    let (node, onscroll) = (scroller.clone(), check.reform(|_| ()));
    // A new listener is also called once, in the next frame.
    use_effect_with((total, props.held.clone(), props.on_miss.clone()), move |_| {
        let listener = node.cast().map(|element| ResizeListener::new(&element, move || check.emit(())));
        move || drop(listener)
    });
    html! {
        <div ref={scroller} class="scroller" tabindex="0" role="group" aria-label={props.label} {onscroll}>
            <div ref={content} class="rows">{ props.children.clone() }</div>
        </div>
    }
}

/// Over twice the visible rows, so that they cover the screen if centred on any visible row.
fn missing(scroller: &Element, held: &Range<usize>, total: usize) -> Option<Range<usize>> {
    let (top, count) =
        (scroller.scroll_top().max(0) as usize / ROW_PX, scroller.client_height() as usize / ROW_PX + 2);
    let around = |spare: usize| top.saturating_sub(spare)..top + count + spare;
    let near = around(2);
    (near.start < held.start || near.end.min(total) > held.end).then(|| around(count / 2 + 8))
}
