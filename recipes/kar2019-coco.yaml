# The ten categories of Kar et al. (2019) from COCO: whole photographs in colour, and the objects cut out of them under
# the conditions of kar2019.yaml. There are 1,320 stimuli, as in the paper.

extends: kar2019.yaml
name: kar2019-coco
canvas: {colour: rgb}
objects:
  from:
    - {coco: ../data/coco/annotations/instances_train2017.json, images: ../data/coco/train2017}
  categories: [bear, elephant, person, apple, car, dog, chair, airplane, bird, zebra]
  per_category: 12
  min_area: 10000
  min_margin: 1
  max_fragments: 1
conditions:
  photograph: [{photograph: {fit: stretch}}]
draws: {view: 4}
