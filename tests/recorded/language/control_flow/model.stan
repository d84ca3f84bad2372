// Branches and jumps on parameters that need no guard, in the model and in the output.
functions {
  real hinge(real x) {
    if (x < -1) return -x;
    if (x > 1) {
      if (x > 100) reject("too far: ", x);
      return log(x);
    }
    return x * x;
  }
  vector clipped(vector v, real limit) {
    vector[rows(v)] out = v;
    for (i in 1 : rows(v)) {
      if (v[i] <= limit) continue;
      out[i] = limit;
    }
    return out;
  }
  int first_above(vector v, real x) {
    for (i in 1 : rows(v)) {
      if (v[i] > x) return i;
    }
    return rows(v);
  }
  real factorial_of(int n) {
    return n == 0 ? 1 : n * factorial_of(n - 1);
  }
}
parameters {
  vector[5] x;
  real level;
}
transformed parameters {
  vector[5] capped = clipped(x, level);
  vector[2] chosen = level > 0 ? x[1 : 2] : exp(x[4 : 5]);
  real running = 0;
  for (i in 1 : 5) {
    for (j in 1 : i) {
      if (x[j] > 1) break;
      if (x[i] < -1) continue;
      running += x[i] * x[j];
    }
    if (running > 3) break;
    running *= 0.9;
  }
}
model {
  int rounds = 0;
  for (e in x) target += hinge(e) - (e > 0 && sqrt(e) > 0.5) * level + (e < 0 || log(e) > 0) * e;
  if (level < 0) {
    while (rounds < 3) {
      rounds += 1;
      target += x[rounds] * factorial_of(rounds) * sqrt(-level);
    }
  } else {
    x[1] ~ normal(x[2], level);
  }
  target += rounds * x[5] + x[first_above(x, level)] + sum(capped) + prod(chosen) + running;
}
generated quantities {
  int position = first_above(x, level);
  real hinged = hinge(2 * level);
}
