//! The step chart of occupancy against one slider. The style sheet colours it and stretches it to fit.

use plotters::prelude::*;

const SIZE: (u32, u32) = (1000, 200);

/// `points` are values, ascending, with their occupancy in percent.
pub fn step_chart(points: &[(u32, f64)]) -> String {
    let mut svg = String::new();
    match draw(&mut svg, points) {
        Some(()) => svg.replacen("<svg", r#"<svg preserveAspectRatio="none""#, 1),
        None => String::new(),
    }
}

fn draw(svg: &mut String, points: &[(u32, f64)]) -> Option<()> {
    let (least, most) = (f64::from(points.first()?.0), f64::from(points.last()?.0));
    let most = most.max(least + 1.0);
    // A cliff comes just after the last value that still fits.
    let corners = points.windows(2).filter(|pair| pair[0].1 != pair[1].1);
    let corners =
        corners.flat_map(|pair| [(f64::from(pair[0].0), pair[0].1), (f64::from(pair[0].0), pair[1].1)]);
    let line: Vec<_> =
        [(least, points.first()?.1)].into_iter().chain(corners).chain([(most, points.last()?.1)]).collect();
    let area = SVGBackend::with_string(svg, SIZE).into_drawing_area();
    let chart = ChartBuilder::on(&area).build_cartesian_2d(least..most, 0.0..100.0).ok()?;
    let under: Vec<_> = line.iter().copied().chain([(most, 0.0), (least, 0.0)]).collect();
    chart.plotting_area().draw(&Polygon::new(under, BLACK)).ok()?;
    chart.plotting_area().draw(&PathElement::new(line, BLACK)).ok()?;
    area.present().ok()
}
