"""Print how many test cases passed and how many failed, from Meson's testlog.json."""

import json
import re
import sys
from pathlib import Path


def count(log: Path) -> tuple[int, int]:
    passed = failed = 0
    for line in log.read_text().splitlines() if log.exists() else []:
        program = json.loads(line)
        output = program.get("stdout", "")
        good = len(re.findall(r"^ok (?!.*# SKIP)", output, re.MULTILINE))
        bad = len(re.findall(r"^not ok ", output, re.MULTILINE))
        if program["result"] == "OK":
            good = max(good, 1)
        elif program["result"] != "SKIP":
            bad = max(bad, 1)
        passed, failed = passed + good, failed + bad
    return passed, failed


if __name__ == "__main__":
    print(*count(Path(sys.argv[1])))
