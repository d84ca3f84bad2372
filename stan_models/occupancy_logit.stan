// The model of occupancy_histories.stan, with log odds for parameters.
//
// Log odds have no bounds, so predictors can be added to them, as
// occupancy_visits.stan goes on to do.
data {
  int<lower=0> n_sites;
  int<lower=1> n_visits;
  array[n_sites, n_visits] int<lower=0, upper=1> detected;
}
transformed data {
  // All the sites with no detection have the same likelihood, so count them.
  int n_blank = 0;
  for (history in detected) {
    n_blank += max(history) == 0;
  }
}
parameters {
  real logit_psi;
  real logit_p;
}
model {
  // On the scale of probability this is close to uniform. A much wider prior
  // would not be vaguer: it would pile up at 0 and 1.
  [logit_psi, logit_p] ~ normal(0, 2);

  // log_inv_logit(x) is log(inv_logit(x)), and stays accurate for any x.
  real occupied = log_inv_logit(logit_psi);
  real always_missed = n_visits * log1m_inv_logit(logit_p);
  target += n_blank
            * log_sum_exp(occupied + always_missed,
                          log1m_inv_logit(logit_psi));
  for (history in detected) {
    if (max(history) == 1) {
      target += occupied + bernoulli_logit_lpmf(history | logit_p);
    }
  }
}
generated quantities {
  real psi = inv_logit(logit_psi);
  real p = inv_logit(logit_p);
}
