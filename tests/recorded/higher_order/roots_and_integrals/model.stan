functions {
  vector balance(vector x, vector level, real bend) {
    return [x[1] + bend * x[1] ^ 3 - 0.3 * x[2], exp(x[2]) + x[2] + 0.2 * x[1]]' - level;
  }
  vector old_balance(vector x, vector level, data array[] real x_r, data array[] int x_i) {
    return balance(x, level, x_r[1] * x_i[1]);
  }
  real bell(real x, real xc, array[] real theta, data array[] real x_r, data array[] int x_i) {
    return (x_r[1] + inv_logit(x_i[1] * x)) * exp(-square((x - theta[1]) / theta[2]));
  }
  real spike(real x, real xc, array[] real theta, data array[] real x_r, data array[] int x_i) {
    real to_one = x > 0.5 ? xc : 1 - x;
    real to_zero = x < 0.5 ? -xc : x;
    return to_zero ^ (theta[1] - 1) * to_one ^ (theta[2] - 1);
  }
}
transformed data {
  array[1] real x_r = {0.25};
  array[1] int x_i = {2};
  vector[2] guess = [1, 0.5]';
}
parameters {
  vector<lower=0.5, upper=3>[2] level;
  real<lower=0.3, upper=0.9> bend;
}
transformed parameters {
  array[8] vector[2] roots = {
    solve_newton(balance, guess, level, bend),
    solve_newton_tol(balance, level, 1e-10, 1e-10, 100, level, 0.5),
    solve_powell(balance, guess, level, bend),
    solve_powell_tol(balance, guess, 1e-12, 1e-8, 500, [2, 3]', bend),
    algebra_solver(old_balance, guess, level, x_r, x_i),
    algebra_solver(old_balance, guess, 2 * level, x_r, x_i, 1e-10, 1e-8, 500),
    algebra_solver_newton(old_balance, guess, -level, x_r, x_i),
    algebra_solver_newton(old_balance, guess, bend * level, x_r, x_i, 1e-10, 1e-10, 100)};
  array[2] real theta = {bend, level[1]};
  vector[9] integrals;
  integrals[1] = integrate_1d(bell, -bend, level[2], theta, x_r, x_i);
  integrals[2] = integrate_1d(bell, bend, 2, {0.5, 1.0}, x_r, x_i, 1e-10);
  integrals[3] = integrate_1d(bell, negative_infinity(), positive_infinity(), theta, x_r, x_i);
  integrals[4] = integrate_1d(bell, negative_infinity(), bend, theta, x_r, x_i);
  integrals[5] = integrate_1d(bell, negative_infinity(), -bend, theta, x_r, x_i);
  integrals[6] = integrate_1d(bell, -1, positive_infinity(), theta, x_r, x_i);
  integrals[7] = integrate_1d(bell, bend, positive_infinity(), theta, x_r, x_i);
  integrals[8] = integrate_1d(bell, bend, bend, theta, x_r, x_i);
  integrals[9] = integrate_1d(spike, 0, 1, {bend, level[1] / 3 + 0.2}, x_r, x_i);
}
model {
  for (k in 1:8) target += [k, -1.5] * roots[k];
  target += linspaced_row_vector(9, 0.2, 1) * integrals;
}
