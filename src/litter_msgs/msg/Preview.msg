# A small picture with what was found in it, sent a few times a second so that it fits a tether.

# In the input's own pixels. A sonar's `echoes` are left out.
litter_msgs/Segmentation segmentation
# The whole input, scaled down.
uint8[] jpeg
# For each instance, the id of the target that it shows, listed or rejected; 0 if none.
uint32[] target_ids
