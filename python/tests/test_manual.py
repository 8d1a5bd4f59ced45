import re
import subprocess
from pathlib import Path

import pytest

PAGE = (Path(__file__).parents[2] / "docs/python.md").read_text(encoding="utf-8")


def blocks(language):
    return re.findall(rf"(?s)```{language}\n(.*?)```", PAGE)


@pytest.mark.filterwarnings("error::aid.Notice")
def test_the_manual_goes_from_arrays_to_c_that_passes_its_self_test():
    names = {}
    exec("\n".join(blocks("python")), names)  # noqa: S102
    assert names["evaluation"]["results"]["aid"]["macro"]["f1"] > 0.9
    assert names["tags"]["leak"].mean() > 0.9
    assert names["tags"]["worn"].mean() < 0.1
    assert names["model"].info["cost"]["flash_bytes"] <= 16 * 1024
    assert names["scores"].mean() > 0.9

    Path("main.c").write_text(*blocks("c"))
    (build,) = (block for block in blocks("sh") if "gcc" in block)
    subprocess.run(build, shell=True, check=True)
