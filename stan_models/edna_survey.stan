// Simulates eDNA surveys of an occupied site, to compare designs before any
// water is collected.
//
// The program has no parameters, so nothing is fitted: each draw runs the
// generated quantities afresh, and is one survey under every design.
data {
  int<lower=0> n_designs;
  array[n_designs] int<lower=1> samples; // of water
  array[n_designs] int<lower=1> replicates; // of PCR, on each sample
  vector<lower=0, upper=1>[n_designs] theta; // that a sample holds DNA
  vector<lower=0, upper=1>[n_designs] p; // that a replicate then amplifies
}
transformed data {
  // A sample with DNA is missed only if all of its replicates fail.
  vector[n_designs] revealed = 1 - (1 - p) .^ to_vector(replicates);
}
generated quantities {
  array[n_designs] int positive = binomial_rng(binomial_rng(samples, theta),
                                               revealed);
}
