// A three-level occupancy model for environmental DNA.
//
//   site       is occupied                                  with probability psi
//   sample     of water from an occupied site holds DNA     with probability theta
//   replicate  of PCR on a sample that holds DNA amplifies  with probability p
//
// There are no false positives. Both hidden states are summed out, from the inside outwards.
//
// Arrays are declared in the syntax from before Stan 2.33 (`int y[N]`, now `array[N] int y`),
// as in most books and tutorials. stannic reads both.
//
// edna.json was simulated for 80 sites, 5 samples a site and 6 replicates a sample, from
// psi = 0.7, theta = 0.5 and p = 0.4.
data {
  int<lower=0> n_sites;
  int<lower=1> n_samples;
  int<lower=1> n_replicates;
  int<lower=0, upper=n_replicates> amplified[n_sites, n_samples];
}
transformed data {
  // This block runs once, so it is the place for whatever depends on the data alone.
  int site_total[n_sites];
  for (site in 1:n_sites) {
    site_total[site] = sum(amplified[site]);
  }
}
parameters {
  // With no prior stated, each is uniform between its bounds.
  real<lower=0, upper=1> psi;
  real<lower=0, upper=1> theta;
  real<lower=0, upper=1> p;
}
model {
  for (site in 1:n_sites) {
    // The log probability that the site is occupied and gives these results.
    real if_occupied = log(psi);
    for (s in 1:n_samples) {
      real if_dna = log(theta) + binomial_lpmf(amplified[site, s] | n_replicates, p);
      if (amplified[site, s] > 0) {
        if_occupied += if_dna;
      } else {
        // Either every replicate failed, or the sample caught nothing.
        if_occupied += log_sum_exp(if_dna, log1m(theta));
      }
    }
    if (site_total[site] > 0) {
      target += if_occupied;
    } else {
      target += log_sum_exp(if_occupied, log1m(psi));
    }
  }
}
generated quantities {
  // For planning a survey: the chance that one sample, or the whole design, reveals an occupied site.
  real sample_detects = theta * (1 - (1 - p) ^ n_replicates);
  real survey_detects = 1 - (1 - sample_detects) ^ n_samples;
}
