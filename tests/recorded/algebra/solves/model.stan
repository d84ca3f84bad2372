// Factors, divisions, inverses and determinants: as formulas, as blocks, and on data.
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
  real digest(row_vector a) {
    return digest(to_matrix(a));
  }
  vector results(int n, vector left, vector right) {
    matrix[n, n] a = add_diag(scatter(n, n, 1, left), 4);
    matrix[n, n] covariance = add_diag(tcrossprod(scatter(n, n, 2, left)), 1);
    matrix[n, n] reversed = a[reverse(linspaced_int_array(n, 1, n))];
    matrix[n, 5] b = scatter(n, 5, 3, right);
    vector[n] v = b[ : , 1];
    vector[20] r;
    r[1] = digest(cholesky_decompose(covariance));
    r[2] = digest(cholesky_decompose(covariance) * v);
    r[3] = digest(reversed \ v);
    r[4] = digest(reversed \ b);
    r[5] = digest(v' / reversed);
    r[6] = digest(b' / reversed);
    r[7] = digest(mdivide_left_spd(covariance, v));
    r[8] = digest(mdivide_left_spd(covariance, b));
    r[9] = digest(mdivide_right_spd(v', covariance));
    r[10] = digest(mdivide_right_spd(b', covariance));
    r[11] = digest(mdivide_left_tri_low(a, v));
    r[12] = digest(mdivide_left_tri_low(a, b));
    r[13] = digest(mdivide_right_tri_low(v', a));
    r[14] = digest(mdivide_right_tri_low(b', a));
    r[15] = digest(inverse(reversed));
    r[16] = digest(inverse_spd(covariance));
    r[17] = digest(chol2inv(cholesky_decompose(covariance)));
    r[18] = determinant(reversed / 4);
    r[19] = log_determinant(reversed);
    r[20] = log_determinant_spd(covariance);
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
  vector[20] pair = results(2, theta, theta);
  vector[20] small = results(4, theta, theta);
  vector[20] large = results(14, theta, theta);
  vector[20] known_left = results(14, fixed, theta);
  vector[20] known_right = results(14, theta, fixed);
  vector[20] known = results(14, fixed, fixed);
}
model {
  target += digest(pair);
  target += digest(small);
  target += digest(large);
  target += digest(known_left);
  target += digest(known_right);
  target += digest(known);
}
