//! The precision-recall curves, as a picture.

use plotters::prelude::*;

use super::Evaluation;

/// Paul Tol's muted colours, which stay apart for the colour-blind, after black and red for the first two curves.
const COLORS: [u32; 11] =
    [0x000000, 0xCC3311, 0x332288, 0x88CCEE, 0x44AA99, 0x117733, 0x999933, 0xDDCC77, 0xCC6677, 0x882255, 0xAA4499];

impl Evaluation {
    /// The paper's Figure 4, as SVG.
    pub fn plot(&self) -> String {
        let mut svg = String::new();
        self.draw(SVGBackend::with_string(&mut svg, (860, 560))).expect("drawing to memory cannot fail");
        svg
    }

    fn draw(&self, backend: SVGBackend) -> Result<(), DrawingAreaErrorKind<std::io::Error>> {
        let page = backend.into_drawing_area();
        page.fill(&WHITE)?;
        let (left, legend) = page.split_horizontally(690);
        let most =
            |values: &mut dyn Iterator<Item = &f64>| 0.0..values.fold(1.0_f64, |most, &value| most.max(value)) * 1.05;
        let mut chart = ChartBuilder::on(&left)
            .caption(format!("The nearest 1 to 15 references, over {} photos", self.photos), ("sans-serif", 22))
            .margin(16)
            .x_label_area_size(48)
            .y_label_area_size(60)
            .build_cartesian_2d(
                most(&mut self.weights.iter().flat_map(|curve| &curve.recall)),
                most(&mut self.weights.iter().flat_map(|curve| &curve.precision)),
            )?;
        let font = ("sans-serif", 17);
        chart
            .configure_mesh()
            .max_light_lines(0)
            .label_style(font)
            .x_desc("Recall, %")
            .y_desc("Precision, %")
            .draw()?;

        // Backwards, so that the gallery's own curve lies on top.
        for (index, (curve, color)) in self.weights.iter().zip(COLORS).enumerate().rev() {
            let [_, red, green, blue] = color.to_be_bytes();
            let style = RGBColor(red, green, blue).filled().stroke_width(2);
            let points = curve.recall.iter().copied().zip(curve.precision.iter().copied());
            chart.draw_series(LineSeries::new(points, style).point_size(2))?;
            let y = 70 + 24 * index as i32;
            legend.draw(&PathElement::new([(0, y), (26, y)], style))?;
            legend.draw(&Text::new(curve.name, (34, y - 6), font))?;
        }
        page.present()
    }
}
