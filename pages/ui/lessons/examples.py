"""Three classic textbook runs, as presets."""

from lrcore import Experiment
from lrcore.data.builtin import ABOUT

# The first two recipes use a rate of 0.1 on the summed gradient, which on the mean gradient is 0.1 x the row count.
BREAST_CANCER = Experiment(dataset="breast_cancer", stratify=False, learning_rate=39.8, iterations=100)
IRIS = Experiment(dataset="iris", stratify=False, learning_rate=10.5, iterations=100)
TWO_IRISES = Experiment(
    dataset="iris_binary",
    features=ABOUT["iris_binary"].showcase,
    scaling="none",
    test_share=0.25,
    stratify=False,
    learning_rate=0.01,
    iterations=10_000,
)
EXAMPLES = {"Breast cancer, sigmoid": BREAST_CANCER, "Iris, softmax": IRIS, "Two irises, 10,000 steps": TWO_IRISES}
