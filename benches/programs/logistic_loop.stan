// Logistic regression with an intercept for each group, as a loop.
data {
  int<lower=0> N;
  int<lower=1> K;
  int<lower=1> J;
  matrix[N, K] X;
  array[N] int<lower=1, upper=J> group;
  array[N] int<lower=0, upper=1> y;
}
parameters {
  vector[K] beta;
  real centre;
  real<lower=0> spread;
  vector[J] offset_raw;
}
model {
  vector[J] intercept = centre + spread * offset_raw;
  beta ~ normal(0, 1);
  centre ~ normal(0, 2);
  spread ~ normal(0, 1);
  offset_raw ~ std_normal();
  for (n in 1:N) {
    y[n] ~ bernoulli_logit(intercept[group[n]] + X[n] * beta);
  }
}
