// How often must two species be seen together, not interacting, before we believe that they never do?
//
// There are no parameters: each draw follows one pair of species. If they do interact, each meeting
// hides it with the same probability, so N meetings reveal it with probability 1 - miss_rate^N.
//
// Meetings are themselves rare. Species with relative abundances a and b are seen together in a
// share a b of all observations, so `goal` meetings take goal / (a b) observations on average.
data {
  int<lower=1> n_rates;
  vector<lower=0, upper=1>[n_rates] miss_rate;
  int<lower=1> goal;
  real<lower=0, upper=1> abundance_a;
  real<lower=0, upper=1> abundance_b;
}
transformed data {
  if (max(miss_rate) == 1 || abundance_a * abundance_b == 0) {
    reject("the wait would never end: miss rates must be below 1, and abundances above 0");
  }
}
generated quantities {
  // The meeting at which an interaction first shows.
  array[n_rates] int revealed_at = rep_array(1, n_rates);
  for (r in 1 : n_rates) {
    while (bernoulli_rng(miss_rate[r])) {
      revealed_at[r] += 1;
    }
  }

  int observations_needed = 0;
  {
    int meetings = 0;
    while (meetings < goal) {
      observations_needed += 1;
      meetings += bernoulli_rng(abundance_a) && bernoulli_rng(abundance_b);
    }
  }
}
