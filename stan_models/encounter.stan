// The probability that a birdwatcher's checklist reports a species.
//
//   logit(rate) = intercept + a parabola in each predictor + a daily cycle
//
// The predictors describe the habitat and the effort. A parabola allows an
// optimum or diminishing returns. The cycle is a sum of sine waves, so it
// joins up at midnight and can have peaks at both dawn and dusk.
functions {
  // The columns are the predictors, their squares, the sines and the cosines.
  matrix expand(matrix predictors, vector hour, int n_waves) {
    row_vector[n_waves] per_day = linspaced_row_vector(n_waves, 1, n_waves);
    matrix[rows(hour), n_waves] angle = 2 * pi() * hour / 24 * per_day;
    return append_col(append_col(predictors, square(predictors)),
                      append_col(sin(angle), cos(angle)));
  }
}
data {
  int<lower=1> n_predictors;
  int<lower=2> n_waves; // the shortest repeats this many times a day

  int<lower=0> n_checklists;
  // Each is centred, and divided by half of its range.
  matrix[n_checklists, n_predictors] predictors;
  vector<lower=0, upper=24>[n_checklists] hour;
  array[n_checklists] int<lower=0, upper=1> reported;

  // Checklists to predict. Fit with none, and then generate for any number.
  int<lower=0> n_new;
  matrix[n_new, n_predictors] new_predictors;
  vector<lower=0, upper=24>[n_new] new_hour;
}
transformed data {
  int n_terms = 2 * n_predictors + 2 * n_waves;
  matrix[n_checklists, n_terms] terms = expand(predictors, hour, n_waves);
  matrix[n_new, n_terms] new_terms = expand(new_predictors, new_hour,
                                            n_waves);

  // Bends are expected to be smaller than slopes, and fast waves than slow
  // ones. These priors also settle what the data cannot: shares of land cover
  // add up to 1, so any one of them is implied by the others.
  vector[n_waves] wave_sd = inv(linspaced_vector(n_waves, 1, n_waves));
  vector[n_terms] prior_sd = ones_vector(n_terms);
  prior_sd[n_predictors + 1 : 2 * n_predictors] *= 0.5;
  prior_sd[2 * n_predictors + 1 : ] = append_row(wave_sd, wave_sd);
}
parameters {
  real intercept;
  vector[n_terms] effects;
}
model {
  intercept ~ normal(0, 3);
  effects ~ normal(0, prior_sd);
  reported ~ bernoulli_logit_glm(terms, intercept, effects);
}
generated quantities {
  vector[n_new] rate = inv_logit(intercept + new_terms * effects);
}
