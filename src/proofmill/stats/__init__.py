"""Compares runs, experiments, models or methods on the same items, by paired tests.

The 95% interval of an accuracy, a share or a mean score is Wilson's, for an effective number of
items. That number is p(1 − p) divided by the variance of the mean p. For unrelated items that are
right or wrong, this gives the plain Wilson interval.

- The variance is the jackknife's, leaving out one cluster at a time. It is widened by Student's t
  with Satterthwaite's degrees of freedom, which are at most Kish's number of clusters less one.
- The interval is never narrower than it would be for unrelated items, with t for that many
  clusters. So repeats narrow it only where the answers differ.
- The effective number is at most the square of the number of items, so that a few equal scores do
  not suggest certainty.
- The interval is never wider than if the items of each cluster always agreed. That width is used if
  p is 0 or 1.
"""
