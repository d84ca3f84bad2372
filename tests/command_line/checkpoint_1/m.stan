data { real centre; }
parameters { vector[2] x; }
model { x ~ normal(centre, [1, 10]); }
generated quantities { real y = normal_rng(x[1], 1); }
