// Sums, extremes, moments, norms, softmax, sorting and quantiles.
parameters {
  vector[7] v;
  matrix[2, 3] m;
  array[3] real a;
}
transformed parameters {
  vector[7] other = abs(v - 1);
  vector[16] of_vector = [sum(v), prod(v), max(v), min(v), mean(v), variance(v), sd(v),
                          log_sum_exp(v), norm1(v), norm2(v), distance(v, other),
                          squared_distance(v', other), squared_distance(v[1], v[2]),
                          variance(head(v, 1)), sd(head(v, 1)), rank(v, 3)]';
  vector[8] of_matrix = [sum(m), prod(m), max(m), min(m), mean(m), variance(m), sd(m), log_sum_exp(m)]';
  vector[6] of_array = [sum(a), prod(a), max(a), sd(a), norm2(a), cumulative_sum(a)[2]]';
  matrix[5, 7] rearranged = [cumulative_sum(v)', softmax(v)', log_softmax(v)', sort_asc(v'), sort_desc(v)'];
  vector[7] by_index = v[sort_indices_asc(v)] + 2 * v[sort_indices_desc(other)];
}
model {
  vector[72] all = append_row(append_row(of_vector, of_matrix),
                              append_row(of_array, append_row(to_vector(rearranged), by_index)));
  for (i in 1 : 72) target += sin(i) * all[i];
}
generated quantities {
  vector[0] none;
  array[5] int n = {3, -1, 4, -1, 2};
  array[5] int of_integers = {sum(n), prod(n), max(n), min(n), rank(n, 5)};
  array[5, 5] int orders = {cumulative_sum(n), sort_asc(n), sort_desc(n), sort_indices_asc(n),
                            sort_indices_desc(n)};
  vector[7] of_nothing = [sum(none), prod(none), max(none), min(none), log_sum_exp(none),
                          norm2(none), size(softmax(none))]';
  vector[3] far = softmax([1e12, 1e12 + 1, negative_infinity()]');
  real median = quantile(v, 0.5);
  array[4] real quantiles = quantile(a, {0, 0.3, 0.99, 1});
}
