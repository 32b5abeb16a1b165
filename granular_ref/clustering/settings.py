"""The checked parameters of a clustering."""

from dataclasses import dataclass
from typing import Any

from granular_ref._support.parameters import (
    check_integer,
    check_jobs,
    check_number,
    check_option,
)
from granular_ref.clustering.methods import Method

MAX_CLUSTERS = 5000
MAX_FUZZIFIER = 100  # near 1000, u^m underflows for every row
MAX_MEMBERSHIPS = 2**30  # rows x clusters
MAX_STEPS = 10**18  # what the kernel can count to


@dataclass(frozen=True)
class Settings:
    """How the loop is run."""

    method: Method
    fuzzifier: float
    max_iter: int
    tol: float
    backend: str
    n_jobs: int | None
    solver: str = "plain"

    @classmethod
    def of(cls, estimator: Any, method: Method, solver: str = "plain") -> Settings:
        """Check and take the parameters of these names from an estimator."""
        check_number("fuzzifier", estimator.fuzzifier, 1, MAX_FUZZIFIER, ends="(]")
        check_integer("max_iter", estimator.max_iter, 1, MAX_STEPS)
        check_number("tol", estimator.tol, 0)
        check_option("backend", estimator.backend, ("kernel", "numpy"))
        check_option("solver", solver, ("plain", "anderson"))
        check_jobs(estimator.n_jobs)
        return cls(
            method,
            float(estimator.fuzzifier),
            int(estimator.max_iter),
            float(estimator.tol),
            estimator.backend,
            estimator.n_jobs,
            solver,
        )

    def check_size(self, shape: tuple[int, ...], counts: list[int]) -> None:
        """Refuse at once a job, with these clusters by context, that is too large."""
        n, d = shape
        self.method.check_size(sum(counts), d)
        if n * max(counts) > MAX_MEMBERSHIPS:
            raise ValueError(
                f"{n:,} rows and {max(counts)} clusters need too much memory; "
                f"the limit is {MAX_MEMBERSHIPS:,} memberships."
            )


def cluster_count(n_clusters: Any) -> int:
    """A checked number of clusters for one context."""
    check_integer("n_clusters", n_clusters, 1, MAX_CLUSTERS)
    return int(n_clusters)
