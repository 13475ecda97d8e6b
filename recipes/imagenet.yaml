# ImageNet's training images as a set to pretrain on. It takes about 340 GB, and has been built only from a few images.
# Each is cut to its central square, so training's random crops lie within that, and not within the whole photograph.
#
#   stimkiln build recipes/imagenet.yaml -o data/imagenet

canvas: {size: 256, colour: rgb}
objects:
  from: [{photographs: ../data/ILSVRC2012/train}]
  size: 256
  equalise: none
  damaged: skip
conditions:
  photograph: [photograph]
