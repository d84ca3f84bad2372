// Bounds, offsets and multipliers that are scalars, containers, infinite or parameters.
functions {
  real weighted(vector x) {
    return dot_product(x, cos(linspaced_vector(size(x), 1, size(x))));
  }
}
transformed data {
  real inf = positive_infinity();
  vector[4] floors = [-1, -inf, 0.5, -inf]';
  vector[4] ceilings = [2, 3, inf, inf]';
}
parameters {
  real<lower=0.5> a;
  real<upper=-a> b;
  real<lower=b, upper=a> c;
  vector<lower=floors, upper=ceilings>[4] mixed;
  vector<lower=floors>[4] above;
  vector<upper=ceilings + a>[4] below;
  // Each of the four cases arises in one of these, whatever the point.
  real<lower=(c > 0 ? b : -inf), upper=(c > 0 ? a : inf)> both_or_neither;
  real<lower=(c > 0 ? -inf : b), upper=(c > 0 ? inf : a)> neither_or_both;
  real<lower=(c > 0 ? b : -inf), upper=(c > 0 ? inf : a)> lower_or_upper;
  real<lower=(c > 0 ? -inf : b), upper=(c > 0 ? a : inf)> upper_or_lower;
  matrix<lower=[[0, 1, 2], [b, c, a]], upper=a + 3>[2, 3] grid;
  array[2] row_vector<lower={[b, 0], [1, c]}>[2] lines;
  array[2] vector<offset=c, multiplier=a>[2] shared;
  vector<offset=mixed[1 : 2], multiplier=[a, 2]'>[2] own;
  real<offset=b> moved;
  vector<multiplier=a>[0] nothing;
  complex_vector[2] z;
}
model {
  target += weighted([a, b, c, both_or_neither, neither_or_both, lower_or_upper, upper_or_lower]');
  target += weighted(mixed) + weighted(above) + weighted(below) + weighted(to_vector(grid));
  target += weighted(append_col(lines[1], lines[2])') + weighted(append_row(shared[1], shared[2]));
  target += weighted(own) + moved + weighted(append_row(get_real(z), get_imag(z)));
}
