//! What a click on a tab does.

use lanescope_model::Model;
use lanescope_model::layout::Arrangement;
use lanescope_protocol::Pane;

fn is_open_after_click(model: &mut Model, pane: Pane) -> bool {
    model.document.look.layout = Arrangement::new(model, &[]).with_tab(pane);
    Arrangement::new(model, &[]).is_open(pane)
}

#[test]
fn a_tab_folds_any_pane_but_the_last_on_the_stage() {
    let mut model = Model::new("page".to_owned());
    assert!(is_open_after_click(&mut model, Pane::Lanes));
    assert!(!is_open_after_click(&mut model, Pane::Step));
    model.document.look.layout = Arrangement::new(&model, &[]).with_also(Pane::Offsets);
    assert!(!is_open_after_click(&mut model, Pane::Lanes));
    assert!(is_open_after_click(&mut model, Pane::Offsets));
}
