"""The tables that the benchmarks use: samples, generated tables, and public tables or their small stand-ins."""

import tempfile
from functools import cache
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sizes import IS_TINY

from surelens.core import read_table
from surelens.core.tables.samples import SAMPLES

_STAND_IN_ROWS = 150


def sample(name: str) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Load a sample's complete rows, with the classes as codes. For "breast_cancer" these are the papers' 683."""
    table = read_table(read_table(SAMPLES[name].path).frame.dropna(), SAMPLES[name].target)
    return table.X.to_numpy(dtype=float), table.y.cat.codes.to_numpy().astype(np.intp)


def make_table(rows: int, classes: int = 2) -> pd.DataFrame:
    """Generate ten numeric features, two categorical ones, and a noisy `outcome`, which for 0 classes is a number.

    Of two classes, a tenth of the rows contradict the rule. More classes are equally large bands of the number.
    """
    rng = np.random.default_rng(0)
    frame = pd.DataFrame(rng.normal(size=(rows, 10)).round(3)).add_prefix("x")
    frame = frame.assign(site=rng.choice(list("ABCDE"), rows), kind=rng.choice(["new", "old", "mixed"], rows))
    lean = frame["x0"] + frame["x1"] + frame["x2"] * frame["x3"] / 2 + (frame["site"] == "A")
    number = lean + rng.normal(size=rows) / 2
    if classes == 0:
        return frame.assign(outcome=number.round(3))
    if classes == 2:
        return frame.assign(outcome=np.where(number > 0, "yes", "no"))
    return frame.assign(outcome=pd.qcut(number, classes, labels=[f"class {code}" for code in range(classes)]))


def gaussian_classes(rows: int, features: int) -> pd.DataFrame:
    """Generate three overlapping Gaussian classes."""
    rng = np.random.default_rng(0)
    classes = rng.integers(3, size=rows)
    values = rng.normal(size=(rows, features)) + rng.normal(size=(3, features))[classes]
    return pd.DataFrame(values).add_prefix("x").assign(label=np.array(["a", "b", "c"])[classes])


def table_file(path: str | Path) -> Path:
    """Return a table's path. A tiny run gets a stand-in for the public table of that name."""
    return _stand_in_file(Path(path).name) if IS_TINY else Path(path)


def find_table(folder: str | Path, name: str) -> Path:
    """Return the path of the public table of that name, at any depth of a folder, or of its stand-in."""
    return _stand_in_file(name) if IS_TINY else next(Path(folder).rglob(name))


def pooled_mnist(path: Path) -> tuple[NDArray[np.float64], NDArray[np.intp]]:
    """Load MNIST, cropped by 3 pixels and averaged 2 × 2, to 121 features."""
    frame = pd.read_parquet(path)
    labels = frame.pop("label").to_numpy()
    pixels = frame.to_numpy().reshape(-1, 28, 28)[:, 3:25, 3:25]
    return pixels.reshape(-1, 11, 2, 11, 2).mean(axis=(2, 4)).reshape(-1, 121), labels


def _stand_in(name: str) -> pd.DataFrame:
    """Make a small table with the target of a public table, and with those of its columns that a benchmark names."""
    match name.partition(".")[0]:
        case "adult":
            frame = make_table(_STAND_IN_ROWS)[["x0", "x1", "site", "outcome"]]
            return frame.set_axis(["age", "hours-per-week", "workclass", "income"], axis=1)
        case "road_10k":
            return make_table(_STAND_IN_ROWS, 0)[["x0", "x1", "outcome"]].rename(columns={"outcome": "alt"})
        case "diamonds":
            return pd.read_csv(SAMPLES["diamonds"].path, nrows=2 * _STAND_IN_ROWS)
        case "pbc_visits":
            return pd.read_csv(SAMPLES["visits"].path).rename(columns={"relapse": "died"})
        case "mnist_train" | "mnist_test":
            X, y = sample("digits")
            rows = np.flatnonzero(y < 2)["test" in name :: 2]
            pixels = np.pad(
                15 * X[rows].reshape(-1, 8, 8).repeat(3, axis=1).repeat(3, axis=2), [(0, 0), (2, 2), (2, 2)]
            )
            return pd.DataFrame(pixels.reshape(len(rows), -1)).add_prefix("pixel").assign(label=y[rows])
    raise ValueError(f"{name} has no stand-in.")


@cache
def _scratch() -> tempfile.TemporaryDirectory:
    """The folder of the stand-ins, which lasts as long as this process."""
    return tempfile.TemporaryDirectory()


@cache
def _stand_in_file(name: str) -> Path:
    """Write a stand-in, in the format that its name says."""
    path = Path(_scratch().name) / name
    if path.suffix == ".parquet":
        _stand_in(name).to_parquet(path)
    else:
        _stand_in(name).to_csv(path, index=False)
    return path
