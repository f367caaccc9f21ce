"""What learners stored with version 0.1: its lessons' code, and stacks that it pickled."""

import json
import lzma
import pickle
import re
import subprocess
import sys
from contextlib import chdir

import pytest
import sklearn
from common import PINNED, ROOT
from lessons import run
from numpy.testing import assert_allclose
from sklearn.base import clone

import stacklearn as sl
from stacklearn.story.six_people import with_the_posts_solver

RELEASED = ROOT / "tests/released"
same_scikit_learn = pytest.mark.skipif(
    sklearn.__version__ != PINNED["scikit-learn"], reason="a pickle needs its own scikit-learn"
)


@same_scikit_learn
def test_pickled_stacks_predict_and_compare_as_they_did():
    with lzma.open(RELEASED / "stacks.pickle.xz") as file:
        stored = pickle.load(file)
    assert len(stored) == 7
    for name, (old, X, said, scores) in stored.items():
        for stack in (old, pickle.loads(pickle.dumps(old))):
            assert type(stack) in (sl.StackClassifier, sl.StackRegressor)
            ask = next(
                getattr(stack, m)
                for m in ("predict_proba", "decision_function", "predict")
                if hasattr(stack, m)
            )
            assert_allclose(ask(X), said, err_msg=name)
        if scores is not None and name != "playground":  # a new Prepare reads its codes better
            assert_allclose(sl.compare(stack).iloc[:, 0], scores[:, 0], rtol=1e-6, err_msg=name)
        assert "cannot be drawn" not in "".join(sl.walkthrough(stack, X).frames.values())
        assert clone(stack).fit(stack.recipe_.X, stack.recipe_.y).oof_.shape == stack.oof_.shape
    assert stored["time"][0].folds_.time_ordered
    assert stored["groups, fold mean, passthrough"][0].folds_.groups is not None


@same_scikit_learn
def test_a_pickle_loads_before_stacklearn_is_imported():
    code = f"import lzma, pickle; pickle.load(lzma.open({str(RELEASED / 'stacks.pickle.xz')!r}))"
    assert subprocess.run([sys.executable, "-c", code]).returncode == 0


@pytest.mark.slow
@pytest.mark.skipif(not with_the_posts_solver(), reason="lesson 1 had scikit-learn's liblinear")
@pytest.mark.filterwarnings("ignore::FutureWarning")
@pytest.mark.parametrize("path", sorted(RELEASED.glob("*.json")), ids=lambda path: path.stem)
def test_a_released_lesson_runs_and_its_solutions_are_right(path, tmp_path):
    cells = json.loads(path.read_text("utf-8"))
    with chdir(tmp_path):
        names = run([source for kind, source in cells if kind == "code"])
    prose = "".join(source for kind, source in cells if kind == "markdown")
    solutions = re.findall(r"Solution to (\w+).*?```python\n(.*?)```", prose, re.DOTALL)
    assert solutions or "predictions" in names
    for exercise, code in solutions:
        exec(code, names)
        mark = sl.check(exercise, names["out_of_fold" if exercise == "5b" else "answer"])
        assert mark.right, mark
