// Counts from a few workshops, each with a mix of three kinds of fault.
data {
  int<lower=0> n;
  vector[n] load;
  array[n] int<lower=0> faults;
  vector<lower=0>[n] repair_hours;
  array[3] int<lower=0> kinds;
}
parameters {
  real base;
  real slope;
  real<lower=0> spread;
  simplex[3] mix;
}
model {
  base ~ normal(1, 2);
  slope ~ normal(0, 1);
  spread ~ gamma(2, 2);
  mix ~ dirichlet([2, 2, 2]);
  faults ~ poisson_log(base + slope * load);
  repair_hours ~ lognormal(slope * load, spread);
  kinds ~ multinomial(mix);
}
generated quantities {
  real rate_at_full_load = exp(base + 2 * slope);
  real odds = mix[1] / mix[3];
}
