// Poisson regression from a table: how many frogs call at a pond, given the recent rain?
//
// counts.csv was simulated for eight visits to each of five ponds, from intercept = 1, slope = 0.5
// and pond_sd = 0.3. Its columns fill the variables of the same names, and its rows give n_visits:
//
//   stannic sample stan_models/counts.stan --data stan_models/counts.csv --data n_ponds=5
data {
  int<lower=0> n_visits;
  int<lower=1> n_ponds;
  array[n_visits] int<lower=1, upper=n_ponds> pond;
  vector<lower=0>[n_visits] hours;  // spent listening
  vector[n_visits] rain;            // standardised
  array[n_visits] int<lower=0> count;
}
parameters {
  real intercept;  // the log of the hourly rate, at an average pond in average rain
  real slope;
  real<lower=0> pond_sd;
  vector[n_ponds] pond_z;
}
model {
  intercept ~ normal(0, 2);
  slope ~ normal(0, 1);
  pond_sd ~ normal(0, 0.5);
  pond_z ~ std_normal();

  // Listening for twice as long doubles the expected count.
  count ~ poisson_log(log(hours) + intercept + slope * rain + pond_sd * pond_z[pond]);
}
generated quantities {
  // For `stannic loo`, and for the report's check of `count` against replicates of it.
  vector[n_visits] log_lik;
  array[n_visits] int count_rep;
  for (visit in 1:n_visits) {
    real log_rate = intercept + slope * rain[visit] + pond_sd * pond_z[pond[visit]];
    log_lik[visit] = poisson_lpmf(count[visit] | hours[visit] * exp(log_rate));
    count_rep[visit] = poisson_rng(hours[visit] * exp(log_rate));
  }
}
