"""How many blocks may be worked on at once, within the memory budget."""

from nextword.store.runtime import Runtime

# What one worker holds while it reads a block.
THREAD_BYTES, PROCESS_BYTES = 64 << 20, 200 << 20


def affordable(runtime: Runtime, each: int) -> int:
    """The number of workers of `each` bytes that half of the memory pays for."""
    return max(1, min(runtime.threads, runtime.memory // 2 // each))
