//! Simulation-based calibration of the default sampler: if parameters are drawn from the prior and
//! data from them, their ranks among the posterior draws are uniform.

use super::Folder;

/// Each fit holds several independent regressions. The predictor is far from zero, so that
/// intercept and slope are correlated, and the spread of both depends on the scale.
const PROGRAM: &str = "
transformed data {
  int copies = 8;
  vector[6] x = linspaced_vector(6, 3, 5);
  array[copies] real true_a = normal_rng(rep_vector(0, copies), 2);
  array[copies] real true_b = normal_rng(rep_vector(0, copies), 1);
  array[copies] real true_s = gamma_rng(rep_vector(8, copies), 16);
  array[copies, 6] real y;
  for (k in 1:copies) y[k] = normal_rng(true_a[k] + true_b[k] * x, true_s[k]);
}
parameters { vector[copies] a; vector[copies] b; vector<lower=0>[copies] s; }
model {
  a ~ normal(0, 2);
  b ~ normal(0, 1);
  s ~ gamma(8, 16);
  for (k in 1:copies) y[k] ~ normal(a[k] + b[k] * x, s[k]);
}
generated quantities {
  array[4, copies] int below;
  for (k in 1:copies) {
    real fit = normal_lpdf(y[k] | a[k] + b[k] * x, s[k]);
    real true_fit = normal_lpdf(y[k] | true_a[k] + true_b[k] * x, true_s[k]);
    below[:, k] = {a[k] < true_a[k], b[k] < true_b[k], s[k] < true_s[k], fit < true_fit};
  }
}";
const COPIES: usize = 8;
const FITS: usize = 60;

/// Nine draws give ten ranks.
const RANKS: usize = 10;

/// Chi-squared with nine degrees of freedom exceeds this once in 10,000 times.
const LARGEST_CHI_SQUARED: f64 = 33.72;

#[test]
fn ranks_of_the_true_values_are_uniform() {
    let folder = Folder::with_program(PROGRAM);
    let mut counts = [[0.0; RANKS]; 4];
    for seed in 1..=FITS {
        folder.succeed(&format!(
            "run m.stan random seed={seed} sample num_warmup=200 num_samples=90 thin=10"
        ));
        let draws = folder.draws("output.csv");
        for (quantity, counts) in counts.iter_mut().enumerate() {
            for copy in 1..=COPIES {
                let below = draws.column(&format!("below.{}.{copy}", quantity + 1));
                counts[below.iter().sum::<f64>() as usize] += 1.0;
            }
        }
    }
    let expected = (FITS * COPIES) as f64 / RANKS as f64;
    for counts in counts {
        let chi_squared: f64 =
            counts.iter().map(|count: &f64| (count - expected).powi(2) / expected).sum();
        assert!(chi_squared < LARGEST_CHI_SQUARED, "{counts:?}");
    }
}
