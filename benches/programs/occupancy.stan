// Site occupancy with imperfect detection: covariates of each site, and of each visit to it.
data {
  int<lower=1> sites;
  int<lower=1> visits;
  matrix[sites, 3] habitat;
  array[sites, visits] real effort;
  array[sites, visits] real weather;
  array[sites, visits] int<lower=0, upper=1> seen;
}
parameters {
  real occupancy_level;
  vector[3] habitat_effect;
  real detection_level;
  real effort_effect;
  real weather_effect;
}
model {
  vector[sites] logit_psi = occupancy_level + habitat * habitat_effect;
  habitat_effect ~ normal(0, 1);
  [occupancy_level, detection_level, effort_effect, weather_effect] ~ normal(0, 1.5);
  for (i in 1:sites) {
    real if_present = log_inv_logit(logit_psi[i]);
    for (j in 1:visits) {
      real logit_p = detection_level + effort_effect * effort[i, j] + weather_effect * weather[i, j];
      if_present += bernoulli_logit_lpmf(seen[i, j] | logit_p);
    }
    if (sum(seen[i]) > 0) {
      target += if_present;
    } else {
      target += log_sum_exp(if_present, log1m_inv_logit(logit_psi[i]));
    }
  }
}
