# The paper's fine-tuning set: 4,000 images in each category. Half are on their original background and half on grey,
# and each half is half in colour and half in grey. Build out/people and out/test first: no photograph of theirs is used.
#
#   stimkiln build recipes/maniquet2025-fine-tuning.yaml -o out/fine-tuning

extends: maniquet2025-test.yaml
name: maniquet2025-fine-tuning

canvas: {colour: rgb}
objects:
  per_category: all
  # Looser filters, since each category needs at least 1,000 objects and fire hydrants are scarce.
  min_area: 1000
  min_margin: 0
  max_fragments: none
  equalise_to: ../out/test
  avoid: [../out/people, ../out/test]

fine_tuning:
  images_per_category: 4000
  validation: 0.2
  # To mix in a manipulation: {control: 0.8, occlusion_many_small_blobs_low: 0.2}
  shares: {control: 1}

masks: null
