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
    - a heap of old tires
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
    - a tangled ghost net
  trap:
    - a fish trap cage
    - a lobster pot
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

# The most that a target of each class may be. A class that is not listed, and a prompt, takes
# the handling of the shipped class that it means, or `inspect` if that is not clear.
handling:
  collect: [plastic, metal, glass, rubber, wood, fabric, paper, other]
  hazard: [rope, net, trap, chain]

# What item a find is. A prompt is of the kind that the last of these words in it names.
kinds:
  bottle: [bottle, jar]
  can: [can, tin]
  bag: [bag, sack]
  wrapper: [wrapper, package, packet, film]
  sheet: [sheet, tarp]
  cup: [cup]
  cap: [cap, lid]
  container: [container, bucket]
  carton: [carton, box]
  straw: [straw]
  foam: [styrofoam]
  cigarette: [cigarette]
  tire: [tire, tyre]
  drum: [drum, barrel]
  pipe: [pipe]
  timber: [plank, log, driftwood]
  clothing: [clothing, cloth, rag, shoe, boot, glove]
  rope: [rope, line, longline, monofilament, cable, wire, cord, twine]
  net: [net, netting, gillnet, trawl, mesh]
  trap: [trap, pot, creel, cage]
  chain: [chain]

# These are reported too, so that fusion can object when one of them is taken for litter.
not_litter:
  animal:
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
    - a marine animal
    - a deep sea creature
  plant:
    - seaweed
    - seagrass
    - a tuft of algae
    - a plant
  person:
    - a diver
    - a diver's fin
    - a hand
    - a foot
  vehicle:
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
    - the yellow tether of a robot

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
  - a laser dot
  - text
  # Shores and quays
  - grass
  - leaves
  - dry leaves
  - a flower
  - twigs
  - soil
  - gravel
  - asphalt
  - pavement
  - a road marking
  - a wall
  - a fence
  - a car
