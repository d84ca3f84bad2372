"""Prints reference values for the tests of src/math. Needs mpmath.

    python tools/special_values.py > src/math/tests/reference.txt

A row is a function's name, its arguments, `=`, its value and each partial derivative. An optional
count draws that many points per region instead of the few that the tests keep.
"""

import random
import sys
from collections.abc import Callable

import mpmath as mp
from mpmath import mpf

mp.mp.dps = 60


def log_of_either(mass: Callable[..., mpf], complement: Callable[..., mpf]) -> mpf:
    """The logarithm of a probability, from whichever of it and its complement is small."""
    value = mass()
    return mp.log(value) if value < 0.5 else mp.log1p(-complement())


def log_concave_tail(log_density: Callable[..., mpf], start: mpf, width: mpf) -> mpf:
    """The integral from `start` up of a density that falls from there, over about `width`."""
    top = log_density(start)
    cuts = [0] + [4**k for k in range(-1, 5)] + [mp.inf]
    return (
        mp.quad(lambda u: mp.exp(log_density(start + u * width) - top), cuts) * width * mp.exp(top)
    )


def positive_series(ratio: Callable[..., mpf]) -> mpf:
    total, term, n = mpf(0), mpf(1), 0
    while term > total * mp.eps:
        total, term, n = total + term, term * ratio(n), n + 1
    return total


def beta_mass(a: mpf, b: mpf, x: mpf, y: mpf) -> mpf:
    if x * b > y * a * 1.1 and y < 0.99 and x > y * a / b * (1 + 3 / mp.sqrt(min(a, b))):
        return 1 - beta_mass(b, a, y, x)
    factor = x**a * y**b / (a * mp.beta(a, b))
    if x > 0.99:
        return factor / y * mp.hyp2f1(1 - b, 1, a + 1, -x / y, maxterms=10**6)
    return factor * positive_series(lambda n: (a + b + n) * x / (a + 1 + n))


def log_inc_beta(a: mpf, b: mpf, x: mpf) -> mpf:
    return log_of_either(lambda: beta_mass(a, b, x, 1 - x), lambda: beta_mass(b, a, 1 - x, x))


def inv_inc_beta(a: mpf, b: mpf, p: mpf) -> mpf:
    low, high = mpf(-800), mpf(50)
    miss = lambda u: log_inc_beta(a, b, 1 / (1 + mp.exp(-u))) - mp.log(p)
    for _ in range(25):
        middle = (low + high) / 2
        low, high = (middle, high) if miss(middle) < 0 else (low, middle)
    return 1 / (1 + mp.exp(-mp.findroot(miss, (low, high))))


def student_t_log_cdf(t: mpf, nu: mpf) -> mpf:
    density = lambda s: -(nu + 1) / 2 * mp.log1p(s * s / nu)
    if nu > 100:
        width = (1 + t * t / nu) / (1 + abs(t))
        tail = log_concave_tail(density, abs(t), width) / mp.sqrt(nu) / mp.beta(nu / 2, 0.5)
    else:
        tail = mp.betainc(nu / 2, 0.5, 0, nu / (nu + t * t), regularized=True) / 2
    return mp.log(tail) if t < 0 else mp.log1p(-tail)


def gamma_p(a: mpf, x: mpf) -> mpf:
    if x > a + 5 * mp.sqrt(a) + 20:
        return 1 - gamma_q(a, x)
    return x**a * mp.exp(-x) / mp.gamma(a + 1) * positive_series(lambda n: x / (a + 1 + n))


def gamma_q(a: mpf, x: mpf) -> mpf:
    if x <= a + 5 * mp.sqrt(a) + 20:
        return 1 - gamma_p(a, x)
    return log_concave_tail(lambda s: (a - 1) * mp.log(s) - s, x, x / (x - a)) / mp.gamma(a)


def wedge(h: mpf, a: mpf) -> mpf:
    density = lambda s: -h * h * (1 + s * s) / 2 - mp.log1p(s * s)
    return log_concave_tail(density, a, 1 / (h * h * a + h + 1 / (1 + a))) / mp.pi


def skew_normal(z: mpf, alpha: mpf) -> mpf:
    if z > 0:
        return 1 - skew_normal(-z, -alpha)
    return wedge(-z, alpha) if alpha >= 0 else 2 * mp.ncdf(z) - wedge(-z, -alpha)


def von_mises(x: mpf, kappa: mpf) -> mpf:
    if x > 0:
        return 1 - von_mises(-x, kappa)
    width = 1 / (1 + mp.sqrt(kappa) - kappa * mp.sin(x))
    cuts = [-mp.pi] + [x - width * k for k in (200, 30, 6, 0) if x - width * k > -mp.pi]
    mass = mp.quad(lambda t: mp.exp(kappa * (mp.cos(t) - mp.cos(x))), cuts)
    return mass * mp.exp(kappa * mp.cos(x)) / (2 * mp.pi * mp.besseli(0, kappa))


def log_phi(x: mpf) -> mpf:
    return mp.log(mp.ncdf(x)) if x < 0 else mp.log1p(-mp.ncdf(-x))


def normal_quantile(log_p: mpf) -> mpf:
    if log_p > -0.6:
        return -normal_quantile(mp.log(-mp.expm1(log_p)))
    x = -mp.sqrt(-2 * log_p)
    for _ in range(14):
        x -= (log_phi(x) - log_p) * mp.ncdf(x) / mp.npdf(x)
    return x


def even(low: float, high: float) -> Callable[[], float]:
    return lambda: random.uniform(low, high)


def decades(low: float, high: float, sign: int = 1) -> Callable[[], float]:
    return lambda: sign * 10 ** random.uniform(low, high)


def whole(low: int, high: int) -> Callable[[], int]:
    return lambda: random.randint(low, high)


def lgamma(x: mpf) -> mpf:
    return mp.loggamma(x).real


SIGNED = [[even(-3, 3)], [even(-40, 40)], [decades(-20, 0)], [decades(-20, 0, -1)]]
POSITIVE = [[even(0, 3)], [even(3, 12)], [decades(-30, 0)], [decades(1, 15)]]
SHAPES = [[even(0, 9), even(0, 9)], [decades(-3, 12), decades(-3, 3)], [decades(1, 9)] * 2]
UNIT, SHAPE = even(0, 1), decades(-1, 2)
BETA = [
    [SHAPE, SHAPE, UNIT],
    [decades(-9, -1), SHAPE, UNIT],
    [SHAPE, decades(-9, -1), UNIT],
    [SHAPE, SHAPE, decades(-200, -1)],
    [even(1e5, 1.01e5)] * 2 + [even(0.49, 0.51)],
    [SHAPE, decades(3, 4), decades(-4, -1.5)],
]
GAMMA = [
    [SHAPE, SHAPE],
    [decades(-9, -1), even(0, 4)],
    [decades(-2, 1), decades(-3, 2.7)],
    [even(1e6, 1.01e6)] * 2,
    [even(90, 200)] * 2,
]
BESSEL = [[whole(-3, 3), even(0, 10)], [whole(0, 60), decades(-1, 2.5)]]
PARAMETER = even(-3, 5)

FUNCTIONS = {
    "exp": (mp.exp, SIGNED + [[even(-708, 709)]]),
    "ln": (mp.log, POSITIVE + [[decades(-300, 300)]]),
    "log1p": (mp.log1p, POSITIVE + [[even(-1, 0)], [decades(-20, 0, -1)]]),
    "expm1": (lambda x: mp.expm1(x), SIGNED),
    "log1p_exp": (lambda x: mp.log1p(mp.exp(x)), SIGNED + [[even(-700, 700)]]),
    "log1m_exp": (lambda x: mp.log1p(-mp.exp(x)), [[even(-2, 0)], [decades(-20, 2.8, -1)]]),
    "inv_logit": (mp.sigmoid, SIGNED + [[even(-700, 0)]]),
    "tanh": (mp.tanh, SIGNED[:1] + [[even(-20, 20)]] + SIGNED[2:]),
    "lgamma": (lgamma, POSITIVE + [[even(-9, 0)]]),
    "digamma": (mp.digamma, POSITIVE + [[even(-9, 0)]]),
    "phi": (mp.ncdf, [[even(-3, 3)], [even(-37, 8)]]),
    "log_phi": (log_phi, [[even(-3, 3)], [even(-37, 37)], [decades(1, 12, -1)]]),
    "erf": (mp.erf, [[even(-2, 2)], [even(-6, 6)], [decades(-20, 0)]]),
    "erfc": (mp.erfc, [[even(-3, 3)], [even(0, 26)]]),
    "log_sum_exp": (
        lambda a, b: mp.log(mp.exp(a) + mp.exp(b)),
        [[even(0, 5)] * 2, [even(-30, -1)] * 2],
    ),
    "pow": (
        mp.power,
        [[even(0, 9), even(-4, 4)], [decades(-9, 9), even(-30, 30)], [even(0.5, 2), even(-99, 99)]],
    ),
    "log_rising_factorial": (lambda x, n: lgamma(x + n) - lgamma(x), SHAPES),
    "lbeta": (lambda a, b: lgamma(a) + lgamma(b) - lgamma(a + b), SHAPES),
    "student_t_log_cdf": (
        student_t_log_cdf,
        [
            [even(-6, 6), decades(-1, 1.5)],
            [even(-9, 9), even(15, 40)],
            [even(-25, 25), decades(1, 12)],
            [even(-3.6, -3.4), even(19.5, 21.5)],
            [even(-2, -1.6), even(18, 21)],
            [even(-6.1, -5.8), even(20, 23)],
            [decades(1, 200, -1), decades(-3, 5)],
            [decades(-9, 0), decades(-3, 3)],
        ],
    ),
    "trigamma": (lambda x: mp.psi(1, x), POSITIVE + [[even(-9, 0)]]),
    "log_inc_beta": (log_inc_beta, BETA),
    "inv_inc_beta": (inv_inc_beta, [[SHAPE, SHAPE, UNIT], [even(1, 9), SHAPE, decades(-99, -1)]]),
    "log_gamma_p": (
        lambda a, x: log_of_either(lambda: gamma_p(a, x), lambda: gamma_q(a, x)),
        GAMMA + [[SHAPE, decades(-300, -3)]],
    ),
    "log_gamma_q": (
        lambda a, x: log_of_either(lambda: gamma_q(a, x), lambda: gamma_p(a, x)),
        GAMMA + [[SHAPE, decades(3, 15)]],
    ),
    "inv_phi": (lambda p: normal_quantile(mp.log(p)), [[UNIT], [decades(-300, -1)]]),
    "std_normal_log_qf": (normal_quantile, [[decades(-30, 0, -1)], [decades(0, 9, -1)]]),
    "inv_erfc": (
        lambda y: -normal_quantile(mp.log(y / 2)) / mp.sqrt(2),
        [[even(0, 2)], [decades(-300, -1)]],
    ),
    "owens_t": (
        lambda h, a: mp.sign(a) * (mp.ncdf(-abs(h)) - wedge(abs(h), abs(a))) / 2,
        [
            [even(-4, 4), even(-2, 2)],
            [even(0, 20), decades(-5, -0.5)],
            [decades(-3, 0), even(1, 9)],
        ],
    ),
    "skew_normal_log_cdf": (
        lambda z, a: log_of_either(lambda: skew_normal(z, a), lambda: skew_normal(-z, -a)),
        [
            [even(-3, 3)] * 2,
            [decades(-2, 3, -1), decades(-2, 3)],
            [even(-15, 15), even(-0.5, 0.5)],
            [even(-0.004, 0.004), even(500, 2000)],
        ],
    ),
    "von_mises_log_cdf": (
        lambda x, k: log_of_either(lambda: von_mises(x, k), lambda: von_mises(-x, k)),
        [[even(-3.1, 3.1), decades(-2, 2)], [decades(-4, 0.49, -1), decades(1, 7)]],
    ),
    "bessel_first_kind": (mp.besselj, BESSEL),
    "bessel_second_kind": (mp.bessely, BESSEL),
    "modified_bessel_first_kind": (mp.besseli, BESSEL),
    "modified_bessel_second_kind": (mp.besselk, BESSEL),
    "log_modified_bessel_first_kind": (
        lambda v, z: mp.log(mp.besseli(v, z)),
        [[even(0, 45)] * 2, [decades(-3, 3), decades(-9, 4)], [even(-0.9, 2), even(0, 60)]],
    ),
    "lambert_w0": (lambda x: mp.lambertw(x).real, [[even(-0.3678, 1)], [decades(-20, 300)]]),
    "lambert_wm1": (
        lambda x: mp.lambertw(x, -1).real,
        [[even(-0.3678, 0)], [decades(-300, -1, -1)]],
    ),
    "hypergeometric_1f1": (mp.hyp1f1, [[PARAMETER, even(0.5, 9), even(-50, 50)]]),
    "hypergeometric_2f1": (
        mp.hyp2f1,
        [
            [PARAMETER] * 3 + [even(-1, 1)],
            [PARAMETER] * 3 + [even(0.99, 0.9999)],
            [PARAMETER] * 3 + [decades(0, 9, -1)],
            [even(0, 2)] * 2 + [even(4.2, 9), whole(1, 1)],
        ],
    ),
    "hypergeometric_3f2": (
        mp.hyp3f2,
        [
            [PARAMETER] * 5 + [even(-0.7, 0.7)],
            [whole(-9, -1)] + [even(1, 5)] * 4 + [even(-0.2, 0)],
            [even(0, 2)] * 3 + [even(3.1, 5)] * 2 + [lambda: random.choice([-1, 1])],
        ],
    ),
}


def row(name: str, function: Callable[..., mpf], arguments: list[mpf]) -> None:
    point = [mpf(x) for x in arguments]
    results = [function(*point)]
    for k, x in enumerate(point):
        if k == 0 and name.endswith("_kind") and not name.startswith("log"):
            results.append(0)
            continue
        step = abs(x) * mpf(10) ** -18
        up, down = (function(*point[:k], x + h, *point[k + 1 :]) for h in (step, -step))
        results.append(mp.re(up - down) / (2 * step))
    print(name, *arguments, "=", *(repr(float(x)) for x in results), flush=True)


count = int(sys.argv[1]) if len(sys.argv) > 1 else 2
for name, (function, regions) in FUNCTIONS.items():
    random.seed(name)
    for region in regions:
        for _ in range(count):
            row(name, function, [float(f"{draw():.6g}") for draw in region])
