import os

# The heads are too small to gain from numpy's threads, which spin against the encoder's and slow every call.
# numpy reads this once, as it is first imported.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
