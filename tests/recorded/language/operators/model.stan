// Every elementwise operator, on integers, reals and containers, known and traced.
transformed data {
  int p = -17;
  int q = 5;
}
parameters {
  real<lower=0.5, upper=3> a;
  real b;
  vector<lower=0.2, upper=2>[2] u;
  row_vector[2] r;
  matrix<lower=0.3, upper=2>[2, 2] m;
}
transformed parameters {
  vector[2] vectors = (a + u) - (u - b) .* (b - u) + (u + b) ./ u - (a * u) / b + a ./ u + (+u) * b;
  row_vector[2] rows_ = -r .* a + b .* r ./ a - (r + r) / 4 + a / (r .* r + 1);
  matrix[2, 2] matrices = m .^ a + a .^ m - m .^ m + pow(m, 2) - m ./ (1 + m) + (-m) * 0.5;
  array[2] vector[2] negated = -{u, vectors};
  array[2] real raised = pow({2, 3}, b);
  vector[12] powers = [a ^ 0, b ^ 1, b ^ 2, b ^ 3, b ^ 4, b ^ 5, a ^ 0.5, a ^ -0.5, b ^ -1, b ^ -2,
                       a ^ b, 2 ^ -3]';
}
model {
  int k = 3 * (b > 0) - 7 * (a < 1.5) + 11;
  target += 0.1 * (sum(vectors) + sum(rows_) + sum(matrices) + negated[2, 1] + raised[2]);
  target += 0.01 * dot_product(powers, linspaced_vector(12, 1, 2));
  target += (k %/% 4 + (-k) % 4 + p %/% k + k * k - (-k)) * 0.01 * b;
  target += ((a == a) + 2 * (a != b) + 3 * (a <= b) + 4 * (a >= b) + 5 * !k + 6 * (k > 9)) * 0.1 * r[1];
  target += (logical_and(k, b > 0) + 2 * logical_or(a > 1, b > 1)) * r[2];
}
generated quantities {
  array[10] int whole = {p + q, p - q, p * q, p %/% q, p % q, -p % -q, p .* q, p ./ q, +p, divide(q, 2)};
  array[8] int truths = {p < q, p <= p, p > q, p >= q, p == -17.0, 0.5 != q, !p, !(p + 17)};
  array[2, 2] int flipped = -{{p, q}, {0, 1}};
  real positive_zero = 1.0 / (0 * p);
}
