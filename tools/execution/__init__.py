"""Running the pages' cells, and keeping their outputs in Jupyter Book's cache."""

from pathlib import Path

#: Pages run side by side, so each gets one thread. A progress bar is not a result to store.
KERNEL_ENVIRONMENT = {
    "OMP_NUM_THREADS": "1",
    "OPENBLAS_NUM_THREADS": "1",
    "MKL_NUM_THREADS": "1",
    "TQDM_DISABLE": "1",
    "PYTHONSTARTUP": str(Path(__file__).with_name("startup.py")),
}
#: The site has no kernel, so the build draws every frame of a slider ahead.
BUILD_ENVIRONMENT = KERNEL_ENVIRONMENT | {"LSVI_STATIC_SLIDERS": "1"}
