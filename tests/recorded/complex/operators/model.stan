// Arithmetic on complex numbers and containers, and taking them apart and together.
parameters {
  complex z;
  complex w;
  complex_vector[2] u;
  complex_matrix[2, 2] m;
  vector[2] v;
}
transformed parameters {
  complex_vector[10] scalars = [z + w, z - w, z * w, z / w, -z, +w, z ^ w, z ^ 2, z / 3, 2 / w]';
  complex_vector[2] sums = (u + u) + (z + u) + (u - w) + (z - u) - (u - conj(u));
  complex_vector[2] products = z * u + u * w + u / z + u .* conj(u) + u ./ (u + 1) + z ./ u;
  complex_matrix[2, 2] powers = pow(m, z) + pow(w, m) + pow(m, -m);
  complex_vector[2] joined = to_complex(v, -v) + to_complex(v, 1) + to_complex(2, v);
  matrix[2, 2] parts = get_real(m) + 2 * get_imag(m) + abs(m);
  array[2] real moduli = abs(conj({z, w}));
}
model {
  complex_vector[20] all = append_row(append_row(scalars, append_row(sums, products)),
                                      append_row(to_vector(powers), joined));
  for (i in 1 : 20) target += sin(i) * get_real(all[i]) + cos(i) * get_imag(all[i]);
  target += sum(parts) + moduli[1] - 2 * moduli[2];
}
generated quantities {
  array[4] int compared = {z == z, z == conj(z), z != w, to_complex(2) != 2.0};
  complex huge = to_complex(1e300, 2e300) / to_complex(3e300, -1e300);
  complex zero_squared = to_complex() ^ to_complex(2);
}
