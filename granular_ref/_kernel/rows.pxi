# The caller's rows, copied into blocks, and the memory to work on them.

from libc.string cimport memcpy

cdef double FAR = 1e100  # the twin of scaling.FAR
cdef size_t CACHE_LINE = 64  # bytes

cdef struct Table:  # the caller's rows in any layout, and how to scale them
    const char* data
    Py_ssize_t row_stride, column_stride
    const double* offset
    const double* factor


cdef inline double scaled_value(double x, double offset, double factor) noexcept nogil:
    return min(max((x - offset) * factor, -FAR), FAR)


cdef cloned scale_block(const Table* table, Py_ssize_t d, Out x) noexcept nogil:
    """scaling.Scaling.apply for one block."""
    cdef double offset, factor
    cdef Py_ssize_t j, k
    for j in range(d):
        offset, factor = table.offset[j], table.factor[j]
        for k in range(BLOCK):
            x[j * BLOCK + k] = scaled_value(x[j * BLOCK + k], offset, factor)


cdef void load_block(
    const Table* table, const Py_ssize_t* rows, Py_ssize_t count, Py_ssize_t d,
    double* x,
) noexcept nogil:
    """Copy and scale `count` rows, repeating the last to fill the block."""
    cdef Py_ssize_t j, k, stride = table.column_stride
    cdef const char* row
    for k in range(BLOCK):
        row = table.data + rows[min(k, count - 1)] * table.row_stride
        for j in range(d):
            memcpy(x + j * BLOCK + k, row + j * stride, sizeof(double))
    scale_block(table, d, x)


def scaled_rows(const double[:, :] X, const Py_ssize_t[:] rows, const double[::1] offset,
                const double[::1] factor):
    """scaling.Scaling.apply(X[rows])."""
    cdef Py_ssize_t d = X.shape[1], j, k
    if not offset.shape[0] == factor.shape[0] == d:
        raise ValueError("The rows and scaling disagree in shape.")
    scaled = np.empty((rows.shape[0], d))
    cdef double[:, ::1] out = scaled
    for k in range(rows.shape[0]):
        if not 0 <= rows[k] < X.shape[0]:
            raise IndexError("A row lies outside X.")
        for j in range(d):
            out[k, j] = scaled_value(X[rows[k], j], offset[j], factor[j])
    return scaled


cdef class Problem:
    """Rows and prototypes, with their shapes checked before any pointer is used."""

    cdef Table table
    cdef Clusters q
    cdef Py_ssize_t n
    cdef list owners  # whatever the pointers point into

    def __init__(
        self, const double[:, :] X, const double[::1] offset, const double[::1] factor,
        const double[:, ::1] centres, const double[:, :, ::1] roots, double m,
    ):
        cdef Py_ssize_t c = centres.shape[0], d = X.shape[1]
        if (
            min(c, d, X.shape[0]) < 1
            or not offset.shape[0] == factor.shape[0] == centres.shape[1] == d
            or roots is not None
            and (roots.shape[0], roots.shape[1], roots.shape[2]) != (c, d, d)
        ):
            raise ValueError("The rows, scaling and prototypes disagree in shape.")
        self.n = X.shape[0]
        self.owners = [X.base, offset.base, factor.base, centres.base]
        self.table = Table(
            <const char*> &X[0, 0], X.strides[0], X.strides[1], &offset[0], &factor[0]
        )
        self.q = Clusters(c, d, m, <double*> &centres[0, 0], NULL)
        if roots is not None:
            self.owners.append(roots.base)
            self.q.roots = <double*> &roots[0, 0, 0]

    cdef double* allocate(self, Py_ssize_t size) except NULL:
        """Memory that lives as long as this object and starts on a cache line."""
        cdef double[::1] memory = np.empty(size + CACHE_LINE // sizeof(double))
        self.owners.append(memory.base)
        return <double*> ((<size_t> &memory[0] + CACHE_LINE - 1) & ~(CACHE_LINE - 1))

    cdef inline Py_ssize_t scratch_size(self) noexcept nogil:
        return (2 * self.q.c + self.q.d + 2) * BLOCK

    cdef inline Scratch scratch_at(self, double* memory) noexcept nogil:
        cdef Scratch s
        s.nearest = memory
        s.total = memory + BLOCK
        s.ratio = memory + 2 * BLOCK
        s.term = s.ratio + (0 if self.q.m == 2 else self.q.c * BLOCK)
        s.diff = s.term + self.q.c * BLOCK
        return s
