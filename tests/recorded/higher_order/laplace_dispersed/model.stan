// CmdStan runs these two functions only with one latent value and a dispersion that is data.
functions {
  matrix kernel(real height) {
    return [[square(height)]];
  }
}
transformed data {
  array[1] int y = {5};
  array[1] int group = {1};
  vector[1] eta = [2.5]';
}
parameters {
  real<lower=0.5, upper=1.5> height;
  vector<lower=-1, upper=1>[1] m;
}
transformed parameters {
  real plain = laplace_marginal_neg_binomial_2_log_lpmf(y | group, eta, m, 1, kernel, (height,));
  real tight = laplace_marginal_tol_neg_binomial_2_log_lpmf(y | group, eta, 2 * m, 1, kernel, (height,), generate_laplace_options(1));
}
model {
  target += plain + 0.6 * tight;
}
