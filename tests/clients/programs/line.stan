// A straight line through noisy points.
functions {
  #include height.stanfunctions
}
data {
  int<lower=1> n;
  vector[n] x;
  vector[n] y;
}
parameters {
  vector[2] beta;
  real<lower=0> sigma;
}
model {
  beta ~ normal(0, 10);
  sigma ~ exponential(1);
  profile("likelihood") {
    y ~ normal(height(x, beta), sigma);
  }
}
generated quantities {
  array[n] real y_new = normal_rng(height(x, beta), sigma);
  int large = 1234567890;
}
