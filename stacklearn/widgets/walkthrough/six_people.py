"""The stack of lesson 1."""

from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import KFold
from sklearn.svm import SVC

from ...datasets import height_weight
from ...models import Platt
from ...stack import StackClassifier
from ..common.text import Words

WORDS = Words(people=True, units={"height": "cm", "weight": "kg"})
FEATURE_RANGES = {"height": (50.0, 275.0), "weight": (10.0, 400.0)}
# Almost no penalty. scikit-learn 1.10 renamed C to alpha, and turned it upside down.
PENALTY = {"alpha": 1e-5} if "alpha" in LogisticRegression().get_params() else {"C": 1e5}
MODELS = [
    ("svc", Platt(SVC(C=0.025, kernel="linear"))),
    ("logistic", LogisticRegression(solver="newton-cg", **PENALTY)),
]


def stack() -> StackClassifier:
    people = height_weight()
    meta = SVC(C=0.025, kernel="linear")
    return StackClassifier(MODELS, meta, cv=KFold(3), proba_of="female").fit(people.X, people.y)


def with_the_posts_solver() -> list | None:
    """With the solver of the blog post that lesson 1 follows, if scikit-learn still has it."""
    if "liblinear" not in (LogisticRegression.__doc__ or ""):
        return None
    return [MODELS[0], ("logistic", LogisticRegression(solver="liblinear", **PENALTY))]
