// Carries observation error into a classifier's probabilities of interaction.
//
// There are no parameters. Each draw sends a number of particles through two steps: a particle is
// recorded as an interaction with the classifier's probability p, and that record is then overturned
// at the rate of its kind of error. The share that end as interactions is the resampled p.
//
// A particle ends as one with probability m = p (1 - false_positive) + (1 - p) false_negative, so
// the draws are close to normal, with mean m and variance m (1 - m) / n_particles.
data {
  int<lower=1> n_pairs;
  vector<lower=0, upper=1>[n_pairs] p;
  real<lower=0, upper=1> false_positive; // the share of recorded interactions that are not real
  real<lower=0, upper=1> false_negative; // the share of recorded absences that hide an interaction
  int<lower=1> n_particles; // like a number of sightings: the fewer, the wider the result
}
generated quantities {
  vector[n_pairs] resampled;
  for (pair in 1 : n_pairs) {
    int interactions = 0;
    for (particle in 1 : n_particles) {
      int recorded = bernoulli_rng(p[pair]);
      interactions += bernoulli_rng(recorded ? 1 - false_positive
                                    : false_negative);
    }
    resampled[pair] = interactions * 1.0 / n_particles;
  }
}
