// What false negatives do to the measures of a food web.
//
// There are no parameters. Each draw loses the web's links at random, at each of several rates, and
// measures what is left. Cannibalism is ignored.
functions {
  // A producer eats nothing and has level 1. Any other species is one level above the number of
  // steps to its farthest producer, going to each by the shortest chain.
  vector trophic_levels(matrix eats, array[] int producers) {
    int n = rows(eats);
    vector[n] level = ones_vector(n);

    // reaches[i, k] is 1 if species i is at most `steps` links from producer k.
    matrix[n, size(producers)] reaches = identity_matrix(n)[ : , producers];
    vector[size(producers)] ones = ones_vector(size(producers));
    for (steps in 1 : n) {
      matrix[n, size(producers)] further = fmin(reaches + eats * reaches, 1);
      vector[n] gained = fmin((further - reaches) * ones, 1);
      if (sum(gained) == 0) {
        break;
      }
      level = fmax(level, gained * (steps + 1));
      reaches = further;
    }
    return level;
  }

  // The positions of the zeros in v.
  array[] int zeros_of(vector v) {
    array[rows(v)] int positions;
    int count = 0;
    for (i in 1 : rows(v)) {
      if (v[i] == 0) {
        count += 1;
        positions[count] = i;
      }
    }
    return positions[ : count];
  }
}
data {
  int<lower=1> n_species;
  int<lower=1> n_links;
  array[n_links] int<lower=1, upper=n_species> consumer;
  array[n_links] int<lower=1, upper=n_species> resource;
  int<lower=1> n_rates;
  vector<lower=0, upper=1>[n_rates] miss_rate;
}
generated quantities {
  vector[n_rates] connectance;
  vector[n_rates] producer_share; // a consumer whose every link is missed passes for a producer
  vector[n_rates] mean_trophic_level;
  for (r in 1 : n_rates) {
    matrix[n_species, n_species] eats = rep_matrix(0, n_species, n_species);
    for (link in 1 : n_links) {
      if (consumer[link] != resource[link]) {
        eats[consumer[link], resource[link]] = bernoulli_rng(
            1 - miss_rate[r]);
      }
    }
    vector[n_species] n_prey = eats * ones_vector(n_species);
    connectance[r] = mean(eats);
    producer_share[r] = size(zeros_of(n_prey)) * 1.0 / n_species;
    mean_trophic_level[r] = mean(trophic_levels(eats, zeros_of(n_prey)));
  }
}
