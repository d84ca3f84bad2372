// Elementary and log-scale functions, of scalars and of each kind of container.
parameters {
  real x;
  real y;
  real<lower=0.5, upper=3> s;
  real<lower=0.1, upper=0.9> p;
  vector[2] v;
  matrix<lower=0.2, upper=0.8>[2, 3] m;
}
transformed parameters {
  vector[9] constants = [pi(), e(), sqrt2(), log2(), log10(), 1e16 * machine_precision(),
                         is_nan(not_a_number()), is_inf(positive_infinity()),
                         exp(negative_infinity())]';
  vector[17] powers = [square(x), sqrt(s), cbrt(x), inv(s), inv_sqrt(s), inv_square(s), hypot(x, y),
                       fma(x, y, s), exp(x), expm1(x), exp2(y), ldexp(x, 3), log(s), log2(s),
                       log10(s), log1p(s), log1m(p)]';
  vector[13] angles = [sin(x), cos(x), tan(p), asin(p), acos(p), atan(y), atan2(x, y), sinh(x),
                       cosh(y), tanh(x), asinh(y), acosh(1 + s), atanh(p)]';
  vector[16] corners = [abs(x), floor(3 * x), ceil(3 * y), round(5 * x), trunc(3 * y),
                        fmod(7 * x, s), fdim(x, y), fdim(y, x), fmax(x, y), fmin(x, y),
                        fmax(x, 0.1), fmin(0.1, y), step(x), int_step(y), is_nan(x), is_inf(y)]';
  vector[20] links = [logit(p), inv_logit(x), inv_cloglog(x), Phi(y), Phi_approx(y),
                      log_inv_logit(x), log1m_inv_logit(x), log1p_exp(y), log1m_exp(-s),
                      log_sum_exp(x, y), log_diff_exp(x + s, x), log_inv_logit_diff(y + s, y),
                      lmultiply(x, s), lmultiply(0, p), binary_log_loss(1, p),
                      binary_log_loss(0, p), log_mix(p, x, y), log_mix([p, 1 - p], v),
                      log_mix({p, 0.2}, {x, y}), log_mix([p, 1 - p]', {v, 2 * v, v + y})]';
  matrix[2, 3] of_matrix = log(m) + hypot(m, x) + atan2(y, m) + lmultiply(m, 1 - m) + fma(m, x, m);
  matrix[2, 3] with_integers = ldexp(m, {{1, 2, 3}, {-1, 0, 4}})
                               + binary_log_loss({{1, 0, 0}, {1, 1, 0}}, m);
  vector[2] of_vector = inv_logit(v) + fma(x, v, y) + fma(x, y, v) + ldexp(v, {2, -2});
  array[2] vector[2] nested = log_sum_exp({v, -v}, exp({v, 2 * v}));
  array[3] real spread = ldexp(x, {1, 2, 3});
}
model {
  vector[92] all = append_row(append_row(append_row(constants, powers), append_row(angles, corners)),
                              append_row(append_row(links, to_vector(of_matrix + with_integers)),
                                         append_row(append_row(of_vector, nested[1] - nested[2]),
                                                    append_row(to_vector(spread), [x, y, s, p]'))));
  for (i in 1 : 92) target += sin(i) * all[i];
}
generated quantities {
  array[3] int magnitudes = abs({-2, 0, 5});
  array[2] int extremes = {max(3, -4), min(3, -4)};
  array[4] int truncated = to_int({-2.7, -0.5, 0.5, 9 * x});
}
