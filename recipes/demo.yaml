# The paper's conditions on the ray-traced objects and scenes that come with stimkiln.

extends: maniquet2025.yaml
name: demo
objects:
  from:
    - {cutouts: ../assets/objects}
scenes: {from: ../assets/scenes}
masks: {count: 8}
