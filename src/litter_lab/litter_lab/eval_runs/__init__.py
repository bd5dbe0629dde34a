"""What `litter eval` runs: models and replays over labelled data, scored and reported."""
