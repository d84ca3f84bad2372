// A stationary first-order autoregression, seen through noise. Each state is a parameter.
data {
  int<lower=2> N;
  vector[N] y;
}
parameters {
  real level;
  real<lower=-1, upper=1> persistence;
  real<lower=0> innovation_sd;
  real<lower=0> noise_sd;
  vector[N] innovation;
}
model {
  vector[N] state;
  state[1] = innovation[1] * innovation_sd / sqrt(1 - square(persistence));
  for (t in 2:N) {
    state[t] = persistence * state[t - 1] + innovation_sd * innovation[t];
  }
  level ~ normal(0, 5);
  innovation_sd ~ normal(0, 1);
  noise_sd ~ normal(0, 1);
  innovation ~ std_normal();
  y ~ normal(level + state, noise_sd);
}
