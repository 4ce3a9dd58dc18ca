"""The sureness paper's Tables 7 and 8, with the model `cnn` on MNIST.

    .venv/bin/python benchmarks/cnn.py FOLDER [7 | 8 ...]

FOLDER holds mnist_train.parquet and mnist_test.parquet. The baseline is scikit-learn's network without convolutions.
"""

import time

import pandas as pd
from data import find_table
from sizes import arguments, sized
from sklearn.neural_network import MLPClassifier

from surelens.core import measure_sureness
from surelens.core.models.cnn import ConvolutionalClassifier
from surelens.core.tables.pictures import reduced

EPOCHS = sized(5, 1)
RUNS = sized(5, 1)
STEP = 100


def mnist(folder, part, *, small):
    """Load the pixels and labels of one part of MNIST, reduced if `small`."""
    frame = pd.read_parquet(find_table(folder, f"mnist_{part}.parquet"))
    labels = frame.pop("label").to_numpy()
    pixels = frame.to_numpy(dtype="float32") / 255
    return reduced(pixels, 28) if small else pixels, labels


def table_7(folder):
    """Print the test accuracy of the CNN and of the baseline, on reduced and on full images."""
    for small in sized((True, False), [True]):
        train, test = (mnist(folder, part, small=small) for part in ("train", "test"))
        for model in (ConvolutionalClassifier(EPOCHS, 0), MLPClassifier(max_iter=EPOCHS, random_state=0)):
            start = time.perf_counter()
            score = model.fit(*train).score(*test)
            print(
                f"{train[0].shape[1]} pixels, {type(model).__name__}: {score:.2%}, {time.perf_counter() - start:.0f} s",
                flush=True,
            )


def table_8(folder):
    """Print the size and score at which each growing run of the CNN stops."""
    train, test = (mnist(folder, part, small=True) for part in ("train", "test"))
    found = measure_sureness("cnn", *train, test=test, preset="paper", step=STEP, splits=RUNS, random_state=0)
    print(f"{[(run.size, run.score) for run in found.runs]}; {found.fits} fits in {found.seconds:.0f} s")


if __name__ == "__main__":
    folder, *tables = arguments(tiny="FOLDER")
    for table in tables or "78":
        {"7": table_7, "8": table_8}[table](folder)
