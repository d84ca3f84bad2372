// Values at zeros, infinities and NaN, and derivatives where an argument is degenerate.
transformed data {
  real inf = positive_infinity();
  real nan = not_a_number();
}
parameters {
  real x;
  real<lower=1, upper=2> s;
}
model {
  target += sqrt(square(x - x)) + abs(x - x) + fmax(x, x) + 2 * fmin(s, s) + fdim(x, x);
  target += fmax(x, nan) + fmin(nan, s) + log_sum_exp(-inf, x) + log_diff_exp(s, -inf);
  target += log_mix(0, x, s) + 2 * log_mix(1, x, s) + log_mix(s / 3, -inf, x) + lmultiply(0, s);
  target += gamma_p(s, 0) + gamma_q(s, 2) + sum(sort_asc([x, x, s]) .* [1, 1, 3]);
}
generated quantities {
  vector[16] logs = [log(0), log1p(-1), log1m(1), log1m(nan), log1m_exp(0), log1m_exp(1),
                     log_sum_exp(inf, inf), log_sum_exp(-inf, -inf), log_diff_exp(1, 1),
                     log_diff_exp(1, 2), log_diff_exp(-inf, -inf), log_diff_exp(inf, inf),
                     log_inv_logit_diff(inf, 1), lmultiply(0, 0), lmultiply(0, -1), logit(1)]';
  vector[15] gammas = [lgamma(0), lbeta(0, 1), lbeta(1, inf), lbeta(nan, 1), lchoose(3, 4),
                       lchoose(3, -1), lchoose(3, 3), lchoose(1e12, 2), lchoose(-0.5, 0.2),
                       lmgamma(1, 2.5), falling_factorial(3.0, 5), falling_factorial(-2.5, 3),
                       rising_factorial(-3.0, 2), log_falling_factorial(1e6, 2),
                       log_rising_factorial(3, -1.5)]';
  vector[14] ends = [inv_Phi(0), inv_Phi(1), std_normal_log_qf(0), Phi(-inf), Phi(inf),
                     gamma_p(2, 0), gamma_q(2, 0), inc_beta(2, 3, 0), inc_beta(2, 3, 1),
                     inc_beta(0, 3, 0.5), inc_beta(2, 0, 0.5), inv_inc_beta(2, 3, 0), atanh(1),
                     log_modified_bessel_first_kind(0, 0)]';
  vector[18] steps = [step(0), step(nan), int_step(0), round(2.5), round(-2.5), round(0.49999999999999994),
                      fmod(-7, 3), fmod(1, 0), fdim(nan, 1), fdim(inf, inf), hypot(inf, nan),
                      floor(log10(1000)), floor(log2(8)), exp2(10), ldexp(1, -1074) > 0,
                      ldexp(0, 5000), cbrt(-8), atan2(0, -1)]';
}
