// A random food web: the flexible-links model says how many links, and the niche model says which.
//
// There are no parameters, so nothing is fitted: each draw is a new web.
//
// Flexible links (MacDonald, Banville and Poisot 2020). S species need S - 1 links to be connected,
// and each of the other S^2 - (S - 1) exists with a probability that varies between webs:
//
//   L = S - 1 + BetaBinomial(S^2 - S + 1, mu phi, (1 - mu) phi)
//
// Niche model (Williams and Martinez 2000). Each species has a place on a line, such as its body
// size, and eats everything in one stretch of that line. So, with the species numbered along the
// line, two integers give a whole diet.
data {
  int<lower=3> n_species;
  real<lower=0, upper=0.5> mu; // the mean probability of an optional link
  real<lower=0> phi; // how tightly that probability keeps to its mean
}
generated quantities {
  int links_wanted; // L; the niche model meets it only on average
  array[n_species] int first_prey; // species i eats n_prey[i] species, from first_prey[i] on
  array[n_species] int n_prey;
  {
    int n_pairs = n_species * n_species;

    // The niche model cannot fill half of the pairs, so the rare L that asks for it is drawn again.
    links_wanted = n_pairs;
    while (2 * links_wanted >= n_pairs) {
      links_wanted = n_species - 1
                     + beta_binomial_rng(n_pairs - n_species + 1, mu * phi,
                                         (1 - mu) * phi);
    }
    real connectance = links_wanted * 1.0 / n_pairs;

    array[n_species] real niche =
        sort_asc(uniform_rng(zeros_vector(n_species), 1));
    for (i in 1 : n_species) {
      // Niches average 1/2 and this beta averages 2 connectance, so widths average the connectance.
      // The lowest species eats nothing, which gives the web a producer.
      real width = i == 1 ? 0
                   : niche[i] * beta_rng(1, 1 / (2 * connectance) - 1);
      real centre = uniform_rng(width / 2, niche[i]);
      first_prey[i] = 1;
      n_prey[i] = 0;
      for (place in niche) {
        if (place <= centre - width / 2) {
          first_prey[i] += 1;
        } else if (place < centre + width / 2) {
          n_prey[i] += 1;
        } else {
          break;
        }
      }
    }
  }
}
