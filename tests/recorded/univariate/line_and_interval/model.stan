// Distributions on the line and on an interval. Each density comes with every constant, and under `~`
// with one argument at a time as a parameter, which shows the terms that are dropped.
data {
  vector[6] weights;
  array[3] vector[3] x0;
  array[2] vector[3] p0;
  array[2] vector[3] u0;
  array[1] vector[3] h0;
}
parameters {
  array[3] vector<lower=-1.5, upper=1.5>[3] x;
  array[2] vector<lower=1, upper=3>[3] p;
  array[2] vector<lower=0.05, upper=0.95>[3] u;
  array[1] vector<lower=3.5, upper=7>[3] h;
}
transformed parameters {
  row_vector[6] of_normal = [
    normal_lpdf(x[1] | x[2], p[1]),
    normal_lpdf(x[1, 2] | x[2, 2], p[1, 2]),
    normal_lpdf(x[1] | x[2, 2], p[1, 2]),
    normal_cdf(x[1] | x[2, 2], p[1]),
    normal_lcdf(x[1, 2] | x[2], p[1, 2]),
    normal_lccdf(x[1] | x[2, 2], p[1])];
  row_vector[6] of_std_normal = [
    std_normal_lpdf(x[1]),
    std_normal_lpdf(x[1, 2]),
    std_normal_lpdf(x[1]),
    std_normal_cdf(x[1]),
    std_normal_lcdf(x[1]),
    std_normal_lccdf(x[1])];
  row_vector[6] of_student_t = [
    student_t_lpdf(x[1] | p[1], x[2], p[2]),
    student_t_lpdf(x[1, 2] | p[1, 2], x[2, 2], p[2, 2]),
    student_t_lpdf(x[1] | p[1, 2], x[2, 2], p[2, 2]),
    student_t_cdf(x[1] | p[1, 2], x[2], p[2, 2]),
    student_t_lcdf(x[1, 2] | p[1], x[2, 2], p[2]),
    student_t_lccdf(x[1] | p[1, 2], x[2], p[2, 2])];
  row_vector[6] of_cauchy = [
    cauchy_lpdf(x[1] | x[2], p[1]),
    cauchy_lpdf(x[1, 2] | x[2, 2], p[1, 2]),
    cauchy_lpdf(x[1] | x[2, 2], p[1, 2]),
    cauchy_cdf(x[1] | x[2, 2], p[1]),
    cauchy_lcdf(x[1, 2] | x[2], p[1, 2]),
    cauchy_lccdf(x[1] | x[2, 2], p[1])];
  row_vector[6] of_double_exponential = [
    double_exponential_lpdf(x[1] | x[2], p[1]),
    double_exponential_lpdf(x[1, 2] | x[2, 2], p[1, 2]),
    double_exponential_lpdf(x[1] | x[2, 2], p[1, 2]),
    double_exponential_cdf(x[1] | x[2, 2], p[1]),
    double_exponential_lcdf(x[1, 2] | x[2], p[1, 2]),
    double_exponential_lccdf(x[1] | x[2, 2], p[1])];
  row_vector[6] of_skew_double_exponential = [
    skew_double_exponential_lpdf(x[1] | x[2], p[1], u[1]),
    skew_double_exponential_lpdf(x[1, 2] | x[2, 2], p[1, 2], u[1, 2]),
    skew_double_exponential_lpdf(x[1] | x[2, 2], p[1, 2], u[1, 2]),
    skew_double_exponential_cdf(x[1] | x[2, 2], p[1], u[1, 2]),
    skew_double_exponential_lcdf(x[1, 2] | x[2], p[1, 2], u[1]),
    skew_double_exponential_lccdf(x[1] | x[2, 2], p[1], u[1, 2])];
  row_vector[6] of_logistic = [
    logistic_lpdf(x[1] | x[2], p[1]),
    logistic_lpdf(x[1, 2] | x[2, 2], p[1, 2]),
    logistic_lpdf(x[1] | x[2, 2], p[1, 2]),
    logistic_cdf(x[1] | x[2, 2], p[1]),
    logistic_lcdf(x[1, 2] | x[2], p[1, 2]),
    logistic_lccdf(x[1] | x[2, 2], p[1])];
  row_vector[6] of_gumbel = [
    gumbel_lpdf(x[1] | x[2], p[1]),
    gumbel_lpdf(x[1, 2] | x[2, 2], p[1, 2]),
    gumbel_lpdf(x[1] | x[2, 2], p[1, 2]),
    gumbel_cdf(x[1] | x[2, 2], p[1]),
    gumbel_lcdf(x[1, 2] | x[2], p[1, 2]),
    gumbel_lccdf(x[1] | x[2, 2], p[1])];
  row_vector[6] of_skew_normal = [
    skew_normal_lpdf(x[1] | x[2], p[1], x[3]),
    skew_normal_lpdf(x[1, 2] | x[2, 2], p[1, 2], x[3, 2]),
    skew_normal_lpdf(x[1] | x[2, 2], p[1, 2], x[3, 2]),
    skew_normal_cdf(x[1] | x[2, 2], p[1], x[3, 2]),
    skew_normal_lcdf(x[1, 2] | x[2], p[1, 2], x[3]),
    skew_normal_lccdf(x[1] | x[2, 2], p[1], x[3, 2])];
  row_vector[6] of_exp_mod_normal = [
    exp_mod_normal_lpdf(x[1] | x[2], p[1], p[2]),
    exp_mod_normal_lpdf(x[1, 2] | x[2, 2], p[1, 2], p[2, 2]),
    exp_mod_normal_lpdf(x[1] | x[2, 2], p[1, 2], p[2, 2]),
    exp_mod_normal_cdf(x[1] | x[2, 2], p[1], p[2, 2]),
    exp_mod_normal_lcdf(x[1, 2] | x[2], p[1, 2], p[2]),
    exp_mod_normal_lccdf(x[1] | x[2, 2], p[1], p[2, 2])];
  row_vector[6] of_von_mises = [
    von_mises_lpdf(x[1] | x[2], p[1]),
    von_mises_lpdf(x[1, 2] | x[2, 2], p[1, 2]),
    von_mises_lpdf(x[1] | x[2, 2], p[1, 2]),
    von_mises_cdf(x[1] | x[2, 2], p[1]),
    von_mises_lcdf(x[1, 2] | x[2], p[1, 2]),
    von_mises_lccdf(x[1] | x[2, 2], p[1])];
  row_vector[6] of_uniform = [
    uniform_lpdf(p[1] | u[1], h[1]),
    uniform_lpdf(p[1, 2] | u[1, 2], h[1, 2]),
    uniform_lpdf(p[1] | u[1, 2], h[1, 2]),
    uniform_cdf(p[1] | u[1, 2], h[1]),
    uniform_lcdf(p[1, 2] | u[1], h[1, 2]),
    uniform_lccdf(p[1] | u[1, 2], h[1])];
  row_vector[6] of_beta = [
    beta_lpdf(u[1] | p[1], p[2]),
    beta_lpdf(u[1, 2] | p[1, 2], p[2, 2]),
    beta_lpdf(u[1] | p[1, 2], p[2, 2]),
    beta_cdf(u[1] | p[1, 2], p[2]),
    beta_lcdf(u[1, 2] | p[1], p[2, 2]),
    beta_lccdf(u[1] | p[1, 2], p[2])];
  row_vector[5] of_beta_proportion = [
    beta_proportion_lpdf(u[1] | u[2], p[1]),
    beta_proportion_lpdf(u[1, 2] | u[2, 2], p[1, 2]),
    beta_proportion_lpdf(u[1] | u[2, 2], p[1, 2]),
    beta_proportion_lcdf(u[1] | u[2, 2], p[1]),
    beta_proportion_lccdf(u[1, 2] | u[2], p[1, 2])];
}
model {
  x[1] ~ normal(x0[2, 2], p0[1]);
  x0[1] ~ normal(x[2], p0[1, 2]);
  x0[1] ~ normal(x0[2, 2], p[1]);
  x0[1] ~ normal(x0[2], p0[1]);
  target += of_normal * weights[1:6];

  x[1] ~ std_normal();
  target += of_std_normal * weights[1:6];

  x[1] ~ student_t(p0[1, 2], x0[2], p0[2, 2]);
  x0[1] ~ student_t(p[1], x0[2, 2], p0[2]);
  x0[1] ~ student_t(p0[1, 2], x[2], p0[2, 2]);
  x0[1] ~ student_t(p0[1], x0[2, 2], p[2]);
  target += of_student_t * weights[1:6];

  x[1] ~ cauchy(x0[2, 2], p0[1]);
  x0[1] ~ cauchy(x[2], p0[1, 2]);
  x0[1] ~ cauchy(x0[2, 2], p[1]);
  target += of_cauchy * weights[1:6];

  x[1] ~ double_exponential(x0[2, 2], p0[1]);
  x0[1] ~ double_exponential(x[2], p0[1, 2]);
  x0[1] ~ double_exponential(x0[2, 2], p[1]);
  target += of_double_exponential * weights[1:6];

  x[1] ~ skew_double_exponential(x0[2, 2], p0[1], u0[1, 2]);
  x0[1] ~ skew_double_exponential(x[2], p0[1, 2], u0[1]);
  x0[1] ~ skew_double_exponential(x0[2, 2], p[1], u0[1, 2]);
  x0[1] ~ skew_double_exponential(x0[2], p0[1, 2], u[1]);
  target += of_skew_double_exponential * weights[1:6];

  x[1] ~ logistic(x0[2, 2], p0[1]);
  x0[1] ~ logistic(x[2], p0[1, 2]);
  x0[1] ~ logistic(x0[2, 2], p[1]);
  target += of_logistic * weights[1:6];

  x[1] ~ gumbel(x0[2, 2], p0[1]);
  x0[1] ~ gumbel(x[2], p0[1, 2]);
  x0[1] ~ gumbel(x0[2, 2], p[1]);
  target += of_gumbel * weights[1:6];

  x[1] ~ skew_normal(x0[2, 2], p0[1], x0[3, 2]);
  x0[1] ~ skew_normal(x[2], p0[1, 2], x0[3]);
  x0[1] ~ skew_normal(x0[2, 2], p[1], x0[3, 2]);
  x0[1] ~ skew_normal(x0[2], p0[1, 2], x[3]);
  target += of_skew_normal * weights[1:6];

  x[1] ~ exp_mod_normal(x0[2, 2], p0[1], p0[2, 2]);
  x0[1] ~ exp_mod_normal(x[2], p0[1, 2], p0[2]);
  x0[1] ~ exp_mod_normal(x0[2, 2], p[1], p0[2, 2]);
  x0[1] ~ exp_mod_normal(x0[2], p0[1, 2], p[2]);
  target += of_exp_mod_normal * weights[1:6];

  x[1] ~ von_mises(x0[2, 2], p0[1]);
  x0[1] ~ von_mises(x[2], p0[1, 2]);
  x0[1] ~ von_mises(x0[2, 2], p[1]);
  target += of_von_mises * weights[1:6];

  p[1] ~ uniform(u0[1, 2], h0[1]);
  p0[1] ~ uniform(u[1], h0[1, 2]);
  p0[1] ~ uniform(u0[1, 2], h[1]);
  target += of_uniform * weights[1:6];

  u[1] ~ beta(p0[1, 2], p0[2]);
  u0[1] ~ beta(p[1], p0[2, 2]);
  u0[1] ~ beta(p0[1, 2], p[2]);
  target += of_beta * weights[1:6];

  u[1] ~ beta_proportion(u0[2, 2], p0[1]);
  u0[1] ~ beta_proportion(u[2], p0[1, 2]);
  u0[1] ~ beta_proportion(u0[2, 2], p[1]);
  target += of_beta_proportion * weights[1:5];
}
