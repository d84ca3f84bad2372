// The correlations among several concentrations, any of which may be non-detects.
//
// A sample with several non-detects would need a multivariate distribution function, which has no
// closed form. Instead each non-detect is a parameter, between zero and its detection limit, and the
// sampler does the integral.
//
// With `robust` at 1 the samples are multivariate Student t, so a wild one counts for little. With 0
// they are multivariate normal, and one wild sample can make or break a correlation.
data {
  int<lower=1> n;
  int<lower=2> n_elements;
  array[n] vector<lower=0>[n_elements] y; // for a non-detect, its detection limit
  int<lower=0> n_hidden;
  array[n_hidden] int<lower=1, upper=n> hidden_sample; // where the non-detects are in y
  array[n_hidden] int<lower=1, upper=n_elements> hidden_element;
  int<lower=0, upper=1> robust;
}
parameters {
  vector[n_elements] location;
  vector<lower=0>[n_elements] scale;
  cholesky_factor_corr[n_elements] root; // the correlation matrix is root * root'
  array[robust] real<lower=1> nu; // an array of size 0 leaves a parameter out
  vector<lower=0, upper=1>[n_hidden] share_of_limit;
}
model {
  location ~ student_t(3, 0, 10);
  scale ~ student_t(3, 0, 10);
  root ~ lkj_corr_cholesky(2);
  nu ~ gamma(2, 0.1);

  // Scaling by a known limit has a constant Jacobian, so it needs no adjustment.
  array[n] vector[n_elements] y_full = y;
  for (k in 1 : n_hidden) {
    y_full[hidden_sample[k], hidden_element[k]] *= share_of_limit[k];
  }
  if (robust) {
    y_full ~ multi_student_t_cholesky(nu[1], location,
                                      diag_pre_multiply(scale, root));
  } else {
    y_full ~ multi_normal_cholesky(location, diag_pre_multiply(scale, root));
  }
}
generated quantities {
  matrix[n_elements, n_elements] correlation =
      multiply_lower_tri_self_transpose(root);
}
