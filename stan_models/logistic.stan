// Logistic regression: was a species found at a site, given what the site is like?
//
// logistic.json was simulated for 200 sites, with two standardised predictors (elevation and
// canopy cover), from intercept = -0.5 and slopes = (1.2, -0.8).
data {
  int<lower=0> n_sites;
  int<lower=0> n_predictors;
  matrix[n_sites, n_predictors] predictors;
  array[n_sites] int<lower=0, upper=1> found;
}
parameters {
  real intercept;               // the log odds at an average site
  vector[n_predictors] slopes;  // the change in log odds per standard deviation
}
model {
  // Log odds beyond 4 either way mean near certainty, so these priors rule out little.
  intercept ~ normal(0, 2);
  slopes ~ normal(0, 2);

  // One statement covers all sites. Staying on the logit scale keeps extreme odds accurate.
  found ~ bernoulli_logit(intercept + predictors * slopes);
}
generated quantities {
  // A function of the parameters has a posterior too: compute it for every draw.
  real average_site_probability = inv_logit(intercept);
  vector[n_predictors] odds_ratios = exp(slopes);

  // For `stannic loo`, and for the report's check of `found` against replicates of it.
  vector[n_sites] log_lik;
  array[n_sites] int found_rep;
  for (site in 1:n_sites) {
    real log_odds = intercept + predictors[site] * slopes;
    log_lik[site] = bernoulli_logit_lpmf(found[site] | log_odds);
    found_rep[site] = bernoulli_logit_rng(log_odds);
  }
}
