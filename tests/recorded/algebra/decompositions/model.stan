// Real decompositions, with the signs of their vectors, and the matrix exponential.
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
  vector results(int n, vector theta) {
    matrix[n, n] a = scatter(n, n, 1, theta);
    matrix[n, n] symmetric = a + a';
    matrix[n + 2, n] tall = scatter(n + 2, n, 2, theta);
    matrix[n, n + 2] wide = scatter(n, n + 2, 3, theta);
    tuple(matrix[n, n], vector[n]) eigen = eigendecompose_sym(symmetric);
    tuple(matrix[n, n], vector[n], matrix[n, n]) singular = svd(a);
    tuple(matrix[n + 2, n + 2], matrix[n + 2, n]) full = qr(tall);
    tuple(matrix[n, n], matrix[n, n + 2]) thin = qr_thin(wide);
    vector[28] r;
    // After many steps of the iteration, rounding errors can decide an eigenvector's sign.
    r[1] = digest(n < 5 ? eigen.1 : abs(eigen.1));
    r[2] = digest(eigen.2);
    r[3] = digest(abs(eigenvectors_sym(tcrossprod(a))));
    r[4] = digest(eigenvalues_sym(tcrossprod(a)));
    r[5] = digest(singular.1);
    r[6] = digest(singular.2);
    r[7] = digest(singular.3);
    r[8] = digest(svd_U(tall));
    r[9] = digest(singular_values(tall));
    r[10] = digest(svd_V(tall));
    r[11] = digest(svd_U(wide));
    r[12] = digest(singular_values(wide));
    r[13] = digest(svd_V(wide));
    r[14] = digest(full.1);
    r[15] = digest(full.2);
    r[16] = digest(thin.1);
    r[17] = digest(thin.2);
    r[18] = digest(qr_Q(a));
    r[19] = digest(qr_R(tall));
    r[20] = digest(qr_thin_Q(tall));
    r[21] = digest(qr_thin_R(tall));
    r[22] = digest(generalized_inverse(add_diag(a, 4)));
    r[23] = digest(generalized_inverse(tall));
    r[24] = digest(generalized_inverse(wide));
    r[25] = digest(generalized_inverse(append_col(tall[ : , 1], rep_matrix(0, n + 2, n + 1))));
    r[26] = digest(matrix_exp(a));
    r[27] = digest(matrix_exp_multiply(a, wide));
    r[28] = digest(scale_matrix_exp_multiply(0.5 * theta[1], a, wide));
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
  vector[28] single = results(1, theta);
  vector[28] pair = results(2, theta);
  vector[28] small = results(4, theta);
  vector[28] large = results(11, theta);
  vector[28] known = results(7, fixed);
}
model {
  target += digest(single);
  target += digest(pair);
  target += digest(small);
  target += digest(large);
  target += digest(known);
}
