// The chance of a success, from N trials that each gave 0 or 1.
data {
  int<lower=0> N;
  array[N] int<lower=0, upper=1> y;
}
parameters {
  real<lower=0, upper=1> theta;
}
model {
  theta ~ uniform(0, 1);
  sum(y) ~ binomial(N, theta);
}
