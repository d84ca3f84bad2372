functions {
  matrix kernel(array[] real x, real height, real width) {
    return add_diag(gp_exp_quad_cov(x, height, width), 0.01);
  }
  real counts(vector theta, array[] int y, real spread) {
    return neg_binomial_2_log_lpmf(y | theta, spread);
  }
  real pairs(vector theta, real link) {
    return -exp(theta[1] + link * theta[2]) + 2 * theta[1] - square(theta[2] - 1)
           - log1p_exp(theta[3] - theta[4]) - link * square(theta[3]) - exp(theta[4]);
  }
}
transformed data {
  array[4] real x = {0, 0.7, 1.5, 3};
  array[4] int y = {2, 0, 5, 1};
  array[4] int group = {1, 2, 3, 4};
  array[4] int trials = {3, 1, 6, 4};
  vector[4] guess = [0.5, 0, 1, 0]';
}
parameters {
  real<lower=0.5, upper=1.5> height;
  real<lower=0.5, upper=1.5> width;
  real<lower=0.5, upper=2> spread;
  real<lower=-1, upper=1> level;
}
transformed parameters {
  vector[4] m = level * [1, 0.5, 1, 0]';
  // CmdStan cannot compile options that are held in a variable of the data.
  vector[6] marginals;
  marginals[1] = laplace_marginal(counts, (y, spread), 1, kernel, (x, height, width));
  marginals[2] = laplace_marginal_tol(pairs, (spread,), 2, kernel, (x, height, width), (guess, 1e-12, 500, 3, 1000, 1));
  marginals[3] = laplace_marginal_poisson_log_lpmf(y | group, m, 1, kernel, (x, height, width));
  marginals[4] = laplace_marginal_tol_poisson_log_lpmf(y | group, m, 1, kernel, (x, height, width), generate_laplace_options(4));
  marginals[5] = laplace_marginal_bernoulli_logit_lpmf(y | trials, m, 1, kernel, (x, height, width));
  marginals[6] = laplace_marginal_tol_bernoulli_logit_lpmf(y | trials, m, 1, kernel, (x, height, width), generate_laplace_options(guess));
}
model {
  target += linspaced_row_vector(6, 0.3, 1) * marginals;
  y ~ laplace_marginal_poisson_log(group, m, 1, kernel, (x, height, width));
}
