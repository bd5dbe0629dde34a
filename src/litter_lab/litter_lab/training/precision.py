"""The precision that training computes in."""

import torch


def short_floats(device: str) -> torch.autocast:
    """Bfloat16, where the hardware makes it the faster."""
    fast = (
        torch.cuda.is_bf16_supported(including_emulation=False)
        if device == "cuda"
        else torch.cpu._is_avx512_bf16_supported()
    )
    return torch.autocast(device, torch.bfloat16, enabled=fast)
