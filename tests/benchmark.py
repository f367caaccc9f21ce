"""Time stacklearn beside its peers: python tests/benchmark.py [PART ...]

Ours and the peer run in turn, and each ratio is one of medians. The parts are the keys of PARTS.
"""

import gc
import io
import os
import platform
import random
import subprocess
import sys
import tracemalloc
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory
from time import perf_counter

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pandas as pd
import sklearn
from lab import chromium, find_chromium, jupyterlab
from sklearn.base import clone
from sklearn.ensemble import StackingRegressor
from sklearn.linear_model import LinearRegression, Ridge
from sklearn.model_selection import KFold, cross_val_score
from stacks import REGRESSORS

import stacklearn as sl
from stacklearn.what_if.presets import HOUSE_MODELS

CV = KFold(5, shuffle=True, random_state=0)
MODELS = list(HOUSE_MODELS.items())[:3]
SETUP = (
    f"import sys; sys.path.insert(0, {str(Path(__file__).parent)!r})\nimport stacklearn as sl, "
    "stacks, peer_widgets"
)

# From a click to the first frame painted after the picture has changed (and its image is decoded).
CLICK_TO_PAINT = """async ([control, picture]) => {
    const look = (p = document.querySelector(picture)) => p && (p.src || p.innerHTML);
    const before = look(), start = performance.now();
    document.querySelector(control).click();
    await new Promise((changed, failed) => {
        setTimeout(() => failed(`${picture} did not change`), 30000);
        const watch = new MutationObserver(() => {
            if (look() && look() !== before) { watch.disconnect(); changed(); }
        });
        watch.observe(document.body, {subtree: true, childList: true, attributes: true});
    });
    await document.querySelector(picture).decode?.();
    await new Promise(painted => requestAnimationFrame(() => setTimeout(painted)));
    return (performance.now() - start) / 1000;
}"""


def seconds(work):
    start = perf_counter()
    work()
    return perf_counter() - start


def report(what, ours, peer):
    ours, peer = median(ours), median(peer)
    print(
        f"| {what} | {ours * 1000:,.0f} ms | {peer * 1000:,.0f} ms | {ours / peer:.2f} | "
        f"{peer / ours:.1f}x |",
        flush=True,
    )


def race(what, ours, peer, rounds):
    ours(), peer()
    report(what, *zip(*((seconds(ours), seconds(peer)) for _ in range(rounds))))


def fitting():
    houses, mixes = sl.datasets.ames(), sl.datasets.concrete()

    def ours(data, models, **settings):
        return sl.StackRegressor(models, LinearRegression(), cv=CV, **settings).fit(data.X, data.y)

    def theirs(models, **settings):
        return StackingRegressor(models, LinearRegression(), cv=CV, **settings)

    def their_comparison(data, models):
        for model in [theirs(models), *dict(models).values()]:
            cross_val_score(model, data.X, data.y, cv=CV, scoring="neg_mean_squared_error")

    def bare_loop(X=houses.X, y=houses.y):
        oof = np.empty((len(y), len(MODELS)))
        for column, (_, model) in enumerate(MODELS):
            for train, test in CV.split(X):
                oof[test, column] = (
                    clone(model).fit(X.iloc[train], y.iloc[train]).predict(X.iloc[test])
                )
            clone(model).fit(X, y)
        LinearRegression().fit(oof, y)

    small = houses.take(np.arange(60))
    for name, data, models, rounds in [
        ("Ames, booster", houses, MODELS, 3),
        ("concrete", mixes, REGRESSORS, 9),
        ("60 rows", small, REGRESSORS, 9),
    ]:
        race(
            f"Fit and compare: {name}",
            lambda d=data, m=models: sl.compare(ours(d, m)),
            lambda d=data, m=models: their_comparison(d, m),
            rounds,
        )
    race("Fit alone: Ames", lambda: ours(houses, MODELS), bare_loop, 7)
    race(
        "Fit alone: 60 rows",
        lambda: ours(small, REGRESSORS),
        lambda: theirs(REGRESSORS).fit(small.X, small.y),
        21,
    )
    race(
        "Fit with n_jobs=2: Ames",
        lambda: ours(houses, MODELS, n_jobs=2),
        lambda: theirs(MODELS, n_jobs=2).fit(houses.X, houses.y),
        7,
    )


def starting():
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode

    def python(code):
        return lambda: subprocess.run([sys.executable, "-c", code], check=True)

    needed = (
        "import pandas, ipywidgets, sklearn.svm, sklearn.linear_model, sklearn.model_selection, "
        "sklearn.pipeline"
    )
    race(
        "Import and first frame",
        python("import stacklearn as sl; sl.walkthrough().still()"),
        python(needed),
        11,
    )


def clicking():
    if not find_chromium():
        print("| Clicks: skipped, because there is no chromium on PATH | | | | |")
        return
    with TemporaryDirectory() as folder, chromium() as browser, jupyterlab(folder, browser) as lab:
        lab.page.set_viewport_size({"width": 1366, "height": 2400})  # both widgets are on screen

        def in_turn(what, ours, rounds):
            lab.page.locator(".peer img").wait_for()
            times = [], []
            for _ in range(rounds):
                for found, selectors in zip(times, [ours, [".peer-button", ".peer img"]]):
                    lab.page.wait_for_timeout(300)
                    found.append(lab.page.evaluate(CLICK_TO_PAINT, selectors))
            report(what, *times)

        for what, arguments in [("six people", ""), ("Ames", "*stacks.example('groups')")]:
            lab.run(
                SETUP,
                f"ours = sl.walkthrough({arguments})\nours",
                "peer_widgets.walkthrough(ours.story)",
            )
            in_turn(f"Click on Next: {what}", [".sl-main", ".sl-sentence"], 15)
        changes = {
            "another meta-model": (
                "menu = ours.choices.menus['meta']; menu.index = (menu.index + 1) % 3"
            ),
            "a model removed": "ours.choices.boxes[1].value ^= True",
        }
        for what, change in changes.items():
            lab.run(
                SETUP,
                "ours = sl.playground()\nours",
                f"def change(): {change}",
                "peer_widgets.playground(ours, change)",
            )
            in_turn(f"Playground: {what}", [".our-button", ".sl-experiment"], 6)


def public_calls(n, folder):
    """(name, call) for every public call, on n rows. Later calls use what earlier ones made."""
    rng = np.random.default_rng(n)
    X = pd.DataFrame(rng.normal(size=(n, 8)).round(4)).add_prefix("x")
    y, models = X["x0"] + X["x1"] ** 2, [("linear", LinearRegression()), ("ridge", Ridge(1e3))]
    table = X.assign(kind=rng.choice(list("abc"), n), y=y)
    table.to_csv(folder / "table.csv", index=False)
    table.to_excel(folder / "table.xlsx", index=False)
    stack, X_new = sl.StackRegressor(models).fit(X, y), X + 0.5
    widget, story = sl.walkthrough(stack, X_new), sl.walkthrough(stack, X_new).story

    def fresh(work):
        return lambda: (stack.recipe_.memo.clear(), work())

    def drawn(plot):
        return fresh(lambda: (plot(stack).figure.savefig(io.BytesIO()), plt.close("all")))

    def steps():
        oof = sl.assemble(sl.out_of_fold(models, X, y, sl.make_folds(X, y)))
        sl.meta_weights(sl.fit_meta(LinearRegression(), oof, y))
        sl.meta_features(sl.refit(models, X, y), X_new)

    print(
        f"{n:,} rows: the largest frame is "
        f"{max(len(sl.show.html.frame(story, k)) for k in range(len(story.steps))):,} "
        "characters",
        file=sys.stderr,
    )
    return {
        "the eight steps": steps,
        "fit": lambda: clone(stack).fit(X, y),
        "predict": lambda: stack.predict(X_new),
        "compare, nested": fresh(lambda: sl.compare(stack)),
        "compare, test rows": fresh(lambda: sl.compare(stack, X_new, y)),
        "Platt.fit": lambda: sl.Platt(sklearn.linear_model.RidgeClassifier()).fit(X, y > 1),
        "walkthrough": lambda: sl.walkthrough(stack, X_new),
        "one frame": lambda: sl.show.html.frame(story, 4),
        "to_html": lambda: widget.to_html(folder / "page.html"),
        **{
            plot.__name__: drawn(plot)
            for plot in (sl.plot_folds, sl.plot_oof, sl.plot_weights, sl.plot_comparison)
        },
        "read_table, CSV": lambda: sl.read_table(folder / "table.csv"),
        "read_table, .xlsx": lambda: sl.read_table(folder / "table.xlsx"),
        "pick": lambda: sl.pick(table, "y"),
        "playground": lambda: sl.playground(table, "y"),
    }


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def scaling():
    print(
        "\n| call | 100 rows | 20,000 | 200,000 | time grows | memory grows "
        "|\n|---|---|---|---|---|---|"
    )
    with TemporaryDirectory() as a, TemporaryDirectory() as b, TemporaryDirectory() as c:
        sizes = [
            public_calls(n, Path(folder)) for n, folder in [(100, a), (20_000, b), (200_000, c)]
        ]
        for name in sizes[0]:
            rounds = [
                [seconds(calls[name]) for calls in sizes] for _ in range(1 if "xlsx" in name else 5)
            ]
            times = np.median(rounds, axis=0)
            memory = peak_bytes(sizes[2][name]) / peak_bytes(sizes[1][name])
            print(
                f"| {name} | {' | '.join(f'{t * 1000:,.0f} ms' for t in times)} | "
                f"{times[2] / times[1]:.1f}x | {memory:.1f}x |",
                flush=True,
            )


def lasting():
    print(
        "\n| control changes | widgets | figures | stored fits | Python's memory "
        "|\n|---|---|---|---|---|"
    )
    rng, play, steps = (
        random.Random(0),
        sl.playground(preset="concrete", rows=100),
        sl.walkthrough(),
    )
    menus = [play.choices.menus[name] for name in ("matrix", "folds", "kind", "meta", "new_rows")]
    tracemalloc.start()
    for change in range(1, 501):
        if change % 5 == 0:
            play.new_split.click()
        elif change % 5 == 1:
            steps.weight.value = rng.uniform(55, 75)
        else:
            menu = rng.choice([*menus, steps.folds, steps.meta])
            menu.index = (menu.index + 1) % len(menu.options)
        if change in (50, 250, 500):
            gc.collect()
            counts = (
                len(ipywidgets.widgets.widget._instances),
                len(plt.get_fignums()),
                len(play._fits),
            )
            print(
                f"| {change} | {' | '.join(map(str, counts))} | "
                f"{tracemalloc.get_traced_memory()[0] / 1e6:.1f} MB |",
                flush=True,
            )
    tracemalloc.stop()


PARTS = {part.__name__: part for part in (clicking, fitting, starting, scaling, lasting)}

if __name__ == "__main__":
    os.environ["TQDM_DISABLE"] = "1"
    plt.switch_backend("Agg")
    print(
        f"{os.cpu_count()} cores, {platform.machine()}, Python {platform.python_version()}, "
        f"scikit-learn {sklearn.__version__}\n"
    )
    print("| what | ours | peer | ours ÷ peer | sooner |\n|---|---|---|---|---|")
    for name in sys.argv[1:] or PARTS:
        PARTS[name]()
