import json
import os
import re
from copy import deepcopy
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.base import clone
from sklearn.linear_model import Ridge
from sklearn.model_selection import KFold

import granular_ref as g
from granular_ref import storage
from granular_ref.genetic import GeneticAlgorithm
from granular_ref.storage.schema import KINDS
from tests.conftest import curve
from tests.regressors import GRANULAR, SUBMODELS, small

X, Y = (
    pd.DataFrame(curve()[0], columns=["a", "é", "type"]),
    pd.Series(curve()[1], name="cost"),
)
MODELS = GRANULAR | {
    "fcm": g.ContextFCM(),
    "gk": g.ContextGK(2, init=np.eye(2, 3)),
    "nested": g.CalibratedGranularRegressor(
        g.TreeGranularRegressor(GRANULAR["optimized"], structure=((0, "é"), 2)),
        cv=KFold(2),
    ),
    "counts": small(clustering=g.ContextGK()).set_params(n_clusters=[1, 2, 3, 1]),
    "given-optimizer": g.OptimizedGranularRegressor(
        small(), optimizer=GeneticAlgorithm(2, 4)
    ),
    "given-contexts": small(contexts=np.array([[-3, -2, 1], [-2, 1, 4.0]])),
    **{type(model).__name__: model for model in SUBMODELS},
}
RELEASED = sorted(Path(__file__).with_name("saved_models").glob("*/*.json"))


def answers(model, rows=X):
    method = next(
        m
        for m in ("predict_granule", "predict_memberships", "predict")
        if hasattr(model, m)
    )
    return np.asarray(getattr(model, method)(rows))


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.json"


@pytest.mark.parametrize("name", MODELS)
@pytest.mark.parametrize("rows", [X, X.to_numpy()], ids=["frame", "array"])
def test_a_model_comes_back_whole(name, rows, path):
    if name == "nested" and rows is not X:
        rows = X.set_axis(["b", "é", "c"], axis=1)
    model = clone(MODELS[name]).fit(rows, Y)
    g.save(model, path)
    loaded = g.load(path)
    assert_array_equal(answers(loaded, rows), answers(model, rows))
    assert vars(loaded).keys() == vars(model).keys()
    assert repr(loaded) == repr(model)
    g.save(loaded, again := path.with_name("again.json"))
    assert again.read_text() == path.read_text()
    assert str(getattr(loaded, "rules_", "")) == str(getattr(model, "rules_", ""))


def test_parameters_of_other_types(path):
    contexts = pd.DataFrame([[-3, -2, 1], [-2, 1, 4]])
    model = small(contexts=contexts, random_state=np.random.default_rng(0)).fit(X, Y)
    g.save(model, path)
    assert_array_equal(answers(g.load(path)), answers(model))


def test_long_arrays(path):
    model = g.ContextFCM().fit(curve(5000)[0])
    g.save(model, path)
    assert "base64" in path.read_text()
    assert_array_equal(g.load(path).memberships_, model.memberships_)


@pytest.mark.parametrize("version", range(1, storage.VERSION + 1))
def test_each_version_has_a_file_of_every_kind(version):
    files = [file for file in RELEASED if file.parent.name == f"version_{version}"]
    assert {json.loads(file.read_text())["version"] for file in files} == {version}
    later = {g.AdditiveGranularRegressor} if version == 1 else set()
    assert {type(g.load(file)) for file in files} == set(KINDS.values()) - later


def respelt(text):
    """The same JSON as jq or R writes it: indented, sorted, and with 3 for 3.0."""
    laid_out = json.dumps(json.loads(text), indent=2, sort_keys=True)
    return re.sub(r"(?m)(?<=\d)\.0(?=,?$)", "", laid_out)


@pytest.mark.parametrize("file", RELEASED, ids=lambda f: f"{f.parent.name}-{f.stem}")
def test_released_files_still_give_their_answers(file, path):
    """A regression snapshot: these files and their answers are never rewritten."""
    rows = pd.DataFrame([[0.2, 0.4, 0.6], [0.9, 0.1, 0.3]], columns=X.columns)
    expected = np.loadtxt(file.with_suffix(".txt"))
    model = g.load(file)
    assert_allclose(answers(model, rows), expected, rtol=1e-9)
    assert np.isfinite(answers(clone(model).fit(X, Y), rows)).all()

    path.write_text(respelt(file.read_text()))
    assert_array_equal(answers(g.load(path), rows), answers(model, rows))
    g.save(model, path)
    assert_array_equal(answers(g.load(path), rows), answers(model, rows))


def test_a_changed_version_1_file_is_refused(path):
    text = RELEASED[0].with_name("cfcm.json").read_text()
    path.write_text(respelt(text.replace('"bias":0.1', '"bias":0.2')))
    with pytest.raises(ValueError, match="changed since"):
        g.load(path)


@pytest.mark.parametrize("clustering", ["cfcm", "cgk"])
def test_the_documented_keys_give_the_answers(clustering, path):
    """The recipe in the docs, on nothing but the JSON."""
    model = small(clustering=clustering, fuzzifier=1.7).fit(X, Y)
    g.save(model, path)
    rules = json.loads(path.read_text())["model"]["rules"]
    x = (X.to_numpy() - rules["scaling"]["offset"]) * rules["scaling"]["factor"]
    centres = np.array(rules["clusters"]["centres"])
    roots = rules["clusters"]["norm_roots"] or [np.eye(3)] * len(centres)
    D = np.transpose([((L @ (x - v).T) ** 2).sum(0) for v, L in zip(centres, roots)])
    z = D ** (-1 / (rules["fuzzifier"] - 1))
    corners = np.array(rules["contexts"])[np.array(rules["context_of_rule"]) - 1]
    granules = z / z.sum(axis=1, keepdims=True) @ corners + rules["bias"]
    assert_allclose(granules, answers(model))


def test_a_file_names_no_class_and_no_attribute(path):
    for model in MODELS.values():
        g.save(clone(model).fit(X, Y), path)
        assert not re.search(r'_":|"_|RuleBase|Prototypes|owners', path.read_text())


def sealed(model):
    head = {"format": storage.FORMAT, "version": storage.VERSION}
    return json.dumps(head | {"sha256": storage.checksum(model), "model": model})


def resealed(change):
    def edit(text):
        model = json.loads(text)["model"]
        change(model)
        return sealed(model)

    return edit


def in_rules(**changes):
    return resealed(lambda model: model["rules"].update(changes))


@pytest.mark.parametrize(
    ("edit", "message"),
    [
        (lambda text: text[:-40], "damaged"),
        (lambda text: "", "damaged"),
        (lambda text: "[" * 100_000, "damaged"),
        (
            lambda text: text.replace('"fuzzifier":2.0', '"fuzzifier":2.5'),
            "changed since",
        ),
        (
            lambda text: text.replace('"version":3', '"version":4'),
            "newer format version 4",
        ),
        (lambda text: '{"name": "x"}', "not a granular_ref model"),
        (resealed(lambda m: m.update(kind="os.system")), "unknown kind 'os.system'"),
        (
            resealed(lambda m: m.update(kind="k_fold", parameters={})),
            "cannot stand there",
        ),
        (resealed(lambda m: m.pop("rules")), "model lacks 'rules'"),
        (in_rules(context_of_rule=[9] * 8), "absent context"),
        (in_rules(context_of_rule=[0] * 8), "at least 1"),
        (in_rules(context_of_rule=[1.5] * 8), "integers"),
        (in_rules(context_of_rule=[1]), "rules.context_of_rule has the wrong shape"),
        (in_rules(contexts=[[3, 2, 1]] * 4), "out of order"),
        (in_rules(bias="0.5"), "rules.bias .* must be number"),
        (in_rules(bias=float("nan")), "finite"),
        (in_rules(fuzzifier=1), "above 1"),
        (in_rules(firing="round"), "must be .learned. or .euclidean."),
    ],
)
def test_a_bad_file_is_named(path, edit, message):
    g.save(small().fit(X, Y), path)
    path.write_text(edit(path.read_text()))
    with pytest.raises(ValueError, match=message):
        g.load(path)


def arrays_in(value, trail=()):
    """The way to each fitted list of numbers or names, and to the first row of each."""
    if isinstance(value, dict):
        for key in value.keys() - {
            "parameters",
            "history",
            "conditions",
            "trends",
            "left_out",
        }:
            yield from arrays_in(value[key], (*trail, key))
    elif isinstance(value, list) and value:
        if not isinstance(value[0], dict):
            yield trail
        yield from arrays_in(value[0], (*trail, 0))


@pytest.mark.parametrize("name", MODELS)
def test_every_wrong_shape_is_refused_on_loading(name, path):
    g.save(clone(MODELS[name]).fit(X, Y), path)
    whole = json.loads(path.read_text())["model"]
    trails = list(arrays_in(whole))
    assert len(trails) > 5
    for trail in trails:
        if trail[-1] == "memberships":  # a row fewer is still a clustering
            continue
        model = part = deepcopy(whole)
        for key in trail:
            part = part[key]
        part.pop()
        path.write_text(sealed(model))
        with pytest.raises(ValueError, match="damaged"):
            g.load(path)


def test_a_function_is_left_out_and_a_refit_says_so(path):
    def halves(y, P):
        return [[y.min(), y.min(), y.max()], [y.min(), y.max(), y.max()]]

    model = small(contexts=halves).fit(X, Y)
    g.save(model, path)
    loaded = g.load(path)
    assert_array_equal(answers(loaded), answers(model))
    with pytest.raises(ValueError, match="saved without its contexts, halves"):
        clone(loaded).fit(X, Y)
    assert len(loaded.set_params(contexts=halves).fit(X, Y).contexts_) == 2


def test_what_cannot_be_saved_leaves_the_old_file(path, monkeypatch):
    path.write_text("old")
    with pytest.raises(ValueError, match=r"model.submodels.'Ridge'.: it is a Ridge"):
        g.save(g.AggregatedGranularRegressor(submodels=[Ridge()]).fit(X, Y), path)
    with pytest.raises(ValueError, match="not fitted"):
        g.save(small(), path)

    def full(_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match=r"No space.*model\.json"):
        g.save(small().fit(X, Y), path)
    assert [file.read_text() for file in path.parent.iterdir()] == ["old"]
