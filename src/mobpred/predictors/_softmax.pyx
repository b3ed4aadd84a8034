"""Multinomial logistic regression, refitted after every row.

Each refit is preconditioned nonlinear conjugate gradients, started from the last solution, and
stopped once the gradient is too small for the next prediction to change. Equal rows are merged.
Classes lie along the last axis, in blocks of LANES, so that the C compiler vectorises the loops.

Feature 0 is the intercept: 1 in every row, and not penalised. Classes, distinct rows and features
are numbered by first appearance, so those in use are always a leading slice.
"""

cimport cython
from libc.math cimport INFINITY, exp, log, sqrt

import numpy as np

from mobpred.core._wide cimport wide

ctypedef cython.floating real

cdef enum:
    LANES = 8
    MAX_ITERATIONS = 5000
    REFRESH_ROWS = 16
    ROUNDING = 3 << 22  # added to a small float, it leaves the nearest whole number in the last bits
    # Planes of the array of features × classes.
    WEIGHT = 0
    GRADIENT = 1
    SCALED = 2
    DIRECTION = 3
    MEAN = 4
    INVERSE = 5
    # Planes of the array of distinct rows × classes.
    LOGIT = 0
    CHANCE = 1
    SLOPE = 2

cdef double ABSENT = -1e9  # the logit of a class that has not been seen
cdef double TIE = 5e-4  # top probabilities closer than this count as a tie
cdef double MAX_LOGIT_STEP = 4


cdef union Bits:
    float value
    unsigned int pattern


cdef struct Problem:
    # The distinct rows, as a sparse matrix.
    const int* row_start
    const int* feature
    const double* value
    # Each distinct row's labels, and how often each has occurred so far.
    const int* label_start
    const int* label
    int* label_count
    double* class_weight
    double* row_weight
    int rows, features, classes, width
    double penalty
    bint needs_winner_only  # or else every probability, to within TIE
    bint has_failed


cdef inline real exp_below_one(real x) noexcept nogil:
    """exp(x) for x <= 0. In single precision it has no call or branch, and so vectorises."""
    cdef Bits scale
    cdef float rest, power
    if real is double:
        return exp(x)
    else:
        scale.value = x * <float>1.442695041 + <float>ROUNDING
        power = scale.value - <float>ROUNDING
        rest = x - power * <float>0.693359375 + power * <float>2.12194440e-4
        scale.pattern = (scale.pattern + 127) << 23
        scale.value = scale.value if power > <float>-43 else <float>0
        rest = rest if power > <float>-43 else <float>0
        return scale.value * (<float>1 + rest * (<float>1 + rest * (<float>0.5 + rest * (
            <float>(1 / 6.0) + rest * (<float>(1 / 24.0) + rest * (
                <float>(1 / 120.0) + rest * <float>(1 / 720.0)))))))


cdef inline void add_scaled(real* total, real scale, const real* term, int width) noexcept nogil:
    cdef Py_ssize_t k, block
    cdef real lane[LANES]
    for block in range(width // LANES):
        for k in range(LANES):
            lane[k] = total[block * LANES + k] + scale * term[block * LANES + k]
        for k in range(LANES):
            total[block * LANES + k] = lane[k]


cdef inline double sum_lanes(const real* lane) noexcept nogil:
    return ((lane[0] + lane[1]) + (lane[2] + lane[3])) + ((lane[4] + lane[5]) + (lane[6] + lane[7]))


cdef inline double dot(const real* a, const real* b, int width) noexcept nogil:
    cdef Py_ssize_t k, block
    cdef real lane[LANES]
    for k in range(LANES):
        lane[k] = 0
    for block in range(width // LANES):
        for k in range(LANES):
            lane[k] += a[block * LANES + k] * b[block * LANES + k]
    return sum_lanes(lane)


cdef inline real largest(const real* values, int width) noexcept nogil:
    cdef Py_ssize_t k, block
    cdef real lane[LANES]
    cdef real top = values[0]
    for k in range(LANES):
        lane[k] = values[k]
    for block in range(1, width // LANES):
        for k in range(LANES):
            lane[k] = values[block * LANES + k] if values[block * LANES + k] > lane[k] else lane[k]
    for k in range(LANES):
        top = max(top, lane[k])
    return top


cdef inline void multiply(
    Problem* p, int row, real[:, :, ::1] model, int plane, real* product
) noexcept nogil:
    """One row of the data times one plane of the model."""
    cdef Py_ssize_t k, at
    for k in range(p.width):
        product[k] = model[plane, 0, k]
    for at in range(p.row_start[row] + 1, p.row_start[row + 1]):
        add_scaled(product, <real>p.value[at], &model[plane, p.feature[at], 0], p.width)


cdef inline void spread(
    Problem* p, int row, const real* terms, real[:, :, ::1] model, int plane, bint squared
) noexcept nogil:
    """Add the outer product of one row of the data and `terms` to one plane of the model."""
    cdef Py_ssize_t at
    cdef double value
    for at in range(p.row_start[row], p.row_start[row + 1]):
        value = p.value[at] * p.value[at] if squared else p.value[at]
        add_scaled(&model[plane, p.feature[at], 0], <real>value, terms, p.width)


cdef inline void softmax(Problem* p, int row, real[:, :, ::1] fit) noexcept nogil:
    cdef real* logit = &fit[LOGIT, row, 0]
    cdef real* chance = &fit[CHANCE, row, 0]
    cdef real top = largest(logit, p.width), scale
    cdef real lane[LANES]
    cdef Py_ssize_t k, block
    for k in range(p.width & -LANES):  # which tells the compiler that no lanes are left over
        chance[k] = exp_below_one(logit[k] - top)
    for k in range(LANES):
        lane[k] = 0
    for block in range(p.width // LANES):
        for k in range(LANES):
            lane[k] += chance[block * LANES + k]
    scale = 1 / sum_lanes(lane)
    for k in range(p.width & -LANES):
        chance[k] *= scale


cdef wide advance(
    Problem* p, real step, real[:, :, ::1] model, real[:, :, ::1] fit, real* scratch
) noexcept nogil:
    """Move the weights by `step` along the direction, and recompute the gradient."""
    cdef Py_ssize_t j, k, at
    cdef int row
    cdef real factor
    for j in range(p.features):
        add_scaled(&model[WEIGHT, j, 0], step, &model[DIRECTION, j, 0], p.width)
        factor = p.penalty if j else 0
        for k in range(p.width):
            model[GRADIENT, j, k] = factor * model[WEIGHT, j, k]
    for row in range(p.rows):
        add_scaled(&fit[LOGIT, row, 0], step, &fit[SLOPE, row, 0], p.width)
        softmax(p, row, fit)
        factor = p.row_weight[row]
        for k in range(p.width):
            scratch[k] = factor * fit[CHANCE, row, k]
        for at in range(p.label_start[row], p.label_start[row + 1]):
            if p.label_count[at]:
                scratch[p.label[at]] -= p.label_count[at] * p.class_weight[p.label[at]]
        spread(p, row, scratch, model, GRADIENT, False)


cdef wide refresh(Problem* p, real[:, :, ::1] model, real[:, :, ::1] fit, real* scratch) noexcept nogil:
    """Rebuild the preconditioner, and the logits, in which rounding errors would build up.

    It is the Hessian's diagonal after centring each feature per class. Centring removes the
    coupling of every feature with the intercept, the stiffest direction of the problem.
    """
    cdef Py_ssize_t j, k
    cdef int row
    cdef real weight, mean, variance, penalty = p.penalty
    for j in range(p.features):
        for k in range(p.width):
            model[MEAN, j, k] = model[INVERSE, j, k] = 0
    for row in range(p.rows):
        multiply(p, row, model, WEIGHT, &fit[LOGIT, row, 0])
        softmax(p, row, fit)
        weight = p.row_weight[row]
        for k in range(p.width):
            scratch[k] = weight * fit[CHANCE, row, k] * (1 - fit[CHANCE, row, k])
        spread(p, row, scratch, model, MEAN, False)
        spread(p, row, scratch, model, INVERSE, True)
    for k in range(p.width):
        model[INVERSE, 0, k] = 1 / (model[MEAN, 0, k] + <real>1e-3) if k < p.classes else 0
    for j in range(1, p.features):
        for k in range(p.width):
            mean = model[MEAN, j, k] * model[INVERSE, 0, k]
            variance = model[INVERSE, j, k] - mean * model[MEAN, j, k]
            model[INVERSE, j, k] = 1 / (penalty + (variance if variance > 0 else 0))
            model[MEAN, j, k] = mean


cdef inline double plane_dot(Problem* p, real[:, :, ::1] model, int a, int b, int first) noexcept nogil:
    cdef Py_ssize_t j
    cdef double total = 0
    for j in range(first, p.features):
        total += dot(&model[a, j, 0], &model[b, j, 0], p.width)
    return total


cdef inline double precondition(Problem* p, real[:, :, ::1] model, real* scratch) noexcept nogil:
    """Fill the scaled gradient. Returns the squared gradient of the centred problem."""
    cdef Py_ssize_t j, k
    cdef double size = 0
    cdef real* intercept = &model[SCALED, 0, 0]
    cdef real* scaled
    for k in range(p.width):
        intercept[k] = model[GRADIENT, 0, k] * model[INVERSE, 0, k]
    size = dot(intercept, &model[GRADIENT, 0, 0], p.width)
    for j in range(1, p.features):
        scaled = &model[SCALED, j, 0]
        for k in range(p.width):
            scratch[k] = model[GRADIENT, j, k] - model[MEAN, j, k] * model[GRADIENT, 0, k]
        for k in range(p.width):
            scaled[k] = scratch[k] * model[INVERSE, j, k]
        for k in range(p.width):
            intercept[k] -= model[MEAN, j, k] * scaled[k]
        size += dot(scratch, scratch, p.width) / p.penalty
    return size


cdef inline double newton_step(
    Problem* p, double descent, real[:, :, ::1] model, real[:, :, ::1] fit, real* scratch
) noexcept nogil:
    """Fill each logit's slope along the direction, and return the step to the parabola's foot."""
    cdef double curvature = p.penalty * plane_dot(p, model, DIRECTION, DIRECTION, 1), steepest = 0
    cdef real mean
    cdef real* slope
    cdef Py_ssize_t k
    cdef int row
    for row in range(p.rows):
        slope = &fit[SLOPE, row, 0]
        multiply(p, row, model, DIRECTION, slope)
        mean = dot(slope, &fit[CHANCE, row, 0], p.width)
        for k in range(p.width):
            scratch[k] = (slope[k] - mean) * (slope[k] - mean)
        curvature += p.row_weight[row] * dot(scratch, &fit[CHANCE, row, 0], p.width)
        steepest = max(steepest, largest(scratch, p.width))
    if curvature <= 0:
        return 0
    return min(descent / curvature, MAX_LOGIT_STEP / sqrt(steepest))


cdef inline double tolerance(
    Problem* p, int query, real[:, :, ::1] model, real[:, :, ::1] fit
) noexcept nogil:
    """The largest gradient that leaves the query's likeliest class as it is.

    The penalty makes the objective strongly convex, so the weights lie within |gradient| of the
    optimum, and a margin within |gradient| × its own sensitivity to the weights. Both are taken
    with the features centred, which stands in for the intercept's lack of a penalty.
    """
    cdef real* logit = &fit[LOGIT, query, 0]
    cdef Py_ssize_t k, at, best = 0
    cdef double runner_up = -INFINITY, sensitivity = 1, mean, margin
    multiply(p, query, model, WEIGHT, logit)
    softmax(p, query, fit)
    for k in range(1, p.classes):
        runner_up = max(runner_up, min(logit[k], logit[best]))
        if logit[k] > logit[best]:
            best = k
    for at in range(1, p.features):
        sensitivity += model[MEAN, at, best] ** 2
    for at in range(p.row_start[query] + 1, p.row_start[query + 1]):
        mean = model[MEAN, p.feature[at], best]
        sensitivity += (p.value[at] - mean) ** 2 - mean ** 2
    margin = max((logit[best] - runner_up) * p.needs_winner_only, TIE / fit[CHANCE, query, best])
    return margin / sqrt(2 * max(sensitivity, 1))


cdef wide solve(
    Problem* p, int query, real[:, :, ::1] model, real[:, :, ::1] fit, real* scratch
) noexcept nogil:
    """Improve the weights until the query's class is settled."""
    cdef double size, product, last_product = 0, overlap = 0, descent, step, back, slope
    cdef real keep
    cdef Py_ssize_t j, k
    cdef int iteration, retreat
    for iteration in range(MAX_ITERATIONS):
        if iteration % 20 == 19:
            refresh(p, model, fit, scratch)
            advance(p, <real>0, model, fit, scratch)
        if iteration:
            overlap = plane_dot(p, model, GRADIENT, SCALED, 0)
        size = precondition(p, model, scratch)
        if sqrt(size) <= tolerance(p, query, model, fit):
            return
        product = plane_dot(p, model, GRADIENT, SCALED, 0)
        keep = max(0, (product - overlap) / last_product) if iteration else 0  # Polak-Ribière
        descent = product - keep * slope if iteration else product
        if descent <= 0.1 * product:
            keep, descent = 0, product
        last_product = product
        for j in range(p.features):
            for k in range(p.width):
                model[DIRECTION, j, k] = keep * model[DIRECTION, j, k] - model[SCALED, j, k]
        step = newton_step(p, descent, model, fit, scratch)
        advance(p, <real>step, model, fit, scratch)
        slope = plane_dot(p, model, GRADIENT, DIRECTION, 0)
        for retreat in range(8):
            if slope < 0.7 * descent:
                break
            back = step * min(0.75, slope / (slope + descent))
            step -= back
            advance(p, <real>-back, model, fit, scratch)
            slope = plane_dot(p, model, GRADIENT, DIRECTION, 0)
    p.has_failed = True


cdef void admit_class(Problem* p, real[:, :, ::1] model, real[:, :, ::1] fit) noexcept nogil:
    """Start a new class with no weights, and an intercept that expects it once in all rows."""
    cdef double expected = 0
    cdef int row
    if p.classes:
        for row in range(p.rows):
            multiply(p, row, model, WEIGHT, &fit[LOGIT, row, 0])
            softmax(p, row, fit)
            expected += p.row_weight[row] * largest(&fit[CHANCE, row, 0], p.width) * exp(
                -largest(&fit[LOGIT, row, 0], p.width)
            )
    model[WEIGHT, 0, p.classes] = -log(expected) if 0 < expected < INFINITY else 0
    p.classes += 1
    p.width = (p.classes + LANES - 1) // LANES * LANES
    p.penalty = 2 if p.classes == 2 else 1  # two classes share one weight vector in scikit-learn


cdef aligned_zeros(Py_ssize_t planes, Py_ssize_t rows, real[::1] like):
    """No block of lanes then lies across two lines of the processor's cache."""
    spare = np.zeros(planes * rows * like.shape[0] + LANES, "d" if real is double else "f")
    cdef real[::1] view = spare
    cdef Py_ssize_t first = (LANES - <size_t>&view[0] // sizeof(real) % LANES) % LANES
    return spare[first : view.shape[0] - LANES + first].reshape(planes, rows, -1)


def predict_online(
    const int[::1] row_start,
    const int[::1] feature,
    const double[::1] value,
    const int[::1] row_of,
    const int[::1] label_start,
    const int[::1] label,
    const int[::1] label_slot_of,
    const unsigned char[::1] is_asked,
    bint balanced,
    int top,
    int features,
    real[::1] buffer,
):
    """For each step but the first, the `top` likeliest classes and their probabilities.

    A row starts with -1 if it was not asked for, or if the solver failed. `buffer` has room for
    all the classes, and sets the precision.
    """
    cdef Py_ssize_t steps = row_of.shape[0], step, k, at, width = buffer.shape[0]
    cdef real[:, :, ::1] model = aligned_zeros(6, features, buffer)
    cdef real[:, :, ::1] fit = aligned_zeros(3, row_start.shape[0] - 1, buffer)
    result = np.full((steps - 1, top), -1, np.intc), np.zeros((steps - 1, top))
    cdef int[:, ::1] ranked = result[0]
    cdef double[:, ::1] chance = result[1]
    cdef int[::1] label_count = np.zeros(label.shape[0], np.intc)
    cdef double[::1] class_weight = np.ones(width), class_count = np.zeros(width)
    cdef double[::1] row_weight = np.zeros(fit.shape[1])
    cdef real* scratch = &buffer[0]
    cdef int row, other, seen, refreshed = 0
    cdef bint is_new
    cdef Problem p = Problem(
        &row_start[0], &feature[0], &value[0], &label_start[0], &label[0], &label_count[0],
        &class_weight[0], &row_weight[0], 0, 1, 0, LANES, 1, top == 1, False,
    )
    model[WEIGHT, 0, :] = ABSENT
    with nogil:
        for step in range(steps - 1):
            row, seen = row_of[step], label[label_slot_of[step]]
            label_count[label_slot_of[step]] += 1
            class_count[seen] += 1
            row_weight[row] += 1
            p.rows = max(p.rows, row + 1)
            for at in range(row_start[row], row_start[row + 1]):
                while p.features <= feature[at]:
                    for k in range(width):
                        model[INVERSE, p.features, k] = 1
                    p.features += 1
            is_new = seen == p.classes
            if is_new:
                admit_class(&p, model, fit)
            if p.classes == 1:
                ranked[step, 0], chance[step, 0] = 0, 1
                continue
            if not is_asked[step]:
                refreshed = -REFRESH_ROWS  # the next that is asked for starts afresh
                continue
            if balanced:
                for k in range(p.classes):
                    class_weight[k] = (step + 1) / (p.classes * class_count[k])
                for other in range(p.rows):
                    row_weight[other] = 0
                    for at in range(label_start[other], label_start[other + 1]):
                        row_weight[other] += label_count[at] * class_weight[label[at]]
            if is_new or step - refreshed >= min(REFRESH_ROWS, 1 + step // 8):
                refresh(&p, model, fit, scratch)
                refreshed = step
            if balanced or refreshed == step:
                advance(&p, <real>0, model, fit, scratch)
            else:
                # The row was the last query, so its chances are current: add its own gradient.
                for k in range(p.width):
                    scratch[k] = fit[CHANCE, row, k]
                scratch[seen] -= 1
                spread(&p, row, scratch, model, GRADIENT, False)
            row = row_of[step + 1]
            solve(&p, row, model, fit, scratch)
            if p.has_failed:
                break
            for k in range(p.classes):
                scratch[k] = fit[LOGIT, row, k]
            for at in range(min(top, p.classes)):
                other = 0
                for k in range(p.classes):
                    if scratch[k] > scratch[other]:
                        other = k
                ranked[step, at], chance[step, at], scratch[other] = other, fit[CHANCE, row, other], ABSENT
    return result
