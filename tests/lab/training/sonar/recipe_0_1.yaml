design:
  architecture: unet
  encoder: resnet18
  encoder_depth: 4
  decoder_channels:
  - 64
  - 32
  input_scale: 0.7
pretrained: true
steps: 9680
minutes: null
batch: 32
learning_rate: 0.002
anneal: true
weight_decay: 0.05
jaccard: 1.0
keep_statistics: false
augmentation:
  crop_px: 320
  zoom: 1.9
  stretch: 1.25
  turn_deg: 25.0
  warp_px: 3.0
  paste: 0.5
  tone: 1.0
  balance: 0.7
calm_share: 0.25
simulated_pings: 4000
simulated_share: 0.25
clean_share: 0.25
rounds: 12
patience: null
seed: 0
