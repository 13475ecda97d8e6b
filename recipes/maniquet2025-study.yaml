# The study of Maniquet, Op de Beeck and Costantino (2025): 15 networks, each fine-tuned with 20 seeds and tested on
# 13,600 stimuli. It needs COCO, ADE20K, ImageNet's training images as a set, and the participants' trials.
#
#   stimkiln build recipes/imagenet.yaml -o data/imagenet
#   stimkiln fetch maniquet2025 -o data/maniquet2025
#   stimkiln run recipes/maniquet2025-study.yaml -o out/study --slurm

sets:
  imagenet: {built: ../data/imagenet}
  test:
    # The manipulations that their participants saw, on 800 objects drawn anew.
    extends: maniquet2025-published.yaml
    name: maniquet2025-test
    objects:
      from: &sources
        - coco: ../data/coco/annotations/instances_train2017.json
          images: ../data/coco/train2017
          rename: {fire hydrant: firehydrant}
          categories: [person, cat, bird, banana, firehydrant, bus]
        - ade20k: ../data/ADE20K_2021_17_01
          categories: [tree, building]
          licence: ADE20K terms of use (non-commercial research and education)
      categories: [person, cat, bird, tree, banana, firehydrant, bus, building]
      per_category: 100
      min_area: 5000
      min_margin: 2
      max_fragments: 1
      size_tolerance: 0
      equalise_tolerance: 0
    scenes: {from: ../data/coco/val2017, credits: ../data/coco/annotations/instances_val2017.json, count: 500}
    output: {size: 224}
  fine_tuning:
    extends: maniquet2025-fine-tuning.yaml
    objects: {from: *sources, edges: hard, equalise_to: test, avoid: [test]}

pretraining: {set: imagenet, seed: 42}
fine_tuning: {set: fine_tuning}
seeds: 20
eval: {set: test, readout: head}

models:
  cornet_z:
  cornet_v1v1:
  cornet_itit:
  cornet_rt:
  cornet_t:
  cornet_lt:
  cornet_d:
  cornet_s: {weights: pretrained, pretraining: null}   # the only one that the authors did not pretrain themselves
  b:
  bl:
  bt:
  blt:
  bd:
  vgg11_bn_small:
  vgg16_bn:

report: {human: ../data/maniquet2025/human.csv, min_accuracy: 0.7}

# Add your cluster's partition and account. The times and memory are guesses: none of this has been measured.
slurm:
  cpus_per_task: 8
  mem: 32G
  time: "4:00:00"
  pretraining: {gres: "gpu:1", time: "4-00:00:00"}
  model: {gres: "gpu:1", time: "12:00:00"}
