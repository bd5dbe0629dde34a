#!/usr/bin/env bash
# Runs the commands behind the manual's accuracy tables for the shipped models. It takes hours.
# Rows about other weights need a training first; their pages give that command.
#
#   ./litter exec docs/reproduce.sh DATA OUT     DATA holds fls/, seabed/, trashcan/, taco/ and uie/
set -euo pipefail
data=$(realpath "${1:?the folder of data sets}")
mkdir -p "${2:?a folder for the results}"
cd "$2"

score() {
  local name=$1 set=$2
  shift 2
  litter eval "$data/$set" "$@" --out "$name" --overwrite
}

score sonar fls --split paper_split/test
echo '{image_layout: polar, beam_spacing: sine, field_of_view_deg: 60, min_range_m: 0.1, max_range_m: 5}' > polar.yaml
echo '{field_of_view_deg: 130, max_range_m: 5}' > fan.yaml
for layout in polar fan; do
  litter seabed "$data/seabed/oculus_$layout/test.json" --profile $layout.yaml \
    --lay "$data/fls" --lay-split paper_split/test
done

for set in trashcan taco; do
  score "zero_shot-$set" $set --split test
  score "zero_shot-$set-fifth" $set --split test --stride 5
  score "paper-$set-fifth" $set --split test --stride 5 --model paper
done
score zero_shot-float32 trashcan --split test --stride 5 camera_segmenter.precision:=float32
score paper-sweep trashcan --split test --stride 5 --model paper --sweep
litter segment "$data/uie/test/raw" --out reef --overwrite
litter simulate --seed 50 --no-litter --duration-s 30 --camera-hz 1 --sonar-hz 0.1 \
  --out clean --overwrite
litter segment clean/bag --out clean-seen --overwrite
litter simulate --seed 1 --out dive-1 --overwrite
python -m litter_lab.evaluation.carrying dive-1/bag --frames 200 --stride 7
score trained trashcan --split test --model trained
for model in zero_shot taco trained; do
  litter taco score "$data/taco" --model $model --out "taco-$model" --overwrite
done

for model in classical realtime puie; do
  score "enhancer-$model" uie --split test --model $model
done

litter trials --keep trials
litter trials approach --keep trials --sensors both

for errors in "200 0 0 5 0.1" "201 3 -3 -3 -0.1"; do
  read -r seed roll pitch yaw delay <<< "$errors"
  litter simulate --seed "$seed" --mount-error-deg "$roll" "$pitch" "$yaw" \
    --sonar-delay-s "$delay" --out "dive-$seed" --overwrite
  litter calibrate "dive-$seed" --out "dive-$seed/calibration.yaml"
done
