// Logistic regression on counts: how many of each group's sites had the
// species?
//
// Sites with the same predictors can be pooled into one row. The posterior is
// that of logistic.stan, and the work grows with the groups, not the sites.
data {
  int<lower=0> n_groups;
  int<lower=0> n_predictors;
  matrix[n_groups, n_predictors] predictors;
  array[n_groups] int<lower=0> searched;
  array[n_groups] int<lower=0, upper=searched> found;
}
parameters {
  real intercept;
  vector[n_predictors] slopes;
}
model {
  // A model block adds up a log density, called the target. `y ~ normal(0, 2)`
  // is short for the line below, less its constant terms. Occupancy models
  // need the long form, as their likelihood is no standard distribution.
  target += normal_lpdf(intercept | 0, 2);
  target += normal_lpdf(slopes | 0, 2);
  target += binomial_logit_lpmf(found | searched,
                                intercept + predictors * slopes);
}
