# %% [markdown]
# # Lab 2: write CFCM, and then CGK
#
# A granular model gets its rules by clustering. In this lab you write context-based fuzzy c-means (CFCM), whose
# clusters are round, and then context-based Gustafson–Kessel clustering (CGK), whose clusters are ellipses. Your
# loops are checked against the site's *golden values*, which are exact results on ten rows. It takes about an hour. Read the
# site's primer first. The equation numbers are those of the two papers that the site calls mgfm and cgk.
#
# Run the cells in order, with Shift+Enter. In each exercise, replace `raise NotImplementedError` with
# your code, run that cell, and then run the check below it. The check prints "Right.", or says what is
# wrong. The first code cell holds the checks: run it, but there is no need to read it.
#
# | Name | Shape | Meaning |
# |---|---|---|
# | `X` | (n, d) | $n$ rows of data, each with $d$ inputs. Row $k$ is $x_k$ |
# | `f` | (n,) | The degree to which each row's target belongs to the context, as in lab 1 |
# | `V` | (c, d) | The centres of $c$ clusters. Centre $i$ is $v_i$ |
# | `D` | (n, c) | The **squared** distance of each row from each centre |
# | `U` | (n, c) | The membership of each row in each cluster |
# | `m` | | The *fuzzifier*, a number above 1. The larger it is, the more evenly a row is shared |

# %%
import matplotlib.pyplot as plt
import numpy as np

from granular_ref.clustering.cgk import shrink
from labs.checks.clustering import (
    check_centres,
    check_cfcm,
    check_cgk,
    check_euclidean,
    check_fuzzy_covariance,
    check_mahalanobis,
    check_memberships,
    check_norm_matrix,
    check_objective,
)

# %% [markdown]
# ## 1. Squared distances
#
# $$ D_{ki} = \lVert x_k - v_i \rVert^2 $$
#
# *Hint:* for one centre `v`, the array `X - v` has a row for each row of `X`. Make a column of `D` for each
# centre, and join them with `np.column_stack`.


# %% solution="granular_ref.clustering.cfcm.euclidean"
def euclidean(X, V):
    """The squared distances D, of shape (n, c)."""
    raise NotImplementedError


# %%
check_euclidean(euclidean)

# %% [markdown]
# ## 2. Memberships (equation 3 of the mgfm paper)
#
# Each row shares out its degree $f_k$ among the clusters, and the nearer ones get more:
#
# $$ U_{ki} = f_k \, \frac{D_{ki}^{-1/(m-1)}}{\sum_j D_{kj}^{-1/(m-1)}} $$
#
# You may assume that no distance is 0. The solved version, which is the package's own code, also handles that.
#
# *Hint:* `.sum(axis=1, keepdims=True)` sums each row, and `f[:, None]` turns `f` into a column.


# %% solution="granular_ref.clustering.cfcm.memberships"
def memberships(D, f, m):
    """The memberships U, of shape (n, c). Row k adds up to f[k]."""
    raise NotImplementedError


# %%
check_memberships(memberships)

# %% [markdown]
# ## 3. Centres (equation 4 of the mgfm paper)
#
# Each centre moves to a weighted mean of the rows:
#
# $$ v_i = \frac{\sum_k U_{ki}^m \, x_k}{\sum_k U_{ki}^m} $$


# %% solution="granular_ref.clustering.cfcm.centres"
def centres(X, U, m):
    """The new centres V, of shape (c, d)."""
    raise NotImplementedError


# %%
check_centres(centres)

# %% [markdown]
# ## 4. The objective (equation 5 of the mgfm paper)
#
# Both updates lower the same sum, which measures how widely the rows scatter about their centres:
#
# $$ J = \sum_k \sum_i U_{ki}^m \, D_{ki} $$


# %% solution="granular_ref.clustering.cfcm.objective"
def objective(U, D, m):
    """J, which is one number."""
    raise NotImplementedError


# %%
check_objective(objective)

# %% [markdown]
# ## 5. The loop
#
# One step takes the present centres, works out the distances and then the memberships, and from those gets new
# centres. Use the functions that you have written.


# %%
def cfcm(X, f, V, m, steps):
    """The centres after this many steps from the starting centres V."""
    # BEGIN SOLUTION
    for _ in range(steps):
        U = memberships(euclidean(X, V), f, m)
        V = centres(X, U, m)
    return V
    # END SOLUTION


# %%
check_cfcm(cfcm)

# %% [markdown]
# Try it on two long, thin groups of rows. Here every `f` is 1, which gives plain fuzzy c-means. Notice that $J$
# never rises.

# %%
rng = np.random.default_rng(0)
X = rng.normal(size=(200, 2)) * [3, 0.2]
X[100:] += [1, 2]
f = np.ones(len(X))
start = np.array([[0.0, 0.5], [1.0, 1.5]])

scores = []
for steps in range(15):
    D = euclidean(X, cfcm(X, f, start, 2, steps))
    scores.append(objective(memberships(D, f, 2), D, 2))
plt.plot(scores, "o-", label="J")
plt.gca().set(xlabel="steps", ylabel="objective")
plt.legend()
plt.show()

# %% [markdown]
# ## 6. The shape of a cluster
#
# Round clusters suit those groups badly, as the last picture of this lab shows. CGK gives each cluster a shape.
# It starts from the cluster's *fuzzy covariance*, a $d \times d$ matrix. For one cluster, with centre $v$ and
# memberships $u$ (one column of `U`):
#
# $$ F = \frac{\sum_k u_k^m \, (x_k - v)(x_k - v)^{\mathsf T}}{\sum_k u_k^m} $$
#
# *Hint:* with `gaps = X - v` and weights `w`, the sum on top is `(gaps.T * w) @ gaps`.


# %% solution="granular_ref.clustering.cgk.fuzzy_covariance"
def fuzzy_covariance(X, v, u, m):
    """F, of shape (d, d), for a centre v of shape (d,) and memberships u of shape (n,)."""
    raise NotImplementedError


# %%
check_fuzzy_covariance(fuzzy_covariance)

# %% [markdown]
# ## 7. The norm matrix
#
# The inverse of $F$ makes distances short along the cluster, and long across it. It is scaled to have a determinant
# of 1, or a cluster could lower $J$ just by growing. The result is the cluster's *norm matrix*:
#
# $$ A = (\det F)^{1/d} \, F^{-1} $$
#
# *Hint:* use `np.linalg.det` and `np.linalg.inv`. `F ** -1` is not the inverse of a matrix.


# %%
def norm_matrix(F):
    """A, of shape (d, d)."""
    # BEGIN SOLUTION
    return np.linalg.det(F) ** (1 / len(F)) * np.linalg.inv(F)
    # END SOLUTION


# %%
check_norm_matrix(norm_matrix)

# %% [markdown]
# ## 8. The distance (equation 2 of the cgk paper)
#
# The squared distance is now $(x_k - v_i)^{\mathsf T} A_i \, (x_k - v_i)$, which is known as a *Mahalanobis distance*. The Cholesky
# factorisation writes $A$ as $R^{\mathsf T} R$, and we call $R$ its *root*. The distance is then an ordinary sum of squares, which
# rounding can never make negative:
#
# $$ D_{ki} = \lVert R_i \, (x_k - v_i) \rVert^2 $$
#
# `roots[i]` is the $d \times d$ matrix $R_i$.
#
# *Hint:* start from your `euclidean`. For all rows at once, $R \, (x_k - v)$ is `(X - v) @ R.T`.


# %% solution="granular_ref.clustering.cgk.mahalanobis"
def mahalanobis(X, V, roots):
    """The squared distances D, of shape (n, c)."""
    raise NotImplementedError


# %%
check_mahalanobis(mahalanobis)

# %% [markdown]
# ## 9. The loop, with ellipses
#
# The function `roots_of` is written for you, from your two functions. It also calls the package's `shrink`, which
# blends $F$ with a tenth of a sphere, so that a very thin cluster can still be inverted.
#
# The clusters start round. Each step of CGK then does these three things, in this order:
#
# 1. Work out the memberships, from the distances under the present centres and roots.
# 2. Work out the new centres.
# 3. Work out the new roots, from those memberships and the **new** centres.


# %%
def roots_of(X, V, U, m):
    """The root of each cluster's norm matrix."""
    roots = []
    for v, u in zip(V, U.T):
        A = norm_matrix(shrink(fuzzy_covariance(X, v, u, m), 0.1))
        roots.append(np.linalg.cholesky(A).T)
    return np.array(roots)


# %%
def cgk(X, f, V, m, steps):
    """The centres after this many steps from the starting centres V."""
    roots = np.array([np.eye(X.shape[1]) for _ in V])  # round clusters
    # BEGIN SOLUTION
    for _ in range(steps):
        U = memberships(mahalanobis(X, V, roots), f, m)
        V = centres(X, U, m)
        roots = roots_of(X, V, U, m)
    return V
    # END SOLUTION


# %%
check_cgk(cgk)

# %% [markdown]
# Here are both methods on the two thin groups. Notice that CFCM's centres lie between the groups, and split the rows
# into left and right. CGK puts a centre in each group.

# %%
plt.plot(*X.T, ".", color="grey", label="rows")
plt.plot(*cfcm(X, f, start, 2, 50).T, "s", markersize=10, label="CFCM's centres")
plt.plot(*cgk(X, f, start, 2, 50).T, "*", markersize=15, label="CGK's centres")
plt.gca().set(xlabel="first input", ylabel="second input", aspect="equal")
plt.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=3)
plt.show()

# %% [markdown]
# ## To think about
#
# Set `f[X[:, 0] < 0] = 0`, as if only the rows on the right belonged to the context, and draw the last picture
# again. Where do the centres go? Lab 3 does this once for each context, and makes a rule of every centre.

# %% [markdown] tags=["answer"]
# **Answer.** All the centres move into the right half, since a row with $f = 0$ has no weight. That is how a context steers the
# clustering toward the inputs that go with its targets.
