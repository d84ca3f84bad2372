// Which constants are dropped, truncation, and the Jacobian statement.
functions {
  real wrapped_lpdf(vector y, real location, real scale) {
    return normal_lupdf(y | location, scale) + 0.5;
  }
  real slope_lpdf(real y, real rate) {
    return log(rate) - rate * y;
  }
  real slope_lcdf(real y, real rate) {
    return log1m_exp(-rate * y);
  }
  real slope_lccdf(real y, real rate) {
    return -rate * y;
  }
  real noted_lp(real y, real scale) {
    y ~ cauchy(0, scale);
    return target();
  }
  real positive_jacobian(real x) {
    jacobian += x;
    return exp(x);
  }
}
transformed data {
  vector[3] y = [0.4, 1.1, 2.3]';
  array[3] int counts = {1, 4, 2};
}
parameters {
  real location;
  real raw;
  real<lower=0, upper=4> inside;
}
transformed parameters {
  real<lower=0> scale = positive_jacobian(raw) + 0.5;
  real floored = raw > 0 ? lower_bound_jacobian(location, 1) : 1;
  real fixed = 2;
}
model {
  y ~ wrapped(location, 2);
  y ~ wrapped(location, fixed);
  y ~ wrapped(1, 2);
  target += wrapped_lpdf(y | location, 3) - 0.5 * wrapped_lupdf(y | 0, scale);
  real earlier = noted_lp(location, 2);
  target += 0.01 * noted_lp(1, scale) * location + 0.01 * earlier - floored;
  inside ~ normal(location, scale) T[0, 4];
  y ~ logistic(location, scale) T[0.1, ];
  y ~ logistic(location + y, scale) T[ , 3];
  y ~ cauchy(location * y, scale) T[0, inside + 3];
  counts ~ poisson(scale) T[1, 4];
  counts[2] ~ poisson(scale) T[2, ];
  y[2] ~ slope(scale) T[1, 2];
  profile("rest") {
    target += -y * square(location);
    target += {1, 2};
  }
}
