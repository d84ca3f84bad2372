// Do interacting species share more sites than chance would give them?
//
// The statistic is P(AB) - P(A) P(B), averaged over the links, where each P is a share of the sites.
// There are no parameters: each draw is its value after the consumers of every site are moved,
// together, to a random site. That breaks any tie between consumers and resources, and keeps the
// ties among each, which make the links far from independent.
//
// Such draws centre on zero, but recorded links do not, even with no association. A link can be
// recorded only where its species meet, and the more sites they share the likelier the record. At
// worst that chance is in proportion to the sites shared, which amounts to granting the pair one site
// and dealing out the rest. That adds (1 - P(A)) (1 - P(B)) / (n_sites - 1) to its expected excess.
data {
  int<lower=2> n_sites;
  int<lower=1> n_species;
  matrix<lower=0, upper=1>[n_species, n_sites] present;
  int<lower=1> n_links;
  array[n_links] int<lower=1, upper=n_species> consumer;
  array[n_links] int<lower=1, upper=n_species> resource;
}
transformed data {
  vector[n_species] p = present * rep_vector(1.0 / n_sites, n_sites);
  real expected = mean(p[consumer] .* p[resource]);
  real allowance = mean((1 - p[consumer]) .* (1 - p[resource]))
                   / (n_sites - 1);

  // meet[s, t] is the share of links with their consumer at site s and their resource at site t.
  matrix[n_sites, n_sites] meet = present[consumer]' * present[resource]
                                  / n_links;
}
generated quantities {
  real excess = -expected;
  {
    // Sorting uniform numbers gives every order of the sites the same chance.
    array[n_sites] int moved_from =
        sort_indices_asc(uniform_rng(zeros_vector(n_sites), 1));
    for (site in 1 : n_sites) {
      excess += meet[moved_from[site], site] / n_sites;
    }
  }
  real excess_if_recorded = excess + allowance;
}
