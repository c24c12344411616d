//! The Export dialog.

use lanescope_protocol::{Export, Product, Share, Side, VetExport};
use yew::prelude::*;

use super::address::use_address;
use super::contents::{Contents, part, preview, use_contents};
use super::{copy, download};
use crate::dialogs::said;
use crate::engine::use_answer;
use crate::screen::{Screen, ScreenProps};
use crate::widgets::{element, prose, text, toggle};

const PRODUCTS: [(Product, &str, &str); 3] = [
    (Product::Test, "Test", "The function before this step, with a RUN line for its pass."),
    (Product::Output, "Code", "The function after this step, with the IR that it refers to."),
    (Product::Report, "Bug report", "Markdown with the reason, the diff, and a link."),
];

#[component]
pub fn Exports(ScreenProps { screen }: &ScreenProps) -> Html {
    let (address, _) = use_address();
    let Contents { share, obstacle, view, .. } =
        use_contents(screen, &address, "Inside the bug report's link");
    let (shown, side) = (use_state(|| Product::Report), use_state(Side::default));
    let share = share.map(|share| Share { side: *side, ..share });
    let choice = |&own: &Side| {
        let choose = side.setter();
        toggle(
            "chip",
            ["Run A", "Run B"][own as usize].into(),
            *side == own,
            Callback::from(move |_| choose.set(own)),
        )
    };
    let sides = (screen.model.sides().len() > 1).then(|| {
        let chips = element("div", "segments", screen.model.sides().iter().map(choice));
        element(
            "div",
            "actions",
            [
                text("span", "muted spring", "The bug report has both runs. The test and the code are of"),
                chips,
            ],
        )
    });
    let asked =
        share.clone().filter(|_| *shown != Product::Report).map(|share| Export { share, product: *shown });
    let exported =
        use_answer(&screen.engine, asked.clone()).filter(|answer| Some(&answer.0) == asked.as_ref());
    let exactly = |title| {
        let content = exported.as_ref().map(|answer| part(title, &answer.1.text));
        preview(title, Html::default(), content.unwrap_or_default())
    };
    let view = match *shown {
        Product::Test => exactly("Inside the test"),
        Product::Output => exactly("Inside the code"),
        _ => view,
    };
    let vetted = use_answer(&screen.engine, screen.model.frame(*side).map(VetExport));
    let warning = vetted.and_then(|answer| Some(element("p", "warn", [prose(answer.1.as_ref()?)])));
    let rows = PRODUCTS.map(|(product, title, words)| {
        let show = shown.setter();
        let is_shown = (*shown == product).to_string();
        let onclick = Callback::from(move |_| show.set(product));
        let show = html! {
            <button type="button" aria-label={format!("Show: {title}")} aria-pressed={is_shown} {onclick}>{ "Show" }</button>
        };
        let action = |verb: &str, deliver: fn(&Screen, Option<Share>, Product)| {
            let share = share.clone();
            let onclick = screen.call(move |screen, _| deliver(screen, share.clone(), product));
            html! { <button type="button" aria-label={format!("{verb}: {title}")} {onclick}>{ verb }</button> }
        };
        let about = element("div", "spring", [text("strong", "", title), text("p", "muted", words)]);
        element("div", "actions product", [about, show, action("Copy", copy), action("Download", download)])
    });
    let advice =
        obstacle.map(|obstacle| text("p", "warn", format!("{obstacle} Attach the HTML file from Share.")));
    let hint = text("p", "muted", "For a picture, use Save as in the menu of its pane.");
    [sides.unwrap_or_default(), warning.unwrap_or_default()]
        .into_iter()
        .chain(rows)
        .chain([view])
        .chain(advice)
        .chain([hint, said(screen)])
        .collect()
}
