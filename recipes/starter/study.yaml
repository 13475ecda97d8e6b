# A study builds sets, runs networks over them, and writes a report. Paths start from this file's folder.
#
#   stimkiln run study.yaml -o out    # then open out/report/index.html
#
# After a change, give the same command: it redoes only what the change affects.

sets:
  test: recipe.yaml

models: [cornet_z, resnet18]   # `stimkiln models` lists them
# Or give each its own settings. Here a recurrent network responds at each of 8 time steps:
# models: {resnet18: {}, cornet_rt: {eval: {steps: 8}}}

# Untrained networks need no download, and show only that everything works. FOR REAL RESULTS, write `pretrained`,
# which downloads public ImageNet checkpoints, or name files of your own, such as "weights/{model}.pth".
weights: random
seeds: 1   # how many times to draw random weights, or to fine-tune

eval:
  readout: cv   # a linear classifier on each network's features, tested on objects that it was not fitted to

# report: {human: trials.csv}   # people's trials, to compare the networks with

# slurm: {partition: gpu, time: "2:00:00"}   # options of sbatch, for `stimkiln run --slurm`
