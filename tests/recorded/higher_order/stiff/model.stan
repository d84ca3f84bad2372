functions {
  vector reactions(real t, vector y, vector k) {
    real slow = k[1] * y[1] - k[2] * y[2] * y[3];
    real fast = k[3] * square(y[2]);
    return [-slow, slow - fast, fast]';
  }
  vector conserved(real t, vector y, vector slope, vector k, real total) {
    return append_row(slope[1:2] - reactions(t, y, k)[1:2], sum(y) - total);
  }
  array[] real chain(real t, array[] real y, array[] real rates, array[] real x_r, array[] int x_i) {
    return {x_r[1] * cos(t) - rates[1] * y[1], rates[1] * y[1] - rates[2] * y[2]};
  }
}
transformed data {
  array[2] real times = {0.4, 4};
  array[1] real x_r = {0.7};
  array[0] int x_i;
}
parameters {
  vector<lower=0.5, upper=2>[3] scale;
  real<lower=0.5, upper=1> amount;
  real<lower=-0.5, upper=0.2> origin;
}
transformed parameters {
  vector[3] stiff = scale .* [0.04, 1e4, 3e7]';
  vector[3] start = [amount, 0, 0]';
  array[7, 2] vector[3] paths = {
    ode_bdf(reactions, start, 0, {0.4, 400}, stiff),
    ode_bdf_tol(reactions, start, origin, {amount, 40 * amount}, 1e-9, 1e-12, 100000, stiff),
    ode_adams(reactions, start, 0, times, scale),
    ode_adams_tol(reactions, start, origin, times, 1e-9, 1e-9, 100000, scale),
    ode_adjoint_tol_ctl(reactions, start, 0, times, 1e-10, rep_vector(1e-10, 3), 1e-10,
                        rep_vector(1e-10, 3), 1e-10, 1e-10, 100000, 50, 1, 2, 2, scale),
    dae(conserved, [1, 0, 0]', [-stiff[1], stiff[1], 0]', 0, times, stiff, 1.0),
    dae_tol(conserved, start, amount * [-scale[1], scale[1], 0]', 0, times, 1e-9, 1e-9, 100000, scale, amount)};
  array[4, 2, 2] real old = {
    integrate_ode_bdf(chain, {amount, 0}, 0, times, {1000 * scale[1], scale[2]}, x_r, x_i),
    integrate_ode_bdf(chain, {1.0, 0.0}, 0, times, {scale[1], 2}, x_r, x_i, 1e-8, 1e-8, 10000),
    integrate_ode_adams(chain, {amount, 0}, 0, times, {scale[3], scale[2]}, x_r, x_i),
    integrate_ode_adams(chain, {1.0, 0.0}, 0, times, {scale[1], 2}, x_r, x_i, 1e-8, 1e-8, 10000)};
}
model {
  for (k in 1:7) for (i in 1:2) target += [k + 0.5, -i, 0.3] * paths[k, i];
  for (k in 1:4) for (i in 1:2) target += k * old[k, i, 1] - i * old[k, i, 2];
}
