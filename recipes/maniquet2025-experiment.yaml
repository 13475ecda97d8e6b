# The experiment of Maniquet, Op de Beeck and Costantino (2025): a key for each category, 50 ms targets, and six groups.
# The paper's main text gives no keys, practice or blocks, so those are ours. With `groups: null`, any set will do.
#
#   stimkiln export out/people --to jspsych --experiment recipes/maniquet2025-experiment.yaml -o out/web

experiment:
  timeline: {fixation_ms: 500, gap_ms: [0, 300], target_ms: 50, mask_ms: 300, blank_ms: 200, limit_ms: 10000}
  response: keys
  repeats: all
  blocks: 4
  practice: 16
  degrees: 10
  groups:
    few_large: {unmasked: [control, occlusion_few_large_*]}
    few_large_masked: {unmasked: control, masked: [control, occlusion_few_large_*]}
    many_small: {unmasked: [control, occlusion_many_small_*]}
    many_small_masked: {unmasked: control, masked: [control, occlusion_many_small_*]}
    other: {unmasked: [control, clutter_*, scrambling_*]}
    other_masked: {unmasked: control, masked: [control, clutter_*, scrambling_*]}
