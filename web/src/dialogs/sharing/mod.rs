//! A link to the current step, and the step as a file.

mod address;
mod contents;
mod exports;
mod link;

use lanescope_model::Notice;
use lanescope_protocol::{Export, Exported, Product, Share, Side};

pub use exports::Exports;
pub use link::ShareLink;

use crate::engine::Fault;
use crate::screen::Screen;
use crate::{browser, clipboard};

/// The error is a sentence for the user.
fn export(
    screen: &Screen,
    share: Option<Share>,
    product: Product,
) -> impl Future<Output = Result<Exported, String>> + use<> {
    let answer = share.map(|share| screen.engine.ask(Export { share, product }));
    async move {
        answer.ok_or("There is no run to export.")?.await.map_err(|fault| match fault {
            Fault::Refused(reason) => reason,
            Fault::Stopped => "The engine stopped before the export was ready.".to_owned(),
        })
    }
}

fn download(screen: &Screen, share: Option<Share>, product: Product) {
    let is_second =
        product != Product::Report && share.as_ref().is_some_and(|share| share.side == Side::Second);
    let exported = export(screen, share, product);
    screen.spawn(async move |screen| match exported.await {
        Ok(Exported { extension, text }) => {
            let kind = if product == Product::Test { "-test" } else { "" };
            let side = if is_second { "-b" } else { "" };
            browser::download_text(&format!("{}{side}{kind}.{extension}", screen.model.file_stem()), &text)
        }
        Err(reason) => screen.tell(Notice::Passing(reason)),
    });
}

fn copy(screen: &Screen, share: Option<Share>, product: Product) {
    let exported = export(screen, share, product);
    clipboard::copy(screen, async { Ok(exported.await?.text) });
}
