// Complex products, divisions and Fourier transforms.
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
  real complex_digest(complex_matrix a) {
    return digest(get_real(a)) + 0.7 * digest(get_imag(a));
  }
  real complex_digest(complex_vector a) {
    return digest(get_real(a)) + 0.7 * digest(get_imag(a));
  }
  real complex_digest(complex_row_vector a) {
    return digest(get_real(a)) + 0.7 * digest(get_imag(a));
  }
  real complex_digest(complex a) {
    return get_real(a) + 0.7 * get_imag(a);
  }
  complex_matrix complex_scatter(int rows, int columns, int seed, vector theta) {
    return to_complex(scatter(rows, columns, seed, theta), scatter(rows, columns, seed + 11, theta));
  }
  vector results(int n, vector theta) {
    complex_matrix[n, n] a = complex_scatter(n, n, 1, theta);
    complex_matrix[n, 5] b = complex_scatter(n, 5, 2, theta);
    complex_matrix[n, 5] c = complex_scatter(n, 5, 3, theta);
    complex_vector[n] v = b[ : , 1];
    complex_row_vector[n] u = a[2];
    vector[23] r;
    r[1] = complex_digest(a * b);
    r[2] = complex_digest(a * v);
    r[3] = complex_digest(u * b);
    r[4] = complex_digest(v * u);
    r[5] = complex_digest(b');
    r[6] = complex_digest(v');
    r[7] = complex_digest(u');
    r[8] = complex_digest(dot_product(v, u));
    r[9] = complex_digest(dot_product(to_array_1d(u), to_array_1d(v)));
    r[10] = complex_digest(dot_self(v));
    r[11] = complex_digest(columns_dot_product(b, c));
    r[12] = complex_digest(rows_dot_product(b, c));
    r[13] = complex_digest(columns_dot_self(b));
    r[14] = complex_digest(rows_dot_self(b));
    r[15] = complex_digest(diag_pre_multiply(u, b));
    r[16] = complex_digest(diag_post_multiply(a, v));
    r[17] = complex_digest(trace(a));
    r[18] = complex_digest(u / add_diag(a, 4));
    r[19] = complex_digest(b' / add_diag(a, 4));
    r[20] = complex_digest(fft(v));
    r[21] = complex_digest(inv_fft(v));
    r[22] = complex_digest(fft2(b));
    r[23] = complex_digest(inv_fft2(c));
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
  vector[23] small = results(2, theta);
  vector[23] large = results(12, theta);
  vector[23] known = results(7, fixed);
}
model {
  target += digest(small);
  target += digest(large);
  target += digest(known);
}
