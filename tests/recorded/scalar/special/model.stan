// Gamma, beta, Bessel, Lambert, quantile and hypergeometric functions.
parameters {
  real x;
  real<lower=1, upper=3> a;
  real<lower=1, upper=4> b;
  real<lower=0.1, upper=0.7> p;
  vector<lower=0.5, upper=2>[2] v;
}
transformed parameters {
  vector[20] gammas = [tgamma(a), tgamma(-p), lgamma(b), lgamma(-p), digamma(a), digamma(-p),
                       lmgamma(3, a + 1), beta(a, b), beta(-p, b), lbeta(a, b), lchoose(a + b, a),
                       lchoose(50 * b, 3), lchoose(7, a), lchoose(b, 0), falling_factorial(a, 4),
                       rising_factorial(x, 3), rising_factorial(x, 0),
                       log_falling_factorial(a + b, a), log_falling_factorial(a, 1 + a + p),
                       log_rising_factorial(a, b)]';
  vector[12] integrals = [erf(x), erfc(x), inv_erfc(2 * p), inv_Phi(p), std_normal_qf(1 - p),
                          std_normal_log_qf(-a), owens_t(x, a), gamma_p(a, b), gamma_q(a, b),
                          inc_beta(a, b, p), lambert_w0(b), lambert_wm1(-p / 2)]';
  vector[6] bessels = [bessel_first_kind(2, 3 * x), bessel_second_kind(1, b),
                       modified_bessel_first_kind(3, x), modified_bessel_second_kind(2, a),
                       log_modified_bessel_first_kind(a, b), bessel_first_kind(-3, b)]';
  vector[2] of_vector = lgamma(v) + lbeta(v, a) + gamma_p(a, v) + bessel_first_kind({0, 1}, v)
                        + falling_factorial(v, {2, 3}) + lmgamma({1, 2}, v + 1) + lchoose(v + 2, v);
}
model {
  vector[40] all = append_row(append_row(gammas, integrals), append_row(bessels, of_vector));
  for (i in 1 : 40) target += sin(i) * all[i];
  // Stan's derivatives of these are approximate in the other arguments.
  target += inv_inc_beta(1.5, 2.5, p) + hypergeometric_1F0(a, p);
}
generated quantities {
  real third = trigamma(a);
  real inverse_share = inv_inc_beta(a, b, p);
  vector[6] series = [hypergeometric_2F1(a, x, b, p), hypergeometric_2F1(a, x, b, -b),
                      hypergeometric_3F2([a, x, 1], {b, 2.5}, p),
                      hypergeometric_pFq([a]', [b, 2]', x), hypergeometric_pFq({a}, {b}, x),
                      hypergeometric_pFq([a, 1, 2, x], [b, 3, 4, 1.5, p], 5 * x)]';
  array[6] int ways = choose({5, 5, 3, 33, 2147483647, 0}, {2, 5, 4, 16, 1, 0});
  int falling = to_int(falling_factorial(6, 3));
  int rising = to_int(rising_factorial(4, 2));
}
