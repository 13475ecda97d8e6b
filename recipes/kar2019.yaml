# The kinds of synthetic image in Kar, Kubilius, Schmidt, Issa and DiCarlo (2019): grey objects, each moved, scaled and
# turned on an unrelated scene. The paper gives no ranges, and turned 3D models in depth too; the ranges here are ours.
# kar2019-coco.yaml adds its colour photographs.
#
#   stimkiln build recipes/kar2019.yaml -o out/set --set objects.from=MY_CUTOUTS --set scenes.from=MY_SCENES

name: kar2019
seed: 1
canvas: {size: 256, degrees: 8, background: 128, colour: grey}
objects:
  from:
    - {cutouts: ../data/objects}   # <category>/<name>.png
  size: 160
  equalise: none
scenes: {from: ../data/scenes}     # they should show none of the categories
masks: {from: stimuli, range: clip}

# greyscale changes nothing on this canvas. It keeps these conditions grey in a recipe that adds colour.
conditions:
  plain: []   # for the cv readout to train on; not in the paper
  view:
    - place: {x_deg: [-2, 2], y_deg: [-2, 2], size_deg: [2.5, 5], rotation_deg: [-90, 90]}
    - scene
    - greyscale
  small:
    - place: {x_deg: [-3, 3], y_deg: [-3, 3], size_deg: [1, 2], rotation_deg: [-90, 90]}
    - scene
    - greyscale
  blurred:
    - place: {x_deg: [-2, 2], y_deg: [-2, 2], size_deg: [2.5, 5], rotation_deg: [-90, 90]}
    - scene
    - greyscale
    - blur: {sd_deg: [0.03, 0.1]}
  deformed:
    - deform: {strength: [0.02, 0.06]}
    - place: {x_deg: [-2, 2], y_deg: [-2, 2], size_deg: [2.5, 5], rotation_deg: [-90, 90]}
    - scene
    - greyscale
  incomplete:
    - place: {x_deg: [-2, 2], y_deg: [-2, 2], size_deg: [2.5, 5], rotation_deg: [-90, 90]}
    - deletion: {hidden: 0.4, radius: [10, 40], tolerance: 0.02}
    - scene
    - greyscale
  occluded:   # the occluder is of another category, so an observer must be told which object to name
    - place: {x_deg: [-2, 2], y_deg: [-2, 2], size_deg: [2.5, 5], rotation_deg: [-90, 90]}
    - scene
    - occluder: {from: objects, hidden: [0.2, 0.5], rotation_deg: [-90, 90]}
    - greyscale
draws: {view: 5}
