// Time series from several sites, with non-detects, outliers and uneven gaps between samples.
//
//   trend[i] = alpha + beta[site[i]] + f(time[i])
//   y[i]     ~ student_t(nu, trend[i] + phi^gap (y[i - 1] - trend[i - 1]), sigma)
//
// f is a penalised spline: a straight line, plus wiggles whose coefficients shrink towards zero by
// an amount that is itself estimated.
//
// The autoregression is in continuous time. A residual fades by a factor of phi in each unit of
// time, so a sample taken soon after the last inherits more of it than one taken long after.
// The residual that a non-detect passes on is measured from its detection limit.
data {
  int<lower=1> n;
  int<lower=1> n_sites;
  array[n] int<lower=1, upper=n_sites> site; // rows are in order of site, then of time
  vector[n] time; // in the unit that phi refers to
  vector[n] y; // log concentration; for a non-detect, the log of its detection limit
  array[n] int<lower=0, upper=1> censored;
  int<lower=1> n_wiggles;
  matrix[n, n_wiggles] wiggles; // a centred basis, in which the penalty is a sum of squares
}
transformed data {
  vector[n] line = (time - mean(time)) / sd(time);
  for (i in 2 : n) {
    if (site[i] < site[i - 1]
        || (site[i] == site[i - 1] && time[i] <= time[i - 1])) {
      reject("row ", i,
             " is out of order: sort by site and then time, with one row for each");
    }
  }
}
parameters {
  real alpha; // the level of site 1
  vector[n_sites - 1] beta; // how far each other site is above it
  real slope;
  real<lower=0> wiggle_sd;
  vector[n_wiggles] wiggle_z; // non-centred: the coefficients are wiggle_sd * wiggle_z
  real<lower=0, upper=1> phi;
  real<lower=0> sigma;
  real<lower=1> nu;
}
transformed parameters {
  vector[n_sites] level = alpha + append_row(0, beta);
  vector[n] trend = level[site] + slope * line
                    + wiggles * (wiggle_sd * wiggle_z);
}
model {
  alpha ~ student_t(3, 0, 2.5);
  beta ~ student_t(3, 0, 2.5);
  slope ~ student_t(3, 0, 2.5);
  wiggle_sd ~ student_t(3, 0, 2.5);
  wiggle_z ~ std_normal();
  phi ~ normal(0.5, 0.5);
  sigma ~ student_t(3, 0, 2.5);
  nu ~ gamma(2, 0.1);

  for (i in 1 : n) {
    real mu = trend[i];
    if (i > 1 && site[i] == site[i - 1]) {
      mu += phi ^ (time[i] - time[i - 1]) * (y[i - 1] - trend[i - 1]);
    }
    if (censored[i]) {
      target += student_t_lcdf(y[i] | nu, mu, sigma);
    } else {
      y[i] ~ student_t(nu, mu, sigma);
    }
  }
}
