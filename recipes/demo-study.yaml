# A small study that needs no download: its networks are untrained.
#
#   stimkiln run recipes/demo-study.yaml -o out/demo

sets:
  demo: demo.yaml
models: [cornet_z, cornet_rt, resnet18]
weights: random
seeds: 1
