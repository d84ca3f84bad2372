// Covariance functions, of known and of traced points, and sparse rows.
functions {
  // A well-scattered matrix, every entry of which moves with `theta`.
  matrix scatter(int rows, int columns, int seed, vector theta) {
    matrix[rows, columns] a;
    for (j in 1 : columns) {
      for (i in 1 : rows) {
        real angle = seed + 1.7 * i * i + 0.9 * i * j + 2.3 * j * j;
        a[i, j] = sin(angle) + 0.1 * cos(3 * angle) * theta[1 + (i + 2 * j + seed) % size(theta)];
      }
    }
    return a;
  }
  // One number that depends on every entry and on its place.
  real digest(matrix a) {
    real total = 0;
    for (j in 1 : cols(a)) {
      for (i in 1 : rows(a)) {
        total += cos(i + 2.6 * j) * a[i, j];
      }
    }
    return total;
  }
  real digest(vector a) {
    return digest(to_matrix(a));
  }
  vector results(int n, vector left, vector right) {
    array[n] real x = to_array_1d(scatter(n, 1, 1, left));
    array[2] real other_x = {0.25, left[1]};
    array[n] vector[2] points;
    array[2] vector[2] others = {[0.25, 1]', left[2 : 3]};
    real sigma = exp(0.3 * right[1]);
    real scale = exp(0.3 * right[2]);
    real period = 2 + exp(right[3]);
    array[2] real scales = {scale, exp(0.3 * right[4])};
    matrix[3, 4] sparse = [[0, left[1], 0, 2], [0, 0, 0, 0], [left[2], 0, -1, left[3]]];
    tuple(vector[5], array[5] int, array[4] int) parts = csr_extract(sparse);
    for (i in 1 : n) {
      points[i] = [x[i], cos(i)]';
    }
    vector[37] r;
    r[1] = digest(gp_exp_quad_cov(x, sigma, scale));
    r[2] = digest(gp_exp_quad_cov(x, other_x, sigma, scale));
    r[3] = digest(gp_exp_quad_cov(points, sigma, scale));
    r[4] = digest(gp_exp_quad_cov(points, sigma, scales));
    r[5] = digest(gp_exp_quad_cov(points, others, sigma, scale));
    r[6] = digest(gp_exp_quad_cov(points, others, sigma, scales));
    r[7] = digest(gp_exponential_cov(x, sigma, scale));
    r[8] = digest(gp_exponential_cov(x, other_x, sigma, scale));
    r[9] = digest(gp_exponential_cov(points, sigma, scale));
    r[10] = digest(gp_exponential_cov(points, sigma, scales));
    r[11] = digest(gp_exponential_cov(points, others, sigma, scale));
    r[12] = digest(gp_exponential_cov(points, others, sigma, scales));
    r[13] = digest(gp_matern32_cov(x, sigma, scale));
    r[14] = digest(gp_matern32_cov(x, other_x, sigma, scale));
    r[15] = digest(gp_matern32_cov(points, sigma, scale));
    r[16] = digest(gp_matern32_cov(points, sigma, scales));
    r[17] = digest(gp_matern32_cov(points, others, sigma, scale));
    r[18] = digest(gp_matern32_cov(points, others, sigma, scales));
    r[19] = digest(gp_matern52_cov(x, sigma, scale));
    r[20] = digest(gp_matern52_cov(x, other_x, sigma, scale));
    r[21] = digest(gp_matern52_cov(points, sigma, scale));
    r[22] = digest(gp_matern52_cov(points, sigma, scales));
    r[23] = digest(gp_matern52_cov(points, others, sigma, scale));
    r[24] = digest(gp_matern52_cov(points, others, sigma, scales));
    r[25] = digest(gp_periodic_cov(x, sigma, scale, period));
    r[26] = digest(gp_periodic_cov(x, other_x, sigma, scale, period));
    r[27] = digest(gp_periodic_cov(points, sigma, scale, period));
    r[28] = digest(gp_periodic_cov(points, others, sigma, scale, period));
    r[29] = digest(gp_dot_prod_cov(x, sigma));
    r[30] = digest(gp_dot_prod_cov(x, other_x, sigma));
    r[31] = digest(gp_dot_prod_cov(points, sigma));
    r[32] = digest(gp_dot_prod_cov(points, others, sigma));
    r[33] = digest(csr_extract_w(sparse));
    r[34] = digest(to_vector(csr_extract_v(sparse)));
    r[35] = digest(to_vector(csr_extract_u(sparse)));
    r[36] = digest(csr_to_dense_matrix(3, 4, parts.1, parts.2, parts.3));
    r[37] = digest(csr_matrix_times_vector(3, 4, parts.1, parts.2, parts.3, right));
    return r;
  }
}
transformed data {
  vector[4] fixed = [0.3, -1.1, 0.8, 0.5]';
}
parameters {
  vector[4] theta;
}
transformed parameters {
  vector[37] traced = results(4, theta, theta);
  vector[37] known_points = results(9, fixed, theta);
  vector[37] known = results(4, fixed, fixed);
}
model {
  target += digest(traced);
  target += digest(known_points);
  target += digest(known);
}
