"""The seconds of the analyze stage beside those of the train stage, at the default effort."""

from contextlib import contextmanager

from benchmarks import datasets, harness, projects

FILES = {
    "mnist_10k": "mnist/mnist_test.tar.gz",
    "sms": "sms_spam/SMSSpamCollection",
    "spoken_digits": "spoken_digits/spoken_digits.zip",
    "flowers": "flowers/flowers.zip",
    "ecg": "ecg/ecg5000_train.csv",
}
TABLES = {table.__name__: table for table in (datasets.adult, datasets.california, datasets.digits)}


@contextmanager
def project(name, data):
    if name in FILES:
        with projects.project(data / FILES[name]) as root:
            yield root
        return
    table = TABLES[name](data)
    with projects.table_files(table) as files, projects.table_project(table, files) as root:
        yield root


def measure(name, data):
    with project(name, data) as root:
        for stage in ("collect", "validate", "split", "augment"):
            projects.time_stage(root, stage)
        seconds = [f"{projects.time_stage(root, stage):.1f}" for stage in ("train", "analyze")]
        board = harness.read_report(root, "train")["leaderboard"]
        members = next(each["members"] for each in board if each["chosen"])
        return name, ", ".join(members), *seconds, harness.read_report(root, "analyze")["verdict"]


def main():
    parser = harness.arguments(__doc__)
    parser.add_argument("--only", nargs="+", choices=[*TABLES, *FILES], default=[*TABLES, *FILES])
    given = parser.parse_args()
    header = ["Data", "Model", "Train (s)", "Analyze (s)", "Verdict"]
    harness.print_table(header, [measure(name, given.data) for name in given.only])


if __name__ == "__main__":
    main()
