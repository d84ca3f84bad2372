// The three levels of edna.stan, with predictors at each, from a table with a
// row for each water sample.
//
//   logit(psi[site])     = site_predictors[site] * occupancy_effects
//   logit(theta[sample]) = capture_predictors[sample] * capture_effects
//   logit(p[sample])     = assay_predictors[sample] * assay_effects
data {
  int<lower=0> n_sites;
  int<lower=1> n_site_predictors;
  matrix[n_sites, n_site_predictors] site_predictors;
  // 1 where evidence other than these samples shows that the DNA is there.
  array[n_sites] int<lower=0, upper=1> confirmed;

  int<lower=0> n_samples;
  int<lower=1> n_capture_predictors;
  matrix[n_samples, n_capture_predictors] capture_predictors;
  int<lower=1> n_assay_predictors;
  matrix[n_samples, n_assay_predictors] assay_predictors;
  array[n_samples] int<lower=1, upper=n_sites> site;
  array[n_samples] int<lower=1> replicates;
  array[n_samples] int<lower=0, upper=replicates> amplified;
}
transformed data {
  array[n_sites] int surely_occupied = confirmed;
  for (j in 1 : n_samples) {
    if (amplified[j] > 0) {
      surely_occupied[site[j]] = 1;
    }
  }
}
parameters {
  vector[n_site_predictors] occupancy_effects;
  vector[n_capture_predictors] capture_effects;
  vector[n_assay_predictors] assay_effects;
}
model {
  occupancy_effects ~ std_normal();
  capture_effects ~ std_normal();
  assay_effects ~ std_normal();

  vector[n_sites] logit_psi = site_predictors * occupancy_effects;
  vector[n_samples] logit_theta = capture_predictors * capture_effects;
  vector[n_samples] logit_p = assay_predictors * assay_effects;

  vector[n_sites] if_occupied = log_inv_logit(logit_psi);
  for (j in 1 : n_samples) {
    real result = log_inv_logit(logit_theta[j])
                  + binomial_logit_lpmf(amplified[j] | replicates[j],
                                        logit_p[j]);
    if (amplified[j] == 0) {
      result = log_sum_exp(result, log1m_inv_logit(logit_theta[j]));
    }
    // Samples are independent given the site's state, so their terms add. An
    // `=` here would silently forget the site's earlier samples.
    if_occupied[site[j]] += result;
  }
  for (s in 1 : n_sites) {
    target += surely_occupied[s] ? if_occupied[s]
              : log_sum_exp(if_occupied[s], log1m_inv_logit(logit_psi[s]));
  }
}
