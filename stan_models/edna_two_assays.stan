// Environmental DNA, when each water sample is put through two assays.
//
//   a survey (one visit to one site) meets DNA  with probability psi[site]
//   a sample from such a survey captures it     with probability theta
//   a replicate of assay a on it amplifies      with probability p[a]
//
// On the logit scale, theta and each p have an intercept for each survey, and
// slopes on the conditions of the sample, such as depth and temperature. The
// assays act as two observers of one sample: what one finds, the other missed.
data {
  int<lower=1> n_sites;
  int<lower=1> n_surveys;
  array[n_surveys] int<lower=1, upper=n_sites> site;

  int<lower=1> n_samples;
  int<lower=1> n_conditions;
  matrix[n_samples, n_conditions] conditions; // standardised
  array[n_samples] int<lower=1, upper=n_surveys> survey;
  int<lower=1> n_replicates;
  array[2, n_samples] int<lower=0, upper=n_replicates> amplified;
}
transformed data {
  array[n_samples] int sample_total;
  array[n_surveys] int survey_total = zeros_int_array(n_surveys);
  for (j in 1 : n_samples) {
    sample_total[j] = sum(amplified[ : , j]);
    survey_total[survey[j]] += sample_total[j];
  }
}
parameters {
  vector<lower=0, upper=1>[n_sites] psi;
  vector[n_surveys] capture_intercepts;
  vector[n_conditions] capture_slopes;
  array[2] vector[n_surveys] assay_intercepts;
  array[2] vector[n_conditions] assay_slopes;
}
model {
  // A survey that finds nothing cannot tell no DNA from little DNA, so its
  // intercepts rest on their priors. These are near uniform as probabilities.
  psi ~ beta(1, 1);
  capture_intercepts ~ normal(0, 1.5);
  capture_slopes ~ std_normal();
  vector[n_samples] logit_theta = capture_intercepts[survey]
                                  + conditions * capture_slopes;

  // The log probability that a sample captures DNA and gives its two counts.
  vector[n_samples] if_captured = log_inv_logit(logit_theta);
  for (a in 1 : 2) {
    assay_intercepts[a] ~ normal(0, 1.5);
    assay_slopes[a] ~ std_normal();
    vector[n_samples] logit_p = assay_intercepts[a][survey]
                                + conditions * assay_slopes[a];
    for (j in 1 : n_samples) {
      if_captured[j] += binomial_logit_lpmf(amplified[a, j] | n_replicates,
                                            logit_p[j]);
    }
  }

  // A sample may have been empty only if both assays found nothing.
  vector[n_surveys] if_present = log(psi[site]);
  for (j in 1 : n_samples) {
    if_present[survey[j]] += sample_total[j] > 0 ? if_captured[j]
                             : log_sum_exp(if_captured[j],
                                           log1m_inv_logit(logit_theta[j]));
  }
  for (v in 1 : n_surveys) {
    target += survey_total[v] > 0 ? if_present[v]
              : log_sum_exp(if_present[v], log1m(psi[site[v]]));
  }
}
generated quantities {
  // A sample is called positive when both assays amplify at least once. Where
  // DNA is present, and in average conditions, that has probability
  //
  //   theta (1 - (1 - p[1])^K) (1 - (1 - p[2])^K),   with K replicates.
  vector[n_surveys] theta = inv_logit(capture_intercepts);
  array[2] vector[n_surveys] p = inv_logit(assay_intercepts);
  vector[n_surveys] positive_sample = theta;
  for (a in 1 : 2) {
    positive_sample .*= 1 - (1 - p[a]) .^ n_replicates;
  }
}
