# The set as the released images measure, which is what people saw. Use this one to compare with their results.
# Each entry is a departure from the paper's text or from stimkiln's defaults.

extends: maniquet2025.yaml
name: maniquet2025-published

objects:
  edges: hard   # not anti-aliased
  # The released objects have longer sides of 300 to 350, and means and SDs within 6 of their average. Objects that
  # already measure so keep their pixels: preparing them a second time would change what people saw.
  size_tolerance: 50
  equalise_tolerance: 6

conditions:
  # Backgrounds average about 127 against the canvas's 100, and heavy ones have more contrast.
  clutter_light: [{clutter: {level: light, sd: 18.4, range: centre}}]
  clutter_heavy: [{clutter: {level: heavy, sd: 29.9, range: centre}}]

  # The band is a square, and each image is stretched to 0..255, which moves its mean.
  scrambling_highpass: [{scramble: {keep: high, cutoff_cpd: 1.5, band: square, range: stretch}}]
  scrambling_lowpass: [{scramble: {keep: low, cutoff_cpd: 1.5, band: square, range: stretch}}]

  # Deletion and blobs hide 20% and 60%. Apertures do hide 40% and 80%.
  occlusion_few_large_deletion_low: [{deletion: {hidden: 0.2, radius: [70, 299]}}]
  occlusion_few_large_deletion_high: [{deletion: {hidden: 0.6, radius: [70, 299]}}]
  occlusion_few_large_blobs_low: [{blobs: {hidden: 0.2, radius: [70, 299]}}]
  occlusion_few_large_blobs_high: [{blobs: {hidden: 0.6, radius: [70, 299]}}]
  occlusion_many_small_deletion_low: [{deletion: {hidden: 0.2, radius: [10, 39]}}]
  occlusion_many_small_deletion_high: [{deletion: {hidden: 0.6, radius: [10, 39]}}]
  occlusion_many_small_blobs_low: [{blobs: {hidden: 0.2, radius: [10, 39]}}]
  occlusion_many_small_blobs_high: [{blobs: {hidden: 0.6, radius: [10, 39]}}]
