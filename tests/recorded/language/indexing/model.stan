// Slices read and written, overlapping sides, tuples, complex containers and the order of columns.
functions {
  real weigh(array[] real x) {
    real total = 0;
    for (i in 1 : size(x)) total += cos(i) * x[i];
    return total;
  }
}
data {
  array[2] matrix[2, 3] given;
  array[2, 2] tuple(int, row_vector[2]) tagged;
  complex_matrix[2, 2] twist;
}
parameters {
  array[2] matrix[2, 3] grid;
  array[2, 2] tuple(real<lower=0>, real) cells;
  vector[4] v;
  complex z;
}
transformed parameters {
  array[3] vector[2] gathered = grid[{2, 1, 2}, : , 2];
  array[1] matrix[3, 2] repeated = grid[2 : , {2, 2, 1}, : 2];
  array[2] matrix[2, 3] patched = given;
  vector[4] rolled = v;
  array[2] tuple(real, real) line = cells[ : , 2];
  complex_matrix[2, 2] turned = twist;
  tuple(real, vector[2]) pair = (v[1], v[3 : 4]);
  patched[ : , 1, {3, 1}] = {v[1 : 2]', v[{4, 3}]'};
  patched[2, : , 2] .*= v[2 : 3];
  patched[1][2, 2] -= z == 0 ? 1 : v[4];
  rolled[2 : 4] = rolled[1 : 3];
  rolled[{1, 1}] = v[3 : 4];
  rolled[3 : 2] = v[5 : 4];
  line[2].1 += line[1].2;
  line[{2, 1}] = line[{2, 2}];
  turned[2] = [z, 3i];
  turned[1, 2] *= z;
  (pair.2[2], pair.1) = (pair.1 * 2, v[2]);
}
model {
  int best = 1 + (v[1] > 0) + 2 * (v[2] > 0);
  array[2, 2] real table = rep_array(0.5, 2, 2);
  int count = 0;
  table[1 + (v[3] > 0), 2 - (v[4] > 0)] += v[best];
  target += weigh(to_array_1d(table)) + weigh(to_array_1d(grid[1 + (v[1] > v[2]), : , 1 + best %/% 2]));
  for (g in gathered) target += weigh(to_array_1d(g));
  for (x in patched[2]) {
    count += 1;
    target += 0.1 * count * x;
  }
  for (t in line) target += t.1 - 0.5 * t.2;
  for (i in 1 : 2) {
    for (j in 1 : 2) target += -tagged[i, j].1 * cells[i, j].1 + tagged[i, j].2[j] * cells[i, j].2;
  }
  target += weigh(to_array_1d(repeated[1])) + weigh(to_array_1d(patched[1])) + weigh(to_array_1d(rolled));
  target += get_real(turned[1, 2]) - get_imag(turned[ : , 1][2]) + pair.1 * pair.2[2];
}
generated quantities {
  array[2, 2] tuple(int, row_vector[2]) echoed = tagged;
  array[2] tuple(real, complex) promoted = {(1, 2), (3, v[1])};
  array[1, 2, 1, 2, 2] int deep = rep_array(rep_array(7, 2, 2), 1, 2, 1);
  real unset;
  deep[1, 2, 1, 1, 2] += deep[1, 1, 1, 2, 2];
}
