// Turns a classifier's scores into probabilities, and keeps their order.
//
// The curve is a Bernstein polynomial: a weighted mean of some heights, whose
// weights shift from the first height to the last as the score goes from 0 to
// 1. If the heights rise and lie between 0 and 1, so does the whole curve.
functions {
  // Row i holds the binomial probabilities of 0 to `degree`, at x[i].
  matrix bernstein_basis(vector x, int degree) {
    matrix[rows(x), degree + 1] basis;
    for (k in 0 : degree) {
      basis[ : , k + 1] = choose(degree, k) * x .^ k
                          .* (1 - x) .^ (degree - k);
    }
    return basis;
  }
}
data {
  int<lower=1> degree; // a higher one lets the curve bend more sharply
  // Cases with the same score share a row. A row may have no cases.
  int<lower=1> n_scores;
  vector<lower=0, upper=1>[n_scores] score;
  array[n_scores] int<lower=0> cases;
  array[n_scores] int<lower=0, upper=cases> events;
}
transformed data {
  matrix[n_scores, degree + 1] basis = bernstein_basis(score, degree);
}
parameters {
  // The steps from 0 up through the heights to 1: positive, with a sum of 1.
  simplex[degree + 2] steps;
}
transformed parameters {
  vector[n_scores] probability = basis
                                 * cumulative_sum(head(steps, degree + 1));
}
model {
  // Every rising set of heights is as likely as any other.
  steps ~ dirichlet(ones_vector(degree + 2));
  events ~ binomial(cases, probability);
}
