# A recipe says how to make a stimulus set. Paths start from this file's folder.
#
#   stimkiln preview recipe.yaml -o conditions.png    # a few objects under every condition
#   stimkiln build recipe.yaml -o set                 # the set alone; study.yaml also runs networks on it
#   stimkiln ops                                      # every operation, source and key

name: starter
seed: 1   # decides all that is random, so the same recipe gives the same pixels

objects:
  from:
    # YOUR OBJECTS: put your folder in the place of samples/objects. It holds <category>/<name>.png, each an object
    # on a transparent background.
    - {cutouts: samples/objects}
    # Or, in the place of that line, photographs with their outlines:
    # - {masks: masks, images: photographs}          # each holds <category>/<name>; a mask is white on black
    # - {coco: instances.json, images: photographs}  # from COCO or a labelling tool
    # Or whole photographs, with no outlines:
    # - {photographs: photographs}                   # <category>/<name>.jpg
  # categories: [cat, bus]   # default: all that are found
  # per_category: 10         # default: all
  size: 350                  # the object's longer side on the canvas, in pixels
  equalise: histogram        # gives all objects the same luminance: histogram, mean_sd or none

# YOUR SCENES: a folder of any photographs, for clutter and backward masks.
scenes: {from: samples/scenes}

canvas:
  size: 700         # in pixels
  degrees: 10       # of visual angle, on your screen; cycles per degree follow from it
  background: 100   # a grey level from 0 to 255
  colour: grey      # or rgb

# Every object is shown under every condition. Each is a list of operations, done in order.
conditions:
  control: []
  clutter: [{clutter: {level: heavy}}]                         # on one of the busiest scenes, phase-scrambled
  blobs: [{blobs: {hidden: 0.4, radius: [10, 39]}}]            # 40% covered by discs; the radii are in pixels
  apertures: [{apertures: {hidden: 0.8, radius: [70, 299]}}]   # 20% seen through holes
  low_pass: [{scramble: {keep: low, cutoff_cpd: 1.5}}]         # phases above 1.5 cycles per degree are scrambled

# masks: {count: 20}    # backward masks, for experiments and for recurrent networks
# output: {size: 224}   # smaller files, if only networks will see them
