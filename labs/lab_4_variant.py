# %% [markdown]
# # Lab 4: build a variant, and compare it
#
# In a granular model, each rule concludes with a fixed triangle. In a first-order Takagi–Sugeno–Kang (TSK) model,
# each rule concludes with a linear function of the inputs. In this lab you build a TSK model on our firing
# strengths, and compare it with the granular model as a paper would. It takes about 45 minutes.
#
# Run the cells in order, with Shift+Enter. In each exercise, replace `raise NotImplementedError` with
# your code, run that cell, and then run the check below it. The check prints "Right.", or says what is
# wrong. The first code cell holds the checks: run it, but there is no need to read it.

# %%
import matplotlib.pyplot as plt
import numpy as np
from sklearn.base import BaseEstimator, RegressorMixin
from sklearn.linear_model import LinearRegression
from sklearn.preprocessing import StandardScaler

from granular_ref import GranularRegressor, datasets, selection
from labs.checks.variant import check_design, check_ridge, check_tsk

# %% [markdown]
# ## 1. The model is linear in its coefficients
#
# Rule $r$ fires with strength $z_r$, and concludes $a_r + b_r \cdot x$. The prediction is the blend
#
# $$ \hat y = \sum_r z_r \, (a_r + b_r \cdot x). $$
#
# Once the strengths are known, this is a linear regression on the columns $z_r$ and $z_r x_j$. Build that *design
# matrix*. With two rules and two inputs, a row of it is $(z_1,\; z_1 x_1,\; z_1 x_2,\; z_2,\; z_2 x_1,\; z_2 x_2)$.


# %%
def design(z, X):
    """For strengths of shape (n, R) and inputs of shape (n, d): shape (n, R * (1 + d))."""
    # BEGIN SOLUTION
    terms = np.column_stack([np.ones(len(X)), X])
    return np.hstack([strength[:, None] * terms for strength in z.T])
    # END SOLUTION


# %%
check_design(design)

# %% [markdown]
# ## 2. Fit the coefficients
#
# There are many columns, and they are much alike, so use ridge regression with a penalty $\lambda$:
#
# $$ w = (H^{\mathsf T} H + \lambda I)^{-1} H^{\mathsf T} y $$
#
# *Hint:* `np.linalg.solve` and `np.eye`.


# %%
def ridge(H, y, penalty):
    """The coefficients w, one for each column of the design matrix H."""
    # BEGIN SOLUTION
    return np.linalg.solve(H.T @ H + penalty * np.eye(H.shape[1]), H.T @ y)
    # END SOLUTION


# %%
check_ridge(ridge)

# %% [markdown]
# ## 3. Make it a scikit-learn regressor
#
# `fit` is written for you. It fits a granular model only for its firing strengths. It also standardises the inputs
# and centres the target, so that the penalty treats the coefficients alike. Write `predict`.


# %%
class TSK(RegressorMixin, BaseEstimator):
    def __init__(self, penalty=0.1):
        self.penalty = penalty

    def fit(self, X, y):
        self.granular_ = GranularRegressor(4, 2, clustering="cgk", random_state=0)
        self.granular_.fit(X, y)
        self.scaler_ = StandardScaler().fit(X)
        self.mean_ = np.mean(y)
        self.coef_ = ridge(self.design_of(X), y - self.mean_, self.penalty)
        return self

    def design_of(self, X):
        return design(self.granular_.firing_strengths(X), self.scaler_.transform(X))

    def predict(self, X):
        """One number for each row of X."""
        # BEGIN SOLUTION
        return self.mean_ + self.design_of(X) @ self.coef_
        # END SOLUTION


# %%
check_tsk(TSK)

# %% [markdown]
# ## 4. Compare
#
# `selection.compare` gives every model the same random splits. Your model predicts plain numbers, so `compare` gives it
# intervals of one width, from its errors on rows held out within each training set. That width is the one with the best performance
# index (PI), which is coverage times specificity, so the coverage is whatever that gives. On each data set, each model gets a verdict
# on its PI against the first model's.

# %%
models = {
    "granular": GranularRegressor(clustering="cgk"),
    "TSK": TSK(),
    "linear": LinearRegression(),
}
names = ["auto_mpg", "boston", "concrete"]
data = {name: datasets.load(name, return_X_y=True) for name in names}
found = selection.compare(models, data, splits=10, progress=False, random_state=0)
print(found)

# %% [markdown]
# Here is the root mean squared error, first to read and then as a table for a paper.

# %%
print(found.to_frame().pivot(index="data", columns="model", values="rmse").round(2))
print(found.to_latex("rmse"))

# %% [markdown]
# The verdicts above each hold for one data set. A paper also asks whether a model is better on data sets in general. For that, rank
# the models by PI on each set, and average the ranks. Wilcoxon's test then counts each data set as one observation, and a bar joins the
# models that it cannot tell apart. Notice that the bar joins them all: three observations are too few, however clear each one is.

# %%
found.plot()
plt.show()

# %% [markdown]
# ## To think about
#
# Your model should have the smaller errors. What has it given up? Print `TSK().fit(*data["auto_mpg"]).coef_`, and
# compare that with the `rules_` of a fitted `GranularRegressor`.
#
# If you now tuned `penalty` until this table looked best, the table would flatter your model. Pass
# `GridSearchCV(TSK(), {"penalty": [0.01, 0.1, 1]})`, from `sklearn.model_selection`, as the model instead, so that only training rows choose it.

# %% [markdown] tags=["answer"]
# **Answer.** It has given up rules that can be read. A granular rule says "then mpg is high". Each of your eight rules has eight coefficients on
# standardised inputs, and they make sense only together.
