"""Prints tests/library/tails.txt: log cdfs, log ccdfs and their derivatives, from mpmath.

Each line is `function arguments : value derivatives`. An argument with no decimal point or exponent
is an integer, and has no derivative.
"""

from collections.abc import Callable

from mpmath import (
    atan2,
    besseli,
    beta,
    betainc,
    cos,
    erfc,
    exp,
    expm1,
    fsum,
    gammainc,
    inf,
    linspace,
    log,
    log1p,
    loggamma,
    mp,
    mpf,
    npdf,
    nstr,
    pi,
    quad,
    sqrt,
)

# Each function below gives both tails, and the smaller of them without cancellation.


def normal(z: mpf) -> tuple[mpf, mpf]:
    return erfc(-z / sqrt(2)) / 2, erfc(z / sqrt(2)) / 2


def exponential(x: mpf) -> tuple[mpf, mpf]:
    return -expm1(-x), exp(-x)


def gamma(a: mpf, x: mpf) -> tuple[mpf, mpf]:
    return gammainc(a, 0, x, regularized=True), gammainc(a, x, inf, regularized=True)


def incomplete_beta(a: mpf, b: mpf, x: mpf, rest: mpf) -> tuple[mpf, mpf]:
    return betainc(a, b, 0, x, regularized=True), betainc(b, a, 0, rest, regularized=True)


def student_t(z: mpf, nu: mpf) -> tuple[mpf, mpf]:
    beyond = betainc(nu / 2, 0.5, 0, nu / (nu + z * z), regularized=True) / 2
    return (beyond, 1 - beyond) if z < 0 else (1 - beyond, beyond)


def two_sided(z: mpf, tau: mpf) -> tuple[mpf, mpf]:
    if z < 0:
        return tau * exp(2 * (1 - tau) * z), 1 - tau * exp(2 * (1 - tau) * z)
    return 1 - (1 - tau) * exp(-2 * tau * z), (1 - tau) * exp(-2 * tau * z)


def exp_mod_normal(z: mpf, k: mpf) -> tuple[mpf, mpf]:
    moved = exp(k * k / 2 - k * z) * normal(z - k)[0]
    return normal(z)[0] - moved, normal(z)[1] + moved


def integral(density: Callable[..., mpf], start: mpf, end: mpf) -> mpf:
    peak = max(map(density, linspace(start, end, 9)))
    return peak * quad(
        lambda t: density(t) / peak, linspace(start, end, 17), method="gauss-legendre"
    )


def skew_normal(z: mpf, alpha: mpf) -> tuple[mpf, mpf]:
    density = lambda t: 2 * npdf(t) * normal(alpha * t)[0]
    beyond = integral(density, z - 6, z) if z < 0 else integral(density, z, z + 6)
    return (beyond, 1 - beyond) if z < 0 else (1 - beyond, beyond)


def von_mises(y: mpf, mu: mpf, kappa: mpf) -> tuple[mpf, mpf]:
    density = lambda t: exp(kappa * cos(t - mu))
    whole = 2 * pi * besseli(0, kappa)
    return integral(density, -pi, y) / whole, integral(density, y, pi) / whole


def beta_binomial(y: mpf, n: mpf, a: mpf, b: mpf) -> tuple[mpf, mpf]:
    masses = [beta(a, n + b) / beta(a, b)]
    for k in range(n):
        masses.append(masses[-1] * (n - k) * (k + a) / ((k + 1) * (n - k - 1 + b)))
    return fsum(masses[: y + 1]), fsum(masses[y + 1 :])


def beta_neg_binomial(y: mpf, r: mpf, a: mpf, b: mpf) -> tuple[mpf, mpf]:
    mass, below = beta(r, a + b) / beta(r, a), 0
    for k in range(y + 1):
        below += mass
        mass *= (k + r) * (k + b) / ((k + 1) * (k + r + a + b))
    return below, 1 - below


def yule_simon(y: mpf, alpha: mpf) -> tuple[mpf, mpf]:
    return exponential(loggamma(y + alpha + 1) - loggamma(y + 1) - loggamma(alpha + 1))


CASES: dict[str, tuple[Callable[..., tuple[mpf, mpf]], list[tuple[float, ...]]]] = {
    "normal": (lambda y, m, s: normal((y - m) / s), [(-30.0, 1.0, 1.5), (2e5, 1.0, 0.5)]),
    "std_normal": (normal, [(-1e100,), (37.0,)]),
    "student_t": (
        lambda y, nu, m, s: student_t((y - m) / s, nu),
        [(-1e60, 7.0, 1.0, 2.0), (90.0, 400.0, 1.0, 2.0), (1e12, 0.3, 0.5, 0.1)],
    ),
    "cauchy": (
        lambda y, m, s: (atan2(s, m - y) / pi, atan2(s, y - m) / pi),
        [(-1e20, 1.0, 2.0), (1e90, 1.0, 2.0)],
    ),
    "double_exponential": (
        lambda y, m, s: two_sided((y - m) / s, mpf(0.5)),
        [(-500.0, 1.0, 2.0), (1e4, 1.0, 2.0)],
    ),
    "skew_double_exponential": (
        lambda y, m, s, tau: two_sided((y - m) / s, tau),
        [(-3e3, 1.0, 2.0, 0.3), (900.0, 1.0, 2.0, 0.7), (2.0, 1.0, 2.0, 1e-12)],
    ),
    "logistic": (
        lambda y, m, s: (1 / (1 + exp((m - y) / s)), 1 / (1 + exp((y - m) / s))),
        [(-300.0, 1.0, 2.0), (1e5, 1.0, 2.0)],
    ),
    "gumbel": (
        lambda y, m, s: exponential(exp((m - y) / s))[::-1],
        [(-9.0, 1.0, 2.0), (-200.0, 1.0, 2.0), (60.0, 1.0, 2.0), (1e4, 1.0, 2.0)],
    ),
    "skew_normal": (
        lambda y, m, s, a: skew_normal((y - m) / s, a),
        [(-15.0, 1.0, 2.0, 2.0), (41.0, 1.0, 2.0, 0.1)],
    ),
    "exp_mod_normal": (
        lambda y, m, s, rate: exp_mod_normal((y - m) / s, rate * s),
        [
            (-40.0, 1.0, 2.0, 0.7),
            (-1e7, 1.0, 2.0, 0.7),
            (300.0, 1.0, 2.0, 0.7),
            (1e6, 1.0, 2.0, 0.7),
            (2.0, 1.0, 2.0, 1e-9),
            (9.0, 1.0, 2.0, 300.0),
        ],
    ),
    "lognormal": (lambda y, m, s: normal((log(y) - m) / s), [(1e-9, 1.0, 0.9), (1e90, 1.0, 0.5)]),
    "exponential": (
        lambda y, rate: exponential(rate * y),
        [(1e-200, 2.0), (200.0, 2.0), (1e9, 2.0)],
    ),
    "gamma": (
        lambda y, a, rate: gamma(a, rate * y),
        [(1e-100, 7.5, 2.0), (150.0, 0.4, 2.0), (1e6, 3.5, 2.0), (40.0, 300.5, 2.0)],
    ),
    "inv_gamma": (lambda y, a, s: gamma(a, s / y)[::-1], [(1e-4, 3.5, 2.0), (1e40, 3.5, 2.0)]),
    "chi_square": (lambda y, nu: gamma(nu / 2, y / 2), [(1e-30, 5.5), (5e3, 5.5)]),
    "inv_chi_square": (lambda y, nu: gamma(nu / 2, 1 / (2 * y))[::-1], [(1e-4, 5.5), (1e30, 5.5)]),
    "scaled_inv_chi_square": (
        lambda y, nu, s: gamma(nu / 2, nu * s * s / (2 * y))[::-1],
        [(1e-3, 5.5, 2.0), (1e30, 5.5, 2.0)],
    ),
    "weibull": (
        lambda y, a, s: exponential((y / s) ** a),
        [(1e-200, 3.0, 2.0), (1e-5, 3.0, 2.0), (12.0, 3.0, 2.0), (1e9, 3.0, 2.0)],
    ),
    "frechet": (
        lambda y, a, s: exponential((s / y) ** a)[::-1],
        [(0.3, 3.0, 2.0), (1e90, 3.0, 2.0)],
    ),
    "rayleigh": (lambda y, s: exponential((y / s) ** 2 / 2), [(1e-200, 2.0), (50.0, 2.0)]),
    "pareto": (
        lambda y, m, a: exponential(a * log(y / m)),
        [(3.000000001, 3.0, 2.0), (1e90, 3.0, 4.0)],
    ),
    "pareto_type_2": (
        lambda y, m, s, a: exponential(a * log1p((y - m) / s)),
        [(1e-30, 0.0, 3.0, 2.0), (1e90, 1.0, 3.0, 4.0)],
    ),
    "uniform": (lambda y, a, b: ((y - a) / (b - a), (b - y) / (b - a)), [(1e-30, 0.0, 3.0)]),
    "beta": (
        lambda y, a, b: incomplete_beta(a, b, y, 1 - y),
        [(1e-40, 20.5, 3.5), (0.999999, 2.5, 30.5), (0.1, 900.5, 700.5)],
    ),
    "beta_proportion": (
        lambda y, m, k: incomplete_beta(m * k, (1 - m) * k, y, 1 - y),
        [(1e-9, 0.3, 50.0), (0.99, 0.3, 900.0)],
    ),
    "von_mises": (
        von_mises,
        [
            (-2.0, 0.2, 60.0),
            (-2.9, 1.0, 60.0),
            (2.5, 0.5, 60.0),
            (2.0, -7.5, 30.0),
            (-1.0, 0.0, 2.0),
        ],
    ),
    "bernoulli": (lambda y, p: (1 - p, p), [(0, 1e-40)]),
    "binomial": (
        lambda y, n, p: incomplete_beta(y + 1, n - y, p, 1 - p)[::-1],
        [(3, 5000, 0.4), (90, 100, 0.01)],
    ),
    "beta_binomial": (
        beta_binomial,
        [
            (2, 900, 80.5, 3.5),
            (880, 900, 2.5, 70.5),
            (20, 40, 1e-7, 2.0),
            (700, 2000, 30.0, 50.0),
            (0, 2000, 0.01, 0.02),
        ],
    ),
    "poisson": (lambda y, rate: gamma(y + 1, rate)[::-1], [(2, 3000.0), (100, 1.5), (4000, 1.5)]),
    "neg_binomial": (
        lambda y, a, b: incomplete_beta(a, y + 1, b / (1 + b), 1 / (1 + b)),
        [(1, 600.5, 0.2), (3000, 2.5, 0.7), (3, 2.5, 1e20)],
    ),
    "neg_binomial_2": (
        lambda y, m, phi: incomplete_beta(phi, y + 1, phi / (m + phi), m / (m + phi)),
        [(1, 1e9, 20.5), (2000, 3.0, 2.5), (3, 1e-20, 2.5)],
    ),
    "beta_neg_binomial": (
        beta_neg_binomial,
        [
            (1, 300.0, 2.5, 90.0),
            (5000, 2.5, 12.0, 3.5),
            (5000, 2.5, 0.05, 3.5),
            (3, 1e-6, 2.0, 1.5),
        ],
    ),
    "yule_simon": (yule_simon, [(2, 1e-3), (1000000, 7.5), (1000000, 90.0)]),
}


def log_tail(tails: Callable[..., tuple[mpf, mpf]], side: int, arguments: list[mpf]) -> mpf:
    own, other = tails(*arguments)[:: 1 - 2 * side]
    return log(own) if own < other else log1p(-other)


def line(
    name: str, tails: Callable[..., tuple[mpf, mpf]], side: int, point: tuple[float, ...]
) -> str:
    exact = [x if isinstance(x, int) else mpf(x) for x in point]
    numbers = [log_tail(tails, side, exact)]
    for k, x in enumerate(exact):
        if not isinstance(x, int):
            step = mpf(10) ** (-mp.dps // 3) * (abs(x) or abs(exact[0]))
            up, down = (
                log_tail(tails, side, [*exact[:k], x + h, *exact[k + 1 :]]) for h in (step, -step)
            )
            numbers.append((up - down) / (2 * step))
    written = " ".join(nstr(mpf(float(x)), 14) for x in numbers)
    return f"{name}_{('lcdf', 'lccdf')[side]} {' '.join(map(repr, point))} : {written}"


if __name__ == "__main__":
    for name, (tails, points) in CASES.items():
        mp.dps = 40 if name in ("skew_normal", "von_mises") else 400
        for point in points:
            for side in (0, 1):
                print(line(name, tails, side, point), flush=True)
