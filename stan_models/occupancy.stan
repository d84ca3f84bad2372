// Site occupancy with imperfect detection.
//
// A species occupies each site with probability psi. Where it does, each visit detects it with
// probability p; where it does not, no visit can. Repeat visits are what tell the two apart.
//
// occupancy.json was simulated for 200 sites, with 3 to 6 visits each, from psi = 0.6 and p = 0.35.
data {
  int<lower=0> n_sites;
  array[n_sites] int<lower=0> visits;
  array[n_sites] int<lower=0> detections;  // the number of visits that found the species
}
parameters {
  real<lower=0, upper=1> psi;
  real<lower=0, upper=1> p;
}
model {
  psi ~ beta(1, 1);
  p ~ beta(1, 1);

  // Stan has no discrete parameters, so each site's unknown state is summed out.
  for (site in 1:n_sites) {
    real if_occupied = log(psi) + binomial_lpmf(detections[site] | visits[site], p);
    if (detections[site] > 0) {
      target += if_occupied;
    } else {
      // Either it was there and missed every time, or it was absent.
      target += log_sum_exp(if_occupied, log1m(psi));
    }
  }
}
generated quantities {
  // The states can still be recovered, by Bayes' rule: this counts the occupied sites.
  int sites_occupied = 0;
  for (site in 1:n_sites) {
    if (detections[site] > 0) {
      sites_occupied += 1;
    } else {
      real missed = psi * (1 - p) ^ visits[site];
      sites_occupied += bernoulli_rng(missed / (missed + 1 - psi));
    }
  }
}
