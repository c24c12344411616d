//! A button that opens a short list of others. The browser closes it on Esc, or on a click elsewhere.

use web_sys::{Element, HtmlElement};
use yew::prelude::*;

use super::Icon;
use crate::browser::set_style;

#[derive(PartialEq, Properties)]
pub struct MenuProps {
    pub id: String,
    pub label: String,
    pub children: Html,
}

#[component]
pub fn Menu(MenuProps { id, label, children }: &MenuProps) -> Html {
    let list = use_node_ref();
    let own = list.clone();
    let place = move |event: MouseEvent| {
        let corner = event.target_unchecked_into::<Element>().get_bounding_client_rect();
        set_style(
            &own,
            "inset",
            &format!("{}px auto auto {}px", corner.bottom() as i32, corner.right() as i32),
        );
    };
    let own = list.clone();
    let close = move |_| own.cast::<HtmlElement>().iter().for_each(|list| drop(list.hide_popover()));
    html! {
        <>
            <button type="button" class="icon" title={label.clone()} aria-label={label.clone()} popovertarget={id.clone()} onclick={place}>
                { Icon::MORE.draw() }
            </button>
            <div ref={list} id={id.clone()} class="menu" popover="auto" onclick={close}>{ children.clone() }</div>
        </>
    }
}
