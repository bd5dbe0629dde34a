"""Runs PyTorch-defined networks through OpenVINO on a CPU or CUDA on a GPU."""
