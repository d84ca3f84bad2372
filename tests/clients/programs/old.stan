data { int n; real y[n]; } # kept
parameters { real mu; }
model { for (i in 1:n) increment_log_prob(normal_log(y[i], (mu), 1)); }
