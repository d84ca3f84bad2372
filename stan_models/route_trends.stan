// Population trends on the routes of a breeding bird survey, and the part
// that habitat plays in them.
//
//   count ~ negative binomial(lambda, phi)
//   log(lambda) = abundance[route] + trend[route] (year - middle_year)
//                 + the observer's effect + the effect of a first year
//
// A route's abundance and trend are each a sum of three parts: the species'
// mean, a residual, and a habitat predictor times the route's own coefficient.
// Leaving out the last gives what would be expected with no habitat effect.
functions {
  // The intrinsic conditional autoregression (iCAR). Given the rest, a value
  // is normal about the mean of its n neighbours, with variance 1 / n. Jointly
  // that is a penalty on the difference across each pair of neighbours. It
  // says nothing of the overall level, so x must be made to sum to zero, and
  // all routes must be joined by some path.
  real icar_lpdf(vector x, array[,] int neighbours) {
    return -0.5 * dot_self(x[neighbours[ : , 1]] - x[neighbours[ : , 2]]);
  }
}
data {
  int<lower=2> n_routes;
  vector[n_routes] habitat; // mean suitability, centred
  vector[n_routes] habitat_change; // 100 times its yearly change, centred
  int<lower=1> n_pairs;
  array[n_pairs, 2] int<lower=1, upper=n_routes> neighbours;

  int<lower=2> n_years;
  real middle_year;
  int<lower=2> n_observers;
  int<lower=1> n_counts;
  array[n_counts] int<lower=0> count;
  array[n_counts] int<lower=1, upper=n_routes> route;
  array[n_counts] int<lower=1, upper=n_observers> observer;
  vector<lower=1, upper=n_years>[n_counts] year;
  vector<lower=0, upper=1>[n_counts] first_year; // of the observer on the route

  // Residual trends are always spatial. Residual abundance is if this is 1,
  // and it may then absorb the effect of habitat, which is spatial too.
  int<lower=0, upper=1> spatial_abundance;
}
parameters {
  real mean_abundance;
  real mean_trend;
  real habitat_on_abundance;
  real habitat_on_trend;
  real first_year_effect;

  real<lower=0> abundance_sd;
  real<lower=0> trend_sd;
  real<lower=0> habitat_on_abundance_sd;
  real<lower=0> habitat_on_trend_sd;
  real<lower=0> observer_sd;
  real<lower=0> overdispersion;

  // Departures from the means, in units of the scales above. A route has few
  // counts, and this non-centred form then spares the sampler a funnel.
  sum_to_zero_vector[n_routes] abundance_z;
  sum_to_zero_vector[n_routes] trend_z;
  sum_to_zero_vector[n_routes] habitat_on_abundance_z;
  sum_to_zero_vector[n_routes] habitat_on_trend_z;
  sum_to_zero_vector[n_observers] observer_z;
}
transformed parameters {
  // The counts tend to Poisson as the overdispersion tends to zero.
  real phi = inv_sqrt(overdispersion);
  vector[n_routes] residual_abundance = mean_abundance
                                        + abundance_sd * abundance_z;
  vector[n_routes] residual_trend = mean_trend + trend_sd * trend_z;
  vector[n_routes] abundance = residual_abundance;
  vector[n_routes] trend = residual_trend;
  {
    // Variables inside braces are local, and are left out of the output.
    vector[n_routes] on_abundance = habitat_on_abundance_sd
                                    * habitat_on_abundance_z;
    vector[n_routes] on_trend = habitat_on_trend_sd * habitat_on_trend_z;
    abundance += (habitat_on_abundance + on_abundance) .* habitat;
    trend += (habitat_on_trend + on_trend) .* habitat_change;
  }
}
model {
  // The priors are those of Smith and others' study of Rufous Hummingbirds.
  // Trends are in log units a year, where 0.1 is already very steep.
  [mean_abundance, habitat_on_abundance, first_year_effect] ~ std_normal();
  [abundance_sd, habitat_on_abundance_sd] ~ std_normal();
  [mean_trend, habitat_on_trend] ~ normal(0, 0.1);
  [trend_sd, habitat_on_trend_sd] ~ normal(0, 0.1);
  observer_sd ~ normal(0, 0.3);
  overdispersion ~ normal(0, 0.5);

  if (spatial_abundance) {
    abundance_z ~ icar(neighbours);
  } else {
    abundance_z ~ std_normal();
  }
  trend_z ~ icar(neighbours);
  habitat_on_abundance_z ~ std_normal();
  habitat_on_trend_z ~ std_normal();
  observer_z ~ std_normal();

  count ~ neg_binomial_2_log(abundance[route]
                             + trend[route] .* (year - middle_year)
                             + observer_sd * observer_z[observer]
                             + first_year_effect * first_year, phi);
}
generated quantities {
  // The count that an average, practised observer expects on the mean route:
  // as it was, and with the effect of habitat change taken out of the trends.
  vector[n_years] population;
  vector[n_years] residual_population;
  for (t in 1 : n_years) {
    real elapsed = t - middle_year;
    population[t] = mean(exp(abundance + trend * elapsed));
    residual_population[t] = mean(exp(abundance + residual_trend * elapsed));
  }
  // From the first year to the last, in percent.
  real change = 100 * (population[n_years] / population[1] - 1);
}
