// Decompositions with complex results, with the order and phases of their vectors.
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
  real complex_digest(complex_matrix a) {
    return digest(get_real(a)) + 0.7 * digest(get_imag(a));
  }
  real complex_digest(complex_vector a) {
    return digest(get_real(a)) + 0.7 * digest(get_imag(a));
  }
  complex_matrix complex_scatter(int rows, int columns, int seed, vector theta) {
    return to_complex(scatter(rows, columns, seed, theta), scatter(rows, columns, seed + 11, theta));
  }
  vector results(int n, vector theta) {
    matrix[n, n] a = scatter(n, n, 1, theta);
    complex_matrix[n, n] z = complex_scatter(n, n, 2, theta);
    complex_matrix[n, n] symmetric = z + z';
    tuple(complex_matrix[n, n], complex_vector[n]) eigen = eigendecompose(a);
    tuple(complex_matrix[n, n], complex_vector[n]) hermitian = eigendecompose_sym(symmetric);
    tuple(complex_matrix[n, n], complex_matrix[n, n]) schur = complex_schur_decompose(z);
    complex_matrix[n, n] real_vectors = eigenvectors(add_diag(0.1 * a, linspaced_vector(n, 1, n)));
    vector[13] r;
    // The sign or phase of a real matrix's eigenvector is arbitrary, so r[1] and r[3] cancel it.
    r[1] = complex_digest(eigen.1 .* conj(eigen.1));
    r[2] = complex_digest(eigen.2);
    r[3] = complex_digest(diag_post_multiply(real_vectors, z[1]) * real_vectors');
    r[4] = complex_digest(eigenvectors(z));
    r[5] = complex_digest(eigenvalues(z));
    r[6] = complex_digest(hermitian.1);
    r[7] = complex_digest(hermitian.2);
    r[8] = complex_digest(eigenvectors_sym(symmetric));
    r[9] = complex_digest(eigenvalues_sym(symmetric));
    r[10] = complex_digest(schur.1);
    r[11] = complex_digest(schur.2);
    r[12] = complex_digest(complex_schur_decompose_u(a + a'));
    r[13] = complex_digest(complex_schur_decompose_t(a + a'));
    return r;
  }
  vector singular_results(int n, vector theta) {
    complex_matrix[n, n] z = complex_scatter(n, n, 2, theta);
    complex_matrix[n + 1, n] tall = complex_scatter(n + 1, n, 3, theta);
    tuple(complex_matrix[n, n], vector[n], complex_matrix[n, n]) singular = svd(z);
    vector[4] r;
    r[1] = complex_digest(singular.1 * conj(singular.3'));
    r[2] = digest(singular.2);
    r[3] = complex_digest(svd_U(tall) * conj(svd_V(tall)'));
    r[4] = digest(singular_values(tall));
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
  vector[13] pair = results(2, theta);
  vector[13] small = results(3, theta);
  vector[13] large = results(6, theta);
  vector[13] known = results(4, fixed);
}
model {
  target += digest(pair);
  target += digest(small);
  target += digest(large);
  target += digest(known);
}
generated quantities {
  // CmdStan crashes when it differentiates the SVD of a complex matrix.
  vector[4] singular_pair = singular_results(2, theta);
  vector[4] singular_large = singular_results(6, theta);
}
