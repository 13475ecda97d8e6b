# The two-choice task of Kar et al. (2019): a 100 ms target, a 100 ms blank, then two pictures to choose between.
#
#   stimkiln export SET --to jspsych --experiment recipes/kar2019-experiment.yaml -o out/web

experiment:
  timeline: {fixation_ms: 300, gap_ms: 0, target_ms: 100, unmasked_ms: 0, blank_ms: 100}
  response: two_pictures
  masked: none
  practice: 10
  degrees: 8
