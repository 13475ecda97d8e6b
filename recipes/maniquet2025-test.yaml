# The paper's set for testing networks: 800 objects under 17 conditions. They include the 80 that people see.
# Build out/people first, whose equalisation target this takes.
#
#   stimkiln build recipes/maniquet2025-test.yaml -o out/test

extends: maniquet2025-people.yaml
name: maniquet2025-test

objects:
  per_category: 100
  equalise_to: ../out/people

output: {size: 224}
