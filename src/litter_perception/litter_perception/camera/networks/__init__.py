"""The pretrained networks. Only the `*_modules` files import PyTorch, and only to prepare."""
