// Simulates a regional survey: which hosts and parasites live at each site, and which are recorded
// together. There are no parameters: each draw is a new region.
//
// Every species has a trait. A parasite tends to use the hosts whose traits are near its own, and a
// host tends to live at the sites that suit its trait. With `association` at 0 a parasite's sites
// have nothing to do with its hosts'; above 0 it follows them.
data {
  int<lower=1> n_hosts;
  int<lower=1> n_parasites;
  int<lower=2> n_sites;
  real<lower=0> association; // log odds of a parasite's presence, per sd of its hosts' presence
  real<lower=0, upper=1> detection; // the chance of a record where an interacting pair meets
}
generated quantities {
  matrix[n_parasites, n_hosts] interacts;
  matrix[n_hosts, n_sites] host_present;
  matrix[n_parasites, n_sites] parasite_present;
  array[n_sites, n_parasites, n_hosts] int recorded;
  {
    vector[n_sites] habitat = linspaced_vector(n_sites, -2, 2);
    vector[n_hosts] host_trait = to_vector(uniform_rng(
        rep_vector(-2, n_hosts), 2));
    vector[n_hosts] commonness = to_vector(normal_rng(
        zeros_vector(n_hosts), 1));
    for (h in 1 : n_hosts) {
      host_present[h] = to_row_vector(bernoulli_logit_rng(
          commonness[h] - square(habitat - host_trait[h])));
    }

    for (p in 1 : n_parasites) {
      // Common hosts carry more parasites, and generalist parasites are more widespread.
      real trait = uniform_rng(-2, 2);
      real generality = std_normal_rng();
      vector[n_hosts] affinity = generality + commonness
                                 - 2 * square(host_trait - trait);
      interacts[p] = to_row_vector(bernoulli_logit_rng(affinity));

      row_vector[n_sites] hosts = interacts[p] * host_present;
      row_vector[n_sites] pull = sd(hosts) > 0
                                 ? (hosts - mean(hosts)) / sd(hosts)
                                 : zeros_row_vector(n_sites);
      parasite_present[p] = to_row_vector(bernoulli_logit_rng(
          -2.5 + generality / 2 + association * pull));

      for (s in 1 : n_sites) {
        recorded[s, p] = bernoulli_rng(detection * parasite_present[p, s]
                                       * interacts[p]'
                                       .* host_present[ : , s]);
      }
    }
  }
}
