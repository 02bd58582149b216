//! GrabCut's colour model: a mixture of Gaussians in RGB, each pixel given to one of them.

use std::array::from_fn;

pub type Color = [f32; 3];
type Matrix = [[f64; 3]; 3];

const COMPONENTS: usize = 5;
/// Added to each variance, so that flat colours have a density.
const LEAST_VARIANCE: f64 = 1.0;

#[derive(Clone, Copy, Default)]
struct Moments {
    count: f64,
    sums: [f64; 3],
    products: Matrix,
}

impl Moments {
    /// The moments of each group of colours.
    fn of(colors: &[Color], mut group: impl FnMut(usize, Color) -> usize) -> [Self; COMPONENTS] {
        let mut groups = [Self::default(); COMPONENTS];
        for (index, &color) in colors.iter().enumerate() {
            let moments = &mut groups[group(index, color)];
            let color = color.map(f64::from);
            moments.count += 1.0;
            moments.sums = from_fn(|i| moments.sums[i] + color[i]);
            moments.products = from_fn(|i| from_fn(|j| moments.products[i][j] + color[i] * color[j]));
        }
        groups
    }

    fn mean(&self) -> [f64; 3] {
        self.sums.map(|sum| sum / self.count.max(1.0))
    }

    fn covariance(&self) -> Matrix {
        let mean = self.mean();
        let floor = |i, j| if i == j { LEAST_VARIANCE } else { 0.0 };
        from_fn(|i| from_fn(|j| self.products[i][j] / self.count.max(1.0) - mean[i] * mean[j] + floor(i, j)))
    }

    /// The direction in which the colours vary most, as long as that variance. By power iteration.
    fn principal_axis(&self) -> [f64; 3] {
        let covariance = self.covariance();
        (0..16).fold([0.7, 0.6, 0.4], |axis, _| covariance.map(|row| dot(row, axis) / dot(axis, axis).sqrt()))
    }
}

fn dot(a: [f64; 3], b: [f64; 3]) -> f64 {
    a[0] * b[0] + a[1] * b[1] + a[2] * b[2]
}

struct Gaussian {
    mean: Color,
    /// Half the inverse of the covariance.
    precision: [Color; 3],
    /// The cost at the mean.
    base: f32,
}

impl Gaussian {
    fn new(moments: &Moments, total: usize) -> Self {
        let c = moments.covariance();
        let cofactors: Matrix = from_fn(|i| {
            from_fn(|j| {
                c[(i + 1) % 3][(j + 1) % 3] * c[(i + 2) % 3][(j + 2) % 3]
                    - c[(i + 1) % 3][(j + 2) % 3] * c[(i + 2) % 3][(j + 1) % 3]
            })
        });
        let determinant = dot(c[0], cofactors[0]);
        Self {
            mean: moments.mean().map(|mean| mean as f32),
            precision: cofactors.map(|row| row.map(|cofactor| (0.5 * cofactor / determinant) as f32)),
            base: (0.5 * determinant.ln() - (moments.count / total.max(1) as f64).ln()) as f32,
        }
    }

    fn cost(&self, color: Color) -> f32 {
        let offset: Color = from_fn(|i| color[i] - self.mean[i]);
        let along = |row: Color| row[0] * offset[0] + row[1] * offset[1] + row[2] * offset[2];
        self.base + along(self.precision.map(along))
    }
}

/// A component with no colours has an infinite cost.
pub struct Mixture([Gaussian; COMPONENTS]);

impl Mixture {
    /// Splits the widest cluster across its principal axis until there are enough (Orchard and Bouman, 1991).
    /// Unlike k-means this needs no random start, so a photo always gives the same cut.
    pub fn new(colors: &[Color]) -> Self {
        let mut groups = vec![0; colors.len()];
        let mut moments = Moments::of(colors, |_, _| 0);
        for new in 1..COMPONENTS {
            let axes = moments.map(|moments| moments.principal_axis());
            let widest = (0..new).max_by(|&a, &b| dot(axes[a], axes[a]).total_cmp(&dot(axes[b], axes[b]))).unwrap_or(0);
            let middle = dot(axes[widest], moments[widest].mean());
            moments = Moments::of(colors, |index, color| {
                if groups[index] == widest && dot(axes[widest], color.map(f64::from)) > middle {
                    groups[index] = new;
                }
                groups[index]
            });
        }
        Self(moments.map(|moments| Gaussian::new(&moments, colors.len()))).refit(colors)
    }

    /// Gives each colour to its likeliest component, and estimates the components again.
    pub fn refit(&self, colors: &[Color]) -> Self {
        Self(
            Moments::of(colors, |_, color| self.likeliest(color).0)
                .map(|moments| Gaussian::new(&moments, colors.len())),
        )
    }

    /// The negative log-likelihood of a colour, up to a constant.
    pub fn cost(&self, color: Color) -> f32 {
        self.likeliest(color).1
    }

    fn likeliest(&self, color: Color) -> (usize, f32) {
        let costs = self.0.iter().map(|gaussian| gaussian.cost(color)).enumerate();
        costs.fold((0, f32::MAX), |best, next| if next.1 < best.1 { next } else { best })
    }
}
