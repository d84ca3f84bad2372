// Linear regression when some responses are non-detects: known only to lie below a limit.
//
// A measured value adds its density to the likelihood. A non-detect adds the probability of the
// thing that was observed, a value below the limit, which is the distribution function there.
//
// Substitution is this program with every `censored` at 0, and half the limit for each non-detect.
data {
  int<lower=0> n;
  vector[n] x;
  vector[n] y; // for a non-detect, its detection limit
  array[n] int<lower=0, upper=1> censored;
}
parameters {
  real intercept;
  real slope;
  real<lower=0> sigma;
}
model {
  intercept ~ student_t(3, 0, 2.5);
  slope ~ student_t(3, 0, 2.5);
  sigma ~ student_t(3, 0, 2.5);

  vector[n] mu = intercept + slope * x;
  for (i in 1 : n) {
    if (censored[i]) {
      target += normal_lcdf(y[i] | mu[i], sigma);
    } else {
      y[i] ~ normal(mu[i], sigma);
    }
  }
}
