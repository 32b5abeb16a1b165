"""The golden values. A notebook has them written out in place of this module."""

import json
from pathlib import Path

FOLDER = Path(__file__).parents[2] / "docs" / "golden"
GOLDEN = {
    name: json.loads((FOLDER / f"{name}.json").read_text("utf-8"))
    for name in ("cfcm_m1.5", "cgk_m2.5", "model")
}
