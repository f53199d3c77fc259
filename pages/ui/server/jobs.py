"""Training that takes long enough to be watched. It runs beside the page, so a rerun need not wait for it."""

import math
import time
from concurrent.futures import Future

from lrcore import Experiment, limits
from lrcore.data.prepare import Dataset
from lrcore.optim.trace import Recorder, Stop, Trace
from lrcore.run import fit
from pages.ui.server import scheduler

ABANDONED = 5.0  # seconds without a look from its visitor


class Job:
    def __init__(self, experiment: Experiment, dataset: Dataset) -> None:
        self.experiment = experiment
        self.so_far: Trace | None = None
        self.stopped = False  # by its visitor, who keeps what there is
        self.gave_up = False  # because nobody was looking
        self.seen = self._published = time.monotonic()
        self.result: Future[Trace] = scheduler.start_job(lambda: self._train(dataset))

    def cancel(self) -> None:
        self.seen = -math.inf
        self.result.cancel()

    def _train(self, dataset: Dataset) -> Trace:
        return fit(self.experiment, dataset, limits.SECONDS, self._watch).trace

    def _watch(self, recorder: Recorder) -> bool:
        if time.monotonic() - self._published > 0.2:
            self.so_far, self._published = recorder.trace(Stop.RUNNING), time.monotonic()
        scheduler.long_jobs.give_way()
        self.gave_up = not self.stopped and time.monotonic() - self.seen > ABANDONED
        return self.stopped or self.gave_up
