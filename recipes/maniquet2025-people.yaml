# The paper's set for people, drawn anew from COCO and ADE20K as downloaded: 80 objects under 17 conditions.
# The authors chose theirs by eye. Look at yours with `preview --ids`, and list the poor ones under `exclude`.
#
#   stimkiln build recipes/maniquet2025-people.yaml -o out/people

extends: maniquet2025.yaml
name: maniquet2025-people

objects:
  from:
    - coco: ../data/coco/annotations/instances_train2017.json
      images: ../data/coco/train2017
      rename: {fire hydrant: firehydrant}
      categories: [person, cat, bird, banana, firehydrant, bus]
    - ade20k: ../data/ADE20K_2021_17_01
      categories: [tree, building]
      licence: ADE20K terms of use (non-commercial research and education)
  categories: [person, cat, bird, tree, banana, firehydrant, bus, building]
  per_category: 10
  min_area: 5000
  min_margin: 2
  max_fragments: 1
  exclude: []

scenes:
  from: ../data/coco/val2017
  credits: ../data/coco/annotations/instances_val2017.json
  count: 500
