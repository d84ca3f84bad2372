// The container functions on complex numbers.
functions {
  real weigh(complex_vector v) {
    real total = 0;
    for (i in 1 : rows(v)) total += sin(i + rows(v)) * get_real(v[i]) + cos(i) * get_imag(v[i]);
    return total;
  }
}
parameters {
  complex z;
  complex_vector[3] v;
  complex_matrix[2, 3] m;
}
transformed parameters {
  complex_matrix[2, 3] repeated = rep_matrix(z, 2, 3) + rep_matrix(head(v, 2), 3) + rep_matrix(v', 2);
  complex_vector[3] sliced = rep_vector(z, 3) + row(m, 2)' + reverse(v) + cumulative_sum(v);
  complex_vector[2] inner = col(m, 3) + sub_row(m, 1, 2, 2)' + diagonal(m) + segment(v, 2, 2);
  complex_matrix[2, 2] squares = add_diag(diag_matrix(tail(v, 2)), z) + block(m, 1, 2, 2, 2);
  complex_matrix[3, 2] refilled = to_matrix(to_array_1d(m), 3, 2, 0);
  complex_matrix[3, 3] stacked = append_row(m, rep_row_vector(z, 3));
  complex_matrix[2, 4] beside = append_col(inner, m);
  complex_vector[6] totals = append_row(append_row(sum(v), v), [prod(m), prod(v)]');
}
model {
  target += weigh(to_vector(repeated)) + weigh(sliced) + weigh(to_vector(squares)) + weigh(totals);
  target += weigh(to_vector(refilled)) + weigh(to_vector(stacked)) + weigh(to_vector(beside));
}
generated quantities {
  array[2, 3] complex listed = to_array_2d(m);
  complex_matrix[2, 3] restored = to_matrix(listed);
  complex_matrix[3, 3] mirrored = symmetrize_from_lower_tri(stacked);
  complex_matrix[2, 3] shifted = add_diag(m, inner);
  array[3] complex joined = reverse(append_array(rep_array(z, 2), {v[1]}));
  array[4] int sizes = {size(v), num_elements(m), cols(m), size(joined)};
}
