// Site occupancy with predictors, from a table with a row for each visit.
//
//   logit(psi[site]) = site_predictors[site] * occupancy_effects
//   logit(p[visit])  = visit_predictors[visit] * detection_effects
//
// A column of ones gives an intercept. The rows may come in any order, and a
// site may have any number of visits, even none.
data {
  int<lower=0> n_sites;
  int<lower=1> n_site_predictors;
  matrix[n_sites, n_site_predictors] site_predictors;

  int<lower=0> n_visits;
  int<lower=1> n_visit_predictors;
  matrix[n_visits, n_visit_predictors] visit_predictors;
  array[n_visits] int<lower=1, upper=n_sites> site;
  array[n_visits] int<lower=0, upper=1> detected;
}
transformed data {
  array[n_sites] int detections = zeros_int_array(n_sites);
  for (v in 1 : n_visits) {
    detections[site[v]] += detected[v];
  }
}
parameters {
  vector[n_site_predictors] occupancy_effects;
  vector[n_visit_predictors] detection_effects;
}
model {
  // These suit predictors that have been standardised.
  occupancy_effects ~ std_normal();
  detection_effects ~ std_normal();

  vector[n_sites] logit_psi = site_predictors * occupancy_effects;
  vector[n_visits] logit_p = visit_predictors * detection_effects;

  // Each visit adds its term to the total of its own site.
  vector[n_sites] if_occupied = log_inv_logit(logit_psi);
  for (v in 1 : n_visits) {
    if_occupied[site[v]] += bernoulli_logit_lpmf(detected[v] | logit_p[v]);
  }
  for (s in 1 : n_sites) {
    target += detections[s] > 0 ? if_occupied[s]
              : log_sum_exp(if_occupied[s], log1m_inv_logit(logit_psi[s]));
  }
}
