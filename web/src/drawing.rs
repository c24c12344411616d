//! SVG documents that the page puts together itself: lines of text, and two pictures side by side.

const ROW: usize = 18;
const MARGIN: usize = 12;

/// Each line has the class of the band behind it, or none. Longer lines than `columns` are wrapped.
pub fn of_lines(lines: &[(&str, String)], columns: usize) -> String {
    let (mut body, mut rows, mut longest) = (String::new(), 0, 0);
    for (band, line) in lines {
        let line: Vec<char> = line.chars().filter(|c| !c.is_control()).collect();
        for piece in line.chunks(columns).chain(line.is_empty().then_some(&[][..])) {
            let y = 8 + ROW * rows;
            if !band.is_empty() {
                body += &format!(r#"<rect class="{band}" y="{y}" width="100%" height="{ROW}"/>"#);
            }
            body += &text(MARGIN, y, &String::from_iter(piece));
            (rows, longest) = (rows + 1, longest.max(piece.len()));
        }
    }
    document(2 * MARGIN + 73 * longest / 10, 16 + ROW * rows, &body)
}

/// The pictures of a comparison, each under its letter.
pub fn side_by_side(pictures: &[String]) -> String {
    if let [only] = pictures {
        return only.clone();
    }
    let (mut body, mut x, mut height, top) = (String::new(), 0, 0, ROW + 8);
    for (picture, title) in pictures.iter().zip(["Run A", "Run B"]) {
        let size = |name| picture.split_once(name)?.1.split('"').next()?.parse::<usize>().ok();
        body += &text(x + MARGIN, 4, title);
        body += &format!(r#"<g transform="translate({x} {top})">{picture}</g>"#);
        x += size(" width=\"").unwrap_or(0) + MARGIN;
        height = height.max(size(" height=\"").unwrap_or(0));
    }
    document(x, top + height, &body)
}

/// Browsers keep spaces only if the text's own element says so.
fn text(x: usize, top: usize, words: &str) -> String {
    let escaped = words.replace('&', "&amp;").replace('<', "&lt;");
    format!(r#"<text class="line-of-text" xml:space="preserve" x="{x}" y="{}">{escaped}</text>"#, top + 13)
}

fn document(width: usize, height: usize, body: &str) -> String {
    let size = format!(r#"width="{width}" height="{height}""#);
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" {size}><rect class="paper" {size}/>{body}</svg>"#)
}
