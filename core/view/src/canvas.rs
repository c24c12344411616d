//! Turns shapes and text into SVG. This is the one place where users' text becomes markup.
//!
//! All shapes of one ink form one path, which keeps the page's DOM small. Coordinates are written
//! relative to the layer and cut off at its edge, as browsers lose precision on large ones.

use super::{Action, Anchor, Layer, Point, Rect, Spot};
use crate::sorting::Sorting;

/// The width of a character of monospaced text, as a share of the font size.
const ADVANCE: f64 = 0.605;
pub const FONT: f64 = 12.0;
pub const CHAR: f64 = FONT * ADVANCE;
/// The same for class `small`.
pub const SMALL_CHAR: f64 = CHAR * 0.8;

/// A depth, and a class of `static/styles/pictures.css`. Text lies above every ink.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub struct Ink(pub u8, pub &'static str);

pub const PAPER: Ink = Ink(0, "paper");
pub const PANEL: Ink = Ink(1, "panel");
pub const TITLE_BAR: Ink = Ink(2, "title");
pub const STEP_TINT: Ink = Ink(4, "step-tint");
pub const GOOD_TINT: Ink = Ink(5, "good-tint");
pub const BAD_TINT: Ink = Ink(5, "bad-tint");
pub const CHOSEN_TINT: Ink = Ink(6, "chosen-tint");
pub const RULE: Ink = Ink(8, "rule");
pub const STRONG_RULE: Ink = Ink(9, "strong-rule");
pub const FRAME: Ink = Ink(20, "frame");
const SIGN: Ink = Ink(30, "sign");
pub const STEP_FRAME: Ink = Ink(39, "step-frame");
pub const CHOSEN_FRAME: Ink = Ink(40, "chosen-frame");

pub struct Canvas {
    anchor: Anchor,
    area: Rect,
    font: f64,
    paths: Vec<(Ink, String)>,
    texts: String,
    spots: Vec<Spot>,
}

impl Canvas {
    pub fn new(anchor: Anchor, area: Rect) -> Canvas {
        let area = Rect::new(area.x.floor(), area.y.floor(), area.width.ceil(), area.height.ceil());
        Canvas { anchor, area, font: FONT, paths: Vec::new(), texts: String::new(), spots: Vec::new() }
    }

    /// A layer that hides what scrolls beneath it.
    pub fn opaque(anchor: Anchor, area: Rect) -> Canvas {
        let mut canvas = Canvas::new(anchor, area);
        canvas.rect(PAPER, canvas.area);
        canvas
    }

    pub fn with_font(self, font: f64) -> Canvas {
        Canvas { font, ..self }
    }

    pub fn area(&self) -> Rect {
        self.area
    }

    pub fn char_width(&self) -> f64 {
        self.font * ADVANCE
    }

    fn bounds(&self) -> Rect {
        self.area.grown(16.0, 16.0)
    }

    fn path(&mut self, ink: Ink) -> &mut String {
        let place = self.paths.iter().position(|(known, _)| *known == ink).unwrap_or_else(|| {
            self.paths.push((ink, String::new()));
            self.paths.len() - 1
        });
        &mut self.paths[place].1
    }

    fn draw(&mut self, ink: Ink, verb: char, points: &[Point]) {
        let (area, path) = (self.area, self.path(ink));
        path.push(verb);
        for point in points {
            push_number(path, point.x - area.x);
            path.push(' ');
            push_number(path, point.y - area.y);
            path.push(' ');
        }
    }

    pub fn polygon(&mut self, ink: Ink, corners: &[Point]) {
        self.draw(ink, 'M', corners);
        self.draw(ink, 'z', &[]);
    }

    pub fn rect(&mut self, ink: Ink, rect: Rect) {
        if rect.meets(self.bounds()) {
            let rect = rect.clipped(self.bounds());
            let (start, width, height) = (Point::new(rect.x, rect.y), rect.width, rect.height);
            self.polygon(
                ink,
                &[start, start.moved(width, 0.0), start.moved(width, height), start.moved(0.0, height)],
            );
        }
    }

    /// Horizontal and vertical stretches, with corners rounded by up to `radius`.
    pub fn route(&mut self, ink: Ink, points: &[Point], radius: f64) {
        let bounds = self.bounds();
        let near = |point: Point| bounds.nearest(point);
        let toward = |corner: Point, other: Point| {
            let reach = |distance: f64| (distance / 2.0).clamp(-radius, radius);
            corner.moved(reach(other.x - corner.x), reach(other.y - corner.y))
        };
        let [first, .., last] = *points else { return };
        self.draw(ink, 'M', &[near(first)]);
        for turn in points.windows(3) {
            let corner = near(turn[1]);
            self.draw(ink, 'L', &[toward(corner, near(turn[0]))]);
            if radius > 0.0 {
                self.draw(ink, 'Q', &[corner, toward(corner, near(turn[2]))]);
            }
        }
        self.draw(ink, 'L', &[near(last)]);
    }

    /// A horizontal line across the layer.
    pub fn level(&mut self, ink: Ink, y: f64) {
        let y = y.floor() + 0.5;
        self.route(ink, &[Point::new(self.area.x, y), Point::new(self.area.right(), y)], 0.0);
    }

    /// A vertical line down the layer.
    pub fn upright(&mut self, ink: Ink, x: f64) {
        let x = x.floor() + 0.5;
        self.route(ink, &[Point::new(x, self.area.y), Point::new(x, self.area.bottom())], 0.0);
    }

    /// `shape` is path data, relative to `at`.
    pub fn glyph(&mut self, ink: Ink, at: Point, shape: &'static str) {
        if self.bounds().holds(at) {
            self.draw(ink, 'M', &[at]);
            self.path(ink).push_str(shape);
        }
    }

    /// A triangle that points down if something is open, and right if not.
    pub fn disclosure(&mut self, at: Point, is_open: bool) {
        self.glyph(SIGN, at, if is_open { "m-4-2h8l-4 5z" } else { "m-2-4l5 4l-5 4z" });
    }

    /// `at` is halfway up the text.
    pub fn text(&mut self, class: &'static str, at: Point, text: &str) {
        self.runs(class, at, [("", text)]);
    }

    /// One line of text, in parts that each have a class or none.
    pub fn runs<'a>(
        &mut self,
        class: &'static str,
        at: Point,
        runs: impl IntoIterator<Item = (&'static str, &'a str)>,
    ) {
        if !(self.bounds().y..=self.bounds().bottom()).contains(&at.y) {
            return;
        }
        let drop = self.font * if class.contains("small") { 0.28 } else { 0.35 };
        self.open_text(class, "\" x=\"", at.moved(0.0, drop), "\" y=\"", "\">");
        for (class, text) in runs {
            if class.is_empty() {
                push_escaped(&mut self.texts, text);
            } else {
                self.texts.extend(["<tspan class=\"", class, "\">"]);
                push_escaped(&mut self.texts, text);
                self.texts.push_str("</tspan>");
            }
        }
        self.texts.push_str("</text>\n");
    }

    /// Text that reads upwards from `at`.
    pub fn turned_text(&mut self, class: &'static str, at: Point, text: &str) {
        self.open_text(class, "\" transform=\"translate(", at.moved(3.4, 0.0), " ", ") rotate(-90)\">");
        push_escaped(&mut self.texts, text);
        self.texts.push_str("</text>\n");
    }

    fn open_text(&mut self, class: &'static str, before: &str, at: Point, between: &str, after: &str) {
        self.texts.extend(["<text class=\"", class, before]);
        push_number(&mut self.texts, at.x - self.area.x);
        self.texts.push_str(between);
        push_number(&mut self.texts, at.y - self.area.y);
        self.texts.push_str(after);
    }

    /// Later spots lie above earlier ones.
    pub fn spot(&mut self, area: Rect, click: Action, hover: impl FnOnce() -> String) {
        if area.meets(self.area) {
            let area = area.clipped(self.area);
            let area = Rect::new(area.x.round(), area.y.round(), area.width.ceil(), area.height.ceil());
            self.spots.push(Spot { area, hover: hover(), click });
        }
    }

    pub fn finish(mut self) -> Layer {
        let (width, height) = (self.area.width as i64, self.area.height as i64);
        let mut markup = format!(r#"<svg width="{width}" height="{height}" font-size=""#);
        push_number(&mut markup, self.font);
        markup.push_str("\">");
        self.paths.order_by_key(|&(ink, _)| ink);
        for (Ink(_, class), path) in &self.paths {
            markup.extend(["<path class=\"", class, "\" d=\"", path, "\"/>"]);
        }
        markup.extend([self.texts.as_str(), "</svg>"]);
        Layer { anchor: self.anchor, area: self.area, markup, spots: self.spots }
    }
}

/// To a tenth, and several times as fast as formatting a float.
fn push_number(out: &mut String, number: f64) {
    let tenths = (number.abs() * 10.0).round() as u32;
    if number < 0.0 {
        out.push('-');
    }
    out.push_str(itoa::Buffer::new().format(tenths / 10));
    if let digit @ 1.. = (tenths % 10) as u8 {
        out.extend(['.', char::from(b'0' + digit)]);
    }
}

fn push_escaped(out: &mut String, text: &str) {
    for letter in text.chars() {
        match letter {
            '&' => out.push_str("&amp;"),
            '<' => out.push_str("&lt;"),
            '>' => out.push_str("&gt;"),
            '\t' => out.push(' '),
            // XML has no way to write these.
            '\0'..' ' | '\u{FFFE}' | '\u{FFFF}' => out.push(char::REPLACEMENT_CHARACTER),
            _ => out.push(letter),
        }
    }
}

/// `text`, cut to `room` characters with an ellipsis if it has more.
pub fn fitted(text: &str, room: usize) -> String {
    match text.chars().nth(room) {
        None => text.to_owned(),
        Some(_) => text.chars().take(room.saturating_sub(1)).chain(['…']).collect(),
    }
}

/// `1 block`, `2 blocks`.
pub fn counted(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}
