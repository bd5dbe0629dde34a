design:
  architecture: unet
  encoder: resnet18
  encoder_depth: 4
  decoder_channels:
  - 64
  - 32
  input_scale: 0.7
pretrained: false
steps: 100000
minutes: 23.0
batch: 12
learning_rate: 0.0005
anneal: true
weight_decay: 0.05
jaccard: 1.0
keep_statistics: false
augmentation:
  crop_px: 320
  zoom: 1.4
  stretch: 1.1
  turn_deg: 15.0
  warp_px: 2.0
  paste: 0.2
  tone: 0.7
  balance: 0.7
simulated_pings: 1500
simulated_share: 0.3
clean_share: 0.25
rounds: 4
patience: null
seed: 1
