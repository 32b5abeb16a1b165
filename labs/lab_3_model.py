# %% [markdown]
# # Lab 3: assemble the model, and match a published result
#
# In this lab you join contexts and clusters into a granular model. You then rerun the best cell of cgk Table 1:
# with 6 contexts and 4 clusters in each, the paper reports a performance index (PI) of 0.4700 on the strength of
# concrete. It takes about 45 minutes. The parts that you wrote in labs 1 and 2 now come from the package.
#
# Run the cells in order, with Shift+Enter. In each exercise, replace `raise NotImplementedError` with
# your code, run that cell, and then run the check below it. The check prints "Right.", or says what is
# wrong. The first code cell holds the checks: run it, but there is no need to read it.

# %%
import numpy as np

from granular_ref import ContextGK, datasets, metrics
from granular_ref.clustering.cfcm import euclidean, memberships
from granular_ref.granules.contexts import make_contexts, membership
from labs.checks.model import (
    check_bias,
    check_context_strengths,
    check_find_centres,
    check_firing,
    check_scale,
    check_table_1,
)

# %% [markdown]
# ## 1. Scale the inputs
#
# Distances add up all the inputs, so one with large units would drown the others. Map each column so that its
# smallest training value becomes 0 and its largest 1. Test rows get the same map, and may fall outside 0 to 1.


# %%
def scale(X, X_train):
    """The rows X, scaled by the range of each column of X_train."""
    # BEGIN SOLUTION
    low, high = X_train.min(axis=0), X_train.max(axis=0)
    return (X - low) / (high - low)
    # END SOLUTION


# %%
check_scale(scale)

# %% [markdown]
# ## 2. Cluster each context
#
# For each context in turn, get the rows' degrees `f = membership(y, context)`, and cluster the inputs under them.
# `clusterer.fit(X, context=f)` runs CGK, and `clusterer.cluster_centers_` then has its `C` centres. Stack the
# centres of all the contexts, the first context's on top. Each centre is one rule.


# %%
def find_centres(X, y, contexts, C, seed):
    """The centres V of all the rules, of shape (P * C, d)."""
    clusterer = ContextGK(C, init="random", shrinkage=0, random_state=seed)
    # BEGIN SOLUTION
    found = [
        clusterer.fit(X, context=membership(y, context)).cluster_centers_
        for context in contexts
    ]
    return np.vstack(found)
    # END SOLUTION


# %%
check_find_centres(find_centres)

# %% [markdown]
# ## 3. Fire the rules
#
# A rule's *firing strength* for a row is the row's membership in that rule's cluster, among all the centres at
# once. The target of a new row is not known, so there is no context, and `f` is `np.ones(len(X))`. Use `memberships(D, f, m)`
# with $m = 2$. The paper's table agrees best with the ordinary distance here, so use `euclidean(X, V)`.


# %%
def firing(X, V):
    """The strengths z, of shape (n, rules). Each row adds up to 1."""
    # BEGIN SOLUTION
    return memberships(euclidean(X, V), np.ones(len(X)), 2)
    # END SOLUTION


# %%
check_firing(firing)

# %% [markdown]
# ## 4. Gather the rules of each context (equation 8 of the cgk paper)
#
# All the rules of one context have the same triangle as their conclusion, so their strengths can be added up.
# `owners[r]` is the number of the context that rule `r` belongs to, counting from 0.
#
# *Hint:* `z[:, owners == t]` has the columns of context `t`.


# %% solution="granular_ref.models.inference.context_strengths"
def context_strengths(z, owners, P):
    """The strength of each context for each row, of shape (n, P)."""
    raise NotImplementedError


# %%
check_context_strengths(context_strengths)

# %% [markdown]
# ## 5. The bias
#
# The answers are `context_strengths(...) @ contexts`, with a row of (lower, mode, upper) for each row of data. Their
# modes can be too high or too low on average. The *bias* is the mean residual on the training rows, and it is added
# to all three corners.


# %%
def bias(y, Y):
    """The mean residual of the modes, for answers Y of shape (n, 3)."""
    # BEGIN SOLUTION
    return np.mean(y - Y[:, 1])
    # END SOLUTION


# %%
check_bias(bias)

# %% [markdown]
# ## 6. The published cell
#
# This is the whole model, made of your functions. The first, third, fifth, … rows train, and the others test. The paper's first and
# last contexts have their outer foot one whole step beyond their peak, which is `ends="extended"`. The start is random, so we average over five seeds.

# %%
X, y = datasets.load("concrete", return_X_y=True)
X_train, X_test, y_train, y_test = datasets.paper_split(X, y)


def held_out_pi(P, C, seed):
    contexts = make_contexts(y_train, P, ends="extended")
    V = find_centres(scale(X_train, X_train), y_train, contexts, C, seed)
    owners = np.repeat(np.arange(P), C)

    def blend(X):
        return context_strengths(firing(scale(X, X_train), V), owners, P) @ contexts

    Y = blend(X_test) + bias(y_train, blend(X_train))
    return metrics.performance_index(y_test, Y)


check_table_1([held_out_pi(6, 4, seed) for seed in range(5)])

# %% [markdown]
# ## To think about
#
# Run the cell below. Why is PI exactly 0 at $P = 2$, and nearly 0 at $P = 3$? Work out the width of an extended
# context, as a share of the target's range. Specificity is 1 less that share, or 0 if that would be negative.

# %%
for P in range(2, 7):
    print(P, round(held_out_pi(P, 4, seed=0), 4))

# %% [markdown] tags=["answer"]
# **Answer.** A step between peaks is $1 / (P - 1)$ of the training range, and every extended context is two steps wide. So is every blend of them.
# At $P = 2$ that is twice the range, and specificity is 0. At $P = 3$ it is the whole training range, which is only a little less than the test range.
