# What the zero_shot camera model looks for. Copy this file and name the copy in `vocabulary`.
format_version: 1

# A class is reported for whatever looks like one of its prompts.
classes:
  plastic:
    - a plastic bottle
    - a plastic bag
    - a torn white plastic bag
    - a black garbage bag
    - a crumpled plastic sheet
    - a snack wrapper
    - a plastic cup
    - a plastic container
    - a bottle cap
    - a plastic straw
    - a piece of plastic trash
    - a piece of styrofoam
  metal:
    - a drink can
    - a crushed aluminium can
    - a rusty tin can
    - a piece of scrap metal
    - a metal drum
  glass:
    - a glass bottle
    - a glass jar
  rubber:
    - a car tire
    - a rubber boot
    - a rubber glove
  wood:
    - a wooden plank
    - a sunken log
  rope:
    - a rope
    - a coil of rope
    - a tangled fishing line
  net:
    - a fishing net
  trap:
    - a fish trap cage
  chain:
    - a metal chain
    - a rusty chain
  fabric:
    - a piece of cloth
    - discarded clothing
    - a sack
    - a shoe
  paper:
    - a drink carton
    - a cardboard box
    - a paper cup
    - a piece of paper
    - a cigarette butt
  other:
    - a piece of litter
    - trash on the seafloor
    - marine debris

# Whatever looks more like one of these is not reported. List all that the camera often sees.
distractors:
  # The scene
  - sand
  - the muddy seabed
  - an empty seafloor
  - sand ripples
  - open water
  - murky water
  - darkness
  - a shadow
  - a glare of light
  - marine snow
  - bubbles
  - a rock
  - a boulder
  - pebbles
  - a rocky seabed
  - a hole in the mud
  # Life
  - a fish
  - a deep sea fish
  - an eel
  - a shark
  - a ray
  - a fish tail
  - a crab
  - a shrimp
  - a starfish
  - a brittle star
  - a sea urchin
  - a sea cucumber
  - a sea anemone
  - a jellyfish
  - an octopus
  - a squid
  - a sea turtle
  - a seashell
  - a sea sponge
  - coral
  - a coral reef
  - seaweed
  - seagrass
  - a diver
  # The vehicle
  - a robot arm
  - a robotic gripper
  - a submersible
  - underwater robot equipment
  - scientific instruments with cables
  - a sample basket of a submersible
  - sediment core sampler tubes
  # Shores and quays
  - grass
  - leaves
  - dry leaves
  - a plant
  - twigs
  - soil
  - gravel
  - asphalt
  - pavement
  - a road marking
  - a wall
  - a fence
  - a floor
  - a table
