# cython: language_level=3, boundscheck=False, wraparound=False, cdivision=True
# cython: initializedcheck=False
"""The fused membership and centre update of CFCM and CGK.

This is `clustering/loop.py` again, rearranged so that one pass over the rows
makes one iteration. For row k and cluster i, with D the squared distance:

    ratio_i = min_j D_j / D_i                   in [0, 1], so no power overflows
    term_i  = ratio_i ^ (1 / (m - 1))
    total   = sum_i term_i
    u_i     = (f / total) * term_i                           mgfm (3), cgk (5)
    u_i^m   = (f / total)^m * term_i * ratio_i               as term^(m-1) = ratio
    J_k     = (f / total)^m * total * min_j D_j              mgfm (5), cgk (3)

The centres and covariances then follow from the sums of u^m, u^m (v - x) and
u^m (v - x)(v - x)'. The docs page "From equations to kernel" derives each line.

Rows are stored in blocks of BLOCK, column by column. Every innermost loop runs
over the rows of one block, which the compiler turns into vector instructions.

This file holds the mathematics. The machinery is in `_kernel/`: instruction sets,
a vector power, the reading of rows, and threads.
"""

import numpy as np

from cpython.exc cimport PyErr_CheckSignals
from libc.math cimport exp, fabs, log, pow, sqrt

include "_kernel/platform.pxi"

cdef enum:
    BLOCK = 64  # rows in a block
    HALF = 32  # of a block, for processors whose registers hold no more
    LANES = 8  # running sums kept apart, so that adding needs no reordering
    LOG_EVERY = 16  # factors of a determinant that cannot overflow together
    SLOW_FACTORING = 100  # inputs, past which Ctrl-C is looked for at every cluster

# The twins of the constants in cfcm.py and cgk.py.
cdef double NO_WEIGHT = 1e-270
cdef double MIN_SHRINKAGE = 1e-9
cdef double MOVE_ROUNDING = 1e-6
cdef double SIZE_ROUNDING = 1e-26

cdef struct Clusters:
    Py_ssize_t c, d
    double m
    double* centres  # c x d
    double* roots  # c x d x d, lower triangular with A = R'R; NULL for Euclid

cdef struct Scratch:  # one thread's working rows, each BLOCK long
    double* ratio  # c rows
    double* term  # c rows; at m = 2 the very same as `ratio`
    double* diff  # d rows
    double* nearest
    double* total

include "_kernel/power.pxi"
include "_kernel/rows.pxi"


# ---------------------------------------------------------------- distances
# Each ends in its slow division, which then overlaps the next cluster's work.
# They take v - x, since x86 can read only the second operand from memory.

cdef inline inlined subtract(In x, In v, Py_ssize_t d, Out diff) noexcept nogil:
    cdef Py_ssize_t j, k
    for j in range(d):
        for k in range(BLOCK):
            diff[j * BLOCK + k] = v[j] - x[j * BLOCK + k]


cdef inline inlined euclidean_rows(
    In x, In v, Py_ssize_t d, Out inverse, Py_ssize_t rows
) noexcept nogil:
    cdef double total[BLOCK]
    cdef double gap
    cdef Py_ssize_t j, k
    for k in range(rows):
        gap = v[0] - x[k]
        total[k] = gap * gap
    for j in range(1, d):
        for k in range(rows):
            gap = v[j] - x[j * BLOCK + k]
            total[k] += gap * gap
    for k in range(rows):
        inverse[k] = 1 / total[k]


cdef cloned euclidean(In x, In v, Py_ssize_t d, Out inverse) noexcept nogil:
    """1 / D with D = |x - v|^2, as in mgfm (3)."""
    if BLOCK_FITS:
        euclidean_rows(x, v, d, inverse, BLOCK)
    else:
        euclidean_rows(x, v, d, inverse, HALF)
        euclidean_rows(x + <int> HALF, v, d, inverse + <int> HALF, HALF)


cdef inline inlined mahalanobis_rows(
    In diff, In root, Py_ssize_t d, Out inverse, Py_ssize_t rows
) noexcept nogil:
    cdef double z[BLOCK]
    cdef double total[BLOCK]
    cdef Py_ssize_t a, b, k
    for k in range(rows):
        total[k] = 0
    for a in range(d):
        for k in range(rows):
            z[k] = root[a * d + a] * diff[a * BLOCK + k]
        for b in range(a):
            for k in range(rows):
                z[k] += root[a * d + b] * diff[b * BLOCK + k]
        for k in range(rows):
            total[k] += z[k] * z[k]
    for k in range(rows):
        inverse[k] = 1 / total[k]


cdef cloned mahalanobis(
    In x, In v, In root, Py_ssize_t d, Out diff, Out inverse
) noexcept nogil:
    """1 / D with D = |R (x - v)|^2, which is cgk (2) at half the multiplications."""
    subtract(x, v, d, diff)
    if BLOCK_FITS:
        mahalanobis_rows(diff, root, d, inverse, BLOCK)
    else:
        mahalanobis_rows(diff, root, d, inverse, HALF)
        mahalanobis_rows(diff + <int> HALF, root, d, inverse + <int> HALF, HALF)


# -------------------------------------------------------------- memberships

cdef cloned ratios(Py_ssize_t c, Out ratio, Out nearest, Out total) noexcept nogil:
    """Turn the inverse distances in `ratio` into ratios, and add them up."""
    cdef double most[BLOCK]
    cdef double least[BLOCK]
    cdef double running[BLOCK]
    cdef double value
    cdef Py_ssize_t i, k
    for k in range(BLOCK):
        most[k] = ratio[k]
    for i in range(1, c):
        for k in range(BLOCK):
            most[k] = max(most[k], ratio[i * BLOCK + k])
    for k in range(BLOCK):
        least[k] = 1 / most[k]
        running[k] = 0
    for i in range(c):
        for k in range(BLOCK):  # centres at distance 0 get 1, and the others 0
            value = ratio[i * BLOCK + k]
            value = value * least[k] if value < most[k] else 1
            ratio[i * BLOCK + k] = value
            running[k] += value
    for k in range(BLOCK):
        nearest[k], total[k] = least[k], running[k]


cdef cloned terms(Py_ssize_t c, double m, In ratio, Out term, Out total) noexcept nogil:
    """Raise the ratios to 1 / (m - 1), and add them up."""
    cdef Py_ssize_t i, k
    for k in range(BLOCK):
        total[k] = 0
    for i in range(c):
        power(ratio + i * BLOCK, 1 / (m - 1), term + i * BLOCK)
        for k in range(BLOCK):
            total[k] += term[i * BLOCK + k]


cdef void memberships(const Clusters* q, const double* x, Scratch* s) noexcept nogil:
    """mgfm (3) and cgk (5) for one block, up to the factor f / total."""
    cdef Py_ssize_t i, d = q.d
    for i in range(q.c):
        if q.roots == NULL:
            euclidean(x, q.centres + i * d, d, s.ratio + i * BLOCK)
        else:
            mahalanobis(
                x, q.centres + i * d, q.roots + i * d * d, d, s.diff,
                s.ratio + i * BLOCK,
            )
    ratios(q.c, s.ratio, s.nearest, s.total)
    if s.term != s.ratio:
        terms(q.c, q.m, s.ratio, s.term, s.total)


# --------------------------------------------------------------------- sums
# Per cluster: the weight, d first moments, and for CGK the lower triangle of
# second moments. After the last cluster: J, and the largest change in U.

cdef inline Py_ssize_t moment_count(const Clusters* q) noexcept nogil:
    return 1 + q.d + (0 if q.roots == NULL else q.d * (q.d + 1) // 2)


cdef inline inlined add_products(In w, In x, const double* v, Out lanes) noexcept nogil:
    """Add the block's sum of w * x, or of w * (v - x), to LANES running sums."""
    cdef double front, back  # two chains of additions wait half as long as one
    cdef Py_ssize_t g, k, p, q
    for k in range(LANES):
        q = BLOCK // 2 + k
        front = lanes[k] + w[k] * (v[0] - x[k] if v else x[k])
        back = w[q] * (v[0] - x[q] if v else x[q])
        for g in range(1, BLOCK // 2 // LANES):
            p, q = g * LANES + k, BLOCK // 2 + g * LANES + k
            front += w[p] * (v[0] - x[p] if v else x[p])
            back += w[q] * (v[0] - x[q] if v else x[q])
        lanes[k] = front + back


cdef cloned add_first_moments(
    In gain, In term, In ratio, In x, In v, Py_ssize_t d, Out weight, Out lanes
) noexcept nogil:
    """The denominator and numerator of (4), the latter about the old centre."""
    cdef double w[BLOCK]
    cdef double origin
    cdef Py_ssize_t j, k
    for k in range(BLOCK):
        weight[k] = gain[k] * term[k]
        w[k] = weight[k] * ratio[k]
    add_products(weight, ratio, NULL, lanes)
    for j in range(d):
        origin = v[j]
        add_products(w, x + j * BLOCK, &origin, lanes + (1 + j) * LANES)


cdef cloned add_second_moments(
    In weight, In ratio, In x, In v, Py_ssize_t d, Out diff, Out lanes
) noexcept nogil:
    """The numerator of the fuzzy covariance, about the old centre."""
    cdef double w[BLOCK]
    cdef Py_ssize_t a, b, k
    subtract(x, v, d, diff)
    for a in range(d):
        for k in range(BLOCK):
            w[k] = weight[k] * ratio[k] * diff[a * BLOCK + k]
        for b in range(a + 1):
            add_products(
                w, diff + b * BLOCK, NULL, lanes + (a * (a + 1) // 2 + b) * LANES
            )


cdef cloned track_change(
    In share, In term, Py_ssize_t c, Out previous, Out lanes
) noexcept nogil:
    """Keep the largest |u - previous u| for cgk (6), and remember u."""
    cdef double largest[BLOCK]
    cdef double u
    cdef Py_ssize_t i, g, k
    for k in range(BLOCK):
        largest[k] = 0
    for i in range(c):
        for k in range(BLOCK):
            u = share[k] * term[i * BLOCK + k]
            largest[k] = max(largest[k], fabs(u - previous[i * BLOCK + k]))
            previous[i * BLOCK + k] = u
    for k in range(LANES):
        u = lanes[k]
        for g in range(BLOCK // LANES):
            u = max(u, largest[g * LANES + k])
        lanes[k] = u


cdef cloned add_block(
    const Clusters* q, In x, Scratch* s, double* previous, double* lanes
) noexcept nogil:
    """Add one block to every sum. Its last row, after the d inputs, is f."""
    cdef double share[BLOCK]
    cdef double gain[BLOCK]
    cdef double weight[BLOCK]
    cdef Py_ssize_t i, k, d = q.d, stride = moment_count(q) * LANES
    cdef Py_ssize_t size = (d + 1) * BLOCK, lines = size // LANES // q.c + 1
    memberships(q, x, s)
    for k in range(BLOCK):
        share[k] = x[d * BLOCK + k] / s.total[k]
    power(share, q.m, gain)
    for i in range(q.c):
        for k in range(i * lines, min((i + 1) * lines, size // LANES)):
            prefetch(x + 2 * size + k * LANES)  # a later block, a little at a time
        add_first_moments(
            gain, s.term + i * BLOCK, s.ratio + i * BLOCK, x, q.centres + i * d, d,
            weight, lanes + i * stride,
        )
        if q.roots != NULL:
            add_second_moments(
                weight, s.ratio + i * BLOCK, x, q.centres + i * d, d, s.diff,
                lanes + i * stride + (1 + d) * LANES,
            )
    for k in range(BLOCK):
        weight[k] = gain[k] * s.total[k]
    add_products(weight, s.nearest, NULL, lanes + q.c * stride)
    if previous != NULL:
        track_change(share, s.term, q.c, previous, lanes + q.c * stride + LANES)


cdef cloned fold_lanes(In lanes, Py_ssize_t count, Out sums) noexcept nogil:
    """Reduce each group of LANES to one number: a sum, but the last a maximum."""
    cdef const double* group
    cdef Py_ssize_t j, k
    for j in range(count - 1):
        group = lanes + j * LANES
        sums[j] = (
            ((group[0] + group[4]) + (group[2] + group[6]))
            + ((group[1] + group[5]) + (group[3] + group[7]))
        )
    sums[count - 1] = 0
    for k in range(LANES):
        sums[count - 1] = max(sums[count - 1], lanes[(count - 1) * LANES + k])


# --------------------------------------------------------------- prototypes

cdef cloned update_root(
    double* F, Py_ssize_t d, double blur, double shrinkage, double* root
) noexcept nogil:
    """Shrink F, factor it as G G', and set root = (det G)^(1/d) G^-1.

    F is a packed lower triangle, and is overwritten. If its trace is within
    `blur` (see cgk.has_shape), the root stays as it was.
    """
    cdef double value, entry, variance = 0, product = 1, log_det = 0
    cdef double* row
    cdef double* other
    cdef Py_ssize_t a, b, j
    for a in range(d):
        variance += F[a * (a + 3) // 2] / d
    if not variance * d > blur:
        return
    for a in range(d):  # Cholesky; the diagonal holds 1 / G_aa
        row = F + a * (a + 1) // 2
        for b in range(a + 1):
            other = F + b * (b + 1) // 2
            value = row[b] * ((1 - shrinkage) / variance) + (shrinkage if a == b else 0)
            for j in range(b):
                value -= row[j] * other[j]
            if b < a:
                row[b] = value * other[b]
            elif value > 0:
                row[a] = 1 / sqrt(value)
            else:
                return
        product *= row[a]
        if (a + 1) % LOG_EVERY == 0 or a == d - 1:
            log_det -= log(product)
            product = 1
    value = exp(log_det / d)
    for a in range(d):  # forward substitution
        row = F + a * (a + 1) // 2
        for b in range(a):
            entry = 0
            for j in range(b, a):
                entry -= row[j] * root[j * d + b]
            root[a * d + b] = entry * row[a]
        root[a * d + a] = value * row[a]


cdef void update(
    Clusters* q, Py_ssize_t i, double* sums, double shrinkage
) noexcept nogil:
    """Move centre i by its mean offset, (4), and renew its norm matrix."""
    cdef Py_ssize_t a, b, d = q.d
    cdef double* v = q.centres + i * d
    cdef double* step = sums + 1
    cdef double* F
    if not sums[0] > NO_WEIGHT:
        return
    cdef double scale = 1 / sums[0]
    cdef double blur = NO_WEIGHT
    for a in range(d):
        step[a] *= -scale
        v[a] += step[a]
        blur += MOVE_ROUNDING * step[a] * step[a] + SIZE_ROUNDING * v[a] * v[a]
    if q.roots == NULL:
        return
    for a in range(d):  # the parallel-axis rule moves F to the new centre
        F = step + d + a * (a + 1) // 2
        for b in range(a + 1):
            F[b] = F[b] * scale - step[a] * step[b]
    update_root(step + d, d, blur, shrinkage, q.roots + i * d * d)


# --------------------------------------------------------------- prediction

cdef cloned weighted_sum(
    In term, In total, In values, Py_ssize_t c, Py_ssize_t stride, Out out
) noexcept nogil:
    """One of (10), (11) and (12): the sum over rules of z * value."""
    cdef double result[BLOCK]
    cdef Py_ssize_t i, k
    for k in range(BLOCK):
        result[k] = 0
    for i in range(c):
        for k in range(BLOCK):
            result[k] += term[i * BLOCK + k] * values[i * stride]
    for k in range(BLOCK):
        out[k] = result[k] / total[k]


cdef cloned first_largest(In ratio, Py_ssize_t c, Out out) noexcept nogil:
    """Each row's first cluster whose ratio is 1, which is the largest."""
    cdef Py_ssize_t i, k
    for k in range(BLOCK):
        out[k] = 0
    for i in range(c - 1, -1, -1):
        for k in range(BLOCK):
            out[k] = i if ratio[i * BLOCK + k] == 1 else out[k]


def fire(X, offset, factor, centres, roots, double m, const double[:, ::1] values,
         double[:, :] out, double[:] nearest, Py_ssize_t[:] strongest):
    """Write each row's memberships to `out`, or with `values`, memberships @ values.

    If they are given, `nearest` gets each row's least squared distance, and
    `strongest` the first cluster at that distance.
    """
    cdef Problem problem = Problem(X, offset, factor, centres, roots, m)
    cdef Clusters* q = &problem.q
    cdef Py_ssize_t n = problem.n, width = q.c if values is None else values.shape[1]
    if out.shape[0] != n or out.shape[1] != width or (
        values is not None and values.shape[0] != q.c
        or nearest is not None and nearest.shape[0] != n
        or strongest is not None and strongest.shape[0] != n
    ):
        raise ValueError("The prototypes, values and output disagree in shape.")
    cdef double* x = problem.allocate(q.d * BLOCK + problem.scratch_size())
    cdef Scratch s = problem.scratch_at(x + q.d * BLOCK)
    cdef double column[BLOCK]
    cdef Py_ssize_t rows[BLOCK]
    cdef Py_ssize_t block, count, j, k
    cdef double one = 1
    with nogil:
        for block in range((n + BLOCK - 1) // BLOCK):
            count = min(<Py_ssize_t> BLOCK, n - block * BLOCK)
            for k in range(count):
                rows[k] = block * BLOCK + k
            load_block(&problem.table, rows, count, q.d, x)
            memberships(q, x, &s)
            if nearest is not None:
                for k in range(count):
                    nearest[rows[k]] = s.nearest[k]
            if strongest is not None:
                first_largest(s.ratio, q.c, column)
                for k in range(count):
                    strongest[rows[k]] = <Py_ssize_t> column[k]
            for j in range(width):
                if values is None:
                    weighted_sum(s.term + j * BLOCK, s.total, &one, 1, 0, column)
                else:
                    weighted_sum(s.term, s.total, &values[0, j], q.c, width, column)
                for k in range(count):
                    out[rows[k], j] = column[k]


# ---------------------------------------------------------------- the start

def random_centres(const double[:, ::1] X, const double[:] f, const double[:, :] draws,
                   double m):
    """The twin of `seeding.random_centres`: (4), for random memberships."""
    cdef Py_ssize_t n = X.shape[0], d = X.shape[1], c = draws.shape[0], i, j, k
    if min(n, d, c) < 1 or f.shape[0] != n or draws.shape[1] < n:
        raise ValueError("The rows, their degrees and the draws disagree in shape.")
    centres = np.zeros((c, d))
    cdef double[:, ::1] V = centres
    cdef double[::1] share = np.zeros(n)  # f over the sum of the row's draws
    cdef double largest, weight, total
    for i in range(c):
        for k in range(n):
            share[k] += 1 - draws[i, k]
    for k in range(n):
        share[k] = f[k] / share[k]
    for i in range(c):
        PyErr_CheckSignals()
        largest = total = 0
        for k in range(n):
            largest = max(largest, (1 - draws[i, k]) * share[k])
        for k in range(n):
            weight = (1 - draws[i, k]) * share[k] / largest
            weight = weight * weight if m == 2 else pow(weight, m)
            total += weight
            for j in range(d):
                V[i, j] += weight * X[k, j]
        for j in range(d):
            V[i, j] /= total
    return centres


# ------------------------------------------------------------ the iteration

include "_kernel/threads.pxi"


cdef class Run(Passes):
    """Algorithm 1 for one context. `iterate` updates the prototypes in place.

    After each update it calls `leap(J)`, if given, which may move them further.
    """

    cdef tuple lead(self, double shrinkage, long long max_iter, double tol, leap):
        cdef double before, J
        cdef long long step = 0
        cdef Py_ssize_t i
        shrinkage = max(shrinkage, MIN_SHRINKAGE)
        with nogil:
            self.make_pass()
            J = self.sums[self.count - 2]
            while step < max_iter:
                step += 1
                for i in range(self.q.c):
                    update(&self.q, i, self.sums + i * moment_count(&self.q), shrinkage)
                    if self.q.roots != NULL and self.q.d > SLOW_FACTORING:
                        with gil:
                            PyErr_CheckSignals()
                if leap is not None:
                    with gil:
                        leap(J)
                self.make_pass()
                before = J
                J = self.sums[self.count - 2]
                if tol > 0 and (
                    fabs(J - before) <= tol * J  # mgfm (6)
                    if self.q.roots == NULL
                    else self.sums[self.count - 1] <= tol  # cgk (6)
                ):
                    break
        return J, step
