// The diffusion model's density and tails, with each kind of variability.
functions {
  real weighted(vector x) {
    return dot_product(x, cos(linspaced_vector(size(x), 1, size(x))));
  }
}
transformed data {
  vector[3] y = [0.55, 0.9, 2.5]';
  vector[3] ones = rep_vector(1, 3);
}
parameters {
  real<lower=1, upper=2> a;
  real<lower=0.1, upper=0.3> t0;
  real<lower=0.35, upper=0.65> w;
  real<lower=-1, upper=1.5> v;
  real<lower=0.2, upper=0.8> sv;
  real<lower=0.05, upper=0.3> sw;
  real<lower=0.05, upper=0.2> st0;
}
transformed parameters {
  vector[7] densities = [wiener_lpdf(y[1] | a, t0, w, v), wiener_lpdf(y | a, {t0, 0.2, 0.4}, w, v * y'),
                         wiener_lpdf(y[2] | a, t0, w, v, sv),
                         wiener_lpdf(y | a * ones, t0 * ones, w * ones, v * y, sv * ones, 1e-10),
                         wiener_lpdf(y[2] | a, t0, w, v, sv, sw, st0, 1e-10),
                         wiener_lpdf(y[1] | a, t0, w, v, sv, 0, st0 + 0.4, 1e-10),
                         wiener_lpdf(y | a * ones, t0 * ones, w * ones, v * y, sv * ones, sw * ones, 0 * ones, 1e-10)]';
  vector[8] tails = [wiener_lcdf_unnorm(y[1], a, t0, w, v), wiener_lccdf_unnorm(y[1], a, t0, w, v),
                     wiener_lcdf_unnorm(y, a * ones, t0 * ones, w * ones, v * y, 1e-10),
                     wiener_lccdf_unnorm(y / 2 + 0.1, a * ones, t0 * ones, w * ones, v * y, 1e-10),
                     wiener_lcdf_unnorm(y[2], a, t0, w, v, sv, 0, 0, 1e-10),
                     wiener_lcdf_unnorm(y[2], a, t0, w, v, 0, sw, st0),
                     wiener_lccdf_unnorm(y[2], a, t0, w, v, sv, 0, 0),
                     wiener_lccdf_unnorm(y[2], a, t0, w, v, 0, sw, st0, 1e-10)]';
}
model {
  target += weighted(densities) + weighted(tails);
  y ~ wiener(a, 0.2, 0.5, 1);
  y ~ wiener(1.5, 0.2, 0.5, 1);
}
