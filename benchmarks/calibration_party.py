"""Compares the inference tree with R's `party`: `python -m benchmarks.calibration_party DIRECTORY`.

DIRECTORY has each NAME.csv, with the response last, and NAME_party_nodes.csv with `ctree`'s nodes in order.
"""

import csv
import math
import sys
from pathlib import Path

import numpy as np

from unstuffy.fitting.inference_tree import TreeNode, fit_tree

NODES_SUFFIX = "_party_nodes"


def is_same_node(node: TreeNode, expected: dict[str, str], variable_names: list[str]) -> bool:
    """Return whether `node` has the row count, mean, split and test statistic of party's row `expected`."""
    values = {"n": node.row_count, "mean": node.mean}
    if split := node.split:
        values |= {"le": split.threshold, "stat": split.statistic, "p": split.p_value}
    return expected["var"] == (variable_names[split.variable_index] if split else "NA") and all(
        math.isclose(value, float(expected[key]), abs_tol=1e-9) for key, value in values.items()
    )


def main(directory: str) -> None:
    """Print how many nodes of each tree match."""
    for path in sorted(Path(directory).glob(f"*{NODES_SUFFIX}.csv")):
        expected = list(csv.DictReader(path.read_text().splitlines()))
        header, *rows = path.with_stem(path.stem.removesuffix(NODES_SUFFIX)).read_text().splitlines()
        data = np.loadtxt(rows, delimiter=",")
        nodes = list(fit_tree(data[:, :-1], data[:, -1]).iter_nodes())
        match_count = sum(
            is_same_node(*pair, header.split(",")) for pair in zip(nodes, expected, strict=False)
        )
        print(f"{path.stem}: {match_count} of party's {len(expected)} nodes match, of {len(nodes)} fitted")


if __name__ == "__main__":
    main(*sys.argv[1:])
