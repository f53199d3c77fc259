from lrcore.estimator import LogisticRegression
