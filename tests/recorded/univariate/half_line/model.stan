// Distributions on a half line. Each density comes with every constant, and under `~`
// with one argument at a time as a parameter, which shows the terms that are dropped.
data {
  vector[6] weights;
  array[3] vector[3] p0;
  array[1] vector[3] x0;
  array[1] vector[3] u0;
}
parameters {
  array[3] vector<lower=1, upper=3>[3] p;
  array[1] vector<lower=-1.5, upper=1.5>[3] x;
  array[1] vector<lower=0.05, upper=0.95>[3] u;
}
transformed parameters {
  row_vector[6] of_lognormal = [
    lognormal_lpdf(p[1] | x[1], p[2]),
    lognormal_lpdf(p[1, 2] | x[1, 2], p[2, 2]),
    lognormal_lpdf(p[1] | x[1, 2], p[2, 2]),
    lognormal_cdf(p[1] | x[1, 2], p[2]),
    lognormal_lcdf(p[1, 2] | x[1], p[2, 2]),
    lognormal_lccdf(p[1] | x[1, 2], p[2])];
  row_vector[6] of_exponential = [
    exponential_lpdf(p[1] | p[2]),
    exponential_lpdf(p[1, 2] | p[2, 2]),
    exponential_lpdf(p[1] | p[2, 2]),
    exponential_cdf(p[1] | p[2, 2]),
    exponential_lcdf(p[1, 2] | p[2]),
    exponential_lccdf(p[1] | p[2, 2])];
  row_vector[6] of_gamma = [
    gamma_lpdf(p[1] | p[2], p[3]),
    gamma_lpdf(p[1, 2] | p[2, 2], p[3, 2]),
    gamma_lpdf(p[1] | p[2, 2], p[3, 2]),
    gamma_cdf(p[1] | p[2, 2], p[3]),
    gamma_lcdf(p[1, 2] | p[2], p[3, 2]),
    gamma_lccdf(p[1] | p[2, 2], p[3])];
  row_vector[6] of_inv_gamma = [
    inv_gamma_lpdf(p[1] | p[2], p[3]),
    inv_gamma_lpdf(p[1, 2] | p[2, 2], p[3, 2]),
    inv_gamma_lpdf(p[1] | p[2, 2], p[3, 2]),
    inv_gamma_cdf(p[1] | p[2, 2], p[3]),
    inv_gamma_lcdf(p[1, 2] | p[2], p[3, 2]),
    inv_gamma_lccdf(p[1] | p[2, 2], p[3])];
  row_vector[6] of_chi_square = [
    chi_square_lpdf(p[1] | p[2]),
    chi_square_lpdf(p[1, 2] | p[2, 2]),
    chi_square_lpdf(p[1] | p[2, 2]),
    chi_square_cdf(p[1] | p[2, 2]),
    chi_square_lcdf(p[1, 2] | p[2]),
    chi_square_lccdf(p[1] | p[2, 2])];
  row_vector[6] of_inv_chi_square = [
    inv_chi_square_lpdf(p[1] | p[2]),
    inv_chi_square_lpdf(p[1, 2] | p[2, 2]),
    inv_chi_square_lpdf(p[1] | p[2, 2]),
    inv_chi_square_cdf(p[1] | p[2, 2]),
    inv_chi_square_lcdf(p[1, 2] | p[2]),
    inv_chi_square_lccdf(p[1] | p[2, 2])];
  row_vector[6] of_scaled_inv_chi_square = [
    scaled_inv_chi_square_lpdf(p[1] | p[2], p[3]),
    scaled_inv_chi_square_lpdf(p[1, 2] | p[2, 2], p[3, 2]),
    scaled_inv_chi_square_lpdf(p[1] | p[2, 2], p[3, 2]),
    scaled_inv_chi_square_cdf(p[1] | p[2, 2], p[3]),
    scaled_inv_chi_square_lcdf(p[1, 2] | p[2], p[3, 2]),
    scaled_inv_chi_square_lccdf(p[1] | p[2, 2], p[3])];
  row_vector[6] of_weibull = [
    weibull_lpdf(p[1] | p[2], p[3]),
    weibull_lpdf(p[1, 2] | p[2, 2], p[3, 2]),
    weibull_lpdf(p[1] | p[2, 2], p[3, 2]),
    weibull_cdf(p[1] | p[2, 2], p[3]),
    weibull_lcdf(p[1, 2] | p[2], p[3, 2]),
    weibull_lccdf(p[1] | p[2, 2], p[3])];
  row_vector[6] of_frechet = [
    frechet_lpdf(p[1] | p[2], p[3]),
    frechet_lpdf(p[1, 2] | p[2, 2], p[3, 2]),
    frechet_lpdf(p[1] | p[2, 2], p[3, 2]),
    frechet_cdf(p[1] | p[2, 2], p[3]),
    frechet_lcdf(p[1, 2] | p[2], p[3, 2]),
    frechet_lccdf(p[1] | p[2, 2], p[3])];
  row_vector[6] of_rayleigh = [
    rayleigh_lpdf(p[1] | p[2]),
    rayleigh_lpdf(p[1, 2] | p[2, 2]),
    rayleigh_lpdf(p[1] | p[2, 2]),
    rayleigh_cdf(p[1] | p[2, 2]),
    rayleigh_lcdf(p[1, 2] | p[2]),
    rayleigh_lccdf(p[1] | p[2, 2])];
  row_vector[4] of_loglogistic = [
    loglogistic_lpdf(p[1] | p[2], p[3]),
    loglogistic_lpdf(p[1, 2] | p[2, 2], p[3, 2]),
    loglogistic_lpdf(p[1] | p[2, 2], p[3, 2]),
    loglogistic_cdf(p[1] | p[2, 2], p[3])];
  row_vector[6] of_pareto = [
    pareto_lpdf(p[1] | u[1], p[2]),
    pareto_lpdf(p[1, 2] | u[1, 2], p[2, 2]),
    pareto_lpdf(p[1] | u[1, 2], p[2, 2]),
    pareto_cdf(p[1] | u[1, 2], p[2]),
    pareto_lcdf(p[1, 2] | u[1], p[2, 2]),
    pareto_lccdf(p[1] | u[1, 2], p[2])];
  row_vector[6] of_pareto_type_2 = [
    pareto_type_2_lpdf(p[1] | u[1], p[2], p[3]),
    pareto_type_2_lpdf(p[1, 2] | u[1, 2], p[2, 2], p[3, 2]),
    pareto_type_2_lpdf(p[1] | u[1, 2], p[2, 2], p[3, 2]),
    pareto_type_2_cdf(p[1] | u[1, 2], p[2], p[3, 2]),
    pareto_type_2_lcdf(p[1, 2] | u[1], p[2, 2], p[3]),
    pareto_type_2_lccdf(p[1] | u[1, 2], p[2], p[3, 2])];
}
model {
  p[1] ~ lognormal(x0[1, 2], p0[2]);
  p0[1] ~ lognormal(x[1], p0[2, 2]);
  p0[1] ~ lognormal(x0[1, 2], p[2]);
  p0[1] ~ lognormal(x0[1], p0[2]);
  target += of_lognormal * weights[1:6];

  p[1] ~ exponential(p0[2, 2]);
  p0[1] ~ exponential(p[2]);
  p0[1] ~ exponential(p0[2]);
  target += of_exponential * weights[1:6];

  p[1] ~ gamma(p0[2, 2], p0[3]);
  p0[1] ~ gamma(p[2], p0[3, 2]);
  p0[1] ~ gamma(p0[2, 2], p[3]);
  target += of_gamma * weights[1:6];

  p[1] ~ inv_gamma(p0[2, 2], p0[3]);
  p0[1] ~ inv_gamma(p[2], p0[3, 2]);
  p0[1] ~ inv_gamma(p0[2, 2], p[3]);
  target += of_inv_gamma * weights[1:6];

  p[1] ~ chi_square(p0[2, 2]);
  p0[1] ~ chi_square(p[2]);
  target += of_chi_square * weights[1:6];

  p[1] ~ inv_chi_square(p0[2, 2]);
  p0[1] ~ inv_chi_square(p[2]);
  target += of_inv_chi_square * weights[1:6];

  p[1] ~ scaled_inv_chi_square(p0[2, 2], p0[3]);
  p0[1] ~ scaled_inv_chi_square(p[2], p0[3, 2]);
  p0[1] ~ scaled_inv_chi_square(p0[2, 2], p[3]);
  target += of_scaled_inv_chi_square * weights[1:6];

  p[1] ~ weibull(p0[2, 2], p0[3]);
  p0[1] ~ weibull(p[2], p0[3, 2]);
  p0[1] ~ weibull(p0[2, 2], p[3]);
  target += of_weibull * weights[1:6];

  p[1] ~ frechet(p0[2, 2], p0[3]);
  p0[1] ~ frechet(p[2], p0[3, 2]);
  p0[1] ~ frechet(p0[2, 2], p[3]);
  target += of_frechet * weights[1:6];

  p[1] ~ rayleigh(p0[2, 2]);
  p0[1] ~ rayleigh(p[2]);
  target += of_rayleigh * weights[1:6];

  p[1] ~ loglogistic(p0[2, 2], p0[3]);
  p0[1] ~ loglogistic(p[2], p0[3, 2]);
  p0[1] ~ loglogistic(p0[2, 2], p[3]);
  target += of_loglogistic * weights[1:4];

  p[1] ~ pareto(u0[1, 2], p0[2]);
  p0[1] ~ pareto(u[1], p0[2, 2]);
  p0[1] ~ pareto(u0[1, 2], p[2]);
  target += of_pareto * weights[1:6];

  p[1] ~ pareto_type_2(u0[1, 2], p0[2], p0[3, 2]);
  p0[1] ~ pareto_type_2(u[1], p0[2, 2], p0[3]);
  p0[1] ~ pareto_type_2(u0[1, 2], p[2], p0[3, 2]);
  p0[1] ~ pareto_type_2(u0[1], p0[2, 2], p[3]);
  target += of_pareto_type_2 * weights[1:6];
}
