// The multivariate normal and t and the Gaussian processes: single vectors and arrays, small
// matrices and large, with each argument in turn as the only parameter.
functions {
  real weighted(vector x) {
    return dot_product(x, cos(linspaced_vector(size(x), 1, size(x))));
  }
}
transformed data {
  array[6] vector[3] ys;
  for (n in 1 : 6) {
    ys[n] = [sin(n), cos(2 * n) + 1, 0.3 * n]';
  }
  vector[3] fixed_mu = [0.5, -1, 0.2]';
  matrix[3, 3] fixed_Sigma = [[2, 0.5, -0.3], [0.5, 1, 0.2], [-0.3, 0.2, 1.5]];
  matrix[3, 3] fixed_L = cholesky_decompose(fixed_Sigma);
  matrix[2, 3] fixed_outputs = [ys[1]', ys[2]'];
  vector[2] fixed_w = [0.5, 3]';
  vector[14] long_y = sin(linspaced_vector(14, 0, 9));
}
parameters {
  vector[3] y;
  vector[3] mu;
  array[2] row_vector[3] mus;
  cholesky_factor_cov[3] raw;
  real<lower=1> nu;
  vector<lower=0>[2] w;
}
transformed parameters {
  matrix[3, 3] Sigma = add_diag(multiply_lower_tri_self_transpose(raw), 1);
  matrix[3, 3] L = cholesky_decompose(Sigma);
  matrix[2, 3] outputs = [mus[1], mus[2]];
  vector[20] each;
  {
    matrix[14, 14] large = add_diag(tcrossprod(long_y * mu'), nu);
    each = [multi_normal_lpdf(y | mu, Sigma), multi_normal_lpdf(ys | mu', Sigma),
            multi_normal_lpdf(ys[1 : 2] | mus, Sigma), multi_normal_lpdf(ys[1 : 0] | mu, Sigma),
            multi_normal_lpdf(long_y | rep_vector(y[1], 14), large),
            multi_normal_cholesky_lpdf(y' | mu, L), multi_normal_cholesky_lpdf(ys | mu, L),
            multi_normal_cholesky_lpdf(y | mus, L),
            multi_normal_prec_lpdf(y | mu, Sigma), multi_normal_prec_lpdf(ys | mu, Sigma),
            multi_normal_prec_lpdf(mus | ys[1 : 2], fixed_Sigma),
            multi_normal_prec_lpdf(long_y | rep_vector(y[2], 14), large),
            multi_student_t_lpdf(y | nu, mu, Sigma), multi_student_t_lpdf(ys | nu, mu', Sigma),
            multi_student_t_lpdf(ys[1 : 2] | 4, mus, Sigma),
            multi_student_t_cholesky_lpdf(y | nu, mu, fixed_L), multi_student_t_cholesky_lpdf(ys | nu, mu, L),
            multi_student_t_cholesky_lpdf(y | 4, mus, L),
            multi_gp_lpdf(outputs | Sigma, w), multi_gp_cholesky_lpdf(outputs | L, w)]';
  }
}
model {
  target += weighted(each);

  y ~ multi_normal(fixed_mu, fixed_Sigma);
  ys ~ multi_normal(mu, fixed_Sigma);
  ys ~ multi_normal(fixed_mu, Sigma);
  ys ~ multi_normal(fixed_mu, fixed_Sigma);
  y ~ multi_normal_cholesky(fixed_mu, fixed_L);
  ys ~ multi_normal_cholesky(fixed_mu, L);
  y ~ multi_normal_prec(fixed_mu, fixed_Sigma);
  ys ~ multi_normal_prec(fixed_mu, Sigma);
  y ~ multi_student_t(4, fixed_mu, fixed_Sigma);
  ys ~ multi_student_t(nu, fixed_mu, fixed_Sigma);
  ys ~ multi_student_t(4, fixed_mu, Sigma);
  ys ~ multi_student_t(4, fixed_mu, fixed_Sigma);
  ys ~ multi_student_t_cholesky(4, mu, fixed_L);
  ys ~ multi_student_t_cholesky(nu, fixed_mu, fixed_L);
  ys ~ multi_student_t_cholesky(4, fixed_mu, L);
  outputs ~ multi_gp(fixed_Sigma, fixed_w);
  fixed_outputs ~ multi_gp(Sigma, fixed_w);
  fixed_outputs ~ multi_gp(fixed_Sigma, w);
  outputs ~ multi_gp_cholesky(fixed_L, fixed_w);
  fixed_outputs ~ multi_gp_cholesky(L, fixed_w);
  fixed_outputs ~ multi_gp_cholesky(fixed_L, w);
}
