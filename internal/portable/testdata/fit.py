"""Prints the polynomials of portable_math.h and package portable, lowest power first.

Each is a least-squares fit of the function's relative error at Chebyshev nodes. Coefficients are
rounded one at a time, and the rest fitted again to make up for it. Needs mpmath.
"""

import re

from mpmath import atan, cos, exp, log, matrix, mp, mpf, pi, qr_solve, sin, sqrt, workprec

mp.prec = 300
NODES = 80


def rounded(value, bits):
    with workprec(bits):
        return +value


def fit(function, head, factor, variable, low, high, terms, bits):
    """The P for which function(x) is about head(x) + factor(x) * P(variable(x))."""
    xs = [(low + high + (high - low) * cos(pi * (i + 0.5) / NODES)) / 2 for i in range(NODES)]
    rest = matrix([1 - head(x) / function(x) for x in xs])
    columns = [matrix([factor(x) * variable(x) ** k / function(x) for x in xs]) for k in range(terms)]
    found = []
    for k in range(terms):
        found.append(rounded(qr_solve(matrix([list(c) for c in columns[k:]]).T, rest)[0][0], bits))
        rest -= found[-1] * columns[k]
    return found, max(abs(r) for r in rest) * 2**bits


def literal(value, bits):
    return re.sub(r"\.?0*p", "p", float(value).hex()) + ("f" if bits == 24 else "")


def split(value, parts, bits):
    head = rounded(value, bits)
    return [head] + (split(value - head, parts - 1, bits) if parts > 1 else [])


def same(x):
    return x


def square(x):
    return x * x


def cube(x):
    return x**3


third, quarter = mpf(1) / 3, mpf(1) / 4
FITS = {
    "EXP": (exp, lambda x: 1 + x, square, same, -log(sqrt(2)), log(sqrt(2)), (5, 10)),
    "LOG": (lambda x: log(1 + x), same, square, same, -third, third, (9, 21)),
    "SIN": (sin, same, cube, square, 0, pi / 4 + 0.01, (3, 6)),
    "COS": (cos, lambda x: 1, square, square, 0, pi / 4 + 0.01, (4, 7)),
    "SINPI": (lambda x: sin(pi * x), lambda x: 0, same, square, 0, quarter, (4, 7)),
    "COSPI": (lambda x: cos(pi * x), lambda x: 1, square, square, 0, quarter, (4, 7)),
    "ATAN": (atan, same, cube, square, 0, mpf(1), (8, 20)),
}
for precision, bits in enumerate((24, 53)):
    for name, (*shape, terms) in FITS.items():
        if name == "SINPI":  # the leading term is kept in two parts
            shape[1] = lambda x, lead=rounded(pi, bits): lead * x
        coefficients, error = fit(*shape, terms[precision], bits)
        print(name, f"({float(error):.2f} ulp):", ", ".join(literal(c, bits) for c in coefficients))
    for name, value, parts in (("LN2", log(2), 2), ("LOG2E", 1 / log(2), 1), ("HALF_PI", pi / 2, 3), ("TWO_OVER_PI", 2 / pi, 1)):
        print(f"{name}:", ", ".join(literal(c, bits) for c in split(value, parts, bits)))
