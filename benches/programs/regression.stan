// Normal regression with an intercept for each group. Its gradient should not grow with N.
data {
  int<lower=0> N;
  int<lower=1> K;
  int<lower=1> J;
  matrix[N, K] X;
  array[N] int<lower=1, upper=J> group;
  vector[N] y;
}
parameters {
  vector[K] beta;
  vector[J] intercept;
  real<lower=0> sigma;
}
model {
  beta ~ normal(0, 1);
  intercept ~ normal(0, 2);
  sigma ~ exponential(1);
  y ~ normal(intercept[group] + X * beta, sigma);
}
