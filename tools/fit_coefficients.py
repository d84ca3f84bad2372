"""Fits the approximations that src/math uses, and prints them as Rust. Needs mpmath.

python tools/fit_coefficients.py | rustfmt --edition 2024 > src/math/coefficients.rs
"""

from collections.abc import Callable

import mpmath as mp
from mpmath import mpf

mp.mp.dps = 90


def fit(
    function: Callable[..., mpf], points: list[mpf], top: int, bottom: int
) -> tuple[list[mpf], list[mpf], mpf]:
    """Near-minimax P/Q in relative error, with `top` and `bottom` coefficients and Q(0) = 1.

    Least squares on P - f Q, reweighted by the last Q and by Lawson's rule.
    """
    values = [function(x) for x in points]
    weights, divisors = [mpf(1)] * len(points), [mpf(1)] * len(points)
    powers = [[x**k for k in range(max(top, bottom))] for x in points]
    for iteration in range(12):
        rows = []
        for power, f, weight, divisor in zip(powers, values, weights, divisors):
            row = power[:top] + [-f * term for term in power[1:bottom]] + [f]
            rows.append([entry * mp.sqrt(weight) / (f * divisor) for entry in row])
        *columns, target = zip(*rows)
        norms = [mp.norm(column) for column in columns]
        columns = [tuple(entry / norm for entry in column) for column, norm in zip(columns, norms)]
        gram = [[mp.fdot(left, right) for right in columns] for left in columns]
        solution = mp.lu_solve(gram, [mp.fdot(column, target) for column in columns])
        solution = [entry / norm for entry, norm in zip(solution, norms)]
        p, q = solution[:top], [mpf(1)] + solution[top:]
        divisors = [mp.fdot(q, power) for power in powers]
        errors = [abs(mp.fdot(p, x) / d / f - 1) for x, d, f in zip(powers, divisors, values)]
        if iteration >= 4:
            weights = [weight * error / max(errors) for weight, error in zip(weights, errors)]
    return p, q, max(errors)


def chebyshev(low: mpf, high: mpf, count: int = 120) -> list[mpf]:
    low, high = mpf(low), mpf(high)
    return [low + (high - low) * mp.sin(mp.pi * (k + 0.5) / (2 * count)) ** 2 for k in range(count)]


def array(values: list[mpf]) -> str:
    return "[" + ", ".join(repr(float(value)) for value in values) + "]"


def table(name: str, about: str, values: list[mpf]) -> None:
    print(f"\n/// {about}\npub const {name}: [f64; {len(values)}] = {array(values)};")


def approximate(
    name: str,
    about: str,
    function: Callable[..., mpf],
    points: list[mpf],
    top: int,
    bottom: int = 1,
) -> None:
    p, q, error = fit(function, points, top, bottom)
    about += f"\n/// Relative error {mp.nstr(error, 1)}."
    if bottom == 1:
        table(name, about, p)
    else:
        kind = f"([f64; {top}], [f64; {bottom}])"
        print(f"\n/// {about}\npub const {name}: {kind} = ({array(p)}, {array(q)});")


def rule(name: str, about: str, nodes: list[mpf], weights: list[mpf]) -> None:
    pairs = ", ".join(f"({float(x)!r}, {float(w)!r})" for x, w in zip(nodes, weights))
    print(f"\n/// {about}\npub const {name}: [(f64, f64); {len(nodes)}] = [{pairs}];")


def of_root(function: Callable[..., mpf]) -> Callable[..., mpf]:
    return lambda square: function(mp.sqrt(square))


def stirling(x: mpf) -> mpf:
    return mp.loggamma(x) - (x - 0.5) * mp.log(x) + x - mp.log(2 * mp.pi) / 2


def half_step(s: mpf) -> mpf:
    return mp.exp(mp.loggamma(1 / s + 0.25) - mp.loggamma(1 / s + 0.75)) / mp.sqrt(s)


def half_step_slope(s: mpf) -> mpf:
    return (mp.psi(0, 1 / s + 0.25) - mp.psi(0, 1 / s + 0.75) + s / 2) / s**3


print("""//! Approximations and quadrature rules, written by `tools/fit_coefficients.py`.
//!
//! Coefficients run from the constant term up; a pair of arrays is a numerator and a denominator.

#![allow(clippy::approx_constant)]""")

REDUCED = mpf("0.3467")
approximate(
    "EXP",
    "`(e^r - 1 - r) / r²` for `|r| ≤ ln(2) / 2`.",
    lambda r: (mp.expm1(r) - r) / r**2,
    chebyshev(-REDUCED, REDUCED),
    10,
)
approximate(
    "HALF_TANH",
    "`tanh(r / 2) / r` in `r²`, for `|r| ≤ ln(2) / 2`.",
    of_root(lambda r: mp.tanh(r / 2) / r),
    chebyshev(0, REDUCED**2),
    3,
    3,
)
atanh = of_root(lambda t: (2 * mp.atanh(t / 2) - t) / t**3)
approximate(
    "LN",
    "`(2 atanh(s) - 2s) / s³` in `s²`, for `|s| ≤ 3 - 2√2`.",
    lambda z: 8 * atanh(4 * z),
    chebyshev(0, "0.02944"),
    7,
)
approximate(
    "LN_TO_TWO",
    "`(2 atanh(t / 2) - t) / t³` in `t²`, for `|t| ≤ 2/3`.",
    atanh,
    chebyshev(0, mpf(4) / 9),
    10,
)
approximate(
    "LGAMMA",
    "`ln Γ(1 + t) / (t (t - 1))` for `0 ≤ t ≤ 7`.",
    lambda t: mp.loggamma(1 + t) / (t * (t - 1)),
    chebyshev(0, 7),
    10,
    10,
)
root = mp.findroot(mp.digamma, 1.46) - 1
table("DIGAMMA_ROOT", "The zero `t₀` of `ψ(1 + t)`, as a sum of two.", [root, root - float(root)])
approximate(
    "DIGAMMA",
    "`ψ(1 + t) / (t - t₀)` for `0 ≤ t ≤ 7`.",
    lambda t: mp.digamma(1 + t) / (t - root),
    chebyshev(0, 7),
    9,
    9,
)
approximate(
    "TRIGAMMA", "`ψ'(1 + t)` for `0 ≤ t ≤ 7`.", lambda t: mp.psi(1, 1 + t), chebyshev(0, 7), 8, 9
)
large = chebyshev(0, mpf(1) / 64)
approximate(
    "LGAMMA_TAIL",
    "`x (ln Γ(x) - (x - ½) ln x + x - ½ ln 2π)` in `1 / x²`, for `x ≥ 8`.",
    of_root(lambda r: stirling(1 / r) / r),
    large,
    6,
)
approximate(
    "DIGAMMA_TAIL",
    "`x² (ψ(x) - ln x + 1 / 2x)` in `1 / x²`, for `x ≥ 8`.",
    of_root(lambda r: (mp.digamma(1 / r) + mp.log(r) + r / 2) / r**2),
    large,
    6,
)
approximate(
    "TRIGAMMA_TAIL",
    "`x³ (ψ'(x) - 1 / x - 1 / 2x²)` in `1 / x²`, for `x ≥ 8`.",
    of_root(lambda r: (mp.psi(1, 1 / r) - r - r * r / 2) / r**3),
    large,
    7,
)
approximate(
    "MILLS",
    "`Φ(-t) exp(t² / 2)` for `t ≥ 0`.",
    lambda t: mp.ncdf(-t) * mp.exp(t * t / 2),
    [4 * u / (1 - u) for u in chebyshev(0, 1)],
    11,
    12,
)
approximate(
    "ERF",
    "`erf(x) / x` in `x²`, for `|x| ≤ 1`.",
    of_root(lambda x: mp.erf(x) / x),
    chebyshev(0, 1),
    12,
)
inverse = [u / (1 - 0.75 * u) for u in chebyshev(0, 1)]
approximate(
    "HALF_STEP",
    "`R = √(a + ¼) Γ(a + ½) / Γ(a + 1)` in `s = 1 / (a + ¼)`, for `a ≥ 0`.",
    half_step,
    inverse,
    11,
    11,
)
approximate(
    "HALF_STEP_SLOPE", "`(d ln R / da) / s³` in `s`, for `a ≥ 0`.", half_step_slope, inverse, 10, 11
)
approximate(
    "EXP_REMAINDER",
    "`(e^-x - 1 + x) / x²` for `0 ≤ x ≤ 1`.",
    lambda x: (mp.expm1(-x) + x) / x**2,
    chebyshev(0, 1),
    11,
)
table(
    "ROOT_SINH",
    "The series of `(sinh(s / 2) / (s / 2))^-½` in `s²`.",
    mp.taylor(lambda s: mp.sinc(0.5j * s).real ** -0.5, 0, 18)[::2],
)
nodes, weights = mp.gauss_quadrature(16, "legendre01")
rule("LEGENDRE", "Gauss-Legendre nodes and weights on `[0, 1]`.", nodes, weights)
nodes, weights = mp.gauss_quadrature(20, "laguerre")
rule("LAGUERRE", "Gauss-Laguerre nodes and weights.", nodes, weights)
