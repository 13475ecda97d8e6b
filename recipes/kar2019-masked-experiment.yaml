# The backward masking of Kar et al. (2019), with the durations of its text. The caption of its figure has 134 for 167.
# Its masks were scrambled targets: build the set with masks: {from: stimuli}.

extends: kar2019-experiment.yaml
experiment:
  timeline: {target_ms: [34, 67, 100, 167, 267], mask_ms: 500}
  masked: all
  unmasked: none
