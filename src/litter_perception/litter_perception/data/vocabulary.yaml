# What the zero_shot camera model looks for. Copy this file and name the copy in `vocabulary`.
format_version: 1

# A class is reported for whatever looks like one of its prompts.
classes:
  plastic:
    - a plastic bottle
    - a plastic bag
    - a transparent plastic bag
    - a torn white plastic bag
    - a black garbage bag
    - a crumpled plastic sheet
    - a piece of plastic film
    - a blue tarp
    - a snack wrapper
    - a food package
    - a plastic cup
    - a plastic container
    - a bottle cap
    - a plastic lid
    - a plastic straw
    - a piece of plastic trash
    - a piece of styrofoam
  metal:
    - a drink can
    - a beer can
    - scattered cans
    - a crushed aluminium can
    - a rusty tin can
    - a piece of scrap metal
    - a metal drum
    - a metal pipe
  glass:
    - a glass bottle
    - a glass jar
    - a beer bottle
    - broken glass
  rubber:
    - a car tire
    - a rubber boot
    - a rubber glove
  wood:
    - a wooden plank
    - a sunken log
    - a piece of driftwood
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
    - a rag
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
    - a discarded object
    - garbage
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
  - bubbles
  - a rock
  - a dark rock
  - a mossy rock
  - a boulder
  - pebbles
  - a rocky seabed
  - a hole in the mud
  # Life
  - a fish
  - a deep sea fish
  - a small fish
  - a rattail fish
  - a flatfish
  - an eel
  - a shark
  - a ray
  - a fish tail
  - a crab
  - a shrimp
  - a lobster
  - a starfish
  - a brittle star
  - a sea urchin
  - a sea cucumber
  - a sea anemone
  - a jellyfish
  - an octopus
  - a squid
  - a sea turtle
  - a whale
  - a dolphin
  - a seal
  - a seashell
  - a sea snail
  - barnacles
  - tube worms
  - a sea lily
  - a sea sponge
  - coral
  - soft coral
  - a coral reef
  - seaweed
  - seagrass
  - a marine animal
  - a deep sea creature
  - a diver
  # The vehicle
  - a robot arm
  - a manipulator arm
  - a robotic gripper
  - a submersible
  - underwater robot equipment
  - scientific instruments with cables
  - a sample basket of a submersible
  - sediment core sampler tubes
  - a cable attached to a robot
  - a metal frame of a machine
  - a white box on a robot
  - a sampling box
  - a camera housing
  - a tool rack
  - a marker float
  - a tether
  - a pole
  - a laser dot
  - text
  # Shores and quays
  - grass
  - leaves
  - dry leaves
  - a plant
  - a flower
  - twigs
  - soil
  - gravel
  - asphalt
  - pavement
  - a road marking
  - a wall
  - a fence
  - a foot
  - a car
