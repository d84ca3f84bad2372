// The generalised linear models, in each shape, and with each argument as the only parameter.
data {
  matrix[4, 2] x0;
  vector[4] y0, alpha0;
  vector[2] beta0;
  array[4] int hits, n, trials;
}
parameters {
  matrix[4, 2] x;
  vector[4] y, alpha;
  vector[2] beta;
  vector<lower=0>[4] sigma;
}
transformed parameters {
  row_vector[12] full = [
    normal_id_glm_lpdf(y | x, alpha, beta, sigma),
    normal_id_glm_lpdf(y[1] | x0, alpha[1], beta, sigma[1]),
    normal_id_glm_lpdf(y0 | x[1], alpha, beta, sigma[1]),
    bernoulli_logit_glm_lpmf(hits | x, alpha, beta),
    bernoulli_logit_glm_lpmf(hits | x[1], alpha[1], beta),
    binomial_logit_glm_lpmf(n | trials, x, alpha, beta),
    binomial_logit_glm_lpmf(2 | 7, x0, alpha[1], beta),
    poisson_log_glm_lpmf(n | x, alpha, beta),
    poisson_log_glm_lpmf(n | x[2], alpha[1], beta),
    neg_binomial_2_log_glm_lpmf(n | x, alpha, beta, sigma[1]),
    neg_binomial_2_log_glm_lpmf(3 | x0, alpha[1], beta, sigma[2]),
    neg_binomial_2_log_glm_lpmf(n | x[3], alpha, beta, 2.5)];
}
model {
  target += full * linspaced_vector(12, 0.1, 0.9);

  y ~ normal_id_glm(x0, alpha0, beta0, 1.7);
  y0 ~ normal_id_glm(x0, 0.3, beta, 1.7);
  y0 ~ normal_id_glm(x0, alpha0, beta0, sigma);
  y0 ~ normal_id_glm(x0, alpha0, beta0, 1.7);
  hits ~ bernoulli_logit_glm(x0, alpha[1], beta0);
  hits ~ bernoulli_logit_glm(x0, alpha0, beta0);
  n ~ binomial_logit_glm(trials, x, alpha0, beta0);
  n ~ binomial_logit_glm(trials, x0, alpha0, beta);
  n ~ poisson_log_glm(x0, alpha0, beta);
  n ~ neg_binomial_2_log_glm(x0, alpha0, beta, 2.5);
  n ~ neg_binomial_2_log_glm(x0, alpha0, beta0, sigma[1]);
}
