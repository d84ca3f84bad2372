// Categorical, ordinal and count outcomes, and the Dirichlet, with and without their constants.
// Stan's probit takes an approximate slope of the normal cdf, so its gradient has some slack.
functions {
  real weighted(vector x) {
    return dot_product(x, cos(linspaced_vector(size(x), 1, size(x))));
  }
}
transformed data {
  array[5] int y = {1, 4, 2, 2, 3};
  array[4] int counts = {3, 0, 1, 5};
  vector[4] fixed_theta = [0.1, 0.2, 0.3, 0.4]';
  vector[4] fixed_alpha = [1, 0.5, 2.5, 4]';
  vector[3] fixed_cuts = [-1, 0.2, 1.5]';
  matrix[5, 2] x = [[1, 0.5], [-1, 2], [0.3, 0.1], [2, -1], [0, 1]];
  vector[5] fixed_eta = x[ : , 2];
}
parameters {
  array[2] simplex[4] theta;
  vector<lower=0>[4] alpha;
  vector[4] logits;
  matrix[2, 4] slopes;
  array[2] ordered[3] cuts;
  vector[5] eta;
  row_vector[2] free_x;
}
transformed parameters {
  vector[2] beta = slopes[ : , 1];
  array[5] vector[3] own_cuts = cuts[{1, 2, 2, 1, 2}];
  vector[12] nominal = [categorical_lpmf(2 | theta[1]), categorical_lpmf(y | theta[2]),
                        categorical_lpmf(1 + (eta[1] > 0) | theta[1]),
                        categorical_logit_lpmf(3 | logits), categorical_logit_lpmf(y | logits),
                        categorical_logit_lpmf({4, 2 + (eta[2] > 0)} | logits),
                        categorical_logit_glm_lpmf(y | x, logits, slopes),
                        categorical_logit_glm_lpmf(2 | x, logits, slopes),
                        categorical_logit_glm_lpmf(y | free_x, logits, slopes),
                        categorical_logit_glm_lpmf(4 | free_x, fixed_alpha, slopes),
                        categorical_lpmf(y[1 : 0] | theta[1]), categorical_logit_lpmf(y[1 : 0] | logits)]';
  vector[13] ordinal = [ordered_logistic_lpmf(2 | eta[1], cuts[1]), ordered_logistic_lpmf(y | eta, cuts[2]),
                        ordered_logistic_lpmf(y | eta, own_cuts),
                        ordered_logistic_lpmf(1 + 2 * (eta[3] > 0) | eta[1], cuts[1]),
                        ordered_logistic_lpmf(y | 30 * eta, fixed_cuts),
                        ordered_logistic_glm_lpmf(y | x, beta, cuts[1]),
                        ordered_logistic_glm_lpmf(3 | x, beta, fixed_cuts),
                        ordered_logistic_glm_lpmf(y | free_x, beta, cuts[2]),
                        ordered_logistic_glm_lpmf(1 | free_x, beta, cuts[2]),
                        ordered_probit_lpmf(3 | eta[2], cuts[1] / 4), ordered_probit_lpmf(y | eta, fixed_cuts),
                        ordered_probit_lpmf(y | eta, {fixed_cuts, cuts[1] / 4, cuts[2] / 4, fixed_cuts, cuts[2] / 5}),
                        ordered_probit_lpmf({2} | eta[4], fixed_cuts)]';
  vector[11] of_counts = [multinomial_lpmf(counts | theta[1]), multinomial_logit_lpmf(counts | logits),
                          multinomial_lpmf({2, eta[1] > 0, eta[1] < 0, 1} | theta[2]),
                          multinomial_logit_lpmf({0, 0, 0, 0} | logits),
                          dirichlet_multinomial_lpmf(counts | alpha),
                          dirichlet_multinomial_lpmf({2, eta[1] > 0, eta[1] < 0, 1} | alpha),
                          dirichlet_multinomial_lpmf({0, 0, 0, 0} | alpha),
                          dirichlet_lpdf(theta[1] | alpha), dirichlet_lpdf(theta | alpha'),
                          dirichlet_lpdf(theta[2]' | {alpha, fixed_alpha}),
                          dirichlet_lpdf(theta | {fixed_alpha, alpha})]';
}
model {
  target += weighted(nominal) + weighted(ordinal) + weighted(of_counts);

  y ~ categorical(theta[1]);
  y ~ categorical(fixed_theta);
  y ~ categorical_logit(logits);
  y ~ categorical_logit(fixed_alpha);
  y ~ categorical_logit_glm(x, fixed_alpha, slopes);
  y ~ categorical_logit_glm(x, fixed_alpha, x[1 : 4]');
  y ~ ordered_logistic(fixed_eta, cuts[1]);
  y ~ ordered_logistic(fixed_eta, fixed_cuts);
  y ~ ordered_logistic_glm(x, beta, fixed_cuts);
  y ~ ordered_logistic_glm(x, fixed_eta[1 : 2], fixed_cuts);
  y ~ ordered_probit(fixed_eta, fixed_cuts);
  counts ~ multinomial(theta[2]);
  counts ~ multinomial(fixed_theta);
  counts ~ multinomial_logit(logits);
  counts ~ multinomial_logit(fixed_alpha);
  counts ~ dirichlet_multinomial(alpha);
  counts ~ dirichlet_multinomial(fixed_alpha);
  theta ~ dirichlet(fixed_alpha);
  fixed_theta ~ dirichlet(alpha);
  fixed_theta ~ dirichlet(fixed_alpha);
}
