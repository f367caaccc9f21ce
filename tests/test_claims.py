"""Each lesson's main point, with the lesson's own models, over many splits."""

import numpy as np
import pytest
from lessons import lesson
from sklearn.base import clone
from sklearn.metrics import mean_squared_error
from sklearn.model_selection import cross_val_score

import stacklearn as sl

pytestmark = pytest.mark.slow
SEEDS = range(1, 11)  # the lessons themselves use 0


def splits(data, **how):
    return [data.split(random_state=seed, **how) for seed in SEEDS]


def fitted(stack, train, **fit):
    return clone(stack).fit(train.X, train.y, **fit)


def scores(stack, train, test):
    return sl.compare(fitted(stack, train), test.X, test.y).iloc[:, 0]


def test_two_poor_models_make_a_good_one():
    for train, test in splits(sl.datasets.penguin_sexes(), test_size=0.819):
        assert sl.compare(fitted(lesson(1)["stack"], train), test.X, test.y).outcome == "wins"


def test_alike_models_gain_nothing():
    for train, test in splits(sl.datasets.nhanes(), most_train=600):
        loss = scores(lesson(4)["alike"], train, test)
        assert loss["stack"] > loss[["svc", "logistic"]].min() - 0.002


def test_folds_beat_the_whole_booster_more_often_than_blending():
    names, gains = lesson(2), []
    for seed in range(100, 116):
        train, test = names["houses"].split(test_size=0.2, random_state=seed)
        errors = scores(names["three_folds"], train, test)
        gains.append(
            errors["booster"]
            - np.array([scores(names["one_holdout"], train, test)["stack"], errors["stack"]])
        )
    blending, folds = (np.array(gains) > 0).mean(axis=0)
    assert blending < 0.5 < folds


def test_the_memoriser_takes_all_and_a_forest_flatters_itself():
    names = lesson(3)
    for train, test in splits(names["houses"]):
        stacks = {name: fitted(names[name], train) for name in ("leaky", "honest", "flexible")}
        table = names["report"](stacks, train, test)
        assert stacks["leaky"].weights_["tree"] > 0.99 and stacks["honest"].weights_["tree"] < 0.4
        assert table.loc["leaky", "delivers"] > 1.3 * table.loc["honest", "delivers"]
        assert table.loc["flexible", "delivers"] > 3 * table.loc["flexible", "claims"]


def test_groups_leak():
    stack, wins = lesson(3)["shuffled"], []
    for old, new in splits(sl.datasets.ames(), by="groups"):
        shuffled, grouped = fitted(stack, old), fitted(stack, old, groups=old.groups)
        assert grouped.weights_["location"] < 0.15 < 0.25 < shuffled.weights_["location"]
        wins.append(grouped.score(new.X, new.y) > shuffled.score(new.X, new.y))
    assert 0.5 <= np.mean(wins) < 1


def test_time_leaks():
    names = lesson(3)
    for past, future in splits(sl.datasets.co2(), by="time", test_size=0.1168):
        stacks = {"a": fitted(names["mixed_up"], past), "b": fitted(names["in_order"], past)}
        table = names["report"](stacks, past, future)
        assert table.loc["a", "claims"] < table.loc["b", "claims"]
        assert table.loc["a", "delivers"] > table.loc["b", "delivers"]


def test_different_models_help_and_clones_do_not():
    names = lesson(4)
    for train, test in splits(sl.datasets.concrete()):
        twins = sl.StackRegressor([("kNN", names["knn"](5)), names["partners"][0]])
        different, clones = scores(names["stack"], train, test), scores(twins, train, test)
        assert different["stack"] < 0.95 * different[:3].min()
        assert clones["stack"] > 0.95 * clones[:2].min()
        boosted = clone(names["model"]).fit(train.X, train.y).predict(test.X)
        assert mean_squared_error(test.y, boosted) < different["stack"]


def test_a_weak_model_helps():
    for train, test in splits(sl.datasets.ames()):
        errors = scores(lesson(4)["two_views"], train, test)
        assert errors["stack"] < errors["all features"] < errors["location"]


def test_stacking_loses_on_few_rows_and_limits_mend_it():
    free = lesson(4)["free"]
    stacks = [free, clone(free).set_params(final_estimator=None)]
    tables = [
        [scores(stack, *split) for stack in stacks]
        for split in splits(sl.datasets.diabetes(), most_train=40)
    ]
    assert sum(a["stack"] > a["average"] for a, _ in tables) >= 8
    assert sum(b["stack"] < a["stack"] for a, b in tables) >= 8


def test_fold_mean_and_a_third_level_change_little():
    names = lesson(5)
    for train, test in splits(sl.datasets.concrete()):
        refit, mean, deep = (
            fitted(names[name], train).predict(test.X) for name in ("by_refit", "by_mean", "deep")
        )
        assert np.corrcoef(refit, mean)[0, 1] > 0.99
        assert mean_squared_error(test.y, deep) > 0.95 * mean_squared_error(test.y, refit)


def test_three_classes_gain_and_probabilities_beat_labels():
    names, data = lesson(5), sl.datasets.penguins()
    for seed in SEEDS:
        stacks = [
            fitted(clone(names[name]).set_params(random_state=seed), data)
            for name in ("stack", "with_labels")
        ]
        probabilities, labels = map(sl.compare, stacks)
        accuracy = probabilities["accuracy"]
        assert accuracy["stack"] > accuracy.drop("stack").max() + 0.08
        assert probabilities.loc["stack", "log loss"] < labels.loc["stack", "log loss"]
        assert (
            cross_val_score(names["single"], data.X, data.y, cv=stacks[0].folds_).mean()
            >= accuracy["stack"]
        )
