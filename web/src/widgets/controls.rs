//! Form controls and the modal dialog.

use web_sys::{HtmlDialogElement, HtmlInputElement, HtmlSelectElement};
use yew::prelude::*;

use super::{Icon, element, icon_button, text};

#[derive(PartialEq, Properties)]
pub struct SelectProps {
    pub label: &'static str,
    /// Offered too, if `options` lacks it. The empty value is shown as "default".
    pub value: String,
    pub options: Vec<String>,
    /// The tooltip, in place of the value.
    #[prop_or_default]
    pub hint: Option<String>,
    pub on_change: Callback<String>,
}

#[component]
pub fn Select(props: &SelectProps) -> Html {
    let node = use_node_ref();
    let unlisted = Some(&props.value).filter(|value| !props.options.contains(value));
    let names: Vec<String> = unlisted.into_iter().chain(&props.options).cloned().collect();
    let (select, value) = (node.clone(), props.value.clone());
    use_effect(move || {
        let select = select.cast::<HtmlSelectElement>().filter(|select| select.value() != value);
        select.iter().for_each(|select| select.set_value(&value));
    });
    let onchange =
        props.on_change.reform(|event: Event| event.target_unchecked_into::<HtmlSelectElement>().value());
    html! {
        <label class="choice">
            { text("span", "", props.label) }
            <select ref={node} aria-label={props.label} title={props.hint.clone().unwrap_or_else(|| props.value.clone())} {onchange}><Options {names} /></select>
        </label>
    }
}

#[derive(PartialEq, Properties)]
struct OptionsProps {
    names: Vec<String>,
}

/// A component, so that a step does not render hundreds of options anew.
#[component]
fn Options(OptionsProps { names }: &OptionsProps) -> Html {
    let option = |name: &String| {
        html! { <option value={name.clone()}>{ if name.is_empty() { "default" } else { name } }</option> }
    };
    names.iter().map(option).collect()
}

#[derive(PartialEq, Properties)]
pub struct FieldProps {
    pub label: AttrValue,
    pub value: String,
    #[prop_or_default]
    pub placeholder: AttrValue,
    /// Called on Enter, and when the field is left.
    pub on_change: Callback<String>,
}

/// A line of text. A render never overwrites what is being typed, unless `value` itself has changed.
#[component]
pub fn Field(props: &FieldProps) -> Html {
    let node = use_node_ref();
    let input = node.clone();
    use_effect_with(props.value.clone(), move |value| {
        input.cast::<HtmlInputElement>().iter().for_each(|input| input.set_value(value));
    });
    let value = props.value.clone();
    let onchange = props.on_change.reform(move |event: Event| {
        // If what was typed is not taken, no render will put the value back.
        let input = event.target_unchecked_into::<HtmlInputElement>();
        let typed = input.value();
        input.set_value(&value);
        typed
    });
    let onkeydown = |event: KeyboardEvent| {
        if matches!(&*event.key(), "Enter" | "Escape") {
            event.target_unchecked_into::<HtmlInputElement>().blur().ok();
        }
    };
    html! {
        <input ref={node} type="text" class="code" spellcheck="false" autocomplete="off"
            aria-label={&props.label} placeholder={&props.placeholder} {onchange} {onkeydown} />
    }
}

pub fn checkbox(label: Html, checked: bool, on_change: Callback<bool>) -> Html {
    let onchange =
        on_change.reform(|event: Event| event.target_unchecked_into::<HtmlInputElement>().checked());
    html! { <label class="check"><input type="checkbox" {checked} {onchange} />{ label }</label> }
}

#[derive(PartialEq, Properties)]
pub struct ModalProps {
    pub title: &'static str,
    pub on_close: Callback<()>,
    pub children: Html,
}

/// The browser's own dialog holds the focus, and gives it back when it closes.
#[component]
pub fn Modal(props: &ModalProps) -> Html {
    let node = use_node_ref();
    use_effect_with(node.clone(), |node| {
        let dialog = node.cast::<HtmlDialogElement>();
        dialog.iter().for_each(|dialog| drop(dialog.show_modal()));
        move || dialog.iter().for_each(HtmlDialogElement::close)
    });
    let (backdrop, on_close) = (node.clone(), props.on_close.clone());
    let onmousedown = move |event: MouseEvent| {
        if event.target_dyn_into() == backdrop.get() {
            on_close.emit(());
        }
    };
    let close = icon_button(Icon::CLOSE, "Close".to_owned(), true, props.on_close.reform(|_| ()));
    html! {
        <dialog ref={node} aria-label={props.title} oncancel={props.on_close.reform(|_| ())} {onmousedown}>
            { element("div", "dialog-head", [text("h2", "", props.title), close]) }
            { element("div", "dialog-body", [props.children.clone()]) }
        </dialog>
    }
}
