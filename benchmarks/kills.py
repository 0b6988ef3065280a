"""Kills stages, promotions and the server 200 times or more, and checks the project after each."""

import argparse
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

from benchmarks.harness import print_table
from tests.failures import kills
from tests.projects import Project, customers


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    rng, done = np.random.default_rng(options.seed), np.zeros(3, int)
    with TemporaryDirectory() as folder:
        settings = ["--target", "churned", "--sensitive", "gender", "--effort", "fast"]
        project = Project.init(Path(folder, "project"), customers(), *settings)
        project.dvc("repro")
        while done.sum() < options.kills:
            done[0] += kills.kill_stages(project, rng)
            kills.assert_fresh(project, Path(folder, f"clean{done.sum()}"))
            for _ in range(7):
                done[1:] += kills.kill_promotion(project, rng), kills.kill_server(project, rng)
            print(f"{done.sum()} kills", flush=True)
    print_table(["In a stage", "In a promotion", "In the server"], [done])


if __name__ == "__main__":
    main()
