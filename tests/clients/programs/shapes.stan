// No parameters, and an output of every shape.
generated quantities {
  matrix[2, 3] m = [[11, 12, 13], [21, 22, 23]];
  complex z = 1 + 2i;
  tuple(int, vector[2]) t = (7, [8, 9]');
  real infinite = negative_infinity();
  vector[0] none;
}
