// A part of a tuple that is data drops its constants, whatever its neighbours are.
functions {
  real pair_lpdf(real y, tuple(real, real) at) {
    return normal_lupdf(y | at.1, at.2);
  }
  real relayed_lpdf(real y, tuple(int, real) other, tuple(real, real) at) {
    return pair_lupdf(y | at) + pair_lupdf(y | (at.1, other.2));
  }
  real copied_lpdf(real y, tuple(real, real) at) {
    tuple(real, real) copy = at;
    return pair_lupdf(y | copy);
  }
  real nested_lpdf(real y, array[] tuple(real, tuple(vector, real)) at) {
    return normal_lupdf(y | at[1].2.1, at[1].2.2);
  }
  real slice_lpdf(array[] real y, int first, int last, tuple(real, real) at) {
    return normal_lupdf(y | at.1, at.2);
  }
  tuple(real, real) paired(real a, real b) {
    return (a, b);
  }
}
transformed data {
  real s = 2.5;
  tuple(real, real) fixed = (1.5, 3.5);
  vector[2] v = [1, 2]';
  array[2] real ys = {0.1, 0.7};
}
parameters {
  real mu;
}
model {
  0.3 ~ pair((mu, s));
  0.3 ~ pair((mu, 3));
  0.3 ~ pair((s, exp(mu)));
  mu ~ pair(fixed);
  0.3 ~ relayed((1, 7.0), (mu, 11.0));
  0.3 ~ copied((mu, 13.0));
  0.3 ~ pair(paired(mu, 17.0));
  0.3 ~ nested({(mu, (v * mu, 19.0))});
  target += reduce_sum(slice_lupdf, ys, 1, (mu, 23.0));
}
