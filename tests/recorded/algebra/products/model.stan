// Products, traces and quadratic forms: as formulas, as blocks, and on data.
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
    matrix[n, n] a = scatter(n, n, 1, left);
    matrix[n, n] symmetric = a + a';
    matrix[n, n] lower_half = a;
    matrix[n, 5] b = scatter(n, 5, 2, right);
    matrix[n, 5] c = scatter(n, 5, 3, left);
    vector[n] v = b[ : , 1];
    row_vector[n] u = c[ : , 2]';
    for (j in 2 : n) {
      lower_half[1 : (j - 1), j] = rep_vector(0, j - 1);
    }
    vector[42] r;
    r[1] = digest(a * b);
    r[2] = digest(a * v);
    r[3] = digest(u * b);
    r[4] = digest(v * u);
    r[5] = u * v;
    r[6] = digest(lower_half * v);
    r[7] = digest(lower_half * b);
    r[8] = digest(b' * lower_half);
    r[9] = digest(u');
    r[10] = dot_product(u, v);
    r[11] = dot_product(to_array_1d(u), to_array_1d(v));
    r[12] = dot_self(v);
    r[13] = dot_self(u);
    r[14] = digest(columns_dot_product(b, c));
    r[15] = digest(columns_dot_product(u, v'));
    r[16] = digest(rows_dot_product(b, c));
    r[17] = digest(rows_dot_product(v, u'));
    r[18] = digest(columns_dot_self(b));
    r[19] = digest(rows_dot_self(c));
    r[20] = digest(rows_dot_self(v));
    r[21] = digest(crossprod(b));
    r[22] = digest(tcrossprod(c));
    r[23] = digest(multiply_lower_tri_self_transpose(a));
    r[24] = digest(multiply_lower_tri_self_transpose(b));
    r[25] = digest(multiply_lower_tri_self_transpose(c'));
    r[26] = digest(diag_pre_multiply(v, lower_half));
    r[27] = digest(diag_pre_multiply(u, b));
    r[28] = digest(diag_post_multiply(a, v));
    r[29] = digest(quad_form_diag(a, v));
    r[30] = quad_form(a, v);
    r[31] = digest(quad_form(a, b));
    r[32] = quad_form_sym(symmetric, v);
    r[33] = digest(quad_form_sym(symmetric, b));
    r[34] = trace(a);
    r[35] = trace(b);
    r[36] = trace_dot(c', b);
    r[37] = trace_quad_form(a, v);
    r[38] = trace_quad_form(a, b);
    r[39] = trace_gen_quad_form(scatter(5, 5, 4, left), a, b);
    r[40] = digest(matrix_power(a, 0));
    r[41] = digest(matrix_power(a / n, 5));
    r[42] = digest(scatter(3, 12 * n, 5, left) * scatter(12 * n, 1, 6, right));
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
  vector[42] small = results(3, theta, theta);
  vector[42] large = results(25, theta, theta);
  vector[42] known_left = results(25, fixed, theta);
  vector[42] known_right = results(25, theta, fixed);
  vector[42] known = results(25, fixed, fixed);
}
model {
  target += digest(small);
  target += digest(large);
  target += digest(known_left);
  target += digest(known_right);
  target += digest(known);
}
