"""Made data, and an independent route to the optimum, for the logistic tests."""

import numpy as np
from scipy import optimize, special

from wekalike import Attribute, Filter, Instances
from wekalike.filters import MultiFilter
from wekalike.runtime import trust
from wekalike.runtime.parallel import threads


def fitted(model, data):
    """Train, keeping the warnings in model.concerns."""
    with trust.collecting():
        model.buildClassifier(data)
    return model


def topics(model):
    return [concern.topic for concern in model.concerns]


def numeric(x, y, classes=2, weights=None):
    attributes = [*(Attribute(f"x{j}") for j in range(x.shape[1])), Attribute("y", map(str, range(classes)))]
    return Instances.from_numpy(np.column_stack([x, y]), attributes, target="y", weights=weights)


def noisy(rows=400, columns=4, classes=2, seed=0):
    """Return inputs, and classes that depend on them but overlap."""
    rng = np.random.default_rng(seed)
    x = rng.standard_normal((rows, columns))
    scores = x @ rng.standard_normal((columns, classes)) / columns**0.5 + rng.gumbel(size=(rows, classes))
    return x, scores.argmax(axis=1)


def design(data, filters=("ReplaceMissingValues", "Standardize", "NominalToBinary")):
    """Return the filtered inputs, classes and weights of the labelled rows, filter by filter."""
    data, chain = data.labelled(), MultiFilter(filters=filters)
    chain.setInputFormat(data)
    filtered = Filter.useFilter(data, chain)
    inputs = np.delete(filtered.to_numpy(), filtered.classIndex(), axis=1)
    return inputs, data.class_values().astype(int), data.weights


def optimum(x, y, weights, ridge):
    """Minimise summed log loss + ridge·Σb² with scipy: one score for two classes, else one per class."""
    labels, y = np.unique(y, return_inverse=True)
    truth, a = np.eye(len(labels))[y], np.column_stack([x, np.ones(len(x))])
    free = np.eye(len(labels))[1:] if len(labels) == 2 else np.eye(len(labels))

    def objective(flat):
        theta = flat.reshape(a.shape[1], -1)
        logs = special.log_softmax(a @ theta @ free, axis=1)
        gradient = a.T @ ((np.exp(logs) - truth) * weights[:, None]) @ free.T
        gradient[:-1] += 2 * ridge * theta[:-1]
        return ridge * (theta[:-1] ** 2).sum() - weights @ (logs * truth).sum(axis=1), gradient.ravel()

    options = {"maxiter": 20_000, "ftol": 1e-15, "gtol": 1e-8, "maxcor": 30}
    with threads.single_blas:
        return optimize.minimize(
            objective, np.zeros(a.shape[1] * len(free)), jac=True, options=options, method="L-BFGS-B"
        ).fun


def objective_of(model, data, ridge):
    """Compute the objective from the model's predictions, not from its own history."""
    data = data.labelled()
    chances = model.distributionsForInstances(data)[np.arange(len(data)), data.class_values().astype(int)]
    return ridge * (model.linear_model.weights**2).sum() - data.weights @ np.log(chances)


def second_class(model):
    """Return the filtered-scale weights and, last, the intercept of the second label against the first."""
    theta = np.column_stack([model.linear_model.weights, model.linear_model.intercepts])
    return theta[model.linear_model.present[1]] - theta[model.linear_model.present[0]]
