// The functions of one complex number, in every quadrant and on both sides of each branch cut.
functions {
  complex_row_vector each(complex z) {
    return [exp(z), log(z), log10(z), sqrt(z), sin(z), cos(z), tan(z), asin(z), acos(z), atan(z),
            sinh(z), cosh(z), tanh(z), asinh(z), acosh(z), atanh(z), conj(z), proj(z)];
  }
  complex_row_vector with_cuts(complex z) {
    return [log(z), sqrt(z), asin(z), acos(z), acosh(z), atanh(z), atan(z), asinh(z)];
  }
}
parameters {
  real<lower=0.2, upper=2> x;
  real<lower=0.2, upper=2> y;
}
transformed parameters {
  complex_matrix[4, 18] quadrants = [each(to_complex(x, y)), each(to_complex(-x, y)),
                                     each(to_complex(-y, -x)), each(to_complex(y, -x))];
  complex turned = polar(x, 3 * y) + to_complex(x) + to_complex();
  vector[3] measures = [abs(turned), arg(turned), norm(turned)]';
}
model {
  for (i in 1 : 4) {
    for (j in 1 : 18) {
      target += sin(i + 5 * j) * get_real(quadrants[i, j]) + cos(i * j) * get_imag(quadrants[i, j]);
    }
  }
  target += [1, 2, 3] * measures;
}
generated quantities {
  real below = -1 / positive_infinity();
  complex_matrix[8, 8] cuts = [with_cuts(to_complex(-2, 0)), with_cuts(to_complex(-2, below)),
                               with_cuts(to_complex(2, 0)), with_cuts(to_complex(2, below)),
                               with_cuts(to_complex(0, 2)), with_cuts(to_complex(below, 2)),
                               with_cuts(to_complex(0, -2)), with_cuts(to_complex(below, -2))];
  complex_row_vector[5] far = [sqrt(to_complex()), tanh(to_complex(800, 1)),
                               proj(to_complex(1, negative_infinity())), polar(-1, 1),
                               asin(to_complex(1e200, 1e200))];
}
