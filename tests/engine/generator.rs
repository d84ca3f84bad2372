//! Seeded random Stan programs, in the shapes that the planner treats specially.

use rand::seq::IndexedRandom;
use rand::{RngExt, SeedableRng};
use rand_xoshiro::Xoshiro256PlusPlus;

pub struct Generated {
    pub source: String,
    pub data: String,
}

const PREAMBLE: &str = "
functions {
  real bent(real x, real y) {
    if (x > y) return sqrt(x - y + 0.1);
    if (x < -30) reject(\"far out\");
    return 0.3 * x;
  }
  real halved(real x) {
    return abs(x) < 0.6 ? x : 0.1 * x + halved(x / 2);
  }
  vector decay(real t, vector y, real rate, real feed) {
    return [feed - rate * y[1], t > 0.5 ? (t - 0.5) ^ 4 * y[1] - square(y[2]) : -square(y[2])]';
  }
}
data {
  int N;
  int J;
  int K;
  vector[N] x;
  vector[N] y;
  matrix[N, K] X;
  array[N] int group;
  array[N] int flag;
  array[N] int count;
}
parameters {
  real a;
  real b;
  real<lower=0.3> s;
  real<lower=0, upper=1> p;
  vector[K] beta;
  vector[J] u;
  vector[N] z;
}
model {
  vector[N] v = z;
  vector[N] w = a + b * x;
";

struct Generator {
    rng: Xoshiro256PlusPlus,
}

impl Generator {
    fn pick<'a>(&mut self, choices: &[&'a str]) -> &'a str {
        choices.choose(&mut self.rng).unwrap()
    }

    /// Fills in a pattern. `S` is any expression of the parameters, `E` one that may also use row
    /// `n`, `L` a linear one, `C` a condition, and `#` a constant.
    fn fill(&mut self, pattern: &str, depth: u32) -> String {
        let mut pieces = pattern.split('$');
        let mut text = pieces.next().unwrap().to_owned();
        for piece in pieces {
            let (kind, rest) = piece.split_at(1);
            text += &match kind {
                "#" => {
                    self.pick(&["0.0", "1.0", "(-1.0)", "2.0", "0.3", "(-0.7)", "1.5"]).to_owned()
                }
                "C" => {
                    let conditions = [
                        "$E > $E",
                        "a > 0",
                        "z[n] < x[n]",
                        "flag[n]",
                        "flag[n] && $E < 0.2",
                        "b > 0 || z[n] > 0",
                    ];
                    let condition = self.pick(&conditions);
                    self.fill(condition, depth.min(1))
                }
                "L" => {
                    let terms = [
                        "a",
                        "b * x[n]",
                        "u[group[n]]",
                        "X[n] * beta",
                        "b * flag[n]",
                        "$# * a",
                        "$#",
                        "u[group[n]] * x[n]",
                    ];
                    let pattern: Vec<&str> =
                        (0..self.rng.random_range(1..5)).map(|_| self.pick(&terms)).collect();
                    format!("({})", self.fill(&pattern.join(" + "), 0))
                }
                _ => self.expression(kind, depth),
            };
            text += rest;
        }
        text
    }

    fn expression(&mut self, kind: &str, depth: u32) -> String {
        const OPERATIONS: [&str; 21] = [
            "($_ + $_)",
            "($_ - $_)",
            "($_ * $_)",
            "($# * $_)",
            "($_ + $#)",
            "($_ / 3)",
            "($_ / s)",
            "(-$_)",
            "($_ / (1 + square($_)))",
            "square($_)",
            "exp(tanh($_))",
            "log1p_exp($_)",
            "inv_logit($_)",
            "log(sqrt(1 + square($_)))",
            "log_sum_exp($_, $_)",
            "log_sum_exp({$_, $_, $_})",
            "sin($_)",
            "lgamma(s + square($_))",
            "($_ > 0.1 ? $_ : $_)",
            "bent($_, $_ + 0.01)",
            "fmax($_, $_ + 0.01)",
        ];
        if depth > 0 && self.rng.random_bool(0.8) {
            let pattern = self
                .pick(&OPERATIONS)
                .replace('_', "\0")
                .replace("$\0", &format!("${kind}"))
                .replace('\0', "_");
            return self.fill(&pattern, depth - 1);
        }
        let leaves = [
            "a",
            "b",
            "s",
            "p",
            "(1 - p)",
            "u[J]",
            "$#",
            "z[n]",
            "v[n]",
            "v[n]",
            "w[n]",
            "x[n]",
            "u[group[n]]",
            "v[N + 1 - n]",
            "$L",
        ];
        let leaf = self.pick(&leaves[..if kind == "S" { 7 } else { leaves.len() }]);
        self.fill(leaf, 0)
    }

    fn statement(&mut self) -> String {
        let pattern = self.pick(&[
            // Plain loops, vectorised statements and checks.
            "for (n in 1:N) target += $E;",
            "for (n in 1:N) v[n] = tanh($E);",
            "for (n in 1:N) if (flag[n]) w[n] += $E;",
            "w = $S * v + X * beta + u[group];",
            "v = inv_logit(v .* w - $S);",
            "flag ~ bernoulli_logit(w);",
            "count ~ neg_binomial_2_log(v, s);",
            "target += sin(dot_product(v, w) / N) + log_sum_exp(v) + $S * mean(w);",
            "for (n in 1:N) target += log_mix(p, normal_lpdf(y[n] | $E, s), student_t_lcdf(x[n] | 2 + s, $E, 1));",
            // Sums of squares.
            "for (n in 1:N) y[n] ~ normal($L, s);",
            "for (n in 1:N) y[n] ~ normal($L, 1 + square(x[n]));",
            "y ~ normal(a + X * beta + u[group], s);",
            "y ~ normal(w, s + p);",
            "for (n in 1:N) target += $# * square(y[n] - $L) / (2 * s);",
            "target += -dot_self(y - X * beta - b) / square(s);",
            // Recurrences: one, one for each group, ragged, and of a hidden Markov model.
            "for (n in 2:N) v[n] = p * v[n - 1] + $E + $L;",
            "for (n in 2:N) w[n] = sqrt(s + p * square(w[n - 1]) + square($E));",
            "for (n in 3:N) v[n] = tanh($E + $# * v[n - 1] - b * v[n - 2]);",
            "for (n in (J + 1):N) v[n] = inv_logit(v[n - J] * $E);",
            "for (n in 2:N) w[n] = dot_product(x[1:(n - 1)], v[1:(n - 1)]) / n;",
            "for (n in 2:N) w[n] = (flag[n] ? p : 0.5 * tanh(z[n])) * w[n - 1] - x[n];",
            "v = cumulative_sum(v) / N;",
            "{ matrix[N, J] h = rep_matrix(u', N); for (n in 2:N) for (j in 1:J) h[n, j] = h[1:(n - 1), j]' * y[1:(n - 1)] / N + u[j]; w = h * u / J; }",
            "{ vector[J] state = u; for (n in 1:N) { vector[J] next; for (j in 1:J) next[j] = log_sum_exp(state + j * u / J) + tanh($E); state = next; } target += log_sum_exp(state) / N; }",
            "{ real total = 0; for (n in 1:N) total = $# * total / 2 + $E; target += sin(total); }",
            // Control flow on parameters.
            "for (n in 1:N) if ($C) target += $E; else v[n] = $E;",
            "for (n in 1:N) target += z[n] > 0 ? log(z[n]) * $E : sqrt(-z[n]);",
            "for (n in 1:N) { if ($C) continue; if (z[n] > 0.9) break; target += $E; }",
            "for (n in 1:N) target += v[1 + (z[n] > 0) + (a > 0)] * $E;",
            "{ int best = 1; for (n in 1:min(N, 9)) if (z[n] > z[best]) best = n; w[best] += $S; }",
            "{ real t = 3 * s; while (t > 1) { t /= 2; target += t * $S; } }",
            "target += halved(3 * a) + sum(v[1:(1 + (b > 0))]);",
            "if (a > 0.9) reject(\"a is \", a);",
            // Blocks.
            "{ matrix[J, J] m = add_diag(u * u', s); target += sum(sin(cholesky_decompose(m) * u)); }",
            "target += ode_rk45_tol(decay, [p, s]', 0, {0.4, 1.0}, 1e-11, 1e-11, 100000, s, tanh($S))[2, 2];",
        ]);
        self.fill(pattern, 2)
    }

    fn list(
        &mut self,
        len: usize,
        mut item: impl FnMut(&mut Generator, usize) -> String,
    ) -> String {
        format!("[{}]", (0..len).map(|i| item(self, i)).collect::<Vec<_>>().join(","))
    }

    /// Numbers of which some repeat, and some are zero or one.
    fn reals(&mut self, len: usize) -> String {
        self.list(len, |this, _| match this.rng.random_range(0..10) {
            whole @ 0..2 => whole.to_string(),
            _ => format!("{:.1}", this.rng.random_range(-2.0..2.0)),
        })
    }
}

pub fn generate(seed: u64) -> Generated {
    let mut this = Generator { rng: Xoshiro256PlusPlus::seed_from_u64(seed) };
    let n = *[3, 5, 8, 13, 37, 70].choose(&mut this.rng).unwrap();
    let (j, k) = (*[1, 2, 3, 5, 12].choose(&mut this.rng).unwrap(), this.rng.random_range(1..6));
    let sorted = this.rng.random_bool(0.5);
    let group = this.list(n, |this, i| {
        (1 + if sorted { i * j / n } else { this.rng.random_range(0..j) }).to_string()
    });
    let [flag, count] =
        [2, 6].map(|limit| this.list(n, |this, _| this.rng.random_range(0..limit).to_string()));
    let (x, y, matrix) = (this.reals(n), this.reals(n), this.list(n, |this, _| this.reals(k)));
    let data = format!(
        r#"{{"N":{n},"J":{j},"K":{k},"x":{x},"y":{y},"X":{matrix},"group":{group},"flag":{flag},"count":{count}}}"#
    );
    let statements: Vec<String> =
        (0..this.rng.random_range(1..5)).map(|_| this.statement()).collect();
    let last = this.pick(&["", "v ~ std_normal();", "target += sum(sin(v + w));"]);
    Generated { source: format!("{PREAMBLE}  {}\n  {last}\n}}\n", statements.join("\n  ")), data }
}
