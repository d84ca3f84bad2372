// Discrete distributions. Each density comes with every constant, and under `~`
// with one argument at a time as a parameter, which shows the terms that are dropped.
data {
  vector[6] weights;
  array[1] vector[3] u0;
  array[1] vector[3] x0;
  array[2] vector[3] p0;
  array[1] vector[3] h0;
  array[3] int n, trials, hits, below;
}
parameters {
  array[1] vector<lower=0.05, upper=0.95>[3] u;
  array[1] vector<lower=-1.5, upper=1.5>[3] x;
  array[2] vector<lower=1, upper=3>[3] p;
  array[1] vector<lower=12, upper=15>[3] h;
}
transformed parameters {
  row_vector[6] of_bernoulli = [
    bernoulli_lpmf(hits | u[1]),
    bernoulli_lpmf(hits[2] | u[1, 2]),
    bernoulli_lpmf(hits | u[1, 2]),
    bernoulli_cdf(hits | u[1, 2]),
    bernoulli_lcdf(hits | u[1]),
    bernoulli_lccdf({0, 0, 0} | u[1, 2])];
  row_vector[3] of_bernoulli_logit = [
    bernoulli_logit_lpmf(hits | x[1]),
    bernoulli_logit_lpmf(hits[2] | x[1, 2]),
    bernoulli_logit_lpmf(hits | x[1, 2])];
  row_vector[6] of_binomial = [
    binomial_lpmf(n | trials, u[1]),
    binomial_lpmf(n[2] | trials[2], u[1, 2]),
    binomial_lpmf(n | trials[2], u[1, 2]),
    binomial_cdf(n | trials[2], u[1]),
    binomial_lcdf(n[2] | trials, u[1, 2]),
    binomial_lccdf(below | trials[2], u[1])];
  row_vector[3] of_binomial_logit = [
    binomial_logit_lpmf(n | trials, x[1]),
    binomial_logit_lpmf(n[2] | trials[2], x[1, 2]),
    binomial_logit_lpmf(n | trials[2], x[1, 2])];
  row_vector[3] of_beta_binomial = [
    beta_binomial_lpmf(n | trials, p[1], p[2]),
    beta_binomial_lpmf(n[2] | trials[2], p[1, 2], p[2, 2]),
    beta_binomial_lpmf(n | trials[2], p[1, 2], p[2, 2])];
  row_vector[6] of_poisson = [
    poisson_lpmf(n | p[1]),
    poisson_lpmf(n[2] | p[1, 2]),
    poisson_lpmf(n | p[1, 2]),
    poisson_cdf(n | p[1, 2]),
    poisson_lcdf(n[2] | p[1]),
    poisson_lccdf(n | p[1, 2])];
  row_vector[3] of_poisson_log = [
    poisson_log_lpmf(n | x[1]),
    poisson_log_lpmf(n[2] | x[1, 2]),
    poisson_log_lpmf(n | x[1, 2])];
  row_vector[6] of_neg_binomial = [
    neg_binomial_lpmf(n | p[1], p[2]),
    neg_binomial_lpmf(n[2] | p[1, 2], p[2, 2]),
    neg_binomial_lpmf(n | p[1, 2], p[2, 2]),
    neg_binomial_cdf(n | p[1, 2], p[2]),
    neg_binomial_lcdf(n[2] | p[1], p[2, 2]),
    neg_binomial_lccdf(n | p[1, 2], p[2])];
  row_vector[6] of_neg_binomial_2 = [
    neg_binomial_2_lpmf(n | p[1], p[2]),
    neg_binomial_2_lpmf(n[2] | p[1, 2], p[2, 2]),
    neg_binomial_2_lpmf(n | p[1, 2], p[2, 2]),
    neg_binomial_2_cdf(n | p[1, 2], p[2]),
    neg_binomial_2_lcdf(n[2] | p[1], p[2, 2]),
    neg_binomial_2_lccdf(n | p[1, 2], p[2])];
  row_vector[3] of_neg_binomial_2_log = [
    neg_binomial_2_log_lpmf(n | x[1], p[1]),
    neg_binomial_2_log_lpmf(n[2] | x[1, 2], p[1, 2]),
    neg_binomial_2_log_lpmf(n | x[1, 2], p[1, 2])];
  row_vector[3] of_beta_neg_binomial = [
    beta_neg_binomial_lpmf(n | p[1], h[1], p[2]),
    beta_neg_binomial_lpmf(n[2] | p[1, 2], h[1, 2], p[2, 2]),
    beta_neg_binomial_lpmf(n | p[1, 2], h[1, 2], p[2, 2])];
  row_vector[6] of_yule_simon = [
    yule_simon_lpmf(trials | p[1]),
    yule_simon_lpmf(trials[2] | p[1, 2]),
    yule_simon_lpmf(trials | p[1, 2]),
    yule_simon_cdf(trials | p[1, 2]),
    yule_simon_lcdf(trials[2] | p[1]),
    yule_simon_lccdf(trials | p[1, 2])];
  row_vector[6] of_discrete_range = [
    discrete_range_lpmf(n | hits, trials),
    discrete_range_lpmf(n[2] | -2, trials[2]),
    discrete_range_lpmf(n | -2, trials[2]),
    discrete_range_cdf(n | -2, trials),
    discrete_range_lcdf(n[2] | hits, trials[2]),
    discrete_range_lccdf(below | 0, trials)];
  real of_hypergeometric = hypergeometric_lpmf(n[2] | trials[2], 11, 8);
}
model {
  hits ~ bernoulli(u[1]);
  target += of_bernoulli * weights[1:6];

  hits ~ bernoulli_logit(x[1]);
  target += of_bernoulli_logit * weights[1:3];

  n ~ binomial(trials[2], u[1]);
  target += of_binomial * weights[1:6];

  n ~ binomial_logit(trials[2], x[1]);
  target += of_binomial_logit * weights[1:3];

  n ~ beta_binomial(trials[2], p[1], p0[2, 2]);
  n ~ beta_binomial(trials, p0[1, 2], p[2]);
  target += of_beta_binomial * weights[1:3];

  n ~ poisson(p[1]);
  n ~ poisson(p0[1]);
  target += of_poisson * weights[1:6];

  n ~ poisson_log(x[1]);
  target += of_poisson_log * weights[1:3];

  n ~ neg_binomial(p[1], p0[2, 2]);
  n ~ neg_binomial(p0[1, 2], p[2]);
  target += of_neg_binomial * weights[1:6];

  n ~ neg_binomial_2(p[1], p0[2, 2]);
  n ~ neg_binomial_2(p0[1, 2], p[2]);
  target += of_neg_binomial_2 * weights[1:6];

  n ~ neg_binomial_2_log(x[1], p0[1, 2]);
  n ~ neg_binomial_2_log(x0[1, 2], p[1]);
  target += of_neg_binomial_2_log * weights[1:3];

  n ~ beta_neg_binomial(p[1], h0[1, 2], p0[2]);
  n ~ beta_neg_binomial(p0[1, 2], h[1], p0[2, 2]);
  n ~ beta_neg_binomial(p0[1], h0[1, 2], p[2]);
  target += of_beta_neg_binomial * weights[1:3];

  trials ~ yule_simon(p[1]);
  target += of_yule_simon * weights[1:6];

  n ~ discrete_range(hits, trials);
  target += of_discrete_range * weights[1:6];

  n[2] ~ hypergeometric(trials[2], 11, 8);
  target += of_hypergeometric;
}
generated quantities {
  // CmdStan sums these tails slowly, most of all for beta-binomial shapes that add to over 1.
  // Their derivatives are held to mpmath instead.
  row_vector[6] beta_mixture_tails = [
    beta_binomial_cdf(n | trials[2], p[1] / 7, p[2, 2] / 7),
    beta_binomial_lcdf(n[2] | trials, p[1, 2] / 7, p[2] / 7),
    beta_binomial_lccdf(below | trials[2], p[1] / 7, p[2, 2] / 7),
    beta_neg_binomial_cdf(n | p[1, 2], h[1], p[2, 2]),
    beta_neg_binomial_lcdf(n[2] | p[1], h[1, 2], p[2]),
    beta_neg_binomial_lccdf(n | p[1, 2], h[1], p[2, 2])];
}
