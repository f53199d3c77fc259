"""The loss over a plane in weight space, with the paths of runs across it."""

from dataclasses import dataclass

import numpy as np

from lrcore.analysis.history import objective_at
from lrcore.model import Floats
from lrcore.model.cost import work
from lrcore.model.objective import Objective
from lrcore.optim.sampling import sample

GRID = 45
WORK = 200_000  # for each grid point; a larger table is sampled
EXACT_WORK = 10 * WORK  # with only two parameters the picture is the whole objective, which is worth more
LEAST_ROWS = 200
LEAST_REACH = 1e-6  # a run that starts at the goal still gets a plane
HALF_WIDTH = 0.7  # of the picture, as a share of the paths' extent
PLANE_POINTS = 200  # about this many points of the paths choose the second axis
NUDGE = 1e-5  # the step for differences of the gradient
TINY = 1e-300  # keeps a division by zero away


@dataclass(frozen=True, eq=False)
class Landscape:
    across: Floats
    up: Floats
    loss: Floats  # [up, across]
    paths: list[Floats]  # each (frames, 2)
    goal: Floats
    exact: bool  # the model has only these two parameters
    held: float  # the share of the paths' squared distance from the goal that lies in the plane
    stretch: float  # how many times longer than wide the valley is, at the goal
    cases: int

    def heights(self, points: Floats) -> Floats:
        """The surface's height under each point; NaN outside it."""
        from scipy.interpolate import interpn  # slow to import, and only the 3D view needs it

        return interpn((self.up, self.across), self.loss, points[:, ::-1], bounds_error=False)


def landscape(objective: Objective, paths: list[Floats], goal: Floats) -> Landscape:
    """Both axes have the same scale, so a stretched valley looks stretched."""
    exact = objective.size == 2
    budget = EXACT_WORK if exact or objective.sparse else WORK  # a sample lacks the rare words, so its valley moves
    part = sample(objective, max(LEAST_ROWS, objective.rows * budget // work(objective)))
    flat, end = [path.reshape(len(path), -1) for path in paths], goal.ravel()
    reach = max(LEAST_REACH, *(float(np.linalg.norm(path[0] - end)) for path in flat))
    offsets = np.concatenate(flat) - end
    # A run that flew off still shows its direction, but must not set the scale.
    offsets *= 2 * reach / np.maximum(np.linalg.norm(offsets, axis=1, keepdims=True), 2 * reach)
    if exact:
        basis, origin = np.eye(2), np.zeros(2)
    else:
        basis, origin = _plane(end - flat[0][0], offsets), end

    centre = (end - origin) @ basis.T
    seen = np.vstack([offsets @ basis.T, [0, 0]]) + centre
    half = HALF_WIDTH * max(float(np.ptp(seen, axis=0).max()), reach)
    across, up = (middle + np.linspace(-half, half, GRID) for middle in (seen.min(axis=0) + seen.max(axis=0)) / 2)

    def loss_at(points: Floats) -> Floats:
        return objective_at(part, (origin + points @ basis).reshape(-1, *objective.shape))

    loss = np.array([loss_at(np.column_stack([across, np.full(GRID, height)])) for height in up])
    held = float(((offsets @ basis.T) ** 2).sum() / max((offsets**2).sum(), TINY))
    projected = [(path - origin) @ basis.T for path in flat]
    return Landscape(across, up, loss, projected, centre, exact, held, _stretch(part, goal, basis), int(part.cases))


def _plane(heading: Floats, offsets: Floats) -> Floats:
    """The line from the start to the goal, and the direction in which the paths stray farthest from it."""
    first = np.linalg.qr(heading[:, None])[0][:, 0]
    first *= np.sign(first @ heading) or 1.0
    astray = offsets[:: max(1, len(offsets) // PLANE_POINTS)]
    astray = astray - np.outer(astray @ first, first)
    second = np.linalg.eigh(astray @ astray.T)[1][:, -1] @ astray
    return np.array([first, np.linalg.qr(np.column_stack([first, second]))[0][:, 1]])


def _stretch(objective: Objective, goal: Floats, basis: Floats) -> float:
    """From the curvature along the plane, found by differences of the gradient."""
    nudge = NUDGE / max(1.0, float(abs(objective.units).max()))
    here = objective.evaluate(goal).gradient
    turned = np.array([objective.evaluate(goal + nudge * axis.reshape(goal.shape)).gradient - here for axis in basis])
    least, most = np.linalg.eigvalsh(turned.reshape(2, -1) @ basis.T)
    return float(np.sqrt(most / least)) if least > 0 else np.inf
