// Regression of one concentration on another, when both have non-detects.
//
// A censored response can be integrated out with a distribution function. A censored predictor
// cannot, since the response depends on its value. So each such value is a parameter, between zero
// and its detection limit, and the predictor gets a distribution of its own. Every draw is then one
// imputation, and the slope's uncertainty takes them all in.
//
// With `robust` at 1 both distributions are Student t, and with 0 they are normal.
data {
  int<lower=1> n;
  vector<lower=0>[n] x; // for a non-detect, its detection limit; y likewise
  vector<lower=0>[n] y;
  array[n] int<lower=0, upper=1> x_censored;
  array[n] int<lower=0, upper=1> y_censored;
  int<lower=0, upper=1> robust;
}
transformed data {
  int n_hidden = sum(x_censored);
  array[n_hidden] int hidden; // the rows whose x is a non-detect
  {
    int k = 0;
    for (i in 1 : n) {
      if (x_censored[i]) {
        k += 1;
        hidden[k] = i;
      }
    }
  }
}
parameters {
  real intercept;
  real slope;
  real<lower=0> y_scale;
  real x_location;
  real<lower=0> x_scale;
  array[robust] real<lower=1> y_nu; // an array of size 0 leaves a parameter out
  array[robust] real<lower=1> x_nu;
  vector<lower=0, upper=x[hidden]>[n_hidden] x_hidden;
}
model {
  intercept ~ student_t(3, 0, 2.5);
  slope ~ student_t(3, 0, 2.5);
  y_scale ~ student_t(3, 0, 2.5);
  x_location ~ student_t(3, 0, 2.5);
  x_scale ~ student_t(3, 0, 2.5);
  y_nu ~ gamma(2, 0.1);
  x_nu ~ gamma(2, 0.1);

  vector[n] x_full = x;
  x_full[hidden] = x_hidden;
  if (robust) {
    x_full ~ student_t(x_nu[1], x_location, x_scale);
  } else {
    x_full ~ normal(x_location, x_scale);
  }

  vector[n] mu = intercept + slope * x_full;
  for (i in 1 : n) {
    if (y_censored[i]) {
      target += robust ? student_t_lcdf(y[i] | y_nu[1], mu[i], y_scale)
                : normal_lcdf(y[i] | mu[i], y_scale);
    } else if (robust) {
      y[i] ~ student_t(y_nu[1], mu[i], y_scale);
    } else {
      y[i] ~ normal(mu[i], y_scale);
    }
  }
}
