// The transforms as functions. Each is undone on a mixture, so that the inverse is not trivial.
functions {
  real weighted(vector x) {
    return dot_product(x, cos(linspaced_vector(size(x), 1, size(x))));
  }
  real weighted(matrix x) {
    return weighted(to_vector(x));
  }
}
parameters {
  real s;
  vector[3] x;
  vector[3] y;
  matrix[2, 3] m;
}
transformed parameters {
  vector[6] xy = append_row(x, y);
  vector[6] yx = append_row(y, x);

  vector[3] above = lower_bound_jacobian(x, s) + lower_bound_constrain(y, [0, 1, 2]');
  vector[3] above_free = lower_bound_unconstrain(above, s);
  matrix[2, 3] below = upper_bound_jacobian(m, s * m) + upper_bound_constrain(s, 0);
  matrix[2, 3] below_free = upper_bound_unconstrain(below, s * m);
  array[2] vector[3] boxed = lower_upper_bound_jacobian({x, y}, -3, {y + 1, x + 1});
  real share = lower_upper_bound_constrain(s, 0, 1);
  array[2] vector[3] boxed_free = lower_upper_bound_unconstrain(boxed, -3 - share, 4);
  vector[3] scaled = offset_multiplier_jacobian(x, y, share) + offset_multiplier_constrain(y, s, exp(x));
  vector[3] scaled_free = offset_multiplier_unconstrain(scaled, x, exp(y));

  vector[3] ranked = ordered_jacobian(x) + ordered_constrain(y);
  vector[3] ranked_free = ordered_unconstrain(ranked);
  vector[3] rising = positive_ordered_jacobian(x) + positive_ordered_constrain(y);
  vector[3] rising_free = positive_ordered_unconstrain(rising);
  array[2] vector[4] shares = simplex_jacobian({x, y});
  array[2] vector[3] shares_free = simplex_unconstrain({shares[2], (shares[1] + simplex_constrain(y)) / 2});
  vector[3] direction = unit_vector_jacobian(x);
  vector[3] direction_free = unit_vector_unconstrain(unit_vector_constrain(direction + y));
  vector[4] contrast = sum_to_zero_jacobian(x) + reverse(sum_to_zero_constrain(y));
  vector[3] contrast_free = sum_to_zero_unconstrain(contrast);
  matrix[3, 4] interaction = sum_to_zero_jacobian(m) + (sum_to_zero_constrain(m')')[{2, 3, 1}];
  matrix[2, 3] interaction_free = sum_to_zero_unconstrain(interaction);
  matrix[3, 3] by_column = (stochastic_column_jacobian(m) + stochastic_column_constrain(s * m)) / 2;
  matrix[2, 3] by_column_free = stochastic_column_unconstrain(by_column);
  matrix[2, 4] by_row = (stochastic_row_jacobian(m) + stochastic_row_constrain(s * m)) / 2;
  matrix[2, 3] by_row_free = stochastic_row_unconstrain(by_row);

  matrix[4, 4] corr_factor = cholesky_factor_corr_jacobian(xy / 2, 4);
  matrix[4, 4] correlation = (corr_matrix_jacobian(yx / 2, 4) + corr_matrix_constrain(xy, 4)) / 2;
  vector[6] corr_factor_free = cholesky_factor_corr_unconstrain(cholesky_decompose(correlation));
  vector[6] correlation_free = corr_matrix_unconstrain(tcrossprod(cholesky_factor_corr_constrain(xy / 2, 4)));
  matrix[3, 2] tall_factor = cholesky_factor_cov_jacobian(xy[1 : 5], 3, 2)
                             + cholesky_factor_cov_constrain(yx[1 : 5], 3, 2);
  vector[5] tall_factor_free = cholesky_factor_cov_unconstrain(tall_factor);
  array[2] matrix[2, 2] covariances = cov_matrix_jacobian({x, y}, 2);
  array[2] vector[3] covariances_free = cov_matrix_unconstrain({covariances[1] + cov_matrix_constrain(y, 2),
                                                                covariances[2]});
}
model {
  target += weighted(above_free) + weighted(below_free) + weighted(boxed_free[1] + 2 * boxed_free[2]);
  target += weighted(scaled_free) + weighted(ranked_free) + weighted(rising_free);
  target += weighted(shares_free[2]) + weighted(direction_free) + weighted(contrast_free);
  target += weighted(interaction_free) + weighted(by_column_free) + weighted(by_row_free);
  target += weighted(corr_factor) + weighted(corr_factor_free) + weighted(correlation_free);
  target += weighted(tall_factor_free) + weighted(covariances_free[1] + 2 * covariances_free[2]);
}
