// Dynamic linear models and hidden Markov models.
functions {
  real weighted(vector x) {
    return dot_product(x, cos(linspaced_vector(size(x), 1, size(x))));
  }
}
transformed data {
  matrix[2, 5] y = [[0.3, 1.1, -0.4, 0.8, 2], [1, 0.2, 0.5, -1.3, 0.1]];
  matrix[3, 2] fixed_F = [[1, 0], [0.5, 1], [0, -1]];
  matrix[3, 3] fixed_G = [[1, 1, 0], [0, 1, 0], [0, 0, 0.5]];
  matrix[3, 3] C0 = [[2, 0.5, -0.3], [0.5, 3, 0.2], [-0.3, 0.2, 1.5]];
  vector[3] fixed_m0 = [0.1, 0, -1]';
  vector[2] fixed_V = [0.5, 2]';
  matrix[3, 3] one_way = [[0.7, 0.3, 0], [0, 0.6, 0.4], [0, 0, 1]];
}
parameters {
  matrix[3, 2] F;
  matrix<lower=-0.6, upper=0.6>[3, 3] G;
  vector<lower=0.2>[2] v;
  cov_matrix[2] V;
  cov_matrix[3] W;
  vector[3] m0;
  matrix[3, 5] log_omega;
  row_stochastic_matrix[3, 3] Gamma;
  simplex[3] rho;
}
transformed parameters {
  vector[6] each = [gaussian_dlm_obs_lpdf(y | F, G, add_diag(V, 0.5), W, m0, v[1] * C0),
                    gaussian_dlm_obs_lpdf(y + v[2] | F, G, v, W, m0, C0),
                    gaussian_dlm_obs_lpdf(y | fixed_F, fixed_G, v, diag_matrix([v[1], 0, v[2]]'), m0, C0),
                    hmm_marginal(log_omega, Gamma, rho), hmm_marginal(log_omega[ : , 1 : 1], Gamma, rho),
                    hmm_marginal(log_omega, one_way, [1, 0, 0]')]';
}
model {
  target += weighted(each);
  y ~ gaussian_dlm_obs(fixed_F, fixed_G, fixed_V, C0, m0, C0);
  y ~ gaussian_dlm_obs(fixed_F, fixed_G, fixed_V, C0, fixed_m0, C0);
}
generated quantities {
  matrix[3, 5] smoothed = hmm_hidden_state_prob(log_omega, Gamma, rho);
  matrix[3, 5] smoothed_one_way = hmm_hidden_state_prob(log_omega, one_way, [1, 0, 0]');
}
