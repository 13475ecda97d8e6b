# The 17 conditions of Maniquet, Op de Beeck and Costantino (2025) as the paper describes them: 40% and 80% hidden.
# What people saw differs: see maniquet2025-published.yaml.
#
#   stimkiln build recipes/maniquet2025.yaml -o out/set --set objects.from=MY_CUTOUTS --set scenes.from=MY_SCENES

name: maniquet2025
seed: 1
canvas: {size: 700, degrees: 10, background: 100, colour: grey}
objects:
  from:
    - {cutouts: ../data/objects}   # <category>/<name>.png; the paper has 10 in each of 8 categories
  size: 350
  equalise: histogram
scenes: {from: ../data/scenes}     # the paper has 500 from COCO
masks: {count: 80, mean: 100, sd: 35, range: clip}   # all equally strong, however dark or dull their scenes

conditions:
  control: []
  clutter_light: [{clutter: {level: light}}]
  clutter_heavy: [{clutter: {level: heavy}}]
  scrambling_highpass: [{scramble: {keep: high, cutoff_cpd: 1.5}}]
  scrambling_lowpass: [{scramble: {keep: low, cutoff_cpd: 1.5}}]
  occlusion_few_large_deletion_low: [{deletion: {hidden: 0.4, radius: [70, 299]}}]
  occlusion_few_large_deletion_high: [{deletion: {hidden: 0.8, radius: [70, 299]}}]
  occlusion_few_large_blobs_low: [{blobs: {hidden: 0.4, radius: [70, 299]}}]
  occlusion_few_large_blobs_high: [{blobs: {hidden: 0.8, radius: [70, 299]}}]
  occlusion_few_large_partial_viewing_low: [{apertures: {hidden: 0.4, radius: [70, 299]}}]
  occlusion_few_large_partial_viewing_high: [{apertures: {hidden: 0.8, radius: [70, 299]}}]
  occlusion_many_small_deletion_low: [{deletion: {hidden: 0.4, radius: [10, 39]}}]
  occlusion_many_small_deletion_high: [{deletion: {hidden: 0.8, radius: [10, 39]}}]
  occlusion_many_small_blobs_low: [{blobs: {hidden: 0.4, radius: [10, 39]}}]
  occlusion_many_small_blobs_high: [{blobs: {hidden: 0.8, radius: [10, 39]}}]
  occlusion_many_small_partial_viewing_low: [{apertures: {hidden: 0.4, radius: [10, 39]}}]
  occlusion_many_small_partial_viewing_high: [{apertures: {hidden: 0.8, radius: [10, 39]}}]
