"""Text to SigLIP's tokens, in a process of its own.

Loading the tokenizer holds Python's lock for over a second, which would stall a running node.
"""

import json
import subprocess
import sys
from collections.abc import Sequence
from pathlib import Path

from litter_perception.errors import ModelError

CONTEXT_TOKENS = 64


def tokenise(texts: Sequence[str], tokenizer_file: Path) -> list[list[int]]:
    done = subprocess.run(
        [sys.executable, "-m", __name__, tokenizer_file],
        input=json.dumps(texts),
        capture_output=True,
        text=True,
        check=False,
    )
    if done.returncode:
        reason = done.stderr.strip().rpartition("\n")[2]
        raise ModelError(f"the tokenizer {tokenizer_file} failed: {reason}")
    return json.loads(done.stdout)


def _main() -> None:
    from tokenizers import Tokenizer

    tokenizer = Tokenizer.from_file(sys.argv[1])
    tokenizer.enable_truncation(CONTEXT_TOKENS)
    tokenizer.enable_padding(length=CONTEXT_TOKENS)
    json.dump([tokenizer.encode(text).ids for text in json.load(sys.stdin)], sys.stdout)


if __name__ == "__main__":
    _main()
