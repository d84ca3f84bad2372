// Probabilistic principal components of concentrations with non-detects.
//
//   z[i] ~ normal(0, I)                      a few hidden scores for each sample
//   y[i] ~ normal(mu + W z[i], sigma^2 I)
//
// The scores are integrated out, which leaves y[i] ~ normal(mu, W W' + sigma^2 I). Each non-detect
// is a parameter between zero and its detection limit.
//
// Turning or mirroring the columns of W leaves W W' as it was, so the data cannot choose among those
// versions: chains wander through them, and the mean of W is meaningless. What the data do determine
// is the singular value decomposition W = axes * diag(spread) * V', apart from V and the sign of
// each axis. So every draw is turned to its own principal axes, and only those are summarised.
data {
  int<lower=2> n;
  int<lower=2> n_elements;
  int<lower=1, upper=n_elements - 1> n_axes;
  array[n] vector<lower=0>[n_elements] y; // for a non-detect, its detection limit
  int<lower=0> n_hidden;
  array[n_hidden] int<lower=1, upper=n> hidden_sample; // where the non-detects are in y
  array[n_hidden] int<lower=1, upper=n_elements> hidden_element;
  matrix[n_elements, n_axes] compass; // rough axes, used only to choose each axis's sign
}
parameters {
  vector<lower=0>[n_elements] mu;
  matrix[n_elements, n_axes] W;
  real<lower=0> sigma;
  vector<lower=0>[n_axes] alpha; // the size of each column of W; an idle column shrinks away
  vector<lower=0, upper=1>[n_hidden] share_of_limit;
}
transformed parameters {
  // Scaling by a known limit has a constant Jacobian, so it needs no adjustment.
  array[n] vector[n_elements] y_full = y;
  for (k in 1 : n_hidden) {
    y_full[hidden_sample[k], hidden_element[k]] *= share_of_limit[k];
  }
}
model {
  mu ~ lognormal(2.5, 1);
  sigma ~ lognormal(0, 1);
  alpha ~ inv_gamma(1, 1);
  for (k in 1 : n_axes) {
    W[ : , k] ~ normal(0, sigma * alpha[k]);
  }
  y_full ~ multi_normal(mu, add_diag(tcrossprod(W), square(sigma)));
}
generated quantities {
  vector[n_axes] spread = singular_values(W); // the sd along each axis, without the noise
  matrix[n_elements, n_axes] axes = svd_U(W);
  for (k in 1 : n_axes) {
    if (dot_product(axes[ : , k], compass[ : , k]) < 0) {
      axes[ : , k] = -axes[ : , k];
    }
  }

  // The expected z of each sample, in the frame of those axes.
  array[n] vector[n_axes] score;
  for (i in 1 : n) {
    score[i] = spread ./ (square(spread) + square(sigma))
               .* (axes' * (y_full[i] - mu));
  }
}
