// Every structured type as a parameter: alone, in arrays, at its least size, and long.
functions {
  real weighted(vector x) {
    return dot_product(x, cos(linspaced_vector(size(x), 1, size(x))));
  }
}
parameters {
  array[2] ordered[3] ranked;
  positive_ordered[3] rising;
  array[2] simplex[3] shares;
  simplex[1] whole;
  simplex[34] many_shares;
  unit_vector[3] direction;
  sum_to_zero_vector[4] contrast;
  sum_to_zero_vector[1] zero;
  sum_to_zero_vector[35] long_contrast;
  array[2] sum_to_zero_matrix[3, 4] interaction;
  row_stochastic_matrix[2, 3] by_row;
  column_stochastic_matrix[3, 2] by_column;
  array[2] cholesky_factor_corr[4] corr_factor;
  cholesky_factor_corr[1] one;
  cholesky_factor_cov[4, 2] tall_factor;
  corr_matrix[4] correlation;
  array[2] cov_matrix[3] covariance;
}
transformed parameters {
  // Each passes the check of its type.
  ordered[3] ranked_again = ranked[1] + rising;
  simplex[2] moved = by_row * shares[1] / sum(by_row * shares[1]);
  column_stochastic_matrix[3, 2] turned = by_row';
  row_stochastic_matrix[2, 3] turned_back = by_column';
  sum_to_zero_matrix[3, 4] added = interaction[1] + interaction[2];
  unit_vector[4] last_row = corr_factor[1][4]';
  corr_matrix[4] product = multiply_lower_tri_self_transpose(corr_factor[2]);
  cov_matrix[3] pooled = covariance[1] + covariance[2];
}
model {
  for (k in 1 : 2) {
    target += k * (weighted(ranked[k]) + weighted(shares[k]) + weighted(to_vector(interaction[k])));
    target += k * (weighted(to_vector(corr_factor[k])) + weighted(to_vector(covariance[k])));
  }
  target += weighted(rising) + weighted(many_shares) + weighted(direction) + weighted(contrast);
  target += weighted(long_contrast) + weighted(to_vector(by_row)) + weighted(to_vector(by_column));
  target += weighted(to_vector(tall_factor)) + weighted(to_vector(correlation));
  target += whole[1] + zero[1] + one[1, 1];
}
