// A small regression with much output: a log likelihood and a replicate of each observation.
data {
  int<lower=0> N;
  vector[N] y;
}
transformed data {
  vector[N] x = linspaced_vector(N, -1, 1);
}
parameters {
  real intercept;
  real slope;
  real<lower=0> sigma;
}
model {
  y ~ normal(intercept + slope * x, sigma);
}
generated quantities {
  vector[N] log_lik;
  vector[N] y_rep;
  for (n in 1:N) {
    real mu = intercept + slope * x[n];
    log_lik[n] = normal_lpdf(y[n] | mu, sigma);
    y_rep[n] = normal_rng(mu, sigma);
  }
}
