//! The triangle `R` of a QR decomposition, built from a stream of rows in bounded memory.

/// Holds rows `A` with the same `A'A` as all those added, without ever forming that product.
pub struct Triangle {
    width: usize,
    /// Row after row.
    rows: Vec<f64>,
}

impl Triangle {
    pub fn new(width: usize) -> Triangle {
        Triangle { width, rows: Vec::new() }
    }

    pub fn add_row(&mut self, row: impl IntoIterator<Item = f64>) {
        self.rows.extend(row);
        if self.rows.len() >= self.width * (3 * self.width + 64) {
            self.reduce();
        }
    }

    /// At most `width` rows, one after another, each with more leading zeros than the last.
    pub fn finish(mut self) -> Vec<f64> {
        self.reduce();
        self.rows
    }

    /// Householder reflections, `I - v v' / (v' x)`. A column of zeros takes no row.
    fn reduce(&mut self) {
        let (width, mut rank) = (self.width, 0);
        let mut along = vec![0.0; width];
        for column in 0..width {
            let rest = &mut self.rows[rank * width..];
            let length =
                rest.chunks_exact(width).map(|row| row[column] * row[column]).sum::<f64>().sqrt();
            if length == 0.0 {
                rest.chunks_exact_mut(width).for_each(|row| row[column] = 0.0);
                continue;
            }
            let diagonal = -length.copysign(rest[column]);
            rest[column] -= diagonal;
            let (scale, along) = (1.0 / (diagonal * rest[column]), &mut along[column + 1..]);
            along.fill(0.0);
            for row in rest.chunks_exact(width) {
                along
                    .iter_mut()
                    .zip(&row[column + 1..])
                    .for_each(|(along, x)| *along += row[column] * x);
            }
            for row in rest.chunks_exact_mut(width) {
                let step = scale * std::mem::take(&mut row[column]);
                row[column + 1..].iter_mut().zip(&*along).for_each(|(x, along)| *x += step * along);
            }
            rest[column] = diagonal;
            rank += 1;
        }
        self.rows.truncate(rank * width);
    }
}

#[cfg(test)]
mod tests {
    use super::Triangle;

    #[test]
    fn keeps_the_sum_of_squares_of_every_combination() {
        let rows: Vec<[f64; 4]> =
            (0..500).map(|i| [1.0, 0.0, f64::from(i).sin(), f64::from(i % 7)]).collect();
        let mut triangle = Triangle::new(4);
        rows.iter().for_each(|&row| triangle.add_row(row));
        let reduced = triangle.finish();
        assert_eq!(reduced.len(), 3 * 4);
        let squares = |rows: &[f64]| {
            rows.chunks(4)
                .map(|x| (0.3 * x[0] + x[1] - 2.0 * x[2] + 0.7 * x[3]).powi(2))
                .sum::<f64>()
        };
        assert!((squares(&reduced) / squares(rows.as_flattened()) - 1.0).abs() < 1e-13);
    }
}
