// Building, slicing, converting and joining containers of reals and integers.
functions {
  real weigh(vector v) {
    real total = 0;
    for (i in 1 : rows(v)) total += sin(i + rows(v)) * v[i];
    return total;
  }
}
parameters {
  real x;
  vector[4] v;
  matrix[2, 3] m;
}
transformed parameters {
  matrix[2, 3] repeated = rep_matrix(x, 2, 3) + rep_matrix(head(v, 2), 3) + rep_matrix(tail(v', 3), 2);
  vector[3] sliced = rep_vector(x, 3) + rep_row_vector(1, 3)' + row(m, 2)' + segment(reverse(v), 2, 3);
  vector[2] inner = col(m, 3) + 2 * sub_col(m', 2, 1, 2) + 3 * sub_row(m, 1, 2, 2)' + 4 * diagonal(m);
  matrix[2, 2] squares = diag_matrix(head(v, 2)) + symmetrize_from_lower_tri(block(m, 1, 2, 2, 2))
                         + x * identity_matrix(2);
  matrix[2, 3] shifted = add_diag(add_diag(m, x), tail(v, 2));
  matrix[3, 2] refilled = to_matrix(m, 3, 2) + 2 * to_matrix(m, 3, 2, 0)
                          + 4 * to_matrix(to_array_1d(m), 3, 2, 1);
  array[2, 3] real listed = to_array_2d(m);
  matrix[2, 3] restored = to_matrix(listed) + to_matrix({m[2], m[1]});
  row_vector[6] flat = to_row_vector(m) + 2 * to_row_vector(to_array_1d(listed));
  matrix[4, 3] stacked = append_row(append_row(m[1], m), sliced');
  matrix[2, 5] beside = append_col(append_col(inner, m), to_matrix(head(v, 2)));
  vector[8] chained = append_row(append_row(x, v), append_row(inner, 1));
  row_vector[7] row_chained = append_col(append_col(x, m[1]), append_col(inner', x));
  array[3] vector[2] gathered = reverse(append_array(rep_array(inner, 2), {head(v, 2)}));
  array[2] vector[2] later = tail(gathered, 2);
}
model {
  target += weigh(to_vector(repeated)) + weigh(sliced) + weigh(inner) + weigh(to_vector(squares));
  target += weigh(to_vector(shifted)) + weigh(to_vector(refilled)) + weigh(to_vector(restored));
  target += weigh(flat') + weigh(to_vector(stacked)) + weigh(to_vector(beside)) + weigh(chained);
  target += weigh(row_chained') + weigh(gathered[1]) + weigh(later[2]);
}
generated quantities {
  array[0] vector[3] none;
  array[12] int sizes = {rows(m), cols(m), rows(v'), cols(v), size(x), size(v), size(m),
                         size(listed), num_elements(gathered), num_elements(m), size(none),
                         num_elements(none)};
  array[8] int shapes = append_array(append_array(dims(gathered), dims(v')),
                                     append_array(dims(none), append_array(dims(x), dims(listed))));
  array[2, 1, 2] int cube = rep_array(7, 2, 1, 2);
  array[1, 2, 2] int table = rep_array({1, 2}, 1, 2);
  array[7] int integers = append_array(append_array(zeros_int_array(2), ones_int_array(2)),
                                       one_hot_int_array(3, 2));
  array[7] real reals = append_array(append_array(zeros_array(2), ones_array(2)), one_hot_array(3, 3));
  vector[3] column = zeros_vector(3) + ones_vector(3) + one_hot_vector(3, 1) + uniform_simplex(3);
  row_vector[2] across = zeros_row_vector(2) + ones_row_vector(2) + one_hot_row_vector(2, 2);
  vector[4] spaced = linspaced_vector(4, -3, 1);
  row_vector[1] lone = linspaced_row_vector(1, 2, 5);
  array[3] real steps = linspaced_array(3, 0.1, 0.8);
  array[4] int strides = linspaced_int_array(4, 1, 9);
  array[7] int repeats = linspaced_int_array(7, -1, 1);
  array[1] int lone_integer = linspaced_int_array(1, 2, 5);
  array[4] int in_order = to_array_1d({{1, 2}, {3, 4}});
}
