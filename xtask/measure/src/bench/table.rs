//! Markdown tables, printed a row at a time, and the arithmetic of their cells.

use std::time::Instant;

use super::inputs::Input;

pub fn head(title: &str, columns: &[&str]) {
    println!("\n### {title}\n\n| {} |\n|{}", columns.join(" | "), " --- |".repeat(columns.len()));
}

pub fn row(input: &Input, cells: impl IntoIterator<Item = String>) {
    line([input.family.clone(), input.instructions.to_string()].into_iter().chain(cells));
}

pub fn line(cells: impl IntoIterator<Item = String>) {
    println!("| {} |", Vec::from_iter(cells).join(" | "));
}

/// A figure that could not be taken is NaN.
pub fn cell(figure: f64) -> String {
    if figure.is_finite() { format!("{figure:.1}") } else { "-".to_owned() }
}

pub fn elapsed_ms(since: Instant) -> f64 {
    since.elapsed().as_secs_f64() * 1e3
}

/// The value that `share` of the values do not exceed; NaN if there are none.
pub fn percentile(values: impl IntoIterator<Item = f64>, share: f64) -> f64 {
    let mut values: Vec<f64> = values.into_iter().collect();
    values.sort_by(f64::total_cmp);
    let rank = (share * values.len() as f64).ceil() as usize;
    values.get(rank.saturating_sub(1)).copied().unwrap_or(f64::NAN)
}

pub fn median(values: impl IntoIterator<Item = f64>) -> f64 {
    percentile(values, 0.5)
}

/// How much a cost would grow for ten times the input, if it goes on as it does between two sizes.
pub fn growth_per_tenfold(small: (usize, f64), large: (usize, f64)) -> f64 {
    (large.1 / small.1).powf(1.0 / (large.0 as f64 / small.0 as f64).log10())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn percentiles_take_the_nearest_rank() {
        assert_eq!(median([3.0, 1.0, 2.0]), 2.0);
        assert_eq!(percentile((1..=100).map(f64::from), 0.95), 95.0);
    }

    #[test]
    fn a_quadratic_cost_grows_a_hundredfold() {
        assert!((growth_per_tenfold((100, 1.0), (300, 9.0)) - 100.0).abs() < 1e-6);
    }
}
