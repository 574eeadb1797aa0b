"""Usage: peers.py NAME NOISY REPEATS FOLDER...

Each peer gets inputs in the unit box and standardised values, and is told whether there is noise.
"""

import contextlib
import functools
import io
import sys
import time
import warnings
from collections.abc import Callable
from pathlib import Path

import numpy

Predictor = Callable[[numpy.ndarray], tuple[numpy.ndarray, numpy.ndarray]]


def scikit_learn(smoothness: float, x: numpy.ndarray, y: numpy.ndarray, noisy: bool) -> Predictor:
    from sklearn.gaussian_process import GaussianProcessRegressor, kernels

    lengths = numpy.ones(x.shape[1])
    shape = kernels.Matern(lengths, nu=smoothness) if smoothness < numpy.inf else kernels.RBF(lengths * 0.3)
    kernel = kernels.ConstantKernel() * shape
    model = GaussianProcessRegressor(kernel + kernels.WhiteKernel(0.1) if noisy else kernel).fit(x, y)

    def predict(q: numpy.ndarray) -> tuple[numpy.ndarray, numpy.ndarray]:
        mean, deviation = model.predict(q, return_std=True)
        return mean, deviation**2

    return predict


def george_fit(x: numpy.ndarray, y: numpy.ndarray, noisy: bool) -> Predictor:
    import george
    import scipy.optimize

    kernel = 1.0 * george.kernels.Matern52Kernel(numpy.ones(x.shape[1]), ndim=x.shape[1])
    model = george.GP(kernel, white_noise=numpy.log(0.1 if noisy else 1e-10), fit_white_noise=noisy)
    model.compute(x)

    def loss(parameters: numpy.ndarray) -> tuple[float, numpy.ndarray]:
        model.set_parameter_vector(parameters)
        value = model.log_likelihood(y, quiet=True)
        return -value if numpy.isfinite(value) else 1e25, -model.grad_log_likelihood(y, quiet=True)

    start = model.get_parameter_vector()
    found = scipy.optimize.minimize(loss, start, jac=True, method="L-BFGS-B", bounds=[(-14, 14)] * len(start))
    model.set_parameter_vector(found.x)
    return lambda q: model.predict(y, q, return_var=True)


def smt_fit(x: numpy.ndarray, y: numpy.ndarray, noisy: bool) -> Predictor:
    from smt.surrogate_models import KRG

    model = KRG(print_global=False, eval_noise=noisy, hyper_opt="Cobyla", n_start=1)
    model.set_training_values(x, y)
    model.train()
    return lambda q: (model.predict_values(q).ravel(), model.predict_variances(q).ravel())


PEERS = {
    "scikit-learn": functools.partial(scikit_learn, 2.5),
    "scikit-learn RBF": functools.partial(scikit_learn, numpy.inf),
    "george": george_fit,
    "SMT": smt_fit,
}


def do_job(name: str, noisy: bool, repeats: int, folder: Path) -> None:
    x, y, q = (numpy.loadtxt(folder / part, ndmin=2) for part in "xyq")
    low, width, y = x.min(0), numpy.ptp(x, axis=0), y.ravel()
    seconds = []
    for _ in range(repeats):
        started = time.perf_counter()
        predict = PEERS[name]((x - low) / width, (y - y.mean()) / y.std(), noisy)
        fitted = time.perf_counter()
        mean, variance = predict((q - low) / width)
        seconds.append([fitted - started, time.perf_counter() - fitted])
    rows = numpy.column_stack([mean * y.std() + y.mean(), variance * y.var()])
    numpy.savetxt(folder / name, numpy.vstack([numpy.min(seconds, axis=0), rows]))


def main(name: str, noisy: str, repeats: str, *folders: str) -> None:
    warnings.simplefilter("ignore")
    with contextlib.redirect_stdout(io.StringIO()):
        # A first small fit keeps imports out of the times.
        PEERS[name](numpy.linspace(0, 1, 5)[:, None], numpy.array([0.0, 1, 0, -1, 0]), False)
        for folder in folders:
            do_job(name, noisy == "1", int(repeats), Path(folder))


if __name__ == "__main__":
    main(*sys.argv[1:])
