import subprocess
import sys

BUSY_AT_EXIT = """
import sys, threading, time, types
from memory_core.embeddings.local import LocalEmbedder

embedder, started = LocalEmbedder(), threading.Event()

def embed():
    for number in range(10**9):
        embedder.embed([f"{number} " + "word " * 20])
        started.set()

class Lingering:
    def __del__(self, sleep=time.sleep):
        sleep(1)

# As a large program does, it takes a while to end.
sys.modules["lingering"] = types.ModuleType("lingering")
sys.modules["lingering"].held = Lingering()
threading.Thread(target=embed, daemon=True).start()
started.wait()
"""


def test_a_process_ends_cleanly_while_a_background_thread_is_in_the_model(local_model):
    done = subprocess.run([sys.executable, "-c", BUSY_AT_EXIT], capture_output=True, timeout=120)

    assert (done.returncode, done.stderr) == (0, b"")
