// How many of a food web's links does a survey miss, only because some species are rare?
//
// There are no parameters: each draw is one survey of the web in the data. Abundances are standard
// lognormal, each observation is one individual taken at random, and a link is found once both of
// its species have been seen.
//
// Only the first sighting of a species changes anything, so the survey steps from one of those to
// the next. That is exactly the process of one categorical draw per observation, in fewer steps:
//
//   - The next new species is one of the unseen, in proportion to abundance. Giving each species an
//     exponential clock, with its abundance as the rate, yields that whole order at once.
//   - The observations spent on the way are geometric, with the unseen share of all individuals as
//     the chance of success.
data {
  int<lower=1> n_species;
  int<lower=1> n_links;
  array[n_links] int<lower=1, upper=n_species> consumer;
  array[n_links] int<lower=1, upper=n_species> resource;
  int<lower=1> n_efforts;
  positive_ordered[n_efforts] effort; // the numbers of observations at which to take stock
}
transformed data {
  // between[i][j] counts the links of i and j, in either direction; a cannibal's is on the diagonal.
  array[n_species] vector[n_species] between =
      rep_array(zeros_vector(n_species), n_species);
  for (link in 1 : n_links) {
    between[consumer[link], resource[link]] += 1;
    if (consumer[link] != resource[link]) {
      between[resource[link], consumer[link]] += 1;
    }
  }
  vector[n_species] degree;
  for (i in 1 : n_species) {
    degree[i] = sum(between[i]);
  }
}
generated quantities {
  vector[n_efforts] found; // links with both species seen
  vector[n_efforts] false_negatives; // links with only one seen
  {
    vector[n_species] abundance =
        to_vector(lognormal_rng(zeros_vector(n_species), 1));
    array[n_species] int order = sort_indices_asc(exponential_rng(abundance));

    // The k-th new species is first seen at observation sighting[k]. A geometric wait is an
    // exponential one rounded up, and the first observation is always of a new species.
    vector[n_species] unseen =
        reverse(cumulative_sum(reverse(abundance[order])));
    vector[n_species - 1] rate = -log1m(unseen[2 : ] / unseen[1]);
    vector[n_species] sighting = cumulative_sum(append_row(
        1, ceil(to_vector(exponential_rng(rate)))));

    vector[n_species] seen = zeros_vector(n_species);
    real both = 0;
    real one = 0;
    int k = 1;
    for (e in 1 : n_efforts) {
      while (k <= n_species && sighting[k] <= effort[e]) {
        int i = order[k];
        // Its links to species seen before are now whole, and its others are half seen.
        real completed = dot_product(between[i], seen);
        both += completed + between[i, i];
        one += degree[i] - between[i, i] - 2 * completed;
        seen[i] = 1;
        k += 1;
      }
      found[e] = both;
      false_negatives[e] = one;
    }
  }
}
