# %% [markdown]
# # Lab 1: contexts and fuzzy arithmetic
#
# A granular model answers with a triangle, and makes it by blending a few fixed triangles. In this lab you
# build those triangles and write the arithmetic that blends them. It takes about half an hour. Read the
# site's primer first. The equation numbers are those of the two papers that the site calls mgfm and cgk.
#
# Run the cells in order, with Shift+Enter. In each exercise, replace `raise NotImplementedError` with
# your code, run that cell, and then run the check below it. The check prints "Right.", or says what is
# wrong. The first code cell holds the checks: run it, but there is no need to read it.

# %%
import matplotlib.pyplot as plt
import numpy as np

from granular_ref import Triangular
from labs.checks.contexts import (
    check_alpha_cut,
    check_membership,
    check_times,
    check_uniform_contexts,
    check_weighted_corners,
)

# %% [markdown]
# ## 1. The degree of membership
#
# A triangular fuzzy set is three numbers: `(lower, peak, upper)`. The first and the last are its *feet*. A value
# belongs to it with a degree that is 0 at and beyond the feet, 1 at the peak, and a straight line in between.
# A *context* is such a set on the target, and this degree is $f$ in equation (1) of both papers.
#
# A side may be upright, as in `(40, 40, 60)`. The value 40 is then the peak, and has degree 1.
#
# *Hint:* `np.interp(y, points, heights, left=0, right=0)` joins points by straight lines. Which height must
# a foot have if it lies on the peak?


# %% solution="granular_ref.granules.contexts.membership"
def membership(y, context):
    """An array with the degree of each value of y in the triangle (lower, peak, upper)."""
    raise NotImplementedError


# %%
check_membership(membership)

# %% [markdown]
# ## 2. Contexts that cover the target
#
# *Uniform* contexts have $P$ evenly spaced peaks, from the smallest target to the largest. Each foot stands on
# the neighbouring peak. The first context has no neighbour below, so its lower foot is its own peak. The same
# goes for the upper foot of the last.
#
# *Hint:* `np.linspace` gives the peaks, and `np.column_stack` sets arrays side by side.


# %%
def uniform_contexts(y, P):
    """An array of shape (P, 3), with a row of (lower, peak, upper) for each context."""
    # BEGIN SOLUTION
    peaks = np.linspace(y.min(), y.max(), P)
    lower = np.append(peaks[0], peaks[:-1])
    upper = np.append(peaks[1:], peaks[-1])
    return np.column_stack([lower, peaks, upper])
    # END SOLUTION


# %%
check_uniform_contexts(uniform_contexts)

# %% [markdown]
# Here are your contexts for exam marks from 40 to 80. Notice the dashed line: the degrees of any mark add up
# to 1.

# %%
marks = np.linspace(40, 80, 201)
contexts = uniform_contexts(marks, 3)
degrees = [membership(marks, context) for context in contexts]
for degree, name in zip(degrees, ["low", "medium", "high"]):
    plt.plot(marks, degree, label=name)
plt.plot(marks, sum(degrees), "k--", label="their sum")
plt.gca().set(xlabel="mark", ylabel="degree of membership")
plt.legend()
plt.show()

# %% [markdown]
# ## 3. From a triangle to an interval
#
# The *α-cut* of a fuzzy set is the interval in which the degree is at least $\alpha$. At $\alpha = 0$ we take it
# to run from foot to foot, and at $\alpha = 1$ it is just the peak. In between, each end moves along a straight line.
# A user who wants a narrower interval than the whole base of an answer can take such a cut, as `Triangular.alpha_cut` does.


# %%
def alpha_cut(A, alpha):
    """The two ends, (left, right), of the α-cut of A = (lower, peak, upper)."""
    # BEGIN SOLUTION
    lower, peak, upper = A
    return lower + alpha * (peak - lower), upper - alpha * (upper - peak)
    # END SOLUTION


# %%
check_alpha_cut(alpha_cut)

# %% [markdown]
# ## 4. A number times a triangle
#
# The papers write $z \otimes A$ for the triangle $A$ times the number $z$. Each of the three corners is multiplied
# by $z$. The result must again be in the order (lower, peak, upper), so think about a negative $z$.


# %%
def times(z, A):
    """An array with the three corners of z ⊗ A, where A is an array (lower, peak, upper)."""
    # BEGIN SOLUTION
    return np.sort(z * A)
    # END SOLUTION


# %%
check_times(times)

# %% [markdown]
# The sum $A \oplus B$ adds corner to corner, which is what `+` does to arrays. So here is an answer that is 70%
# "medium" and 30% "high". Notice that it is again a triangle, and lies between the two.

# %%
blend = times(0.7, contexts[1]) + times(0.3, contexts[2])
plt.plot(contexts[1], [0, 1, 0], ":", label="medium")
plt.plot(contexts[2], [0, 1, 0], ":", label="high")
plt.plot(blend, [0, 1, 0], label="0.7 medium + 0.3 high")
plt.gca().set(xlabel="mark", ylabel="degree of membership")
plt.legend()
plt.show()

# %% [markdown]
# ## 5. Blending for many rows at once
#
# A model blends $P$ triangles for each of $n$ rows of data. The weights `z` have shape $(n, P)$ and are never
# negative, so each corner of the answer is a weighted sum of that same corner of the triangles. These are
# equations (10) to (12) of both papers. For the lower foot of row $k$:
#
# $$ \text{lower}_k = \sum_t z_{kt} \, \text{lower}_t $$
#
# The package holds many triangles in one `Triangular(lower, mode, upper)`, where *mode* is another word for the
# peak. Here `A.lower`, `A.mode` and `A.upper` are arrays of length $P$.
#
# *Hint:* `z @ A.lower` is an array of length $n$.


# %% solution="granular_ref.models.inference.weighted_corners"
def weighted_corners(z, A):
    """A Triangular whose lower, mode and upper each have one value for each row of z."""
    raise NotImplementedError


# %%
check_weighted_corners(weighted_corners)

# %% [markdown]
# In the primer, a student who studied for 7 hours has the weights below. You should get the triangle that the primer
# has before its bias, which is about (49.6, 67.9, 78.4).

# %%
z = np.array([[0.082, 0.440, 0.478]])
print(weighted_corners(z, Triangular(*contexts.T)))

# %% [markdown]
# ## To think about
#
# The width of an answer is a weighted mean of the contexts' widths. Did the model's errors play any part in it?
# What would make the answers narrower?
#
# In lab 2 you find the clusters, from which the weights `z` come.

# %% [markdown] tags=["answer"]
# **Answer.** The errors play no part. The widths were fixed when the contexts were laid out, before any fitting. More contexts
# make narrower answers, whether or not the model is accurate enough to deserve them.
