// Site occupancy, from a table with a row for each site and a column for each
// visit. A row such as (0, 1, 0) is the site's detection history.
//
//   P(history) = psi p^d (1 - p)^(visits - d)      with d > 0 detections
//   P(nothing) = psi (1 - p)^visits + (1 - psi)
//
// Only d matters, which is why occupancy.stan can take counts instead.
data {
  int<lower=0> n_sites;
  int<lower=1> n_visits;
  array[n_sites, n_visits] int<lower=0, upper=1> detected;
}
parameters {
  // The bounds give each a uniform prior.
  real<lower=0, upper=1> psi; // that a site is occupied
  real<lower=0, upper=1> p; // that a visit to such a site detects the species
}
model {
  for (history in detected) {
    real if_occupied = bernoulli_lpmf(history | p);
    // An empty site gives a history of zeros for certain, and no other.
    real if_empty = max(history) == 0 ? 0 : negative_infinity();
    // This is log(psi exp(if_occupied) + (1 - psi) exp(if_empty)).
    target += log_mix(psi, if_occupied, if_empty);
  }
}
