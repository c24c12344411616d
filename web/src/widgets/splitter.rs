//! Boxes that share a space, and the handle between two of them.

use gloo::utils::document;
use web_sys::Element;
use yew::prelude::*;

use crate::browser::set_style;

const KEY_PX: f64 = 32.0;

#[derive(PartialEq, Properties)]
pub struct ShareProps {
    pub id: String,
    pub class: &'static str,
    /// 0 for a box that takes only what it needs.
    pub weight: u16,
    pub children: Html,
}

#[component]
pub fn Share(props: &ShareProps) -> Html {
    let node = use_node_ref();
    use_effect_with((node.clone(), props.weight), |(node, weight)| {
        set_style(node, "flex", &if *weight == 0 { "none".to_owned() } else { format!("{weight} 1 0") });
    });
    html! { <div ref={node} id={props.id.clone()} class={classes!(props.class)}>{ props.children.clone() }</div> }
}

#[derive(Clone, PartialEq, Properties)]
pub struct SplitterProps {
    pub label: String,
    /// The ids and weights of the boxes on either side.
    pub between: [(String, u16); 2],
    pub is_upright: bool,
    /// Gets the first box's share of the two, from 0 to 1.
    pub on_move: Callback<f64>,
}

impl SplitterProps {
    fn sizes(&self) -> [f64; 2] {
        self.between.each_ref().map(|(id, _)| {
            let area = document().get_element_by_id(id).map(|element| element.get_bounding_client_rect());
            area.map_or(1.0, |area| if self.is_upright { area.width() } else { area.height() })
        })
    }

    fn position(&self, event: &PointerEvent) -> f64 {
        f64::from(if self.is_upright { event.client_x() } else { event.client_y() })
    }

    fn shift(&self, [first, second]: [f64; 2], pixels: f64) {
        self.on_move.emit((first + pixels) / (first + second));
    }
}

#[component]
pub fn Splitter(props: &SplitterProps) -> Html {
    let grab = use_mut_ref(|| (0.0, [1.0; 2]));
    let (own, grabbed) = (props.clone(), grab.clone());
    let onpointerdown = move |event: PointerEvent| {
        event.prevent_default();
        event.target_unchecked_into::<Element>().set_pointer_capture(event.pointer_id()).ok();
        grabbed.replace((own.position(&event), own.sizes()));
    };
    let own = props.clone();
    let onpointermove = move |event: PointerEvent| {
        if event.target_unchecked_into::<Element>().has_pointer_capture(event.pointer_id()) {
            let (start, sizes) = *grab.borrow();
            own.shift(sizes, own.position(&event) - start);
        }
    };
    let own = props.clone();
    let onkeydown = move |event: KeyboardEvent| {
        let pixels = match (own.is_upright, &*event.key()) {
            (true, "ArrowLeft") | (false, "ArrowUp") => -KEY_PX,
            (true, "ArrowRight") | (false, "ArrowDown") => KEY_PX,
            _ => return,
        };
        event.prevent_default();
        own.shift(own.sizes(), pixels);
    };
    let [first, second] = props.between.each_ref().map(|&(_, weight)| u32::from(weight));
    html! {
        <div class="splitter" role="separator" tabindex="0" aria-label={props.label.clone()}
            aria-orientation={if props.is_upright { "vertical" } else { "horizontal" }}
            aria-valuenow={(100 * first / (first + second).max(1)).to_string()}
            {onpointerdown} {onpointermove} {onkeydown} />
    }
}
