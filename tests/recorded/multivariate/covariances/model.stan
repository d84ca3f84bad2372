// The LKJ and Wishart families, with each argument in turn as the only parameter.
functions {
  real weighted(vector x) {
    return dot_product(x, cos(linspaced_vector(size(x), 1, size(x))));
  }
}
transformed data {
  matrix[3, 3] fixed_R = [[1, 0.5, -0.3], [0.5, 1, 0.2], [-0.3, 0.2, 1]];
  matrix[3, 3] fixed_factor = cholesky_decompose(fixed_R);
  matrix[3, 3] fixed_S = [[2, 0.5, -0.3], [0.5, 3, 0.2], [-0.3, 0.2, 1.5]];
  matrix[3, 3] fixed_L = cholesky_decompose(fixed_S);
  vector[3] fixed_mu = [0.5, -1, 0.2]';
  vector[3] fixed_sigma = [0.7, 1.2, 2]';
}
parameters {
  corr_matrix[3] R;
  cholesky_factor_corr[4] factor;
  cov_matrix[3] raw;
  real<lower=0> eta;
  real<lower=2> nu;
  vector[3] mu;
  vector<lower=0>[3] sigma;
}
transformed parameters {
  matrix[3, 3] W = add_diag(raw, 1);
  matrix[3, 3] S = add_diag(R, sigma);
  matrix[3, 3] L_W = cholesky_decompose(W);
  matrix[3, 3] L_S = cholesky_decompose(S);
  vector[10] each = [lkj_corr_lpdf(R | eta), lkj_corr_lpdf(R | 1),
                     lkj_corr_cholesky_lpdf(factor | eta), lkj_corr_cholesky_lpdf(factor | 1),
                     lkj_corr_cholesky_lpdf([[1]] | eta), lkj_cov_lpdf(W | mu, sigma, eta),
                     wishart_lpdf(W | nu, S), inv_wishart_lpdf(W | nu, S),
                     wishart_cholesky_lpdf(L_W | nu, L_S), inv_wishart_cholesky_lpdf(L_W | nu, L_S)]';
}
model {
  target += weighted(each);

  R ~ lkj_corr(2.5);
  fixed_R ~ lkj_corr(eta);
  fixed_R ~ lkj_corr(2.5);
  factor ~ lkj_corr_cholesky(2.5);
  factor ~ lkj_corr_cholesky(1);
  fixed_factor ~ lkj_corr_cholesky(eta);
  W ~ lkj_cov(fixed_mu, fixed_sigma, 2);
  fixed_S ~ lkj_cov(mu, fixed_sigma, 2);
  fixed_S ~ lkj_cov(fixed_mu, sigma, 2);
  fixed_S ~ lkj_cov(fixed_mu, fixed_sigma, eta);
  W ~ wishart(5, fixed_S);
  fixed_R ~ wishart(nu, fixed_S);
  fixed_R ~ wishart(6, S);
  L_W ~ wishart_cholesky(5, fixed_L);
  fixed_factor ~ wishart_cholesky(nu, fixed_L);
  fixed_factor ~ wishart_cholesky(6, L_S);
  W ~ inv_wishart(4.5, fixed_S);
  fixed_R ~ inv_wishart(nu, fixed_S);
  fixed_R ~ inv_wishart(7, S);
  L_W ~ inv_wishart_cholesky(4.5, fixed_L);
  fixed_factor ~ inv_wishart_cholesky(nu, fixed_L);
  fixed_factor ~ inv_wishart_cholesky(7, L_S);
}
