"""Correct answers to every coding problem, written unlike the masters' own.

They use other factorisations, other orders of arithmetic and other tie-breaks. The tests hand this
file in as a student's code.
"""

import itertools
import math

import numpy as np


def inverse_norms(X, M):
    return [math.sqrt(x @ np.linalg.inv(M) @ x) for x in X]


def samples_needed(m, L, epsilon, p):
    fails = lambda n: 2 * m * math.exp(-2 * n * epsilon**2 / L**2) > p  # noqa: E731
    return next(itertools.dropwhile(fails, itertools.count(1)))


def look_ahead(P, f, k):
    return np.linalg.matrix_power(P, k) @ f


def recover_model(phi, ask):
    """Ask about each pair that raises the rank, from the last pair to the first."""
    basis, replies = [], []
    for s, a in reversed(list(np.ndindex(phi.shape[:2]))):
        if np.linalg.matrix_rank([*basis, phi[s, a]], tol=1e-9) > len(basis):
            basis.append(phi[s, a])
            replies.append(np.append(*ask(s, a)))
    solution = np.linalg.lstsq(basis, replies, rcond=None)[0].T
    return solution[:-1], solution[-1]


def optimal_weights(phi, psi, theta):
    if len(theta) == 1:
        return theta
    later = optimal_weights(phi[1:], psi[1:], theta[1:])
    theta[0] += np.einsum("sd,s->d", psi[0], np.max(phi[1] @ later[0], axis=1))  # in place
    return np.vstack([theta[0], later])


def mean_features(phi, psi, d0, policy):
    m = [(d0[:, None, None] * policy[0][..., None] * phi[0]).sum(axis=(0, 1))]
    for h in range(1, len(phi)):
        m.append(np.einsum("sa,sai,sj->ij", policy[h], phi[h], psi[h - 1]) @ m[-1])
    return m


def optimistic_q(phi, X, y, beta, ridge):
    inverse, k = np.linalg.inv(ridge * np.eye(len(X)) + X @ X.T), phi @ X.T
    squares = ((phi**2).sum(-1) - (k @ inverse * k).sum(-1)) / ridge
    return k @ inverse @ y + beta * squares**0.5


class MyUCBLSVI:
    """Keeps sums instead of the history, and breaks ties at random."""

    def __init__(self, beta, ridge=1.0):
        self.beta, self.ridge = beta, ridge

    def start(self, features, rng):
        H, S, A, d = features.shape
        self.features, self.rng, self.q = features, rng, np.zeros((H, S, A))
        self.inverse = np.array([np.eye(d) / self.ridge] * H)
        self.sums = np.zeros((H, d, S + 1))
        return self

    def plan(self):
        H, S, _ = self.q.shape
        v = np.zeros(S)
        for h in range(H - 1, -1, -1):
            phi, w = self.features[h], self.inverse[h] @ self.sums[h] @ np.append(v, 1)
            squares = np.einsum("sai,ij,saj->sa", phi, self.inverse[h], phi)
            self.q[h] = self.beta * np.sqrt(squares) + phi @ w
            v = self.q[h].clip(max=H).max(axis=1)
        return (self.q + 1e-11 * self.rng.random(self.q.shape)).argmax(axis=-1).tolist()

    def observe(self, states, actions, rewards):
        for h, action in enumerate(actions):
            x = self.features.at(h, states[h], action)
            g = self.inverse[h] @ x
            self.inverse[h] -= np.outer(g, g) / (1 + g @ x)
            self.sums[h, :, states[h + 1]] += x
            self.sums[h, :, -1] += rewards[h] * x


def prediction_weights(X, x, c, p):
    alpha = np.linalg.solve(np.eye(len(X)) + X @ X.T, X @ x)
    return alpha, math.sqrt(((2 * c * alpha) ** 2).sum() * math.log(2 / p) / 2)


def bound_path(X, eta, c, p):
    inverse, log_det, Z, rho = np.eye(X.shape[1]), 0.0, [], []
    for k in range(len(X) + 1):
        total = eta[:k] @ X[:k]
        Z.append(math.sqrt(total @ inverse @ total))
        rho.append(math.sqrt(c * c * (log_det + math.log(p**-2))))
        if k < len(X):
            g = inverse @ X[k]
            log_det += math.log1p(g @ X[k])
            inverse -= np.outer(g, g) / (1 + g @ X[k])
    return Z, rho


def separated_net(values, epsilon):
    """Farthest point first, from the last row."""
    net = [len(values) - 1]
    while (far := np.abs(values[:, None] - values[net]).max(2).min(1)).max() > epsilon:
        net.append(far.argmax())
    return np.array(net)


def worst_value(X, rewards, next_states, psi, theta, H):
    inverse = np.linalg.inv(np.eye(len(theta)) + X.T @ X)

    def error(vertex):
        V = np.array(vertex)
        w = theta + psi.T @ V
        shifted = X.T @ (rewards + V[next_states] - X @ w) - w
        return math.sqrt(shifted @ inverse @ shifted)

    return max((error(V), V) for V in itertools.product([H, 0], repeat=len(psi)))


def least_betas(phi, X, y, theta):
    """Bisection on the definitions."""
    fit, truth = optimistic_q(phi, X, y, 0, 1), phi @ theta
    u = optimistic_q(phi, X, 0 * y, 1, 1)

    def least(holds):
        low, high = 0.0, 1000.0
        for _ in range(45):
            middle = (low + high) / 2
            low, high = (low, middle) if holds(middle).all() else (middle, high)
        return high

    return [
        least(lambda beta: abs(fit - truth) <= beta * u),
        least(lambda beta: fit + beta * u >= truth),
        least(lambda beta: (fit + beta * u).max(1) >= truth.max(1)),
    ]


def episode_ledger(P, R, q, states, actions, rewards):
    def v(h, s):
        return 0 if h == len(q) else min(len(q), max(q[h, s]))

    rho, xi = [], []
    for h, (s, a) in enumerate(zip(states, actions, strict=False)):
        backup = R[h, s, a] + sum(p * v(h + 1, t) for t, p in enumerate(P[h, s, a]))
        rho.append(v(h, s) - backup)
        xi.append(backup - v(h + 1, states[h + 1]) - rewards[h])
    return np.array([rho, xi])


def late_widths(X, D):
    seen = [X[: max(0, t - D)] for t in range(len(X))]
    grams = [np.eye(X.shape[1]) + rows.T @ rows for rows in seen]
    return [inverse_norms([x], gram)[0] for x, gram in zip(X, grams, strict=True)]


def regret_certificate(visited, beta, delta):
    T, H, d = visited.shape
    azuma = (math.log(2 / delta) / 2) ** 0.5
    total = np.sum([late_widths(rows, 0) for rows in visited.swapaxes(0, 1)])
    kappa = (d * math.log(1 + T / d) + d) ** 0.5 + azuma
    return 2 * beta * total + 2 * beta * H * T**0.5 * azuma, 2 * beta * H * T**0.5 * kappa


def repaired_a():
    class Mine(SuspectA):  # noqa: F821
        """A docstring is not an override."""

        def record(self, h, s, a, r, s_next):
            x, inverse = self.phi[h, s, a], self.memory[h][0].copy()
            super().record(h, s, a, r, s_next)
            self.memory[h][0][:] = np.linalg.inv(np.linalg.inv(inverse) + np.outer(x, x))

    return Mine


def repaired_b():
    class Mine(SuspectB):  # noqa: F821
        def fit(self, h, v):
            gram, log = self.memory[h]
            totals = np.zeros((self.S, self.A))
            for s, a, r, s_next in reversed(log):
                totals[s, a] += r + v[s_next]
            return self.phi[h] @ np.linalg.inv(gram) @ np.tensordot(totals, self.phi[h])

    return Mine


def repaired_c():
    class Mine(SuspectC):  # noqa: F821
        def width(self, h):
            return np.array([inverse_norms(rows, self.gram(h)) for rows in self.phi[h]])

    return Mine


def repaired_d():
    class Mine(SuspectD):  # noqa: F821
        def choose(self, h):
            return [max(reversed(range(self.A)), key=row.__getitem__) for row in self.q[h]]

    return Mine


def uncertainty_after(phi, X, mu):
    """Invert each pair's own matrix."""
    rows = phi.reshape(-1, phi.shape[-1])
    grams = np.eye(rows.shape[1]) + X.T @ X + rows[:, :, None] * rows[:, None]
    moment = rows.T * mu.ravel() @ rows
    return (np.linalg.inv(grams) * moment).sum(axis=(1, 2)).reshape(mu.shape)


class Forgetful:
    """Keeps a discounted count and reward for each transition met, and breaks ties to the right."""

    def __init__(self, beta, alpha):
        self.beta, self.alpha = beta, alpha

    def start(self, features, rng):
        self.features, self.rng, self.met = features, rng, {}
        return self

    def plan(self):
        H, S, A, d = self.features.shape
        self.q, v = np.empty((H, S, A)), np.zeros((H + 1, S))
        for h in range(H)[::-1]:
            phi = self.features[h]
            mine = [(*key[1:], *sums) for key, sums in self.met.items() if key[0] == h]
            s, a, later, count, paid = np.reshape(mine, (-1, 5)).T
            X, y = phi[s.astype(int), a.astype(int)], paid + count * v[h + 1, later.astype(int)]
            gram = np.eye(d) + X.T * count @ X
            widths = np.linalg.norm(phi @ np.linalg.inv(np.linalg.cholesky(gram)).T, axis=-1)
            self.q[h] = phi @ np.linalg.solve(gram, y @ X) + self.beta * widths
            v[h] = self.q[h].max(axis=1).clip(max=H)
        return A - 1 - self.q[..., ::-1].argmax(axis=-1)

    def observe(self, states, actions, rewards):
        self.met = {key: (self.alpha * n, self.alpha * r) for key, (n, r) in self.met.items()}
        for h, reward in enumerate(rewards):
            key = h, states[h], actions[h], states[h + 1]
            count, paid = self.met.get(key, (0, 0))
            self.met[key] = count + 1, paid + reward
