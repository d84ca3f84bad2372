functions {
  vector spring(real t, vector y, real damping, vector force, array[] int power) {
    real push = t < 1 ? force[1] : force[1] + force[2] * (t - 1) ^ 2;
    return [y[2], push - y[1] ^ power[1] - damping * y[2]]';
  }
  vector logistic(real t, vector y, matrix rivalry) {
    return y .* (1 - rivalry * y);
  }
  array[] real chain(real t, array[] real y, array[] real rates, array[] real x_r, array[] int x_i) {
    return {x_r[1] * sin(x_i[1] * t) - rates[1] * y[1], rates[1] * y[1] - rates[2] * y[2]};
  }
  real part_lpdf(array[] real y, int start, int end, real centre, vector scales) {
    return normal_lupdf(y | centre, scales[start:end]);
  }
  real lengths(array[] vector rows, int start, int end, real weight) {
    real total = 0;
    for (row in rows) total += weight * norm2(row);
    return total;
  }
  vector job(vector shared, vector own, data array[] real x_r, data array[] int x_i) {
    return rep_vector(dot_product(shared, own) * x_r[1], x_i[1]);
  }
}
transformed data {
  array[3] real times = {0.5, 1.5, 2.5};
  array[1] real x_r = {0.7};
  array[1] int x_i = {3};
  array[2, 1] real job_reals = {{0.5}, {-1.5}};
  array[2, 1] int job_sizes = {{2}, {1}};
}
parameters {
  vector<lower=0.2, upper=1.5>[2] start;
  real<lower=0.1, upper=1> rate;
  vector<lower=-1, upper=1>[2] force;
  real<lower=-0.5, upper=0.2> origin;
}
transformed parameters {
  array[4, 3] vector[2] paths = {
    ode_rk45(spring, start, origin, times, rate, force, x_i),
    ode_rk45_tol(spring, [1, 0]', 0, {rate, 1 + rate, 1 + rate}, 1e-9, 1e-9, 10000, 0.3, force, {1}),
    ode_ckrk(logistic, start, 0, times, [[1, rate], [0, 0.5]]),
    ode_ckrk_tol(spring, [start[1], 0]', origin, {0.4, 1 + rate, 3}, 1e-9, 1e-9, 10000, rate, force, x_i)};
  array[3, 3, 2] real old = {
    integrate_ode(chain, {1.0, 0.0}, 0, times, {rate, 2}, x_r, x_i),
    integrate_ode_rk45(chain, to_array_1d(start), 0, times, {rate, rate}, x_r, x_i),
    integrate_ode_rk45(chain, {1.0, 0.0}, 0, times, to_array_1d(start), x_r, x_i, 1e-8, 1e-8, 1000)};
  vector[3] jobs = map_rect(job, force, {start, force}, job_reals, job_sizes);
}
model {
  for (k in 1:4) for (i in 1:3) target += [k + 0.5, -i] * paths[k, i];
  for (k in 1:3) for (i in 1:3) target += k * old[k, i, 1] - i * old[k, i, 2];
  target += [1, 2, 3] * jobs;
  target += reduce_sum(part_lupdf, times, 1, rate, append_row(start, 2));
  target += reduce_sum_static(lengths, {start, force}, 2, rate);
}
generated quantities {
  array[3] vector[2] fixed = ode_rk45(logistic, [0.1, 0.2]', 0, times, [[1, 0.5], [0.25, 1]]);
}
